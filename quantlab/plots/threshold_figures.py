"""Figures of a sweep over thresholds. `marks` is `thresholds.comparison.rivals`."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import theory
from quantlab.analyses.thresholds.comparison import BEST, F1, TODAY
from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.plots import style
from quantlab.plots.surface_figures import NAMES, error_lines

_LOOKS = {BEST: style.CORRECTED, TODAY: style.OTHERS[5], F1: style.OTHERS[1]}
_BINS = 40


def _along(point: OperatingPoint) -> tuple[str, dict[str, Any]]:
    """The sweep's column for the horizontal axis, and that axis."""
    if point.threshold is None:
        return "shift", {"title": {"text": "Threshold's shift, in assumed SDs"}}
    cuts = point.sweep["threshold"]
    crowded = cuts.min() > 0 and point.threshold < cuts.max() / 50
    return "threshold", {"title": {"text": "Threshold"}} | ({"type": "log", "dtick": 1} if crowded else {})


def _line(x: Any, y: Any, name: str, look: style.Look, **options: Any) -> dict[str, Any]:
    return style.line(np.asarray(x), np.asarray(y), look.line(), name=name, **options)


def _marks(marks: pd.DataFrame, x: str, y: str, **options: Any) -> list[dict[str, Any]]:
    outline = {"line": {"color": "white", "width": 1}}
    return [
        style.marks([row[x]], [row[y]], _LOOKS[name].marker(15) | outline, name=name, **options)
        for name, row in marks[::-1].iterrows()
    ]


def _band(point: OperatingPoint, x: str) -> list[dict[str, Any]]:
    """The points that are as good as the best, and in grey those that break a floor."""
    near = point.sweep[x][point.sweep["near_best"]]
    spans = [(near.min(), near.max(), style.CORRECTED)] * point.has_advice
    if point.floors.given:
        met, along = point.sweep["meets_floors"].to_numpy(), point.sweep[x].to_numpy()
        runs = np.split(np.arange(len(met)), np.flatnonzero(np.diff(met)) + 1)
        spans += [(along[run[0]], along[run[-1]], style.GUIDE) for run in runs if not met[run[0]]]
    return [
        style.upright(low, {"width": 0}) | {"type": "rect", "x1": high, "fillcolor": look.fill()}
        for low, high, look in spans
    ]


