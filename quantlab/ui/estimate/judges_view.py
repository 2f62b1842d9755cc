"""The Estimate page's view of several judges."""

import streamlit as st

from quantlab.analyses import judges
from quantlab.plots import regression_figures
from quantlab.ui import fields, show, snippets
from quantlab.ui.cache import remembered
from quantlab.ui.data_entry import cards
from quantlab.ui.design_questions import Inputs
from quantlab.ui.estimate.view import EstimateSettings, EstimateView


def judges_view(question: EstimateSettings) -> str:
    inputs, data = question.inputs, question.inputs.data
    own, upload = data.own, data.table_of("target")
    assert own is not None and upload is not None
    further = tuple(data.read_as("target").get("judges", ()))
    fields.several(
        "Further judges, and other columns that may help to predict the label",
        "judges",
        {name: name for name in (*further, *data.columns(upload))},
        further,
        lambda names: cards.change(own, upload, {"judges": tuple(names)}),
        placeholder="Pick one or more",
    )
    if not inputs.study.uses_judges:
        st.caption(
            "Several judges together are about as good as the best of them, so you need not choose one."
        )
        return inputs.code("estimate", **question.options)
    table = remembered(("judges", inputs.key), lambda: judges.judge_table(inputs.study), "Trying each judge")
    show.remark(show.text(judges.headline(table)))
    show.figure(regression_figures.judges(table), "Each judge, and all together")
    shares = () if inputs.study.outcome == "rating" else ("raw", "value", "low", "high", "raw_error")
    show.table(table, "Judges", shares=shares)
    settings = {name: value for name, value in inputs.options.items() if name != "threshold"}
    return f"{inputs.loading}\nprint({snippets.call('compare_judges', 'target', **settings)})"


def _may_have_judges(inputs: Inputs) -> bool:
    data, study = inputs.data, inputs.study
    upload = data.table_of("target")
    if upload is None or data.loaded.filled or not study.labels_known or not study.design.from_target:
        return False
    return study.outcome != "classes" and (study.uses_judges or bool(data.columns(upload)))


VIEWS = [EstimateView(key="judges", title="Judges", order=40, draw=judges_view, applies=_may_have_judges)]
