"""From rows that are understood to a `Reading`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts import UNSURE, ConfusionMatrix, Counts, Tally
from quantlab.counts.frames import columns_of
from quantlab.counts.grid import cuts_with
from quantlab.counts.in_memory import count_rows
from quantlab.counts.matrix import RepeatedCounts
from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.answers import ANSWERS, DESIGN_COLUMNS, EVERY_CLASS, ROLES, Options
from quantlab.readers.class_names import Counted
from quantlab.readers.reading import Reading
from quantlab.readers.rows import Rows, whole_numbers
from quantlab.readers.scores import Scoring
from quantlab.readers.vocabulary import TOTAL, class_key, sign
from quantlab.texts import TEXT

_REPEATED = 10**5
"""Up to so many entities, a line with a count stands in the result as often as its count says."""


def reading_of(rows: Rows, options: Options) -> Reading:
    """Count."""
    parts: dict[str, Part] = {}
    scorings: dict[str, Scoring] = {}
    if "total" in rows.roles.columns:
        parts = _entities(rows, options)
    notes = list(rows.notes)
    for counted in rows.classes.counted:
        topics = {
            name: _sides(rows, part, counted, options)
            for name, part in rows.by_topic(_frame(rows, counted), counted)
        }
        parts |= {name: _part(sides) for name, sides in topics.items()}
        if counted.name in rows.scorings:
            scorings |= dict.fromkeys(topics, rows.scorings[counted.name])
        notes += _counted_notes([pair for sides in topics.values() for pair in sides.items()], rows)
    if not any(part.validation or part.target for part in parts.values()):
        raise InputError(f"No row is left to count. {' '.join(notes)}")
    said = tuple(dict.fromkeys(notes))
    return Reading(
        parts={
            name: part.changed(lambda _, side: replace(side, notes=said), Tally)
            for name, part in parts.items()
        },
        notes=said,
        columns=tuple(rows.table.columns),
        answers=rows.answers,
        declined=options.declined,
        choices=rows.choices,
        size=rows.size,
        scorings=scorings,
    )


def _frame(rows: Rows, counted: Counted) -> pd.DataFrame:
    """`rows.frame`, with a column for each rater and each class's score, and the rows that a line stands for."""
    frame = rows.frame(counted).drop(columns="label", errors="ignore")
    more: dict[str, Any] = {
        f"label {at}": rows.labels(counted, name) for at, name in enumerate(rows.roles.raters)
    }
    more |= {f"judge {at}": each for at, each in enumerate(rows.judges(counted).values())}
    if counted.name not in rows.scorings:
        more |= {f"class{at}": scoring(rows.table) for at, scoring in enumerate(rows.scorings.values())}
    return frame.assign(**more, **({"count": rows.weights} if (rows.weights != 1).any() else {}))


def _sides(rows: Rows, frame: pd.DataFrame, counted: Counted, options: Options) -> dict[bool | None, Tally]:
    """The tally of the validation rows (True) and of the others (False), or of all the rows (None)."""
    # The tally's messages name the file's own columns. A space keeps the other names apart from those.
    own = {role: rows.roles.columns[role] for role in DESIGN_COLUMNS if role in frame}
    own |= {"group": rows.roles.columns["group"]} if "group" in frame else {}
    own |= {f"label {at}": name for at, name in enumerate(rows.roles.raters)}
    own |= {f"judge {at}": name for at, name in enumerate(rows.roles.judges) if name not in own.values()}
    if rows.roles.judges:
        own |= {role: rows.roles.columns[role] for role in ("score", "flagged") if role in frame}
    names = {role: own.get(role, f" {role}") for role in frame}
    roles: dict[str, Any] = {
        role: name for role, name in names.items() if role in ROLES and role not in ("topic", "split")
    }
    if crossed := [names[role] for role in frame if role.startswith("group ")]:
        roles["group"] = dict(zip(rows.roles.groups, crossed, strict=True))
    classes = rows.classes.names if options.classes is not None else None
    if "class0" in frame:
        roles["score"] = {at: names[f"class{at}"] for at in range(len(rows.classes.names))}
    roles |= {"label": list(rows.roles.raters) or None, "classes": classes and range(len(classes))}
    roles["judges"] = [names[role] for role in frame if role.startswith("judge ")] or None
    columns = columns_of((), roles | options.given("bounds", "combine"))
    cuts = cuts_with(options.thresholds) if "score" in frame else None

    def tally(part: pd.DataFrame) -> Tally:
        table = pd.DataFrame({name: part[role] for role, name in names.items()})
        columns.check(table.columns)
        sums = (
            None
            if rows.sums is None
            else rows.sums.loc[part.index].rename(columns={f"score {counted.name}": "score_sum"})
        )
        found = count_rows(table, columns, cuts, sums)
        return (
            _named(found, rows, counted, options)
            if found.outcome == "share"
            else replace(found, classes=classes)
        )

    if "split" not in frame:
        return {None: tally(frame)}
    return {bool(side): tally(part) for side, part in frame.groupby("split")}


