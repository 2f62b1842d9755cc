"""A value for each group, where the labelled rows have groups too. docs/methods.md describes the model.

Each value is a composite estimate (Rao and Molina, Small Area Estimation): a weighted mean of what a small-area
model gives and of the direct estimate from the group's own labels. The values are then benchmarked to the whole.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.diagnostics.group_warnings import GroupCode
from quantlab.engine.equations import fit_equation
from quantlab.engine.groups.benchmarking import benchmarked, whole_fit
from quantlab.engine.groups.composite import composite
from quantlab.engine.groups.covariates import Correction
from quantlab.engine.groups.effective_labels import MOST_LABELS, EffectiveLabels, effective_labels
from quantlab.engine.groups.group_tables import Binned, binned
from quantlab.engine.groups.model import group_effects
from quantlab.engine.groups.shares import Shares, modelled_shares
from quantlab.intervals import z_value
from quantlab.results.joint import Fit, Limits
from quantlab.study import DRIFT, Study

METHOD = "small-area"
MANY_GROUPS = 30
"""Fewer labelled groups than this show only roughly how far groups differ."""
_SEPARATE = (
    "Error rates vary between the target's groups as they do between the labelled groups, around the same "
    "average."
)
_FROM_TARGET = "That holds within each group, and groups with no labels are like those with labels."


def fit_groups(study: Study) -> Fit:
    """The share or mean rating in each of the target's groups, under any design."""
    data, separate = binned(study), not study.design.from_target
    labels, whole = effective_labels(data), whole_fit(study)
    assumption = _SEPARATE if separate else f"{study.design.assumption} {_FROM_TARGET}"
    if not labels.groups:
        return Fit(
            Limits.unknown(study.shape, study.bounds), METHOD, assumption, (Diagnostic(GroupCode.NO_LABELS),)
        )

    model, sufficiency = Shares.unknown(study), _sufficiency(study, labels)
    said: tuple[Diagnostic, ...] = ()
    if (sufficiency * _little_to_gain(labels, model.shrinkage) < 1).any():
        model, said = _modelled(study, data, labels, whole)
    weight = sufficiency * _little_to_gain(labels, model.shrinkage)
    weight[np.isnan(model.limits.interval.value)] = 1

    direct, share_clusters = None, not separate and study.target.cluster is not None
    if share_clusters or sufficiency.any() or weight.any():
        direct = fit_equation(replace(study, unrelated=separate)).joint
    joint = composite(model, direct, weight, sufficiency)
    interval, of_sum = benchmarked(joint.limits.interval, whole, study, data, weight)
    joint = replace(joint, limits=replace(joint.limits, interval=interval))

    withheld, said = _with_reasons(study, data, labels, np.isnan(interval.value), said)
    of_strata = tuple(each for each in whole.diagnostics if each.code is Code.UNLABELLED_STRATUM)
    fit = Fit(joint, METHOD, assumption, of_strata + said + of_sum, _drift_allowed(study, labels, weight))
    return fit.withheld(withheld, study.bounds)


def _sufficiency(study: Study, labels: EffectiveLabels) -> FloatArray:
    """How far each group's labels can stand alone: not at all up to 10 effective labels, and fully from 30."""
    size = labels.direct_size
    if not study.design.from_target:  # Error rates need labels of both classes.
        share = ratio(labels.positives.sum(1), labels.rows.sum(1), empty=0.0)
        size = 2 * size * np.minimum(share, 1 - share)
    return np.interp(size[: len(study.groups)], [10, 30], [0, 1])


def _little_to_gain(labels: EffectiveLabels, shrinkage: FloatArray) -> FloatArray:
    """From 0 where borrowing serves a group well, to 1 where it does not.

    Borrowing narrows an interval at the price of bias in an unusual group. That is not worth it where the model
    hardly shrinks the group, few groups are labelled, its labels are plenty, or they are paired with other groups'.
    """
    groups = slice(len(shrinkage))
    gain = np.minimum(shrinkage, 1) * min(labels.groups / MANY_GROUPS, 1)
    hardly_shrunk = np.interp(gain, [0.15, 0.3], [1, 0])
    has_plenty = np.interp(labels.size[groups] / labels.dispersion, [MOST_LABELS / 2, MOST_LABELS], [0, 1])
    return np.asarray(np.max([hardly_shrunk, has_plenty, labels.paired[groups]], axis=0))


def _modelled(
    study: Study, data: Binned, labels: EffectiveLabels, whole: Fit
) -> tuple[Shares, tuple[Diagnostic, ...]]:
    """The model's shares, with what explains their width; or none, with the reason."""
    correction, separate = Correction.of(data), not study.design.from_target
    if separate and correction.evidence < z_value(0.95):
        return Shares.unknown(study), (Diagnostic(GroupCode.NOT_ABOVE_CHANCE),)
    if separate and np.isnan(whole.interval.value):
        return Shares.unknown(study), whole.diagnostics
    if (effects := group_effects(study, data, labels, correction)) is None:
        return Shares.unknown(study), (Diagnostic(GroupCode.NOT_CONVERGED),)
    unlabelled = words.listed(study.groups[labels.size[: len(study.groups)] == 0])
    lenders = "one labelled group" if labels.groups == 1 else f"{labels.groups} labelled groups"
    one_class = study.outcome == "share" and np.ptp(data.label) == 0
    return modelled_shares(study, data, labels, effects), (
        *found(_few_lend(study, labels), GroupCode.BORROWS, groups=unlabelled, lenders=lenders),
        *found(
            effects.far.any() and not separate,
            GroupCode.FAR_GROUPS,
            groups=words.listed(study.groups[effects.far]),
        ),
        *found(one_class, GroupCode.ONE_CLASS, kind="positive" if data.label[0] else "negative"),
    )


def _few_lend(study: Study, labels: EffectiveLabels) -> bool:
    """Whether some group has no labels, and borrows from only a few that have."""
    return labels.groups < MANY_GROUPS and not labels.size[: len(study.groups)].all()


def _drift_allowed(study: Study, labels: EffectiveLabels, direct_weight: FloatArray) -> float:
    """A drift that was asked for and used; or the default, where few labelled groups have done little to replace it."""
    if study.drift is None:
        return DRIFT if _few_lend(study, labels) else 0.0
    return study.drift if (direct_weight < 1).any() or not study.design.from_target else 0.0


def _with_reasons(
    study: Study,
    data: Binned,
    labels: EffectiveLabels,
    failed: NDArray[np.bool_],
    of_model: tuple[Diagnostic, ...],
) -> tuple[NDArray[np.bool_], tuple[Diagnostic, ...]]:
    """The groups that get no estimate, and the model's diagnostics with the reason for each of those."""
    is_empty = data.mass.sum(1) == 0
    has_labels = study.design.from_target & (labels.size[: len(failed)] > 0)
    is_silent = ~is_empty & (data.mass @ data.has_output == 0) & ~has_labels
    failed = failed & ~is_empty & ~is_silent
    reasons = {GroupCode.NO_WEIGHT: is_empty & (study.totals > 0), GroupCode.NO_OUTPUT: is_silent}
    if any(each.prevents_estimate for each in of_model):
        names = words.listed(study.groups[failed])
        of_model = tuple(each.about(groups=names) for each in of_model if failed.any())
    else:
        reasons[GroupCode.OWN_RATES_FAIL] = failed
    for code, where in reasons.items():
        of_model += found(where.any(), code, groups=words.listed(study.groups[where]))
    return is_empty | is_silent, of_model
