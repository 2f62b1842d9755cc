"""From evaluation logs, or tables of answers, and their labels to the tally that `rank` takes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from quantlab import words
from quantlab.counts import Tally
from quantlab.counts.parts import Part, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.planning.drawing import draw_sheet
from quantlab.planning.filled import FilledSheet, read_sheet, target_answers
from quantlab.planning.rounds import is_sheet
from quantlab.readers import Reading, read_file
from quantlab.readers.answers import checked_answers
from quantlab.readers.logs import keys
from quantlab.readers.logs.gathering import Given, about, from_logs, from_tables, given_files, log_in
from quantlab.readers.logs.joining import join, raters_in, with_all_raters
from quantlab.readers.logs.outcomes import bounds_of, settle_outcome
from quantlab.readers.logs.table import Answers
from quantlab.readers.sources import Source, sheets_of
from quantlab.readers.vocabulary import class_key, side

OF_THE_LOGS = ("scorer", "task", "unscored", "epoch", "doubled", "label_id", "label_system", "label_sheet")
OF_A_SHEET = ("blank", "down_to", "same_target", "tab")
_OF_THE_OUTCOME = ("positive", "bounds", "flagged", "score", "scale", "score_of", "unclear", "topic")

_ONLY_THE_SHEET = "Only the sheet's labels are used, since it was not planned as a round after the others."


@dataclass(frozen=True, kw_only=True)
class Compared:
    """The systems' answers with their labels."""

    parts: Mapping[str, Part]
    """By topic. A part has no validation while there are no labels."""
    table: pd.DataFrame | None
    """A row for each answer. None for a tally file."""
    answers: Mapping[str, Any]
    """The reading options under which `table` gives `reading`."""
    reading: Reading
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    from_logs: bool = False
    sheets: tuple[Given, ...] = ()
    """The files that are labelling sheets from `draw_sheet`."""
    filled: FilledSheet | None = None

    @property
    def design(self) -> dict[str, Any]:
        """What the sheets say of how the labels were chosen."""
        return {} if self.filled is None else self.filled.design

    def blind_sheet(self, prompts: int, only: str | None = None, **options: Any) -> pd.DataFrame:
        """The answers of every system to some more prompts, without the system or the judge's output."""
        if self.table is None or not self.answers.get("cluster"):
            raise InputError(
                "A sheet needs the answers' own rows, with the prompt's column named as cluster."
            )
        if self.filled is None and any(part.validation is not None for part in self.parts.values()):
            raise InputError(
                "Some answers have labels already. To add to them, plan the next round from the joined table, "
                "with plan_labels, `quantlab plan` or the Plan labels page."
            )
        earlier = [] if self.filled is None else [self.filled]
        settled: dict[str, Any] = self.reading.settled | dict(self.answers)
        return draw_sheet(
            self.table, prompts, labelled="clusters", earlier=earlier, only=only, **options, **settled
        )


