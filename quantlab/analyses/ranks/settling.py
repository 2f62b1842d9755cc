"""How many more labels would tell two systems apart, if their gap is as large as it looks."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from quantlab.analyses.ranks.standings import Ranking
from quantlab.counts import Tally
from quantlab.engine.drawn import drawn_mean
from quantlab.intervals import z_value
from quantlab.results.influences import Influences

POWER = 0.8
"""The chance with which the gap is to be found."""


@dataclass(frozen=True)
class Needed:
    """In prompts, or in each system's rows where there are no prompts."""

    labels: float
    """Infinite if no number would do."""
    prompts: float = 0.0
    """How many more have to be run as well, because labelling all that there are would not do."""


def needed(found: Ranking, first: int, second: int) -> Needed | None:
    """What it would take for the ranks to part two systems. None unless both have labels from their own rows."""
    study, values = found.study, found.fit.interval.value
    gap = abs(float(values[first] - values[second]))
    if not (study.design.from_target and study.by_group and study.grouped) or np.isnan(gap):
        return None
    rows, names = study.validation.labelled, found.names[[first, second]]
    labelled, prompts = (
        units(rows, rows.group_positions(names)),
        units(study.target, np.array([first, second])),
    )
    if labelled.min() < 2:
        return None
    m, n = float(labelled.mean()), float(max(prompts.mean(), labelled.mean()))
    pair = drawn_mean(study).contrasts(first, second)
    now = float(pair.variance[0])
    if gap < 1e-9:
        return Needed(math.inf)
    reach = z_value(found.compared.level) + float(ndtri(POWER))
    wanted, least = (gap / reach) ** 2, min(_with_every_label(found, pair, first, second, m / n), now)
    if wanted <= least:
        return Needed(n * least / wanted - m, n * least / wanted - n)
    # What the variance has beyond `least` goes with 1/m − 1/n, and the room for unseen errors with 1/m.
    enough = 1 / (1 / n + (1 / m - 1 / n) * (wanted - least) / max(now - least, wanted - least))
    enough = max(
        enough, m * float(pair.rare_errors.max()) * reach / z_value(study.confidence_level) / gap, 1.1 * m
    )
    enough = min(enough, n) if study.scope == "rows" else enough
    return Needed(enough - m, max(enough - n, 0))


def units(rows: Tally, groups: np.ndarray) -> np.ndarray:
    """How many prompts, or else rows, each of the groups has. A position of −1 has none."""
    if rows.cluster is None:
        return np.array([rows.count[rows.group == at].sum() for at in groups])
    return np.array([np.count_nonzero(np.bincount(rows.cluster[rows.group == at])) for at in groups])


def _with_every_label(
    found: Ranking, pair: Influences, first: int, second: int, labelled_share: float
) -> float:
    """The difference's variance if every prompt had its labels."""
    study = found.study
    if study.scope == "rows" or not study.design.mirrors_target:
        return float(pair.target_variance[0])
    rows = study.validation.labelled
    alone = drawn_mean(replace(study, validation=rows, target=rows))
    error = alone.difference(*rows.group_positions(found.names[[first, second]])).standard_error
    return float(error**2 * labelled_share)
