"""The share of entities from true labels for a sample of them. Those cover what a keyword search missed, too.

Each entity becomes one row with the highest score of its rows, and one with no rows has the lowest score there is.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.groups import group_table
from quantlab.analyses.rollups.from_whole_entities import entity_chances, entity_tally
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.analyses.rollups.roster import Roster
from quantlab.analyses.share import run_method
from quantlab.arrays import generator
from quantlab.counts import UNLABELLED, UNSURE, Tally
from quantlab.counts.columns import Columns
from quantlab.counts.label_columns import read_labels
from quantlab.designs import find_design
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.study import Study, beyond_plain

EntityLabels: TypeAlias = Mapping[Any, Any] | pd.Series
METHOD = "entity-labels"
_ASSUMPTION = (
    "The labelled entities were drawn from all the entities, and each label is right about the whole entity."
)


def described(rows: Tally, roster: Roster, cut: float = 0.5) -> pd.DataFrame:
    """For each named entity: its `total` and `flagged` rows, and the `level` and `score` of its highest."""
    if has := beyond_plain(rows.without("cluster")):
        raise InputError(
            f"A rollup cannot allow for {' and '.join(has)}; make one row for each entity, and use estimate."
        )
    every = pd.RangeIndex(len(roster.table))
    rows = rows.unlabelled.without("cluster", "stratum", "probability")
    rows = rows.with_cells(group=roster.places_of(rows)[rows.group], groups=every)
    top, lowest = entity_tally(rows), min(rows.score.min(), 0.0)
    found = {
        "total": rows.add_up(rows.count, "group"),
        "flagged": rows.add_up(rows.count * rows.is_flagged(cut), "group"),
        "level": top.level.clip(0),
        "score": np.where(top.level < 0, lowest, top.score),
    }
    return pd.DataFrame(found, rows.groups).reindex(every).fillna({"score": lowest}).fillna(0)


def _read(labels: EntityLabels, roster: Roster) -> tuple[pd.DataFrame, np.ndarray]:
    """The names of the labelled entities, and their labels as a tally has them."""
    if not isinstance(labels, Mapping | pd.Series):
        raise InputError("entity_labels must be a dict or a Series, from each labelled entity to 1 or 0.")
    given = pd.Series(labels, dtype=object).dropna().infer_objects()
    values = read_labels(pd.DataFrame({"entity_labels": given.to_numpy()}), Columns(label="entity_labels"))[0]
    names = given.index.to_frame(index=False)
    if names.shape[1] > len(roster.keys):
        raise InputError(f"entity_labels must name each entity by {words.listed(roster.keys)}.")
    names = names if set(names) <= set(roster.keys) else names.set_axis(roster.keys[: names.shape[1]], axis=1)
    if (twice := names.duplicated()).any():
        raise InputError(
            f"entity_labels has more than one label for {words.listed(names[twice].iloc[:, 0])}."
        )
    return names, np.where(np.isneginf(values), UNSURE, values).astype(np.int64)


def _entities(rows: Tally, labels: EntityLabels, roster: Roster, options: Mapping[str, Any]) -> pd.DataFrame:
    """The roster's table, beside each entity's numbers, `label` and `count`. Unnamed entities make one last row."""
    names, values = _read(labels, roster)
    roster = roster.with_names(names)
    cut = 0.5 if options.get("threshold") is None else options["threshold"]
    numbers = described(rows, roster, cut).assign(label=UNLABELLED, count=1.0, entity=roster.table.iloc[:, 0])
    numbers.loc[roster.places(names), "label"] = values
    if roster.unnamed:
        rest = {
            "total": 0,
            "flagged": 0,
            "level": 0,
            "score": min(numbers["score"].min(), 0.0),
            "entity": None,
        }
        numbers.loc[len(numbers)] = rest | {"label": UNLABELLED, "count": roster.unnamed}
    return numbers


def _study(entities: pd.DataFrame, like: Tally, groups: pd.DataFrame | None, **options: Any) -> Study:
    design, cells = find_design(options["sampling"]), {}
    if not design.from_target or design.role:
        raise InputError(
            "Entity labels must be drawn from all the entities: at random (sampling 'random'), or by each entity's "
            "highest score ('by-prediction')."
        )
    if groups is not None:
        names = pd.MultiIndex.from_frame(groups) if groups.shape[1] > 1 else pd.Index(groups.iloc[:, 0])
        codes, found = names.factorize(sort=True)
        cells = {"group": codes, "groups": found.set_names(names.names)}
    count = entities["count"].to_numpy(np.float64)
    rows = Tally.of_cells(
        level=entities["level"].to_numpy(np.int64),
        label=entities["label"].to_numpy(np.int64),
        count=count,
        score_sum=count * entities["score"].to_numpy(np.float64),
        cuts=like.cuts,
        **cells,
    )
    if not rows.labels:
        raise InputError("entity_labels holds no label. Give 1 or 0 for each entity that was checked.")
    return gather(rows, by_group=groups is not None, **options)


def from_entity_labels(
    rows: Tally, labels: EntityLabels, roster: Roster, at_least: int, **options: Any
) -> Rollup:
    """One share. `options` are those of `gather`."""
    entities = _entities(rows, labels, roster, options)
    found = run_method("auto", _study(entities, rows, None, **options), generator(None))
    count, label = entities["count"].to_numpy(), entities["label"].to_numpy()
    columns = [
        np.log1p(entities["total"]),
        np.log1p(entities["flagged"]),
        entities["total"] > 0,
        entities["level"],
    ]
    probability = np.where(np.isnan(found.value), np.nan, label == 1)
    if (is_open := label < 0).any() and not np.isnan(found.value):
        mean = (found.value * roster.size - (label == 1).sum()) / count[is_open].sum()
        x = np.column_stack(columns).astype(np.float64)
        probability[is_open] = entity_chances(x[~is_open], label[~is_open], x[is_open], count[is_open], mean)
    unused = (f"The {words.rows(rows.labels, 'label')} of single rows are not used.",) if rows.labels else ()
    found = replace(
        found,
        raw=float(count @ (entities["flagged"] >= at_least) / roster.size),
        method=METHOD,
        assumption=f"{_ASSUMPTION} {found.assumption}" if options["sampling"] != "random" else _ASSUMPTION,
        notes=found.notes + unused,
    )
    return Rollup(
        **{each.name: getattr(found, each.name) for each in fields(found)},
        at_least=at_least,
        universe=roster.size,
        _entities=entities[["entity", "total", "flagged", "count"]].assign(probability=probability),
    )


def table_from_entity_labels(
    topics: Mapping[str, Tally],
    labels: Mapping[str, EntityLabels],
    roster: Roster,
    by: str | None,
    at_least: int,
    **options: Any,
) -> pd.DataFrame:
    """A share for each topic, value of `by`, or both, from one model in which they borrow from each other."""
    parts, first = [], next(iter(topics.values()))
    for topic, rows in topics.items():
        if not np.array_equal(rows.cuts, first.cuts):  # type: ignore[arg-type]
            raise InputError(
                "Every topic must have scores, counted at the same thresholds, or else verdicts."
            )
        entities = _entities(rows, labels.get(topic, {}), roster, options)
        entities["raw"] = entities["count"] * (entities["flagged"] >= at_least)
        entities["score"] *= entities["count"]
        parting = [entities["level"], entities["label"], *([roster.table[by].rename("by")] if by else [])]
        cells = entities[["count", "score", "raw"]].groupby(parting).sum().reset_index()
        parts.append(cells.assign(topic=topic, score=cells["score"] / cells["count"]))
    cells = pd.concat(parts, ignore_index=True)
    keys = {**({} if by and list(topics) == [""] else {"topic": "topic"}), **({"by": by} if by else {})}
    study = _study(cells, first, cells[list(keys)].rename(columns=keys), **options)
    table = group_table("auto", study, generator(None))
    flagged = cells.groupby(list(keys))["raw"].sum()
    table["raw"] = flagged.loc[table.set_index(list(table.attrs["by"])).index].to_numpy() / table["total"]
    table.attrs |= {"method": METHOD, "assumption": f"{_ASSUMPTION} {table.attrs['assumption']}"}
    return _named(table, list(keys.values()))


def _named(table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """With its group columns, and those of its fit, under these names."""
    renaming, kept = dict(zip(table.attrs["by"], names, strict=True)), table.attrs["fit"]
    kept.keys = kept.keys.rename(columns=renaming)
    table.attrs["by"] = tuple(names)
    return table.rename(columns=renaming | {"total": "universe"})