def read_systems(
    logs: Source | Sequence[Source] | Mapping[str, Source],
    labels: Source | Sequence[Source] | Mapping[str, Source] | None = None,
    *,
    scorer: str | None = None,
    task: str | None = None,
    unscored: Literal["leave out", "fail"] | None = None,
    epoch: int | str | None = None,
    doubled: Literal["raters", "leave out"] | None = None,
    label_id: str | None = None,
    label_system: str | None = None,
    only: str | None = None,
    **answers: Any,
) -> Tally:
    """Count the answers in evaluation logs, with the system as group and the prompt as cluster.

    Parameters
    ----------
    logs
        Logs of Inspect, promptfoo or lm-evaluation-harness, or tables with a row for each answer: one file or
        frame, a list of them, a folder, or `{system: file}`.
    labels
        People's labels: a table with the prompt's id, the system and a label, or a filled labelling sheet.
        Labels that match no answer, and answers that were labelled twice, are reported in warnings.
    scorer, task
        Which scorer is the judge, and which task is meant (or `"all"`). They are asked for if there are several.
    unscored
        Samples that errored or got no score are reported and left out. `"fail"` has the judge fail them.
    epoch
        Which epoch was labelled, if there are several and the labels do not say.
    doubled
        Whether labels of one answer that differ are from several `"raters"`, or are to be left out.
    label_id, label_system
        The columns of `labels` to join on, where their names do not say.
    only, **answers
        As for `read_predictions`, such as `label`, `combine`, `positive` and `bounds`. In a table, `group`
        names the system's column and `cluster` the prompt's.

    Returns
    -------
    Tally
        For `rank`, `difference` or `estimate`. Its `.notes` say what was read.

    Examples
    --------
    >>> answers = "id,model,judge\\n1,old,pass\\n1,new,pass\\n2,old,fail\\n2,new,pass"
    >>> read_systems(answers, labels="id,model,human\\n2,old,fail\\n2,new,fail")
    <Tally: 4 rows with verdicts, 2 labelled, 2 groups, 2 clusters>
    """
    answers |= {"scorer": scorer, "task": task, "unscored": unscored, "epoch": epoch, "doubled": doubled}
    found = read_compared(logs, labels, texts=False, label_id=label_id, label_system=label_system, **answers)
    for message in found.warnings:
        warnings.warn(message, UserWarning, stacklevel=2)
    return replace(rows_of(single(found.parts, only)[1]), notes=found.notes)


def rows_of(part: Part) -> Tally:
    """The one tally of a part, with whatever labels it has."""
    if not isinstance(part.target, Tally) or part.validation not in (None, part.target):
        raise InputError(
            "To compare systems, give one row for each answer, with no split into validation and target."
        )
    return part.target


def read_compared(logs: Any, labels: Any = None, *, texts: bool = True, **given: Any) -> Compared:
    """`read_systems`, with all that was found. Without `texts`, the table may lack the answers' own words."""
    options = {name: value for name, value in given.items() if value is not None}
    options["bounds"] = bounds_of(options.get("bounds"))
    reading_options = checked_answers({k: v for k, v in options.items() if k not in OF_THE_LOGS + OF_A_SHEET})
    options |= reading_options
    files, marks = given_files(logs), given_files(labels)
    opened = [(file, log_in(file, texts=texts)) for file in files]
    found_logs = [(file, log) for file, log in opened if log]
    others = [file for file, log in opened if not log]
    if len(files) == 1 and others and not marks and _is_tally_file(files[0]):
        reading = read_file(files[0].source, **reading_options)
        return Compared(parts=reading.parts, table=None, answers={}, reading=reading, notes=reading.notes)
    # Beside logs, any other file can only be labels.
    tables = [] if found_logs else [file for file in others if len(files) == 1 or not is_sheet(file.source)]
    marks += [file for file in others if not any(file is each for each in tables)]
    if not (found_logs or tables):
        raise InputError(
            "There are no answers to compare. Give the logs, or a table with a row for each answer."
        )
    sheets = tuple(file for file in marks if is_sheet(file.source))
    marks = [file for file in marks if not any(file is each for each in sheets)]
    if sheets and not marks:
        reading_options = _as_drawn(sheets[-1], options) | reading_options
        options |= reading_options
    found = from_logs(found_logs, options) if found_logs else from_tables(tables, options)
    if marks:
        join(found, marks, options)
    settle_outcome(found, options)
    answers = {name: value for name, value in reading_options.items() if name not in ("sheet", "records")}
    answers = {"split": ""} | answers | found.roles
    if answers.get("label"):
        raters = raters_in(found.table, answers["label"])
        answers["label"] = raters if len(raters) > 1 else raters[0]
    reading = _read(found, answers)
    if not found.from_logs and "topic" not in {**answers, **reading.answers}:
        _ask_about_repeats(found, reading)
    compared = Compared(
        parts=reading.parts,
        table=found.table,
        answers=answers,
        reading=reading,
        notes=(
            *found.notes,
            *_about_pairing(found, reading.answers.get("topic")),
            *_new_notes(reading, found),
        ),
        warnings=tuple(found.warnings),
        choices=found.choices,
        from_logs=found.from_logs,
        sheets=sheets,
    )
    return _with_sheets(compared, options) if sheets else compared


