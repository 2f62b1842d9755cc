"""What a budget would give for one share in two ways that a plan shows, and never proposes."""

import numpy as np

from quantlab.analyses.share import estimate
from quantlab.arrays import generator
from quantlab.counts import NO_OUTPUT, ConfusionMatrix, Counts
from quantlab.intervals import share_interval
from quantlab.planning.allocation import Room, deviations
from quantlab.planning.expected import Expected
from quantlab.planning.log_odds import rates_at
from quantlab.planning.request import PlanRequest

RUNS = 200


def labels_alone(request: PlanRequest, expected: Expected, budget: int) -> tuple[tuple[int, ...], float]:
    """A random sample with no classifier, and its margin."""
    size = budget + (request.target.labels if request.so_far and not request.drawn_so_far.reweights else 0)
    margin = share_interval(expected.prevalence * size, size, request.confidence_level).width / 2
    unlabelled = max(1 - size / request.target.total, 0) if request.scope == "rows" else 1
    return (budget,), float(margin * np.sqrt(unlabelled))


def by_true_class(request: PlanRequest, expected: Expected, budget: int) -> tuple[tuple[int, ...], float]:
    """How many true negatives and true positives to label on other data, and the margin that they give.

    Such an interval often runs into 0 or 1, where its width at the expected counts is not its mean width. So the
    counts at one threshold are simulated, and scores narrow the mean width as they do the expected one.
    """
    cells, level, p = expected.cells.with_output, request.confidence_level, expected.prevalence
    chance = expected.chances[expected.cells.level != NO_OUTPUT, 1]
    tpr, fpr = rates_at(cells, chance, request.cut)
    room = Room(np.full(2, budget), np.zeros(2), np.full(2, budget))
    (deviation,) = deviations(room, np.array([1 - p, p]), np.array([[fpr, tpr]]), budget, level)
    # Each class keeps a tenth of the labels, so that both of the interval's limits mean something.
    positives = round(budget * np.clip(deviation[1] / deviation.sum(), 0.1, 0.9))
    negatives, total, rng = budget - positives, round(cells.total), generator(None)
    tp, fp, flagged = (
        np.append(size * rate, rng.binomial(size, min(rate, 1), RUNS))
        for size, rate in ((positives, tpr), (negatives, fpr), (total, p * tpr + (1 - p) * fpr))
    )
    matrices = ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)
    runs = estimate(
        matrices, Counts(flagged=flagged, total=total), sampling="separate", confidence_level=level
    )
    widths, gain = np.asarray(runs.high - runs.low), 1.0
    if cells.has_scores and request.threshold is None:
        sample = expected.sample(cells, np.array([negatives / (1 - p), positives / p]) / total).labelled
        scored = estimate(sample, cells, sampling="separate", confidence_level=level)
        gain = (scored.high - scored.low) / widths[0]
    return (negatives, positives), float(min(gain * widths[1:].mean(), 1) / 2)
