"""Tests for a change that may be repeated after every period.

At each look, the periods so far are split in two at many places. A split's statistic is the likelihood ratio for
"a weighted sum of shares is the same on both sides". Unlike a z score, it keeps its tail where errors are rare. The
level of each look shrinks, so that the chance of any false alarm stays within the level that was asked for.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, rel_entr

from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.engine.indexing import numbered, totals

_EARLY_LOOKS = 10
_INDEPENDENT_SPLITS = 5
"""The splits of one look, beside those of its neighbours, raise as many false alarms as so many independent tests.
benchmarks/over_time.py checks that on normal noise."""
_PRIOR_EVENTS = 2
_HALVINGS = 16


def level_spent(look: Numbers, confidence_level: float) -> FloatArray:
    """The chance of an error that each look may have, from look 1 on. Over all looks it sums to 1 − the level."""
    left = np.sqrt(_EARLY_LOOKS / (_EARLY_LOOKS + np.array([np.subtract(look, 1), look])))
    return np.asarray((1 - confidence_level) * (left[0] - left[1]))


def critical_value(look: Numbers, confidence_level: float) -> FloatArray:
    """The root of twice the log likelihood ratio, beyond which a split raises the alarm."""
    return np.asarray(-ndtri(level_spent(look, confidence_level) / (2 * _INDEPENDENT_SPLITS)))


def running_critical_value(size: FloatArray, confidence_level: float) -> FloatArray:
    """Robbins' normal mixture boundary for a running mean, in standard errors. It is least at a `size` near 10."""
    return np.asarray(np.sqrt((1 + 1 / size) * np.log((1 + size) / (1 - confidence_level) ** 2)))


def splits(periods: int) -> tuple[IntArray, IntArray]:
    """For every test, how many periods there are at its look, and how many of them lie before its split.

    The shorter side has 1, 2, 3, 4, 6, 8, 11 and so on.
    """
    lengths = np.unique(np.round(np.sqrt(2) ** np.arange(2 * np.log2(periods + 1)))).astype(np.int64)
    look, length = (each.ravel() for each in np.meshgrid(np.arange(1, periods + 1), lengths))
    early, late = 2 * length < look, 2 * length <= look
    return np.append(look[early], look[late]), np.append(length[early], (look - length)[late])


class Share(NamedTuple):
    """A share as so many hits among so many independent rows."""

    hits: FloatArray
    size: FloatArray

    def value(self, otherwise: Numbers = 0.5) -> FloatArray:
        return ratio(self.hits, self.size, empty=otherwise)


class Stream(NamedTuple):
    """Running totals of a weighted share, with an entry for each number of periods from 0 up."""

    hits: FloatArray
    weight: FloatArray
    unit: FloatArray
    """The weight of one effective row, by what is known at each look: the design effect times the mean weight."""

    @classmethod
    def of(
        cls,
        periods: int,
        period: IntArray,
        cluster: IntArray | None,
        rows: FloatArray,
        weight: FloatArray,
        y: FloatArray,
    ) -> "Stream":
        """From cells of so many `rows`, each with a weight and a value from 0 to 1."""

        def running(at: IntArray, values: FloatArray) -> FloatArray:
            return np.cumsum(totals(at + 1, values, periods + 1))

        hits, total = running(period, rows * weight * y), running(period, rows * weight)
        of_rows = ratio(running(period, rows * weight**2), total, empty=1.0)
        if cluster is not None:
            unit, (period, _) = numbered(period, cluster)
            hit, weight, rows = (
                totals(unit, rows * weight * y),
                totals(unit, rows * weight),
                np.ones(len(period)),
            )
        else:
            hit = weight * y
        share = ratio(hits, total, empty=0.0)
        yy, yw, ww = (running(period, rows * a * b) for a, b in ((hit, hit), (hit, weight), (weight, weight)))
        # Until errors have been seen, the rows of one cluster are taken to be all alike.
        prior = _PRIOR_EVENTS * of_rows
        squares = yy - 2 * share * yw + share**2 * ww + prior * ratio(ww, total, empty=1.0)
        return cls(hits, total, squares / (share * (1 - share) * total + prior))

    def between(self, start: Numbers, end: IntArray, look: IntArray) -> Share:
        """Of the periods after the first `start`, up to the first `end`."""
        size = np.maximum(self.weight[end] - self.weight[start], 0) / self.unit[look]
        return Share(np.clip((self.hits[end] - self.hits[start]) / self.unit[look], 0, size), size)


def evidence(gap: FloatArray, terms: Sequence[tuple[FloatArray, Share]]) -> FloatArray:
    """The root of twice the log likelihood ratio against Σ coefficient × share being less by `gap` than it looks.

    A share of no rows may be anything. The constrained maximum is found through its Lagrange multiplier λ.
    """
    if not len(gap):
        return gap
    coefficient = np.array([np.sign(gap) * each for each, _ in terms])
    size, seen = (
        np.array([share.size for _, share in terms]) + 1e-9,
        np.array([share.value() for _, share in terms]),
    )
    hits, gap = size * seen, abs(gap)

    def fitted(log_multiplier: FloatArray) -> FloatArray:
        """The root in [0, 1] of hits − size·p = λ·coefficient·p(1 − p)."""
        pull = np.exp(log_multiplier) * coefficient
        middle = pull + size
        root = np.sqrt(np.maximum(middle**2 - 4 * pull * hits, 0))
        upper = middle > 0
        return np.clip(
            np.where(upper, 2 * hits, middle - root) / np.where(upper, middle + root, 2 * pull), 0, 1
        )

    low, high = np.full(len(gap), -3.0), np.full(len(gap), 22.0)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        short = (coefficient * (seen - fitted(middle))).sum(0) < gap
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    p = fitted(low).clip(1e-15, 1 - 1e-15)
    loss = (size * (rel_entr(seen, p) + rel_entr(1 - seen, 1 - p))).sum(0)
    return np.asarray(
        np.sqrt(2 * np.maximum(loss + np.exp(low) * (gap - (coefficient * (seen - p)).sum(0)), 0))
    )


def alarms(gap: FloatArray, terms: Sequence[tuple[FloatArray, Share]], critical: FloatArray) -> FloatArray:
    """Each test's evidence over its critical value; 0 for those that are plainly far from it."""
    variance = sum(each**2 * share.value() * (1 - share.value()) / (share.size + 1) for each, share in terms)
    near = np.flatnonzero(gap**2 > variance * (critical / 5) ** 2)
    found = np.zeros(len(gap))
    found[near] = evidence(
        gap[near], [(each[near], Share(*(x[near] for x in share))) for each, share in terms]
    )
    return found / critical