def _named(found: Tally, rows: Rows, counted: Counted, options: Options) -> Tally:
    """With the class that it counts, and which way round it read the classifier's output."""
    columns, scoring = rows.roles.columns, rows.scorings.get(counted.name)
    if not counted.name:
        return found
    if scoring and not scoring.winner:
        output, turned = scoring.column, scoring.flipped
    else:
        output = columns["flagged"]
        turned = any(sign(key) == 0 for key, is_flagged in counted.verdicts.items() if is_flagged == 1)
    found = replace(found, columns={**found.columns, "output": str(output)}, turned=turned)
    return replace(found, **rows.classes.about(counted)) if rows.named else found


def has_several_classes(reading: Reading) -> bool:
    """Whether it pools some of three or more classes, which the file tells apart in its verdicts too."""
    offered = reading.choices.get("positive", ())
    renamed = "flagged_as" in reading.choices and len(offered) > 2
    return renamed or EVERY_CLASS in (*offered, reading.answers.get("positive"))


def with_all_classes(reading: Reading, whole: Reading | None) -> Reading:
    """`reading`, with each side knowing its rows in `whole`: the same file read with all its classes, if it can be."""
    kept = whole if whole is not None and "classes" in whole.answers else None
    parts = {}
    for key, part in reading.parts.items():
        # Where every class is counted, a part's name is that of its class, after its topic.
        topic, name = key, reading.answers["positive"]
        if name == EVERY_CLASS:
            offered = map(str, reading.choices.get("positive", ()))
            name = max((each for each in offered if f": {key}".endswith(f": {each}")), key=len, default=key)
            topic = key.removesuffix(name).removesuffix(": ")
        parts[key] = _joined(part, kept.parts.get(topic) if kept else None, name)
    return replace(reading, parts=parts, whole=kept)


def _joined(part: Part, whole: Part | None, name: str) -> Part:
    def join(role: str, side: Tally | ConfusionMatrix) -> Tally | ConfusionMatrix:
        about: dict[str, Any] = {"positive": name, "pools_classes": True}
        rows = getattr(whole, role, None)
        classes = (
            {class_key(each): each for each in rows.classes} if rows and rows.total == side.total else {}
        )
        if class_key(name) in classes:
            about |= {"positive": classes.pop(class_key(name)), "rest": tuple(classes.values())}
            about |= {"all_classes": rows} if len(classes) > 1 else {"pools_classes": False}
        return replace(side, **about) if isinstance(side, Tally) else side.described(**about)

    return part.changed(join, Tally, ConfusionMatrix)


def _part(sides: Mapping[Any, Tally]) -> Part:
    sides = {key: side for key, side in sides.items() if side.total}
    if whole := sides.get(None):
        return Part(validation=whole if whole.labels else None, target=whole)
    validation, target = sides.get(True), sides.get(False)
    return Part(
        validation=validation if validation and validation.labels else None,
        target=target and target.unlabelled,
        truth=target if target and target.labels == target.total else None,
    )


def _counted_notes(sides: list[tuple[Any, Tally]], rows: Rows) -> list[str]:
    left_out = sum((Counter(side.left_out) for _, side in sides), Counter[str]())
    notes = [f"Left out: {words.rows(count)} {reason}." for reason, count in left_out.items()]
    silent = sum(side.total - side.with_output.total for _, side in sides if side.bounds is None)
    unsure = sum(side.count[side.label == UNSURE].sum() for _, side in sides)
    if silent:
        notes.append(f"Kept with no output: {words.rows(silent)}.")
    if rows.roles.raters:
        labels = words.rows(sum(side.labels for key, side in sides if key is not False))
        tied = ", or raters who tie" if len(rows.roles.raters) > 1 else ""
        more = f", besides {words.number(unsure)} with an unsure label{tied}" if unsure else ""
        notes.insert(0, f"Labelled: {labels}{more}.")
    return notes


