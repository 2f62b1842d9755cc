"""Delimited text of any size. Arrow's CSV reader is the one parser."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from quantlab.arrays import IntArray
from quantlab.errors import InputError
from quantlab.readers.containers.layout import HEAD_ROWS, Grid, layout_of, rows_where, under_header
from quantlab.readers.limits import MAX_CELLS, MAX_COLUMNS, STREAM_IT, at_most
from quantlab.readers.tables import Scan
from quantlab.readers.values import is_number
from quantlab.texts import TEXT, from_arrow

SEPARATORS = ("\t", ";", "|", ",", " ")

_LONGEST_ROW = 2**25
_QUOTED = r'"(?:[^"]++|"")*+"?'
_OPEN_AT_A_TAB = re.compile(r'"(?<![^\t\n]")(?:[^"\t\n]++|"")*+(?!")')


def _pieces(text: str, separator: str, width: int) -> list[tuple[IntArray, Any]]:
    """For each number of cells in a row, those rows' places and their Arrow table. `width` is the usual one."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    data, names = pa.py_buffer(text.encode() or b"\n"), [str(at) for at in range(width)]
    table = csv.read_csv(
        data,
        csv.ReadOptions(column_names=names, use_threads=False, block_size=data.size + 1),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), null_values=[""], strings_can_be_null=True
        ),
    )
    taken = np.array([at for rows in others.values() for at in rows], dtype=np.int64)
    pieces = [(np.delete(np.arange(len(table) + len(taken)), taken), table)]
    for size, rows in others.items():
        # A row of more cells than any table has is only there to be refused.
        whole = "\n".join(
            rows.values() if size <= MAX_COLUMNS else [separator * MAX_COLUMNS + "?"] * len(rows)
        )
        pieces.append((np.array(list(rows)), _pieces(whole, separator, min(size, MAX_COLUMNS + 1))[0][1]))
    return pieces


def records(text: str, separator: str) -> Grid:
    """The rows of a short text, each as its own stripped cells."""
    text = _unpadded(_with_plain_quotes(text, _tabs(text)) if separator == "\t" else text, separator)
    rows = {
        at: [(cell or "").strip() for cell in row]
        for places, table in _pieces(text, separator, 1)
        for at, *row in zip(places, *table.to_pydict().values(), strict=True)
    }
    return [rows[at] for at in sorted(rows)]


def _unpadded(text: str, separator: str) -> str:
    """Without the spaces at the start of cells, behind which Arrow would not see a quotation mark."""
    return re.sub(rf"(?<![^{separator}\n])(?: *+({_QUOTED})| ++)", r"\1", text)


def _tabs(text: str) -> int:
    """How many tabs a whole row has: as many as most lines, and no fewer than the first."""
    lines = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    counts = [line.count("\t") for line in lines if "\t" in line and line.count('"') % 2 == 0] or [0]
    return max(counts[0], mode(counts))


def _with_plain_quotes(text: str, tabs: int, *, ended: bool = True) -> str:
    """Between tabs, a quotation mark is plain text if the lines that it would join are each a row already."""
    parts, done, start = [], 0, 0
    while (stray := _OPEN_AT_A_TAB.search(text, start)) and (
        cell := re.compile(_QUOTED).match(text, stray.start())
    ):
        end = text.find("\n", cell.end())
        lines = text[text.rfind("\n", 0, cell.start()) + 1 : end if end >= 0 else None].split("\n", 10)[:10]
        counts = [line.count("\t") for line in lines if line.strip()]
        # Rows may lack their last cells, unless the marks pair up as a writer would have put them.
        fewest = tabs if text[cell.end() : cell.end() + 1] in ("\t", "\n") else tabs // 2 + 1
        rows = len(counts) > 1 and all(fewest <= count <= tabs for count in counts)
        start = cell.end()
        if rows or (counts == [tabs] and tabs and (end >= 0 or ended)):
            parts += [text[done : stray.start()], '"', stray[0].replace('"', '""'), '"']
            done = start = stray.end()
    return "".join([*parts, text[done:]])


def separator_of(head: str) -> str:
    """The separator that gives most rows one width. Spaces count only where nothing else parts the cells."""
    if said := re.match(r'(?i)"?sep=([\t;|,])', head):
        return said[1]
    lines = [line for line in head.splitlines()[:HEAD_ROWS] if line.strip()]
    decimal_commas = sum(bool(re.fullmatch(r"\s*-?\d+,\d+ ?%?\s*", line)) for line in lines)
    if decimal_commas > len(lines) / 2 and all("," not in line or is_number(line.strip()) for line in lines):
        return ";" if len(lines) > decimal_commas else ","

    def regular(separator: str) -> float:
        rows = records(head, separator)[:HEAD_ROWS] if separator in head else []
        widths = Counter(len(row) for row in rows if any(row))
        width, most = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        return most / widths.total() if width > 1 else 0.0

    best = max(SEPARATORS[:-1], key=regular)
    return best if regular(best) else " " if regular(" ") > 0.9 else ";"


