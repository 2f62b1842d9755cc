"""Find blocks of counts in lines of cells: under a header with a label for each row, or bare."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import and_
from typing import NamedTuple

from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.matrices import axes
from quantlab.readers.matrices.accounting import UNPLACED, has_number, is_gap, is_margin, sorted_out
from quantlab.readers.matrices.found import Found, is_fraction, titled
from quantlab.readers.matrices.grids import Lines
from quantlab.readers.matrices.named import has_cell_names
from quantlab.readers.values import is_number
from quantlab.readers.vocabulary import Side, class_key, side

MAX_LINES = 2_000
_LABEL_CELLS = 5
_LISTED = re.compile(r"(?i)([^:=]*\b(rows|col(?:umn)?s)\b[^:=]*|\W*(?:class|label)[\w ]*)[:=]\t*(.+)")
_STATED = re.compile(r"(?i)positive'? +class[\s:=,;]+(\S.*)")


class _Row(NamedTuple):
    words: list[str]
    cells: list[str]


def _filled(line: Sequence[str]) -> list[str]:
    return [cell for cell in line if cell]


def _text(line: Sequence[str]) -> str:
    return " ".join(_filled(line))


def _numbers(line: Sequence[str]) -> int:
    return sum(map(is_number, line))


def labelled(grid: Lines, *, loosely: bool = False) -> list[Found]:
    """The blocks whose two axes list the same classes; `loosely`, any square block with labels."""
    lines, found, titles, at, end = grid.cells[:MAX_LINES], [], [], 0, 0
    while at < len(lines) - 2:
        ways = list(_readings(lines, at, end, grid.printed, loosely))
        if not ways:
            at += 1
            continue
        block, after = min(ways, key=lambda way: (-len({*way[0].rows} & {*way[0].columns}), way[0].doubts))
        above = [
            _text(line) for line in lines[end:at] if _numbers(line) < 2 and not axes.is_axis_name(_text(line))
        ]
        found.append(block)
        titles.append(above[-1] if above else "")
        at = end = after
    return _told_apart(found, titles, lines)


def _told_apart(found: list[Found], titles: list[str], lines: list[list[str]]) -> list[Found]:
    """Blocks of rates that stand beside the counts are dropped."""
    text = "\n".join(map(_text, lines))
    stated = _STATED.search(text)
    kept = [at for at, each in enumerate(found) if not each.is_rates] or range(len(found))
    blocks = [replace(found[at], stated=stated[1] if stated else "") for at in kept]
    return titled(blocks, (titles[at].strip(" #=:") for at in kept), text)


def _readings(
    lines: list[list[str]], at: int, end: int, printed: bool, loosely: bool
) -> Iterator[tuple[Found, int]]:
    """Each way to read a block whose header is line `at`, and the line after it. The last block stops at `end`."""
    header, above = lines[at], lines[at - 1] if at > end else []
    below = _filled(lines[at + 1])
    index_name = below[0] if len(below) == 1 and not has_number(below[0]) and below[0] not in header else None
    start = at + 1 + (index_name is not None)
    body = lines[start : start + 5 * MAX_CLASSES]
    if len(_filled(header)) < 2 or _continues(header, above, printed):
        return
    for corner, heads, cut in (_printed if printed else _delimited)(header, body):
        if any(is_number(cell) or vocabulary.has(cell, {"score", "prob", "probability"}) for cell in corner):
            continue
        for joined in (False, True) if any(len(cut(line).words) > 1 for line in body[:2]) else (False,):
            rows = _own_rows(heads, map(cut, body), joined)
            labels = [_label(row, joined) for row in rows]
            if not labels or not labels[0] or has_cell_names(" ".join(map(_text, body[: len(rows)]))):
                continue
            cells = _lined_up(heads, rows, labels, printed)
            width = len(cells[0])
            block = sorted_out(labels, [*heads, *[""] * width][:width], cells, loosely=loosely)
            if (
                not block
                or not any(map(_numbers, block.cells))
                or {*map(class_key, corner)} & {*map(class_key, block.rows)}
            ):
                continue
            plain = [label for label in labels if label and not is_margin(label)] or labels
            of_rows = [
                axes.classes_of(plain)[1],
                *(side(" ".join(row.words[:-1])) for row in rows if not joined),
            ]
            near = _around(corner, index_name, above, printed, of_rows)
            after = start + len(rows)
            said = axes.stated(map(_text, (*lines[end : at + 1], *lines[after : after + 2])))
            of_columns = [axes.classes_of(block.written)[1], *near[1], *said[1]]
            yield replace(block, truth=axes.truth_axis([*of_rows, *near[0], *said[0]], of_columns)), after


def _continues(line: list[str], above: list[str], printed: bool) -> bool:
    """Whether a line is one more row like the one above, and so no header."""
    ours, theirs = (list(map(is_number, _filled(each) if printed else each)) for each in (line, above))
    alike = ours == theirs and any(ours) if printed else any(map(and_, ours, theirs))
    return alike or sum(theirs) > 1


Way = tuple[list[str], list[str], Callable[[list[str]], _Row]]
"""The words in the corner, the columns' names, and what cuts a line below into its label and its cells."""