def _entities(rows: Rows, options: Options) -> dict[str, Part]:
    """One line an entity, with N and K."""
    table, columns = rows.table, rows.roles.columns
    frame = rows.shared.assign(
        **{role: whole_numbers(table[columns[role]], options) for role in ("flagged", "total")}
    )
    if "group" in frame and frame["group"].hasnans:
        raise InputError(
            f"Data row {frame['group'].isna().idxmax() + 1:,} has no name in column {columns['group']!r}."
        )
    if len(over := frame[frame["flagged"] > frame["total"]]):
        first = over.iloc[0]
        name = (
            f" ({words.listed(first.filter(['topic', 'group']))})" if {"topic", "group"} & set(frame) else ""
        )
        raise InputError(
            f"Data row {over.index[0] + 1:,}{name} has more flagged rows (K = {first['flagged']:g}) than rows "
            f"(N = {first['total']:g})."
        )
    summary = _subtotals(frame) & (options.last_row != "data")
    if summary.any():
        rows.notes.append(f"Skipped {words.rows(summary.sum(), 'line')} of totals, which add up the others.")
    frame = frame.assign(count=rows.weights)[(rows.weights > 0) & ~summary]
    if columns.keys() & set(DESIGN_COLUMNS):
        flagged, counted = _as_rows(frame, options), Counted("", {}, {})
        return {topic: _part(_sides(rows, part, counted, options)) for topic, part in rows.by_topic(flagged)}
    return {topic: _entity_part(part, options) for topic, part in rows.by_topic(frame)}


def _subtotals(frame: pd.DataFrame) -> np.ndarray:
    """The lines named Total, in any place, whose N and K are those of the topic's other lines together."""
    names = frame["group"].cat.categories if "group" in frame else pd.Index([], dtype=TEXT)
    if (totals := names[names.str.casefold().isin([*TOTAL, "grand total"])]).empty:
        return np.zeros(len(frame), dtype=bool)
    counts = frame[["flagged", "total"]]
    topics = counts.groupby(frame["topic"].cat.codes if "topic" in frame else np.zeros(len(frame)))
    adding = (topics.transform("sum") == 2 * counts).all(axis=1) & (topics.transform("size") > 2)
    return np.asarray(adding & frame["group"].isin(totals))


def _entity_part(frame: pd.DataFrame, options: Options) -> Part:
    if "group" not in frame:
        if frame["count"].sum() > max(_REPEATED, len(frame)):
            return Part(
                target=RepeatedCounts(flagged=frame["flagged"], total=frame["total"], repeats=frame["count"])
            )
        flagged, total = (
            np.repeat(frame[role].to_numpy(), frame["count"].astype(int)) for role in ("flagged", "total")
        )
        return Part(target=Counts(flagged=flagged.squeeze(), total=total.squeeze()))
    if options.period is not None:
        sums = frame[["flagged", "total"]].mul(frame["count"], axis=0)
        frame = sums.groupby(frame["group"], observed=True).sum().reset_index().assign(count=1)
    if (again := frame["group"].duplicated() | (frame["count"] > 1)).any():
        stand = "stands" if again.sum() == 1 else "stand"
        raise InputError(
            f"{words.listed(frame['group'][again].unique())} {stand} on more than one "
            "line. Give each entity one line, or name the column with the topic."
        )
    return Part(target=Counts(flagged=frame["flagged"], total=frame["total"]), entities=tuple(frame["group"]))


def _as_rows(frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Each line with N and K as two: its flagged rows and its others. Only rows can carry a sampling design."""
    if "weight" in frame and options.weight_of != "each row":
        shares = np.isclose(frame["weight"].sum(), (1, 100), rtol=0.005).any()
        if options.weight_of is None and not shares and frame["total"].nunique() > 1:
            raise AmbiguousInput(
                "Is a line's weight that of each of its rows, as a survey weight is, or that of the whole line, as "
                "a stratum's size is?",
                "weight_of",
                ANSWERS["weight_of"].allowed,
            )
        frame = frame.assign(
            weight=frame["weight"] / np.where(frame["weight"] > 0, frame["total"].clip(1), 1)
        )
    sizes = {1.0: frame["flagged"], 0.0: frame["total"] - frame["flagged"]}
    lines = [frame.assign(flagged=verdict, count=frame["count"] * size) for verdict, size in sizes.items()]
    return pd.concat(lines).drop(columns="total")
