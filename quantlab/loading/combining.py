"""The files of one purpose, read as one side: matrices as topics, tallies added up, and logs and tables stacked."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.adding import repeated_periods
from quantlab.counts.names import plain
from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading.given_files import Opened, reading_options
from quantlab.loading.joining import join
from quantlab.readers.answers import Options
from quantlab.readers.assembled import Assembled
from quantlab.readers.battle_votes import as_battles
from quantlab.readers.condensing import Progress
from quantlab.readers.files import read_file, read_table, roles_so_far
from quantlab.readers.logs.answer_table import table_of
from quantlab.readers.logs.runs import distinct_titles
from quantlab.readers.reading import Reading, by_title
from quantlab.readers.roles import keys
from quantlab.readers.roles.truth import ask_about_ratings
from quantlab.readers.sources import Source
from quantlab.readers.tables import SAMPLE

ProgressBar = Callable[[str], AbstractContextManager[Progress | None]]
"""From a file's name to what is told the share of it that has been read."""
_OF_JOINED_LABELS = frozenset(
    {
        "label",
        "positive",
        "classes",
        "bounds",
        "unrated",
        "combine",
        "blank",
        "unclear",
        "doubled",
        "id",
        "epoch",
    }
)
"""The answers about a file of labels that still hold once they are joined. The others are about its own table."""


@dataclass
class Side:
    """Files of one kind and purpose, with the labels that are to be joined to them."""

    files: Sequence[Opened]
    progress: ProgressBar
    systems: bool = False
    labels: Sequence[Opened] = ()
    assembled: Assembled | None = field(default=None, init=False)

    @property
    def name(self) -> str:
        names = [each.name for each in self.files if each.name]
        return ", ".join(names) if len(names) <= 3 else words.rows(len(names), "file")

    @property
    def has_rows(self) -> bool:
        return self.files[0].kind in ("table", "log")

    @property
    def own(self) -> dict[str, Any]:
        """The answers about these files alone. Those that make one table share them."""
        of_labels = [
            {k: v for k, v in each.answers.items() if k in _OF_JOINED_LABELS} for each in self.labels
        ]
        said = [*of_labels, *(each.answers for each in self.files)]
        return reading_options({name: value for each in said for name, value in each.items()})

    @property
    def source(self) -> Source:
        """The rows, for a sheet."""
        return self.assembled.table if self.assembled else self.files[0].source

    def read(self, loose: Mapping[str, Any]) -> Reading:
        """`loose` are the answers that hold where the files have none of their own."""
        first = self.files[0]
        with first.blamed():
            if self.has_rows and (assembled := self.assemble({**loose, **self.own})):
                reading = self._read_assembled(assembled, {**loose, **self.own})
                for each in self.files:
                    each.reading = reading
                return reading
            readings = [
                self._read_one(each, {**loose, **reading_options(each.answers)}) for each in self.files
            ]
            if len(readings) == 1:
                return readings[0]
            if first.kind != "matrix":
                return _added(readings)
            return by_title(dict(zip(self._titles(), readings, strict=True)))

    def _titles(self) -> list[str]:
        return distinct_titles([each.file.title for each in self.files], [each.name for each in self.files])

    def _read_one(self, file: Opened, answers: dict[str, Any]) -> Reading:
        file.tried, source = answers, file.source
        if isinstance(source, ConfusionMatrix | Counts | Tally):
            labelled = isinstance(source, ConfusionMatrix) or (isinstance(source, Tally) and source.labels)
            part: dict[str, Any] = {"validation": source if labelled else None}
            part["target"] = None if isinstance(source, ConfusionMatrix) else source
            file.reading = Reading(parts={"": Part(**part)})
        else:
            with file.blamed(), self.progress(file.name) as progress:
                file.reading = read_file(source, matrices=not file.as_rows, progress=progress, **answers)
        return file.reading

    def assemble(self, answers: Mapping[str, Any]) -> Assembled | None:
        """The one table of these files and their labels. None for a lone table, which is streamed."""
        options = Options.of(answers)
        if self.files[0].log:
            found = table_of([each.log for each in self.files if each.log], options)
        elif len(self.files) > 1 or self.labels or self.systems:
            found = self._stacked(answers, options)
        else:
            return None
        if self.systems and found.system:
            found.roles |= {"group": found.system, "cluster": found.id, "split": ""}
            found.notes += _about_pairing(found)
        if self.labels:
            join(found, self.labels, answers)
        for each in self.files:
            each.head, each.tried = found.table.head(SAMPLE), found.settled(answers)
        self.assembled = found
        return found

    def _stacked(self, answers: Mapping[str, Any], options: Options) -> Assembled:
        """Tables under one another. Where systems are compared, one that does not name its own is a system."""
        tables = []
        for each in self.files:
            with each.blamed():
                tables.append(read_table(each.source, **answers))
                if not self.systems and set(tables[-1]) != set(tables[0]):
                    raise InputError(
                        f"Its columns differ from those of {self.files[0].name or 'the first file'}, so their rows "
                        "cannot be counted together. If it holds the rows to count or labels to join, give it as such."
                    )
        table = pd.concat(tables, ignore_index=True)
        if not self.systems:
            return Assembled(table)
        if battles := as_battles(table, options):
            return battles
        origin = pd.Series(range(len(tables))).repeat(list(map(len, tables))).reset_index(drop=True)
        system = keys.find_system(table, answers.get("group"), required=len(tables) == 1)
        titled = any(each.file.title for each in self.files)
        if len(tables) > 1 and (not system or titled or table[system].nunique() <= 1):
            system = system or "system"
            table[system] = origin.map(dict(enumerate(self._titles())))
        prompt = keys.find_prompt(table, system, options.cluster)
        if prompt and len(tables) > 1:
            table[prompt] = pd.Series(plain(pd.Index(table[prompt]))).where(table[prompt].notna())
            by = [table[name] for name in (system, prompt, *keys.called(list(table), keys.EPOCH))]
            if (origin.groupby(by, observed=True).nunique() > 1).any():
                raise InputError(
                    "Two of the files have the same system's answer to the same prompt. If one of them holds the "
                    "true labels, give it as the labels. If they are two runs, add a column epoch to each."
                )
        return Assembled(table, system, prompt)

    def _read_assembled(self, found: Assembled, answers: Mapping[str, Any]) -> Reading:
        if self.systems:
            finder = roles_so_far(found.table, found.settled(answers))
            outputs = finder.columns("score") or finder.columns("flagged")
            # With no labels to show it, a judge's numbers may be ratings as well as scores.
            if (
                outputs
                and "label" not in finder.found
                and not (answers.get("scale") or finder.profile(outputs[0]).shares)
            ):
                ask_about_ratings(finder, outputs)
        reading = read_file(found, **answers)
        if self.systems and not found.from_logs and "topic" not in {**answers, **reading.answers}:
            _ask_about_repeats(found, reading)
        return reading


