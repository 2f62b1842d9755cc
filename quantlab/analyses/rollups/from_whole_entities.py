"""The correction from entities that were labelled whole: each entity becomes one row for `estimate`."""

from dataclasses import replace

import numpy as np
import scipy
from scipy.special import expit, logit

from quantlab import words
from quantlab.analyses.rollups.entities import Entities, by_label_and_output
from quantlab.analyses.rollups.rollup_result import EntityFit, no_estimate
from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import UNLABELLED, UNSURE, Counts, Tally
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.rollup_warnings import RollupCode
from quantlab.engine.logistic import fit_logistic
from quantlab.gathering import gather
from quantlab.intervals import z_value
from quantlab.methods.registry import fit_study
from quantlab.results.joint import Limits
from quantlab.study import Study

MOST_PARTLY_LABELLED = 0.05
"""Up to this share of the labelled entities may be left open by their labels. They count as unsure."""
_SEPARATE = (
    "The classifier catches and falsely flags whole entities at the same rates in the target as among the "
    "labelled entities, which needs entities of similar lengths."
)
_AS_ROWS = "Here each entity is one row, with its highest score."


def entity_labels(rows: FloatArray, at_least: int) -> IntArray:
    """From each entity's rows by label and level: 1 or 0 where they settle it, and `UNSURE` where they do not."""
    counts = rows.sum(-1)
    cases = [~counts[:, :UNLABELLED].any(1), counts[:, 1] >= at_least, counts[:, 1:].sum(1) < at_least]
    return np.select(cases, [UNLABELLED, 1, 0], UNSURE)


def entity_tally(rows: Tally, at_least: int = 1, labels: IntArray | None = None) -> Tally:
    """One row for each entity of `at_least` rows, with its `at_least`-th highest score and its own group.

    `labels` has one for each entity, in place of those that its rows give it.
    """
    labels = entity_labels(by_label_and_output(rows, ()), at_least) if labels is None else labels
    total = rows.add_up(rows.count, "group")
    order = np.lexsort((-rows.score, -rows.level, rows.group))
    group = np.flatnonzero(total >= at_least)
    cell = order[np.searchsorted(rows.count[order].cumsum(), (total.cumsum() - total)[group] + at_least)]
    assert rows.groups is not None
    return Tally.of_cells(
        group=group,
        groups=rows.groups,
        level=rows.level[cell],
        label=labels[group],
        count=np.ones(len(group)),
        score_sum=rows.score[cell],
        cuts=rows.cuts,
    )


