"""The interval for labelled rows from which only α and β carry over: Fieller's idea with MOVER limits.

With D(p) = q − pα − (1 − p)β, a prevalence p is kept when the limits of q, α and β, added in quadrature,
reach from D(p) to zero. Each boundary is a quadratic in p.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.intervals import Interval, difference_interval, mean_interval, ratio_interval
from quantlab.results.influences import Influences
from quantlab.results.joint import Limits
from quantlab.theory import corrected_share


class Sums(NamedTuple):
    """The weights of some rows, each between 0 and 1. A verdict is a weight of 0 or 1."""

    total: Numbers
    squares: Numbers
    size: Numbers

    @property
    def mean(self) -> FloatArray:
        return ratio(self.total, self.size)

    @property
    def variance(self) -> FloatArray:
        """Of the mean."""
        return ratio(np.maximum(ratio(self.squares, self.size) - self.mean**2, 0), self.size)

    def times(self, factor: Numbers) -> "Sums":
        return Sums(self.total * factor, self.squares * factor, self.size * factor)


@dataclass(frozen=True)
class Rates:
    """The weights whose means are q, α and β."""

    target: Sums
    positives: Sums
    negatives: Sums

    @property
    def prevalence(self) -> FloatArray:
        return corrected_share(self.positives.mean, self.negatives.mean, self.target.mean)

    def limits(self, confidence_level: float) -> tuple[Interval, Interval, Interval]:
        """q, α and β with their limits."""
        q, tpr, fpr = (
            mean_interval(*sums, confidence_level) for sums in (self.target, self.positives, self.negatives)
        )
        return q, tpr, fpr

    def clamped(self) -> "Rates":
        """With q moved into [β, α]. Without that, a q just under β gives a confident zero."""
        target, q = self.target, self.target.mean
        for outside, bound in (
            (q < self.negatives.mean, self.negatives),
            (q > self.positives.mean, self.positives),
        ):
            moved = bound.times(ratio(self.target.size, bound.size, empty=0.0))
            target = Sums(*(np.where(outside, new, old) for new, old in zip(moved, target, strict=True)))
        return Rates(target, self.positives, self.negatives)

    def clustered(self, design_effect: float) -> "Rates":
        """With the labelled rows counted as the fewer independent rows that they are worth."""
        factor = 1 / design_effect
        return Rates(self.target, self.positives.times(factor), self.negatives.times(factor))


def verdict_rates(matrix: ConfusionMatrix, counts: Counts) -> Rates:
    """The rates at one threshold."""
    return Rates(
        Sums(counts.flagged, counts.flagged, counts.total),
        Sums(matrix.tp, matrix.tp, matrix.positives),
        Sums(matrix.fp, matrix.fp, matrix.negatives),
    )


@dataclass(frozen=True)
class RateFit:
    """Shares that are corrected with the same α and β, whose noise largely cancels between them."""

    rates: Rates
    confidence_level: float
    effect: float = 1.0
    """How many labelled rows are worth one independent row, for a share."""
    gap_effect: float = 1.0
    """The same for α − β. Groups in which both kinds of error are common move it far more than a share."""
    flagged: Influences | None = None
    """The raw shares, where the target has weights or clusters. `rates` then holds their effective sizes."""

    @cached_property
    def limits(self) -> Limits:
        rates = self.rates.clustered(self.effect)
        q, tpr, fpr = rates.clamped().limits(self.confidence_level)
        interval = error_rate_interval(q, tpr, fpr)
        from_labels = error_rate_interval(q.exact(), tpr, fpr).width ** 2
        from_target = error_rate_interval(q, tpr.exact(), fpr.exact()).width ** 2
        noise = rates.target.variance
        if self.flagged is not None:
            noise = self.flagged.standard_error.reshape(noise.shape) ** 2
        error = _standard_error(rates, noise, interval.value, 1 - interval.value)
        return Limits(interval, error, ratio(from_labels, from_labels + from_target, empty=1.0))

    def difference(self, first: int, second: int) -> Limits:
        """(q₁ − q₂) / (α − β). The level of β cancels."""
        rates = self.rates.clustered(self.gap_effect)
        q, tpr, fpr = rates.limits(self.confidence_level)
        raw = self.flagged or Limits(q, np.sqrt(rates.target.variance))
        top, gap = raw.difference(first, second), difference_interval(tpr, fpr)
        value = rates.prevalence[first] - rates.prevalence[second] if gap.value > 0 else np.nan
        _, low, high = ratio_interval(top.interval, gap) if gap.low > 0 else (value, -1.0, 1.0)
        interval = Interval(*np.clip([value, np.fmin(low, value), np.fmax(high, value)], -1, 1))
        return Limits(interval, _standard_error(rates, top.standard_error**2, value, value))


def _standard_error(rates: Rates, of_target: Numbers, of_tpr: Numbers, of_fpr: Numbers) -> FloatArray:
    """By the delta method, from the target's variance and how much α and β each count."""
    variance = of_target + of_tpr**2 * rates.positives.variance + of_fpr**2 * rates.negatives.variance
    return ratio(np.sqrt(variance), rates.positives.mean - rates.negatives.mean)


