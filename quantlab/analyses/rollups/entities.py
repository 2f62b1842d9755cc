"""The two sides of a rollup as entities: each one's rows, counted by label and by the classifier's output."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.analyses.rollups.patterns import Patterns
from quantlab.arrays import FloatArray, IntArray, checked_number, position
from quantlab.counts import NO_OUTPUT, UNLABELLED, UNSURE, Counts, Tally, as_tally
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.study import Study

MAX_AT_LEAST = 100
MAX_ROWS = 1e9
"""In one entity."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Entities:
    """The question: how many of these entities have `at_least` positive rows?

    `rows[entity, label, level]` counts the target's rows, where `label` is 0, 1, `UNSURE` or `UNLABELLED`. The
    levels from 1 on are the classifier's outputs: no output, then the verdicts or score bands in rising order.
    An output that no labelled row stands for has no level of its own, and its rows are at level 0.
    """

    names: pd.Index
    rows: FloatArray
    flagged: FloatArray
    count: FloatArray
    """How many entities each entry stands for. It is 1 unless they are too many to list."""
    labelled: FloatArray
    """As `rows`, for the entities that the labels belong to. Labelled rows that name no entity are one entry."""
    grouped: bool
    """Whether the labelled rows name their entity."""
    labels_known: bool
    """Whether the labelled rows are among `rows`."""
    at_least: int
    universe: int
    """The denominator: these entities, and any others that have no rows."""

    @property
    def raw(self) -> float:
        """The share that the classifier flags."""
        return float(self.count @ (self.flagged >= self.at_least) / self.universe)

    @cached_property
    def total(self) -> FloatArray:
        return np.asarray(self.rows.sum((1, 2)))

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.of(self.rows, self.count)

    @property
    def possible(self) -> NDArray[np.bool_]:
        """Which entities have enough rows that are not known to be negative."""
        return np.asarray(self.total - self.rows[:, 0].sum(-1) >= self.at_least)

    @property
    def shows_clustering(self) -> bool:
        """Whether most labels are seen beside other rows of their entity."""
        labels = self.labelled[:, :UNLABELLED].sum((1, 2))
        return self.grouped and bool(labels @ (self.labelled.sum((1, 2)) > 1) > labels.sum() / 2)

    def with_unsure_as(self, label: int) -> "Entities":
        """The same entities, with each unsure label taken as 0 or 1."""
        rows, labelled = self.rows.copy(), self.labelled.copy()
        for side in (rows, labelled):
            side[:, label] += side[:, UNSURE]
            side[:, UNSURE] = 0
        return replace(self, rows=rows, labelled=labelled)

    def share(self, value: float, low: float, high: float) -> Interval:
        """A number of positive entities as a share, with limits on whole entities and within the possible."""
        certain = self.rows[:, 1].sum(-1) >= self.at_least
        low, high = np.floor(np.fmin(low, value) + 1e-9), np.ceil(np.fmax(high, value) - 1e-9)
        numbers = np.clip([value, low, high], self.count @ certain, self.count @ self.possible)
        return Interval(*numbers / self.universe)


