"""Plans for a weighted share, several classes, a mean rating, every group, or the differences between systems."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.share import estimate
from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import Tally
from quantlab.designs import find_design
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.planning import expectations, variances
from quantlab.planning.assumptions import (
    ORDINARY,
    from_guess,
    from_pilot,
    guessed_evidence,
    share_to_plan_for,
    somewhat_worse,
)
from quantlab.planning.expectations import Expected
from quantlab.planning.forecasts import BUDGETS, MOST, SoFar
from quantlab.planning.goals import CURVE
from quantlab.planning.request import PILOT_OR_GUESS, Request
from quantlab.planning.result import LABEL_ON, Plan, Worse, band_names, margin_words
from quantlab.planning.variances import Variances

MOST_STRATA = 500
MOST_SYSTEMS = 20
DOUBT_STEPS = (0.003, 0.01, 0.03, 0.1, 0.3, 0.7, 0.9, 0.97, 0.99, 0.997)
"""A draw by weight has a band of scores between each two of these chances."""


@dataclass(frozen=True, kw_only=True)
class Way:
    """A way to draw, and the variances that it leads to."""

    sampling: str
    variances: Variances
    names: list[str]
    """Of the strata."""
    bands: tuple[float, ...] | None = None
    doubts: tuple[float, ...] = ()
    groups: pd.Index | None = None
    rows_each: float = 1.0
    """The rows in one unit that is drawn."""


def plan_for(request: Request) -> Plan:
    """The plan whose widest margin meets the goal."""
    rows, goal = _rows(request), request.goal
    low, high = rows.bounds or (0.0, 1.0)
    expected, worse = _expected(request, rows)
    way, span = _way(request, expected), high - low
    model = way.variances.matched(request.margins_so_far / span) if request.so_far else way.variances
    least, most = (
        max(round(model.needed.sum()), 1),
        min(round(model.room.free.sum()), round(MOST / way.rows_each)),
    )
    floors = model.margins(model.room.rows - model.room.labels)

    def spend(model: Variances, units: int, wanted: FloatArray | float = 1.0) -> tuple[IntArray, float]:
        new = model.divide(min(max(units, least), most), wanted)
        return new, float(span * model.margins(new).max())

    def reach(model: Variances, margin: float) -> IntArray:
        """An answer that cannot get the margin gets the least that it can."""
        wanted = np.maximum(margin / span, 1.001 * model.margins(model.room.free))
        sizes = [size for size in BUDGETS if least <= size < most] + [most]
        at = bisect_left(
            sizes, True, key=lambda size: all(model.margins(model.divide(size, wanted)) <= wanted)
        )
        return spend(model, sizes[min(at, len(sizes) - 1)], wanted)[0]

    if goal.margin:
        new = reach(model, goal.margin)
    elif (units := int((goal.budget or 0) / way.rows_each + 1e-9)) >= min(least, most):
        new = spend(model, units)[0]
    else:
        raise InputError(
            f"This question needs a budget of at least {np.ceil(least * way.rows_each):,.0f} labels."
        )
    margin, labels = float(span * model.margins(new).max()), round(new.sum() * way.rows_each)
    sizes = sorted({min(max(round(new.sum() * multiple), least, 10), most) for multiple in CURVE})
    allocation = tuple(new.tolist())
    one_share = rows.outcome == "share" and request.question == "overall"
    share = float(np.average(expected.value[0], weights=rows.mass)) if rows.outcome == "share" else np.nan
    plan = Plan(
        labels=labels,
        sampling=way.sampling,
        bands=way.bands,
        allocation=allocation,
        margin=margin,
        low=max(share - margin, 0) if one_share else np.nan,
        high=min(share + margin, 1) if one_share else np.nan,
        prevalence=share,
        floor=float(span * floors.max()),
        labelled="clusters" if request.question == "difference" else "rows",
        threshold=None if rows.outcome != "share" or rows.has_probabilities else request.design["threshold"],
        confidence_level=request.confidence_level,
        warnings=_limits(request, rows, span * floors, margin) + expected.assumed + _about_clusters(request),
        designs=pd.DataFrame(
            [
                {
                    "design": way.sampling,
                    "labels": labels,
                    "margin": margin,
                    "bands": way.bands,
                    "allocation": allocation,
                }
            ]
        ),
        curve=pd.DataFrame(
            {"design": way.sampling, "labels": round(size * way.rows_each), "margin": spend(model, size)[1]}
            for size in sizes
        ),
        next_round=labels,
        wanted_margin=goal.margin,
        question=request.question,
        outcome=rows.outcome,
        _division=_division(allocation, way.names),
        band_factors=way.doubts,
        groups=way.groups,
    )
    if worse is None or request.tpr == request.fpr or new.sum() >= most:
        return plan
    model = _way(request, worse[2]).variances
    needed = reach(model, goal.margin or margin)
    enough = model.margins(needed).max() <= (goal.margin or margin)
    more = round(needed.sum() * way.rows_each) if enough else None
    return replace(
        plan, worse=Worse(tpr=worse[0], fpr=worse[1], margin=float(model.margins(new).max()), labels=more)
    )


def _rows(request: Request) -> Tally:
    """The target, with the labels so far and no others."""
    rows, question = request.so_far.rows if request.so_far else request.target, request.question
    if not isinstance(rows, Tally):
        raise InputError("This plan needs the target's rows, as a tally. Two counts are not enough.")
    if question != "overall":
        if rows.groups is None or len(rows.groups) < 2:
            raise InputError(
                f"The question {question!r} needs two or more groups. Name their column with group."
            )
        if rows.outcome == "classes":
            raise InputError(
                f"The question {question!r} cannot be planned with classes. Count one class instead."
            )
        if question == "difference" and rows.clusters is None:
            raise InputError(
                "A difference is planned on items that the groups share, such as prompts. Name that column with "
                "cluster. For groups with nothing in common, plan for the question 'groups'."
            )
        if question == "difference" and len(rows.groups) > MOST_SYSTEMS:
            raise InputError(
                f"Differences are planned for up to {MOST_SYSTEMS} groups, not {len(rows.groups):,}."
            )
    return rows if request.so_far else rows.unlabelled


def _expected(request: Request, rows: Tally) -> tuple[Expected, tuple[float, float, Expected] | None]:
    """What the labels are expected to be; and from a guess, the same under somewhat worse rates."""
    validation, level, threshold = request.validation, request.confidence_level, request.design["threshold"]
    if validation is not None:
        gather(validation, rows, confidence_level=level, **request.design)
    labelled = validation.labelled if isinstance(validation, Tally) else None
    if rows.outcome == "classes":
        return expectations.of_classes(rows, labelled, request.tpr), None
    if rows.outcome == "rating":
        return expectations.of_ratings(rows, labelled), None
    by_mass = _plain(rows.weighted(rows.mass / rows.count * rows.total / rows.mass.sum()))
    if validation is None:
        if request.guess is None:
            raise InputError(PILOT_OR_GUESS)
        evidence = guessed_evidence(*request.guess, by_mass, threshold, level)
        outlook, doubts = from_guess(evidence, request.prevalence)
        tpr, fpr, worse = somewhat_worse(evidence, outlook.prevalence)
        expected = replace(expectations.of_shares(rows, outlook), assumed=doubts)
        return expected, (tpr, fpr, expectations.of_shares(rows, worse))
    found = estimate(validation, rows, confidence_level=level, **request.design)
    prevalence = request.prevalence or share_to_plan_for(found)
    # The odds of a label at each score are the same however the rows were drawn.
    pilot = _plain(labelled) if labelled else validation
    evidence = gather(pilot, by_mass, sampling="separate", threshold=threshold, confidence_level=level)
    outlook, doubts = from_pilot(evidence, prevalence, request.guess or ORDINARY)
    return replace(expectations.of_shares(rows, outlook), assumed=doubts), None


def _plain(rows: Tally) -> Tally:
    return rows.without("weight", "cluster", "stratum", "probability").pooled


def _way(request: Request, expected: Expected) -> Way:
    """The way to draw that suits the question, and that the earlier rounds can be pooled with."""
    rows, so_far, level = expected.rows, request.so_far, request.confidence_level
    before = so_far.design if so_far else find_design("random")
    waiting = so_far.waiting if so_far else None
    if request.question == "difference":
        return _by_cluster(expected, so_far, level)
    by_group = request.question == "groups" or before.role == "stratum"
    if before.role == "probability" and by_group:
        raise InputError("Sheets that were drawn by weight cannot be continued group by group.")
    if rows.weight is not None and not by_group and not before.uses_bands:
        bands = _doubt_bands(expected)
        band, names = _bands(rows, bands, split=rows.outcome != "rating")
        doubts = variances.doubts(expected, band, len(names))
        model = variances.of_weights(expected, doubts[band], waiting.total if waiting else 0, level)
        names = ["by weight and doubt"]
        return Way(
            sampling="by-probability",
            variances=model,
            names=names,
            bands=bands,
            doubts=tuple(doubts.tolist()),
        )
    bands = so_far.bands if so_far else None
    split = (
        bool(bands)
        or before.uses_bands
        or (not by_group and rows.outcome != "rating" and not rows.has_scores)
    )
    band, names = _bands(rows, bands, split)
    held = np.zeros(0, dtype=np.int64) if waiting is None else _bands(waiting, bands, split)[0]
    way: dict[str, Any] = {"sampling": "by-prediction" if split else "random", "bands": bands}
    if by_group and rows.groups is not None:
        band = band + len(names) * rows.group
        if waiting is not None and waiting.groups is not None:
            held = held + len(names) * rows.group_positions(waiting.groups)[waiting.group]
        names = [
            f"of {words.listed([group])} {name if split else ''}".strip()
            for group in rows.groups
            for name in names
        ]
        way = {"sampling": "by-stratum", "groups": rows.groups, "bands": (bands or (0.5,)) if split else None}
    if len(names) > MOST_STRATA:
        raise InputError(
            f"A plan has up to {MOST_STRATA} groups and bands, and this one would have {len(names):,}. Merge groups, "
            "or plan for the overall share, from which small groups can borrow."
        )
    on_sheets = np.bincount(held, waiting.count if waiting else None, len(names)).astype(np.float64)
    model = variances.of_strata(expected, band, on_sheets, request.question == "groups", level)
    return Way(variances=model, names=names, **way)


def _by_cluster(expected: Expected, so_far: SoFar | None, level: float) -> Way:
    rows = expected.rows
    assert rows.clusters is not None and rows.groups is not None
    each = rows.total / len(rows.clusters)
    if so_far and (so_far.design.reweights or rows.labels < 0.75 * each * variances.labelled_clusters(rows)):
        raise InputError(
            "The labels so far are of single rows, and a difference is planned on whole clusters. Plan for the "
            "question 'groups' to go on with them."
        )
    waiting = (so_far.waiting.total // each) if so_far and so_far.waiting else 0
    name = f"whole clusters of column {words.listed([rows.columns.get('cluster', 'cluster')])}, at random"
    return Way(
        sampling="random",
        variances=variances.of_pairs(expected, waiting, level),
        names=[name],
        rows_each=each,
    )


def _bands(rows: Tally, bands: tuple[float, ...] | None, split: bool) -> tuple[IntArray, list[str]]:
    """Each cell's predicted class, verdict or score band, and their names."""
    if not split:
        return 0 * rows.level, ["at random"]
    if rows.classes is not None:
        return rows.level, [f"predicted {name!r}" for name in rows.classes]
    return rows.band(bands or (0.5,)), band_names(bands if rows.cuts is not None else None)


