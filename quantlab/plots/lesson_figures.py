"""The lessons' pictures. Each names its parts in place, so that it reads from the back of a room."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, generator
from quantlab.counts import ConfusionMatrix
from quantlab.plots import style
from quantlab.plots.style import (
    CORRECTED,
    GUIDE,
    NEGATIVE,
    POSITIVE,
    RAW,
    TRUTH,
    Look,
    Part,
    line,
    marks,
    segments,
)
from quantlab.results.value_types import Estimate
from quantlab.simulation.lessons import LARGEST, Studies, Tuning

_TRIANGLE = [(-0.45, 0.4), (0, -0.42), (0.45, 0.4)]
_SQUARE = [(-0.36, -0.36), (0.36, -0.36), (0.36, 0.36), (-0.36, 0.36)]
_DIAMOND = [(0.28, 0), (0, 0.28), (-0.28, 0), (0, -0.28)]
_CELLS = {
    "fn": ("missed", Look(POSITIVE.colour, symbol="triangle-up-open"), _TRIANGLE, 0),
    "tp": ("found", POSITIVE, _TRIANGLE, 1),
    "fp": ("false alarms", Look(RAW.colour, symbol="square"), _SQUARE, 1),
    "tn": ("passed", Look(NEGATIVE.colour, symbol="diamond"), _DIAMOND, 0.45),
}
"""In the order drawn, so that the truly positive rows lie together, and so do the flagged ones."""
_HIDDEN = {"visible": False}


def _figure(traces: list[Part], **layout: Any) -> go.Figure:
    """Large type, and no zooming, so that a finger on the picture scrolls the page."""
    for name in [name for name in layout if "axis" in name]:
        title = {"text": layout[name].pop("title", ""), "font": {"size": 16}}
        layout[name] = {"fixedrange": True, "zeroline": False, "tickfont": {"size": 15}} | layout[name]
        layout[name]["title"] = title
    shared: dict[str, Any] = {
        "height": 400,
        "font": {"size": 16},
        "showlegend": False,
        "hovermode": False,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 16}},
    }
    return style.figure(traces, **shared | layout)


def _note(text: str, x: float | None, y: float, anchor: str = "left", axis: str = "y", **more: Any) -> Part:
    """Words above a point. With no `x`, at the picture's left or right edge."""
    across = {"x": int(anchor == "right"), "xref": "paper"} if x is None else {"x": x}
    place = {"y": y, "yref": axis, "xanchor": anchor, "yanchor": "bottom", "align": anchor}
    return {"text": text, "showarrow": False, "font": {"size": 16}} | across | place | more


def _icons(
    matrix: ConfusionMatrix, x: ArrayLike, y: ArrayLike, *, counted: bool
) -> tuple[list[Part], list[Part]]:
    """One icon a row, at these places: the legend's traces, and a shape for each kind.

    They are outlines rather than markers, so they grow with the page.
    """
    counts = np.column_stack([getattr(matrix, cell) for cell in _CELLS]).astype(np.int64)
    kinds = np.repeat(np.tile(list(_CELLS), len(counts)), counts.ravel())
    traces, shapes = [], []
    for cell, (name, look, outline, opacity) in _CELLS.items():
        places = np.column_stack([x, y])[kinds == cell].tolist()
        if counted or places:
            name = f"<b>{len(places)}</b> {name}" if counted else name
            traces.append(marks([None], [None], look.marker(13), name=name))
        corners = ("L".join(f"{a + across:g},{b + down:g}" for across, down in outline) for a, b in places)
        edge = {"color": look.colour, "width": 0 if opacity else 1.5}
        path = "".join(f"M{each}Z" for each in corners)
        shapes.append(
            {"type": "path", "path": path, "fillcolor": look.fill(opacity), "line": edge, "opacity": 1}
        )
    return traces, shapes


def _grid(columns: float, rows: float) -> Part:
    square = {"scaleanchor": "x", "constrain": "domain", "constraintoward": "top"}
    return {
        "xaxis": _HIDDEN | {"range": [-0.6, columns - 0.4], "constrain": "domain", "constraintoward": "left"},
        "yaxis": _HIDDEN | square | {"range": [rows - 0.4, -0.6]},
    }


