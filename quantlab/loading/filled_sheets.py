"""Filled labelling sheets, read with their target."""

from collections.abc import Mapping
from typing import Any

from quantlab.counts.parts import Part
from quantlab.errors import InputError
from quantlab.loading.combining import Side
from quantlab.loading.days import from_days
from quantlab.loading.given_files import OF_THE_LOADER
from quantlab.loading.given_sheets import OF_A_SHEET, GivenSheets
from quantlab.loading.loaded import Loaded
from quantlab.sheets import GROUPING

_OF_THE_TABLE = ("scorer", "task", "unscored", "reducer", "bounds", "group", "cluster")
"""What a sheet remembers of how the table that it was drawn from was put together."""
ONLY_THE_SHEET = "Only the sheet's labels are used, since it was not planned as a round after the others."


def from_sheets(loaded: Loaded, sheets: GivenSheets, side: Side | None, shared: Mapping[str, Any]) -> None:
    """Sheets know how their target was read, so only what regroups it or contradicts them matters of the answers."""
    days = sheets.by_target()
    if side.files[0].kind == "tally" if side else len(days) > 1:
        from_days(loaded, days, side)
        return
    said = {**shared, **(side.own if side else {})}
    answers = {k: v for k, v in said.items() if k not in (*OF_THE_LOADER, *OF_A_SHEET, "sheet", "thresholds")}
    if side:
        drawn = sheets.target_answers
        with side.files[0].blamed():
            if not side.has_rows:
                raise InputError("A sheet needs the rows that it was drawn from, not their counts.")
            if side.assemble({name: drawn[name] for name in _OF_THE_TABLE if name in drawn} | answers):
                answers = {
                    name: answers[name] for name in (*GROUPING, "positive", "bounds") if name in answers
                }
                loaded.notes += (" ".join(side.assembled.notes if side.assembled else ()),)
        loaded.rows = side.source
    loaded.filled = filled = sheets.read(loaded.rows, **answers)
    loaded.labelled = loaded.counted = filled.reading
    loaded.notes += (" ".join(filled.notes),)
    loaded.warnings += (ONLY_THE_SHEET,) if side and side.labels and not filled.latest.pilot else ()
    for each in side.files if side else ():
        each.reading, each.tried = filled.reading, filled.reading.settled
    loaded.parts = {filled.latest.topic: Part(validation=filled.rows, target=filled.rows)}
