"""The sum of two tallies."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from quantlab import words
from quantlab.counts.names import united
from quantlab.counts.recoding import aligned, every_class, known_classes, place_of, with_classes
from quantlab.counts.spec import LABEL_SUMS, NAMED_KEYS, NO_OUTPUT
from quantlab.errors import InputError

if TYPE_CHECKING:
    from quantlab.counts.tallies import Tally

_TELLING = 10
"""Two batches hardly ever agree in the sum of so many scores, or in their counts and so many labels."""
_IN_WORDS = NAMED_KEYS | {
    "weight": "weights",
    "exposure": "chances of being drawn",
    "class_scores": "a probability for each class",
}


def total_of(first: "Tally", second: "Tally") -> "Tally":
    """Both sets of rows, counting the class of the first at the thresholds that both were counted at."""
    if first.classes is not None or second.classes is not None:
        first, second = _same_classes(first, second)
    second = aligned(second, first)
    if differing := _roles(first) ^ _roles(second):
        raise InputError(f"These tallies cannot be added: only one of them has {min(differing)}.")
    if first.bounds != second.bounds:
        raise InputError("These tallies cannot be added: their bounds differ.")
    if twice := repeated_periods(first, second, surely=True):
        raise InputError(
            f"Both tallies have the same rows for {words.listed(twice, most=3)}. Add each period once."
        )
    both = (first, second)
    cells: dict[str, Any] = {
        name: np.concatenate([part.sums.get(name, 0 * part.count) for part in both])
        for name in {**first.sums, **second.sums}
    }
    if any(part.rater_pairs is not None and part.rater_totals is None for part in both):
        cells["rater_totals"] = None
    keys = {key: np.concatenate([part.keys[key] for part in both]) for key in first.keys}
    names = {}
    for key in {**first.names, **second.names}:
        names[key], keys[key] = united([(part.names.get(key), part.keys[key]) for part in both])
    if first.cuts is not None and second.cuts is not None:
        cells["cuts"] = np.intersect1d(first.cuts, second.cuts)
        levels = np.concatenate([part.band(cells["cuts"]) for part in both])
        keys["level"] = np.where(keys["level"] == NO_OUTPUT, NO_OUTPUT, levels)
    return first.with_cells(
        keys=keys,
        names=names,
        **cells,
        **_class_counted(first, second),
        left_out=dict(Counter(first.left_out) + Counter(second.left_out)),
        warnings=tuple(dict.fromkeys(first.warnings + second.warnings)),
        notes=(),
        unread_date=first.unread_date or second.unread_date,
    )


def repeated_periods(first: "Tally", second: "Tally", *, surely: bool) -> list[str]:
    """The periods that have as many rows and the same output in both. `surely` rules out that this is chance."""
    if first.groups is None or second.groups is None or second.groups.nlevels > 1 or first.groups.nlevels > 1:
        return []
    at = first.group_positions(second.groups)
    if (at < 0).all() or second.periods is None:
        return []
    ours, theirs = (
        np.array(
            [rows.add_up(each, "group") for each in (rows.count, rows.score_sum, rows.count * rows.has_label)]
        )
        for rows in (first, second)
    )
    same = np.isclose(ours[:, at], theirs, rtol=1e-9) & (at >= 0)
    is_telling = (second.has_scores & (theirs[0] >= _TELLING)) | (same[2] & (theirs[2] >= _TELLING))
    return [str(name) for name in second.groups[same[0] & same[1] & (is_telling | (not surely))]]


def _roles(rows: "Tally") -> set[str]:
    """What both parts must have or lack. One may have no folds, or no second rater."""
    names = (rows.names.keys() | rows.sums.keys()) - {"fold", "weight_square", *LABEL_SUMS}
    return {_IN_WORDS.get(name, name) for name in names} | ({"scores"} if rows.cuts is not None else set())


def _classes_of_both(first: "Tally", second: "Tally") -> tuple[str, ...] | None:
    """A part may lack some classes. None where the two share none."""
    shorter, longer = sorted((known_classes(rows.all_classes or rows) for rows in (second, first)), key=len)
    further = tuple(name for name in shorter if place_of(name, longer) < 0)
    return longer + further if len(further) < len(shorter) else None


def _same_classes(first: "Tally", second: "Tally") -> tuple["Tally", "Tally"]:
    if first.classes == second.classes:
        return first, second
    ours, theirs, classes = every_class(first), every_class(second), _classes_of_both(first, second)
    if ours is None or theirs is None or classes is None:
        raise InputError("These tallies cannot be added: their classes differ.")
    return with_classes(ours, classes), with_classes(theirs, classes)


def _class_counted(first: "Tally", second: "Tally") -> dict[str, Any]:
    """Where one part cannot tell its other classes apart, the sum cannot either."""
    named = first if first.positive is not None else second
    if named.positive is None:
        return {}
    classes = _classes_of_both(first, second)
    rest = tuple(name for name in classes or named.rest if place_of(name, (named.positive,)) < 0)
    pooled = len(rest) > 1 or first.pools_classes or second.pools_classes
    whole = None
    if pooled and classes:
        ours, theirs = every_class(first), every_class(second)
        whole = ours + theirs if ours and theirs and _roles(ours) == _roles(theirs) else None
    return {"positive": named.positive, "rest": rest, "pools_classes": pooled, "all_classes": whole}
