"""The Estimate page's view of how good the classifier is on the rows being counted."""

import math

import pandas as pd

from quantlab import words
from quantlab.analyses.accuracy import in_words, metric_table
from quantlab.plots.class_figures import metrics
from quantlab.ui import show
from quantlab.ui.cache import remembered
from quantlab.ui.estimate.view import EstimateSettings, EstimateView


def _table(question: EstimateSettings) -> pd.DataFrame:
    return remembered(("accuracy", question.inputs.key), lambda: metric_table(question.inputs.study))


def headline(question: EstimateSettings) -> None:
    table, data = _table(question), question.inputs.data
    value, low, high = table[["value", "low", "high"]].iloc[-1]
    cut = "" if table.attrs["threshold"] is None else f" {show.text(data.at(table.attrs['threshold']))}"
    level = words.level(table.attrs["confidence_level"])
    found = (
        f"The classifier is right on about **{words.percent(value)}** of the rows being counted{cut} ({level} "
        f"interval {words.percent(low)} to {words.percent(high)})."
    )
    if math.isnan(value):
        found = "**The accuracy cannot be estimated** from this."
    elif question.inputs.study.outcome == "share":
        precision, recall = (
            "unknown" if math.isnan(each) else words.percent(each) for each in table["value"][:2]
        )
        found += f" Its precision is **{precision}** and its recall **{recall}**."
    show.answer(question.topic + found)
    show.warnings(table.attrs["warnings"], table.attrs["notes"])


def accuracy_view(question: EstimateSettings) -> str:
    table = _table(question)
    show.figure(
        metrics(table),
        "The classifier's accuracy",
        caption="Precision is the share of a predicted class that is truly so, and recall the share of a true class "
        "that is found. Each labelled row is weighted by how much of the rows being counted it stands for.",
    )
    shown = in_words(table)
    show.table(
        shown,
        "Accuracy",
        shares=("value", "low", "high"),
        headings={"value": "estimate"},
        height=min(640, 38 + 35 * len(shown)),
    )
    show.basis(table.attrs["method"], table.attrs["assumption"])
    return question.inputs.code("evaluate")


VIEWS = [
    EstimateView(
        key="accuracy",
        title="Accuracy",
        order=55,
        draw=accuracy_view,
        applies=lambda inputs: inputs.study.outcome != "rating",
        headline=headline,
    )
]
