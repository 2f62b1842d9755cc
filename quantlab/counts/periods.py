"""Groups that are periods of time: their order, their spacing, and their names as people write them."""

import calendar
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

_NUMBERED = (
    ("week", r"(?P<year>\d{4})[-_ /]?(?:w|wk|week|kw|cw)[-_ ]?(?P<part>\d\d?)"),
    ("week", r"(?:w|wk|week|kw|cw)[-_ ]?(?P<part>\d\d?)(?:[-_ /,]+(?P<year>\d{4}))?"),
    ("quarter", r"(?:fy ?)?(?P<year>\d{4})[-_ /]?q(?P<part>[1-4])"),
    ("quarter", r"q(?P<part>[1-4])[-_ /,']+(?:fy ?)?(?P<year>\d{4}|\d\d)"),
    ("half-year", r"(?P<year>\d{4})[-_ /]?h(?P<part>[12])"),
    ("month", r"(?P<year>\d{4})[-_ ]?m(?P<part>\d\d?)"),
)
_UNITS = ("week", "month", "quarter", "year", "day", "hour", "wave", "period")
_IN_A_YEAR = {"half-year": 2, "quarter": 4, "month": 12, "week": 52.1775}
_MONTHS = {
    name.casefold(): at
    for names in (calendar.month_abbr, calendar.month_name)
    for at, name in enumerate(names)
    if at
} | {"sept": 9}
_ISO = r"(\d{4}-\d\d(?:-\d\d)?)(?:[ T]00:00:00(?:Z|[-+]\d\d:\d\d)?|/\d{4}-\d\d-\d\d)?"
"""A day or a month. It may have midnight after it, or the last day of its week, as pandas writes one."""
_LIKE_A_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"


class Periods(NamedTuple):
    """Groups from the earliest to the latest."""

    titles: dict[str, str]
    """Each group's name, and what to call it."""
    unit: str
    steps: list[int]
    """How many units each lies after the first, so that gaps show."""
    dates: list[str] | None = None
    """Each one's day, where the names are dates."""

    def places(self, names: pd.Index | pd.Series) -> np.ndarray:
        """Where each of `names` stands in time, or −1."""
        return np.asarray(pd.Index(list(self.titles)).get_indexer([str(name) for name in names]))


def periods_of(names: pd.Index, column: str = "") -> Periods | None:
    """The groups in time order, if they are periods. Bare numbers are, in a `column` named as a unit of time.

    >>> found = periods_of(pd.Index(["2024-04-01", "2023-12-01", "2024-01-01"]))
    >>> list(found.titles.values()), found.steps
    (['Dec 2023', 'Jan 2024', 'Apr 2024'], [0, 1, 4])
    >>> periods_of(pd.Index(["2015-W10", "2015-W9", "2014-W52"])).steps, periods_of(pd.Index([10, 9]), "store")
    ([0, 9, 10], None)
    """
    if names.nlevels > 1 or names.empty:
        return None
    if re.fullmatch(_ISO, str(names[0])) and (found := _of_dates([str(name) for name in names])):
        return found
    named = next((unit for unit in _UNITS if unit in re.split(r"[^a-z]+", column.casefold())), None)
    bare = [(named, r"(?:(?P<year>\d{4})[-_ /])?(?P<part>\d+)(?:\.0)?")] if named else []
    quarters = [(named, r"q(?P<part>[1-4])")] if named == "quarter" else []
    for unit, pattern in (*_NUMBERED, *bare, *quarters):
        if all(re.fullmatch(pattern, str(name), re.I) for name in names):
            return _in_order({str(name): _step(pattern, str(name), unit) for name in names}, unit)
    return _of_month_names(names, with_years=named in ("month", "period"))


def _in_order(steps: Mapping[str, float], unit: str) -> Periods:
    order = sorted(steps, key=steps.__getitem__)
    return Periods(
        {name: name for name in order}, unit, [round(steps[name] - steps[order[0]]) for name in order]
    )


def _step(pattern: str, text: str, unit: str) -> float:
    match = re.fullmatch(pattern, text, re.I)
    assert match is not None
    year = int(match.groupdict().get("year") or 0)
    if unit == "week" and 1000 < year < 9999:
        return pd.Timestamp.fromisocalendar(year, 1, 1).toordinal() / 7 + int(match["part"])
    return year * _IN_A_YEAR.get(unit, 366) + int(match["part"])


def _of_month_names(names: pd.Index, *, with_years: bool) -> Periods | None:
    """Such as Nov, or `with_years` Nov-23. With no year, an unbroken run of months may pass New Year."""
    year = r"(?:[-_ /,']+(?P<year>\d{4}" + (r"|\d\d" if with_years else "") + "))?"
    pattern, places = re.compile(rf"({'|'.join(_MONTHS)}){year}"), {}
    for name in map(str, names):
        if (found := pattern.fullmatch(name.casefold())) is None:
            return None
        places[name] = found["year"] or "", _MONTHS[found[1]]
    if len({len(year) for year, _ in places.values()}) > 1:
        return None
    months = {month for year, month in places.values() if not year}
    starts = [month for month in months if (month - 2) % 12 + 1 not in months]
    first = starts[0] if len(starts) == 1 and len(months) > 2 else 1
    return _in_order(
        {name: 12 * int(year or 0) + (month - first) % 12 for name, (year, month) in places.items()}, "month"
    )


def _as_dates(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts.str.extract(f"^{_ISO}$")[0], format="ISO8601", errors="coerce")


def _of_dates(texts: list[str]) -> Periods | None:
    dates = _as_dates(pd.Series(texts)).sort_values()
    if dates.hasnans or not dates.is_unique:
        return None
    unit = spacing(pd.Index(dates))
    named = {"year": "%Y", "month": "%b %Y", "quarter": "%Y Q%q"}
    periods = dates.dt.to_period(unit[0].upper())
    days = dates.dt.strftime("%Y-%m-%d")
    shown = periods.dt.strftime(named[unit]) if unit in named else days
    steps = periods.array.asi8 - periods.array.asi8[0]
    return Periods({texts[at]: title for at, title in shown.items()}, unit, steps.tolist(), days.tolist())


def spacing(days: pd.Index) -> str:
    """What to call dates that were not grouped: the longest period that all of them begin, or all end."""
    dates = pd.to_datetime(days)
    for unit, least in (("year", 2), ("quarter", 3), ("month", 2)):
        if len(dates) >= least and any(getattr(dates, f"is_{unit}_{end}").all() for end in ("start", "end")):
            return unit
    return "week" if len(dates) > 1 and dates.day_of_week.nunique() == 1 else "day"


def first_without_a_date(names: pd.Index) -> int | None:
    """Among names of which most are written as dates, the place of the first that is none."""
    if names.nlevels > 1 or not any(
        re.match(_LIKE_A_DATE, str(name)) for name in names[:: len(names) // 5 + 1]
    ):
        return None
    texts = pd.Series([str(name) for name in names])
    is_date = _as_dates(texts).notna()
    is_date = is_date if is_date.mean() > 0.5 else texts.str.fullmatch(_LIKE_A_DATE)
    return int(is_date.argmin()) if 0.5 < is_date.mean() < 1 else None
