"""Shares from mean outputs: the target's are a mixture of the true classes', q = Σ pⱼ·Mⱼ, and p is solved for.

For one class against the rest that is Rogan and Gladen's (q − β)/(α − β).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.engine.carried.outputs import Moments, Outputs

SINGULAR = 1e-7
EVENED = 0.1
"""The part of a first estimate that is spread evenly over the classes, so that what it steers slights none."""


@dataclass(frozen=True)
class Inversion:
    """Arrays run over the target's groups first. Those from labels that all groups share have one entry there."""

    labelled: Outputs
    target: Outputs
    confidence_level: float
    unmatched: float = 1.0
    """How much of the labelled units' design effect counts."""

    @property
    def classes(self) -> int:
        return int(self.labelled.values.shape[1])

    @cached_property
    def matrix(self) -> FloatArray:
        """M: the mean outputs (last axis) of each true class."""
        return self.labelled.means.reshape(-1, self.classes, self.classes)

    @cached_property
    def _svd(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        return np.linalg.svd(self.matrix)

    def _inverse(self, kept: NDArray[np.bool_]) -> FloatArray:
        left, strength, right = self._svd
        return np.asarray((right.mT * ratio(1, strength * kept, empty=0.0)[:, None]) @ left.mT)

    @cached_property
    def weights(self) -> FloatArray:
        """M⁻¹. Column k weights the outputs so that their sum has the mean 1 in class k, and 0 in the others."""
        return self._inverse(self._svd[1] > SINGULAR)

    @cached_property
    def is_regular(self) -> NDArray[np.bool_]:
        return np.asarray(self._svd[1][:, -1] > SINGULAR)

    @cached_property
    def is_solved(self) -> NDArray[np.bool_]:
        """Which groups have rows, and labels of every class. Of two classes, each must also lean to its own output."""
        usable = (self.labelled.part_weight > 0).reshape(-1, self.classes).all(1)
        if self.classes == 2:
            usable &= self.is_regular & (self.matrix[:, 1, 1] > self.matrix[:, 0, 1])
        return np.asarray(usable & (self.target.part_weight > 0))

    @cached_property
    def exact_shares(self) -> FloatArray:
        """q·M⁻¹, which may have negative entries."""
        return np.asarray((self.target.means[:, None] @ self.weights)[:, 0])

    @cached_property
    def is_moved(self) -> NDArray[np.bool_]:
        """Which groups have no exact solution among the shares that can be."""
        return np.asarray(((self.exact_shares < 0).any(1) | ~self.is_regular) & self.is_solved)

    @cached_property
    def shares(self) -> FloatArray:
        """The nearest that are not negative and sum to 1. They are even where nothing is solved."""
        shares = np.where(self.is_solved[:, None], self.exact_shares.clip(0), 1.0)
        if self.classes > 2:
            for group in np.flatnonzero(self.is_moved).tolist():
                shares[group] = self._nearest(group)
        return np.asarray(shares / shares.sum(1, keepdims=True))

    def _nearest(self, group: int) -> FloatArray:
        """By generalised least squares on the simplex."""
        own, size = group % len(self.matrix), self.classes
        shares = np.full(size, 1 / size)
        for _ in range(2):
            whitening = self._whitening(own, shares, self.target.kish_size[group])
            gaps = ((self.matrix[own] - self.target.means[group]) @ whitening).T
            # Scaled to sum to 1, this solution is the least squares one on the simplex. The small ridge
            # splits a share evenly between classes whose outputs are the same.
            scaled = np.vstack([gaps / (np.abs(gaps).max() or 1), 1e-7 * np.eye(size), np.ones(size)])
            found = scipy.optimize.nnls(scaled, np.append(np.zeros(len(scaled) - 1), 1), maxiter=50 * size)[0]
            shares = found / found.sum()
        return shares

    def _whitening(self, own: int, shares: FloatArray, rows: float) -> FloatArray:
        """A matrix that makes the noise in the gap between the mixture and the target independent, of size 1."""
        per_label = shares / self.labels[own]
        between = self.matrix[own] - shares @ self.matrix[own]
        noise = (
            self._output_covariance(own, shares * per_label + shares / rows)
            + (between.T * shares / rows) @ between
        )
        # One more row of any output in each part, so that an error that was never seen is not ruled out.
        noise += np.eye(self.classes) * (per_label @ per_label + rows**-2)
        strength, directions = np.linalg.eigh(noise)
        return np.asarray(directions / np.sqrt(np.maximum(strength, 1e-14 * strength.max())))

    def _output_covariance(self, own: int, factors: FloatArray) -> FloatArray:
        """The sum over one set of labels' classes of the outputs' covariance in that class, times its factor."""
        side = self.labelled
        cells = np.flatnonzero(side.part // self.classes == own)
        errors = side.values[cells] - side.means[side.part[cells]]
        return np.asarray((errors.T * factors[side.part[cells] % self.classes] * side.share[cells]) @ errors)

    @property
    def labels(self) -> FloatArray:
        """How many labelled rows of equal weight each class has."""
        return self.labelled.kish_size.reshape(-1, self.classes)

    @cached_property
    def mix(self) -> FloatArray:
        """For each set of labels, the classes' typical shares in the groups that use it."""
        shares = self.shares if len(self.matrix) > 1 else self.shares.mean(0, keepdims=True)
        return (1 - EVENED) * shares + EVENED / self.classes

    @cached_property
    def trade(self) -> FloatArray:
        """Last axis k: how every share moves when share k is 1 too high, going by their errors."""
        giving = np.ones_like(self.matrix)
        if self.classes > 2:
            for own, (mix, weights) in enumerate(zip(self.mix, self.weights, strict=True)):
                noise = (
                    weights.T
                    @ self._output_covariance(own, ratio(mix**2, self.labels[own], empty=0.0))
                    @ weights
                )
                giving[own] = np.maximum(-noise, 0) + 1e-12 * mix[:, None]
        giving *= 1 - np.eye(self.classes)
        return np.asarray(np.eye(self.classes) - giving / giving.sum(1, keepdims=True))

    def in_classes(self, weights: FloatArray, mix: FloatArray | None = None) -> Moments:
        """A weighted sum's moments in each true class. The design effect is that on a `mix` of their means.

        `weights` has a row for each set of labels, or for each class of each set.
        """
        if 1 < len(weights) < self.labelled.parts:
            weights = np.repeat(weights, self.classes, axis=0)
        mean, variance, size, bounds = self.labelled.moments(weights)
        if len(weights) > 1:
            bounds = bounds[0].reshape(-1, self.classes), bounds[1].reshape(-1, self.classes)
        mean, variance, size = (each.reshape(-1, self.classes) for each in (mean, variance, size))
        if self.labelled.unit is not None and self.unmatched:
            effect = self.labelled.cluster_effects(
                weights, self.mix if mix is None else mix, self.confidence_level
            )
            size = size / (1 + self.unmatched * (effect[:, None] - 1))
        return Moments(mean, variance, size, bounds)

    def in_target(self, weights: FloatArray) -> Moments:
        """A weighted sum's moments in each of the target's groups."""
        found = self.target.moments(weights)
        if self.target.unit is None:
            return found
        effect = self.target.cluster_effects(weights, np.ones((self.target.parts, 1)), self.confidence_level)
        # One cluster counts as one row.
        size = np.minimum(found.size, np.maximum(self.target.kish_size / effect, 1))
        return found._replace(size=size)

    def shifted(self, weights: FloatArray, output: int, shift: Numbers) -> FloatArray:
        """How far a weighted sum's mean moves in each class if the log odds of one output move by `shift`."""
        rows = self.labels[..., None]
        padded = (self.matrix * rows + 1 / self.classes) / (
            rows + 1
        )  # A rate that was never seen can drift too.
        rate = np.clip(padded[..., output], 1e-15, 1 - 1e-15)
        others = np.delete(padded, output, axis=-1)
        replaced = (others * np.delete(weights, output, axis=-1)[:, None]).sum(-1) / others.sum(-1)
        moved = expit(logit(rate) + np.reshape(shift, (-1, 1))) - rate
        return np.asarray(moved * (weights[:, [output]] - replaced))

    def drift_moves(self, weights: FloatArray, output: int, shift: Numbers) -> list[FloatArray]:
        """For the two kinds of drift: all classes by `shift` together, and class `output` apart by half as much."""
        if not np.any(shift):
            return []
        half = (self.shifted(weights, output, shift / 2) - self.shifted(weights, output, -shift / 2)) / 2
        return [
            self.shifted(weights, output, shift),
            half * np.where(np.arange(self.classes) == output, 1, -1),
        ]

    @cached_property
    def clearness(self) -> FloatArray:
        """For each contrast between the classes, how far it moves the outputs, in margins of error."""
        left, strength, right = self._svd
        widths = [
            self.in_classes(right[:, at]).limits(self.confidence_level).width for at in range(self.classes)
        ]
        noise = np.sqrt(((left * np.stack(widths, axis=-1) / 2) ** 2).sum(1))
        return np.where(strength > SINGULAR, ratio(strength, noise, empty=np.inf), 0.0)

    @property
    def confused(self) -> NDArray[np.bool_]:
        """The classes in the contrasts that the labelled rows cannot tell from no difference."""
        parts = np.abs(self._svd[0]) * (self.clearness < 1)[:, None]
        return np.asarray((parts > 0.3 * parts.max(1, keepdims=True)).any((0, 2)))

    @cached_property
    def simpler_weights(self) -> list[FloatArray]:
        """Where M is nearly singular its inverse is noisy, and these weights may give tighter limits."""
        if self.classes == 2 or not (weak := self.clearness < 2).any():
            return []
        return [self._inverse(~weak), self.matrix.mT]

    def covariance(self, sums: list[tuple[FloatArray, FloatArray]]) -> FloatArray:
        """Of statistics that move as a weighted sum in the target does, plus Σ pⱼ times one in each class.

        `sums` holds those two sets of weights for each statistic, which has a value in each group.
        """
        groups, parts = self.target.parts, self.labelled.parts
        places = np.repeat(np.arange(groups), self.classes), np.arange(self.shares.size) % parts
        mixing = sparse.csr_array((self.shares.ravel(), places), (groups, parts))
        rows = [
            [self.target.influences(theirs), mixing @ self.labelled.influences(ours)] for theirs, ours in sums
        ]
        influence = sparse.block_array(rows, format="csr")
        return np.asarray((influence @ influence.T).toarray())
