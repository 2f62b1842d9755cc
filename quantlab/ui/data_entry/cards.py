"""A card for each file in use, with its first rows and a role to pick above each column; and what is set aside."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from quantlab.counts.positive import EITHER
from quantlab.loading import FileReport
from quantlab.readers import ANSWERS, EVERY_CLASS
from quantlab.readers.values import text_of
from quantlab.ui import fields, number_text, show, tab
from quantlab.ui.data import Data
from quantlab.ui.data_entry import typed_numbers
from quantlab.ui.workspace import SIDES, Purpose, Upload, UserData

ROLES = {
    "": "Not used",
    "label": "True label",
    "label+": "Another rater",
    "flagged": "Verdict",
    "score": "Score",
    "judges": "Another judge",
    "group": "Group, system or date",
    "group+": "Another group, crossed",
    "cluster": "Cluster or prompt",
    "weight": "Weight",
    "stratum": "Stratum",
    "probability": "Chance of a label",
    "topic": "Topic",
    "split": "Validation or target",
    "fold": "Fold",
    "count": "Rows that it stands for",
    "total": "Rows in the entity (N)",
}
"""A role that ends in + adds its column to those that have the role already."""
_ROLES_TO_JOIN = {role: ROLES[role] for role in ("", "label", "label+")} | {
    "label_id": "Id of the row or prompt",
    "label_system": "System",
}
_PURPOSES: dict[Purpose, str] = {
    "validation": "True labels",
    "target": "Rows to count",
    "labels": "Labels to join by id",
    "universe": "List of all entities",
}
_TITLES = {
    "positive": "Class to count",
    "scorer": "Scorer that is the judge",
    "combine": "Several raters' labels",
}
_ROWS, _MOST_COLUMNS, _MOST_OPEN = 4, 20, 3


def draw(data: Data) -> None:
    """All that the user has given: what is in use, and then the rest."""
    own, space = data.own, tab.workspace()
    with data.strip.cards:
        if own:
            for upload in own.in_use():
                _card(own, upload, data.reports.get(upload))
            for side in (side for side in SIDES if own.typed.of(side)):
                typed = typed_numbers.in_words(own.typed, side)
                _line(f"Typed: {typed}", "Remove", f"remove_{side}", partial(own.remove_numbers, side))
            _set_aside(own)
        for at, earlier in enumerate(space.set_aside):
            names = ", ".join(in_use(earlier, "validation") + in_use(earlier, "target")) or "files set aside"
            _line(
                f"Earlier in this tab: {names}",
                "Go back to it",
                f"earlier_{at}",
                partial(space.show, earlier),
            )


def in_use(own: UserData, side: Any) -> list[str]:
    """The names of one side's files, or its typed numbers."""
    typed = typed_numbers.in_words(own.typed, side) if side in SIDES else ""
    return [each.name for each in own.in_use(side)] + ([typed] if typed else [])


def set_aside(own: UserData) -> list[str]:
    """The names of the files and numbers that are out of use."""
    files = [each.name for each in own.files if each.state == "set aside"]
    return files + [typed_numbers.in_words(typed, side) for side, typed in own.typed_aside]


def _set_aside(own: UserData) -> None:
    actions = [partial(setattr, each, "state", "new") for each in own.files if each.state == "set aside"]
    actions += [partial(own.use_numbers_again, at) for at in range(len(own.typed_aside))]
    for at, (name, action) in enumerate(zip(set_aside(own), actions, strict=True)):
        _line(f"Set aside: {name}", "Use again", f"again_{at}", action)


