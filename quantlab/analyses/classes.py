"""The corrected shares of several classes at once."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from quantlab.analyses.groups import group_names, warned
from quantlab.arrays import FloatArray, checked_number, generator, ratio
from quantlab.counts import Tally
from quantlab.counts.classes import class_matrix, in_order, of_sizes
from quantlab.designs import Sampling
from quantlab.diagnostics import Diagnostic, sentences
from quantlab.engine.classes import fit_classes
from quantlab.engine.classes.fit import class_names, sides_of
from quantlab.engine.representative import label_weights
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.study import Scope, Study, Target, Validation

Sizes = Mapping[Hashable, float]
MOST_CLASSES = 200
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
    confidence_level, scope
        As in `estimate`. Each class's interval holds by itself.
    rng
        Taken as in `estimate`. None of these methods draws random numbers.

    Returns
    -------
    pandas.DataFrame
        Columns class, raw, value, low and high, after a column group with `by`. Its `.attrs` hold the method,
        its assumption and any warnings; each warning is also issued as a `UserWarning`.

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
    if by not in (None, "group"):
        raise InputError(f"by must be 'group' or None, not {by!r}.")
    generator(rng)
    if getattr(validation, "classes", None) is None:
        raise InputError(
            "estimate_classes needs labelled rows that keep their classes: give classes to tally, or "
            "classes='all' to read_predictions. For a yes/no label or a rating, use estimate."
        )
    options = {"confidence_level": confidence_level, "scope": scope, "by_group": by is not None}
    return warned(class_table(method, class_study(validation, target, sampling=sampling, **options), size))


def class_study(validation: Validation, target: Target | Sizes | None, **options: Any) -> Study:
    """`gather`, for a target that may list its classes in another order, or give only their sizes."""
    classes = getattr(validation, "classes", None)
    if classes is None:
        return gather(validation, target, **options)  # type: ignore[arg-type]
    if len(classes) > MOST_CLASSES:
        raise InputError(f"There are {len(classes):,} classes, and the limit is {MOST_CLASSES}. Merge some.")
    if options.get("threshold") is not None or options.get("bands") is not None:
        raise InputError(
            "With several classes a row's verdict is its likeliest class, so no threshold or bands apply."
        )
    if isinstance(target, Mapping | pd.Series):
        if options.get("scope") == "rows":
            raise InputError(
                "The classes' sizes hold no rows, and are taken as exact already. Leave scope out."
            )
        target = of_sizes(dict(target))
    if target is not None and getattr(target, "classes", None) is None:
        raise InputError(
            f"The labelled rows have {len(classes)} classes, so the target needs the predicted class of each "
            "row, or the size of each predicted class."
        )
    return gather(validation, in_order(target, classes) if isinstance(target, Tally) else None, **options)


def class_table(method: str, study: Study, size: float | None = None) -> pd.DataFrame:
    """`estimate_classes` from a checked study, with the warnings in `.attrs` only."""
    names, (_, target) = class_names(study), sides_of(study)
    groups = study.totals.size
    if groups * len(names) > MOST_SHARES:
        raise InputError(
            f"{groups:,} groups of {len(names)} classes are more than the limit of {MOST_SHARES:,} shares. Use "
            "larger groups."
        )
    fit = fit_classes(method, study)
    cell = target.group * study.by_group * len(names) + target.level
    predicted = np.bincount(cell, target.mass, groups * len(names)).reshape(groups, -1)
    mass = predicted.sum(1, keepdims=True)
    numbers = {"raw": ratio(predicted, mass), **fit.interval._asdict()}
    if size is not None:
        each = checked_number("size", size, high=np.finfo(np.float64).max) * (mass / mass.sum())
        amounts = zip(("amount", "amount_low", "amount_high"), fit.interval, strict=True)
        numbers |= {name: each * share for name, share in amounts}
    table = pd.DataFrame(
        {"class": np.tile(names, groups)} | {name: np.ravel(x) for name, x in numbers.items()}
    )
    if study.by_group:
        table.insert(0, "group", group_names(target).repeat(len(names)))
    return described(table, study, fit.method, fit.assumption, fit.diagnostics)


def described(
    table: pd.DataFrame, study: Study, method: str, assumption: str, diagnostics: tuple[Diagnostic, ...]
) -> pd.DataFrame:
    """`table`, with the question that it answers in its `.attrs`."""
    table.attrs = {
        "method": method,
        "assumption": assumption,
        "warnings": sentences((*diagnostics, *study.diagnostics)),
        "sampling": study.sampling,
        "confidence_level": study.confidence_level,
        "scope": study.scope,
    }
    return table


def leaks(study: Study) -> tuple[FloatArray, FloatArray]:
    """The labelled rows by true class (down) and predicted class; and the same as shares of the whole target.

    The shares follow the corrected share of each true class, so they show where the raw count goes astray.
    """
    labelled, _ = sides_of(study)
    weighted = class_matrix(labelled, labelled.count * label_weights(study))
    rates = ratio(weighted, weighted.sum(1, keepdims=True), empty=0.0)
    return class_matrix(labelled, labelled.count), rates * fit_classes("auto", study).interval.value[:, None]
