"""Logistic regression on cells, by Newton's method. Every logistic fit in the library is this one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray

_STEPS = 50


class Moments(NamedTuple):
    """What the model expects of each cell at some log odds."""

    chance: FloatArray
    variance: FloatArray
    """Of one row."""
    lost: FloatArray | float = 0.0
    """The information about the coefficients that unobserved effects take away."""


def independent_rows(log_odds: FloatArray) -> Moments:
    chance = expit(log_odds)
    return Moments(chance, np.maximum(chance * (1 - chance), 1e-16))


@dataclass(frozen=True)
class Logistic:
    coefficients: FloatArray
    precision: FloatArray
    converged: bool


def fit_logistic(
    terms: FloatArray,
    positives: FloatArray,
    rows: FloatArray,
    penalty: FloatArray,
    *,
    prior_mean: FloatArray | float = 0.0,
    start: FloatArray | None = None,
    moments: Callable[[FloatArray], Moments] = independent_rows,
    tolerance: float = 1e-6,
) -> Logistic:
    """The likeliest coefficients of `terms` (a row for each cell), given a normal prior for each.

    `penalty` holds the priors' precisions. The search ends once a step moves the log odds by less than
    `tolerance`, and long steps are shortened, since Newton's method overshoots where the fit is poor.

    >>> fit = fit_logistic(np.ones((1, 1)), np.array([3.0]), np.array([4.0]), np.zeros(1))
    >>> round(float(expit(fit.coefficients[0])), 6)
    0.75
    """
    coefficients = np.zeros(terms.shape[1]) if start is None else start
    for done in range(_STEPS):
        expected = moments(terms @ coefficients)
        weight = rows * expected.variance
        information = (terms.T * weight) @ terms - expected.lost
        if np.any(expected.lost):
            values, vectors = np.linalg.eigh(information)
            information = (vectors * np.abs(values)) @ vectors.T
        precision = information + np.diag(penalty)
        gradient = terms.T @ (positives - rows * expected.chance) - penalty * (coefficients - prior_mean)
        step = np.linalg.solve(precision, gradient)
        moved = np.sqrt(weight @ (terms @ step) ** 2 / weight.sum())
        coefficients = coefficients + step / max(moved / 2, done / 20, 1.0)
        if moved < tolerance:
            break
    return Logistic(coefficients, precision, converged=bool(moved < tolerance))
