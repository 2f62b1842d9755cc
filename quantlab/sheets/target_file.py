"""The target as rows. A sheet is the one thing that needs them, and not only their counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts import Tally, tally
from quantlab.counts.label_columns import combined
from quantlab.counts.spec import NO_CLASSIFIER
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import Reading, vocabulary
from quantlab.readers.answers import ROLES, checked_answers
from quantlab.readers.class_names import Counted
from quantlab.readers.files import open_rows
from quantlab.readers.roles.verdicts import NoOutput
from quantlab.readers.rows import Rows
from quantlab.readers.sources import Source, sheets_of
from quantlab.sheets.format import NO_SCORE, Answer, outcome_of, output_of
from quantlab.texts import TEXT

UNSURE_LABEL = "unsure"
RATER, _JUDGE = "rater ", "judge "


@dataclass(frozen=True)
class TargetFile:
    """A file of predictions, and the rows in it that are being counted."""

    understood: Rows
    answers: dict[str, Answer]
    """What pins the reading down, including the columns that were not found."""
    topic: str
    positive: str
    """The name of the class that is counted. Empty where all classes are kept, and for ratings."""
    counted: pd.DataFrame
    """The topic's target rows, under the table's index: `score` or `flagged`; perhaps `group`, `weight`, `cluster`.

    Where all classes are kept, `flagged` is the predicted class's place among them. A crossed group is a tuple.
    """
    own_labels: pd.Series
    """The file's own label for each of its rows: NaN for none, and −∞ for unsure."""
    judges: Mapping[str, pd.Series]
    """The further judges' outputs, by their column."""

    @property
    def table(self) -> pd.DataFrame:
        """The whole file, uninterpreted."""
        return self.understood.table

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of all the classes."""
        return tuple(self.understood.classes.names)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Those of `counted` that a tally does not leave out. Their output may be NaN."""
        rows = self.counted.replace([np.inf, -np.inf, NO_SCORE], np.nan)
        return rows.dropna(subset=rows.columns.drop(output_of(rows).name))

    @cached_property
    def recorded(self) -> pd.DataFrame:
        """Those of `rows` that a sheet's fingerprint and histogram cover."""
        if outcome_of(self.answers) == "rating":
            return self.rows.astype({"score": np.float64}).fillna({"score": NO_SCORE})
        return self.rows.dropna()

    @cached_property
    def labels(self) -> pd.Series:
        """The file's own labels, for those of `rows` that have one."""
        return self.own_labels[self.rows.index].drop(self.unsure).dropna()

    @cached_property
    def unsure(self) -> pd.Index:
        """Those of `rows` that the file itself marks unsure, or on which its raters tie."""
        return self.rows.index[np.isneginf(self.own_labels[self.rows.index])]

    @cached_property
    def giveaways(self) -> list[str]:
        """The columns that hold the classifier's output or an earlier label, whether they were counted or not."""
        table, roles = self.table, self.understood.roles
        used = {
            roles.columns.get("score"),
            roles.columns.get("flagged"),
            *roles.raters,
            *roles.judges,
            *roles.per_class.values(),
        }
        other_roles = set(roles.columns.values()) - used

        def suspect(name: str) -> bool:
            words_in = vocabulary.SCORE | vocabulary.PREDICTION | {"verdict"}
            short = table[name].head(1000).astype(TEXT).str.len().max() <= 24  # So it is no text to read.
            return name not in other_roles and vocabulary.has(name, words_in) and short

        return [name for name in table.columns if name in used or suspect(name)]

    @property
    def reading(self) -> Reading:
        """How it was read, so that another file can be read to match."""
        answers = {name: value for name, value in self.answers.items() if value}
        return Reading(
            parts={},
            columns=tuple(self.table.columns),
            answers=answers,
            declined={name: "" for name in self.answers if name not in answers},
            choices=self.understood.choices,
        )

    def tally(self, cuts: tuple[float, ...] = (), **columns: Any) -> Tally:
        """The counts, with more `columns` by role and by the table's index."""
        judges = {f"{_JUDGE}{name}": each for name, each in self.judges.items()}
        return counted(self.counted.assign(**columns, **judges), cuts, self.answers)


