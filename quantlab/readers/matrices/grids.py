"""The ways to cut a sheet into lines of cells. Each is tried until one shows a matrix."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pandas as pd

from quantlab.readers import vocabulary
from quantlab.readers.containers.delimited import SEPARATORS, records
from quantlab.readers.containers.layout import Grid
from quantlab.readers.containers.nested import columns_of, flatten
from quantlab.readers.containers.records import CLASS_LISTS, is_row, is_split, lists_in
from quantlab.readers.limits import MAX_MATRICES
from quantlab.readers.matrices import axes
from quantlab.readers.sources import Sheet
from quantlab.readers.values import UNSAVED, is_number, text_of

MAX_LINES = MAX_MATRICES + 100
MAX_CHARACTERS = 4_000_000
MAX_WIDTH = 250

_WITH_SHARE = re.compile(r"(?<=\d)\s*(?:\(\s*(?:[\d.,]+\s?%|\d+[.,]\d+)\s*\)|/\s*[\d.,]+\s?%)")
_SHARE_FIRST = re.compile(r"\d[\d.]{0,20}\s?%\s*\((?:n ?= ?)?(\d+)\)")
_FOOTNOTE = re.compile("[†‡§ᵃᵇᶜᵈ]+$")
_CLASSES = re.compile(r"(?i)\b(?:labels|classes|(?:target|class)_names)\s*[=:]\s*[\[(]([^\]\n)]+)[\])]")
_POSITION = re.compile(r"\[,\d+\]|\[\d+,\]")
_TAGGED = re.compile(r"(?<!\S)\[ *(\d+)\](?= +[\d\[]| *$)", re.MULTILINE)
_FRACTION = re.compile(
    r"(?:= *|\()[\d.]+ ?/ ?[\d.,]*\d\)?|(?<![\w.])\d[\d.]* / \d+(?:[.,]\d{3}(?![\d.])|\.0)*"
)
_BOXES = str.maketrans(
    "┆│\u201a\u0192\u02c6", "|||-+"
)  # The last three are how SAS's rules look without its font.
_WRAPPING = re.compile(
    r"\b(?:(?:np|numpy|torch|tf)\.)?(?:array|tensor|matrix|u?int\d+|float\d+)\(|,?\s*dtype=[\w.]+"
)
_WEKA = re.compile(r"^([\s\d.]+)\|\s*([a-z]{1,2}) = (.+)$", re.MULTILINE)
_MARKUP = re.compile(
    r"(?i)</?(?:b|i|u|em|strong|br|sub|sup|span|small|code|font|div)\b[^<>]*>|[*`]"
    r"|(?<!\w)__?(?=[^\W_])(\w*?[^\W_])__?(?!\w)"
    r"|\\(?:text\w+|emph|math\w+|multi(?:col\w*|row)\{\w+\}\{[^{}]*\})\{([^{}]*)\}"
)
_DIAGONAL = re.compile(r"\\(?:diagbox|backslashbox)(?:\[[^\]]*\])?\{([^{}]*)\}\{([^{}]*)\}")
_RULE = re.compile(r"[-=:+|_─━═┼├┤┌┐└┘┬┴]{2,}|[|│]")


@dataclass(frozen=True)
class Lines:
    """Cells, with the empty ones in their place, and no empty lines."""

    cells: Grid
    printed: bool = False
    """Whether spaces part the cells. Then a word in the corner does not say which axis it names."""
    classes: tuple[str, ...] = ()
    """Those that the text lists, as in labels=[1, 0]."""


def is_small(sheet: Sheet) -> bool:
    """Whether the sheet is small enough to hold matrices and not rows."""
    if sheet.text is not None:
        return len(sheet.text) <= MAX_CHARACTERS and sheet.text.count("\n") <= MAX_LINES
    whole = sheet.cells or (sheet.document if sheet.frame is None else sheet.frame)
    if whole is None:
        return False
    parts = whole.values() if isinstance(whole, dict) else ()
    return max([len(whole), *(len(part) for part in parts if isinstance(part, list | dict))]) <= MAX_LINES


def first_lines(sheet: Sheet, size: int) -> Sheet | None:
    """The start of a sheet that has more than `size` lines."""
    if sheet.text is not None:
        lines = sheet.text.split("\n", size)
        return replace(sheet, text="\n".join(lines[:size])) if len(lines) > size else None
    name = "cells" if sheet.cells else "document" if sheet.frame is None else "frame"
    whole = getattr(sheet, name)
    return (
        replace(sheet, **{name: whole[:size]}) if len(whole) > size and not isinstance(whole, dict) else None
    )


def grids_of(sheet: Sheet) -> Iterator[Lines]:
    """Each plausible way, the surest first."""
    if sheet.text is None:
        rows = sheet.cells or (
            _of_document(sheet.document) if sheet.frame is None else _of_frame(sheet.frame)
        )
        yield from _with_panels(_lines(list(rows)))
        return
    listed = _CLASSES.search(sheet.text)
    classes = tuple(re.findall(r"[^,'\"\s](?:[^,'\"]*[^,'\"\s])?", listed[1])) if listed else ()
    text = _FRACTION.sub("", plain(_CLASSES.sub("", sheet.text)))
    for separator in SEPARATORS[:-1]:
        if separator in text:
            yield from _with_panels(replace(_lines(records(text, separator)), classes=classes))
    lines = text.replace("|", "  ").splitlines()
    for gap in (r"\s{2,}|\t", r"\s+", r"[\s,;]+"):
        yield replace(_lines([_spaced(line, gap) for line in lines], printed=True), classes=classes)


def _with_panels(grid: Lines) -> Iterator[Lines]:
    """The grid; then a small one without a frame's row numbers, with its labels first, and its panels below."""
    yield grid
    if len(grid.cells) > 100:
        return
    if [line[0] for line in grid.cells] == ["", *map(str, range(len(grid.cells) - 1))]:
        yield replace(grid, cells=[line[1:] for line in grid.cells if any(line[1:])])
    if (
        len(grid.cells) > 2
        and len(grid.cells) <= len(grid.cells[0]) + 1
        and axes.is_axis_name(grid.cells[0][-1])
    ):
        yield replace(grid, cells=[[line[-1], *line[:-1]] for line in grid.cells])
    filled = sorted({at for line in grid.cells for at, cell in enumerate(line) if cell})
    edges = [0, *(after for before, after in pairwise(filled) if after > before + 1), MAX_WIDTH]
    if len(edges) > 2:
        yield replace(
            grid, cells=_lines([line[a:b] for a, b in pairwise(edges) for line in grid.cells]).cells
        )


