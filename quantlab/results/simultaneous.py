"""Limits that hold for all the rows of a table together."""

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.intervals import Interval, z_value


def simultaneous(interval: Interval, confidence_level: float, bounds: tuple[float, float]) -> Interval:
    """Each interval at Bonferroni's level, so that the chance of any miss is at most that of one interval's.

    A limit L at distance d from its value is read as Wilson's, for the effective size n = z² L(1 − L) / d², and
    moved to the larger z. That keeps its skew, which matters for a share near 0 or 1.

    >>> one = Interval(np.zeros(10), np.zeros(10), np.full(10, 0.037))  # Wilson's, for 0 of 100
    >>> round(float(simultaneous(one, 0.95, (0, 1)).high[0]), 3)
    0.073
    """
    value, low, high = ((np.asarray(each) - bounds[0]) / (bounds[1] - bounds[0]) for each in interval)
    stretch = z_value(1 - (1 - confidence_level) / value.size) / z_value(confidence_level)

    def moved(limit: FloatArray, side: int) -> FloatArray:
        k = stretch**2 * ratio((limit - value) ** 2, limit * (1 - limit), empty=0.0)  # the new z² / n
        wilson = (value + k / 2 + side * np.sqrt(np.abs(k * value * (1 - value) + k**2 / 4))) / (1 + k)
        return bounds[0] + (bounds[1] - bounds[0]) * side * np.fmax(side * wilson, side * limit)

    return Interval(interval.value, moved(low, -1), moved(high, 1))