def count_entities(
    study: Study, target: Counts | Tally, at_least: int, universe: int | None, *, labelled_whole: bool = False
) -> Entities:
    """The entities of a grouped tally, or of counts with one entry each, beside the study's labelled rows.

    Single labels that were chosen by true class are not put in their entities, since the rows that they leave
    unlabelled there are no longer like the others.
    """
    counts = _checked_counts(target, study.cut)
    size = int(np.sum(counts.entities))
    universe = size if universe is None else whole_number("universe", universe, high=1e15)
    if universe < size:
        raise InputError(
            f"universe is {universe:,}, but the target holds {words.number(size)} entities. It counts all "
            "entities, with or without rows."
        )
    validation = as_tally(study.validation)
    labelled = by_label_and_output(validation, study.edges)
    if isinstance(target, Tally):
        names, rows = target.groups, without_labels(by_label_and_output(target, study.edges))
    else:
        names, rows = pd.RangeIndex(1, len(counts.total) + 1), by_verdict(counts)
    none_left_beside = labelled_whole or not labelled[:, UNLABELLED].any()
    joined, may_be_among = None, study.design.from_target or (study.labels_known and none_left_beside)
    if may_be_among and isinstance(target, Tally) and validation.groups is not None:
        joined = _with_labels(rows, labelled, target.group_positions(validation.groups))
    if joined is not None:
        rows = labelled = joined
    seen = np.asarray(labelled[:, :UNLABELLED].any((0, 1)))
    if not study.design.from_target:  # Rates for the two verdicts carry over, and nothing else does.
        seen = np.array([False, True, True])
    return Entities(
        names=names,
        rows=_by_level(rows, seen),
        flagged=counts.flagged,
        count=counts.entities,
        labelled=_by_level(labelled, seen),
        grouped=validation.groups is not None,
        labels_known=joined is not None,
        at_least=whole_number("at_least", at_least, high=MAX_AT_LEAST),
        universe=universe,
    )


def by_label_and_output(rows: Tally, edges: tuple[float, ...]) -> FloatArray:
    """Each group's rows by label and by output: none, and then each score band."""
    output = np.where(rows.level == NO_OUTPUT, 0, 1 + (rows.band(edges) if edges else 0))
    shape = (1 if rows.groups is None else len(rows.groups), 4, len(edges) + 2)
    cell = np.ravel_multi_index((rows.group, rows.label % 4, output), shape)
    return np.bincount(cell, rows.count, int(np.prod(shape))).astype(np.float64).reshape(shape)


def by_verdict(counts: Counts) -> FloatArray:
    """Counts, laid out as `by_label_and_output` does."""
    rows = np.zeros((len(counts.total), 4, 3))
    rows[:, UNLABELLED, 1], rows[:, UNLABELLED, 2] = counts.total - counts.flagged, counts.flagged
    return rows


def without_labels(rows: FloatArray) -> FloatArray:
    """The same counts by label and level, with every row unlabelled."""
    hidden = np.zeros_like(rows)
    hidden[:, UNLABELLED] = rows.sum(1)
    return hidden


def _with_labels(rows: FloatArray, labelled: FloatArray, at: IntArray) -> FloatArray | None:
    """The target's rows with the labels on them. None unless every labelled row can be one of them."""
    has_labels = labelled[:, :UNLABELLED].any((1, 2))
    labels, at = labelled[has_labels, :UNLABELLED], at[has_labels]
    joined = rows.copy()
    np.add.at(joined[:, :UNLABELLED], at, labels)
    joined[:, UNLABELLED] -= joined[:, :UNLABELLED].sum(1)
    return joined if (at >= 0).all() and (joined >= 0).all() else None


def _by_level(rows: FloatArray, seen: NDArray[np.bool_]) -> FloatArray:
    return np.concatenate([rows[..., ~seen].sum(-1, keepdims=True), rows[..., seen]], -1)


def _checked_counts(target: Counts | Tally, cut: float) -> Counts:
    counts = target
    if isinstance(counts, Tally):
        if counts.groups is None:
            raise InputError("The target has no groups. Name the column that holds its entities with group.")
        counts = Counts(
            flagged=counts.counts(cut, by="group").flagged, total=counts.add_up(counts.count, "group")
        )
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
    return counts


def true_entity_share(truth: Tally, entities: Entities) -> float:
    """The answer itself, from a target whose rows all have labels."""
    positives = truth.add_up(truth.count * (truth.label == 1), "group")
    return float((positives >= entities.at_least).sum() / entities.universe)


def whole_number(name: str, value: int, *, high: float) -> int:
    """`value`, checked to be 1, 2, 3 and so on."""
    number = checked_number(name, value, low=1, high=high)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {number:g}.")
    return int(number)
