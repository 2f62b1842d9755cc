"""A generalised linear model with partly labelled columns, by design-based supervised learning (Egami and others).

With a row's score function ψ(β) = x·(y − μ(x·β)), and its expectation ψ̂ under a working model for what is not
labelled, the coefficients solve

    Σ_target w·ψ̂(β)  +  Σ_labelled (w/π)·(ψ(β) − ψ̂(β))  =  0.

That is the difference estimator for each entry of ψ, so the working model may be wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.units import LEAST_RESIDUAL_PART
from quantlab.intervals import unseen_share
from quantlab.results.influences import Influences, Units

_STEPS = 60
_LONGEST_STEP = 3.0
"""No step moves a typical linear predictor further, since Newton's method overshoots where the fit is poor."""
_MOST_UNITS = 20_000
"""A stratum with more units is kept as its covariance alone. Neither skew nor degrees of freedom matter there."""


class Family(NamedTuple):
    mean: Callable[[FloatArray], FloatArray]
    """μ, from the linear predictor."""
    variance: Callable[[FloatArray], FloatArray]
    """From μ. It is also the slope of μ."""
    is_linear: bool = False


FAMILIES = {
    "linear": Family(lambda eta: eta, np.ones_like, is_linear=True),
    "logit": Family(expit, lambda mean: mean * (1 - mean)),
    "poisson": Family(lambda eta: np.exp(np.minimum(eta, 50)), lambda mean: mean),
}


class ModelMatrix(NamedTuple):
    """The terms (across) and the outcome of some cells."""

    x: FloatArray
    y: FloatArray

    def residual(self, family: Family, coefficients: FloatArray) -> FloatArray:
        return self.y - family.mean(self.x @ coefficients)


class Imputation(NamedTuple):
    """The target's cells, had their partly labelled columns one of the values that they may have."""

    cells: ModelMatrix
    chance: FloatArray
    """Of that value in each cell, under the working model."""
    held_out: FloatArray
    """For each labelled cell, the same with one of its rows left out of the working model."""


class Solution(NamedTuple):
    coefficients: FloatArray
    information: FloatArray
    converged: bool


def solve(family: Family, parts: Sequence[tuple[ModelMatrix, FloatArray]]) -> Solution:
    """The root of Σ weight·ψ over all the parts, by Newton's method. The weights sum to 1, and some may be negative."""
    size = parts[0][0].x.shape[1]
    coefficients, information = np.zeros(size), np.eye(size)
    squares = sum((cells.x.T * abs(weight)) @ cells.x for cells, weight in parts)
    for _ in range(_STEPS):
        score, information = np.zeros(size), np.zeros((size, size))
        for cells, weight in parts:
            mean = family.mean(cells.x @ coefficients)
            score += (weight * (cells.y - mean)) @ cells.x
            information += (cells.x.T * (weight * family.variance(mean))) @ cells.x
        scale = np.sqrt(np.diag(squares))
        if np.linalg.eigvalsh(information / np.outer(scale, scale))[0] < 1e-13:
            break
        step = np.linalg.solve(information, score)
        if family.is_linear:
            return Solution(coefficients + step, information, converged=True)
        moved = np.sqrt(step @ squares @ step)
        coefficients = coefficients + step / max(moved / _LONGEST_STEP, 1)
        if moved < 1e-7:
            return Solution(coefficients, information, converged=True)
    return Solution(coefficients, information, converged=False)


