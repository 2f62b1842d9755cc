"""Labelled rows that come in groups: how many of them are worth one independent row.

Rows of one group share part of their error. That part cancels where a group has the same weight among the
labelled rows as in the target, and stays where it does not. So labels drawn by row from the target's own
groups need no widening, and labels drawn by whole group do. The data shows which is the case.
Clusters that the user has named take the place of the groups, and always count.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.counts.cells import added
from quantlab.counts.names import positions
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.representative import as_tally, label_weights
from quantlab.intervals import t_value, z_value
from quantlab.study import Study

FEW_GROUPS = 5
"""With fewer groups' worth of labelled rows, the spread between groups is hardly known."""


@dataclass(frozen=True)
class Clustering:
    """What the groups do to a mean over the labelled rows."""

    effect: float = 1.0
    """The factor on its variance, including Student's allowance for few groups."""
    groups: float = np.inf
    """How many groups of equal weight the rows amount to. Infinite where groups do not matter."""

    @property
    def assumption(self) -> str:
        """A sentence to add to a method's assumption."""
        if self.effect < 1.05:
            return ""
        return (
            " The labelled groups are like the target's. Rows of one group err alike, so the interval counts "
            f"{words.number(self.effect)} labelled rows as one."
        )

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        if self.groups >= FEW_GROUPS:
            return ()
        return (Diagnostic(Code.ONE_LABELLED_GROUP if self.groups == 1 else Code.FEW_LABELLED_GROUPS),)


def labelled_groups(study: Study) -> Tally | None:
    """The labelled rows, if they have clusters; or groups, and the question is about the whole target."""
    rows = study.validation
    if not isinstance(rows, Tally):
        return None
    return (
        rows.labelled
        if rows.clusters is not None or (rows.groups is not None and not study.by_group)
        else None
    )


def _units(rows: Tally) -> IntArray:
    return rows.group if rows.cluster is None else rows.cluster


def drawn_together(study: Study) -> bool:
    """Whether the labelled rows bunch in their clusters, or else groups, more than the design's draws would."""
    validation, target = (as_tally(side).without("weight") for side in (study.validation, study.target))
    rows, weights = validation.labelled, label_weights(replace(study, validation=validation, target=target))
    weights = ratio(weights, rows.count @ weights, empty=0.0)
    shares, alone = added(_units(rows), rows.count * weights, 0), float(rows.count @ weights**2)
    return bool(min(float(shares @ shares) - alone, _unmatched(rows, shares, alone, target)) > 1e-9 * alone)


def clustering(
    rows: Tally, weights: FloatArray | float, errors: FloatArray, target: object, confidence_level: float
) -> Clustering:
    """The design effect on a weighted mean of `errors` over `rows`, as an estimate for `target`.

    `weights` and `errors` hold one entry a cell. Without groups in the target, this is the cluster-robust
    variance over the ordinary one, and never under 1.
    """
    if (rows.groups is None and rows.clusters is None) or not np.any(weights):
        return Clustering()
    weights = np.asarray(weights) / np.sum(rows.count * weights)
    errors = errors - np.sum(rows.count * weights * errors)
    shares = np.bincount(_units(rows), rows.count * weights).astype(np.float64)
    alone = rows.count @ np.broadcast_to(weights**2, rows.count.shape)
    pairs = shares @ shares - alone
    exposure = _unmatched(rows, shares, alone, target if rows.cluster is None else None)
    if min(pairs, exposure) <= 1e-9 * alone:
        return Clustering()
    if shares.max() > 1 - 1e-9:
        return Clustering(groups=1)
    groups = float(1 / (shares @ shares))
    robust = np.sum(np.bincount(_units(rows), rows.count * weights * errors) ** 2 / (1 - shares))
    ordinary = rows.count @ (weights * errors) ** 2
    student = t_value(groups - 1, confidence_level) / z_value(confidence_level)
    excess = student**2 * (ratio(robust, ordinary) if ordinary > 1e-18 * alone else 1) - 1
    return Clustering(float(1 + exposure / pairs * max(excess, 0)), groups)


def _unmatched(rows: Tally, shares: FloatArray, alone: float, target: object) -> float:
    """Σ (a group's labelled share − its target share)², less what drawing single rows would give."""
    key, names = ("group", "groups") if rows.cluster is None else ("cluster", "clusters")
    if not isinstance(target, Tally) or getattr(target, names) is None:
        return float(shares @ shares - alone)
    theirs = np.bincount(getattr(target, key), target.count) / target.total
    matched = np.append(theirs, 0)[positions(getattr(target, names), getattr(rows, names))]
    by_chance = alone + 1 / target.total
    excess = shares @ shares - 2 * shares @ matched + theirs @ theirs - by_chance
    return float(excess) if excess > 3 * by_chance * np.sqrt(2 * matched @ matched) else 0.0


def class_clustering(
    rows: Tally, values: FloatArray, prevalence: ArrayLike, target: object, confidence_level: float
) -> Clustering:
    """The design effect on p·α + (1 − p)·β, where α and β are the means of `values` in each class."""
    sizes = np.bincount(rows.label, rows.count, 2)
    means = ratio(np.bincount(rows.label, rows.count * values, 2), sizes, empty=0.0)
    p = np.clip(np.nan_to_num(prevalence, nan=0.5).mean(), 0.05, 0.95)
    weights = ratio(np.array([1 - p, p]), sizes, empty=0.0)
    return clustering(rows, weights[rows.label], values - means[rows.label], target, confidence_level)


def gap_clustering(study: Study, values: FloatArray | None = None) -> Clustering:
    """The design effect on α − β, as the means of `values` (or else the verdicts) in each class."""
    if not isinstance(study.validation, Tally):
        return Clustering()
    rows, weights = study.validation.labelled, label_weights(study)
    values = rows.is_flagged(study.cut).astype(np.float64) if values is None else values
    sizes = np.bincount(rows.label, rows.count * weights, 2)
    means = ratio(np.bincount(rows.label, rows.count * weights * values, 2), sizes, empty=0.0)
    errors = (values - means[rows.label]) * (2 * rows.label - 1)
    return clustering(
        rows, ratio(weights, sizes[rows.label], empty=0.0), errors, None, study.confidence_level
    )
