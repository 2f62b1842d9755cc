"""Where the rows stand among lines of cells: under a header, between titles, rules and totals."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ANSWERS
from quantlab.readers.limits import MAX_COLUMNS, at_most
from quantlab.readers.tables import Scan
from quantlab.readers.values import UNSAVED, either_mark, is_number, text_of

Grid = list[list[str]]

HEAD_ROWS = 200
_GAP = ("line", "with no values")
_FEW_BLANK_LINES = 5
_MEANS = {"mean", "average"}


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    """One for each column, all different."""
    header: tuple[str, ...]
    """The header's cells as they stand; empty if there is none."""
    start: int
    """How many rows, empty ones too, come before the first data row."""
    titles: int
    """How many filled rows stand above the header."""

    @property
    def may_be_blank(self) -> bool:
        """Whether a row can be empty: one with no label and no output, in a table with little else."""
        has_outer_bars = len(self.header) > 2 and not self.header[0] and not self.header[-1]
        names = self.names[1:-1] if has_outer_bars else self.names
        told = [vocabulary.side(name) or vocabulary.has(name, vocabulary.SCORE) for name in names]
        about = any(vocabulary.has(name, vocabulary.ABOUT | vocabulary.COUNT) for name in names)
        return not about and (len(names) <= 2 or all(told))


