"""The Estimate page's views of several classes at once."""

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.classes import class_table, leaks
from quantlab.gathering import gather
from quantlab.plots import classes as plots
from quantlab.plots import groups
from quantlab.results import classes as sentences
from quantlab.ui import controls, frame, show
from quantlab.ui.cache import remembered
from quantlab.ui.design import Inputs
from quantlab.ui.estimate.view import Question, View

_SHARES = ("raw", "value", "low", "high")
_AMOUNTS = {"amount": "amount", "amount_low": "amount, lower limit", "amount_high": "amount, upper limit"}
_NAMED = 4
"""With more classes, the answer names the largest ones."""


def _table(question: Question, by_group: bool = False) -> pd.DataFrame:
    inputs, method, size = question.inputs, question.method, question.size

    def work() -> pd.DataFrame:
        study = gather(inputs.validation, inputs.target, by_group=by_group, **inputs.options)
        return class_table(method, study, size)

    return remembered(("classes", inputs.key, method, size, by_group), work)


def headline(question: Question) -> None:
    table, topic = _table(question), question.inputs.data.topic
    start = f"{show.text(topic)}: " if topic else ""
    if table["value"].isna().all():
        show.answer(f"{start}**The true shares cannot be estimated** from this.")
    else:
        largest = table.nlargest(_NAMED, "value").sort_index()
        each = [
            f"**{words.percent(row['value'])}** {show.text(row['class'])}"
            + (f" ({words.amount(row['amount'])})" if "amount" in row else "")
            for row in largest.to_dict("records")
        ]
        rest = f", with {len(table) - _NAMED:,} more in the table" if len(table) > _NAMED else ""
        caution = ", but **read the warning below**" if table.attrs["warnings"] else ""
        found = f"The true shares are about {', '.join(each[:-1])} and {each[-1]}{rest}{caution}."
        show.answer(f"{start}{found} {show.text(sentences.largest_correction(table))}")
    show.warnings(table.attrs["warnings"])


def _show_table(table: pd.DataFrame, title: str) -> None:
    whole = "amount" in table and table["amount"].max() >= 1000
    amounts = {
        name: st.column_config.NumberColumn(heading, format="%,.0f" if whole else "%.3g")
        for name, heading in _AMOUNTS.items()
    }
    show.table(table, title, shares=_SHARES, column_config=amounts)
    show.method(f"Method: {table.attrs['method']}. Assumed: {table.attrs['assumption']}")


def classes_view(question: Question) -> str:
    """Raw beside corrected, the table, where the count leaks, and a sentence for a report."""
    inputs, table = question.inputs, _table(question)
    level = words.level(inputs.confidence_level)
    show.figure(
        plots.class_shares(table), "Raw and corrected shares", caption=f"Each bar is a {level} interval."
    )
    _show_table(table, "All classes")
    if not table["value"].isna().all():
        show.figure(
            plots.leaks(
                inputs.study.classes.tolist(),
                *remembered(("leaks", inputs.key), lambda: leaks(inputs.study)),
            ),
            "Where the count leaks",
            caption="Each cell is a share of the rows being counted, and a row adds up to a corrected share. A class "
            "loses the coloured cells of its row, and wrongly gains those of its column.",
        )
        st.markdown("#### For your report", anchors=False)
        sentence = sentences.for_a_report(table, inputs.study)
        st.code(sentence, language=None, wrap_lines=True)
        show.record("answer", sentence)
    frame.go("plan_labels", "Plan a new round of labels", {"from": "pilot", "unit": None})
    return inputs.code("estimate_classes", method=question.method, size=question.size)


def group_view(question: Question) -> str:
    """One class across the groups, and the table of them all."""
    inputs, table = question.inputs, _table(question, by_group=True)
    show.warnings(table.attrs["warnings"])
    names = {name: name for name in inputs.study.classes}
    chosen = controls.choice("Class", "my_class", names, next(iter(names)), style="select", width=300)
    column = inputs.data.group_column
    figure = groups.shares(table[table["class"] == chosen], column=column, title="Share of the group's rows")
    show.figure(figure, f"Share of {chosen!r} by group")
    _show_table(table, "Classes by group")
    return inputs.code("estimate_classes", by="group", method=question.method, size=question.size)


def _has_classes(inputs: Inputs) -> bool:
    return inputs.study.outcome == "classes"


VIEWS = [
    View(
        key="classes",
        title="All classes",
        order=5,
        draw=classes_view,
        applies=_has_classes,
        headline=headline,
    ),
    View(
        key="class-groups",
        title="By group",
        order=20,
        draw=group_view,
        applies=lambda inputs: _has_classes(inputs) and getattr(inputs.target, "groups", None) is not None,
        headline=headline,
    ),
]
