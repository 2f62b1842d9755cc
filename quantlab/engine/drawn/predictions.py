"""What a partly labelled column is in each cell, by the working model and by a regression's other columns."""

from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.ridge import fit_ridge


class Prediction(NamedTuple):
    value: FloatArray
    """For each of the target's cells."""
    held_out: FloatArray
    """For each labelled cell, with one of its rows left out of the fit."""


def predicted(estimator: DifferenceEstimator, covariates: FloatArray) -> Prediction:
    """The estimator's own fitted values, plus a ridge fit of what they miss to the part of `covariates` that is new."""
    sample = estimator.sample
    labelled, rows = sample.labels.cell, sample.labels.count
    value = estimator.expected[sample.target_profile]
    held_out = value[labelled] + estimator.fitted.held_out - estimator.fitted.value[sample.labels.profile]
    known = np.column_stack([np.ones(len(value)), value])
    weighted = known[labelled].T * rows
    explained = np.linalg.pinv(weighted @ known[labelled], rtol=1e-10) @ weighted
    of_covariates, residual = explained @ covariates[labelled], estimator.residual
    new = covariates[labelled] - known[labelled] @ of_covariates
    # Rounding is all that is left of a covariate that the fitted values hold already.
    new *= rows @ new**2 > 1e-16 * (rows @ covariates[labelled] ** 2)
    ridge = fit_ridge(new, residual - known[labelled] @ (explained @ residual), rows)
    added = covariates @ ridge.coefficients - known @ (of_covariates @ ridge.coefficients)
    return Prediction(value + added, held_out + ridge.held_out)


def two_values(prediction: Prediction, estimator: DifferenceEstimator) -> list[tuple[FloatArray, Prediction]]:
    """A number as one of two values that occur, with chances that give it the predicted mean.

    They lie about a standard deviation to each side of the prediction. For a yes/no label they are 0 and 1.
    """
    labelled, rows = estimator.sample.labels.cell, estimator.sample.labels.count
    occurring = np.unique(estimator.label)
    deviation = np.sqrt(np.average((estimator.label - prediction.held_out) ** 2, weights=rows))
    below = (np.searchsorted(occurring, prediction.value - deviation, "right") - 1).clip(
        0, len(occurring) - 2
    )
    above = np.searchsorted(occurring, prediction.value + deviation).clip(below + 1, len(occurring) - 1)
    low, high = occurring[below], occurring[above]
    upper = Prediction(
        (prediction.value - low) / (high - low),
        (prediction.held_out - low[labelled]) / (high - low)[labelled],
    )
    return [(low, Prediction(1 - upper.value, 1 - upper.held_out)), (high, upper)]
