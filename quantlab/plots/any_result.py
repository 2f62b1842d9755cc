"""Which figures and tables go with each kind of result, and the report that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.analyses.thresholds.comparison import rivals
from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.analyses.time.trend import Trend
from quantlab.designs import DESIGNS
from quantlab.errors import InputError
from quantlab.planning.plan_result import Plan
from quantlab.plots import (
    class_figures,
    estimate_figures,
    group_figures,
    method_figures,
    plan_figures,
    regression_figures,
    rollup_figures,
    system_figures,
    threshold_figures,
    time_figures,
)
from quantlab.plots.dot_plots import without_ranges
from quantlab.plots.report import Item, report
from quantlab.results.methods_paragraph import methods_paragraph
from quantlab.results.notebook_cards import summary
from quantlab.results.value_types import Difference, Estimate
from quantlab.simulation.experiments.scoring import title

_NUMBERS = ("raw", "value", "low", "high")
_MOST_FIGURES = 20
_BY_TOPIC = ("topics", "rollup topics")
_KINDS: dict[str, tuple[str, tuple[str, ...], Callable[..., go.Figure]]] = {
    "groups": ("By group", _NUMBERS, group_figures.shares),
    "ranks": ("Ranking", (*_NUMBERS, "best_rank", "worst_rank"), system_figures.ranks),
    "pairs": (
        "Each row's system less each column's",
        ("first", "second", "clear", *_NUMBERS),
        system_figures.grid,
    ),
    "classes": ("Shares of the classes", ("class", *_NUMBERS), class_figures.class_shares),
    "metrics": ("The classifier's accuracy", ("class", "metric", *_NUMBERS[1:]), class_figures.metrics),
    "agreement": ("The judge's errors", (), system_figures.judge_errors),
    "topics": ("By topic", ("topic", *_NUMBERS), partial(group_figures.shares, name="topic")),
    "rollup topics": (
        "By topic",
        ("topic", *_NUMBERS),
        partial(group_figures.shares, name="topic", of="entities"),
    ),
    "regression": ("Coefficients", ("term", *_NUMBERS), regression_figures.coefficients),
    "judges": ("The judges", ("judge", *_NUMBERS), regression_figures.judges),
    "monitor": ("Period by period", (*_NUMBERS, "changed", "drifted"), time_figures.watched),
    "experiment": ("Methods compared", ("method",), method_figures.curves),
}
"""For each `attrs["kind"]` of a table: its title, the columns that it needs, and its figure."""

Figures = dict[str, Callable[[], go.Figure]]


@dataclass(frozen=True)
class Exhibits:
    """A result's title, and its figures and tables by caption. The main figure comes first."""

    title: str
    figures: Figures
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def view_of(result: object) -> Exhibits:
    """How to show what an analysis returned. Anything else is refused."""
    result = _tabled(result)
    if isinstance(result, pd.DataFrame):
        name, figures = _table_figures(result)
        return Exhibits(name, figures, {name: result})
    if isinstance(result, Rollup):
        figures = {
            "Raw and corrected share": partial(estimate_figures.raw_and_corrected, result, of="entities"),
            "By the entity's length": lambda: rollup_figures.by_length(result.by_length),
        }
        return Exhibits(
            "Share of entities", figures, {"By length": result.by_length, "Entities": result.entities}
        )
    if isinstance(result, Estimate) and result.bounds is not None:
        return Exhibits(
            "Mean rating",
            {"The judge's and the corrected mean": partial(estimate_figures.mean_rating, result)},
        )
    if isinstance(result, Estimate):
        return Exhibits(
            "Corrected share",
            {"Raw and corrected share": partial(estimate_figures.raw_and_corrected, result)},
        )
    if isinstance(result, Trend):
        return Exhibits(
            "Trend", {"Over time": partial(time_figures.series, result.curve)}, {"Smooth curve": result.curve}
        )
    if isinstance(result, Difference):
        return Exhibits(
            "Difference", {"The first less the second": partial(estimate_figures.difference, result)}
        )
    if isinstance(result, OperatingPoint):
        marks = rivals(result, None)
        drawn = {
            "The raw count's error": threshold_figures.errors,
            "The corrected interval's width": threshold_figures.widths,
            "ROC curve": threshold_figures.roc,
        }
        if result.objective == "width":
            drawn = {"The corrected interval's width": threshold_figures.widths} | drawn
        figures = {caption: partial(draw, result, marks) for caption, draw in drawn.items()}
        return Exhibits("Operating point", figures, {"Every point on offer": result.sweep})
    if isinstance(result, Plan):
        figures = {"The margin that each budget buys": partial(plan_figures.budget_figure, result)}
        return Exhibits("Plan for labelling", figures, {"The designs": result.designs})
    raise InputError(
        f"A {type(result).__name__} is not a result. Pass what an analysis returns, such as estimate or rank."
    )


