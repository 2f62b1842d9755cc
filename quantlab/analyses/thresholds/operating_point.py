"""The chosen operating point."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.thresholds.floors import Floors
from quantlab.designs import find_design
from quantlab.results.notebook_cards import Card


def _no_rule(threshold: float) -> str:
    return ""


@dataclass(frozen=True, kw_only=True, eq=False)
class OperatingPoint(Card):
    """Where to set the threshold, and the raw count's error there in the worst case."""

    threshold: float | None
    """None for a lone matrix, whose scores are unknown: aim for `tpr` and `fpr` instead."""
    tpr: float
    fpr: float
    precision: float
    """At the lowest share. The recall is `tpr`."""
    cost: float
    """Of the errors in one row, on average. Without `costs`, each error costs 1."""
    bias: float
    bias_limits: tuple[float, float]
    """Limits for the bias, over the range of prevalence, from the noise in the labels."""
    mse: float
    sweep: pd.DataFrame = field(repr=False)
    """Every point on offer, from lenient to strict. The chosen one has `best` set, and with floors the
    column `meets_floors` says which points the labels show to meet them."""
    warnings: tuple[str, ...]
    assumption: str
    objective: str
    sampling: str
    """The design that the width of the corrected interval is for."""
    prevalence: tuple[float, float]
    n: float
    costs: tuple[float, float]
    floors: Floors
    rule: str | None = None
    """When a row is flagged, as code on the file's own column and scale. The command line fills it in."""
    _in_words: Callable[[float], str] = field(default=_no_rule, repr=False)
    """Any threshold as such a rule, or nothing where the number will do."""

    def on_the_files_scale(self, rule: str | None, in_words: Callable[[float], str]) -> "OperatingPoint":
        """With a rule to paste, and with every threshold worded on the scale of the file's own column."""
        return replace(self, rule=rule, _in_words=in_words)

    @property
    def middle(self) -> float:
        """The middle of the range of prevalence."""
        return sum(self.prevalence) / 2

    @property
    def has_advice(self) -> bool:
        """False where the labels support no point. The numbers are then NaN, and the first warning says why."""
        return not np.isnan(self.tpr)

    def __str__(self) -> str:
        if not self.has_advice:
            return "\n".join([advice(self), *(f"Warning: {warning}" for warning in self.warnings)])
        least, most = (words.points(limit, signed=True) for limit in self.bias_limits)
        best = self.sweep[self.sweep["best"]].iloc[0]
        low, high = map(words.percent, self.prevalence)
        near = self.sweep["threshold"][self.sweep["near_best"]]
        chosen, unsure = "", []
        if self.threshold is not None:
            chosen, ends = self._in_words(self.threshold), (near.min(), near.max())
            span = (
                " to ".join(map(self._in_words, ends))
                if chosen
                else f"thresholds {ends[0]:.12g} to {ends[1]:.12g}"
            )
            unsure = [f"The labels cannot tell {span} from the best"] if len(near) > 1 else []
        return "\n".join(
            [
                f"{advice(self, chosen)}: flag {words.percent(self.tpr)} of positives "
                f"and {words.percent(self.fpr)} of negatives",
                f"Objective: {self.objective}, for {words.rows(self.n)} with a true share of "
                + (low if low == high else f"{low} to {high} (worst case)"),
                f"Precision {_with_limits(best, 'precision')}, recall {_with_limits(best, 'recall')}",
                *([cost_sentence(self)] if self.objective == "cost" else []),
                *([floor_sentence(self)] if self.floors.given else []),
                f"Raw count: bias {words.points(self.bias, signed=True)}, root MSE {words.points(np.sqrt(self.mse))}",
                f"The labels put the bias between {least} and {most}",
                f"If the share is half the lowest guess: bias {words.points(best['bias_at_half'], signed=True)}; "
                f"if double the highest: {words.points(best['bias_at_double'], signed=True)}",
                f"Corrected 95% interval for the share of rows: about {words.points(best['width'])} wide, with "
                + (
                    "random labels from them"
                    if find_design(self.sampling).from_target
                    else "labels from other data"
                ),
                *unsure,
                *([f"Give that rule to quantlab as threshold {self.threshold:.12g}"] if chosen else []),
                f"Assumes: {self.assumption}",
                *(f"Warning: {warning}" for warning in self.warnings),
            ]
        )


def _with_limits(row: pd.Series, name: str) -> str:
    value, low, high = (words.percent(row[name + end]) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def cost_sentence(point: OperatingPoint) -> str:
    """What the errors cost at the chosen point."""
    false_alarm, miss = point.costs
    return (
        f"At {false_alarm:g} for a false alarm and {miss:g} for a miss, the errors in {words.rows(point.n)} cost "
        f"about {words.number(float(f'{point.cost * point.n:.3g}'))}"
    )


def floor_sentence(point: OperatingPoint) -> str:
    """That the floors hold, and what they cost the count."""
    best, free = (point.sweep[point.sweep[name]].iloc[0] for name in ("best", "best_without_floors"))
    sure = (
        f"With {words.level(point.floors.confidence_level)} confidence, new rows get at least {point.floors}"
    )
    sure += "" if point.threshold is not None else ", if the assumed curve is right"
    if best["best_without_floors"]:
        return f"{sure}. That costs nothing: the best point meets it anyway"
    errors = [words.points(np.sqrt(row["mse"])) for row in (best, free)]
    costs = [words.number(float(f"{row['cost'] * point.n:.3g}")) for row in (best, free)]
    return (
        f"{sure}. With that, the raw count is typically off by {errors[0]} and the recall is "
        f"{words.percent(best['tpr'])}; at the best point without it, by {errors[1]} with a recall of "
        f"{words.percent(free['tpr'])}"
        + (f". The cost goes from {costs[1]} to {costs[0]}" * (point.objective == "cost"))
    )


def advice(point: OperatingPoint, rule: str = "") -> str:
    """What to do with the threshold, in a few words. A `rule` on the file's own scale takes the number's place."""
    if not point.has_advice:
        return "No threshold can be advised"
    if rule:
        return f"Flag the rows where {rule}"
    if point.threshold is not None:
        return f"Set the threshold to {point.threshold:.12g}"
    shift = point.sweep["shift"][point.sweep["best"]].iloc[0]
    return "Keep the threshold" if abs(shift) < 0.01 else f"{'Raise' if shift > 0 else 'Lower'} the threshold"
