"""The margins to expect from each way of spending a budget: the engine's, on the expected counts.

A question has one or more answers: each class's share, each group's mean, each difference between two systems.
Its margin is the widest of theirs.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import NO_OUTPUT, UNLABELLED, Tally
from quantlab.intervals import Interval
from quantlab.planning.allocation import Room, best_bands, deviations, evened_out, whole
from quantlab.planning.comparisons import by_true_class, labels_alone
from quantlab.planning.expected import Expected, by_level
from quantlab.planning.goals import BUDGETS, FEWEST, MOST
from quantlab.planning.request import PlanRequest
from quantlab.planning.strata import Strata, free_clusters, strata_of
from quantlab.sheets import weighted_chances

LABELS_ALONE = "labels-alone"


@dataclass(frozen=True)
class Option:
    """A budget, spent in one way."""

    design: str
    labels: int
    allocation: tuple[int, ...]
    """The new labels in each stratum, or the whole clusters, or the true negatives and true positives."""
    margins: FloatArray
    strata: Strata | None = None
    interval: Interval | None = None
    """That of the first answer."""

    @property
    def margin(self) -> float:
        return float(self.margins.max())


@dataclass(frozen=True)
class Forecast:
    """The options for one request, if the labels turn out as `expected`. A budget is the labels to add."""

    request: PlanRequest
    expected: Expected
    _options: dict[tuple[str, int], Option] = field(default_factory=dict, init=False)
    _strata: dict[tuple[str, tuple[float, ...] | None], Strata] = field(default_factory=dict, init=False)
    _bands: dict[int, tuple[float, ...]] = field(default_factory=dict, init=False)

    @cached_property
    def rows(self) -> Tally:
        """The target, in the cells that the forecast tells apart."""
        request = self.request
        if request.question == "overall" and request.drawn_so_far.role != "stratum":
            return self.expected.cells
        return by_level(request.target, by_group=True)

    @cached_property
    def room(self) -> Room:
        """For each cell of `rows`. A row that is unsure has had its label."""
        rows, target, waiting = self.rows, self.request.target, self.request.waiting

        def in_cells(side: Tally, count: FloatArray) -> FloatArray:
            group = 0 if rows.groups is None else rows.group_positions(side.groups)[side.group]
            levels = rows.level.max() + 2
            cell = np.searchsorted(rows.group * levels + rows.level, group * levels + side.level)
            return np.bincount(cell, count, len(rows.count)).astype(np.float64)

        labels = in_cells(target, target.count * ((target.label != UNLABELLED) & self.request.so_far))
        on_sheets = labels + (0 if waiting is None else in_cells(waiting, waiting.count))
        return Room(rows.count, labels, np.maximum(rows.count - on_sheets, 0))

    @cached_property
    def rows_each(self) -> float:
        """The rows in one unit that is drawn."""
        rows = self.request.target
        return (
            1.0
            if rows.clusters is None or self.request.question != "difference"
            else rows.total / len(rows.clusters)
        )

    @cached_property
    def floors(self) -> FloatArray:
        """Each answer's margin with every row labelled."""
        if not self.request.is_clustered:
            return self._floors_of_single_rows
        request, every = self.request, self.expected.simulated(self.request.target)
        floors = request.answers(every, sampling="random", threshold=request.threshold).width / 2
        return np.minimum(floors, request.answers_so_far.width / 2) if request.so_far else floors

    def fewest(self, design: str) -> int:
        """The smallest budget that gives every answer some labels."""
        if design == "separate" or self.request.is_one_share:
            return 1 if self.request.so_far and design != "separate" else FEWEST
        strata = self.strata(design, 0)
        units = max(Room(*map(strata.add_up, self.room)).needed.sum(), 1)
        return min(int(np.ceil(units * self.rows_each - 1e-9)), self.most(design))

    def most(self, design: str) -> int:
        """The largest budget that a design can spend."""
        if self.request.question == "difference":
            return min(MOST, int(np.ceil(free_clusters(self.request) * self.rows_each - 1e-9)))
        return MOST if design == "separate" else min(MOST, round(self.room.free.sum()))

    def strata(self, sampling: str, budget: int) -> Strata:
        """Earlier cuts stay, and one search for new ones serves all the budgets of about one size."""
        request, cells = self.request, self.expected.cells
        bands = request.bands_so_far
        if sampling == "by-stratum" and request.drawn_so_far.uses_bands:
            bands = bands or (0.5,)
        elif sampling == "by-prediction" and request.is_one_share and cells.has_scores:
            size = 2 ** max(budget.bit_length() - 1, 0)
            if size not in self._bands:
                scored = cells.level != NO_OUTPUT
                room, chance = Room(*(part[scored] for part in self.room)), self.expected.chances[scored, 1]
                size_and_level = min(size, round(room.free.sum())), request.confidence_level
                self._bands[size] = best_bands(cells.with_output, chance, room, bands or (), *size_and_level)
            bands = self._bands[size]
        if (sampling, bands) not in self._strata:
            self._strata[sampling, bands] = strata_of(self.rows, self.expected, sampling, bands)
        return self._strata[sampling, bands]

    def spend(self, design: str, budget: int) -> Option:
        """The best use of a budget under a design."""
        budget = min(max(budget, self.fewest(design)), self.most(design))
        if (design, budget) not in self._options:
            self._options[design, budget] = self._option(design, budget)
        return self._options[design, budget]

    def reach(self, design: str, margin: float) -> Option | None:
        """The smallest budget that gives the margin. An answer that cannot get it gets the least that it can."""
        out_of_reach = self.spend(design, MOST).margins > margin
        if out_of_reach.all():
            return None
        wanted, enough = np.full(len(out_of_reach), margin), []
        if out_of_reach.any():
            # A group that is labelled whole gets its very floor only once all the other groups are too.
            wanted[out_of_reach] = 1.001 * self.spend(design, self.most(design) - 1).margins[out_of_reach]

        def excess(log_budget: float) -> float:
            option = self.spend(design, BUDGETS[bisect_left(BUDGETS, np.exp(log_budget) * (1 - 1e-9))])
            if (found := np.log((option.margins / wanted).max(initial=0.01))) <= 0:
                enough.append(option)
            return float(found)

        # The budgets are at least 1% apart, so the search ends between two neighbours.
        if excess(fewest := np.log(max(self.fewest(design), 1))) > 0:
            scipy.optimize.brentq(excess, fewest, np.log(self.most(design)), xtol=0.004)
        return min(enough, key=lambda option: option.labels)

    def follow(self, strata: Strata, allocation: tuple[int, ...]) -> Option:
        """What so many new labels in each stratum give, together with the earlier ones."""
        new = np.array(allocation) * self.rows_each
        interval, so_far = self._interval(strata, new), self.room.labels.sum()
        # What the labels so far show beyond the expected counts is partly their own luck, and so fades.
        surprise = self._surprise ** np.sqrt(so_far / (so_far + new.sum())) if so_far else 1
        margins = np.hypot(self.floors, surprise * self._from_labels(interval))
        value, below, above = (each[0] for each in (interval.value, interval.below, interval.above))
        stretch = ratio(2 * margins[0], below + above, empty=1.0)
        first = Interval(value, value - stretch * below, value + stretch * above)
        return Option(strata.sampling, round(new.sum()), allocation, margins, strata, first)

    def _option(self, design: str, budget: int) -> Option:
        request, expected = self.request, self.expected
        if design in (LABELS_ALONE, "separate"):
            compared = labels_alone if design == LABELS_ALONE else by_true_class
            allocation, margin = compared(request, expected, budget)
            return Option(
                design, budget, allocation, np.array([min(margin + request.unsure_share(budget) / 2, 0.5)])
            )
        strata = self.strata(design, budget)
        if strata.size == 1:
            return self.follow(strata, (int(budget / self.rows_each + 1e-9),))
        return self._divided(strata, budget)

    def _divided(self, strata: Strata, budget: int) -> Option:
        """Neyman's rule divides the budget. With several answers, the engine then corrects it once."""
        rows, room = self.rows, Room(*map(strata.add_up, self.room))
        mass, means = strata.add_up(rows.mass), self.expected.means(rows)
        shares = ratio([strata.add_up(rows.mass * mean) for mean in means], mass, empty=0.0).clip(0, 1)
        # Each answer has a row of `shares`, as a class has, or as many strata in a row, as a group has.
        answer = (np.arange(shares.size) * len(self.floors) // shares.size).reshape(shares.shape)
        # Uneven weights make a random row count for less.
        weights = np.sqrt(room.rows * strata.add_up(rows.mass_square))
        weights = ratio(weights, np.bincount(answer[0], mass)[answer[0]], empty=0.0)
        deviation = deviations(room, weights, shares, budget, self.request.confidence_level)
        deviation *= np.ptp(rows.bounds or (0, 1))
        wanted = np.maximum(self.floors, self.request.goal.margin or self.floors.max() or 1.0)
        for _ in range(min(len(wanted), 2)):
            labels, margins = evened_out(room, deviation, answer, self.floors, wanted, budget)
            option = self.follow(strata, tuple(whole(np.maximum(labels - room.labels, 0)).tolist()))
            wanted = wanted * ratio(margins, option.margins * (margins > 0), empty=1.0)
        return option

    def _interval(self, strata: Strata, new: FloatArray) -> Interval:
        """The engine's answers if every stratum has its `new` labels and its earlier ones, all as expected."""
        rows, unsure = self.rows, self.request.unsure_share(new.sum())
        labels = strata.add_up(self.room.labels) + new
        drawn = np.minimum(ratio(labels, strata.add_up(rows.count), empty=0.0), 1)[strata.of_cell]
        design: dict[str, Any] = {"sampling": strata.sampling, "threshold": self.request.threshold}
        keys: dict[str, Any] = {}
        if (drawn > 1 - 1e-9).all():
            design["sampling"] = "random"
        elif strata.factor is not None:
            keys["probability"] = drawn = weighted_chances(rows, strata.factor, labels.sum())
        elif strata.sampling == "by-stratum":
            keys = {"stratum": strata.of_cell, "strata": pd.RangeIndex(strata.size)}
        else:
            design["bands"] = strata.bands
        return self.request.answers(self.expected.sample(rows, drawn[:, None], unsure, **keys), **design)

    @cached_property
    def _floors_of_single_rows(self) -> FloatArray:
        every = self.expected.sample(self.rows, 1.0)
        return self.request.answers(every, sampling="random", threshold=self.request.threshold).width / 2

    def _from_labels(self, interval: Interval) -> FloatArray:
        """The part of each margin that labelling every row would remove."""
        return np.sqrt(np.maximum((interval.width / 2) ** 2 - self._floors_of_single_rows**2, 0))

    @cached_property
    def _surprise(self) -> FloatArray:
        """For each answer, the part of the margin so far that is owed to the labels, over that expected of them."""
        request = self.request
        strata = strata_of(self.rows, self.expected, request.drawn_so_far.key, request.bands_so_far)
        expected = self._from_labels(self._interval(strata, np.zeros(strata.size)))
        seen = np.sqrt(np.maximum((request.answers_so_far.width / 2) ** 2 - self.floors**2, 0))
        return np.clip(ratio(seen, expected, empty=1.0), 0.5, 2)
