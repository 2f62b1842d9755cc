"""Saerens, Latinne and Decaestecker's (2002) expectation-maximisation, for several classes.

The probabilities are first calibrated on the labelled rows, with a temperature and a bias for each class.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from quantlab.arrays import FloatArray, IntArray
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.classes.fit import ClassFit, sides_of
from quantlab.engine.classes.inverted import ASSUMPTION, Carried, inverted_classes
from quantlab.engine.classes.outputs import in_parts, mean_chances
from quantlab.engine.representative import label_weights
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Limits
from quantlab.study import Study

_STEPS = 1000
_TOLERANCE = 1e-7
_RIDGE = 0.1
"""Pulls the calibration toward none, just enough to keep it finite where the classes part perfectly."""


def em_classes(study: Study) -> ClassFit:
    """The likeliest shares, with the margins of the default method for separate labels.

    Both solve the same equations where the probabilities are calibrated. Where they are not, the estimates
    part, and the interval spans both.
    """
    carried, (labelled, target) = Carried(study), sides_of(study)
    if not carried.has_probabilities or study.scope == "rows":
        raise InputError(
            "Method 'em' needs a probability for each class, in the labelled rows and in the target, and cannot "
            "allow for weights or scope 'rows'. Use method 'auto'."
        )
    rival = inverted_classes(study)
    if carried.obstacles:
        return ClassFit(rival.joints, "em", ASSUMPTION, rival.diagnostics)
    known, mass = carried.known, labelled.count * label_weights(study)
    label, mass = np.maximum(np.cumsum(known) - 1, 0)[labelled.label], mass * labelled.total / mass.sum()
    temperature, biases = _calibration(np.log(mean_chances(labelled)[:, known]), label, mass)
    ratios = softmax(temperature * np.log(mean_chances(target)[:, known]) + biases, axis=1)
    shares = np.zeros((study.totals.size, len(known)))
    shares[:, known] = _likeliest(
        ratios / np.bincount(label, mass), target.group * study.by_group, target.count
    )
    other = rival.interval
    value = shares.reshape(other.value.shape)
    low, high = np.minimum(value - other.below, other.low), np.maximum(value + other.above, other.high)
    ends = np.moveaxis(np.clip([value, low, high], 0, 1), -1, 0)
    shared = (Diagnostic(Code.SHARED_MATRIX),) if study.by_group else ()
    return ClassFit([Limits(Interval(*each)) for each in ends], "em", ASSUMPTION, shared + rival.diagnostics)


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

    change = minimize(loss, np.zeros(logs.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-12).x
    return 1 + change[0], change[1:]


def _likeliest(ratios: FloatArray, group: IntArray, count: FloatArray) -> FloatArray:
    """For each group, the shares at which the mean of the rows' chances is those shares."""
    cells = in_parts(ratios, group, group.max() + 1, count, count)
    shares = np.full((len(cells.sizes), ratios.shape[1]), 1 / ratios.shape[1])
    for _ in range(_STEPS):
        chances = ratios * shares[group]
        shares, before = cells.mean(chances / chances.sum(1, keepdims=True)), shares
        if np.abs(shares - before).max() < _TOLERANCE:
            break
    return shares
