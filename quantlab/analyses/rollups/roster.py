"""All the entities that a share is out of, with or without rows, and the group that each is in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.rollups.entities import whole_number
from quantlab.arrays import IntArray
from quantlab.counts import Tally
from quantlab.counts.names import plain
from quantlab.errors import InputError

Universe: TypeAlias = int | Iterable[Any] | pd.DataFrame | None


@dataclass(frozen=True)
class Roster:
    """The entities, with every name as text."""

    table: pd.DataFrame
    """A row for each entity that has a name. The first column holds that."""
    keys: list[str]
    """The columns that tell entities apart."""
    unnamed: int = 0
    """How many more there are."""

    @property
    def size(self) -> int:
        return len(self.table) + self.unnamed

    @property
    def names(self) -> pd.Index:
        return self.table.set_index(self.keys).index

    def places(self, names: pd.DataFrame) -> IntArray:
        """Where entities stand in the table, by the columns of `names` that are keys. −1 for one that is not there."""
        keys = [name for name in self.keys if name in names]
        if self.table.duplicated(keys).any():
            raise InputError(
                f"A name does not tell the entities apart. Give each as a tuple of {words.listed(self.keys)}."
            )
        ours, theirs = (pd.MultiIndex.from_frame(_as_text(each[keys])) for each in (self.table, names))
        return np.asarray(ours.get_indexer(theirs), dtype=np.int64)

    def places_of(self, rows: Tally) -> IntArray:
        """The entity of each of a tally's groups."""
        own = group_names(rows)
        if not set(own) & set(self.keys):
            own.columns = pd.Index([self.keys[0], *own.columns[1:]])
        if ((places := self.places(own)) < 0).any():
            strangers = own[places < 0].filter(self.keys).agg(", ".join, axis=1)
            raise InputError(
                f"Some rows are of entities that the universe does not list: {words.listed(strangers)}. Add them to "
                "it, or leave those rows out."
            )
        return places

    def with_names(self, names: pd.DataFrame) -> "Roster":
        """With these names for as many of the unnamed entities."""
        new = _as_text(names[self.places(names) < 0])
        if len(new) > self.unnamed:
            raise InputError(
                f"Labels are given for entities that are not in the universe: {words.listed(new.iloc[:, 0])}. Give "
                "universe, with all the entities that the labelled ones were drawn from."
            )
        return Roster(pd.concat([self.table, new], ignore_index=True), self.keys, self.unnamed - len(new))


def group_names(rows: Tally) -> pd.DataFrame:
    """A tally's groups, under the names of their columns."""
    if rows.groups is None:
        raise InputError("The target has no groups. Name the column that holds its entities with group.")
    own = rows.group_columns()
    return _as_text(
        own if own.shape[1] > 1 else own.set_axis([str(rows.columns.get("group", "group"))], axis=1)
    )


def roster_of(targets: Iterable[Tally], universe: Universe, by: str | None) -> Roster:
    """The `universe`, or else the entities that the rows of any of the targets name."""
    own = pd.concat(map(group_names, targets)).drop_duplicates(ignore_index=True)
    if universe is None or not isinstance(universe, Iterable):
        table = own[sorted(own, key=lambda name: name == by)]
        size = len(own) if universe is None else whole_number("universe", universe, high=1e15)
        if size < len(own):
            raise InputError(f"universe is {size:,}, but the rows name {len(own):,} entities.")
        roster = Roster(table, list(table), size - len(own))
    else:
        roster = _listed(_as_table(universe, own, by), own, by)
    if by is not None and by not in roster.table.columns[1:]:
        offered = words.listed(dict.fromkeys([*own, *roster.table][1:])) or "none"
        raise InputError(
            f"by must be a further group column, or a column of the universe. There are: {offered}."
        )
    if by is not None and (roster.unnamed or roster.table[by].isin(["", "nan", "None", "<NA>"]).any()):
        raise InputError(
            f"Some entities have no {by!r}, as happens to those with no rows. Give universe as a table with a row "
            f"for each entity, and the columns {roster.keys[0]!r} and {by!r}."
        )
    return roster


def _as_table(universe: Any, own: pd.DataFrame, by: str | None) -> pd.DataFrame:
    if isinstance(universe, pd.DataFrame):
        return _as_text(universe.reset_index(drop=None in universe.index.names))
    if by and (isinstance(universe, Mapping) or (isinstance(universe, pd.Series) and universe.name == by)):
        return _as_text(pd.Series(universe, name=by).rename_axis("entity").reset_index())
    if isinstance(universe, str):
        raise InputError(
            f"universe must be a number, a list of names or a table, not the text {universe[:40]!r}."
        )
    names = pd.Index(list(universe))
    if names.nlevels not in (1, own.shape[1]):
        raise InputError(f"Each of the universe's tuples must hold {words.listed(own.columns)}.")
    return _as_text(
        names.to_frame(index=False).set_axis(own.columns if names.nlevels > 1 else ["entity"], axis=1)
    )


def _listed(listed: pd.DataFrame, own: pd.DataFrame, by: str | None) -> Roster:
    """The column with the names is the one that the rows share, or else the one that holds most of theirs."""
    pairs = [(ours, theirs) for ours in own if ours != by for theirs in listed if theirs != by]
    if not pairs or listed.empty:
        raise InputError(
            "universe must list the entities, and the rows must name theirs in a column other than by."
        )
    entity, column = max(
        pairs,
        key=lambda pair: (own[pair[0]].drop_duplicates().isin(listed[pair[1]]).sum(), pair[0] == pair[1]),
    )
    listed = listed.drop(columns={entity} - {column}, errors="ignore").rename(columns={column: entity})
    if by in own and by not in listed:
        pairing = own[[entity, by]].drop_duplicates()
        # Years come with every entity, and a sector with some.
        recurs = pairing[entity].duplicated(keep=False).mean() > 0.5
        listed = (
            listed.merge(own[[by]].drop_duplicates(), "cross")
            if recurs
            else listed.merge(pairing, "left").fillna("")
        )
    keys = [entity, *(name for name in own if name in listed and name != entity)]
    table = listed[[entity, *listed.columns.drop(entity)]].drop_duplicates(ignore_index=True)
    if (twice := table.duplicated(keys)).any():
        raise InputError(
            f"The universe lists {words.listed(table[entity][twice])} more than once. Keep one row for each."
        )
    return Roster(table, keys)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({str(name): plain(pd.Index(column)).fillna("") for name, column in table.items()})
