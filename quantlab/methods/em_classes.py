"""Saerens, Latinne and Decaestecker's (2002) expectation-maximisation, for several classes.

The probabilities are first calibrated on the labelled rows, with a temperature and a bias for each class.
"""

from dataclasses import replace

import numpy as np
import scipy
from scipy.special import log_softmax, softmax

from quantlab.arrays import FloatArray, IntArray
from quantlab.engine.carried import carried_share
from quantlab.engine.carried.by_true_class import sides_of
from quantlab.engine.carried.outputs import Outputs
from quantlab.engine.carried.probabilities import has_probabilities, mean_chances
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Widened
from quantlab.study import Study

_STEPS = 1000
_TOLERANCE = 1e-7
_RIDGE = 0.1
"""Pulls the calibration toward none, just enough to keep it finite where the classes part perfectly."""


def em_classes(study: Study) -> Fit:
    """The likeliest shares, with the margins of the default method for separate labels.

    Both solve the same equations where the probabilities are calibrated. Where they are not, the estimates
    part, and the interval spans both.
    """
    if not has_probabilities(study) or study.scope == "rows":
        raise InputError(
            "Method 'em' needs a probability for each class, in the labelled rows and in the target, and cannot "
            "allow for scope 'rows'. Use method 'auto'."
        )
    rival, rows = carried_share(study, study.drift or 0.0), study.validation.labelled
    other = rival.interval
    if np.isnan(other.value).all():
        return replace(rival, method="em")
    labelled, target = sides_of(study, mean_chances(rows), mean_chances(study.target))
    mass = labelled.weight * rows.total / labelled.weight.sum()
    temperature, biases = _calibration(np.log(labelled.values), rows.label, mass)
    ratios = softmax(temperature * np.log(target.values) + biases, axis=1) / np.bincount(rows.label, mass)
    value = _likeliest(replace(target, values=ratios)).T.ravel() + 0 * other.value
    low, high = np.fmin(value - other.below, other.low), np.fmax(value + other.above, other.high)
    return replace(
        rival, joint=Widened(rival.joint, Interval(*np.clip([value, low, high], 0, 1))), method="em"
    )


def _calibration(logs: FloatArray, label: IntArray, mass: FloatArray) -> tuple[float, FloatArray]:
    """The factor on the log probabilities, and the bias of each class, that fit the labels best."""
    truth = np.eye(logs.shape[1])[label]

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        fitted = log_softmax((1 + change[0]) * logs + change[1:], axis=1)
        errors = (np.exp(fitted) - truth) * mass[:, None]
        slopes = np.append((errors * logs).sum(), errors.sum(0)) + _RIDGE * change
        return (
            _RIDGE * change @ change / 2 - mass @ (fitted * truth).sum(1)
        ) / mass.sum(), slopes / mass.sum()

    change = scipy.optimize.minimize(
        loss, np.zeros(logs.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-12
    ).x
    return 1 + change[0], change[1:]


def _likeliest(ratios: Outputs) -> FloatArray:
    """For each group, the shares at which the mean of the rows' chances is those shares."""
    classes = ratios.values.shape[1]
    shares = np.full((ratios.parts, classes), 1 / classes)
    for _ in range(_STEPS):
        chances = ratios.values * shares[ratios.part]
        shares, before = replace(ratios, values=chances / chances.sum(1, keepdims=True)).means, shares
        if np.abs(shares - before).max() < _TOLERANCE:
            break
    return shares
