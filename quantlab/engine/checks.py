"""Diagnostics for a study that contradicts itself or cannot carry an estimate."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from quantlab.arrays import FloatArray
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.clusters import Clustering, class_clustering, clustering, labelled_groups
from quantlab.engine.error_rates import Rates, misfit, verdict_rates
from quantlab.engine.mixture import check_mixture
from quantlab.engine.representative import label_weights
from quantlab.intervals import difference_interval, share_interval
from quantlab.study import Study, scored

Diagnostics = tuple[Diagnostic, ...]
CONTRADICTION_LEVEL = 0.999
"""A stated design is called into doubt only on evidence that chance gives once in a thousand times."""
FEW_CLUSTERS = 8
UNEVEN = 0.2
"""Weights are very uneven when the effective number of rows is under this part of the real one."""


def verdict_clustering(study: Study) -> Clustering:
    """What the labelled rows' groups do to α and β at the cut."""
    labelled = labelled_groups(study)
    if labelled is None:
        return Clustering()
    flagged = labelled.is_flagged(study.cut).astype(np.float64)
    prevalence = verdict_rates(study.matrix, study.counts).prevalence
    return class_clustering(labelled, flagged, prevalence, study.target, study.confidence_level)


def error_rate_diagnostics(study: Study) -> Diagnostics:
    """Why α and β at the cut give no estimate, or do not fit the target."""
    matrix = study.matrix
    _, tpr, fpr = verdict_rates(matrix, study.counts).limits(study.confidence_level)
    rates = {"tpr_share": tpr.value, "fpr_share": fpr.value}
    swapped = tpr.high < fpr.low
    none_flagged = (matrix.tp == 0) & (np.asarray(matrix.positives) > 0) & ~swapped
    unclear = (tpr.value > fpr.value) & (difference_interval(tpr, fpr).low <= 0)
    return (
        *found(matrix.positives == 0, Code.NO_POSITIVES),
        *found(matrix.negatives == 0, Code.NO_NEGATIVES),
        *found(none_flagged, Code.NONE_FLAGGED, positives=matrix.positives),
        *found((tpr.value <= fpr.value) & ~none_flagged & ~swapped, Code.AT_CHANCE, **rates),
        *found(swapped, Code.BELOW_CHANCE, **rates),
        *found(unclear, Code.NEAR_CHANCE, positives=matrix.positives, negatives=matrix.negatives, **rates),
        *_misfit_diagnostics(study),
    )


def _misfit_diagnostics(study: Study) -> Diagnostics:
    matrix, counts = study.matrix, study.counts
    side = misfit(
        verdict_rates(matrix, counts).clustered(verdict_clustering(study).effect), study.confidence_level
    )
    seen = {"flagged": counts.flagged, "total": counts.total}
    return (
        *found(side < 0, Code.TOO_FEW_FLAGGED, expected=np.round(matrix.fpr * counts.total), **seen),
        *found(side > 0, Code.TOO_MANY_FLAGGED, expected=np.round(matrix.tpr * counts.total), **seen),
    )


def score_weight_diagnostics(study: Study, rates: Rates) -> Diagnostics:
    """What speaks against an estimate from score weights."""
    side = misfit(rates, study.confidence_level)
    of_scores = found(side < 0, Code.SCORES_TOO_LOW) + found(side > 0, Code.SCORES_TOO_HIGH)
    return _threshold_diagnostics(study) + (_misfit_diagnostics(study) or of_scores)


def mixture_diagnostics(study: Study) -> Diagnostics:
    """Whether no mixture of the labelled classes' scores gives the target's."""
    mixture = study.scores and check_mixture(*study.scores)
    return mixture.diagnostics if mixture else ()


def design_diagnostics(study: Study) -> Diagnostics:
    """What the two sides as wholes say against the stated sampling, whatever the method."""
    if not study.design.from_target:
        return _misfit_diagnostics(study) + mixture_diagnostics(study)
    return sample_diagnostics(study) + band_diagnostics(study.unseen_share)


def band_diagnostics(unlabelled: ArrayLike) -> Diagnostics:
    """The part of the target that no labelled row stands for."""
    return found(np.asarray(unlabelled) > 0, Code.UNLABELLED_BAND, rows_share=unlabelled)


def sample_diagnostics(study: Study) -> Diagnostics:
    """What speaks against labelled rows that are said to come from the target."""
    return (
        *found(study.matrix.total == 0, Code.NO_LABELS),
        *_threshold_diagnostics(study),
        *(_randomness_diagnostics(study) if study.design.mirrors_target else ()),
    )


def unit_diagnostics(study: Study) -> Diagnostics:
    """Weights that are very uneven, and clusters that are few or missing."""
    validation, target, said = study.validation, study.target, []
    labelled = validation.labelled if isinstance(validation, Tally) else None
    if labelled is not None and (labelled.weight is not None or labelled.probability is not None):
        weights = label_weights(study)
        said += _uneven("labelled", labelled.total, labelled.count * weights, labelled.count * weights**2)
    if isinstance(target, Tally) and not (study.labels_known and target.labels == target.total):
        said += _uneven("target", target.total, target.mass, target.mass_square)
    counts = {
        side: len(rows.clusters)
        for side, rows in (("labelled", labelled), ("target's", target))
        if isinstance(rows, Tally) and rows.clusters is not None
    }
    if counts:
        side = min(counts, key=counts.__getitem__)
        said += found(counts[side] < FEW_CLUSTERS, Code.FEW_CLUSTERS, side=side, clusters=counts[side])
        said += found(study.design.from_target and "labelled" not in counts, Code.LABELS_WITHOUT_CLUSTERS)
    return tuple(said)


def _uneven(side: str, rows: float, weights: FloatArray, squares: FloatArray) -> list[Diagnostic]:
    effective = weights.sum() ** 2 / squares.sum()
    uneven = effective < max(UNEVEN * rows, min(rows / 2, 5))
    shown = round(effective, 1 if effective < 10 else 0)
    return list(found(uneven, Code.UNEVEN_WEIGHTS, side=side, rows=rows, effective=shown))


def _threshold_diagnostics(study: Study) -> Diagnostics:
    matrix = study.matrix
    missed = (scored(study.validation) is not None) & (matrix.tp == 0) & (np.asarray(matrix.positives) > 0)
    return found(missed, Code.NONE_FLAGGED_AT_CUT, positives=matrix.positives, threshold=f"{study.cut:.12g}")


def _randomness_diagnostics(study: Study) -> Diagnostics:
    matrix, counts, effect = study.matrix, study.counts, 1.0
    if study.by_group:
        counts = counts.pooled
    if labelled := labelled_groups(replace(study, by_group=False)):
        flagged = labelled.is_flagged(study.cut).astype(np.float64)
        effect = clustering(labelled, 1.0, flagged, study.target, CONTRADICTION_LEVEL).effect
    sample = share_interval(matrix.flagged / effect, matrix.total / effect, CONTRADICTION_LEVEL)
    whole = share_interval(counts.flagged, counts.total, CONTRADICTION_LEVEL)
    gap = difference_interval(sample, whole)
    return found(
        (gap.low > 0) | (gap.high < 0), Code.NOT_RANDOM, sample_share=sample.value, whole_share=whole.value
    )
