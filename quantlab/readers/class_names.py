"""Which classes a file has, and which of them is counted. Matrices and rows share these rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ALL, EVERY_CLASS, UNCLEAR, Options
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.values import is_number
from quantlab.readers.vocabulary import class_key

UNSURE = -np.inf
"""Among a column's labels as numbers, one that was skipped or "unsure"."""
_AS_A_CLASS = {"positive": 1.0, "negative": 0.0}


@dataclass(frozen=True)
class Values:
    """What one side, the truth or the verdicts, holds."""

    where: str = ""
    """As the subject of a message: "Column 'judge'"."""
    rows: Mapping[str, float] = field(default_factory=dict)
    """How many rows have each spelling."""
    first: Mapping[str, int] = field(default_factory=dict)
    """The data row where each first stands, if the file has rows."""
    listed: bool = False
    """Whether these are the classes along a matrix's axis, which need not all be on the other."""

    @property
    def keys(self) -> dict[str, str]:
        """Each class's key, with its first spelling."""
        found: dict[str, str] = {}
        for text in self.rows:
            if not vocabulary.is_blank(text):
                found.setdefault(class_key(text), class_key(text) if is_number(text) else text)
        rest = {key: text for key, text in found.items() if key not in ("none", "-", "—")}
        return rest if set(vocabulary.signs(rest).values()) == {0, 1} else found


Strays = tuple[Values, Mapping[str, str]]
"""A side, with the keys and spellings of its values that are no class."""


@dataclass(frozen=True)
class Counted:
    """A class to count, and what each label and verdict is for it: 1, 0, `UNSURE` or NaN for neither.

    Where all the classes are kept, it has no name, and each value's place among them instead of 1 or 0.
    """

    name: str
    labels: Mapping[str, float]
    verdicts: Mapping[str, float]


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    """All of them. With yes and no, the no comes first."""
    counted: tuple[Counted, ...]
    signed: bool
    """Whether they are two, and read as no and yes."""
    notes: tuple[str, ...] = ()
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def find(self, text: str) -> str | None:
        """The class that `text` stands for."""
        return _find(text, self.names, self.signed)

    def about(self, counted: Counted) -> dict[str, Any]:
        """The fields by which a tally or a matrix says which class it counts."""
        rest = tuple(name for name in self.names if name != counted.name)
        return {"positive": counted.name, "rest": rest, "pools_classes": len(rest) > 1}


def _find(text: str, names: Sequence[str], signed: bool) -> str | None:
    key = class_key(text)
    for name in names:
        if class_key(name) == key:
            return name
    sign = vocabulary.signs([key, *map(class_key, names)])[key]
    return names[sign] if signed and sign is not None else None


def settle(labels: Values, verdicts: Values, options: Options, also: str = "") -> Classes:
    """Match verdicts to labels and pick the class to count, or ask. `also` adds to that question."""
    if options.classes is not None:
        return _kept(labels, verdicts, options)
    asked_for = class_key(options.positive or "")
    (truth, odd_labels), (said, odd_verdicts) = (
        _parted(side, other, asked_for) for side, other in ((labels, verdicts), (verdicts, labels))
    )
    signs = vocabulary.signs([*truth, *said])
    signed = None not in signs.values() and not {"-1", "0"} <= (truth.keys() if truth else said.keys())
    foreign = not signed and bool(truth) and bool(said) and not truth.keys() & said.keys()
    if not signed and not foreign and len(truth) > 1 and not (verdicts.listed and options.unclear is None):
        odd_verdicts |= {key: text for key, text in said.items() if key not in truth}
        said = {key: text for key, text in said.items() if key in truth}
        signed = {signs[key] for key in truth} == {0, 1} and len(truth) == 2
    spelled = truth if foreign else said | truth
    if signed:
        names = tuple(
            next(
                (text for side in (truth, said) for key, text in side.items() if signs[key] == sign),
                str(sign),
            )
            for sign in (0, 1)
        )
    else:
        names = _in_order(spelled)
        names += (f"not {names[0]}",) if len(names) == 1 else ()  # The class to count may be in no row.
    notes = _about_unclear((labels, odd_labels), (verdicts, odd_verdicts), names, options.unclear)
    no_labels = {key: label_meaning(key, options.unclear) for key in odd_labels}
    no_verdicts = dict.fromkeys(odd_verdicts, _AS_A_CLASS.get(options.unclear or "", np.nan))

    def meanings(keys: Mapping[str, str], name: str, among: Sequence[str]) -> dict[str, float]:
        return {key: float(_find(text, among, signed) == name) for key, text in keys.items()}

    # One score, or verdicts under other names, can speak for one class only.
    every = (EVERY_CLASS,) if len(names) > 2 and not foreign and (said or not also) else ()
    counted, choices = [], {"positive": (*names, *every)}
    for name in _positive(names, signed, options.positive, also, every):
        among = tuple(said.values()) if foreign else names
        flagged = _flagged_as(verdicts, among, name, options) if foreign else name
        of_labels, of_verdicts = meanings(truth, name, names), meanings(said, flagged, among)
        counted.append(Counted(name, of_labels | no_labels, of_verdicts | no_verdicts))
    if len(counted) > 1:
        notes.append(f"Each of the {len(names)} classes is counted.")
    else:
        hits = [text for key, text in said.items() if counted[0].verdicts[key] and key not in truth and truth]
        rest = [name for name in names if name != counted[0].name]
        against = f", against {words.listed(rest)}" if rest and not signed else ""
        flagged_by = f" (verdict {words.listed(hits)})" if hits else ""
        notes.insert(0, f"The positive class is {words.listed([counted[0].name])}{flagged_by}{against}.")
    choices |= {"flagged_as": tuple(said.values())} if foreign else {}
    choices |= {"unclear": UNCLEAR if odd_labels else UNCLEAR[:3]} if odd_labels or odd_verdicts else {}
    return Classes(names, tuple(counted), signed, tuple(notes), choices)


