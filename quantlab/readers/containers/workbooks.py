"""An Excel workbook's sheets, as lines of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.answers import ANSWERS
from quantlab.readers.containers.layout import HEAD_ROWS, Grid, layout_of, under_header
from quantlab.readers.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, STREAM_IT, at_most, at_most_bytes
from quantlab.readers.tables import Scan
from quantlab.readers.values import UNSAVED, text_of
from quantlab.readers.vocabulary import SCORE, has, side
from quantlab.texts import TEXT

_HIDDEN = re.compile(r'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
_MERGED = re.compile(r'<(?:\w+:)?mergeCell [^>]*?ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(r'<c r="([A-Z]+\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')
_DOUBTS = {
    "merged": (
        "Line {line:,} shares its merged labels and output with the line above. Are such lines one row, or a row each?",
        "one row",
        "merged with the line above",
    ),
    "hidden": (
        "The sheet hides {rows}, as a filter does (first: line {line:,}). Leave out what is hidden, or count it?",
        "leave out",
        "that the sheet hides",
    ),
}


class Worksheet(NamedTuple):
    cells: Grid
    merged: list[tuple[int, int, int, int]]
    """The left, top, right and bottom of each merged range, from 1."""
    hidden: set[int]
    """The rows that a filter or the user hid, from 0."""


def tabs_of(data: bytes) -> dict[str, Worksheet]:
    """The sheets that hold anything."""
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        size = sum(member.file_size for member in archive.infolist())
        at_most_bytes(size, MAX_WORKBOOK_BYTES, "Unpacked, the workbook")
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            about = archive.read("xl/workbook.xml")
            if b"purl.oclc.org/ooxml/spreadsheetml" in about:
                raise InputError(
                    "This workbook is saved as Strict Open XML. Save it as an Excel Workbook or CSV."
                )
            found, room = {}, MAX_WORKBOOK_CELLS
            for tab in book.worksheets:
                cells, room = _cells(tab, room)
                xml = tab._get_source().read().decode()  # openpyxl streams neither merges nor bare formulas.
                if any(_with_formulas(cells, xml, scripted=b'fullCalcOnLoad="1"' in about)):
                    merged = list(map(openpyxl.utils.range_boundaries, _MERGED.findall(xml)))
                    found[tab.title] = Worksheet(
                        cells, merged, {int(row) - 1 for row in _HIDDEN.findall(xml)}
                    )
    except InputError:
        raise
    except Exception:  # A damaged workbook raises whatever its zip, XML or cell parser does.
        raise InputError(
            "This is not an Excel workbook, or it is damaged. Save it as .xlsx or CSV."
        ) from None
    if not found:
        raise InputError("The workbook is empty.")
    return found


def _cells(tab: Any, room: int) -> tuple[Grid, int]:
    """A worksheet's rows, and how many more cells the workbook may have."""
    tab.reset_dimensions()  # Some programs state a wrong size.
    cells = []
    for row in tab.iter_rows(values_only=True):
        room -= max(len(row), 1)
        at_most(MAX_WORKBOOK_CELLS - room, MAX_WORKBOOK_CELLS, "cells", STREAM_IT)
        texts = [text_of(cell) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        cells.append(texts)
    return cells, room


def _with_formulas(cells: Grid, xml: str, scripted: bool) -> Grid:
    """Mark the formulas that no spreadsheet has worked out. A script saves them with no value, or all with 0."""
    from openpyxl.utils import coordinate_to_tuple

    formulas = _FORMULA.findall(xml)
    zeros = scripted and all(value == "0" for _, _, value in formulas)
    for place, attributes, value in formulas:
        if zeros or not (value or 't="str"' in attributes):
            row, column = coordinate_to_tuple(place)
            cells[row - 1] += [""] * (column - len(cells[row - 1]))
            cells[row - 1][column - 1] = UNSAVED
    return cells


def read_tab(tab: Worksheet, scan: Scan) -> Iterator[pd.DataFrame]:
    """A sheet's rows. A merged cell holds its value for every row that it spans."""
    width, size = max(map(len, tab.cells)), max(at + 1 for at, row in enumerate(tab.cells) if row)
    at_most(width * size, MAX_WORKBOOK_CELLS, "cells", STREAM_IT)
    values = np.array([row + [""] * (width - len(row)) for row in tab.cells[:size]], dtype=object)
    repeated = np.zeros(values.shape, dtype=bool)
    for left, top, _, bottom in tab.merged:
        if top <= size and left <= width:
            values[top:bottom, left - 1], repeated[top:bottom, left - 1] = values[top - 1, left - 1], True
    first = next(at for at, row in enumerate(tab.cells) if row)
    values, repeated = values[first:], repeated[first:]
    layout = layout_of(values[:HEAD_ROWS].tolist())
    named = scan.options.given("label", "score", "flagged", "total").values()
    counted = [
        name in named or side(name) is not None or has(name, SCORE | {"n", "k"}) for name in layout.names
    ]
    lines = np.arange(first, size)
    body = (lines >= first + layout.start) & (values != "").any(axis=1)
    doubtful = {
        "merged": body & repeated[:, counted].all(axis=1) & any(counted) & (lines > first + layout.start),
        "hidden": body & np.isin(lines, list(tab.hidden)),
    }
    values = values[
        ~np.any([_left_out(name, found, first, scan) for name, found in doubtful.items()], axis=0)
    ]
    return under_header(layout, lambda: iter([pd.DataFrame(values, dtype=TEXT).replace("", None)]), scan)


def _left_out(option: str, lines: np.ndarray, first: int, scan: Scan) -> np.ndarray:
    """The `lines` if the user says that they are no rows to count, and else none."""
    question, leaving_out, reason = _DOUBTS[option]
    answer = getattr(scan.options, option)
    if lines.any() and answer is None:
        asked = question.format(line=first + lines.argmax() + 1, rows=words.rows(lines.sum()))
        raise AmbiguousInput(asked, option, ANSWERS[option].allowed)
    lines = lines & (answer == leaving_out)
    scan.skipped["line", reason] = int(lines.sum())
    scan.answers |= scan.options.given(option)
    return lines
