"""Checks an analysis's arguments against each other, once, and makes a study of them."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import checked, checked_level, checked_number, common_shape
from quantlab.counts import UNLABELLED, ConfusionMatrix, Counts, Tally, aligned, as_tally
from quantlab.counts.class_tallies import in_order, of_sizes
from quantlab.designs import find_design
from quantlab.designs.design import Design, column
from quantlab.errors import AmbiguousInput, InputError
from quantlab.study import MAX_DRIFT, MAX_REPLICATES, REPLICATES, SCOPES, Scope, Study, Target, Validation

Sizes = Mapping[Hashable, float]
MOST_CLASSES = 200


def gather(
    validation: Validation,
    target: Target | Sizes | None = None,
    *,
    sampling: str,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    replicates: int = REPLICATES,
    by_group: bool = False,
    scope: Scope = "population",
    drift: float | None = None,
) -> Study:
    """Check an analysis's arguments against each other, and bring them to their plainest form."""
    if not isinstance(validation, ConfusionMatrix | Tally):
        raise InputError(f"validation must be a ConfusionMatrix or a Tally, not {type(validation).__name__}.")
    if threshold is not None:
        threshold = checked_number("threshold", threshold, low=-np.inf, high=np.inf)
    if scope not in SCOPES:
        raise InputError(f"scope must be one of {words.listed(SCOPES)}, not {scope!r}.")
    design = find_design(sampling)
    study = Study(
        **_sides(validation, _checked_target(validation, target, scope), design, by_group),
        sampling=sampling,
        design=design,
        threshold=threshold,
        bands=checked_bands(bands),
        confidence_level=checked_level(confidence_level),
        replicates=int(checked_number("replicates", replicates, low=2, high=MAX_REPLICATES)),
        scope=scope,
        drift=None if drift is None else checked_number("drift", drift, high=MAX_DRIFT),
    )
    _check_outcome(study)
    _check_judges(study)
    if study.outcome == "share":
        _check_threshold(study)
    _check_bands(study)
    if study.scope == "population" and (target is None or target is validation):
        design.check_sizes(study.validation)
    study = _without_idle_roles(study)
    _check_design(study)
    if study.labels_known and scope == "population" and (study.target.label != UNLABELLED).all():
        study = study.changed(design.as_target)
    return replace(study, design=design.simplified(study.validation, study.target))


def checked_bands(bands: ArrayLike | None) -> tuple[float, ...] | None:
    """Score cuts, sorted."""
    if bands is None:
        return None
    return tuple(np.unique(checked("bands", bands, low=-np.inf, high=np.inf)).tolist()) or None


def _checked_target(
    validation: Validation, target: Target | Sizes | None, scope: Scope
) -> Validation | Target:
    """The target, which unless given is the validation's own rows."""
    if target is None:
        return validation
    if isinstance(target, Mapping | pd.Series) and getattr(validation, "classes", None):
        if scope == "rows":
            raise InputError(
                "The classes' sizes hold no rows, and are taken as exact already. Leave scope out."
            )
        return of_sizes(dict(target))
    if not isinstance(target, Counts | Tally):
        raise InputError(f"target must be Counts or a Tally, not {type(target).__name__}.")
    return target


def _sides(
    validation: Validation, target: Validation | Target, design: Design, by_group: bool
) -> dict[str, Any]:
    """The fields of a study that hold the two sides, as tallies of one class. Arrays become unrelated groups."""
    ours, theirs = np.shape(validation.total), np.shape(target.total)
    labelled = as_tally(validation)
    counted = labelled if target is validation else _like(as_tally(target), labelled)
    if labelled.exact and counted is labelled:
        raise InputError("Rates hold no rows to count. Give a target.")
    if not (ours or labelled.labels or isinstance(validation, ConfusionMatrix)):
        raise InputError("validation has no labelled rows. Give some rows their true class.")
    if not counted.total:
        raise InputError("The target's total is 0: there are no rows to count.")
    if by_group:
        if counted.groups is None or len(theirs) > 1:
            raise InputError(
                "The target has no groups. Name the column that holds them with group, or give Counts a list of "
                "numbers, with one entry a group."
            )
        if ours and ours != counted.groups.shape:
            raise InputError(
                "validation must be one matrix, or hold one entry for each of the target's groups."
            )
        if ours:
            labelled = replace(labelled, names={"group": counted.groups})
        return {"validation": labelled, "target": counted, "by_group": True, "unrelated": bool(ours)}
    if not (ours or theirs):
        return {"validation": labelled, "target": counted}
    shape, own_target = common_shape(validation=validation.total, target=target.total), counted is labelled
    labelled = labelled if ours else groups_as_clusters(labelled.labelled)
    if ours or design.from_target:
        labelled = _broadcast(labelled, ours, shape)
    counted = labelled if own_target else _broadcast(counted if theirs else counted.pooled, theirs, shape)
    return {"validation": labelled, "target": counted, "by_group": True, "unrelated": True, "arrays": shape}


