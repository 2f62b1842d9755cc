"""The target as entities, and the few distinct patterns of counts that the fits run on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaln

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, checked_number, position
from quantlab.counts import UNLABELLED, Tally
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.study import Study

MAX_AT_LEAST = 100
MAX_ROWS = 1e9
"""In one entity."""


@dataclass(frozen=True)
class Patterns:
    """The distinct combinations of counts. `flagged` and `unflagged` are the rows that have no label."""

    flagged: FloatArray
    unflagged: FloatArray
    positives: FloatArray
    negatives: FloatArray
    count: FloatArray
    """How many entities have each pattern."""
    of_entity: IntArray

    @classmethod
    def of(cls, *columns: FloatArray, count: FloatArray | None = None) -> "Patterns":
        """From the first four fields, with one entry for an entity, or for `count` of them."""
        codes = np.zeros(len(columns[0]), dtype=np.int64)
        for column in filter(np.any, columns):
            codes = pd.factorize(codes * int(column.max() + 1) + column.astype(np.int64), sort=True)[0]
        example = np.empty(codes.max() + 1, dtype=np.int64)
        example[codes] = np.arange(len(codes))
        flagged, unflagged, positives, negatives = (column[example] for column in columns)
        return cls(
            flagged, unflagged, positives, negatives, np.bincount(codes, count).astype(np.float64), codes
        )

    def chance(self, ppv: FloatArray, npv: FloatArray, at_least: int) -> FloatArray:
        """Each pattern's chance, along a new last axis, of `at_least` positives among independent rows.

        For one positive and no labels that is 1 − (1 − PPV)^K · NPV^(N − K).
        """
        needed = at_least - self.positives
        few_missed = _binomial(np.zeros_like(needed), self.unflagged, 1 - npv)
        chance = 1 - few_missed * _binomial(needed - 1, self.flagged, ppv)
        for missed in range(1, at_least):
            few_missed += _binomial(np.full_like(needed, missed), self.unflagged, 1 - npv)
            chance -= few_missed * _binomial(needed - 1 - missed, self.flagged, ppv)
        chance *= self.flagged + self.unflagged >= needed
        return np.maximum(chance, 0, out=chance)


def logs(rate: FloatArray) -> FloatArray:
    """log(rate) and log(1 − rate) along a new last axis, kept finite."""
    return np.log(np.maximum(np.asarray(rate)[..., None] * [1, -1] + [0, 1], 1e-100))


def _binomial(hits: FloatArray, rows: FloatArray, rate: FloatArray) -> FloatArray:
    ways = gammaln(rows + 1) - gammaln(hits + 1) - gammaln(rows - hits + 1)
    terms = logs(rate) @ np.array([hits, rows - hits])
    terms += ways
    return np.exp(terms, out=terms)


@dataclass(frozen=True, kw_only=True, eq=False)
class Entities:
    """The question: how many of these entities have `at_least` positive rows? Arrays have one entry each."""

    names: pd.Index
    total: FloatArray
    flagged: FloatArray
    positives: FloatArray
    """Rows that are known to be positive, from labels within the target; `negatives` likewise."""
    negatives: FloatArray
    labelled_flagged: FloatArray
    count: FloatArray
    """How many entities each entry stands for. It is 1 unless they are too many to list."""
    at_least: int
    universe: int
    """The denominator: these entities, and any others that have no rows."""

    @property
    def raw(self) -> float:
        """The share that the classifier flags."""
        return float(self.count @ (self.flagged >= self.at_least) / self.universe)

    @cached_property
    def longest(self) -> float:
        return float(self.total.max())

    @cached_property
    def patterns(self) -> Patterns:
        """The patterns of verdicts and known labels."""
        flagged = self.flagged - self.labelled_flagged
        unflagged = self.total - self.positives - self.negatives - flagged
        return Patterns.of(flagged, unflagged, self.positives, self.negatives, count=self.count)

    @cached_property
    def pairs(self) -> Patterns:
        """The patterns of verdicts alone: the distinct (N, K)."""
        none = np.zeros_like(self.total)
        if self.positives.any() or self.negatives.any():
            return Patterns.of(self.flagged, self.total - self.flagged, none, none, count=self.count)
        return self.patterns

    def share(self, value: float, low: float, high: float) -> Interval:
        """A number of positive entities as a share, with limits on whole entities and within the possible."""
        certain, possible = (self.positives >= self.at_least), (self.total - self.negatives >= self.at_least)
        low, high = np.floor(np.fmin(low, value) + 1e-9), np.ceil(np.fmax(high, value) - 1e-9)
        value, low, high = (
            np.clip([value, low, high], self.count @ certain, self.count @ possible) / self.universe
        )
        return Interval(value, np.fmin(low, value), np.fmax(high, value))


def target_entities(evidence: Study, at_least: int, universe: int | None) -> Entities:
    """The entities of a grouped tally, or of counts with one entry each."""
    target, counts = evidence.target, evidence.counts
    if np.ndim(counts.total) != 1:
        raise InputError(
            "A rollup needs counts for each entity: Counts of one-dimensional arrays, or a tally with groups."
        )
    for name, column in (("total", counts.total), ("flagged", counts.flagged)):
        if (bad := (column % 1 != 0) | (column > MAX_ROWS)).any():
            raise InputError(
                f"An entity's {name} must be a whole number up to {MAX_ROWS:,.0f}, but is "
                f"{column[bad][0]:g}{position(bad)}."
            )
    size = int(counts.entities.sum())
    universe = size if universe is None else whole_number("universe", universe, high=1e15)
    if universe < size:
        raise InputError(
            f"universe is {universe:,}, but the target holds {words.number(size)} entities. It counts all "
            "entities, with or without rows."
        )
    known = np.zeros((3, len(counts.total)))
    if isinstance(target, Tally) and evidence.labels_known:
        flagged = (target.label != UNLABELLED) & target.is_flagged(evidence.cut)
        known[:] = [
            target.add_up(target.count * x, "group") for x in (target.label == 1, target.label == 0, flagged)
        ]
    return Entities(
        names=target.groups if isinstance(target, Tally) else pd.RangeIndex(1, len(counts.total) + 1),
        total=counts.total,
        flagged=counts.flagged,
        positives=known[0],
        negatives=known[1],
        labelled_flagged=known[2],
        count=counts.entities,
        at_least=whole_number("at_least", at_least, high=MAX_AT_LEAST),
        universe=universe,
    )


def true_entity_share(truth: Tally, entities: Entities) -> float:
    """The answer itself, from a target whose rows all have labels."""
    return float((truth.matrix(by="group").positives >= entities.at_least).sum() / entities.universe)


def whole_number(name: str, value: int, *, high: float) -> int:
    """`value`, checked to be 1, 2, 3 and so on."""
    number = checked_number(name, value, low=1, high=high)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {number:g}.")
    return int(number)
