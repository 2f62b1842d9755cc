"""What a browser tab has been given and told. Widgets and the URL only show this model, and edit it.

Nothing is ever deleted from it. A file or typed numbers that go out of use are set aside, and the answers about a set
of data come back with that data. The files' bytes are in `tab_store`, so a workspace is small and can be copied.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath
from typing import Any, Literal

from quantlab.counts import ConfusionMatrix, Counts

MatrixForm = Literal["counts", "rates", "exact"]
Purpose = Literal["validation", "target", "labels", "universe"]
Side = Literal["validation", "target", "universe"]
Way = Literal["upload", "paste", "type", "example", "counts"]
"""How data is being given. With "counts", only the two counts are open, because they are being typed."""

MATRIX_NUMBERS: dict[MatrixForm, tuple[str, ...]] = {
    "counts": ("tp", "fp", "fn", "tn"),
    "rates": ("alpha", "beta", "positives", "negatives"),
    "exact": ("alpha", "beta"),
}
COUNT_NUMBERS = ("flagged", "total")
SIDES: tuple[Side, ...] = ("validation", "target")
PASTED, TYPED_MATRIX, TYPED_SIZES = IN_THE_PAGE = "Pasted text", "Typed matrix", "Typed sizes"
"""The names of files that exist only in the page."""
SIZE_SETTINGS = ("my_size", "my_unit")
"""The size of the whole, which holds for as long as the rows to count are the same."""
MOST_LINKS_KEPT = 3

_OF_THE_CLASS = ("positive", "score_of", "flagged_as")
_OF_THE_SCORES = (*_OF_THE_CLASS, "score", "flagged", "scale", "bounds")


@dataclass
class Answers:
    """What the user has said about one set of data. None means that they have not said."""

    sampling: str | None = None
    bands: tuple[float, ...] | None = None
    threshold: float | None = None
    labelled: str | None = None
    scope: str | None = None
    topic: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    """The controls that mean nothing for other data, such as today's threshold. See `links.of_the_data`."""
    from_link: str | None = None
    """The `sampling` that came with a link, before the file that it is now applied to."""

    @property
    def size_settings(self) -> dict[str, str]:
        return {key: text for key, text in self.settings.items() if key in SIZE_SETTINGS}


@dataclass
class Typed:
    """Typed numbers, under their names in the URL. A number that was not given is absent."""

    form: MatrixForm = "counts"
    numbers: dict[str, float] = field(default_factory=dict)

    def names(self, side: Side) -> tuple[str, ...]:
        return MATRIX_NUMBERS[self.form] if side == "validation" else COUNT_NUMBERS

    def of(self, side: Side) -> dict[str, float]:
        return {name: self.numbers[name] for name in self.names(side) if name in self.numbers}

    def is_whole(self, side: Side) -> bool:
        return len(self.of(side)) == len(self.names(side))

    def counted(self, side: Side) -> ConfusionMatrix | Counts:
        values: dict[str, Any] = self.of(side)
        if side == "target":
            return Counts(**values)
        if self.form == "counts":
            return ConfusionMatrix(**values)
        rates = {"tpr": values.pop("alpha"), "fpr": values.pop("beta")}
        return ConfusionMatrix.from_rates(**rates, **values, exact=self.form == "exact")


@dataclass(eq=False)
class Upload:
    """A file that the user gave, with all that they said about it."""

    name: str
    digest: str
    """Its key in `tab_store`."""
    purpose: Purpose
    answers: dict[str, Any] = field(default_factory=dict)
    title: str = ""
    """The name that the user gave its system or topic."""
    state: Literal["new", "in use", "set aside"] = "new"
    """A file stays "new" until it is clear whether it replaces those in use or joins them."""
    kind: str | None = None
    """What the loader takes it for, once that is known."""
    problem: str = ""
    """Why it was set aside as unreadable."""
    given_as: str = ""
    """Its name before any number was added."""
    link_text: str = ""
    """Its content, if that is a typed or pasted matrix or its sizes, which a link carries."""

    @property
    def side(self) -> Side:
        return "validation" if self.purpose == "labels" else self.purpose

    @property
    def is_on_disk(self) -> bool:
        return not self.name.startswith(IN_THE_PAGE)

    def answer(self, given: Mapping[str, object]) -> None:
        """Add reading options. None takes one back."""
        self.answers = {name: value for name, value in {**self.answers, **given}.items() if value is not None}


