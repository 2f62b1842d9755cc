"""A study as a two-phase sample: the target's rows are the first phase, and the labelled rows the second."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.counts.spec import JUDGES
from quantlab.engine.clusters import cluster_codes
from quantlab.engine.drawn.units import UnitTable, unit_table
from quantlab.engine.indexing import numbered, totals
from quantlab.engine.representative import domains_of, strata_of
from quantlab.engine.score_curve import common_levels
from quantlab.study import Study

Outputs = Literal["verdicts", "scores", "judges"]


@dataclass(frozen=True, kw_only=True)
class Profiles:
    """The rows of one domain and stratum with the same output. A working model gives each one fitted value."""

    domain: IntArray
    stratum: IntArray
    level: IntArray
    """The verdict, the score level, or the row of `Sample.judges`, as the working model needs; or `NO_OUTPUT`."""
    score: FloatArray
    rows: FloatArray
    """How many the target has."""
    weight: FloatArray
    """Σw over those."""
    weight_square: FloatArray
    exposure: FloatArray | None
    """Σw²/π, where the chances π of being drawn are known."""

    @property
    def has_output(self) -> NDArray[np.bool_]:
        return self.level != NO_OUTPUT


@dataclass(frozen=True, kw_only=True)
class LabelledCells:
    """The cells of labelled rows."""

    cell: IntArray
    """Their places among the sample's cells."""
    profile: IntArray
    value: FloatArray
    """0 or 1, the class's position, or the rating."""
    count: FloatArray
    design_weight: FloatArray
    """w/π for one row, up to a factor for each stratum."""
    chance: FloatArray | None
    """π. None where it is the same throughout a stratum."""


@dataclass(frozen=True, kw_only=True)
class TwoPhaseSample:
    """Its cells are the target's, and then those of the labelled rows if they were given apart."""

    domains: int
    """How many parts of the target each get an answer."""
    strata: pd.Index
    profiles: Profiles
    labels: LabelledCells
    table: UnitTable
    target_profile: IntArray
    """Of each of the target's cells."""
    target_weight: FloatArray
    given_apart: bool
    """Whether it is unknown which of the target's rows the labelled ones are, if any."""
    is_census: bool
    """Whether every target row has a label."""
    is_finite: bool
    """Whether the question is about exactly the target's rows, so that they are no sample themselves."""
    judges: pd.DataFrame | None
    """The combinations of several judges' outputs, if they are used."""

    def by_domain(self, values: FloatArray) -> FloatArray:
        """From a value for each profile to their sum in each domain."""
        return totals(self.profiles.domain, values, self.domains)

    def by_profile(self, values: Numbers) -> FloatArray:
        """From a value for one row of each labelled cell to their sum over each profile's labelled rows."""
        return totals(self.labels.profile, self.labels.count * values, len(self.profiles.domain))

    @cached_property
    def design_stratum(self) -> IntArray:
        """Each profile's stratum within its domain, from 0 up. Rows with no output make strata of their own."""
        silent = ~self.profiles.has_output & (not self.is_census)
        return numbered(self.profiles.domain, self.profiles.stratum, silent)[0]

    @cached_property
    def weight(self) -> FloatArray:
        """How much of the target's weight one row of each labelled cell stands for."""
        return self.calibrated(self.design_stratum)

    def calibrated(self, stratum: IntArray) -> FloatArray:
        """The design weights, scaled to add up to the target's weight in each profile's `stratum`."""
        sampled = totals(stratum, self.by_profile(self.labels.design_weight))
        factor = ratio(totals(stratum, self.profiles.weight), sampled, empty=0.0)
        return self.labels.design_weight * factor[stratum[self.labels.profile]]

    @cached_property
    def unrepresented(self) -> NDArray[np.bool_]:
        """The profiles whose stratum has no labels."""
        sampled = totals(self.design_stratum, self.by_profile(self.labels.design_weight))
        return np.asarray(sampled[self.design_stratum] == 0)

    def count_units(self, part: IntArray, parts: int = 0) -> FloatArray:
        """How many independent units have labels, in each `part` of the profiles."""
        weighted = self.labels.design_weight > 0
        entries = self.table.entry[self.labels.cell[weighted]]
        _, (own_part, entry) = numbered(part[self.labels.profile[weighted]], entries)
        return totals(own_part, self.table.copies[entry], parts or int(part.max()) + 1)

    @cached_property
    def labelled_units(self) -> FloatArray:
        """How many independent units have labels, in each domain."""
        return self.count_units(self.profiles.domain, self.domains)