def whole(study: Study, target: Tally | Counts, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """`estimate` for the entities with enough rows to count. `target` has the entities that `study` pools."""
    design, at_least = study.design, entities.at_least
    assumption = f"{design.assumption} {_AS_ROWS}" if design.from_target else _SEPARATE
    labels, own = (entity_labels(rows, at_least) for rows in (entities.labelled, entities.rows))
    is_open, probability = (entities.total >= at_least) & (own < 0), (own == 1).astype(np.float64)
    known, size = float(entities.count @ probability), float(entities.count @ is_open)
    if reasons := _not_whole(entities, labels):
        return no_estimate(entities, "entity", assumption, reasons)
    if not size:
        interval = entities.share(known, known, known)
        return EntityFit(Limits(interval), "entity", assumption, probability=probability)
    if isinstance(target, Tally):
        counted = entity_tally(target, at_least, own)
        rest: Tally | Counts = counted.weighted(~counted.has_label).unlabelled
    else:
        rest = Counts(flagged=entities.count @ (entities.flagged >= at_least), total=size)
    source = target if entities.labels_known else study.validation
    assert isinstance(source, Tally)
    labelled = entity_tally(source, at_least, labels)
    if not labelled.labels:
        reason = Diagnostic(RollupCode.NO_LONG_ENTITY, {"rows": words.rows(at_least)})
        return no_estimate(entities, "entity", assumption, (reason,))
    among = entities.labels_known and design.from_target
    by_entity = gather(
        (labelled if among else labelled.weighted(labelled.label != UNLABELLED)).pooled,
        None if among else rest.pooled,
        sampling=study.sampling,
        threshold=study.threshold,
        bands=study.bands,
        confidence_level=study.confidence_level,
        scope="rows" if among else "population",
    )
    fit = fit_study("auto", by_entity, rng)
    doubts = tuple(replace(each, remark=RollupCode.OF_ENTITIES) for each in fit.diagnostics)
    if np.isnan(fit.interval.value):
        return no_estimate(entities, "entity", assumption, doubts)
    if among:
        numbers = labelled.total * np.array(fit.interval)
    else:
        numbers = known + size * _for_these_entities(fit.joint.limits, by_entity)
    seen = labelled.labelled
    x = _predictors(study, source, seen, rest, [entities.total[is_open], entities.flagged[is_open]])
    ours, theirs = np.split(x, [len(seen.label)])
    probability[is_open] = entity_chances(
        ours, seen.label, theirs, entities.count[is_open], (numbers[0] - known) / size
    )
    return EntityFit(Limits(entities.share(*numbers)), "entity", assumption, doubts, probability=probability)


def _not_whole(entities: Entities, labels: IntArray) -> tuple[Diagnostic, ...]:
    """Signs that single rows were labelled: entities left open, or entities surely far shorter than the target's."""
    partly, labelled = (labels == UNSURE).sum(), (labels != UNLABELLED).sum()
    if partly > MOST_PARTLY_LABELLED * labelled:
        return found(True, RollupCode.NOT_WHOLE, partly=partly, labelled=labelled)
    ours, weights = entities.labelled.sum((1, 2))[labels != UNLABELLED], entities.count * (entities.total > 0)
    logs = np.log(np.maximum(entities.total, 1))
    mean = np.average(logs, weights=weights)
    variance = max(np.average((logs - mean) ** 2, weights=weights), np.log(ours).var())
    is_sure = mean - np.log(ours).mean() > 4 * np.sqrt(variance * (1 / labelled + 1 / weights.sum()))
    theirs = np.average(entities.total, weights=weights)
    is_short = is_sure and ours.mean() < 0.6 * theirs and not entities.labels_known
    return found(is_short, RollupCode.TOO_SHORT, labelled=ours.mean().round(1), target_rows=round(theirs, 1))


def _for_these_entities(limits: Limits, study: Study) -> FloatArray:
    """Value and limits for the entities at hand, where `estimate` speaks of their population.

    Their scores are no longer a sample, but their truths given those scores still are. Under "separate" the
    population's interval already allows for more noise than that.
    """
    share = limits.interval
    if not study.design.from_target:
        return np.array(share)
    m, counts = study.matrix, study.counts
    chance = np.array([(m.tp + 0.5) / (m.flagged + 1), (m.fn + 0.5) / (m.fn + m.tn + 1)])
    variance = chance * (1 - chance) @ [counts.flagged, counts.total - counts.flagged] / counts.total**2
    from_labels = np.array([share.below, share.above]) ** 2 * limits.width_from_labels
    below, above = np.sqrt(from_labels + z_value(study.confidence_level) ** 2 * variance)
    return np.clip([share.value, share.value - below, share.value + above], 0, 1)


def _predictors(
    study: Study, rows: Tally, labelled: Tally, rest: Tally | Counts, counted: list[FloatArray]
) -> FloatArray:
    """Length, flags and highest score: of the `labelled` entities, and then of the open ones."""
    at = rows.group_positions(labelled.groups)
    theirs = [rows.add_up(rows.count, "group")[at], rows.counts(study.cut, by="group").flagged[at]]
    total, flagged = np.hstack([theirs, counted])
    columns = [np.log(total), np.log1p(flagged), flagged > 0]
    if study.scores and isinstance(rest, Tally):
        score = np.append(labelled.score, rest.score)
        unit = labelled.has_probabilities and rest.has_probabilities
        columns.append(logit(np.clip(score, 1e-6, 1 - 1e-6)) if unit else np.arcsinh(score))
    return np.stack(columns, -1)


def entity_chances(
    labelled: FloatArray, label: IntArray, rest: FloatArray, count: FloatArray, mean: float
) -> FloatArray:
    """The `rest`'s chances by a logistic regression on the `labelled` predictors, shifted to have this mean."""
    x = np.vstack([labelled, rest])
    x = np.column_stack([np.full(len(x), 5), ratio(x - x.mean(0), x.std(0).round(9), empty=0.0)])
    fit = fit_logistic(
        x[: len(label)], label.astype(np.float64), np.ones(len(label)), np.full(x.shape[1], 0.5)
    )
    logits, mean = np.clip(x[len(label) :] @ fit.coefficients, -30, 30), np.clip(mean, 1e-12, 1 - 1e-12)
    shift = scipy.optimize.brentq(lambda s: np.average(expit(logits + s), weights=count) - mean, -60, 60)
    return np.asarray(expit(logits + shift))
