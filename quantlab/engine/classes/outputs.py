"""The classifier's output as one number for each class, whose means a tally gives exactly.

A verdict is 1 for the predicted class and 0 for the others. Probabilities are first tilted toward the mix of
classes that matters for the target, since the chances under that mix tell the classes apart with least noise.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.counts.grid import CONFIDENCE_STEPS
from quantlab.intervals import Interval, mean_interval

_LEAST_CHANCE = 1e-6
_TILTS = 50


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Cells of rows, each in one part: a true class, or a group of the target."""

    values: FloatArray
    """A row for each cell, which sums to 1."""
    part: IntArray
    share: FloatArray
    """Each cell's share of the weight in its part."""
    sizes: FloatArray
    """How many rows of equal weight each part amounts to."""
    scatter: "Scatter | None" = None

    def mean(self, values: FloatArray) -> FloatArray:
        """For each part, the mean of each column of `values`."""
        cells = np.arange(len(self.part))
        adding = sparse.csr_array((self.share, (self.part, cells)), shape=(len(self.sizes), len(cells)))
        return np.asarray(adding @ values)

    @property
    def means(self) -> FloatArray:
        return self.mean(self.values)

    def moments(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The mean and variance in each part (down) of each weighted sum of the outputs (across)."""
        sums = self.values @ weights
        within = 0.0 if self.scatter is None else self.scatter.variance(weights)
        mean = self.mean(sums)
        return mean, self.mean((sums - mean[self.part]) ** 2 + within)

    def limits(self, weights: FloatArray, effect: FloatArray | float, level: float) -> Interval:
        """The same means with their limits. `effect` is how many rows are worth one independent row."""
        mean, variance = self.moments(weights)
        return bounded_mean(
            mean, variance, self.sizes[:, None] / effect, weights.min(0), weights.max(0), level
        )


def bounded_mean(
    mean: FloatArray,
    variance: FloatArray,
    size: FloatArray,
    least: FloatArray,
    most: FloatArray,
    level: float,
) -> Interval:
    """Limits for the mean of `size` values between `least` and `most`."""
    span = most - least
    unit = np.clip(ratio(mean - least, span, empty=0.0), 0, 1)
    square = np.minimum(unit**2 + ratio(variance, span**2, empty=0.0), unit)
    found = mean_interval(unit * size, square * size, size, level)
    return Interval(mean, mean - span * (unit - found.low), mean + span * (found.high - unit))


@dataclass(frozen=True, kw_only=True)
class Scatter:
    """How the probabilities differ within a cell, of which a tally keeps only the mean.

    The highest is known to a twentieth. The rest varies most if each row gives all of it to one class, and
    `extent` is the part of that variance which the cells show.
    """

    rest: FloatArray
    """Each cell's mean probabilities, with 0 for the highest."""
    slope: FloatArray
    """How far each probability moves its own output."""
    centre: FloatArray
    """The outputs around which the tilt was made linear."""
    extent: float

    def variance(self, weights: FloatArray) -> FloatArray:
        """Of each weighted sum of the outputs, in each cell."""
        centre, first, second = self.centre @ weights, self.rest * self.slope, self.rest * self.slope**2
        mean = first @ weights - first.sum(1, keepdims=True) * centre
        square = (
            second @ weights**2 - 2 * centre * (second @ weights) + second.sum(1, keepdims=True) * centre**2
        )
        return np.asarray(self.extent * np.maximum(self.rest.sum(1, keepdims=True) * square - mean**2, 0))


def in_parts(values: FloatArray, part: IntArray, parts: int, mass: FloatArray, square: FloatArray) -> Outputs:
    """Cells with the sums of their rows' weights and squared weights."""
    first, second = (np.bincount(part, each, parts) for each in (mass, square))
    return Outputs(
        values=values,
        part=part,
        share=ratio(mass, first[part], empty=0.0),
        sizes=ratio(first**2, second, empty=0.0),
    )


def mean_chances(rows: Tally) -> FloatArray:
    """Each cell's mean probabilities, scaled to sum to 1."""
    assert rows.class_scores is not None
    chances = rows.class_scores / rows.count[:, None] + _LEAST_CHANCE
    return np.asarray(chances / chances.sum(1, keepdims=True))


def tilt_toward(chances: FloatArray, shares: FloatArray, mix: FloatArray) -> FloatArray:
    """The factor on each class's probability at which cells with these `shares` have the mean `mix`."""
    tilt = np.ones_like(mix)
    for _ in range(_TILTS):
        tilt = mix / ((shares / (chances @ tilt)) @ chances)
    return tilt


def tilted(sides: tuple[Outputs, Outputs], rows: tuple[Tally, Tally], tilt: FloatArray) -> list[Outputs]:
    """The labelled rows' and the target's probabilities, multiplied by `tilt` and scaled to sum to 1.

    That is no linear function, and only means are known. So it is made linear within each step of confidence,
    around a point that both sides share: they then get the same function of a row, whatever the tilt.
    """
    steps = [each.level * (CONFIDENCE_STEPS + 1) + np.asarray(each.confidence) for each in rows]
    every = in_parts(
        np.vstack([side.values for side in sides]),
        np.concatenate(steps),
        max(map(np.max, steps)) + 1,
        *[np.concatenate([each.count for each in rows])] * 2,
    )
    anchors, found = every.means, []
    rests = [
        side.values * (np.arange(len(tilt)) != each.level[:, None])
        for side, each in zip(sides, rows, strict=True)
    ]
    extent = _extent(rests[0], anchors[steps[0]], rows[0].count, every.sizes[steps[0]])
    for side, step, rest in zip(sides, steps, rests, strict=True):
        slope = tilt / (anchors[step] @ tilt)[:, None]
        centre, moved = anchors[step] * slope, side.values * slope
        values = centre + moved - centre * moved.sum(1, keepdims=True)
        scatter = Scatter(rest=rest, slope=slope, centre=centre, extent=extent)
        found.append(replace(side, values=values, scatter=scatter))
    return found


def _extent(rest: FloatArray, anchor: FloatArray, count: FloatArray, in_step: FloatArray) -> float:
    """From how far the labelled cells' means lie from their steps'. Real differences only make it larger."""
    anchor = anchor * (rest > 0)
    most = anchor.sum(1) ** 2 - (anchor**2).sum(1)
    expected = most @ (1 / np.maximum(count, 1) - 1 / np.maximum(in_step, 1))
    return float(np.clip(ratio(((rest - anchor) ** 2).sum(), max(expected, 0), empty=1.0), 0, 1))
