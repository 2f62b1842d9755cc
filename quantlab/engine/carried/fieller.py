"""Limits for a share that was solved for: Fieller's idea, with the MOVER limits of Zou and Donner.

With weights whose sum has the mean q in the target and mⱼ in class j, shares p are kept when the margins of q and of
each mⱼ, added in quadrature, reach from q − Σ pⱼ·mⱼ to zero. A linearisation would fail where α is near β.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.engine.carried.inversion import SINGULAR, Inversion
from quantlab.engine.carried.outputs import Moments
from quantlab.engine.drawn.units import known_mean, unit_table
from quantlab.intervals import Interval, difference_interval, z_value
from quantlab.results.joint import Limits, with_errors


@dataclass(frozen=True)
class ClassShare:
    """The joint fit of one class's share in each of the target's groups."""

    inversion: Inversion
    position: int
    drift: FloatArray
    """For each group."""

    @property
    def weights(self) -> FloatArray:
        return self.inversion.weights[..., self.position]

    @property
    def trade(self) -> FloatArray:
        return self.inversion.trade[..., self.position]

    @cached_property
    def values(self) -> FloatArray:
        return np.where(self.inversion.is_solved, self.inversion.shares[:, self.position], np.nan)

    @cached_property
    def limits(self) -> Limits:
        return self.limits_at(self.inversion.confidence_level)

    def interval(self, confidence_level: float) -> Interval:
        """Each value with its limits at any level."""
        return self.limits_at(confidence_level).interval

    def limits_at(self, level: float) -> Limits:
        inversion = self.inversion
        of_classes, of_target = (each.limits(level) for each in self._moments)
        low, high = self._kept(self.weights, of_classes, of_target, level)
        for simpler in inversion.simpler_weights:
            weights = simpler[..., self.position]
            ours, theirs = (each.limits(level) for each in self._moments_of(weights))
            tighter = self._kept(weights, ours, theirs, level)
            low, high = np.maximum(low, tighter[0]), np.minimum(high, tighter[1])
        from_labels = (inversion.shares**2 * of_classes.width**2).sum(1)
        squared_width = from_labels + of_target.width**2 + (2 * z_value(level)) ** 2 * self.drift_variance
        solved = inversion.is_solved
        return Limits(
            Interval(self.values, np.where(solved, low, 0.0), np.where(solved, high, 1.0)),
            np.where(solved, np.sqrt(self._sampling_variance + self.drift_variance), np.nan),
            np.where(solved, 1 - ratio(of_target.width**2, squared_width, empty=0.0), 1.0),
        )

    @cached_property
    def _moments(self) -> tuple[Moments, Moments]:
        return self._moments_of(self.weights)

    def _moments_of(self, weights: FloatArray) -> tuple[Moments, Moments]:
        """In the classes, and in the target. A target that no mixture gives takes the nearest mixture's moments.

        Without that, a count just under the false positives alone would give a confident zero.
        """
        inversion = self.inversion
        ours, theirs = inversion.in_classes(weights), inversion.in_target(weights)
        if not inversion.is_moved.any():
            return ours, theirs
        mean = (inversion.shares * ours.mean).sum(1)
        variance = (inversion.shares * (ours.variance + (ours.mean - mean[:, None]) ** 2)).sum(1)
        return ours, theirs._replace(
            mean=np.where(inversion.is_moved, mean, theirs.mean),
            variance=np.where(inversion.is_moved, variance, theirs.variance),
        )

    def _kept(
        self, weights: FloatArray, of_classes: Interval, of_target: Interval, level: float
    ) -> tuple[FloatArray, FloatArray]:
        """The lowest and the highest share that one weighted sum allows.

        Where its mean is not the same in all the other classes, the worst of them is assumed.
        """
        inversion, at = self.inversion, self.position
        others = np.delete(of_classes.value, at, axis=1)
        observed, ends = (inversion.target.means * weights).sum(1), []
        for side, worst, ours, theirs in (
            (-1, others.max(1), of_classes.above, of_target.below),
            (1, others.min(1), of_classes.below, of_target.above),
        ):
            gap = of_classes.value[:, at] - worst
            scale = ratio(1, gap * (gap > SINGULAR), empty=0.0)
            start = side * np.maximum(side * (observed - worst) * scale, side * inversion.shares[:, at])
            start = np.clip(start, 0, 1)
            moves = inversion.drift_moves(weights, at, -side * z_value(level) * self.drift)
            distance = furthest_kept(
                theirs * scale,
                ours * scale[:, None],
                [each * scale[:, None] for each in moves],
                inversion.shares,
                side * self.trade,
                most=1 - start if side > 0 else start,
            )
            ends.append(np.where(scale > 0, start + side * distance, float(side > 0)))
        return ends[0], ends[1]

    @cached_property
    def _sampling_variance(self) -> FloatArray:
        """By the delta method."""
        ours, theirs = self._moments
        return np.asarray((self.inversion.shares**2 * ours.variance_of_mean).sum(1) + theirs.variance_of_mean)

    @cached_property
    def drift_variance(self) -> FloatArray:
        step = 1e-3
        moves = self.inversion.drift_moves(self.weights, self.position, step * self.drift)
        return sum((((self.inversion.shares * each).sum(1) / step) ** 2 for each in moves), 0 * self.drift)

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        """(q₁ − q₂)/(α − β), for groups that share their labels: most of the labels' noise cancels."""
        inversion, level = self.inversion, self.inversion.confidence_level
        apart = self.limits.difference(first, second)
        if len(inversion.matrix) > 1 or not (inversion.is_regular.all() and inversion.is_solved.any()):
            return apart
        one, other = np.atleast_1d(first, second)
        ours, top = inversion.in_classes(self.weights, mix=self.trade), self._difference_in_target(one, other)
        of_classes, gaps = ours.limits(level), inversion.exact_shares[one] - inversion.exact_shares[other]
        value, exact, ends = self.values[one] - self.values[other], gaps[:, self.position], []
        for side, theirs in ((-1, top.interval.below), (1, top.interval.above)):
            margin = np.sqrt(theirs**2 + self._drift_squares(side)[one] + self._drift_squares(-side)[other])
            direction, most = side * self.trade, np.maximum(1 - side * exact, 0)
            widest = np.maximum(of_classes.below, of_classes.above)
            distance = furthest_kept(margin, widest, [], gaps, direction, most)
            # Which of a mean's two margins counts depends on the sign of its coefficient at the limit.
            rising = side * (gaps + distance[:, None] * direction) < 0
            margins = np.where(rising, of_classes.above, of_classes.below)
            end = side * exact + furthest_kept(margin, margins, [], gaps, direction, most)
            ends.append(side * np.clip(np.maximum(end, side * value), -1, 1))
        variance = (gaps**2 * ours.variance_of_mean).sum(1) + top.standard_error**2
        error = np.sqrt(variance + self.drift_variance[one] + self.drift_variance[other])
        unknown = np.isnan(value)
        interval = Interval(value, np.where(unknown, -1.0, ends[0]), np.where(unknown, 1.0, ends[1]))
        found = Limits(interval, np.where(unknown, np.nan, error))
        return found if np.ndim(first) else found.at(0)

    def _drift_squares(self, side: int) -> FloatArray:
        """The square of how far drift can move each share toward one side: at its value or its limit, if more."""
        inversion, interval = self.inversion, self.limits.interval
        shift = -side * z_value(inversion.confidence_level) * self.drift
        moves = inversion.drift_moves(self.weights, self.position, shift)
        distance = np.nan_to_num(interval.above if side > 0 else -interval.below)
        places = inversion.shares, inversion.shares + distance[:, None] * self.trade
        return np.maximum(
            *(sum(((at * each).sum(1) ** 2 for each in moves), 0 * self.drift) for at in places)
        )

    def _difference_in_target(self, first: Numbers, second: Numbers) -> Limits:
        """Of the weighted sum's means. Groups that share clusters are paired."""
        target, level = self.inversion.target, self.inversion.confidence_level
        if target.unit is None:
            moments = self.inversion.in_target(self.weights)
            each, variance = moments.limits(level), moments.variance_of_mean
            interval = difference_interval(each.at(first), each.at(second))
            return Limits(interval, np.sqrt(variance[first] + variance[second]))
        table = unit_table(target.part, target.parts, target.unit, target.weight)
        bounds = self.weights.min(), self.weights.max()
        means = known_mean(table, target.weight, target.values @ self.weights[0], bounds, level)
        return means.difference(first, second)

    def covariance(self) -> FloatArray:
        return covariance_of([self])


