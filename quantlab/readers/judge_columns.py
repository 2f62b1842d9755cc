"""The columns of further judges, and classes that count as one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.positive import EITHER
from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.class_names import Counted, UnknownClass
from quantlab.readers.roles import Roles
from quantlab.readers.roles.finder import Profile
from quantlab.readers.scores import meanings
from quantlab.readers.sorting_columns import read_names
from quantlab.readers.values import distinct, is_numeric, read_numbers
from quantlab.readers.vocabulary import class_key
from quantlab.texts import TEXT


def judge_outputs(column: pd.Series, counted: Counted, *, signed: bool, decimal: str | None) -> pd.Series:
    """As 1 and 0 if the judge answers with the file's classes. Otherwise its numbers, or its words."""
    profile = Profile(column)
    known = {
        key: value for key, value in {**counted.verdicts, **counted.labels}.items() if np.isfinite(value)
    }
    if signed:
        is_yes = any(value == 1 and vocabulary.sign(key) == 1 for key, value in known.items())
        signs = vocabulary.signs(profile.keys).items()
        known = {key: float(sign == is_yes) for key, sign in signs if sign is not None} | known
    if profile.keys <= known.keys() or (not profile.numeric and len(profile.keys & known.keys()) > 1):
        return pd.Series(meanings(column, known), column.index)
    if profile.numeric or is_numeric(column):
        return pd.Series(read_numbers(column, decimal), column.index)
    return read_names(column, "same")


def other_judges(table: pd.DataFrame, roles: Roles) -> list[str]:
    """The unused columns that answer with the classes of the labels, and are named as no rater's."""
    if "label" not in roles.columns:
        return []
    label = Profile(table[roles.columns["label"]])
    free = [
        name for name in table.columns[:50] if name not in roles.names and vocabulary.side(name) != "truth"
    ]
    return [
        name
        for name in free
        if (vocabulary.names_output([name]) or not label.numeric)
        and not vocabulary.has(name, vocabulary.ABOUT)
        and len(Profile(table[name]).keys & label.keys) > 1
    ]


def with_classes_merged(
    table: pd.DataFrame, roles: Roles, options: Options
) -> tuple[pd.DataFrame, Sequence[str]]:
    """Where `positive` is several classes: with that one name in place of each. And then all the classes as written."""
    names = [*roles.raters, *filter(None, [roles.columns.get("flagged")]), *roles.judges]
    parts = str(options.positive).split(EITHER)
    if len(parts) < 2:
        return table, ()
    found = {name: distinct(table[name]) for name in names}
    own = [text for name in names if name not in roles.judges for text in found[name][1]]
    classes = {class_key(text): text for text in own if not vocabulary.is_blank(text)}
    if class_key(str(options.positive)) in classes:
        return table, ()
    if roles.per_class:
        raise InputError(
            "With a score for each class, one class is counted at a time. Name the verdicts as flagged."
        )
    if roles.raters and (absent := [part for part in parts if class_key(part) not in classes]):
        written = tuple(classes.values())
        raise UnknownClass(
            f"There is no class {words.listed(absent)}. There are {words.listed(written)}.", written
        )
    wanted, merged = set(map(class_key, parts)), {}
    for name, (codes, texts) in found.items():
        renamed = np.array(
            [options.positive if class_key(text) in wanted else text for text in texts], dtype=object
        )
        if name not in roles.judges or {class_key(text) for text in texts if text} <= classes.keys():
            merged[name] = pd.Series(renamed[codes], table.index, dtype=TEXT)
    return table.assign(**merged), tuple(classes.values())
