"""The Estimate page's views of several classes at once."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.classes import class_table, leaks
from quantlab.gathering import gather
from quantlab.plots import class_figures as plots
from quantlab.plots import group_figures
from quantlab.results import class_sentences as sentences
from quantlab.ui import controls, frame, page_words, show
from quantlab.ui.cache import remembered
from quantlab.ui.design_questions import Inputs, say_allowances, say_drift
from quantlab.ui.estimate.view import WAYS_OUT, EstimateSettings, EstimateView

_SHARES = ("raw", "value", "low", "high")
_AMOUNTS = ("amount", "amount_low", "amount_high")
_NAMED = 4
"""With more classes, the answer names the largest ones."""


def _table(question: EstimateSettings, by_group: bool = False) -> pd.DataFrame:
    inputs, method, size = question.inputs, question.method, question.size

    def work() -> pd.DataFrame:
        study = gather(
            inputs.validation, inputs.target, by_group=by_group, drift=question.drift, **inputs.options
        )
        return class_table(method, study, size)

    return remembered(("classes", inputs.key, method, size, question.drift, by_group), work)


def headline(question: EstimateSettings) -> None:
    table, start = _table(question), question.topic
    unit = f" {show.text(question.unit)}" if question.unit else ""
    if table["value"].isna().all():
        show.answer(f"{start}**The true shares cannot be estimated** from this.")
    else:
        largest = table.nlargest(_NAMED, "value").sort_index()
        each = [
            f"**{words.percent(row['value'])}** {show.text(row['class'])}"
            + (f" ({words.amount(row['amount'])}{unit})" if "amount" in row else "")
            for row in largest.to_dict("records")
        ]
        rest = f", with {len(table) - _NAMED:,} more in the table" if len(table) > _NAMED else ""
        caution = question.caution(table.attrs["warnings"])
        found = f"The true shares are about {', '.join(each[:-1])} and {each[-1]}{rest}{caution}."
        show.answer(f"{start}{found} {show.text(sentences.largest_correction(table))}")
    show.warnings(table.attrs["warnings"], table.attrs["notes"])
    say_allowances(question.inputs.data, question.inputs.study, table.attrs["drift"])


def _show_table(table: pd.DataFrame, title: str) -> None:
    whole = "amount" in table and table["amount"].max() >= 1000
    amounts = {
        name: st.column_config.NumberColumn(page_words.heading(name), format="%,.0f" if whole else "%.3g")
        for name in _AMOUNTS
    }
    show.table(table, title, shares=_SHARES, column_config=amounts)
    show.basis(table.attrs["method"], table.attrs["assumption"])


def classes_view(question: EstimateSettings) -> str:
    """Raw beside corrected, the table, where the count leaks, and a sentence for a report."""
    inputs, table = question.inputs, _table(question)
    if table["value"].isna().all():
        st.caption(WAYS_OUT)
    else:
        caption = f"Each bar is a {words.level(inputs.confidence_level)} interval."
        show.figure(plots.class_shares(table), "Raw and corrected shares", caption=caption)
        _show_table(table, "All classes")
        study = replace(inputs.study, drift=question.drift)
        counted = remembered(("leaks", inputs.key, question.drift), lambda: leaks(study))
        show.figure(
            plots.leaks(study.classes.tolist(), *counted),
            "Where the count leaks",
            caption="Each cell is a share of the rows being counted, and a row adds up to a corrected share. A class "
            "loses the coloured cells of its row, and wrongly gains those of its column.",
        )
        show.for_a_report(sentences.for_a_report(table, study, unit=question.unit))
    frame.go("plan_labels", "Plan a new round of labels", {"from": "pilot", "unit": None})
    return inputs.code("estimate_classes", **question.options)


def group_view(question: EstimateSettings) -> str:
    """One class across the groups, and the table of them all."""
    inputs, table = question.inputs, _table(question, by_group=True)
    show.warnings(table.attrs["warnings"], table.attrs["notes"])
    say_drift(inputs.data, "in each group", table.attrs["drift"])
    names = {name: name for name in inputs.study.classes}
    chosen = controls.choice("Class", "my_class", names, next(iter(names)), style="select", width=300)
    figure = group_figures.shares(table[table["class"] == chosen], title="Share of the group's rows")
    show.figure(figure, f"Share of {chosen!r} by group")
    _show_table(table, "Classes by group")
    return inputs.code("estimate_classes", by="group", **question.options)


def _has_classes(inputs: Inputs) -> bool:
    return inputs.study.outcome == "classes"


VIEWS = [
    EstimateView(
        key="classes",
        title="All classes",
        order=5,
        draw=classes_view,
        applies=_has_classes,
        headline=headline,
    ),
    EstimateView(
        key="class-groups",
        title="By group",
        order=20,
        draw=group_view,
        applies=lambda inputs: _has_classes(inputs) and getattr(inputs.target, "groups", None) is not None,
        headline=headline,
    ),
]
