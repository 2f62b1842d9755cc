"""Figures of the raw count's bias and variance."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from quantlab import theory
from quantlab.plots import style
from quantlab.surfaces import Surface

NAMES = {"tpr": "True positive rate (α)", "fpr": "False positive rate (β)", "prevalence": "True share (p)"}
MEASURES = {"bias": "Bias", "variance": "Variance (as its root)", "mse": "MSE (as its root)"}
_TICKS = np.array([0.0001, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5])


def heatmap(surface: Surface, measure: str) -> go.Figure:
    """One measure over a plane, in points. The user's classifier is marked if it lies on that plane."""
    values, (unit, top) = surface.values(measure), surface.colour_scale(measure)
    ticks = np.append(0, _TICKS[(unit <= _TICKS) & (top >= _TICKS)])
    ticks = np.union1d(ticks, -ticks) if measure == "bias" else ticks
    colours = {
        "type": "heatmap",
        "x": surface.steps(surface.x),
        "y": surface.steps(surface.y),
        "z": np.arcsinh(values / unit).astype(np.float32),
        "zmin": np.arcsinh(ticks[0] / unit),
        "zmax": np.arcsinh(ticks[-1] / unit),
        "customdata": (100 * values).astype(np.float32),
        "colorscale": style.RAMPS[measure]["light"],
        "colorbar": {
            "title": {"text": "Points"},
            "tickvals": np.arcsinh(ticks / unit),
            "ticktext": [f"{100 * tick + 0:g}" for tick in ticks],
            "thickness": 14,
        },
        "hovertemplate": f"{NAMES[surface.x]} %{{x}}<br>{NAMES[surface.y]} %{{y}}<br>"
        f"{MEASURES[measure]} %{{customdata:.3~r}} points<extra></extra>",
    }
    curve = dict(zip("xy", surface.zero_bias(), strict=True))
    traces = [
        colours,
        curve | {"name": "No bias", "mode": "lines", "line": style.TRUTH.line(3), "hoverinfo": "skip"},
    ]
    if surface.holds_point:
        traces.append(
            {
                "x": [surface.point[surface.x]],
                "y": [surface.point[surface.y]],
                "name": "Your classifier",
                "mode": "markers",
                "marker": {"color": "black", "size": 15, "line": {"color": "white", "width": 2}},
                "cliponaxis": False,
                "hoverinfo": "name",
            }
        )
    return style.figure(traces, height=480, xaxis=_axis(surface, surface.x), yaxis=_axis(surface, surface.y))


def _axis(surface: Surface, name: str) -> dict[str, Any]:
    ends = surface.steps(name)[[0, -1]]
    scale = {"range": np.log10(ends), "type": "log", "dtick": 1} if ends[0] > 0 else {"range": ends}
    return style.share_axis(NAMES[name], showgrid=False, zeroline=False, **scale)


def error_lines(x: Any, bias: Any, variance: Any, mse: Any) -> list[dict[str, Any]]:
    """MSE and its two parts."""
    parts = (
        ("MSE", mse, style.RAW, 4),
        ("Bias²", bias**2, style.BIAS, 2),
        ("Variance", variance, style.VARIANCE, 2),
    )
    return [
        style.line(x, np.broadcast_to(y, np.shape(x)), look.line(width), name=name)
        for name, y, look, width in parts
    ]


def error_against_n(tpr: float, fpr: float, prevalence: float, n: float) -> go.Figure:
    """The variance falls as rows are added, and the bias stays."""
    rates, sizes = (tpr, fpr, prevalence), np.geomspace(1, max(1e6, 10 * n), 60)
    traces = error_lines(
        sizes, theory.bias(*rates), theory.variance(*rates, sizes), theory.mse(*rates, sizes)
    )
    here = {"x": [n], "y": [float(theory.mse(*rates, n))], "marker": style.RAW.marker(15)}
    traces.append(here | {"type": "scatter", "mode": "markers", "name": "Your n"})
    return style.figure(
        traces,
        xaxis={"title": {"text": "Rows counted (n)"}, "type": "log", "dtick": 1},
        yaxis={"title": {"text": "Squared error"}, "type": "log", "exponentformat": "power", "dtick": 1},
    )
