"""A share over time, with its curve, its alarms and a reference series."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab.counts.periods import Periods
from quantlab.plots import group_figures, style

_ALARMS = {
    "changed": ("The share has changed", style.BIAS),
    "drifted": ("The classifier has changed", style.VARIANCE),
}


def alarm_marks(table: pd.DataFrame) -> dict[str, tuple[object, style.Look]]:
    """From the table of `monitor`: by each alarm's name, the period in which it first went off."""
    raised = {name: table["group"][table[name]] for name in _ALARMS}
    return {
        title: (raised[name].iloc[0], look) for name, (title, look) in _ALARMS.items() if len(raised[name])
    }


def series(
    table: pd.DataFrame,
    corrected: pd.DataFrame | None = None,
    marks: Mapping[str, tuple[object, style.Look]] | None = None,
    reference: np.ndarray | None = None,
    name: str = "Smooth curve",
) -> go.Figure:
    """`raw` by period, and any `value` as a line with its band. `reference` has an entry for each of those rows."""
    periods: Periods = table.attrs["periods"]
    is_share, (places, xaxis) = table.attrs.get("bounds") is None, group_figures.time_axis(periods)
    rows, x = group_figures.along_time(table.assign(reference=reference), periods)
    lines = {"mode": "lines+markers" if len(table) <= 120 else "lines", "marker": style.RAW.marker(6)}
    traces = [style.line(x, rows["raw"].to_numpy(float), style.RAW.line(1.5), name="Raw") | lines]
    if "value" in rows:
        traces.insert(0, group_figures.band(x, rows["low"].to_numpy(float), rows["high"].to_numpy(float)))
        traces.append(style.line(x, rows["value"].to_numpy(float), style.CORRECTED.line(3), name=name))
    if corrected is not None:
        at, values = places[periods.places(corrected["group"])], corrected["value"].to_numpy(float)
        traces.append(style.marks(at, values, style.CORRECTED.marker(6), name="Corrected"))
    layout = {
        "yaxis": style.share_axis("Share of rows", rangemode="tozero")
        if is_share
        else {"title": "Mean rating"}
    }
    if reference is not None:
        line = style.line(
            x, rows["reference"].to_numpy(float), style.TRUTH.line(2), name="Reference", yaxis="y2"
        )
        traces.append(line)
        layout["yaxis2"] = {
            "overlaying": "y",
            "side": "right",
            "showgrid": False,
            "zeroline": False,
            "title": "Reference",
        }
    shapes = [
        style.upright(places[periods.places(pd.Index([period]))[0]].item(), look.line(2), title)
        for title, (period, look) in (marks or {}).items()
    ]
    return style.figure(traces, height=420, xaxis=xaxis, shapes=shapes, hovermode="x unified", **layout)


def watched(table: pd.DataFrame) -> go.Figure:
    """The table of `monitor`."""
    return series(table, marks=alarm_marks(table), name="Corrected")
