"""The plan for one share of rows that all count alike."""

from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import InputError
from quantlab.planning.assumptions import from_guess, from_pilot, somewhat_worse
from quantlab.planning.forecasts import COMPARED, FEWEST, LABELS_ALONE, MOST, Forecast, Option, SoFar
from quantlab.planning.goals import CURVE, Goal
from quantlab.planning.outlook import Outlook
from quantlab.planning.result import LABEL_ON, Plan, Worse, margin_words
from quantlab.study import Study

NO_GAIN = 0.95
"""A design that keeps more than this part of a simpler one's margin is not worth its trouble."""


def plan_from_guess(evidence: Study, goal: Goal, prevalence: float | None, labelled: str) -> Plan:
    """The plan if the guessed rates are right, and what becomes of it if they are somewhat worse."""
    outlook, doubts = from_guess(_plannable(evidence, labelled), prevalence)
    plan = _plan(forecast_for(evidence, outlook), goal, labelled, doubts + evidence.left_out)
    if plan.labels >= round(outlook.target.total) or evidence.matrix.tpr == evidence.matrix.fpr:
        return plan
    tpr, fpr, outlook = somewhat_worse(evidence, outlook.prevalence)
    forecast = forecast_for(evidence, outlook)
    needed = forecast.reach(plan.sampling, goal.margin or plan.margin)
    margin = forecast.follow(plan.sampling, plan.allocation, plan.bands).margin
    return replace(
        plan, worse=Worse(tpr=tpr, fpr=fpr, margin=margin, labels=needed.labels if needed else None)
    )


def plan_from_labels(
    evidence: Study,
    so_far: SoFar | None,
    goal: Goal,
    guess: tuple[float, float] | None,
    prevalence: float | None,
    labelled: str,
) -> Plan:
    """The plan that labelled rows suggest. It adds to those `so_far`."""
    outlook, doubts = from_pilot(_plannable(evidence, labelled), prevalence, guess)
    return _plan(forecast_for(evidence, outlook, so_far), goal, labelled, doubts + evidence.left_out)


def forecast_for(evidence: Study, outlook: Outlook, so_far: SoFar | None = None) -> Forecast:
    """New labels use probabilities in full, whatever the threshold of the evidence."""
    cut = None if outlook.target.has_probabilities else evidence.threshold
    return Forecast(outlook, cut, evidence.confidence_level, so_far)


def _plannable(evidence: Study, labelled: str) -> Study:
    if np.ndim(evidence.matrix.tp) or np.ndim(evidence.counts.total):
        raise InputError("A plan is for one matrix and one target, not for arrays of them.")
    if evidence.counts.total < FEWEST:
        raise InputError(
            f"The target has only {words.number(evidence.counts.total)} {labelled}. Label them all."
        )
    return evidence


def _option(forecast: Forecast, goal: Goal, design: str) -> Option | None:
    return forecast.reach(design, goal.margin) if goal.margin else forecast.spend(design, goal.budget or 0)


def _plan(forecast: Forecast, goal: Goal, labelled: str, doubts: tuple[str, ...]) -> Plan:
    designs = ("random", LABELS_ALONE) if labelled == "entities" else COMPARED
    options = {design: _option(forecast, goal, design) for design in designs}
    best = best_option(forecast, goal, labelled)
    rows = round(forecast.outlook.target.total)
    whole = replace(forecast, so_far=None).labels_alone(rows)
    if (
        best.labels + forecast.room.labels.sum() >= rows
    ):  # With every row labelled, the classifier adds nothing.
        best = replace(whole, design="random", allocation=(best.labels,))
    limits = _limits(forecast, best, goal, whole.margin, labelled)
    budgets = sorted({max(FEWEST, round(best.labels * multiple)) for multiple in CURVE})
    curve = dict.fromkeys(forecast.spend(design, size) for design in designs for size in budgets)
    return Plan(
        labels=best.labels,
        sampling=best.design,
        bands=best.bands,
        allocation=best.allocation,
        margin=best.margin,
        low=best.low,
        high=best.high,
        prevalence=forecast.outlook.prevalence,
        floor=whole.margin,
        labelled=labelled,
        threshold=forecast.threshold,
        confidence_level=forecast.confidence_level,
        warnings=(limits or _no_help(best, forecast.labels_alone(best.labels))) + doubts,
        designs=pd.DataFrame([_row(design, option) for design, option in options.items()]).astype(
            {"labels": "Int64"}
        ),
        curve=pd.DataFrame([_row(option.design, option) for option in curve])[["design", "labels", "margin"]],
        next_round=best.labels,
        wanted_margin=goal.margin,
    )


def best_option(forecast: Forecast, goal: Goal, labelled: str = "rows") -> Option:
    """Random labels serve any later threshold or classifier, so they win unless bands clearly do better."""
    banded = None if labelled == "entities" else _option(forecast, goal, "by-prediction")
    if forecast.so_far and forecast.so_far.design.reweights:
        return banded or forecast.spend("by-prediction", MOST)
    if banded and banded.margin < NO_GAIN * forecast.spend("random", banded.labels).margin:
        return banded
    return _option(forecast, goal, "random") or banded or forecast.spend("random", MOST)


def _row(design: str, option: Option | None) -> dict[str, object]:
    found = {"labels": None, "margin": np.nan, "bands": None, "allocation": None}
    return {"design": design} | {name: getattr(option, name, missing) for name, missing in found.items()}


def _limits(forecast: Forecast, best: Option, goal: Goal, floor: float, labelled: str) -> tuple[str, ...]:
    margin, budget = goal.margin, goal.budget
    size = f"{words.number(round(forecast.outlook.target.total))} {labelled}"
    if margin is not None and margin < floor:
        return (
            f"A margin of {margin_words(margin)} cannot be reached: even with all {size} labelled, it is "
            f"{margin_words(floor)}. Only a larger target lowers that.",
        )
    if margin is not None and margin < best.margin and forecast.so_far and forecast.so_far.waiting:
        return (f"A margin of {margin_words(margin)} cannot be reached with a new sheet alone: {LABEL_ON}.",)
    if margin is not None and margin < best.margin:
        return (
            f"A margin of {margin_words(margin)} cannot be reached with the classifier and "
            f"{words.rows(best.labels, 'label')}, which is the most that is planned for.",
        )
    if budget is not None and budget > best.labels:
        size = f"{words.number(best.labels)} {labelled} that are not on a sheet" if forecast.so_far else size
        return (f"The target has only {size}, so the rest of the budget is not needed.",)
    return ()


def _no_help(best: Option, alone: Option) -> tuple[str, ...]:
    if best.margin < NO_GAIN * alone.margin:
        return ()
    return (
        f"The classifier does not help here: the same {words.rows(best.labels, 'label')}, drawn at random "
        f"and simply counted, give {margin_words(alone.margin)}.",
    )
