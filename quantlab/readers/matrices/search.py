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
from quantlab.readers.matrices import axes, blocks, long, named, reports, stated_rates
from quantlab.readers.matrices.found import Found
from quantlab.readers.matrices.grids import Lines, first_lines, grids_of, is_small, plain
from quantlab.readers.matrices.meaning import reading_of_matrices, reading_of_rates, reading_of_report
from quantlab.readers.reading import Reading
from quantlab.readers.sources import Sheet
from quantlab.readers.values import is_number
from quantlab.readers.vocabulary import class_key, names_output

_NEAR = 45
_SHORT = 600
"""Lines. A longer file is a matrix only where its words say so."""


def find_matrices(sheet: Sheet) -> Callable[[Options], Reading] | None:
    """What reads the sheet's matrices under given answers, or None if it has none."""
    return _search(sheet) if is_small(sheet) and not _starts_as_rows(sheet) else None


def _starts_as_rows(sheet: Sheet) -> bool:
    """Whether a long sheet has a header that names an output, and no matrix near it. That spares cutting it all."""
    if (start := first_lines(sheet, _NEAR)) is None or not (grid := next(grids_of(start))).cells:
        return False
    header, *lines = map(tuple, grid.cells)
    is_column = names_output(header) and (len(set(lines)) < 10 or all(is_number(line[0]) for line in lines))
    try:
        return (is_column or _is_table_of_rows(grid)) and _search(start) is None
    except InputError:
        return False


def _search(sheet: Sheet) -> Callable[[Options], Reading] | None:
    grids = [grid for grid in grids_of(sheet) if grid.cells]
    if not grids:
        return None
    text = "\n".join("\t".join(filter(None, line)) for line in grids[0].cells[:HEAD_ROWS])
    text = text if sheet.text is None else plain(sheet.text[:50_000])
    rows = _is_table_of_rows(grids[0])
    if (found := _clearest(grids, _with_names)) and not (rows and _lie_among_rows(found, grids[0])):
        if found[0].truth is None and isinstance(sheet.document, dict) and "columns" not in sheet.document:
            found = [replace(each, axes=" Here rows stands for the outer keys or lists.") for each in found]
        return partial(reading_of_matrices, found)
    for grid in grids:
        if curve := stated_rates.in_curve(grid.cells, sheet.text if grid is grids[0] else None):
            return partial(reading_of_rates, curve)
    if (not rows or len(grids[0].cells) < 8) and (found := named.in_text(text) or named.in_lists(text)):
        return partial(reading_of_matrices, found)
    if report := next(filter(None, map(reports.in_report, grids)), None):
        return partial(reading_of_report, report)
    if rows or len(grids[0].cells) > _SHORT:
        return None
    if len(missing := set(named.CELLS) - set(map(named.cell_named, grids[0].cells[0]))) == 1:
        raise InputError(f"The table has three of a matrix's four cells, and no column for {missing.pop()}.")
    if found := _clearest(grids, blocks.bare) or _clearest(grids, partial(blocks.labelled, loosely=True)):
        return partial(reading_of_matrices, found)
    if said := stated_rates.in_text(text):
        return partial(reading_of_rates, {None: said})
    return _loose_numbers(grids[-1])


def _clearest(grids: list[Lines], find: Callable[[Lines], list[Found]]) -> list[Found]:
    """What the first grid shows. Spaces can be cut in several ways, so there the one that leaves least to ask."""
    doubtful = []
    for grid in grids:
        if found := find(grid):
            if not grid.printed or not any(each.doubts for each in found):
                return found
            doubtful.append(found)
    return min(doubtful, key=lambda found: sum(each.doubts for each in found), default=[])


def _lie_among_rows(found: list[Found], grid: Lines) -> bool:
    """Whether these are a few lines of a table that happen to look like a matrix: no clear counts, or just classes."""
    return all(
        len(each.cells) + 1 < len(grid.cells) / 2
        and (each.doubts or {cell for line in each.cells for cell in line} <= {*each.columns})
        for each in found
    )


def _with_names(grid: Lines) -> list[Found]:
    cells = named.in_tables(grid.cells)
    if cells and not cells[0].stated:  # A matrix says more than the cells of each class that follow from it.
        return cells
    return blocks.bare(grid, listed=True) or blocks.labelled(grid) or cells or long.in_long_form(grid)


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
