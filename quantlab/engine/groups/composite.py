"""Each group's answer as a weighted mean of the model's and its direct estimate, and how groups go together."""

from dataclasses import dataclass

import numpy as np

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.engine.groups.shares import Shares
from quantlab.intervals import Interval
from quantlab.results.joint import Joint, Limits, with_errors
from quantlab.results.pairs import for_many_pairs

_ROUNDING = 1e-12
"""A product of standard errors that is no larger than this is nothing but rounding."""


@dataclass(frozen=True, kw_only=True)
class Composite:
    """A joint fit of groups. The arrays have an entry for each."""

    limits: Limits
    direct: Joint | None
    """The fit of each group from its own labels alone, if anything depends on it."""
    direct_weight: FloatArray
    of_sample: FloatArray
    """The noise of the group's own sample, which shared clusters pair, over the standard error."""
    loadings: FloatArray
    """The noise of the model's parameters over the standard error. Two groups' rows multiply to a correlation."""

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        """By MOVER with a correlation; and by the direct estimates' own rule, as far as both groups go by those."""
        one, other = self.limits.at(first), self.limits.at(second)
        correlation = (self.loadings[first] * self.loadings[second]).sum(-1)
        of_direct: Numbers = np.nan
        if self.direct is not None:
            pair = self.direct.difference(first, second)
            a, b = (self.direct.limits.at(each).standard_error for each in (first, second))
            covariance = (a**2 + b**2 - pair.standard_error**2) / 2
            of_samples = np.nan_to_num(covariance / (a * b + _ROUNDING))
            correlation += self.of_sample[first] * self.of_sample[second] * np.clip(of_samples, -1, 1)
            of_direct = np.array([pair.interval.below, pair.interval.above])

        def of_difference(a: Numbers, b: Numbers) -> FloatArray:
            return np.asarray(np.sqrt(np.maximum(a**2 + b**2 - 2 * correlation * a * b, 0)))

        mover = np.array(
            [
                of_difference(one.interval.below, other.interval.above),
                of_difference(one.interval.above, other.interval.below),
            ]
        )
        below, above = _mixed(mover, of_direct, self.direct_weight[first] * self.direct_weight[second])
        value = one.interval.value - other.interval.value
        low = np.fmax(value - below, one.interval.low - other.interval.high)
        high = np.fmin(value + above, one.interval.high - other.interval.low)
        return Limits(Interval(value, low, high), of_difference(one.standard_error, other.standard_error))

    def covariance(self) -> FloatArray:
        correlation = self.loadings @ self.loadings.T
        if self.direct is not None:
            correlation += with_errors(self.direct.covariance(), self.of_sample)
        np.fill_diagonal(correlation, 1)
        return with_errors(correlation, self.limits.standard_error)


def composite(model: Shares, direct: Joint | None, weight: FloatArray, sufficiency: FloatArray) -> Composite:
    """`weight` is that of each group's `direct` estimate, and `sufficiency` says how far that can stand alone."""
    limits = model.limits
    if direct is not None:
        *mixed, error = _mixed(_numbers(limits), _numbers(direct.limits), weight)
        interval = _heeding(Interval(*mixed), limits.interval.value, direct.limits.interval, sufficiency)
        limits, direct = Limits(interval, error), for_many_pairs(direct)
    errors = np.reshape(limits.standard_error, (-1, 1))
    loadings = np.nan_to_num(ratio((1 - weight)[:, None] * model.loadings, errors, empty=0.0))
    # An estimate gamma·direct + (1 − gamma)·synthetic owes the part gamma of its variance to its own sample.
    gamma = 1 - (1 - weight) * np.maximum(model.shrinkage, 0)
    of_sample = np.sqrt(np.maximum(np.minimum(gamma, 1 - (loadings**2).sum(1)), 0))
    return Composite(
        limits=limits, direct=direct, direct_weight=weight, of_sample=of_sample, loadings=loadings
    )


def _heeding(interval: Interval, modelled: FloatArray, direct: Interval, sufficiency: FloatArray) -> Interval:
    """Where the model pulls a group from its direct estimate, the limit on that side goes out to the direct one.

    The pull is measured in the direct estimate's margins, so half of one is about a standard error.
    """
    pull = np.nan_to_num(modelled - direct.value)
    in_margins = ratio(abs(pull), direct.width / 2, empty=0.0)
    part = sufficiency**2 * np.interp(in_margins, [0.25, 0.5], [0, 1])
    low = interval.low - part * (pull > 0) * np.maximum(interval.low - direct.low, 0)
    high = interval.high + part * (pull < 0) * np.maximum(direct.high - interval.high, 0)
    return Interval(interval.value, low, high)


def _numbers(limits: Limits) -> FloatArray:
    return np.array([*limits.interval, limits.standard_error])


def _mixed(modelled: FloatArray, direct: Numbers, weight: FloatArray) -> FloatArray:
    """Their weighted mean. A direct estimate that failed gives its full limits, and no value if it is all there is."""
    mean = (1 - weight) * modelled + weight * np.where(np.isnan(direct), modelled, direct)
    return np.where(weight < 1, mean, direct)