def report_of(result: object, said: Sequence[str] = (), context: Sequence[Item] = ()) -> str:
    """The report's HTML. What is `said` of a table stands above it, and `context` adds items of any kind."""
    result = _tabled(result)
    view = view_of(result)
    items = _table_words(result, said) if isinstance(result, pd.DataFrame) else _own_words(result)
    about = result.attrs if isinstance(result, pd.DataFrame) else vars(result)
    if "method" in about and "assumption" in about:
        items.append(("method", methods_paragraph(about["method"], about["assumption"])))
    items += [("figure", each) for each in list(view.figures.items())[:_MOST_FIGURES]]
    if len(view.figures) > _MOST_FIGURES:
        items.append(("detail", f"The first {_MOST_FIGURES} of {len(view.figures):,} figures are shown."))
    items += [("table", (name, without_ranges(table))) for name, table in view.tables.items()]
    return report(f"quantlab: {view.title}", [*items, *context])


def _tabled(result: object) -> object:
    """An estimate of arrays is a table, with a row for each position."""
    if not isinstance(result, Estimate) or not np.ndim(result.value):
        return result
    table = pd.DataFrame({name: np.ravel(getattr(result, name)) for name in _NUMBERS})
    table.insert(0, "group", table.index)
    about = ("method", "assumption", "warnings", "sampling", "confidence_level", "scope", "bounds")
    table.attrs = {name: getattr(result, name) for name in about} | {"kind": "groups"}
    return table


def _table_figures(table: pd.DataFrame) -> tuple[str, Figures]:
    """The title and the figures of a table, by the kind that its analysis gave it."""
    if table.attrs.get("kind") not in _KINDS:
        raise InputError(
            f"A table with the columns {words.listed(table.columns)} is not a result, or has lost the .attrs that "
            "say what it is. Pass it as an analysis such as estimate_groups returned it, or copy its .attrs back."
        )
    if table.empty:
        raise InputError("The table has no rows, so there is nothing to show.")
    name, needed, draw = _KINDS[table.attrs["kind"]]
    by = table.attrs.get("by", ())
    if missing := [column for column in (*needed, *by) if column not in table]:
        raise InputError(
            f"The table has lost the columns {words.listed(missing)}. Pass it with all its columns."
        )
    if table.attrs.get("experiment") == "groups":
        return name, {
            title(each): partial(method_figures.diagonal, table, each) for each in table["method"].unique()
        }
    if table.attrs["kind"] in _BY_TOPIC and by:
        topics = table.groupby("topic", sort=False)
        return "By group", {str(topic): partial(group_figures.shares, rows) for topic, rows in topics}
    return name, {name: partial(draw, table)}


def _own_words(result: object) -> list[Item]:
    said = summary(result)
    items: list[Item] = [("answer", line) for line in said.answer]
    items += [("detail", line) for line in said.details]
    items += [("warning", line) for line in said.warnings]
    return items


def _table_words(table: pd.DataFrame, said: Sequence[str]) -> list[Item]:
    about = table.attrs
    warnings = [*about.get("warnings", ())]
    for column in table.columns.intersection(["error", "warnings"]) if about["kind"] in _BY_TOPIC else ():
        warnings += [
            f"{topic}: {text}" for topic, text in zip(table["topic"], table[column], strict=True) if text
        ]
    items: list[Item] = [("warning", line) for line in warnings]
    if "method" in about:
        items.append(("method", f"Method: {about['method']}. Assumes: {about['assumption']}"))
    if "sampling" in about:
        items.append(("setting", f"Labelled rows: {DESIGNS[about['sampling']].chosen}"))
    if "confidence_level" in about:
        items.append(("setting", f"Confidence level: {words.level(about['confidence_level'])}"))
    if about.get("threshold") is not None:
        items.append(("setting", f"Threshold: {about['threshold']:.12g}"))
    if about.get("scope") == "rows":
        items.append(("setting", "The answer is for exactly the rows given."))
    said = [
        *said,
        *filter(None, [about.get("first_position")]),
        *(f"Note: {note}" for note in about.get("notes", ()) if not any(note in line for line in said)),
    ]
    items += [("detail", line) for line in dict.fromkeys(said) if not any(text in line for _, text in items)]
    return items
