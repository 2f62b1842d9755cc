"""Labelled rows that were drawn from the target by the classifier's output."""

from functools import lru_cache

import numpy as np
import pandas as pd

from quantlab.arrays import IntArray
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.designs.design import Design, Edges


class ByPrediction(Design):
    """Each verdict, score band or predicted class is a stratum."""

    key = "by-prediction"
    label = "From the rows being counted, by verdict or score"
    example = "For instance 100 flagged rows and 100 unflagged ones, or 50 from each mapped class."
    chosen = "drawn from the same data by verdict or score"
    assumption = (
        "Within each verdict or score band, the labelled rows are a random sample of the rows being counted."
    )
    reweights = True
    uses_bands = True

    def strata(self, rows: Tally, edges: Edges) -> tuple[pd.Index, IntArray]:
        names = _names(rows.classes, len(edges))
        part = rows.band(edges) if rows.classes is None else rows.level
        return names, np.where(rows.level == NO_OUTPUT, len(names) - 1, part)


@lru_cache
def _names(classes: tuple[str, ...] | None, edges: int) -> pd.Index:
    if classes is not None:
        names = [f"predicted {name}" for name in classes]
    else:
        names = ["unflagged", "flagged"] if edges == 1 else [f"band {at + 1}" for at in range(edges + 1)]
    return pd.Index([*names, "no output"])
