"""Which list of a JSON document holds the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ROLES
from quantlab.readers.containers.nested import columns_of, dotted, flatten, items_at
from quantlab.readers.tables import Scan
from quantlab.readers.vocabulary import names_output

CLASS_LISTS = ("labels", "classes", "target_names", "class_names", "display_labels")
OTHER_KINDS = ("record", "of another kind")


@dataclass(frozen=True, eq=False)
class RowChoice:
    """One thing that a row could be: each of some records, or each item of a list within them."""

    path: str
    records: list[Any]
    size: int
    names: frozenset[str]
    """The columns, without those of the records around the items."""
    inner: str = ""
    """The items' path within a record."""
    outer: "RowChoice | None" = None
    one_kind: bool = False
    """Whether the records without such items are of other kinds, and so no rows."""

    def has(self, names: set[str]) -> bool:
        return names <= self.names or (self.outer is not None and self.outer.has(names - self.names))

    def table(self, records: list[Any], scan: Scan) -> pd.DataFrame:
        if not self.inner:
            return flatten(records)
        found = [items_at(record, self.inner, required=self.one_kind) for record in records]
        scan.skipped[OTHER_KINDS] += found.count([])
        return flatten([item for items in found for item in items])


def row_choice(document: Any, scan: Scan) -> RowChoice:
    """The only list that could be meant, or the one asked for."""
    wanted = scan.options.records
    given = scan.options.given(*ROLES).values()
    named = {name for each in given for name in (each if isinstance(each, tuple) else [each]) if name}
    found = {
        choice.path: choice
        for path, records in list(_tables(document)) or [("", [document])]
        for choice in _choices(path, records, named | {(wanted or "").removeprefix(f"{path}.")})
    }
    if wanted is not None and wanted not in found:
        raise InputError(
            f"The file has no list of rows at {wanted!r}. It has {words.listed(found, most=20)}."
        )
    likely = [found[wanted]] if wanted else _likely(list(found.values()), named)
    if len(likely) > 1:
        sizes = ", ".join(f"{each.path!r} ({words.rows(each.size)})" for each in likely[:10])
        paths = [each.path for each in likely]
        raise AmbiguousInput(f"The file has several lists: {sizes}. Which holds the rows?", "records", paths)
    if len(found) > 1:
        scan.said.append(f"The rows are the list at {likely[0].path!r}.")
        scan.answers["records"] = likely[0].path
    return likely[0]


def _likely(choices: list[RowChoice], named: set[str]) -> list[RowChoice]:
    """Those with the columns that were named, or else with an output."""
    fitting = [each for each in choices if named and each.has(named)]
    # Items have the fields of their record too. Naming only those does not point at the items.
    fitting = [each for each in fitting if each.outer not in fitting or each.inner in named or each.one_kind]
    fitting = fitting or [each for each in choices if names_output(each.names)]
    fitting = fitting or [each for each in choices if each.outer is None]
    # A few items in each of many records may as well be details of those records.
    around = [each.outer for each in fitting if each.outer and each.size < each.outer.size**2]
    fitting = [each for each in choices if each in fitting or each in around]
    return [each for each in fitting if each.size > 1] or fitting


def _choices(path: str, records: list[Any], named: set[str]) -> Iterator[RowChoice]:
    """The records themselves, the lists within them, and among mixed records those that have an output."""
    columns = columns_of(records)
    outer = RowChoice(path or "(top)", records, len(records), frozenset(columns))
    yield outer
    for name, cells in columns.items():
        is_output = name in named or names_output([name])
        one_kind = (is_output or list in map(type, cells)) and _is_of_one_kind(cells, columns)
        if list in map(type, cells) or one_kind:
            yield from _inner(outer, path, name, cells, one_kind)


def _inner(outer: RowChoice, path: str, inner: str, cells: list[Any], one_kind: bool) -> Iterator[RowChoice]:
    items = items_at([cell for cell in cells if cell is not None], "", required=True)
    columns = columns_of(items) if dict in map(type, items) else {}
    names = frozenset({inner, *columns, *(dotted(inner, name) for name in columns)})
    choice = RowChoice(dotted(path, inner), outer.records, len(items), names, inner, outer, one_kind)
    yield choice
    for name, below in columns.items():
        if list in map(type, below):
            yield from _inner(choice, path, dotted(inner, name), below, one_kind)


def _is_of_one_kind(cells: list[Any], columns: dict[str, list[Any]]) -> bool:
    """Whether a field says what kind each record is, and some kinds never have these cells."""
    return any(
        {str(kind) for kind, cell in zip(kinds, cells, strict=True) if cell is not None}
        < set(map(str, kinds))
        for name, kinds in columns.items()
        if vocabulary.has(name, {"type", "kind", "event"}) and None not in kinds
    )


def _tables(node: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each table in `node` under its dotted path: records, columns or pandas' "split" form."""
    if isinstance(node, list) and (not path or isinstance(items_at(node[:1], "")[0], dict)):
        yield path, node
    elif isinstance(node, dict) and is_split(node):
        yield path, [dict(zip(map(str, node["columns"]), row, strict=True)) for row in node["data"]]
    elif isinstance(node, dict):
        parts = list(node.values())
        # Dictionaries within one are records by their ids if their keys name an output, and else columns.
        tabular = len(parts) > bool(path) and all(isinstance(part, dict) for part in parts)
        if below := [found for key, part in node.items() for found in _tables(part, dotted(path, key))]:
            yield from below
        elif tabular and names_output(map(str, parts[0])) and not names_output(node):
            yield path, [{"id": key} | part for key, part in node.items()]
        elif tabular and all(part.keys() == parts[0].keys() for part in parts):
            yield path, [{name: part[key] for name, part in node.items()} for key in parts[0]]
        elif columns := lists_in({key: part for key, part in node.items() if key not in CLASS_LISTS[1:]}):
            yield path, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def is_split(document: dict[str, Any]) -> bool:
    """Whether this is a frame as pandas saves it with orient="split"."""
    columns, data = document.get("columns"), document.get("data")
    return (
        isinstance(columns, list)
        and isinstance(data, list)
        and all(isinstance(row, list) and len(row) == len(columns) for row in data)
    )


def is_row(value: Any) -> bool:
    """Whether this is a list of plain values."""
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def lists_in(document: dict[str, Any]) -> dict[str, list[Any]]:
    """The lists of plain values in `document`, if they have one length."""
    lists = {name: part for name, part in document.items() if is_row(part)}
    return lists if len({len(part) for part in lists.values()}) == 1 else {}
