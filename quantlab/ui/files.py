"""A user's file, before and after it has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from quantlab.errors import AmbiguousInput, InputError
from quantlab.planning.filled import FilledSheet, NeedsTarget
from quantlab.readers import COLUMNS, Reading

Place = Literal["anywhere", "rows"]
"""Where a file was put: in the zone that takes anything, or in the one for the rows to count."""

PASTED, TYPED_MATRIX, TYPED_SIZES = "Pasted text", "Typed matrix", "Typed sizes"
"""The names of files that exist only in the page."""
OF_THE_CLASS = ("positive", "score_of", "flagged_as")
"""The answers about a file that say which of its classes is counted."""
OF_BOTH_FILES = ("weight", "cluster", "stratum")
"""The roles whose column in the labels' file has that role among the rows to count too, if they have it."""


@dataclass(frozen=True)
class File:
    """A file that has been read."""

    name: str
    data: bytes = field(repr=False)
    reading: Reading
    answers: Mapping[str, Any] = field(default_factory=dict)
    """What the user said about it."""
    beside: bool = False
    """Whether it was read to match a file of labels."""

    @property
    def positive(self) -> str:
        """The class that is counted, as the file names it."""
        return str(self.reading.answers.get("positive", ""))


@dataclass(frozen=True, eq=False)
class Sheet:
    """A filled labelling sheet that has been read."""

    name: str
    data: bytes = field(repr=False)
    filled: FilledSheet
    answers: Mapping[str, Any] = field(default_factory=dict)
    """What the user said about it, such as what a blank means."""


@dataclass
class Reference:
    """A series that Compare methods sets the estimates against, and the columns that were picked for it."""

    name: str
    data: bytes = field(repr=False)
    period: str = ""
    value: str = ""


@dataclass(frozen=True)
class Upload:
    """A log, or a sheet of labels for logs. Such files are read together."""

    name: str
    data: bytes = field(repr=False)
    system: str = ""
    """The name that the user gave its system."""


def with_answer(answers: Mapping[str, Any], argument: str, value: object) -> dict[str, Any]:
    """One more answer about a file. A column has one role, so naming it frees it from any other."""
    frees = bool(value) and argument in COLUMNS
    kept = {name: each for name, each in answers.items() if not (frees and name in COLUMNS and each == value)}
    return kept | {argument: value}


@dataclass
class Draft:
    """A file, or a new set of answers about one, that is not in use yet."""

    name: str
    data: bytes = field(repr=False)
    place: Place = "anywhere"
    answers: dict[str, Any] = field(default_factory=dict)
    problem: InputError | None = None
    """What stopped the last try to read it. None until it has been tried."""
    is_sheet: bool = False
    not_ratings: bool = False
    """Whether the user has said that its numbers are classes."""

    @property
    def needs_rows(self) -> bool:
        """Whether it is a sheet that waits for the rows that it was drawn from."""
        return isinstance(self.problem, NeedsTarget)

    @property
    def question(self) -> AmbiguousInput | None:
        return self.problem if isinstance(self.problem, AmbiguousInput) else None

    def answer(self, argument: str, value: object) -> None:
        """Add an answer, so that the file is tried again."""
        self.answers = with_answer(self.answers, argument, value)
        self.problem = None

    def forget_the_class(self) -> None:
        self.answers = {name: value for name, value in self.answers.items() if name not in OF_THE_CLASS}