def _like(target: Tally, labelled: Tally) -> Tally:
    """`target`, with the labelled rows' classes."""
    if labelled.classes is None:
        return aligned(target, labelled)
    if target.classes is None:
        raise InputError(
            f"The labelled rows have {len(labelled.classes)} classes, so the target needs the predicted class of "
            "each row, or the size of each predicted class."
        )
    return in_order(target, labelled.classes)


def groups_as_clusters(rows: Tally) -> Tally:
    """Labelled rows that are shared by several targets. Their own groups, if any, were drawn together."""
    if rows.groups is None or rows.cluster is not None or len(rows.groups) == 1:
        return rows.pooled
    return rows.changed(
        lambda each: each.with_cells(cluster=each.group, clusters=each.groups, group=0, groups=None)
    )


def _broadcast(rows: Tally, own: tuple[int, ...], shape: tuple[int, ...]) -> Tally:
    """A tally whose groups are the entries of an array of shape `own`, with a group for each entry of `shape`."""
    if own == shape:
        return rows
    source = np.broadcast_to(np.arange(np.prod(own, dtype=int)).reshape(own), shape).ravel()
    starts, ends = (np.searchsorted(rows.group, source, side) for side in ("left", "right"))
    group = np.repeat(np.arange(len(source)), ends - starts)
    copied = rows.cells_at(starts[group] + np.arange(len(group)) - np.searchsorted(group, group))
    return replace(
        copied,
        keys={**copied.keys, "group": group},
        names={**rows.names, "group": pd.RangeIndex(len(source))},
    )


def _check_outcome(study: Study) -> None:
    labelled, target = study.validation, study.target
    if labelled.classes is None and target.classes is not None:
        raise InputError(
            f"The target has the classes {words.listed(target.classes, most=10)}, and the labelled rows have a "
            "yes/no label or a rating. Read both sides alike."
        )
    if target.bounds not in (None, labelled.bounds):
        raise InputError("The labelled rows and the target must have the same bounds.")
    if study.outcome == "rating" and (target.cuts is None) != (labelled.cuts is None):
        raise InputError("With ratings, the target must be a tally of the same judge's output.")
    if study.outcome == "classes":
        if len(study.classes) > MOST_CLASSES:
            raise InputError(
                f"There are {len(study.classes):,} classes, and the limit is {MOST_CLASSES}. Merge some."
            )
        if study.threshold is not None or study.bands is not None:
            raise InputError(
                "With several classes a row's verdict is its likeliest class, so no threshold or bands apply."
            )


def _check_judges(study: Study) -> None:
    ours, theirs = study.validation.judges, study.target.judges
    if set(ours) != set(theirs):
        named = [words.listed(each) if each else "one output" for each in (ours, theirs)]
        raise InputError(
            f"The labelled rows have {named[0]}, and the target {named[1]}. Give both the same judges."
        )
    if ours and not study.design.from_target:
        raise InputError(
            "Several judges can be used together only with labels that were drawn from the rows being counted, and "
            f"sampling {study.design.key!r} has none. Use one of the judges."
        )


def _check_threshold(study: Study) -> None:
    sides = [side for side in (study.validation, study.target) if side.has_scores]
    if study.threshold is not None:
        if not 0 <= study.threshold <= 1 and sides and all(side.has_probabilities for side in sides):
            raise InputError(
                f"threshold is {study.threshold:g}, but the scores lie between 0 and 1. Percentages and logits "
                "are read as probabilities, so give it as one."
            )
        return
    if len(sides) == 1:
        which, other = (
            ("target has", "labelled rows") if study.target.has_scores else ("labelled rows have", "target")
        )
        raise AmbiguousInput(
            f"Only the {which} scores. Above which threshold were rows flagged in the {other}?", "threshold"
        )
    if not all(side.has_probabilities for side in sides):
        raise AmbiguousInput(
            "The scores are not probabilities, so 0.5 means nothing. Above which threshold is a row flagged?",
            "threshold",
        )


