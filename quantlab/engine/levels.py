"""Both sides' scores on one scale, and a logistic fit of the label on that scale.

Only the order of the scores is used, so they need not be calibrated, and scores of 0 and 1 are ordinary.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri

from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import Tally
from quantlab.engine.logistic import fit_logistic

_RIDGE = 0.01
"""Pulls the slope toward 0 just enough to define it when all labelled rows have one score."""


@dataclass(frozen=True)
class Levels:
    """Rows at each score level that either side reaches, from low to high."""

    positives: FloatArray
    negatives: FloatArray
    rows: FloatArray
    """Target rows."""
    tops: FloatArray
    """The cut that closes each level from above."""
    of_labelled: IntArray
    """The level of each of the labelled tally's cells."""
    of_target: IntArray

    @cached_property
    def labels(self) -> FloatArray:
        return self.positives + self.negatives

    @cached_property
    def rank(self) -> FloatArray:
        return mid_ranks(self.labels, self.rows)


def mid_ranks(labels: FloatArray, rows: FloatArray) -> FloatArray:
    """Each level's mid-rank between 0 and 1, with the labelled rows and the target weighing the same."""
    mass = (labels / labels.sum() + rows / rows.sum()) / 2
    return np.clip(np.cumsum(mass) - mass / 2, 1e-12, 1 - 1e-12)


def score_levels(labelled: Tally, target: Tally) -> Levels:
    """Two scored tallies, on the cuts that both were counted at."""
    assert labelled.cuts is not None and target.cuts is not None
    cuts = np.intersect1d(labelled.cuts, target.cuts, assume_unique=True)
    ours, theirs = (
        np.searchsorted(cuts, np.append(own, np.inf))[level]
        for own, level in ((labelled.cuts, labelled.level), (target.cuts, target.level))
    )
    used = np.zeros(len(cuts) + 1, dtype=bool)
    used[ours] = used[theirs] = True
    position, size = np.cumsum(used) - 1, int(used.sum())
    ours, theirs = position[ours], position[theirs]
    return Levels(
        positives=np.bincount(ours, labelled.count * (labelled.label == 1), size).astype(np.float64),
        negatives=np.bincount(ours, labelled.count * (labelled.label == 0), size).astype(np.float64),
        rows=np.bincount(theirs, target.count, size).astype(np.float64),
        tops=np.append(cuts, np.inf)[used],
        of_labelled=ours,
        of_target=theirs,
    )


@dataclass(frozen=True)
class LogisticFit:
    """The log odds that a labelled row is positive, at each level."""

    log_odds: FloatArray
    slope: float
    variance: FloatArray
    """Of `log_odds`."""

    def held_out(self, label: int) -> FloatArray:
        """The chance at each level had one row there with `label` been left out, by one Newton step."""
        chance = expit(self.log_odds)
        leverage = np.minimum(self.variance * chance * (1 - chance), 0.8)
        return np.asarray(expit(self.log_odds - self.variance * (label - chance) / (1 - leverage)))


def logistic_fit(rank: FloatArray, positives: FloatArray, labels: FloatArray) -> LogisticFit:
    """Logistic regression of the label on the normal quantile of the rank.

    Half a row of each class is spread over the labelled rows, so that the fit is finite even where the
    scores part the classes perfectly, or one class is absent.
    """
    terms, size = np.column_stack([np.ones_like(rank), ndtri(rank)]), labels.sum()
    fit = fit_logistic(terms, (size * positives + labels / 2) / (size + 1), labels, np.array([0, _RIDGE]))
    variance = (terms * np.linalg.solve(fit.precision, terms.T).T).sum(-1)
    return LogisticFit(terms @ fit.coefficients, float(fit.coefficients[1]), variance)
