"""The parts of a figure that has a line for each row of a table, with a dot on its interval."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.plots import style

NO_ESTIMATE = "No estimate"
RATES = (
    ("tpr", "True positive rate (α)", style.POSITIVE, -0.15),
    ("fpr", "False positive rate (β)", style.NEGATIVE, 0.15),
)
"""Each error rate's column, title and look, and how far it stands from its group's line."""
_LONGEST_NAME = 30


def with_group(table: pd.DataFrame) -> pd.DataFrame:
    """A result table with its crossed groups joined in the one column `group`."""
    columns = [name for name in table.attrs.get("by", ()) if name in table]
    if columns in ([], ["group"]):
        return table
    first, *others = (table[name].astype(str) for name in columns)
    return table.assign(group=first.str.cat(others, sep=" · ") if others else first)


def without_ranges(table: pd.DataFrame) -> pd.DataFrame:
    """With no `value` in the rows whose answer is only a range."""
    return (
        table.assign(value=table["value"].mask(table["is_range"].eq(True))) if "is_range" in table else table
    )


def unit(bounds: tuple[float, float] | None, *, signed: bool = False) -> Callable[[float], str]:
    """How shares or ratings, or with `signed` their differences, are written."""
    if bounds is not None:
        return partial(words.rating, bounds=bounds, signed=signed)
    return partial(words.points, signed=True) if signed else words.percent


def short(name: object) -> str:
    """A long name keeps both its ends, since names often differ only in a version or a date."""
    text, half = str(name), _LONGEST_NAME // 2
    return style.text(text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}")


def names_axis(names: Iterable[object]) -> dict[str, Any]:
    """From the top down."""
    ticks = list(map(short, names))
    return {
        "tickvals": np.arange(len(ticks)),
        "ticktext": ticks,
        "range": [len(ticks) - 0.5, -0.5],
        "zeroline": False,
    }


def bars(low: Any, high: Any, y: Any, look: style.Look, width: float = 8) -> style.Part:
    """An interval on each line."""
    ends = {"x": style.segments(low, high), "y": style.segments(y, y)}
    # Plotly leaves room at an axis's ends for markers only, and a bar that touches the edge looks cut off.
    unseen = {"mode": "lines+markers", "marker": {"opacity": 0}}
    return ends | unseen | {"line": {"color": look.fill(0.4), "width": width}, "hoverinfo": "skip"}


def points(
    table: pd.DataFrame,
    column: str,
    y: np.ndarray,
    title: str,
    look: style.Look,
    shown: Callable[[float], str],
    limits: Sequence[str] = (),
) -> style.Part:
    """A dot for each row's `column`. Its hover has the row's `group`, and with `limits` its number of labels."""
    hovers = [
        f"{style.text(row['group'])}<br>{title}: {shown(row[column])}"
        + (f" ({' to '.join(shown(row[name]) for name in limits)})" if limits else "")
        + (f"<br>{words.rows(row['labels'], 'label')}" if limits and "labels" in row else "")
        for row in table.to_dict("records")
    ]
    return style.marks(
        table[column].to_numpy(float), y, look.marker(11), name=title, hovertext=hovers, hoverinfo="text"
    )


def estimates(table: pd.DataFrame, y: np.ndarray, title: str, look: style.Look) -> list[style.Part]:
    """Each row's `value` on its interval. Words stand in for the dot of a range, and for both with no estimate."""
    known, shown = table["value"].notna().to_numpy(), unit(table.attrs.get("bounds"))
    dotted = without_ranges(table)
    traces = [
        bars(table["low"][known], table["high"][known], y[known], look) | {"showlegend": False},
        points(dotted, "value", y, title, look, shown, ("low", "high")),
    ]
    is_range = known & dotted["value"].isna().to_numpy()
    if not known.all():
        drawn = table[known] if known.any() else table
        middle = (drawn["low"].min() + drawn["high"].max()) / 2
        traces.append(words_at(np.full((~known).sum(), middle), y[~known], NO_ESTIMATE))
    if is_range.any():
        middles = (table["low"] + table["high"])[is_range] / 2
        traces.append(words_at(middles, y[is_range] - 0.35, "Only a range"))
    return traces


def words_at(x: Any, y: Any, text: str | list[str]) -> style.Part:
    return {
        "type": "scatter",
        "x": x,
        "y": y,
        "mode": "text",
        "text": text,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def raw_and_corrected(table: pd.DataFrame, raw: str = "Raw", truth: str = "True") -> list[style.Part]:
    """`estimates`, with `raw` and any `truth` between the bars and the dots."""
    y, shown = np.arange(len(table)), unit(table.attrs.get("bounds"))
    intervals, *corrected = estimates(table, y, "Corrected", style.CORRECTED)
    others = (("raw", raw, style.RAW), ("truth", truth, style.TRUTH))
    return [
        intervals | {"name": "Interval", "showlegend": True},
        *(points(table, column, y, title, look, shown) for column, title, look in others if column in table),
        *corrected,
    ]
