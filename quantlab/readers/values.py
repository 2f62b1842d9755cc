"""Cells as text and as numbers, however the numbers are spelled."""

import datetime
import math
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.arrays import IntArray
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.vocabulary import is_blank
from quantlab.spreadsheets import restored
from quantlab.texts import TEXT

DECIMALS = {"point": ".", "comma": ","}

UNSAVED = "(formula with no saved value)"
"""What stands in a workbook's cell whose formula was never worked out."""

_SPACE = "[ '’\u00a0\u202f\u2009]"
_SPELLING = {
    mark: rf"[-+]?(?:(?:[1-9][0-9]{{0,2}}(?:(?:[{other}]|{_SPACE})[0-9]{{3}})+|[0-9]+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?{_SPACE}?%?"
    for mark, other in ((".", ","), (",", "."))
}
_NUMBER = re.compile("|".join(_SPELLING.values()))
_INFINITY = r"(?i)[-+]?inf(?:inity)?"


def text_of(cell: object) -> str:
    """A cell as it would stand in a CSV file, without the spaces around it.

    >>> [text_of(cell) for cell in (1.0, None, " a ", datetime.datetime(2025, 1, 2), True)]
    ['1', '', 'a', '2025-01-02', 'True']
    """
    if isinstance(cell, str):
        return restored(cell.strip()).strip()
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.datetime) else str(cell)


def distinct(column: pd.Series) -> tuple[IntArray, list[str]]:
    """Each row's place among the column's different texts, and those texts, in order of appearance."""
    codes, found = pd.factorize(column, use_na_sentinel=False)
    merged, texts = pd.factorize(np.array([text_of(cell) for cell in found.tolist()], dtype=object))
    return merged[codes], texts.tolist()


def filled(column: pd.Series) -> NDArray[np.bool_]:
    """The rows whose cell is not blank."""
    codes, texts = distinct(column)
    return np.array([not is_blank(text) for text in texts], dtype=bool)[codes]


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    return len(text) < 400 and _NUMBER.fullmatch(text.replace("−", "-")) is not None


def is_numeric(column: pd.Series) -> bool:
    """Whether the column's type makes it numbers."""
    return column.dtype.kind in "biuf"


def _texts(column: pd.Series) -> pd.Series:
    texts = column.map(text_of) if column.dtype == object else column
    return texts.astype(TEXT).fillna("").str.strip().str.replace("−", "-")


def decimal_mark(column: pd.Series, answer: str | None = None, *, counts: bool = False) -> str:
    """The decimal mark of a column. In `counts`, 1,234 beside 56 is a thousand and more, and 1.234 may be."""
    if answer is not None:
        return DECIMALS.get(answer, answer)
    if is_numeric(column):
        return "."
    texts = _texts(column)
    marked = texts[texts.str.contains("[.,]" if counts else ",")]
    if marked.empty:
        return "."
    point, comma = (texts.str.fullmatch(_SPELLING[mark]) for mark in ".,")
    if (point != comma).any():
        return "." if (point & ~comma).sum() >= (comma & ~point).sum() else ","
    either = marked[point[marked.index]]
    if either.empty or (
        counts and len(marked) < point.sum() and not either.str.contains(".", regex=False).any()
    ):
        return "."
    raise AmbiguousInput(
        f"The number {either.iloc[0]!r} can be read in two ways. Which is the decimal mark?",
        "decimal",
        DECIMALS,
    )


def numbers(column: pd.Series, mark: str) -> NDArray[np.floating]:
    """The column as floats, with 12% as 0.12 and NaN for all that is no number. Single precision stays single."""
    if is_numeric(column):
        single = column.dtype.kind == "f" and column.dtype.itemsize == 4
        return np.asarray(column.to_numpy(np.float32 if single else np.float64, na_value=np.nan))
    if column.dtype == "category":
        return np.append(numbers(column.cat.categories.to_series(), mark), np.nan)[column.cat.codes]
    if mark == "." and column.dtype == TEXT:
        with suppress(ValueError):
            return _cast(column)
    texts = _texts(column)
    texts = texts.where(texts.str.fullmatch(_SPELLING[mark]) | texts.str.fullmatch(_INFINITY))
    plain = texts.str.replace(f"[%{',' if mark == '.' else '.'}]|{_SPACE}", "", regex=True)
    values = _cast(plain.str.replace(",", "."))
    return np.where(texts.str.endswith("%"), hundredths(values), values)


def either_mark(column: pd.Series) -> NDArray[np.floating]:
    """The finite numbers of a column whose decimal mark is not settled, and NaN elsewhere."""
    values = numbers(column, ".")
    if (np.isnan(values) & column.notna().to_numpy()).any():
        values = np.where(np.isnan(values), numbers(column, ","), values)
    return np.where(np.isfinite(values), values, np.nan)


def _cast(texts: pd.Series) -> NDArray[np.float64]:
    """Arrow gives the nearest double. pandas' own parser can miss it, which matters at a threshold."""
    return np.asarray(texts.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan))


def hundredths(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Percentages as shares, such that 99.1 gives the very double that 0.991 does."""
    return tidy(widened(values) / 100)


def widened(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Doubles. A single that is the nearest to a short decimal becomes that decimal."""
    wide = values.astype(np.float64)
    if values.dtype == np.float64:
        return wide
    short = np.round(wide, 5)
    return np.where(short.astype(values.dtype) == values, short, wide)


def tidy(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Without the last bits that arithmetic on decimals leaves."""
    return np.where(np.abs(shares) <= 1, np.round(np.clip(shares, -1, 1), 15), shares)


def not_numbers(column: pd.Series, values: NDArray[np.floating]) -> NDArray[np.bool_]:
    """The rows where `numbers` found none, although the cell is not blank."""
    odd = np.isnan(values) & (not is_numeric(column))
    if odd.any():
        codes, texts = distinct(column[odd])
        odd[odd] = np.array([not is_blank(text) and text.casefold() != "none" for text in texts])[codes]
    return odd


def first_of(column: pd.Series, mask: NDArray[np.bool_]) -> str:
    """The first of the marked cells and its row, for a message."""
    at = int(np.argmax(mask))
    return f"{words.listed([text_of(column.iloc[at])])}, data row {column.index[at] + 1:,}"


def read_numbers(
    column: pd.Series, decimal: str | None = None, *, counts: bool = False
) -> NDArray[np.floating]:
    """A column that must hold numbers or blanks."""
    values = numbers(column, decimal_mark(column, decimal, counts=counts))
    if (odd := not_numbers(column, values)).any():
        raise InputError(f"Column {column.name!r} must hold numbers, but has {first_of(column, odd)}.")
    return values


def column_of(texts: Iterable[str], name: str = "") -> pd.Series:
    """Loose cells as a column."""
    return pd.Series(list(texts), dtype=TEXT, name=name)
