"""Count rows in memory: check their values, find their keys and sums, and add up the rows of each cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, checked
from quantlab.counts import spec
from quantlab.counts.cells import merged, row_cells
from quantlab.counts.columns import DESIGN_ROLES, Columns, as_binary, as_numbers, refuse
from quantlab.counts.grid import levels
from quantlab.counts.judge_keys import combinations
from quantlab.counts.label_columns import class_positions, read_labels
from quantlab.counts.periods import first_without_a_date
from quantlab.counts.tallies import Tally
from quantlab.errors import InputError

NO_GROUP = "with no group"
Arrays = dict[str, Any]
"""By the name of a key or a sum: an array with an entry for each row, or one value for all of them."""


def count_rows(
    frame: pd.DataFrame, columns: Columns, cuts: FloatArray | None, condensed: pd.DataFrame | None = None
) -> Tally:
    """The tally of `frame`.

    Where each of its lines stands for many, `condensed` has their `count`, `spec.row_sums` and `spec.class_keys`.
    """
    label, agreement = read_labels(frame, columns)
    values = _checked_values(frame, columns, label)
    keys, names = _named_keys(frame, columns)
    unread_date = _unread_date(frame, keys["group"], names["group"]) if "group" in names else ""
    found = spec.class_keys(values) | spec.row_sums(values) | {"count": values.get("count")}
    if condensed is not None:
        found |= {name: as_numbers(condensed[name]) for name in found if name in condensed}
    keys |= _output_keys(frame, columns, cuts, found, values)
    sums = _sums(found, keys["level"])
    sums |= {
        name: pairs if sums["count"] is None else pairs * sums["count"] for name, pairs in agreement.items()
    }
    left_out = _leave_out(sums, keys["group"] < 0)
    keys |= _label_keys(np.broadcast_to(label, len(frame)), values, columns.rated_from is not None)
    cells = merged({name: keys[name] for name in spec.in_key_order(keys)}, sums, names)
    if cuts is None:
        cells["sums"]["score_sum"] = cells["sums"]["count"] * cells["keys"]["level"].clip(0)
    return Tally(
        **cells,
        cuts=cuts,
        classes=None if columns.classes is None else tuple(map(str, columns.classes)),
        bounds=columns.rated_from,
        columns={
            role: name
            for role, name in columns.given("group", *DESIGN_ROLES).items()
            if isinstance(name, str)
        },
        unread_date=unread_date,
        left_out=left_out,
    )


def codes(column: pd.Series) -> tuple[Any, pd.Index]:
    """Each row's position among the column's sorted values, or −1; and those values, whatever held them."""
    if column.dtype == np.int64 and len(column) and 0 <= column.min() <= column.max() < len(column):
        # Small whole numbers need no hashing.
        occurs = np.bincount(column) > 0
        return (occurs.cumsum() - 1)[column.to_numpy()], pd.Index(np.flatnonzero(occurs))
    try:
        found_at, found = pd.factorize(column)
        order, names = pd.factorize(pd.Index(found.tolist(), tupleize_cols=False), sort=True)
    except (TypeError, NotImplementedError):
        raise InputError(
            "Groups, folds, clusters and strata must be names, numbers or dates, and of one kind."
        ) from None
    # pandas turns whole numbers into floats where some are missing.
    if names.dtype.kind == "f" and all(name.is_integer() and abs(name) < 2**53 for name in names):
        names = names.astype(np.int64)
    return np.append(order, -1)[found_at], names


def _crossed(frame: pd.DataFrame, columns: Mapping[str, str]) -> tuple[Any, pd.MultiIndex]:
    """`codes` for the combinations of several columns. A row that lacks one of them has none."""
    of_rows, values = zip(*(codes(frame[name]) for name in columns.values()), strict=True)
    combinations, cell = row_cells(list(of_rows))
    whole = np.min(combinations, axis=0) >= 0
    names = pd.MultiIndex(values, [each[whole] for each in combinations], names=list(columns))
    return np.where(whole, np.cumsum(whole) - 1, -1)[cell], names


def _named_keys(frame: pd.DataFrame, columns: Columns) -> tuple[Arrays, dict[str, pd.Index]]:
    keys: Arrays = {"group": 0, "fold": 0}
    names = {}
    for key, name in columns.named.items():
        keys[key], names[key] = _crossed(frame, name) if isinstance(name, Mapping) else codes(frame[name])
        if key not in ("group", "fold"):
            refuse(frame[name], keys[key] < 0, f"each row's {key}")
    if columns.judges:
        keys[spec.JUDGES], names[spec.JUDGES] = combinations(frame[columns.all_judges])
    return keys, names


def _unread_date(frame: pd.DataFrame, group: Any, names: pd.Index) -> str:
    if (at := first_without_a_date(names)) is None:
        return ""
    row = frame.index[np.argmax(group == at)]
    where = f" in data row {row + 1:,}" if isinstance(row, int | np.integer) and row >= 0 else ""
    return f"The group {str(names[at])!r}{where} is no date. Mend it, and write dates as 2025-01-31."


def _label_keys(label: FloatArray, values: Arrays, are_ratings: bool) -> Arrays:
    """The label, and what else only the rows that were drawn for labelling have."""
    drawn = np.flatnonzero(~np.isnan(label))
    own = spec.own_keys({role: each[drawn] for role, each in values.items()}, True)
    if are_ratings:
        own["rating"] = np.nan_to_num(label[drawn], neginf=0.0)
    keys = {name: np.zeros(len(label)) for name in own}
    keys["label"] = np.full(len(label), spec.UNLABELLED, dtype=np.int16)
    own["label"] = np.where(label[drawn] == -np.inf, spec.UNSURE, 0 if are_ratings else label[drawn])
    for name, of_drawn in own.items():
        keys[name][drawn] = of_drawn
    return keys


def _checked_values(frame: pd.DataFrame, columns: Columns, label: Any) -> Arrays:
    """The rows' numbers by role, as the specification takes them."""
    values: Arrays = {role: as_numbers(frame[name]) for role, name in columns.numeric.items()}
    for role in sorted(values.keys() - {"score"}):
        column, values[role] = frame[columns.numeric[role]], values[role].astype(np.float64, copy=False)
        bad = ~spec.NUMPY.within(values[role], *spec.LIMITS.get(role, (0, 1)))
        if role == "count":
            checked(f"Column {column.name!r}", values[role])
        elif role == "weight":
            refuse(column, bad, "a finite weight of 0 or more in each row")
        elif role == "probability":
            needed = ~np.isnan(label) | ~np.isnan(values[role])
            refuse(column, bad & needed, "each labelled row's chance of being drawn, above 0 and at most 1")
        else:
            refuse(column, bad & ~np.isnan(values[role]), "probabilities from 0 to 1")
    return values


