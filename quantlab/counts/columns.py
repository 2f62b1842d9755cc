"""Which column of a frame plays which part, and what each may hold."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from numbers import Number
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.counts.spec import LIMITS, NAMED_KEYS
from quantlab.errors import AmbiguousInput, InputError

Combine = Literal["majority", "mean"]
DESIGN_ROLES = ("weight", "cluster", "stratum", "probability")
MAX_CLASSES = 1000


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names by role, and what the labels are, as `tally` takes them."""

    score: str | Mapping[Any, str] | None = None
    flagged: str | None = None
    judges: Sequence[str] = ()
    label: str | list[str] | None = None
    group: str | Mapping[str, str] | None = None
    """One column; or several, each under the name that results give it."""
    fold: str | None = None
    count: str | None = None
    weight: str | None = None
    cluster: str | None = None
    stratum: str | None = None
    probability: str | None = None
    classes: Sequence[Hashable] | None = None
    bounds: tuple[float, float] | None = None
    combine: Combine | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    """Further named keys, such as covariates, and the column of each."""
    by: tuple[str, ...] = ()
    """The columns whose values get a tally each."""

    @property
    def raters(self) -> list[str]:
        """The columns that hold labels."""
        if isinstance(self.label, list):
            return self.label
        return [] if self.label is None else [self.label]

    @property
    def class_scores(self) -> list[str]:
        """The column of each class's probability, in the order of `classes`."""
        return [self.score[name] for name in self.classes or ()] if isinstance(self.score, Mapping) else []

    @property
    def one_score(self) -> str | None:
        """The score's column, unless each class has its own."""
        return None if isinstance(self.score, Mapping) else self.score

    @property
    def output(self) -> str | None:
        """The column with the score or the verdict."""
        return self.one_score or self.flagged

    @property
    def all_judges(self) -> list[str]:
        """The outputs that are used together, if there are several. A score or a verdict leads them."""
        return list(dict.fromkeys(filter(None, (self.output, *self.judges)))) if self.judges else []

    @property
    def rated_from(self) -> tuple[float, float] | None:
        """The bounds of a label that is a number. Several raters' mean of yes and no is one."""
        return self.bounds or ((0.0, 1.0) if self.combine == "mean" and len(self.raters) > 1 else None)

    @property
    def named(self) -> dict[str, Any]:
        """The column of each key that has names."""
        return {**self.given(*NAMED_KEYS), **self.keys}

    @property
    def naming(self) -> list[str]:
        """The columns that hold names."""
        each = (name.values() if isinstance(name, Mapping) else [name] for name in self.named.values())
        return [*chain(*each), *self.all_judges, *self.by]

    @cached_property
    def numeric(self) -> dict[str, str]:
        """The column of each of the specification's values."""
        score = {} if self.one_score is None else {"score": self.one_score}
        return score | self.given(*LIMITS) | {f"class{at}": name for at, name in enumerate(self.class_scores)}

    @cached_property
    def names(self) -> list[str]:
        """Every column that has a role."""
        return [*self.numeric.values(), *self.given("flagged").values(), *self.raters, *self.naming]

    def given(self, *roles: str) -> dict[str, str]:
        """The names of those `roles` that have a column."""
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}

    def check(self, available: Iterable[object]) -> None:
        """Raise unless the roles go together, and each name is exactly one of the `available` columns."""
        if (self.score is None) == (self.flagged is None) and (self.score is not None or not self.judges):
            raise InputError(
                "Name one column with the classifier's output: either score or flagged. Or name several as judges."
            )
        if self.judges and self.class_scores:
            raise InputError("With a score for each class, list those columns among the judges instead.")
        if both := set(self.judges) & set(self.raters):
            raise InputError(f"Column {min(both)!r} holds the labels, so it cannot be a judge too.")
        self._check_classes()
        self._check_raters()
        available = list(available)
        for name in self.names:
            if not isinstance(name, str | int | tuple):
                raise InputError(f"Give a column's name, such as 'score', not a {type(name).__name__}.")
            if name not in available:
                raise InputError(f"There is no column {name!r}. The columns are {words.listed(available)}.")
            if available.count(name) > 1:
                raise InputError(f"More than one column is called {name!r}. Rename one of them.")

    def _check_classes(self) -> None:
        if self.classes is None:
            return
        if self.bounds is not None:
            raise InputError("Give classes or bounds, not both: a label is either a class or a number.")
        if not 2 <= len({str(name) for name in self.classes}) == len(self.classes) <= MAX_CLASSES:
            raise InputError(f"classes must list from 2 to {MAX_CLASSES:,} different classes.")
        if self.one_score is not None:
            raise InputError(
                "With classes, give the predicted class as flagged, or score={class: column} with a column of "
                "probabilities for each class."
            )
        if isinstance(self.score, Mapping) and set(self.score) != set(self.classes):
            odd = set(self.score) ^ set(self.classes)
            raise InputError(
                f"score and classes must name the same classes, but differ in {words.listed(odd)}."
            )

    def _check_raters(self) -> None:
        if self.combine not in (None, "majority", "mean"):
            raise InputError(f"combine must be 'majority' or 'mean', not {self.combine!r}.")
        if self.combine == "mean" and self.classes is not None:
            raise InputError("Classes have no mean. Use combine='majority'.")
        if self.combine is None and len(self.raters) > 1:
            raise AmbiguousInput(
                "Several columns hold labels. Is a row's label that of the majority, or their mean?",
                "combine",
                ("majority", "mean"),
            )


def must_hold_numbers(name: object) -> InputError:
    """The error for a column of text, dates or the like."""
    return InputError(f"Column {name!r} must hold numbers. read_predictions reads text.")


def refuse(column: pd.Series, bad: NDArray[np.bool_], rule: str) -> None:
    """Raise for the first `bad` value of a column. A row is named by its index, counted from 1."""
    if not bad.any():
        return
    at = int(bad.argmax())
    value = "has no value" if pd.isna(column.iloc[at]) else f"has {words.listed([column.iloc[at]])}"
    row = "a row" if column.index[at] < 0 else f"row {column.index[at] + 1}"
    raise InputError(f"Column {column.name!r} must hold {rule}, but {row} {value}.")


def as_numbers(column: pd.Series) -> NDArray[np.floating]:
    """The column as floats, with NaN where it is missing. Single precision stays single."""
    precision = np.float32 if column.dtype.kind == "f" and column.dtype.itemsize == 4 else np.float64
    if column.dtype.kind not in "biuf":
        column = column.astype(object).where(column.notna(), None)
        if not all(isinstance(value, Number | np.bool_) for value in column.dropna()):
            raise must_hold_numbers(column.name)
    elif isinstance(
        column.dtype, np.dtype
    ):  # pandas would search it for missing values, which are NaN already.
        return np.asarray(column.to_numpy(), dtype=precision)
    return np.asarray(column.to_numpy(dtype=precision, na_value=np.nan))


def as_binary(column: pd.Series) -> NDArray[np.floating]:
    """The column as 0, 1 and NaN."""
    values = as_numbers(column)
    other = ~np.isnan(values) & (values != 0) & (values != 1)
    if other.any():
        raise InputError(f"Column {column.name!r} must hold 0 or 1, but has {values[other][0]:g}.")
    return values
