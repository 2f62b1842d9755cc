"""What the Operating point page asks, and the threshold that it recommends."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.thresholds.choice import choose_threshold
from quantlab.analyses.thresholds.comparison import (
    BEST,
    F1,
    TODAY,
    guess_against_labels,
    likely_range,
    rivals,
)
from quantlab.analyses.thresholds.labelled_curve import (
    Offer,
    is_partly_labelled,
    representative,
    shows_a_design,
)
from quantlab.analyses.thresholds.objectives import OBJECTIVES
from quantlab.analyses.thresholds.operating_point import OperatingPoint, advice, cost_sentence, floor_sentence
from quantlab.counts import Counts, Tally
from quantlab.designs import DESIGNS
from quantlab.errors import InputError
from quantlab.study import scored
from quantlab.theory import expected_matrix
from quantlab.ui import controls, frame, number_text, settings, show, snippets, tab
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.data_entry import questions
from quantlab.ui.design_questions import ask_sampling


@dataclass(frozen=True)
class ThresholdArguments:
    """The arguments of `choose_threshold`."""

    validation: Offer
    labels: Offer
    """The labelled rows as the sweep sees them."""
    target: Counts | Tally | None
    options: dict[str, Any]

    @property
    def rows(self) -> Tally | None:
        """`labels`, if they have scores."""
        return scored(self.labels)

    @property
    def knows_design(self) -> bool:
        """Whether the user has said how the labels were chosen, on which a corrected interval's width depends."""
        return self.options["sampling"] is not None

    def answer(self) -> OperatingPoint:
        table = self.validation
        content = tuple(table.items()) if isinstance(table, Mapping) else table
        return remembered(
            (content, self.target, *self.options.items()),
            lambda: choose_threshold(self.validation, target=self.target, **self.options),
        )

    def python(self, data: Data) -> str:
        sides = ["validation"] if self.target is None else ["validation", "target=target"]
        return f"{data.code}\nprint({snippets.call('choose_threshold', *sides, **self.options)})"


def ask(data: Data) -> ThresholdArguments:
    """Draw the controls for what is to be counted."""
    validation, target = data.part.by_threshold or data.part.validation, data.part.target
    if validation is None:
        raise InputError(f"There is no validation for topic {data.topic!r}.")
    settings.tie(("prevalence", "n"), _whose_guess(data))
    matters = (
        is_partly_labelled(validation) or shows_a_design(validation) or settings.get("objective") == "width"
    )
    sampling, bands = ask_sampling(data, required=matters)
    design = DESIGNS.get(sampling)
    reweights = design is not None and design.reweights
    if design and design.uses_bands and target is None:
        questions.for_the_flagged_share(data)
    rows = representative(validation, target, sampling, bands)
    has_entities = target is not None and bool(
        target.groups is not None if isinstance(target, Tally) else np.ndim(target.total)
    )
    titles = {name: each.title for name, each in OBJECTIVES.items() if has_entities or name != "rollup"}
    left, middle, right = st.columns(3, gap="medium")
    with left:
        prevalence = controls.share_range(
            controls.PREVALENCE,
            "prevalence",
            likely_range(rows, target),
            help="The range that you expect, from past data if you have some. The worst case in it counts. For "
            "one value, put both ends together.",
        )
    with middle:
        n = controls.size(
            controls.SIZE, "n", 1000 if target is None else max(int(target.pooled.total), 1), high=10**15
        )
    with right:
        objective = controls.choice("Objective", "objective", titles, "mse", style="select")
    options = {"prevalence": prevalence, "n": n, "objective": objective, "sampling": sampling, "bands": bands}
    options |= _ask_about_acting(objective)
    needs_target = objective == "rollup" or reweights
    return ThresholdArguments(validation, rows, target if needs_target else None, options)


def _whose_guess(data: Data) -> str:
    """What is set on the opening example carries on to the user's first data. What a link sets does not."""
    if data.own is not None:
        return "link" if data.own.from_link else "own"
    return "own" if tab.workspace().own_set_aside is None else "example"


def _ask_about_acting(objective: str) -> dict[str, Any]:
    """The floors and the costs, for people who also act on the flags."""
    with st.container(horizontal=True):
        options: dict[str, Any] = {
            f"min_{name}": controls.optional_number(
                f"Least {name}", f"min_{name}", None, _floor, placeholder="Such as 80%", width=150
            )
            for name in ("precision", "recall")
        }
        if objective == "cost":
            options["costs"] = tuple(
                controls.number(f"Cost of a {name}", name.replace(" ", "_"), 1.0, step=1.0, width=170)
                for name in ("false alarm", "miss")
            )
    return options


def _floor(text: str) -> float:
    return number_text.rate(text)[0]


