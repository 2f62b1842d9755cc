"""JSON and JSON Lines, from text to rows."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from quantlab.errors import InputError
from quantlab.readers.containers.nested import items_at
from quantlab.readers.containers.parquet import frame_of
from quantlab.readers.containers.records import OTHER_KINDS, row_choice
from quantlab.readers.limits import MAX_JSON_DEPTH, at_most
from quantlab.readers.tables import SAMPLE, Scan

_COMMENT = ("#", "//", "/*", "--", "<!--", "```", "~~~")
_FENCED = re.compile(r"(?ms)^(?:```+|~~~+)\w*[ \t]*\n\s*(\[?\s*\{.*?)^(?:```|~~~)")
_BEFORE = re.compile(rf"(?:\s*+(?:{'|'.join(map(re.escape, _COMMENT))}).*+)*+\s*")
_DECODER = json.JSONDecoder()
_NO_RECORD = ("line", "of comment or other text around the JSON")


def json_in(text: str) -> tuple[str, int]:
    """The text from where its JSON starts, and how many lines of comment or Markdown were around it."""
    has_fence = "```" in text or "~~~" in text
    if not text.lstrip().startswith(("{", "[")) and has_fence and (fenced := _FENCED.findall(text)):
        inside = "".join(fenced)
        return inside, len(re.findall(r"\S.*", text)) - len(re.findall(r"\S.*", inside))
    comments = _BEFORE.match(text)
    return (text[comments.end() :], len(re.findall(r"\S.*", comments[0]))) if comments else (text, 0)


def is_json_lines(text: str) -> bool:
    """Whether the first line is a whole record and more follows, or most of the first lines are."""
    lines = [line for line in text.split("\n", 20)[:20] if line.strip()]
    whole = [isinstance(items_at(each, "")[0], dict) for each in map(_record, lines)]
    return len(lines) > 1 and (whole[0] or sum(whole) > max(len(lines) / 2, 1))


def _record(line: str) -> Any:
    """What a line holds before any comment. None if that is no JSON."""
    with suppress(ValueError, RecursionError):
        record, end = _DECODER.raw_decode(line := line.strip())
        return record if end == len(line) or line[end:].lstrip().startswith(_COMMENT) else None
    return None


def parsed(text: str) -> Any:
    """The document, as JSON or as Python prints it. None if it is neither, such as a printed array."""
    try:
        return checked_depth(json.loads(text)) if text.lstrip().startswith(("{", "[")) else None
    except RecursionError:
        at_most(MAX_JSON_DEPTH + 1, MAX_JSON_DEPTH, "levels of nesting")
    except json.JSONDecodeError:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            printed = len(text) < 10**5 and re.match(r"\[*\{", text) and "\\" not in text
            return json.loads(json.dumps(ast.literal_eval(text))) if printed else None
    return None


def checked_depth(document: Any) -> Any:
    """`document`, unless it is nested past the limit."""
    level = [document]
    for depth in range(1, MAX_JSON_DEPTH + 2):
        at_most(depth if level else 0, MAX_JSON_DEPTH, "levels of nesting")
        inside = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in inside if isinstance(item, dict | list)]
    return document


def line_records(block: str, before: int = 0) -> tuple[list[Any], int]:
    """The records of JSON Lines that follow `before` others, and how many lines are comments."""
    lines, found, comments = block.strip().split("\n"), [], 0
    with suppress(ValueError, RecursionError):  # One call is far quicker than one for each line.
        if len(records := json.loads(f"[{','.join(lines)}]")) == len(lines):
            return records, 0
    for number, line in enumerate(map(str.strip, block.split("\n")), start=before + 1):
        if (record := _record(line)) is not None:
            found.append(record)
        elif line.startswith(_COMMENT) or not re.search(r'[{}\[]|":', line):
            comments += bool(line)
        else:
            raise InputError(f"Line {number:,} is not valid JSON. Mend or remove it.")
    return found, comments


def read_document(document: Any, around: int, scan: Scan) -> Iterator[pd.DataFrame]:
    """The rows of a whole document, which had so many other lines `around` it."""
    scan.skipped[_NO_RECORD] = around
    choice = row_choice(document, scan)
    yield choice.table(choice.records, scan)


def read_json_lines(
    blocks: Callable[[Scan], Iterator[str]], start: str, scan: Scan
) -> Iterator[pd.DataFrame]:
    """The rows of a long text. A key may first appear on any line, so finding all columns takes a pass."""
    choice = row_choice(line_records("\n".join(start.split("\n", SAMPLE)[:SAMPLE]))[0], scan)

    def frames() -> Iterator[pd.DataFrame]:
        lines = scan.skipped[_NO_RECORD] = scan.skipped[OTHER_KINDS] = 0
        for block in blocks(scan):
            if choice.inner or (frame := _plain_frame(block)) is None:
                records, comments = line_records(block, lines)
                scan.skipped[_NO_RECORD] += comments
                frame = choice.table(records, scan)
            lines += block.count("\n")
            yield frame

    names = scan.names or list({name: None for frame in frames() for name in frame})
    return (frame.reindex(columns=names) for frame in frames())


def _plain_frame(block: str) -> pd.DataFrame | None:
    """Arrow's quick reading of records with no lists, unless it fails or would alter a value."""
    first = _record(block[: block.find("\n")])
    if not isinstance(first, dict) or list in map(type, first.values()):
        return None
    texts = pa.schema((key, pa.string()) for key, value in first.items() if isinstance(value, str))
    try:
        data = pa.py_buffer(block.encode())
        table = pa.json.read_json(data, parse_options=pa.json.ParseOptions(explicit_schema=texts))
    except pa.ArrowException:
        return None
    table = table.select(list(dict.fromkeys([*first, *table.column_names])))
    for column in table.columns:  # Arrow moves times to UTC, and rounds very long ids.
        rounded = column.type == pa.float64() and (pc.max(pc.abs(column)).as_py() or 0) >= 2**53
        if rounded or "timestamp[" in str(column.type):
            return None
    return frame_of(table)
