"""A threshold to drag across two score distributions, with a sentence that follows it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from quantlab import theory, words
from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.arrays import checked_number
from quantlab.counts import Tally
from quantlab.errors import InputError
from quantlab.plots.score_axis import score_axis
from quantlab.ui import controls, live, settings, show

_LABEL = "Threshold"
_FLAGS = "At {threshold} the classifier flags **{flagged}** of the rows"
_KNOWN = {
    "perfect": _FLAGS + ", which is the true share: it makes no errors.",
    "cancel": _FLAGS
    + ", close to the true **{truth}**: its false alarms ({fp}) and misses ({fn}) nearly cancel.",
    "over": _FLAGS
    + ", but **{truth}** are truly positive: its false alarms ({fp}) outnumber its misses ({fn}).",
    "under": _FLAGS
    + ", but **{truth}** are truly positive: its misses ({fn}) outnumber its false alarms ({fp}).",
}
_WOULD = "If the true share were **{truth}**, at {threshold} the classifier would flag **{flagged}**: "
_GUESSED = {
    "perfect": _WOULD + "it makes no errors.",
    "cancel": _WOULD + "its false alarms ({fp}) and misses ({fn}) nearly cancel.",
    "over": _WOULD + "its false alarms ({fp}) outnumber its misses ({fn}).",
    "under": _WOULD + "its misses ({fn}) outnumber its false alarms ({fp}).",
}


def threshold_control(
    rows: Tally,
    key: str,
    default: float,
    *,
    prevalence: float | tuple[float, float],
    n: int,
    point: OperatingPoint | None = None,
    rule: Callable[[float], str] | None = None,
    axis_title: str | None = None,
) -> float:
    """Draw the control, and return its threshold: one of the labelled rows' `thresholds`.

    The rows give α and β; the picture shows `n` rows of which `prevalence` are positive, and follows the page's
    sliders of those names. On release, the threshold goes into the URL under `key`.

    With a recommended `point`, the true share is a guess or a range of guesses, and four linked pictures stand
    around the scores. `rule` writes a threshold on the user's own scale, such as "logit > -0.405".
    """
    rows = rows.labelled
    if not len(rows.thresholds) or len(np.unique(rows.label)) < 2:
        raise InputError("To move a threshold, the labelled rows need both classes and two different scores.")
    index, axis, measured = _wanted(rows, key, default), score_axis(rows), rows.matrix(rows.thresholds)
    thresholds = rows.thresholds.tolist()
    names = [(rule and rule(each)) or f"threshold {settings.encode(each)}" for each in thresholds]
    values = {key: thresholds[index], "prevalence": prevalence, "n": n}
    sweep = {
        "key": key,
        "thresholds": thresholds,
        "names": names,
        "places": axis.thresholds.round(5).tolist(),
        "tpr": measured.tpr.tolist(),
        "fpr": measured.fpr.tolist(),
    }
    gaps = _gaps(measured.tpr[index], measured.fpr[index], float(np.mean(prevalence)), n)
    kind, wordings = ("answer", _KNOWN) if point is None else ("remark", _GUESSED)
    gaps["threshold"] = names[index]
    if point is None or point.objective != "rollup":  # The sentence is about rows.
        live.sentence(kind, wordings, gaps, writer="threshold", values=values, sweep=sweep)
    data: dict[str, Any] = {
        "sweep": sweep,
        "values": values,
        "typed": [_number_in(name) for name in names],
        "positives": axis.positives.round(6).tolist(),
        "negatives": axis.negatives.round(6).tolist(),
        "ticks": [[float(at), _tick(score, rule)] for at, score in axis.ticks],
        "axis": axis_title or axis.title,
        "recommended": None,
        "panels": [],
        "allowed": [],
    }
    if point is not None:
        data |= _linked(rows, point)
    live.picture("threshold", "The threshold", data)
    show.record("setting", f"{_LABEL}: {names[index].removeprefix('threshold ')}")
    return float(thresholds[index])


def _linked(rows: Tally, point: OperatingPoint) -> dict[str, Any]:
    """What the linked pictures need. Those that bear on the user's question come first."""
    position = point.sweep["shift"].round(3) if point.threshold is None else point.sweep["threshold"]
    sweep = point.sweep.iloc[np.abs(position.to_numpy() - rows.thresholds[:, None]).argmin(1)]
    counting, acting = ["ROC curve", "Error"], ["Precision and recall", "Cost"]
    panels = counting + acting
    if point.objective == "cost":
        panels = acting + counting
    elif point.floors.given:
        panels = [acting[0], counting[1], counting[0], acting[1]]
    errors = {"bias": sweep["bias"].abs(), "variance": sweep["variance"] ** 0.5, "mse": sweep["mse"] ** 0.5}
    return {
        "recommended": _place(rows, float(position[point.sweep["best"]].iloc[0])),
        "panels": panels,
        "allowed": sweep["meets_floors"].tolist() if point.floors.given else [True] * len(sweep),
        "floors": point.floors.given,
        "costs": point.costs,
        "entities": {name: each.tolist() for name, each in errors.items()}
        if point.objective == "rollup"
        else None,
    }


