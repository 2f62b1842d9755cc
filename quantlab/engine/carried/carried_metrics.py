"""Metrics from separate labels. Each recall carries over as it is; the rest depend on the corrected shares."""

from functools import partial
from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.carried import ASSUMPTIONS, inverted
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.engine.carried.fieller import ClassShare
from quantlab.engine.carried.inversion import Inversion
from quantlab.engine.carried.misfit import SLIGHT_DRIFT, misfit, rate_diagnostics
from quantlab.engine.metrics import RATIOS, Asked, cells_of
from quantlab.intervals import Interval
from quantlab.results.joint import Correlated, Fit, Limits, joined
from quantlab.study import Study


class Statistic(NamedTuple):
    """A value in each group, and the weights on the outputs through which the target and each class move it."""

    limits: Limits
    in_target: FloatArray
    in_classes: FloatArray


def carried_metrics(study: Study, asked: Asked) -> Fit:
    """The labelled rows' matrix, with each true class given its corrected share of the target."""
    inversion = inverted(study, by_verdicts(study))
    no_drift = np.zeros(inversion.target.parts)
    needed, of_misfit = misfit(study, inversion, no_drift)
    usable = inversion.is_solved & (needed <= SLIGHT_DRIFT)
    errors = [
        ClassShare(inversion, at, needed * usable).limits.standard_error for at in range(inversion.classes)
    ]
    mixed = partial(_ratio, inversion, np.nan_to_num(np.column_stack(errors)), usable)
    each, found = np.eye(inversion.classes), []
    for at in asked.classes:
        cells = cells_of(each[at][:, None], each[at][None])
        of_precision, of_specificity = (
            [cells[name] for name in RATIOS[metric]] for metric in ("precision", "specificity")
        )
        precision, recall = mixed(*of_precision), _rate(inversion, at)
        specificity = _rate(inversion, 1 - at) if inversion.classes == 2 else mixed(*of_specificity)
        found += [precision, recall, specificity, _f1(precision, recall)]
    found.append(mixed(asked.right.astype(np.float64), (~asked.right).astype(np.float64)))
    sums = [(statistic.in_target, statistic.in_classes) for statistic in found]
    joint = Correlated(joined([statistic.limits for statistic in found]), partial(inversion.covariance, sums))
    said = rate_diagnostics(study, inversion) + of_misfit
    return Fit(joint, "inverted-matrix", ASSUMPTIONS["inverted-matrix"], said)


def _rate(inversion: Inversion, at: int) -> Statistic:
    """The share of one true class that is given that class."""
    own = np.eye(inversion.classes)[[at]]
    moments = inversion.in_classes(own, mix=own.repeat(len(inversion.matrix), axis=0))
    value, low, high = moments.limits(inversion.confidence_level).at(np.s_[:, at])
    labelled = inversion.labels[:, at] > 0
    interval = Interval(
        np.where(labelled, value, np.nan), np.where(labelled, low, 0), np.where(labelled, high, 1)
    )
    # `Inversion.covariance` multiplies each class's part by its share.
    in_classes = (own.T @ own / np.maximum(inversion.shares[:, at], 1e-9)[:, None, None]).reshape(
        -1, inversion.classes
    )
    in_target = np.zeros((inversion.target.parts, inversion.classes))
    return Statistic(Limits(interval, np.sqrt(moments.variance_of_mean[:, at])), in_target, in_classes)


def _ratio(
    inversion: Inversion, share_errors: FloatArray, usable: np.ndarray, good: FloatArray, bad: FloatArray
) -> Statistic:
    """good / (good + bad) in the target, by linearisation. Each says which true classes and verdicts it counts."""
    shares, matrix, level = inversion.shares, inversion.matrix, inversion.confidence_level
    top, bottom = ((shares * (matrix * each).sum(-1)).sum(-1) for each in (good, good + bad))
    per_bottom = ratio(1, bottom * (bottom > 1e-12) * usable)
    value = top * per_bottom
    excess = good - np.nan_to_num(value)[:, None, None] * (good + bad)
    of_class = (matrix * excess).sum(-1)
    # An error in the matrix moves the ratio twice: by itself, and through the shares that it corrects.
    through_shares = (inversion.weights @ of_class[..., None])[..., 0]
    errors = (excess - through_shares[:, None]).reshape(-1, inversion.classes)
    in_classes, in_target = inversion.in_classes(errors), inversion.in_target(through_shares)
    ours, theirs = in_classes.limits(level), in_target.limits(level)
    # The means are 0 unless the matrix is singular, and the shares were moved only if they left the simplex.
    slack = np.ptp(ours.value, axis=1) + abs(theirs.value - (shares * (of_class - ours.value)).sum(1))
    squares = shares**2 + np.minimum(share_errors, 0.5) ** 2
    below, above = (
        (slack + np.sqrt((squares * of_labels**2).sum(1) + of_target**2)) * per_bottom
        for of_labels, of_target in ((ours.below, theirs.below), (ours.above, theirs.above))
    )
    variance = (shares**2 * in_classes.variance_of_mean).sum(1) + in_target.variance_of_mean
    interval = Interval(value, np.fmax(value - below, 0), np.fmin(value + above, 1))
    scale = np.nan_to_num(per_bottom)[:, None]
    return Statistic(
        Limits(interval, np.sqrt(variance) * per_bottom),
        through_shares * scale,
        errors * scale.repeat(inversion.classes, axis=0),
    )


def _f1(precision: Statistic, recall: Statistic) -> Statistic:
    """Their harmonic mean, with the moves that each one's limits cause added in quadrature."""

    def harmonic(first: FloatArray, second: FloatArray) -> FloatArray:
        return ratio(2 * first * second, first + second, empty=0.0)

    p, r = precision.limits.interval, recall.limits.interval
    value = np.where(r.value == 0, 0.0, harmonic(p.value, r.value))
    below, above = (
        np.hypot(harmonic(ours, r.value) - value, harmonic(p.value, theirs) - value)
        for ours, theirs in ((p.low, r.low), (p.high, r.high))
    )
    low, high = np.fmax(value - below, harmonic(p.low, r.low)), harmonic(p.high, r.high)
    interval = Interval(value, low, np.where(value > 0, np.fmin(value + above, high), high))
    by_p, by_r = (
        np.nan_to_num(ratio(2 * each.value**2, (p.value + r.value) ** 2))[:, None] for each in (r, p)
    )
    error = np.hypot(by_p[:, 0] * precision.limits.standard_error, by_r[:, 0] * recall.limits.standard_error)
    classes = precision.in_target.shape[1]
    in_classes = precision.in_classes * by_p.repeat(classes, axis=0) + recall.in_classes * by_r.repeat(
        classes, axis=0
    )
    return Statistic(Limits(interval, error), precision.in_target * by_p, in_classes)
