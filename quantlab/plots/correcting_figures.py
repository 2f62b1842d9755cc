"""The report's figures of the four ways to count. With `runs`, so many simulated studies are laid over the formulas."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
import scipy

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.plots import style
from quantlab.plots.style import Part
from quantlab.plots.surface_figures import NAMES
from quantlab.simulation import correcting
from quantlab.simulation.correcting import Case
from quantlab.theory import ESTIMATORS, Estimator

WAYS: dict[Estimator, str] = {
    "raw": "Raw count",
    "labels": "Labels alone",
    "predictive-values": "Predictive values",
    "error-rates": "Error rates",
}
PARAMETERS = NAMES | {
    "labels": "Labelled rows",
    "n": "Rows counted (n)",
    "labelled_prevalence": "The labels' true share",
}

LOOKS = dict(zip(ESTIMATORS, (style.RAW, style.OTHERS[5], style.CORRECTED, style.OTHERS[3]), strict=True))
_SQUARED = 1e4
"""From a squared share to points²."""
_ROUGH = "Formula may be 10% off"
_HATCH = {"shape": "/", "fgcolor": "#888888", "bgcolor": "rgba(0,0,0,0)", "size": 7, "solidity": 0.12}
_SIMULATED = {"symbol": "circle", "size": 8, "color": "white", "line": {"color": "black", "width": 1.5}}
_STILL = {"fixedrange": True, "zeroline": False, "showgrid": False}


def _figure(traces: list[Part], **layout: Any) -> go.Figure:
    named = set()
    for trace in traces:
        trace["showlegend"] = "name" in trace and trace["name"] not in named
        named.add(trace.get("name"))
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}
    legend |= {"itemclick": False, "itemdoubleclick": False}
    return style.figure(traces, legend=legend, margin={"l": 55, "r": 10, "t": 30, "b": 45}, **layout)


def _stacked(x: FloatArray, bias: FloatArray, variance: FloatArray, top: float) -> list[Part]:
    """Bias² with the variance on top of it, in points²."""
    parts = (
        ("Bias²", bias**2, style.BIAS, "tozeroy"),
        ("Variance", bias**2 + variance, style.VARIANCE, "tonexty"),
    )
    return [
        {
            "x": x,
            "y": np.fmin(_SQUARED * height, 3 * top),
            "name": name,
            "mode": "lines",
            "line": {"color": look.colour, "width": 2},
            "fill": fill,
            "fillcolor": look.fill(0.65),
            "hoverinfo": "skip",
        }
        for name, height, look, fill in parts
    ]


def _simulated(x: FloatArray, errors: FloatArray) -> Part:
    return {
        "x": x,
        "y": _SQUARED * errors**2,
        "customdata": 100 * errors,
        "name": "Simulated",
        "mode": "markers",
        "marker": _SIMULATED,
        "hovertemplate": "At %{x}: off by %{customdata:.3r} points",
    }


def _note(text: str, x: float, y: float, **more: Any) -> Part:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": 15}} | more


def against_labels(case: Case, runs: int = 0) -> go.Figure:
    """A panel for each way: its bias² and variance as labels are added, against the raw count's MSE."""
    sizes = np.geomspace(*correcting.span(case, "labels"), 80)
    swept = replace(case, labels=sizes)
    tried, errors = correcting.simulated_by_labels(case, runs) if runs else (sizes, {})
    raw, *others = (_SQUARED * float(case.error(way)) ** 2 for way in ESTIMATORS)
    top = max(2.2 * raw, 1.5 * min(*others, _SQUARED), 1e-6)
    traces: list[Part] = []
    layout: Part = {"annotations": []}
    for i, way in enumerate(ESTIMATORS):
        (row, column), suffix = divmod(i, 2), str(i + 1) if i else ""
        drawn = _stacked(sizes, swept.bias(way), swept.variance(way), top) + _marks(
            swept, case, way, raw, top
        )
        if runs:
            drawn.append(_simulated(tried, errors[way]))
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in drawn]
        layout[f"xaxis{suffix}"] = _STILL | {
            "type": "log",
            "range": np.log10(sizes[[0, -1]]),
            "dtick": 1,
            "tickformat": "~s",
            "domain": [0.53 * column, 0.47 + 0.53 * column],
            "anchor": f"y{suffix}",
            "title": {"text": "Labelled rows" if row else ""},
        }
        layout[f"yaxis{suffix}"] = _STILL | {
            "range": [0, top],
            "domain": [0.54 - 0.54 * row, 0.9 - 0.54 * row],
            "anchor": f"x{suffix}",
            "showgrid": True,
            "nticks": 4,
            "showticklabels": not column,
            "title": {"text": "" if column else "MSE, points²"},
        }
        error = float(case.error(way))
        outcome = "has no answer" if np.isinf(error) else f"off by {words.points(error)}"
        corner = {
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix} domain",
            "xanchor": "left",
            "yanchor": "bottom",
        }
        layout["annotations"].append(_note(f"<b>{WAYS[way]}</b><br>{outcome}", 0, 1, align="left", **corner))
    return _figure(traces, height=470, **layout)