def _in_order(spelled: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(spelled[key] for key in sorted(spelled, key=lambda key: (len(key) * key.isdecimal(), key)))


def _kept(labels: Values, verdicts: Values, options: Options) -> Classes:
    """All the classes at once: those that were listed, or all that are there."""
    if isinstance(options.classes, tuple):
        names = options.classes
    elif options.classes == ALL:
        truth, said = _parted(labels, verdicts, "")[0], _parted(verdicts, labels, "")[0]
        if truth and said and not truth.keys() & said.keys():
            raise InputError(
                f"The labels ({words.listed(truth.values())}) and the verdicts ({words.listed(said.values())}) name "
                "their classes differently. Give them the same names, or count one class at a time."
            )
        names = tuple((truth | said | truth).values()) if verdicts.listed else _in_order(said | truth)
    else:
        names = tuple(name.strip() for name in str(options.classes).split(","))
    places = {class_key(name): float(at) for at, name in enumerate(names)}
    if not 2 <= len(places) == len(names) <= MAX_CLASSES:
        raise InputError(
            f"classes must be 'all' or 2 to {MAX_CLASSES} different names, not {words.listed(names)}."
        )
    odd_labels, odd_verdicts = (
        {key: text for key, text in side.keys.items() if key not in places} for side in (labels, verdicts)
    )
    what = f"none of the classes {words.listed(names, most=10)}"
    for side, odd in ((labels, odd_labels), (verdicts, odd_verdicts)):
        strange = {key: text for key, text in odd.items() if side.listed or not vocabulary.is_failure(key)}
        if options.unclear is None and (clause := _strays(side, strange, what)):
            raise InputError(f"{clause}. List them among the classes, or leave them out with unclear.")
    notes = [f"The classes are {words.listed(names, most=20)}."]
    notes += _outcomes((labels, odd_labels), (verdicts, odd_verdicts), what, None)
    no_labels = {key: np.nan if labels.listed else label_meaning(key, None) for key in odd_labels}
    return Classes(names, (Counted("", places | no_labels, places),), signed=False, notes=tuple(notes))


def _parted(side: Values, other: Values, asked_for: str) -> tuple[dict[str, str], dict[str, str]]:
    """One side's classes, and its values that are none: failures, and strays beside a yes and a no."""
    keys, others = side.keys, other.keys
    signs = vocabulary.signs(keys)
    pair = {0, 1} <= set(signs.values())

    def odd(key: str) -> bool:
        if key == "-1" and {"0", "1"} <= keys.keys():  # Often marks a row with no label.
            return key not in others
        if vocabulary.is_no_answer(key) and signs[key] is None:
            # Unknown is a class beside known, and so is pending where both sides have it and one other.
            paired = key in ("unknown", "pending") and len(keys) == 2 and keys.keys() == others.keys()
            return key.removeprefix("un") not in keys.keys() - {key} and not (
                paired and not any(signs.values())
            )
        if key == "none" and len(keys) > 2 and others:
            return key not in others
        if len(keys) == 2 and set(signs.values()) == {None} and (key in others or not others):
            return False  # One of two classes, as in valid and invalid.
        if key.lstrip("-").isdecimal() and not pair:
            return False
        stray = pair and signs[key] is None and not vocabulary.is_middle(key) and key not in others
        return stray or vocabulary.is_failure(key)

    strays = {key: text for key, text in keys.items() if key != asked_for and odd(key)}
    if len(keys) - len(strays) > MAX_CLASSES:
        raise InputError(
            f"{side.where} has {len(keys):,} different values, and the limit is {MAX_CLASSES} classes. If it "
            "holds scores or text, it is the wrong column."
        )
    return {key: text for key, text in keys.items() if key not in strays}, strays


def _strays(side: Values, odd: Mapping[str, str], what: str) -> str:
    """A clause about the side's values that are no class, if it has any."""
    texts = [text for text in side.rows if class_key(text) in odd]
    if not (size := sum(side.rows[text] for text in texts)):
        return ""
    first = f"; first in data row {side.first[texts[0]]:,}" if side.first else ""
    return (
        f"{side.where} has {words.rows(size, 'value')} that {'is' if size == 1 else 'are'} {what} "
        f"({words.listed(odd.values())}{first})"
    )


def label_meaning(key: str, answer: str | None) -> float:
    """What a label that is no class counts as. It is unsure, unless it only marks a row that nobody looked at."""
    if answer in _AS_A_CLASS:
        return _AS_A_CLASS[answer]
    is_placeholder = vocabulary.is_not_yet(key) or key in ("-1", "-", "—")
    return np.nan if answer == "unlabelled" or is_placeholder else UNSURE


def _about_unclear(labels: Strays, verdicts: Strays, names: Sequence[str], answer: str | None) -> list[str]:
    """Ask about the values that are no class, except for labels that explain themselves. Then say what they are."""
    what = f"neither {' nor '.join(map(repr, names[::-1]))}" if len(names) == 2 else "no class"
    side, odd = labels
    known = (
        () if side.listed else [key for key in odd if vocabulary.is_unsure(key) or vocabulary.is_not_yet(key)]
    )
    of_labels = _strays(side, {key: text for key, text in odd.items() if key not in known}, what)
    if answer is None and (clauses := list(filter(None, [of_labels, _strays(*verdicts, what)]))):
        question = (
            f"{'. '.join(clauses)}. Leave them out of both classes, or count them as positive or negative?"
        )
        if of_labels and not side.listed:
            more = "A label that is left out could be either class. If nobody looked at the row, it is unlabelled."
            raise AmbiguousInput(f"{question} {more}", "unclear", UNCLEAR)
        raise AmbiguousInput(question, "unclear", UNCLEAR[:3])
    return _outcomes(labels, verdicts, what, answer)


def _outcomes(labels: Strays, verdicts: Strays, what: str, answer: str | None) -> list[str]:
    """What became of the values that are no class, in sentences."""
    side, odd = labels
    unsure = {key: text for key, text in odd.items() if label_meaning(key, answer) == UNSURE}
    outcomes = {
        "the interval allows for either class": _strays(side, unsure, what),
        "taken as unlabelled": _strays(side, {key: odd[key] for key in odd if key not in unsure}, what),
        "kept as rows with no output": _strays(*verdicts, what),
    }
    instead = f"counted as {answer}" if answer in _AS_A_CLASS else ""
    return [f"{clause}: {instead or outcome}." for outcome, clause in outcomes.items() if clause]


def _positive(
    names: tuple[str, ...], signed: bool, answer: str | None, also: str, every: tuple[str, ...]
) -> tuple[str, ...]:
    if answer == EVERY_CLASS:
        return names
    if answer is None:
        if signed:
            return names[1:]
        if len(names) > 2:
            raise AmbiguousInput(
                f"There are {len(names)} classes: {words.listed(names)}. Which one is to be counted, as the "
                "positive class?",
                "positive",
                (*names, *every),
            )
        raise AmbiguousInput(
            f"Which class is positive, {' or '.join(map(repr, names))}?{also}", "positive", names
        )
    found = _find(answer, names, signed)
    if found is None:
        raise UnknownClass(
            f"There is no class {words.listed([answer])}. There are {words.listed(names, most=20)}.", names
        )
    return (found,)


class UnknownClass(InputError):
    """The class asked for is not in the file."""

    argument = "positive"

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


def _flagged_as(verdicts: Values, said: Sequence[str], name: str, options: Options) -> str:
    if options.positive == EVERY_CLASS:
        raise InputError(
            "The verdicts and the labels name their classes differently. Count one class at a time."
        )
    found = _find(options.flagged_as, said, False) if options.flagged_as else None
    if found is None:
        raise AmbiguousInput(
            f"{verdicts.where} has other names for the classes than the labels. Which stands for {name!r}?",
            "flagged_as",
            said,
        )
    return found
