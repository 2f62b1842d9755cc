"""Which rows were drawn together, and what that does to the variance of a mean.

Clusters that the user has named always count. Groups count as clusters where the labelled rows bunch in them more
than the target's rows do. Rows of one group share part of their error, and that part cancels only as far as the
group has the same weight on both sides.
"""

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.counts.names import positions, united
from quantlab.engine.indexing import numbered, totals
from quantlab.engine.representative import label_weights
from quantlab.intervals import t_value, z_value
from quantlab.study import Study


def cluster_codes(study: Study, sides: list[Tally]) -> IntArray:
    """For the cells of the target and then of any labelled rows given apart: the cluster, or −1 if none.

    For exactly the rows given, clusters matter only if the labels were drawn cluster by cluster.
    """
    target, labelled = sides[0], sides[-1]
    alone = [np.full(len(side.count), -1) for side in sides]
    if labelled.cluster is not None:
        if study.scope == "rows" and not drawn_together(study):
            return np.concatenate(alone)
        if target is labelled:
            return labelled.cluster
        own = alone[0] if target.cluster is None else target.cluster
        return united([(target.clusters, own), (labelled.clusters, labelled.cluster)])[1]
    if study.by_group or not drawn_together(study):
        return np.concatenate(alone)
    of_labelled = np.where(labelled.has_label, labelled.group, -1)
    if target is labelled:
        return of_labelled
    if target.groups is not None and (labelled.group_positions(target.groups) < 0).all():
        # No group of the target has labels, so its rows too were drawn by whole group.
        return np.append(target.group + len(labelled.groups), of_labelled)  # type: ignore[arg-type]
    return np.append(alone[0], of_labelled)


def labelled_units(study: Study) -> IntArray | None:
    """Each labelled cell's cluster; or its group, if the groups get no answers of their own.

    A single group is a unit only beside a target that has groups.
    """
    rows = study.validation.labelled
    if rows.cluster is not None:
        return rows.cluster
    has_groups = rows.groups is not None and (len(rows.groups) > 1 or study.grouped)
    return rows.group if has_groups and not (study.by_group and study.grouped) else None


def drawn_together(study: Study) -> bool:
    """Whether the labelled rows bunch in their units more than drawing them one by one would give."""
    if labelled_units(study) is None:
        return False
    return unmatched_part(study, study.validation.labelled.count * label_weights(study, of_rows=True)) > 0


def unmatched_part(study: Study, weight: FloatArray) -> float:
    """How much of what the rows of one unit share stays in a mean with this `weight` for each labelled cell.

    For the units' shares s of that weight and t of the target, it is Σ(s − t)² over Σs², each less what single
    rows would give. It is 0 unless the first lies three standard deviations beyond chance.
    """
    rows, target, unit = study.validation.labelled, study.drawn_from, labelled_units(study)
    if unit is None or not weight.any():
        return 0.0
    share = weight / weight.sum()
    ours, of_rows = totals(unit, share), float(share**2 @ (1 / rows.count))
    of_pairs = ours @ ours - of_rows
    if of_pairs <= 1e-9 * of_rows:
        return 0.0
    by_cluster = rows.cluster is not None
    names, own_names = (side.clusters if by_cluster else side.groups for side in (target, rows))
    if names is None or own_names is None:
        return 1.0
    theirs = totals(target.cluster if by_cluster else target.group, target.count / target.total, len(names))  # type: ignore[arg-type]
    matched = np.append(theirs, 0)[positions(names, own_names)]
    by_chance = of_rows + 1 / target.total
    excess = ours @ ours - 2 * ours @ matched + theirs @ theirs - by_chance
    return float(excess / of_pairs) if excess > 3 * by_chance * np.sqrt(2 * matched @ matched) else 0.0


def design_effects(
    mean: IntArray,
    unit: IntArray,
    share: FloatArray,
    error: FloatArray,
    ordinary: FloatArray,
    confidence_level: float,
) -> FloatArray:
    """For each mean, the cluster-robust variance over the `ordinary` one, with Student's allowance for few units.

    The other arrays hold an entry for each cell: its mean, its unit, its share of the mean's weight, and the error
    of its rows. The robust variance is Σ (Σ share·error)² / (1 − Σ share) over the units. No effect is under 1.
    """
    entry, (own_mean, _) = numbered(mean, unit)
    leverage, means = totals(entry, share), len(ordinary)
    robust = totals(own_mean, ratio(totals(entry, share * error) ** 2, 1 - leverage, empty=0.0), means)
    units = ratio(1, totals(own_mean, leverage**2, means), empty=0.0)
    student = (t_value(units - 1, confidence_level) / z_value(confidence_level)) ** 2
    effect = student * ratio(robust, ordinary * (ordinary > 1e-30), empty=1.0)
    return np.where(units > 1 + 1e-9, np.maximum(effect, 1), np.inf)
