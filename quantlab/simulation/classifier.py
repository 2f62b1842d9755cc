"""A simulated classifier, and the samples that each design would draw from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtr, ndtri

from quantlab.arrays import FloatArray, checked_number
from quantlab.counts import UNLABELLED, Tally
from quantlab.counts.grid import GRID

_EDGES = GRID[(GRID >= 0) & (GRID <= 1)]
_FIRST_LEVEL = int(np.searchsorted(GRID, 0)) + 1


@dataclass(frozen=True)
class Classifier:
    """Scores whose logits are normal with unit variance in each class, with these rates at threshold 0.5."""

    tpr: float
    fpr: float

    def __post_init__(self) -> None:
        checked_number("tpr", self.tpr, low=1e-9, high=1 - 1e-9)
        checked_number("fpr", self.fpr, low=1e-9, high=1 - 1e-9)

    def rates(self, threshold: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """α and β at a threshold."""
        cut = logit(threshold)
        return ndtr(ndtri(self.tpr) - cut), ndtr(ndtri(self.fpr) - cut)

    def scores(self, labels: ArrayLike, rng: np.random.Generator, shift: ArrayLike = 0.0) -> FloatArray:
        """One score for each true label. `shift` moves the logits, in standard deviations."""
        centres = np.where(labels, ndtri(self.tpr), ndtri(self.fpr))
        return np.asarray(expit(rng.normal(centres + shift)))

    def rows(self, size: int, prevalence: ArrayLike, rng: np.random.Generator) -> pd.DataFrame:
        """Rows with a `label` and a `score`."""
        labels = (rng.random(size) < np.asarray(prevalence)).astype(np.int64)
        return pd.DataFrame({"label": labels, "score": self.scores(labels, rng)})

    def tally(
        self, positives: int, negatives: int, rng: np.random.Generator, *, labelled: bool = True
    ) -> Tally:
        """So many rows of each class, drawn as counts, so that the cost does not grow with the rows."""
        tpr, fpr = self.rates(_EDGES)
        count = np.concatenate(
            [rng.multinomial(positives, -np.diff(tpr)), rng.multinomial(negatives, -np.diff(fpr))]
        )
        levels = len(_EDGES) - 1
        return Tally.of_cells(
            level=np.tile(_FIRST_LEVEL + np.arange(levels), 2),
            label=np.repeat([1, 0] if labelled else [UNLABELLED] * 2, levels),
            count=count.astype(np.float64),
            score_sum=count * np.tile((_EDGES[:-1] + _EDGES[1:]) / 2, 2),
            cuts=GRID,
        )


def tally_of_curve(cuts: FloatArray, tpr: FloatArray, fpr: FloatArray) -> Tally:
    """One row of each class, spread over the scores so that it has these rates at these rising cuts.

    >>> rows = tally_of_curve(np.array([-1.0, 1.0]), np.array([0.75, 0.5]), np.array([0.5, 0.25]))
    >>> rows.matrix(1.0)
    ConfusionMatrix(tp=0.5, fp=0.25, fn=0.5, tn=0.75)
    """
    count = -np.diff([tpr, fpr], prepend=1, append=0).ravel()
    edges = np.pad(cuts, 1, mode="reflect", reflect_type="odd")
    return Tally.of_cells(
        level=np.tile(np.arange(len(cuts) + 1), 2),
        label=np.repeat([1, 0], len(cuts) + 1),
        count=count,
        score_sum=count * np.tile((edges[:-1] + edges[1:]) / 2, 2),
        cuts=cuts,
    )
