"""The columns that sort rows into groups, topics, folds and the two sides of a split."""

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.counts.names import alike
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.dates import read_dates
from quantlab.readers.limits import MAX_GROUPS, MAX_TOPICS, at_most
from quantlab.readers.values import distinct
from quantlab.texts import TEXT

_VALIDATION = {"validation", "val", "valid", "dev", "labelled", "labeled", "calibration"}
_TARGET = {"target", "unlabelled", "unlabeled", "production", "prod", "population"}


def read_names(column: pd.Series, case: str | None) -> pd.Series:
    """Names as text. Only an empty cell is missing: a company may be called NA. Accents have one encoding."""
    codes, texts = distinct(column)
    names = pd.Series(alike(pd.Index(texts, dtype=TEXT).str.normalize("NFC")))
    first = names.groupby(names.str.casefold()).transform("first") if case != "different" else names
    if case is None and (clash := first != names).any():
        raise AmbiguousInput(
            f"Column {column.name!r} has both {first[clash].iloc[0]!r} and {names[clash].iloc[0]!r}. Are names that "
            "differ only in letter case the same?",
            "case",
            ("same", "different"),
        )
    places, kept = pd.factorize(first.replace("", None))
    return pd.Series(pd.Categorical.from_codes(places[codes], kept), index=column.index)


def read_groups(column: pd.Series, options: Options) -> tuple[pd.Series, str | None]:
    """The groups, and their period if they are dates."""
    dates = read_dates(column, period=options.period, order=options.dates)
    groups = read_names(column, options.case) if dates is None else dates.astype("category")
    at_most(len(groups.cat.categories), MAX_GROUPS, "groups", "Count them with `tally`, from Python.")
    return groups, None if dates is None else (options.period or "day")


def read_topics(column: pd.Series, options: Options) -> pd.Series:
    """The topics. Each is counted apart."""
    topics = read_names(column, options.case)
    advice = f"If column {column.name!r} holds groups, name it as the group."
    at_most(len(topics.cat.categories), MAX_TOPICS, "topics", advice)
    return topics


def read_split(
    column: pd.Series, weights: FloatArray, answer: str | None
) -> tuple[pd.Series, str, tuple[str, ...], str]:
    """Which rows are validation rows, the value that marks them, all the values, and a sentence."""
    values = read_names(column, "same")
    names = tuple(values.cat.categories)
    if answer is None:
        marks = [name for name in names if vocabulary.only(name, _VALIDATION)]
        rest = [name for name in names if name not in marks]
        if len(marks) > 1 or not all(vocabulary.only(name, _TARGET) for name in rest):
            raise AmbiguousInput(
                f"Which value of column {column.name!r} marks the validation rows? All other rows are then counted "
                "as the target. To keep the rows together, choose none.",
                "validation",
                (*names[:20], ""),
            )
        answer = marks[0] if marks else "validation"
    elif not (marks := [name for name in names if name.casefold() == answer.casefold()]):
        raise InputError(f"Column {column.name!r} has no value {answer!r}. It has {words.listed(names)}.")
    chosen = values.isin(marks)
    inside = float(weights[chosen.to_numpy()].sum())
    said = (
        f"Column {column.name!r} marks {words.number(inside)} as validation rows; the other "
        f"{words.number(float(np.sum(weights)) - inside)} are the target, with any labels hidden."
    )
    return chosen, answer, names[:20], said
