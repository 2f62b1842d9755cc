"""A study's labelled rows by true class, and its target by group, as outputs."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.carried.outputs import Outputs
from quantlab.engine.clusters import labelled_units
from quantlab.engine.indexing import numbered, totals
from quantlab.engine.representative import domains_of, label_strata, label_weights
from quantlab.engine.score_curve import fit_curves, score_levels
from quantlab.study import Study
from quantlab.theory import corrected_share

Sides = tuple[Outputs, Outputs]
_MARGIN = 0.1
"""Chances within this of 0 or 1 count as 0 or 1. The bulk of each class then adds no noise."""


def has_own_labels(study: Study) -> bool:
    """Whether each of the target's groups has error rates of its own."""
    return study.unrelated and study.grouped


def sides_of(study: Study, of_labelled: FloatArray, of_target: FloatArray) -> Sides:
    """From the outputs of each labelled cell and of each of the target's. Every row must have an output."""
    target = study.target
    return labelled_side(study, of_labelled), Outputs(
        values=of_target,
        part=domains_of(study, target),
        parts=int(np.prod(study.shape)),
        weight=target.mass,
        weight_square=target.mass_square,
        unit=target.cluster,
    )


def labelled_side(study: Study, values: FloatArray) -> Outputs:
    """Its parts are the true classes: once, or for each group in turn where the groups have their own labels."""
    rows, classes = study.validation.labelled, len(study.classes)
    weight, own, sets = label_weights(study), np.zeros_like(rows.label), 1
    if has_own_labels(study):
        own, sets = domains_of(study, rows), len(study.groups)
        weight, own = weight * (own >= 0), own.clip(0)
    side = Outputs(
        values=values,
        part=own * classes + rows.label,
        parts=sets * classes,
        weight=rows.count * weight,
        weight_square=rows.count * weight**2,
        unit=labelled_units(study),
    )
    if not study.design.reweights:
        return side
    return _with_padding(replace(side, stratum=label_strata(study)[0]), classes)


def _with_padding(side: Outputs, classes: int) -> Outputs:
    """With half a row of each class in each stratum, which has the stratum's typical weight and mean outputs."""
    assert side.stratum is not None
    cell_stratum, (own_set, stratum) = numbered(side.part // classes, side.stratum)
    weight = totals(cell_stratum, side.weight)
    typical = np.repeat(ratio(totals(cell_stratum, side.weight_square), weight, empty=0.0), classes)
    means = replace(side, part=cell_stratum, parts=len(stratum)).means
    part = np.add.outer(own_set * classes, np.arange(classes)).ravel()
    padded = Outputs(
        values=np.vstack([side.values, np.repeat(means, classes, axis=0)]),
        part=np.append(side.part, part),
        parts=side.parts,
        weight=np.append(side.weight, typical / 2),
        weight_square=np.append(side.weight_square, typical**2 / 2),
        stratum=np.append(side.stratum, np.repeat(stratum, classes)),
    )
    return replace(side, padded=padded, padding=totals(part, (typical > 0) / 2, side.parts))


def by_verdicts(study: Study) -> Sides:
    """1 for the predicted class, and 0 for the others."""
    each = np.eye(len(study.classes))
    verdicts = (
        rows.level if study.outcome == "classes" else rows.is_flagged(study.cut).astype(np.int64)
        for rows in (study.validation.labelled, study.target)
    )
    return sides_of(study, *(each[verdict] for verdict in verdicts))


def by_scores(study: Study) -> Sides | None:
    """A score counts with a weight between 0 and 1: the chance of a positive there, at a first estimate of the share.

    None unless both classes are labelled and positives score higher.
    """
    rows, target = study.validation.labelled, study.target
    levels, weight = score_levels(rows, target), rows.count * label_weights(study)
    size, classes = len(levels.rows), totals(rows.label, weight, 2)
    if not classes.all():
        return None
    curve = fit_curves(np.zeros(size, dtype=np.int64), levels.rank, levels.positives, levels.labels)
    log_ratio = curve.log_odds - np.log(classes[1] / classes[0])
    even = expit(log_ratio)
    fpr, tpr = totals(rows.label, weight * even[levels.of_labelled], 2) / classes
    first = corrected_share(tpr, fpr, np.average(even[levels.of_target], weights=target.mass))
    if curve.slope[0] <= 0 or not tpr > fpr:
        return None
    chance = expit(log_ratio + logit(np.clip(first, _MARGIN, 1 - _MARGIN)))
    stretched = ratio(chance - chance.min(), np.ptp(chance), empty=0.0)
    counted = np.clip((stretched - _MARGIN) / (1 - 2 * _MARGIN), 0, 1)
    outputs = np.column_stack([1 - counted, counted])
    return sides_of(study, outputs[levels.of_labelled], outputs[levels.of_target])
