"""The interval for labelled rows drawn from the target: each stratum's positive share, weighted by its size.

With flagged and unflagged rows as the strata, that is q·PPV + (1 − q)(1 − NPV).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.intervals import Interval, mean_interval, share_interval, skewed_margins
from quantlab.results.joint import Limits

Margins = tuple[FloatArray, FloatArray]
"""How far an interval reaches below its value, and above."""


@dataclass(frozen=True)
class Strata:
    """Counts for each stratum, along the last axis."""

    positives: FloatArray
    labels: FloatArray
    rows: FloatArray
    """Target rows."""

    @property
    def weights(self) -> FloatArray:
        """Each stratum's part of the target."""
        return ratio(self.rows, self.rows.sum(-1, keepdims=True))

    @property
    def shares(self) -> FloatArray:
        """Each stratum's positive share. Where it has no labels, that of all the labelled rows."""
        overall = ratio(self.positives.sum(-1, keepdims=True), self.labels.sum(-1, keepdims=True))
        return ratio(self.positives, self.labels, empty=overall)

    @property
    def unlabelled(self) -> FloatArray:
        """The part of the target in strata with no labels."""
        return np.asarray((self.weights * (self.labels == 0)).sum(-1))


@dataclass(frozen=True)
class Errors:
    """How the labels differ from what was expected of them, in each stratum."""

    squares: FloatArray
    """The mean of (label − expected)²."""
    cubes: FloatArray
    lowest: FloatArray
    """The least that is expected of any row, so that no error exceeds 1 − `lowest`."""
    highest: FloatArray


def verdict_strata(matrix: ConfusionMatrix, counts: Counts) -> Strata:
    """The unflagged rows and the flagged ones."""
    return Strata(
        positives=np.stack([matrix.fn, matrix.tp], axis=-1).astype(np.float64),
        labels=np.stack([matrix.fn + matrix.tn, matrix.flagged], axis=-1).astype(np.float64),
        rows=np.stack([counts.total - counts.flagged, counts.flagged], axis=-1).astype(np.float64),
    )


def stratified_interval(
    strata: Strata, confidence_level: float, *, label_effect: float = 1.0, target_effect: float = 1.0
) -> Limits:
    """The share with its limits. The two effects say how many rows of each side are worth one independent row."""
    p = strata.shares
    if p.shape[-1] <= 2:
        from_labels = mover_margins(strata, confidence_level, label_effect)
    else:
        errors = Errors(squares=p * (1 - p), cubes=p * (1 - p) * (1 - 2 * p), lowest=p, highest=p)
        from_labels = pooled_margins(strata, errors, confidence_level, label_effect)
    from_target = target_margins(p, strata.rows / target_effect, confidence_level)
    error = standard_error(strata, p * (1 - p), p, strata.rows, (label_effect, target_effect))
    return combined(strata, from_labels, from_target, error)


def combined(strata: Strata, from_labels: Margins, from_target: Margins, error: ArrayLike = np.nan) -> Limits:
    """Both samples' margins, added in quadrature. A stratum with no labels may have any share on top."""
    parts = strata.weights * strata.shares
    value = np.clip(parts.sum(-1), 0, 1)
    guessed = (parts * (strata.labels == 0)).sum(-1)
    below = np.hypot(from_labels[0], from_target[0]) + guessed
    above = np.hypot(from_labels[1], from_target[1]) + np.maximum(strata.unlabelled - guessed, 0)
    interval = Interval(value, np.fmax(value - below, 0), np.fmin(value + above, 1))
    of_target = ratio(from_target[0] ** 2 + from_target[1] ** 2, below**2 + above**2, empty=0.0)
    return Limits(interval, error, 1 - np.fmin(of_target, 1))


def target_margins(expected: FloatArray, rows: FloatArray, confidence_level: float) -> Margins:
    """The target's own noise: that of the mean of `expected`, with so many `rows` at each entry."""
    least, span = expected.min(-1, keepdims=True), np.ptp(expected, axis=-1)
    stretched = np.nan_to_num(ratio(expected - least, span[..., None]))
    total, squares = (rows * stretched).sum(-1), (rows * stretched**2).sum(-1)
    mean = mean_interval(total, squares, rows.sum(-1), confidence_level)
    return span * mean.below, span * mean.above


def mover_margins(strata: Strata, confidence_level: float, effect: float) -> Margins:
    """MOVER: each stratum's own limits, added in quadrature."""
    shares = share_interval(strata.positives / effect, strata.labels / effect, confidence_level)
    below, above = (
        np.linalg.norm(np.where(strata.labels > 0, strata.weights * side, 0), axis=-1)
        for side in (shares.below, shares.above)
    )
    return below, above


def pooled_margins(strata: Strata, errors: Errors, confidence_level: float, effect: float) -> Margins:
    """The labels' noise over any number of strata, from its variance and skew.

    MOVER would allow for an unseen error once in every stratum: too wide above a rare share, and too
    narrow below it. Here that allowance is made once, in the stratum where it weighs most.
    """
    labels, weights = strata.labels, np.where(strata.labels > 0, strata.weights, 0)
    spare = np.maximum(labels - 1, 1)
    variances = effect * weights**2 * np.where(labels >= 2, errors.squares / spare, 0.25)
    variance = variances.sum(-1)
    third = effect**2 * (weights**3 * np.nan_to_num(errors.cubes) / np.maximum(labels, 1) ** 2).sum(-1)
    freedom = ratio(variance**2, (variances**2 / np.where(labels >= 2, spare, np.inf)).sum(-1), empty=np.inf)
    unseen = weights * share_interval(0, labels / effect, confidence_level).high
    largest = [(unseen * np.nan_to_num(error)).max(-1) for error in (errors.highest, 1 - errors.lowest)]
    return skewed_margins(variance, (third, third), freedom, largest, confidence_level)


def standard_error(
    strata: Strata, squares: FloatArray, expected: FloatArray, rows: FloatArray, effects: tuple[float, float]
) -> FloatArray:
    """From each stratum's mean squared error, and the `expected` chances of so many target `rows`."""
    spread = np.where(strata.labels >= 2, squares / np.maximum(strata.labels - 1, 1), 0.25)
    shares = ratio(rows, rows.sum(-1, keepdims=True))
    between = (shares * (expected - (shares * expected).sum(-1, keepdims=True)) ** 2).sum(-1)
    return np.sqrt(
        effects[0] * (strata.weights**2 * spread).sum(-1) + effects[1] * ratio(between, rows.sum(-1))
    )
