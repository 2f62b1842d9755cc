"""What a budget would give for one share in two ways that a plan shows, and never proposes."""

import numpy as np

from quantlab.arrays import FloatArray, IntArray, generator
from quantlab.counts import NO_OUTPUT, ConfusionMatrix, Counts
from quantlab.engine.equations import fit_equation
from quantlab.gathering import gather
from quantlab.intervals import share_interval
from quantlab.planning.allocation import Room, deviations
from quantlab.planning.expected import Expected
from quantlab.planning.log_odds import rates_at
from quantlab.planning.request import PlanRequest
from quantlab.study import Target, Validation

RUNS = 40
"""Each count takes evenly spaced quantiles over the runs (a Latin hypercube), so that few runs are needed."""
_DRAWS_A_RUN = 25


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
        np.append(size * rate, _typical_counts(size, min(rate, 1), rng))
        for size, rate in ((positives, tpr), (negatives, fpr), (total, p * tpr + (1 - p) * fpr))
    )
    matrices = ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)
    widths, gain = _widths(matrices, Counts(flagged=flagged, total=total), level), 1.0
    if cells.has_scores and request.threshold is None:
        sample = expected.sample(cells, np.array([negatives / (1 - p), positives / p]) / total).labelled
        gain = _widths(sample, cells, level)[0] / widths[0]
    return (negatives, positives), float(min(gain * widths[1:].mean(), 1) / 2)


def _widths(validation: Validation, target: Target, level: float) -> FloatArray:
    study = gather(validation, target, sampling="separate", confidence_level=level)
    return fit_equation(study).interval.width


def _typical_counts(size: int, rate: float, rng: np.random.Generator) -> IntArray:
    drawn = np.sort(rng.binomial(size, rate, RUNS * _DRAWS_A_RUN))
    return rng.permutation(drawn[_DRAWS_A_RUN // 2 :: _DRAWS_A_RUN])
