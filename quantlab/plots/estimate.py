"""The raw share beside the corrected one."""

from typing import Any

import plotly.graph_objects as go

from quantlab import words
from quantlab.intervals import share_interval
from quantlab.plots import style
from quantlab.results.share import Difference, Estimate, shown

_BAR = {"mode": "lines+markers", "marker": {"opacity": 0}}
"""Plotly leaves room beside markers only, and a bar that touches the edge looks cut off."""


def raw_and_corrected(
    result: Estimate, rows: float | None = None, truth: float | None = None, *, of: str = "rows"
) -> go.Figure:
    """Each with its interval. The raw share's is the usual one for so many `rows`, which trusts the classifier.

    Without `rows`, the raw share is a point.
    """
    usual = (
        [result.raw] * 3 if rows is None else share_interval(result.raw * rows, rows, result.confidence_level)
    )
    traces = []
    for name, (value, low, high), look in (
        ("Corrected", (result.value, result.low, result.high), style.CORRECTED),
        ("Raw", tuple(map(float, usual)), style.RAW),
    ):
        limits = "" if low == high else f" ({words.percent(low)} to {words.percent(high)})"
        hover = f"{name}: {words.percent(value)}{limits}<extra></extra>"
        shared = {"type": "scatter", "hovertemplate": hover, "showlegend": False, "cliponaxis": False}
        traces += [
            shared
            | {
                **_BAR,
                "x": [low, high],
                "y": [name, name],
                "line": {"color": look.fill(0.5), "width": 12},
            },
            shared
            | {"mode": "markers+text", "x": [value], "y": [name], "marker": look.marker(18)}
            | {"text": [words.percent(value)], "textposition": "top center", "textfont": {"size": 16}},
        ]
    shapes = []
    if truth is not None:
        line = {"type": "line", "x0": truth, "x1": truth, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        shapes = [
            line
            | {
                "line": style.TRUTH.line(),
                "showlegend": True,
                "name": f"True share of these rows, {words.percent(truth)}",
            }
        ]
    return style.figure(
        traces,
        height=260,
        xaxis=style.share_axis(f"Share of {of} that are positive", showgrid=True, rangemode="nonnegative"),
        yaxis={"range": [-0.6, 1.7], "fixedrange": True},
        shapes=shapes,
        showlegend=truth is not None,
    )


def mean_rating(result: Estimate) -> go.Figure:
    """The corrected mean with its interval on the ratings' scale, and the judge's own mean."""
    low, high = result.bounds or (0, 1)
    interval = {"x": [result.low, result.high], "y": ["Corrected"] * 2, "mode": "lines", "hoverinfo": "x"}
    traces: list[dict[str, Any]] = [interval | {"line": {"color": style.CORRECTED.fill(0.5), "width": 12}}]
    for name, value, look in (("Corrected", result.value, style.CORRECTED), ("Judge", result.raw, style.RAW)):
        if low <= value <= high:
            point = {
                "x": [value],
                "y": [name],
                "mode": "markers+text",
                "marker": look.marker(18),
                "cliponaxis": False,
            }
            traces.append(
                point | {"text": [shown(result, value)], "textposition": "top center", "hoverinfo": "skip"}
            )
    return style.figure(
        traces,
        height=260,
        xaxis={"title": {"text": "Mean rating"}, "range": [low, high], "showgrid": True, "zeroline": False},
        yaxis={"range": [-0.6, 1.7], "fixedrange": True},
        showlegend=False,
    )


def difference(result: Difference) -> go.Figure:
    """The corrected difference with its interval and the raw one, against the line of no difference."""
    scale, unit = (100, "percentage points") if result.bounds is None else (1, "the ratings' units")
    first, second = map(style.text, result.groups or ("The first", "the second"))
    traces: list[dict[str, Any]] = [
        {
            "x": [scale * result.low, scale * result.high],
            "y": ["Corrected"] * 2,
            **_BAR,
            "line": {"color": style.CORRECTED.fill(0.5), "width": 12},
            "hovertemplate": f"{shown(result, result.low)} to {shown(result, result.high)}<extra></extra>",
        }
    ]
    for name, value, look in (("Corrected", result.value, style.CORRECTED), ("Raw", result.raw, style.RAW)):
        point = {"x": [scale * value], "y": [name], "marker": look.marker(18), "cliponaxis": False}
        label = {"text": [shown(result, value)], "textposition": "top center", "hoverinfo": "skip"}
        traces.append(point | label | {"mode": "markers+text"})
    zero = {"type": "line", "x0": 0, "x1": 0, "yref": "paper", "y0": 0, "y1": 1, "line": style.GUIDE.line(2)}
    return style.figure(
        traces,
        height=260,
        xaxis={"title": {"text": f"{first} less {second}, in {unit}"}, "zeroline": False},
        yaxis={"range": [-0.6, 1.7], "fixedrange": True},
        shapes=[zero],
        showlegend=False,
    )