def sample_of(study: Study, outputs: Outputs = "verdicts") -> TwoPhaseSample:
    """The sample of a study whose labelled rows come from the target, told apart by these `outputs`."""
    target = study.target
    sides = [target] if study.labels_known else [target, _in_domains(study)]
    in_target, source = slice(len(target.count)), sides[-1]
    own = np.flatnonzero(source.has_label)
    cell = own if study.labels_known else own + len(target.count)

    domains = int(np.prod(study.shape))
    domain = _joined([domains_of(study, side) for side in sides])
    strata, stratum = strata_of(study, sides)
    judges = None
    if outputs == "judges":
        judges, level = _combinations(sides)
    else:
        level = _joined(_levels(study, sides, outputs == "scores"))
    profile, (own_domain, own_stratum, own_level) = numbered(domain, stratum, level - NO_OUTPUT)
    size, chances = len(own_domain), study.design.chances(source)
    if study.scope == "rows" and study.labels == target.total:
        chances = None  # Every one of these rows has a label, whatever its chance was.

    def in_profiles(values: FloatArray) -> FloatArray:
        return totals(profile[in_target], values, size)

    score = np.zeros(size)
    if study.outcome == "rating":
        score_sum = totals(profile, _joined([side.score_sum for side in sides]))
        score = score_sum / totals(profile, _joined([side.count for side in sides]))
    exposure = None
    if chances is not None:
        exposure = np.zeros(size) if target.exposure is None else in_profiles(target.exposure)
    rows = in_profiles(target.count)
    profiles = Profiles(
        domain=own_domain,
        stratum=own_stratum,
        level=own_level + NO_OUTPUT,
        score=score,
        rows=rows,
        weight=rows if target.weight is None else in_profiles(target.mass),
        weight_square=rows if target.weight is None else in_profiles(target.mass_square),
        exposure=exposure,
    )

    row_weight = source.mass[own] / source.count[own]
    labels = LabelledCells(
        cell=cell,
        profile=profile[cell],
        value=(source.label if source.rating is None else source.rating)[own].astype(np.float64),
        count=source.count[own],
        design_weight=row_weight if chances is None else row_weight / chances[own],
        chance=None if chances is None else chances[own],
    )
    is_census = study.labels_known and len(own) == len(target.count)
    equal_rows = _joined([equally_weighted(side) for side in sides])
    table = unit_table(
        domain, domains, cluster_codes(study, sides), equal_rows, (cell, stratum[cell]), is_census
    )
    return TwoPhaseSample(
        domains=domains,
        strata=strata,
        profiles=profiles,
        labels=labels,
        table=table,
        target_profile=profile[in_target],
        target_weight=target.mass,
        given_apart=not study.labels_known,
        is_census=is_census,
        is_finite=study.scope == "rows",
        judges=judges,
    )


def equally_weighted(rows: Tally) -> FloatArray:
    """How many rows of equal weight each cell amounts to: Kish's (Σw)²/Σw²."""
    if rows.weight is None:
        return rows.count
    return ratio(rows.mass**2, rows.mass_square, empty=0.0)


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _in_domains(study: Study) -> Tally:
    """The labelled rows, without those of groups that the target lacks."""
    rows = study.validation.labelled
    inside = domains_of(study, rows) >= 0
    return rows if inside.all() else rows.cells_at(np.flatnonzero(inside))


def _levels(study: Study, sides: list[Tally], by_scores: bool) -> list[IntArray]:
    if study.outcome == "share" and not by_scores:
        return [np.where(side.level == NO_OUTPUT, NO_OUTPUT, side.is_flagged(study.cut)) for side in sides]
    return common_levels(sides)


def _combinations(sides: list[Tally]) -> tuple[pd.DataFrame, IntArray]:
    """The judges' outputs on each side in turn, and every cell's row there. A cell with none at all has no output."""
    tables = [side.names[JUDGES].to_frame(index=False) for side in sides]
    starts = np.cumsum([0, *map(len, tables)])
    row = _joined([side.keys[JUDGES] + start for side, start in zip(sides, starts, strict=False)])
    outputs = pd.concat(tables, ignore_index=True)
    silent = (outputs.isna() | (outputs == "")).all(axis=1).to_numpy()
    return outputs, np.where(silent[row], NO_OUTPUT, row)
