"""What a plan is asked for, and where any earlier labels stand on that question."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from quantlab.arrays import FloatArray, generator
from quantlab.counts import Tally
from quantlab.designs import find_design
from quantlab.engine.classes import fit_classes
from quantlab.gathering import gather
from quantlab.methods.registry import fit_study
from quantlab.planning.forecasts import SoFar
from quantlab.planning.goals import Goal
from quantlab.results.influences import Influences
from quantlab.study import Target, Validation

Question = Literal["overall", "groups", "difference"]
QUESTIONS = ("overall", "groups", "difference")
PILOT_OR_GUESS = "Give either a pilot (validation and target) or a guess (tpr and fpr)."


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `plan_labels`, checked."""

    validation: Validation | None
    target: Target | None
    design: dict[str, Any]
    """The validation's `sampling`, `bands` and `threshold`."""
    so_far: SoFar | None
    goal: Goal
    question: str
    tpr: float | None
    fpr: float | None
    prevalence: float | None
    confidence_level: float

    @property
    def guess(self) -> tuple[float, float] | None:
        return None if self.tpr is None or self.fpr is None else (self.tpr, self.fpr)

    @property
    def is_clustered(self) -> bool:
        """Whether some of the target's rows share a cluster."""
        rows = self.target
        return (
            isinstance(rows, Tally) and rows.clusters is not None and len(rows.clusters) < round(rows.total)
        )

    @property
    def is_plain(self) -> bool:
        """Whether the question is one share, of independent rows that count alike and were not drawn by a column."""
        sides = [side for side in (self.validation, self.target) if isinstance(side, Tally)]
        sampling = self.design["sampling"]
        return (
            self.question == "overall"
            and not self.is_clustered
            and all(side.outcome == "share" and side.weight is None for side in sides)
            and not (sampling and find_design(sampling).role)
        )

    @cached_property
    def margins_so_far(self) -> FloatArray:
        """The margin that the earlier labels give each of the question's answers."""
        assert self.so_far
        rows, by_group = self.so_far.rows, self.question != "overall"
        study = gather(rows, by_group=by_group, confidence_level=self.confidence_level, **self.design)
        if study.outcome == "classes":
            return np.ravel(fit_classes("auto", study).interval.width / 2)
        joint = fit_study("direct" if by_group else "auto", study, generator(None)).joint
        if self.question == "difference":
            assert isinstance(joint, Influences)
            joint = joint.contrasts(*np.triu_indices(len(joint.values), 1))
        return np.atleast_1d(joint.limits.interval.width / 2)
