"""Limits for one share or mean: the pieces from which every closed-form interval is built."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtrit

from quantlab.arrays import FloatArray, Numbers, ratio


class Interval(NamedTuple):
    """A value with its limits."""

    value: FloatArray
    low: FloatArray
    high: FloatArray

    @property
    def below(self) -> FloatArray:
        return self.value - self.low

    @property
    def above(self) -> FloatArray:
        return self.high - self.value

    @property
    def width(self) -> FloatArray:
        return self.high - self.low

    def spanning(self, other: "Interval") -> "Interval":
        """The same value, with limits that hold the other's too."""
        return Interval(self.value, np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def complement(self) -> "Interval":
        """The interval for one minus the value."""
        return Interval(1 - self.value, 1 - self.high, 1 - self.low)

    def times(self, factor: Numbers) -> "Interval":
        """The interval for a positive multiple of the value."""
        return Interval(factor * self.value, factor * self.low, factor * self.high)

    def exact(self) -> "Interval":
        """The same value, taken as known."""
        return Interval(self.value, self.value, self.value)

    def at(self, positions: Numbers) -> "Interval":
        """Some of the values."""
        return Interval(self.value[positions], self.low[positions], self.high[positions])


def z_value(confidence_level: float) -> float:
    """The normal quantile for a two-sided interval."""
    return float(ndtri((1 + confidence_level) / 2))


def t_value(freedom: ArrayLike, confidence_level: float) -> FloatArray:
    """Student's quantile for a two-sided interval, with at least one degree of freedom."""
    return np.asarray(stdtrit(np.maximum(freedom, 1), (1 + confidence_level) / 2))


def share_interval(hits: ArrayLike, size: ArrayLike, confidence_level: Numbers) -> Interval:
    """Limits for `hits` of `size`, halfway between Jeffreys' and Clopper and Pearson's.

    With no rows the value is NaN and the limits are 0 and 1.

    >>> round(float(share_interval(0, 50, 0.95).high), 3)
    0.061
    """
    return mean_interval(hits, hits, size, confidence_level)


def unseen_share(size: ArrayLike, confidence_level: float) -> FloatArray:
    """How common a kind of row can be if `size` rows show none: the upper limit of `share_interval` for no hits."""
    return np.asarray(betaincinv(0.75, np.add(size, 0.25), (1 + confidence_level) / 2))


def mean_interval(
    total: ArrayLike, squares: ArrayLike, size: ArrayLike, confidence_level: Numbers
) -> Interval:
    """Limits for the mean of `size` weights in [0, 1], from their sum and their sum of squares.

    One pseudo-row is split between 0 and 1, a quarter and three quarters toward the limit in question, and
    a beta is matched to the mean and variance of the Bayesian bootstrap. For x ones and n − x zeros that
    is Beta(x + ¼, n − x + ¾) below and Beta(x + ¾, n − x + ¼) above.
    """
    total, squares, size = (np.asarray(x, dtype=np.float64) for x in (total, squares, size))
    tail = (1 - confidence_level) / 2

    def limit(pseudo: float, quantile: Numbers) -> FloatArray:
        ones, zeros = total + pseudo, np.maximum(size - total, 0) + 1 - pseudo
        widest = ones * zeros / (size + 1)
        spread = np.maximum(widest - (total - squares), 1e-12 * widest)
        scale = ((size + 2) * widest / spread - 1) / (size + 1)
        return np.asarray(betaincinv(ones * scale, zeros * scale, quantile))

    value = np.clip(ratio(total, size), 0, 1)
    low = np.where(total > 0, np.fmin(limit(0.25, tail), value), 0.0)
    high = np.where(total < size, np.fmax(limit(0.75, 1 - tail), value), 1.0)
    return Interval(value, low, high)


def bounded_mean(
    mean: FloatArray, variance: FloatArray, size: FloatArray, bounds: tuple[Numbers, Numbers], level: float
) -> Interval:
    """Limits for the mean of `size` values that lie between the `bounds` and have this variance."""
    least, span = bounds[0], bounds[1] - bounds[0]
    scaled = np.clip(ratio(mean - least, span, empty=0.0), 0, 1)
    square = np.minimum(scaled**2 + ratio(variance, span**2, empty=0.0), scaled)
    found = mean_interval(scaled * size, square * size, size, level)
    return Interval(mean, mean - span * (scaled - found.low), mean + span * (found.high - scaled))


def difference_interval(first: Interval, second: Interval) -> Interval:
    """`first − second` for independent estimates, by MOVER (Zou and Donner)."""
    value = first.value - second.value
    return Interval(
        value, value - np.hypot(first.below, second.above), value + np.hypot(first.above, second.below)
    )


def lowest_share(good: Interval, bad: Interval, correlation: Numbers = 0.0) -> FloatArray:
    """The lower limit of good / (good + bad), by Fieller's idea with MOVER limits (Donner and Zou).

    For the values a and b, it comes from the lowest odds R at which
    (a − R·b)² = (a's margin)² + R²·(b's margin)² − 2ρR·(their product).
    """
    constant, square = good.value**2 - good.below**2, bad.value**2 - bad.above**2
    linear = good.value * bad.value - correlation * good.below * bad.above
    denominator = linear + np.sqrt(np.maximum(linear**2 - constant * square, 0))
    return ratio(constant, constant + denominator, empty=np.where(bad.high > 0, 0.0, 1.0))


def skewed_margins(
    variance: FloatArray,
    thirds: tuple[FloatArray, FloatArray],
    freedom: FloatArray,
    unseen: ArrayLike,
    confidence_level: float,
) -> tuple[FloatArray, FloatArray]:
    """How far an interval reaches below a sum of errors, and above it, from their variance and third moment.

    `thirds` holds the third moment to go by below and above. `unseen` likewise holds the allowance for an error
    of a kind that did not occur in the sample. Each margin is close to the larger of that and the noise seen.
    """
    quantile = ndtr(np.minimum(t_value(freedom, confidence_level), 8))
    skews = (
        ratio(side * third, variance**1.5, empty=0.0) for side, third in zip((-1, 1), thirds, strict=True)
    )
    below, above = (
        ((np.sqrt(variance) * _skewed_quantile(skew, quantile)) ** 4 + allowance**4) ** 0.25
        for skew, allowance in zip(skews, np.asarray(unseen), strict=True)
    )
    return below, above


def _skewed_quantile(skew: FloatArray, quantile: FloatArray) -> FloatArray:
    """An upper limit in standard errors, taken from the Poisson count that has this skew.

    The count gets the same ¾ and ¼ of a row as a share's limits do. Without skew this is the normal quantile.
    """
    count = np.clip(np.abs(skew), 1e-3, 1e3) ** -2
    above = gammaincinv(count + 0.75, quantile) - count
    below = count - gammaincinv(count + 0.25, 1 - quantile)
    return np.asarray(np.maximum(np.where(skew > 0, above, below), 0) / np.sqrt(count))