def layout_of(head: Grid) -> Layout:
    """Find the header in a table's first rows."""
    filled = [at for at, row in enumerate(head) if any(row)]
    if not filled:
        raise InputError("The file is empty.")
    at_most(max(len(head[at]) for at in filled), MAX_COLUMNS, "columns")
    body = [head[at] for at in filled[len(filled) // 2 :]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    numeric = [
        column for column in range(width) if _mostly_numbers([row[column : column + 1] for row in body])
    ]
    above = []
    for at in filled[:30]:
        cells = [cell for column in numeric for cell in head[at][column : column + 1] if cell]
        if (
            len(head[at]) >= width
            and cells
            and all(map(is_number, cells))
            and sum(map(bool, head[at])) > width / 2
        ):
            break
        above.append(at)
    if not above and head[filled[0]] != [str(column) for column in range(width)]:
        return Layout(_names([""] * width), (), filled[0], 0)
    seen = Counter(cell for row in {tuple(head[at]) for at in filled} for cell in set(row))
    top = max(above or filled[:1], key=lambda at: _header_rank(head[at], seen, width))
    header = head[top]
    below = [head[at] for at in filled if at > top]
    if (
        len(header) == width - 1
        and any(row[-1] for row in below)
        and len({row[0] for row in below}) == len(below)
    ):
        header = ["", *header]  # R leaves the row names' column out of the header.
    return Layout(_names(header), tuple(header), top + 1, filled.index(top))


def _mostly_numbers(cells: Grid) -> bool:
    found = [is_number(cell) for row in cells for cell in row if not vocabulary.is_blank(cell)]
    return sum(found) > 0.7 * len(found)


def _header_rank(row: list[str], seen: Counter[str], width: int) -> tuple[bool, int, int]:
    """A header is as wide as the table, names a score or a side, and has words that occur nowhere else."""
    own = [cell for cell in row if cell and seen[cell] == 1 and not is_number(cell)]
    short = [cell for cell in own if len(vocabulary.tokens(cell)) <= 4]
    roles = {"score" if vocabulary.has(cell, vocabulary.SCORE) else vocabulary.side(cell) for cell in short}
    wide = sum(map(bool, row)) >= min(2, width) and len(row) >= width - 1
    return wide, len(roles - {None}), len(own)


def _names(header: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for at, cell in enumerate(header, start=1):
        name = text_of(cell) or f"column {at}"
        while name in names:
            name = f"{name} ({at})"
        names[name] = None
    return tuple(names)


def under_header(
    layout: Layout, frames: Callable[[], Iterator[pd.DataFrame]], scan: Scan
) -> Iterator[pd.DataFrame]:
    """The data rows among the lines that `frames` gives. All other lines are reported."""
    scan.skipped["line", "above the header"] = layout.titles
    waiting = None
    for rows in _without_clutter(layout, frames(), scan):
        if waiting is not None:
            rows = pd.concat([waiting, rows]) if len(rows) else waiting
        waiting = rows.iloc[-1:] if len(rows) and _summary_word(rows.iloc[-1]) else None
        yield rows if waiting is None else rows.iloc[:-1]
    if waiting is None:
        return
    last, answer = waiting.iloc[0], scan.options.last_row
    word = words.listed([_summary_word(last)])
    if answer == "summary" or (
        not answer and _is_summary(last, _without_clutter(layout, frames(), Scan(scan.options)))
    ):
        scan.said.append(f"Skipped the last row, {word}, as a summary.")
    else:
        scan.said.append(f"The last row, {word}, is counted like the others, not as their summary.")
        yield waiting


def _without_clutter(layout: Layout, frames: Iterator[pd.DataFrame], scan: Scan) -> Iterator[pd.DataFrame]:
    """The lines from `layout.start` on that are neither a gap, a Markdown rule nor the header again."""
    header = {name: cell for name, cell in zip(layout.names, layout.header, strict=False) if cell}
    above, end, rows, blank_rows = layout.start, pd.DataFrame(), 0, 0
    for frame in frames:
        table, above = frame.iloc[above:].set_axis(layout.names, axis=1), max(above - len(frame), 0)
        repeated = rows_where(table[list(header)], lambda cells: cells == header[cells.name])
        repeated &= not all(map(is_number, header.values()))
        empty = rows_where(table, lambda cells: (cells.str.strip(":-`") == "") & ~cells.isin(["-", ":"]))
        blank = rows_where(table, lambda cells: cells == "") & layout.may_be_blank
        scan.skipped["repeat", "of the header"] += int(repeated.sum())
        scan.skipped[_GAP] += int((empty & ~blank).sum())
        if (clutter := repeated | (empty & ~blank)).any():
            table, blank = table[~clutter], blank[~clutter]
        if len(end):  # Blank rows wait until it is known whether others follow.
            table, blank = pd.concat([end, table]), np.append(np.ones(len(end), bool), blank)
        size = len(np.trim_zeros(~blank, "b"))
        end, rows, blank_rows = table.iloc[size:], rows + size, blank_rows + blank[:size].sum()
        yield table.iloc[:size]
    if _ends_in_rows(len(end), rows, blank_rows, scan):
        yield end
    else:
        scan.skipped[_GAP] += len(end)


def _ends_in_rows(size: int, rows: int, blank_rows: int, scan: Scan) -> bool:
    """Whether `size` blank lines after the last of the `rows` are rows too. Spreadsheets leave such lines."""
    scan.answers |= scan.options.given("empty_rows")
    if scan.options.empty_rows is None and rows and not blank_rows and size > _FEW_BLANK_LINES:
        raise AmbiguousInput(
            f"The file ends in {size:,} lines with no values. Are they rows with no label and no verdict, or nothing?",
            "empty_rows",
            ANSWERS["empty_rows"].allowed,
        )
    return size > 0 and (scan.options.empty_rows or ("rows" if blank_rows else "nothing")) == "rows"


def rows_where(table: pd.DataFrame, test: Callable[[pd.Series], pd.Series]) -> np.ndarray:
    """The rows whose stripped cells all pass. Few pass in the first column, so this is quick."""
    rows = np.ones(len(table), dtype=bool)
    for name in table:
        if rows.any():
            cells = table[name] if rows.all() else table[name][rows]
            rows[rows] = test(cells.fillna("").str.strip()).to_numpy(bool)
    return rows


def _summary_word(row: pd.Series) -> str:
    """The row's first cell of text, if it is a word such as Total."""
    said = [cell for cell in map(text_of, row) if cell and cell != UNSAVED and not is_number(cell)]
    return said[0] if said and vocabulary.only(said[0], vocabulary.TOTAL | _MEANS) else ""


def _is_summary(last: pd.Series, batches: Iterator[pd.DataFrame]) -> bool:
    """Whether the last row sums up the others, or is unlike them. A company may be called Total."""
    word, cells = _summary_word(last), last.map(text_of).replace(UNSAVED, "")
    own = either_mark(cells)
    parts = []
    for batch in filter(len, batches):
        values = batch.apply(either_mark)
        parts.append(
            [values.sum(), values.count(), batch.count(), (batch == word).sum(), [len(batch)] * len(own)]
        )
    totals, numeric, filled, namesakes, size = np.sum(parts, axis=0, dtype=float)
    above = size[0] - 1
    if above < 2 or namesakes.sum() > 1:
        return False
    given, alone = np.isfinite(own) & (numeric > 1), (np.isnan(own) & (cells != "")).sum() == 1
    own, sums = own[given], totals[given] - own[given]
    summed = np.isclose(own, sums, rtol=1e-3, atol=0.0051)
    averaged = np.isclose(own, sums / (numeric[given] - 1), rtol=1e-3, atol=0.0051)
    if (summed & (own > 10)).any() or (alone and ((cells == word) & (numeric > above / 2)).any()):
        return True
    likely = alone and (
        ((cells == "") & (filled == above)).any() or (summed | averaged | (own == above)).all()
    )
    if likely and not (own.size and np.isin(own, (0, 1)).all()):  # Zeros and ones could be any row's.
        return True
    if likely or ((own > 1) & (own > 0.8 * sums)).any() or (alone and vocabulary.has(word, _MEANS)):
        raise AmbiguousInput(
            f"The last row is named {word!r}, and its numbers do not settle what it is. Is it a summary to "
            "leave out, or data like the rest?",
            "last_row",
            ("summary", "data"),
        )
    return False
