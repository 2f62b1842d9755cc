"""The corrected share of entities, and the choice of method."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.rollups.clustered import clustered
from quantlab.analyses.rollups.dispersion import Dispersion, dispersion
from quantlab.analyses.rollups.entities import Entities, target_entities
from quantlab.analyses.rollups.independent import independent
from quantlab.analyses.rollups.result import SPAN, EntityFit, Rollup, no_estimate
from quantlab.analyses.rollups.small_area import small_area
from quantlab.analyses.rollups.whole import whole
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.designs import Sampling
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.diagnostics.rollups import RollupCode
from quantlab.engine.classes.one_of_several import pooling_diagnostics
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather
from quantlab.intervals import Interval
from quantlab.results.joint import Limits
from quantlab.results.share import as_estimate
from quantlab.study import Study, Target, Validation, require_plain, scored

_FITS = {"independent": independent, "clustered": clustered, "small-area": small_area, "entity": whole}
METHODS = ("auto", *_FITS)
Labelled = Literal["rows", "entities"]
LABELLED = ("rows", "entities")
REASONS = {
    "entity": "Whole entities were labelled, so nothing needs to be assumed about how their rows cluster.",
    "small-area": "The labelled rows carry their entity, so they show something of how positives and errors cluster.",
    SPAN: "Labels on single rows, without their entity, cannot tell clustered positives from clustered "
    "errors. The independent formula tends to count too many and the clustered one too few.",
}


def rollup(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    labelled: Labelled | None = None,
    method: Literal["auto", "independent", "clustered", "small-area", "entity"] = "auto",
    at_least: int = 1,
    universe: int | None = None,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
) -> Rollup:
    """The true share of entities, such as companies, that have at least one truly positive row.

    Parameters
    ----------
    validation
        The labelled rows. Give them their entity as `group` if you have it.
    target
        A tally whose groups are the entities, or `Counts` with one entry for each entity. Left out, it is the
        validation's own rows.
    labelled
        Whether single `"rows"` or whole `"entities"` were labelled. It is asked for where the labelled rows
        have groups.
    method
        `"auto"` takes the best that the labels allow: `"entity"` for whole entities, `"small-area"` for rows
        that carry their entity, and otherwise the range from `"clustered"` to `"independent"`.
    at_least
        How many truly positive rows make an entity count.
    universe
        The number of entities, if some have no rows in the target.
    sampling, threshold, bands, confidence_level, rng
        As in `estimate`.

    Returns
    -------
    Rollup
        An `Estimate` with two tables: `entities` has each entity's probability of being positive, and
        `by_length` the share among entities of each size.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> companies = Counts(flagged=[0, 0, 1, 2], total=[0, 1, 1, 3])
    >>> result = rollup(matrix, companies, sampling="random", method="independent")
    >>> result.entities["probability"].round(3).tolist()
    [0.0, 0.3, 0.9, 0.993]
    """
    return ask(
        validation,
        target,
        sampling=sampling,
        labelled=labelled,
        at_least=at_least,
        universe=universe,
        threshold=threshold,
        bands=bands,
        confidence_level=confidence_level,
        rng=rng,
    ).answer(method)


@dataclass(frozen=True)
class Question:
    """Checked arguments, which each method can answer once. Make one with `ask`."""

    study: Study
    entities: Entities
    labelled: str | None
    """None where the labelled rows do not carry their entity."""
    rng: int | np.random.Generator | None
    _fits: dict[str, EntityFit] = field(default_factory=dict)

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods that this evidence allows."""
        return tuple(_FITS)[: {None: 2, "rows": 3, "entities": 4}[self.labelled]]

    @property
    def trusted(self) -> str:
        """What "auto" stands for. `REASONS` says why."""
        return self.methods[-1] if self.labelled else SPAN

    @cached_property
    def dispersion(self) -> Dispersion:
        return dispersion(self.entities)

    def answer(self, method: str = "auto") -> Rollup:
        if method not in METHODS:
            raise InputError(f"method must be one of {words.listed(METHODS)}, not {method!r}.")
        if method not in ("auto", *self.methods):
            needs = "whole entities labelled (labelled='entities')" if method == "entity" else "labels"
            raise InputError(
                f"Method {method!r} needs {needs}, on rows that carry their entity. Use method 'auto'."
            )
        fit = self._fit(self.trusted if method == "auto" else method)
        estimate = as_estimate(
            replace(fit, diagnostics=fit.diagnostics + self._doubts(fit.method)),
            self.study,
            self.entities.raw,
        )
        return Rollup(
            **{each.name: getattr(estimate, each.name) for each in fields(estimate)},
            at_least=self.entities.at_least,
            universe=self.entities.universe,
            _entities=self.entities,
            _probability=fit.probability,
        )

    def _fit(self, method: str) -> EntityFit:
        if method == SPAN:
            return _span(self._fit("independent"), self._fit("clustered"))
        if method in ("independent", "clustered") and self.study.unseen_share:
            assumption = "The labelled rows show how often each verdict is right."
            return no_estimate(self.entities, method, assumption, (Diagnostic(Code.RATES_UNKNOWN),))
        if method not in self._fits:
            self._fits[method] = _FITS[method](self.study, self.entities, generator(self.rng))
        return self._fits[method]

    def _doubts(self, method: str) -> tuple[Diagnostic, ...]:
        matrix = self.study.matrix
        missed = bool(scored(self.study.validation)) and matrix.positives > 0 and matrix.tp == 0
        doubts = found(
            missed, RollupCode.NO_POSITIVE_FLAGGED, positives=matrix.positives
        ) + pooling_diagnostics(self.study)
        if method == "independent" and self.dispersion.clustered:
            doubts += (Diagnostic(RollupCode.ROWS_CLUSTER, {"dispersion": str(self.dispersion)}),)
        if method in ("independent", "clustered") and self.labelled == "entities":
            doubts += (Diagnostic(RollupCode.ENTITIES_AS_ROWS),)
        return doubts


