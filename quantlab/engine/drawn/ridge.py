"""Ridge regression of a label on many predictors, of which some may be copies of each other, and some noise.

The coefficients have a normal prior. It is wide along the predictors' own correlations with the label, so a panel of
judges counts in full through its mean. Departures from that direction are shrunk, by an amount that is averaged over a
grid according to the leave-one-out error.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.score_curve import MOST_LEVERAGE

_NOISE = 3
"""A squared correlation counts by what it has above this many times 1/n, which is what noise has on average."""
_COMMON_VARIANCE = 4.0
_OWN_VARIANCES = (0.0, 0.002, 0.02, 0.2, 2.0)
_FEWEST_IN_A_CATEGORY = 3
_MOST_CATEGORIES = 100


class Ridge(NamedTuple):
    coefficients: FloatArray
    held_out: FloatArray
    """For each cell, its fitted value had one of its rows been left out."""


def fit_ridge(x: FloatArray, y: FloatArray, rows: FloatArray) -> Ridge:
    """From cells of so many `rows`. The predictors `x` and the label `y` are centred, so there is no intercept."""
    n, x_norm, y_norm = rows.sum(), np.sqrt(rows @ x**2), np.sqrt(rows @ y**2)
    correlation = ratio((rows * y) @ x, x_norm * y_norm * (x_norm > 1e-9), empty=0.0)
    signal = np.sign(correlation) * np.sqrt(np.maximum(correlation**2 - _NOISE / max(n, 1), 0))
    coefficients, used = np.zeros(x.shape[1]), signal != 0
    if not used.any():
        return Ridge(coefficients, np.zeros(len(y)))
    scale, signal = np.sqrt(n) / x_norm[used], signal[used]
    own = np.diag(signal**2 / abs(signal).max())
    fits = []
    for variance in _OWN_VARIANCES:
        prior = scale[:, None] * np.column_stack(
            [np.sqrt(_COMMON_VARIANCE) * signal, np.sqrt(variance) * own]
        )
        z = x[:, used] @ prior
        solved = np.linalg.solve((z.T * rows) @ z + np.eye(z.shape[1]), z.T)
        weights, leverage = solved @ (rows * y), np.minimum((z * solved.T).sum(1), MOST_LEVERAGE)
        fits.append((prior @ weights, (y - z @ weights) / (1 - leverage)))
    slopes, residuals = map(np.array, zip(*fits, strict=True))
    share = softmax(-n / 2 * np.log(residuals**2 @ rows + 1e-12 * y_norm**2))
    coefficients[used] = share @ slopes
    return Ridge(coefficients, y - share @ residuals)


def as_predictors(columns: pd.DataFrame, labelled: IntArray) -> FloatArray:
    """Numbers as they are, and an indicator for missing numbers and for each category that labelled rows have."""
    found = [np.zeros(len(columns))]
    for _, column in columns.items():
        if column.dtype.kind == "f":
            missing = column.isna().to_numpy()
            found += [column.fillna(column.mean()).fillna(0).to_numpy(), *[missing] * bool(missing.any())]
        else:
            code = pd.factorize(column)[0]
            cells = np.bincount(code[labelled])
            common = np.argsort(-cells)[:_MOST_CATEGORIES]
            enough = _FEWEST_IN_A_CATEGORY if len(cells) > _MOST_CATEGORIES else 1
            found += [code == each for each in common[cells[common] >= enough]]
    return np.column_stack(found)
