"""Shares and error rates by group, topic or date."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.spread import ErrorRates
from quantlab.plots import dot_plots, style
from quantlab.plots.periods import Timeline, timeline

NAMED = 40
"""With more groups than this, names go in the hover and not on the axis."""

_RANGE = "%{customdata[1]:.3~p} (%{customdata[2]:.3~p} to %{customdata[3]:.3~p})"


def in_time_order(table: pd.DataFrame, periods: Timeline) -> pd.DataFrame:
    """The table from the earliest period to the latest, with each under its title."""
    ordered = table.set_axis(table["group"].astype(str).to_numpy()).loc[list(periods.titles)]
    return ordered.assign(group=list(periods.titles.values())).reset_index(drop=True)


def _ticks(periods: Timeline) -> dict[str, Any]:
    """Left to itself, Plotly marks days on an axis of a few months, and months on one of a few years."""
    if not periods.dates:
        return {"type": "category", "nticks": 12}
    if periods.unit not in ("month", "year"):
        return {}
    step = math.ceil(len(periods.dates) / 8)
    return {"tickvals": periods.dates[::step], "ticktext": list(periods.titles.values())[::step]}


def shares(
    table: pd.DataFrame, name: str = "group", of: str = "rows", *, column: str = "", title: str = ""
) -> go.Figure:
    """`raw` beside `value`, `low` and `high` for each of `name`, and `truth` if the table has it.

    Periods get a line with a band; anything else is sorted by share. `column` is the user's name for the groups.
    """
    table = dot_plots.with_group(table) if name == "group" else table.assign(group=table[name])
    periods = timeline(table["group"], column)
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
    x: list[Any]
    xaxis: dict[str, Any]
    if periods is None:
        table, x = table.sort_values("value"), list(range(1, len(table) + 1))
        xaxis = {"title": {"text": f"{len(table):,} {name}s, by corrected share"}}
    else:
        table = in_time_order(table, periods)
        x = periods.dates or table["group"].map(style.text).tolist()
        xaxis = {"title": {"text": words.rows(len(table), periods.unit)}, **_ticks(periods)}
    kind, size = "scattergl" if len(table) > 1000 else "scatter", 7 if len(table) <= 200 else 3
    marks = "markers" if periods is None else "lines+markers"
    edge = {"type": "scatter", "x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        edge | {"y": table["low"].to_numpy(), "showlegend": False},
        edge
        | {
            "y": table["high"].to_numpy(),
            "name": "Interval",
            "fill": "tonexty",
            "fillcolor": style.CORRECTED.fill(0.25),
        },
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


def error_rates(rates: ErrorRates, most: int = 60, *, column: str = "") -> go.Figure:
    """α and β with their intervals in the `most` groups that have most labels, over the rates of all together."""
    sizes = rates.table.groupby("group")["rows"].sum().nlargest(most)
    groups = sizes.sort_index().index
    periods = timeline(groups, column)
    titles = periods.titles if periods else {str(group): str(group) for group in groups}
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
    names = {
        "tickvals": np.arange(len(sizes)),
        "ticktext": [dot_plots.short(name) for name in titles.values()],
    }
    xaxis = {"zeroline": False} | (
        names
        if len(sizes) <= NAMED
        else {"showticklabels": False, "title": {"text": f"The {len(sizes)} groups with most labels"}}
    )
    return style.figure(
        traces, height=400, xaxis=xaxis, yaxis=style.share_axis("Share flagged"), shapes=shapes
    )
