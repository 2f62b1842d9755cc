"""The raw share beside the corrected one, or beside several methods' answers."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.intervals import share_interval
from quantlab.plots import dot_plots, style
from quantlab.results.value_types import Difference, Estimate, shown


class IntervalRow(NamedTuple):
    """A value on its interval."""

    name: str
    look: style.Look
    value: float
    low: float
    high: float
    is_range: bool = False

    @classmethod
    def of(
        cls, result: Estimate | Difference, name: str = "Corrected", look: style.Look = style.CORRECTED
    ) -> "IntervalRow":
        return cls(
            name, look, result.value, result.low, result.high, isinstance(result, Rollup) and result.is_range
        )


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
    shapes = (
        []
        if truth is None
        else [style.upright(truth, style.TRUTH.line(), f"True share of these rows, {words.percent(truth)}")]
    )
    axis = style.share_axis(f"Share of {of} that are positive", showgrid=True, rangemode="nonnegative")
    return _two_lines(result, IntervalRow("Raw", style.RAW, raw, low, high), xaxis=axis, shapes=shapes)


def mean_rating(result: Estimate) -> go.Figure:
    """The corrected mean with its interval on the ratings' scale, and the judge's own mean if it lies there."""
    low, high = result.bounds or (0, 1)
    raw = result.raw if low <= result.raw <= high else math.nan
    axis = {"title": {"text": "Mean rating"}, "range": [low, high], "showgrid": True, "zeroline": False}
    return _two_lines(result, IntervalRow("Judge", style.RAW, raw, raw, raw), xaxis=axis)


def difference(result: Difference) -> go.Figure:
    """The corrected difference with its interval and the raw one, against the line of no difference."""
    scale, unit = (100, "percentage points") if result.bounds is None else (1, "the ratings' units")
    first, second = map(style.text, result.groups or ("The first", "the second"))
    return _two_lines(
        result,
        IntervalRow("Raw", style.RAW, result.raw, result.raw, result.raw),
        scale=scale,
        xaxis={"title": {"text": f"{first} less {second}, in {unit}"}, "zeroline": False},
        shapes=[style.upright(0, style.GUIDE.line(2))],
    )


def side_by_side(
    lines: Sequence[IntervalRow], first: Estimate, of: str, truth: float | None = None
) -> go.Figure:
    """Several methods' answers to the question that `first` answers, against the raw share."""
    shapes = [style.upright(first.raw, style.RAW.line(), f"Raw share, {words.percent(first.raw)}")]
    if truth is not None:
        shapes.append(style.upright(truth, style.TRUTH.line(), "True, from the target's own labels"))
    title = f"Share of {of} that are positive, with its {words.level(first.confidence_level)} interval"
    axis = style.share_axis(title, showgrid=True, rangemode="nonnegative")
    height = 140 + 54 * len(lines)
    return _lines(
        lines[::-1], words.percent, height=height, xaxis=axis, shapes=shapes, meta={"least_width": 480}
    )


def _two_lines(result: Estimate | Difference, raw: IntervalRow, **layout: Any) -> go.Figure:
    lines = [IntervalRow.of(result), *([] if math.isnan(raw.value) else [raw])]
    return _lines(lines, partial(shown, result), height=260, **layout)


def _lines(
    lines: Sequence[IntervalRow], unit: Callable[[float], str], scale: float = 1, **layout: Any
) -> go.Figure:
    """From the bottom up. A range has its limits written on it and no dot, and no estimate has only those words."""
    traces, drawn = [], [each for each in lines if not math.isnan(each.value)] or lines
    centre = (min(each.low for each in drawn) + max(each.high for each in drawn)) / 2
    for name, look, value, low, high, is_range in lines:
        limits, marker = f"{unit(low)} to {unit(high)}", look.marker(18)
        if math.isnan(value):
            traces.append(dot_plots.words_at([scale * centre], [name], [dot_plots.NO_ESTIMATE]))
            continue
        at, text, hover = value, unit(value), unit(value) + ("" if low == high else f" ({limits})")
        if is_range:
            at, text, hover, marker = (
                (low + high) / 2,
                limits,
                f"only a range, {limits}",
                marker | {"opacity": 0},
            )
        written = {
            "mode": "markers+text",
            "text": [text],
            "textposition": "top center",
            "textfont": {"size": 16},
        }
        traces += [
            dot_plots.bars([scale * low], [scale * high], [0], look, 12) | {"y": [name, name, None]},
            style.marks(
                [scale * at], [name], marker, **written, hovertemplate=f"{name}: {hover}<extra></extra>"
            ),
        ]
    return style.figure(
        [each | {"showlegend": False} for each in traces],
        yaxis={"range": [-0.6, len(lines) - 0.3], "fixedrange": True},
        showlegend=any(shape["showlegend"] for shape in layout.get("shapes", ())),
        **layout,
    )