def _line(text: str, button: str, key: str, action: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(show.text(text), width="content")
        st.button(button, key=key, on_click=action, type="tertiary")


def _card(own: UserData, upload: Upload, report: FileReport | None) -> None:
    key, alike = own.files.index(upload), [each for each in own.in_use() if each.purpose == upload.purpose]
    with st.container(border=True, key=f"card_{key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{show.text(upload.name)}**", width="content")
            quiet: dict[str, Any] = {"label_visibility": "collapsed", "width": 190}
            move = partial(own.move, upload)
            fields.choice(
                "Use it as", f"purpose_{key}", _PURPOSES, upload.purpose, move, style="select", **quiet
            )
            if len(alike) > 1 and upload.kind != "sheet":
                label, rename = f"Name for {show.text(upload.name)}", partial(_rename, upload)
                fields.text(
                    label,
                    f"title_{key}",
                    upload.title,
                    rename,
                    placeholder="Name its system or topic",
                    **quiet,
                )
            if upload.answers:
                afresh = own, upload, dict.fromkeys(upload.answers)
                st.button("Ask me again", key=f"afresh_{key}", on_click=change, args=afresh, type="tertiary")
            st.button("Remove", key=f"remove_{key}", on_click=own.remove, args=(upload,), type="tertiary")
        if report is None:
            return
        if report.set_aside:
            st.caption(show.text(f"Not in use. {report.set_aside}"))
        elif len(alike) <= _MOST_OPEN or report.problem or upload is alike[0]:
            _options(own, upload, report, key)
            _first_rows(own, upload, report, key)


def _rename(upload: Upload, title: str) -> None:
    upload.title = title.strip()


def change(own: UserData, upload: Upload, given: Mapping[str, object]) -> None:
    """Read a file in another way. Tables and logs of one purpose are read as one, so the others follow it."""
    for other in own.in_use():
        if other.purpose == upload.purpose and other.kind in ("table", "log"):
            other.answer(dict.fromkeys(given))
    own.read_otherwise(upload, given)


def _change_one(own: UserData, upload: Upload, name: str, value: object) -> None:
    change(own, upload, {name: value})


def _options(own: UserData, upload: Upload, report: FileReport, key: int) -> None:
    """The answers that are not about a column. The labels set the class, and other rows only say what they call it."""
    choices = {
        name: options for name, options in report.choices.items() if name not in (*ROLES, *_ROLES_TO_JOIN)
    }
    follows = upload.side == "target" and any(each.purpose == "validation" for each in own.in_use())
    if any(each.kind == "sheet" for each in own.in_use()) or (follows and "positive" not in upload.answers):
        choices.pop("positive", None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in sorted(choices.keys() - {"bounds"}, key=lambda name: (name != "positive", name)):
            label = _TITLES.get(name) or ANSWERS[name].help
            fields.choice(
                "The class counted, as this file names it" if name == "positive" and follows else label,
                f"option_{key}_{name}",
                {str(option): str(option) or "None" for option in choices[name]},
                str(report.answers.get(name, "")),
                partial(_change_one, own, upload, name),
                style="select",
                width=260,
            )
        if report.kind != "matrix" and len(classes := set(choices.get("positive", ())) - {EVERY_CLASS}) > 2:
            _further_classes(own, upload, str(report.answers.get("positive")), classes, key)
        if (bounds := report.answers.get("bounds") or upload.answers.get("bounds")) and not follows:
            shown = bounds if isinstance(bounds, str) else "{:g} {:g}".format(*bounds)
            keep = partial(_change_one, own, upload, "bounds")
            fields.parsed(
                "Lowest and highest rating", f"bounds_{key}", shown, number_text.scale, keep, width=200
            )


def _further_classes(own: UserData, upload: Upload, positive: str, offered: set[object], key: int) -> None:
    first, *further = positive.split(EITHER)
    if first in offered:
        titles = {name: name for name in sorted(map(str, offered - {first, positive}))}
        fields.several(
            "Count these with it",
            f"further_{key}",
            titles,
            further,
            lambda names: change(own, upload, {"positive": EITHER.join([first, *names])}),
            placeholder="No other class",
            width=260,
        )


def _first_rows(own: UserData, upload: Upload, report: FileReport, key: int) -> None:
    head = report.head
    if head is None:
        return
    if report.kind not in ("table", "log") or report.purpose == "universe":
        grid = head.iloc[:, :_MOST_COLUMNS].to_string(index=False, max_colwidth=24)
        st.text(upload.link_text or grid)
        mistaken = report.kind == "matrix" and upload.is_on_disk
        if not (mistaken and st.toggle("This is no matrix: pick the columns' roles", key=f"as_rows_{key}")):
            return
    roles, titles = _numbered(report.roles), _ROLES_TO_JOIN if report.purpose == "labels" else ROLES
    with st.container(horizontal=True, wrap=False, gap="xsmall", key=f"columns_{key}"):
        for column in _columns_on_show(head, roles, key):
            with st.container(width=176, gap="xxsmall"):
                fields.choice(
                    f"Role of {show.text(column)}",
                    f"role_{key}_{head.columns.get_loc(column)}",
                    titles,
                    roles.get(column, ""),
                    partial(_give_role, own, upload, dict(report.roles), column),
                    style="select",
                    label_visibility="collapsed",
                )
                cells = "".join(
                    f"<div>{html.escape(text_of(cell)[:80])}&nbsp;</div>" for cell in head[column][:_ROWS]
                )
                used = "ql-used" if column in roles else ""
                st.html(f'<div class="ql-column {used}"><b>{html.escape(column)}</b>{cells}</div>')


def _numbered(roles: Mapping[str, str]) -> dict[str, str]:
    """With a + on each role that an earlier column has too."""
    first = {role: column for column, role in reversed(list(roles.items()))}
    return {
        column: role if first[role] == column or role == "judges" else f"{role}+"
        for column, role in roles.items()
    }


def _columns_on_show(head: pd.DataFrame, roles: Mapping[str, str], key: int) -> list[str]:
    """Those in use come first. In a wide table, any of the rest can be called up by name."""
    order: dict[int, tuple[list[str], list[str]]] = st.session_state.setdefault("_column_order", {})
    names = list(head.columns)
    if key not in order or order[key][0] != names:  # A column must not move when it gets a role.
        order[key] = names, sorted(names, key=lambda name: name not in roles)[:_MOST_COLUMNS]
    shown = order[key][1]
    if rest := {name: name for name in names if name not in shown}:
        add = partial(shown.insert, 0)
        fields.choice(
            f"{len(rest):,} more columns", f"more_{key}", rest, None, add, style="select", width=176
        )
    return shown


def _give_role(own: UserData, upload: Upload, roles: Mapping[str, str], column: str, picked: str) -> None:
    role, old = picked.removesuffix("+"), roles.get(column)
    having = {
        each: [name for name in roles if roles[name] == each and name != column]
        for each in (old, role)
        if each
    }
    if role:
        having[role] = [*having[role], column] if picked.endswith("+") or role == "judges" else [column]
    given: dict[str, object] = {
        each: tuple(names) if len(names) > 1 else "".join(names) for each, names in having.items()
    }
    if "label" in given and not isinstance(given["label"], tuple):
        given["combine"] = None
    change(own, upload, given)