def plain(text: str) -> str:
    """The text without what programs print around numbers."""
    text = _unmarked("\n".join(line[:5000] for line in text.replace("\0", "").splitlines()))
    if legend := {letter: name.strip() for _, letter, name in _WEKA.findall(text)}:
        header = "\t".join(["", *(f"predicted {name}" for name in legend.values())])
        text = re.sub(r"(?m)^.*<-- classified as.*$", lambda _: header, text)
        text = _WEKA.sub(lambda row: "\t".join([f"actual {row[3].strip()}", *row[1].split()]), text)
    text = re.sub(
        r"(?mi)^(?:\(\d+ rows?\)|shape: .*|[\u2500-\u257f\s]*|[│┆\s]*(?:(?:[iuf]\d+|str|bool|---)[│┆\s]+)+)$",
        "",
        text,
    )
    text = _TAGGED.sub(r" \1 ", text.translate(_BOXES))
    text = re.sub(r"np\.\w+\(([\d.]+)\)", r"\1", _SHARE_FIRST.sub(r"\1", text))
    if re.search(r"(?m)^Name: count\b", text):  # value_counts() names its numbers only in the footer.
        text = re.sub(r"(?m)^Name: count.*", "", re.sub(r"(\S)[ \t]*\n", r"\1  count\n", text, count=1))
    text = _WRAPPING.sub("", _POSITION.sub(" ", _WITH_SHARE.sub("", text)))
    text, latex = re.subn(r"(?m)\\\\(?= *(?:$|\\))|\\(?:hline|\w+rule|cline\{.*?\})", "", text)
    text = text.replace("&", "|") if latex else text
    text = re.sub(r"\[[^\[\]\n]*;[^\[\]\n]*\]", lambda matlab: "\n" + matlab[0].replace(";", "\n"), text)
    text = re.sub(r"(?<=[\d.])\s*\][\s,]*\[", "\n", text)
    return re.sub(r"\[+(?= *[-\d.])|(?<=[\d.]) *\]+[,)]*", "\n" if "[[" in text else " ", text)


def _unmarked(text: str) -> str:
    """Without HTML, Markdown and LaTeX around words. A backslash that is left parts the two axes' names."""
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    text = _DIAGONAL.sub(
        r"\1 \\ \2",
        _MARKUP.sub(lambda found: found[1] or found[2] or (" " if found[0].startswith("<") else ""), text),
    )
    for command, sign in (("downarrow", "↓"), ("rightarrow", "→"), ("(?:text)?backslash", r"\\ ")):
        text = re.sub(rf"\$?\\{command}\b(?:\$|{{}})?", sign, text)
    return re.sub(r"\\(?=[_%#])", "", text)


