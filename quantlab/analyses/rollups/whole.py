"""The correction from entities that were labelled whole: each entity becomes one row for `estimate`."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from quantlab import words
from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.result import EntityFit, no_estimate
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import UNLABELLED, Counts, Tally
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.rollups import RollupCode
from quantlab.engine.logistic import fit_logistic
from quantlab.errors import InputError
from quantlab.intervals import Interval, z_value
from quantlab.methods.registry import fit_study
from quantlab.results.joint import Limits
from quantlab.study import Study

_SEPARATE = (
    "The classifier catches and falsely flags whole entities at the same rates in the target as among the "
    "labelled entities, which needs entities of similar lengths."
)
_AS_ROWS = "Here each entity is one row, with its highest score."


def entity_tally(rows: Tally, at_least: int = 1) -> Tally:
    """One row for each entity of `at_least` rows, with its `at_least`-th highest score and its own group.

    An entity has a label if its labelled rows settle it. One that they leave open is refused.
    """
    assert rows.groups is not None
    total, positives, negatives = (
        rows.add_up(rows.count * x, "group") for x in (True, rows.label == 1, rows.label == 0)
    )
    label = np.select([positives + negatives == 0, positives >= at_least], [UNLABELLED, 1], 0)
    if (unsettled := (label == 0) & (total - negatives >= at_least)).any():
        raise InputError(
            f"Some entities are only partly labelled ({words.listed(rows.groups[unsettled])}), so they may "
            "or may not be positive. Label all their rows, or say that single rows were labelled "
            "(labelled='rows')."
        )
    order = np.lexsort((-rows.score, -rows.level, rows.group))
    group = np.flatnonzero(total >= at_least)
    cell = order[np.searchsorted(rows.count[order].cumsum(), (total.cumsum() - total)[group] + at_least)]
    return rows.with_cells(
        group=group,
        level=rows.level[cell],
        label=label[group],
        fold=np.zeros_like(group),
        folds=None,
        count=np.ones(len(group)),
        score_sum=rows.score[cell],
        left_out={},
    )


def whole(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """`estimate` for the entities that are still open, plus those that are known to be positive."""
    assert isinstance(study.validation, Tally)
    design, at_least = study.design, entities.at_least
    assumption = f"{design.assumption} {_AS_ROWS}" if design.from_target else _SEPARATE
    probability = (entities.positives >= at_least).astype(np.float64)
    labelled = entity_tally(study.validation, at_least).labelled
    is_open = (entities.total >= at_least) & (entities.positives + entities.negatives == 0)
    known, size = float(entities.count @ probability), float(entities.count @ is_open)
    if not size:
        return EntityFit(
            Limits(entities.share(known, known, known)), "entity", assumption, probability=probability
        )
    if not labelled.total:
        reason = Diagnostic(RollupCode.NO_LONG_ENTITY, {"rows": words.rows(at_least)})
        return no_estimate(entities, "entity", assumption, (reason,))
    target = _open_entities(study, entities)
    pooled = target.pooled if isinstance(target, Tally) else target
    by_entity = replace(study, validation=labelled.pooled, target=pooled, by_group=False)
    fit = fit_study("auto", by_entity, rng)
    value = float(fit.interval.value)
    doubts = tuple(replace(each, remark=RollupCode.OF_ENTITIES) for each in fit.diagnostics)
    doubts += _not_whole(study, labelled)
    if np.isnan(value):
        return no_estimate(entities, "entity", assumption, doubts)
    counted = [entities.total[is_open], entities.flagged[is_open]]
    probability[is_open] = _probabilities(study, labelled, target, counted, entities.count[is_open], value)
    shares = (known + size * np.array(_for_these_entities(fit.joint.limits, by_entity))) / entities.universe
    return EntityFit(Limits(Interval(*shares)), "entity", assumption, doubts, probability=probability)


def _not_whole(study: Study, labelled: Tally) -> tuple[Diagnostic, ...]:
    """A warning for negative entities that have more rows in the target. Other data may merely reuse a name."""
    validation, target = study.validation, study.target
    if not study.design.from_target or not (isinstance(validation, Tally) and isinstance(target, Tally)):
        return ()
    assert labelled.groups is not None
    names = labelled.groups[labelled.group[labelled.label == 0]]
    seen, held = (
        np.append(side.add_up(side.count, "group"), 0)[side.group_positions(names)]
        for side in (validation, target)
    )
    return found((held > seen).any(), RollupCode.NOT_WHOLE, entities=words.listed(names[held > seen]))


def _open_entities(study: Study, entities: Entities) -> Tally | Counts:
    if isinstance(study.target, Counts):
        flagged, total = (
            entities.count @ (x >= entities.at_least) for x in (entities.flagged, entities.total)
        )
        return Counts(flagged=flagged, total=total)
    rows = study.target if study.labels_known else study.target.unlabelled
    target = entity_tally(rows, entities.at_least)
    return target.weighted(target.label == UNLABELLED)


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


def _probabilities(
    study: Study,
    labelled: Tally,
    target: Tally | Counts,
    counted: list[FloatArray],
    repeats: FloatArray,
    share: float,
) -> FloatArray:
    """A logistic regression on length, flags and score, shifted so that its mean is `share`."""
    validation = study.validation
    assert isinstance(validation, Tally) and validation.groups is not None
    counts, at = validation.counts(study.cut, by="group"), validation.groups.get_indexer(labelled.groups)
    total, flagged = np.hstack([[counts.total[at], counts.flagged[at]], counted])
    columns = [np.log(total), np.log1p(flagged), flagged > 0]
    if study.scores and isinstance(target, Tally):
        score = np.append(labelled.score, target.score)
        unit = labelled.has_probabilities and target.has_probabilities
        columns.append(logit(np.clip(score, 1e-6, 1 - 1e-6)) if unit else np.arcsinh(score))
    x = np.stack(columns, -1)
    x = np.column_stack([np.full(len(x), 5), ratio(x - x.mean(0), x.std(0).round(9), empty=0.0)])
    slopes = fit_logistic(
        x[: len(at)], labelled.label.astype(np.float64), labelled.count, np.full(x.shape[1], 0.5)
    ).coefficients
    logits = np.clip(x[len(at) :] @ slopes, -30, 30)
    share = np.clip(share, 1e-12, 1 - 1e-12)
    shift = brentq(lambda s: np.average(expit(logits + s), weights=repeats) - share, -60, 60)
    return np.asarray(expit(logits + shift))
