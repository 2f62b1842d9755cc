"""What an operating point is judged by. Over a range of prevalence, the worst case counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from quantlab import theory
from quantlab.analyses.rollups.expected_shares import raw_bias, raw_mse
from quantlab.analyses.thresholds.entity_lengths import EntityLengths
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.designs import DESIGNS
from quantlab.engine.equations import fit_equation
from quantlab.gathering import gather


@dataclass(frozen=True)
class Task:
    """What is to be counted. Each method takes rates, and answers with a last axis over `prevalences`."""

    prevalences: FloatArray
    n: float
    positives: float
    negatives: float
    sampling: str
    entities: EntityLengths | None = None
    """With these, the errors are those of the share of entities with any positive row."""
    costs: tuple[float, float] = (1.0, 1.0)
    """Of a false alarm, and of a miss."""

    def bias(self, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        rates = tpr[..., None], fpr[..., None], self.prevalences
        return theory.bias(*rates) if self.entities is None else raw_bias(*rates, **self.entities.options)

    def mse(self, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        rates = tpr[..., None], fpr[..., None], self.prevalences
        return (
            theory.mse(*rates, self.n) if self.entities is None else raw_mse(*rates, **self.entities.options)
        )

    def cost(self, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        """Of the errors in one row, on average."""
        return theory.expected_cost(tpr[..., None], fpr[..., None], self.prevalences, self.costs)

    def f1(self, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        p = self.prevalences
        return ratio(
            2 * tpr[..., None] * p, p + theory.flagged_share(tpr[..., None], fpr[..., None], p), empty=0.0
        )

    def width(self, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        """The default 95% interval's width on the expected counts, with as many labels as there are now."""
        tpr, fpr, p = np.broadcast_arrays(tpr[..., None], fpr[..., None], self.prevalences)
        counts = Counts(flagged=self.n * theory.flagged_share(tpr, fpr, p), total=self.n)
        if DESIGNS[self.sampling].from_target:
            matrix = theory.expected_matrix(tpr, fpr, p, self.positives + self.negatives)
            study = gather(matrix, counts, sampling="random")
        else:
            matrix = ConfusionMatrix.from_rates(
                tpr=tpr, fpr=fpr, positives=self.positives, negatives=self.negatives
            )
            study = gather(matrix, counts, sampling="separate")
        return np.reshape(fit_equation(study).interval.width, p.shape)


@dataclass(frozen=True)
class Objective:
    """`loss(task, tpr, fpr)` is least at the best point."""

    title: str
    loss: Callable[[Task, FloatArray, FloatArray], FloatArray]


ObjectiveName = Literal["mse", "bias", "width", "rollup", "cost", "f1", "youden", "equal-error", "half-tpr"]
OBJECTIVES = {
    "mse": Objective("Least error of the raw count (MSE)", lambda task, a, b: task.mse(a, b).max(-1)),
    "bias": Objective("Least bias of the raw count", lambda task, a, b: np.abs(task.bias(a, b)).max(-1)),
    "width": Objective("Narrowest corrected interval", lambda task, a, b: task.width(a, b).max(-1)),
    "rollup": Objective("Least error in counting entities", lambda task, a, b: task.mse(a, b).max(-1)),
    "cost": Objective("Least cost of false alarms and misses", lambda task, a, b: task.cost(a, b).max(-1)),
    "f1": Objective("Best F1", lambda task, a, b: -task.f1(a, b).min(-1)),
    "youden": Objective("Largest α − β (Youden)", lambda task, a, b: b - a),
    "equal-error": Objective("Equal error rates", lambda task, a, b: np.abs(1 - a - b)),
    "half-tpr": Objective("Half of the positives flagged (α = 0.5)", lambda task, a, b: np.abs(a - 0.5)),
}
