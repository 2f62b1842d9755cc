"""Where the labelled rows surely were not drawn as the design says, and it matters."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import UNLABELLED, Tally
from quantlab.counts.names import united
from quantlab.designs.design import column
from quantlab.designs.separate import Separate
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.carried import inverted
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.engine.clusters import design_effects, drawn_together, labelled_units
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.engine.representative import domains_of, strata_of
from quantlab.errors import AmbiguousInput
from quantlab.intervals import difference_interval, share_interval
from quantlab.results.joint import Fit
from quantlab.study import Study

SURE = 0.999
"""A stated design is rejected only on evidence that chance gives once in a thousand times."""


def unless_not_random(fit: Fit, study: Study) -> Fit:
    """No estimate where the labelled rows' verdicts are surely not those of a draw from the target.

    It matters as far as the answer would differ had the rows been chosen by their true class, which is the usual
    cause. With a classifier that hardly errs it would not, and then the fit stands.
    """
    sure, details = _verdicts_differ(study.with_output)
    if not sure.any():
        return fit
    refused = sure & _matters(fit, study.with_output)
    code = Code.NOT_RANDOM if study.outcome == "share" else Code.CLASSES_NOT_RANDOM
    return replace(fit, diagnostics=found(refused, code, **details) + fit.diagnostics).withheld(refused)


def doubts_about_draw(study: Study) -> tuple[Diagnostic, ...]:
    """The same finding, for a method that answers all the same."""
    sure, details = _verdicts_differ(study)
    return found(sure, Code.LOOKS_NOT_RANDOM, **details)


def _drawn(study: Study) -> tuple[Tally, IntArray, IntArray]:
    """The rows that were drawn for labelling; and the stratum within its group of their cells and of the target's."""
    rows, source = study.validation.weighted(study.validation.label != UNLABELLED), study.drawn_from
    stratum = strata_of(study, [rows, source])[1]
    if study.by_group and study.grouped:
        stratum = numbered(np.append(domains_of(study, rows), source.group) + 1, stratum)[0]
    return rows, stratum[: len(rows.count)], stratum[len(rows.count) :]


def _verdicts_differ(study: Study) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Whether some verdict is much commoner among the drawn rows than in their strata of the target.

    There is one answer for the whole study, or one for each unrelated group.
    """
    design = study.design
    comparable = design.from_target and not design.uses_bands and design.chances(study.validation) is None
    if not comparable or study.outcome == "rating" or not (study.labels and study.drawn_from.total):
        return np.zeros(1, dtype=bool), {}
    (rows, ours, theirs), source = _drawn(study), study.drawn_from
    classes, strata = len(study.classes), int(max(ours.max(), theirs.max())) + 1
    apart = study.unrelated and study.grouped
    case = domains_of(study, rows).clip(0) if apart else np.zeros_like(ours)
    cases = len(study.groups) if apart else 1
    verdict, of_target = (
        side.level if study.outcome == "classes" else side.is_flagged(study.cut) for side in (rows, source)
    )
    in_target = totals(theirs * classes + of_target, source.count, strata * classes).reshape(strata, classes)
    sizes = in_target.sum(1)
    count = rows.count * (sizes[ours] > 0)
    labels = totals(case, count, cases)
    share, usual = ratio(count, labels[case], empty=0.0), ratio(in_target, sizes[:, None], empty=0.0)[ours]
    level = 1 - (1 - SURE) / (1 if classes == 2 else classes)
    # The target's rows count as a sample of as many rows as stand behind the strata's shares.
    behind = ratio(
        1, totals(case, share * ratio(own_total(ours, share), sizes[ours], empty=0.0), cases), empty=0.0
    )
    found_in, expected_in, excess = np.zeros((3, classes, cases))
    for at in range(classes == 2, classes):
        found_in[at], expected_in[at] = (
            totals(case, share * each, cases) for each in (verdict == at, usual[:, at])
        )
        effect = _design_effect(study, rows, case, share, (verdict == at) - usual[:, at], level)
        sides = (found_in[at], labels / effect), (expected_in[at], behind / effect)
        gap = difference_interval(*(share_interval(mean * size, size, level) for mean, size in sides))
        excess[at] = np.fmax(np.maximum(gap.low, -gap.high), 0)
    worst = excess.argmax(0), np.arange(cases)
    details = {"sample_share": found_in[worst], "whole_share": expected_in[worst]}
    return excess[worst] > 0, details | {"name": np.array([repr(name) for name in study.classes])[worst[0]]}


def _design_effect(
    study: Study, rows: Tally, case: IntArray, share: FloatArray, error: FloatArray, level: float
) -> FloatArray | float:
    if labelled_units(study) is None or not (rows.cluster is not None or drawn_together(study)):
        return 1.0
    error = error - own_total(case, share * error)
    ordinary = totals(case, (share * error) ** 2 / rows.count, len(study.groups) if case.any() else 1)
    return design_effects(
        case, rows.group if rows.cluster is None else rows.cluster, share, error, ordinary, level
    )


def _matters(fit: Fit, study: Study) -> np.ndarray:
    """Whether carrying the error rates over would move the answer by more than half of its margin."""
    apart = study.unrelated and study.grouped
    separate = replace(study, design=Separate(), by_group=apart, unrelated=apart, target=study.drawn_from)
    inversion = inverted(separate, by_verdicts(separate))
    joint = inversion.matrix * inversion.labelled.part_weight.reshape(-1, inversion.classes, 1)
    predictive = ratio(joint, joint.sum(1, keepdims=True), empty=0.0)
    as_drawn = (predictive * inversion.target.means[:, None]).sum(-1)
    margin = np.nan_to_num(fit.interval.width).reshape(-1, len(as_drawn)).min(0) / 2
    return np.asarray(~inversion.is_solved | (abs(as_drawn - inversion.shares).max(1) > margin / 2))


def ask_about_strata(study: Study) -> None:
    """Ask if the rows have strata that the design leaves aside, and the labels are out of proportion to them."""
    labelled, target = study.validation, study.drawn_from
    if (
        labelled.strata is None
        or len(labelled.strata) == 1
        or study.design.role
        or not study.design.from_target
    ):
        return
    if target.strata is not None:
        rows, ours, theirs = _drawn(study)
        stratum = united([(side.strata, side.keys["stratum"]) for side in (rows, target)])[1]
        size = int(max(ours.max(), theirs.max())) + 1
        fraction = ratio(totals(ours, rows.count, size), totals(theirs, target.count, size), empty=0.0)
        drawn = totals(stratum[: len(ours)], rows.count, stratum.max() + 1)
        expected = totals(stratum[len(ours) :], target.count * fraction[theirs], stratum.max() + 1)
        per_unit = (
            1.0 if rows.clusters is None or not drawn_together(study) else rows.total / len(rows.clusters)
        )
        misfit = ((drawn - expected) ** 2 / np.maximum(expected, per_unit)).sum() / per_unit
        if misfit <= chdtri(max(len(drawn) - 1, 1), 1 - SURE):
            return
    raise AmbiguousInput(
        f"The labelled rows have strata (column {column(labelled, 'stratum')}), and do not match the target's in "
        "proportion. Were they drawn stratum by stratum, or from other data? If neither, read them with no stratum.",
        "sampling",
        ("by-stratum", "separate"),
    )