def _output_keys(
    frame: pd.DataFrame, columns: Columns, cuts: FloatArray | None, found: Arrays, values: Arrays
) -> Arrays:
    if columns.judges and columns.output is None:
        return {"level": np.full(len(frame), spec.NO_OUTPUT)}  # until the first of them gives the levels
    keys: Arrays = {}
    if columns.class_scores:
        output, keys["confidence"] = found["top"], np.nan_to_num(found["confidence"]).astype(np.int64)
    elif columns.classes is not None:
        output = class_positions(frame[columns.flagged], columns.classes)
    else:
        output = as_binary(frame[columns.flagged]) if cuts is None else values["score"]
    missing = ~np.isfinite(output)
    if any_missing := missing.any():
        output = np.where(missing, 0, output)
    keys["level"] = output.astype(np.int16) if cuts is None else levels(output, cuts)
    if any_missing:
        keys["level"][missing] = spec.NO_OUTPUT
    return keys


def _sums(found: Arrays, level: Any) -> Arrays:
    """The sums under a tally's names. A row with no output adds nothing to those of scores."""
    sums = {name: found[name] for name in spec.SUMS if name in found}
    if chances := spec.class_chances(found):
        sums["class_scores"] = np.column_stack(chances)
    if "exposure" in sums:
        sums["exposure"] = np.nan_to_num(sums["exposure"])
    if (silent := level == spec.NO_OUTPUT).any():
        for name in sums.keys() & {"score_sum", "class_scores"}:
            sums[name] = np.where(silent, 0.0, sums[name].T).T
    return sums


def _leave_out(sums: Arrays, no_group: Any) -> dict[str, float]:
    """Take the rows with no group out of `sums`, and say how many they were."""
    if not np.any(no_group):
        return {}
    sums["count"] = np.ones(len(no_group)) if sums["count"] is None else sums["count"]
    rows = float(sums["count"][no_group].sum())
    sums |= {name: np.where(no_group, 0.0, values.T).T for name, values in sums.items()}
    return {NO_GROUP: rows} if rows else {}
