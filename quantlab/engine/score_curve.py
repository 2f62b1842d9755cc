"""Both sides' scores on one scale, and a logistic curve for the label on that scale.

Only the order of the scores is used, so they need not be calibrated, and scores of 0 and 1 are ordinary.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.engine.indexing import numbered, own_total, totals

MOST_LEVERAGE = 0.8
"""A row's leverage on a fit is capped here, so that leaving it out never moves the fit without bound."""
_RIDGE = 0.01
"""Pulls the slope toward 0 just enough to define it when all labelled rows have one score."""
_STEPS = 50


def common_levels(sides: list[Tally]) -> list[IntArray]:
    """Each side's score levels, on the cuts that all of them were counted at."""
    first, last = sides[0].cuts, sides[-1].cuts
    if first is None or last is None or first is last or np.array_equal(first, last):
        return [side.level for side in sides]
    cuts = np.intersect1d(first, last)
    return [np.where(side.level == NO_OUTPUT, NO_OUTPUT, side.band(cuts)) for side in sides]


@dataclass(frozen=True)
class Levels:
    """Rows at each score level that either side reaches, from low to high."""

    positives: FloatArray
    negatives: FloatArray
    rows: FloatArray
    """Target rows."""
    of_labelled: IntArray
    """The level of each of the labelled tally's cells."""
    of_target: IntArray
    place: IntArray
    """How many of the shared cuts lie below each level."""

    @cached_property
    def labels(self) -> FloatArray:
        return self.positives + self.negatives

    @cached_property
    def rank(self) -> FloatArray:
        return mid_ranks(np.zeros_like(self.place), self.labels, self.rows)


def score_levels(labelled: Tally, target: Tally) -> Levels:
    """Of two scored tallies, in which every row has an output."""
    level, (place,) = numbered(np.concatenate(common_levels([labelled, target])))
    ours, theirs = level[: len(labelled.count)], level[len(labelled.count) :]
    positives, negatives = (totals(ours, labelled.count * (labelled.label == y), len(place)) for y in (1, 0))
    return Levels(positives, negatives, totals(theirs, target.count, len(place)), ours, theirs, place)


def mid_ranks(domain: IntArray, labels: FloatArray, rows: FloatArray) -> FloatArray:
    """Each level's mid-rank in its domain, from 0 to 1, with the labelled rows and the target weighing the same.

    The levels are sorted by domain and then by score.
    """
    share = sum(ratio(each, own_total(domain, each), empty=0.0) for each in (labels, rows)) / 2
    below = np.cumsum(share) - share
    return np.clip(below - below[np.searchsorted(domain, domain)] + share / 2, 1e-12, 1 - 1e-12)


@dataclass(frozen=True)
class Curves:
    """The log odds that a labelled row is positive, at each level."""

    log_odds: FloatArray
    variance: FloatArray
    """Of `log_odds`."""
    slope: FloatArray
    """For each domain."""

    def held_out(self, level: IntArray, label: FloatArray) -> FloatArray:
        """The chance for a row with this level and label, had it been left out of the fit: one Newton step."""
        log_odds, variance = self.log_odds[level], self.variance[level]
        chance = expit(log_odds)
        leverage = np.minimum(variance * chance * (1 - chance), MOST_LEVERAGE)
        return np.asarray(expit(log_odds - variance * (label - chance) / (1 - leverage)))


def fit_curves(domain: IntArray, rank: FloatArray, positives: FloatArray, labels: FloatArray) -> Curves:
    """For all domains at once, the logistic regression of the label on the normal quantile of the rank.

    Half a row of each class is spread over the labelled rows, so that the fit is finite even where the
    scores part the classes perfectly, or one class is absent.
    """
    x, size = ndtri(rank), own_total(domain, labels)
    padded = (size * positives + labels / 2) / (size + 1)
    intercept, slope = np.zeros((2, int(domain.max()) + 1))
    for done in range(_STEPS):
        chance = expit(intercept[domain] + slope[domain] * x)
        weight, error = labels * np.maximum(chance * (1 - chance), 1e-16), padded - labels * chance
        # Around its weighted mean, x has no bearing on the intercept, so each takes its own Newton step.
        information = np.maximum(totals(domain, weight), 1e-300)
        centre = totals(domain, weight * x) / information
        centred = x - centre[domain]
        slope_information = totals(domain, weight * centred**2) + _RIDGE
        level_step = totals(domain, error) / information
        slope_step = (totals(domain, error * centred) - _RIDGE * slope) / slope_information
        moved = np.sqrt(level_step**2 + slope_step**2 * (slope_information - _RIDGE) / information)
        damping = np.maximum(
            moved / 2, max(done / 20, 1.0)
        )  # Newton's method overshoots where the fit is poor.
        intercept += (level_step - centre * slope_step) / damping
        slope += slope_step / damping
        if moved.max() < 1e-6:
            break
    variance = 1 / information[domain] + centred**2 / slope_information[domain]
    return Curves(intercept[domain] + slope[domain] * x, variance, slope)