def errors(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """Signed bias above; MSE and its parts below."""
    sweep, (x, axis) = point.sweep, _along(point)
    traces = [
        _line(sweep[x], sweep["bias"], "Bias", style.BIAS, yaxis="y2", showlegend=False),
        *error_lines(*(sweep[name].to_numpy() for name in (x, "bias", "variance", "mse"))),
        *_marks(marks, x, "mse"),
        *_marks(marks, x, "bias", yaxis="y2", showlegend=False),
    ]
    ends = np.log10(
        np.maximum([min(sweep["mse"].min(), marks["variance"].min()) / 5, sweep["mse"].max() * 2], 1e-16)
    )
    return style.figure(
        traces,
        height=480,
        xaxis=axis,
        yaxis={
            "title": {"text": "Squared error"},
            "type": "log",
            "range": ends,
            "domain": [0, 0.6],
            "exponentformat": "power",
            "dtick": 1,
        },
        yaxis2=style.share_axis("Bias", domain=[0.66, 1], zeroline=True, zerolinecolor=style.GUIDE.colour),
        shapes=_band(point, x),
    )


def widths(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """The corrected interval's width."""
    sweep, (x, axis) = point.sweep, _along(point)
    traces = [_line(sweep[x], sweep["width"], "Width", style.CORRECTED), *_marks(marks, x, "width")]
    yaxis = style.share_axis("Width of the corrected 95% interval", rangemode="tozero")
    return style.figure(traces, xaxis=axis, yaxis=yaxis, shapes=_band(point, x))


def precision_recall(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """Each with its limits. The precision is that at the lowest share."""
    sweep, (x, axis) = point.sweep, _along(point)
    traces = _marks(marks, x, "precision")
    for name, look in (("precision", style.RAW), ("recall", style.POSITIVE)):
        outline = (
            np.append(sweep[x], sweep[x][::-1]),
            np.append(sweep[f"{name}_low"], sweep[f"{name}_high"][::-1]),
        )
        limits = style.line(*outline, {"width": 0}, fill="toself", fillcolor=look.fill(), hoverinfo="skip")
        traces = [
            limits | {"showlegend": False},
            _line(sweep[x], sweep[name], name.capitalize(), look),
            *traces,
        ]
    return style.figure(traces, xaxis=axis, yaxis=style.share_axis("", range=[0, 1]), shapes=_band(point, x))


def cost(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """Of one row's errors, in the worst case."""
    sweep, (x, axis) = point.sweep, _along(point)
    traces = [_line(sweep[x], sweep["cost"], "Cost", style.RAW), *_marks(marks, x, "cost")]
    yaxis = {"title": {"text": "Mean cost of a row"}, "rangemode": "tozero"}
    return style.figure(traces, xaxis=axis, yaxis=yaxis, shapes=_band(point, x))


def roc(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """The ROC curve. Unless entities are counted, it lies over the raw count's root MSE in the worst case."""
    sweep, rare = point.sweep, 0 < point.fpr < 0.02
    tpr = np.linspace(0, 1, 61)
    fpr = np.geomspace(min(max(point.fpr / 30, 1e-9), 1e-3), 1, 81) if rare else np.linspace(0, 1, 81)
    worst = np.sqrt(theory.mse(tpr[:, None, None], fpr[:, None], point.prevalence, point.n).max(-1))
    ticks = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.3])
    contours = {
        "type": "contour",
        "x": fpr,
        "y": tpr,
        "z": np.log10(np.maximum(worst, 1e-6)),
        "colorscale": [[0, "#FFFFFF"], [1, "#F2B48A"]],
        "line": {"color": style.RAW.fill(0.5), "width": 0.7},
        "ncontours": 10,
        "colorbar": {
            "title": {"text": "Root MSE"},
            "tickvals": np.log10(ticks),
            "ticktext": [f"{100 * t:g}%" for t in ticks],
            "thickness": 14,
        },
        "hoverinfo": "skip",
    }
    assumed = point.threshold is None
    curve = _line(
        sweep["fpr"], sweep["tpr"], "Assumed ROC curve" if assumed else "ROC curve", style.CORRECTED
    )
    curve["line"]["dash"] = "dash" if assumed else "solid"
    scale = {"type": "log", "range": np.log10(fpr[[0, -1]]), "dtick": 1} if rare else {"range": [0, 1]}
    return style.figure(
        [
            *[contours] * (point.objective != "rollup"),
            _line(fpr, fpr, "Chance", style.GUIDE),
            curve,
            *_marks(marks, "fpr", "tpr"),
        ],
        height=480,
        xaxis=style.share_axis(NAMES["fpr"], **scale),
        yaxis=style.share_axis(NAMES["tpr"], range=[0, 1]),
    )


def scores(point: OperatingPoint, marks: pd.DataFrame) -> go.Figure:
    """Each class's scores, as the fall of its rate from one threshold to the next."""
    sweep, (x, axis) = point.sweep, _along(point)
    cuts, logarithmic = sweep[x].to_numpy(), "type" in axis
    even = (np.geomspace if logarithmic else np.linspace)(cuts[0], cuts[-1], _BINS)
    kept = np.unique(np.searchsorted(cuts, even).clip(max=len(cuts) - 1))
    edges = np.log10(cuts[kept]) if logarithmic else cuts[kept]
    margin = np.ptp(edges) / max(len(edges) - 1, 1) or 0.5
    edges = np.concatenate([[edges[0] - margin], edges, [edges[-1] + margin]])
    traces = []
    for rate, name, look in (
        ("fpr", "Truly negative", style.NEGATIVE),
        ("tpr", "Truly positive", style.POSITIVE),
    ):
        density = -np.diff(sweep[rate].to_numpy()[kept], prepend=1, append=0) / np.diff(edges)
        steps = np.repeat(10**edges if logarithmic else edges, 2)[1:-1], np.repeat(density, 2)
        traces.append(_line(*steps, name, look, fill="tozeroy", fillcolor=look.fill(0.3), hoverinfo="x+name"))
    traces += _marks(marks.assign(floor=0), x, "floor", hoverinfo="x+name")
    yaxis = {"title": {"text": "Density within the class"}, "showticklabels": False}
    return style.figure(traces, xaxis=axis, yaxis=yaxis, shapes=_band(point, x))
