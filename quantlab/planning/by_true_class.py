"""The interval to expect from labels on other data, divided between the true classes.

Such an interval often runs into 0 or 1, where its width at the expected counts is not its mean width. So
the counts are simulated.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from quantlab.arrays import FloatArray, Numbers, generator
from quantlab.engine.error_rates import Rates, Sums, error_rate_interval
from quantlab.engine.levels import score_levels
from quantlab.engine.weights import score_weights
from quantlab.intervals import Interval
from quantlab.planning.outlook import Outlook

RUNS = 400
STEPS = 20
"""Weights are rounded to so many steps, which keeps the simulation quick."""
POSITIVE_PARTS = np.r_[0.5, 0.1:0.91:0.05]
"""Each class keeps a tenth of the labels, so that both of the interval's limits mean something."""


def by_true_class(
    outlook: Outlook, budget: int, threshold: float | None, confidence_level: float
) -> tuple[int, float, float]:
    """How many of the labels should be true positives, and the mean of the interval's two limits."""
    cells, rng = outlook.target, generator(None)

    def interval(weights: FloatArray, positives: Numbers, draw: Callable[..., Numbers]) -> Interval:
        values, step = np.unique(np.round(weights * STEPS) / STEPS, return_inverse=True)
        sizes = (round(cells.total), positives, budget - positives)
        sides = (np.bincount(step, cells.count * part) for part in (1, outlook.chance, 1 - outlook.chance))
        counts = (draw(size, side / side.sum()) for size, side in zip(sizes, sides, strict=True))
        rates = Rates(*(Sums(count @ values, count @ values**2, count.sum(-1)) for count in counts))
        return error_rate_interval(*rates.clamped().limits(confidence_level))

    trials = np.round(budget * POSITIVE_PARTS)
    expected = interval(_weights(outlook, budget / 2, budget / 2, threshold), trials, np.multiply.outer)
    positives = int(trials[expected.width.argmin()])
    weights = _weights(outlook, positives, budget - positives, threshold)
    simulated = interval(weights, positives, partial(rng.multinomial, size=RUNS))
    return positives, float(simulated.low.mean()), float(simulated.high.mean())


def _weights(outlook: Outlook, positives: float, negatives: float, threshold: float | None) -> FloatArray:
    """What each cell of the target counts for: its verdict, or the weight that `estimate` gives its score."""
    cells, p = outlook.target, outlook.prevalence
    if threshold is None and cells.has_scores:
        sample = outlook.sample(positives / (p * cells.total), negatives / ((1 - p) * cells.total))
        levels = score_levels(sample, cells)
        if (weights := score_weights(levels)) is not None:
            return weights[levels.of_target]
    return cells.is_flagged(0.5 if threshold is None else threshold).astype(np.float64)
