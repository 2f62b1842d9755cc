"""Bradley and Terry's strengths from battles, corrected with people's votes.

    logit P(the first side wins) = strength of the first − strength of the second

That is a logistic regression on +1 and −1 for the two sides, with a tie as half a win.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from quantlab import words
from quantlab.analyses.ranks.possible_ranks import compare_pairs
from quantlab.analyses.ranks.standings import MAX_SYSTEMS, UNCORRECTED, Ranking, unlabelled_study
from quantlab.analyses.regression.regress import about_the_labels
from quantlab.analyses.share import raw_value
from quantlab.arrays import FloatArray, generator
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.counts.spec import BATTLE
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.group_warnings import GroupCode
from quantlab.engine.drawn import estimators
from quantlab.engine.drawn.linear_model import FAMILIES, Imputation, ModelMatrix, Regression, solve
from quantlab.engine.drawn.predictions import predicted, two_values
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import fit_study
from quantlab.results.influences import Influences
from quantlab.results.joint import Fit, Limits
from quantlab.results.value_types import as_estimate
from quantlab.study import Study

METHOD = "bradley-terry"
MEAN_ELO, ELO_PER_LOG_ODDS = 1000, 400 / np.log(10)
FEWEST_VOTES = 5
"""On each system's battles."""
_SHOWN_AS = (0.0, 2000.0)
"""As bounds, these have Elo ratings written in whole points."""
_ANY = (-np.inf, np.inf)


def are_battles(rows: object) -> bool:
    """Whether the groups are the two sides of battles."""
    return isinstance(rows, Tally) and rows.groups is not None and tuple(rows.groups.names) == BATTLE


@dataclass(frozen=True)
class Battles(Ranking):
    """A ranking whose values are Elo ratings. Its study is of all the battles together."""

    systems: pd.Index
    votes: FloatArray
    """How many of each system's battles people voted on."""

    @property
    def names(self) -> pd.Index:
        return self.systems

    def frame(self, columns: dict[str, Any]) -> pd.DataFrame:
        return pd.DataFrame({"group": self.systems, **columns, "labels": self.votes.round().astype(int)})

    @property
    def about(self) -> dict[str, Any]:
        return {
            "keys": ["group"],
            "bounds": _SHOWN_AS,
            "scale": "Elo rating",
            "first_position": self.first_position,
        }

    @property
    def first_position(self) -> str:
        """How much the judge favours the answer that it sees first, in a sentence."""
        judge = float(raw_value(self.study))
        said = f"The judge gives the first position {words.percent(judge)} of the points"
        if not self.is_corrected:
            return f"{said}."
        value, low, high = map(float, fit_study("direct", self.study, generator(None)).interval)
        lean, least, most = (words.points(judge - each, signed=True) for each in (value, high, low))
        return (
            f"{said}, and people give it {words.percent(value)}. So its lean toward the first position is {lean} "
            f"({words.level(self.study.confidence_level)} interval {least} to {most})."
        )


def battle_ranking(rows: Tally, options: dict[str, Any]) -> Battles:
    """From one partly labelled tally, whose ratings are the first side's points. `options` are those of `gather`."""
    if rows.bounds != (0, 1):
        raise InputError(
            "Battles need each vote as the first side's points: 1, 0.5 or 0, with bounds (0, 1)."
        )
    study = (
        gather(rows, **options) if rows.labels else replace(unlabelled_study(rows, options), by_group=False)
    )
    if rows.labels and (not study.design.from_target or study.scope == "rows"):
        raise InputError("Battles need people's votes on some of these very battles, and scope 'population'.")
    systems, sides = _sides(study.target)
    cells = study.target
    votes, raw = abs(sides.T) @ (cells.count * cells.has_label), _raw(cells, sides)
    fit_at = partial(_strengths, study, sides)
    if not rows.labels:
        fit = Fit(Limits.unknown(raw.shape, _ANY), UNCORRECTED, "The order is the judge's own.")
        fit = fit.noting(Diagnostic(GroupCode.UNCORRECTED_RANKS))
    elif (few := votes < FEWEST_VOTES).any():
        raise InputError(
            f"People voted on fewer than {FEWEST_VOTES} battles of {words.listed(systems[few])}, too few to correct "
            "the judge there. Get votes on more of them, or leave those systems out."
        )
    else:
        fit = replace(about_the_labels(study, estimators(study)[0].unrepresented_share), method=METHOD)
        refused = any(each.prevents_estimate for each in fit.diagnostics)
        fit = replace(
            fit, joint=Limits.unknown(raw.shape, _ANY) if refused else fit_at(study.confidence_level)
        )
    refit = fit_at if isinstance(fit.joint, Influences) else lambda level: fit.joint
    pairs = compare_pairs(fit.joint, refit, _ANY, study.confidence_level)
    estimate = replace(as_estimate(fit, study, raw), bounds=_SHOWN_AS)
    return Battles(study, fit.method, fit, estimate, pairs, systems, votes)


def _sides(rows: Tally) -> tuple[pd.Index, FloatArray]:
    """The systems, and for each cell +1 under its first side and −1 under its second."""
    pairs = rows.group_columns()
    code, systems = pd.factorize(pd.concat([pairs[name].astype(str) for name in BATTLE]), sort=True)
    if not 2 <= len(systems) <= MAX_SYSTEMS:
        raise InputError(
            f"The battles have {words.rows(len(systems), 'system')}, and may have 2 to {MAX_SYSTEMS}."
        )
    first, second = np.eye(len(systems))[code.reshape(2, -1)]
    parts, part = scipy.sparse.csgraph.connected_components(first.T @ second, directed=False)
    if parts > 1:
        raise InputError(
            f"No battles link {words.listed(systems[part != part[0]])} to {words.listed(systems[:1])}, so they are on "
            "no common scale. Add such battles, or rank them apart."
        )
    return systems, (first - second)[rows.group]


def _elo_slopes(size: int) -> FloatArray:
    """Of the ratings on the strengths of all systems but the last, whose strength is 0."""
    return np.asarray(ELO_PER_LOG_ODDS * (np.eye(size) - 1 / size)[:, :-1])


def _raw(rows: Tally, sides: FloatArray) -> FloatArray:
    weight = rows.mass * (rows.level != NO_OUTPUT)
    solution = solve(
        FAMILIES["logit"], [(ModelMatrix(sides[:, :-1], rows.score.clip(0, 1)), weight / weight.sum())]
    )
    return np.where(
        solution.converged, MEAN_ELO + _elo_slopes(sides.shape[1]) @ solution.coefficients, np.nan
    )


def _strengths(study: Study, sides: FloatArray, confidence_level: float) -> Influences:
    (estimator,), x = estimators(replace(study, confidence_level=confidence_level)), sides[:, :-1]
    scenarios = [
        Imputation(ModelMatrix(x, y), *chance) for y, chance in two_values(predicted(estimator, x), estimator)
    ]
    labelled = ModelMatrix(x[estimator.sample.labels.cell], estimator.label)
    regression = Regression(estimator, labelled, scenarios, FAMILIES["logit"])
    if not regression.solution.converged:
        raise InputError(
            "Some system wins or loses nearly all its battles by people's votes, so its rating has no finite value. "
            "Get votes on more of its battles, or leave it out."
        )
    slopes = _elo_slopes(sides.shape[1])
    return regression.influences(MEAN_ELO + slopes @ regression.solution.coefficients, slopes)
