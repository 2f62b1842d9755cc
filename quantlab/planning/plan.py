"""How many labels a margin takes, or what margin a budget buys, and how to divide the labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import checked_number
from quantlab.counts import Tally
from quantlab.designs import Sampling, find_design
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import checked_bands, gather
from quantlab.planning.assumptions import ORDINARY, as_entities, guessed_evidence, guessed_target
from quantlab.planning.forecasts import FEWEST, SoFar
from quantlab.planning.goals import Goal, next_round
from quantlab.planning.question_plans import plan_for
from quantlab.planning.request import PILOT_OR_GUESS, QUESTIONS, Question, Request
from quantlab.planning.result import Plan, check_labelled
from quantlab.planning.share_plans import plan_from_guess, plan_from_labels
from quantlab.sheets import FilledSheet, together
from quantlab.study import SAMPLINGS, Target, Validation, beyond_plain


def plan_labels(
    validation: Validation | None = None,
    target: Target | None = None,
    *,
    margin: float | None = None,
    budget: int | None = None,
    earlier: Sequence[FilledSheet] = (),
    question: Question | None = None,
    sampling: Sampling | None = None,
    tpr: float | None = None,
    fpr: float | None = None,
    prevalence: float | None = None,
    n: int | None = None,
    labelled: Literal["rows", "entities"] = "rows",
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
) -> Plan:
    """The labels that give a margin, or the best use of a budget.

    Parameters
    ----------
    validation, target, sampling, threshold, bands
        A pilot, as for `estimate`. One that was labelled among the target's own rows, so that one tally is
        both sides, counts as a first round.
    margin, budget
        One of the two: half the interval's width, or the number of labels to add. With `earlier` sheets the
        default is the margin that the last was drawn for, at its confidence level.
    earlier
        Filled sheets, each as `read_sheet` returns it. They bring the target and the design with them.
    question
        What the margin is for. `"overall"` is the target's share or mean rating, with its weights, or every
        one of its `classes`. `"groups"` is every group's, and `"difference"` that between every two groups
        that share their clusters. The default is the earlier sheets' question, or else `"overall"`.
    tpr, fpr, prevalence, n
        In the place of labels, a guess at the rates, with either `target` or `prevalence` and `n`. A
        `prevalence` overrides what the data suggests. Classes and ratings need no guess.
    labelled
        With `"entities"` the plan is for a rollup: every rate and count is then one of whole entities.
    confidence_level
        That of the margin.

    Returns
    -------
    Plan
        To print, or to give to `draw_sheet`.

    Examples
    --------
    >>> plan = plan_labels(tpr=0.85, fpr=0.1, prevalence=0.1, n=100_000, margin=0.02)
    >>> plan.labels, plan.division
    (440, '252 unflagged, 188 flagged')
    >>> plan.worse.labels, plan.next_round
    (550, 100)
    """
    sheets, labelled, so_far = together(earlier), check_labelled(labelled), None
    if question not in (None, *QUESTIONS):
        raise InputError(f"question must be one of {words.listed(QUESTIONS)}, not {question!r}.")
    if target is not None and n is not None:
        raise InputError("Give target or n, not both: n is the number of rows in the target.")
    design: dict[str, Any] = {"sampling": sampling, "threshold": threshold, "bands": bands}
    doubts: tuple[str, ...] = ()
    if sheets:
        doubts, latest = _about_sheets(sheets, validation, target), sheets.latest
        if margin is None and budget is None:
            margin = latest.margin
            confidence_level = latest.confidence_level if confidence_level == 0.95 else confidence_level
        question = question or cast(Question, latest.question)
        labelled = "entities" if latest.labelled == "entities" else "rows"
        validation, target, design = sheets.rows, sheets.rows, {"threshold": None} | sheets.design
        so_far = SoFar(sheets.rows, design["sampling"], design.get("bands"), sheets.waiting)
    elif validation is not None:
        target = validation if target is None and isinstance(validation, Tally) else target
        if target is None or tpr is not None or fpr is not None:
            raise InputError(PILOT_OR_GUESS)
        if sampling is None:
            raise AmbiguousInput("How were the pilot's labelled rows chosen?", "sampling", SAMPLINGS)
        so_far = _first_round(validation, target, sampling, bands)
        doubts = _about_pilot(validation, target, sampling)
    if labelled == "entities":
        _check_entities(validation, target, question, design["sampling"])
        validation, target = as_entities(validation), as_entities(target)
        if so_far:
            so_far = replace(so_far, rows=as_entities(so_far.rows), waiting=as_entities(so_far.waiting))
    low, high = getattr(target, "bounds", None) or (0, 1)
    request = Request(
        validation=validation,
        target=target,
        design=design,
        so_far=so_far,
        goal=Goal.checked(margin, budget, 1 if sheets else FEWEST, high - low),
        question=question or "overall",
        tpr=None if tpr is None else checked_number("tpr", tpr, high=1),
        fpr=None if fpr is None else checked_number("fpr", fpr, high=1),
        prevalence=None
        if prevalence is None
        else checked_number("prevalence", prevalence, low=1e-6, high=1 - 1e-6),
        confidence_level=confidence_level,
    )
    plan = _for_a_share(request, n, labelled) if request.is_plain else plan_for(request)
    plan = _with_standing(plan, request, sheets) if so_far else plan
    rounds = tuple(sheets.rounds) if sheets else ()
    after = next_round(plan.labels, plan.labels_so_far) if so_far or validation is None else plan.labels
    return replace(plan, warnings=doubts + plan.warnings, next_round=after, rounds=rounds)


def _about_sheets(
    sheets: FilledSheet, validation: Validation | None, target: Target | None
) -> tuple[str, ...]:
    """The sheets bring their own target and labels. Any others must not be taken for them."""
    if target is not None and np.sum(target.total) != sheets.rows.total:
        raise InputError(
            f"The earlier sheets were drawn from {words.rows(sheets.rows.total)}, but this target has "
            f"{words.number(np.sum(target.total))}. Leave target out: the sheets bring their own."
        )
    if sheets.regrouping and sheets.rows.strata is not None:
        raise InputError(
            "These sheets were drawn group by group. To plan on, read them without another group."
        )
    if validation is None or validation == sheets.rows or sheets.latest.pilot:
        return sheets.warnings
    return (
        *sheets.warnings,
        "The plan rests on the earlier sheets. The pilot's labels are not added to them.",
    )


def _about_pilot(validation: Validation, target: Target, sampling: str) -> tuple[str, ...]:
    if not find_design(sampling).role or validation != target:
        return ()
    return (
        f"A sheet cannot add to labels that were drawn with sampling {sampling!r}. They guide the plan, and the "
        "planned labels are a new sample, which may repeat their rows.",
    )


def _check_entities(validation: object, target: object, question: str | None, sampling: str | None) -> None:
    has = list(beyond_plain(validation, target))
    if sampling and find_design(sampling).role:
        has.append(f"sampling {sampling!r}")
    if question not in (None, "overall"):
        has.append(f"the question {question!r}")
    if has:
        raise InputError(
            f"A plan for whole entities cannot allow for {' and '.join(has)}. Plan for single rows."
        )


def _first_round(
    validation: Validation, target: Target, sampling: str, bands: ArrayLike | None
) -> SoFar | None:
    """A pilot among the target's own rows, if a sheet can go on in the way that it was drawn."""
    design = find_design(sampling)
    if not isinstance(validation, Tally) or validation != target or validation.labels >= validation.total:
        return None
    return (
        SoFar(validation, sampling, checked_bands(bands)) if design.from_target and not design.role else None
    )


