"""The rule for a block: every number in it is accounted for, or the user is shown the grid and asked.

A row or a column holds a class, totals that add up, the classes' sizes, or figures that follow from the counts.
Each cell of two classes holds a count.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, checked
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ANSWERS, AXES, Options
from quantlab.readers.matrices import axes
from quantlab.readers.matrices.found import Found, Sizes, is_fraction
from quantlab.readers.matrices.sizes import names_sizes
from quantlab.readers.values import column_of, is_number, read_numbers
from quantlab.readers.vocabulary import has, only

Kind = Literal["class", "extra", "total", "sizes", "derived"]

UNPLACED = "?"
"""A cell of a printed line that is too short, where nothing shows which cell is missing."""
_FIGURES = (vocabulary.METRIC - {"error", "err"}) | {"expected", "residual", "within", "percentage", "kappa"}


def is_margin(name: str) -> bool:
    """Whether a name is that of totals, or of figures that follow from the counts."""
    return has(name, vocabulary.TOTAL | _FIGURES)


def is_gap(cell: str) -> bool:
    """Whether a cell is empty, or has only a dash or the like."""
    return vocabulary.is_blank(cell) or not cell.strip("-–—−·")


def has_number(cell: str) -> bool:
    """Whether a cell starts with a number, whatever else it holds."""
    return re.match(r"[<>≤≥~≈(]?=? ?[-−+]?[.,]?\d", cell) is not None


def sorted_out(
    down: Sequence[str], across: Sequence[str], rows: list[list[str]], *, loosely: bool
) -> Found | None:
    """The block, with its margins set apart. None unless its axes have the same classes, or are `loosely` square."""
    cells, names = np.array(rows, dtype=object), (list(down), list(across))
    on_both = {name for name in {*down} & {*across} if not has(name, vocabulary.TOTAL | vocabulary.PERCENT)}
    plain = [
        [at for at, name in enumerate(axis) if name in on_both or (name and not is_margin(name))]
        for axis in names
    ]
    shared = axes.shared_classes([down[at] for at in plain[0]], [across[at] for at in plain[1]], loosely)
    if shared is None:
        return None
    core = [[ats[at] for at in found] for ats, found in zip(plain, shared, strict=True)]
    if min(map(len, core)) > 2 and all(
        _adds_up(side[:, core[1 - at]], core[at]) for at, side in enumerate((cells, cells.T))
    ):
        for axis, ats in zip(names, core, strict=True):  # Totals under a name that is not known.
            axis[ats.pop()] = "Total"
    kinds = [_kinds(names[at], side[:, core[1 - at]], core[at]) for at, side in enumerate((cells, cells.T))]

    def lines(axis: int, *wanted: Kind) -> list[int]:
        return [at for at, kind in enumerate(kinds[axis]) if kind in wanted]

    kept = [lines(axis, "class", "extra") for axis in (0, 1)]
    written = [[names[axis][at] or f"unnamed {at + 1}" for at in kept[axis]] for axis in (0, 1)]
    classes = axes.class_names(*written)
    sizes = [
        Sizes(
            names[axis][at], dict(zip(classes[1 - axis], side[at, kept[1 - axis]], strict=True)), AXES[axis]
        )
        for axis, side in enumerate((cells, cells.T))
        for at in lines(axis, "sizes")
    ]
    return Found(
        cells=cells[np.ix_(*kept)].tolist(),
        rows=classes[0],
        columns=classes[1],
        written=written[1],
        truth=None,
        kind="labelled",
        row_totals=cells[np.ix_(kept[0], lines(1, "total")[:1])].ravel().tolist(),
        column_totals=cells[np.ix_(lines(0, "total")[:1], kept[1])].ravel().tolist(),
        extra=tuple(classes[axis][kept[axis].index(at)] for axis in (0, 1) for at in lines(axis, "extra")),
        sizes=next(iter(sizes), None),  # A second such line gives the same sizes in another unit.
    )


def _kinds(names: list[str], lines: np.ndarray, core: list[int]) -> list[Kind]:
    """What each row of `lines` holds. The `core` are those whose class is on both axes."""
    counts = not any(map(is_fraction, lines[core].flat))
    # A cross table follows each class with unnamed lines of shares.
    followed = all(names[at + 1 : at + 2] == [""] for at in core)

    def kind(at: int, name: str) -> Kind:
        if at in core:
            return "extra" if is_margin(name) and at == core[-1] and len(core) > 2 else "class"
        if not any(has_number(cell) or cell == UNPLACED for cell in lines[at]):
            return "derived"
        if names_sizes(name):
            return "sizes"
        if (counts and any(map(is_fraction, lines[at]))) or (followed and not name):
            return "derived"
        if is_margin(name):
            return "total" if only(name, vocabulary.TOTAL) else "derived"
        if not core[0] < at < core[-1] and not axes.names_a_class(name, [names[each] for each in core]):
            return "total" if _adds_up(lines, [*core, at]) else "extra"
        return "class" if name else "extra"

    return [kind(at, name) for at, name in enumerate(names)]


def _adds_up(lines: np.ndarray, rows: list[int]) -> bool:
    """Whether the last of these rows of whole numbers is the sum of the others."""
    digits = [re.sub(r"\.0*$|[,. ](?=\d{3})", "", cell) for cell in lines[rows].flat]
    if not all(cell.isdecimal() and len(cell) < 16 for cell in digits):
        return False
    counts = np.array(list(map(int, digits))).reshape(len(rows), -1)
    return bool((counts[:-1].sum(axis=0) == counts[-1]).all())


def accounted(found: Sequence[Found], options: Options) -> list[tuple[Found, FloatArray]]:
    """Each matrix with its cells as numbers. One decimal mark holds for the whole file."""
    grids = [_with_totals(each) for each in found]
    texts = column_of((cell if is_number(cell) else "" for grid in grids for cell in grid.flat), "counts")
    values = read_numbers(texts, options.decimal, counts=True)
    answers = iter(map(float, re.findall(r"\d+(?:\.\d+)?", options.cells or "")))
    result, start = [], 0
    for each, grid in zip(found, grids, strict=True):
        where = f" for {each.topic or each.threshold!r}" if len(found) > 1 else ""
        block: np.ndarray = values[start : start + grid.size].reshape(grid.shape)
        start += grid.size
        each, block = _without_extra(*_with_every_count(each, block, options, answers), options)
        _check(each, block, where)
        result.append((each, block[:-1, :-1]))
    if next(answers, None) is not None:
        raise AmbiguousInput(
            f"The counts {options.cells!r} are more than the matrix lacks. {found[0]}", "cells"
        )
    return result


def _with_totals(found: Found) -> np.ndarray:
    """The cells with a last row and column of totals, which are empty where the file has none."""
    grid = np.full((len(found.rows) + 1, len(found.columns) + 1), "", dtype=object)
    grid[:-1, :-1], grid[:-1, -1], grid[-1, :-1] = (
        found.cells,
        found.row_totals or "",
        found.column_totals or "",
    )
    return grid


def _proven(block: FloatArray, doubtful: np.ndarray) -> bool:
    """Whether each of the `doubtful` cells is in a row or a column that adds up to its total."""
    rows, columns = (side[:-1, :-1].sum(axis=1) == side[:-1, -1] for side in (block, block.T))
    return bool((rows[:, None] | columns)[doubtful].all())


def _with_every_count(
    found: Found, block: FloatArray, options: Options, answers: Iterator[float]
) -> tuple[Found, FloatArray]:
    """An empty cell is 0 if the totals or the user say so. Any other cell that is no number is asked about."""
    unclear = np.isnan(block[:-1, :-1]) & ~(_extra_cells(found) & (options.extra == "leave out"))
    if not unclear.any():
        return found, block
    places = [
        f"row {found.rows[row]!r}, column {found.columns[column]!r}" for row, column in np.argwhere(unclear)
    ]
    lacking = (
        f"The matrix has no plain count in {'; '.join(places[:8])}{' and more' * (len(places) > 8)}. {found}"
    )
    block = block.copy()
    block[:-1, :-1][unclear] = 0
    gaps = all(map(is_gap, np.array(found.cells)[unclear]))
    if gaps and (options.blanks == "zero" or _proven(block, unclear)):
        return replace(found, note=f"{found.note} Empty cells are counted as 0.".strip()), block
    if gaps and options.blanks is None and options.cells is None:
        raise AmbiguousInput(
            f"{lacking} Does an empty cell stand for zero?", "blanks", ANSWERS["blanks"].allowed
        )
    if len(counts := list(islice(answers, len(places)))) < len(places):
        raise AmbiguousInput(f"{lacking} Which counts are meant? Give them row by row, with spaces.", "cells")
    block[:-1, :-1][unclear] = counts
    return replace(found, note=f"{found.note} The counts given stand for the unclear cells.".strip()), block


def _extra_cells(found: Found) -> np.ndarray:
    rows, columns = (np.array([name in found.extra for name in axis]) for axis in (found.rows, found.columns))
    return rows[:, None] | columns


def _without_extra(found: Found, block: FloatArray, options: Options) -> tuple[Found, FloatArray]:
    """A line with no partner is a class if the totals across it include it, or if the user says so."""
    if not found.extra or options.extra == "classes":
        return found, block
    kept = [
        [at for at, name in enumerate(axis) if name not in found.extra]
        for axis in (found.rows, found.columns)
    ]
    without = block[np.ix_([*kept[0], -1], [*kept[1], -1])]
    if (
        options.extra is None
        and not _proven(without, ~np.isnan(without[:-1, :-1]))
        and _proven(block, _extra_cells(found))
    ):
        return found, block
    if options.extra is None:
        raise AmbiguousInput(
            f"Nothing shows what the numbers under {words.listed(dict.fromkeys(found.extra))} are. {found} Are they "
            "the counts of classes, or to be left out?",
            "extra",
            ANSWERS["extra"].allowed,
        )
    return replace(
        found,
        rows=tuple(found.rows[at] for at in kept[0]),
        columns=tuple(found.columns[at] for at in kept[1]),
        written=[found.written[at] for at in kept[1]],
        cells=np.array(found.cells)[np.ix_(*kept)].tolist(),
        note=f"{found.note} Left out {words.listed(dict.fromkeys(found.extra))}, as no class.".strip(),
    ), without


def _check(found: Found, block: FloatArray, where: str) -> None:
    counts = block[:-1, :-1]
    for row, column in np.argwhere(~((counts >= 0) & (counts <= 1e15))):
        name = (("tp", "fn"), ("fp", "tn"))[row][column] if found.kind == "named" else "A cell of the matrix"
        checked(f"{name}{where}", counts[row, column])
    for totals, sums in ((block[:-1, -1], counts.sum(axis=1)), (block[-1, :-1], counts.sum(axis=0))):
        if not (counts % 1).any() and (abs(totals - sums) > 0).any():
            raise InputError(
                f"The totals{where} ({', '.join(map(words.number, totals))}) are not the sums of the cells "
                f"({', '.join(map(words.number, sums))}). Check the numbers, or take the totals out."
            )
