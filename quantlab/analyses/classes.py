"""The corrected shares of several classes at once."""

from typing import Literal

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, checked_number, generator, ratio
from quantlab.counts import Tally
from quantlab.counts.class_tallies import class_matrix
from quantlab.designs import Sampling
from quantlab.engine.representative import domains_of, label_weights
from quantlab.errors import InputError
from quantlab.gathering import Sizes, gather
from quantlab.methods.registry import fit_study
from quantlab.results.result_tables import fitted_columns, table_by_group, warned
from quantlab.study import Scope, Study

MOST_SHARES = 200_000


def estimate_classes(
    validation: Tally,
    target: Tally | Sizes | None = None,
    *,
    sampling: Sampling,
    by: Literal["group"] | None = None,
    method: Literal["auto", "direct", "em"] = "auto",
    size: float | None = None,
    confidence_level: float = 0.95,
    scope: Scope = "population",
    rng: int | np.random.Generator | None = None,
    drift: float | None = None,
) -> pd.DataFrame:
    """The true share of each class, corrected for the classifier's errors. The shares sum to one.

    Parameters
    ----------
    validation
        The labelled rows: a tally with `classes`. `read_predictions(..., classes="all")` makes one from a file
        of rows or from a matrix.
    target
        The rows being counted: a tally with the same classes. Or `{class: size}`, with how much of the target
        is predicted as each class, in any unit; such sizes are taken as exact. Left out, it is the
        validation's own rows.
    sampling
        How the labelled rows were chosen, as in `estimate`. `"by-prediction"` means by predicted class.
    by
        `"group"` gives the shares within each of the target's groups.
    method
        `"auto"` suits the sampling. `"direct"` insists on labels drawn from the target, and from each group.
        `"em"` is expectation-maximisation, which needs a probability for each class.
    size
        The whole target in your own unit, such as hectares. It adds the columns amount, amount_low and
        amount_high. Groups divide it by their rows, or by their weights.
    confidence_level, scope, drift
        As in `estimate`. Each class's interval holds by itself.
    rng
        Taken as in `estimate`. None of these methods draws random numbers.

    Returns
    -------
    pandas.DataFrame
        Columns class, raw, value, low, high and standard_error; with `by`, also group and labels. Its `.attrs`
        hold the method, its assumption and any warnings; each warning is also issued as a `UserWarning`.

    Examples
    --------
    >>> from quantlab import read_predictions
    >>> matrix = "predicted/true,burnt,grass,wood\\nburnt,60,30,10\\ngrass,1,92,7\\nwood,0,3,97"
    >>> labelled = read_predictions(matrix, classes="all", truth="columns")
    >>> mapped = {"burnt": 1, "grass": 30, "wood": 69}
    >>> estimate_classes(labelled, mapped, sampling="by-prediction", size=5000)[["class", "value", "amount"]]
       class   value  amount
    0  burnt  0.0090    45.0
    1  grass  0.2997  1498.5
    2   wood  0.6913  3456.5
    """
    generator(rng)
    if not isinstance(validation, Tally) or validation.classes is None:
        raise InputError(
            "estimate_classes needs labelled rows that keep their classes: give classes to tally, or "
            "classes='all' to read_predictions. For a yes/no label or a rating, use estimate."
        )
    study = gather(
        validation,
        target,
        sampling=sampling,
        confidence_level=confidence_level,
        by_group=is_by_group(by),
        scope=scope,
        drift=drift,
    )
    return warned(class_table(method, study, size))


def is_by_group(by: object) -> bool:
    if by not in (None, "group"):
        raise InputError(f"by must be 'group' or None, not {by!r}.")
    return by is not None


def class_table(method: str, study: Study, size: float | None = None) -> pd.DataFrame:
    """`estimate_classes` from a checked study, with the warnings in `.attrs` only."""
    names, groups = study.classes, study.totals.size
    if groups * len(names) > MOST_SHARES:
        raise InputError(
            f"{groups:,} groups of {len(names)} classes are more than the limit of {MOST_SHARES:,} shares. Use "
            "larger groups."
        )
    fit, judged = fit_study(method, study, generator(None)), study.with_output
    cell = judged.target.level * groups + domains_of(judged, judged.target)
    predicted = np.bincount(cell, judged.target.mass, len(names) * groups).reshape(-1, groups)
    columns = {"raw": ratio(predicted, predicted.sum(0)), **fitted_columns(fit)}
    if size is not None:
        mass = np.ravel(study.add_up(study.target.mass))
        each = checked_number("size", size, high=np.finfo(np.float64).max) * np.tile(
            mass / mass.sum(), len(names)
        )
        amounts = zip(("amount", "amount_low", "amount_high"), fit.interval, strict=True)
        columns |= {name: each * share for name, share in amounts}
    return table_by_group(study, {"class": list(names)}, columns, kind="classes", fit=fit)


def leaks(study: Study) -> tuple[FloatArray, FloatArray]:
    """The labelled rows by true class (down) and predicted class; and the same as shares of the whole target.

    The shares follow the corrected share of each true class, so they show where the raw count goes astray.
    """
    judged, shares = study.with_output, fit_study("auto", study, generator(None)).interval.value
    labelled = judged.validation.labelled
    weighted = class_matrix(labelled, labelled.count * label_weights(judged))
    rates = ratio(weighted, weighted.sum(1, keepdims=True), empty=0.0)
    return class_matrix(labelled, labelled.count), rates * shares[:, None]
