"""The labelled rows as they stand for the target: weighted as the design demands."""

from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.names import united
from quantlab.designs.separate import Separate
from quantlab.errors import InputError
from quantlab.study import Study, Target, Validation, band_rows


def label_weights(study: Study) -> FloatArray:
    """For each cell of the labelled tally, how much of the target one of its rows stands for.

    Only their ratios matter. A stratum with no labels gets no weight.
    """
    assert isinstance(study.validation, Tally)
    rows, target = study.validation.labelled, as_tally(study.target)
    chances = study.design.chances(rows)
    weights = rows.mass / rows.count / (1.0 if chances is None else chances)
    if not study.design.reweights:
        return weights
    names, strata = united([study.design.strata(side, study.edges) for side in (rows, target)])
    ours, theirs = np.split(strata, [len(weights)])
    size = len(names)  # type: ignore[arg-type]
    scale = ratio(
        np.bincount(theirs, target.mass, size), np.bincount(ours, rows.count * weights, size), empty=0.0
    )
    return weights * scale[ours]


def representative(study: Study) -> Validation:
    """The labelled rows, with their counts reweighted to the target. The number of labels stays the same."""
    side = study.validation
    if not study.design.reweights and getattr(side, "weight", None) is None:
        return side
    if isinstance(side, ConfusionMatrix):
        return _reweighted(side, study.target, study.edges)
    rows, weights = side.labelled, label_weights(study)
    return rows.weighted(ratio(weights * rows.total, rows.count @ weights, empty=0.0)).without("weight")


def representative_matrix(study: Study) -> ConfusionMatrix:
    """The labelled rows at the cut, reweighted to the target: its rates are those to show."""
    rows = representative(study)
    return rows.matrix(study.cut) if isinstance(rows, Tally) else rows


def scored_sides(study: Study) -> tuple[Tally, Tally]:
    """The labelled rows, reweighted to the target, and the target: for a method that needs the scores of both."""
    rows = representative(study)
    if study.scores is None or not isinstance(rows, Tally):
        raise InputError(
            "This method needs a score for each labelled row and each row being counted, and there are only "
            "counts or verdicts. Give their scores, or use another method."
        )
    return rows.labelled, study.scores[1]


def effective(rows: Tally, weights: FloatArray, part: IntArray) -> Tally:
    """`rows`, reweighted so that each `part` counts as many as Kish's effective size for its `weights`."""
    first, second = (np.bincount(part, rows.count * weights**power) for power in (1, 2))
    return rows.weighted(weights * ratio(first, second, empty=0.0)[part]).without("weight")


def effective_matrix(study: Study) -> ConfusionMatrix:
    """The labelled rows, fit for predictive values at the cut: rows drawn by other bands are reweighted."""
    if study.scores is None or study.bands is None or study.bands == (study.cut,):
        return study.matrix
    rows = study.scores[0]
    return effective(rows, label_weights(study), rows.is_flagged(study.cut).astype(np.int64)).matrix(
        study.cut
    )


def for_error_rates(study: Study) -> Study:
    """What the labelled rows say of α and β alone, as a study with separate labels and no weights on them.

    A sample of the whole target is no sample of a part of it. This means nothing while there is an
    `unseen_share`.
    """
    side, separate = study.validation, replace(study, design=Separate(), bands=None)
    if isinstance(side, Tally) and study.beyond_plain:
        rows = effective(side.labelled, label_weights(study), side.labelled.label)
        return replace(separate, validation=rows, threshold=study.cut)
    if not study.design.reweights:
        return separate
    m = effective_matrix(study)
    weighted, cells = _reweighted(m, study.counts, (study.cut,)), []
    for hits, misses, rate in ((m.tp, m.fn, weighted.tpr), (m.fp, m.tn, weighted.fpr)):
        # As many rows as, drawn at random, would give the rate's log odds the same variance.
        padded = (hits + 0.5) * ratio(weighted.flagged, m.flagged, empty=1.0)
        padded = padded / (padded + (misses + 0.5) * ratio(weighted.fn + weighted.tn, m.fn + m.tn, empty=1.0))
        size = ratio(1, (1 / (hits + 0.5) + 1 / (misses + 0.5)) * padded * (1 - padded), empty=0.0)
        size = np.where(np.isnan(rate), 0, np.maximum(size - 1, 0))
        cells += [np.nan_to_num(rate) * size, (1 - np.nan_to_num(rate)) * size]
    matrix = ConfusionMatrix(tp=cells[0], fn=cells[1], fp=cells[2], tn=cells[3])
    return replace(separate, validation=matrix, threshold=study.cut)


def _reweighted(m: ConfusionMatrix, target: Target, edges: tuple[float, ...]) -> ConfusionMatrix:
    """A matrix drawn by verdict, with each verdict given its share of the target."""
    wanted = band_rows(target, edges)
    wanted = wanted / wanted.sum()
    low = ratio(wanted[0] * m.total, m.fn + m.tn, empty=0.0)
    high = ratio(wanted[1] * m.total, m.flagged, empty=0.0)
    return ConfusionMatrix(tp=m.tp * high, fp=m.fp * high, fn=m.fn * low, tn=m.tn * low)


def as_tally(side: ConfusionMatrix | Counts | Tally) -> Tally:
    """Counts or a matrix as a tally of verdicts. Each entry of an array becomes a group."""
    if isinstance(side, Tally):
        return side
    if isinstance(side, Counts):
        cells = {(1, -1): side.flagged, (0, -1): side.total - side.flagged}
    else:
        cells = {(1, 1): side.tp, (1, 0): side.fp, (0, 1): side.fn, (0, 0): side.tn}
    size = np.size(side.total)
    level, label = np.repeat(list(cells), size, axis=0).T
    count = np.ravel(list(cells.values())).astype(np.float64)
    return Tally(
        level=level,
        label=label,
        group=np.tile(np.arange(size), len(cells)),
        groups=pd.RangeIndex(size) if np.ndim(side.total) else None,
        fold=0 * level,
        count=count,
        score_sum=count * level,
        cuts=None,
    ).with_cells()
