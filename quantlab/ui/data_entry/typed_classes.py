"""The forms for a matrix of several classes, and for the classes' sizes. Each sends its numbers as a small CSV file."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

from quantlab.errors import InputError
from quantlab.ui import fields, links, number_text, show, tab
from quantlab.ui.data_entry import drop_zones
from quantlab.ui.workspace import TYPED_MATRIX, TYPED_SIZES, Side

MOST_TYPED = 8
_UNITS = {"size": "Counts of rows or pixels", "area": "Areas or shares"}
Cells = dict[tuple[str, str], str]


def _sent(side: Side, name: str) -> Cells:
    """The cells of what a form last sent, or a link carried, by their row and column."""
    uploads = (each for each in tab.workspace().mine().in_use(side) if each.name.startswith(name))
    header, *lines = [*csv.reader(io.StringIO(next((each.link_text for each in uploads), "")))] or [[]]
    return {
        (line[0], column): cell for line in lines for column, cell in zip(header[1:], line[1:], strict=False)
    }


def _send(side: Side, name: str, lines: Iterable[Iterable[object]], **answers: str) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    drop_zones.take_text(name, text.getvalue(), side, answers=answers, link_text=text.getvalue())


def _box(label: str, cell: str, parse: Callable[[str], float], **options: Any) -> Callable[[], str]:
    """A box of a form. Returns what reads it, once the form has been sent."""
    key = f"classes_{label}_{cell}"
    st.text_input(show.text(label), cell, key=key, placeholder="0", width=130, **options)

    def read() -> str:
        try:
            return f"{parse(st.session_state[key].strip() or '0'):.15g}"
        except InputError as error:
            raise InputError(f"{label}: {error}") from None

    return read


def _submit(label: str, side: Side, send: Callable[[], None]) -> None:
    """A form's button. While a box cannot be read, the numbers sent before are out of use."""

    def sent() -> None:
        try:
            send()
        except InputError as error:
            st.session_state[f"_refused_{side}"] = str(error)

    st.form_submit_button(label, type="primary", on_click=sent)
    if complaint := st.session_state.pop(f"_refused_{side}", None):
        raise InputError(complaint)


def matrix_form() -> None:
    """The classes' names, then a row of counts for each predicted class, with that class's size."""
    space, cells = tab.workspace(), _sent("validation", TYPED_MATRIX)
    text = space.mine().class_names or ", ".join(dict.fromkeys(said for said, _ in cells))

    def keep(names: str) -> None:
        space.mine().class_names, space.way = names, "type"

    label = "The classes, with commas between"
    fields.text(
        label, "class_names", text, keep, placeholder="forest, crop, water", max_chars=links.LONGEST_TEXT // 8
    )
    names = list({name.strip().casefold(): name.strip() for name in text.split(",") if name.strip()}.values())
    if not 3 <= len(names) <= MOST_TYPED:
        st.caption(f"Name 3 to {MOST_TYPED} classes and press Enter. A larger matrix can be pasted.")
        return

    def send() -> None:
        lines = [["Predicted\\True", *names, st.session_state["classes_unit"]]]
        lines += [[said, *(read() for read in boxes[said])] for said in names]
        has_sizes = any(line[-1] != "0" for line in lines[1:])
        lines = lines if has_sizes else [line[:-1] for line in lines]
        _send("validation", TYPED_MATRIX, lines, truth="columns", decimal="point")

    boxes, unit = {}, "area" if (names[0], "area") in cells else "size"
    with st.form("classes_matrix", border=False):
        st.caption(
            "For each predicted (mapped) class, give its labelled rows by true class, then how much of the rows "
            "being counted has that prediction."
        )
        for said in names:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                boxes[said] = [
                    _box(f"Predicted {said}, truly {true}", cells.get((said, true), ""), number_text.count)
                    for true in names
                ] + [_box(f"Size of predicted {said}", cells.get((said, unit), ""), number_text.amount)]
        options: dict[str, Any] = {"format_func": _UNITS.get, "key": "classes_unit", "horizontal": True}
        st.radio("The sizes are", _UNITS, list(_UNITS).index(unit), **options)
        _submit("Use this matrix", "validation", send)


def sizes_form(classes: Sequence[str]) -> None:
    """How many rows were predicted as each class."""

    def send() -> None:
        lines = [("predicted", "count"), *((name, read()) for name, read in boxes.items())]
        _send("target", TYPED_SIZES, lines, flagged="predicted", count="count", decimal="point")

    cells = _sent("target", TYPED_SIZES)
    with st.form("classes_sizes", border=False):
        st.caption(
            "Or type how many rows, or pixels of a map, were predicted as each class. Numbers with decimals are "
            "taken as areas or shares."
        )
        with st.container(horizontal=True):
            boxes = {name: _box(name, cells.get((name, "count"), ""), number_text.amount) for name in classes}
        _submit("Use these counts", "target", send)
