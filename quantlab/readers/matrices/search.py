"""Try the kinds of matrix in turn, from the surest to the vaguest."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from quantlab.counts.design_columns import role_named
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ANSWERS, Options
from quantlab.readers.containers.layout import HEAD_ROWS
from quantlab.readers.matrices import axes, blocks, long, named, rates, reports
from quantlab.readers.matrices.found import Found
from quantlab.readers.matrices.grids import Lines, grids_of, is_small, plain
from quantlab.readers.matrices.meaning import reading_of_matrices, reading_of_report
from quantlab.readers.reading import Reading
from quantlab.readers.sources import Sheet
from quantlab.readers.values import is_number
from quantlab.readers.vocabulary import class_key, names_output

_SHORT = 60
"""Lines. In a longer file, words such as "3 false positives" are some row's text."""


def find_matrices(sheet: Sheet) -> Callable[[Options], Reading] | None:
    """What reads the sheet's matrices under given answers, or None if it has none."""
    if not is_small(sheet):
        return None
    grids = [grid for grid in grids_of(sheet) if grid.cells]
    if not grids:
        return None
    text = "\n".join("\t".join(filter(None, line)) for line in grids[0].cells[:HEAD_ROWS])
    text = text if sheet.text is None else plain(sheet.text[:50_000])
    rows = _is_table_of_rows(grids[0])
    for grid in grids:
        found = named.in_tables(grid.cells)
        if (
            not found or found[0].stated
        ):  # A matrix says more than the cells of each class that follow from it.
            found = blocks.listed(grid) or blocks.labelled(grid) or found or long.in_long_form(grid)
        curves = map(rates.in_curve, rates.curves(grid.cells, sheet.text if grid is grids[0] else None))
        if found := found or next(filter(None, curves), []):
            if (
                isinstance(sheet.document, dict)
                and "columns" not in sheet.document
                and found[0].truth is None
            ):
                found = [
                    replace(each, axes=" Here rows stands for the outer keys or lists.") for each in found
                ]
            return partial(reading_of_matrices, found)
    if (not rows or len(grids[0].cells) < 8) and (
        found := named.in_text(text) or named.in_tables(_names_then_numbers(text))
    ):
        return partial(reading_of_matrices, found)
    for grid in grids:
        if report := reports.in_report(grid):
            return partial(reading_of_report, report)
    if rows or len(grids[0].cells) > _SHORT * 10:
        return None
    cells = set(map(named.cell_named, grids[0].cells[0]))
    if len(missing := set(named.CELLS) - cells) == 1:
        raise InputError(f"The table has three of a matrix's four cells, and no column for {missing.pop()}.")
    for find in (blocks.bare, lambda grid: blocks.labelled(grid, loosely=True)):
        for grid in grids:
            if found := find(grid):
                return partial(reading_of_matrices, found)
    if found := rates.in_rates(text):
        return partial(reading_of_matrices, found)
    return _loose_numbers(grids[-1])


def _is_table_of_rows(grid: Lines) -> bool:
    """Whether a header names the classifier's output, over lines as wide as itself."""
    for at, line in enumerate(grid.cells[:30]):
        short = [cell for cell in line if cell and len(cell) < 40 and not re.search("[:=]", cell)]
        below = grid.cells[at + 1 : at + 6]
        regular = len(below) > 1 and all(len(other) == len(line) for other in below)
        counts = any(named.cell_named(cell) for other in below for cell in other[:1])
        counts |= (
            set(vocabulary.signs(map(class_key, axes.classes_of(line)[0])).values()) == {0, 1}
            and len(below) == 2
        )
        output = names_output(short) or {"n", "k"} <= set(map(str.casefold, short))
        output = output or "weight" in map(role_named, short) or "tested" in map(str.casefold, short)
        if regular and len(line) > 1 and output and not counts and len(short) >= len(line) - 1:
            return True
    return False


def _names_then_numbers(text: str) -> list[list[str]]:
    """Such as: tn, fp, fn, tp = 70, 15, 30, 135."""
    return [re.findall(r"[\w.-]+", part) for part in re.split(r"[=:\n]", text) if re.search(r"\w", part)][:10]


def _loose_numbers(grid: Lines) -> Callable[[Options], Reading] | None:
    cells = [cell for line in grid.cells for cell in line if cell]
    if len(cells) == 4 and all(map(is_number, cells)):
        raise InputError(
            "Four numbers in a row could be in any order. Name them: tp=135, fp=15, fn=30, tn=70."
        )
    return partial(_one_cell, cells[0]) if len(cells) == 1 and is_number(cells[0]) else None


def _one_cell(cell: str, options: Options) -> Reading:
    if options.single_class is None:
        raise AmbiguousInput(
            "The matrix has only one cell: a single class was present, and a correction needs labels of both. Which "
            "class was it?",
            "single_class",
            ANSWERS["single_class"].allowed,
        )
    tp, tn = (cell, "0") if options.single_class == "positive" else ("0", cell)
    return reading_of_matrices([Found(cells=[[tp, "0"], ["0", tn]])], options)
