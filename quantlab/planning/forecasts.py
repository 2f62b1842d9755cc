"""The interval to expect from each way of spending a budget, as a rule by `estimate` on expected counts."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import cast

import numpy as np

from quantlab.analyses.share import estimate
from quantlab.arrays import ratio
from quantlab.counts import Tally
from quantlab.designs import Sampling, find_design
from quantlab.designs.design import Design
from quantlab.intervals import share_interval
from quantlab.planning.allocation import Room, best_bands, divide
from quantlab.planning.by_true_class import by_true_class
from quantlab.planning.outlook import Outlook

LABELS_ALONE = "labels-alone"
COMPARED = ("by-prediction", "random", "separate", LABELS_ALONE)
"""The ways to spend a budget that a plan sets side by side."""

FEWEST, MOST = 10, 1_000_000
BUDGETS = (*(digits * 10**zeros for zeros in range(5) for digits in range(10, 100)), MOST)
"""A wanted margin is answered to two digits, which is more than a guess can bear."""


@dataclass(frozen=True)
class Option:
    """A budget, spent in one way."""

    design: str
    allocation: tuple[int, ...]
    """Labels for each band from the lowest up, or for true negatives and true positives, or all as one."""
    low: float
    high: float
    bands: tuple[float, ...] | None = None

    @property
    def labels(self) -> int:
        return sum(self.allocation)

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


@dataclass(frozen=True)
class SoFar:
    """The target's rows with the labels of earlier rounds, and how those were drawn."""

    rows: Tally
    sampling: str
    bands: tuple[float, ...] | None
    waiting: Tally | None = None
    """The rows that are on a sheet without a label. They are not drawn again."""

    @property
    def design(self) -> Design:
        return find_design(self.sampling)


@dataclass(frozen=True)
class Forecast:
    """The options for one outlook. A budget is the labels to add to those `so_far`."""

    outlook: Outlook
    threshold: float | None
    confidence_level: float
    so_far: SoFar | None = None
    _seen: dict[tuple[str, int], Option] = field(default_factory=dict, init=False)
    _cuts: dict[int, tuple[float, ...]] = field(default_factory=dict, init=False)

    @cached_property
    def room(self) -> Room:
        """For each of the outlook's cells."""
        cells, so_far = self.outlook.target, self.so_far
        labels, waiting = (
            np.zeros(len(cells.count))
            if rows is None
            else np.bincount(rows.level, rows.count, minlength=cells.level.max() + 1)[cells.level].astype(
                float
            )
            for rows in ((so_far.rows.labelled, so_far.waiting) if so_far else (None, None))
        )
        return Room(cells.count, labels, np.maximum(cells.count - labels - waiting, 0))

    def most(self, design: str) -> int:
        """The largest budget that a design can spend."""
        from_target = design == LABELS_ALONE or find_design(design).from_target
        return min(MOST, round(self.room.free.sum())) if from_target else MOST

    def spend(self, design: str, budget: int) -> Option:
        """The best use of a budget under a design."""
        key = design, min(budget, self.most(design))
        if key not in self._seen:
            ways = (self._by_prediction, self._random, self._separate, self.labels_alone)
            self._seen[key] = ways[COMPARED.index(design)](key[1])
        return self._seen[key]

    def reach(self, design: str, margin: float) -> Option | None:
        """The smallest budget that gives the margin, if any does."""
        budgets = BUDGETS[: bisect_left(BUDGETS, self.most(design)) + 1]
        so_far = self.room.labels.sum()
        first, last, aim, tries = 0, len(budgets), 300.0, count(1)
        while first < last:
            at = min(max(bisect_left(budgets, aim), first), last - 1)
            excess = self.spend(design, budgets[at]).margin / margin
            first, last = (at + 1, last) if excess > 1 else (first, at)
            # Four times the labels halve the margin, until the floor is near; from then on, bisect.
            in_all = (budgets[at] + so_far) * excess**2
            aim = in_all - so_far if next(tries) < 8 else budgets[(first + last - 1) // 2]
        return self.spend(design, budgets[first]) if first < len(budgets) else None

    def labels_alone(self, budget: int) -> Option:
        """A random sample, with no classifier."""
        size = budget + (self.room.labels.sum() if self.so_far and not self.so_far.design.reweights else 0)
        interval = share_interval(self.outlook.prevalence * size, size, self.confidence_level)
        return Option(LABELS_ALONE, (budget,), float(interval.low), float(interval.high))

    def follow(self, design: str, allocation: tuple[int, ...], bands: tuple[float, ...] | None) -> Option:
        """The interval to expect from so many new labels in each band, and the earlier ones."""
        cells, free, so_far = self.outlook.target, self.room.free, self.so_far
        band = cells.band(bands or (0.5,)) if len(allocation) > 1 else np.zeros(len(free), dtype=np.int64)
        part = ratio(allocation, np.bincount(band, free, len(allocation)), empty=0.0)[band] * (
            free / cells.count
        )
        sample, pooled = self.outlook.sample(part, part), (design, bands)
        if so_far:
            sample = sample + so_far.rows.pooled.labelled.without("cluster", "stratum", "probability")
            pooled = pooled if find_design(design).reweights else (so_far.sampling, so_far.bands)
        result = estimate(
            sample,
            cells,
            sampling=cast(Sampling, pooled[0]),
            bands=pooled[1],
            threshold=self.threshold,
            confidence_level=self.confidence_level,
        )
        return Option(design, allocation, result.low, result.high, bands)

    def _random(self, budget: int) -> Option:
        return self.follow("random", (budget,), None)

    def _by_prediction(self, budget: int) -> Option:
        cells, level = self.outlook.target, self.confidence_level
        if len(cells.count) == 1:
            return self._random(budget)
        bands = self._bands(budget) if cells.has_scores else None
        edges = bands or (0.5,)
        positives, *sums = (
            np.bincount(cells.band(edges), part, len(edges) + 1).astype(np.float64)
            for part in (cells.count * self.outlook.chance, *self.room)
        )
        room = Room(*sums)
        labels = divide(room, np.minimum(ratio(positives, room.rows, empty=0.0), 1), budget, level)
        return self.follow("by-prediction", tuple(labels.tolist()), bands)

    def _bands(self, budget: int) -> tuple[float, ...]:
        """Earlier cuts stay, so few new ones pay, and one search serves all the budgets up to twice its own."""
        kept = self.so_far.bands if self.so_far and self.so_far.bands else ()
        budget = 2 ** (budget.bit_length() - 1) if kept and budget else budget
        if budget not in self._cuts:
            self._cuts[budget] = best_bands(self.outlook, self.room, kept, budget, self.confidence_level)
        return self._cuts[budget]

    def _separate(self, budget: int) -> Option:
        positives, low, high = by_true_class(self.outlook, budget, self.threshold, self.confidence_level)
        return Option("separate", (budget - positives, positives), low, high)
