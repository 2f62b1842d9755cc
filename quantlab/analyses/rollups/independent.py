"""The correction for independent rows: 1 − mean((1 − PPV)^K · NPV^(N − K))."""

import numpy as np

from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.result import EntityFit, no_estimate
from quantlab.analyses.rollups.rows import row_diagnostics
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.engine.representative import effective_matrix
from quantlab.results.joint import Limits
from quantlab.study import Study
from quantlab.theory import corrected_share, predictive_values

ASSUMPTION = (
    "Rows are independent: one positive row makes the entity's other rows no more likely to be positive."
)
CHUNK = 200_000
"""Draws times patterns held in memory at once."""


def independent(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """The formula at the observed rates. The interval draws the rates, and then the entities."""
    matrix, counts, doubts = effective_matrix(study), study.counts.pooled, row_diagnostics(study, rng)
    separate = not study.design.from_target
    if not (matrix.tpr > matrix.fpr if separate else matrix.total):
        return no_estimate(entities, "independent", ASSUMPTION, doubts)
    ppv, npv = (_derived_values if separate else _measured_values)(matrix, counts, study.replicates, rng)
    patterns = entities.patterns
    chance = patterns.chance(ppv[0], npv[0], entities.at_least)
    draws = _positive_entities(entities, np.nan_to_num(ppv[1:]), np.nan_to_num(npv[1:]), rng)
    tail, useless = (1 - study.confidence_level) / 2, np.isnan(ppv[1:])
    low = np.quantile(np.where(useless, 0, draws), tail)
    high = np.quantile(np.where(useless, entities.universe, draws), 1 - tail)
    interval = entities.share(float(chance @ patterns.count), low, high)
    return EntityFit(
        Limits(interval), "independent", ASSUMPTION, doubts, probability=chance[patterns.of_entity]
    )


def independent_share(entities: Entities, ppv: FloatArray, npv: FloatArray) -> FloatArray:
    """The formula alone, at known predictive values."""
    return entities.patterns.chance(ppv, npv, entities.at_least) @ entities.patterns.count / entities.universe


def _rate(hits: float, misses: float, draws: int, rng: np.random.Generator, empty: float = 0.0) -> FloatArray:
    """The observed rate, followed by draws from its Jeffreys posterior."""
    return np.append(ratio(hits, hits + misses, empty=empty), rng.beta(hits + 0.5, misses + 0.5, draws))


def _measured_values(
    matrix: ConfusionMatrix, counts: Counts, draws: int, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """The matrix's own PPV and NPV. A verdict with no labels takes the labelled rows' overall share."""
    return (
        _rate(matrix.tp, matrix.fp, draws, rng, empty=matrix.prevalence),
        _rate(matrix.tn, matrix.fn, draws, rng, empty=1 - matrix.prevalence),
    )


def _derived_values(
    matrix: ConfusionMatrix, counts: Counts, draws: int, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """PPV and NPV at the corrected share of rows. NaN in a draw where α ≤ β."""
    tpr, fpr = _rate(matrix.tp, matrix.fn, draws, rng), _rate(matrix.fp, matrix.tn, draws, rng)
    share = np.clip(counts.share, matrix.fpr, matrix.tpr)
    q = _rate(share * counts.total, (1 - share) * counts.total, draws, rng)
    ppv, npv = predictive_values(tpr, fpr, np.nan_to_num(corrected_share(tpr, fpr, q)))
    return np.where(tpr > fpr, np.nan_to_num(ppv, nan=1), np.nan), np.nan_to_num(npv, nan=1)


def _positive_entities(
    entities: Entities, ppv: FloatArray, npv: FloatArray, rng: np.random.Generator
) -> FloatArray:
    """How many entities are positive in each draw, by the normal approximation to a sum of coin flips."""
    patterns, draws = entities.patterns, []
    step = max(CHUNK // len(patterns.count), 1)
    for start in range(0, len(ppv), step):
        chance = patterns.chance(ppv[start : start + step], npv[start : start + step], entities.at_least)
        draws.append(rng.normal(chance @ patterns.count, np.sqrt((chance * (1 - chance)) @ patterns.count)))
    return np.concatenate(draws)