def _entities_share_clusters(rows: object) -> bool:
    """A study by group drops clusters that hold whole groups, but a share of those groups depends on them."""
    clusters, entities = getattr(rows, "clusters", None), getattr(rows, "groups", None)
    return clusters is not None and entities is not None and len(clusters) < len(entities)


def ask(
    validation: Validation,
    target: Target | None = None,
    *,
    labelled: str | None = None,
    at_least: int = 1,
    universe: int | None = None,
    rng: int | np.random.Generator | None = None,
    **options: Any,
) -> Question:
    """Check the arguments of `rollup`."""
    study = gather(validation, target, by_group=True, **options)
    advice = "make one row for each entity, and use estimate."
    study.require_plain("A rollup", advice)
    require_plain("A rollup", *filter(_entities_share_clusters, (validation, target)), advice=advice)
    grouped = isinstance(validation, Tally) and validation.groups is not None
    if np.ndim(study.matrix.tp):
        raise InputError("A rollup takes one confusion matrix, not arrays. For topics, use rollup_topics.")
    if labelled not in (None, *LABELLED):
        raise InputError(f"labelled must be one of {words.listed(LABELLED)}, not {labelled!r}.")
    if grouped and labelled is None:
        raise AmbiguousInput("Were single rows labelled, or whole entities?", "labelled", LABELLED)
    if labelled == "entities" and not grouped:
        raise InputError(
            "Whole labelled entities need rows that carry their entity: name that column with group. If your "
            "confusion matrix counts entities, use estimate with the number of flagged entities."
        )
    entities = target_entities(study, at_least, universe)
    return Question(study, entities, labelled if grouped else None, rng)


def _span(first: EntityFit, second: EntityFit) -> EntityFit:
    """The range that holds both intervals, with the mean of the two values."""
    one, other = first.interval, second.interval
    # Clustering can only lower the share, so where it cannot be measured the first upper limit still holds.
    high = one.high if np.isnan(other.value) else max(one.high, other.high)
    return EntityFit(
        Limits(Interval((one.value + other.value) / 2, min(one.low, other.low), high)),
        SPAN,
        "The truth lies between the independent and the clustered formula.",
        (*first.diagnostics, *second.diagnostics, Diagnostic(RollupCode.REPORT_THE_RANGE)),
        probability=(first.probability + second.probability) / 2,
    )
