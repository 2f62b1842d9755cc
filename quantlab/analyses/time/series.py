"""A study whose groups are periods, and the engine's fit of any weighted means of those periods."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.analyses.ranks.standings import unlabelled_study
from quantlab.analyses.share import raw_value
from quantlab.arrays import FloatArray, IntArray, generator, ratio
from quantlab.counts import Tally
from quantlab.counts.periods import Periods
from quantlab.counts.spec import JUDGES
from quantlab.designs.by_stratum import ByStratum
from quantlab.designs.separate import Separate
from quantlab.diagnostics import Diagnostic
from quantlab.engine.auto import default_fit
from quantlab.engine.class_against_rest import ask_before_pooling
from quantlab.engine.equations import fit_equation
from quantlab.engine.indexing import numbered, totals
from quantlab.engine.representative import domains_of, label_weights, strata_of
from quantlab.engine.unknowns import allowing_for_unknowns
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study, Target, Validation

Mask = NDArray[np.bool_]
LONG_GAP = 6
"""A run of periods has no labels by chance, unless it was due at least this many."""


def dated_rows(rows: object) -> Tally:
    """`rows`, if their groups are periods."""
    if not isinstance(rows, Tally) or rows.groups is None:
        raise InputError("The rows to count have no dates. Name the column that holds them with group.")
    if rows.periods is None:
        raise InputError(
            rows.unread_date
            or f"The groups ({words.listed(rows.groups, most=3)}) are not periods. The group must be one column of "
            "whole days, written as 2025-01-31, or of weeks or quarters, such as 2025-W05 or 2025 Q1."
        )
    return rows


def raw_table(rows: Tally) -> pd.DataFrame:
    """What the classifier alone says of each period."""
    assert rows.periods is not None
    study = unlabelled_study(rows, {"sampling": "random"})
    table = pd.DataFrame({"group": rows.groups, "raw": raw_value(study)})
    table = table.iloc[np.argsort(rows.periods.places(study.groups))]
    table.attrs = {"periods": rows.periods, "bounds": rows.bounds}
    return table


def series_of(validation: Validation | None, target: Target | None, **options: Any) -> "Series":
    """Check the arguments of `trend` or `monitor`. `options` are those of `gather`."""
    rows = dated_rows(validation if target is None else target)
    assert rows.periods is not None
    if validation is None or (isinstance(validation, Tally) and not validation.labels):
        raise InputError("No row has a label, and there is no confusion matrix. Give one of the two.")
    study = gather(validation, target, by_group=True, **options)
    if study.outcome == "classes":
        study.validation.require_yes_or_no("A share over time")
    ask_before_pooling(study)
    series = Series(study, rows.periods)
    if (weightless := series.mass == 0).any():
        titles = words.listed(np.array(list(rows.periods.titles.values()))[weightless], most=3)
        raise InputError(
            f"Every row of {titles} has a weight of 0, so there is no share. Leave those rows out."
        )
    return series


@dataclass(frozen=True)
class Series:
    """Arrays have an entry for each period, in time order."""

    study: Study
    periods: Periods

    @cached_property
    def order(self) -> IntArray:
        """Each period's place among the target's groups."""
        return np.argsort(self.periods.places(self.study.groups))

    @cached_property
    def _place_in_time(self) -> IntArray:
        return np.append(np.argsort(self.order), -1)

    def period_of(self, rows: Tally) -> IntArray:
        """Of each cell. −1 for labelled rows with no date, or from before or after the target."""
        if rows.groups is None:
            return np.full(len(rows.count), -1)
        return self._place_in_time[domains_of(self.study, rows)]

    def by_period(self, rows: Tally, values: FloatArray) -> FloatArray:
        return totals(self.period_of(rows) + 1, values, len(self.order) + 1)[1:]

    @cached_property
    def raw(self) -> FloatArray:
        """What the classifier alone says."""
        return np.asarray(raw_value(self.study))[self.order]

    @cached_property
    def mass(self) -> FloatArray:
        """The target's weight."""
        return self.by_period(self.study.target, self.study.target.mass)

    @cached_property
    def labels(self) -> FloatArray:
        rows = self.study.validation.labelled
        return self.by_period(rows, rows.count)

    @cached_property
    def in_long_gap(self) -> Mask:
        """The periods that the labels cannot stand for."""
        if not self.labels.any():
            return np.ones(len(self.labels), dtype=bool)
        run, rows = (
            np.cumsum(self.labels > 0, dtype=np.int64),
            self.study.totals[self.order] * (self.labels == 0),
        )
        due = totals(run, rows)[run] * self.labels.sum() / self.study.target.total
        return np.asarray((self.labels == 0) & (due >= LONG_GAP))

    def blocks(self, labels: float) -> IntArray:
        """Neighbouring periods numbered alike until they have so many labels. Those in a long gap have −1."""
        filled = np.floor((np.cumsum(self.labels) - self.labels) / labels).astype(np.int64)
        block = np.unique(filled, return_inverse=True)[1]
        block -= (block == block[-1]) & (block[-1] > 0) & (self.labels[block == block[-1]].sum() < labels / 2)
        return np.where(self.in_long_gap, -1, block)

    @cached_property
    def doubts(self) -> tuple[Diagnostic, ...]:
        """What the engine finds against the design as a whole. It asks its questions here too."""
        study = replace(self.study, by_group=False, unrelated=False)
        pooled = study.changed(lambda rows: rows.pooled if len(self.order) == 1 else rows)
        fit = default_fit(pooled, generator(None))
        return tuple(each for each in fit.diagnostics if each.prevents_estimate and study.design.from_target)

    def own_fit(self, group: IntArray, weight: FloatArray, block: IntArray) -> Fit:
        """For each `group` of periods, from 0 up, its mean share by `weight`, from the labels among those periods.

        A label stands for the rows of its own `block` of periods. Periods in group −1 are left aside.
        """

        def fit_of(study: Study) -> Fit:
            labelled, target = study.validation.labelled, study.target
            stands_for, stratum, strata = self.label_weights(study, block)
            sides = [
                self._regrouped(labelled, group, weight, stands_for, stratum[: len(labelled.count)], strata),
                self._regrouped(
                    target, group, weight, None, stratum[len(labelled.count) :], strata
                ).unlabelled,
            ]
            design = ByStratum() if study.design.from_target else Separate()
            if not sides[0].labels:
                return Fit(Limits.unknown((group.max() + 1,), study.bounds), "", "")
            return fit_equation(
                self._of(study, *sides, design=design, unrelated=not design.from_target, drift=None)
            )

        return allowing_for_unknowns(fit_of, self.study)

    def carried_fit(
        self, group: IntArray, weight: FloatArray, drift: float, before: int | None = None
    ) -> Fit:
        """The same from the error rates of all the labels, or of those from `before` a period."""

        def fit_of(study: Study) -> Fit:
            labelled = study.validation.labelled
            dated = before is not None and self.labels.any()
            stands_for = (
                self.label_weights(study, np.arange(len(group)))[0] if dated else label_weights(study)
            )
            stands_for = stands_for * (self.period_of(labelled) < (before or 0) if dated else 1)
            if study.outcome == "rating" or not stands_for.any():
                return Fit(Limits.unknown((group.max() + 1,), study.bounds), "", "")
            used = np.flatnonzero(stands_for > 0)
            factor = (stands_for * ratio(labelled.count, labelled.mass, empty=0.0))[used]
            labelled = _scaled(labelled.cells_at(used), factor).pooled.without("stratum")
            target = self._regrouped(study.target, group, weight, None, None, None).unlabelled
            return fit_equation(
                self._of(study, labelled, target, design=Separate(), unrelated=False, drift=drift)
            )

        return allowing_for_unknowns(fit_of, self.study)

    def label_weights(self, study: Study, block: IntArray) -> tuple[FloatArray, IntArray, pd.Index]:
        """How much of its block's stratum each labelled row stands for; and the strata of both sides' cells."""
        labelled, target, chances = study.validation.labelled, study.target, study.design.chances
        strata, stratum = strata_of(study, [labelled, target])
        period = np.append(self.period_of(labelled), self.period_of(target))
        part = numbered(np.append(block, -1)[period] + 1, stratum)[0]
        ours, theirs = np.split(part, [len(labelled.count)])
        weight = labelled.mass / labelled.count / (1 if (chance := chances(labelled)) is None else chance)
        wanted, drawn = totals(theirs, target.mass, part.max() + 1), totals(ours, labelled.count * weight)
        return weight * ratio(wanted[ours], drawn[ours], empty=0.0), stratum, strata

    def _regrouped(
        self,
        rows: Tally,
        group: IntArray,
        weight: FloatArray,
        stands_for: FloatArray | None,
        stratum: IntArray | None,
        strata: pd.Index | None,
    ) -> Tally:
        period = self.period_of(rows)
        factor, own = np.append(ratio(weight, self.mass, empty=0.0), 0)[period], np.append(group, -1)[period]
        if stands_for is not None:
            factor = factor * stands_for * ratio(rows.count, rows.mass, empty=0.0)
        kept = np.flatnonzero((own >= 0) & (factor > 0))
        names = {"groups": pd.RangeIndex(group.max() + 1), "strata": strata}
        cells = {"group": own[kept], "stratum": None if stratum is None else stratum[kept]}
        return _scaled(rows.cells_at(kept), factor[kept], **cells, **names)

    @staticmethod
    def _of(study: Study, validation: Tally, target: Tally, **changes: Any) -> Study:
        return replace(study, validation=validation, target=target, bands=None, scope="population", **changes)


def with_one_judge(rows: Tally) -> Tally:
    return rows.with_cells(keys={JUDGES: None}, names={JUDGES: None}) if rows.judges else rows


def _scaled(rows: Tally, factor: FloatArray, **changes: Any) -> Tally:
    """With each cell's weights multiplied by a factor, which takes the place of any chances of being drawn."""
    weight = rows.mass * factor
    return rows.with_cells(
        weight=weight,
        weight_square=rows.mass_square * factor**2,
        row_weight=np.where(rows.has_label, weight / rows.count, 0),
        probability=None,
        exposure=None,
        **changes,
    )