@dataclass
class Reference:
    """A series that the estimates are set against, and the columns that were picked for it."""

    name: str
    digest: str
    period: str = ""
    value: str = ""


@dataclass(eq=False)
class UserData:
    """The user's files and numbers, for every page. Each side is given either by files or by typed numbers."""

    files: list[Upload] = field(default_factory=list)
    typed: Typed = field(default_factory=Typed)
    typed_aside: list[tuple[Side, Typed]] = field(default_factory=list)
    pasted: str = ""
    class_names: str | None = None
    """The names in the form for a matrix of several classes. None while another form is chosen."""
    answers: Answers = field(default_factory=Answers)
    sides: frozenset[str] = frozenset()
    """The sides that the data had when it was last read."""
    from_link: bool = False
    """Whether these are a link's numbers, which the user has not touched."""
    _earlier_answers: dict[frozenset[tuple[str, str]], Answers] = field(default_factory=dict)

    def in_use(self, side: Side | None = None) -> list[Upload]:
        return [each for each in self.files if each.state == "in use" and side in (None, each.side)]

    @property
    def new(self) -> list[Upload]:
        return [each for each in self.files if each.state == "new"]

    @property
    def has_uploads(self) -> bool:
        """Whether any of the data is of a kind that a link does not carry."""
        shared = [each.side for each in self.in_use() if each.link_text]
        return len(set(shared)) < len(self.in_use()) + len(self.new)

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.typed.numbers or self.typed_aside)

    def add(self, name: str, digest: str, purpose: Purpose, **more: Any) -> None:
        """Take a file. The very same one is taken once, and another of the same name gets a number."""
        known = next((each for each in self.files if (each.digest, each.purpose) == (digest, purpose)), None)
        if known is None:
            path, taken = PurePath(name), {each.name for each in self.files if each.digest != digest}
            names = (f"{path.stem} ({number}){path.suffix}" if number > 1 else name for number in count(1))
            self.files.append(
                Upload(next(n for n in names if n not in taken), digest, purpose, given_as=name, **more)
            )
        elif known.state != "in use":
            known.state = "new"

    def rivals(self, uploads: list[Upload]) -> list[Upload]:
        """The files in use that new ones of one side may be meant to replace.

        Sheets and logs add up, but a sheet of the same name may be a newer version as well as another person's copy.
        """
        held = self.in_use(uploads[0].side)
        kinds, names = {each.kind for each in uploads + held}, {each.given_as for each in uploads}
        if kinds == {"sheet"}:
            return [each for each in held if each.given_as in names]
        return [] if kinds == {"log"} else held

    def use(self, uploads: list[Upload], *, instead: bool) -> None:
        """Put files of one side in use, `instead` of their rivals or beside them."""
        side = uploads[0].side
        with self._changing(side):
            self._set_numbers_aside(side)
            if self.from_link and side == "validation":  # The link's counts are another classifier's.
                self._set_numbers_aside("target")
            _set_aside(self.rivals(uploads) if instead else ())
            if uploads[0].purpose == "validation" and not self.in_use(side):
                self._forget_the_targets_class()
            for upload in uploads:
                upload.state, upload.problem = "in use", ""

    def join_sheets(self, sheets: list[Upload]) -> None:
        """Use filled sheets as the labels, and the rows that were in use as those that they were drawn from."""
        with self._changing("validation"):
            self._set_numbers_aside("target")
            for upload in self.in_use("validation"):
                upload.purpose = "target"
            for sheet in sheets:
                sheet.state = "in use"

    def remove(self, *uploads: Upload) -> None:
        with self._changing(uploads[0].side):
            _set_aside(uploads)

    def move(self, upload: Upload, purpose: Purpose) -> None:
        """Use a file for something else."""
        self.remove(upload)
        upload.purpose, upload.state = purpose, "new"

    def read_otherwise(self, upload: Upload, given: Mapping[str, object]) -> None:
        """Change how a file is read. What was said of its old scores, groups or class is asked again."""
        upload.answer(given)
        answers = self.answers
        if given.keys() & _OF_THE_SCORES:
            answers.threshold, answers.bands, answers.settings = None, None, answers.size_settings
        if given.keys() & {"group", "period"}:
            answers.labelled, answers.settings = None, answers.size_settings
        if "positive" in given and upload.side == "validation":
            self._forget_the_targets_class()
            self._set_numbers_aside("target")

    def type_number(self, name: str, value: float | None) -> None:
        """Typed numbers take the place of that side's files."""
        side: Side = "target" if name in COUNT_NUMBERS else "validation"
        if value is None:
            self.typed.numbers.pop(name, None)
        elif self.typed.of(side):
            self.typed.numbers[name] = value
        else:
            with self._changing(side):
                _set_aside(self.in_use(side))
                self.typed.numbers[name] = value
        self.from_link = False

    def remove_numbers(self, side: Side) -> None:
        with self._changing(side):
            self._set_numbers_aside(side)

    def use_numbers_again(self, at: int) -> None:
        side, earlier = self.typed_aside.pop(at)
        with self._changing(side):
            self._set_numbers_aside(side)
            _set_aside(self.in_use(side))
            self.typed.numbers |= earlier.numbers
            if side == "validation":
                self.typed.form, self.class_names = earlier.form, None

    def _set_numbers_aside(self, side: Side) -> None:
        names = [
            name
            for name in self.typed.numbers
            if side == ("target" if name in COUNT_NUMBERS else "validation")
        ]
        if names:
            numbers = {name: self.typed.numbers.pop(name) for name in names}
            self.typed_aside.append((side, Typed(self.typed.form, numbers)))

    def _forget_the_targets_class(self) -> None:
        """The labels set the class that is counted, and the rows to count follow them."""
        for upload in self.in_use("target"):
            upload.answer(dict.fromkeys(_OF_THE_CLASS))

    def _key(self) -> frozenset[tuple[str, str]]:
        typed = {(side, "typed") for side in SIDES if self.typed.of(side)}
        return frozenset({(each.purpose, each.digest) for each in self.in_use()} | typed)

    @contextmanager
    def _changing(self, side: Side) -> Iterator[None]:
        """Other data needs its own answers. Those given so far hold only where a missing side is added."""
        before, old = self._key(), self.answers
        yield
        after, self.from_link = self._key(), False
        if after == before or (
            before < after and side not in self.sides and after not in self._earlier_answers
        ):
            return
        same_rows = side == "validation" and any(purpose == "target" for purpose, _ in before & after)
        fresh = Answers(settings=old.size_settings if same_rows else {})
        self._earlier_answers[before], self.answers = old, self._earlier_answers.pop(after, fresh)
        self.sides = frozenset()


