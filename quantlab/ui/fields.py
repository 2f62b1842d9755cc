"""Widgets that show a value of the model, and report only what the user does to it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import streamlit as st

from quantlab.errors import InputError
from quantlab.ui import settings, show

Keep = Callable[[Any], object]


def bound(name: str, value: object, keep: Keep) -> dict[str, Any]:
    """A widget's key and callback. When the model changes from elsewhere, a new key gives a new widget.

    Writing to the old widget would race with the browser, whose stale value would then pass for the user's.
    """
    heard: dict[str, tuple[int, object]] = st.session_state.setdefault("_fields", {})
    revision, last = heard.get(name, (0, value))
    if last != value:
        revision += 1
    heard[name] = revision, value
    key = f"{name}_{settings.visit().number}_{revision}"

    def changed() -> None:
        if heard[name][0] == revision:
            heard[name] = revision, st.session_state[key]
            keep(st.session_state[key])

    return {"key": key, "on_change": changed}


def parsed(
    label: str, name: str, shown: str, parse: Callable[[str], Any], keep: Keep, **options: Any
) -> bool:
    """A box whose text `parse` reads, or refuses with an `InputError`. Returns whether it could be read.

    A browser's number box drops characters and refuses values while the old one stays in use. Here text that cannot
    be read stays in the box with the reason, and `keep` gets None, as it does for an empty box.
    """
    mistyped: dict[str, tuple[str, str]] = st.session_state.setdefault("_mistyped", {})
    name = f"{name}_{settings.visit().number}"

    def take(typed: str) -> None:
        mistyped.pop(name, None)
        try:
            value = parse(typed.strip()) if typed.strip() else None
        except InputError as error:
            mistyped[name], value = (typed, str(error)), None
        keep(value)

    if shown:
        mistyped.pop(name, None)
    typed, complaint = mistyped.get(name, (shown, ""))
    with st.container(width=options.pop("width", "stretch"), gap="xxsmall"):
        text(label, name, typed, take, **options)
        if complaint:
            st.error(show.text(complaint))
    return not complaint


def text(label: str, name: str, value: str, keep: Keep, *, lines: bool = False, **options: Any) -> None:
    """A box for text."""
    widget: Callable[..., Any] = st.text_area if lines else st.text_input
    widget(label, value=value, **bound(name, value, keep), **options)


def tick(label: str, name: str, value: bool, keep: Keep, **options: Any) -> None:
    """A check box."""
    st.checkbox(label, value=value, **bound(name, value, keep), **options)


def choice(
    label: str,
    name: str,
    titles: Mapping[Any, str],
    value: Any,
    keep: Keep,
    *,
    style: Literal["radio", "select", "buttons"] = "radio",
    **options: Any,
) -> None:
    """One of `titles`, as "radio", "select" or "buttons". All but "select" render the titles as Markdown."""
    values = list(titles)
    value = value if value in values else None
    options |= bound(name, value, keep) | {"options": values, "format_func": titles.get}
    if style == "buttons":
        st.segmented_control(label, default=value, required=True, wrap=True, **options)
        return
    index = None if value is None else values.index(value)
    if style == "radio":
        st.radio(label, index=index, **options)
    else:
        st.selectbox(label, index=index, **options)


def several(
    label: str, name: str, titles: Mapping[Any, str], values: Sequence[Any], keep: Keep, **options: Any
) -> None:
    """Any number of `titles`."""
    st.multiselect(
        label, list(titles), values, titles.__getitem__, **bound(name, list(values), keep), **options
    )
