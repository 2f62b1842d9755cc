"""Figures of simulated rollups, and of the user's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.plots import style
from quantlab.plots.estimate_figures import IntervalRow, side_by_side

_LOOKS = {
    "truth": style.TRUTH,
    "raw": style.RAW,
    "independent": style.CORRECTED,
    "clustered": style.OTHERS[1],
}
_NAMES = {
    "truth": "True",
    "raw": "Raw",
    "independent": "Independent formula",
    "clustered": "Clustered formula",
}
_LENGTH = {"title": {"text": "Paragraphs in a company (N)"}}
_BIAS = {"title": {"text": "Bias (points)"}, "tickformat": "+.3~r", "hoverformat": "+.3~r"}


def _pair(name: str, look: style.Look, x: Any, expected: Any, simulated: Any) -> list[dict[str, Any]]:
    """A closed form as a line, with the simulation on top as markers."""
    shared = {"x": np.asarray(x), "name": name, "legendgroup": name}
    return [
        shared | {"y": np.asarray(expected), "mode": "lines", "line": look.line(), "showlegend": False},
        shared | {"y": np.asarray(simulated), "mode": "markers", "marker": look.marker(8)},
    ]


def lengths(table: pd.DataFrame) -> go.Figure:
    """How many companies have each length."""
    seen = table["seen companies"].where(table["seen companies"] > 0)
    traces = _pair("Companies", style.OTHERS[5], table["length"], table["companies"], seen)
    return style.figure(
        traces,
        xaxis=_LENGTH,
        yaxis={"title": {"text": "Companies"}, "type": "log", "dtick": 1},
        showlegend=False,
    )


def chances(table: pd.DataFrame) -> go.Figure:
    """The chance of being flagged, and of being positive, against the length."""
    traces = [
        *_pair("Truly positive", style.TRUTH, table["length"], table["positive"], table["seen positive"]),
        *_pair("Flagged", style.RAW, table["length"], table["flagged"], table["seen flagged"]),
    ]
    return style.figure(
        traces, xaxis=_LENGTH, yaxis=style.share_axis("Share of companies", rangemode="tozero")
    )


def runs(table: pd.DataFrame, expected: tuple[float, ...]) -> go.Figure:
    """Each run's three shares, over their closed forms."""
    spread, traces = np.linspace(-0.3, 0.3, len(table)), []
    for row, (column, mean) in enumerate(zip(table, expected, strict=True)):
        look, shared = _LOOKS[column], {"name": _NAMES[column], "hovertemplate": "%{x:.3~p}"}
        traces += [
            style.marks(table[column].to_numpy(), spread - row, look.marker(6), opacity=0.6, **shared),
            style.line([mean] * 2, [-0.45 - row, 0.45 - row], {"color": look.colour, "width": 4}, **shared),
        ]
    names = {
        "tickvals": [0, -1, -2],
        "ticktext": [_NAMES[column] for column in table],
        "zeroline": False,
        "showgrid": False,
    }
    return style.figure(
        traces, xaxis=style.share_axis("Share of companies", showgrid=True), yaxis=names, showlegend=False
    )


def skew(table: pd.DataFrame) -> go.Figure:
    """The raw bias against precision − recall, for each prevalence."""
    traces = []
    for look, (prevalence, rows) in zip(style.OTHERS, table.groupby("prevalence"), strict=False):
        traces += _pair(
            f"p = {prevalence:.0%}", look, rows["gap"], 100 * rows["bias"], 100 * rows["simulated"]
        )
    return style.figure(traces, height=420, xaxis={"title": {"text": "Precision − recall"}}, yaxis=_BIAS)


def rates(table: pd.DataFrame, tpr: float, fpr: float) -> go.Figure:
    """The raw bias over α and β, with the curve of no bias and the classifier."""
    grid = {"x": table.columns.to_numpy(), "y": table.index.to_numpy(), "z": 100 * table.to_numpy()}
    hover = "α %{x:.3~p}, β %{y:.2~p}: %{z:+.3~r} points<extra></extra>"
    zero = {"coloring": "none", "start": 0, "end": 0, "size": 1}
    traces = [
        grid
        | {
            "type": "heatmap",
            "zsmooth": "best",
            "colorscale": style.DIVERGING,
            "zmid": 0,
            "hovertemplate": hover,
            "colorbar": {"title": {"text": "Bias<br>(points)"}},
        },
        grid
        | {
            "type": "contour",
            "contours": zero,
            "line": style.TRUTH.line(),
            "name": "Zero bias",
            "hoverinfo": "skip",
        },
        {
            "x": [tpr],
            "y": [max(fpr, table.index[0])],
            "mode": "markers",
            "name": "This classifier",
            "marker": style.CORRECTED.marker(14) | {"line": {"color": "white", "width": 2}},
        },
    ]
    yaxis = style.share_axis(
        "False positive rate (β)", type="log", dtick=1, range=np.log10(table.index[[0, -1]])
    )
    return style.figure(
        traces, height=460, xaxis=style.share_axis("True positive rate (α)", range=[0, 1]), yaxis=yaxis
    )


def correlations(table: pd.DataFrame) -> go.Figure:
    """Each method's bias against the correlation."""
    traces = []
    for method, rows in table.groupby("method", sort=False):
        traces += _pair(
            _NAMES[method],
            _LOOKS[method],
            rows["correlation"],
            100 * rows["expected"],
            100 * rows["simulated"],
        )
    return style.figure(
        traces, height=420, xaxis={"title": {"text": "Correlation within a company (ρ)"}}, yaxis=_BIAS
    )


def methods(results: Mapping[str, Rollup], trusted: str, truth: float | None) -> go.Figure:
    """Each method's interval, by its title, with the `trusted` one in colour."""
    lines = [
        IntervalRow.of(result, f"<b>{title}</b>")
        if title == trusted
        else IntervalRow.of(result, title, style.GUIDE)
        for title, result in results.items()
    ]
    return side_by_side(lines, results[trusted], "entities", truth)


def by_length(table: pd.DataFrame) -> go.Figure:
    """The raw share among entities of each length, and the corrected one unless that is only a range or none."""
    names = [
        "–".join(f"{end:,}" for end in dict.fromkeys((row.shortest, row.longest))) + f"<br>({row.entities:,})"
        for row in table.itertuples()
    ]
    series = [("raw", "Raw", style.RAW), ("value", "Corrected", style.CORRECTED)]
    if table["is_range"].any() or table["value"].hasnans:
        lack = "is only a range" if table["is_range"].any() else "has no estimate"
        series = [("raw", f"Raw (the corrected share {lack})", style.RAW)]
    hover = {
        "customdata": table["entities"].to_numpy(),
        "hovertemplate": "%{y:.3~p} of %{customdata:,} entities",
    }
    traces = [
        style.marks(
            names,
            table[column].to_numpy(),
            look.marker(),
            mode="lines+markers",
            line=look.line(),
            name=name,
            **hover,
        )
        for column, name, look in series
    ]
    xaxis = {"title": {"text": "Rows in an entity (number of entities)"}, "type": "category"}
    return style.figure(
        traces, xaxis=xaxis, yaxis=style.share_axis("Share of entities", rangemode="tozero"), showlegend=True
    )
