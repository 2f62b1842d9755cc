"""A study as tables, with a row for each group and a column for each bin of the classifier's output."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.engine.representative import label_weights, strata_of
from quantlab.study import Study

MOST_LABELS = 400
"""The model counts no more labels than this in a group, since its grid could not resolve them."""
_STEPS = 16
_KNOTS = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class Cells:
    """The cells of one side of a study. Groups that only the labelled rows have follow the target's."""

    rows: Tally
    group: IntArray
    bin: IntArray
    shape: tuple[int, int]

    def table(self, values: FloatArray) -> FloatArray:
        """`values`, one a cell, added up by group and bin."""
        sums = np.bincount(self.group * self.shape[1] + self.bin, values, self.shape[0] * self.shape[1])
        return sums.reshape(self.shape).astype(np.float64)

    def by_group(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.group, values, self.shape[0]).astype(np.float64)

    def cluster_pairs(self, sums: FloatArray, squares: FloatArray) -> FloatArray:
        """For each group, Σ xᵢxⱼ over pairs of rows in one cluster, from each cell's Σ x and Σ x²."""
        if self.rows.cluster is None:
            return np.zeros(self.shape[0])
        cluster = pd.factorize(self.rows.cluster * self.shape[0] + self.group)[0]
        return self.by_group(sums * np.bincount(cluster, sums)[cluster] - squares)

    def intraclass_correlation(self, values: FloatArray) -> float:
        """Of rows in one cluster, beyond what any two rows of a group share."""
        if self.rows.cluster is None:
            return 0.0
        count, centred = self.rows.count, values - np.average(values, weights=self.rows.count)
        sides = (count * centred, count * centred**2), (count, count)
        same = np.array([self.cluster_pairs(*side).sum() for side in sides])
        other = np.array([(self.by_group(sums) ** 2).sum() - squares.sum() for sums, squares in sides]) - same
        covariance = same[0] / max(same[1], 1) - max(other[0] / max(other[1], 1), 0)
        return float(np.clip(ratio(covariance * count.sum(), count @ centred**2, empty=1.0), 0, 1))

    def effective_size(self, weight: FloatArray, square: FloatArray, correlation: float) -> FloatArray:
        """Kish's number of independent rows in each group, (Σ w)² / (Σ w² + ρ Σ wᵢwⱼ)."""
        variance = self.by_group(square) + (
            correlation * self.cluster_pairs(weight, square) if correlation else 0
        )
        return ratio(self.by_group(weight) ** 2, variance, empty=0.0)


@dataclass(frozen=True, kw_only=True)
class Binned:
    """Both sides of a study, on the same groups and bins."""

    target: Cells
    labelled: Cells
    mass: FloatArray
    """The target's weight, by group and bin."""
    label: FloatArray
    """Of each labelled cell, from 0 to 1."""
    label_range: tuple[float, float]
    """What 0 and 1 stand for."""
    weight: FloatArray
    """The design weight of each labelled cell's rows, with a mean of 1."""
    output: FloatArray
    """Of each bin, from 0 to 1."""
    has_output: np.ndarray
    unrepresented: np.ndarray
    """The bins that no label stands for."""
    terms: FloatArray
    """A row for each bin: the output, its hinges, a step between score bands, and whether there is none."""


def binned(study: Study) -> Binned:
    """The cells of a study in which both sides have groups."""
    target, labelled = sides = study.target, study.validation.labelled
    place = target.group_positions(labelled.groups)
    place[place < 0] = len(study.groups) + np.arange(np.count_nonzero(place < 0))
    label, label_range = _unit_labels(labelled, study)
    output = _unit_outputs(sides, label, study)
    missing = np.concatenate([side.level == NO_OUTPUT for side in sides])
    stratum = strata_of(study, list(sides))[1]
    band = stratum * study.design.uses_bands * ~missing
    of_labels = slice(len(target.count), None)
    drawn = np.bincount(stratum[of_labels], minlength=stratum.max() + 1) > 0
    unrepresented = np.where(
        missing, not (study.design.from_target and missing[of_labels].any()), ~drawn[stratum]
    )

    key = (
        (band * (_STEPS + 1) + np.rint(output * _STEPS).astype(np.int64)) * 2 + missing
    ) * 2 + unrepresented
    keys = np.flatnonzero(np.bincount(key))
    bins, count = np.searchsorted(keys, key), np.concatenate([side.count for side in sides])
    output, missing, band = (
        np.bincount(bins, count * x) / np.bincount(bins, count) for x in (output, missing, band)
    )
    knots = _KNOTS if study.scores or study.outcome == "rating" else np.empty(0)
    steps = np.unique(band.round())[1:] if len(knots) else np.empty(0)
    terms = np.column_stack([output, missing, abs(output[:, None] - knots), band.round()[:, None] >= steps])
    shape, weight = (max(len(study.groups), place.max() + 1), len(keys)), label_weights(study)
    cells = Cells(target, target.group, bins[: of_labels.start], shape)
    return Binned(
        target=cells,
        mass=cells.table(target.mass)[: len(study.groups)],
        labelled=Cells(labelled, place[labelled.group], bins[of_labels], shape),
        label=label,
        label_range=label_range,
        weight=ratio(weight * labelled.total, labelled.count @ weight, empty=0.0),
        output=output,
        has_output=missing == 0,
        unrepresented=keys % 2 == 1,
        terms=terms - np.average(terms[bins[of_labels]], axis=0, weights=labelled.count),
    )


