"""Penalised logistic regression on cells, by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray

_STEPS = 50


@dataclass(frozen=True)
class Logistic:
    coefficients: FloatArray
    precision: FloatArray


def fit_logistic(terms: FloatArray, positives: FloatArray, rows: FloatArray, penalty: FloatArray) -> Logistic:
    """The likeliest coefficients of `terms` (a row for each cell), given a normal prior around 0 for each.

    `penalty` holds the priors' precisions. Long steps are shortened, since Newton's method overshoots where the
    fit is poor.

    >>> fit = fit_logistic(np.ones((1, 1)), np.array([3.0]), np.array([4.0]), np.zeros(1))
    >>> round(float(expit(fit.coefficients[0])), 6)
    0.75
    """
    coefficients = np.zeros(terms.shape[1])
    for done in range(_STEPS):
        chance = expit(terms @ coefficients)
        weight = rows * np.maximum(chance * (1 - chance), 1e-16)
        precision = (terms.T * weight) @ terms + np.diag(penalty)
        step = np.linalg.solve(precision, terms.T @ (positives - rows * chance) - penalty * coefficients)
        moved = np.sqrt(weight @ (terms @ step) ** 2 / weight.sum())
        coefficients = coefficients + step / max(moved / 2, done / 20, 1.0)
        if moved < 1e-6:
            break
    return Logistic(coefficients, precision)
