"""The correction from labelled rows that carry their entity, by the model behind `estimate_groups`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab.analyses.rollups.clustered import clustered
from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.result import EntityFit, no_estimate
from quantlab.arrays import FloatArray
from quantlab.counts import Counts, Tally, tally
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.rollups import RollupCode
from quantlab.engine.groups.small_area.model import METHOD, Chunk, fit_group_model, has_grouped_labels
from quantlab.errors import InputError
from quantlab.results.joint import Limits
from quantlab.study import Study

DRAWS = 1000


def small_area(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """The model's value, with an interval that spans the clustered formula's too.

    The model gives every entity some chance of positives, so it counts too many where some entities have none.
    """
    fit = _modelled(study, entities, rng)
    if np.isnan(fit.interval.value) or entities.longest == 1 or not fit.interval.width:
        return fit
    interval, rival = fit.interval, clustered(study, entities, rng).interval
    if not np.isnan(rival.value):
        interval = interval.spanning(rival)
    doubts = (*fit.diagnostics, Diagnostic(RollupCode.SINGLE_ROWS_LABELLED))
    return replace(fit, joint=Limits(interval), diagnostics=doubts)


def _modelled(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """In each draw of the model, each entity's chance; the interval also flips the entities' own coins."""
    if (entities.count != 1).any():
        raise InputError("The small-area model takes each entity by itself, and these are too many to list.")
    target = study.target if isinstance(study.target, Tally) else _as_rows(study.target)
    study = replace(study, target=target, replicates=DRAWS)
    if not has_grouped_labels(study):
        assumption = "Positive rows are flagged more often than negative ones."
        return no_estimate(entities, METHOD, assumption, (Diagnostic(RollupCode.NOT_ABOVE_CHANCE),))
    model = fit_group_model(study, rng)
    means, draws = [], np.zeros((2, DRAWS))
    for chunk in model.chunks():
        least, most = chunk.limits(lambda each: _chance(each, entities.at_least, rng))
        means.append((least if least is most else _chance(chunk, entities.at_least, rng)).mean(1))
        coins = rng.random(least.shape)
        draws += [(coins < least).sum(0), (coins < most).sum(0)]
    probability = np.zeros(len(entities.total))
    probability[entities.total > 0] = np.concatenate(means)
    tail = (1 - study.confidence_level) / 2
    interval = entities.share(probability.sum(), np.quantile(draws[0], tail), np.quantile(draws[1], 1 - tail))
    return EntityFit(Limits(interval), METHOD, model.assumption, model.diagnostics, probability=probability)


def _chance(chunk: Chunk, at_least: int, rng: np.random.Generator) -> FloatArray:
    """For each entity and draw: exact for one positive, and simulated for more."""
    rows = chunk.rows[:, None]
    if at_least == 1:
        return -np.expm1(chunk.by_group(rows * np.log1p(-np.minimum(chunk.chance, 1 - 1e-16))))
    positives = rng.binomial(rows.astype(np.int64), chunk.chance).astype(np.float64)
    return (chunk.by_group(positives) >= at_least).astype(np.float64)


def _as_rows(counts: Counts) -> Tally:
    """Counts as verdicts, in order, under names that no labelled entity has."""
    names = [f"line {i:012} of the counts" for i in range(len(counts.total))]
    rows = {
        "entity": names * 2,
        "flagged": np.repeat([1, 0], len(names)),
        "count": np.append(counts.flagged, counts.total - counts.flagged),
    }
    return tally(pd.DataFrame(rows), flagged="flagged", group="entity", count="count")