def _delimited(header: list[str], body: list[list[str]]) -> Iterator[Way]:
    """Cells stand under their heading. R leaves the labels' column out of the header."""
    for line in (header, ["", *header]) if len(header) == len(body[0]) - 1 else (header,):
        for first in range(1, min(len(line) - 1, _LABEL_CELLS)):
            if line[first] and any(has_number(cell) for row in body[:2] for cell in row[first:]):
                yield _filled(line[:first]), line[first:], partial(_cut_at, first)


def _cut_at(first: int, line: list[str]) -> _Row:
    return _Row(_filled(line[:first]), line[first:])


def _printed(header: list[str], body: list[list[str]]) -> Iterator[Way]:
    """Only their order shows where the cells stand. A label may be a number too."""
    header, width = _filled(header), len(_split(body[0]).cells)
    keys = {word for cell in header for word in class_key(cell).split()}

    def numbered(line: list[str]) -> _Row:
        words, cells = row = _split(line)
        is_label = cells and not is_margin(" ".join(words)) and (len(cells) == width or cells[0] in keys)
        return _Row([*words, cells[0]], cells[1:]) if is_label else row

    first, second = numbered(body[0]), numbered(body[:2][-1])
    # Where each line has a name of its own, its first number is no class.
    named = second.words[:-1] not in ([], first.words[:-1]) and not is_margin(_label(second, True))
    for cut in (_split, numbered)[: 2 - named] if any(map(has_number, body[0])) else ():
        for at in reversed(range(min(len(header) - 1, _LABEL_CELLS))):
            yield header[:at], header[at:], cut


def _split(line: list[str]) -> _Row:
    """A printed line's first words, and its cells up to the last number or dash."""
    line = _filled(line)
    places = [
        at
        for at, cell in enumerate(line)
        if has_number(cell) or (at and is_gap(cell) and not side(line[at - 1]))
    ]
    return _Row(line[: places[0]], line[places[0] : places[-1] + 1]) if places else _Row(line, [])


def _label(row: _Row, joined: bool) -> str:
    """A cross table may say of each line that it holds counts, and put the variable's name before its first class."""
    words = (
        row.words[:-1] if row.words[1:] and row.words[-1].casefold() in ("count", "frequency") else row.words
    )
    return " ".join(words if joined or is_margin(" ".join(words)) else words[-1:])


def _own_rows(heads: list[str], rows: Iterator[_Row], joined: bool) -> list[_Row]:
    """The lines that belong to the block. Whatever they hold, those of the header's classes do."""
    if len(_filled(heads)) < 2:
        return []
    classes = {class_key(name) for name in (*_filled(heads), *axes.classes_of(_filled(heads))[0])}
    waiting, seen, size = set(classes), [], 0
    for at, row in enumerate(rows):
        seen.append(row)
        label = _label(row, joined)
        next_header = _filled(row.cells) == _filled(heads) and class_key(label) not in classes
        if at > size + 1 or (at > 1 and (next_header or row.words[:1] == ["%"] != row.words)):
            break
        numbers = _numbers(row.cells)
        is_class = class_key(label) in waiting
        waiting.discard(class_key(label))
        if is_class or (at == size and (numbers > 1 or (numbers and len(row.cells) >= len(heads)))):
            size = at + 1
    return seen[:size]


def _lined_up(heads: list[str], rows: list[_Row], labels: list[str], printed: bool) -> list[list[str]]:
    """The rows' cells, all of one width."""
    width = max([0, *(len(row.cells) for row in rows)])
    if not printed:
        return [row.cells + [""] * (max(width, len(heads)) - len(row.cells)) for row in rows]
    needed = [
        at for at, head in enumerate(heads) if head in labels or vocabulary.only(head, vocabulary.TOTAL)
    ]
    width = max(width, *(at + 1 for at in needed), 0)
    classes = [head for head in heads if not vocabulary.only(head, vocabulary.TOTAL)]
    return [
        [UNPLACED] * width
        if 0 < len(row.cells) < width and label and (label in classes or not is_margin(label))
        else row.cells + [""] * (width - len(row.cells))
        for row, label in zip(rows, labels, strict=True)
    ]


