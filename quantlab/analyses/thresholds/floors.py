"""Floors on precision and recall that hold on new rows (Learn then Test: Angelopoulos and others, 2021).

A threshold whose measured precision just reaches a floor misses it on new rows about half the time. So thresholds are
tested in a fixed order, each by its one-sided confidence limit, and the testing stops at the first that fails.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from quantlab import theory, words
from quantlab.analyses.thresholds.curves import Curve
from quantlab.arrays import FloatArray
from quantlab.intervals import Interval, lowest_share, share_interval

Mask = NDArray[np.bool_]
_STARTS = (1, 3, 9, 27)
"""Testing precision starts where the test can first pass, and afresh where so many times as much is flagged."""
_MORE_LABELS = np.geomspace(1.1, 1000, 50)


def precision_limits(curve: Curve, prevalence: float, confidence_level: float) -> Interval:
    """At each point, in rows that have this true share."""
    (least, most), shares = curve.limits(confidence_level), np.array([[prevalence], [1 - prevalence]])
    least, most = least.times(shares), most.times(shares)
    value = theory.predictive_values(curve.tpr, curve.fpr, prevalence)[0]
    return Interval(value, lowest_share(least.at(0), most.at(1)), 1 - lowest_share(least.at(1), most.at(0)))


def recall_limits(curve: Curve, confidence_level: float) -> Interval:
    least, most = curve.limits(confidence_level)
    return Interval(curve.tpr, least.low[0], most.high[0])


@dataclass(frozen=True)
class Floors:
    """The least precision and recall. All that are given hold together, at the confidence level."""

    precision: float | None = None
    recall: float | None = None
    confidence_level: float = 0.95

    @property
    def given(self) -> dict[str, float]:
        floors = {"precision": self.precision, "recall": self.recall}
        return {name: floor for name, floor in floors.items() if floor}

    def __str__(self) -> str:
        return " and ".join(f"a {name} of {100 * floor:.6g}%" for name, floor in self.given.items())

    def met(self, curve: Curve, prevalence: float) -> Mask:
        """The points that the labels show to meet the floors. Precision rises with the share, so give its lowest."""
        met = np.ones(len(curve.tpr), dtype=bool)
        risk = (1 - self.confidence_level) / max(len(self.given), 1)
        if self.recall:
            met &= np.logical_and.accumulate(recall_limits(curve, 1 - 2 * risk).low >= self.recall)
        if self.precision:
            met &= _precise_enough(curve, prevalence, self.precision, risk)
        return met

    def why_unmet(self, curve: Curve, prevalence: float, labels: float) -> str:
        """Why no point meets them, and how many more labels could show one."""
        precision = np.nan_to_num(theory.predictive_values(curve.tpr, curve.fpr, prevalence)[0])
        level = words.level(self.confidence_level)
        unshown = f"The labels cannot show {self} with {level} confidence at any threshold."
        if ((curve.tpr > (self.recall or 0)) & (precision > (self.precision or 0))).any():
            for factor in _MORE_LABELS:
                if (met := self.met(curve.with_labels_times(factor), prevalence)).any():
                    more = words.rows(float(f"{max(labels * (factor - 1), 1):.2g}") // 1, "more label")
                    recall = words.percent(curve.tpr[met].max())
                    return (
                        f"{unshown} About {more} could, at a recall of {recall}, if they show the same rates."
                    )
        reached = precision[curve.tpr >= (self.recall or 0)]
        if self.precision and reached.size:
            best = (
                f"precision is {words.percent(reached.max())}, at a true share of {words.percent(prevalence)}"
            )
            best += ", among those with that recall" if self.recall else ""
        else:
            best = f"recall is {words.percent(curve.tpr.max())}"
        return f"{unshown} More labels are unlikely to help: the best measured {best}. Lower the floor."


def _precise_enough(curve: Curve, prevalence: float, floor: float, risk: float) -> Mask:
    """From strict to lenient. Each start has an equal part of the `risk`, and keeps that of a run that reaches it.

    That is Wiens's fallback procedure. One early false alarm thus does not end the testing, and with ample labels
    hardly any power is lost.
    """

    def passes(part: float) -> Mask:
        return np.asarray(precision_limits(curve, prevalence, 1 - 2 * risk * part).low >= floor)

    if (
        curve.origin is not None
    ):  # Every point of an assumed curve rests on the same two rates: it is one test.
        return passes(1)
    count = sum(times * _least_recall(curve, prevalence, floor, risk) <= 1 for times in _STARTS)
    first = _least_recall(curve, prevalence, floor, risk / max(count, 1))
    flags_enough = (np.flatnonzero(curve.tpr >= times * first) for times in _STARTS[:count])
    starts = [int(points[-1]) for points in flags_enough if len(points)]
    passing = [np.zeros(len(curve.tpr), dtype=bool)] + [
        passes((k + 1) / len(starts)) for k in range(len(starts))
    ]
    met, held = passing[0].copy(), 0
    for point in range(max(starts, default=-1), -1, -1):
        held += starts.count(point)
        met[point] = passing[held][point]
        held *= int(met[point])
    return met


def _least_recall(curve: Curve, prevalence: float, floor: float, risk: float) -> float:
    """The least α on the curve at which the test would pass, were there no false alarm. Infinite if there is none."""
    sizes: FloatArray = curve.measured.sizes
    found, false_alarms = (
        share_interval(hits, size, 1 - 2 * risk).times(share)
        for hits, size, share in (
            (curve.tpr * sizes[0], sizes[0], prevalence),
            (0 * sizes[1], sizes[1], 1 - prevalence),
        )
    )
    return float(curve.tpr[lowest_share(found, false_alarms) >= floor].min(initial=np.inf))
