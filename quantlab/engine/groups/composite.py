"""Each group's answer as a weighted mean of the model's and that of its own labels, and how groups go together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.engine.groups.shares import Shares
from quantlab.intervals import Interval
from quantlab.results.joint import Joint, Limits, with_errors
from quantlab.results.pairs import for_many_pairs


@dataclass(frozen=True, kw_only=True)
class Composite:
    """A joint fit of groups. The arrays have an entry for each."""

    limits: Limits
    own: Joint | None
    """The fit of each group from its own labels alone, if anything depends on it."""
    alone: FloatArray
    """That fit's weight, from 0 to 1."""
    of_sample: FloatArray
    """The noise of the group's own sample, which shared clusters pair, over the standard error."""
    loadings: FloatArray
    """The noise of the model's parameters over the standard error. Two groups' rows multiply to a correlation."""

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        """By MOVER with a correlation; and by their own labels' rule, as far as both groups go by those."""
        one, other = self.limits.at(first), self.limits.at(second)
        ours = np.array([one.interval.below, one.interval.above, one.standard_error])
        theirs = np.array([other.interval.above, other.interval.below, other.standard_error])
        correlation, own = (self.loadings[first] * self.loadings[second]).sum(-1), ours
        if self.own is not None:
            pair = self.own.difference(first, second)
            own = np.array([pair.interval.below, pair.interval.above, pair.standard_error])
            a, b = (self.own.limits.at(each).standard_error for each in (first, second))
            paired = np.nan_to_num(ratio(a**2 + b**2 - pair.standard_error**2, 2 * a * b, empty=0.0))
            correlation += self.of_sample[first] * self.of_sample[second] * np.clip(paired, -1, 1)
        margins = np.sqrt(np.maximum(ours**2 + theirs**2 - 2 * correlation * ours * theirs, 0))
        below, above, error = _mixed(margins, own, self.alone[first] * self.alone[second])
        value, low, high = self.limits.difference(first, second).interval
        widest = one.interval.low - other.interval.high, one.interval.high - other.interval.low
        low, high = np.where(np.isnan(value), [low, high], np.clip([value - below, value + above], *widest))
        return Limits(Interval(value, low, high), error)

    def covariance(self) -> FloatArray:
        correlation = self.loadings @ self.loadings.T
        if self.own is not None:
            correlation += with_errors(self.own.covariance(), self.of_sample)
        np.fill_diagonal(correlation, 1)
        return with_errors(correlation, self.limits.standard_error)


def composite(model: Shares, own_fit: Callable[[], Joint], alone: FloatArray, *, paired: bool) -> Composite:
    """`alone` is the weight of each group's own labels, and `paired` says that groups may share clusters."""
    own = for_many_pairs(own_fit()) if paired or alone.any() else None
    borrowed, direct = model.limits, model.limits if own is None else own.limits
    *interval, error = _mixed(
        *(np.array([*each.interval, each.standard_error]) for each in (borrowed, direct)), alone
    )
    loadings = np.nan_to_num(ratio((1 - alone)[:, None] * model.loadings, error[:, None], empty=0.0))
    # A composite estimate γ·own + (1 − γ)·synthetic owes the part γ of its variance to its own sample.
    own_part = np.minimum(1 - (1 - alone) * np.maximum(model.shrinkage, 0), 1 - (loadings**2).sum(1))
    return Composite(
        limits=Limits(Interval(*interval), error),
        own=own,
        alone=alone,
        of_sample=np.sqrt(np.maximum(own_part, 0)),
        loadings=loadings,
    )


def _mixed(borrowed: FloatArray, own: FloatArray, weight: FloatArray) -> FloatArray:
    """The weighted mean of two answers, of which one with no weight may be NaN."""
    return np.where(weight < 1, (1 - weight) * borrowed, 0) + np.where(weight > 0, weight * own, 0)
