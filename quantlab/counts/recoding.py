"""The same rows under other classes: one against the rest, the opposite one, or a longer list of them."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, IntArray
from quantlab.counts.grid import GRID, levels
from quantlab.counts.spec import NO_OUTPUT
from quantlab.errors import InputError

if TYPE_CHECKING:
    from quantlab.counts.tallies import Tally


def place_of(name: str, classes: tuple[str, ...]) -> int:
    """Where a class stands, or −1. As in the readers, letter case is no difference."""
    folded = [each.casefold() for each in classes]
    if name in classes:
        return classes.index(name)
    return folded.index(name.casefold()) if name.casefold() in folded else -1


def known_classes(rows: "Tally") -> tuple[str, ...]:
    """The names of the classes that the rows keep or pool. The one counted is the last."""
    return rows.classes or (() if rows.positive is None else (*rows.rest, rows.positive))


def every_class(rows: "Tally") -> "Tally | None":
    """The rows with the outcome "classes", if they tell all their classes apart."""
    if rows.classes is not None or rows.all_classes is not None:
        return rows.all_classes or rows
    if rows.positive is None or rows.pools_classes or rows.cuts is not None:
        return None
    return _recoded(rows, np.array([0, 1]) if rows.rest else np.zeros(2, int), classes=known_classes(rows))


def with_classes(rows: "Tally", classes: tuple[str, ...]) -> "Tally":
    """Rows of several classes under another list of them, which holds every class that they use."""
    at = np.array([place_of(name, classes) for name in rows.classes or ()])
    scores = None
    if rows.class_scores is not None:
        scores = np.zeros((len(rows.count), len(classes)))
        scores[:, at] = rows.class_scores
    return _recoded(rows, at, classes=classes, class_scores=scores)


def counting(rows: "Tally", name: str) -> "Tally":
    """The yes/no tally for one class."""
    known = known_classes(rows)
    if (at := place_of(name, known)) < 0:
        have = (
            f"Their classes are {words.listed(known, most=10)}." if known else "Their classes have no names."
        )
        raise InputError(f"These rows have no class {name!r}. {have}")
    if known[at] == rows.positive:
        return rows
    if rows.classes is None and not rows.pools_classes:
        return opposite(rows)
    whole = every_class(rows)
    if whole is None or whole.classes is None:
        raise InputError(
            f"These rows count the class {rows.positive!r}, and cannot tell {name!r} from the rest. "
            f"Read them again with positive={name!r}."
        )
    several = len(whole.classes) > 2
    return _recoded(
        whole,
        np.arange(len(whole.classes)) == place_of(name, whole.classes),
        **dict.fromkeys(("classes", "class_scores", "confidence")),
        positive=known[at],
        rest=known[:at] + known[at + 1 :],
        pools_classes=several,
        all_classes=whole if several else None,
    )


def opposite(rows: "Tally") -> "Tally":
    """A tally of two classes, counting the other. A probability p becomes 1 − p, and any other score its negative."""
    named = {"positive": rows.negative, "rest": known_classes(rows)[-1:], "turned": not rows.turned}
    if rows.cuts is None:
        return _recoded(rows, np.array([1, 0]), **named)
    top = float(rows.has_probabilities)

    def mirrored(scores: FloatArray) -> FloatArray:
        return np.round(1 - scores, 12) if top else -scores

    cuts = np.unique(mirrored(rows.cuts))
    if top:
        cuts = np.union1d(cuts[(cuts >= 0) & (cuts <= 1)], GRID[(GRID < 0) | (GRID > 1)])
    # A score that equals a cut is flagged there for neither class, so its cell stays at that cut.
    edges = np.r_[2 * rows.cuts[0] - 1, rows.cuts, 2 * rows.cuts[-1] + 1]
    lower, upper = edges[rows.level], edges[rows.level + 1]
    typical = np.where(abs(upper - rows.score) < 1e-4 * (upper - lower), upper, (lower + upper) / 2)
    silent = rows.level == NO_OUTPUT
    return rows.with_cells(
        level=np.where(silent, NO_OUTPUT, levels(mirrored(typical), cuts)),
        label=np.where(rows.has_label, 1 - rows.label, rows.label),
        score_sum=np.where(silent, 0.0, top * rows.count - rows.score_sum),
        cuts=cuts,
        rater_totals=None if rows.rater_totals is None else rows.sums["rater_pairs"] - rows.rater_totals,
        **named,
    )


def aligned(rows: "Tally", like: "Tally") -> "Tally":
    """`rows`, counting the class that `like` counts.

    The classes' names decide. Where they have none in common, two readings of one column are still opposite if
    only one of them turned it round.
    """
    if rows.outcome != "share" or like.outcome != "share":
        return rows
    if rows.positive is not None and like.positive is not None:
        at = place_of(like.positive, known_classes(rows))
        if at == len(rows.rest):
            return rows
        if at >= 0 and not (rows.pools_classes and rows.has_scores):
            return counting(rows, like.positive)
        if at >= 0 or place_of(rows.positive, like.rest) >= 0:
            return _to_absent_class(rows, like)
    same_column = "output" in rows.columns and rows.columns["output"] == like.columns.get("output")
    if same_column and rows.turned != like.turned and not (rows.pools_classes or like.pools_classes):
        return opposite(rows)
    return rows


def _to_absent_class(rows: "Tally", like: "Tally") -> "Tally":
    """`rows` count one of the other classes of `like`, and may hold no row of its own."""
    assert like.positive is not None
    if not (rows.pools_classes or like.pools_classes):
        return replace(opposite(rows), positive=like.positive)
    if (whole := every_class(rows)) is None or rows.has_scores:
        raise InputError(
            f"One tally counts the class {like.positive!r}, and the other {rows.positive!r}. "
            f"Read both with positive={like.positive!r}."
        )
    return counting(with_classes(whole, (*known_classes(whole), like.positive)), like.positive)


def _recoded(rows: "Tally", codes: IntArray, **changes: object) -> "Tally":
    """Verdicts and labels, each replaced by its entry in `codes`."""
    level, label = (np.where(key < 0, key, codes[key.clip(0)]) for key in (rows.level, rows.label))
    if rows.rater_totals is not None:
        # The raters' mean label can be turned round, but not split by class.
        is_opposite = codes.tolist() == [1, 0]
        if codes.tolist() != [0, 1]:
            changes["rater_totals"] = rows.sums["rater_pairs"] - rows.rater_totals if is_opposite else None
    if changes.get("classes") is not None:
        changes |= {"positive": None, "rest": (), "turned": False}
    return rows.with_cells(level=level, label=label, score_sum=rows.count * level.clip(0), **changes)