def _unit_labels(labelled: Tally, study: Study) -> tuple[FloatArray, tuple[float, float]]:
    """Ratings are put on the range that they use, with half as much again on each side if the bounds allow."""
    if labelled.rating is None:
        return labelled.label.astype(np.float64), (0.0, 1.0)
    rating = labelled.rating
    margin = np.ptp(rating) / 2 or np.inf
    low, high = np.clip([rating.min() - margin, rating.max() + margin], *study.bounds)
    return (rating - low) / (high - low), (low, high)


def _unit_outputs(sides: tuple[Tally, Tally], label: FloatArray, study: Study) -> FloatArray:
    """Each cell's verdict; or its score, or a probability's logit, stretched so that the labelled rows span 0 to 1."""
    if study.outcome == "share" and study.scores is None:
        return np.concatenate([side.is_flagged(study.cut) for side in sides]).astype(np.float64)
    x = np.concatenate([side.score for side in sides])
    weight, given = sides[1].count, np.concatenate([side.level != NO_OUTPUT for side in sides])
    if study.outcome == "share":
        weight = weight / np.where(label, weight @ label, weight @ (1 - label))
        if all(side.has_probabilities for side in sides):
            x = logit(np.clip(x, 1e-6, 1 - 1e-6))
    weight = weight * given[-len(label) :] + 1e-12
    low, high = np.quantile(x[-len(label) :], [0.005, 0.995], weights=weight, method="inverted_cdf")
    return np.where(given, np.clip(ratio(x - low, high - low, empty=0.0), 0, 1), 0.5)


class Labels(NamedTuple):
    """Tables of the labels, counted as the independent yes/no labels that they are worth."""

    positives: FloatArray
    rows: FloatArray
    units: FloatArray
    """How many independent labels each group has."""
    dispersion: float
    """A label's variance over p(1 − p), which is 1 for yes or no."""
    correlation: float
    """Of the errors in one cluster."""


def effective_labels(data: Binned) -> Labels:
    """Weights are divided by their bin's mean, since the model conditions on the bin (Pfeffermann and Sverchkov)."""
    cells, count = data.labelled, data.labelled.rows.count

    def bin_mean(values: FloatArray) -> FloatArray:
        return ratio(np.bincount(cells.bin, count * values), np.bincount(cells.bin, count), empty=0.0)[
            cells.bin
        ]

    weight, fitted = ratio(data.weight, bin_mean(data.weight), empty=0.0), bin_mean(data.label)
    residual = data.label - fitted
    correlation, dispersion = cells.intraclass_correlation(residual), 1.0
    if cells.rows.rating is not None:
        residual -= ratio(cells.by_group(count * residual), cells.by_group(count), empty=0.0)[cells.group]
        freedom = max(count.sum() - len(np.unique(cells.group)) - len(np.unique(cells.bin)) + 1, 0)
        bernoulli = max(np.average(fitted * (1 - fitted), weights=count), 1e-9)
        dispersion = min((count @ residual**2 / bernoulli + 1) / (freedom + 1), 1)
    units = cells.effective_size(count * weight, count * weight**2, correlation)
    worth = ratio(np.minimum(units / dispersion, MOST_LABELS), cells.by_group(count * weight), empty=0.0)
    rows = count * weight * worth[cells.group]
    return Labels(cells.table(rows * data.label), cells.table(rows), units, dispersion, correlation)
