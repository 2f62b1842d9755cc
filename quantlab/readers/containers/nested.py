"""The one rule that makes columns of nested records.

The fields of an object are columns with dotted names. A list of one is its item. A list of names and values is a
column for each name. A longer list stays in its cell, and may be chosen as the rows instead.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_JSON_DEPTH, STREAM_IT, at_most
from quantlab.readers.tables import typed

Column = tuple[str, str, list[Any]]
"""The full path, the name that is enough unless another column has it too, and the cells."""

_NAMES = ("name", "from_name", "metric", "key")
_VALUES = ("value", "score", "mean")


def flatten(records: list[Any]) -> pd.DataFrame:
    """Records as a table.

    >>> list(flatten([{"out": [{"score": 0.9}], "stats": [{"name": "a", "value": 1}, {"name": "b", "value": 2}]}] * 2))
    ['out.score', 'a', 'b']
    """
    columns = {
        name: pd.Series(cells, dtype=float if set(map(type, cells)) - {type(None)} == {float} else object)
        for name, cells in columns_of(records).items()
    }
    return typed(pd.DataFrame(columns, index=range(len(records)), columns=pd.Index(columns, dtype=object)))


def columns_of(records: list[Any]) -> dict[str, list[Any]]:
    """The cells of each column, as Python objects."""
    found: list[Column] = []
    for column in _columns(records, "", "", 0):
        found.append(column)
        at_most(len(found) * len(records), MAX_CELLS, "cells", STREAM_IT)
    uses = Counter(short for _, short, _ in found)
    return {(short if uses[short] == 1 else path) or "value": cells for path, short, cells in found}


def _columns(cells: list[Any], path: str, short: str, depth: int) -> Iterator[Column]:
    at_most(depth, MAX_JSON_DEPTH, "levels of nesting")
    kinds = set(map(type, cells))
    if list in kinds and max(len(cell) for cell in cells if type(cell) is list) <= 1:
        items = [next(iter(cell), None) if type(cell) is list else cell for cell in cells]
        yield from _columns(items, path, short, depth + 1)
    elif list in kinds and kinds <= {list, type(None)} and (key := _naming_field(cells)):
        yield from _by_name(cells, key, path, short, depth + 1)
    elif dict in kinds:
        records = cells if kinds == {dict} else [cell if type(cell) is dict else {} for cell in cells]
        keys = dict.fromkeys(chain.from_iterable(records))
        at_most(len(keys), MAX_COLUMNS, "columns")
        for key in keys:
            field = [record.get(key) for record in records]
            yield from _columns(field, dotted(path, key), dotted(short, key), depth + 1)
        if kinds - {dict, type(None)}:
            yield path, short, [None if type(cell) is dict else cell for cell in cells]
    elif cells:
        yield path, short, cells


def dotted(*names: object) -> str:
    return ".".join(filter(None, map(str, names)))


def _name(item: dict[str, Any], key: str) -> Any:
    """A name may be an object itself, which then has a name and perhaps a split."""
    name = item.get(key)
    return name.get(key) if isinstance(name, dict) else name


def _naming_field(cells: list[Any]) -> str | None:
    """The field of text that tells the items of each list apart, by a few names that come back in other lists."""
    lists = list(filter(None, cells))
    if not all(type(item) is dict for items in lists for item in items):
        return None
    for key in sorted(lists[0][0], key=lambda key: key not in _NAMES):
        names = [[_name(item, key) for item in items] for items in lists]
        if not all(type(name) is str for each in names for name in each):
            continue
        different = len(set(chain.from_iterable(names)))
        distinct = all(len({str(item[key]) for item in items}) == len(items) for items in lists)
        if distinct and different <= min(MAX_CLASSES, sum(map(len, lists)) / 2):
            return str(key)
    return None


def _by_name(cells: list[Any], key: str, path: str, short: str, depth: int) -> Iterator[Column]:
    """For each name, a column of its values and one for each other field."""
    items: dict[str, list[Any]] = {}
    for at, item in ((at, item) for at, cell in enumerate(cells) for item in cell or ()):
        column = items.setdefault(str(item[key]), [None] * len(cells))
        column[at] = item
    firsts = {written: next(filter(None, column)) for written, column in items.items()}
    uses = Counter(_name(first, key) for first in firsts.values())
    if len(items) > len(cells):  # With more names than records, the items may as well be the rows.
        yield path, short, cells
    outer, _, own = short.rpartition(".")
    for written, column in items.items():
        first = firsts[written]
        name = _name(first, key) if uses[_name(first, key)] == 1 else dotted(*first[key].values())
        value = next((field for field in _VALUES if field in first), None)
        for field in dict.fromkeys(field for item in filter(None, column) for field in item if field != key):
            title = name if field == value else dotted(name, field)
            shorter = dotted(short if vocabulary.side(own) else outer, title)
            if (key, field) == ("label", "score"):  # A pipeline's score for each class.
                shorter = f"score_{name}"
            yield from _columns(
                [item and item.get(field) for item in column], dotted(path, title), shorter, depth
            )


def items_at(node: Any, path: str, *, required: bool = False) -> list[Any]:
    """A record for each item of the list at `path`, with the fields of the records around it.

    A record with no items stays, as one with none of their fields, unless they are `required`.

    >>> items_at([{"run": 1, "rows": [{"score": 0.2}, {"score": 0.7}]}, {"run": 2}], "rows")
    [{'run': 1, 'score': 0.2}, {'run': 1, 'score': 0.7}, {'run': 2}]
    """
    if isinstance(node, list):
        inner = node or [None] * (not required)
        return [item for each in inner for item in items_at(each, path, required=required)]
    if not path:
        return [node]
    keys = [key for key in node if f"{path}.".startswith(f"{key}.")] if isinstance(node, dict) else []
    if not keys:
        return [] if required else [node]
    key = max(keys, key=len)
    rest = {name: value for name, value in node.items() if name != key}
    merged = isinstance(node[key], list) and not vocabulary.side(key)
    return [
        rest | (item if merged and isinstance(item, dict) else {} if item is None else {key: item})
        for item in items_at(node[key], path[len(key) + 1 :], required=required)
    ]
