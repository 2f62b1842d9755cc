"""The labels of rows in memory: yes or no, a class or a rating, from one rater or from several.

A label is a number here: NaN where there is none, and −∞ where the rater was unsure.
"""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.counts.columns import Columns, Combine, as_binary, as_numbers, refuse
from quantlab.counts.names import positions


def read_labels(frame: pd.DataFrame, columns: Columns) -> tuple[Any, dict[str, FloatArray]]:
    """Each row's label, and what its raters add to the sums."""
    said = [_label_values(frame[name], columns) for name in columns.raters]
    if len(said) < 2:
        return said[0] if said else np.nan, {}
    given = np.where(np.isfinite(said), said, np.nan)
    gaps = np.array([first - second for first, second in combinations(given, 2)])
    pairs = np.isfinite(gaps).sum(0) * 1.0
    return combined(said, columns.combine), {
        "rater_pairs": pairs,
        "rater_gaps": np.nansum((gaps if columns.classes is None else np.sign(gaps)) ** 2, axis=0),
        "rater_totals": pairs * np.nan_to_num(_mean(given)),
    }


def combined(said: list[FloatArray], combine: Combine | None) -> FloatArray:
    """One label for each row from those of each rater. An unsure rater abstains, and a tie is unsure."""
    given = np.where(np.isfinite(said), said, np.nan)
    label = _mean(given) if combine == "mean" else _majority(given)
    return np.where(np.isnan(label) & ~np.isnan(said).all(0), -np.inf, label)


def _mean(given: FloatArray) -> FloatArray:
    return ratio(np.nansum(given, axis=0), np.isfinite(given).sum(0))


def _majority(given: FloatArray) -> FloatArray:
    """The label that more raters gave than any other, or NaN."""
    support = (given[:, None] == given).sum(0)
    leading = np.where(support == support.max(0), given, np.nan)
    lowest, highest = np.fmin.reduce(leading), np.fmax.reduce(leading)
    return np.where(lowest == highest, lowest, np.nan)


def _label_values(column: pd.Series, columns: Columns) -> FloatArray:
    values: Any
    unsure = says_unsure(column, columns.classes or ())
    if unsure.any():
        column = column.astype(object).mask(unsure)
    if columns.classes is not None:
        values = class_positions(column, columns.classes)
    elif columns.bounds is None:
        values = as_binary(_numerals_read(column))
    else:
        (low, high), values = columns.bounds, as_numbers(_numerals_read(column))
        refuse(column, (values < low) | (values > high), f"ratings from {low:g} to {high:g}")
        values = np.clip(values.astype(np.float64), low, high)
    return np.asarray(np.where(unsure, -np.inf, values) if unsure.any() else values, dtype=np.float64)


def says_unsure(column: pd.Series, classes: Sequence[Hashable]) -> Any:
    """The word "unsure" in any letter case, unless it is one of the classes."""
    if column.dtype.kind in "biuf":
        return as_numbers(column) == -np.inf
    codes, found = pd.factorize(column)
    unsure = [str(value).strip().casefold() == "unsure" and value not in classes for value in found]
    return np.array([*unsure, False])[codes]


def _numerals_read(column: pd.Series) -> pd.Series:
    """A column that can hold "unsure" is text in most engines, and so are its numbers."""
    if column.dtype.kind in "biuf":
        return column
    read = pd.to_numeric(column.astype(object), errors="coerce")
    return read if read.count() == column.count() else column


def class_positions(column: pd.Series, classes: Sequence[Hashable]) -> FloatArray:
    """Where each value stands among `classes`, with NaN where there is none."""
    codes, found = pd.factorize(column)
    at = positions(pd.Index(list(classes), dtype=object), pd.Index(found.tolist(), dtype=object))
    refuse(column, np.append(at < 0, False)[codes], f"one of the classes {words.listed(classes, most=10)}")
    return np.append(at, np.nan)[codes]
