"""The raw share beside the corrected one."""

import math
from typing import Any

import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.rollups.result import Rollup
from quantlab.intervals import share_interval
from quantlab.plots import dot_plots, style
from quantlab.results.share import Difference, Estimate, shown

Line = tuple[str, float, float, float]
"""A name, a value and its limits."""


def raw_and_corrected(
    result: Estimate, rows: float | None = None, truth: float | None = None, *, of: str = "rows"
) -> go.Figure:
    """Each with its interval. The raw share's is the usual one for so many `rows`, which trusts the classifier.

    Without `rows`, the raw share is a point.
    """
    usual = (
        [result.raw] * 3 if rows is None else share_interval(result.raw * rows, rows, result.confidence_level)
    )
    raw, low, high = map(float, usual)
    shapes = []
    if truth is not None:
        name = f"True share of these rows, {words.percent(truth)}"
        shapes = [_upright(truth, style.TRUTH.line()) | {"showlegend": True, "name": name}]
    axis = style.share_axis(f"Share of {of} that are positive", showgrid=True, rangemode="nonnegative")
    return _two_lines(result, ("Raw", raw, low, high), xaxis=axis, shapes=shapes, showlegend=bool(shapes))


def mean_rating(result: Estimate) -> go.Figure:
    """The corrected mean with its interval on the ratings' scale, and the judge's own mean if it lies there."""
    low, high = result.bounds or (0, 1)
    raw = result.raw if low <= result.raw <= high else math.nan
    axis = {"title": {"text": "Mean rating"}, "range": [low, high], "showgrid": True, "zeroline": False}
    return _two_lines(result, ("Judge", raw, raw, raw), xaxis=axis, showlegend=False)


def difference(result: Difference) -> go.Figure:
    """The corrected difference with its interval and the raw one, against the line of no difference."""
    scale, unit = (100, "percentage points") if result.bounds is None else (1, "the ratings' units")
    first, second = map(style.text, result.groups or ("The first", "the second"))
    return _two_lines(
        result,
        ("Raw", result.raw, result.raw, result.raw),
        scale,
        xaxis={"title": {"text": f"{first} less {second}, in {unit}"}, "zeroline": False},
        shapes=[_upright(0, style.GUIDE.line(2))],
        showlegend=False,
    )


def _upright(x: float, line: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": line,
    }


def _two_lines(result: Estimate | Difference, raw: Line, scale: float = 1, **layout: Any) -> go.Figure:
    corrected = ("Corrected", result.value, result.low, result.high)
    traces = []
    for (name, value, low, high), look in ((corrected, style.CORRECTED), (raw, style.RAW)):
        if math.isnan(value) and name != "Corrected":
            continue
        bar = dot_plots.bars([scale * low], [scale * high], [0], look, 12) | {"y": [name, name, None]}
        limits = "" if low == high else f" ({shown(result, low)} to {shown(result, high)})"
        point: dict[str, Any] = {"x": [scale * value], "mode": "markers+text", "text": [shown(result, value)]}
        if math.isnan(value):
            bar["line"] = {"width": 0}
            point = {"x": [scale * (low + high) / 2], "mode": "text", "text": ["No estimate"]}
        elif name == "Corrected" and isinstance(result, Rollup) and result.is_range:
            point = {"x": [(low + high) / 2], "mode": "text", "text": [limits.strip(" ()")]}
            limits = ""
        point |= {
            "y": [name],
            "marker": look.marker(18),
            "textposition": "top center",
            "textfont": {"size": 16},
        }
        point |= {"hovertemplate": f"{name}: %{{text}}{limits}<extra></extra>", "cliponaxis": False}
        traces += [each | {"showlegend": False} for each in (bar, point)]
    return style.figure(traces, height=260, yaxis={"range": [-0.6, 1.7], "fixedrange": True}, **layout)
