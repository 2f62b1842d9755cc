"""The words for the outcome of a comparison with a baseline."""

import pandas as pd

from quantlab.readers.values import distinct, is_numeric
from quantlab.readers.vocabulary import class_key

POINTS = {
    **dict.fromkeys(("win", "wins", "won", "better"), 1.0),
    **dict.fromkeys(("tie", "ties", "tied", "draw", "same", "equal"), 0.5),
    **dict.fromkeys(("loss", "losses", "lose", "loses", "lost", "worse"), 0.0),
}


def points_of(name: str) -> float | None:
    """1 for a win, ½ for a tie and 0 for a loss.

    >>> [points_of(name) for name in ("Win", "draw", "LOST", "pass")]
    [1.0, 0.5, 0.0, None]
    """
    return POINTS.get(class_key(name))


def has_wins(column: pd.Series) -> bool:
    """Whether a column holds these words, and few others."""
    texts = [] if is_numeric(column) else distinct(column)[1]
    return len(texts) <= 20 and any(points_of(text) is not None for text in texts)
