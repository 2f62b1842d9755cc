"""Choose an operating point."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.thresholds import cautions
from quantlab.analyses.thresholds.curves import Curve
from quantlab.analyses.thresholds.entity_lengths import entities_of
from quantlab.analyses.thresholds.floors import Floors, Mask, precision_limits, recall_limits
from quantlab.analyses.thresholds.labelled_curve import Offer, curve_of, is_partly_labelled
from quantlab.analyses.thresholds.objectives import OBJECTIVES, Objective, ObjectiveName, Task
from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.arrays import FloatArray, checked, checked_level, checked_number, generator
from quantlab.counts import Counts, Tally, as_tally
from quantlab.designs import Sampling
from quantlab.errors import AmbiguousInput, InputError
from quantlab.study import Target

_PREVALENCES = 9
_REPLICATES = 200
_LENGTH_CLASSES = 60


def choose_threshold(
    validation: Offer,
    *,
    prevalence: ArrayLike,
    n: float,
    objective: ObjectiveName = "mse",
    costs: tuple[float, float] | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    confidence_level: float = 0.95,
    target: Target | None = None,
    bands: ArrayLike | None = None,
    sampling: Sampling | None = None,
) -> OperatingPoint:
    """The best threshold for counting, at one true share or in the worst case over a range of them.

    Parameters
    ----------
    validation
        Labelled rows with scores, `{threshold: ConfusionMatrix}`, or a lone matrix. A lone matrix is extended
        by an assumed curve, and gives rates to aim for in place of a threshold.
    prevalence
        Your guess at the true share: one number, or the lowest and the highest.
    n
        How many rows will be counted.
    objective
        What to make best. For the raw count, `"mse"` is its mean squared error and `"bias"` its bias. `"width"`
        is that of the corrected interval, `"rollup"` the error in counting the target's entities, and `"cost"` the
        cost of acting on the flags. The usual rules are there to compare: `"f1"`, `"youden"` (the largest
        tpr − fpr), `"equal-error"` and `"half-tpr"`.
    costs
        The cost of one false alarm and of one miss, in any unit.
    min_precision, min_recall
        Floors, which go with any objective. They hold on new rows, at every share in the range.
    confidence_level
        How sure it must be that the floors hold. It is also the level of every pair of limits.
    target, bands
        For labelled rows that were drawn by prediction or by stratum: the rows that they were drawn from, and
        the score cuts. A partly labelled tally is its own target.
    sampling
        How the labelled rows were chosen, as in `estimate`. It says which corrected interval the width is that
        of. Left out, it is `"separate"`, or `"by-prediction"` with `bands`. It is asked for where the
        labelled rows show that it matters.

    Returns
    -------
    OperatingPoint
        With the `threshold`, its `tpr`, `fpr`, `precision` and `cost`, the raw count's `bias` and `mse` there,
        `assumption`, `warnings`, and `sweep`, a table of every threshold on offer. Where the labels support no
        advice, or cannot show that a floor holds, the numbers are NaN and the first warning says why.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> point = choose_threshold(matrix, prevalence=0.5, n=1000, objective="equal-error")
    >>> point.threshold, round(point.tpr, 3), round(point.fpr, 3)
    (None, 0.821, 0.179)
    """
    if not isinstance(objective, str) or objective not in OBJECTIVES:
        raise InputError(f"objective must be one of {words.listed(OBJECTIVES, most=9)}, not {objective!r}.")
    if target is not None and not isinstance(target, Counts | Tally):
        raise InputError(f"target must be Counts or a Tally, not {type(target).__name__}.")
    if isinstance(validation, Mapping) and list(validation) == [""]:  # From read_confusion_matrices.
        (validation,) = validation.values()
    if objective == "width" and sampling is None and bands is None and is_partly_labelled(validation):
        question = (
            "The corrected interval's width depends on how the labelled rows were chosen. How were they?"
        )
        raise AmbiguousInput(question, "sampling", ("random", "by-prediction", "separate"))
    low, high = _range(prevalence)
    floors = Floors(
        _floor("min_precision", min_precision),
        _floor("min_recall", min_recall),
        checked_level(confidence_level),
    )
    curve, goal = curve_of(validation, target, sampling, bands), OBJECTIVES[objective]
    task = Task(
        np.unique(np.linspace(low, high, _PREVALENCES)),
        checked_number("n", n, low=1),
        curve.positives,
        curve.negatives,
        sampling or ("separate" if bands is None else "by-prediction"),
        entities_of(validation, target, curve).coarse(_LENGTH_CLASSES) if objective == "rollup" else None,
        _costs(costs, objective),
    )
    if curve.origin is not None:
        curve = _refined(curve, task, goal, floors)
    allowed, loss = floors.met(curve, low), goal.loss(task, curve.tpr, curve.fpr)
    if not (curve.refusal or allowed.any()):
        curve = replace(curve, refusal=floors.why_unmet(curve, low, _labels_in(validation)))
    best = _best(curve, loss, allowed)
    near_best = _near_best(curve, task, goal, best, allowed) | bool(curve.refusal)
    if curve.origin is not None:
        today = int(np.abs(curve.position).argmin())
        if curve.refusal or (allowed[today] and _cannot_tell_which_way(curve, objective, near_best[today])):
            best = today
            near_best[min(best, near_best.argmax()) : max(best, np.flatnonzero(near_best)[-1]) + 1] = True
    points = np.arange(len(loss))
    sweep = _sweep(curve, task, floors.confidence_level).assign(best=points == best, near_best=near_best)
    if floors.given:
        sweep = sweep.assign(meets_floors=allowed, best_without_floors=points == _best(curve, loss))
    row = sweep.iloc[best] * (np.nan if curve.refusal else 1)
    warnings = [*curve.warnings, *cautions.about_the_point(curve, task, best)]
    return OperatingPoint(
        threshold=None if curve.origin else float(row["threshold"]),
        tpr=float(row["tpr"]),
        fpr=float(row["fpr"]),
        precision=float(row["precision"]),
        cost=float(row["cost"]),
        bias=float(row["bias"]),
        mse=float(row["mse"]),
        bias_limits=_bias_limits(curve, task, best, floors.confidence_level),
        sweep=sweep,
        warnings=(
            *([f"No advice: {curve.refusal}"] if curve.refusal else warnings),
            *cautions.about_the_labels(validation),
        ),
        assumption=cautions.assumption(curve, task) + cautions.rows_aside(validation),
        objective=objective,
        sampling=task.sampling,
        prevalence=(low, high),
        n=task.n,
        costs=task.costs,
        floors=floors,
    )


def _range(prevalence: ArrayLike) -> tuple[float, float]:
    ends = checked("prevalence", prevalence, high=1).ravel()
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise InputError("prevalence must be one number, or (low, high) with the lower first.")
    return float(ends[0]), float(ends[-1])


def _floor(name: str, floor: float | None) -> float | None:
    return None if floor is None else checked_number(name, floor, high=1)


def _costs(costs: tuple[float, float] | None, objective: str) -> tuple[float, float]:
    if costs is None and objective != "cost":
        return 1.0, 1.0
    given = np.zeros(0) if costs is None else checked("costs", costs)
    if given.shape != (2,) or not given.any():
        raise InputError(
            "costs must be two numbers, not both 0: the cost of a false alarm, and that of a miss."
        )
    return float(given[0]), float(given[1])


def _labels_in(validation: Offer) -> float:
    return as_tally(next(iter(validation.values())) if isinstance(validation, Mapping) else validation).labels


def _best(curve: Curve, loss: FloatArray, allowed: Mask | bool = True) -> int:
    """Ties go to the point that parts the classes best."""
    return int(np.lexsort((curve.fpr - curve.tpr, np.where(allowed, np.round(loss, 15), np.inf)))[0])


def _refined(curve: Curve, task: Task, goal: Objective, floors: Floors) -> Curve:
    """An assumed curve is continuous, so its best point is narrowed down and added."""

    def best(among: Curve) -> int:
        return _best(among, goal.loss(task, among.tpr, among.fpr), floors.met(among, task.prevalences[0]))

    near = curve
    for _ in range(3):
        at = best(near)
        ends = near.position[[max(at - 1, 0), min(at + 1, len(near.position) - 1)]]
        near = curve.moved_to(np.linspace(ends[0], ends[1], 41))
    return curve.moved_to(np.union1d(curve.position, near.position[best(near)]))


def _sweep(curve: Curve, task: Task, level: float) -> pd.DataFrame:
    rates = curve.tpr, curve.fpr
    errors = task.mse(*rates)
    bias = task.bias(*rates)[np.arange(len(errors)), errors.argmax(-1)]
    wrong_guess = replace(task, prevalences=np.minimum(task.prevalences[[0, -1]] * [0.5, 2], 1))
    columns: dict[str, FloatArray] = {"threshold": curve.position}
    if curve.origin is not None:
        columns = {"threshold": np.full_like(bias, np.nan), "shift": curve.position}
    columns |= {"tpr": curve.tpr, "fpr": curve.fpr, "bias": bias}
    columns |= {"variance": np.maximum(errors.max(-1) - bias**2, 0), "mse": errors.max(-1)}
    columns |= {"width": task.width(*rates).max(-1), "f1": task.f1(*rates).min(-1)}
    columns["bias_at_half"], columns["bias_at_double"] = wrong_guess.bias(*rates).T
    columns["mse_at_half"], columns["mse_at_double"] = wrong_guess.mse(*rates).T
    precision, recall = precision_limits(curve, task.prevalences[0], level), recall_limits(curve, level)
    for name, found in (("precision", precision), ("recall", recall)):
        columns |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
    return pd.DataFrame(columns | {"cost": task.cost(*rates).max(-1)})


def _near_best(curve: Curve, task: Task, goal: Objective, best: int, allowed: Mask) -> Mask:
    """The points between which the best one falls in 95% of resamples of the labels."""
    every = np.arange(len(curve.tpr))
    steps = np.round(np.geomspace(1, len(every), 20)).astype(int)
    tried = np.unique(np.clip([best, *(best - steps), *(best + steps)], 0, every[-1]))
    tried = tried[allowed[tried] | (tried == best)]
    tpr, fpr = (rates[:, tried] for rates in curve.resampled(_REPLICATES, generator(None)))
    ends = replace(
        task,
        prevalences=np.unique(task.prevalences[[0, -1]]),
        entities=task.entities and task.entities.coarse(8),
    )
    low, high = np.quantile(tried[goal.loss(ends, tpr, fpr).argmin(-1)], [0.025, 0.975])
    return np.asarray((every >= min(low, best)) & (every <= max(high, best)))


def _cannot_tell_which_way(curve: Curve, objective: str, today_is_near: bool) -> bool:
    """Whether a move along an assumed curve would rest on the half rows that stand in for errors never seen."""
    assert curve.origin is not None
    unseen = [errors <= 0.5 for errors in (curve.origin.fp, curve.origin.fn)]
    return objective != "half-tpr" and (all(unseen) or (any(unseen) and bool(today_is_near)))


def _bias_limits(curve: Curve, task: Task, best: int, level: float) -> tuple[float, float]:
    """Limits for the bias at any of the shares. It rises with both rates, so MOVER joins their limits."""
    if curve.refusal:
        return -1.0, 1.0
    least, most = (each.at(np.s_[:, [best]]) for each in curve.limits(level))
    ends = []
    for side, (tpr, fpr), limits in ((-1, least.value, least.low), (1, most.value, most.high)):
        bias = task.bias(tpr, fpr)
        ends.append(
            bias + side * np.hypot(task.bias(limits[0], fpr) - bias, task.bias(tpr, limits[1]) - bias)
        )
    return float(ends[0].min()), float(ends[1].max())
