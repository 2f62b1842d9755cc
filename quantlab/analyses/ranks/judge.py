"""How well the judge agrees with the labels on each system, and the raters with each other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.accuracy import without_output
from quantlab.analyses.ranks.wins import as_win_rate
from quantlab.arrays import FloatArray, Numbers, ratio
from quantlab.counts import NO_OUTPUT, UNSURE, Tally
from quantlab.designs import Sampling
from quantlab.designs.random import Random
from quantlab.engine.auto import metrics_fit
from quantlab.engine.metrics import METRICS
from quantlab.engine.representative import domains_of, label_weights
from quantlab.gathering import gather
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Limits
from quantlab.results.result_tables import result_table, warned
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
        yes/no labels it has the judge's tpr and fpr with their limits, as `evaluate` gives them, and
        judge_agreement: how often the verdict is the row's combined label. Several raters add rater_agreement,
        how often two of them agree, and rater_kappa, the same beyond chance (Fleiss). For ratings it has
        judge_bias (the mean of the judge's output less the rating), judge_gap (its root mean square) and
        correlation, and several raters add rater_gap, the root mean square difference between two of them.

    Examples
    --------
    >>> from quantlab import tally
    >>> rows = tally(flagged=[1, 1, 0, 0], label=[[1, 1, 0, 0], [1, 0, 0, 0]], combine="mean")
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


def agreement_table(study: Study, *, pooled: bool = False) -> pd.DataFrame:
    """`agreement`, from a checked study. With `pooled`, the groups make one row."""
    study = _by_labelled_group(study, pooled)
    rows = study.validation.labelled
    cells = _weighted(study)
    yes_or_no = rows.bounds is None or (rows.bounds == (0, 1) and not rows.has_scores)
    if yes_or_no:
        fit = metrics_fit(study.changed(_as_yes_or_no)).noting(*without_output(study))
        at = study.target.group_positions(rows.groups) if study.by_group else [0]
        columns = _of_verdicts(Interval(*np.reshape(fit.interval, (3, len(METRICS) + 1, -1))[..., at]))
    else:
        fit, columns = Fit(Limits.unknown(()), "direct", study.design.assumption), _of_ratings(cells)
    labels = cells.rows.add_up(rows.count, "group").round(6)
    table = rows.group_columns() if study.by_group else pd.DataFrame({"group": [ALL]})
    table = table.assign(
        labels=labels if (labels % 1).any() else labels.astype(int), **columns, **_of_raters(study, yes_or_no)
    )
    table = result_table(table, kind="agreement", fit=fit, study=study)
    del table.attrs["fit"]  # Its rows hold several values each.
    table.attrs["by"] = table.attrs["by"] or ("group",)
    return table


def _weighted(study: Study) -> _Labelled:
    rows = study.validation.labelled
    return _Labelled(
        rows if study.by_group else rows.changed(_in_one_group), rows.count * label_weights(study)
    )


def _by_labelled_group(study: Study, pooled: bool) -> Study:
    """With an answer for each labelled group. A group that the target lacks stands for its own labelled rows."""
    rows = study.validation.labelled
    if pooled or rows.groups is None:
        return replace(study, by_group=False, unrelated=False)
    study = replace(study, by_group=True, unrelated=True)
    if study.grouped and (domains_of(study, rows) >= 0).all():
        return study
    if study.design.reweights:
        weight = label_weights(replace(study, unrelated=False))
        sums = {"weight": rows.count * weight, "weight_square": rows.count * weight**2}
        rows = rows.with_cells(row_weight=weight, probability=None, exposure=None, **sums)
    return replace(study, validation=rows, target=rows, design=Random())


def _in_one_group(rows: Tally) -> Tally:
    return replace(rows, keys={**rows.keys, "group": 0 * rows.group}, names={})


def _as_yes_or_no(rows: Tally) -> Tally:
    """The mean of several raters' yes or no, as so much of a positive row and so much of a negative one."""
    if rows.rating is None:
        return rows.with_cells(bounds=None) if rows.bounds else rows
    share = np.where(rows.has_label, rows.rating, 1.0)
    parts = (
        rows.with_cells(
            sums={name: (values.T * part).T for name, values in rows.sums.items()},
            label=np.where(rows.has_label, label, rows.label),
            rating=None,
            bounds=None,
        )
        for label, part in ((1, share), (0, 1 - share))
    )
    return next(parts) + next(parts)


def _of_verdicts(metrics: Interval) -> dict[str, FloatArray]:
    """From the metrics (down) of each group (across)."""
    rates = {
        "tpr": metrics.at(METRICS.index("recall")),
        "fpr": metrics.at(METRICS.index("specificity")).complement(),
    }
    columns = {
        name + end: part
        for name, rate in rates.items()
        for end, part in zip(("", "_low", "_high"), rate, strict=True)
    }
    return columns | {"judge_agreement": metrics.value[-1]}


def _of_ratings(cells: _Labelled) -> dict[str, FloatArray]:
    rows, label = cells.rows, cells.rows.keys["rating"]
    judged = rows.level != NO_OUTPUT
    x, y = (v - np.nan_to_num(cells.mean(v, judged))[rows.group] for v in (rows.score, label))
    spread = np.sqrt(cells.mean(x * x, judged) * cells.mean(y * y, judged))
    return {
        "judge_bias": cells.mean(rows.score - label, judged),
        "judge_gap": np.sqrt(cells.mean((rows.score - label) ** 2, judged)),
        "correlation": ratio(cells.mean(x * y, judged), spread * (spread > 1e-12)),
    }


def _of_raters(study: Study, yes_or_no: bool) -> dict[str, FloatArray]:
    """Over all pairs of labels for one row. Fleiss' kappa is 1 − disagreement / 2p(1 − p), at the raters' own p."""
    # A row on which the raters tie has no label, and is the very disagreement to count.
    cells = _weighted(
        study.changed(lambda rows: rows.with_cells(label=np.where(rows.label == UNSURE, 0, rows.label)))
    )
    rows, pairs = cells.rows, cells.rows.rater_pairs
    at = rows.group_positions(study.validation.labelled.groups) if study.by_group else [0]
    if pairs is None or not pairs.any():
        return {}
    gap = cells.mean(ratio(rows.sums["rater_gaps"], pairs, empty=0.0), pairs / rows.count)
    if not yes_or_no:
        return {"rater_gap": np.sqrt(gap[at])}
    # An older tally file knows the raters' own share only where it kept their mean.
    of_cell = rows.rating if rows.rater_totals is None else ratio(rows.rater_totals, pairs, empty=0.0)
    share = cells.mean(np.nan if of_cell is None else of_cell, pairs / rows.count)
    return {"rater_agreement": 1 - gap[at], "rater_kappa": 1 - ratio(gap, 2 * share * (1 - share))[at]}
