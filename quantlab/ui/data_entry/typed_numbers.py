"""The forms for a typed confusion matrix and for two counts. Every box starts empty."""

from functools import partial
from typing import Literal

import streamlit as st

from quantlab import words
from quantlab.ui import fields, links, number_text, tab
from quantlab.ui.data_entry import typed_classes
from quantlab.ui.workspace import COUNT_NUMBERS, MatrixForm, Side, Typed

TITLES = {
    "tp": "True positives",
    "fn": "False negatives",
    "fp": "False positives",
    "tn": "True negatives",
    "alpha": "Sensitivity (recall)",
    "beta": "Specificity",
    "positives": "Known positives tested",
    "negatives": "Known negatives tested",
    "flagged": "Flagged",
    "total": "Out of",
}
HELP = {
    "tp": "Truly positive, and flagged",
    "fn": "Truly positive, but not flagged",
    "fp": "Truly negative, but flagged",
    "tn": "Truly negative, and not flagged",
    "alpha": "The share of true positives that are flagged, also called the true positive rate (α)",
    "beta": "The share of true negatives that are not flagged: 1 − the false positive rate (β)",
}
_TESTED = {"alpha": "positives", "beta": "negatives"}


def _turned(name: str, value: float) -> float:
    """A stored number as people know it, or the reverse: links hold β, and the box the specificity."""
    return round(1 - value, 12) if name == "beta" else value


def _shown(name: str, value: float) -> str:
    return f"{100 * _turned(name, value):.6g}%" if name in _TESTED else links.encode(value)


def in_words(typed: Typed, side: Side) -> str:
    """The numbers of one side, as the strip names them."""
    if side == "target" and typed.is_whole(side):
        return "{} flagged of {}".format(*map(words.number, typed.of(side).values()))
    return ", ".join(
        f"{TITLES[name].lower()} {_shown(name, value)}" for name, value in typed.of(side).items()
    )


def _typed() -> Typed:
    own = tab.workspace().own
    return own.typed if own else Typed()


def _keep(name: str, value: float | None) -> None:
    space = tab.workspace()
    space.mine().type_number(name, value)
    # The form must not close, or move, under the user's hands.
    if not space.is_open:
        space.way = "counts" if name in COUNT_NUMBERS and "validation" in space.mine().sides else "type"


def _keep_rate(name: str, rate: tuple[float, int | None] | None) -> None:
    value, tested = rate or (None, None)
    _keep(name, None if value is None else _turned(name, value))
    if tested:
        _keep(_TESTED[name], tested)


def _boxes(*names: str) -> None:
    with st.container(horizontal=True):
        for name in names:
            value = _typed().numbers.get(name)
            fields.parsed(
                TITLES[name],
                f"typed_{name}",
                "" if value is None else _shown(name, value),
                number_text.rate if name in _TESTED else number_text.count,
                partial(_keep_rate if name in _TESTED else _keep, name),
                placeholder="98.5% or 103/122" if name in _TESTED else None,
                width=160,
                help=HELP.get(name),
            )


def _choose(form: MatrixForm | Literal["classes"]) -> None:
    space = tab.workspace()
    own, space.way = space.mine(), "type"
    if form == "classes":
        own.class_names = ""
        return
    if "counts" in (form, own.typed.form) and form != own.typed.form:
        own.remove_numbers("validation")
    own.typed.form, own.class_names = form, None


def matrix_form() -> None:
    """Four counts, the sensitivity and specificity with the numbers behind them, or a matrix of several classes."""
    own, form = tab.workspace().own, _typed().form
    kinds = {"counts": "Four counts", "rates": "Sensitivity and specificity", "classes": "Several classes"}
    kind = "classes" if own and own.class_names is not None else "counts" if form == "counts" else "rates"
    fields.choice(
        "What you know", "typed_form", kinds, kind, _choose, horizontal=True, label_visibility="collapsed"
    )
    if kind == "classes":
        typed_classes.matrix_form()
    elif kind == "counts":
        _boxes("tp", "fn")
        _boxes("fp", "tn")
        _swaps()
    else:
        for rate, tested in _TESTED.items():
            _boxes(*((rate,) if form == "exact" else (rate, tested)))
        fields.tick(
            "I do not know how many were tested: take the rates as exact",
            "typed_exact",
            form == "exact",
            lambda exact: _choose("exact" if exact else "rates"),
            help="The interval then leaves out any doubt about the two rates, so it is too narrow.",
        )


def _swaps() -> None:
    typed = _typed()

    def swap(*pairs: tuple[str, str]) -> None:
        for first, second in pairs:
            values = typed.numbers[first], typed.numbers[second]
            _keep(first, values[1])
            _keep(second, values[0])

    with st.container(horizontal=True):
        for label, hint, pairs in (
            ("Swap the axes", "Truth and verdict change places", [("fp", "fn")]),
            ("Swap the classes", "Positive and negative change places", [("tp", "tn"), ("fp", "fn")]),
        ):
            st.button(
                label, help=hint, on_click=swap, args=tuple(pairs), disabled=not typed.is_whole("validation")
            )


def counts_form() -> None:
    """How many rows were flagged, of how many."""
    _boxes("flagged", "total")
