"""Holds the groups to what all their rows say together. Small-area estimation calls this benchmarking.

Where the target has no labels of its own and the classifier is weak, each group's scores say little, and the model
pulls it toward the middle. All the rows together say much more, and the groups must add up to that.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, ratio
from quantlab.intervals import Interval
from quantlab.results.joint import Joint, Limits

_MAX_SHIFT = 20.0


@dataclass(frozen=True)
class Anchored:
    """Groups whose mean value lies in the interval of the `whole`, and whose mean limits reach as far as it does."""

    groups: Joint
    rows: FloatArray
    """Of each group."""
    whole: Interval

    def _mean(self, shares: FloatArray) -> float:
        return float(np.average(shares, weights=self.rows))

    @cached_property
    def limits(self) -> Limits:
        found = self.groups.limits
        value, low, high = found.interval
        # The least certain groups give way most, and one that is fully labelled stays exact.
        give = ratio(high - low, self._mean(high - low), empty=0.0)
        low = np.maximum(low - give * np.maximum(self._mean(low) - self.whole.low, 0), 0)
        high = np.minimum(high + give * np.maximum(self.whole.high - self._mean(high), 0), 1)

        def moved(shift: float) -> FloatArray:
            return np.asarray(np.clip(expit(logit(value) + shift), low, high))

        reach = self._mean(moved(-_MAX_SHIFT)), self._mean(moved(_MAX_SHIFT))
        goal = np.clip(np.clip(self._mean(value), self.whole.low, self.whole.high), *reach)
        if goal != self._mean(value):
            value = moved(brentq(lambda shift: self._mean(moved(shift)) - goal, -_MAX_SHIFT, _MAX_SHIFT))
        return replace(found, interval=Interval(value, low, high))

    def difference(self, first: int, second: int) -> Limits:
        found, values = self.groups.difference(first, second), self.limits.interval.value
        value = values[first] - values[second]
        return replace(found, interval=Interval(value, value, value).spanning(found.interval))
