"""What the classifier's output says about a row, and about a whole group."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.intervals import z_value
from quantlab.study import Study

_STEPS = 12
_LOGITS = np.linspace(-10, 10, 251)
_BLOCK = 4000


def coarse(rows: Tally, study: Study) -> Tally:
    """`rows` with x for their score, in a few cells a group.

    x is the verdict, or the score's logit stretched so that the labelled rows span 0 to 1. The
    strata are the bands by which the labels were drawn, named by their positions.
    """
    if study.scores is None:
        x = rows.is_flagged(study.cut).astype(np.float64)
    else:
        labelled, target = study.scores
        probabilities = labelled.has_probabilities and target.has_probabilities
        x, seen = (
            logit(np.clip(side.score, 1e-6, 1 - 1e-6)) if probabilities else side.score
            for side in (rows, labelled)
        )
        balanced = labelled.count / np.bincount(labelled.label, labelled.count)[labelled.label]
        low, high = np.quantile(seen, [0.005, 0.995], weights=balanced, method="inverted_cdf")
        x = np.clip(ratio(x - low, high - low, empty=0.0), 0, 1)
    return rows.with_cells(
        level=np.rint(x * _STEPS).astype(np.int64),
        fold=np.zeros_like(rows.fold),
        stratum=rows.band(study.edges) * study.design.uses_bands,
        strata=pd.RangeIndex(len(study.edges) + 1),
        score_sum=rows.count * x,
        cuts=None,
    )


class Guess(NamedTuple):
    """Each group's logit prevalence as its scores alone suggest it."""

    mean: FloatArray
    variance: FloatArray
    population: FloatArray
    """The posterior over the distributions from which these groups' prevalences may come."""


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The α, β correction of a group's share, trusted only as far as error rates agree between groups.

    A row counts as flagged by a weight from 0 to 1. Variances are relative to those of verdicts.
    """

    slope: float
    middle: float
    rates: FloatArray
    """The mean weight of negatives and of positives: β and α."""
    rate_errors: FloatArray
    row_variance: float
    group_variance: float
    """What no number of rows takes out of a group's mean weight."""

    @classmethod
    def of(cls, labelled: Tally) -> Self:
        """From `coarse` labelled rows. The weights are those of linear discriminant analysis."""
        x, count, label, total = labelled.score, labelled.count, labelled.label, labelled.total
        sizes = np.bincount(label, count, minlength=2)

        def class_means(values: FloatArray) -> FloatArray:
            return (np.bincount(label, count * values, minlength=2) + 0.25) / (sizes + 0.5)

        means = class_means(x)
        slope = max((means[1] - means[0]) * (total + 1) / (count @ (x - means[label]) ** 2 + 0.25), 1.0)
        middle = np.clip(means.mean() - logit(np.clip(sizes[1] / total, 0.05, 0.95)) / slope, 0, 1)
        weight = _weight(x, slope, middle)
        rates = class_means(weight)
        residual = (weight - rates[label]) / np.sqrt(rates * (1 - rates))[label]
        within = (count @ residual**2 + 1) / (total + 1)
        n = labelled.add_up(count, "group")
        excess = (labelled.add_up(count * residual, "group") ** 2 / n).sum() - within * (len(n) - 1)
        between = max(excess, 0) / max(float(total - n @ n / total), 1)
        mean = (count @ weight + 0.5) / (total + 1)
        return cls(
            slope=slope,
            middle=middle,
            rates=rates,
            rate_errors=np.sqrt(
                (within / (sizes + 1) + between * (n @ n) / total**2) / (rates * (1 - rates))
            ),
            row_variance=float((count @ (weight - mean) ** 2 + 0.25) / (total + 1) / (mean * (1 - mean))),
            group_variance=float(between + within / total),
        )

    @property
    def beats_chance(self) -> bool:
        """Whether α is clearly above β."""
        return bool(np.diff(logit(self.rates))[0] > z_value(0.95) * np.hypot(*self.rate_errors))

    def improved(self, label: int, errors: float) -> Self:
        """With fewer mistakes in one class, by so many standard errors."""
        toward = np.array([label - 1, label])
        return replace(self, rates=expit(logit(self.rates) + toward * errors * self.rate_errors))

    def flags(self, rows: Tally, count: FloatArray) -> FloatArray:
        """For each group, the flagged and unflagged rows that its `count` rows a cell are worth."""
        size = rows.add_up(count, "group")
        weights = rows.add_up(count * _weight(rows.score, self.slope, self.middle), "group")
        worth = 1 / (self.row_variance + size * self.group_variance)
        return np.stack([weights, size - weights], axis=-1) * worth[:, None]

    def guess(self, flags: FloatArray, like: Guess | None = None) -> Guess:
        """Shrinks each group toward the others. `like` holds groups that probably resemble these."""
        flagged = np.clip(self.rates[0] + np.diff(self.rates) * expit(_LOGITS), 1e-12, 1 - 1e-12)
        logs = np.log([flagged, 1 - flagged])
        shapes, prior = _populations()
        if like is not None:
            prior = 0.1 * prior + 0.9 * like.population
        sample = softmax(flags[:: len(flags) // _BLOCK + 1] @ logs, axis=1)
        population = softmax(np.log(sample @ shapes).sum(0) + np.log(prior))
        log_prior, powers = np.log(shapes @ population), np.stack([_LOGITS, _LOGITS**2], axis=-1)
        blocks = np.split(flags, range(_BLOCK, len(flags), _BLOCK))
        mean, square = np.concatenate(
            [softmax(part @ logs + log_prior, axis=1) @ powers for part in blocks]
        ).T
        return Guess(mean, np.maximum(square - mean**2, 1e-3), population)


def _weight(x: FloatArray, slope: float, middle: float) -> FloatArray:
    low, high = expit(slope * (np.array([0, 1]) - middle))
    return np.asarray((expit(slope * (x - middle)) - low) / (high - low))


@cache
def _populations() -> tuple[FloatArray, FloatArray]:
    """Student's distributions (4 degrees of freedom) of logit prevalence, as columns, and their prior."""
    centre, spread = (a.ravel() for a in np.meshgrid(np.linspace(-8, 8, 65), np.geomspace(0.2, 3, 8)))
    shapes = softmax(-2.5 * np.log1p(((_LOGITS[:, None] - centre) / spread) ** 2 / 4), axis=0)
    return shapes, softmax(-((centre / 3) ** 2 + np.log(spread) ** 2) / 2)
