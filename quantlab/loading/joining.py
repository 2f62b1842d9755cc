"""Labels that are kept in a table of their own, joined to the rows on their id and system."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.counts.design_columns import role_named
from quantlab.counts.names import plain
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading.given_files import Opened, reading_options
from quantlab.readers import vocabulary
from quantlab.readers.answers import DOUBLED, Options
from quantlab.readers.assembled import Assembled
from quantlab.readers.files import read_table
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.logs.inspect_ai import GRADES
from quantlab.readers.logs.runs import stem
from quantlab.readers.roles import keys
from quantlab.readers.roles.finder import Finder, columns_named
from quantlab.readers.values import filled, text_of
from quantlab.texts import TEXT

_KEYS = ["system", "id", "epoch"]
_PEOPLE = frozenset({"rater", "annotator", "reviewer", "coder", "expert", "name"})
_MOST_RATERS = 30


def join(found: Assembled, files: Sequence[Opened], answers: Mapping[str, Any]) -> None:
    """Add a column of labels for each rater to the table, and say which labels found no row."""
    rows, marks = None, []
    for file in files:
        with file.blamed():
            own = {
                **answers,
                "sheet": answers.get("label_sheet"),
                "records": None,
                **reading_options(file.answers),
            }
            table, options = read_table(file.source, **own), Options.of(own)
            file.head = table.head(100)
            rows = _keys_of_rows(found, table, options) if rows is None else rows
            marks.append(_marks(file, table, rows, found, options))
    assert rows is not None
    with files[0].blamed():
        said = _matched(pd.concat(marks, ignore_index=True), rows, found)
        labels = _by_rater(said, found, Options.of(answers).doubled)
    names = [name if name not in found.table else f"{name} (labels)" for name in labels]
    joined = rows.merge(labels.set_axis(names, axis=1), how="left", left_on=_KEYS, right_index=True)
    found.table = found.table.assign(**{name: joined[name].to_numpy() for name in names})
    found.answers["label"] = names[0] if len(names) == 1 else tuple(names)
    found.notes.append(f"Labels were joined to {words.rows(len(labels))} by {found.id!r}.")


def _texts(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    texts = plain(pd.Index([text_of(value) for value in values], dtype=TEXT).str.normalize("NFC"))
    return pd.Series(texts[codes], index=column.index)


def _are_ids(names: Sequence[str]) -> list[str]:
    named = [name for tier in keys.PROMPT for name in keys.called(names, [tier])]
    return named + [name for name in names if name not in named and role_named(name) == "cluster"]


def _keys_of_rows(found: Assembled, labels: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Each row's system, id and epoch. A plain table's id is the column that tells its rows apart."""
    table = found.table
    if options.id or not found.id:
        names, systems = list(table.columns[:200]), keys.called(list(table), keys.SYSTEM)[:1]
        by = [*systems, *keys.called(names, keys.EPOCH)]
        unique = [name for name in names if table[name].dtype.kind != "f" or _are_ids([name])]
        unique = [
            name
            for name in unique
            if name not in by and not table.dropna(subset=name).duplicated([name, *by]).any()
        ]
        both = [name for name in names if name.casefold() in map(str.casefold, labels) and name not in by]
        tiers = (
            _are_ids([n for n in unique if n in both]),
            [n for n in unique if n in both],
            _are_ids(unique),
            _are_ids(both),
        )
        fitting = list(columns_named(table, "id", options.id)) or next((t for t in tiers if t), [])
        if not fitting:
            raise InputError("To join labels, the rows need an id, in a column that the labels have too.")
        fitting = keys.called(fitting, keys.PROMPT[:2]) or fitting
        if len(fitting) > 1:
            raise Finder(table, Options()).question(
                "id", "the id that the labels are joined on", fitting, optional=False
            )
        found.id = fitting[0]
        found.system = found.system or ("" if table[found.id].is_unique else next(iter(systems), ""))
    epochs = keys.called(list(table), keys.EPOCH)
    columns = {"system": found.system, "id": found.id, "epoch": next(iter(epochs), "")}
    return pd.DataFrame({key: _texts(table[name]) if name else "" for key, name in columns.items()})


