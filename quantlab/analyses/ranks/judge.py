"""How well the judge agrees with the labels on each system, and the raters with each other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.groups import warned
from quantlab.analyses.ranks.wins import as_win_rate
from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.counts import Tally
from quantlab.counts.tallies import NO_OUTPUT
from quantlab.designs import Sampling
from quantlab.diagnostics import sentences
from quantlab.engine.classes.one_of_several import pooling_diagnostics
from quantlab.engine.direct.sample import sample_of
from quantlab.engine.representative import as_tally, label_weights
from quantlab.gathering import gather
from quantlab.intervals import share_interval
from quantlab.study import Study, Target, Validation

ALL = "all"


def agreement(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """How well the judge agrees with the labels in each group, and how well several raters agree.

    Parameters
    ----------
    validation
        The labelled rows. For the raters' columns, count them with a list of columns as `label`.
    target, sampling, threshold, bands, confidence_level
        As in `estimate`. The labelled rows are weighted to stand for the target.

    Returns
    -------
    pandas.DataFrame
        One row for each group that has labels, or the one row "all", with columns group and labels. For
        yes/no labels it has the judge's tpr and fpr with their limits, and judge_agreement: how often the
        verdict is the row's combined label. Several raters add rater_agreement, how often two of them agree,
        and rater_kappa, the same beyond chance. For ratings it has judge_bias (the mean of the judge's output
        less the rating), judge_gap (its root mean square) and correlation, and several raters add rater_gap,
        the root mean square difference between two of them.

    Examples
    --------
    >>> from quantlab import tally
    >>> rows = tally(flagged=[1, 1, 0, 0], label=[[1, 1, 0, 0], [1, 0, 0, 0]], combine="majority")
    >>> agreement(rows, sampling="random")[["group", "judge_agreement", "rater_agreement"]]
      group  judge_agreement  rater_agreement
    0   all            0.875             0.75
    """
    sides = as_win_rate(validation), as_win_rate(target)
    study = gather(
        *sides, sampling=sampling, threshold=threshold, bands=bands, confidence_level=confidence_level
    )
    return warned(agreement_table(study))


@dataclass(frozen=True)
class _Labelled:
    """The labelled cells, with how much each stands for."""

    rows: Tally
    mass: FloatArray

    def mean(self, values: Numbers, among: Numbers = 1.0) -> FloatArray:
        """For each group, among the given part of each cell."""
        mass = self.mass * among
        return ratio(self.rows.add_up(mass * values, "group"), self.rows.add_up(mass, "group"))

    def effective(self, among: FloatArray) -> FloatArray:
        """Kish's number of independent units. The rows of one cluster count as one."""
        rows, mass = self.rows, self.mass * among
        squares = mass**2 / np.maximum(rows.count, 1)
        if rows.cluster is not None:
            squares = mass * pd.Series(mass).groupby([rows.group, rows.cluster]).transform("sum").to_numpy()
        size = ratio(rows.add_up(mass, "group") ** 2, rows.add_up(squares, "group"), empty=0.0)
        return np.minimum(size, rows.add_up(rows.count * among, "group"))


def agreement_table(study: Study, *, pooled: bool = False) -> pd.DataFrame:
    """`agreement`, from a checked study. With `pooled`, the groups make one row."""
    cells = _labelled(study)
    if pooled:
        cells = _Labelled(replace(cells.rows, group=0 * cells.rows.group, groups=None), cells.mass)
    rows = cells.rows
    yes_or_no = rows.bounds is None or (rows.bounds == (0, 1) and rows.cuts is None)
    columns = _of_verdicts(cells, study) if yes_or_no else _of_ratings(cells)
    if rows.rater_pairs is not None and rows.rater_gaps is not None and rows.rater_pairs.any():
        gap = cells.mean(ratio(rows.rater_gaps, rows.rater_pairs, empty=0.0), rows.rater_pairs / rows.count)
        if yes_or_no:
            share = cells.mean(_labels(rows), rows.rater_pairs > 0)
            columns |= {"rater_agreement": 1 - gap, "rater_kappa": 1 - ratio(gap, 2 * share * (1 - share))}
        else:
            columns["rater_gap"] = np.sqrt(gap)
    labels = rows.add_up(rows.count, "group").round(6)
    names = [ALL] if rows.groups is None else rows.groups
    table = pd.DataFrame(
        {"group": names, "labels": labels if (labels % 1).any() else labels.astype(int), **columns}
    )
    doubts = pooling_diagnostics(study) if study.design.reweights else ()
    table.attrs = {"bounds": rows.bounds, "warnings": sentences(doubts)}
    return table


def _labelled(study: Study) -> _Labelled:
    rows = as_tally(study.validation).labelled
    if not (study.grouped and study.design.reweights):
        return _Labelled(rows, rows.count * label_weights(replace(study, validation=rows)))
    # Each group's labels stand for its own rows. The sample lists the labelled cells last.
    apart = replace(study, validation=rows, target=as_tally(study.target).unlabelled, by_group=True)
    sample = sample_of(apart)
    return _Labelled(rows, (sample.labels * sample.weight)[-len(rows.count) :])


def _labels(rows: Tally) -> FloatArray:
    return rows.label.astype(np.float64) if rows.rating is None else rows.rating


def _of_verdicts(cells: _Labelled, study: Study) -> dict[str, FloatArray]:
    rows, label = cells.rows, _labels(cells.rows)
    flagged, judged = rows.is_flagged(study.cut), rows.level != NO_OUTPUT
    columns: dict[str, FloatArray] = {}
    for name, among in (("tpr", label * judged), ("fpr", (1 - label) * judged)):
        size, rate = cells.effective(among), cells.mean(flagged, among)
        _, low, high = share_interval(np.nan_to_num(rate) * size, size, study.confidence_level)
        columns |= {name: rate, f"{name}_low": low, f"{name}_high": high}
    return columns | {"judge_agreement": cells.mean(1 - abs(flagged - label), judged)}


def _of_ratings(cells: _Labelled) -> dict[str, FloatArray]:
    rows, label = cells.rows, _labels(cells.rows)
    judged = rows.level != NO_OUTPUT
    x, y = (v - np.nan_to_num(cells.mean(v, judged))[rows.group] for v in (rows.score, label))
    spread = np.sqrt(cells.mean(x * x, judged) * cells.mean(y * y, judged))
    return {
        "judge_bias": cells.mean(rows.score - label, judged),
        "judge_gap": np.sqrt(cells.mean((rows.score - label) ** 2, judged)),
        "correlation": ratio(cells.mean(x * y, judged), spread * (spread > 1e-12)),
    }
