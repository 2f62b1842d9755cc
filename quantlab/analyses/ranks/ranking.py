"""Systems in order, each with the ranks that it could have."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.groups import group_fit, group_frame
from quantlab.analyses.ranks.simultaneous import Pairs, compare_pairs, pair_positions, rank_limits
from quantlab.analyses.ranks.wins import as_win_rate
from quantlab.analyses.share import raw_value
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.designs import Sampling, find_design
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.groups import GroupCode
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.results.joint import Fit, Joint, Limits
from quantlab.results.share import Estimate, as_estimate
from quantlab.results.tables import fitted_columns, result_table, warned
from quantlab.study import Scope, Study, Target, Validation

MAX_SYSTEMS = 300
UNCORRECTED = "uncorrected"
RankMethod = Literal["auto", "direct", "own-labels-first"]
METHODS = get_args(RankMethod)


@dataclass(frozen=True)
class Ranking:
    """All that is known of the systems' order. Arrays follow the target's groups."""

    study: Study
    method: str
    """As `estimate_groups` and `difference` take it to give the same numbers."""
    fit: Fit
    estimate: Estimate
    compared: Pairs

    @property
    def names(self) -> pd.Index:
        return self.study.groups

    @property
    def is_corrected(self) -> bool:
        return self.method != UNCORRECTED

    @property
    def order(self) -> np.ndarray:
        """The systems' positions, from the highest value down. Those with no value follow by their raw one."""
        return np.lexsort((-self.estimate.raw, -self.estimate.value))

    @property
    def table(self) -> pd.DataFrame:
        """What `rank` returns."""
        best, worst = rank_limits(self.compared.together, len(self.names))
        columns = {"raw": self.estimate.raw, **fitted_columns(self.fit)}
        error = columns.pop("standard_error")
        columns |= {"best_rank": best, "worst_rank": worst, "standard_error": error}
        frame = group_frame(self.study, columns).iloc[self.order].reset_index(drop=True)
        return result_table(frame, kind="ranks", fit=self.fit, study=self.study, positions=self.order)

    @property
    def pairs(self) -> pd.DataFrame:
        """Each pair's difference, with the higher system first. The index holds the two positions.

        `low` and `high` are those of `difference`. `clear` says that the first is still ahead when all pairs
        are tested at once, as they are for the ranks.
        """
        first, second = pair_positions(len(self.names))
        place, (alone, together) = np.argsort(self.order), (self.compared.alone, self.compared.together)
        turn = place[first] > place[second]
        first, second = np.where(turn, second, first), np.where(turn, first, second)
        table = pd.DataFrame(
            {
                "first": self.names.to_flat_index()[first],
                "second": self.names.to_flat_index()[second],
                "raw": self.estimate.raw[first] - self.estimate.raw[second],
                "value": np.where(turn, 0 - alone.value, alone.value),
                "low": np.where(turn, 0 - alone.high, alone.low),
                "high": np.where(turn, 0 - alone.low, alone.high),
                "clear": np.where(turn, together.high < 0, together.low > 0),
            },
            index=pd.MultiIndex.from_arrays([first, second]),
        )
        table.attrs = {"kind": "pairs", "by": (), "bounds": self.estimate.bounds}
        return table.iloc[np.lexsort((place[second], place[first]))]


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
    study = Study(
        validation=rows,
        target=rows,
        sampling=options["sampling"],
        design=find_design(options["sampling"]),
        threshold=options.get("threshold"),
        bands=None,
        confidence_level=options.get("confidence_level", 0.95),
        by_group=True,
    )
    unknown, said = Limits.unknown(study.shape, study.bounds), (Diagnostic(GroupCode.UNCORRECTED_RANKS),)
    fit = Fit(unknown, UNCORRECTED, "The order is the judge's own.", said)
    pairs = compare_pairs(unknown, lambda level: unknown, study.bounds, study.confidence_level)
    return Ranking(study, UNCORRECTED, fit, as_estimate(fit, study, raw_value(study)), pairs)
