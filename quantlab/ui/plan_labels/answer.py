"""What the Plan labels page answers: the plan, and after each round where the labels stand."""

import pandas as pd

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.planning.plan_result import TITLES, Plan, division_words
from quantlab.plots.plan_figures import budget_figure
from quantlab.results import sentences
from quantlab.results.value_types import shown
from quantlab.sheets import ENTITY_SCORE, FilledSheet
from quantlab.ui import frame, show
from quantlab.ui.cache import remembered
from quantlab.ui.plan_labels.plan_arguments import PlanArguments


def so_far(filled: FilledSheet) -> None:
    """The estimate from all the sheets. They say how they were drawn, so nothing is asked."""
    entities, level = filled.latest.labelled == "entities", filled.latest.confidence_level
    if not _of_list(filled) and filled.rows.outcome != "classes" and filled.latest.question != "difference":
        key = "sheet", filled.rows, filled.warnings, *filled.design.values()
        result = remembered(key, lambda: filled.estimate(confidence_level=level))
        what = "mean rating" if result.bounds else "true share of entities" if entities else "true share"
        found = f"is about **{shown(result, result.value)}** ({sentences.interval(result)})"
        show.answer(f"So far, the {what} {'**cannot be estimated**' if pd.isna(result.value) else found}.")
        show.warnings(result.warnings, result.notes)


def _of_list(filled: FilledSheet) -> bool:
    return filled.latest.answers.get("score") == ENTITY_SCORE


def headline(plan: Plan, request: PlanArguments) -> None:
    """The plan in a sentence, and what to bear in mind."""
    if plan.standing:
        now, _, rest = plan.standing.partition(" from ")
        show.answer(f"**{now}** from {rest}")
    else:
        known = "" if pd.isna(plan.prevalence) else f" if the true share is {words.percent(plan.prevalence)}"
        show.answer(
            f"Label **{words.number(plan.labels)} {plan.unit}**, {_how(plan)}, for a margin of about "
            f"**{plan.in_words(plan.margin)}**{plan.subject}{known}{' and the guess is right' if plan.worse else ''}."
        )
    if plan.advice:
        show.remark(show.text(" ".join(plan.advice)))
    if request.validation is not None and not plan.standing:
        show.remark(
            "The labels so far are not among the rows to count, so they guide the plan and are not added to it."
        )
    show.warnings(plan.warnings)


def _how(plan: Plan) -> str:
    if plan.of_list and plan.groups is not None:
        return "divided among the topics"
    if plan.labelled == "clusters":
        return "the same items for every group"
    return (
        "drawn by the classifier's output"
        if DESIGNS[plan.sampling].uses_bands
        else TITLES[plan.sampling].lower()
    )


def onward(filled: FilledSheet) -> None:
    """The link to the page that shows these labels' answer in full."""
    if filled.latest.labelled == "entities" or _of_list(filled):
        frame.go("rollup", "See it on the Rollup page", {"mode": "data"})
    else:
        view = None if filled.latest.question == "overall" else "groups"
        frame.go("estimate", "See it on the Estimate page", {"view": view})


def details(plan: Plan) -> None:
    """The margin against the budget, and the designs side by side."""
    if not plan.labels:
        return
    floor = f"The target's size sets a floor of {plan.in_words(plan.floor)}, which no number of labels gets under."
    caption = f"To draw: {plan.division}. {_without(plan)}{floor if plan.floor else ''}"
    show.figure(budget_figure(plan), "The margin against the budget", caption=caption)
    if len(plan.designs) == 1:
        show.download(plan.curve, "The curve")
        return
    table = plan.designs.assign(
        design=plan.designs["design"].map(TITLES),
        division=[
            "out of reach" if pd.isna(row.labels) else division_words(row.design, row.allocation, row.bands)
            for row in plan.designs.itertuples()
        ],
    )
    with show.folded("Each design, and how it divides the labels"):
        show.table(table.drop(columns=["bands", "allocation"]), "Designs", shares=["margin"])
        show.download(plan.curve, "The curves")


def _without(plan: Plan) -> str:
    alone = plan.designs[plan.designs["design"] == "labels-alone"]
    if alone.empty or plan.margin <= plan.floor:
        return ""
    labels, margin = alone.iloc[0][["labels", "margin"]]
    if pd.isna(labels):
        return "Labels alone, with no classifier, cannot reach it. "
    return f"With no classifier, {words.rows(labels, 'label')} give {plan.in_words(margin)}. "
