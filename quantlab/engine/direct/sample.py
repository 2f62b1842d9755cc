"""A study as one list of cells, each with its part in the target and its part among the labelled rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import UNLABELLED, Tally
from quantlab.counts.names import united
from quantlab.counts.tallies import NO_OUTPUT
from quantlab.engine.clusters import drawn_together
from quantlab.engine.representative import as_tally
from quantlab.errors import InputError
from quantlab.results.influences import Units
from quantlab.study import Study


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Arrays hold one entry a cell. Where the labels are known target rows, a cell can be on both sides."""

    names: pd.Index
    """Of the domains: the parts of the target that each get an answer."""
    strata: pd.Index
    domain: IntArray
    stratum: IntArray
    cluster: IntArray
    """−1 where the cell's rows are independent."""
    verdict: IntArray
    """The predicted class, or 1 for flagged and 0 for not."""
    level: IntArray
    """On the cuts that both sides were counted at."""
    score: FloatArray
    label: FloatArray
    """0 or 1, the class's position, or the rating. It is 0 where there is none."""
    rows: FloatArray
    """Target rows."""
    mass: FloatArray
    """Their weight."""
    mass_square: FloatArray
    labels: FloatArray
    """Labelled rows."""
    drawn: FloatArray
    """How much a labelled row stands for, up to a factor for each stratum: its weight over its chance."""
    chance: FloatArray | None = None
    """A labelled row's chance of being drawn. None where it is the same throughout a stratum."""
    exposure: FloatArray | None = None
    """With `chance`, the target rows' Σ weight² / chance."""
    census: bool = False
    """Whether every target row has a label."""
    of_rows: bool = False
    """Whether the question is about exactly these rows, so that they are no sample."""
    strays: float = 0.0
    """Labelled rows that belong to no domain."""

    def by_domain(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.domain, values, len(self.names)).astype(np.float64)

    @cached_property
    def block(self) -> IntArray:
        """Each cell's stratum within its domain, numbered from 0."""
        return numbered(self.domain, self.stratum)

    @cached_property
    def weight(self) -> FloatArray:
        """How much of the target's weight one labelled row stands for."""
        return calibrated(self, self.block)

    @cached_property
    def unrepresented(self) -> NDArray[np.bool_]:
        """The target's cells whose stratum has no labels in their domain."""
        return (total(self.block, self.labels * self.drawn) == 0) & (self.mass > 0)

    @cached_property
    def copies(self) -> FloatArray:
        """How many rows of equal weight a cell amounts to."""
        return np.where(self.labels > 0, self.labels, ratio(self.mass**2, self.mass_square, empty=0.0))

    @cached_property
    def unit(self) -> IntArray:
        """Each cell's independent unit: its cluster, or else its own rows."""
        alone = self.cluster < 0
        return np.where(alone, self.cluster.max() + np.cumsum(alone), self.cluster)

    @cached_property
    def per_unit(self) -> FloatArray:
        """How many of a cell's `copies` each of its units holds."""
        return np.where(self.cluster < 0, np.minimum(self.copies, 1), self.copies)

    @cached_property
    def units(self) -> Units:
        """A unit with labels lies in the stratum it was drawn from. The others make one more stratum."""
        size, seen = self.unit.max() + 1, self.labels > 0
        copies, stratum = np.zeros(size), np.full(size, len(self.strata))
        copies[self.unit] = ratio(self.copies, self.per_unit, empty=1.0)
        stratum[self.unit[seen]] = self.stratum[seen]
        nested = bool((stratum[self.unit[seen]] == self.stratum[seen]).all())
        if not nested:
            stratum[self.unit[seen]] = 0
        return Units(copies, stratum, fixed=self.census and nested)

    def count_units(self, part: IntArray) -> FloatArray:
        """How many independent units have labels, in each `part`."""
        seen = np.flatnonzero(self.labels * self.drawn)
        _, first = np.unique(part[seen] * (self.unit.max() + 1) + self.unit[seen], return_index=True)
        cells = seen[first]
        return np.bincount(part[cells], self.units.copies[self.unit[cells]], part.max() + 1).astype(
            np.float64
        )

    @cached_property
    def labelled_units(self) -> FloatArray:
        """How many independent units have labels, in each domain."""
        return self.count_units(self.domain)


def numbered(first: IntArray, second: IntArray) -> IntArray:
    """The combinations of two codes from 0 up, numbered with few gaps."""
    key = first * (second.max() + 1) + second
    return np.asarray(key if key.max() < len(key) else pd.factorize(key)[0], dtype=np.int64)


def total(part: IntArray, values: ArrayLike) -> FloatArray:
    """For each cell, the sum of `values` over the cells of its `part`."""
    return np.asarray(np.bincount(part, np.asarray(values))[part], dtype=np.float64)