def _spaced(line: str, gap: str) -> list[str]:
    """A printed line's cells. "Pred 0 Pred 1" has two."""
    parts = [part.strip("\"'") for part in re.split(gap, line.rstrip())]
    sides = [at for at, part in enumerate(parts) if " " not in part and vocabulary.side(part)]
    repeated = [at for at in sides if parts[at] == parts[sides[-1]]]
    if len(repeated) < 2:
        return parts
    ends = [*repeated[1:], min(2 * repeated[-1] - repeated[-2], len(parts))]
    glued = [" ".join(parts[start:end]) for start, end in zip(repeated, ends, strict=True)]
    return [*parts[: repeated[0]], *glued, *parts[ends[-1] :]]


def _lines(rows: Grid, *, printed: bool = False) -> Lines:
    cleaned = ([_cell(cell) for cell in row[:MAX_WIDTH]] for row in rows[:MAX_LINES])
    cells = [row for row in cleaned if any(row) and (len(row) < 3 or "".join(row).strip("-:"))]
    return Lines(cells, printed)


def _cell(cell: str) -> str:
    cell = _WITH_SHARE.sub("", _SHARE_FIRST.sub(r"\1", cell[:300])).strip()
    cell = cell if is_number(cell) or not re.search(r"[<*`&_\\]", cell) else _unmarked(cell).strip()
    if around := re.fullmatch(r"-{2,} (.+) -{2,}", cell):  # A name that spans the columns.
        return around[1]
    count, *shares = _FOOTNOTE.sub("", cell).split() or [""]
    if all(map(is_number, (count, *shares))) and (not shares or "\n" in cell or cell.endswith("%")):
        return count
    return "" if _RULE.fullmatch(cell) or _FRACTION.fullmatch(cell) or cell == UNSAVED else cell


def _of_frame(frame: pd.DataFrame) -> Iterator[list[str]]:
    """As pandas prints it, with each axis's name on a line of its own."""
    frame = frame.iloc[:, :MAX_WIDTH]
    if frame.index.nlevels > 1:
        frame = frame.reset_index(allow_duplicates=True)
    numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    indexed = not numbered or all(str(name).isdecimal() for name in frame.columns)
    corner = [text_of(frame.columns.name)] if indexed else []
    yield [*corner, *map(text_of, frame.columns)]
    if indexed and (frame.index.name or frame.columns.name):
        yield [text_of(frame.index.name) or "rows"]
    for label, *row in frame.itertuples(name=None):
        yield [text_of(cell) for cell in ([label, *row] if indexed else row)]


def _of_document(node: Any, title: str = "", names: Any = None) -> Iterator[list[str]]:
    """Cells that say what the document says: a table where it has one, else each key beside its value."""
    if not isinstance(node, dict | list) or is_row(node):
        yield [title, *map(text_of, node if isinstance(node, list) else [node])]
        return
    yield [title]
    if isinstance(node, list) and all(map(is_row, node)):
        named = is_row(names) and len(names) == len(node)
        yield from _table(names, names, node) if named else ([*map(text_of, row)] for row in node)
    elif isinstance(node, list):
        frame = flatten(node)
        yield from _table(list(frame), [""] * len(frame), frame.to_numpy().tolist())
    elif is_split(node):
        index = node.get("index")
        named = is_row(index) and len(node["index"]) == len(node["data"])
        yield from _table(node["columns"], index if named else [""] * len(node["data"]), node["data"])
    elif len(columns := lists_in(node)) == 3 and any(
        vocabulary.only(n, vocabulary.THRESHOLD) for n in columns
    ):
        yield from ([*map(text_of, row)] for row in (columns, *zip(*columns.values(), strict=True)))
    elif len(columns) >= 4:
        yield from ([name, *map(text_of, part)] for name, part in columns.items())
    else:
        rows = {key: part for key, part in node.items() if isinstance(part, dict)}
        if len(rows) < 2 or len({frozenset(columns_of([row])) for row in rows.values()}) > 1:
            rows = {}
        frame = flatten(list(rows.values()))
        yield from _table(list(frame), list(rows), frame.to_numpy().tolist())
        for key, part in node.items():
            if key not in rows:
                yield from _of_document(part, str(key), next(filter(None, map(node.get, CLASS_LISTS)), None))


def _table(header: list[Any], labels: Any, rows: list[list[Any]]) -> Iterator[list[str]]:
    if rows:
        yield ["", *map(text_of, header)]
    for label, row in zip(labels, rows, strict=True):
        yield [text_of(label), *map(text_of, row)]
