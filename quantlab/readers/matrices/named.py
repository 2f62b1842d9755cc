"""Cells that go by their names: tp, fp, fn and tn, as columns, as rows or in running text."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.containers.layout import Grid
from quantlab.readers.matrices.found import NUMBER, Found, are_shares, titled
from quantlab.readers.values import column_of, is_number, numbers, read_numbers

CELLS = ("tp", "fp", "fn", "tn")

_ONE = r"(?:[tfv][pn]s?|(?:true|false)[ _.-]?(?:pos|neg)(?:itive|ative)?s?)"
_NAME = (
    rf"(?<![a-z])({_ONE})(?![a-z])(?![ _.-]?(?:rate|ratio|frac|pct|percent|share|%))"
    rf"(?: ?\((?:{_ONE}(?:/[^()]*)?|type [i12]+ errors?|hits?|misses|false alarms?)\))?"
)
_NAME_FIRST = re.compile(
    rf"{_NAME}(?:[ _]counts?)?(?:\)?[\"'*]* ?[:=]|[\"'*]*[ \t,;|])[ \t,;|\"'*(]*{NUMBER}", re.I
)
_NUMBER_FIRST = re.compile(rf"{NUMBER}[ \t]*\(?{_NAME}", re.I)


def cell_named(text: str) -> str | None:
    """Which of the four a header names.

    >>> [cell_named(text) for text in ("True Positives (TP)", "metrics.n_fn", "FP rate", "tpr")]
    ['tp', 'fn', None, None]
    """
    found = re.fullmatch(rf"(?i)(?:.*[._ ])?{_NAME}(?:[ _]?(?:counts?|\(?n\)?))?:?", text)
    return found and _short(found[1])


def has_cell_names(text: str) -> bool:
    return len(re.findall(_NAME, text, re.I)) > 2


def _short(name: str) -> str:
    name = re.sub("^v", "t", name.casefold())  # vrai, verdadero
    return name[:2] if len(name) < 4 else name[0] + ("p" if "pos" in name else "n")


def named_cells(cells: dict[str, str], topic: str = "", threshold: float | None = None) -> Found:
    return Found(
        cells=[[cells["tp"], cells["fn"]], [cells["fp"], cells["tn"]]], topic=topic, threshold=threshold
    )


def in_tables(lines: Grid) -> list[Found]:
    """One matrix for each row under a header with the four names, or for each column beside them."""
    names = [
        [len(cell) < 60 and not is_number(cell) and cell_named(cell) for cell in line] for line in lines[:200]
    ]
    for at, line in enumerate(names):
        if set(CELLS) <= set(line) and not any(map(is_number, lines[at])):
            return _rows_under(lines[at], lines[at + 1 :])
    down = {name: (at, line.index(name)) for at, line in enumerate(names) for name in CELLS if name in line}
    once = sum(name in CELLS for line in names for name in line) == 4
    if len(down) < 4 or not once or len({column for _, column in down.values()}) > 1:
        return []
    top, column = min(down.values())
    counted = [[cell for cell in lines[at][column:] if is_number(cell)] for at, _ in down.values()]
    if len(set(map(len, counted))) > 1 or any(re.fullmatch(r"0\d+", cell) for row in counted for cell in row):
        return []  # These are thousands that the separator has cut up.
    width = max(len(lines[at]) for at, _ in down.values())
    block = [line[column:] + [""] * (width - len(line)) for line in lines if len(line) <= width]
    # The header is the first full line above. Those under it hold other figures, such as the accuracy.
    above = [line[column:] for line in lines[:top] if len(line) == width and all(line[column + 1 :])]
    header = next(
        (line for line in above if _of_classes(line[0])), above[0] if above else [""] * (width - column)
    )
    kept = [
        line
        for line in block
        if line and (cell_named(line[0]) or vocabulary.has(line[0], vocabulary.THRESHOLD))
    ]
    titles = [] if header in kept else [[header[0] if _of_classes(header[0]) else "", *header[1:]]]
    turned = [list(row) for row in zip(*titles, *kept, strict=False)]
    rows = [row for row in turned[1:] if all(map(is_number, row[len(titles) :]))]
    counts = [row for row in rows if not are_shares(row[len(titles) :])]
    return _rows_under(turned[0], counts or rows) if rows else []


def _of_classes(title: str) -> bool:
    return vocabulary.only(title, {"class", "classes", "label"})


def _rows_under(header: list[str], lines: Grid) -> list[Found]:
    names = [cell_named(cell) for cell in header]
    if twice := [name for name in CELLS if names.count(name) > 1]:
        raise InputError(
            f"More than one column holds {twice[0]}. Keep the four counts of one matrix in each row."
        )
    rows: list[dict[int, str]] = []
    for line in lines:
        if line == header or sum(map(is_number, line)) < 2:
            continue
        if not header[0] and line[0] and len(line) == len(header) - 1:
            line = ["", *line]
        elif len(line) > len(header) and line[-1]:  # A print starts each row with its number.
            if len(line) > len(header) + 1 or line[0] not in (str(len(rows)), str(len(rows) + 1)):
                raise InputError(
                    f"The row that starts with {words.listed(line[:2])} has more cells than the header."
                )
            line = line[1:]
        rows.append(dict(enumerate(line)))
    summaries = [row for row in rows if _is_summary(row, rows, names)]
    rows = [row for row in rows if row not in summaries]
    note = f"Skipped {words.listed(row[0] for row in summaries)} as a summary." if summaries else ""
    columns = [[row.get(at, "") for row in rows] for at in range(len(header))]
    for name in CELLS:
        for number, cell in enumerate(columns[names.index(name)], start=1):
            if not is_number(cell):
                raise InputError(
                    f"{name} must be a number, but is {repr(cell) if cell else 'empty'} in data row {number}."
                )
    others = [(title, column) for title, name, column in zip(header, names, columns, strict=True) if not name]
    thresholds, topics = _keys(others, len(rows))
    by_class = any(_of_classes(title) and column == topics for title, column in others)
    return [
        replace(
            named_cells({name: row[names.index(name)] for name in CELLS}, topic, threshold),
            stated=topic if by_class else "",
            note=note,
        )
        for row, topic, threshold in zip(rows, topics, thresholds, strict=True)
    ]


def _is_summary(row: dict[int, str], rows: list[dict[int, str]], names: list[str | None]) -> bool:
    """A row of means, or of totals that add up. A topic may be called "Overall" too."""
    if len(rows) < 2 or not vocabulary.only(row[0], vocabulary.TOTAL | {"mean", "average"}):
        return False
    cells = column_of(each.get(names.index(name), "") for each in (row, *rows) for name in CELLS)
    counts = numbers(cells, ".").reshape(-1, 4)
    return not vocabulary.only(row[0], vocabulary.TOTAL) or np.allclose(3 * counts[0], counts.sum(0))


def _keys(others: list[tuple[str, list[str]]], size: int) -> tuple[Sequence[float | None], Sequence[str]]:
    """Each row's threshold and topic, from the columns beside the counts."""
    cuts = [
        pair
        for pair in others
        if vocabulary.has(pair[0], vocabulary.THRESHOLD) and any(map(is_number, pair[1]))
    ]
    # Decimals in the first of them are thresholds, unless they are named as a metric.
    cuts = cuts or [
        (title, column)
        for title, column in others[:1]
        if not vocabulary.has(title, vocabulary.METRIC | {"auc", "loss", "mcc", "kappa", "acc", "version"})
        and all(map(is_number, column))
        and not all(map(str.isdecimal, column))
    ]
    thresholds: Sequence[float | None] = [None] * size
    if cuts and size > 1:
        values = read_numbers(column_of(cuts[0][1], cuts[0][0]))
        if np.isnan(values).any():
            raise InputError(f"Data row {np.isnan(values).argmax() + 1} has no threshold.")
        thresholds = values.tolist()
    keyed = {"topic", "class", "classes", "label", "category", "group", "fold", "name"}
    named = [column for title, column in others if vocabulary.has(title, keyed) and all(column)]
    texts = [column for _, column in others if all(column) and not all(map(is_number, column))]
    topic = [column for title, column in others if vocabulary.has(title, {"topic"}) and all(column)]
    if size == 1 or (len(set(thresholds)) == size and not any(len(set(column)) > 1 for column in named)):
        return thresholds, topic[0] if topic else [""] * size
    joined = [" ".join(cells) for cells in zip(*texts, strict=True)]
    for column in (*topic, *named, *texts, joined):
        if len(set(zip(column, thresholds, strict=False))) == size:
            return thresholds, column
    if thresholds[0] is not None:
        raise InputError(
            "Some thresholds stand in more than one row. Keep one row each, or add a column 'topic'."
        )
    return thresholds, [f"row {number}" for number in range(1, size + 1)]


