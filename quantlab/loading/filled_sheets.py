"""Filled labelling sheets, read with their target and any labels from another tool."""

from collections.abc import Mapping, Sequence
from typing import Any

from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading.combining import Side
from quantlab.loading.days import by_target, from_days
from quantlab.loading.given_files import (
    OF_THE_LOADER,
    Opened,
    is_export,
)
from quantlab.loading.loaded import Loaded
from quantlab.sheets import GROUPING, read_sheet, rounds_of, target_answers

OF_A_SHEET = ("blank", "down_to", "same_target", "tab", "combine")
_OF_THE_TABLE = ("scorer", "task", "unscored", "reducer", "bounds", "group", "cluster")
"""What a sheet remembers of how the table that it was drawn from was put together."""
_OF_AN_EXPORT = ("label", "label_id")
ONLY_THE_SHEET = "Only the sheet's labels are used, since it was not planned as a round after the others."


def drawn_with(sheet: Opened, shared: Mapping[str, Any]) -> dict[str, Any]:
    with sheet.blamed():
        return target_answers(sheet.source, sheet.answers.get("tab", shared.get("tab", shared.get("sheet"))))


def exports_among(
    sheets: Sequence[Opened], labels: Sequence[Opened], shared: Mapping[str, Any]
) -> list[Opened]:
    """The tables of labels that belong on the sheets: by their columns, or because the sheets have none."""
    if not (sheets and labels):
        return []
    with sheets[-1].blamed():
        rounds = rounds_of([each.source for each in sheets], shared.get("tab"))
    unfilled = not any(each.design.pilot or each.marks.ne("").any(axis=None) for each in rounds)
    return [each for each in labels if unfilled or is_export(each)]


def _whole_sheets(sheets: Sequence[Opened], tab: str | None) -> list[list[int]]:
    """The files' positions. Those that are parts of one sheet stand together, since each lacks the others' rows."""
    draws: dict[str, list[int]] = {}
    divided = set()
    for at, sheet in enumerate(sheets):
        with sheet.blamed():
            latest = rounds_of(sheet.source, sheet.answers.get("tab", tab))[-1]
        draws.setdefault(latest.design.draw, []).append(at)
        if latest.deleted:
            divided.add(latest.design.draw)
    whole = [[at] for draw, places in draws.items() if draw not in divided for at in places]
    return sorted(whole + [draws[draw] for draw in divided])


def from_sheets(
    loaded: Loaded,
    sheets: Sequence[Opened],
    side: Side | None,
    shared: Mapping[str, Any],
    exports: Sequence[Opened],
) -> None:
    """Sheets know how their target was read, so only what regroups it or contradicts them matters of the answers."""
    how: dict[str, Any] = {"tab": shared.get("sheet")}
    how |= {name: shared[name] for name in OF_A_SHEET if name in shared}
    is_dated = side.files[0].kind == "tally" if side else len(sheets) > 1
    if is_dated and (len(days := by_target(sheets, how["tab"])) > 1 or side):
        from_days(loaded, days, side, how)
        return
    own = [{name: each.answers[name] for name in OF_A_SHEET if name in each.answers} for each in sheets]
    said = {**shared, **(side.own if side else {})}
    answers = {k: v for k, v in said.items() if k not in (*OF_THE_LOADER, *OF_A_SHEET, "sheet", "thresholds")}
    if side:
        drawn = drawn_with(sheets[-1], shared)
        with side.files[0].blamed():
            if not side.has_rows:
                raise InputError("A sheet needs the rows that it was drawn from, not their counts.")
            if side.assemble({name: drawn[name] for name in _OF_THE_TABLE if name in drawn} | answers):
                answers = {
                    name: answers[name] for name in (*GROUPING, "positive", "bounds") if name in answers
                }
                loaded.notes += (" ".join(side.assembled.notes if side.assembled else ()),)
        loaded.rows = side.source

    vouched: dict[str, Any] = {"same_target": any(each.get("same_target") for each in (how, *own))}
    vouched |= {name: value for each in (how, *own) for name, value in each.items() if name == "combine"}
    if exports:
        columns = {
            name: each[name]
            for each in (shared, exports[0].answers)
            for name in _OF_AN_EXPORT
            if name in each
        }
        vouched |= {"labels": tuple(each.source for each in exports), **columns}
        answers = {name: value for name, value in answers.items() if name not in _OF_AN_EXPORT}
        how, own = {**how, **{name: value for each in own for name, value in each.items()}}, [{} for _ in own]
    own = [{name: value for name, value in each.items() if name not in vouched} for each in own]

    def each_alone() -> list[Any]:
        read = []
        for parts in _whole_sheets(sheets, how["tab"]):
            its = {name: value for at in parts for name, value in own[at].items()}
            files = [sheets[at].source for at in parts]
            with sheets[parts[0]].blamed():
                read.append(read_sheet(files, loaded.rows, **how | its | vouched, **answers))
        return read

    sources = each_alone() if any(own) else [sheet.source for sheet in sheets]
    with sheets[-1].blamed():
        try:
            loaded.filled = filled = read_sheet(
                sources, loaded.rows, **({} if any(own) else how) | vouched, **answers
            )
        except AmbiguousInput:
            if len(sheets) > 1 and not exports and not how.keys() & {"blank", "down_to"}:
                each_alone()  # This shows which sheet the question is about.
            raise
        loaded.labelled = loaded.counted = filled.reading
        loaded.notes += (" ".join(filled.notes),)
        loaded.warnings += (ONLY_THE_SHEET,) if side and side.labels and not filled.latest.pilot else ()
        for each in side.files if side else ():
            each.reading, each.tried = filled.reading, filled.reading.settled
        loaded.parts = {filled.latest.topic: Part(validation=filled.rows, target=filled.rows)}