def _around(
    corner: list[str], index_name: str | None, above: list[str], printed: bool, known: list[Side | None]
) -> tuple[list[Side | None], list[Side | None]]:
    """What the corner and the lines next to the header say of the rows, and of the columns.

    A CSV file's corner names the rows. In print it names the columns (pandas) or the rows (R), and only a name
    below or above it shows which.
    """
    title = " ".join(dict.fromkeys(cell for cell in above if cell and not is_margin(cell)))
    text = "" if _text(above).casefold() in ("frequency", "percent") else " ".join(corner)  # What cells hold.
    over = side(title) if axes.is_axis_name(title) else None
    if (pointed := axes.pointed(text)) is not None:
        return pointed
    if index_name is not None:
        return [side(index_name)], [side(text) or over]
    placed = bool(above) and (
        not above[0] or any(over and each not in (None, over) for each in (side(text), *known))
    )
    r_style = placed and (over or len(_filled(above)) == 1)
    return [side(text) if not printed or r_style else None], [over if placed else None]


def bare(grid: Lines, *, listed: bool = False) -> list[Found]:
    """Square blocks of numbers with no labels in their rows. With `listed`, remarks name their classes."""
    lines, found, titles, end = grid.cells[:MAX_LINES], [], [], 0
    for is_block, run in groupby(lines, _is_bare):
        start, rows = end, [_filled(line) if grid.printed else line for line in run]
        end += len(rows)
        above = lines[max(start - 20, 0) : start]
        if is_block and (block := _listed(rows, above) if listed else _square(rows, above[-1:], grid)):
            said = axes.stated(map(_text, (*above[-3:], *lines[end : end + 2])))
            found.append(replace(block, truth=block.truth or axes.truth_axis(*said)))
            titles.append(_text(above[-1]) if above else "")
    return _told_apart(found, titles, lines)


def _is_bare(line: list[str]) -> bool:
    return any(map(is_number, line)) and all(has_number(cell) or is_gap(cell) for cell in line)


def _trimmed(rows: list[list[str]], printed: bool) -> list[list[str]]:
    """Rows of one width, without the empty columns at their sides."""
    width = max(map(len, rows))
    rows = [
        row if len(row) == width else [UNPLACED] * width if printed else [*row, *[""] * width][:width]
        for row in rows
    ]
    used = [at for at in range(width) if any(row[at] for row in rows)]
    return [row[used[0] : used[-1] + 1] for row in rows]


def _listed(rows: list[list[str]], above: list[list[str]]) -> Found | None:
    """The block, square or not, if remarks list its classes or those of each axis."""
    said = {
        (remark[2] or "both")[0].casefold(): (
            side(remark[1]),
            tuple(re.findall(r"[^,;\t ][^,;\t]*", remark[3])),
        )
        for line in above
        if (remark := _LISTED.fullmatch("\t".join(_filled(line))))
    }
    unsided = (None, said["b"][1] if "b" in said else ())
    (of_rows, down), (of_columns, across) = said.get("r", unsided), said.get("c", unsided)
    cells = _trimmed(rows, printed=True)
    if len(down) < 2 or (len(down), len(across)) != (len(cells), len(cells[0])):
        return None
    return Found(
        cells=cells,
        rows=down,
        columns=across,
        truth=axes.truth_axis([of_rows], [of_columns]),
        kind="labelled",
    )


def _square(rows: list[list[str]], above: list[list[str]], grid: Lines) -> Found | None:
    """The classes are those of a header, or count from 0. Rows take the columns' classes in order."""
    if above and not grid.printed and rows[0][0] and not above[0][0] and len(_filled(above[0])) > 1:
        return None  # The first column has no heading, and holds labels.
    rows, heads = (
        _trimmed(rows, grid.printed),
        [cell.lstrip("# ") for line in above for cell in _filled(line)],
    )
    width = len(rows[0])
    if len(rows) == width + 1 and _numbers_classes(rows):
        heads, *rows = rows
    size = width - (
        not any(map(is_fraction, (row[0] for row in rows))) and any(is_fraction(row[-1]) for row in rows)
    )
    heads = list(grid.classes or heads[: size if size < width else None])
    if not 2 <= size <= MAX_CLASSES or len(rows) not in (size, size + (size < width)):
        return None
    classes, said = axes.classes_of(heads) if len(set(heads)) == len(heads) == size else ((), None)
    signed = set(vocabulary.signs(map(class_key, classes)).values()) == {0, 1}
    named = bool(classes and (grid.classes or signed or size < width or not grid.printed))
    names = list(classes if named else map(str, range(size)))
    found = sorted_out([*names, "Total"][: len(rows)], [*names, "rate"][:width], rows, loosely=True)
    truth = axes.truth_axis([], [said if named else None])
    return found and replace(
        found, kind="labelled" if named else "bare", truth=truth, written=heads if named else names
    )


def _numbers_classes(rows: list[list[str]]) -> bool:
    """Whether the first line numbers the classes, from 0 or 1, above lines of counts."""
    counts = [cell for row in rows[1:] for cell in row]
    numbered = [[str(start + at) for at in range(len(rows[0]))] for start in (0, 1)]
    return rows[0] in numbered and all(map(str.isdecimal, counts)) and not set(counts) <= {*rows[0], "0"}
