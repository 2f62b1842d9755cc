"""Lay a tally's scores along an axis from 0 to 1, so that both classes and every threshold can be seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from quantlab.arrays import FloatArray
from quantlab.counts import Tally

BARS = 50
FEW_LEVELS = 20
CROWDED = 0.6
"""When a tenth of the axis holds more than this share of a class, a stretched axis is tried."""

_ROUND = np.array([sign * 10.0**power for power in range(-12, 10) for sign in (1, -1)])


@dataclass(frozen=True)
class ScoreAxis:
    """Equally wide bars, and where the thresholds fall among them."""

    title: str
    positives: FloatArray
    """Each bar's share of the truly positive rows."""
    negatives: FloatArray
    thresholds: FloatArray
    """The position of each of the tally's thresholds."""
    ticks: list[tuple[float, float]]
    """Positions with their scores, the most telling first. Those that would overlap may be left out."""

    @property
    def crowding(self) -> float:
        """The largest share of a class within a tenth of the axis."""
        window = np.ones(BARS // 10)
        return float(max(np.convolve(bars, window).max() for bars in (self.positives, self.negatives)))


def score_axis(rows: Tally) -> ScoreAxis:
    """The axis for labelled rows with scores, of both classes."""
    rows = rows.with_output
    assert rows.cuts is not None
    levels, level = np.unique(rows.level, return_inverse=True)
    counts = np.array([np.bincount(level, rows.count * (rows.label == label)) for label in (1, 0)])
    shares = counts / counts.sum(axis=1, keepdims=True)
    scores = np.bincount(level, rows.score_sum) / counts.sum(axis=0)
    if len(levels) <= FEW_LEVELS:
        slots = np.arange(len(levels)) / len(levels)
        ticks = list(zip(slots + 0.5 / len(levels), scores, strict=True))
        return ScoreAxis("Score (one bar each)", shares[0], shares[1], slots[1:], ticks)

    cuts = np.concatenate([[min(scores[0], rows.cuts[0])], rows.cuts, [max(scores[-1], rows.cuts[-1])]])
    ends = np.column_stack([cuts[levels], cuts[levels + 1]]).ravel()
    if rows.has_probabilities:
        ends = ends.clip(0, 1)

    def laid_out(title: str, scale: Callable[[FloatArray], FloatArray], marks: FloatArray) -> ScoreAxis:
        low, high = scale(ends[[0, -1]])

        def position(values: FloatArray) -> FloatArray:
            return (scale(values) - low) / (high - low)

        # Each level's rows are spread evenly between its two cuts.
        below = np.repeat(np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0))), 2, axis=1)[:, 1:-1]
        edges = np.linspace(0, 1, BARS + 1)[1:-1]
        bars = [np.diff(np.interp(edges, position(ends), each), prepend=0, append=1) for each in below]
        marks = marks[(marks >= ends[0]) & (marks <= ends[-1])]
        ticks = list(zip(position(marks), marks, strict=True))
        return ScoreAxis(title, bars[0].clip(0), bars[1].clip(0), position(rows.thresholds), ticks)

    even = laid_out("Score", np.asarray, _even_marks(ends[0], ends[-1]))
    if even.crowding <= CROWDED:
        return even
    if rows.has_probabilities:
        margin = np.minimum(scores, 1 - scores)
        least = max(margin[margin > 0].min() / 2, 1e-13)
        small = _ROUND[(least <= _ROUND) & (_ROUND < 1)][::-1]
        marks = np.concatenate([[0.5], small, 1 - small])
        stretched = laid_out("Score (logit scale)", lambda x: logit(x.clip(least, 1 - least)), marks)
    else:
        unit = np.quantile(abs(scores[scores != 0]), 0.05)
        marks = np.append(0, _ROUND[abs(_ROUND) >= unit])
        stretched = laid_out("Score (log-like scale)", lambda x: np.arcsinh(x / unit), marks)
    return stretched if stretched.crowding < even.crowding else even


def _even_marks(low: float, high: float) -> FloatArray:
    steps = np.outer(_ROUND[::2], [1, 2, 5]).ravel()
    step = steps[min(int(np.searchsorted(steps, (high - low) / 10)), len(steps) - 1)]
    if (high - low) / step > 10:
        return np.array([low, high])
    return np.round(step * np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1), 12) + 0.0
