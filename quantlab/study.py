"""The arguments that every analysis takes, as one object. A study holds data, and no statistics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.tallies import Outcome
from quantlab.designs import DESIGNS
from quantlab.designs.design import Design
from quantlab.diagnostics import NOTE_SHARE, Code, Diagnostic
from quantlab.errors import InputError

Validation = ConfusionMatrix | Tally
Target = Counts | Tally
Scope = Literal["population", "rows"]
SCOPES = ("population", "rows")
SAMPLINGS = tuple(DESIGNS)
REPLICATES = 2000
MAX_REPLICATES = 1_000_000
DRIFT = 0.3
"""How far one group's error rates stray from those of all the groups, unless the user or the labels say."""
MAX_DRIFT = 5.0


@dataclass(frozen=True, kw_only=True)
class Study:
    """What a method works from. Make one with `gathering.gather`."""

    validation: Tally
    target: Tally
    sampling: str
    """As asked, for results to repeat. Everything else goes by `design`."""
    design: Design
    threshold: float | None
    """As asked. None leaves the use of scores to the method."""
    bands: tuple[float, ...] | None
    """The score cuts by which the labelled rows were drawn, sorted."""
    confidence_level: float
    replicates: int = REPLICATES
    scope: Scope = "population"
    drift: float | None = None
    """As asked. None leaves it to the design and the labels."""
    by_group: bool = False
    """Whether to answer with one entry for each of the target's groups."""
    unrelated: bool = False
    """Whether those groups are whole targets that borrow nothing from each other, as the entries of arrays are."""
    arrays: tuple[int, ...] | None = None
    """The shape of those arrays."""
    first_target: Tally | None = None
    """Where the groups are two targets that share their labels: the one that the labels were drawn from."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a fit's values: none for the whole target, and otherwise one for each group."""
        return (len(self.groups),) if self.by_group else ()

    @property
    def groups(self) -> pd.Index:
        assert self.target.groups is not None
        return self.target.groups

    @property
    def drawn_from(self) -> Tally:
        """The rows that the labelled ones are a sample of, under a design that draws from the target."""
        return self.target if self.first_target is None else self.first_target

    @property
    def outcome(self) -> Outcome:
        return self.validation.outcome

    @property
    def classes(self) -> np.ndarray:
        """The names that a label's position stands for."""
        return np.array(self.validation.classes or ("negative", "positive"), dtype=object)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that an answer can be."""
        return self.validation.bounds or (0.0, 1.0)

    @property
    def beyond_plain(self) -> tuple[str, ...]:
        """What this study has that a method for one yes/no label on independent rows cannot take."""
        has = list(beyond_plain(self.validation, self.target))
        if self.design.role is not None:
            has.append(f"sampling {self.sampling!r}")
        if self.scope == "rows":
            has.append("scope 'rows'")
        return tuple(has)

    def require_plain(self, what: str, advice: str) -> None:
        """Raise unless `what`, which knows only plain studies, can take this one."""
        if has := self.beyond_plain:
            raise InputError(f"{what} cannot allow for {' and '.join(has)}; {advice}")

    @property
    def cut(self) -> float:
        """The threshold behind the raw share, `matrix` and `counts`."""
        return 0.5 if self.threshold is None else self.threshold

    @property
    def has_cut(self) -> bool:
        """Whether the threshold matters on either side."""
        return self.outcome == "share" and (self.validation.has_scores or self.target.has_scores)

    @property
    def edges(self) -> tuple[float, ...]:
        """The cuts between the score bands: `bands`, or else the cut."""
        return self.bands or (self.cut,)

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """The labelled rows at `cut`, as they were labelled."""
        return self.matrix_of(self.validation)

    def matrix_of(self, rows: Tally) -> ConfusionMatrix:
        """Labelled `rows` at `cut`: all together, or for each of unrelated groups that have their own."""
        if not (self.unrelated and self.grouped):
            return rows.matrix(self.cut)
        found, at = rows.matrix(self.cut, by="group"), rows.group_positions(self.groups)
        return ConfusionMatrix(
            **{cell: np.append(getattr(found, cell), 0)[at] for cell in ("tp", "fp", "fn", "tn")}
        )

    @cached_property
    def counts(self) -> Counts:
        """The target's rows at `cut`."""
        return self.target.counts(self.cut, by="group" if self.by_group else None)

    def add_up(self, values: FloatArray) -> FloatArray:
        """From a value for each of the target's cells to their sum: over all of them, or in each group."""
        return self.target.add_up(values, "group" if self.by_group else None)

    @property
    def totals(self) -> FloatArray:
        """The target's rows: all of them, or each group's."""
        return self.add_up(self.target.count)

    @property
    def scores(self) -> tuple[Tally, Tally] | None:
        """The labelled rows and the target, if both have scores."""
        both = self.validation.has_scores and self.target.has_scores
        return (self.validation.labelled, self.target) if both else None

    @property
    def uses_scores(self) -> bool:
        """Whether the default method works from the scores themselves, and not from verdicts at the cut."""
        return self.outcome == "share" and self.threshold is None and self.scores is not None

    @property
    def uses_judges(self) -> bool:
        """Whether the default method works from several judges together."""
        return bool(self.validation.judges)

    @property
    def grouped(self) -> bool:
        """Whether the labelled rows and the target both say which group a row is in."""
        return self.validation.groups is not None and self.target.groups is not None

    @cached_property
    def labels_known(self) -> bool:
        """Whether one partly labelled tally is both sides, so that its labels are known target rows."""
        ours, theirs = self.validation, self.target
        return ours is theirs or (
            len(ours.count) == len(theirs.count) and ours.labels == theirs.labels and ours == theirs
        )

    @property
    def labels(self) -> float:
        """How many rows have a label."""
        return self.validation.labels

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What the data itself says, whatever the method: rows that were left out, and doubts about the labels."""
        sides = {"target": self.target} | ({} if self.labels_known else {"labelled rows": self.validation})
        said = []
        for name, rows in sides.items():
            for reason, count in rows.left_out.items():
                details = {"target": name, "rows": words.rows(count), "reason": reason}
                said.append(
                    Diagnostic(Code.LEFT_OUT, details, is_note=count <= max(NOTE_SHARE * rows.total, 1))
                )
            said += [Diagnostic(Code.FROM_THE_ROWS, {"sentence": each}) for each in rows.warnings]
        return tuple(said)

    def changed(self, change: Callable[[Tally], Tally]) -> "Study":
        """After the same `change` to both sides."""
        validation = change(self.validation)
        target = validation if self.labels_known else change(self.target)
        if validation is self.validation and target is self.target:
            return self
        first = None if self.first_target is None else change(self.first_target)
        return replace(self, validation=validation, target=target, first_target=first)

    @property
    def with_output(self) -> "Study":
        """Only the rows on which the classifier gave an output. The target keeps all its groups."""
        if self.validation.with_output is self.validation and self.target.with_output is self.target:
            return self
        return self.changed(
            lambda rows: rows.changed(lambda each: each.cells_at(np.flatnonzero(each.level >= 0)))
        )


def scored(side: object) -> Tally | None:
    """`side`, if it is a tally on which the threshold matters."""
    return side if isinstance(side, Tally) and side.has_scores else None


def beyond_plain(*sides: object) -> tuple[str, ...]:
    """Which of weights, clusters, classes and ratings any of the sides has."""
    words_for = {
        "weight": "weights",
        "cluster": "clusters",
        "classes": "several classes",
        "bounds": "ratings",
    }
    return tuple(
        word
        for role, word in words_for.items()
        if any(getattr(side, role, None) is not None for side in sides)
    )
