"""Labelled rows that were drawn from the target, each with a known chance."""

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.counts import Tally
from quantlab.designs.by_stratum import ByStratum
from quantlab.designs.design import Design


class ByProbability(ByStratum):
    """Each labelled row stands for 1 / chance rows of its stratum, or of the whole target if it has none."""

    key = "by-probability"
    label = "From the rows being counted, each with a known chance"
    example = "For instance, rows with more views were likelier to be drawn, and a column holds each chance."
    chosen = "drawn from the same data with known chances"
    assumption = (
        "Each labelled row was drawn from the rows being counted with the chance given, and no row had none."
    )
    role = "probability"

    @property
    def needs_sizes(self) -> bool:
        return False

    def chances(self, rows: Tally) -> FloatArray | None:
        return rows.probability

    def simplified(self, validation: Tally, target: Tally) -> Design:
        chances = validation.labelled.probability
        if chances is not None and np.ptp(chances) > 0:
            return self
        return ByStratum().simplified(validation, validation)

    def as_target(self, rows: Tally) -> Tally:
        """The rows that were not drawn are absent, so the drawn ones stand for them too."""
        assert rows.probability is not None
        weight = rows.mass / rows.count / rows.probability
        return rows.with_cells(
            row_weight=weight,
            weight=rows.count * weight,
            weight_square=rows.count * weight**2,
            probability=None,
            exposure=None,
        )
