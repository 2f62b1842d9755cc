"""Choose an operating point."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from quantlab import words
from quantlab.analyses.thresholds.curves import Curve, binormal_curve, table_curve, tally_curve
from quantlab.analyses.thresholds.entities import entities_of
from quantlab.analyses.thresholds.objectives import OBJECTIVES, Objective, ObjectiveName, Task
from quantlab.analyses.thresholds.result import OperatingPoint
from quantlab.arrays import FloatArray, checked, checked_number, generator
from quantlab.counts import UNLABELLED, UNSURE, ConfusionMatrix, Counts, Tally, as_tally
from quantlab.designs import Sampling, find_design
from quantlab.diagnostics import NOTE_SHARE
from quantlab.engine import representative as reweighting
from quantlab.engine.classes import ask_before_pooling
from quantlab.engine.contradictions import doubts_about_draw
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import checked_bands, gather
from quantlab.intervals import share_interval
from quantlab.methods.registry import fit_study
from quantlab.study import Target, Validation, require_plain

Offer = Validation | Mapping[float, ConfusionMatrix]

_PREVALENCES = 9
_REPLICATES = 200
_LENGTH_CLASSES = 60


def choose_threshold(
    validation: Offer,
    *,
    prevalence: ArrayLike,
    n: float,
    objective: ObjectiveName = "mse",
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
        is that of the corrected interval, and `"rollup"` the error in counting the target's entities. The usual
        rules are there to compare: `"f1"`, `"youden"` (the largest tpr − fpr), `"equal-error"` and `"half-tpr"`.
    target, bands
        For labelled rows that were drawn by prediction: the rows that they were drawn from, and the score cuts.
        A partly labelled tally is its own target.
    sampling
        How the labelled rows were chosen, as in `estimate`. It says which corrected interval the width is that
        of. Left out, it is `"separate"`, or `"by-prediction"` with `bands`. It is asked for where the rows
        of a partly labelled tally were plainly not labelled at random.

    Returns
    -------
    OperatingPoint
        With the `threshold`, its `tpr` and `fpr`, the raw count's `bias` and `mse` there, `assumption`,
        `warnings`, and `sweep`, a table of every threshold on offer. Where the labels support no advice, the
        numbers are NaN and the first warning says why.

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
    stated, sampling = sampling, sampling or ("separate" if bands is None else "by-prediction")
    low, high = _range(prevalence)
    rated = partial(representative, target=target, sampling=sampling, bands=bands)
    curve = _curve(validation, rated(validation))
    if bands is None and stated in (None, "random"):
        curve = _unless_selected(curve, validation, stated)
    task = Task(
        np.unique(np.linspace(low, high, _PREVALENCES)),
        checked_number("n", n, low=1),
        curve.positives,
        curve.negatives,
        sampling,
        entities_of(validation, target, curve).coarse(_LENGTH_CLASSES) if objective == "rollup" else None,
    )
    goal = OBJECTIVES[objective]
    if curve.origin is not None:
        curve = _refined(curve, task, goal)
    best = _best(curve, task, goal)
    near_best = _near_best(curve, task, goal, best) | bool(curve.refusal)
    if curve.origin is not None and (curve.refusal or _cannot_tell_which_way(curve, objective, near_best)):
        best = int(np.abs(curve.position).argmin())
        near_best[min(best, near_best.argmax()) : max(best, np.flatnonzero(near_best)[-1]) + 1] = True
    sweep = _sweep(curve, task).assign(best=np.arange(len(curve.tpr)) == best, near_best=near_best)
    row = sweep.iloc[best] * (np.nan if curve.refusal else 1)
    warnings = (
        [f"No advice: {curve.refusal}"] if curve.refusal else [*curve.warnings, *_warnings(curve, task, best)]
    )
    return OperatingPoint(
        threshold=None if curve.origin else float(row["threshold"]),
        tpr=float(row["tpr"]),
        fpr=float(row["fpr"]),
        bias=float(row["bias"]),
        bias_limits=_bias_limits(curve, task, best, map(rated, _completions(validation, curve, best))),
        mse=float(row["mse"]),
        sweep=sweep,
        warnings=(*warnings, *_doubts(validation)),
        assumption=_assumption(curve, task) + _rows_aside(validation),
        objective=objective,
        sampling=sampling,
        prevalence=(low, high),
        n=task.n,
    )


def representative(
    validation: Offer, target: Target | None, sampling: str | None, bands: ArrayLike | None
) -> Offer:
    """The labelled rows that have an output, reweighted to the target if they were drawn by prediction."""
    require_plain("The choice of a threshold", validation, target)
    if not find_design(sampling or "separate").reweights and bands is None:
        return validation.with_output if isinstance(validation, Tally) else validation
    if target is None and _is_partly_labelled(validation):
        target = validation
    if target is None:
        raise InputError("Rows drawn by prediction need the target, to give each band its true weight.")
    if isinstance(validation, Mapping):
        raise InputError(
            "A table of matrices cannot be reweighted by band. Give the labelled rows themselves."
        )
    cuts = checked_bands(bands)
    study = gather(
        validation,
        target,
        sampling=sampling or "by-prediction",
        bands=cuts,
        threshold=cuts[0] if cuts else None,
    )
    study.require_plain("The choice of a threshold")
    ask_before_pooling(study)
    study = replace(study, validation=study.validation.with_output, target=study.target.with_output)
    if reweighting.unlabelled_share(study).any():
        raise InputError(
            "Some verdicts or score bands have no labelled row, so the classifier's error rates are unknown. Label "
            "some rows in each."
        )
    rows = reweighting.representative(study)
    return rows if isinstance(validation, Tally) else rows.matrix()


def _is_partly_labelled(rows: Offer) -> TypeGuard[Tally]:
    return isinstance(rows, Tally) and bool((rows.with_output.label == UNLABELLED).any())


def _unless_selected(curve: Curve, rows: Offer, sampling: str | None) -> Curve:
    """Rows that were picked by their scores have other rates than the rest, until they are reweighted."""
    if curve.refusal or not _is_partly_labelled(rows):
        return curve
    cut = 0.5 if curve.origin else curve.position[np.argmax(curve.tpr - curve.fpr)]
    study = gather(rows.with_output, sampling="random", threshold=cut)
    if sampling is None and doubts_about_draw(study):
        raise AmbiguousInput(
            "The labelled rows are no random sample of the file's rows. Were they picked by the classifier's "
            "output, or apart from it, such as by their true class?",
            "sampling",
            ("by-prediction", "separate"),
        )
    said = fit_study("auto", study, generator(None)).diagnostics if sampling else ()
    reasons = [str(each).removeprefix("No estimate: ") for each in said if each.prevents_estimate]
    return replace(curve, refusal=reasons[0]) if reasons else curve


def _range(prevalence: ArrayLike) -> tuple[float, float]:
    ends = checked("prevalence", prevalence, high=1).ravel()
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise InputError("prevalence must be one number, or (low, high) with the lower first.")
    return float(ends[0]), float(ends[-1])


def _curve(validation: Offer, rows: Offer) -> Curve:
    if isinstance(rows, Mapping):
        return table_curve(rows)
    if isinstance(rows, ConfusionMatrix):
        return binormal_curve(rows)
    if not isinstance(rows, Tally) or not isinstance(validation, Tally):
        raise InputError(
            f"validation must be a matrix, a table of them or a Tally, not {type(rows).__name__}."
        )
    if not rows.labelled.has_scores:
        return binormal_curve(rows.matrix())
    return tally_curve(rows.labelled, validation.with_output.labelled)


def _best(curve: Curve, task: Task, goal: Objective) -> int:
    """Ties go to the point that parts the classes best."""
    return int(np.lexsort((curve.fpr - curve.tpr, np.round(goal.loss(task, curve.tpr, curve.fpr), 15)))[0])


def _refined(curve: Curve, task: Task, goal: Objective) -> Curve:
    """An assumed curve is continuous, so its best point is narrowed down and added."""
    near = curve
    for _ in range(3):
        at = _best(near, task, goal)
        ends = near.position[[max(at - 1, 0), min(at + 1, len(near.position) - 1)]]
        near = curve.moved_to(np.linspace(ends[0], ends[1], 41))
    return curve.moved_to(np.union1d(curve.position, near.position[_best(near, task, goal)]))


def _sweep(curve: Curve, task: Task) -> pd.DataFrame:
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
    return pd.DataFrame(columns)


def _near_best(curve: Curve, task: Task, goal: Objective, best: int) -> NDArray[np.bool_]:
    """The points between which the best one falls in 95% of resamples of the labels."""
    every = np.arange(len(curve.tpr))
    steps = np.round(np.geomspace(1, len(every), 20)).astype(int)
    tried = np.unique(np.clip([best, *(best - steps), *(best + steps)], 0, every[-1]))
    tpr, fpr = (rates[:, tried] for rates in curve.resampled(_REPLICATES, generator(None)))
    ends = replace(
        task,
        prevalences=np.unique(task.prevalences[[0, -1]]),
        entities=task.entities and task.entities.coarse(8),
    )
    low, high = np.quantile(tried[goal.loss(ends, tpr, fpr).argmin(-1)], [0.025, 0.975])
    return np.asarray((every >= min(low, best)) & (every <= max(high, best)))


def _cannot_tell_which_way(curve: Curve, objective: str, near_best: NDArray[np.bool_]) -> bool:
    """Whether a move along an assumed curve would rest on the half rows that stand in for errors never seen."""
    assert curve.origin is not None
    unseen = [errors <= 0.5 for errors in (curve.origin.fp, curve.origin.fn)]
    today = np.abs(curve.position).argmin()
    return objective != "half-tpr" and (all(unseen) or (any(unseen) and bool(near_best[today])))


def _completions(rows: Offer, curve: Curve, best: int) -> Iterator[Tally]:
    """The rows with a label for each unsure one: one class for those flagged at the best point, one for the others."""
    if not isinstance(rows, Tally) or not rows.unsure:
        return
    flagged = rows.is_flagged(0.5 if curve.origin else curve.position[best])
    for classes in product((0, 1), repeat=2):
        yield rows.with_cells(label=np.where(rows.label == UNSURE, np.where(flagged, *classes), rows.label))


def _bias_limits(curve: Curve, task: Task, best: int, completed: Iterable[Offer]) -> tuple[float, float]:
    """95% limits for the bias at any of the shares, and whichever way the unsure labels are `completed`."""
    if curve.refusal:
        return -1.0, 1.0
    rates = [(curve.tpr[best], curve.fpr[best])]
    for rows in completed:
        assert isinstance(rows, Tally)
        if curve.origin is None:
            rates.append(((matrix := rows.matrix(curve.position[best])).tpr, matrix.fpr))
        else:
            moved = binormal_curve(rows.matrix()).moved_to(curve.position)
            rates.append((moved.tpr[best], moved.fpr[best]))
    sizes = np.array([[curve.positives], [curve.negatives]])
    (tpr, fpr), *ends = share_interval(np.transpose(rates) * sizes, sizes, 0.95)
    # The bias rises with both rates, so MOVER joins their limits.
    bias = task.bias(tpr, fpr)
    below, above = (np.hypot(task.bias(end[0], fpr) - bias, task.bias(tpr, end[1]) - bias) for end in ends)
    return float((bias - below).min()), float((bias + above).max())


def _doubts(validation: Offer) -> tuple[str, ...]:
    """What the labelled rows bring with them."""
    if isinstance(validation, Mapping):
        return ()
    rows = as_tally(validation)
    if rows.unsure <= max(NOTE_SHARE * rows.labels, 1):
        return rows.warnings
    return (
        f"Skipped or unsure: {words.rows(rows.unsure, 'label')}. The limits of the bias hold whatever those rows "
        "truly are. Settling them would narrow the limits, and may move the best point.",
        *rows.warnings,
    )


def _warnings(curve: Curve, task: Task, best: int) -> list[str]:
    tpr, fpr, rarest = curve.tpr[best], curve.fpr[best], task.prevalences[0]
    warnings = []
    if tpr <= fpr or tpr * curve.positives < 1:
        warnings.append(
            "At this point the classifier finds next to no true positives, so its count says little about the "
            "true share. Choose the narrowest corrected interval instead, and correct the count."
        )
    could_be = float(share_interval(fpr * curve.negatives, curve.negatives, 0.95).high)
    if curve.origin is None and (could_be - fpr) * (1 - rarest) > rarest / 2:
        warnings.append(
            f"Too few labelled negatives for a class this rare: the false positive rate here is "
            f"{words.percent(fpr)}, but could be {words.percent(could_be)}, against a true share of "
            f"{words.percent(rarest)}. So the limits of the bias are wide. Label more negatives to narrow them."
        )
    if curve.origin is not None and min(fpr, 1 - fpr) * curve.negatives < 1:
        warnings.append(
            "This point lies further out on the assumed curve than the labelled negatives reach. Check the "
            "rates on labelled rows after moving the threshold."
        )
    if task.entities is not None and not task.entities.measured:
        warnings.append(
            "The target's counts were made at an unknown threshold, so they cannot show how positives cluster. The "
            "rows are taken as independent; if they are not, the best threshold may be higher. Give the target's "
            "scored rows, or labelled rows with their entity."
        )
    if best in (0, len(curve.tpr) - 1):
        warnings.append("The best point is the last one on offer. A threshold beyond it may be better still.")
    return warnings


def _assumption(curve: Curve, task: Task) -> str:
    parts = ["The true and false positive rates are the same in the rows to count as in the labelled rows."]
    if curve.origin is not None:
        parts.append(
            "A matrix shows one threshold only. The curve through it is assumed: each class's scores are "
            "normal, with the same spread."
        )
    if task.entities is not None:
        source = "estimated from the data" if task.entities.measured else "as a guess"
        parts.append(
            f"The errors are those of the share of entities with any positive row. Two rows of one entity "
            f"have correlation {task.entities.correlation:.2f}, {source}, and the classifier's mistakes are "
            "independent."
        )
    return " ".join(parts)


def _rows_aside(validation: Offer) -> str:
    """A sentence on the rows that the rates do not speak of."""
    if not isinstance(validation, Tally):
        return ""
    aside = {
        "with no output": validation.total - validation.with_output.total,
        "whose label is unsure": validation.unsure,
        **validation.left_out,
    }
    said = [f"{words.rows(count)} {reason}" for reason, count in aside.items() if count > 1e-6]
    return f" The rates leave out {' and '.join(said)}." if said else ""
