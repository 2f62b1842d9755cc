"""Threshold sweeps and the recommendation."""

from functools import partial
from typing import Any

import streamlit as st

from quantlab.analyses.thresholds.comparison import rivals
from quantlab.analyses.thresholds.operating_point import advice
from quantlab.plots import threshold_figures as plots
from quantlab.ui import controls, show
from quantlab.ui.frame import page
from quantlab.ui.operating_point import linked, recommendation
from quantlab.ui.panel import data_panel

VIEWS = {
    "error": "Error",
    "roc": "ROC curve",
    "precision": "Precision and recall",
    "cost": "Cost",
    "scores": "Scores",
    "width": "Corrected interval",
}
FIGURES = {
    "error": (plots.errors, "Bias, variance and MSE against the threshold"),
    "roc": (plots.roc, "The ROC curve"),
    "precision": (plots.precision_recall, "Precision and recall against the threshold, with their limits"),
    "cost": (plots.cost, "The cost of the errors against the threshold"),
    "scores": (plots.scores, "The scores of each class"),
    "width": (plots.widths, "The corrected interval against the threshold"),
}

with page("operating_point"):
    data = data_panel(target=False)
    top = st.container()
    question = recommendation.ask(data)
    point = question.answer()
    python = question.python(data)
    if not point.has_advice:
        with top:
            show.answer(f"**{advice(point)}** from these labels.")
            show.warnings(point.warnings)
        if point.floors.given:
            show.figure(plots.precision_recall(point, rivals(point, None).iloc[:0]), FIGURES["precision"][1])
        show.python(python)
        raise show.Waiting
    with top:
        recommendation.recommend(data, point)
        recommendation.doubt_the_guess(question, point)
        show.warnings(point.warnings)
    today = linked.today(data, question, point)
    marks = rivals(point, today)
    recommendation.costs(question, point, marks)

    # Where they apply, the linked figures are the picture, and the others wait to be asked for.
    usual: Any = None if linked.applies(question, point) else "error"
    label = "Picture" if usual else "More pictures"
    views = {name: title for name, title in VIEWS.items() if name != "width" or question.knows_design}
    view = controls.choice(
        label, "view", views, "width" if point.objective == "width" else usual, style="buttons"
    )
    draw, title = FIGURES[view or "error"]
    caption = "" if view == "roc" else recommendation.band_caption(data, point)
    if view:
        show.figure(draw(point, marks), title, caption=caption)
    else:
        show.record("figure", (f"{title}. {caption}", partial(draw, point, marks)))
    show.method(f"Assumed: {point.assumption}")

    with show.folded("The points side by side, and the matrix"):
        recommendation.compare(question, point, marks)
    show.python(python)
    with st.container(horizontal=True):
        show.download(point.sweep, "The sweep")
        show.report("Operating point")
