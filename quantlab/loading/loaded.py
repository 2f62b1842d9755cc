"""What `load` returns: the two sides of a study, and what became of each file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.parts import Part, single
from quantlab.errors import InputError
from quantlab.loading.given_files import File, Kind, Opened, Purpose
from quantlab.loading.regression_frame import TypedRows, typed_file, typed_sheets
from quantlab.readers.answers import ROLES
from quantlab.readers.files import roles_so_far
from quantlab.readers.reading import Reading
from quantlab.readers.roles.finder import Finder
from quantlab.readers.sources import Source
from quantlab.sheets import FilledSheet, draw_sheet

_SHOWN = 8


@dataclass(frozen=True)
class FileReport:
    """How one file was read, as far as that got."""

    file: File
    purpose: Purpose | None
    kind: Kind
    in_use: bool
    set_aside: str
    """Why it is not used, unless that is for a `problem`."""
    problem: InputError | None
    head: pd.DataFrame | None
    """Its first rows. Logs and stacked tables show the one table that they make."""
    roles: Mapping[str, str]
    """By column."""
    candidates: Mapping[str, tuple[str, ...]]
    """By role, the columns that could have it."""
    answers: Mapping[str, Any]
    """Those that were found or given."""
    choices: Mapping[str, tuple[object, ...]]
    """What the answers that name no column could be."""
    notes: tuple[str, ...]


def _report(opened: Opened, failed: bool) -> FileReport:
    reading = opened.reading or Reading(parts={})
    answers = opened.tried | reading.settled | opened.answers
    roles, candidates = dict(opened.joined_by or {}), {}
    if (
        opened.head is not None
        and opened.kind in ("table", "log")
        and opened.purpose not in ("labels", "universe")
    ):
        finder: Finder = roles_so_far(opened.head, opened.tried or opened.answers)
        roles = {name: role for role in ("judges", *ROLES[::-1]) for name in finder.columns(role)}
        candidates = finder.candidates
    question = getattr(opened.problem, "argument", "")
    if question in ROLES and opened.head is not None:
        candidates[question] = tuple(
            name for name in getattr(opened.problem, "choices", ()) if name in opened.head
        )
    return FileReport(
        file=opened.file,
        purpose=opened.purpose,
        kind=opened.kind,
        in_use=not (failed or opened.set_aside),
        set_aside=opened.set_aside,
        problem=opened.problem,
        head=None if opened.head is None or opened.head.empty else opened.head.head(_SHOWN).copy(),
        roles=roles,
        candidates=candidates,
        answers=answers,
        choices=reading.choices,
        notes=reading.notes,
    )


@dataclass(kw_only=True, repr=False)
class Loaded:
    """The two sides of a study, by topic."""

    parts: Mapping[str, Part] = field(default_factory=dict)
    """By topic, or by class where every class is counted. With neither, one part under the name ""."""
    against: Mapping[str, Part] = field(default_factory=dict)
    """The same with the second target."""
    whole: Mapping[str, Part] | None = None
    """Where every class is counted, and both sides tell them all apart: by topic, with all the classes kept."""
    only: str | None = None
    labelled: Reading | None = None
    counted: Reading | None = None
    """How the file of each side was read."""
    filled: FilledSheet | None = None
    drawn_as: Mapping[str, Any] = field(default_factory=dict)
    """The design of sheets from several days, which make no one `filled`."""
    rows: Source | None = None
    """What a sheet is drawn from, with the answers `counted.settled`: the target's file, or `table`."""
    table: pd.DataFrame | None = None
    """The rows of logs, of several tables, or of a table with the labels that were joined to it."""
    universe: pd.DataFrame | None = None
    """The list of all the entities, as `rollup` takes it."""
    entity_labels: Mapping[str, pd.Series] | None = None
    """By topic, the labels of entities in that list or on sheets that were drawn from it."""
    entities: "Loaded | None" = None
    """With such a list: a row for each topic and entity, to plan for and to draw from."""
    entity_keys: tuple[str, ...] = ()
    """For those, the columns that name the entity."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: InputError | None = None
    opened: list[Opened] = field(default_factory=list)
    """The files as they were opened, with a folder's logs one by one. `files` reports on them."""

    @property
    def validation(self) -> ConfusionMatrix | Tally | None:
        """The labelled rows or the matrix of the one topic."""
        return single(self.parts, self.only)[1].validation

    @property
    def target(self) -> Counts | Tally | None:
        """The rows to count, of the one topic."""
        return single(self.parts, self.only)[1].target

    @property
    def design(self) -> dict[str, Any]:
        """What labelling sheets say of how the labels were chosen."""
        return dict(self.drawn_as) if self.filled is None else self.filled.design

    @cached_property
    def files(self) -> tuple[FileReport, ...]:
        """In the order given."""
        return tuple(_report(each, self.problem is not None) for each in self.opened)

    def frame(self, columns: Sequence[str] | None = None, only: str | None = None) -> TypedRows:
        """For `regress`: the label and the outputs as numbers, the design's columns, and these `columns` or all."""
        if self.filled is not None:
            return typed_sheets(self.filled, columns)
        if self.rows is None or self.counted is None or self.counted is not self.labelled:
            raise InputError(
                "A regression needs all the rows in one table, with a label where there is one. Labels in another "
                "file can be joined to it by id."
            )
        return typed_file(self.rows, self.counted.settled, only or self.only, columns)

    def draw(self, plan: Any, only: str | None = None, **options: Any) -> pd.DataFrame:
        """`draw_sheet` from the rows that are counted, as they were read. `plan` may be a number of labels."""
        if self.rows is None or self.counted is None:
            raise InputError("A sheet is drawn from the rows themselves. Give their file.")
        if self.filled is None:
            options = {"only": only or self.only, **self.counted.settled, **options}
        else:
            earlier = {"earlier": [self.filled]} if isinstance(plan, int) else {}
            options = {"same_target": True, **earlier, **options}
        return draw_sheet(self.rows, plan, **options)

    def blind_sheet(self, prompts: int, only: str | None = None, **options: Any) -> pd.DataFrame:
        """The answers of every system to some more prompts, without the system or the judge's output."""
        if self.counted is None or not self.counted.answers.get("cluster"):
            raise InputError(
                "A sheet needs the answers' own rows, with the prompt's column named as cluster."
            )
        if self.filled is None and any(part.validation is not None for part in self.parts.values()):
            raise InputError(
                "Some answers have labels already. To add to them, plan the next round with plan_labels, "
                "`quantlab plan` or the Plan labels page."
            )
        return self.draw(prompts, only, labelled="clusters", **options)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, *(f"Warning: {warning}" for warning in self.warnings)])


def rows_of(part: Part) -> Tally:
    """The one tally of a part, with whatever labels it has."""
    if not isinstance(part.target, Tally) or part.validation not in (None, part.target):
        raise InputError(
            "To compare systems, give one row for each answer, with no split into validation and target."
        )
    return part.target
