"""Methods side by side: their estimates, and their record in experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.methods.registry import METHODS
from quantlab.plots import style
from quantlab.plots.estimate_figures import IntervalRow, side_by_side
from quantlab.results.value_types import Estimate
from quantlab.simulation.experiments.compare import EXPERIMENTS
from quantlab.simulation.experiments.scoring import chance_band, covered, title

_LOOKS = {
    "auto": style.CORRECTED,
    "auto-as-random": replace(style.CORRECTED, dash="dot", symbol="circle-open"),
    "count": style.RAW,
    "raw": replace(style.RAW, dash="solid", symbol="square-open"),
    "theory": replace(style.RAW, dash="dot", symbol="diamond-open"),
}
_AXES: dict[str, dict[str, Any]] = {
    "threshold": {"title": {"text": "Threshold"}},
    "size": {"title": {"text": "Rows in each group"}, "dtick": 10},
    "share": style.share_axis("Share of positives in each group"),
    "prevalence": style.share_axis("True share in the target (p, prevalence)"),
    "coverage": style.share_axis("Coverage", range=[-0.03, 1.04]),
    "width": style.share_axis("Interval width", rangemode="tozero"),
    "bias": style.share_axis("Mean error (bias)"),
    "mse": {"title": {"text": "Mean squared error"}, "rangemode": "tozero", "hoverformat": ".3~g"},
    "correlation": {"title": {"text": "Pearson's r"}, "hoverformat": ".3f"},
}


def look(method: str) -> style.Look:
    """A method's colour, dash and symbol, the same in every figure."""
    others = [name for name in METHODS if name not in _LOOKS]
    return _LOOKS.get(method) or style.OTHERS[others.index(method) % len(style.OTHERS)]


def forest(estimates: Mapping[str, Estimate]) -> go.Figure:
    """Each method's share and interval, one above the other, against the raw share."""
    lines = [IntervalRow.of(found, title(method), look(method)) for method, found in estimates.items()]
    return side_by_side(lines, next(iter(estimates.values())), "rows")


def curves(table: pd.DataFrame, measures: Sequence[str] = ()) -> go.Figure:
    """A table from `compare_methods`: a panel for each measure and a line for each method."""
    about = table.attrs
    measures = measures or (
        ["correlation"] if about["experiment"] == "correlation" else ["coverage", "width", "mse"]
    )
    setting = EXPERIMENTS[about["experiment"]]
    layout: dict[str, Any] = {"shapes": []}
    if setting == "prevalence":
        at = about["validation_prevalence"]
        layout["shapes"].append(
            style.upright(at, style.GUIDE.line(1.5), f"Labelled rows, {words.percent(at)}")
        )
    traces, named = [], set()
    for i, measure in enumerate(measures):
        axis, top = f"y{i + 1}" if i else "y", 1 - i / len(measures)
        domain = [max(top - 1 / len(measures), 0) + 0.04 * (i + 1 < len(measures)), top]
        layout[axis.replace("y", "yaxis")] = _AXES[measure] | {"domain": domain}
        wide = table.pivot(index=setting, columns="method", values=measure).reindex(table[setting].unique())
        for method in table["method"][table[measure].notna()].unique():
            traces.append(_line(method, wide[method]) | {"yaxis": axis, "showlegend": method not in named})
            named.add(method)
        if measure == "coverage":
            layout["shapes"] += _nominal(about["confidence_level"], table["groups"].max(), axis)
    single = {"tickvals": table[setting].unique()} if table[setting].nunique() == 1 else {}
    return style.figure(
        traces,
        height=max(190 + 210 * len(measures), 480),
        xaxis=_AXES[setting] | {"anchor": axis, "zeroline": False} | single,
        hovermode="x unified",
        **layout,
    )


def _line(method: str, values: pd.Series) -> dict[str, Any]:
    return {
        "x": values.index.to_numpy(),
        "y": values.to_numpy(),
        "name": title(method),
        "legendgroup": method,
        "mode": "lines+markers",
        "line": look(method).line(3.5 if method == "auto" else 2),
        "marker": look(method).marker(6 if len(values) > 1 else 12),
    }


def _nominal(confidence_level: float, groups: float, axis: str) -> list[dict[str, Any]]:
    """The promised coverage, and the band that chance allows around it."""
    low, high = chance_band(confidence_level, groups)
    across = {"x0": 0, "x1": 1, "xref": "paper", "yref": axis, "layer": "below"}
    return [
        across
        | {"type": "rect", "y0": low, "y1": high, "fillcolor": style.GUIDE.fill(), "line": {"width": 0}},
        across
        | {"type": "line", "y0": confidence_level, "y1": confidence_level, "line": style.GUIDE.line(1.5)},
    ]


def diagonal(table: pd.DataFrame, method: str) -> go.Figure:
    """One method's estimates against the true shares. Crosses mark intervals that miss."""
    rows, drawn = table[(table["method"] == method) & table["value"].notna()], look(method)
    top = min(1.05 * np.nanmax([*table["truth"], *table["value"], 1e-6]), 1)
    ends = style.segments(rows["truth"], rows["truth"]), style.segments(rows["low"], rows["high"])
    traces = [
        style.line([0, top], [0, top], style.TRUTH.line(2), name="Truth"),
        style.line(*ends, {"color": drawn.fill(0.3), "width": 1}, hoverinfo="skip", showlegend=False),
    ]
    for hit, name, symbol in ((True, "Covered", "circle"), (False, "Missed", "x-thin-open")):
        part = rows[covered(rows) == hit]
        traces.append(
            {
                "x": part["truth"].to_numpy(),
                "y": part["value"].to_numpy(),
                "text": [style.text(group) for group in part["group"]],
                "name": f"{name} ({len(part):,})",
                "mode": "markers",
                "marker": drawn.marker(7) | {"symbol": symbol, "line": {"width": 0 if hit else 2}},
                "hovertemplate": "%{text}<br>true %{x}, estimated %{y}<extra></extra>",
            }
        )
    span = {"range": [-0.03 * top, 1.03 * top], "zeroline": False}
    return style.figure(
        traces,
        xaxis=style.share_axis("True share", **span),
        yaxis=style.share_axis("Estimated share", **span),
    )
