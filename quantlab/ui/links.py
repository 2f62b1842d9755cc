"""The data's part of a URL. Examples and typed or pasted numbers go into it; of a file, only that there is one.

What was answered about a file stays out too, since the link may be opened with another file.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.errors import InputError
from quantlab.study import SCOPES
from quantlab.ui import number_text, tab_store
from quantlab.ui.workspace import (
    COUNT_NUMBERS,
    MATRIX_NUMBERS,
    TYPED_MATRIX,
    TYPED_SIZES,
    Answers,
    Side,
    Typed,
    UserData,
    Workspace,
)

T = TypeVar("T")

OF_THE_DATA = frozenset({"today", "first", "second", "other_flagged", "other_total", "universe"})
"""Controls that mean nothing for other data. So does any whose key starts with `MINE`."""
MINE = "my_"
NOT_GIVEN = "none"
"""Stands for a box that the user has emptied, where leaving it out would bring back an example's value."""
LONGEST_TEXT = 2000
"""The longest matrix that a link carries, in characters."""

_WORDS = ("sampling", "labelled", "scope", "topic")
_KEYS = {"data", "example", "systems", "given", "rows", "bands", "threshold", *_WORDS}
_NUMBERS = (*MATRIX_NUMBERS["counts"], *MATRIX_NUMBERS["rates"], *COUNT_NUMBERS)
_TEXTS: dict[Side, tuple[str, str]] = {
    "validation": ("matrix", TYPED_MATRIX),
    "target": ("sizes", TYPED_SIZES),
}
"""For each side, the key that holds its text, and its name in the page. `KEY_read` says how to read it."""


def of_the_data(key: str) -> bool:
    """Whether a control's value is stored with the data on show."""
    return key in OF_THE_DATA or key.startswith(MINE)


def settings_in(query: Mapping[str, str]) -> dict[str, str]:
    """The keys of a URL that are not about the data. A simulation may have a `tp` of its own."""
    texts = (key + end for key, _ in _TEXTS.values() for end in ("", "_read"))
    taken = {*_KEYS, *_NUMBERS, *texts} if "data" in query else _KEYS
    return {key: text for key, text in query.items() if key not in taken and not of_the_data(key)}


