"""Raw and corrected share, overall and per group."""

from dataclasses import replace

import numpy as np
import streamlit as st

from quantlab.methods.registry import METHODS, methods_for
from quantlab.study import MAX_REPLICATES, REPLICATES
from quantlab.ui import controls, frame, show
from quantlab.ui.design_questions import ask_drift, ask_size, design_panel
from quantlab.ui.estimate import overall_view
from quantlab.ui.estimate.view import EstimateSettings, all_views
from quantlab.ui.panel import data_panel

with frame.page("estimate"):
    inputs = design_panel(data_panel(classes=True), scope=True)
    if np.ndim(inputs.target.total):
        frame.go("rollup", "Count the entities on the Rollup page", {"mode": "data"})
        raise show.Waiting("The rows to count are one line an entity, with N and K.")
    rated = inputs.study.outcome == "rating"
    with st.sidebar:
        offered = methods_for(replace(inputs.study, by_group=inputs.study.grouped))
        titles = {name: METHODS[name].title for name in offered}
        method = controls.choice("Method", "method", titles, "auto", style="select")
        replicates = None
        if method not in ("auto", "lang-reiczigel", "em", "median-sweep", "direct"):
            replicates = controls.size(
                "Bootstrap replicates", "replicates", REPLICATES, low=100, high=MAX_REPLICATES // 50
            )
        size, unit = (None, "") if rated else ask_size(inputs.data)
        drift = None if rated else ask_drift()
    question = EstimateSettings(inputs, method, replicates, size, unit, drift, top=st.container())

    views = {view.key: view for view in all_views() if view.applies(inputs)}
    titles = {key: view.title for key, view in views.items()}
    view = next(iter(views.values()))
    if len(views) > 1:
        view = views[
            controls.choice("View", "view", titles, view.key, style="buttons", label_visibility="collapsed")
        ]
    if not view.has_answer:
        with question.top:
            (view.headline or overall_view.headline)(question)
    code = view.draw(question)
    if view.headline is None and not view.has_answer:
        overall_view.method(question)
    show.python(code)
    show.report("Estimate")