def _set_aside(uploads: Iterable[Upload]) -> None:
    for upload in uploads:
        upload.state = "set aside"


@dataclass
class Workspace:
    """All that one tab holds."""

    own: UserData | None = None
    """The data on show. None while that is an example."""
    set_aside: list[UserData] = field(default_factory=list)
    """What an example or a link took the place of, the latest first."""
    example: str | None = None
    """The example that was chosen. With None, each page shows its usual one."""
    example_answers: dict[str, Answers] = field(default_factory=dict)
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each page's own settings, as the URL shows them. Those that all pages share are under ""."""
    reference: Reference | None = None
    way: Way | None = None
    """None while the forms for data are closed."""

    @property
    def is_open(self) -> bool:
        """Whether all the forms for data are on show."""
        return self.way not in (None, "counts")

    @property
    def own_set_aside(self) -> UserData | None:
        """The data that the user gave and can go back to. What came from a link is not theirs."""
        return next((each for each in self.set_aside if not each.from_link), None)

    def show(self, own: UserData | None) -> None:
        """Put this data on show, or with None an example. What was on show is set aside, not lost."""
        others = [each for each in self.all_own if each is not own and not each.is_empty]
        links = [each for each in others if each.from_link][:MOST_LINKS_KEPT]
        self.own, self.set_aside = own, [each for each in others if not each.from_link] + links

    def mine(self) -> UserData:
        """The data to add to: that on show, or a fresh set in place of an example."""
        self.own = self.own or UserData()
        return self.own

    @property
    def all_own(self) -> list[UserData]:
        return [each for each in (self.own, *self.set_aside) if each]

    def digests(self, *, set_aside: bool) -> list[str]:
        """The keys of the files that are set aside, or of all the others."""
        uploads = (each for own in self.all_own for each in own.files)
        reference = [self.reference.digest] if self.reference and not set_aside else []
        return [each.digest for each in uploads if (each.state == "set aside") == set_aside] + reference