@dataclass(frozen=True)
class Regression:
    """The labelled cells are among the target's, as in one partly labelled tally."""

    estimator: DifferenceEstimator
    """Of the mean of a partly labelled column. It supplies the units and the calibrated weights."""
    labelled: ModelMatrix
    scenarios: Sequence[Imputation]
    family: Family

    @cached_property
    def target_weight(self) -> FloatArray:
        weight = self.estimator.sample.target_weight
        return np.asarray(weight / weight.sum())

    @cached_property
    def label_weight(self) -> FloatArray:
        """w/π over each labelled cell's rows."""
        return self.estimator.sample.labels.count * self.estimator.label_share

    @cached_property
    def parts(self) -> list[tuple[ModelMatrix, FloatArray]]:
        """The estimating equation, as cells with weights. Scenarios that share their terms make one part."""
        weight = self.target_weight.copy()
        weight[self.estimator.sample.labels.cell] -= self.label_weight
        x = self.scenarios[0].cells.x
        if all(each.cells.x is x for each in self.scenarios):
            expected = sum(each.chance * each.cells.y for each in self.scenarios)
            return [(self.labelled, self.label_weight), (ModelMatrix(x, np.asarray(expected)), weight)]
        return [
            (self.labelled, self.label_weight),
            *((each.cells, weight * each.chance) for each in self.scenarios),
        ]

    @cached_property
    def solution(self) -> Solution:
        return solve(self.family, self.parts)

    def coefficients(self) -> Influences:
        return self.influences(self.solution.coefficients, np.eye(len(self.solution.coefficients)))

    def marginal_effects(self) -> Influences:
        """A logit's average marginal effects, β·mean(μ(1 − μ))."""
        coefficients = self.solution.coefficients
        slope, gradient = 0.0, np.zeros(len(coefficients))
        for cells, weight in self.parts:
            mean = self.family.mean(cells.x @ coefficients)
            slope += float(weight @ (mean * (1 - mean)))
            gradient += (weight * mean * (1 - mean) * (1 - 2 * mean)) @ cells.x
        return self.influences(
            slope * coefficients, slope * np.eye(len(gradient)) + np.outer(coefficients, gradient)
        )

    def influences(self, values: FloatArray, slopes: FloatArray) -> Influences:
        """Of `values` that have these `slopes` on the coefficients (across): the sandwich variance, by unit."""
        table, size = self.estimator.sample.table, len(values)
        inverse = slopes @ np.linalg.inv(self.solution.information)
        matrices = np.empty((3, size, len(table.unit)))
        rare = np.empty(size)
        for at, direction in enumerate(inverse):
            *matrices[:, at], rare[at] = self._influence(direction)
        units, (linearised, adjusted, unit_weights) = _pooled(table.units, matrices)
        zeros = np.zeros(size)
        return Influences(
            values=values,
            units=units,
            linearised=linearised,
            adjusted=adjusted,
            unit_weights=unit_weights,
            extra_variance=zeros,
            unevenness=zeros + 1,
            rare_errors=np.array([rare, rare]),
            unidentified=np.array([zeros, zeros]),
            target_variance=zeros,
            bounds=np.add.outer([-np.inf, np.inf], zeros),
            confidence_level=self.estimator.confidence_level,
            are_differences=True,
            is_symmetric=not self.family.is_linear,
        )

    @cached_property
    def _residuals(self) -> list[FloatArray]:
        """y − μ of the labelled cells, and then of each scenario."""
        every = self.labelled, *(each.cells for each in self.scenarios)
        return [cells.residual(self.family, self.solution.coefficients) for cells in every]

    def _influence(self, direction: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray, float]:
        """On one value: each unit's influence, the same adjusted, its weight, and the margin for unseen errors.

        A unit's weight is its part of the variance that the model expects, which gives Bell and McCaffrey's degrees of
        freedom.
        """
        estimator, sample = self.estimator, self.estimator.sample
        table, labelled, count = sample.table, sample.labels.cell, sample.labels.count
        observed = self.labelled.x @ direction * self._residuals[0]
        scores = [
            each.cells.x @ direction * r for each, r in zip(self.scenarios, self._residuals[1:], strict=True)
        ]
        pairs = list(zip(self.scenarios, scores, strict=True))
        expected = np.sum([each.chance * score for each, score in pairs], axis=0)
        held_out = np.sum([each.held_out * score[labelled] for each, score in pairs], axis=0)

        def by_unit(error: FloatArray) -> FloatArray:
            """Calibration takes each post-stratum's mean error from its labelled rows, and gives it to all its rows."""
            mean = estimator.stratum_means(error)
            of_target = self.target_weight * (expected + mean[estimator.post_stratum[sample.target_profile]])
            of_labels = self.label_weight * (error - mean[estimator.own_stratum])
            return table.by_entry(slice(None), of_target) + table.by_entry(labelled, of_labels)

        variance = self.family.variance(self.family.mean(self.labelled.x @ self.solution.coefficients))
        weight = table.by_entry(
            labelled, count * (estimator.label_share * (self.labelled.x @ direction)) ** 2 * variance
        )
        leverage = weight / (table.copies @ weight)
        adjusted = by_unit(observed - held_out) / np.sqrt(np.maximum(1 - leverage, LEAST_RESIDUAL_PART))
        has_labels = table.units.stratum[table.unit] > 0
        weight = np.where(has_labels, leverage, table.by_entry(slice(None), self.target_weight))

        move = estimator.label_share * np.max([abs(score[labelled] - observed) for score in scores], axis=0)
        moved = count @ move * (not sample.is_census)
        rare = moved * unseen_share(ratio(moved**2, count @ move**2, empty=1.0), estimator.confidence_level)
        return by_unit(observed - expected[labelled]), adjusted, weight, float(rare)


def _pooled(units: Units, matrices: FloatArray) -> tuple[Units, list[sparse.csr_array]]:
    """With each large stratum's units replaced by a few that have the same number and the same covariance."""
    sizes = np.bincount(units.stratum)
    kept = sizes[units.stratum] <= _MOST_UNITS
    copies, stratum, blocks = [units.copies[kept]], [units.stratum[kept]], [matrices[..., kept]]
    for large in np.flatnonzero(sizes > _MOST_UNITS):
        own = np.where(units.stratum == large, units.copies, 0)
        roots = [_root(each, own, centred=units.fixed) for each in matrices[:2]]
        each_copies = own.sum() / roots[0].shape[1]
        blocks.append(np.array([*(root / np.sqrt(each_copies) for root in roots), np.ones_like(roots[0])]))
        copies.append(np.full(roots[0].shape[1], each_copies))
        stratum.append(np.full(roots[0].shape[1], large))
    pooled = Units(np.concatenate(copies), np.concatenate(stratum), units.fixed)
    return pooled, [sparse.csr_array(each) for each in np.concatenate(blocks, axis=-1)]


def _root(influence: FloatArray, copies: FloatArray, *, centred: bool) -> FloatArray:
    """Columns that sum to 0, and whose products add up to those of the units."""
    total = influence @ copies
    products = (influence * copies) @ influence.T - centred * np.outer(total, total) / copies.sum()
    scale = np.sqrt(np.maximum(np.diag(products), 1e-300))
    values, vectors = np.linalg.eigh(products / np.outer(scale, scale))
    root = scale[:, None] * vectors * np.sqrt(np.maximum(values, 0) / 2)
    return np.hstack([root, -root])