def icon_array(matrix: ConfusionMatrix, columns: int = 50) -> go.Figure:
    """A matrix of whole rows, one icon each."""
    y, x = np.divmod(np.arange(matrix.total), columns)
    traces, shapes = _icons(matrix, x, y, counted=True)
    return _figure(traces, shapes=shapes, showlegend=True, height=360, **_grid(columns, y[-1] + 1))


def running_counts(sizes: IntArray, shares: FloatArray, flagged: float, truth: float) -> go.Figure:
    """Studies' flagged shares as their rows come in, against the truth."""
    ends, above = [10, LARGEST], flagged >= truth
    return _figure(
        [
            line(ends, [truth] * 2, TRUTH.line(3)),
            line(ends, [flagged] * 2, RAW.line(2), fill="tonexty", fillcolor=style.BIAS.fill(0.15)),
            *(line(sizes, study, {"color": RAW.fill(0.55), "width": 1.5}) for study in shares),
            marks([sizes[-1]] * len(shares), shares[:, -1], RAW.marker(10)),
        ],
        xaxis={
            "title": "Rows counted so far",
            "type": "log",
            "range": [1, 6],
            "dtick": 1,
            "tickformat": "~s",
        },
        yaxis={"title": "Share flagged", "tickformat": ".0%", "range": [0, 0.4]},
        annotations=[
            _note(f"<b>{name} {words.percent(share)}</b>", None, share, "right", yanchor=side, height=30)
            for name, share, side in (
                ("Flagged on average", flagged, "bottom" if above else "top"),
                ("True", truth, "top" if above else "bottom"),
            )
        ],
    )


def two_optima(tuned: Tuning, others: Sequence[Tuning]) -> go.Figure:
    """F1 above and the count's error below, over the threshold; `others` show where the best one moves."""
    cuts, f1, best, look = tuned.thresholds, tuned.for_f1, tuned.for_counting, style.OTHERS[1]
    top = min(1.5 * tuned.prevalence, 0.25)
    traces = [line(cuts, each.error, GUIDE.line(1.5)) for each in others]
    traces += [
        line(cuts, tuned.f1, look.line(3) | {"dash": "solid"}, yaxis="y2"),
        line(cuts, tuned.error, RAW.line(3) | {"dash": "solid"}),
        marks([cuts[f1]], [tuned.f1[f1]], look.marker(15), yaxis="y2"),
        marks([cuts[f1]], [tuned.error[f1]], look.marker(15)),
        marks([cuts[best]], [tuned.error[best]], CORRECTED.marker(15)),
        *(marks([cuts[o.for_counting]], [o.error.min()], GUIDE.marker(10)) for o in others),
    ]
    return _figure(
        traces,
        xaxis={"title": "Threshold", "range": [0, 1], "showgrid": False},
        yaxis={"title": "Count's error", "tickformat": ".1~%", "range": [0, top], "domain": [0, 0.58]},
        yaxis2={"title": "F1", "range": [0, 1], "domain": [0.68, 1], "dtick": 0.5},
        shapes=[
            style.upright(cuts[f1], look.line(2)),
            style.upright(cuts[best], CORRECTED.line(2)) | {"y1": 0.6},
        ],
        annotations=[
            _note(f"<b>Best for F1: {cuts[f1]:.2f}</b>", cuts[f1], 1, "center", "paper"),
            _note(
                f"<b>Best for counting: {cuts[best]:.2f}</b>", min(cuts[best], 0.68), 0.6, "center", "paper"
            ),
        ],
    )


def hundred_intervals(studies: Studies) -> go.Figure:
    """Each study's naive interval above and its corrected one below. Those that miss are bold and crossed."""
    traces, notes = [], []
    number = np.arange(len(studies.naive.low))
    for name, interval, axis, y in (
        ("Naive", studies.naive, "y2", 1),
        ("Corrected", studies.corrected, "y", 0.44),
    ):
        missed = studies.missed(interval)
        for which, colour, width in ((~missed, CORRECTED.fill(0.6), 2), (missed, RAW.colour, 2.5)):
            x, limits = number[which], segments(interval.low[which], interval.high[which])
            traces.append(line(segments(x, x), limits, {"color": colour, "width": width}, yaxis=axis))
        traces += [
            marks(number[missed], interval.value[missed], RAW.marker(7), yaxis=axis),
            line([-1, len(number)], [studies.truth] * 2, TRUTH.line(3), yaxis=axis),
        ]
        notes.append(_note(f"<b>{name}: {missed.sum()} of {len(number)} miss</b>", None, y, axis="paper"))
    highest = max(studies.naive.high.max(), studies.corrected.high.max())
    lowest = min(studies.naive.low.min(), studies.corrected.low.min())
    shares = {"tickformat": ".0%", "range": [max(0, min(lowest - 0.01, 0.1)), max(highest + 0.01, 0.3)]}
    return _figure(
        traces,
        xaxis=_HIDDEN | {"range": [-1, len(number)]},
        yaxis=shares | {"domain": [0, 0.44]},
        yaxis2=shares | {"domain": [0.56, 1]},
        annotations=notes,
    )


