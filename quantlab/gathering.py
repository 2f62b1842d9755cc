"""Checks an analysis's arguments against each other, once, and makes a study of them."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import checked, checked_number, common_shape
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.matrix import ExactRates
from quantlab.designs import find_design
from quantlab.designs.design import Target, Validation, column
from quantlab.errors import AmbiguousInput, InputError
from quantlab.study import MAX_REPLICATES, REPLICATES, SCOPES, Scope, Study, scored

Side = TypeVar("Side")


def gather(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: str,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    replicates: int = REPLICATES,
    by_group: bool = False,
    scope: Scope = "population",
) -> Study:
    """Check an analysis's arguments against each other, and bring them to their plainest form."""
    target = _checked_target(validation, target, by_group)
    if not 0.5 <= checked_number("confidence_level", confidence_level, high=np.inf) <= 0.9999:
        raise InputError(f"confidence_level must be between 0.5 and 0.9999, not {confidence_level}.")
    if threshold is not None:
        threshold = checked_number("threshold", threshold, low=-np.inf, high=np.inf)
    if scope not in SCOPES:
        raise InputError(f"scope must be one of {words.listed(SCOPES)}, not {scope!r}.")
    study = Study(
        validation=validation,
        target=target,
        sampling=sampling,
        design=find_design(sampling),
        threshold=threshold,
        bands=checked_bands(bands),
        confidence_level=float(confidence_level),
        replicates=int(checked_number("replicates", replicates, low=2, high=MAX_REPLICATES)),
        by_group=by_group,
        scope=scope,
    )
    _check_outcome(study)
    if study.outcome == "share":
        _check_threshold(study)
    _check_bands(study)
    _check_design(study)
    if not isinstance(validation, Tally):
        common_shape(validation=validation.tp, target=study.totals)
    return _simplified(study)


def checked_bands(bands: ArrayLike | None) -> tuple[float, ...] | None:
    """Score cuts, sorted."""
    if bands is None:
        return None
    return tuple(np.unique(checked("bands", bands, low=-np.inf, high=np.inf)).tolist()) or None


def _checked_target(validation: Validation, target: Target | None, by_group: bool) -> Target:
    """The target, which unless given is the validation's own rows."""
    if not isinstance(validation, ConfusionMatrix | Tally):
        raise InputError(f"validation must be a ConfusionMatrix or a Tally, not {type(validation).__name__}.")
    if target is None:
        if isinstance(validation, ExactRates):
            raise InputError("Rates hold no rows to count. Give a target.")
        own = validation
        target = own if isinstance(own, Tally) else Counts(flagged=own.flagged, total=own.total)
    if not isinstance(target, Counts | Tally):
        raise InputError(f"target must be Counts or a Tally, not {type(target).__name__}.")
    if isinstance(validation, Tally) and not validation.labels:
        raise InputError("validation has no labelled rows. Give some rows their true class.")
    if not np.any(target.total):
        raise InputError("The target's total is 0: there are no rows to count.")
    if by_group and isinstance(target, Tally) and target.groups is None:
        raise InputError("The target has no groups. Name the column that holds them with group.")
    return target


def _check_outcome(study: Study) -> None:
    ours, theirs = (getattr(side, "classes", None) for side in (study.validation, study.target))
    if ours != theirs:
        raise InputError(
            "The labelled rows and the target must have the same classes in the same order, but have "
            f"{words.listed(ours or ['yes', 'no'], most=10)} and {words.listed(theirs or ['yes', 'no'], most=10)}."
        )
    if getattr(study.target, "bounds", None) not in (None, getattr(study.validation, "bounds", None)):
        raise InputError("The labelled rows and the target must have the same bounds.")
    if study.outcome == "rating":
        rows = study.validation
        assert isinstance(rows, Tally)
        if not isinstance(study.target, Tally) or (study.target.cuts is None) != (rows.cuts is None):
            raise InputError("With ratings, the target must be a tally of the same judge's output.")


