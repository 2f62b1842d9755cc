"""Metrics from separate labels. Each recall carries over as it is; the rest depend on the corrected shares."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.diagnostics import Code
from quantlab.engine import checks
from quantlab.engine.accuracy.metrics import BOTTOM, METRICS, TOP, Metrics
from quantlab.engine.classes.inversion import Inversion
from quantlab.engine.classes.inverted import ASSUMPTION, Carried
from quantlab.engine.classes.outputs import bounded_mean
from quantlab.engine.representative import as_tally
from quantlab.intervals import Interval, share_interval
from quantlab.study import Study

_PRECISION, _RECALL, _SPECIFICITY, _F1 = range(len(METRICS))


def carried_metrics(study: Study, agree: np.ndarray) -> Metrics:
    """The labelled rows' matrix, with each true class given its corrected share of the target."""
    carried = Carried(_as_classes(study))
    inversion, known = carried.by_verdicts(), carried.known
    found, accuracy = np.full((3, len(known), len(METRICS)), np.nan), np.array([np.nan, 0.0, 1.0])
    found[1:] = np.reshape([0.0, 1.0], (2, 1, 1))
    true, verdicts = np.eye(len(known), dtype=bool)[known], np.eye(len(known), dtype=bool)
    found[:, known, _RECALL] = _rates(carried, inversion, true)
    if not carried.obstacles:
        for at in np.flatnonzero(known):
            label, flagged = true[:, [at]], verdicts[at]
            cells = np.stack(
                [label & flagged, ~label & flagged, label & ~flagged, ~label & ~flagged], axis=-1
            )
            mixed = [_PRECISION, _SPECIFICITY]
            found[:, at, mixed] = _ratios(carried, inversion, cells @ TOP[mixed].T, cells @ BOTTOM[mixed].T)
        found[:, :, _F1] = _f1(Interval(*found[:, :, _PRECISION]), Interval(*found[:, :, _RECALL]))
        accuracy = _ratios(carried, inversion, agree[known, :, None] * 1.0, np.ones((*true.shape, 1)))[:, 0]
    doubts = carried.obstacles or carried.diagnostics(inversion)
    if study.outcome == "share":
        found[:, 1, _SPECIFICITY] = found[:, 0, _RECALL]
        of_classes = (
            Code.CLASS_WITHOUT_LABELS,
            Code.NEVER_PREDICTED,
            Code.CLASSES_ALIKE,
            Code.NOT_A_MIX_OF_CLASSES,
        )
        doubts = checks.error_rate_diagnostics(study) + tuple(d for d in doubts if d.code not in of_classes)
    return Metrics(Interval(*found), Interval(*accuracy), "inverted-matrix", ASSUMPTION, doubts)


def _as_classes(study: Study) -> Study:
    """A yes/no study as one of two classes, at its threshold."""
    if study.outcome == "classes":
        return study

    def converted(rows: Tally) -> Tally:
        level = rows.is_flagged(study.cut).astype(np.int64)
        return rows.with_cells(level=level, cuts=None, classes=("negative", "positive"))

    validation, target = (converted(as_tally(side)) for side in (study.validation, study.target))
    return replace(study, validation=validation, target=target)


def _rates(carried: Carried, inversion: Inversion, true: np.ndarray) -> FloatArray:
    """Each true class's recall."""
    side, hits = inversion.labelled, inversion.labelled.values @ true.T
    effects = [
        np.max(carried.label_effects(side, own, hits[:, [at]])) for at, own in enumerate(np.eye(len(true)))
    ]
    size = side.sizes / effects
    return np.array(share_interval(inversion.matrix[true] * size, size, inversion.confidence_level))


def _ratios(carried: Carried, inversion: Inversion, top: FloatArray, bottom: FloatArray) -> FloatArray:
    """Ratios of two sums over the target's matrix, by linearisation: their values, lower and upper limits.

    `top` and `bottom` say what a row of each true class (first axis) and verdict (second) adds to each sum.
    """
    shares, matrix, level = inversion.shares[0], inversion.matrix[..., None], inversion.confidence_level
    above, below = (shares @ (matrix * each).sum(1) for each in (top, bottom))
    value = ratio(above, below * (below > 1e-12))
    excess = top - np.nan_to_num(value) * bottom
    of_class = (matrix * excess).sum(1)
    # An error in the matrix moves the ratio twice: by itself, and through the shares that it corrects.
    through_shares = inversion.weights @ of_class
    errors = excess - through_shares
    mean = (matrix * errors).sum(1)
    variance = (matrix * (errors - mean[:, None]) ** 2).sum(1)
    side = inversion.labelled
    effect = carried.label_effects(side, shares, errors[side.part, side.values.argmax(1)])
    ours = bounded_mean(mean, variance, side.sizes[:, None] / effect, errors.min(1), errors.max(1), level)
    target = inversion.target
    theirs = target.limits(
        through_shares, carried.target_effects(target, target.values @ through_shares), level
    )
    # `mean` is 0 unless the matrix is singular, and the shares were moved only if they left the simplex.
    slack = np.ptp(mean, axis=0) + np.abs(theirs.value[0] - shares @ (of_class - mean))
    weights = shares**2 + np.minimum(inversion.errors[0][0], 0.5) ** 2
    down, up = (
        ratio(slack + np.sqrt(weights @ of_labels**2 + of_target[0] ** 2), below, empty=np.inf)
        for of_labels, of_target in ((ours.below, theirs.below), (ours.above, theirs.above))
    )
    return np.array([value, np.fmax(value - down, 0), np.fmin(value + up, 1)])


def _f1(precision: Interval, recall: Interval) -> FloatArray:
    """Their harmonic mean, with the moves that each one's limits cause added in quadrature."""

    def harmonic(first: FloatArray, second: FloatArray) -> FloatArray:
        return ratio(2 * first * second, first + second, empty=0.0)

    value = np.where(recall.value == 0, 0.0, harmonic(precision.value, recall.value))
    moves = [
        np.hypot(harmonic(ours, recall.value) - value, harmonic(precision.value, theirs) - value)
        for ours, theirs in ((precision.low, recall.low), (precision.high, recall.high))
    ]
    low = np.fmax(value - moves[0], harmonic(precision.low, recall.low))
    high = harmonic(precision.high, recall.high)
    return np.array([value, low, np.where(value > 0, np.fmin(value + moves[1], high), high)])
