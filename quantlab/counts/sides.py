"""The two sides of an analysis as tallies of the same class, however they were given."""

from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab.counts.matrix import ConfusionMatrix, Counts, ExactRates
from quantlab.counts.tallies import UNLABELLED, Tally


def as_tally(side: ConfusionMatrix | Counts | Tally) -> Tally:
    """Counts or a matrix as a tally of verdicts. Each entry of an array becomes a group."""
    if isinstance(side, Tally):
        return side
    if isinstance(side, Counts):
        cells = {(1, UNLABELLED): side.flagged, (0, UNLABELLED): side.total - side.flagged}
    else:
        cells = {(1, 1): side.tp, (1, 0): side.fp, (0, 1): side.fn, (0, 0): side.tn}
    size = np.size(side.total)
    level, label = np.repeat(list(cells), size, axis=0).T
    count = np.ravel(list(cells.values())).astype(np.float64)
    rows = Tally.of_cells(level=level, label=label, group=np.tile(np.arange(size), len(cells)), count=count)
    return replace(
        rows,
        groups=pd.RangeIndex(size) if np.ndim(side.total) else None,
        exact=isinstance(side, ExactRates),
        among=getattr(side, "among", None),
    )


def aligned(rows: Tally, like: Tally) -> Tally:
    """`rows`, counting the class that `like` counts."""
    if rows.positive is None or like.positive is None or rows.all_classes is None:
        return rows
    return rows.counting(like.positive)