def two_formulas(
    matrices: Mapping[str, ConfusionMatrix], estimates: Mapping[str, tuple[Estimate, bool]], truth: float
) -> go.Figure:
    """What each set of rows is made of, and below it each formula's estimate, with whether it applies."""
    lower = {"xaxis": "x2", "yaxis": "y2"}
    traces: list[Part] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": list(range(len(matrices))),
            "x": [getattr(matrix, cell) / matrix.total for matrix in matrices.values()],
            "width": 0.42,
            "marker": {
                "color": look.fill(opacity),
                "line": {"color": look.colour, "width": 1},
                "pattern": {"shape": "/" if cell == "fp" else "", "fillmode": "overlay", "solidity": 0.2},
            },
        }
        for cell, (name, look, _, opacity) in _CELLS.items()
    ]
    notes = [_note(name, None, row - 0.22) for row, name in enumerate(matrices)]
    traces.append(line([truth] * 2, [-0.15, 1.45], TRUTH.line(3), showlegend=False, **lower))
    for row, (name, (result, applies)) in enumerate(estimates.items()):
        look, verdict = (CORRECTED, "applies") if applies else (RAW, "does not apply")
        traces += [
            line(
                [result.low, result.high],
                [row] * 2,
                look.line(4) | {"dash": "solid"},
                showlegend=False,
                **lower,
            ),
            marks([result.value], [row], look.marker(15), showlegend=False, **lower),
        ]
        title = f"{name} {verdict}: <b>{words.percent(result.value)}</b>"
        notes.append(_note(title, None, row - 0.15, "right", "y2"))
    widest = max(result.high for result, _ in estimates.values())
    return _figure(
        traces,
        barmode="stack",
        showlegend=True,
        legend={
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "traceorder": "normal",
            "font": {"size": 16},
        },
        xaxis=_HIDDEN | {"range": [0, 1]},
        yaxis=_HIDDEN | {"range": [1.3, -0.7], "domain": [0.58, 1]},
        xaxis2={
            "anchor": "y2",
            "tickformat": ".0%",
            "range": [-0.01, max(0.45, widest + 0.02)],
            "showgrid": False,
        }
        | {"title": f"Estimate, against the true {words.percent(truth)} (dotted)", "showline": True},
        yaxis2=_HIDDEN | {"anchor": "x2", "range": [1.45, -0.6], "domain": [0, 0.5]},
        annotations=notes,
    )


def companies(paragraphs: ConfusionMatrix, shares: Sequence[float], everyone: str) -> go.Figure:
    """A few companies, a line of icons each; below, the true, raw and corrected share of `everyone`."""
    lengths, rng = paragraphs.total.astype(np.int64), generator(None)
    x, y = np.concatenate([rng.permutation(n) for n in lengths]), np.repeat(np.arange(len(lengths)), lengths)
    legend, icons = _icons(paragraphs, x, y, counted=False)
    wrong = np.flatnonzero((paragraphs.positives == 0) & (paragraphs.flagged > 0))
    end, upper, lower = lengths[wrong] - 0.4, wrong - 0.46, wrong + 0.46
    frames = line(
        segments(-0.55, end, end, -0.55, -0.55),
        segments(upper, upper, lower, lower, upper),
        {"color": RAW.colour, "width": 1},
        fill="toself",
        fillcolor=RAW.fill(0.12),
        showlegend=False,
    )
    names = ["Truly positive", "Flagged", "Corrected"]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": names,
        "text": [f"<b>{words.percent(share)}</b>" for share in shares],
        "textposition": "outside",
        "marker": {"color": [look.colour for look in (TRUTH, RAW, CORRECTED)]},
        "xaxis": "x2",
        "yaxis": "y2",
        "showlegend": False,
    }
    grid = _grid(max(lengths.max(), 30), len(lengths))
    return _figure(
        [frames, *legend, bars],
        shapes=icons,
        height=500,
        showlegend=True,
        xaxis=grid["xaxis"],
        # Square icons would be specks on a phone, where the bars' names take a third of the width.
        yaxis=grid["yaxis"] | {"domain": [0.28, 1], "scaleanchor": False},
        xaxis2=_HIDDEN | {"anchor": "y2", "range": [0, max(0.7, 1.35 * max(shares))]},
        yaxis2={"anchor": "x2", "autorange": "reversed", "domain": [0, 0.19]},
        annotations=[_note(f"<b>{everyone}</b>", None, 0.19, axis="paper")],
    )


