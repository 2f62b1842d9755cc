"""The Rollup page's table of many topics or sectors, and its answer from labels of entities."""

from typing import Any

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.rollups.many_topics import all_topics
from quantlab.plots.group_figures import shares
from quantlab.ui import controls, frame, show, snippets
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.design_questions import ask_sampling

_SHARES = ("raw", "value", "low", "high", "difference", "difference_low", "difference_high")
_MOST_VALUES = 50


def ask_by(data: Data) -> str | None:
    """The column to split the entities by: one of the list's, or a further group column."""
    listed, groups = data.loaded.universe, getattr(data.part.target, "groups", None)
    names = list(groups.names[1:]) if groups is not None else []
    if listed is not None:
        names += [name for name in listed if 1 < listed[name].nunique() <= min(_MOST_VALUES, len(listed) / 2)]
    if not names:
        return None
    titles = {"": "Nothing"} | {name: name for name in names}
    return controls.choice("Split by", "my_by", titles, "", style="select", width=260) or None


def table_of(data: Data, options: dict[str, Any]) -> pd.DataFrame:
    """Every topic's share, by the column that `options` may name."""
    loaded, bar = data.loaded, st.empty()
    given = {"universe": loaded.universe} if loaded.universe is not None else {}

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"Topic {done:,} of {total:,}")

    table = remembered(
        ("rollups", data.key, *data.files, *options.items()),
        lambda: all_topics(data.parts, progress, entity_labels=loaded.entity_labels, **options | given),
        "Correcting",
    )
    bar.empty()
    return table


def show_table(data: Data, table: pd.DataFrame, by: str | None) -> None:
    """One picture and one table."""
    errors = table[table["error"] != ""].head(5)
    show.warnings(f"{row.topic}: {row.error}" for row in errors.itertuples())
    show.warnings(table.attrs.get("warnings", ()), table.attrs.get("notes", ()))
    table = table.assign(value=table["value"].mask(table["is_range"]))
    keys = [name for name in ("topic", by) if name in table and (name == by or len(data.parts) > 1)]
    caption = "Where there is no point, the data gives only a range. " if table["is_range"].any() else ""
    caption += f"Each difference in the table is from the first {by}." if by else ""
    title = f"By {' and '.join(map(str, keys))}"
    named = table.assign(name=table[keys].astype(str).agg(", ".join, axis=1))
    show.figure(shares(named, "name", "entities"), title if by else "All topics", caption=caption)
    if data.across_topics:
        show.remark(data.across_topics)
    idle = ["topic"] * ("topic" not in keys) + ["is_range"] * (not table["is_range"].any())
    idle += ["method"] * (table["method"].nunique() == 1)
    table = table.drop(columns=idle, errors="ignore")
    show.table(table, title if by else "All topics", shares=[name for name in _SHARES if name in table])


def python(data: Data, options: dict[str, Any]) -> str:
    sides = (
        f"{{topic: part.{side} for topic, part in data.parts.items()}}"
        for side in ("validation", "named_target")
    )
    listed = ["universe=data.universe"] if data.loaded.universe is not None else []
    listed += ["entity_labels=data.entity_labels"] if data.loaded.entity_labels else []
    given = {name: value for name, value in options.items() if not (listed and name == "universe")}
    call = snippets.call("rollup_topics", *sides, *listed, **given)
    shown = 'table.to_string(float_format="{:.1%}".format)'
    return f"{snippets.loading(data.files)}\ntable = {call}\nprint({shown})"


def from_entity_labels(data: Data, options: dict[str, Any]) -> None:
    """The page for entities that have true labels of their own."""
    sampling, bands = ask_sampling(data)
    options = options | {"sampling": sampling, "bands": bands, "threshold": data.design.get("threshold")}
    top, table = st.container(), table_of(data, options)
    row = table[table["topic"] == data.topic].iloc[0]
    topic, of = (
        f"{show.text(data.topic)}: " if data.topic else "",
        f"of the {words.number(row['universe'])} entities",
    )
    with top:
        value, low, high = map(words.percent, row[["value", "low", "high"]])
        found = f"About **{value}** {of} are truly positive (95% interval {low} to {high})"
        found = f"**It cannot be estimated** how many {of} are positive" if pd.isna(row["value"]) else found
        show.answer(f"{topic}{found}. The search and the classifier flag {words.percent(row['raw'])}.")
        show.remark(
            f"It rests on {words.rows(row['labels'], 'label')} of whole entities, so it covers what the search missed."
        )
    if by := ask_by(data):
        options["by"] = by
        table = table_of(data, options)
    if by or len(table) > 1:
        show_table(data, table, by)
    else:
        show.warnings(table.attrs["warnings"], table.attrs["notes"])
        show.figure(shares(table.assign(name="All"), "name", "entities"), "Raw and corrected share")
    frame.go("plan_labels", "Plan another round", {})
    show.basis(table.attrs["method"], table.attrs["assumption"])
    show.python(python(data, options))
