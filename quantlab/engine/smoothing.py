"""A smooth curve through noisy means of runs of periods.

The curve is a straight line plus cosines, whose amplitudes have a normal prior that falls with their frequency. Each
period also departs from the curve by itself. The sizes of both are averaged over a grid, by their marginal likelihood.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from quantlab.arrays import FloatArray, IntArray
from quantlab.engine.indexing import totals

_MOST_COSINES = 60
_FALLS = (1.0, 2.0)
"""Amplitudes fall as these powers of the frequency: as those of a random walk do, and as those of its integral do."""
_AMPLITUDES = np.geomspace(0.03, 30, 13)
_DEPARTURES = np.array([0.0, 0.5, 1.0, 2.0, 4.0])
"""Both in units of a typical mean's standard error."""


class SmoothCurve(NamedTuple):
    """An entry for each period."""

    value: FloatArray
    loadings: FloatArray
    """Two periods' rows multiply to their covariance."""
    own_variance: float
    """Of a period's departure from the curve."""


def cosines(time: FloatArray, most: int) -> FloatArray:
    """A column for each of the first half-waves over the span, for times from 0 to 1."""
    return np.asarray(np.cos(np.pi * np.outer(time, np.arange(1, most + 1))))


def smooth(steps: FloatArray, run: IntArray, means: FloatArray, variances: FloatArray) -> SmoothCurve:
    """From each period's time and `run`, and each run's mean. Periods in run −1 have not been seen."""
    time, unit, centre = steps / steps[-1], np.sqrt(np.median(variances)), means.mean()
    frequency = np.arange(1, min(steps[-1], _MOST_COSINES) + 1)
    basis = np.column_stack([np.ones(len(time)), time - 0.5, cosines(time, len(frequency))])
    sizes = np.bincount(run + 1, minlength=len(means) + 1)[1:]
    x = np.column_stack([totals(run + 1, column, len(means) + 1)[1:] for column in basis.T]) / sizes[:, None]
    y, noise = (means - centre) / unit, variances / unit**2

    logs, fits = [], []
    for fall, amplitude, departure in product(_FALLS, _AMPLITUDES, _DEPARTURES):
        prior, precision = (
            np.append([1e3, 1e3], amplitude * frequency**-fall),
            1 / (noise + departure**2 / sizes),
        )
        information = (x.T * precision) @ x + np.diag(prior**-2)
        covariance = np.linalg.inv(information)
        coefficients = covariance @ (x.T @ (precision * y))
        determinant = np.linalg.slogdet(information)[1] + 2 * np.log(prior).sum() - np.log(precision).sum()
        logs.append(-(precision * y @ (y - x @ coefficients) + determinant) / 2)
        fits.append((coefficients, covariance + np.outer(coefficients, coefficients), departure**2))
    mean, square, own = (np.tensordot(softmax(logs), np.array(each), 1) for each in zip(*fits, strict=True))
    values, vectors = np.linalg.eigh(square - np.outer(mean, mean))
    return SmoothCurve(
        centre + unit * basis @ mean, unit * basis @ vectors * np.sqrt(values.clip(0)), float(unit**2 * own)
    )
