"""Filled labelling sheets, as the analyses and the planner take them."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from quantlab.analyses.rollups.entity_share import rollup
from quantlab.analyses.rollups.from_rows import Labelled
from quantlab.analyses.share import estimate
from quantlab.counts import Tally
from quantlab.counts.columns import Combine
from quantlab.errors import InputError
from quantlab.readers import Reading
from quantlab.results.notebook_cards import Card
from quantlab.results.value_types import Estimate
from quantlab.sheets.finding_rows import Match
from quantlab.sheets.format import OF_TARGET, SheetDesign
from quantlab.sheets.rounds import Round
from quantlab.sheets.target_file import TargetFile

GROUPING = ("group", "period", "dates", "case")
"""The answers that may differ from those that a sheet of single rows was drawn with."""


@dataclass(frozen=True, kw_only=True)
class FilledSheet(Card):
    """The labels of one or more sheets, in their place among the target's rows, and how they were drawn."""

    design: dict[str, Any]
    """`sampling`, `bands` and `threshold`, as every analysis takes them. Several classes have only the first."""
    notes: tuple[str, ...]
    """What was read, in sentences."""
    warnings: tuple[str, ...]
    """Doubts about the labels. They are in `rows` too, so every analysis repeats them."""
    disagreements: pd.DataFrame = field(repr=False, compare=False)
    """A sheet of the rows on which people differ. Fill it in, and read it together with the others."""
    combine: Combine
    labels: pd.DataFrame = field(repr=False, compare=False)
    """By place in the target: the label, and the chance of being drawn where the design goes by that."""
    _rows: Tally
    _refusal: str = field(repr=False)
    """Why `rows` must not be used until further sheets have joined these."""
    rounds: list[Round] = field(repr=False, compare=False)
    """One for each sheet, the earliest first."""
    places: list[pd.Series] = field(repr=False, compare=False)
    """For each sheet, its rows' places in the target."""
    match: Match | None = field(repr=False, compare=False)
    """None for sheets that were read alone."""
    regrouped: TargetFile | None = field(repr=False, compare=False)
    """The target in other groups than it was drawn with."""
    lines: pd.DataFrame | None = field(repr=False, compare=False)
    """With a target, its rows as they were counted: a column for each role, and the labels in place."""
    waiting: Tally | None = field(repr=False, compare=False)
    """The rows that are on a sheet, and have no label."""

    @property
    def rows(self) -> Tally:
        """The target, partly labelled: both the `validation` and the `target` of any analysis."""
        if self._refusal:
            raise InputError(self._refusal)
        return self._rows

    def estimate(self, *, confidence_level: float = 0.95) -> Estimate:
        """The share or mean rating; for a sheet of whole entities, the share of entities with any positive row."""
        options: dict[str, Any] = self.design | {"confidence_level": confidence_level}
        if self.labelled == "entities":
            result: Estimate = rollup(self.rows, self.rows, labelled="entities", **options)
            return result
        return estimate(self.rows, self.rows, **options)

    @property
    def table(self) -> pd.DataFrame:
        """The labelled rows as a plain table: the target's columns, or without it the sheets', and then the label."""
        design = self.latest
        if self.match:
            rows = self.match.file.table.loc[self.labels.index]
        else:
            rows = pd.concat(
                [each.shown.set_axis(at) for each, at in zip(self.rounds, self.places, strict=True)]
            )
            rows = rows[~rows.index.duplicated()].loc[self.labels.index]
        labels = self.labels
        if design.outcome == "classes":
            labels = labels.replace({"label": dict(enumerate(design.classes))})
        return (
            rows.rename(columns={name: name + OF_TARGET for name in labels})
            .join(labels)
            .reset_index(drop=True)
        )

    @property
    def labelled(self) -> Labelled:
        """`"rows"` or `"entities"`, as `rollup` takes it."""
        return "entities" if self.latest.labelled == "entities" else "rows"

    @property
    def latest(self) -> SheetDesign:
        """What the last sheet was drawn for: its `topic`, `positive` class, `question`, `margin` and so on."""
        return self.rounds[-1].design

    @property
    def reading(self) -> Reading:
        """How the target was read, so that another file can be read to match."""
        if self.match:
            return self.match.file.reading
        return Reading(parts={}, answers=self.latest.answers, choices={"positive": self.latest.classes})

    @property
    def regrouping(self) -> dict[str, Any]:
        """The answers that sorted the rows into other groups than the sheets were drawn with, if any did."""
        answers = self.regrouped.answers if self.regrouped else {}
        return {name: answer for name, answer in answers.items() if name in GROUPING}

    def __str__(self) -> str:
        return "\n".join([*self.notes, *(f"Warning: {warning}" for warning in self.warnings)])