def counted(frame: pd.DataFrame, cuts: tuple[float, ...], answers: Mapping[str, Any]) -> Tally:
    """The tally of a frame whose columns are named for their roles, of a target that was read with `answers`."""
    roles: dict[str, Any] = {role: role for role in frame if not role.startswith((RATER, _JUDGE))}
    roles["judges"] = [name for name in frame if name.startswith(_JUDGE)] or None
    if raters := [name for name in frame if name.startswith(RATER)]:
        roles |= {"label": raters, "combine": answers["combine"]}
    frame = frame.replace({output_of(frame).name: {NO_SCORE: np.nan}})
    if "group" in frame and isinstance(crossed := answers["group"], tuple) and len(crossed) > 1:
        roles["group"] = {name: f"group {at}" for at, name in enumerate(crossed)}
        frame = frame.assign(**{f"group {at}": frame["group"].str[at] for at in range(len(crossed))})
    if bounds := answers.get("bounds"):
        roles["bounds"] = tuple(map(float, bounds))
    if classes := answers.get("classes"):
        names = dict([(UNSURE_LABEL, UNSURE_LABEL), *enumerate(classes)])
        frame = frame.assign(
            **{role: frame[role].map(names) for role in ("flagged", "label", *raters) if role in frame}
        )
        roles["classes"] = classes
    rows = tally(frame, thresholds=cuts, **roles)
    columns = {role: answers.get(role) or name for role, name in rows.columns.items()}
    return replace(
        rows, columns=columns | ({"output": NO_CLASSIFIER} if answers.get("flagged") == NO_CLASSIFIER else {})
    )


def open_target(
    source: Source, only: str | None, given: Mapping[str, Any], *, pinned: bool = False
) -> TargetFile:
    """Read the rows of one topic or class. Answers that are `pinned` name every column that is to be used."""
    answers = checked_answers(given)
    if pinned:
        answers = {role: "" for role in ROLES if role != "score"} | answers
    if sheets_of(source)[0].tally_file is not None:
        raise InputError("A sheet needs the rows themselves, and a tally file has only their counts.")
    try:
        rows = open_rows(source, **answers)
    except NoOutput:
        if pinned:
            raise
        rows = open_rows(source, **answers | {"flagged": NO_CLASSIFIER})
    if rows.roles.columns.keys() & {"count", "total"}:
        raise InputError("A sheet needs the rows themselves, but each line of this file stands for several.")
    parts = {}
    for each in rows.classes.counted:
        frame = _with_one_group(_with_predicted_class(rows.frame(each), rows))
        labels = _own_labels(rows, each)
        for name, part in rows.by_topic(frame[~frame["split"]] if "split" in frame else frame, each):
            roles = part.filter(["score", "flagged", "group", "weight", "cluster"])
            parts[name] = each.name, roles, labels, rows.judges(each)
    if not any(len(part[1]) for part in parts.values()):
        raise InputError("The file has no target rows to label.")
    topic = next(iter(parts)) if len(parts) == 1 else str(only)
    if topic not in parts:
        raise AmbiguousInput(f"A sheet is for one of {words.listed(parts)}. Which?", "only", parts)
    absent = {role: "" for role in ROLES if role != "score" or not rows.roles.per_class}
    settled = absent | {name: value for name, value in answers.items() if name != "thresholds"} | rows.answers
    return TargetFile(rows, {name: as_answer(value) for name, value in settled.items()}, topic, *parts[topic])


def as_answer(value: Any) -> Answer:
    """An answer as a sheet stores it."""
    if np.ndim(value):
        return tuple(each if isinstance(each, str) else repr(float(each)) for each in value)
    return str(value)


def _with_predicted_class(frame: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """A sheet goes by the predicted class alone."""
    if "classes" in rows.answers and rows.scorings:
        chances = np.column_stack([scoring(rows.table) for scoring in rows.scorings.values()])
        return frame.assign(flagged=np.where(np.isfinite(chances).all(1), chances.argmax(1), np.nan))
    return frame


def _with_one_group(frame: pd.DataFrame) -> pd.DataFrame:
    """The values of several group columns as one tuple, or None where one of them is missing."""
    crossed = frame.filter(regex=r"^group \d+$")
    if crossed.empty:
        return frame
    tuples = pd.Series(list(crossed.itertuples(index=False, name=None)), frame.index)
    return frame.assign(group=tuples.where(crossed.notna().all(axis=1)))


def _own_labels(rows: Rows, counted: Counted) -> pd.Series:
    """The file's labels, with those of several raters combined as in a tally."""
    said = [rows.labels(counted, name) for name in rows.roles.raters]
    label = combined(said, rows.answers.get("combine")) if said else np.nan
    return pd.Series(label, rows.table.index, dtype=np.float64)