def error_rate_interval(q: Interval, tpr: Interval, fpr: Interval) -> Interval:
    """The hull of the prevalences kept, for a share `q` within [β, α]. NaN and [0, 1] unless α > β."""
    usable = (tpr.value > fpr.value) & ~np.isnan(q.value)
    value = np.where(usable, corrected_share(tpr.value, fpr.value, q.value), np.nan)
    low = _lowest_kept(q, tpr, fpr)
    high = 1 - _lowest_kept(q.complement(), fpr.complement(), tpr.complement())
    return Interval(
        value, np.where(usable, np.minimum(low, value), 0.0), np.where(usable, np.maximum(high, value), 1.0)
    )


def misfit(rates: Rates, confidence_level: float) -> FloatArray:
    """−1 where q is too low for any prevalence, 1 where it is too high, otherwise 0."""
    if not np.any((rates.target.mean < rates.negatives.mean) | (rates.target.mean > rates.positives.mean)):
        return np.zeros(())
    q, tpr, fpr = rates.limits(confidence_level)
    too_few = _too_many(q.complement(), fpr.complement(), tpr.complement())
    return np.where(tpr.value > fpr.value, _too_many(q, tpr, fpr) - too_few, 0.0)


def _quadratic(q: Interval, tpr: Interval, fpr: Interval) -> tuple[FloatArray, FloatArray, FloatArray]:
    """a, b and c such that a·p² − 2b·p + c > 0 where a positive D(p) rules p out."""
    gap, excess = tpr.value - fpr.value, q.value - fpr.value
    return (
        gap**2 - tpr.above**2 - fpr.above**2,
        gap * excess - fpr.above**2,
        excess**2 - q.below**2 - fpr.above**2,
    )


def _lowest_kept(q: Interval, tpr: Interval, fpr: Interval) -> FloatArray:
    _, b, c = _quadratic(q, tpr, fpr)
    # b² − ac, multiplied out: as written it loses the limits of a billion rows to rounding.
    u, s, t = q.below**2, tpr.above**2, fpr.above**2
    reach = u * (tpr.value - fpr.value) ** 2 + s * (q.value - fpr.value) ** 2 + t * (tpr.value - q.value) ** 2
    root = ratio(c, b + np.sqrt(np.maximum(reach - (u * s + s * t + t * u), 0)), empty=0.0)
    return np.where(c > 0, np.clip(root, 0, 1), 0.0)


def _too_many(q: Interval, tpr: Interval, fpr: Interval) -> FloatArray:
    a, b, c = _quadratic(q, tpr, fpr)
    vertex = np.clip(ratio(b, a, empty=0.0), 0, 1)
    least = np.minimum(np.minimum(c, a - 2 * b + c), a * vertex**2 - 2 * b * vertex + c)
    return np.asarray((q.value > tpr.value) & (least > 0), dtype=np.float64)