def _wanted(rows: Tally, key: str, default: float) -> int:
    """The place of the threshold that the user set. A link's is reported if it is not on offer."""
    low, high, allowed = (0, 1, " from 0 to 1") if rows.has_probabilities else (-1e300, 1e300, "")
    wanted = controls.setting(
        key,
        None,
        lambda text: checked_number(_LABEL, float(text), low=low, high=high),
        label=_LABEL,
        allowed=f"a number{allowed}",
    )
    if wanted is not None and not 0 <= _levels_below(rows, wanted) - 1 < len(rows.thresholds):
        nearest = settings.encode(float(rows.thresholds[_place(rows, wanted)]))
        objection = (
            f"every labelled score lies on one side of that. The nearest on offer, {nearest}, is shown."
        )
        controls.about_link(_LABEL, settings.encode(wanted), objection)
    return _place(rows, default if wanted is None else wanted)


def _levels_below(rows: Tally, threshold: float) -> int:
    assert rows.cuts is not None
    cut = np.abs(rows.cuts - np.clip(threshold, rows.cuts[0], rows.cuts[-1])).argmin()
    return int((np.unique(rows.level) <= cut).sum())


def _place(rows: Tally, threshold: float) -> int:
    """Which of the rows' thresholds parts them as the cut nearest to `threshold` does."""
    return int(np.clip(_levels_below(rows, threshold) - 1, 0, len(rows.thresholds) - 1))


def _number_in(name: str) -> float:
    """The cut in a rule: the last number that follows a comparison, or the word "threshold"."""
    return float(re.findall(r"(?:[<>]|^threshold) (-?(?:inf|[\d.]+(?:e[-+]?\d+)?))", name)[-1])


def _tick(score: float, rule: Callable[[float], str] | None) -> str:
    """A score on the user's own scale. Those close to 1 keep their digits."""
    own = _number_in(name) if rule and (name := rule(score)) else score
    return "" if np.isinf(own) else f"{own:.12g}" if score > 0.99 else f"{own:.3g}"


def _gaps(tpr: float, fpr: float, prevalence: float, n: int) -> dict[str, str]:
    matrix = theory.expected_matrix(tpr, fpr, prevalence, n)
    wording = "over" if matrix.fp > matrix.fn else "under"
    if abs(matrix.fp - matrix.fn) <= (matrix.fp + matrix.fn) / 10:
        wording = "cancel" if matrix.fp + matrix.fn else "perfect"
    fp, fn = (words.number(round(count) if count >= 10 else count) for count in (matrix.fp, matrix.fn))
    flagged = words.percent(float(theory.flagged_share(tpr, fpr, prevalence)))
    return {"wording": wording, "truth": words.percent(prevalence), "flagged": flagged, "fp": fp, "fn": fn}
