"""Forman's (2008) median sweep: the median of the adjusted counts at all thresholds that part the classes well."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.carried import share_from
from quantlab.engine.carried.by_true_class import sides_of
from quantlab.engine.representative import scored_sides
from quantlab.engine.score_curve import score_levels
from quantlab.intervals import Interval
from quantlab.methods.bootstrap import ignored_bands
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study
from quantlab.theory import corrected_share

METHOD = "median-sweep"
ASSUMPTION = "Positives score in the target as they do in the labelled rows, and so do negatives."
LEAST_GAP = 0.25
_GROUPS_AT_ONCE = 2000


def median_sweep(study: Study, rng: np.random.Generator) -> Fit:
    """Each labelled row's score is one threshold.

    The mean of those adjusted counts is a correction with a weight for each score, whose interval is known.
    The median takes its margins, and the interval spans both.
    """
    labelled, target = scored_sides(study)
    levels = score_levels(labelled, target)
    tpr, fpr = map(_from_each_level, (levels.positives, levels.negatives))
    votes = levels.labels * (tpr - fpr > LEAST_GAP)
    if not votes.any():
        reason = found(np.isnan(tpr[0]), Code.NO_POSITIVES) + found(np.isnan(fpr[0]), Code.NO_NEGATIVES)
        return Fit(
            Limits.unknown(study.shape), METHOD, ASSUMPTION, reason or (Diagnostic(Code.NO_CLEAR_THRESHOLD),)
        )
    weights = np.cumsum(ratio(votes, tpr - fpr, empty=0.0))
    weights /= weights[-1]
    outputs = np.column_stack([1 - weights, weights])
    limits = share_from(study, sides_of(study, outputs[levels.of_labelled], outputs[levels.of_target])).limits
    group = target.group * study.by_group
    value, mean = _medians(group, levels.of_target, target.count, tpr, fpr, votes), limits.interval
    low, high = np.minimum(value - mean.below, mean.low), np.maximum(value + mean.above, mean.high)
    interval = Interval(*np.clip([value, low, high], 0, 1))
    return Fit(replace(limits, interval=interval), METHOD, ASSUMPTION, ignored_bands(study))


def _from_each_level(rows: FloatArray) -> FloatArray:
    """The share of the rows that lie at each level or above it."""
    return ratio(np.cumsum(rows[..., ::-1], axis=-1)[..., ::-1], rows.sum(-1, keepdims=True))


def _medians(
    group: IntArray, level: IntArray, count: FloatArray, tpr: FloatArray, fpr: FloatArray, votes: FloatArray
) -> FloatArray:
    """For each group of the target's cells, the median over the levels, each counted `votes` times."""
    used, size, medians = votes > 0, len(votes), []
    starts = np.searchsorted(group, np.arange(_GROUPS_AT_ONCE, group[-1] + 1, _GROUPS_AT_ONCE))
    for cells in np.split(np.arange(len(group)), starts):
        own = group[cells] - group[cells[0]]
        rows = np.bincount(own * size + level[cells], count[cells], (own[-1] + 1) * size).reshape(-1, size)
        counts = corrected_share(tpr[used], fpr[used], _from_each_level(rows.astype(np.float64))[:, used])
        order = np.argsort(counts, axis=1)
        counts, reached = np.take_along_axis(counts, order, axis=1), np.cumsum(votes[used][order], axis=1)
        half, each = votes.sum() / 2, np.arange(len(counts))
        medians.append(
            (counts[each, (reached >= half).argmax(1)] + counts[each, (reached > half).argmax(1)]) / 2
        )
    return np.concatenate(medians)
