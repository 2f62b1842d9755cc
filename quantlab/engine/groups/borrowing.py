"""A value for a group with no labels, on the assumption that the classifier errs on it as on the others.

Its raw value is moved along the classifier's usual response to the truth, and by the other groups' mean
offset from that line. How far their offsets differ says how far its own may lie from theirs.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Code, Diagnostic
from quantlab.diagnostics.groups import GroupCode
from quantlab.engine.direct.means import mean_fit
from quantlab.engine.direct.predictions import Predicted
from quantlab.engine.direct.sample import Sample, sample_of
from quantlab.intervals import Interval, share_interval, t_value, z_value
from quantlab.results.influences import Influences, stacked
from quantlab.results.joint import Fit, Limits
from quantlab.results.pairs import every_pair, pair_positions
from quantlab.study import Study

METHOD = "own-labels-first"
MOST_GROUPS = 300
"""Each borrower holds the influences of all the lenders, so more groups than this do not borrow."""
_ASSUMPTION = (
    " The classifier's errors on a group with no labels differ from those on the others no more than theirs "
    "differ from each other."
)


@dataclass(frozen=True, kw_only=True)
class Borrowed:
    """A joint fit in which some values borrow. The arrays hold one entry a value."""

    noise: Influences
    """What the rows and the labels leave in doubt, if the borrowed offset and slope were right."""
    borrowers: FloatArray
    """How many offsets of borrowing groups a value holds."""
    net: FloatArray
    """The same, with those that are subtracted counting against the rest."""
    reach: FloatArray
    """How far the raw value lies from the lenders' mean: the distance over which the slope is trusted."""
    lenders: int
    spread: float
    """The standard deviation of the lenders' offsets. It is infinite if there is only one."""
    slope: float
    """How much the classifier's output rises with the label."""
    slope_error: float

    @property
    def offset_variance(self) -> FloatArray:
        """Of a new group's offset around the lenders' mean, as in a prediction interval."""
        return np.where(self.borrowers > 0, self.spread**2, 0) * (self.borrowers + self.net**2 / self.lenders)

    @property
    def variance(self) -> FloatArray:
        of_slope = (self.reach * self.slope_error / self.slope**2) ** 2
        return self.noise.variance + self.offset_variance + of_slope

    def interval(self, confidence_level: float) -> Interval:
        """Each value with its limits at any level."""
        own, least = (
            self.noise.interval(confidence_level),
            self.slope - z_value(confidence_level) * self.slope_error,
        )
        of_slope = abs(self.reach) * (1 / max(least, 1e-9 * self.slope) - 1 / self.slope)
        more = np.hypot(t_value(self.lenders - 1, confidence_level) * np.sqrt(self.offset_variance), of_slope)
        low = np.where(
            more > 0, np.fmax(own.value - np.hypot(own.below, more), self.noise.bounds[0]), own.low
        )
        high = np.where(
            more > 0, np.fmin(own.value + np.hypot(own.above, more), self.noise.bounds[1]), own.high
        )
        return Interval(own.value, low, high)

    @cached_property
    def limits(self) -> Limits:
        error = np.sqrt(self.noise.standard_error**2 + self.variance - self.noise.variance)
        return Limits(self.interval(self.noise.confidence_level), np.where(np.isinf(error), np.nan, error))

    def _paired(self, noise: Influences, first: ArrayLike, second: ArrayLike) -> "Borrowed":
        first, second = np.atleast_1d(first, second)
        return replace(
            self,
            noise=noise,
            borrowers=self.borrowers[first] + self.borrowers[second],
            net=self.net[first] - self.net[second],
            reach=self.reach[first] - self.reach[second],
        )

    def every_pair(self) -> "Borrowed":
        """The contrasts between all pairs of values."""
        return self._paired(every_pair(self.noise), *pair_positions(len(self.net)))

    def difference(self, first: int, second: int) -> Limits:
        found = self._paired(self.noise.contrasts(first, second), first, second).limits
        return Limits(Interval(*(part[0] for part in found.interval)), found.standard_error[0])


