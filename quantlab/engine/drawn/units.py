"""Which independent unit each cell of rows belongs to, and the influences that add up within those units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.intervals import unseen_share
from quantlab.results.influences import Influences, Units

LEAST_RESIDUAL_PART = 0.1
"""A unit that holds nearly all the weight would have an influence without bound, so 1 − leverage stops here."""


@dataclass(frozen=True, kw_only=True)
class UnitTable:
    """A table with a row for each domain and a column for each unit. It has an entry where the two meet."""

    units: Units
    domains: int
    domain: IntArray
    """Of each entry, in order."""
    unit: IntArray
    entry: IntArray
    """Of each cell."""
    part_in_unit: FloatArray
    """The part of each cell that one unit holds: all of it in a cluster, and otherwise one row."""

    def by_entry(self, cells: IntArray | slice, values: FloatArray) -> FloatArray:
        """From a total for each of `cells` to the total of one unit in each entry."""
        return totals(self.entry[cells], values * self.part_in_unit[cells], len(self.unit))

    @cached_property
    def copies(self) -> FloatArray:
        """How many units each entry stands for."""
        return self.units.copies[self.unit]

    def by_domain(self, values: FloatArray) -> FloatArray:
        """From a value for one unit in each entry to the sum over each domain's units."""
        return totals(self.domain, self.copies * values, self.domains)

    def matrix(self, values: FloatArray) -> sparse.csr_array:
        return sparse.csr_array((values, self.unit, self._starts), (self.domains, len(self.units.copies)))

    @cached_property
    def _starts(self) -> IntArray:
        return np.searchsorted(self.domain, np.arange(self.domains + 1))

    def leverage_factor(self, weight: FloatArray) -> FloatArray:
        """1/√(1 − h) for each entry, where h is one unit's part of the `weight` of the mean that it varies around."""
        mean = numbered(self.domain, self.units.stratum[self.unit])[0] if self.units.fixed else self.domain
        leverage = ratio(weight, own_total(mean, self.copies * weight), empty=0.0)
        return np.asarray(np.maximum(1 - leverage, LEAST_RESIDUAL_PART) ** -0.5)


def unit_table(
    domain: IntArray,
    domains: int,
    cluster: IntArray,
    rows: FloatArray,
    labelled: tuple[IntArray, IntArray] | None = None,
    all_labelled: bool = False,
) -> UnitTable:
    """From each cell's domain, its cluster (−1 for independent rows), and how many rows of equal weight it has.

    `labelled` holds the labelled cells and their strata. A unit with labels lies in the stratum that it was drawn
    from, if it has just one. The units without labels make stratum 0.
    """
    alone = np.flatnonzero(cluster < 0)
    clusters = int(cluster.max(initial=-1)) + 1
    unit, part_in_unit = cluster.copy(), np.ones(len(cluster))
    unit[alone], part_in_unit[alone] = clusters + np.arange(len(alone)), ratio(1, rows[alone], empty=0.0)
    copies = np.append(np.ones(clusters), rows[alone])
    stratum, nested = np.zeros(len(copies), dtype=np.int64), True
    if labelled is not None:
        cells, strata = labelled
        stratum[unit[cells]] = strata + 1
        nested = bool((stratum[unit[cells]] == strata + 1).all())
        if not nested:
            stratum[unit[cells]] = 1
    entry, (entry_domain, entry_unit) = numbered(domain, unit)
    return UnitTable(
        units=Units(copies, stratum, fixed=all_labelled and nested),
        domains=domains,
        domain=entry_domain,
        unit=entry_unit,
        entry=entry,
        part_in_unit=part_in_unit,
    )


def known_mean(
    table: UnitTable, weight: FloatArray, values: FloatArray, bounds: tuple[float, float], level: float
) -> Influences:
    """Each domain's weighted mean of `values`, which are known for the table's first cells: ȳ = Σ w·y / Σ w."""
    cells = slice(len(weight))
    domain = table.domain[table.entry[cells]]
    share = ratio(weight, totals(domain, weight, table.domains)[domain], empty=0.0)
    means = ratio(totals(domain, share * values, table.domains), totals(domain, share, table.domains))
    unit_weight = table.by_entry(cells, share)
    influence = table.by_entry(cells, share * (values - np.nan_to_num(means)[domain]))
    rows = ratio(1, totals(domain, share**2 * table.part_in_unit[cells], table.domains), empty=0.0)
    zeros = np.zeros(table.domains)
    return Influences(
        values=means,
        units=table.units,
        linearised=table.matrix(influence),
        adjusted=table.matrix(influence * table.leverage_factor(unit_weight)),
        unit_weights=table.matrix(unit_weight),
        extra_variance=zeros,
        unevenness=zeros + 1,
        rare_errors=np.nan_to_num(
            unseen_share(rows, level) * np.array([means - bounds[0], bounds[1] - means])
        ),
        unidentified=np.array([zeros, zeros]),
        target_variance=table.by_domain(influence**2),
        bounds=np.add.outer(bounds, zeros),
        confidence_level=level,
    )