def _as_drawn(sheet: Given, options: Mapping[str, Any]) -> dict[str, Any]:
    """A sheet knows what was counted when it was drawn, and its labels are about that alone."""
    with about(sheet):
        drawn = target_answers(sheet.source, options.get("tab"))
    given, counted = options.get("positive"), drawn.get("positive")
    if given is not None and counted is not None and class_key(given) != class_key(counted):
        raise InputError(
            f"The sheet's labels are about the class {counted!r}, so {given!r} cannot be counted with it."
        )
    return {name: drawn[name] for name in _OF_THE_OUTCOME if name in drawn}


def _is_tally_file(file: Given) -> bool:
    return sheets_of(file.source)[0].tally_file is not None


def _read(found: Answers, answers: Mapping[str, Any]) -> Reading:
    try:
        return read_file(found.table, matrices=False, **answers)
    except AmbiguousInput as asked:
        if asked.argument != "label":
            raise
        more = [
            name for name in found.table.columns[:50] if side(name) == "truth" and name not in asked.choices
        ]
        question = f"{asked.question} Several, with commas between, are raters."
        raise AmbiguousInput(question, "label", with_all_raters([*asked.choices, *more])) from None


def _ask_about_repeats(found: Answers, reading: Reading) -> None:
    """Several rows of one system and prompt may be epochs, or be about different things, such as two criteria."""
    table, answer = found.table, [found.roles["group"], found.roles["cluster"]]
    if not all(answer) or not table.duplicated(answer).any():
        return
    used = {*answer, *keys.called(table, keys.EPOCH), *map(str, reading.answers.values())}
    most = 2 * len(table) / table.groupby(answer, observed=True).ngroups
    few = [name for name in table.columns[:200] if name not in used and table[name].nunique() <= most]
    if parting := [name for name in few if not table.duplicated([*answer, name]).any()]:
        raise AmbiguousInput(
            f"A system has several rows for one prompt, which differ in {words.listed(parting)}. To rank by each of "
            "its values apart, name that column. If the rows are repeats, choose none.",
            "topic",
            (*parting, ""),
        )


def _new_notes(reading: Reading, found: Answers) -> list[str]:
    """The reader's notes on the table that the logs became would speak of columns that the user has not seen."""
    said = ("groups", "table", "left out") if found.from_logs else ("groups",)
    return [note for note in reading.notes if reading.subjects.get(note) not in said]


def _about_pairing(found: Answers, topic: str | None) -> list[str]:
    system, prompt = found.roles["group"], found.roles["cluster"]
    systems = found.table[system].nunique()
    there_are = "There is 1 system" if systems == 1 else f"There are {systems:,} systems"
    if not prompt:
        return [f"{there_are}. No column names the prompt, so the answers are not paired."]
    by_prompt = found.table.groupby(prompt, observed=True)[system]
    answering, said = by_prompt.nunique(), []
    said.append(f"{there_are} and {words.rows(len(answering), 'prompt')}.")
    if lacking := int((answering < systems).sum()):
        said.append(f"Not every system answered {lacking:,} of them; each is judged on those that it did.")
    if found.table.duplicated([system, prompt, *filter(None, [topic])]).any():
        said.append("A system's repeated answers to one prompt count as one cluster.")
    return said


def _with_sheets(found: Compared, options: Mapping[str, Any]) -> Compared:
    sources = [file.source for file in found.sheets]
    filled = read_sheet(
        sources, found.table, **{name: options[name] for name in OF_A_SHEET if name in options}
    )
    unused = any(part.validation is not None for part in found.parts.values()) and not filled._latest.pilot
    said = (_ONLY_THE_SHEET,) if unused else ()
    return replace(
        found,
        parts={filled._latest.topic: Part(validation=filled.rows, target=filled.rows)},
        notes=found.notes + filled.notes,
        warnings=found.warnings + filled.warnings + said,
        filled=filled,
    )
