"""Intervals for all pairs that hold at once, and the ranks that they allow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from quantlab.arrays import FloatArray, IntArray
from quantlab.intervals import Interval
from quantlab.results.joint import Joint
from quantlab.results.pairs import for_many_pairs

DRAWS = 20_000
_IN_THE_TAIL = 200
"""With fewer draws beyond the quantile than this, Šidák's level is used."""


@dataclass(frozen=True)
class Pairs:
    """Every pair's difference, in the order of `pair_positions`."""

    alone: Interval
    """As `difference` gives it."""
    together: Interval
    """Wider, so that all of them hold at once."""
    level: float
    """The level that each of `together` has by itself."""


def pair_positions(size: int) -> tuple[IntArray, IntArray]:
    """The first and the second member of each pair."""
    first, second = np.triu_indices(size, 1)
    return first, second


def compare_pairs(
    joint: Joint, refit: Callable[[float], Joint], bounds: tuple[float, float], confidence_level: float
) -> Pairs:
    """The differences between a fit's values. `refit` gives the same fit at another confidence level."""
    size, span = len(joint.limits.interval.value), bounds[1] - bounds[0]
    alone = wider = for_many_pairs(joint).difference(*pair_positions(size))
    level = level_for_each(np.asarray(alone.standard_error) ** 2, size, confidence_level)
    if level > confidence_level:
        wider = for_many_pairs(refit(level)).difference(*pair_positions(size))
    both = alone.interval, alone.interval.spanning(wider.interval)
    return Pairs(Interval(*np.clip(both[0], -span, span)), Interval(*np.clip(both[1], -span, span)), level)


def level_for_each(variances: FloatArray, size: int, confidence_level: float) -> float:
    """The level at which each pair's interval must be taken for all of them to hold together.

    It is that of the largest standardised difference, among normal values whose differences have these
    `variances`. Šidák's level, which holds whatever they are, is the most that it can be.

    >>> from quantlab.intervals import z_value
    >>> round(z_value(level_for_each(np.full(10, 2.0), 5, 0.95)), 1)  # Tukey's 3.858, over √2
    2.7
    """
    squares = np.zeros((size, size))
    squares[pair_positions(size)] = variances
    known = np.isfinite(squares := squares + squares.T)
    kept = (known.sum(0) > 1).nonzero()[0]
    most = float(confidence_level ** (2 / max(len(kept) * (len(kept) - 1), 2)))
    if len(kept) < 3 or not known[np.ix_(kept, kept)].all() or DRAWS * (1 - confidence_level) < _IN_THE_TAIL:
        return most
    squares = squares[np.ix_(kept, kept)]
    # The differences' variances fix their covariances too, as distances fix the angles between points.
    roots, axes = np.linalg.eigh((squares[:1] + squares[:, :1] - squares) / 2)
    points = axes * np.sqrt(np.maximum(roots, 0))
    draws = points @ np.random.default_rng(0).standard_normal((len(kept), DRAWS))
    largest, least = np.zeros(DRAWS), max(1e-6 * abs(points).max(), 1e-150)
    for at in range(len(kept) - 1):
        errors = np.maximum(np.linalg.norm(points[at + 1 :] - points[at], axis=1), least)
        largest = np.maximum(largest, (abs(draws[at + 1 :] - draws[at]) / errors[:, None]).max(0))
    return float(np.clip(2 * ndtr(np.quantile(largest, confidence_level)) - 1, confidence_level, most))


def rank_limits(together: Interval, size: int) -> tuple[IntArray, IntArray]:
    """Each value's best and worst rank: it stands below all that are surely above it, and the reverse."""
    first, second = pair_positions(size)
    ahead = np.zeros((size, size), dtype=bool)
    ahead[first, second], ahead[second, first] = together.low > 0, together.high < 0
    return 1 + ahead.sum(0), size - ahead.sum(1)