def _marks(swept: Case, case: Case, way: Estimator, raw: float, top: float) -> list[Part]:
    """The raw count's level, the user's own number of labels, and where the formula is rough."""
    sizes = swept.labels
    marks: list[Part] = [
        style.line(sizes[[0, -1]], [raw] * 2, style.RAW.line(2), name="Raw MSE"),
        style.line([case.labels] * 2, [0, top], style.GUIDE.line(2), name="Your labels"),
    ]
    if way != "raw" and sizes[0] < (fewest := correcting.labels_to_pay(case, way)) < sizes[-1]:
        crossing = {
            "x": [fewest],
            "y": [raw],
            "text": [f" pays from {fewest:,.0f}"],
            "marker": style.RAW.marker(10),
        }
        side = "top right" if fewest < 200 else "top left"
        marks.append(crossing | {"mode": "markers+text", "textposition": side, "textfont": {"size": 14}})
    if len(rough := sizes[correcting.is_rough(swept, way)]):
        corners = {"x": rough[[0, 0, -1, -1]], "y": [0, top, top, 0]}
        marks.append(corners | {"name": _ROUGH, "mode": "none", "fill": "toself", "fillpattern": _HATCH})
    return [mark | {"hoverinfo": "skip"} for mark in marks]


def winners(case: Case, x: str, y: str, runs: int = 0) -> go.Figure:
    """The way with the least error over two parameters. It is paler where that way's formula is rough."""
    across, up = correcting.steps(case, x, 90), correcting.steps(case, y, 90)
    swept = replace(case, **{x: across, y: up[:, None]})
    best = correcting.winner(swept)
    rough = np.choose(best, [correcting.is_rough(swept, way) for way in ESTIMATORS])
    colours = [look.fill(opacity) for look in LOOKS.values() for opacity in (0.75, 0.35)]
    traces: list[Part] = [
        {
            "type": "heatmap",
            "x": across,
            "y": up,
            "z": (2 * best + rough).astype(np.int8),
            "zmin": 0,
            "zmax": len(colours) - 1,
            "colorscale": colours,
            "showscale": False,
            "hoverinfo": "skip",
        }
    ]
    traces += [
        {"x": [None], "y": [None], "name": WAYS[way], "mode": "markers", "marker": look.marker(12)}
        for way, look in LOOKS.items()
    ]
    if runs:
        traces += _simulated_winners(case, x, y, runs)
    own = vars(case) | {"labelled_prevalence": case.labelled_share}
    marker = {"color": "black", "symbol": "star", "size": 20, "line": {"color": "white", "width": 1.5}}
    traces.append({"x": [own[x]], "y": [own[y]], "name": "Your case", "mode": "markers", "marker": marker})
    (xaxis, xs), (yaxis, ys) = _axis(x, across), _axis(y, up)
    notes = []
    for i, way in enumerate(ESTIMATORS):
        room = scipy.ndimage.distance_transform_edt(np.pad(best == i, 1), sampling=(3, 1))[1:-1, 1:-1]
        if room.max() >= 12:
            row, column = np.unravel_index(room.argmax(), room.shape)
            notes.append(_note(f"<b>{WAYS[way].replace(' ', '<br>')}</b>", float(xs[column]), float(ys[row])))
    return _figure(traces, height=440, xaxis=xaxis, yaxis=yaxis, annotations=notes)


def _simulated_winners(case: Case, x: str, y: str, runs: int) -> list[Part]:
    xs, ys, best = correcting.simulated_winners(case, x, y, runs)
    return [
        {
            "x": xs[best == i],
            "y": ys[best == i],
            "mode": "markers",
            "marker": look.marker(10) | {"line": {"color": "white", "width": 1}},
            "hovertemplate": f"Simulated: {WAYS[way].lower()}<extra></extra>",
        }
        for i, (way, look) in enumerate(LOOKS.items())
    ]


def _axis(name: str, steps: FloatArray) -> tuple[Part, FloatArray]:
    """An axis, and its steps as an annotation's coordinates."""
    axis = {
        "title": {"text": PARAMETERS[name]},
        "tickformat": "~s" if name in ("labels", "n") else style.SHARE_FORMAT,
    }
    if name not in ("labels", "n"):
        return _STILL | axis | {"range": [0, 1]}, steps
    return _STILL | axis | {"type": "log", "dtick": 1, "range": np.log10(steps[[0, -1]])}, np.log10(steps)


def blend(case: Case, way: Estimator, runs: int = 0) -> go.Figure:
    """Bias² and variance as the estimate moves from the raw count to a correction."""
    weights, best = np.linspace(0, 1, 101), correcting.best_blend(case, way)
    bias, variance = correcting.blend(case, way, weights)
    top = 1.15 * _SQUARED * float((bias**2 + variance).max()) or 1
    parts = (("Bias²", bias**2, style.BIAS, 3), ("Variance", variance, style.VARIANCE, 3))
    traces: list[Part] = [
        {"x": weights, "y": _SQUARED * height, "name": name, "mode": "lines", "line": look.line(width)}
        for name, height, look, width in (
            *parts,
            ("MSE", bias**2 + variance, replace(style.RAW, dash="solid"), 5),
        )
    ]
    least = _SQUARED * correcting.blend_error(case, way, best) ** 2
    traces.append(style.marks([best], [least], style.CORRECTED.marker(16)))
    if runs:
        tried, errors = correcting.simulated_blends(case, way, runs)
        traces.append(_simulated(tried, errors) | {"cliponaxis": False})
        top = max(top, 1.1 * _SQUARED * float(errors.max()) ** 2)
    ends = {"tickvals": [0, 0.25, 0.5, 0.75, 1], "ticktext": ["0% (raw)", "25%", "50%", "75%", "100%"]}
    side = "left" if best < 0.2 else "right" if best > 0.8 else "center"
    return _figure(
        traces,
        height=440,
        xaxis=_STILL | style.share_axis("Weight of the correction (λ)", range=[-0.03, 1.06], **ends),
        yaxis=_STILL
        | {"title": {"text": "Points²"}, "range": [0, top], "showgrid": True, "hoverformat": ".3r"},
        annotations=[_note(f"<b>Least error: {best:.0%}</b>", best, least, yshift=28, xanchor=side)],
    )