def read_delimited(blocks: Callable[[Scan], Iterator[str]], start: str, scan: Scan) -> Iterator[pd.DataFrame]:
    """The rows of a text that begins with `start`, and that `blocks` gives in whole lines."""
    head = "\n".join(start[: 2**20].split("\n", 5 * HEAD_ROWS)[: 5 * HEAD_ROWS])
    separator = separator_of(head)
    rows = records(head, separator)[:HEAD_ROWS]
    layout = layout_of(rows)
    padded = separator == " " or _unpadded(head, separator) != head
    width = min(max(len(layout.names), len(rows[len(rows) // 2])), MAX_COLUMNS)

    def frames() -> Iterator[pd.DataFrame]:
        open_row, done = "", 0
        for block in chain(blocks(scan), [""]):
            if not (text := open_row + block):
                return
            if separator == "\t":
                text = _with_plain_quotes(text, _tabs(head), ended=not block)
            text = _unpadded(text, separator) if padded else text
            frame, open_row = _closed_rows(text, separator, width, len(layout.names), done)
            done += len(frame)
            if len(open_row) > (_LONGEST_ROW if block else 0):
                raise InputError(f"A quotation mark near line {done + 1:,} is never closed.")
            yield frame

    return under_header(layout, frames, scan)


def _closed_rows(text: str, separator: str, width: int, named: int, done: int) -> tuple[pd.DataFrame, str]:
    """The rows of `text` in `named` columns, and the text of a last row whose quoted cell is still open."""
    lines = text.count("\n")
    at_most(lines * width, MAX_CELLS, "cells", STREAM_IT)
    # The added point is a row of its own, unless an open cell takes it in.
    pieces = [from_arrow(table).set_axis(places) for places, table in _pieces(text + ".", separator, width)]
    last = max((piece for piece in pieces if len(piece)), key=lambda piece: piece.index[-1]).iloc[-1]
    open_lines = "".join(last.dropna()).count("\n")
    columns = [str(at) for at in range(named)]
    pieces = [piece[piece.index < last.name] if last.name in piece.index[-1:] else piece for piece in pieces]
    frame = pd.concat([piece.reindex(columns=columns).astype(TEXT) for piece in pieces]).sort_index()
    if len(frame) + open_lines < lines:
        _check_quotes(frame.set_axis(frame.index + done), separator)
    for piece in pieces:
        if not (fits := rows_where(piece.iloc[:, named:], lambda cells: cells == "")).all():
            raise InputError(
                f"Line {done + piece.index[fits.argmin()] + 1} has more cells than the header. Put quotation marks "
                "around text or decimal commas that hold the separator, or name every column."
            )
    if named > 1 and ("\n\n" in text or text.startswith("\n")):
        _mark_gaps(frame, text)
    return frame, "\n".join(text.rsplit("\n", open_lines + 1)[-open_lines - 1 :])


def _mark_gaps(frame: pd.DataFrame, text: str) -> None:
    """Arrow reads an empty line as it reads a line of empty cells, which may be a row. The first becomes a rule."""
    spans = 1 + sum(frame[name].str.count("\n").fillna(0).to_numpy(int) for name in frame)
    empty = np.array([not line for line in text.split("\n")])
    frame.iloc[empty[np.cumsum(spans) - spans], 0] = "--"


def _check_quotes(table: pd.DataFrame, separator: str) -> None:
    """Refuse a cell whose line break comes after the other cells of a row: a stray mark has swallowed rows."""
    for at, name in enumerate(table):
        broken = table[name][table[name].str.contains("\n", regex=False, na=False)].head(1000)
        others = table.columns[at + 1 :] if at + 1 < len(table.columns) else table.columns[:at]
        if broken.empty or others.empty:
            continue
        usual = [set(table[other].head(1000).dropna().str.strip()) for other in others]
        numeric = [sum(map(is_number, seen)) > len(seen) / 2 for seen in usual]
        for row, cell in broken.items():
            first, second = (line.split(separator) for line in cell.split("\n")[:2])
            cells = first[1:][-len(others) :] if at + 1 < len(table.columns) else second[:-1][:at]
            typical = [
                is_number(text) if numbers else text in seen
                for text, seen, numbers in zip(map(str.strip, cells), usual, numeric, strict=False)
                if text
            ]
            if len(cells) == len(others) and sum(typical) > len(typical) / 2:
                raise InputError(
                    f"A quotation mark near line {row + 1:,} opens a cell that swallows the next rows. Remove the "
                    "mark, or save the file with its text properly quoted."
                )