def with_borrowing(fit: Fit, study: Study) -> Fit:
    """A direct fit by group, with a value for each group that has no labels.

    The fit stays as it is unless the labels show that the classifier's output rises with the truth.
    """
    own = fit.joint
    if not isinstance(own, Influences) or len(own.values) > MOST_GROUPS or not np.isnan(own.values).any():
        return fit
    sample = sample_of(study)
    output = sample.score if study.outcome == "rating" else sample.verdict.astype(np.float64)
    given = sample.verdict > 0 if study.outcome == "rating" else np.ones(len(output), dtype=bool)
    raw = _raw(sample, output, given, study)
    lends = (sample.labelled_units > 1.5) & ~np.isnan(raw.values)
    borrows = np.isnan(own.values) & ~np.isnan(raw.values)
    slope, slope_error = _response(sample, output, given & lends[sample.domain])
    if not (borrows.any() and slope > z_value(study.confidence_level) * slope_error):
        return fit

    each, mean = np.eye(len(lends)), lends / lends.sum()
    weights = np.where(
        borrows[:, None], np.hstack([0 * each + mean, (each - mean) / slope]), np.hstack([each, 0 * each])
    )
    noise = stacked([own, raw]).combined(weights)
    offsets = (own.values - raw.values / slope)[lends]
    joint = Borrowed(
        noise=replace(noise, values=np.clip(noise.values, *study.bounds), bounds=own.bounds),
        borrowers=borrows.astype(np.float64),
        net=borrows.astype(np.float64),
        reach=np.where(borrows, raw.values - raw.values[lends].mean(), 0.0),
        lenders=len(offsets),
        spread=float(offsets.std(ddof=1)) if len(offsets) > 1 else np.inf,
        slope=slope,
        slope_error=slope_error,
    )
    said = _diagnostics(fit, sample, borrows, np.isnan(noise.values), len(offsets))
    return Fit(joint, METHOD, fit.assumption + _ASSUMPTION, said)


def _raw(s: Sample, output: FloatArray, given: np.ndarray, study: Study) -> Influences:
    """Each group's mean output, on the same units as its value."""
    means = ratio(s.by_domain(s.mass * given * output), s.by_domain(s.mass * given))
    output = np.where(given, output, np.nan_to_num(means)[s.domain])
    ends = output.min(), output.max()
    fit = mean_fit(s, output, Predicted(output, output, spread=0 * output), ends, study.confidence_level)
    unseen = share_interval(0, s.by_domain(s.rows), study.confidence_level).high * (not s.of_rows)
    return replace(
        fit,
        values=means,
        floor=0 * fit.floor,
        unknown=0 * fit.unknown,
        unseen=np.nan_to_num(unseen * np.array([means - ends[0], ends[1] - means])),
    )


def _response(s: Sample, output: FloatArray, used: np.ndarray) -> tuple[float, float]:
    """The slope of the output on the label within groups, and its standard error. For verdicts it is α − β."""
    weight = s.weight * used
    size = s.by_domain(s.labels * weight)
    x, y = (
        v - ratio(s.by_domain(s.labels * weight * v), size, empty=0.0)[s.domain] for v in (s.label, output)
    )
    squares = (s.labels * weight) @ x**2
    if squares <= 1e-12 * size.sum():
        return 0.0, np.inf
    slope = (s.labels * weight) @ (x * y) / squares
    pulls = np.bincount(s.unit, s.per_unit * (s.labels > 0) * weight * x * (y - slope * x))
    # One more row that goes against the slope, so that no observed error does not mean no doubt.
    unseen = slope / (s.labels @ used)
    return float(slope), float(np.hypot(np.sqrt(s.units.copies @ pulls**2) / squares, 2 * unseen))


def _diagnostics(
    fit: Fit, s: Sample, borrows: np.ndarray, left: np.ndarray, lenders: int
) -> tuple[Diagnostic, ...]:
    details = {"groups": words.listed(s.names[borrows]), "lenders": words.rows(lenders, "labelled group")}
    said = [Diagnostic(GroupCode.BORROWS if lenders > 1 else GroupCode.BORROWS_FROM_ONE, details)]
    for each in fit.diagnostics:
        if each.code is not Code.GROUP_WITHOUT_LABELS:
            said.append(each)
        elif left.any():
            said.append(each.about(groups=words.listed(s.names[left])))
    return tuple(said)
