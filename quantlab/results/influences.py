"""A joint fit as influences: how far each independent unit (a row or a cluster) moves each value.

This is Taylor linearisation. The influences of a contrast are the contrast of the influences, so units that two
values share pair up by themselves. docs/methods.md explains how they become limits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import ndtr

from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.intervals import Interval, skewed_margins
from quantlab.results.joint import Limits, with_errors

_ARRAYS = (
    "values",
    "extra_variance",
    "unevenness",
    "rare_errors",
    "unidentified",
    "target_variance",
    "bounds",
)
_MATRICES = ("linearised", "adjusted", "unit_weights")


@dataclass(frozen=True)
class Units:
    """The independent units. Rows that are alike in every way share an entry."""

    copies: FloatArray
    stratum: IntArray
    """Each stratum has its own degrees of freedom."""
    fixed: bool
    """Whether the strata's sizes were fixed, so that units vary only around their own stratum's mean."""

    @cached_property
    def sizes(self) -> FloatArray:
        """How many units each stratum has."""
        return np.bincount(self.stratum, self.copies).astype(np.float64)

    @cached_property
    def by_stratum(self) -> sparse.csr_array:
        """Multiplying by this adds up the units of each stratum, copies included."""
        return sparse.csr_array((self.copies, (np.arange(len(self.copies)), self.stratum)))

    def products(self, influence: sparse.csr_array, by_stratum: FloatArray | float = 1.0) -> FloatArray:
        """Σ zᵢzⱼ over the units, for each pair of rows of `influence`, with a factor for each stratum."""
        factor = np.broadcast_to(by_stratum, self.sizes.shape)
        products = (influence.multiply(self.copies * factor[self.stratum]) @ influence.T).toarray()
        if self.fixed:
            totals = (influence @ self.by_stratum).toarray()
            products -= ratio(totals * factor, self.sizes * (self.sizes > 1), empty=0.0) @ totals.T
        return np.asarray(products)


@dataclass(frozen=True, kw_only=True)
class Influences:
    """Matrices have a row for each value and a column for each unit. Pairs of arrays are (below, above)."""

    values: FloatArray
    units: Units
    linearised: sparse.csr_array
    adjusted: sparse.csr_array
    """The same, divided by √(1 − leverage), since a unit hides part of its error by taking part in the fit."""
    unit_weights: sparse.csr_array
    """Each unit's part of the weight behind a value."""
    extra_variance: FloatArray
    """What a model expects beyond the variance that the units show."""
    unevenness: FloatArray
    """From 0 for independent rows of equal weight, whose sample moments can be trusted, to 1."""
    rare_errors: FloatArray
    """How far errors of a kind that the sample happens to lack could move a value."""
    unidentified: FloatArray
    """How far the rows that no label stands for could move it."""
    target_variance: FloatArray
    """The part of the variance that more labels would not remove."""
    bounds: FloatArray
    confidence_level: float
    are_differences: bool = False
    is_symmetric: bool = False
    """Whether the values are on a scale, such as the log odds, whose curvature already offsets their skew."""

    def power_sums(self, matrix: sparse.csr_array, power: int) -> FloatArray:
        """Σ zᵖᵒʷᵉʳ over the units, for each value (down) and stratum (across)."""
        units, shape = self.units, (len(self.values), len(self.units.sizes))
        value = np.arange(shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])
        place = value * shape[1] + units.stratum[matrix.indices]
        terms = units.copies[matrix.indices]
        for _ in range(power):  # NumPy's own power is slow beyond squares.
            terms *= matrix.data
        return np.bincount(place, terms, shape[0] * shape[1]).astype(np.float64).reshape(shape)

    def _stratum_variances(self, influence: sparse.csr_array) -> FloatArray:
        """Σ z² for each value and stratum; where the strata are fixed, Σ (z − z̄)²."""
        squares, sizes = self.power_sums(influence, 2), self.units.sizes
        if not self.units.fixed:
            return squares
        of_mean = ratio(self.power_sums(influence, 1) ** 2, sizes * (sizes > 1), empty=0.0)
        return np.maximum(squares - of_mean, 0)

    @cached_property
    def _adjusted_variances(self) -> FloatArray:
        return self._stratum_variances(self.adjusted)

    @cached_property
    def sample_variance(self) -> FloatArray:
        """The variance that the units themselves show."""
        return np.asarray(self._adjusted_variances.sum(-1))

    @property
    def variance(self) -> FloatArray:
        """What the interval goes by."""
        return self.sample_variance + self.extra_variance

    @property
    def _bessel(self) -> FloatArray:
        """n / (n − 1) for each stratum of n units."""
        sizes = self.units.sizes
        return np.where(sizes > 1.5, sizes / np.maximum(sizes - 1, 0.5), 1)

    @property
    def standard_error(self) -> FloatArray:
        """By linearisation, as survey software gives it."""
        variance = self._stratum_variances(self.linearised) @ self._bessel
        return np.where(np.isnan(self.values), np.nan, np.sqrt(variance))

    def covariance(self) -> FloatArray:
        return with_errors(self.units.products(self.linearised, self._bessel), self.standard_error)

    @cached_property
    def degrees_of_freedom(self) -> FloatArray:
        """Satterthwaite's, (Σ V)² / Σ V²/(n − 1) over the strata, with n counted as Kish counts it."""
        weights, squares = (self.power_sums(self.unit_weights, power) for power in (1, 2))
        in_stratum = np.maximum(ratio(weights**2, squares, empty=0.0) - 1, 1)
        return ratio(
            self.sample_variance**2, (self._adjusted_variances**2 / in_stratum).sum(-1), empty=np.inf
        )

    @cached_property
    def third_moments(self) -> tuple[FloatArray, FloatArray]:
        """Σ z³, for the lower limit and for the upper one.

        In an uneven sample, skew that rests on a unit or two is mostly noise. It may lengthen the interval of a
        share, whose rare heavy errors do lie to one side, but not shorten it. Nor does it move that of a difference.
        """
        if self.is_symmetric:
            return np.zeros(len(self.values)), np.zeros(len(self.values))
        third, its_variance = (self.power_sums(self.adjusted, power).sum(-1) for power in (3, 6))
        shrunk = third * np.maximum(1 - ratio(its_variance, third**2, empty=1.0), 0)
        if self.are_differences:
            return shrunk, shrunk
        shrunk = third + self.unevenness * (shrunk - third)
        return np.minimum(third, shrunk), np.maximum(third, shrunk)

    def interval(self, confidence_level: float) -> Interval:
        """Each value with its limits at any level."""
        # The share of rows that a sample can miss altogether grows with the logarithm of the tail.
        stretch = np.log((1 - confidence_level) / 2) / np.log((1 - self.confidence_level) / 2)
        below, above = self.unidentified + skewed_margins(
            self.variance,
            self.third_moments,
            self.degrees_of_freedom,
            self.rare_errors * stretch,
            confidence_level,
        )
        low, high = np.fmax(self.values - below, self.bounds[0]), np.fmin(self.values + above, self.bounds[1])
        return Interval(self.values, low, high)

    def p_values(self) -> FloatArray:
        """For each value, one less the confidence level at which its interval just reaches 0."""
        z = np.linspace(0.01, 8, 41)
        intervals = [self.interval(2 * ndtr(each) - 1) for each in z]
        margins = np.array([np.where(self.values > 0, each.below, each.above) for each in intervals]).T
        reached = [
            np.interp(abs(value), np.maximum.accumulate(own), z)
            for value, own in zip(self.values, margins, strict=True)
        ]
        return np.asarray(2 * ndtr(-np.array(reached)))

    @cached_property
    def limits(self) -> Limits:
        of_target = np.fmin(ratio(self.target_variance, self.variance, empty=0.0), 1)
        return Limits(self.interval(self.confidence_level), self.standard_error, 1 - of_target)

    def combined(self, weights: ArrayLike | sparse.csr_array) -> "Influences":
        """The weighted sums of the values: one for each row of `weights`.

        For a smooth function of the values, give its slopes, and replace `values` and `bounds` in the result.
        """
        matrix = sparse.csr_array(weights, dtype=np.float64)
        # Older SciPy shares the positions between a matrix and its maximum, and the next lines change them.
        up, down = matrix.copy().maximum(0), (-matrix).maximum(0)
        up.eliminate_zeros()
        down.eliminate_zeros()

        def largest(with_sign: FloatArray, against: FloatArray) -> FloatArray:
            return np.ravel((up.multiply(with_sign) + down.multiply(against)).max(axis=1).toarray())

        below, above = self.unidentified
        lowest, highest = self.bounds
        return replace(
            self,
            values=matrix @ self.values,
            linearised=matrix @ self.linearised,
            adjusted=matrix @ self.adjusted,
            unit_weights=abs(matrix) @ self.unit_weights,
            # Variance that no unit shows cannot cancel between two values.
            extra_variance=matrix.power(2) @ self.extra_variance,
            unevenness=np.minimum((up + down).sign() @ self.unevenness, 1),
            rare_errors=np.array([largest(*self.rare_errors), largest(*self.rare_errors[::-1])]),
            unidentified=np.array([up @ below + down @ above, up @ above + down @ below]),
            target_variance=matrix.power(2) @ self.target_variance,
            bounds=np.array([up @ lowest - down @ highest, up @ highest - down @ lowest]),
        )

    def contrasts(self, first: ArrayLike, second: ArrayLike) -> "Influences":
        """For each pair of positions, the first value less the second."""
        each = sparse.eye_array(len(self.values), format="csr")
        pairs = each[np.atleast_1d(first)] - each[np.atleast_1d(second)]
        return replace(self.combined(pairs), are_differences=True)

    def difference(self, first: Numbers, second: Numbers) -> Limits:
        found = self.contrasts(first, second).limits
        return found if np.ndim(first) else found.at(0)


def stacked(fits: Sequence[Influences]) -> Influences:
    """The values of several fits to one sample, one after the other."""
    joined: dict[str, Any] = {name: np.hstack([getattr(fit, name) for fit in fits]) for name in _ARRAYS}
    joined |= {name: sparse.vstack([getattr(fit, name) for fit in fits], format="csr") for name in _MATRICES}
    return replace(fits[0], **joined)
