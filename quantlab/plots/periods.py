"""Groups that are periods of time: their order, and their names as people write them."""

import calendar
import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from quantlab.readers.dates import spacing

_NUMBERED = (
    ("week", r"(?P<year>\d{4})[-_ /]?(?:w|wk|week|kw|cw)[-_ ]?(?P<part>\d\d?)"),
    ("week", r"(?:w|wk|week|kw|cw)[-_ ]?(?P<part>\d\d?)(?:[-_ /,]+(?P<year>\d{4}))?"),
    ("quarter", r"(?:fy ?)?(?P<year>\d{4})[-_ /]?q(?P<part>[1-4])"),
    ("quarter", r"q(?P<part>[1-4])[-_ /,']+(?:fy ?)?(?P<year>\d{4}|\d\d)"),
    ("half-year", r"(?P<year>\d{4})[-_ /]?h(?P<part>[12])"),
    ("month", r"(?P<year>\d{4})[-_ ]?m(?P<part>\d\d?)"),
)
_UNITS = ("week", "month", "quarter", "year", "day", "hour", "wave", "period")
_MONTHS = {
    name.casefold(): at
    for names in (calendar.month_abbr, calendar.month_name)
    for at, name in enumerate(names)
    if at
} | {"sept": 9}


class Timeline(NamedTuple):
    """Groups from the earliest to the latest."""

    titles: dict[str, str]
    """Each group's name, and what to call it."""
    unit: str
    dates: list[str] | None = None
    """Each one's first day, where the names are dates."""


def timeline(names: Iterable[object], column: str = "") -> Timeline | None:
    """The groups in time order, if they are periods. Bare numbers are, in a `column` named as a unit of time.

    >>> timeline(["2024-02-01", "2024-01-01"]).titles
    {'2024-01-01': 'Jan 2024', '2024-02-01': 'Feb 2024'}
    >>> list(timeline(["2015-W10", "2015-W9", "2014-W52"]).titles), timeline(["10", "9"], "store")
    (['2014-W52', '2015-W9', '2015-W10'], None)
    """
    texts = [str(name) for name in names]
    if len(texts) < 2:
        return None
    if found := _of_dates(texts):
        return found
    unit_named = next((unit for unit in _UNITS if unit in re.split(r"[^a-z]+", column.casefold())), None)
    bare = [(unit_named, r"(?P<year>\d{4}[-_ /])?(?P<part>\d+)(?:\.0)?")] if unit_named else []
    quarters = [(unit_named, r"q(?P<part>[1-4])")] if unit_named == "quarter" else []
    for unit, pattern in (*_NUMBERED, *bare, *quarters):
        if all(re.fullmatch(pattern, text, re.I) for text in texts):
            return Timeline(
                {text: text for text in sorted(texts, key=lambda text: _place(pattern, text))}, unit
            )
    return _of_month_names(texts, with_years=unit_named in ("month", "period"))


def _of_month_names(texts: list[str], *, with_years: bool) -> Timeline | None:
    """Such as Nov, or `with_years` Nov-23. With no year, an unbroken run of months may pass New Year."""
    year = r"(?:[-_ /,']+(?P<year>\d{4}" + (r"|\d\d" if with_years else "") + "))?"
    found = {text: re.fullmatch(rf"({'|'.join(_MONTHS)}){year}", text.casefold()) for text in texts}
    places = {text: (each["year"] or "", _MONTHS[each[1]]) for text, each in found.items() if each}
    if len(places) < len(texts) or len({len(year) for year, _ in places.values()}) > 1:
        return None
    months = {month for year, month in places.values() if not year}
    starts = [month for month in months if (month - 2) % 12 + 1 not in months]
    first = starts[0] if len(starts) == 1 and len(months) > 2 else 1
    order = sorted(texts, key=lambda text: (places[text][0], (places[text][1] - first) % 12))
    return Timeline({text: text for text in order}, "month")


def _place(pattern: str, text: str) -> tuple[str, int]:
    match = re.fullmatch(pattern, text, re.I)
    assert match is not None
    return match.groupdict().get("year") or "", int(match["part"])


def _of_dates(texts: list[str]) -> Timeline | None:
    days = pd.Series(texts).str.removesuffix(" 00:00:00")
    dates = pd.to_datetime(days, format="%Y-%m-%d", errors="coerce").sort_values()
    if dates.hasnans:
        return None
    unit = spacing(pd.Index(dates))
    named = {"year": "%Y", "month": "%b %Y", "quarter": "%Y Q%q"}
    shown = dates.dt.to_period("D").dt.strftime(named.get(unit, "%Y-%m-%d"))
    titles = {texts[at]: title for at, title in shown.items()}
    return Timeline(titles, unit, dates.dt.strftime("%Y-%m-%d").tolist())
