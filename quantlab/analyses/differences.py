"""The difference between two groups or two targets."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.share import raw_value
from quantlab.arrays import generator
from quantlab.counts import Counts, Tally, aligned, as_tally
from quantlab.counts.names import plain, positions
from quantlab.designs import Sampling
from quantlab.diagnostics import notes, sentences
from quantlab.engine.clusters import drawn_together
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather, groups_as_clusters
from quantlab.methods.registry import MethodName, find_method, fit_study
from quantlab.results.value_types import Difference
from quantlab.study import MAX_DRIFT, REPLICATES, Scope, Study, Target, Validation

_PAIR = pd.Index(["the first target", "the other target"])


def difference(
    validation: Validation,
    target: Target | None = None,
    other: Target | None = None,
    *,
    groups: Sequence[Hashable] | None = None,
    sampling: Sampling,
    method: MethodName = "auto",
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
    replicates: int = REPLICATES,
    scope: Scope = "population",
    drift: float | None = None,
) -> Difference:
    """One true share, or mean rating, less another.

    Noise that the two have in common cancels: that of shared labels, and that of shared clusters such as
    the same prompts. So this is often narrower than two separate intervals suggest.

    Parameters
    ----------
    validation
        The labelled rows.
    target, other
        Two sets of rows, which must not overlap. If `other` has labels of its own that were drawn from it,
        each is corrected from its own labels. If not, both are corrected with the validation's error rates,
        and labels that were drawn must come from `target`.
    groups
        In the place of `other`: the names of two of the target's groups. The value is then the difference of
        their values in `estimate_groups`, with the same `method`.
    sampling, method, threshold, bands, confidence_level, rng, replicates, scope, drift
        As in `estimate`.

    Returns
    -------
    Difference
        With `value`, `low`, `high`, `standard_error`, `raw`, `verdict`, `groups`, `assumption` and `warnings`.
        Under `"separate"`, `tipping_drift` says at how much drift between two targets the sign would be in doubt.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts
    >>> judge = ConfusionMatrix(tp=46, fp=6, fn=4, tn=44)
    >>> new, old = Counts(flagged=400, total=500), Counts(flagged=360, total=500)
    >>> result = difference(judge, new, old, sampling="separate")
    >>> round(result.value, 3), result.verdict
    (0.1, 'higher')
    """
    if (other is None) == (groups is None):
        raise InputError("Give either a second target, or groups with the names of two groups.")
    options: dict[str, Any] = {
        "sampling": sampling,
        "threshold": threshold,
        "bands": bands,
        "confidence_level": confidence_level,
        "replicates": replicates,
        "scope": scope,
        "drift": drift,
    }
    if np.ndim(getattr(validation, "total", 0)):
        raise InputError("A difference takes one confusion matrix, not arrays.")
    if other is not None:
        study = as_two_groups(validation, target, other, method, options)
        return _with_tipping_drift(_difference(method, study, [0, 1], generator(rng)), method, study)
    study = gather(validation, target, by_group=True, **options)
    at = _positions(study, groups)
    first, second = plain(study.groups[at])
    return replace(_difference(method, study, at, generator(rng)), groups=(first, second))


def _difference(method: str, study: Study, at: list[int], rng: np.random.Generator) -> Difference:
    """The value of the group at one position less that at another, from the fit of all the groups."""
    if study.outcome == "classes":
        study.validation.require_yes_or_no("A difference")
    fit, raw = fit_study(method, study, rng), raw_value(study)[at]
    limits, diagnostics = fit.joint.difference(*at), (*fit.diagnostics, *study.diagnostics)
    value, low, high = map(float, limits.interval)
    span = study.bounds[1] - study.bounds[0]
    return Difference(
        value=value,
        low=max(low, -span),
        high=min(high, span),
        raw=float(raw[0] - raw[1]),
        method=fit.method,
        warnings=sentences(diagnostics),
        assumption=fit.assumption,
        sampling=study.sampling,
        confidence_level=study.confidence_level,
        standard_error=float(limits.standard_error),
        scope=study.scope,
        bounds=study.validation.bounds,
        notes=notes(diagnostics),
        drift=fit.drift,
        diagnostics=diagnostics,
    )


def _with_tipping_drift(result: Difference, method: str, study: Study) -> Difference:
    """The least drift at which the interval would reach 0, where it is clear and rests on shared error rates."""
    if study.grouped or not find_method(method).any_study or not (result.low > 0 or result.high < 0):
        return result

    def clearance(drift: float) -> float:
        found = _difference(method, replace(study, drift=drift), [0, 1], generator(None))
        return max(found.low, -found.high)

    if clearance(MAX_DRIFT) > 0:
        return replace(result, tipping_drift=MAX_DRIFT)
    return replace(result, tipping_drift=scipy.optimize.brentq(clearance, result.drift, MAX_DRIFT, xtol=1e-3))


def _positions(study: Study, groups: Sequence[Hashable] | None) -> list[int]:
    if (
        isinstance(groups, str)
        or not isinstance(groups, Sequence)
        or len(groups) != 2
        or groups[0] == groups[1]
    ):
        raise InputError(f"groups must name two different groups, not {groups!r}.")
    at = positions(study.groups, pd.Index(list(groups), dtype=object)).tolist()
    if -1 in at:
        raise InputError(
            f"The target has no group {str(groups[at.index(-1)])!r}. It has {words.listed(plain(study.groups))}."
        )
    if not study.totals[at].all():
        raise InputError("One of the two groups has no rows.")
    return list(at)


def as_two_groups(
    validation: Validation, target: Target | None, other: Target, method: str, options: dict[str, Any]
) -> Study:
    """The two targets as unrelated groups of one study: each with its own labels, or both with the validation's."""
    first = gather(validation, target, **options)
    if not isinstance(other, Counts | Tally):
        raise InputError(f"other must be Counts or a Tally, not {type(other).__name__}.")
    if first.by_group or np.ndim(other.total):
        raise InputError("Each target must be one count, not arrays. For two of their entries, give groups.")
    if not other.total:
        raise InputError("The other target's total is 0: there are no rows to count.")
    labelled = as_tally(validation)
    one, two = (
        aligned(as_tally(each), labelled) for each in (validation if target is None else target, other)
    )
    if first.design.from_target and two.labels and two != labelled:
        both = _pair(one, two)
        study = gather(both if one.labels else _pair(labelled, two), both, by_group=True, **options)
        return replace(study, unrelated=True)
    if first.outcome == "rating" or first.scope == "rows" or method == "direct":
        raise InputError(
            "With ratings, scope 'rows' or method 'direct', each of the two targets needs labels that were drawn "
            "from it."
        )
    if first.design.reweights and not find_method(method).any_study:
        raise InputError(f"Method {method!r} cannot compare two targets with sampling {first.sampling!r}.")
    if not (one.has_scores and two.has_scores):
        if first.threshold is None and (one.has_scores or two.has_scores):
            raise AmbiguousInput(
                "Only one target has scores. Above which threshold is a row flagged?", "threshold"
            )
        one, two = (each.changed(partial(_as_verdicts, cut=first.cut)) for each in (one, two))
    # The labels that a target shares with the validation are used as the validation's.
    one, two = (
        each.unlabelled if first.design.from_target or each == labelled else each for each in (one, two)
    )
    in_groups = not first.design.from_target or drawn_together(first)
    return replace(
        first,
        validation=groups_as_clusters(first.validation.labelled) if in_groups else first.validation.pooled,
        target=_pair(*(each.without("stratum", "probability") for each in (one, two))),
        first_target=first.target,
        by_group=True,
        unrelated=True,
    )


def _as_verdicts(rows: Tally, cut: float) -> Tally:
    if rows.cuts is None:
        return rows
    flagged = rows.is_flagged(cut)
    return rows.with_cells(level=np.minimum(rows.level, flagged), cuts=None, score_sum=rows.count * flagged)


def _pair(first: Tally, second: Tally) -> Tally:
    """Both in one tally, each as a group. Clusters of the same name are then paired."""
    one, other = (
        rows.changed(lambda each, at=at: each.with_cells(group=at, groups=_PAIR))  # type: ignore[misc]
        for at, rows in enumerate((first, second))
    )
    try:
        return one + other
    except InputError as error:
        raise InputError(f"The two targets must have the same roles. {error}") from None
