"""The few distinct patterns of counts among many entities, and each pattern's chance of being positive."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln

from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import UNLABELLED


@dataclass(frozen=True)
class Patterns:
    """`rows[pattern, label, level]` counts rows, as in `Entities`."""

    rows: FloatArray
    count: FloatArray
    """How many entities have each pattern."""
    of_entity: IntArray

    @classmethod
    def of(cls, rows: FloatArray, count: FloatArray) -> "Patterns":
        """From one entry for `count` entities."""
        codes = np.zeros(len(rows), dtype=np.int64)
        for column in filter(np.any, rows.reshape(len(rows), -1).T):
            values, distinct = pd.factorize(column, sort=True)
            codes = pd.factorize(codes * len(distinct) + values, sort=True)[0]
        example = np.empty(codes.max() + 1, dtype=np.int64)
        example[codes] = np.arange(len(codes))
        return cls(rows[example], np.bincount(codes, count).astype(np.float64), codes)

    def thinned(self, most: int) -> tuple[FloatArray, FloatArray, float]:
        """The rows and counts of at most `most` patterns, and how many entities a rare one now stands for.

        The commonest half stay as they are, and the rest are a systematic sample.
        """
        count, step = self.count.copy(), 1.0
        if len(count) > most:
            rare = np.sort(np.argsort(-count, kind="stable")[most // 2 :])
            step = count[rare].sum() / (most // 2)
            count[rare] = step * np.diff(np.round(count[rare].cumsum() / step), prepend=0)
        return self.rows[count > 0], count[count > 0], step


def chance_of_enough(patterns: FloatArray, predictive: FloatArray, at_least: int) -> FloatArray:
    """Each pattern's chance of `at_least` positives among independent rows, along the last axis.

    `predictive[..., level]` is the chance that a row is positive, from level 1 on. For one positive, two
    verdicts and no labels this is 1 − (1 − PPV)^K · NPV^(N − K).
    """
    rows, needed = patterns[:, UNLABELLED, 1:].T, at_least - patterns[:, 1].sum(-1)
    if at_least == 1:
        return np.where(needed > 0, np.abs(np.expm1(logs(predictive)[..., 1] @ rows)), 1.0)
    # short[j] is the chance that the levels so far hold exactly `needed` − 1 − j positives.
    short = np.stack([_binomial(needed - 1 - j, rows[0], predictive[..., 0]) for j in range(at_least)])
    for level in range(1, len(rows)):
        before, short = short, np.zeros_like(short)
        for hits in range(int(min(at_least - 1, rows[level].max())) + 1):
            short[: at_least - hits] += before[hits:] * _binomial(hits, rows[level], predictive[..., level])
    return np.maximum(1 - short.sum(0), 0) * (rows.sum(0) >= needed)


def logs(rate: FloatArray) -> FloatArray:
    """log(rate) and log(1 − rate) along a new last axis, kept finite."""
    return np.log(np.maximum(np.asarray(rate)[..., None] * [1, -1] + [0, 1], 1e-100))


def _binomial(hits: FloatArray | int, rows: FloatArray, rate: FloatArray) -> FloatArray:
    possible = (hits >= 0) & (hits <= rows)
    hits = np.clip(hits, 0, rows)
    ways = gammaln(rows + 1) - gammaln(hits + 1) - gammaln(rows - hits + 1)
    return np.asarray(np.exp(logs(rate) @ np.array([hits, rows - hits]) + ways) * possible)
