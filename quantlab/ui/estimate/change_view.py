"""The Estimate page's view of the target against a second count."""

import math

import streamlit as st

from quantlab import words
from quantlab.analyses.differences import difference
from quantlab.counts import Counts
from quantlab.results.value_types import Difference, shown
from quantlab.study import scored
from quantlab.ui import controls, number_text, show
from quantlab.ui.design_questions import say_drift
from quantlab.ui.estimate.view import EstimateSettings, EstimateView, is_plain

_BOXES = {"other_flagged": "Flagged in the other rows", "other_total": "Other rows in all"}
_MADE_UP = 350, 1000


def show_difference(result: Difference, first: str, second: str) -> None:
    """A difference in a sentence, with its warnings. The names are plain text."""
    value, low, high, raw = (shown(result, x) for x in (result.value, result.low, result.high, result.raw))
    what = "share" if result.bounds is None else "mean"
    if math.isnan(result.value):
        show.remark(f"The difference cannot be estimated. The raw {what}s differ by {raw}.")
    else:
        show.remark(
            f"The true {what} in {show.text(first)} is **{result.verdict}** than in {show.text(second)}: {value} "
            f"({words.level(result.confidence_level)} interval {low} to {high}). Raw: {raw}."
        )
    if result.tipping_sentence:
        show.remark(result.tipping_sentence)
    show.warnings(result.warnings, result.notes)


def change_view(question: EstimateSettings) -> str:
    """The target against a second count by the same classifier. Returns the Python for it."""
    st.markdown(
        "Did it change? Give the same classifier's count on other rows: another month, prompt or model."
    )
    inputs = question.inputs
    other = other_counts(inputs.data.is_example)
    if other is None:
        st.info("Give both counts, and the difference follows.")
        return inputs.code("estimate", **question.options)
    options = inputs.options | question.drifting
    if scored(inputs.target) and inputs.threshold is None:
        options["threshold"] = 0.5
        st.caption(show.text(f"Count them {inputs.data.at(0.5)}, or set another threshold in the sidebar."))
    result = difference(inputs.validation, inputs.target, other, **options)
    show_difference(result, "these rows", "the other rows")
    say_drift(inputs.data, "between the two", result.drift)
    show.basis(result.method, result.assumption, "Method for the difference")
    return inputs.code("difference", f"ql.{other!r}", threshold=options["threshold"], **question.drifting)


def other_counts(example: bool) -> Counts | None:
    """Two empty boxes. While both are empty, an example has counts of its own."""
    with st.container(horizontal=True):
        flagged, total = (
            controls.optional_number(label, key, None, number_text.count, width=200)
            for key, label in _BOXES.items()
        )
    if example and flagged is None and total is None:
        flagged, total = _MADE_UP
        st.caption(
            f"Until you type your own, the example has a made-up count of {flagged:,} flagged of {total:,}."
        )
    if flagged is None or not total:
        return None
    show.record("input", f"The other rows: {flagged:,} flagged of {total:,}")
    return Counts(flagged=flagged, total=total)


VIEWS = [EstimateView(key="change", title="Against other rows", order=50, draw=change_view, applies=is_plain)]
