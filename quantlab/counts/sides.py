"""A matrix or two counts as a tally, so that every analysis has one kind of side."""

import numpy as np
import pandas as pd

from quantlab.counts.columns import DESIGN_ROLES
from quantlab.counts.matrix import ConfusionMatrix, Counts, ExactRates
from quantlab.counts.spec import UNLABELLED
from quantlab.counts.tallies import Tally


def as_tally(side: ConfusionMatrix | Counts | Tally) -> Tally:
    """Counts or a matrix as a tally of verdicts. Each entry of an array becomes a group, even an empty one."""
    if isinstance(side, Tally):
        return side
    if isinstance(side, Counts):
        cells = {(0, UNLABELLED): side.total - side.flagged, (1, UNLABELLED): side.flagged}
    else:
        cells = {(0, 0): side.tn, (0, 1): side.fn, (1, 0): side.fp, (1, 1): side.tp}
    count = np.stack(list(cells.values()), axis=-1, dtype=np.float64).ravel()
    filled = np.flatnonzero(count)
    group, kind = np.divmod(filled, len(cells))
    level, label = (np.array(key)[kind] for key in zip(*cells, strict=True))
    about = side.about
    if whole := about.get("all_classes"):
        whole = whole.unlabelled if isinstance(side, Counts) else whole.labelled
        about["all_classes"] = whole.with_output.pooled.without(*DESIGN_ROLES)
    return Tally(
        keys={"group": group, "fold": 0 * group, "level": level, "label": label},
        sums={"count": count[filled], "score_sum": count[filled] * level},
        names={"group": pd.RangeIndex(np.size(side.total))} if np.ndim(side.total) else {},
        exact=isinstance(side, ExactRates),
        **about,
    )
