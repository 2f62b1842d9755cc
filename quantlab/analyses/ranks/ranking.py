"""Systems in order, each with the ranks that it could have."""

from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.groups import group_fit
from quantlab.analyses.ranks.battles import are_battles, battle_ranking
from quantlab.analyses.ranks.possible_ranks import compare_pairs
from quantlab.analyses.ranks.standings import MAX_SYSTEMS, UNCORRECTED, Ranking, unlabelled_study
from quantlab.analyses.ranks.wins import as_win_rate
from quantlab.analyses.share import raw_value
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.designs import Sampling
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.group_warnings import GroupCode
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.results.joint import Fit, Joint, Limits
from quantlab.results.result_tables import warned
from quantlab.results.value_types import as_estimate
from quantlab.study import Scope, Target, Validation

RankMethod = Literal["auto", "direct", "own-labels-first"]
METHODS = get_args(RankMethod)


def rank(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    method: RankMethod | None = "auto",
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
    scope: Scope = "population",
    drift: float | None = None,
) -> pd.DataFrame:
    """Systems in order of their true share or mean rating, with the best and worst rank that each could have.

    Count the rows with the system as `group` and the prompt as `cluster`, so that the systems are compared
    on the same prompts. The labels may be yes or no, ratings, or the classes win, tie and loss against a
    baseline, which count as 1, ½ and 0.

    Battles between pairs of systems, as `read_systems` counts them, are ranked by their corrected Bradley-Terry
    strengths, on the Elo scale. `.attrs["first_position"]` then says how far the judge favours the first answer.

    Parameters
    ----------
    validation
        The labelled rows, with their system. If no row has a label, the systems are listed by their raw
        values, with a warning and no corrected ones.
    target
        The rows of all the systems. Left out, it is the validation's own rows.
    method
        Under `"auto"`, a system with few labels or none borrows from the others; `"own-labels-first"` is another
        name for it. `"direct"` corrects each system from its own labels alone. `estimate_groups` and
        `difference` give the same numbers with the same method.
    sampling, threshold, bands, confidence_level, rng, scope, drift
        As in `estimate_groups`.

    Returns
    -------
    pandas.DataFrame
        Columns group, raw, value, low, high, best_rank, worst_rank, standard_error and labels, from the highest
        value down. Each interval holds by itself, and the ranks hold for all systems at once. Its `.attrs` hold
        the method, its assumption and any warnings; each warning is also issued as a `UserWarning`.

    Examples
    --------
    The judge passes both systems equally often, and people do not.

    >>> from quantlab import tally
    >>> rows = tally(
    ...     group=["old"] * 200 + ["new"] * 200,
    ...     cluster=list(range(200)) * 2,
    ...     flagged=[1, 1, 0, 0] * 100,
    ...     label=[1, 0, 0, 0] * 15 + [None] * 140 + [1, 1, 1, 0] * 15 + [None] * 140,
    ... )
    >>> rank(rows, sampling="random")[["group", "raw", "value", "best_rank", "worst_rank"]]
      group  raw  value  best_rank  worst_rank
    0   new  0.5   0.75          1           1
    1   old  0.5   0.25          2           2
    """
    options: dict[str, Any] = {"threshold": threshold, "bands": bands, "confidence_level": confidence_level}
    options |= {"sampling": sampling, "scope": scope, "drift": drift}
    return warned(ranking(validation, target, method=method, rng=rng, **options).table)


def ranking(
    validation: Validation,
    target: Target | None = None,
    *,
    method: str | None = None,
    rng: int | np.random.Generator | None = None,
    **options: Any,
) -> Ranking:
    """`rank`, with the pairs and the fit behind its table. `options` are those of `gather`."""
    same = target is None or target is validation
    validation = as_win_rate(validation)
    if isinstance(validation, Tally) and are_battles(validation):
        if not same and target != validation:
            raise InputError("Give the battles as one table, with people's votes where there are any.")
        return battle_ranking(validation, options)
    target = None if same else as_win_rate(target)
    if target is None and isinstance(validation, Tally) and not validation.labels:
        return _uncorrected(validation, options)
    study = gather(validation, target, by_group=True, **options)
    _check_size(study.target)
    method = method or "auto"
    fit = group_fit(method, study, generator(rng))

    def refit(level: float) -> Joint:
        return group_fit(method, replace(study, confidence_level=level), generator(rng)).joint

    pairs = compare_pairs(fit.joint, refit, study.bounds, study.confidence_level)
    return Ranking(study, method, fit, as_estimate(fit, study, raw_value(study)), pairs)


def _check_size(target: Tally) -> None:
    if target.groups is None:
        raise InputError("The rows have no systems to rank. Name the column that holds them with group.")
    size = len(target.groups)
    if size < 2:
        raise InputError("There is only one system, so nothing to rank. For its own value, use estimate.")
    if size > MAX_SYSTEMS:
        raise InputError(
            f"There are {size:,} systems, and at most {MAX_SYSTEMS} can be ranked. Is group the right column?"
        )


def _uncorrected(rows: Tally, options: dict[str, Any]) -> Ranking:
    _check_size(rows)
    study = unlabelled_study(rows, options)
    unknown, said = Limits.unknown(study.shape, study.bounds), (Diagnostic(GroupCode.UNCORRECTED_RANKS),)
    fit = Fit(unknown, UNCORRECTED, "The order is the judge's own.", said)
    pairs = compare_pairs(unknown, lambda level: unknown, study.bounds, study.confidence_level)
    return Ranking(study, UNCORRECTED, fit, as_estimate(fit, study, raw_value(study)), pairs)
