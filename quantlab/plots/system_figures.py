"""A ranking of systems, the differences between them, and the judge's errors on each."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.ranks.rank_sentences import rank_range
from quantlab.plots import style
from quantlab.plots.dot_plots import RATES, bars, names_axis, points, raw_and_corrected, unit, with_group

MOST_IN_THE_GRID = 50
_MOST_WITH_NUMBERS, _MOST_WITH_INTERVALS = 14, 6


def ranks(table: pd.DataFrame) -> go.Figure:
    """The table of `rank` as intervals, raw beside corrected, with `truth` if the table has it."""
    table, bounds, y = with_group(table), table.attrs.get("bounds"), np.arange(len(table))
    yaxis = names_axis(table["group"])
    if corrected := table["value"].notna().any():
        places = map(rank_range, table["best_rank"], table["worst_rank"])
        yaxis["ticktext"] = [
            f"{name}<br><i>{place}</i>" for name, place in zip(yaxis["ticktext"], places, strict=True)
        ]
        traces = raw_and_corrected(table, "Judge alone", "All the labels")
    else:
        traces = [points(table, "raw", y, "Judge alone, uncorrected", style.RAW, unit(bounds))]
    scale = table.attrs.get("scale", "Mean rating")
    xaxis: dict[str, Any] = {"title": {"text": scale}} if bounds else style.share_axis("Share of answers")
    low, high = bounds or (0, 1)
    if not corrected:  # Around equal values Plotly would show impossible ones.
        xaxis["autorangeoptions"] = {"clipmin": low - (high - low) / 50, "clipmax": high + (high - low) / 50}
    return style.figure(traces, height=110 + 42 * len(y), xaxis=xaxis | {"showgrid": True}, yaxis=yaxis)


def grid(pairs: pd.DataFrame, names: Sequence[object] = ()) -> go.Figure:
    """Each row's system less each column's, for the first of `names`. `pairs` is `Ranking.pairs`."""
    names = names or pd.concat([pairs["first"], pairs["second"]]).unique().tolist()
    order = pd.Index(names[:MOST_IN_THE_GRID])
    size, bounds = len(order), pairs.attrs.get("bounds")
    shown = unit(bounds, signed=True)
    bare = partial(words.points, signed=True, unit="") if bounds is None else shown
    sides = np.full((size, size), np.nan)
    cells, hovers = np.full((2, size, size), "", dtype=object)
    for pair in pairs[
        pairs["first"].isin(order) & pairs["second"].isin(order) & pairs["value"].notna()
    ].itertuples():
        first, second = order.get_loc(pair.first), order.get_loc(pair.second)
        for at, sign in (((first, second), 1), ((second, first), -1)):
            value = sign * pair.value
            low, high = sorted([sign * pair.low, sign * pair.high])
            sides[at] = side = sign * pair.clear
            mark, verdict = {1: ("▲ ", "Ahead"), -1: ("▼ ", "Behind"), 0: ("", "Cannot be told apart")}[side]
            cells[at] = mark + bare(value) if size <= _MOST_WITH_NUMBERS else mark
            if size <= _MOST_WITH_INTERVALS:
                cells[at] += f"<br>{bare(low)} to {bare(high)}"
            who = " less ".join(style.text(order[each]) for each in at)
            hovers[at] = f"{who}<br>{shown(value)} ({shown(low)} to {shown(high)})<br>{verdict}"
    fills = [style.NEGATIVE.fill(0.4), style.NEGATIVE.fill(0.08), style.CORRECTED.fill(0.45)]
    trace = {
        "type": "heatmap",
        "z": sides,
        "zmin": -1,
        "zmax": 1,
        "colorscale": list(zip((0, 0.5, 1), fills, strict=True)),
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertext": hovers,
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    # A heatmap's own text takes its colour from the fill, which is wrong for a fill that lets the page through.
    y, x = np.nonzero(cells != "")
    written = {"x": x, "y": y, "mode": "text", "hoverinfo": "skip", "textfont": {"size": 12}}
    written["text"] = cells[y, x].tolist()
    yaxis: dict[str, Any] = names_axis(order) | {"showgrid": False}
    xaxis = yaxis | {"side": "top", "range": [-0.5, size - 0.5]}
    height = 130 + size * (50 if size <= _MOST_WITH_INTERVALS else 30 if size <= _MOST_WITH_NUMBERS else 18)
    margin = {"l": 60, "r": 20, "t": 40, "b": 10}
    cell = 104 if size <= _MOST_WITH_INTERVALS else 52 if size <= _MOST_WITH_NUMBERS else 14
    meta = {"least_width": 40 + 7 * max(map(len, names_axis(order)["ticktext"])) + size * cell}
    return style.figure(
        [trace, written], height=height, xaxis=xaxis, yaxis=yaxis, margin=margin, showlegend=False, meta=meta
    )


def judge_errors(table: pd.DataFrame, bounds: tuple[float, float] | None = None) -> go.Figure:
    """The table of `agreement`: the judge's two rates with their intervals, or for ratings how far off it is."""
    bounds = bounds or table.attrs.get("bounds")
    table, y, traces = with_group(table), np.arange(len(table)), []
    if bounds is None:
        xaxis = style.share_axis("Share that the judge flags", range=[-0.02, 1.02])
        for rate, title, look, shift in RATES:
            low, high = limits = f"{rate}_low", f"{rate}_high"
            traces += [
                bars(table[low], table[high], y + shift, look) | {"showlegend": False},
                points(table, rate, y + shift, title, look, unit(None), limits=limits),
            ]
    else:
        xaxis = {
            "title": {"text": "The judge's rating less the label"},
            "zeroline": True,
            "rangemode": "tozero",
        }
        traces = [
            points(table, "judge_bias", y, "On average", style.BIAS, unit(bounds, signed=True)),
            points(table, "judge_gap", y, "Root mean square", style.VARIANCE, unit(bounds)),
        ]
    yaxis = names_axis(table["group"])
    return style.figure(traces, height=120 + 36 * len(y), xaxis=xaxis | {"showgrid": True}, yaxis=yaxis)
