"""The Estimate page's view of what goes with the label. The model is built from picked columns, and never parsed."""

from typing import Any

import streamlit as st

from quantlab.analyses.regression import coefficient_sentences
from quantlab.analyses.regression.regress import regression_table
from quantlab.plots.regression_figures import coefficients
from quantlab.ui import controls, show, snippets
from quantlab.ui.cache import remembered
from quantlab.ui.design_questions import Inputs
from quantlab.ui.estimate.view import EstimateSettings, EstimateView

_FAMILIES = {"logit": "Logit, for yes or no", "linear": "Linear", "poisson": "Poisson, for a count"}
_LABEL = "label"


def _model(inputs: Inputs) -> tuple[str | None, list[str], str]:
    """The outcome if it is not the label, the covariates, and the family. Settings hold the columns' places."""
    data = inputs.data
    columns = {
        str(at): name for at, name in enumerate(data.all_columns) if name not in data.outputs_and_labels
    }
    usual = [at for at, name in columns.items() if name in data.design.get("covariates", ())]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcomes = {_LABEL: "The true label", **columns}
        y = controls.choice("Explain", "my_outcome", outcomes, _LABEL, style="select", width=220)
        others = {at: name for at, name in columns.items() if at != y}
        by = "By these columns" if y == _LABEL else "By the true label and these columns"
        x = controls.choices(by, "my_covariates", others, usual, placeholder="Pick one or more")
        is_yes_or_no = y == _LABEL and inputs.study.outcome == "share"
        family = controls.choice(
            "Model", "my_family", _FAMILIES, "logit" if is_yes_or_no else "linear", style="select", width=220
        )
    return columns.get(y), [columns[at] for at in x], family


def regression_view(question: EstimateSettings) -> str:
    inputs, data = question.inputs, question.inputs.data
    y, x, family = _model(inputs)
    if not (x or y):
        raise show.Waiting("Pick the columns that may go with the label, such as the outlet and the year.")
    columns, topic = [*filter(None, [y]), *x], data.topic or None
    settings = {name: inputs.options[name] for name in ("sampling", "bands", "confidence_level")}

    def work() -> tuple[dict[str, Any], Any]:
        typed = data.loaded.frame(columns, topic)
        model = typed.model(y, x)
        model |= {"predicted": {typed.label: typed.outputs}, "family": family}
        return model | typed.design, regression_table(typed.rows, **model, **typed.design, **settings)

    model, table = remembered(("regression", inputs.key, *data.files, y, *x, family), work, "Fitting")
    with question.top:
        show.answer(question.topic + show.text(coefficient_sentences.headline(table)))
        show.warnings(table.attrs["warnings"], table.attrs["notes"])
    caption = f"{coefficient_sentences.how_to_read(table)} It is about all that the rows are a sample of."
    show.figure(coefficients(table), "Coefficients", caption=caption)
    show.table(table, "Coefficients", in_words=coefficient_sentences.in_words(table))
    show.basis(table.attrs["method"], table.attrs["assumption"])
    rows = f"rows = data.frame({columns!r}{f', {topic!r}' if topic else ''}).rows"
    return f"{snippets.loading(data.files)}\n{rows}\nprint({snippets.call('regress', 'rows', **model, **settings)})"


def _has_columns(inputs: Inputs) -> bool:
    spare = set(inputs.data.all_columns) - inputs.data.outputs_and_labels
    is_offered = not inputs.data.is_example or inputs.data.design.get("covariates")
    return bool(spare and is_offered) and inputs.study.outcome != "classes"


VIEWS = [
    EstimateView(
        key="regression",
        title="Regression",
        order=30,
        draw=regression_view,
        applies=_has_columns,
        has_answer=True,
    )
]