def calibrated(sample: Sample, part: IntArray) -> FloatArray:
    """The labelled rows' weights, scaled so that in each `part` they add up to the target's weight."""
    scale = ratio(np.bincount(part, sample.mass), np.bincount(part, sample.labels * sample.drawn), empty=0.0)
    return sample.drawn * scale[part]


def sample_of(study: Study) -> Sample:
    """The cells of a study whose labelled rows come from the target."""
    if not study.by_group and any(np.ndim(side.total) for side in (study.validation, study.target)):
        raise InputError(
            "This takes one matrix and one count, not arrays. For an answer each, use estimate_groups."
        )
    target, validation = as_tally(study.target), as_tally(study.validation)
    if study.by_group and validation.groups is None:
        raise InputError(
            "To correct each group from its own labels, the labelled rows need their group. Name that column "
            "with group."
        )
    sides = [target] if study.labels_known else [target, validation.labelled]
    ours = np.repeat(np.arange(len(sides)), [len(side.count) for side in sides])
    in_target, label = ours == 0, np.concatenate([side.label for side in sides])
    has_label = (ours == len(sides) - 1) & (label != UNLABELLED)

    def joined(name: str, of: NDArray[np.bool_] | bool = True) -> FloatArray:
        arrays = (getattr(side, name) for side in sides)
        return of * np.concatenate(
            [0 * s.count if a is None else a for s, a in zip(sides, arrays, strict=True)]
        )

    strata, stratum = united([study.design.strata(side, study.edges) for side in sides])
    domain, names = np.zeros_like(ours), pd.RangeIndex(1)
    if study.by_group:
        names = target.groups
        domain = np.concatenate([target.group_positions(side.groups)[side.group] for side in sides])
    labels, known = joined("count", has_label & (domain >= 0)), study.design.chances(validation) is not None
    chance = joined("probability", has_label) if known else None
    weight = ratio(joined("mass", labels > 0), labels, empty=0.0)
    return Sample(
        names=names,
        strata=strata,
        domain=np.maximum(domain, 0),
        stratum=stratum,
        cluster=_clusters(study, sides, has_label),
        verdict=np.concatenate([_verdicts(side, study) for side in sides]),
        level=_common_levels(sides),
        score=joined("score"),
        label=joined("rating" if study.outcome == "rating" else "label", has_label).astype(np.float64),
        rows=joined("count", in_target),
        mass=joined("mass", in_target),
        mass_square=joined("mass_square", in_target),
        labels=labels,
        drawn=weight if chance is None else ratio(weight, chance, empty=0.0),
        chance=chance,
        exposure=joined("exposure", in_target) if known else None,
        census=study.labels_known and bool(has_label.all()),
        of_rows=study.scope == "rows",
        strays=float(joined("count", domain < 0).sum()),
    )


def flagged_sample(study: Study) -> Sample:
    """The target alone, with its verdicts in the place of labels: the sample behind the raw share."""
    assert isinstance(study.target, Tally)
    rows = study.target
    flagged, copies = _verdicts(rows, study), ratio(rows.mass**2, rows.mass_square, empty=0.0)
    sample = Sample(
        names=rows.groups if study.by_group else pd.RangeIndex(1),
        strata=pd.RangeIndex(1),
        domain=rows.group * study.by_group,
        stratum=0 * flagged,
        cluster=np.full_like(flagged, -1) if rows.cluster is None else rows.cluster,
        verdict=flagged,
        level=rows.level,
        score=rows.score,
        label=flagged.astype(np.float64),
        rows=copies,
        mass=rows.mass,
        mass_square=rows.mass_square,
        labels=copies,
        drawn=ratio(rows.mass, copies, empty=0.0),
        census=True,
    )
    return sample if rows.stratum is None else replace(sample, strata=rows.strata, stratum=rows.stratum)


def _verdicts(rows: Tally, study: Study) -> IntArray:
    if study.outcome == "share":
        return rows.is_flagged(study.cut).astype(np.int64)
    return rows.level if study.outcome == "classes" else (rows.level != NO_OUTPUT).astype(np.int64)


def _common_levels(sides: list[Tally]) -> IntArray:
    first, last = sides[0].cuts, sides[-1].cuts
    if first is None or last is None or np.array_equal(first, last):
        return np.concatenate([side.level for side in sides])
    return np.concatenate([side.band(np.intersect1d(first, last)) for side in sides])


def _clusters(study: Study, sides: list[Tally], has_label: NDArray[np.bool_]) -> IntArray:
    """The clusters that were named. Without them, labelled groups count as clusters if they were drawn whole.

    For exactly the rows given, clusters matter only if the labels were drawn cluster by cluster.
    """
    if any(side.cluster is not None for side in sides):
        if study.scope == "population" or drawn_together(study):
            return united([(s.clusters, 0 * s.level if s.cluster is None else s.cluster) for s in sides])[1]
    elif not study.by_group and sides[-1].groups is not None and drawn_together(study):
        return np.where(has_label, np.concatenate([side.group for side in sides]), -1)
    return np.full(len(has_label), -1)
