"""The classifier's output as one number for each class, and the means of those numbers with their limits.

A verdict is 1 for the predicted class and 0 for the others. A score or a probability lies in between.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.engine.clusters import design_effects
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.intervals import Interval, bounded_mean


class Scatter(Protocol):
    def variance(self, weights: FloatArray) -> FloatArray:
        """Of a weighted sum of the outputs, within each cell."""


class Moments(NamedTuple):
    """Of a weighted sum of the outputs, in each part."""

    mean: FloatArray
    variance: FloatArray
    """Of one row."""
    size: FloatArray
    """How many independent rows of equal weight would measure the mean as well (Korn and Graubard)."""
    bounds: tuple[FloatArray, FloatArray]

    def limits(self, confidence_level: float) -> Interval:
        return bounded_mean(self.mean, self.variance, self.size, self.bounds, confidence_level)

    @property
    def variance_of_mean(self) -> FloatArray:
        return ratio(self.variance, self.size)


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Cells of rows, each in one part: a true class of the labelled rows, or a group of the target.

    Arguments named `weights` hold weights on the outputs: one row of them, or a row for each part.
    """

    values: FloatArray
    """A row for each cell, which sums to 1."""
    part: IntArray
    parts: int
    weight: FloatArray
    """Σw over each cell's rows."""
    weight_square: FloatArray
    stratum: IntArray | None = None
    """Where the rows were drawn at different rates."""
    unit: IntArray | None = None
    """Where they were drawn together."""
    scatter: Scatter | None = None
    padded: "Outputs | None" = None
    """With strata, the same cells and half a row of each stratum in each part.

    A heavy stratum may hold rows of a class though none was drawn, and these half rows let the size allow for it.
    """
    padding: Numbers = 0.0
    """How many rows that adds to each part."""

    @cached_property
    def part_weight(self) -> FloatArray:
        return totals(self.part, self.weight, self.parts)

    @cached_property
    def share(self) -> FloatArray:
        """Each cell's share of the weight in its part."""
        return ratio(self.weight, self.part_weight[self.part], empty=0.0)

    @cached_property
    def share_square(self) -> FloatArray:
        """The sum of the squares of its rows' shares."""
        return ratio(self.weight_square, self.part_weight[self.part] ** 2, empty=0.0)

    @cached_property
    def kish_size(self) -> FloatArray:
        """How many rows of equal weight each part amounts to: (Σw)²/Σw²."""
        return ratio(1, self._by_part(self.share_square), empty=0.0)

    def _by_part(self, values: FloatArray) -> FloatArray:
        return totals(self.part, values, self.parts)

    @cached_property
    def means(self) -> FloatArray:
        """The mean of each output (across) in each part (down). They are 0 in a part with no rows."""
        return np.column_stack([self._by_part(self.share * output) for output in self.values.T])

    def errors(self, weights: FloatArray) -> FloatArray:
        """How far each cell's weighted sum lies from its part's mean."""
        sums = self.values @ weights[0] if len(weights) == 1 else (self.values * weights[self.part]).sum(1)
        return np.asarray(sums - self._by_part(self.share * sums)[self.part])

    def moments(self, weights: FloatArray) -> Moments:
        """As if the rows were independent."""
        variance, size = self._variance_and_size(weights)
        if self.padded is not None:
            size = np.maximum(self.padded._variance_and_size(weights)[1] - self.padding, 0) * (size > 0)
        return Moments((self.means * weights).sum(1), variance, size, (weights.min(1), weights.max(1)))

    def _variance_and_size(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The mean's variance is Σ w²e², with each row's own w or with its stratum's typical one, if that is larger."""
        squares = self.errors(weights) ** 2
        if self.scatter is not None:
            squares += self.scatter.variance(weights[0])
        variance = self._by_part(self.share * squares)
        of_mean = np.maximum(
            self._by_part(self.share_square * squares), self._by_part(self._typical * squares)
        )
        has_spread = variance > 1e-24 * np.ptp(weights, axis=1) ** 2
        return variance, ratio(variance, of_mean * has_spread, empty=self.kish_size)

    @cached_property
    def _typical(self) -> FloatArray:
        """`share_square`, had every row the weighted mean share of the rows in its stratum and part."""
        within = self.part if self.stratum is None else numbered(self.part, self.stratum)[0]
        return self.share * ratio(
            own_total(within, self.share_square), own_total(within, self.share), empty=0.0
        )

    def cluster_effects(self, weights: FloatArray, mix: FloatArray, confidence_level: float) -> FloatArray:
        """The design effect of the units on sums of the parts' means.

        `mix` has a row for each sum, with the coefficients of as many parts in turn.
        """
        assert self.unit is not None
        coefficient = ratio(mix, abs(mix).sum(1, keepdims=True), empty=0.0).ravel()[self.part]
        mean, errors = self.part // mix.shape[1], self.errors(weights) * np.sign(coefficient)
        ordinary = totals(mean, coefficient**2 * self.share_square * errors**2, len(mix))
        return design_effects(
            mean, self.unit, abs(coefficient) * self.share, errors, ordinary, confidence_level
        )

    def influences(self, weights: FloatArray) -> sparse.csr_array:
        """How far each unit (across) moves each part's mean (down). Their products give the covariances."""
        if self.unit is None:
            unit, share = np.arange(len(self.part)), np.sqrt(self.share_square)
        else:
            unit, share = self.unit, self.share
        shape = self.parts, int(unit.max(initial=0)) + 1
        return sparse.csr_array((share * self.errors(weights), (self.part, unit)), shape)
