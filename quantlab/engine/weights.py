"""Scores under `separate` sampling: a row counts with a weight between 0 and 1 in place of its verdict."""

import numpy as np
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.engine.error_rates import Rates, Sums
from quantlab.engine.levels import Levels, logistic_fit

_MARGIN = 0.1
"""Chances within this of 0 or 1 count as 0 or 1. The bulk of each class then adds no noise."""


def score_weights(levels: Levels) -> FloatArray | None:
    """A weight for each level: the chance of a positive there, at a first estimate of the prevalence.

    None unless both classes are labelled and positives score higher.
    """
    positives, negatives = levels.positives.sum(), levels.negatives.sum()
    if not (positives and negatives):
        return None
    fit = logistic_fit(levels.rank, levels.positives, levels.labels)
    log_ratio = fit.log_odds - np.log(positives / negatives)
    first = weighted_rates(levels, expit(log_ratio)).prevalence
    if fit.slope <= 0 or np.isnan(first):
        return None
    chance = expit(log_ratio + logit(np.clip(first, _MARGIN, 1 - _MARGIN)))
    stretched = ratio(chance - chance.min(), np.ptp(chance), empty=0.0)
    return np.clip((stretched - _MARGIN) / (1 - 2 * _MARGIN), 0, 1)


def weighted_rates(levels: Levels, weights: FloatArray) -> Rates:
    """q, α and β as means of the weights."""
    counts = (levels.rows, levels.positives, levels.negatives)
    return Rates(*(Sums(count @ weights, count @ weights**2, count.sum()) for count in counts))


def group_sums(target: Tally, weights: FloatArray) -> Sums:
    """The sums for each group, from a weight for each cell."""
    return Sums(*(target.add_up(target.count * weights**power, "group") for power in (1, 2, 0)))
