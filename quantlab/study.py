"""The arguments that every analysis takes, as one object. A study holds data, and no statistics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.matrix import ExactRates
from quantlab.counts.tallies import Outcome
from quantlab.designs import DESIGNS, find_design
from quantlab.designs.design import Design, Target, Validation
from quantlab.diagnostics import Code, Diagnostic, found, sentences
from quantlab.errors import InputError

Scope = Literal["population", "rows"]
SCOPES = ("population", "rows")
SAMPLINGS = tuple(DESIGNS)
REPLICATES = 2000
MAX_REPLICATES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Study:
    """What a method works from. Make one with `gathering.gather`."""

    validation: Validation
    target: Target
    sampling: str
    """As asked, for results to repeat. Everything else goes by `design`."""
    design: Design
    threshold: float | None
    """As asked. None leaves the use of scores to the method."""
    bands: tuple[float, ...] | None
    """The score cuts by which the labelled rows were drawn, sorted."""
    confidence_level: float
    replicates: int = REPLICATES
    by_group: bool = False
    """Whether to answer with one entry for each of the target's groups."""
    scope: Scope = "population"

    @property
    def outcome(self) -> Outcome:
        return self.validation.outcome if isinstance(self.validation, Tally) else "share"

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that an answer can be."""
        return getattr(self.validation, "bounds", None) or (0.0, 1.0)

    @cached_property
    def beyond_plain(self) -> tuple[str, ...]:
        """What this study has that the closed forms for one yes/no label on independent rows cannot take."""
        has = list(beyond_plain(self.validation, self.target))
        if self.design.role is not None:
            has.append(f"sampling {self.sampling!r}")
        if self.scope == "rows":
            has.append("scope 'rows'")
        return tuple(has)

    def require_plain(self, what: str, advice: str = "") -> None:
        """Raise unless `what`, which knows only plain studies, can take this one."""
        _refuse(what, self.beyond_plain, advice)

    @property
    def cut(self) -> float:
        """The threshold behind the raw share, `matrix` and `counts`."""
        return 0.5 if self.threshold is None else self.threshold

    @property
    def edges(self) -> tuple[float, ...]:
        """The cuts between the score bands: `bands`, or else the cut."""
        return self.bands or (self.cut,)

    @cached_property
    def unseen_bands(self) -> NDArray[np.bool_]:
        """Where rows were drawn by prediction: which verdicts or score bands have no labelled row."""
        side = self.validation
        if not self.design.uses_bands:
            return np.zeros(len(self.edges) + 1, dtype=bool)
        if isinstance(side, Tally):
            return np.asarray(band_rows(side.labelled, self.edges) == 0)
        return np.asarray(np.stack([side.total - side.flagged, side.flagged], axis=-1) == 0)

    @property
    def unseen_share(self) -> FloatArray:
        """The part of the target in `unseen_bands`; one entry for each matrix, if there are several."""
        if not self.unseen_bands.any():
            return np.zeros(())
        rows = band_rows(self.target, self.edges)
        return ratio((rows * self.unseen_bands).sum(-1), rows.sum())

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        """The labelled rows at `cut`, as they were labelled."""
        return self.validation.matrix(self.cut) if isinstance(self.validation, Tally) else self.validation

    @cached_property
    def counts(self) -> Counts:
        """The target's rows at `cut`."""
        if isinstance(self.target, Tally):
            return self.target.counts(self.cut, by="group" if self.by_group else None)
        return self.target

    @property
    def totals(self) -> FloatArray:
        """The target's rows: all of them, or each group's."""
        if isinstance(self.target, Tally):
            return self.target.add_up(self.target.count, "group" if self.by_group else None)
        return np.asarray(self.target.total)

    @property
    def scores(self) -> tuple[Tally, Tally] | None:
        """The labelled rows and the target, if both have scores."""
        validation, target = scored(self.validation), scored(self.target)
        return (validation.labelled, target) if validation and target else None

    @property
    def grouped(self) -> bool:
        """Whether the labelled rows and the target both say which group a row is in."""
        return all(getattr(side, "groups", None) is not None for side in (self.validation, self.target))

    @cached_property
    def labels_known(self) -> bool:
        """Whether one partly labelled tally is both sides, so that its labels are known target rows."""
        return isinstance(self.validation, Tally) and self.validation == self.target

    @property
    def labels(self) -> float:
        """How many rows have a label."""
        side = self.validation
        return side.labels if isinstance(side, Tally) else float(np.sum(side.total))

    @property
    def all_labelled(self) -> bool:
        """Whether the target has just as many rows as have a label."""
        return self.labels == float(np.sum(self.target.total))

    @property
    def sizes_unknown(self) -> bool:
        """Whether the labelled rows need weights, and stand in for the target that should give them."""
        weighted = getattr(self.target, "weight", None) is not None
        needed = self.design.reweights and find_design(self.sampling).needs_sizes
        return needed and self.scope == "population" and self.all_labelled and not weighted

    @property
    def target_too_small(self) -> bool:
        """Whether the target should give the labelled rows their weights, and has fewer rows than they are."""
        one_matrix = not np.ndim(self.validation.total)
        return self.design.needs_sizes and one_matrix and self.labels > self.totals.sum() + 0.5

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What the data leaves out or leaves unused, whatever the method."""
        sides = {Code.LEFT_OUT_OF_TARGET: self.target}
        if not self.labels_known:
            sides[Code.LEFT_OUT_OF_VALIDATION] = self.validation  # type: ignore[assignment]
        tallies = {code: side for code, side in sides.items() if isinstance(side, Tally)}
        return (
            *(
                Diagnostic(code, {"rows": words.rows(count), "reason": reason})
                for code, side in tallies.items()
                for reason, count in side.left_out.items()
            ),
            *(
                Diagnostic(Code.UNUSED_COLUMN, {"column": repr(name), "role": role})
                for side in tallies.values()
                for role, name in side.unused.items()
            ),
            *find_design(self.sampling).diagnostics(self.validation),
            *found(self.sizes_unknown, Code.SIZES_UNKNOWN),
            *found(
                self.target_too_small, Code.FEWER_ROWS_THAN_LABELS, rows=self.totals.sum(), labels=self.labels
            ),
            *found(isinstance(self.validation, ExactRates), Code.EXACT_RATES),
        )

    @property
    def left_out(self) -> tuple[str, ...]:
        """`diagnostics` as sentences."""
        return sentences(self.diagnostics)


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


def require_plain(what: str, *sides: object, advice: str = "") -> None:
    """Raise unless each side holds one yes/no label on independent, unweighted rows."""
    _refuse(what, beyond_plain(*sides), advice)


def _refuse(what: str, has: tuple[str, ...], advice: str) -> None:
    if has:
        way_out = advice or "estimate, estimate_groups and difference can."
        raise InputError(f"{what} cannot allow for {' and '.join(has)}; {way_out}")


def band_rows(target: Target, bands: tuple[float, ...]) -> FloatArray:
    """How many target rows each band holds, over all groups. Plain counts are two bands."""
    if isinstance(target, Counts):
        pooled = target.pooled
        return np.array([pooled.total - pooled.flagged, pooled.flagged], dtype=np.float64)
    return np.bincount(target.band(bands), target.count, minlength=len(bands) + 1).astype(np.float64)
