"""Shares and error rates by group, topic or date."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.spread import ErrorRates
from quantlab.counts.periods import Periods
from quantlab.plots import dot_plots, style

_NAMED_PERIODS = 4
"""As many as fit on the axis of a phone."""
NAMED = 40
"""With more groups than this, names go in the hover and not on the axis."""

_RANGE = "%{customdata[1]:.3~p} (%{customdata[2]:.3~p} to %{customdata[3]:.3~p})"


def in_time_order(table: pd.DataFrame, periods: Periods) -> pd.DataFrame:
    """The table from the earliest period to the latest, with each under its title."""
    ordered = table.iloc[np.argsort(periods.places(table["group"]))]
    return ordered.assign(group=ordered["group"].map(str).map(periods.titles)).reset_index(drop=True)


def time_axis(periods: Periods) -> tuple[np.ndarray, dict[str, Any]]:
    """Each period's place on the axis, and the axis. Plotly's own ticks would mark days among a few months."""
    x, titles = np.array(periods.dates or periods.steps), list(map(style.text, periods.titles.values()))
    axis: dict[str, Any] = {"title": {"text": words.rows(len(x), periods.unit)}, "zeroline": False}
    if not periods.dates or periods.unit in ("month", "quarter", "year"):
        step = math.ceil(len(x) / _NAMED_PERIODS)
        axis |= {"tickvals": x[::step], "ticktext": titles[::step]}
    return x, axis


def along_time(table: pd.DataFrame, periods: Periods) -> tuple[pd.DataFrame, np.ndarray]:
    """The table in time order with its places on the axis, and an empty row in each gap to break the lines there."""
    at = np.sort(periods.places(table["group"]))
    steps = np.diff(np.array(periods.steps)[at])
    usual = np.quantile(steps, 0.85, method="lower") if len(steps) else 1
    gaps = np.flatnonzero(steps > 1.5 * usual) + 1
    rows = np.insert(np.arange(len(at)), gaps, -1)
    return in_time_order(table, periods).reindex(rows), time_axis(periods)[0][at[np.maximum.accumulate(rows)]]


def shares(table: pd.DataFrame, name: str = "group", of: str = "rows", *, title: str = "") -> go.Figure:
    """`raw` beside `value`, `low` and `high` for each of `name`, and `truth` if the table has it.

    Periods get a line with a band; anything else is sorted by share.
    """
    table = dot_plots.with_group(table) if name == "group" else table.assign(group=table[name])
    periods = table.attrs.get("periods") if name == "group" and len(table) > 1 else None
    axis = style.share_axis(title or f"Share of {of} that are positive", rangemode="nonnegative")
    if bounds := table.attrs.get("bounds"):
        axis = {"title": {"text": "Mean rating"}, "zeroline": False}
        table = table.assign(raw=table["raw"].where(table["raw"].between(*bounds)))
    if periods is None and len(table) <= NAMED:
        table = table.sort_values("value", ascending=False)
        return style.figure(
            dot_plots.raw_and_corrected(table),
            height=150 + 26 * max(len(table), 4),
            xaxis=axis | {"showgrid": True},
            yaxis=dot_plots.names_axis(table["group"]),
        )
    x: Any
    xaxis: dict[str, Any]
    if periods is None:
        table, x = table.sort_values("value"), list(range(1, len(table) + 1))
        xaxis = {"title": {"text": f"{len(table):,} {name}s, by corrected share"}}
    else:
        (table, x), xaxis = along_time(table, periods), time_axis(periods)[1]
    kind, size = "scattergl" if len(table) > 1000 else "scatter", 7 if len(table) <= 200 else 3
    marks = "markers" if periods is None else "lines+markers"
    traces = [
        band(x, table["low"].to_numpy(float), table["high"].to_numpy(float)),
        *(
            {
                "type": kind,
                "x": x,
                "y": values,
                "mode": marks,
                "line": look.line(1.5),
                "marker": look.marker(size),
                **rest,
            }
            for values, look, rest in _series(dot_plots.without_ranges(table))
        ),
    ]
    return style.figure(traces, height=420, xaxis=xaxis, yaxis=axis)


def band(x: Any, low: np.ndarray, high: np.ndarray, look: style.Look = style.CORRECTED) -> style.Part:
    """The area between two lines, in a piece for each run of rows that have limits."""
    runs = np.split(np.arange(len(low)), np.flatnonzero(np.isnan(low)))
    runs = [run[~np.isnan(low[run])] for run in runs]
    xs = [place for run in runs for place in (*np.asarray(x)[[*run, *run[::-1]]].tolist(), None)]
    ys = [limit for run in runs for limit in (*low[run], *high[run[::-1]], None)]
    filled = {"fill": "toself", "fillcolor": look.fill(0.25), "name": "Interval", "hoverinfo": "skip"}
    return style.line(xs, ys, {"width": 1, "color": look.fill(0.25)}, **filled)


def _series(table: pd.DataFrame) -> list[tuple[np.ndarray, style.Look, dict[str, Any]]]:
    """Plotly fills in these hovers itself, since there may be very many."""
    data = table.assign(group=table["group"].map(style.text))[["group", "value", "low", "high", "raw"]]
    template = f"%{{customdata[0]}}<br>Corrected {_RANGE}<br>Raw %{{customdata[4]:.3~p}}<extra></extra>"
    hover = {
        "customdata": data.to_numpy(),
        "hovertemplate": template.replace(".3~p", ".4~g") if table.attrs.get("bounds") else template,
    }
    shown = [
        ("raw", style.RAW, {"name": "Raw", "hoverinfo": "skip"}),
        ("truth", style.TRUTH, {"name": "True", "hoverinfo": "skip"}),
        ("value", style.CORRECTED, {"name": "Corrected", **hover}),
    ]
    return [(table[column].to_numpy(float), look, rest) for column, look, rest in shown if column in table]


def error_rates(rates: ErrorRates, periods: Periods | None = None, most: int = 60) -> go.Figure:
    """α and β with their intervals in the `most` groups that have most labels, over the rates of all together."""
    sizes = rates.table.groupby("group")["rows"].sum().nlargest(most)
    groups = sizes.sort_index().index
    titles = {str(group): str(group) for group in groups}
    titles = {name: title for name, title in periods.titles.items() if name in titles} if periods else titles
    places = pd.Index(list(titles))
    traces, shapes = [], []
    for rate, title, look, shift in dot_plots.RATES:
        rows = rates.table[(rates.table["rate"] == rate) & rates.table["group"].isin(sizes.index)]
        x = places.get_indexer(rows["group"].astype(str)) + shift
        data = rows.assign(group=rows["group"].astype(str).map(titles).map(style.text))[
            ["group", "value", "low", "high", "rows"]
        ]
        ends = style.segments(x, x), style.segments(rows["low"], rows["high"])
        hover = {
            "customdata": data.to_numpy(),
            "hovertemplate": f"%{{customdata[0]}}<br>{_RANGE} of %{{customdata[4]}} rows",
        }
        traces += [
            style.line(*ends, {"color": look.fill(0.55), "width": 2}, hoverinfo="skip", showlegend=False),
            style.marks(x, rows["value"].to_numpy(), look.marker(), name=title, **hover),
        ]
        if len(rows):
            level = {"y0": rates.overall[rate], "y1": rates.overall[rate], "line": look.line(1.5)}
            shapes.append({"type": "line", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", **level})
    step = max(math.ceil(len(sizes) / _NAMED_PERIODS), 1) if periods else 1
    names = {
        "tickvals": np.arange(len(sizes))[::step],
        "ticktext": [dot_plots.short(name) for name in titles.values()][::step],
    }
    xaxis = {"zeroline": False} | (
        names
        if periods or len(sizes) <= NAMED
        else {"showticklabels": False, "title": {"text": f"The {len(sizes)} groups with most labels"}}
    )
    return style.figure(
        traces, height=400, xaxis=xaxis, yaxis=style.share_axis("Share flagged"), shapes=shapes
    )
