"""Why error rates give no estimate: they hold no information, or they do not fit the target."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.carried.inversion import Inversion
from quantlab.engine.carried.score_mixture import check_mixture
from quantlab.intervals import difference_interval, share_interval, z_value
from quantlab.study import Study

MISFIT_LEVEL = 0.995
"""Rates that do carry over fail on one side only, and so at most once in 400 studies."""
SLIGHT_DRIFT = 0.1
"""A misfit that so little drift explains does not matter enough to refuse. The interval allows for it."""
_DRIFT_STEP = 0.05


class Misfit(NamedTuple):
    """For each group, the drift at which the rates would fit, or 0 where they do."""

    drift: FloatArray
    diagnostics: tuple[Diagnostic, ...]


def misfit(study: Study, inversion: Inversion, drift: FloatArray) -> Misfit:
    """Where the target is surely no mixture of the labelled classes, even with this much `drift`."""
    of_outputs = _rounded_up(_output_shift(inversion, drift) / z_value(0.95))
    of_scores = np.zeros_like(of_outputs)
    if not study.design.from_target and (mixture := check_mixture(study, inversion.unmatched)):
        # A mixture takes up most of a shift by moving its prevalence, so what shows is the least that there is.
        of_scores = _rounded_up(np.where(mixture.fits | (mixture.shift <= drift), 0, mixture.shift))
    needed = np.maximum(of_outputs, of_scores) * inversion.is_solved
    if not needed.any():
        return Misfit(needed, ())
    refused, details = needed > SLIGHT_DRIFT, {"drift": [f"{each:.2g}" for each in needed]}
    by_outputs, by_scores = refused & (of_outputs > 0), refused & (of_outputs == 0)
    if study.outcome == "classes":
        said = found(by_outputs, Code.NOT_A_MIX_OF_CLASSES, **details)
    else:
        matrix, counts, too_few = study.matrix, study.counts, inversion.exact_shares[:, 1] < 0
        rates = {"tpr_share": matrix.tpr, "fpr_share": matrix.fpr, "flagged_share": counts.share}
        said = found(by_outputs & too_few, Code.TOO_FEW_FLAGGED, **details, **rates)
        said += found(by_outputs & ~too_few, Code.TOO_MANY_FLAGGED, **details, **rates)
        if study.uses_scores:
            said, by_scores = (), refused
    said += found(by_scores, Code.NOT_A_MIXTURE, **details)
    return Misfit(needed, said + found((needed > 0) & ~refused, Code.SLIGHT_MISFIT, **details))


def _rounded_up(drift: FloatArray) -> FloatArray:
    return np.asarray(np.ceil(drift / _DRIFT_STEP) * _DRIFT_STEP).round(2)


def _output_shift(inversion: Inversion, drift: FloatArray) -> FloatArray:
    """The largest gap in log odds between an output's mean in the target and in the nearest mixture, if it is sure."""
    shift, shares = np.zeros(inversion.target.parts), inversion.shares
    if not inversion.is_moved.any():
        return shift
    level = 1 - (1 - MISFIT_LEVEL) / (inversion.classes - 1)
    for output in range(inversion.classes == 2, inversion.classes):
        weights = np.eye(inversion.classes)[[output]]
        moments = inversion.in_target(weights)
        ours, theirs = inversion.in_classes(weights).limits(level), moments.limits(level)
        expected = (shares * ours.value).sum(1)
        above = theirs.value > expected
        squares = np.where(above, theirs.below, theirs.above) ** 2
        squares += ((shares * np.where(above[:, None], ours.above, ours.below)) ** 2).sum(1)
        for move in inversion.drift_moves(weights, output, np.where(above, 1, -1) * z_value(level) * drift):
            squares += (shares * move).sum(1) ** 2
        sure = inversion.is_moved & ((theirs.value - expected) ** 2 > squares)
        nearest = np.where(above, theirs.low, theirs.high)
        gap = abs(logit(nearest.clip(1e-4, 1 - 1e-4)) - logit(expected.clip(1e-4, 1 - 1e-4)))
        shift = np.maximum(shift, np.where(sure, np.maximum(gap, 1e-9), 0))
    return shift


def rate_diagnostics(study: Study, inversion: Inversion) -> tuple[Diagnostic, ...]:
    """Why the labelled rows' rates give no estimate, or a wide interval."""
    lacking = (inversion.labelled.part_weight == 0).reshape(-1, inversion.classes)
    if study.outcome == "share":
        said = found(lacking[:, 1], Code.NO_POSITIVES) + found(lacking[:, 0], Code.NO_NEGATIVES)
    else:
        said = naming(study, lacking.any(0), Code.CLASS_WITHOUT_LABELS)
    if lacking.any(1).all():
        return said
    if inversion.classes == 2:
        return said + _chance_diagnostics(inversion, ~lacking.any(1))
    silent = (inversion.matrix == 0).all((0, 1))
    return (
        said
        + naming(study, silent, Code.NEVER_PREDICTED)
        + naming(study, inversion.confused, Code.CLASSES_ALIKE)
    )


def naming(study: Study, which: np.ndarray, code: Code) -> tuple[Diagnostic, ...]:
    """A diagnostic that names the classes in the mask `which`, if there are any."""
    return found(which.any(), code, classes=words.listed(study.classes[which], most=10))


def _chance_diagnostics(inversion: Inversion, labelled: np.ndarray) -> tuple[Diagnostic, ...]:
    """Whether a classifier of two classes is no better than chance, or might not be."""
    rates, sizes = inversion.matrix[..., 1], inversion.labels
    limits = share_interval(rates * sizes, sizes, inversion.confidence_level)
    fpr, tpr = limits.at(np.s_[:, 0]), limits.at(np.s_[:, 1])
    unclear = labelled & (difference_interval(tpr, fpr).low <= 0)
    if not unclear.any():
        return ()
    better = inversion.is_regular & (tpr.value > fpr.value)
    swapped = tpr.high < fpr.low
    none_flagged = (tpr.value == 0) & ~swapped
    details = {
        "tpr_share": tpr.value,
        "fpr_share": fpr.value,
        "positives": sizes[:, 1],
        "negatives": sizes[:, 0],
    }
    return (
        *found(unclear & none_flagged, Code.NONE_FLAGGED, **details),
        *found(unclear & ~better & ~none_flagged & ~swapped, Code.AT_CHANCE, **details),
        *found(unclear & swapped, Code.BELOW_CHANCE, **details),
        *found(unclear & better, Code.NEAR_CHANCE, **details),
    )
