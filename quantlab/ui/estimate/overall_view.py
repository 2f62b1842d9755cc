"""The Estimate page's answer, and its view of the overall share or mean rating."""

import math

import streamlit as st

from quantlab import words
from quantlab.analyses.label_summary import labelled_rates
from quantlab.counts import Tally
from quantlab.engine.class_against_rest import with_all_classes
from quantlab.plots.estimate_figures import mean_rating, raw_and_corrected
from quantlab.results import sentences
from quantlab.results.value_types import shown
from quantlab.study import beyond_plain, scored
from quantlab.ui import frame, show
from quantlab.ui.design_questions import Inputs, say_allowances
from quantlab.ui.estimate import groups_view
from quantlab.ui.estimate.view import WAYS_OUT, EstimateSettings, EstimateView

_BY_RATES = (
    r"p = \frac{q - \beta}{\alpha - \beta}",
    "p is the true share, q the flagged share, and α and β the true and false positive rates.",
)
_BY_VERDICT = (
    r"p = q \cdot \text{PPV} + (1 - q)(1 - \text{NPV})",
    "p is the true share, q the flagged share, and PPV and NPV the shares of right verdicts among flagged and "
    "unflagged rows.",
)
_BY_BAND = (
    r"p = \sum_\text{bands} \text{share of the target} \times \text{share truly positive}",
    "p is the true share, and a band is a verdict or a range of scores.",
)
_WEIGHTED = (
    r"p = \operatorname{mean}_\text{all rows}(\hat y) + \operatorname{mean}_\text{labelled rows}(y - \hat y)",
    "p is the true share, y a row's label, and ŷ what the classifier's output predicts for it. Each mean takes a "
    "row by its weight, and the second also by the number of rows that a labelled row stands for.",
)


def headline(question: EstimateSettings) -> None:
    """The answer and its warnings."""
    result, inputs, data = question.result, question.inputs, question.inputs.data
    what = "true share" + (f" of {show.text(repr(data.positive))}" if data.positive else "")
    what = what if result.bounds is None else "true mean rating"
    what += " in these rows" if inputs.scope else ""
    if math.isnan(result.value):
        found = f"**The {what} cannot be estimated** from this"
    else:
        found = f"The {what} is about **{shown(result, result.value)}** ({sentences.interval(result)})"
        if result.amount is not None:
            found += f", or {show.text(sentences.amount(result, question.unit))}"
        found += question.caution(result.warnings)
    raw = sentences.uncorrected(result, inputs.target, _rule(question))
    show.answer(f"{question.topic}{found}. {show.text(raw)}")
    show.warnings(result.warnings, result.notes)
    say_allowances(data, inputs.study, result.drift)
    _rates(inputs)


def _rule(question: EstimateSettings) -> str:
    threshold = question.result.threshold
    return "" if threshold is None else question.inputs.data.rule_if_needed(threshold)


def _rates(inputs: Inputs) -> None:
    """The sensitivity and specificity, in the strip. As they stand, rows that need weights would misstate them."""
    study = inputs.study
    if not study.target.has_classifier:
        return
    weighted = study.design.reweights or study.validation.weight is not None
    if not (weighted or isinstance(inputs.validation, Tally)) or (matrix := labelled_rates(study)) is None:
        return
    at = f" {inputs.data.at(study.cut)}" if scored(study.validation) else ""
    start = "With each labelled row weighted by what it stands for" if weighted else "On the labelled rows"
    inputs.data.strip.note(
        f"{start}, the sensitivity is {words.percent(matrix.tpr)} and the specificity "
        f"{words.percent(1 - matrix.fpr)}{at}."
    )


def overall_view(question: EstimateSettings) -> str:
    """The picture, where the uncertainty comes from, and a sentence for a report."""
    result, inputs, data = question.result, question.inputs, question.inputs.data
    if math.isnan(result.value):
        st.caption(WAYS_OUT)
    else:
        (_share_figure if result.bounds is None else _rating_figure)(question)
        if split := sentences.width_split(result):
            show.remark(split)
        sides, counted = (inputs.validation, inputs.target), data.positive or data.topic
        show.for_a_report(
            sentences.for_a_report(result, *sides, counted, rule=_rule(question), unit=question.unit)
        )
    frame.go("plan_labels", "Plan a new round of labels", {"from": "pilot", "unit": None})
    groups_view.offer_column(inputs)
    return inputs.code("estimate", **question.options)


def _share_figure(question: EstimateSettings) -> None:
    target, truth = question.inputs.target, question.inputs.truth
    caption = "The raw share's interval is the usual one, which takes every verdict as right"
    caption += ", and the rows as independent and equal in weight." if beyond_plain(target) else "."
    if truth is not None:
        caption += " The true share comes from the target's own labels, which the estimate never sees."
    drawn = raw_and_corrected(
        question.result,
        question.inputs.study.with_output.target.total,
        None if truth is None else truth.true_share,
    )
    show.figure(drawn, "Raw and corrected share", caption=caption)


def _rating_figure(question: EstimateSettings) -> None:
    caption = (
        "The judge's mean is on the judge's own scale, and is drawn if it lies within that of the ratings."
    )
    show.figure(mean_rating(question.result), "Mean rating", caption=caption)


def method(question: EstimateSettings) -> None:
    """The overall share's method and assumption, and its formula folded away."""
    result, study = question.result, question.inputs.study
    show.basis(result.method, result.assumption, "Overall method")
    if study.outcome == "rating" or with_all_classes(study):
        return
    if not study.design.from_target:
        formula, meaning = _BY_RATES
    elif study.beyond_plain:
        formula, meaning = _WEIGHTED
    else:
        formula, meaning = _BY_BAND if study.design.reweights else _BY_VERDICT
    with st.expander("The formula"):
        st.latex(formula)
        st.markdown(
            f"That is the default method at one threshold: {meaning} With scores, each row counts by its score in "
            "place of its verdict. The interval adds up the uncertainty of each term."
        )


VIEWS = [
    EstimateView(
        key="overall",
        title="Overall",
        order=10,
        draw=overall_view,
        applies=lambda inputs: inputs.study.outcome == "share",
    ),
    EstimateView(
        key="rating",
        title="Overall",
        order=10,
        draw=overall_view,
        applies=lambda inputs: inputs.study.outcome == "rating",
    ),
]
