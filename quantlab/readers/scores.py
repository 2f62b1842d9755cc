"""From a file's score columns to the score of the class that is counted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, softmax

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import OTHER_CLASS, Options
from quantlab.readers.class_names import Classes, Counted
from quantlab.readers.outcome_words import POINTS
from quantlab.readers.roles import Roles
from quantlab.readers.roles.verdicts import class_named
from quantlab.readers.values import (
    column_of,
    decimal_mark,
    distinct,
    hundredths,
    not_numbers,
    numbers,
    tidy,
    widened,
)
from quantlab.readers.vocabulary import class_key, has, tokens

THE_VERDICT = "the verdict"
"""The answer to `score_of` where each row's score is that of its own verdict."""

_CLEAR = 3.0
"""Standard errors between the classes' mean scores, past which the labels show whose score it is."""


@dataclass(frozen=True)
class Scoring:
    """How to compute one class's score. It holds for any part of the table."""

    column: str
    mark: str = "."
    scale: str = "other"
    flipped: bool = False
    """The column is the other class's."""
    rivals: tuple[str, ...] = ()
    """The other classes' logits."""
    winner: tuple[str, Mapping[str, float]] | None = None
    """The column of verdicts that the scores belong to, and what each verdict is."""
    no_score: float = np.inf
    """The number that stands for a score that failed."""
    unclear: float | None = None
    """The score of a row that has text in place of one, if it is to count as a class."""
    has_wins: bool = False
    """Whether win, tie and loss stand for 1, ½ and 0."""

    @property
    def is_plain(self) -> bool:
        """Whether the column's numbers are the scores as they stand."""
        return self.scale in ("probabilities", "other") and not (self.flipped or self.rivals or self.winner)

    def numbers(self, table: pd.DataFrame) -> NDArray[np.floating]:
        """The column's numbers as they stand."""
        values = numbers(table[self.column], self.mark)
        if self.has_wins:
            values = np.where(np.isnan(values), meanings(table[self.column], POINTS), values)
        return values if self.no_score == np.inf else np.where(values == self.no_score, np.nan, values)

    def __call__(self, table: pd.DataFrame) -> NDArray[np.floating]:
        values = self.numbers(table)
        scores = self._scores(table, values)
        if self.unclear is None:
            return scores
        return np.where(not_numbers(table[self.column], values), self.unclear, scores)

    def _scores(self, table: pd.DataFrame, values: NDArray[np.floating]) -> NDArray[np.floating]:
        if self.rivals:
            logits = np.array(
                [values, *(numbers(table[name], self.mark) for name in self.rivals)], dtype=float
            )
            return np.asarray(softmax(np.where(np.isfinite(logits), logits, np.nan), axis=0)[0])
        if self.scale == "logits":
            return np.where(np.isfinite(values), expit(widened(values) * (-1 if self.flipped else 1)), np.nan)
        if self.scale == "other":
            return -values if self.flipped else values
        values = hundredths(values) if self.scale == "percentages" else values
        if self.winner:
            verdict = meanings(table[self.winner[0]], self.winner[1])
            return np.select(
                [verdict == 1, verdict == 0], [widened(values), tidy(1 - widened(values))], np.nan
            )
        return tidy(1 - widened(values)) if self.flipped else values

    def __str__(self) -> str:
        scale = {
            "percentages": " Its percentages are read as shares, so 50 is threshold 0.5.",
            "logits": " Its logits are turned into probabilities, so logit 0 is threshold 0.5.",
            "other": " Its scores are not probabilities, so thresholds are on its own scale.",
        }.get(self.scale, "")
        if self.winner:
            return f"Each score is that of the row's verdict, and is turned into the positive class's.{scale}"
        turned = "1 − score" if self.scale != "other" else "−score"
        return (
            f"The scores are the other class's, so {turned} is used.{scale}"
            if self.flipped
            else scale.strip()
        )


def meanings(column: pd.Series, known: Mapping[str, float]) -> FloatArray:
    """Each row's class as 1, 0 or NaN."""
    codes, texts = distinct(column)
    return np.array([known.get(class_key(text), np.nan) for text in texts], dtype=np.float64)[codes]


