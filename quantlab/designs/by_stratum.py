"""Labelled rows that were drawn from the target by a column, such as region."""

import pandas as pd

from quantlab import words
from quantlab.arrays import IntArray
from quantlab.counts import Tally
from quantlab.counts.names import positions
from quantlab.designs.design import Design, Edges, column
from quantlab.designs.random import Random
from quantlab.errors import InputError


class ByStratum(Design):
    """Each stratum's labels stand for that stratum's part of the target."""

    key = "by-stratum"
    label = "From the rows being counted, so many from each stratum"
    example = "For instance 50 rows from each region, whatever its size."
    chosen = "drawn from the same data, stratum by stratum"
    assumption = "Within each stratum, the labelled rows are a random sample of the rows being counted."
    reweights = True
    role = "stratum"

    def strata(self, rows: Tally, edges: Edges) -> tuple[pd.Index, IntArray]:
        if rows.stratum is None:
            return super().strata(rows, edges)
        return rows.strata, rows.stratum

    def check(self, validation: Tally, target: Tally, edges: Edges) -> None:
        super().check(validation, target, edges)
        if validation.strata is None:
            return
        if target.strata is None:
            raise InputError(
                f"Sampling {self.key!r} needs the size of each stratum. Give the target its stratum column too."
            )
        labelled, _ = self.strata(validation.labelled, edges)
        if (empty := positions(labelled, target.strata) < 0).any():
            rows = words.rows(target.count[empty[target.stratum]].sum())
            raise InputError(
                f"In column {column(target, 'stratum')}, stratum {words.listed(target.strata[empty])} has {rows} "
                "and no labels: label some of them, or merge it with a similar stratum."
            )
        if (foreign := positions(target.strata, labelled) < 0).any():
            raise InputError(
                f"In column {column(validation, 'stratum')}, stratum {words.listed(labelled[foreign])} has labels "
                f"and is not in the target, whose strata are {words.listed(target.strata)}."
            )

    def simplified(self, validation: Tally, target: Tally) -> Design:
        return Random() if target.strata is None or len(target.strata) == 1 else self
