"""What a table's columns hold, and the one rule by which a column gets a role."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ROLES, Options
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.tables import SAMPLE
from quantlab.readers.values import UNSAVED, distinct, either_mark, filled, is_number
from quantlab.readers.vocabulary import class_key, has, only

_SORTING = {"cluster", "stratum", "group", "topic", "fold", "flagged", "judge"}
"""A cluster, a stratum or a further judge may be the column of another of these roles."""
_WHO = frozenset(
    {"annotator", "rater", "coder", "reviewer", "expert", "human", "grader", "evaluator", "name", "by"}
)
_OUTCOMES = frozenset({"is", "ok", "pass", "passed", "success", "correct", "accepted"})
VERDICTS = frozenset({"pred", "predicted", "prediction", "verdict", "flagged"})


class MissingColumn(InputError):
    """A column that was named is not in the file."""

    def __init__(self, message: str, argument: str = "") -> None:
        super().__init__(message)
        self.argument = argument


class Profile:
    """What the first rows of a column hold."""

    def __init__(self, column: pd.Series) -> None:
        self.sample = sample = column.head(SAMPLE)
        different = distinct(sample.drop_duplicates().head(10 * MAX_CLASSES))[1]
        self.texts = [text for text in different if not vocabulary.is_blank(text)]
        self.numbers = sum(is_number(text) or text == UNSAVED for text in self.texts[:200])
        """How many of the first 200 different texts are numbers."""
        self.numeric = self.numbers > 0.5 * len(self.texts[:200])
        self.keys = {class_key(text) for text in self.texts[: 5 * MAX_CLASSES]}
        numbers = filter(is_number, self.texts[: 5 * MAX_CLASSES])
        keys = (class_key(text).lstrip("-") for text in numbers)
        self.fractional = self.numeric and any(key[:1].isdecimal() and not key.isdecimal() for key in keys)
        self.signs = set(vocabulary.signs(self.keys).values())
        self.signed, self.pair = bool(self.signs - {None}), {0, 1} <= self.signs
        self.constant = len(self.keys) == 1 and len(sample) > 4
        self.binary = self.keys <= {"0", "1", "-1"} or not self.numeric
        self.few = 1 < len(self.keys) <= min(len(sample) / 2, 20) and not self.fractional
        """Whether it holds a few classes."""
        sentences = sum(text.count(" ") > 3 for text in self.texts)
        self.prose = sentences > len(self.texts) / 2 and len(self.texts) > min(len(sample) / 4, 20)

    @cached_property
    def values(self) -> np.ndarray:
        return either_mark(self.sample) if self.numeric else np.empty(0)

    @property
    def shares(self) -> bool:
        return self.fractional and bool(np.all(np.isnan(self.values) | (abs(self.values - 0.5) <= 0.5)))

    @property
    def full(self) -> bool:
        return bool(filled(self.sample).all())


class Finder:
    """Holds the roles found, from the answers on."""

    def __init__(self, table: pd.DataFrame, options: Options) -> None:
        self.table, self.options = table, options
        self.profiles: dict[str, Profile] = {}
        self.candidates: dict[str, tuple[str, ...]] = {}
        """By role, the columns that were considered."""
        self.per_class: dict[str, str] = {}
        self.raters, self.groups = (
            columns_named(table, role, getattr(options, role)) for role in ("label", "group")
        )
        outputs = {role: columns_named(table, role, getattr(options, role)) for role in ("score", "flagged")}
        listed = [*outputs["score"][1:], *outputs["flagged"][1:]]
        judges = listed if options.judges is None else list(columns_named(table, "judges", options.judges))
        if judges and not any(outputs.values()):
            is_score = options.bounds is not None or self.profile(judges[0]).fractional
            outputs["score" if is_score else "flagged"] = (judges[0],)
        leaders = {each[0] for each in outputs.values() if each}
        self.judges = tuple(name for name in dict.fromkeys(judges) if name not in leaders)
        """The outputs that are used together with the score or the verdict."""
        given = options.given(*ROLES) | {"label": self.raters[:1], "group": self.groups[:1]} | outputs
        self.found = {role: columns_named(table, role, name)[0] for role, name in given.items() if name}
        more = [*product(["label"], self.raters[1:]), *product(["group"], self.groups[1:])]
        more += product(["judge"], self.judges)
        for (role, name), (other, same) in combinations([*self.found.items(), *more], 2):
            shared = {role, other} & {"cluster", "stratum", "judge"} and {role, other} <= _SORTING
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

    def columns(self, role: str) -> tuple[str, ...]:
        """The columns that have a role. There may be several raters, groups, or scores for the classes."""
        several = {"label": self.raters, "group": self.groups, "score": tuple(self.per_class.values())}
        several["judges"] = self.judges
        return several.get(role) or ((self.found[role],) if role in self.found else ())

    @property
    def free(self) -> list[str]:
        used = {*self.found.values(), *self.raters, *self.groups, *self.judges}
        return [name for name in self.table.columns if name not in used]

    def shown(self, names: Sequence[str]) -> str:
        """Columns for a question, each with a few of its values."""
        shown = ", ".join(
            words.column_with(name, [_short(text) for text in self.profile(name).texts[:3]])
            for name in names[:8]
        )
        return shown + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")

    def choose(
        self,
        role: str,
        what: str,
        fitting: Sequence[str],
        hinted: Sequence[str] = (),
        *,
        optional: bool = True,
    ) -> None:
        """Take the one column that fits a role by its name and values. Ask if there are several, or only hints."""
        if not self.open(role) or not (fitting or hinted):
            return
        self.candidates[role] = tuple(dict.fromkeys([*fitting, *hinted]))
        if len(fitting) != 1:
            raise self.question(
                role, what, list(dict.fromkeys(fitting or hinted)), optional=optional or not fitting
            )
        self.found[role] = fitting[0]

    def question(
        self, role: str, what: str, names: Sequence[str], *, optional: bool = True
    ) -> AmbiguousInput:
        """Which of these columns holds `what`. Labels may also be several raters', and outputs several judges'."""
        if len(names) == 1:
            question = f"Does column {self.shown(names)} hold {what}? If not, choose none."
            return AmbiguousInput(question, role, (*names, ""))
        question = f"{len(names):,} columns could hold {what}: {self.shown(names)}. Which one does?"
        numbered = [name for name in names if name[-1:].isdigit()]
        together = [",".join(numbered if len(numbered) > 1 else names)] if role == "label" else []
        if together:
            question += " It may be several, one for each rater."
        elif role in ("score", "flagged") and self.options.total is None and "label" in self.found:
            judges = [name for name in names if name in self.free]
            together = [",".join(judges)] if len(judges) > 1 else []
            question += " Several judges can be used together." if together else ""
        return AmbiguousInput(question, role, (*names, *together, *([""] if optional else [])))

    def either_side(self) -> list[str]:
        """The columns of yes and no whose names, such as "answer" or "result", could stand for either side."""
        names = [
            name for name in self.free[:50] if not (vocabulary.side(name) or vocabulary.names_output([name]))
        ]
        names = [name for name in names if vocabulary.names_role_only(name) or only(name, _OUTCOMES)]
        return [name for name in names if self.profile(name).pair and self.profile(name).few]

    def holds_no_classes(self, name: str) -> bool:
        """Whether a column that is named for a side holds a setting, or says who or what did the judging."""
        profile, who = self.profile(name), only(name, _WHO)
        if not profile.keys or UNSAVED in profile.texts or profile.pair or not (profile.constant or who):
            return False
        if profile.constant and self.either_side() and not has(name, VERDICTS):
            return True
        if None not in profile.signs or class_key(self.options.positive or "") in profile.keys:
            return False
        if who and profile.numeric:  # Raters 1, 2 and 3 beside a column of labels.
            return any(only(other, {"label", "annotation"}) for other in self.free)
        others = [self.profile(other) for other in self.table.columns[:50] if other != name]
        return not any(other.keys & profile.keys for other in others if not other.constant)


def _short(text: str) -> str:
    return f"{float(text):.4g}" if re.fullmatch(r"-?[0-9]{1,3}\.[0-9]{6,}", text) else text[:20]


def columns_named(table: pd.DataFrame, role: str, answer: str | Sequence[str] | None) -> tuple[str, ...]:
    """The columns that an answer names, in any letter case. Commas part several raters, groups or judges."""
    if isinstance(answer, str) and answer:
        is_list = role in ("label", "group", "judges", "score", "flagged") and answer not in table
        answer = [name.strip() for name in answer.split(",")] if is_list else [answer]
    found = []
    for name in answer or ():
        same = [name] if name in table else [each for each in table if each.casefold() == name.casefold()]
        if len(same) != 1:
            raise MissingColumn(
                f"There is no column {name!r}. The columns are {words.listed(table.columns, most=20)}.", role
            )
        found += same
    return tuple(found)