def dartboards(errors: Mapping[str, FloatArray]) -> go.Figure:
    """A board for the raw count and one for the corrected. Each dart is a pair of errors, across and up.

    Its distance from the centre is their root mean square.
    """
    reach, rings = 0.15, (0.15, 0.1, 0.05)
    traces: list[Part] = []
    layout: Part = {"shapes": [], "annotations": []}
    for i, ((name, darts), look) in enumerate(zip(errors.items(), (RAW, CORRECTED), strict=True)):
        suffix, few = str(i + 1) if i else "", len(darts) <= 10
        x, y = f"x{suffix}", f"y{suffix}"
        off = np.sqrt((darts**2).mean(axis=1))
        shown = darts / np.sqrt(2) * np.minimum(1, 1.04 * reach / np.maximum(off, 1e-9))[:, None]
        marker = look.marker(15 if few else 5) | {"opacity": 1 if few else 0.5}
        traces += [
            marks(shown[:, 0], shown[:, 1], marker, xaxis=x, yaxis=y),
            marks([0], [0], TRUTH.marker(14) | {"line": {"color": "white", "width": 1.5}}, xaxis=x, yaxis=y),
        ]
        ring: Part = {"type": "circle", "xref": x, "yref": y, "layer": "below", "fillcolor": GUIDE.fill(0.07)}
        ring["line"] = {"color": GUIDE.fill(0.6), "width": 1}
        layout["shapes"] += [ring | {"x0": -r, "x1": r, "y0": -r, "y1": r} for r in rings]
        typical = words.points(float(np.sqrt((darts**2).mean())))
        layout["annotations"] += [
            _note(f"<b>{name}</b><br>off by {typical}", 0, 1.08 * reach, "center", y, xref=x),
            *(_note(f"{100 * r:g}", 0, -r, "center", y, xref=x, font={"size": 13}) for r in rings),
        ]
        square = _HIDDEN | {"range": [-1.1 * reach, 1.1 * reach], "constrain": "domain"}
        layout[f"xaxis{suffix}"] = square | {"domain": [0.51 * i, 0.49 + 0.51 * i], "anchor": y}
        layout[f"yaxis{suffix}"] = square | {"scaleanchor": x, "anchor": x}
    return _figure(traces, height=410, margin={"l": 0, "r": 0, "t": 50, "b": 0}, **layout)


def drifting_year(stale: Estimate, fresh: Estimate, truth: float) -> go.Figure:
    """Each month's share by old error rates and by fresh labels, with their intervals."""
    months, traces = np.arange(1, 13), []
    for name, found, look in (("By January's rates", stale, RAW), ("By fresh labels", fresh, CORRECTED)):
        outline = np.append(months, months[::-1]), np.append(found.low, found.high[::-1])
        traces.append(line(*outline, {"width": 0}, fill="toself", fillcolor=look.fill(), showlegend=False))
        traces.append(line(months, found.value, look.line(3), name=name))
    traces.append(line([1, 12], [truth, truth], TRUTH.line(3), name="The truth"))
    across = {"tickvals": [1, 4, 8, 12], "ticktext": ["Jan", "Apr", "Aug", "Dec"], "range": [0.6, 12.4]}
    up = {"title": "Corrected share", "tickformat": ".0%", "rangemode": "tozero"}
    return _figure(traces, xaxis=across, yaxis=up, showlegend=True)
