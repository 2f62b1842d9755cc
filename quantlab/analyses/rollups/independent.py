"""The correction for independent rows: 1 − mean((1 − PPV)^K · NPV^(N − K))."""

import numpy as np

from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.patterns import chance_of_enough
from quantlab.analyses.rollups.rollup_result import EntityFit
from quantlab.arrays import FloatArray, ratio
from quantlab.results.joint import Limits
from quantlab.study import Study
from quantlab.theory import corrected_share, predictive_values

ASSUMPTION = (
    "Rows are independent: one positive row makes the entity's other rows no more likely to be positive."
)
DRAWS = 2000
CHUNK = 200_000
"""Draws times patterns held in memory at once."""


def independent(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """The formula at the observed rates. The interval draws the rates, and then the entities."""
    predictive, patterns = predictive_draws(study, entities, DRAWS, rng), entities.patterns
    chance = chance_of_enough(patterns.rows, predictive[0], entities.at_least)
    draws = _positive_entities(entities, np.nan_to_num(predictive[1:]), rng)
    tail, useless = (1 - study.confidence_level) / 2, np.isnan(predictive[1:, -1])
    low = np.quantile(np.where(useless, 0, draws), tail)
    high = np.quantile(np.where(useless, entities.universe, draws), 1 - tail)
    interval = entities.share(float(chance @ patterns.count), low, high)
    return EntityFit(Limits(interval), "independent", ASSUMPTION, probability=chance[patterns.of_entity])


def predictive_draws(study: Study, entities: Entities, draws: int, rng: np.random.Generator) -> FloatArray:
    """The share of positives at each level: a row as observed, and a row for each draw from Jeffreys' posterior.

    From other data, they follow from α, β and the corrected share of rows, and are NaN in a draw where α ≤ β.
    """

    def rate(hits: FloatArray, misses: FloatArray) -> FloatArray:
        drawn = rng.beta(hits + 0.5, misses + 0.5, (draws, *np.shape(hits)))
        return np.concatenate([[ratio(hits, hits + misses, empty=0.0)], drawn])

    negatives, positives = entities.labelled.sum(0)[:2, 1:]
    if study.design.from_target:
        return rate(positives, negatives)
    tpr, fpr = rate(*positives[::-1]), rate(*negatives[::-1])
    rows = entities.count @ entities.rows.sum(1)[:, 1:]
    flagged = np.clip(rows[1], fpr[0] * rows.sum(), tpr[0] * rows.sum())
    share = corrected_share(tpr, fpr, rate(flagged, rows.sum() - flagged))
    ppv, npv = np.nan_to_num(predictive_values(tpr, fpr, np.nan_to_num(share)), nan=1)
    return np.where(tpr > fpr, [1 - npv, ppv], np.nan).T


def _positive_entities(entities: Entities, predictive: FloatArray, rng: np.random.Generator) -> FloatArray:
    """How many entities are positive in each draw, by the normal approximation to a sum of coin flips."""
    patterns, draws = entities.patterns, []
    step = max(CHUNK // len(patterns.count), 1)
    for start in range(0, len(predictive), step):
        chance = chance_of_enough(patterns.rows, predictive[start : start + step], entities.at_least)
        draws.append(rng.normal(chance @ patterns.count, np.sqrt((chance * (1 - chance)) @ patterns.count)))
    return np.concatenate(draws)