def scoring_for(
    table: pd.DataFrame,
    weights: FloatArray,
    roles: Roles,
    classes: Classes,
    counted: Counted,
    options: Options,
) -> tuple[Scoring | None, str]:
    """The scoring for `counted`, and whose score the column is. None where only the verdicts are of use."""
    if roles.per_class:
        return class_scoring(table, roles, classes, counted.name, options), ""
    scoring = _scaled(table, roles.columns["score"], options)
    whose = _whose(table, weights, roles, classes, counted, scoring, options)
    if len(classes.names) > 2 and whose != counted.name:
        if "flagged" in roles.columns:
            return None, whose
        raise InputError(
            f"Column {scoring.column!r} is not the score of {counted.name!r}, and with more than two classes that "
            "cannot be worked out. Give a score column for each class, or the verdicts."
        )
    if whose != THE_VERDICT:
        return replace(scoring, flipped=whose != counted.name), whose
    if scoring.scale not in ("probabilities", "percentages"):
        return None, whose
    verdicts = {key: value for key, value in counted.verdicts.items() if not np.isnan(value)}
    return replace(scoring, winner=(roles.columns["flagged"], verdicts)), whose


def class_scoring(
    table: pd.DataFrame, roles: Roles, classes: Classes, name: str, options: Options
) -> Scoring:
    """The scoring for the class `name`, where each class has a column."""
    own = [column for key, column in roles.per_class.items() if classes.find(key) == name]
    if not own:
        raise InputError(
            f"None of the score columns {words.listed(roles.per_class.values())} is named after the class "
            f"{name!r}. Name its column with score."
        )
    scoring = _scaled(table, own[0], options)
    rivals = tuple(column for column in roles.per_class.values() if column != own[0])
    return replace(scoring, rivals=rivals) if scoring.scale == "logits" else scoring


def unscaled(table: pd.DataFrame, name: str, options: Options) -> Scoring:
    """How to read the numbers in a judge's column. One that lies apart from all the others may be a code."""
    scoring = Scoring(name, decimal_mark(table[name], options.decimal))
    if options.no_score:
        if not np.isfinite(code := numbers(column_of([options.no_score]), ".")[0]):
            raise InputError(f"no_score must be a number, not {options.no_score!r}.")
        return replace(scoring, no_score=float(code))
    values = scoring.numbers(table)
    for code in map(float, vocabulary.CODES if options.no_score is None else ()):
        if not (values == code).any():
            continue
        rest = np.unique(values[np.isfinite(values) & (values != code)])
        if len(rest) > 2 and rest[0] >= 0 and (code < 0 or rest[-1] <= (code + 1) / 10):
            raise AmbiguousInput(
                f"Column {name!r} runs from {rest[0]:g} to {rest[-1]:g}, apart from the value {code:g}. Does that "
                "number stand for a score that failed? If it is a score, choose none.",
                "no_score",
                (f"{code:g}", ""),
            )
    return scoring


def _scaled(table: pd.DataFrame, name: str, options: Options) -> Scoring:
    scoring = unscaled(table, name, options)
    values = scoring.numbers(table)
    values = values[np.isfinite(values)]
    low, high = values.min(initial=0), values.max(initial=0)
    percent = has(name, vocabulary.PERCENT)
    if options.scale is not None:
        scale = options.scale
    elif has(name, {"logit", "logits", "logodds"}) or {"log", "odds"} <= set(tokens(name)):
        scale = "logits"
    elif percent and low >= 0 and high <= 1 and not table[name].astype(str).str.contains("%").any():
        raise AmbiguousInput(
            f"Column {name!r} is named as percentages, but none is above 1. What are its scores?",
            "scale",
            ("percentages", "probabilities"),
        )
    elif low >= 0 and high <= 1:
        scale = "probabilities"
    elif low >= 0 and high <= 100 and (percent or (high > 10 and has(name, vocabulary.PROBABILITY))):
        scale = "percentages"
    elif has(name, {"prob", "proba", "probability"}) and not has(name, {"log"}):
        raise AmbiguousInput(
            f"Column {name!r} is named as a probability, but runs from {low:g} to {high:g}. What are its scores?",
            "scale",
            ("percentages", "logits", "other") if low >= 0 and high <= 100 else ("logits", "other"),
        )
    else:
        scale = "other"
    if scale in ("probabilities", "percentages") and (
        low < 0 or high > (1 if scale == "probabilities" else 100)
    ):
        raise InputError(f"Column {name!r} runs from {low:g} to {high:g}, so it does not hold {scale}.")
    return replace(scoring, scale=scale)


