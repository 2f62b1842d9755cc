"""The share of entities in each sector, year or other group of them, from labels of rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.rollups import borrowing
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.analyses.rollups.roster import Roster, group_names
from quantlab.counts import Tally
from quantlab.errors import InputError
from quantlab.intervals import Interval, z_value
from quantlab.results.joint import Fit, Limits
from quantlab.results.result_tables import result_table
from quantlab.study import Study

MOST_SECTORS = 200


def sector_table(
    study: Study, target: Tally, roster: Roster, by: str, answer: Callable[..., Rollup], **options: Any
) -> pd.DataFrame:
    """One rollup for each. `study` has all the labels, and `answer` takes the arguments of `rollup`.

    Predictive values change with the share, so a group never goes by those of all the groups: that would shrink the
    gaps between them. It goes by its own labels, or else by the error rates of all.
    """
    sizes = roster.table[by].value_counts().sort_index()
    if len(sizes) > MOST_SECTORS:
        raise InputError(
            f"Column {by!r} has {len(sizes):,} values, and the limit is {MOST_SECTORS}. Merge some."
        )
    sector = roster.table[by].to_numpy()[roster.places_of(target)][target.group]
    labels, of_labels = study.validation, None
    if labels == target:
        of_labels = sector
    elif labels.groups is not None and by in group_names(labels):
        of_labels = group_names(labels)[by].to_numpy()[labels.group]
    rates = borrowing.as_matrix(borrowing.drifted(borrowing.measured(study)))
    carried = borrowing.carried_over(options, study.cut)
    found = {}
    for name, size in sizes.items():
        rows, own = (
            target.weighted(sector == name),
            labels.weighted(np.asarray(of_labels == name) & (labels.count > 0)),
        )
        if not rows.total:
            continue
        if study.design.from_target and own.labels >= borrowing.FEWEST_LABELS:
            found[name] = answer(own, rows, universe=size, **options), own.labels
        else:
            found[name] = answer(rates, rows.unlabelled, universe=size, **carried), own.labels
    return _table(study, sizes, by, found)


def _table(study: Study, sizes: pd.Series, by: str, found: dict[Any, tuple[Rollup, float]]) -> pd.DataFrame:
    """A group with no rows has nothing that the search found."""
    names = ("raw", "value", "low", "high", "is_range")
    lines = {
        name: [*(getattr(result, each) for each in names), labels] for name, (result, labels) in found.items()
    }
    table = pd.DataFrame(
        [lines.get(name, [0.0, 0.0, 0.0, 0.0, False, 0]) for name in sizes.index], columns=[*names, "labels"]
    )
    error = (table["high"] - table["low"]) / (2 * z_value(study.confidence_level))
    table = table.assign(standard_error=error.mask(table["value"].isna()), labels=table["labels"].astype(int))
    table.insert(0, "universe", sizes.to_numpy())
    table.insert(0, by, sizes.index)
    results = [result for result, _ in found.values()]
    limits = Limits(
        Interval(*table[["value", "low", "high"]].to_numpy().T), table["standard_error"].to_numpy()
    )
    methods, assumptions = (
        dict.fromkeys(getattr(each, name) for each in results) for name in ("method", "assumption")
    )
    fit = Fit(limits, ", ".join(methods), " ".join(assumptions))
    table = result_table(
        table, kind="groups", fit=fit, study=study, keys=[by], by=(by,), scope=results[0].scope
    )
    said: dict[str, list[str]] = {}
    for name, (result, _) in found.items():
        for warning in result.warnings:
            said.setdefault(warning, []).append(name)
    table.attrs["warnings"] = tuple(f"{words.listed(names)}: {warning}" for warning, names in said.items())
    if any(result.only_found for result in results):
        table.attrs["notes"] = ("Only what the search found is counted.", *table.attrs["notes"])
    return table


def with_differences(table: pd.DataFrame) -> pd.DataFrame:
    """With each share less that of the first row, or of its topic's first row, and the limits of that."""
    kept, keys = table.attrs["fit"], list(table.attrs["by"])
    at = pd.MultiIndex.from_frame(kept.keys).get_indexer(pd.MultiIndex.from_frame(table[keys]))
    first = pd.Series(at).groupby(table[keys[0]] if len(keys) > 1 else np.zeros(len(at))).transform("first")
    gap = kept.joint.difference(at, first.to_numpy()).interval
    columns = ("difference", "difference_low", "difference_high")
    return table.assign(
        **{name: np.where(at == first, np.nan, each) for name, each in zip(columns, gap, strict=True)}
    )
