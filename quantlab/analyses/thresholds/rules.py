"""A threshold as a rule on a file's own column and scale, to be pasted into the user's code."""

import keyword

import numpy as np
from scipy.special import logit

from quantlab.counts import Tally
from quantlab.readers.scores import Scoring

_MOST_RATINGS = 11


def rule(threshold: float, scoring: Scoring | None) -> str:
    """The condition under which a row is flagged. Without `scoring`, the score is taken as it stands.

    >>> rule(0.4, Scoring("logit", scale="logits")), rule(0.3, Scoring("p_ham", scale="percentages", flipped=True))
    ('logit > -0.405', 'p_ham < 70')
    """
    if scoring is None:
        return f"score > {threshold:.12g}"
    column = _named(scoring.column)
    if scoring.rivals:
        return f"softmax([{', '.join(map(_named, (scoring.column, *scoring.rivals)))}])[0] > {threshold:.12g}"
    whole = 100 if scoring.scale == "percentages" else 1
    if scoring.winner:
        return f"({column} if the verdict is the class counted else {whole} - {column}) > {whole * threshold:.12g}"
    sign = "<" if scoring.flipped else ">"
    if scoring.scale == "logits":
        cut = round(float(logit(threshold)), 3) * (-1 if scoring.flipped else 1)
    elif scoring.scale == "other":
        cut = -threshold if scoring.flipped else threshold
    else:
        cut = whole * (1 - threshold if scoring.flipped else threshold)
    return f"{column} {sign} {round(cut, 13) + 0.0:.12g}"


def _named(column: str) -> str:
    return column if column.isidentifier() and not keyword.iskeyword(column) else f"row[{column!r}]"


def flagged_ratings(threshold: float, scoring: Scoring | None, rows: object) -> str:
    """Such as "4 or 5", where the scores are a few whole numbers and "above 3" is easily misread. Else empty."""
    if not isinstance(rows, Tally) or not rows.has_scores or rows.has_probabilities:
        return ""
    scores = np.unique(rows.with_output.score.round(9))
    if len(scores) > _MOST_RATINGS or (scores % 1).any() or not (scores > threshold).any():
        return ""
    flagged = np.sort(scores[scores > threshold] * (-1 if scoring and scoring.flipped else 1))
    *others, last = (f"{score + 0.0:g}" for score in flagged)
    return f"{', '.join(others)} or {last}" if others else last


def rule_in_words(threshold: float, scoring: Scoring | None, rows: object) -> str:
    """`rule`, with the ratings that it flags."""
    ratings = flagged_ratings(threshold, scoring, rows)
    return rule(threshold, scoring) + (f" (that is, {ratings})" if ratings else "")


def rule_if_needed(threshold: float, scoring: Scoring | None, rows: object) -> str:
    """`rule_in_words` where the bare threshold would mislead, and else nothing."""
    if (scoring is None or scoring.is_plain) and not flagged_ratings(threshold, scoring, rows):
        return ""
    return rule_in_words(threshold, scoring, rows)
