"""Dates as groups: each becomes the first day of its period, as ISO text."""

import re

import numpy as np
import pandas as pd

from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.values import distinct, first_of
from quantlab.readers.vocabulary import has, is_blank
from quantlab.texts import TEXT

PERIODS = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}
ORDERS = ("day-first", "month-first", "year-first")

_TIME = re.compile(
    r"(?i)(?:T|,? +)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d(?::?\d\d)?)?$"
)
_SHAPE = re.compile(
    r"(?i)\d{4}([-/.])\d\d?\1\d\d?|\d{4}[-/]\d\d|\d\d?([-/.])\d\d?\2(\d\d){1,2}|\d\d?/\d{4}|.*[a-z]{3}.*\d\d"
)
_NAMED = ("%d {} %Y", "{} %d %Y", "%d {} %y", "{} %Y", "%Y {} %d", "%Y {}")
_PLAIN = ("%Y %m %d", "%Y %m", "%m %Y", *(form.format(month) for month in ("%b", "%B") for form in _NAMED))
_WITH_PERIOD = ("%Y", "%b %y")
"""These could as well be ids, so they count only when a period is asked for."""


def read_dates(column: pd.Series, *, period: str | None = None, order: str | None = None) -> pd.Series | None:
    """The column's dates, by day unless `period` says otherwise. None if it holds names.

    A time of day and its zone are dropped: the day counts as it is written.

    >>> read_dates(pd.Series(["13/01/2025", "5 Feb 2025", "2025-02-28T23:30:00+01:00"]), period="month").tolist()
    ['2025-01-01', '2025-02-01', '2025-02-01']
    """
    codes, found = distinct(column)
    texts = pd.Series([_TIME.sub("", text[:60]) for text in found], dtype=TEXT)
    filled = texts[[not is_blank(text) for text in found]]
    if period is None and not _look_like_dates(filled, str(column.name)):
        return None
    parts = filled.str.replace(r"(\d)(?:st|nd|rd|th)\b", r"\1", regex=True).str.replace(
        "[-/., ]+", " ", regex=True
    )
    parts = parts.str.replace(r"(?i)\bsept\b", "Sep", regex=True)
    if period:  # 20241105, and 202411 unless that could be a week's number.
        day = r"(\d\d)" if period == "week" else r"(\d\d)?"
        parts = parts.str.replace(rf"^((?:19|20)\d\d)(\d\d){day}$", r"\1 \2 \3", regex=True).str.strip()
        parts = parts.mask(parts.str.fullmatch(r"\d{5,7}|2[1-9]\d\d|[3-9]\d{3}"), "")
    days = _parsed(parts, _PLAIN + (_WITH_PERIOD if period else ()))
    days = days.fillna(_in_order(parts[days.isna()], filled, order, str(column.name)))
    if days.isna().any():
        if period is None:
            return None
        unread = first_of(column, np.isin(codes, days.index[days.isna()]))
        raise InputError(
            f"Column {column.name!r} cannot be grouped by {period}: {unread} is no date. Write dates as 2025-01-31."
        )
    starts = days.dt.to_period(PERIODS[period or "day"]).dt.start_time.dt.strftime("%Y-%m-%d")
    return starts.reindex(texts.index).take(codes).set_axis(column.index)


def _look_like_dates(texts: pd.Series, name: str) -> bool:
    """Unlike a version number, a short date with points is filled out with zeros: 01.02.10, not 1.2.10."""
    dated = has(name, {"date", "day", "datum", "tag"})
    versions = has(name, {"version", "ver", "build", "release", "firmware"}) and not dated
    if (
        texts.empty
        or not all(map(_SHAPE.fullmatch, texts))
        or (versions and not texts.str.match(r"\d{4}-").all())
    ):
        return False
    short = texts[texts.str.fullmatch(r"\d\d?\.\d\d?\.\d\d")]
    filled_out = (short.str.len() == 8).all() and short.str.contains(r"\b0").any()
    return bool(short.empty or filled_out or dated)


def are_dates(column: pd.Series, period: str | None) -> bool:
    """Whether `read_dates` takes the column for dates, though it may yet have a question about them."""
    try:
        return read_dates(column, period=period) is not None
    except InputError:
        return True


def without_times(column: pd.Series) -> pd.Series:
    """Dates less their time of day, found quickly and without parsing them."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None).dt.normalize()
    column = column.astype(TEXT) if column.dtype == "category" else column
    return column.str.replace(_TIME.pattern, "", regex=True) if column.dtype == TEXT else column


def _parsed(parts: pd.Series, forms: tuple[str, ...]) -> pd.Series:
    days = pd.Series(pd.NaT, index=parts.index, dtype="datetime64[us]")
    for form in forms:
        if days.hasnans:
            found = pd.to_datetime(parts[days.isna()], format=form, errors="coerce")
            if "%y" in form:  # 65 is 1965, and 25 is 2025.
                found = found.mask(found.dt.year >= 2050, found - pd.DateOffset(years=100))
            days = days.fillna(found[found.dt.year.between(1000, 9998)])
    return days


def _in_order(parts: pd.Series, written: pd.Series, order: str | None, name: str) -> pd.Series:
    """Dates that begin with the day or the month. One such as 13/01/2025 settles it for all."""
    day, month = (_parsed(parts, (f"{start} %Y", f"{start} %y")) for start in ("%d %m", "%m %d"))
    year = _parsed(parts, ("%y %m %d",))
    if order is not None:
        return dict(zip(ORDERS, (day, month, year), strict=True))[order]
    fitting = {name: days for name, days in zip(ORDERS, (day, month, year), strict=True) if not days.hasnans}
    spans = {name: days.max() - days.min() for name, days in fitting.items()}
    # 25-01-13 and 25-01-14 are two days if the year is first, and a year apart if it is last.
    if len(parts) and ORDERS[2] in spans and all(spans[ORDERS[2]] < span for span in [*spans.values()][:-1]):
        raise AmbiguousInput(
            f"Column {name!r} has dates such as {written[parts.index[0]]!r}. Which part is first?",
            "dates",
            fitting,
        )
    if day.count() != month.count():
        return day if day.count() > month.count() else month
    differ = written[parts.index[(day != month) & day.notna()]]
    if differ.empty or differ.str.contains(".", regex=False).all():
        return day
    raise AmbiguousInput(
        f"Column {name!r} has dates such as {differ.iloc[0]!r}. Is the day or the month first?",
        "dates",
        ORDERS[:2],
    )
