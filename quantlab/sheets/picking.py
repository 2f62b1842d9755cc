"""Which rows a sheet gets, in an order in which any first part of them is a random sample too."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.arrays import IntArray
from quantlab.counts.names import positions
from quantlab.errors import InputError
from quantlab.sheets.chances import first_arrivals, rates
from quantlab.sheets.format import SheetDesign, bands_of
from quantlab.sheets.order import NO_OUTPUT_BAND, SheetOrder, band_names, group_name

MAX_SHEET_ROWS = 1_000_000
"""Spreadsheets hold little more."""


def pick(
    rows: pd.DataFrame,
    taken: NDArray[np.bool_],
    design: SheetDesign,
    wanted: SheetOrder,
    rng: np.random.Generator,
) -> IntArray:
    """The index of the rows that are drawn from those not `taken`."""
    allocation, names, groups = wanted.allocation, wanted.band_names or ("in all",), wanted.groups
    if design.labelled != "rows":
        return _whole(rows, taken, design.labelled, sum(allocation), rng)
    free, stratum = rows[~taken], np.zeros((~taken).sum(), dtype=np.int64)
    if len(names) > 1:
        stratum = bands_of(free, design)
        if design.outcome == "classes" and names[: len(design.classes)] != band_names(None, design.classes):
            raise InputError("The plan was made for a target with other classes. Plan with this target.")
        stratum[stratum < 0] = names.index(NO_OUTPUT_BAND) if NO_OUTPUT_BAND in names else 0
    if groups is not None:
        stratum = stratum + len(names) * _places(free, groups)
        names = tuple(f"of {group_name(group)} {name}" for group in groups for name in names)
    inside = [np.flatnonzero(stratum == at) for at in range(len(allocation))]
    for size, offered, name in zip(allocation, inside, names, strict=True):
        if size > len(offered):
            raise InputError(
                f"{words.rows(size, 'label')} are wanted, but the target has only {words.rows(len(offered))} {name}"
                f"{' outside the earlier rounds' if taken.any() else ''}. Ask for fewer, or plan with this target."
            )
    if design.doubts:
        return np.asarray(free.index[first_arrivals(rates(rows, design)[~taken], sum(allocation), rng)])
    group = pd.factorize(free["group"])[0] if "group" in free else np.zeros(len(free), dtype=np.int64)
    picked = [
        offered[_spread(group[offered], size, rng)] for size, offered in zip(allocation, inside, strict=True)
    ]
    if groups is None:
        return np.asarray(free.index[rng.permutation(np.concatenate(picked))])
    # The strata take turns, so that each has labels early on.
    turn = np.concatenate(
        [(rng.permutation(size) + rng.random(size) / 2) / max(size, 1) for size in allocation]
    )
    return np.asarray(free.index[np.concatenate(picked)[np.argsort(turn)]])


def _places(rows: pd.DataFrame, groups: pd.Index) -> IntArray:
    if "group" not in rows:
        raise InputError("The plan is for every group. Name the column that holds them with group.")
    codes, names = pd.factorize(rows["group"])
    places = positions(groups, pd.Index(names.tolist()))
    if (places < 0).any():
        raise InputError(f"The plan has no group {words.listed(names[places < 0])}. Plan with this target.")
    return np.asarray(places[codes])


def _spread(group: IntArray, size: int, rng: np.random.Generator) -> IntArray:
    """Even steps through the rows, lined up by group in random order.

    Every row has the same chance, and every group gets its share of the labels to within one.
    """
    line = np.lexsort((rng.random(len(group)), rng.permutation(group.max(initial=0) + 1)[group]))
    return line[(np.arange(size) * len(group) + rng.integers(max(len(group), 1))) // max(size, 1)]


def _whole(
    rows: pd.DataFrame, taken: NDArray[np.bool_], unit: str, size: int, rng: np.random.Generator
) -> IntArray:
    """All the rows of so many entities or clusters. An entity's stay in their order, and a cluster's are shuffled."""
    role = "group" if unit == "entities" else "cluster"
    if role not in rows:
        raise InputError(f"To label whole {unit}, name the column that holds them with {role}.")
    rows = rows[~rows[role].isin(rows[role][taken])]
    if unit == "clusters":
        rows = rows.iloc[rng.permutation(len(rows))]
    whole, names = pd.factorize(rows[role])
    if size > len(names):
        raise InputError(f"{size:,} {unit} are wanted, but the target has only {len(names):,} to draw.")
    turn = rng.permutation(len(names))[whole]
    picked = np.flatnonzero(turn < size)
    if len(picked) > MAX_SHEET_ROWS:
        raise InputError(f"These {unit} have {len(picked):,} rows, too many for a sheet. Ask for fewer.")
    return np.asarray(rows.index[picked[np.argsort(turn[picked], kind="stable")]])