def _whose(
    table: pd.DataFrame,
    weights: FloatArray,
    roles: Roles,
    classes: Classes,
    counted: Counted,
    scoring: Scoring,
    options: Options,
) -> str:
    """The class that a high score stands for, or `THE_VERDICT`."""
    columns, binary = roles.columns, len(classes.names) == 2
    other = next((name for name in classes.names if name != counted.name), OTHER_CLASS)
    choices = score_owners(classes, roles)
    if said := options.score_of:
        if whose := other if said == OTHER_CLASS else said if said in choices else classes.find(said):
            return whose
        raise InputError(f"score_of must be one of {words.listed(choices, most=20)}, not {said!r}.")
    scores, gap = scoring(table), 0.0
    if "label" in columns:
        gap = _gap(scores, meanings(table[columns["label"]], counted.labels), weights)
    if named := _named_after(scoring.column, classes):
        if binary and gap * (1 if named == counted.name else -1) < -_CLEAR:
            raise _question(
                scoring.column, choices, f" Its name says {named!r}, but the labels say otherwise."
            )
        return named
    if "flagged" in columns:
        verdict = meanings(table[columns["flagged"]], counted.verdicts)
        found = _by_verdicts(scores, verdict, weights, scoring.scale, len(classes.names))
        if found == THE_VERDICT or (found == "" and not binary):
            return THE_VERDICT
        if found:
            return counted.name if found == "up" else other
        if found == "":
            raise _question(scoring.column, choices, " The verdicts do not follow from it by any threshold.")
    if classes.signed and counted.name == classes.names[1]:
        return counted.name
    if gap > _CLEAR or (gap < -_CLEAR and binary):
        return counted.name if gap > 0 else other
    raise _question(scoring.column, choices)


def _named_after(column: str, classes: Classes) -> str | None:
    """The class in a score column's name: "spam" of "prob_spam", and the other one of "prob_not_spam"."""
    key = class_named(column)
    opposite = classes.find(vocabulary.negated(key) or "") if len(classes.names) == 2 else None
    return classes.find(key) or (opposite and next(name for name in classes.names if name != opposite))


def _question(column: str, choices: tuple[str, ...], why: str = "") -> AmbiguousInput:
    return AmbiguousInput(f"Which class is the score in column {column!r} for?{why}", "score_of", choices)


def _by_verdicts(
    scores: NDArray[np.floating], verdict: FloatArray, weights: FloatArray, scale: str, classes: int
) -> str | None:
    """How scores go with verdicts: "up", "down" or `THE_VERDICT`; "" if in no way; None if they cannot show."""
    usable = np.isfinite(scores) & (weights > 0)
    flagged, rest = (scores[usable & (verdict == value)] for value in (1, 0))
    winning = scale != "other" and scores[usable].min(initial=1) >= 1 / classes
    if not rest.size or not flagged.size:
        return THE_VERDICT if winning else None
    if flagged.min() >= rest.max():
        few = min(weights[usable & (verdict == value)].sum() for value in (1, 0)) < 5
        return "" if winning and few else "up"
    if winning:
        return THE_VERDICT
    if rest.min() >= flagged.max() and classes == 2:
        return "down"
    # Thresholds that differ by topic, or a few verdicts that were overruled, still part the scores well.
    return (
        "up" if _gap(scores, verdict, weights) > _CLEAR and np.median(rest) < 0.5 and scale != "other" else ""
    )


def _gap(scores: NDArray[np.floating], classes: FloatArray, weights: FloatArray) -> float:
    """Welch's statistic for the positives' mean score against the negatives'."""
    moments = []
    for value in (1, 0):
        rows = np.isfinite(scores) & (classes == value)
        size = weights[rows].sum()
        if size < 3:
            return 0.0
        squeezed = np.arcsinh(scores[rows].astype(np.float64))
        mean = np.average(squeezed, weights=weights[rows])
        moments.append((mean, np.average((squeezed - mean) ** 2, weights=weights[rows]) / (size - 1)))
    return float((moments[0][0] - moments[1][0]) / max(np.sqrt(moments[0][1] + moments[1][1]), 1e-100))


def score_owners(classes: Classes, roles: Roles) -> tuple[str, ...]:
    """What a high score could stand for: the answers to `score_of`."""
    return (*classes.names, THE_VERDICT) if "flagged" in roles.columns else classes.names