def _marks(
    file: Opened, table: pd.DataFrame, rows: pd.DataFrame, found: Assembled, options: Options
) -> pd.DataFrame:
    """One line for each label: system, id, epoch, rater and label."""
    prompt, systems = _id_column(table, rows, found.id, options.label_id), list(rows["system"].unique())
    tiers = ([" ".join(vocabulary.tokens(found.system))], *keys.SYSTEM)
    named = columns_named(table, "label_system", options.label_system) or keys.called(list(table), tiers)
    system = named[0] if named and found.system else None
    epoch = next(iter(keys.called(list(table), keys.EPOCH)), None)
    ids = _texts(table[prompt])
    if found.from_logs and "task" in table:  # The ids of several tasks are written task/id.
        whole = _texts(table["task"]) + "/" + ids
        ids = whole if whole.isin(rows["id"]).any() else ids
    rest = table.drop(columns=list(filter(None, {prompt, system, epoch})))
    file.joined_by = {name: role for name, role in ((prompt, "label_id"), (system, "label_system")) if name}
    has_epochs = epoch and rows["epoch"].ne("").any()
    lines = pd.DataFrame(
        {"id": ids, "epoch": _texts(table[epoch]) if has_epochs else _epoch(rows, found, options)}
    )
    if not system and (columns := [name for name in rest if found.system and system_called(name, systems)]):
        parts = [lines.assign(system=name, rater="label", label=rest[name]) for name in columns]
    else:
        lines["system"] = _texts(table[system]) if system else _own_system(file, ids, rows)
        columns = list(_label_columns(rest, found, options))
        parts = [lines.assign(rater=name, label=rest[name]) for name in columns]
    file.joined_by |= dict.fromkeys(columns, "label")
    marks = pd.concat([part[filled(part["label"])] for part in parts])
    if marks.empty:
        raise InputError("It has no labels yet. Fill some in, or leave it out.")
    texts = _texts(marks["label"])
    return marks.assign(label=texts.map(GRADES) if texts.isin(["C", "I"]).all() else texts)


def _id_column(table: pd.DataFrame, rows: pd.DataFrame, own: str, given: str | None) -> str:
    """A name proposes the column, and its values must be ids of the rows."""
    if given:
        return columns_named(table, "label_id", given)[0]
    named = [name for name in table if name.casefold() == own.casefold()] or _are_ids(list(table))
    fits = [name for name in table.columns[:200] if _texts(table[name]).isin(rows["id"]).any()]
    sure = [name for name in named if name in fits] or ([] if named else fits)
    if len(sure) == 1 and (named or table[sure[0]].nunique() > len(table) / 10 + 2):
        return str(sure[0])
    if len(sure) > 1:
        raise Finder(table, Options()).question(
            "label_id", "the id of the row that was labelled", sure, optional=False
        )
    has = (
        f"Column {named[0]!r} has {words.listed(_texts(table[named[0]]).unique(), most=3)}. " if named else ""
    )
    raise InputError(
        f"Its ids are not those of the answers, such as {words.listed(rows['id'].unique(), most=3)}. {has}Give each "
        "label the id of its row, or name the column that has it with label_id."
    )


def _epoch(rows: pd.DataFrame, found: Assembled, options: Options) -> str:
    epochs = tuple(rows["epoch"].unique())
    if len(epochs) == 1:
        return str(epochs[0])
    if options.epoch not in epochs:
        question = (
            "Each prompt was answered several times, and the labels have no column epoch. Which was labelled?"
        )
        raise AmbiguousInput(question, "epoch", epochs)
    found.choices["epoch"] = epochs
    return str(options.epoch)


def system_called(name: str, systems: Sequence[str]) -> str | None:
    """The one system with this name, give or take letter case and a provider in front: gpt-4o for openai/gpt-4o."""
    if name in systems:
        return name
    same = [
        each for each in systems if name.casefold() in (each.casefold(), each.casefold().rsplit("/", 1)[-1])
    ]
    return same[0] if len(same) == 1 else None


def _own_system(file: Opened, ids: pd.Series, rows: pd.DataFrame) -> str | pd.Series:
    """The system of labels that have no column called so: that of their title or file name, or of their id."""
    systems = list(rows["system"].unique())
    if systems != [""] and (named := file.file.title or system_called(stem(file.name), systems)):
        return named
    if len(systems) == 1:
        return str(systems[0])
    if rows["id"].is_unique:
        return ids.map(rows.set_index("id")["system"]).fillna(systems[0])
    raise InputError(
        f"It does not say whose answer each label is for. Add a column system with {words.listed(systems)}, or name "
        "that column with label_system."
    )


