"""A study as tables, with a row for each group and a column for each bin of the classifier's output."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.engine.representative import label_weights, strata_of
from quantlab.study import Study

_STEPS = 16
"""Outputs from 0 to 1 are rounded to so many steps."""
_KNOTS = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class GroupCells:
    """The cells of one side of a study. Groups that only the labelled rows have follow the target's."""

    rows: Tally
    group: IntArray
    bin: IntArray
    shape: tuple[int, int]

    def table(self, values: FloatArray) -> FloatArray:
        """`values`, one a cell, added up by group and bin."""
        groups, bins = self.shape
        return totals(self.group * bins + self.bin, values, groups * bins).reshape(self.shape)

    def by_group(self, values: FloatArray) -> FloatArray:
        return totals(self.group, values, self.shape[0])

    def cluster_pairs(self, sums: FloatArray, squares: FloatArray) -> FloatArray:
        """For each group, Σ xᵢxⱼ over pairs of rows in one cluster, from each cell's Σ x and Σ x²."""
        if self.rows.cluster is None:
            return np.zeros(self.shape[0])
        return self.by_group(sums * own_total(self._cluster_in_group, sums) - squares)

    @cached_property
    def _cluster_in_group(self) -> IntArray:
        assert self.rows.cluster is not None
        return numbered(self.group, self.rows.cluster)[0]

    def intraclass_correlation(self, values: FloatArray) -> float:
        """Of rows in one cluster, beyond what any two rows of a group share."""
        if self.rows.cluster is None:
            return 0.0
        count, centred = self.rows.count, values - np.average(values, weights=self.rows.count)
        # Of products and of pairs: their sums within clusters, and between the clusters of a group.
        moments = (count * centred, count * centred**2), (count, count)
        within = np.array([self.cluster_pairs(*each).sum() for each in moments])
        in_group = np.array([(self.by_group(sums) ** 2).sum() - squares.sum() for sums, squares in moments])
        between = in_group - within
        covariance = within[0] / max(within[1], 1) - max(between[0] / max(between[1], 1), 0)
        variance = count @ centred**2 / count.sum()
        return float(np.clip(ratio(covariance, variance, empty=1.0), 0, 1))

    def effective_size(self, weight: FloatArray, square: FloatArray, correlation: float) -> FloatArray:
        """Kish's number of independent rows in each group, (Σ w)² / (Σ w² + ρ Σ wᵢwⱼ)."""
        variance = self.by_group(square) + (
            correlation * self.cluster_pairs(weight, square) if correlation else 0
        )
        return ratio(self.by_group(weight) ** 2, variance, empty=0.0)


@dataclass(frozen=True, kw_only=True)
class Binned:
    """Both sides of a study, on the same groups and bins."""

    target: GroupCells
    labelled: GroupCells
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
    has_output: NDArray[np.bool_]
    unrepresented: NDArray[np.bool_]
    """The bins of strata that have no labels."""
    terms: FloatArray
    """A row for each bin: the output, its hinges, and a step between score bands."""


def binned(study: Study) -> Binned:
    """The cells of a study in which both sides have groups."""
    target, labelled = sides = study.target, study.validation.labelled
    of_target, of_labels = slice(len(target.count)), slice(len(target.count), None)
    label, label_range = _unit_labels(labelled, study)

    # For the cells of both sides in turn.
    count = np.concatenate([side.count for side in sides])
    output = _unit_outputs(sides, label, study)
    has_output = np.concatenate([side.level != NO_OUTPUT for side in sides])
    stratum = strata_of(study, list(sides))[1]
    band = stratum * has_output if study.design.uses_bands else np.zeros_like(stratum)
    unrepresented = ~np.isin(stratum, stratum[of_labels])
    step = np.rint(output * _STEPS).astype(np.int64)

    # For the bins.
    bins, (bin_band, _, bin_has_output, bin_unrepresented) = numbered(
        band, step, has_output * 1, unrepresented * 1
    )
    output = totals(bins, count * output) / totals(bins, count)
    terms = _row_terms(output, bin_band, study)

    group = target.group_positions(labelled.groups)
    group[group < 0] = len(study.groups) + np.arange(np.count_nonzero(group < 0))
    shape = max(len(study.groups), group.max() + 1), len(output)
    target_cells, weight = GroupCells(target, target.group, bins[of_target], shape), label_weights(study)
    return Binned(
        target=target_cells,
        mass=target_cells.table(target.mass)[: len(study.groups)],
        labelled=GroupCells(labelled, group[labelled.group], bins[of_labels], shape),
        label=label,
        label_range=label_range,
        weight=ratio(weight * labelled.total, labelled.count @ weight, empty=0.0),
        output=output,
        has_output=bin_has_output == 1,
        unrepresented=bin_unrepresented == 1,
        terms=terms - np.average(terms[bins[of_labels]], axis=0, weights=labelled.count),
    )


def _row_terms(output: FloatArray, band: IntArray, study: Study) -> FloatArray:
    """A piecewise linear curve for scores. Its steps make the fit right on average in each band that was drawn."""
    if study.outcome == "share" and study.scores is None:
        return output[:, None]
    return np.column_stack([output, abs(output[:, None] - _KNOTS), band[:, None] >= np.unique(band)[1:]])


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