def covariance_of(shares: list[ClassShare]) -> FloatArray:
    """Of several classes' shares in every group, class by class. Each group drifts by itself."""
    inversion = shares[0].inversion
    repeats = inversion.classes if len(inversion.matrix) > 1 else 1
    sums = [(each.weights, -np.repeat(each.weights, repeats, axis=0)) for each in shares]
    errors = np.concatenate([each.limits.standard_error for each in shares])
    of_drift = np.concatenate([each.drift_variance for each in shares])
    sampling = with_errors(inversion.covariance(sums), np.sqrt(np.maximum(errors**2 - of_drift, 0)))
    return sampling + np.diag(of_drift)


def furthest_kept(
    of_target: FloatArray,
    of_classes: FloatArray,
    moves: list[FloatArray],
    shares: FloatArray,
    direction: FloatArray,
    most: FloatArray,
) -> FloatArray:
    """The largest d, up to `most`, with d² ≤ t² + Σⱼ (pⱼ·mⱼ)² + Σ_moves (Σⱼ pⱼ·δⱼ)², where p = shares + d·direction.

    t and m are the margins `of_target` and `of_classes`, and each δ in `moves` shifts all the classes at once.
    The condition is a quadratic, a·d² − 2b·d − c ≤ 0.
    """
    a = 1 - ((direction * of_classes) ** 2).sum(-1)
    b = (shares * direction * of_classes**2).sum(-1)
    c = of_target**2 + ((shares * of_classes) ** 2).sum(-1)
    for move in moves:
        start, slope = (shares * move).sum(-1), (direction * move).sum(-1)
        a, b, c = a - slope**2, b + start * slope, c + start**2
    root = np.sqrt(np.maximum(b**2 + a * c, 0))
    crossing = np.where(b > 0, ratio(b + root, a, empty=np.inf), ratio(c, root - b, empty=0.0))
    return np.where(a * most**2 - 2 * b * most - c > 0, np.clip(crossing, 0, most), most)
