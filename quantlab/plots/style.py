"""One meaning for each colour, and the layout that all figures share.

The colours come from Okabe and Ito's palette for colour-blind readers and read on light and dark
backgrounds. Each goes with a dash or a symbol, so that colour is never the only cue. Figures set no
background or text colour: the page's theme does.
"""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

Part = dict[str, Any]
"""A trace, a shape or a piece of the layout."""


@dataclass(frozen=True)
class Look:
    """How one kind of thing is drawn."""

    colour: str
    dash: str = "solid"
    symbol: str = "circle"

    def line(self, width: float = 2.5) -> dict[str, Any]:
        return {"color": self.colour, "dash": self.dash, "width": width}

    def marker(self, size: float = 9) -> dict[str, Any]:
        return {"color": self.colour, "symbol": self.symbol, "size": size}

    def fill(self, opacity: float = 0.2) -> str:
        red, green, blue = bytes.fromhex(self.colour[1:])
        return f"rgba({red},{green},{blue},{opacity})"


TRUTH = Look("#009E73", "dot", "diamond")
RAW = Look("#D55E00", "dash", "x")
"""The uncorrected count and its error."""
CORRECTED = Look("#2B8BD0", "solid", "circle")
"""quantlab's answer or recommendation."""
POSITIVE = Look("#CC79A7", "solid", "triangle-up")
NEGATIVE = Look("#8C939D", "dash", "triangle-down")
BIAS = Look("#E69F00", "longdash", "square")
VARIANCE = Look("#8F7EE7", "dashdot", "cross")
GUIDE = Look("#888888", "dot", "circle-open")
"""Reference lines, such as zero, the diagonal and the nominal level."""

OTHERS = (
    Look("#B5892F", "longdash", "square"),
    Look("#A05EB5", "dashdot", "triangle-left"),
    Look("#3FB8C4", "longdashdot", "star"),
    Look("#7F9A2E", "dash", "pentagon"),
    Look("#D9647A", "dot", "hexagram"),
    Look("#7C8BA8", "solid", "triangle-right"),
    Look("#C2733F", "dash", "x"),
    Look("#5F6FD1", "longdash", "cross"),
    Look("#8C6D62", "dot", "hourglass"),
    Look("#4F9E86", "dashdot", "bowtie"),
)
"""For series with no fixed meaning, such as other methods."""

RAMPS = {
    "bias": {
        "light": ["#01596B", "#5DB8C4", "#FAFAF7", "#F9B94E", "#D2660A"],
        "dark": ["#52D0E0", "#14707E", "#1C1C1A", "#9A5A0A", "#F5A623"],
    },
    "variance": {"light": ["#FAFAFD", "#B5A8F2", "#5B43C4"], "dark": ["#1C1C1A", "#5747AD", "#B3A5FF"]},
    "mse": {"light": ["#FFFBF5", "#F9A978", "#C43C0A"], "dark": ["#1C1C1A", "#8F3510", "#FF8347"]},
}
"""Evenly spaced colours for maps, in each theme. Bias is centred on zero: teal counts too few, orange too many."""
DIVERGING = RAMPS["bias"]["light"]

SHARE_FORMAT = ".3~p"
"""For ticks and hovers; rare shares keep their digits."""


def text(name: object) -> str:
    """A user's name for something, made safe for a tick, legend or hover."""
    return html.escape(str(name), quote=False).replace("%{", "%&#123;")


def line(x: Any, y: Any, stroke: Part, **more: Any) -> Part:
    """A trace that joins its points."""
    return {"x": x, "y": y, "mode": "lines", "line": stroke, **more}


def marks(x: Any, y: Any, marker: Part, **more: Any) -> Part:
    """A trace of separate points, which show whole at an axis's end."""
    return {"x": x, "y": y, "mode": "markers", "marker": marker, "cliponaxis": False, **more}


def upright(x: float, stroke: Part, name: str = "") -> Part:
    """A shape: a vertical line through the whole figure, which is in the legend if it has a name."""
    place = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return {"type": "line", **place, "line": stroke, "name": name, "showlegend": bool(name)}


def segments(*corners: Any) -> np.ndarray:
    """One coordinate of many separate lines in one trace, from an array for each of their corners."""
    return np.column_stack(np.broadcast_arrays(*corners, np.nan)).ravel()


def share_axis(title: str, **options: Any) -> dict[str, Any]:
    """An axis in percent."""
    return {"title": {"text": title}, "tickformat": SHARE_FORMAT, "hoverformat": SHARE_FORMAT, **options}


def figure(traces: list[Any], *, height: int = 380, **layout: Any) -> go.Figure:
    """A figure in the shared layout. Traces may be plain dicts, which Plotly builds fastest."""
    shared: dict[str, Any] = {
        "template": "none",
        "height": height,
        "margin": {"l": 60, "r": 20, "t": 40, "b": 50},
        "font": {"size": 14},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 14}},
    }
    layout = shared | layout
    for axis in {"xaxis", "yaxis"} | {name for name in layout if name.startswith(("xaxis", "yaxis"))}:
        layout[axis] = {"automargin": True, "tickfont": {"size": 13}} | layout.get(axis, {})
    return go.Figure(data=traces, layout=layout)