def _label_columns(rest: pd.DataFrame, found: Assembled, options: Options) -> Sequence[str]:
    finder = Finder(rest, Options(label=options.label or None))
    names = [name for name in finder.free[:200] if not vocabulary.has(name, vocabulary.ABOUT)]
    names = [
        name
        for name in names
        if name not in ("input", "output", "task") and not (found.from_logs and name == "target")
    ]
    profiles = {name: finder.profile(name) for name in names}
    names = [
        name
        for name, each in profiles.items()
        if each.keys and (len(each.keys) <= MAX_CLASSES or each.numeric) and not each.prose
    ]
    # Beside a column "label", one called "rater" says who labelled. A column that the rows have too may be a copy.
    who = _PEOPLE if any(vocabulary.only(name, {"label"}) for name in names) else ()
    fitting = [name for name in names if vocabulary.side(name) == "truth" and not vocabulary.only(name, who)]
    if len(names) == 1 and names[0] not in found.table and not vocabulary.names_output(names):
        fitting = names
    finder.choose("label", "the true label", fitting, names, optional=False)
    if "label" not in finder.found or options.label == "":
        raise InputError(
            "No column of it holds labels. Fill in a column called label, or leave the file out."
        )
    return finder.columns("label")


def _matched(said: pd.DataFrame, rows: pd.DataFrame, found: Assembled) -> pd.DataFrame:
    """The labels that have exactly one row."""
    systems = list(rows["system"].unique())
    names = {name: system_called(name, systems) or name for name in said["system"].unique()}
    if other := {name: system for name, system in names.items() if name != system}:
        found.notes.append(f"The labels' {words.listed(other)} are taken for {words.listed(other.values())}.")
    said = said.assign(system=said["system"].map(names))
    known, asked = (pd.MultiIndex.from_frame(each[_KEYS]) for each in (rows, said))
    if (several := asked.isin(known[known.duplicated()])).any():
        raise InputError(
            f"Several rows have the id {_shown(said[several])}, so it is not known which was labelled. Number them "
            "in a column epoch, in the rows and in the labels."
        )
    strangers, lost = ~said["system"].isin(systems), ~asked.isin(known)
    problems = []
    if strangers.any():
        problems.append(
            f"{words.rows(strangers.sum(), 'label')} for {words.listed(said['system'][strangers].unique())}, which is "
            f"none of the systems ({words.listed(systems)})"
        )
    if (unknown := lost & ~strangers).any():
        problems.append(
            f"{words.rows(unknown.sum(), 'label')} for ids with no answer: {_shown(said[unknown])}"
        )
    if lost.all():
        raise InputError(f"No label matches an answer. There are {' and '.join(problems)}.")
    found.warnings += [f"Not used: {problem}." for problem in problems]
    return said[~lost]


def _shown(lines: pd.DataFrame) -> str:
    return words.listed((lines["id"] + " of " + lines["system"]).str.removesuffix(" of ").unique())


def _by_rater(said: pd.DataFrame, found: Assembled, doubled: str | None) -> pd.DataFrame:
    """A column for each rater, by the rows' keys. A row may have been labelled on several lines."""
    same = said.assign(label=said["label"].map(vocabulary.class_key)).groupby([*_KEYS, "rater"])["label"]
    turn, differ = same.cumcount(), same.transform("nunique") > 1
    if turn.any():
        again, differing = said[turn == 1], int((differ & (turn == 1)).sum())
        twice = f"{words.rows(len(again))} labelled more than once ({_shown(again)})"
        if doubled is None and differing:
            raise AmbiguousInput(
                f"The labels have {twice}, and on {differing:,} they differ. Are these several raters' labels, or "
                "should those that differ be left out, as labels that are unsure?",
                "doubled",
                DOUBLED,
            )
        found.choices["doubled"] = DOUBLED
        if doubled == "raters":
            if turn.max() >= _MOST_RATERS:
                raise InputError(
                    f"A row has more than {_MOST_RATERS} labels, which is the limit. Are the ids right?"
                )
            said = said.assign(rater=said["rater"] + " " + (turn + 1).astype(TEXT))
            found.notes.append(f"There are {twice}, by several raters.")
        else:
            unsure = f", and the {differing:,} whose labels differ count as unsure" if differing else ""
            found.notes.append(f"The labels have {twice}. Each counts once{unsure}.")
            said = said.assign(label=said["label"].mask(differ, "unsure"))[turn == 0]
    return said.pivot(index=_KEYS, columns="rater", values="label")
