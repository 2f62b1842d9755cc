"""The option that a plan proposes, with the others beside it and the reasons why it may fall short."""

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import InputError
from quantlab.planning.assumptions import expected_labels, somewhat_worse
from quantlab.planning.forecast import LABELS_ALONE, Forecast, Option
from quantlab.planning.goals import FEWEST, MOST
from quantlab.planning.plan_result import Plan, Worse, margin_words
from quantlab.planning.request import PlanRequest
from quantlab.planning.strata import samplings_for

NO_GAIN = 0.95
"""A design that keeps more than this part of a simpler one's margin is not worth its trouble."""
CURVE = (0.1, 0.3, 1, 3, 10)
"""The budgets of a plan's curve, as multiples of its own."""


def propose(request: PlanRequest) -> Plan:
    """The plan that meets the request's goal."""
    designs, rows = samplings_for(request), request.target
    forecast = Forecast(request, expected_labels(request))
    best = best_option(forecast, designs)
    strata, interval = best.strata, best.interval
    assert strata is not None and interval is not None
    options: dict[str, Option | None] = {best.design: best}
    if request.is_one_share and not request.is_clustered:
        designs += (LABELS_ALONE,) if request.labelled == "entities" else ("separate", LABELS_ALONE)
        options = {design: _for_goal(forecast, design) for design in designs}
    budgets = sorted({max(FEWEST, round(best.labels * multiple)) for multiple in CURVE})
    curve = [_row(design, forecast.spend(design, budget)) for design in options for budget in budgets]
    one_share = rows.outcome == "share" and request.question == "overall"
    return Plan(
        labels=best.labels,
        sampling=best.design,
        bands=strata.bands,
        allocation=best.allocation,
        margin=best.margin,
        low=max(float(interval.low), 0) if one_share else np.nan,
        high=min(float(interval.high), 1) if one_share else np.nan,
        prevalence=forecast.expected.prevalence,
        floor=float(forecast.floors.max()),
        labelled="clusters" if request.question == "difference" else request.labelled,
        threshold=request.threshold,
        confidence_level=request.confidence_level,
        warnings=_shortfall(forecast, best, LABELS_ALONE in options)
        + forecast.expected.warnings
        + _caveats(request),
        designs=pd.DataFrame([_row(*each) for each in options.items()]).astype({"labels": "Int64"}),
        curve=pd.DataFrame(curve, columns=["design", "labels", "margin"]).drop_duplicates(ignore_index=True),
        next_round=best.labels,
        wanted_margin=request.goal.margin,
        worse=_if_worse(forecast, best),
        question=request.question,
        outcome=rows.outcome,
        band_names=strata.band_names,
        band_factors=strata.band_factors,
        groups=rows.groups if best.design == "by-stratum" else None,
    )


def best_option(forecast: Forecast, designs: tuple[str, ...]) -> Option:
    """Random labels serve any later threshold or classifier, so they win unless bands clearly do better."""
    first, simplest, budget = designs[0], designs[-1], forecast.request.goal.budget
    if budget is not None and budget < (fewest := forecast.fewest(first)):
        raise InputError(f"This question needs a budget of at least {fewest:,} labels.")
    best = _for_goal(forecast, first)
    if best and best.margin < NO_GAIN * forecast.spend(simplest, best.labels).margin:
        return best
    return _for_goal(forecast, simplest) or best or forecast.spend(simplest, MOST)


def _for_goal(forecast: Forecast, design: str) -> Option | None:
    goal = forecast.request.goal
    return forecast.reach(design, goal.margin) if goal.margin else forecast.spend(design, goal.budget or 0)


def _row(design: str, option: Option | None) -> dict[str, object]:
    return {
        "design": design,
        "labels": option and option.labels,
        "margin": option.margin if option else np.nan,
        "bands": option and option.strata and option.strata.bands,
        "allocation": option and option.allocation,
    }


def _if_worse(forecast: Forecast, best: Option) -> Worse | None:
    """For a plan from a guess that leaves some rows unlabelled."""
    request = forecast.request
    from_guess = request.validation is None and request.target.outcome == "share"
    if not from_guess or request.tpr == request.fpr or best.labels >= forecast.most(best.design):
        return None
    assert best.strata is not None
    tpr, fpr, expected = somewhat_worse(request, forecast.expected)
    worse, wanted = Forecast(request, expected), request.goal.margin or best.margin
    needed = worse.reach(best.design, wanted)
    labels = needed.labels if needed and needed.margin <= wanted else None
    return Worse(tpr=tpr, fpr=fpr, margin=worse.follow(best.strata, best.allocation).margin, labels=labels)


def _shortfall(forecast: Forecast, best: Option, compare_alone: bool) -> tuple[str, ...]:
    """Why the margin is not reached, the budget is not spent, or the classifier saves nothing."""
    request, rows = forecast.request, forecast.rows
    margin, budget = request.goal.margin, request.goal.budget
    size = f"{words.number(round(rows.total))} {request.labelled}"
    if margin is not None and margin < best.margin:
        short, which = forecast.floors > margin, ""
        if short.any():
            which = (
                f" for {words.listed(np.asarray(rows.groups)[short])}" if request.question == "groups" else ""
            )
            reason = (
                f"even with all {size} labelled, it is {margin_words(forecast.floors.max(), rows.outcome)}"
            )
        elif request.validation is not None and request.validation.unsure > 1:
            reason = (
                f"{words.percent(request.unsure_share(0))} of the labels so far are skipped or unsure, and the "
                "interval lets those rows be anything. Settle them, and plan again"
            )
        elif request.waiting is not None:
            reason = "too few rows are left to draw, so label on down the earlier sheets"
        else:
            reason = f"{words.rows(best.labels, 'label')} are the most that can be planned for"
        return (f"A margin of {margin_words(margin, rows.outcome)} cannot be reached{which}: {reason}.",)
    if budget is not None and budget > forecast.most(best.design):
        size = (
            f"{words.number(best.labels)} {request.labelled} that are not on a sheet"
            if request.so_far
            else size
        )
        return (f"The target has only {size}, so the rest of the budget is not needed.",)
    if (
        compare_alone
        and rows.has_classifier
        and best.margin >= NO_GAIN * (alone := forecast.spend(LABELS_ALONE, best.labels).margin)
    ):
        return (
            f"The classifier does not help here: the same {words.rows(best.labels, 'label')}, drawn at random "
            f"and simply counted, give {margin_words(alone)}.",
        )
    return ()


def _caveats(request: PlanRequest) -> tuple[str, ...]:
    """What the plan takes for granted, and the next round will show."""
    if not request.is_clustered or request.question != "overall" or request.so_far:
        return ()
    return (
        "The plan allows for clusters that differ in the classifier's output. If its errors differ by cluster "
        "too, the margin narrows more slowly than planned. Plan again after the first round.",
    )