def in_text(text: str) -> list[Found]:
    """Names beside numbers, wherever they stand. A name that comes again starts the next matrix."""
    after = [(found.start(), _short(found[1]), found[2]) for found in _NAME_FIRST.finditer(text)]
    before = [(found.start(), _short(found[2]), found[1]) for found in _NUMBER_FIRST.finditer(text)]
    two_ways = len(before) == len(after) and [pair[1:] for pair in before] != [pair[1:] for pair in after]
    if two_ways and not re.search(r"[:=]", text[after[0][0] : after[-1][0]]):
        return []
    pairs = after if len(after) >= len(before) else before
    sets: list[dict[str, str]] = []
    starts = []
    for position, name, value in pairs:
        if not sets or name in sets[-1]:
            sets.append({})
            starts.append(position)
        sets[-1][name] = value
    if len({name for _, name, _ in pairs}) < 3:
        return []
    for cells in sets:
        if missing := [name for name in CELLS if name not in cells]:
            raise InputError(f"The text has {', '.join(cells)}, but no number for {' or '.join(missing)}.")
    titles = [text[:start].rstrip().rpartition("\n")[2][-80:].strip(" \t#*:,-") for start in starts[:1000]]
    return titled([named_cells(cells) for cells in sets], titles, text)


def in_lists(text: str) -> list[Found]:
    """Such as: tn, fp, fn, tp = 70, 15, 30, 135."""
    return in_tables(
        [re.findall(r"[\w.-]+", part) for part in re.split(r"[=:\n]", text) if re.search(r"\w", part)][:10]
    )
