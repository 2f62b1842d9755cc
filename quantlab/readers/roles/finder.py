"""What a table's columns hold, and which of them have been given a role so far."""

import re
from itertools import combinations, product

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ROLES, Options
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.tables import SAMPLE
from quantlab.readers.values import UNSAVED, distinct, either_mark, is_number
from quantlab.readers.vocabulary import class_key

_SORTING = {"cluster", "stratum", "group", "topic", "fold", "flagged"}
"""A cluster or a stratum may be the column of another of these roles."""


class MissingColumn(InputError):
    """A column that was named is not in the file."""

    def __init__(self, message: str, argument: str = "") -> None:
        super().__init__(message)
        self.argument = argument


class Profile:
    """What the first rows of a column hold."""

    def __init__(self, column: pd.Series) -> None:
        sample = column.head(SAMPLE)
        different = distinct(sample.drop_duplicates().head(10 * MAX_CLASSES))[1]
        self.texts = [text for text in different if not vocabulary.is_blank(text)]
        self.numbers = sum(is_number(text) or text == UNSAVED for text in self.texts[:200])
        """How many of the first 200 different texts are numbers."""
        self.numeric = self.numbers > 0.5 * len(self.texts[:200])
        self.values = either_mark(sample) if self.numeric else np.empty(0)
        self.keys = {class_key(text) for text in self.texts[: 5 * MAX_CLASSES]}
        numbers = filter(is_number, self.texts[: 5 * MAX_CLASSES])
        keys = (class_key(text).lstrip("-") for text in numbers)
        self.fractional = self.numeric and any(key[:1].isdecimal() and not key.isdecimal() for key in keys)
        self.signed = any(sign is not None for sign in vocabulary.signs(self.keys).values())
        self.constant = len(self.keys) == 1 and len(sample) > 4
        self.binary = self.keys <= {"0", "1", "-1"} or not self.numeric
        self.shares = self.fractional and bool(
            np.all(np.isnan(self.values) | (abs(self.values - 0.5) <= 0.5))
        )


class Finder:
    """Holds the roles found, from the answers on."""

    def __init__(self, table: pd.DataFrame, options: Options) -> None:
        self.table, self.options = table, options
        self.profiles: dict[str, Profile] = {}
        self.raters = tuple(_named(table, "label", name) for name in _raters(table, options))
        given = options.given(*ROLES) | {"label": self.raters[0] if self.raters else ""}
        self.found = {role: _named(table, role, name) for role, name in given.items() if name}
        for (role, name), (other, same) in combinations(
            [*self.found.items(), *product(["label"], self.raters[1:])], 2
        ):
            shared = {role, other} & {"cluster", "stratum"} and {role, other} <= _SORTING
            if name == same and not shared:
                raise InputError(
                    f"Column {name!r} cannot be both the {role} and the {other}. Change one of them."
                )

    def profile(self, name: str) -> Profile:
        if name not in self.profiles:
            self.profiles[name] = Profile(self.table[name])
        return self.profiles[name]

    def open(self, role: str) -> bool:
        return role not in self.found and getattr(self.options, role) is None

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in (*self.found.values(), *self.raters)]

    def shown(self, names: list[str]) -> str:
        """Columns for a question, each with a few of its values."""
        values = ([_short(text) for text in self.profile(name).texts[:3]] for name in names[:8])
        shown = ", ".join(
            f"{name[:60]!r} ({', '.join(few) or 'empty'})" for name, few in zip(names, values, strict=False)
        )
        return shown + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")

    def confirm(self, role: str, names: list[str], question: str) -> None:
        """Ask whether one of `names` has the role, since its name alone does not settle that."""
        if self.open(role) and names:
            raise AmbiguousInput(f"{question} {self.shown(names)}. If not, choose none.", role, (*names, ""))

    def take(self, role: str, names: list[str], what: str, *, optional: bool = True) -> None:
        if self.open(role) and len(names) > 1:
            raise AmbiguousInput(
                f"{len(names)} columns could hold {what}: {self.shown(names)}. Which one is to be used?",
                role,
                (*names, "") if optional else names,
            )
        if self.open(role) and names:
            self.found[role] = names[0]


def _short(text: str) -> str:
    return f"{float(text):.4g}" if re.fullmatch(r"-?[0-9]{1,3}\.[0-9]{6,}", text) else text[:20]


def _raters(table: pd.DataFrame, options: Options) -> tuple[str, ...]:
    """The label's columns, as they were named. Beside `combine`, commas part them."""
    label = options.label or ()
    if isinstance(label, str):
        label = (
            tuple(map(str.strip, label.split(","))) if options.combine and label not in table else (label,)
        )
    return label


def _named(table: pd.DataFrame, role: str, name: str) -> str:
    loose = [each for each in table.columns if each.casefold() == name.casefold()]
    if name in table.columns or len(loose) == 1:
        return name if name in table.columns else str(loose[0])
    raise MissingColumn(
        f"There is no column {name!r}. The columns are {words.listed(table.columns, most=20)}.", role
    )