def _check_threshold(study: Study) -> None:
    sides = [side for side in map(scored, (study.validation, study.target)) if side]
    if study.threshold is not None:
        if sides and all(side.has_probabilities for side in sides) and not 0 <= study.threshold <= 1:
            raise InputError(
                f"threshold is {study.threshold:g}, but the scores lie between 0 and 1. Percentages and logits "
                "are read as probabilities, so give it as one."
            )
        return
    if len(sides) == 1:
        which, other = (
            ("target has", "labelled rows") if scored(study.target) else ("labelled rows have", "target")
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
    if getattr(validation, "bounds", None):
        return "If some rows were drawn from each of the judge's outputs 1 to 5, the cuts are 1, 2, 3 and 4."
    said = "For flagged against unflagged rows, that is the threshold in use at the time."
    if getattr(validation, "among", None):
        said += " If they were drawn by predicted class, count every class at once instead."
    return said


def _check_bands(study: Study) -> None:
    if not study.design.uses_bands:
        if study.bands is not None:
            raise InputError("bands applies only to labelled rows drawn with sampling 'by-prediction'.")
    elif study.bands is None:
        if scored(study.validation):
            raise AmbiguousInput(
                f"At which score cuts were the labelled rows drawn? {about_bands(study.validation)}",
                "bands",
            )
    elif study.scores is None and study.bands != (study.cut,):
        raise InputError(
            "Rows drawn by score band need scores on both sides, to weight each band by its share of the "
            "target. With counts or verdicts, bands can only be the threshold itself."
        )


def _check_design(study: Study) -> None:
    validation, design = study.validation, study.design
    if design.from_target and isinstance(validation, ExactRates):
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
    design.check(validation, study.target, study.edges)
    labelled = validation.labelled if isinstance(validation, Tally) else None
    for name, side in (("The target's", study.target), ("The labelled", labelled)):
        if isinstance(side, Tally) and not side.mass.any():
            raise InputError(f"{name} rows all have a weight of 0, in column {column(side, 'weight')}.")
        if isinstance(side, Tally) and side.clusters is not None and len(side.clusters) == 1:
            raise InputError(
                f"{name} rows all come from one cluster ({words.listed(side.clusters)} in column "
                f"{column(side, 'cluster')}), which cannot show how clusters differ: add rows from more clusters."
            )


def _check_labels_fit(study: Study) -> None:
    """Labelled rows that are among the target's rows cannot outnumber them, in any group or verdict."""
    validation, target = study.validation, study.target
    parts: dict[str, tuple[ArrayLike, ArrayLike]] = {}
    if not study.by_group:
        parts["rows"] = study.labels, np.sum(target.total)
        if study.outcome == "share":
            ours, theirs = study.matrix, study.counts
            parts["flagged rows"] = np.sum(ours.flagged), np.sum(theirs.flagged)
            parts["unflagged rows"] = np.sum(ours.total - ours.flagged), np.sum(theirs.total - theirs.flagged)
    elif isinstance(validation, Tally) and isinstance(target, Tally) and study.grouped:
        labelled = validation.labelled
        at = target.group_positions(labelled.groups)
        parts["rows in a group"] = (
            labelled.add_up(labelled.count, "group")[at >= 0],
            study.totals[at[at >= 0]],
        )
    for what, (labels, rows) in parts.items():
        if np.greater(labels, rows).any():
            raise InputError(
                f"Scope 'rows' needs labels that were drawn from those rows, but more {what} are labelled than "
                "the target has. Use scope 'population', or give the rows that they were drawn from."
            )


def _simplified(study: Study) -> Study:
    """Without the roles that make no difference, so that plain data always gets the plain answer."""
    validation, target, design = study.validation, study.target, study.design
    if isinstance(validation, Tally) and study.labels_known:
        whole = validation.labels == validation.total and study.scope == "population"
        validation = target = design.as_target(validation) if whole else validation
    tallies = [side for side in (validation, target) if isinstance(side, Tally)]
    idle = []
    if all(_evenly_weighted(side) for side in tallies):
        idle.append("weight")
    if all(
        _clusters_idle(side, study.by_group and (side is target or design.from_target)) for side in tallies
    ):
        idle.append("cluster")
    if study.scope == "rows" and study.all_labelled:
        idle.append("probability")
    plain = _without(validation, idle)
    target = plain if target is validation else _without(target, idle)  # type: ignore[assignment]
    return replace(study, validation=plain, target=target, design=design.simplified(plain, target))


def _without(side: Side, roles: list[str]) -> Side:
    return side.without(*roles) if isinstance(side, Tally) else side  # type: ignore[return-value]


def _evenly_weighted(rows: Tally) -> bool:
    return rows.weight is None or rows.mass.sum() ** 2 >= (1 - 1e-12) * rows.total * rows.mass_square.sum()


def _clusters_idle(rows: Tally, by_group: bool) -> bool:
    """Whether each cluster is one row; or, for an answer by group, each group lies within one cluster."""
    if rows.cluster is None or np.bincount(rows.cluster, rows.count).max() <= 1 + 1e-9:
        return True
    if not by_group or rows.groups is None:
        return False
    return bool((rows.cluster == rows.cluster[np.searchsorted(rows.group, rows.group)]).all())
