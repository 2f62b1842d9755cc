"""A method's answer: values with their joint uncertainty, so that any two of them can be compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.diagnostics import Diagnostic
from quantlab.intervals import Interval, difference_interval


@dataclass(frozen=True)
class Limits:
    """Values with their own uncertainty. As a joint fit, they are independent of each other."""

    interval: Interval
    standard_error: Numbers = np.nan
    width_from_labels: Numbers | None = None
    """The part of the squared width owed to the labelled rows."""

    @classmethod
    def unknown(cls, shape: tuple[int, ...], bounds: tuple[float, float] = (0.0, 1.0)) -> "Limits":
        """No estimate: NaN, with limits that span every possible value."""
        return cls(Interval(*(np.full(shape, each) for each in (np.nan, *bounds))), np.full(shape, np.nan))

    @property
    def limits(self) -> "Limits":
        return self

    def at(self, positions: Numbers) -> "Limits":
        """Some of the values."""
        return self._each(lambda values: values[positions])

    def reshaped(self, shape: tuple[int, ...]) -> "Limits":
        return self._each(lambda values: values.reshape(shape))

    def _each(self, change: Callable[[FloatArray], FloatArray]) -> "Limits":
        zeros, part = np.zeros(np.shape(self.interval.value)), self.width_from_labels
        *interval, errors = (change(zeros + each) for each in (*self.interval, self.standard_error))
        return Limits(Interval(*interval), errors, None if part is None else change(zeros + part))

    def difference(self, first: Numbers, second: Numbers) -> "Limits":
        one, other = self.at(first), self.at(second)
        value, low, high = difference_interval(one.interval, other.interval)
        low = np.where(np.isnan(value), one.interval.low - other.interval.high, low)
        high = np.where(np.isnan(value), one.interval.high - other.interval.low, high)
        return Limits(Interval(value, low, high), np.hypot(one.standard_error, other.standard_error))

    def covariance(self) -> FloatArray:
        return np.diag(np.ravel(np.broadcast_to(self.standard_error, np.shape(self.interval.value))) ** 2)


def joined(parts: Sequence[Limits]) -> Limits:
    """The values of several fits, one after the other."""
    interval = Interval(*np.concatenate([part.interval for part in parts], axis=-1))
    return Limits(interval, np.concatenate([part.standard_error for part in parts]))


class Joint(Protocol):
    """One value, or one for each group, and how their errors go together."""

    @property
    def limits(self) -> Limits:
        """Each value by itself."""

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        """The value at one position less that at another. Arrays of positions give one for each pair."""

    def covariance(self) -> FloatArray:
        """Of the values. Its diagonal holds their squared standard errors."""


@dataclass(frozen=True)
class Widened:
    """A joint fit whose values also depend on something that the data leaves open.

    What is left open does not cancel between two values, so their difference takes on both extra margins.
    """

    inner: Joint
    interval: Interval
    part: Numbers = 1.0
    """The part of each value's rows that the inner fit is about."""

    @cached_property
    def limits(self) -> Limits:
        own = self.inner.limits
        error = np.where(np.isnan(self.interval.value), np.nan, own.standard_error)
        return replace(own, interval=self.interval, standard_error=error)

    @cached_property
    def extra(self) -> tuple[FloatArray, FloatArray]:
        """How much further than the inner fit's each interval reaches, below its value and above."""
        own = self.inner.limits.interval
        below, above = (
            self.interval.below - self.part * own.below,
            self.interval.above - self.part * own.above,
        )
        return np.fmax(below, 0), np.fmax(above, 0)

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        inner, (below, above) = self.inner.difference(first, second), self.extra
        apart = self.limits.difference(first, second).interval
        low = apart.value - inner.interval.below - below[first] - above[second]
        high = apart.value + inner.interval.above + above[first] + below[second]
        unknown = np.isnan(low)
        interval = Interval(
            apart.value, np.where(unknown, apart.low, low), np.where(unknown, apart.high, high)
        )
        return Limits(interval, np.where(unknown, np.nan, inner.standard_error))

    def covariance(self) -> FloatArray:
        return with_errors(self.inner.covariance(), self.limits.standard_error)


@dataclass(frozen=True)
class Correlated:
    """Values whose limits are worked out one by one, and whose correlations are those of another matrix."""

    limits: Limits
    related: Callable[[], FloatArray]
    """Gives that matrix. It is called only when the covariance is asked for."""

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        return self.limits.difference(first, second)

    def covariance(self) -> FloatArray:
        return with_errors(self.related(), self.limits.standard_error)


def with_errors(covariance: FloatArray, standard_errors: ArrayLike) -> FloatArray:
    """The covariance that has the correlations of `covariance`, and these standard errors."""
    own, errors = np.sqrt(np.maximum(np.diag(covariance), 0)), np.ravel(standard_errors)
    correlation = np.nan_to_num(ratio(covariance, np.outer(own, own), empty=0.0))
    np.fill_diagonal(correlation, 1)
    return np.asarray(correlation * np.outer(errors, errors))


@dataclass(frozen=True)
class Fit:
    """What a method makes of a study."""

    joint: Joint
    method: str
    assumption: str
    """What must hold for the answer to be right, as a sentence."""
    diagnostics: tuple[Diagnostic, ...] = ()
    drift: float = 0.0
    """How far the limits allow the error rates to stray from those measured."""

    @property
    def interval(self) -> Interval:
        return self.joint.limits.interval

    def noting(self, *diagnostics: Diagnostic) -> "Fit":
        return replace(self, diagnostics=self.diagnostics + diagnostics)

    def withheld(self, where: ArrayLike, bounds: tuple[float, float] = (0.0, 1.0)) -> "Fit":
        """With no estimate for the values in the mask `where`, which repeats if a group has several values."""
        if not np.any(where):
            return self
        where = np.resize(where, np.shape(self.interval.value))
        pairs = zip((np.nan, *bounds), self.interval, strict=True)
        return replace(self, joint=Widened(self.joint, Interval(*(np.where(where, *each) for each in pairs))))
