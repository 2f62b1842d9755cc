"""How many labels a margin takes, or what margin a budget buys, and how to divide the labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.rollups.from_rows import LABELLED
from quantlab.analyses.rollups.from_whole_entities import entity_tally
from quantlab.arrays import checked_number
from quantlab.counts import ConfusionMatrix, Counts, Tally, as_tally
from quantlab.designs import DESIGNS, Sampling, find_design
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import checked_bands
from quantlab.planning.goals import FEWEST, Goal, next_round
from quantlab.planning.plan_result import Plan
from quantlab.planning.proposal import propose
from quantlab.planning.request import PILOT_OR_GUESS, QUESTIONS, PlanRequest, Question
from quantlab.sheets import ENTITY_SCORE, FilledSheet, together
from quantlab.study import Target, Validation, beyond_plain
from quantlab.theory import flagged_share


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
    >>> round(plan.labels, -2), plan.sampling, plan.band_names
    (400, 'by-prediction', ('unflagged', 'flagged'))
    >>> round(plan.margin, 3), plan.next_round
    (0.02, 100)
    """
    sheets, so_far = together(earlier), False
    if labelled not in LABELLED:
        raise InputError(f"labelled must be one of {words.listed(LABELLED)}, not {labelled!r}.")
    if question not in (None, *QUESTIONS):
        raise InputError(f"question must be one of {words.listed(QUESTIONS)}, not {question!r}.")
    if target is not None and n is not None:
        raise InputError("Give target or n, not both: n is the number of rows in the target.")
    tpr, fpr = (
        None if x is None else checked_number(name, x, high=1) for name, x in (("tpr", tpr), ("fpr", fpr))
    )
    if prevalence is not None:
        prevalence = checked_number("prevalence", prevalence, low=1e-6, high=1 - 1e-6)
    design: dict[str, Any] = {"sampling": sampling, "threshold": threshold, "bands": checked_bands(bands)}
    doubts: tuple[str, ...] = ()
    if sheets:
        doubts, latest, so_far = _about_sheets(sheets, validation, target), sheets.latest, True
        if margin is None and budget is None:
            margin = latest.margin
            confidence_level = latest.confidence_level if confidence_level == 0.95 else confidence_level
        question, labelled = question or cast(Question, latest.question), sheets.labelled
        validation, target, design = (
            sheets.rows,
            sheets.rows,
            {"threshold": None, "bands": None} | sheets.design,
        )
    elif validation is not None:
        target = validation if target is None and isinstance(validation, Tally) else target
        if target is None or tpr is not None or fpr is not None:
            raise InputError(PILOT_OR_GUESS)
        if sampling is None:
            raise AmbiguousInput("How were the pilot's labelled rows chosen?", "sampling", tuple(DESIGNS))
        so_far, doubts = _first_round(validation, target, sampling)
        doubts += _as_rows(validation).warnings
    elif isinstance(target, Tally) and not target.has_classifier:
        tpr, fpr, prevalence = 0.0, 0.0, prevalence or 0.5
    elif target is None:
        target = _guessed_target(tpr, fpr, prevalence, n)
    output = sheets.latest.answers.get("score") if sheets else getattr(target, "columns", {}).get("output")
    if (of_list := output == ENTITY_SCORE) and isinstance(target, Tally):
        labelled, question = "rows", question or ("overall" if target.groups is None else "groups")
    sides = [validation, target, sheets.waiting if sheets else None]
    if labelled == "entities":
        _check_entities(validation, target, question, design["sampling"])
        sides = [_as_entities(side) for side in sides]
    pilot, rows, waiting = (None if side is None else _as_rows(side) for side in sides)
    assert rows is not None
    if rows.total < FEWEST:
        raise InputError(f"The target has only {words.number(rows.total)} {labelled}. Label them all.")
    request = PlanRequest(
        validation=pilot,
        target=rows,
        design=design,
        so_far=so_far,
        waiting=waiting,
        goal=Goal.checked(margin, budget, 1 if sheets else FEWEST, float(np.ptp(rows.bounds or (0, 1)))),
        question=question or "overall",
        labelled=labelled,
        of_list=of_list,
        tpr=tpr,
        fpr=fpr,
        prevalence=prevalence,
        confidence_level=checked_number("confidence_level", confidence_level, low=0.5, high=0.9999),
    )
    if so_far and not sheets and (reasons := request.contradiction):
        raise InputError(f"No sheet can add to these labels. {' '.join(reasons)}")
    plan = _with_standing(propose(request), request, sheets) if so_far else propose(request)
    return replace(
        plan,
        warnings=doubts + plan.warnings,
        next_round=next_round(plan.labels, plan.labels_so_far) if so_far or pilot is None else plan.labels,
        of_list=of_list,
        rounds=tuple(sheets.rounds) if sheets else (),
    )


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


def _first_round(validation: Validation, target: Target, sampling: str) -> tuple[bool, tuple[str, ...]]:
    """Whether a pilot lies among the target's own rows so that a sheet can add to it, and a warning if it cannot."""
    design = find_design(sampling)
    if not isinstance(validation, Tally) or validation != target:
        return False, ()
    if design.role:
        return False, (
            f"A sheet cannot add to labels that were drawn with sampling {sampling!r}. They guide the plan, and "
            "the planned labels are a new sample, which may repeat their rows.",
        )
    return design.from_target and validation.labels < validation.total, ()


def _guessed_target(tpr: float | None, fpr: float | None, prevalence: float | None, n: int | None) -> Counts:
    if tpr is None or fpr is None:
        raise InputError(PILOT_OR_GUESS)
    if prevalence is None or n is None:
        raise InputError("With guessed rates, give the target, or both prevalence and n.")
    total = round(checked_number("n", n, low=1))
    return Counts(flagged=flagged_share(tpr, fpr, prevalence) * total, total=total)


def _as_rows(side: Validation | Target) -> Tally:
    if not isinstance(side, ConfusionMatrix | Counts | Tally):
        raise InputError(f"A plan takes a ConfusionMatrix, Counts or a Tally, not {type(side).__name__}.")
    if np.ndim(side.total):
        raise InputError("A plan is for one matrix and one target, not for arrays of them.")
    return as_tally(side)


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


def _as_entities(side: Any) -> Any:
    """Grouped rows as one row for each entity. Two counts or a matrix are taken to be of entities already."""
    if isinstance(side, Counts) and np.ndim(side.total):
        flagged, total = (np.dot(side.entities, count > 0) for count in (side.flagged, side.total))
        return Counts(flagged=flagged, total=total)
    if not isinstance(side, Tally):
        return side
    if side.groups is None:
        raise InputError("To label whole entities, name the column that holds them with group.")
    return entity_tally(side).pooled


def _with_standing(plan: Plan, request: PlanRequest, sheets: FilledSheet | None) -> Plan:
    """The plan with the margin that its earlier labels give, and with no more labels if that is enough."""
    margin = float(request.answers_so_far.width.max()) / 2
    plan = replace(
        plan,
        labels_so_far=round(request.target.labels),
        margin_so_far=margin,
        still_open=0 if request.waiting is None else round(request.waiting.total),
        pilot_design={name: request.design[name] for name in ("sampling", "bands")},
        answers=sheets.regrouping if sheets and plan.question == "groups" else {},
    )
    reached = margin <= (request.goal.margin or 0)
    if plan.labels and not reached:
        return plan
    nothing = (0,) * len(plan.allocation)
    return replace(
        plan, labels=0, allocation=nothing, margin=margin, warnings=() if reached else plan.warnings
    )
