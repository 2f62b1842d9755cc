"""What a plan is asked for, and what is known so far."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.designs import find_design
from quantlab.designs.design import Design
from quantlab.diagnostics import sentences
from quantlab.gathering import gather
from quantlab.intervals import Interval
from quantlab.methods.registry import fit_study
from quantlab.planning.goals import Goal
from quantlab.results.joint import Fit
from quantlab.study import Scope, Study

Question = Literal["overall", "groups", "difference"]
QUESTIONS = ("overall", "groups", "difference")
PILOT_OR_GUESS = "Give either a pilot (validation and target) or a guess (tpr and fpr)."


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    """The arguments of `plan_labels`, checked."""

    validation: Tally | None
    target: Tally
    design: dict[str, Any]
    """The validation's `sampling`, `bands` and `threshold`."""
    so_far: bool
    """Whether the target holds the labels of earlier rounds, to which the plan adds."""
    waiting: Tally | None = None
    """The rows that are on a sheet without a label. They are not drawn again."""
    goal: Goal
    question: str = "overall"
    labelled: str = "rows"
    of_list: bool = False
    """Whether the target's rows are entities, from a list of them all."""
    tpr: float | None = None
    fpr: float | None = None
    prevalence: float | None = None
    confidence_level: float = 0.95

    @property
    def cut(self) -> float:
        """The threshold at which guessed rates hold."""
        return 0.5 if self.design["threshold"] is None else float(self.design["threshold"])

    @property
    def threshold(self) -> float | None:
        """That of the new labels, which use probabilities in full."""
        in_full = self.target.outcome != "share" or self.target.has_probabilities
        return None if in_full else self.design["threshold"]

    @property
    def scope(self) -> Scope:
        """The default of the analysis that will give the answer."""
        return "rows" if self.labelled == "entities" or self.of_list else "population"

    @property
    def drawn_so_far(self) -> Design:
        """The design of the earlier rounds, which a new one must pool with."""
        return find_design(self.design["sampling"] if self.so_far else "random")

    @property
    def bands_so_far(self) -> tuple[float, ...] | None:
        return self.design["bands"] if self.so_far else None

    @property
    def is_clustered(self) -> bool:
        """Whether some of the target's rows share a cluster."""
        return self.target.clusters is not None and len(self.target.clusters) < round(self.target.total)

    @property
    def is_one_share(self) -> bool:
        """Whether the question is one share of rows that count alike, and can be drawn by any bands."""
        rows = self.target
        plain = rows.outcome == "share" and rows.weight is None and self.drawn_so_far.role is None
        return plain and self.question == "overall"

    def unsure_share(self, new: float) -> float:
        """The part of all the labels that will be unsure, with so many `new` ones. One such label sets no pattern."""
        if self.validation is None or not (unsure := self.validation.unsure):
            return 0.0
        drawn = self.validation.labels + unsure
        rate = max(unsure - 1, 0) / drawn
        return (unsure + rate * new) / (drawn + new) if self.so_far else rate

    @cached_property
    def pilot(self) -> Study | None:
        """The labels that the plan starts from."""
        if self.validation is None:
            return None
        target = self.target if self.validation == self.target else self.target.unlabelled
        return gather(self.validation, target, confidence_level=self.confidence_level, **self.design)

    @cached_property
    def pilot_fit(self) -> Fit | None:
        """What `estimate` makes of those labels."""
        return fit_study("auto", self.pilot, generator(None)) if self.pilot else None

    @property
    def contradiction(self) -> tuple[str, ...]:
        """Why they give no estimate, if they give none."""
        fit = self.pilot_fit
        return sentences(fit.diagnostics)[:1] if fit and np.isnan(fit.interval.value).all() else ()

    def answers(self, rows: Tally, **design: Any) -> Interval:
        """The engine's interval for each of the question's answers, from the labels among `rows`."""
        by_group = self.question != "overall"
        study = gather(
            rows, by_group=by_group, scope=self.scope, confidence_level=self.confidence_level, **design
        )
        joint = fit_study("direct", study, generator(None)).joint
        if self.question == "difference":
            joint = joint.difference(*np.triu_indices(len(study.totals), 1))
        return Interval(*map(np.ravel, joint.limits.interval))

    @cached_property
    def answers_so_far(self) -> Interval:
        return self.answers(self.target, **self.design)