def encode(value: object) -> str:
    """A value as the URL shows it."""
    if isinstance(value, list | tuple):
        return ",".join(map(encode, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def answers_query(answers: Answers) -> dict[str, str]:
    query = {
        name: encode(value)
        for name in (*_WORDS, "threshold")
        if (value := getattr(answers, name)) is not None
    }
    if answers.bands:
        query["bands"] = " ".join(map(encode, answers.bands))
    return query | answers.settings


def own_query(own: UserData) -> dict[str, str]:
    """The keys that stand for the user's own data."""
    if own.has_uploads and not own.typed.of("validation"):
        return {"data": "file"}
    numbers = own.typed.of("validation") | own.typed.of("target")
    query = {name: encode(value) for name, value in numbers.items()}
    if own.typed.form != "counts" and own.typed.of("validation"):
        query = {"given": own.typed.form} | query
    if own.has_uploads:
        return {"data": "typed", **query, "rows": "file"}
    for upload in own.in_use():
        key = _TEXTS[upload.side][0]
        query |= {key: upload.link_text, f"{key}_read": json.dumps(upload.answers, separators=(",", ":"))}
    return (
        {"data": "typed", **query, **answers_query(own.answers)}
        if query or own.from_link
        else {"data": "new"}
    )


@dataclass
class Arrival:
    """What is left to do or say once a link has been followed."""

    answers: Answers | None = None
    """For the example on show, which only the page can name."""
    adds: bool = False
    """Whether those add to the example's answers, or replace them."""
    ignored: list[str] = field(default_factory=list)
    file_is_missing: bool = False


def follow(space: Workspace, query: Mapping[str, str]) -> Arrival:
    """Put on show the data that a URL names. One that names none leaves the data as it is."""
    arrival = Arrival()
    answers, source = _answers(query, arrival), query.get("data", "file" if "systems" in query else None)
    if source in ("file", "sheet", "new") or (source == "typed" and query.get("rows") == "file"):
        _follow_to_file(space, query, answers, arrival)
    elif source == "typed":
        _follow_to_typed(space, _linked(query, answers, arrival))
    elif source == "example" or "example" in query:
        space.show(None)
        space.example, arrival.answers = query.get("example"), answers
    elif space.own:
        hand_over(space.own.answers, answers)
    else:
        arrival.answers, arrival.adds = answers, True
    return arrival


def _follow_to_file(space: Workspace, query: Mapping[str, str], answers: Answers, arrival: Arrival) -> None:
    mine = [own for own in space.all_own if not own.from_link and not own.is_empty]
    if found := next((own for own in mine if own.has_uploads), mine[0] if mine else None):
        space.show(found)
        if found.has_uploads:
            hand_over(found.answers, answers)
        return
    answers.from_link = answers.sampling
    space.show(UserData(typed=_typed(query, arrival), answers=answers))
    arrival.file_is_missing = query.get("data") != "new"


def _follow_to_typed(space: Workspace, linked: UserData) -> None:
    """Data of the tab that has all that the link says is what the link was made from."""
    said = own_query(linked).items()
    matching = (own for own in space.all_own if not own.has_uploads and said <= own_query(own).items())
    space.show(next(matching, linked))


def _linked(query: Mapping[str, str], answers: Answers, arrival: Arrival) -> UserData:
    """The numbers in a link. Those that it leaves out are asked for."""
    own = UserData(typed=_typed(query, arrival))
    for side, (key, name) in _TEXTS.items():
        if text := query.get(key):
            try:
                options = _reading_options(query.get(f"{key}_read", "{}"))
            except ValueError:
                options = {}
                arrival.ignored.append(
                    _refusal(query, f"{key}_read", "It must be a JSON object of texts and numbers.")
                )
            own.add(name, tab_store.put(text.encode()), side, answers=options, link_text=text)
            own.use(own.new, instead=True)
    own.answers, own.from_link = answers, True
    return own


def _reading_options(text: str) -> dict[str, object]:
    options = json.loads(text[:LONGEST_TEXT])
    if not (
        isinstance(options, dict) and all(isinstance(each, str | int | float) for each in options.values())
    ):
        raise ValueError(text)
    return options


def hand_over(answers: Answers, linked: Answers) -> None:
    """One page can pass another a threshold, or a view's setting. How labels were chosen is never passed."""
    if linked.threshold is not None:
        answers.threshold = linked.threshold
    answers.topic = answers.topic or linked.topic
    answers.scope = linked.scope or answers.scope
    answers.settings |= linked.settings


def _answers(query: Mapping[str, str], arrival: Arrival) -> Answers:
    answers = Answers(settings={key: text for key, text in query.items() if of_the_data(key)})
    for name in _WORDS:
        setattr(answers, name, query.get(name))
    for name, allowed in (("sampling", tuple(DESIGNS)), ("scope", SCOPES)):
        if query.get(name) not in (None, *allowed):
            setattr(answers, name, None)
            arrival.ignored.append(
                _refusal(query, name, f"It must be one of {words.listed(allowed, most=9)}.")
            )
    answers.bands = _parsed(query, "bands", number_text.several, arrival)
    answers.threshold = _parsed(query, "threshold", number_text.number, arrival)
    return answers


def _typed(query: Mapping[str, str], arrival: Arrival) -> Typed:
    typed = Typed(next((form for form in MATRIX_NUMBERS if form == query.get("given")), "counts"))
    for name in typed.names("validation") + typed.names("target"):
        parse = number_text.share if name in MATRIX_NUMBERS["exact"] else number_text.count
        if (value := _parsed(query, name, parse, arrival)) is not None:
            typed.numbers[name] = value
    return typed


def _parsed(query: Mapping[str, str], key: str, parse: Callable[[str], T], arrival: Arrival) -> T | None:
    try:
        return None if query.get(key, "") in ("", NOT_GIVEN) else parse(query[key])
    except InputError as error:
        arrival.ignored.append(_refusal(query, key, str(error)))
        return None


def _refusal(query: Mapping[str, str], key: str, reason: str) -> str:
    return f"The link sets “{key}” to {query[key][:40]}, which is ignored. {reason}"