def about_bands(validation: Validation | None) -> str:
    """Help with the question at which score cuts the labelled rows were drawn."""
    rows = None if validation is None else as_tally(validation)
    if rows is not None and rows.bounds:
        return "If some rows were drawn from each of the judge's outputs 1 to 5, the cuts are 1, 2, 3 and 4."
    said = "For flagged against unflagged rows, that is the threshold in use at the time."
    if rows is not None and rows.pools_classes:
        said += " If they were drawn by predicted class, count every class at once instead."
    return said


def _check_bands(study: Study) -> None:
    if not study.design.uses_bands:
        if study.bands is not None:
            raise InputError("bands applies only to labelled rows drawn with sampling 'by-prediction'.")
    elif study.bands is None:
        if study.validation.has_scores:
            raise AmbiguousInput(
                f"At which score cuts were the labelled rows drawn? {about_bands(study.validation)}", "bands"
            )
    elif study.scores is None and study.bands != (study.cut,):
        raise InputError(
            "Rows drawn by score band need scores on both sides, to weight each band by its share of the "
            "target. With counts or verdicts, bands can only be the threshold itself."
        )


def _without_idle_roles(study: Study) -> Study:
    """Without the roles that make no difference, so that the methods for plain rows can take it."""
    labelled, target, idle = study.validation, study.target, []
    if _evenly_weighted(labelled) and (target is labelled or _evenly_weighted(target)):
        idle.append("weight")
    if _clusters_idle(target, study.by_group) and (
        target is labelled or _clusters_idle(labelled, study.by_group and study.design.from_target)
    ):
        idle.append("cluster")
    return study.changed(lambda rows: rows.without(*idle))


def _evenly_weighted(rows: Tally) -> bool:
    if rows.weight is None:
        return True
    return bool(0 < rows.mass.sum() ** 2 >= (1 - 1e-12) * rows.total * rows.mass_square.sum())


def _clusters_idle(rows: Tally, by_group: bool) -> bool:
    """Whether each cluster is one row; or, for an answer by group, each group lies within one cluster."""
    if rows.cluster is None or np.bincount(rows.cluster, rows.count).max() <= 1 + 1e-9:
        return True
    if not by_group or rows.groups is None:
        return False
    return bool((rows.cluster == rows.cluster[np.searchsorted(rows.group, rows.group)]).all())


def _check_design(study: Study) -> None:
    labelled, target, design = study.validation, study.target, study.design
    if design.from_target and labelled.exact:
        raise InputError(
            f"Rates that are taken as exact hold no labelled rows, so sampling {design.key!r} cannot use them. "
            "Use sampling 'separate'."
        )
    if study.scope == "rows" and not design.from_target:
        raise InputError(
            f"Scope 'rows' needs labels that were drawn from those rows, and sampling {design.key!r} has none. "
            "Use scope 'population', whose interval holds for these rows too."
        )
    if study.scope == "rows" and not study.labels_known:
        _check_labels_fit(study)
    design.check(labelled, target, study.edges)
    for name, side in (("The target's", target), ("The labelled", labelled.labelled)):
        if side.weight is not None and not side.mass.any():
            raise InputError(f"{name} rows all have a weight of 0, in column {column(side, 'weight')}.")
        if side.clusters is not None and len(side.clusters) == 1:
            raise InputError(
                f"{name} rows all come from one cluster ({words.listed(side.clusters)} in column "
                f"{column(side, 'cluster')}), which cannot show how clusters differ: add rows from more clusters."
            )


def _check_labels_fit(study: Study) -> None:
    """Labelled rows that are among the target's rows cannot outnumber them, in any group or verdict."""
    parts: dict[str, tuple[ArrayLike, ArrayLike]] = {}
    if not study.by_group:
        parts["rows"] = study.labels, study.target.total
    elif study.grouped:
        labelled = study.validation.labelled
        at = study.target.group_positions(labelled.groups)
        parts["rows in a group"] = (
            labelled.add_up(labelled.count, "group")[at >= 0],
            study.totals[at[at >= 0]],
        )
    if study.outcome == "share" and (study.unrelated or not study.by_group):
        ours, theirs = study.matrix, study.counts
        parts["flagged rows"] = ours.flagged, theirs.flagged
        parts["unflagged rows"] = ours.total - ours.flagged, theirs.total - theirs.flagged
    for what, (labels, rows) in parts.items():
        if np.greater(labels, np.multiply(rows, 1 + 1e-9)).any():
            raise InputError(
                f"Scope 'rows' needs labels that were drawn from those rows, but more {what} are labelled than "
                "the target has. Use scope 'population', or give the rows that they were drawn from."
            )
