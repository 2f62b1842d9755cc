"""Shares from mean outputs: the target's are a mixture of the true classes', and the shares are its weights.

Each class gets a weighted sum of the outputs whose mean is 1 in that class and 0 in the others, so that its
mean in the target is the share. A share is then kept, as for one class against the rest, when the limits of
all those means, added in quadrature at that share, reach it (Fieller's idea with MOVER limits).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.special import chdtri

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.checks import CONTRADICTION_LEVEL
from quantlab.engine.classes.outputs import Outputs
from quantlab.intervals import Interval
from quantlab.results.joint import Limits

_SINGULAR = 1e-7
Effects = Callable[[FloatArray], tuple[FloatArray | float, FloatArray | float]]
"""From weights on the outputs to the design effect on each weighted sum, in the labelled rows and the target."""


@dataclass(frozen=True)
class Inversion:
    """Arrays of results have a row for each of the target's groups, and a column for each class."""

    labelled: Outputs
    target: Outputs
    confidence_level: float
    effects: Effects = lambda weights: (1.0, 1.0)

    @cached_property
    def matrix(self) -> FloatArray:
        """The mean outputs (across) of each true class (down)."""
        return self.labelled.means

    @cached_property
    def _svd(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        return np.linalg.svd(self.matrix, full_matrices=False)

    def _inverse(self, kept: NDArray[np.bool_]) -> FloatArray:
        left, strength, right = self._svd
        return np.asarray((right[kept].T / strength[kept]) @ left[:, kept].T)

    @cached_property
    def weights(self) -> FloatArray:
        """A column for each class: the weights on the outputs that give its share."""
        return self._inverse(self._svd[1] > _SINGULAR)

    @cached_property
    def _clearness(self) -> FloatArray:
        """For each contrast between classes, how far it moves the outputs, in margins of error."""
        left, strength, right = self._svd
        found = self.labelled.limits(right.T, self.effects(right.T)[0], self.confidence_level)
        noise = np.sqrt((left**2 * (found.width / 2) ** 2).sum(0))
        return np.where(strength > _SINGULAR, ratio(strength, noise, empty=np.inf), 0.0)

    @property
    def confused(self) -> NDArray[np.bool_]:
        """The classes in the contrasts that the labelled rows cannot tell from no difference."""
        parts = np.abs(self._svd[0][:, self._clearness < 1])
        return np.asarray((parts > 0.3 * parts.max(0, initial=0)).any(1))

    def _whitening(self, shares: FloatArray, rows: float) -> FloatArray:
        """A matrix that makes the noise in the gap between the mixture and the target independent, of size 1."""
        side, size = self.labelled, self.matrix.shape[1]
        amounts = (shares**2 / side.sizes + shares / rows)[side.part] * side.share
        errors = side.values - self.matrix[side.part]
        mixed = self.matrix - shares @ self.matrix
        noise = (errors.T * amounts) @ errors + (mixed.T * shares / rows) @ mixed
        # One more row of any output in each part, so that an error that was never seen is not ruled out.
        noise += np.eye(size) * ((shares / side.sizes) @ (shares / side.sizes) + rows**-2)
        strength, directions = np.linalg.eigh(noise)
        return np.asarray(directions / np.sqrt(np.maximum(strength, 1e-14 * strength.max())))

    def _nearest(self, means: FloatArray, rows: float) -> tuple[FloatArray, float]:
        """The shares whose mixture is nearest to `means`, and its squared distance in standard errors."""
        size = len(self.matrix)
        shares = np.full(size, 1 / size)
        for _ in range(2):
            gaps = ((self.matrix - means) @ self._whitening(shares, rows)).T
            # Scaled to sum to 1, this solution is the least squares one on the simplex. The small ridge
            # splits a share evenly between classes whose outputs are the same.
            scaled = np.vstack([gaps / (np.abs(gaps).max() or 1), 1e-7 * np.eye(size), np.ones(size)])
            found = nnls(scaled, np.append(np.zeros(len(scaled) - 1), 1), maxiter=50 * size)[0]
            shares = found / found.sum()
        return shares, float(((gaps @ shares) ** 2).sum())

    @cached_property
    def _solved(self) -> tuple[FloatArray, FloatArray]:
        means = self.target.means
        shares, distance = means @ self.weights, np.zeros(len(means))
        exact = self._svd[1].min() > _SINGULAR and len(self.matrix) == means.shape[1]
        for at in np.flatnonzero(((shares < 0).any(1) | (not exact)) & (self.target.sizes > 0)):
            shares[at], distance[at] = self._nearest(means[at], self.target.sizes[at])
        return ratio(shares, shares.sum(1, keepdims=True)), distance

    @property
    def shares(self) -> FloatArray:
        """Within the simplex: none is negative, and they sum to 1."""
        return self._solved[0]

    @property
    def misfit(self) -> NDArray[np.bool_]:
        """For each group, whether no mixture of the classes comes near its outputs."""
        effect = max(np.max(each) for each in self.effects(self.weights))
        freedom = np.maximum(self.matrix.shape[1] - (self.shares > 0).sum(1), 1)
        return np.asarray(self._solved[1] / effect > chdtri(freedom, 1 - CONTRADICTION_LEVEL))

    def _measured(self, weights: FloatArray) -> tuple[Interval, Interval]:
        """The weighted sums' means in each true class, and in each group of the target."""
        ours, theirs = self.effects(weights)
        level = self.confidence_level
        return self.labelled.limits(weights, ours, level), self.target.limits(weights, theirs, level)

    @cached_property
    def _exactly(self) -> tuple[Interval, Interval]:
        return self._measured(self.weights)

    @cached_property
    def _trade(self) -> FloatArray:
        """Column j: how the other shares move when share j is 1 too high, going by their errors."""
        size = len(self.matrix)
        mix = np.nan_to_num(self.shares).mean(0) + 1 / size
        side = self.labelled
        errors = (side.values - self.matrix[side.part]) @ self.weights
        noise = (errors.T * (mix**2 / side.sizes)[side.part] * side.share) @ errors
        giving = np.maximum(-noise, 0) + 1e-12 * mix[:, None]
        np.fill_diagonal(giving, 0)
        return np.asarray(np.eye(size) - ratio(giving, giving.sum(0), empty=0.0))

    def _kept(self, of_classes: Interval, of_target: Interval) -> tuple[FloatArray, FloatArray]:
        """The lowest and highest shares that one set of weighted sums allows.

        Where the sums' means are not exactly 0 in the other classes, the worst of those classes is assumed.
        """
        shares, own = np.nan_to_num(self.shares), np.diag(of_classes.value)
        others = np.ma.masked_array(of_classes.value, np.eye(len(own), dtype=bool))
        ends = []
        for side, worst, ours, theirs in (
            (-1, others.max(0), of_classes.above, of_target.below),
            (1, others.min(0), of_classes.below, of_target.above),
        ):
            gap = own - worst.filled(0)
            usable = gap > _SINGULAR
            gap = np.where(usable, gap, 1)
            start = side * np.maximum(side * (of_target.value - own + gap) / gap, side * shares)
            reach = _reach(theirs / gap, ours / gap, shares, side * self._trade)
            ends.append(np.where(usable, start + side * reach, side))
        return ends[0], ends[1]

    @cached_property
    def interval(self) -> Interval:
        """Where the matrix is nearly singular its inverse is noisy, and simpler weights give tighter limits."""
        found = [self._kept(*self._exactly)]
        if (weak := self._clearness < 2).any():
            found += [self._kept(*self._measured(each)) for each in (self._inverse(~weak), self.matrix.T)]
        lows, highs = zip(*found, strict=True)
        low, high = np.clip(np.max(lows, axis=0), 0, 1), np.clip(np.min(highs, axis=0), 0, 1)
        known = ~np.isnan(self.shares)
        return Interval(self.shares, np.where(known, low, 0.0), np.where(known, high, 1.0))

    def _variances(self, shares: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The labelled rows' part of the variance at `shares`, and the target's."""
        ours, theirs = (
            ratio(side.moments(self.weights)[1] * effect, side.sizes[:, None])
            for side, effect in zip((self.labelled, self.target), self.effects(self.weights), strict=True)
        )
        return shares**2 @ ours, theirs

    @cached_property
    def errors(self) -> tuple[FloatArray, FloatArray]:
        """The standard errors, and the part of the squared width that is owed to the labelled rows."""
        of_classes, of_target = self._exactly
        from_labels = self.shares**2 @ of_classes.width**2
        part = ratio(from_labels, from_labels + of_target.width**2, empty=1.0)
        return np.sqrt(sum(self._variances(self.shares))), part

    def difference(self, position: int, first: int, second: int) -> Limits:
        """One class's share in one group less that in another. Most of the labels' noise cancels."""
        of_classes, of_target = self._exactly
        apart = Limits(Interval(*(part[:, position] for part in self.interval))).difference(first, second)
        if not np.allclose(of_classes.value, np.eye(len(self.matrix)), atol=1e-6):
            return apart
        gaps, value = self.shares[first] - self.shares[second], apart.interval.value
        free = of_target.value[first, position] - of_target.value[second, position]
        ours, ends = np.maximum(of_classes.below, of_classes.above), []
        for side, (one, other) in ((-1, (first, second)), (1, (second, first))):
            theirs = np.hypot(of_target.below[one], of_target.above[other])
            reach = _reach(theirs, ours, gaps, side * self._trade)[position]
            ends.append(side * min(max(side * value, side * free) + reach, 1))
        from_labels, from_target = self._variances(gaps)
        error = np.sqrt(from_labels[position] + from_target[[first, second], position].sum())
        return Limits(Interval(value, *np.array(ends)), error)


def _reach(
    of_target: FloatArray, of_classes: FloatArray, shares: FloatArray, trade: FloatArray
) -> FloatArray:
    """The d at which d² = of_target² + Σ (shares + d·trade)²·of_classes², or infinity if there is none."""
    squares = of_classes**2
    a, b = 1 - (trade**2 * squares).sum(0), shares @ (trade * squares)
    c = of_target**2 + shares**2 @ squares
    root = np.sqrt(np.maximum(b**2 + a * c, 0))
    return np.where((a > 0) & (root > b), ratio(c, root - b), np.where((a > 0) & (c == 0), 0.0, np.inf))


@dataclass(frozen=True)
class OneClass:
    """The joint fit of one class's share, in the target or in each of its groups."""

    inversion: Inversion
    position: int
    by_group: bool

    @property
    def limits(self) -> Limits:
        at = (slice(None) if self.by_group else 0, self.position)
        interval = Interval(*(part[at] for part in self.inversion.interval))
        return Limits(interval, *(part[at] for part in self.inversion.errors))

    def difference(self, first: int, second: int) -> Limits:
        return self.inversion.difference(self.position, first, second)
