"""The difference between two groups or two targets."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.groups import group_names
from quantlab.analyses.share import raw_value
from quantlab.arrays import generator
from quantlab.counts import Counts, Tally
from quantlab.counts.names import plain, positions
from quantlab.designs import Sampling
from quantlab.diagnostics import Code, Diagnostic, found, sentences
from quantlab.engine import checks
from quantlab.engine.carried_rates import by_error_rates
from quantlab.engine.classes.inverted import inverted_classes
from quantlab.engine.classes.one_of_several import pooling_diagnostics, with_all_classes
from quantlab.engine.representative import as_tally, for_error_rates
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import MethodName, find_method, fit_study
from quantlab.results.joint import Fit
from quantlab.results.share import Difference
from quantlab.study import REPLICATES, Scope, Study, Target, Validation, beyond_plain

_PAIR = pd.Index(["the first target", "the other target"])
_SAME_RATES = "The classifier has the same true and false positive rates in both, and in the labelled rows."
_FROM_THE_FIRST = "The labelled rows were drawn from the first of the two."
_OWN_LABELS = "Each of the two is corrected from its own labels."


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
        and labelled rows that were drawn by prediction must come from `target`.
    groups
        In the place of `other`: the names of two of the target's groups. The value is then the difference of
        their values in `estimate_groups`, with the same `method`.
    sampling, method, threshold, bands, confidence_level, rng, replicates, scope
        As in `estimate`.

    Returns
    -------
    Difference
        With `value`, `low`, `high`, `standard_error`, `raw`, `verdict`, `groups`, `assumption` and `warnings`.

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
    }
    if np.ndim(getattr(validation, "tp", 0)):
        raise InputError("A difference takes one confusion matrix, not arrays.")
    if other is not None:
        return _of_targets(validation, target, other, method, options, generator(rng))
    study = gather(validation, target, by_group=True, **options)
    at = _positions(study, groups)
    fit = fit_study(method, study, generator(rng))
    first, second = plain(group_names(study.target)[at])
    result = _difference(fit, at, raw_value(study)[at], study, study.diagnostics)
    return replace(result, groups=(first, second))


def _difference(
    fit: Fit, at: list[int], raw: Any, study: Study, of_data: tuple[Diagnostic, ...]
) -> Difference:
    limits, diagnostics = fit.joint.difference(*at), (*fit.diagnostics, *of_data)
    value, low, high = map(float, limits.interval)
    reach = study.bounds[1] - study.bounds[0]
    return Difference(
        value=value,
        low=max(low, -reach),
        high=min(high, reach),
        raw=float(raw[0] - raw[1]),
        method=fit.method,
        warnings=sentences(diagnostics),
        assumption=fit.assumption,
        sampling=study.sampling,
        confidence_level=study.confidence_level,
        standard_error=float(limits.standard_error),
        scope=study.scope,
        bounds=study.bounds if study.outcome == "rating" else None,
        _diagnostics=diagnostics,
    )


def _positions(study: Study, groups: Sequence[Hashable] | None) -> list[int]:
    if (
        isinstance(groups, str)
        or not isinstance(groups, Sequence)
        or len(groups) != 2
        or groups[0] == groups[1]
    ):
        raise InputError(f"groups must name two different groups, not {groups!r}.")
    names = group_names(study.target)
    at = positions(names, pd.Index(list(groups), dtype=object)).tolist()
    if -1 in at:
        raise InputError(
            f"The target has no group {str(groups[at.index(-1)])!r}. It has {words.listed(plain(names))}."
        )
    if not study.totals[at].all():
        raise InputError("One of the two groups has no rows.")
    return list(at)


def _of_targets(
    validation: Validation,
    target: Target | None,
    other: Target,
    method: str,
    options: dict[str, Any],
    rng: np.random.Generator,
) -> Difference:
    """The two targets become two groups of one study."""
    find_method(method)
    first = gather(validation, target, **options)
    if target is None:
        target = validation if isinstance(validation, Tally) else first.target
    own = first.design.from_target and _labels(other) > 0 and other != validation
    second = gather(other if own else validation, other, **options)  # type: ignore[arg-type]
    if np.ndim(first.totals) or np.ndim(second.totals):
        raise InputError("Each target must be one count, not arrays. For two of their entries, give groups.")
    of_data = first.diagnostics + tuple(each.about(target="other target") for each in second.diagnostics)
    if own:
        rows = _as_groups(target, other)
        labelled = rows if _labels(target) else _as_groups(validation, other)
        pair = gather(labelled, rows, by_group=True, **options)
        fit = fit_study("direct" if method == "auto" else method, pair, rng)
        if fit.method == "direct":
            fit = replace(fit, assumption=f"{first.design.assumption} {_OWN_LABELS}")
    else:
        fit = _with_shared_labels(first, second, (target, other), method, rng)
        of_data += found(first.design.from_target and not _labels(other), Code.OTHER_HAS_NO_LABELS)
        for name, side in (("target", target), ("other target", other)):
            unused = _labels(side) > 0 and side != validation
            of_data += found(
                unused, Code.UNUSED_LABELS, target=name, labels=words.rows(_labels(side), "label")
            )
    return _difference(fit, [0, 1], [raw_value(first), raw_value(second)], first, of_data)


def _with_shared_labels(
    first: Study, second: Study, targets: tuple[Any, Any], method: str, rng: np.random.Generator
) -> Fit:
    """Two targets, of which at most the first has labels, so that the error rates must serve for both."""
    design = first.design
    if first.outcome != "share" or first.scope == "rows" or method == "direct":
        raise InputError(
            "With ratings, classes, scope 'rows' or method 'direct', each of the two targets needs labels that "
            "were drawn from it."
        )
    counts = Counts(
        **{name: [getattr(e.counts, name) for e in (first, second)] for name in ("flagged", "total")}
    )
    if method != "auto":
        first.require_plain(f"Method {method!r}", "use method 'auto'.")
        rows: Target = _as_groups(*targets) if first.scores and second.scores else counts
        if design.reweights:
            raise InputError(
                f"Method {method!r} cannot compare two targets with sampling {first.sampling!r}."
            )
        return fit_study(method, replace(first, target=rows, by_group=True), rng)
    if not design.reweights and all(getattr(side, "among", None) for side in targets):
        several = with_all_classes(replace(first, target=_as_groups(*targets), by_group=True))
        if several:
            return inverted_classes(several[0]).of(several[1])
    if beyond_plain(*targets):
        if design.reweights:
            raise InputError(
                f"Two targets with weights or clusters cannot share labels drawn with sampling {first.sampling!r}. "
                "Label rows of both, or put them in one table and give groups."
            )
        fit = by_error_rates(replace(first, target=_as_groups(*targets), by_group=True))
    else:
        fit = by_error_rates(first, counts)
    doubts = fit.diagnostics + pooling_diagnostics(first)
    if not (beyond_plain(first.validation, *targets) or first.unseen_share.any()):
        if not design.from_target:
            doubts += checks.mixture_diagnostics(first)
        carried = replace(for_error_rates(first), target=second.target)
        doubts += tuple(each.about(target="other target") for each in checks.mixture_diagnostics(carried))
    assumption = f"{_SAME_RATES} {_FROM_THE_FIRST}" if design.reweights else _SAME_RATES
    return replace(fit, assumption=assumption, diagnostics=doubts)


def _labels(side: object) -> float:
    return side.labels if isinstance(side, Tally) else 0.0


def _as_group(at: int, rows: Tally) -> Tally:
    return rows.with_cells(group=np.full_like(rows.group, at), groups=_PAIR)


def _as_groups(first: Any, second: Any) -> Tally:
    """Both sides in one tally, each as a group. Clusters of the same name are then paired."""
    one, other = (
        as_tally(side).within(getattr(side, "among", None)).changed(partial(_as_group, at))
        for at, side in enumerate((first, second))
    )
    try:
        return one + other
    except InputError as error:
        raise InputError(f"The two targets must have the same roles. {error}") from None