def recommend(data: Data, point: OperatingPoint) -> None:
    """The answer and the reason, and the rule to paste."""
    best = rivals(point, None).loc[BEST]
    rule = "" if point.threshold is None else data.rule_if_needed(point.threshold)
    rates = f"{words.percent(point.tpr)} of positives and {words.percent(point.fpr)} of negatives"
    aim = f", which flags {rates}" if point.threshold is not None else f" so that it flags {rates}"
    low, high = point.prevalence
    guess = words.percent(low) if low == high else f"from {words.percent(low)} to {words.percent(high)}"
    outcome = (
        f"the raw {'share of entities' if point.objective == 'rollup' else 'count'} is typically off by "
        f"**{words.points(best['rmse'])}** (bias {words.points(point.bias, signed=True)})"
    )
    if point.objective == "width":
        outcome = f"the corrected 95% interval is about **{words.points(best['width'])}** wide"
    elif point.objective == "cost":
        outcome = f"**{words.percent(point.precision)}** of its flags are right"
    worst = "" if low == high else " at worst"
    show.answer(f"**{show.text(advice(point, rule))}**{aim}. If the true share is {guess}, {outcome}{worst}.")
    if point.objective == "cost":
        show.remark(f"{cost_sentence(point)}{worst}.")
    if point.floors.given:
        show.remark(f"{floor_sentence(point)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if point.threshold is not None and data.scoring:
            st.code(data.pasted_rule(point.threshold), language=None, wrap_lines=True, width=300)
        hand_over(data, point)


def costs(question: ThresholdArguments, point: OperatingPoint, marks: pd.DataFrame) -> None:
    """What a wrong guess or another point costs."""
    best, (low, high) = marks.loc[BEST], point.prevalence
    worst = "" if low == high else ", at worst"
    elsewhere = "; ".join(
        f"{where} it is off by {words.points(marks.at[name, 'rmse'])}"
        for name, where in ((TODAY, "at today's point"), (F1, "at best F1"))
        if name in marks.index
    )
    corrected = (
        "how wide its interval would be depends on how the labels were chosen, which you can say under Change"
    )
    if question.knows_design:
        corrected = f"at this threshold its interval would be about {words.points(best['width'])} wide"
    show.remark(
        f"**If your guess is wrong:** at {words.percent(low / 2)} the bias is "
        f"{words.points(best['bias_at_half'], signed=True)}, and at {words.percent(min(2 * high, 1))} it is "
        f"{words.points(best['bias_at_double'], signed=True)}. A corrected count needs no guess; "
        f"{corrected}. **The raw count elsewhere{worst}:** {elsewhere}."
    )


def doubt_the_guess(question: ThresholdArguments, point: OperatingPoint) -> None:
    """Say so where the labels' own share lies outside the range that the user expects."""
    if remark := guess_against_labels(point, question.labels, question.options["sampling"]):
        show.remark(remark)


def band_caption(data: Data, point: OperatingPoint) -> str:
    """What the shaded band is."""
    near = point.sweep[point.sweep["near_best"]]
    span = f"thresholds {near['threshold'].min():.12g} to {near['threshold'].max():.12g}"
    if point.threshold is not None and data.rule_if_needed(point.threshold):
        span += f", or from {data.rule(near['threshold'].min())} to {data.rule(near['threshold'].max())}"
    if point.threshold is None:
        span = (
            f"true positive rates of {words.percent(near['tpr'].min())} to {words.percent(near['tpr'].max())}"
        )
    grey = f" Grey: the labels do not show {point.floors}." if point.floors.given else ""
    return f"Shaded: the points that the labels cannot tell from the best ({span}).{grey}"


def compare(question: ThresholdArguments, point: OperatingPoint, marks: pd.DataFrame) -> None:
    """The three points side by side, and the matrix at the chosen one."""
    columns = {
        "threshold": "Threshold",
        "tpr": "α",
        "fpr": "β",
        "precision": "Precision",
        "bias": "Bias",
        "rmse": "Root MSE",
        "bias_at_half": "Bias at half the share",
        "bias_at_double": "Bias at double",
    } | ({"width": "Corrected width"} if question.knows_design else {})
    table = marks[list(columns)].dropna(axis=1).rename(columns=columns).reset_index(names="Point")
    show.table(table, "The points side by side", shares=list(columns.values())[1:])
    m = expected_matrix(point.tpr, point.fpr, point.middle, point.n)
    cells = {"": ["Truly positive", "Truly negative"], "Flagged": [m.tp, m.fp], "Not flagged": [m.fn, m.tn]}
    st.markdown(f"The matrix to expect at the recommended point, in {words.rows(point.n)}:")
    show.table(pd.DataFrame(cells).round(1), "The matrix at the recommended point", width="content")


def hand_over(data: Data, point: OperatingPoint) -> None:
    """A button to the Estimate page, with the chosen threshold."""
    if point.threshold is None:
        frame.go("estimate", "Correct a count made at today's threshold, with this matrix", {})
    else:
        label = f"Get a corrected share {show.text(data.at(point.threshold))}"
        frame.go("estimate", label, {"threshold": point.threshold}, type="primary", icon=None)
