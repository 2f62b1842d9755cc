"""Several classes: their shares, where the count leaks between them, and the classifier's metrics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.accuracy import TITLES
from quantlab.arrays import FloatArray
from quantlab.plots import dot_plots, group_figures, style

_WRITTEN = 12
"""With more classes, the cells of a matrix are too small for their numbers."""


def class_shares(table: pd.DataFrame) -> go.Figure:
    """The raw share of each class beside the corrected one. With groups, one bar of classes for each group."""
    if table.attrs.get("by"):
        return _by_group(dot_plots.with_group(table))
    return group_figures.shares(table, "class", title="Share of the rows")


def _by_group(table: pd.DataFrame) -> go.Figure:
    traces = [
        {
            "type": "bar",
            "name": style.text(name),
            "x": rows["group"].map(style.text),
            "y": rows["value"],
            "customdata": rows[["low", "high", "raw"]],
            "marker": {
                "color": style.OTHERS[at % len(style.OTHERS)].colour,
                "pattern": {"shape": " /.x\\+-"[at % 7].strip()},
            },
            "hovertemplate": "%{x}<br>Corrected %{y:.3~p} (%{customdata[0]:.3~p} to %{customdata[1]:.3~p})"
            "<br>Raw %{customdata[2]:.3~p}",
        }
        for at, (name, rows) in enumerate(table.groupby("class", sort=False))
    ]
    if len(lacking := table.loc[table["value"].isna(), "group"].map(style.text).unique()):
        traces.append(dot_plots.words_at(lacking, [0.5] * len(lacking), dot_plots.NO_ESTIMATE))
    axis = style.share_axis("Corrected share", range=[0, 1])
    return style.figure(traces, barmode="stack", xaxis={"type": "category"}, yaxis=axis)


def leaks(classes: Sequence[str], labelled: FloatArray, shares: FloatArray) -> go.Figure:
    """The target by true class (down) and predicted class. Only the errors are coloured, since they are the leaks."""
    at, right = np.arange(len(classes)), np.eye(len(classes), dtype=bool)
    names = [style.text(name) for name in classes]
    hover = [
        [
            f"Truly {true}, predicted {said}<br>{words.percent(shares[i, j])} of the rows being counted<br>"
            + words.rows(labelled[i, j], "labelled row")
            for j, said in enumerate(names)
        ]
        for i, true in enumerate(names)
    ]
    shared: dict[str, Any] = {"type": "heatmap", "xgap": 2, "ygap": 2, "hoverongaps": False, "zmin": 0}
    shared |= {"hovertext": hover, "hovertemplate": "%{hovertext}<extra></extra>"}
    text = np.vectorize(words.percent)(shares)
    errors = {
        "zmax": max(np.nan_to_num(shares[~right]).max(), 1e-12),
        "colorscale": [[0, style.RAW.fill(0.04)], [1, style.RAW.fill(0.85)]],
        "colorbar": {"title": {"text": "Counted in the<br>wrong class"}, "tickformat": style.SHARE_FORMAT},
    }
    hits = {"colorscale": [[end, style.GUIDE.fill(0.2)] for end in (0, 1)], "showscale": False}
    traces = [
        shared | look | {"z": np.where(cells, np.nan_to_num(shares), np.nan)}
        for cells, look in ((~right, errors), (right, hits))
    ]
    if len(classes) <= _WRITTEN:
        down, across = np.indices(shares.shape).reshape(2, -1)
        traces.append({"x": across, "y": down, "text": text.ravel(), "mode": "text", "hoverinfo": "skip"})
    axis = {"tickvals": at, "ticktext": names, "showgrid": False, "zeroline": False, "fixedrange": True}
    return style.figure(
        traces,
        height=min(170 + 48 * len(classes), 900),
        showlegend=False,
        xaxis=axis | {"title": {"text": "Predicted class"}, "side": "top", "range": [-0.5, len(at) - 0.5]},
        yaxis=axis | {"title": {"text": "True class"}, "range": [len(at) - 0.5, -0.5]},
        meta={"least_width": 300 + 60 * min(len(classes), 10)},
    )


def metrics(table: pd.DataFrame) -> go.Figure:
    """Each metric with its interval. With several classes or groups, precision and recall on a line for each."""
    table = dot_plots.with_group(table)
    by = ["group"] * bool(table.attrs.get("by")) + ["class"] * (table["class"].nunique() > 1)
    if by:
        paired = table["metric"].isin(["precision", "recall"])
        table = table[paired if paired.any() else table["metric"].isin(table["metric"].unique()[:2])]
        names = table[by].astype(str).agg(" · ".join, axis=1)
    else:
        names = table["metric"].map(TITLES)
    place, ticks = pd.factorize(names)
    traces = []
    for at, (metric, rows) in enumerate(table.assign(group=names, y=place).groupby("metric", sort=False)):
        look, shift = (style.OTHERS[at + 1], 0.3 * at - 0.15) if by else (style.CORRECTED, 0)
        title = TITLES[str(metric)] if by else "Estimate"
        traces += dot_plots.estimates(rows, rows["y"].to_numpy() + shift, title, look)
    return style.figure(
        traces,
        height=130 + 44 * len(ticks),
        showlegend=bool(by),
        xaxis=style.share_axis("In the rows being counted", showgrid=True),
        yaxis=dot_plots.names_axis(ticks) | {"showgrid": False},
    )
