"""Where settings live: in the tab's workspace, mirrored in the URL.

A setting is kept as the text that the URL shows, and only once the user has set it. Streamlit's own binding
is not used, because it writes an option's label into the URL, so rewording a label would break links.

A setting belongs to its page, unless it is `SHARED` or is about the data (`links.of_the_data`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from quantlab.ui import links, tab
from quantlab.ui.links import encode
from quantlab.ui.workspace import Answers

__all__ = ["encode"]

SHARED = frozenset({"confidence"})
"""Settings that follow the user from page to page."""
BASIS = "for"


@dataclass
class Visit:
    """One stay on a page, from the arrival by a link, the menu, Back or a reload."""

    page: str
    number: int
    arrival: links.Arrival
    known: list[dict[str, str]]
    """The query that it began with, and those written since. A rerun reports any one of them, however stale."""
    shown: dict[str, str] = field(default_factory=dict)
    """The query for this run."""
    example: str = ""
    """The example on show, once the page has named it."""
    data: Any = None
    """The `Data` on show, during a run."""


def visit() -> Visit:
    current: Visit = st.session_state["_visit"]
    return current


def begin(page: str) -> None:
    """Start a run. On arrival, the page's settings are exactly those of the URL."""
    browser, last = tab.current(), st.session_state.get("_visit")
    reported = st.query_params.to_dict()
    if last is None or last.page != page or reported not in last.known:
        query, browser.address = reported if browser.address is None else browser.address, None
        space = browser.space
        own = links.settings_in(query)
        space.settings[page] = {key: text for key, text in own.items() if key not in SHARED}
        space.settings.setdefault("", {}).update({key: text for key, text in own.items() if key in SHARED})
        if last is not None:
            space.way = None
        number = last.number + 1 if last else 0
        st.session_state["_visit"] = Visit(page, number, links.follow(space, query), [reported])
    visit().shown = {}


def finish() -> dict[str, str]:
    """End a run, and return the query that stands for it."""
    now = visit()
    if now.shown not in now.known:
        now.known.append(dict(now.shown))
    return now.shown


def answers() -> Answers:
    """What has been said about the data on show."""
    space = tab.workspace()
    if space.own and not visit().example:
        return space.own.answers
    return space.example_answers.setdefault(visit().example, Answers())


def show_example(name: str) -> Answers:
    """Name the example on show, which takes any answers that came with the link."""
    now = visit()
    now.example = name
    linked, now.arrival.answers = now.arrival.answers, None
    known = tab.workspace().example_answers
    if linked and not now.arrival.adds:
        known[name] = linked
    elif linked:
        links.hand_over(known.setdefault(name, Answers()), linked)
    return known.setdefault(name, Answers())


def _store(key: str) -> dict[str, str]:
    if links.of_the_data(key):
        return answers().settings
    return tab.workspace().settings.setdefault("" if key in SHARED else visit().page, {})


def get(key: str) -> str | None:
    """The setting's text, or None if it was never set."""
    return _store(key).get(key)


def put(key: str, value: object) -> None:
    """Set a setting, or with None return it to its default. Call it from a callback or before its control."""
    if value is None:
        _store(key).pop(key, None)
    else:
        _store(key)[key] = encode(value)


def publish(key: str) -> None:
    """Have the URL show this setting, if it is set. One that is about the data goes there with the data."""
    if not links.of_the_data(key) and (text := get(key)) is not None:
        visit().shown[key] = text


def tie(keys: Sequence[str], basis: str) -> None:
    """Keep some of the page's settings with their `basis`, such as a set of data.

    When that changes they are set aside, and they come back with it.
    """
    page = _store(BASIS)
    kept = tab.workspace().settings.setdefault(f"{visit().page} for {basis}", {})
    source = page if page.get(BASIS, basis) == basis else kept
    for key in keys:
        text = source.get(key)
        for store in (page, kept):
            store.pop(key, None)
            store.update({} if text is None else {key: text})
    page[BASIS] = basis


def of_page(page: str) -> Mapping[str, str]:
    """The settings that a page was left with."""
    return tab.workspace().settings.get(page, {})
