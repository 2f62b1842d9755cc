"""The share of entities from labels of rows, and the choice of method."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.rollups import widening
from quantlab.analyses.rollups.clustered import clustered
from quantlab.analyses.rollups.dispersion import Dispersion, dispersion
from quantlab.analyses.rollups.entities import Entities, count_entities
from quantlab.analyses.rollups.from_whole_entities import whole
from quantlab.analyses.rollups.independent import independent
from quantlab.analyses.rollups.rollup_result import SPAN, EntityFit, Rollup, no_estimate
from quantlab.arrays import generator
from quantlab.counts import UNSURE, Counts, Tally, aligned, as_tally
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.rollup_warnings import RollupCode
from quantlab.engine.class_against_rest import ask_before_pooling
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather
from quantlab.methods.registry import fit_study
from quantlab.results.joint import Fit
from quantlab.results.value_types import as_estimate
from quantlab.study import SCOPES, Scope, Study, Target, Validation

METHODS = ("auto", "independent", "clustered", "small-area", "entity")
Labelled = Literal["rows", "entities"]
LABELLED = ("rows", "entities")
REASONS = {
    "entity": "Whole entities were labelled, so nothing needs to be assumed about how their rows cluster.",
    "small-area": "The labelled rows carry their entity, so they show how positives and errors cluster.",
    SPAN: "These labels cannot tell clustered positives from clustered errors. The independent formula tends "
    "to count too many and the clustered one too few.",
}


@dataclass(frozen=True)
class RollupStudy:
    """Checked arguments, which each method can answer once. Make one with `ask`."""

    study: Study
    """Of the rows, whatever their entity."""
    target: Target
    entities: Entities
    labelled: str | None
    """None where the labelled rows do not carry their entity."""
    scope: Scope
    rng: int | np.random.Generator | None
    _fits: dict[str, EntityFit] = field(default_factory=dict)

    @property
    def trusted(self) -> str:
        """What "auto" stands for. `REASONS` says why."""
        if self.labelled == "entities":
            return "entity"
        return "small-area" if self.entities.shows_clustering and self.study.design.from_target else SPAN

    @property
    def rivals(self) -> tuple[str, ...]:
        """The other methods that give an answer of their own."""
        return ("independent",) if self.trusted == "small-area" else ("independent", "clustered")

    @cached_property
    def dispersion(self) -> Dispersion:
        return dispersion(self.entities)

    def answer(self, method: str = "auto") -> Rollup:
        if method not in METHODS:
            raise InputError(f"method must be one of {words.listed(METHODS)}, not {method!r}.")
        if method not in METHODS[: {None: 3, "rows": 4, "entities": 5}[self.labelled]]:
            needs = "whole entities labelled (labelled='entities')" if method == "entity" else "labels"
            raise InputError(
                f"Method {method!r} needs {needs}, on rows that carry their entity. Use method 'auto'."
            )
        method = self.trusted if method == "auto" else method
        fit = self._fit(method)
        if not np.isnan(fit.interval.value):
            fit = widening.for_unknown_rows(self._with_doubts(fit), self.entities)
            if self.scope == "population":
                fit = widening.for_population(fit, self.entities, self.study.confidence_level)
        estimate = as_estimate(fit, self.study, self.entities.raw)
        of_estimate = {each.name: getattr(estimate, each.name) for each in fields(estimate)}
        of_estimate["scope"] = self.scope
        return Rollup(
            **of_estimate,
            at_least=self.entities.at_least,
            universe=self.entities.universe,
            is_range=fit.is_range,
            only_found=bool(self.entities.universe > self.entities.count @ (self.entities.total > 0)),
            _entities=pd.DataFrame(
                {name: getattr(self.entities, name) for name in ("total", "flagged", "count")}
                | {
                    "entity": list(self.entities.names)
                    if self.entities.names.nlevels > 1
                    else self.entities.names
                }
            ).assign(probability=fit.probability),
        )

    @cached_property
    def _of_rows(self) -> Fit:
        """What `estimate` makes of the share of rows. Where it has no estimate, neither has a model of the rows."""
        return fit_study("auto", self.study, generator(self.rng))

    def _fit(self, method: str) -> EntityFit:
        if method in self._fits:
            return self._fits[method]
        if method != "entity" and np.isnan(self._of_rows.interval.value):
            fit = no_estimate(self.entities, method, self._of_rows.assumption, self._of_rows.diagnostics)
        elif method == SPAN:
            both = widening.spanning(self._fit("independent"), self._fit("clustered"))
            assumption = "The truth lies between the independent and the clustered formula."
            fit = replace(both, method=SPAN, assumption=assumption)
        elif method == "small-area":
            fit = replace(self._fit("clustered"), method=method)
        elif self.entities.labelled[:, UNSURE].any():
            negative, positive = (self._solve(method, self.entities.with_unsure_as(y)) for y in (0, 1))
            fit = widening.for_unsure_labels(negative, positive, self.entities)
        else:
            fit = self._solve(method, self.entities)
        return self._fits.setdefault(method, fit)

    def _solve(self, method: str, entities: Entities) -> EntityFit:
        if method == "entity":
            return whole(self.study, self.target, entities, generator(self.rng))
        if entities.rows.shape[-1] == 1 or not entities.rows[..., 1:].any():
            return no_estimate(
                entities, method, self._of_rows.assumption, (Diagnostic(RollupCode.NO_OUTPUTS),)
            )
        if method == "independent":
            return independent(self.study, entities, generator(self.rng))
        return clustered(self.study, entities)

    def _with_doubts(self, fit: EntityFit) -> EntityFit:
        matrix, method = self.study.matrix, fit.method
        missed = as_tally(self.study.validation).has_scores and matrix.positives > 0 and matrix.tp == 0
        doubts = found(missed, RollupCode.NO_POSITIVE_FLAGGED, positives=matrix.positives)
        if method != "entity":
            doubts += self._of_rows.diagnostics
        if method == "independent":
            doubts += found(
                self.dispersion.clustered, RollupCode.ROWS_CLUSTER, dispersion=str(self.dispersion)
            )
            doubts += found(self.labelled == "entities", RollupCode.ENTITIES_AS_ROWS)
        is_range = self.trusted == SPAN and method != "independent" and self.entities.total.max() > 1
        doubts += found(is_range, RollupCode.ONLY_A_RANGE)
        return replace(fit, diagnostics=fit.diagnostics + doubts, is_range=bool(fit.is_range or is_range))


def ask(
    validation: Validation,
    target: Target | None = None,
    *,
    labelled: str | None = None,
    at_least: int = 1,
    universe: int | None = None,
    scope: Scope = "rows",
    rng: int | np.random.Generator | None = None,
    **options: Any,
) -> RollupStudy:
    """Check the arguments of `rollup`."""
    if not isinstance(validation, Tally) and np.ndim(getattr(validation, "tp", 0)):
        raise InputError("A rollup takes one confusion matrix, not arrays. For topics, use rollup_topics.")
    own_rows = target is None or (isinstance(target, Tally) and target == validation)
    validation, target = _without_idle_roles(validation), None if own_rows else _without_idle_roles(target)
    study = gather(validation, target.pooled if isinstance(target, Tally | Counts) else target, **options)
    study.require_plain("A rollup", "make one row for each entity, and use estimate.")
    ask_before_pooling(study)
    grouped = isinstance(validation, Tally) and validation.groups is not None
    if labelled not in (None, *LABELLED):
        raise InputError(f"labelled must be one of {words.listed(LABELLED)}, not {labelled!r}.")
    if scope not in SCOPES:
        raise InputError(f"scope must be one of {words.listed(SCOPES)}, not {scope!r}.")
    if grouped and labelled is None:
        raise AmbiguousInput("Were single rows labelled, or whole entities?", "labelled", LABELLED)
    if labelled == "entities" and not grouped:
        raise InputError(
            "Whole labelled entities need rows that carry their entity: name that column with group. If your "
            "confusion matrix counts entities, use estimate with the number of flagged entities."
        )
    if isinstance(target, Tally):
        target = aligned(target, as_tally(study.target))
    counted = study.target if target is None else target
    entities = count_entities(study, counted, at_least, universe, labelled_whole=labelled == "entities")
    return RollupStudy(study, counted, entities, labelled if grouped else None, scope, rng)


def _without_idle_roles(side: Any) -> Any:
    """Without weights that are all alike, or clusters that lie within entities, which a rollup allows for anyway."""
    if not isinstance(side, Tally):
        return side
    if side.mass.sum() ** 2 >= (1 - 1e-12) * side.total * side.mass_square.sum():
        side = side.without("weight")
    if side.clusters is not None and side.groups is not None:
        pairs = np.unique(side.cluster * len(side.groups) + side.group)
        return side.without("cluster") if len(pairs) == len(side.clusters) else side
    return side