def _doubt_bands(expected: Expected) -> tuple[float, ...] | None:
    rows = expected.rows
    if rows.outcome != "share" or not rows.has_scores:
        return None
    step = np.searchsorted(DOUBT_STEPS, expected.value[0][np.unique(rows.level, return_index=True)[1]])
    return tuple(rows.thresholds[np.flatnonzero(np.diff(step))].tolist()) or None


def _division(allocation: tuple[int, ...], names: list[str]) -> str:
    if len(names) > 12:
        return f"from {min(allocation):,} to {max(allocation):,} in each of {len(names):,} parts"
    return ", ".join(f"{size:,} {name}" for size, name in zip(allocation, names, strict=True))


def _about_clusters(request: Request) -> tuple[str, ...]:
    if not request.is_clustered or request.question != "overall":
        return ()
    return (
        "The plan allows for clusters that differ in the classifier's output. If its errors differ by cluster "
        "too, the margin narrows more slowly than planned, and may need more clusters.",
    )


def _limits(request: Request, rows: Tally, floors: FloatArray, margin: float) -> tuple[str, ...]:
    wanted = request.goal.margin
    if wanted is None or margin <= wanted:
        return ()
    short = floors > wanted
    which = ""
    if request.question == "groups" and rows.groups is not None and short.any():
        which = f" for {words.listed(rows.groups[short])}"
    reason = (
        f"even with every row labelled, it is {margin_words(floors.max(), rows.outcome)}"
        if short.any()
        else LABEL_ON
        if request.so_far and request.so_far.waiting
        else "too few rows are left to draw"
    )
    return (f"A margin of {margin_words(wanted, rows.outcome)} cannot be reached{which}: {reason}.",)
