"""The loaded rows as one data frame of numbers and names, which is what a regression takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from quantlab.counts.label_columns import combined
from quantlab.counts.parts import Part, single
from quantlab.errors import InputError
from quantlab.readers.answers import DESIGN_COLUMNS
from quantlab.readers.dates import read_dates
from quantlab.readers.files import open_rows
from quantlab.readers.roles.finder import Profile, columns_named
from quantlab.readers.rows import Rows
from quantlab.readers.sorting_columns import read_names
from quantlab.readers.sources import Source
from quantlab.readers.values import first_of, not_numbers, read_numbers
from quantlab.sheets import FilledSheet


@dataclass(frozen=True)
class TypedRows:
    """`regress(rows, predicted={label: outputs}, **design)`."""

    rows: pd.DataFrame
    label: str
    outputs: list[str]
    design: dict[str, Any]
    """The column of each role in the sampling design, or False."""

    def model(self, y: str | None, x: Sequence[str]) -> dict[str, Any]:
        """The arguments `y` and `x`. The label is the outcome, or else the first covariate."""
        outcome, *covariates = columns_named(self.rows, "x", [y or self.label, *x])
        return {"y": outcome, "x": covariates if outcome == self.label else [self.label, *covariates]}


def typed_file(
    source: Source, answers: Mapping[str, Any], only: str | None, columns: Sequence[str] | None
) -> TypedRows:
    """The rows of one topic or class. In a file that is split, only the validation rows keep their labels."""
    rows = open_rows(source, **answers)
    if rows.roles.columns.keys() & {"count", "total"} or "classes" in rows.answers:
        raise InputError("A regression needs a line for each row, and one class to explain.")
    parts: dict[str, Any] = {
        name: (each, part)
        for each in rows.classes.counted
        for name, part in rows.by_topic(rows.frame(each), each)
    }
    counted, lines = parts[single(dict.fromkeys(parts, Part()), only)[0]]
    label = combined([rows.labels(counted, name) for name in rows.roles.raters], rows.answers.get("combine"))
    lines = lines.assign(label=pd.Series(label, rows.table.index))
    if "split" in lines:
        lines["label"] = lines["label"].where(lines["split"])
    return _typed(rows, lines, rows.judges(counted), " and ".join(rows.roles.raters), columns)


def typed_sheets(filled: FilledSheet, columns: Sequence[str] | None) -> TypedRows:
    """The sheets' target, with their labels in place."""
    if filled.match is None or filled.lines is None or filled.rows.classes is not None:
        raise InputError(
            "A regression needs the rows that the sheets were drawn from, and one class to explain."
        )
    file, label = filled.match.file, pd.to_numeric(filled.lines["label"].replace("unsure", -np.inf))
    return _typed(file.understood, filled.lines.assign(label=label), file.judges, "label", columns)


def _typed(
    rows: Rows,
    lines: pd.DataFrame,
    judges: Mapping[str, pd.Series],
    label: str,
    columns: Sequence[str] | None,
) -> TypedRows:
    """`lines` has a column for each role."""
    named = {
        role: rows.roles.columns.get(role, role)
        for role in ("score", "flagged", *DESIGN_COLUMNS)
        if role in lines
    }
    found = {label: lines["label"], **judges} | {name: lines[role] for role, name in named.items()}
    wanted = (
        rows.table.columns
        if columns is None
        else columns_named(rows.table.assign(**found), "x", list(columns))
    )
    found = {name: _covariate(rows.table[name], rows.answers) for name in wanted if name not in found} | found
    output = named.get("score") or named["flagged"]
    design = {
        role: named.get(role, False) for role in DESIGN_COLUMNS if role != "probability" or role in named
    }
    return TypedRows(
        pd.DataFrame(found).loc[lines.index].reset_index(drop=True), label, [output, *judges], design
    )


def _covariate(column: pd.Series, answers: Mapping[str, Any]) -> pd.Series:
    if (dates := read_dates(column, order=answers.get("dates"))) is not None:
        return pd.to_datetime(dates)
    if not Profile(column).numeric:
        return read_names(column, answers.get("case") or "same")
    numbers = read_numbers(column, answers.get("decimal"))
    if (odd := not_numbers(column, numbers)).any():
        raise InputError(
            f"Column {column.name!r} holds numbers, but also {first_of(column, odd)}. Mend that."
        )
    return pd.Series(numbers, column.index)
