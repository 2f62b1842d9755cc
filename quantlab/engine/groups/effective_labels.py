"""The labels of any design, counted as the independent yes/no labels that they are worth."""

from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.groups.group_tables import Binned, GroupCells
from quantlab.engine.indexing import numbered, own_total

MOST_LABELS = 400
"""The model counts no more labels than this in a group, since its grid could not resolve them."""


class EffectiveLabels(NamedTuple):
    """The two tables, by group and bin, make a pseudo-likelihood."""

    positives: FloatArray
    rows: FloatArray
    size: FloatArray
    """Each group's effective number of labels, for a model that conditions on the bin."""
    direct_size: FloatArray
    """The same for its direct estimate, which also pays for weights that differ between bins."""
    paired: FloatArray
    """The part of each group's labels that shares its cluster with labels of another group."""
    dispersion: float
    """A label's variance over p(1 − p), which is 1 for yes or no."""
    correlation: float
    """Of the errors in one cluster."""

    @property
    def groups(self) -> int:
        """How many groups have labels."""
        return int(np.count_nonzero(self.size))


def effective_labels(data: Binned) -> EffectiveLabels:
    """Weights are divided by their bin's mean, since the model conditions on the bin (Pfeffermann and Sverchkov)."""
    cells, count = data.labelled, data.labelled.rows.count

    def bin_mean(values: FloatArray) -> FloatArray:
        return own_total(cells.bin, count * values) / own_total(cells.bin, count)

    weight, fitted = ratio(data.weight, bin_mean(data.weight), empty=0.0), bin_mean(data.label)
    correlation = cells.intraclass_correlation(data.label - fitted)
    dispersion = 1.0 if cells.rows.rating is None else _dispersion(cells, data.label, fitted)
    size, direct_size = (
        cells.effective_size(count * each, count * each**2, correlation) for each in (weight, data.weight)
    )
    scale = ratio(np.minimum(size / dispersion, MOST_LABELS), cells.by_group(count * weight), empty=0.0)
    rows = count * weight * scale[cells.group]
    return EffectiveLabels(
        positives=cells.table(rows * data.label),
        rows=cells.table(rows),
        size=size,
        direct_size=direct_size,
        paired=_paired(cells),
        dispersion=dispersion,
        correlation=correlation,
    )


def _paired(cells: GroupCells) -> FloatArray:
    cluster, count = cells.rows.cluster, cells.rows.count
    if cluster is None:
        return np.zeros(cells.shape[0])
    _, (cluster_of_pair, _) = numbered(cluster, cells.group)
    is_shared = np.bincount(cluster_of_pair)[cluster] > 1
    return ratio(cells.by_group(count * is_shared), cells.by_group(count), empty=0.0)


def _dispersion(cells: GroupCells, rating: FloatArray, fitted: FloatArray) -> float:
    """Pearson's, within groups and bins, with one more degree of freedom at a yes/no label's variance."""
    count, residual = cells.rows.count, rating - fitted
    residual -= own_total(cells.group, count * residual) / own_total(cells.group, count)
    freedom = max(count.sum() - len(np.unique(cells.group)) - len(np.unique(cells.bin)) + 1, 0)
    bernoulli = max(np.average(fitted * (1 - fitted), weights=count), 1e-9)
    return min(float((count @ residual**2 / bernoulli + 1) / (freedom + 1)), 1.0)
