"""One corrected share, or mean rating, for all the target's rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from quantlab.arrays import Numbers, checked_number, generator, ratio
from quantlab.counts import NO_OUTPUT
from quantlab.designs import Sampling
from quantlab.gathering import gather
from quantlab.methods.registry import MethodName, fit_study
from quantlab.results.value_types import Estimate, as_estimate
from quantlab.study import REPLICATES, Scope, Study, Target, Validation


def estimate(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    method: MethodName = "auto",
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
    replicates: int = REPLICATES,
    scope: Scope = "population",
    size: float | None = None,
    drift: float | None = None,
) -> Estimate:
    """The true share of positives, or the true mean rating, corrected for the classifier's errors.

    Parameters
    ----------
    validation
        The labelled rows: a `ConfusionMatrix`, or a `Tally` in which some rows have labels.
    target
        The rows being counted: `Counts` or a `Tally`. Left out, it is the validation's own rows.
    sampling
        How the labelled rows were chosen: `"separate"` (from other data, or balanced by true class),
        `"random"` (from the rows being counted), or from those rows `"by-prediction"` (by verdict or by the
        score cuts in `bands`), `"by-stratum"` or `"by-probability"` (by the column with that role).
    method
        `"auto"` picks the method that suits the data. docs/methods.md lists the others.
    threshold
        Rows with a score above it count as flagged. Left out, the scores themselves are used.
    bands
        The score cuts by which the labelled rows were drawn.
    confidence_level
        How often the interval should hold the truth.
    rng, replicates
        The seed and the number of draws, for methods that resample.
    scope
        `"population"` asks about what the target's rows are a sample of, and `"rows"` about exactly those
        rows, whose labels then count as known.
    size
        The whole target in your own unit, such as hectares. It adds `amount`, `amount_low` and `amount_high`.
    drift
        How far the error rates may stray from those measured, as the standard deviation of a shift in their log
        odds. Left out, it is 0 for a whole target, and what real data shows for groups or a second target that
        have no labels of their own.

    Returns
    -------
    Estimate
        With `value`, `low`, `high`, `standard_error`, `raw`, `method`, `assumption` and `warnings`.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts
    >>> matrix = ConfusionMatrix(tp=103, fp=2, fn=19, tn=399)
    >>> result = estimate(matrix, Counts(flagged=50, total=3330), sampling="separate")
    >>> round(result.value, 4), result.low, round(result.high, 3)
    (0.0119, 0.0, 0.02)
    """
    study = gather(
        validation,
        target,
        sampling=sampling,
        threshold=threshold,
        bands=bands,
        confidence_level=confidence_level,
        replicates=replicates,
        scope=scope,
        drift=drift,
    )
    result = run_method(method, study, generator(rng))
    if size is None:
        return result
    size = checked_number("size", size, high=np.finfo(np.float64).max)
    return replace(
        result, amount=size * result.value, amount_low=size * result.low, amount_high=size * result.high
    )


def run_method(method: str, study: Study, rng: np.random.Generator) -> Estimate:
    """One method's estimate from a checked study; of arrays, if `study.by_group`."""
    if study.outcome == "classes":
        study.validation.require_yes_or_no("One share")
    return as_estimate(fit_study(method, study, rng), study, raw_value(study))


def raw_value(study: Study) -> Numbers:
    """What the classifier alone says: the weighted share flagged, or with ratings its mean output."""
    rows = study.target
    output = rows.score if study.outcome == "rating" else rows.is_flagged(study.cut)
    weight = rows.mass * (rows.level != NO_OUTPUT) * rows.has_classifier
    return ratio(study.add_up(weight * output), study.add_up(weight)).reshape(study.arrays or study.shape)