def _for_a_share(request: Request, n: int | None, labelled: str) -> Plan:
    """The new rows are drawn one by one, so a pilot's clusters or strata do not enter the plan."""
    validation, target = (
        side.without("cluster", "stratum", "probability") if isinstance(side, Tally) else side
        for side in (request.validation, request.target)
    )
    guess, level = request.guess, request.confidence_level
    if validation is not None:
        evidence = gather(validation, target, confidence_level=level, **request.design)  # type: ignore[arg-type]
        guess = (guess or ORDINARY) if request.so_far else None
        return plan_from_labels(evidence, request.so_far, request.goal, guess, request.prevalence, labelled)
    if guess is None:
        raise InputError(PILOT_OR_GUESS)
    target = guessed_target(*guess, request.prevalence, n) if target is None else target
    evidence = guessed_evidence(*guess, target, request.design["threshold"], level)  # type: ignore[arg-type]
    return plan_from_guess(evidence, request.goal, request.prevalence, labelled)


def _with_standing(plan: Plan, request: Request, sheets: FilledSheet | None) -> Plan:
    """The plan with the margin that its earlier labels give, and with no more labels if that is enough."""
    assert request.so_far
    if sheets and plan.labelled == "entities":
        result = sheets.estimate(confidence_level=request.confidence_level)
        margin = float(result.high - result.low) / 2
    else:
        margin = float(np.nanmax(request.margins_so_far))
    if sheets and sheets.regrouping and plan.question == "groups":
        plan = replace(plan, answers=sheets.regrouping)
    plan = replace(plan, pilot_design={"sampling": request.so_far.sampling, "bands": request.so_far.bands})
    plan = replace(
        plan, labels_so_far=round(request.so_far.rows.labels), margin_so_far=margin, _so_far=request.so_far
    )
    reached = margin <= (request.goal.margin or 0)
    if plan.labels and not reached:
        return plan
    nothing = (0,) * len(plan.allocation)
    return replace(
        plan, labels=0, allocation=nothing, margin=margin, warnings=() if reached else plan.warnings
    )