def _added(readings: Sequence[Reading]) -> Reading:
    """Tally files, topic by topic."""
    parts: dict[str, Part] = {}
    for topic in dict.fromkeys(topic for each in readings for topic in each.parts):
        own = [each.parts[topic] for each in readings if topic in each.parts]
        tallies = [
            part.target
            for part in own
            if isinstance(part.target, Tally) and part.validation in (None, part.target)
        ]
        if len(tallies) < len(own):
            raise InputError("These counts cannot be added up. Give one of the files, or their rows.")
        rows = total(tallies)
        parts[topic] = Part(validation=rows if rows.labels else None, target=rows)
    return replace(
        readings[0], parts=parts, notes=tuple(note for each in readings for note in each.notes), whole=None
    )


def total(tallies: Sequence[Tally]) -> Tally:
    """Added in halves, which keeps years of daily files quick."""
    if len(tallies) == 1:
        return tallies[0]
    first, second = total(tallies[: len(tallies) // 2]), total(tallies[len(tallies) // 2 :])
    if twice := repeated_periods(first, second, surely=False):
        raise InputError(
            f"Two of the files have the same rows for {words.listed(twice, most=3)}. Remove one of them."
        )
    return first + second


def _about_pairing(found: Assembled) -> list[str]:
    systems = found.table[found.system].nunique()
    there_are = "There is 1 system" if systems == 1 else f"There are {systems:,} systems"
    if not found.id:
        return [f"{there_are}. No column names the prompt, so the answers are not paired."]
    answering = found.table.groupby(found.id, observed=True)[found.system].nunique()
    said = [f"{there_are} and {words.rows(len(answering), 'prompt')}."]
    if lacking := int((answering < systems).sum()):
        said.append(f"Not every system answered {lacking:,} of them; each is judged on those that it did.")
    if found.table.duplicated([found.system, found.id]).any():
        said.append("A system's repeated answers to one prompt count as one cluster.")
    return said


def _ask_about_repeats(found: Assembled, reading: Reading) -> None:
    """Several rows of one system and prompt may be epochs, or be about different things, such as two criteria."""
    table, answer = found.table, [found.system, found.id]
    if not found.id or not table.duplicated(answer).any():
        return
    used = {*answer, *keys.called(list(table), keys.EPOCH), *map(str, reading.answers.values())}
    most = 2 * len(table) / table.groupby(answer, observed=True).ngroups
    few = [name for name in table.columns[:200] if name not in used and table[name].nunique() <= most]
    if parting := [name for name in few if not table.duplicated([*answer, name]).any()]:
        raise AmbiguousInput(
            f"A system has several rows for one prompt, which differ in {words.listed(parting)}. To rank by each of "
            "its values apart, name that column. If the rows are repeats, choose none.",
            "topic",
            (*parting, ""),
        )
