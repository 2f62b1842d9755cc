"""A list of all the entities beside their candidate rows: the table that entities are drawn from, and their labels."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.analyses.rollups.entity_share import named_rows
from quantlab.analyses.rollups.from_entity_labels import described
from quantlab.analyses.rollups.roster import roster_of
from quantlab.counts.parts import Part
from quantlab.designs import DESIGNS
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading.combining import Side
from quantlab.loading.filled_sheets import ONLY_THE_SHEET, from_sheets
from quantlab.loading.given_files import (
    File,
    Opened,
    reading_options,
)
from quantlab.loading.given_sheets import GivenSheets
from quantlab.loading.loaded import Loaded
from quantlab.readers import vocabulary
from quantlab.readers.answers import ROLES
from quantlab.readers.files import read_table
from quantlab.readers.limits import MAX_CELLS, at_most
from quantlab.readers.values import text_of
from quantlab.sheets import ENTITY_SCORE, FilledSheet

TOPIC = "topic"


def read_universe(
    listed: Sequence[Opened], rows: Side | None, answers: dict[str, Any], of_entities: bool
) -> pd.DataFrame | None:
    """The list of all entities. It shows which column of the rows names them, and that goes into `answers`."""
    has_rows = rows is not None and rows.files[0].kind != "sheet"
    if of_entities and not (listed and has_rows):
        raise InputError(
            "This sheet was drawn from a list of entities. Give it together with that list, as the universe, and "
            "with the candidate rows."
        )
    if not listed:
        return None
    with listed[0].blamed():
        universe = pd.concat([read_table(each.source, **reading_options(each.answers)) for each in listed])
    if (
        rows
        and rows.has_rows
        and (head := rows.files[0].head) is not None
        and "group" not in {**answers, **rows.own}
    ):
        with rows.files[0].blamed():
            answers["group"] = _entity_column(head.head(1000), universe)
    return universe.reset_index(drop=True)


def from_universe(loaded: Loaded, listed: pd.DataFrame, sheets: GivenSheets | None) -> None:
    labelled = _label_columns(listed, list(loaded.parts))
    loaded.universe = listed.drop(columns=list(labelled.values()))
    table, keys, answers = _entity_table(loaded.parts, loaded.universe)
    loaded.entities = entities = Loaded(opened=loaded.opened, entity_keys=tuple(keys))
    side = Side(
        [Opened(File(table), "target", table, {} if sheets else answers, "table", as_rows=True)],
        lambda name: nullcontext(),
    )
    loaded.notes += (f"The list has {words.rows(len(listed), 'line')}.",)
    if not sheets:
        entities.counted, entities.rows = side.read({}), table
        entities.parts = entities.counted.parts
        names = roster_of(
            [named_rows(part.named_target) for part in loaded.parts.values() if part.target], listed, None
        )
        found = {topic: _listed_labels(names.table[name], names.names) for topic, name in labelled.items()}
        loaded.entity_labels = {topic: each for topic, each in found.items() if len(each)} or None
        return
    from_sheets(entities, sheets, side, {})
    assert entities.filled is not None
    labels, loaded.drawn_as = _sheet_labels(entities.filled, keys)
    loaded.entity_labels = (
        labels if len(loaded.parts) > 1 else dict(zip(loaded.parts, labels.values(), strict=True))
    )
    loaded.notes += entities.notes
    loaded.warnings += entities.filled.warnings + ((ONLY_THE_SHEET,) if labelled else ())


def _entity_column(rows: pd.DataFrame, universe: pd.DataFrame) -> str:
    """The column of the rows that holds the list's names."""
    lists = [column.map(text_of) for _, column in universe.items() if column.dropna().is_unique]
    names = [name for name in rows.columns[:50] if rows[name].dtype.kind != "f"]
    fitting = [
        name for name in names if any(rows[name].map(text_of).isin(each).mean() > 0.5 for each in lists)
    ]
    named = [name for name in fitting if name.casefold() in map(str.casefold, universe)]
    if len(named) == 1 or (len(fitting) == 1 and rows[fitting[0]].dtype.kind not in "iub"):
        return str((named or fitting)[0])
    raise AmbiguousInput(
        "Which column names each row's entity, as the list of all entities does?", "group", names
    )


def _label_columns(universe: pd.DataFrame, topics: list[str]) -> dict[str, str]:
    """By topic, the list's own column of labels: one that is named after the topic, or for one topic as a label is."""
    named = {name.casefold(): name for name in universe}
    found = {topic: named[topic.casefold()] for topic in topics if topic.casefold() in named}
    truths = [
        name
        for name in universe
        if vocabulary.side(name) == "truth" and not vocabulary.has(name, vocabulary.ABOUT)
    ]
    if len(topics) == 1 and not found and len(truths) > 1:
        raise InputError(f"The list has several columns of labels: {words.listed(truths)}. Keep one.")
    return found or ({topics[0]: truths[0]} if len(topics) == len(truths) == 1 else {})


def _entity_table(
    parts: Mapping[str, Part], universe: pd.DataFrame
) -> tuple[pd.DataFrame, list[str], dict[str, Any]]:
    """A row for each topic and entity, with the highest score of its rows; the columns that name the entity; and the
    answers that the table is read with."""
    rows = {topic: named_rows(part.named_target) for topic, part in parts.items() if part.target is not None}
    roster = roster_of(rows.values(), universe, None)
    at_most(len(rows) * roster.table.size, MAX_CELLS, "cells", "Take fewer topics at a time.")
    tables = [
        roster.table.assign(
            **{TOPIC: topic} if topic else {}, **{ENTITY_SCORE: described(each, roster)["score"].round(9)}
        )
        for topic, each in rows.items()
    ]
    scale = "probabilities" if all(each.has_probabilities for each in rows.values()) else "other"
    answers = dict.fromkeys(ROLES, "") | {
        "score": ENTITY_SCORE,
        "scale": scale,
        "group": TOPIC * (len(rows) > 1),
    }
    return pd.concat(tables, ignore_index=True), roster.keys, answers


def _listed_labels(column: pd.Series, names: pd.Index) -> pd.Series:
    """A column of the list as 1, 0 and "unsure", by entity."""
    keys = column.map(text_of).map(vocabulary.class_key).set_axis(names)
    keys = keys[~keys.map(vocabulary.is_blank).astype(bool)]
    labels = keys.map(lambda key: "unsure" if vocabulary.is_unsure(key) else vocabulary.sign(key))
    if labels.hasnans:
        raise InputError(
            f"Column {column.name!r} must hold yes or no, but has {words.listed(keys[labels.isna()].unique())}."
        )
    return labels


def _sheet_labels(filled: FilledSheet, keys: list[str]) -> tuple[dict[str, pd.Series], dict[str, Any]]:
    """The labels by topic and entity, and how they were drawn within each topic."""
    if filled.rows.outcome != "share" or "probability" in filled.labels:
        raise InputError(
            "Labels of entities must be yes or no, and their rows' scores as they were at the draw."
        )
    table, bands = filled.table.set_index(keys), filled.latest.bands
    topics = table.groupby(TOPIC, observed=True) if TOPIC in table else [("", table)]
    by_bands = bool(bands) or DESIGNS[filled.design["sampling"]].uses_bands
    design = {
        "sampling": "by-prediction" if by_bands else "random",
        "bands": bands,
        "threshold": filled.latest.threshold,
    }
    return {str(topic): part["label"] for topic, part in topics}, design
