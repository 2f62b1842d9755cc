"""Several classes and ratings on the way in: a typed matrix, typed sizes, and the question about ratings."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

from quantlab.readers import EVERY_CLASS
from quantlab.readers.ratings import MayBeRatings
from quantlab.ui import fields, links, show, tab
from quantlab.ui.files import TYPED_MATRIX, TYPED_SIZES, Draft
from quantlab.ui.model import Own

MOST_TYPED = 8
_UNITS = {"size": "Counts of rows or pixels", "area": "Areas or shares"}
_SIZE: dict[str, Any] = {"min_value": 0.0, "max_value": float(links.LARGEST), "format": "%.15g"}
Offer = Callable[[list[Draft]], None]


def _as_csv(lines: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode()


def _box(label: str, key: tuple[str, ...], **options: Any) -> tuple[tuple[str, ...], str]:
    """A number of a form, which starts at what was last sent. Returns its place in the model, and its widget."""
    own, name = tab.workspace().own, f"several_{key!r}"
    value = own.typed_classes.get(key) if own else None
    st.number_input(show.text(label), value=value, key=name, **options)
    return key, name


def _sent(boxes: Sequence[tuple[tuple[str, ...], str]]) -> dict[tuple[str, ...], Any]:
    typed = {key: st.session_state[name] for key, name in boxes}
    tab.workspace().mine().typed_classes.update(typed)
    return typed


def matrix_form(offer: Offer) -> None:
    """The classes' names, then a row of counts for each predicted class, with that class's size."""
    space = tab.workspace()
    text = space.own.class_names if space.own else ""

    def keep(names: str) -> None:
        space.mine().class_names, space.way = names, "type"

    label = "The classes, with commas between"
    fields.text(label, "class_names", text, keep, placeholder="forest, crop, water", max_chars=500)
    names = list({name.strip().casefold(): name.strip() for name in text.split(",") if name.strip()}.values())
    if not 3 <= len(names) <= MOST_TYPED:
        st.caption(f"Name 3 to {MOST_TYPED} classes and press Enter. A larger matrix can be pasted.")
        return

    def send() -> None:
        typed = _sent(boxes)
        space.mine().sizes_heading = heading = st.session_state["several_unit"]
        header = ["Predicted\\True", *names]
        lines = [[said, *(typed[said, true] or 0 for true in names)] for said in names]
        if any(typed[said,] is not None for said in names):
            header.append(heading)
            for said, line in zip(names, lines, strict=True):
                line.append(f"{typed[said,] or 0:.15g}")
        data = _as_csv([header, *lines])
        offer([Draft(TYPED_MATRIX, data, answers={"truth": "columns", "decimal": "point"})])

    boxes = []
    whole: dict[str, Any] = {"min_value": 0, "max_value": links.LARGEST, "step": 1, "placeholder": "0"}
    with st.form("several_matrix", border=False):
        st.caption(
            "Each row is a predicted (mapped) class: its labelled rows by true class, then how much of the rows "
            "being counted has that prediction."
        )
        for column, title in zip(
            st.columns(len(names) + 2), ["", *(f"Truly {name}" for name in names), "Size"], strict=True
        ):
            column.markdown(show.text(title))
        for said in names:
            first, *cells, last = st.columns(len(names) + 2, vertical_alignment="center")
            first.markdown(show.text(f"Predicted {said}"))
            for cell, true in zip(cells, names, strict=True):
                with cell:
                    boxes.append(
                        _box(
                            f"Predicted {said}, truly {true}",
                            (said, true),
                            label_visibility="collapsed",
                            **whole,
                        )
                    )
            with last:
                boxes.append(
                    _box(f"Size of predicted {said}", (said,), label_visibility="collapsed", **_SIZE)
                )
        unit = list(_UNITS).index(space.mine().sizes_heading)
        st.radio("The sizes are", _UNITS, unit, format_func=_UNITS.get, key="several_unit", horizontal=True)
        st.form_submit_button("Use this matrix", type="primary", on_click=send)


def classes_of(own: Own) -> tuple[str, ...]:
    """The classes of the labels, if they have three or more."""
    whole = own.labels_file.reading.whole if own.labels_file else None
    return tuple(whole.answers["classes"]) if whole else ()


def counts_every_class(own: Own) -> bool:
    return bool(classes_of(own)) and own.labels_file is not None and own.labels_file.positive == EVERY_CLASS


def sizes_form(own: Own, offer: Offer) -> None:
    """How many rows were predicted as each class."""

    def send() -> None:
        lines = [(name, f"{count or 0:.15g}") for (_, _, name), count in _sent(boxes).items()]
        offer(
            [
                Draft(
                    TYPED_SIZES,
                    _as_csv([("predicted", "count"), *lines]),
                    "rows",
                    {"flagged": "predicted", "count": "count", "decimal": "point"},
                )
            ]
        )

    with st.form("several_sizes", border=False):
        st.caption(
            "How many rows, or pixels of a map, were predicted as each class? "
            "Numbers with decimals are taken as areas or shares."
        )
        with st.container(horizontal=True):
            boxes = [
                _box(name, ("", "rows", name), placeholder="0", width=150, **_SIZE)
                for name in classes_of(own)
            ]
        st.form_submit_button("Use these counts", type="primary", on_click=send)


def ask_about_ratings(draft: Draft, asked: MayBeRatings) -> None:
    """Ratings, with the two ends of their scale; or classes."""
    keys = [f"scale_{end}_{hash((draft.name, asked.question))}" for end in ("low", "high")]

    def confirm() -> None:
        draft.answer("bounds", tuple(st.session_state[key] for key in keys))

    def decline() -> None:
        draft.not_ratings, draft.problem = True, None

    st.markdown(show.text(f"{asked.question} If so, the answer is their mean. Check the ends of the scale."))
    with st.form("ratings", border=False):
        with st.container(horizontal=True):
            for label, key, end in zip(("Lowest rating", "Highest rating"), keys, asked.likely, strict=True):
                st.number_input(label, value=float(end), step=1.0, format="%g", key=key, width=150)
        with st.container(horizontal=True):
            st.form_submit_button("Yes, they are ratings", type="primary", on_click=confirm)
            st.form_submit_button("No, they are classes", on_click=decline)
