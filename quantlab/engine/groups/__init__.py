"""A value for each group, where the labelled rows have groups too. docs/methods.md describes the model.

Groups borrow from each other through a small-area model. As a group's own labels grow or disagree with the
others', its answer moves to that of those labels alone. The values are then made to add up to the whole target's.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.diagnostics.groups import GroupCode
from quantlab.engine.equations import fit_equation
from quantlab.engine.groups.benchmarking import benchmarked, whole_fit
from quantlab.engine.groups.cells import MOST_LABELS, Binned, Labels, binned, effective_labels
from quantlab.engine.groups.composite import composite
from quantlab.engine.groups.covariates import Correction
from quantlab.engine.groups.model import group_effects, prior_drift
from quantlab.engine.groups.shares import Shares, modelled_shares
from quantlab.intervals import z_value
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study

METHOD = "small-area"
MANY_GROUPS = 40
"""It takes this many labelled groups to show that 39 in 40 are like them, as a 95% interval claims."""
_SEPARATE = (
    "Error rates vary between the target's groups as they do between the labelled groups, around the same "
    "average."
)
_FROM_TARGET = "That holds within each group, and groups with no labels are like those with labels."


def fit_groups(study: Study, rng: np.random.Generator) -> Fit:
    """The share or mean rating in each of the target's groups, under any design. It draws no random numbers."""
    data, separate = binned(study), not study.design.from_target
    labels, whole = effective_labels(data), whole_fit(study)
    own = cache(lambda: fit_equation(replace(study, unrelated=separate, drift=None)))

    def weight_of_own(shrinkage: FloatArray) -> FloatArray:
        weight = _weight_of_own_labels(labels, shrinkage, separate)
        return weight * ~np.isnan(own().interval.value) if weight.any() else weight

    # Where no group would borrow whatever the model found, it is not fitted.
    model = Shares(
        Limits.unknown(study.shape, study.bounds), np.zeros((*study.shape, 0)), np.ones(study.shape)
    )
    alone, said = weight_of_own(model.shrinkage), ()
    if borrows := bool((alone < 1).any()):
        fitted, said = _modelled(study, data, labels, whole)
        model = fitted or model
        alone = weight_of_own(model.shrinkage) if fitted else 1.0 * ~np.isnan(own().interval.value)
        if not fitted:
            said = tuple(
                each.about(groups=words.listed(study.groups[alone == 0])) for each in said if not alone.all()
            )

    joint = composite(
        model, lambda: own().joint, alone, paired=not separate and study.target.cluster is not None
    )
    interval, of_sum = benchmarked(joint.limits.interval, whole, study, data, alone)
    weightless = (data.mass.sum(1) == 0) & (study.totals > 0)
    said += of_sum + found(
        weightless.any(), GroupCode.NO_WEIGHT, groups=words.listed(study.groups[weightless])
    )
    fit = Fit(
        replace(joint, limits=replace(joint.limits, interval=interval)),
        METHOD,
        _SEPARATE if separate else f"{study.design.assumption} {_FROM_TARGET}",
        said + tuple(each for each in whole.diagnostics if each.code is Code.UNLABELLED_STRATUM),
        prior_drift(study) if borrows else 0.0,
    )
    return fit.withheld(data.mass.sum(1) == 0, study.bounds)


def _modelled(
    study: Study, data: Binned, labels: Labels, whole: Fit
) -> tuple[Shares | None, tuple[Diagnostic, ...]]:
    """The model's shares, with what explains their width; or None, with the reason."""
    correction, separate = Correction.of(data), not study.design.from_target
    if separate and correction.evidence < z_value(0.95):
        return None, (Diagnostic(GroupCode.NOT_ABOVE_CHANCE),)
    if separate and np.isnan(whole.interval.value):
        return None, whole.diagnostics
    if (effects := group_effects(study, data, labels, correction)) is None:
        return None, (Diagnostic(GroupCode.NOT_CONVERGED),)
    lenders, lacking = np.count_nonzero(labels.units), labels.units[: len(study.groups)] == 0
    names = {"groups": words.listed(study.groups[lacking]), "lenders": words.rows(lenders, "labelled group")}
    far = {"far": effects.far.sum(), "groups": words.rows(len(lacking), "group")}
    one_class = study.outcome == "share" and np.ptp(data.label) == 0
    return modelled_shares(study, data, labels, effects), (
        *found(lacking.any() and lenders < MANY_GROUPS, GroupCode.BORROWS, **names),
        *found(effects.far.any() and not separate, GroupCode.FAR_GROUPS, **far),
        *found(one_class, GroupCode.ONE_CLASS, kind="positive" if data.label[0] else "negative"),
    )


def _weight_of_own_labels(labels: Labels, shrinkage: FloatArray, separate: bool) -> FloatArray:
    """How far each group goes by its own labels alone, from 0 to 1.

    Borrowing narrows an interval at the price of bias in an unusual group. So a group with enough labels to stand
    alone stops borrowing where that gains little: where the model hardly shrinks it, or few groups are labelled.
    """
    units = labels.units[: len(shrinkage)]
    gain = np.minimum(shrinkage, 1) * min(np.count_nonzero(labels.units) / MANY_GROUPS, 1)
    plenty = np.interp(units / labels.dispersion, [MOST_LABELS / 2, MOST_LABELS], [0, 1])
    if separate:  # Error rates need labels of both classes.
        share = ratio(labels.positives.sum(1), labels.rows.sum(1), empty=0.0)[: len(units)]
        units = 2 * units * np.minimum(share, 1 - share)
    return np.asarray(
        np.interp(units, [10, 30], [0, 1]) * np.maximum(np.interp(gain, [0.15, 0.3], [1, 0]), plenty)
    )
