"""Win, tie and loss against a baseline, as a rating of 1, ½ and 0."""

from typing import TypeVar

import numpy as np

from quantlab import words
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.counts.grid import cuts_with, levels
from quantlab.errors import InputError
from quantlab.readers.outcome_words import points_of

Side = TypeVar("Side")


def as_win_rate(side: Side) -> Side:
    """A tally of the classes win, tie and loss, as one of ratings. Anything else stays as it is."""
    if not isinstance(side, Tally) or side.classes is None:
        return side
    points = np.array([points_of(name) for name in side.classes], dtype=np.float64)
    if np.isnan(points).any():
        raise InputError(
            f"The classes {words.listed(side.classes, most=10)} have no order to rank by. Name them win, tie and "
            "loss, count one class against the rest, or give ratings with bounds."
        )
    given, cuts, labelled = side.level != NO_OUTPUT, cuts_with(None), side.has_label
    score = points[side.level] * given
    return side.with_cells(  # type: ignore[return-value]
        level=np.where(given, levels(score, cuts), NO_OUTPUT),
        cuts=cuts,
        score_sum=side.count * score,
        label=np.minimum(side.label, 0),
        rating=points[side.label.clip(0)] * labelled,
        bounds=(0.0, 1.0),
        classes=None,
        confidence=None,
        class_scores=None,
    )
