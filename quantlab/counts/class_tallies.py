"""Tallies that keep several classes: their matrix, their order, and a target that is only its classes' sizes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray, checked
from quantlab.counts.cells import added
from quantlab.counts.frames import tally
from quantlab.counts.matrix import ENDLESS
from quantlab.counts.recoding import place_of, with_classes
from quantlab.counts.spec import NO_OUTPUT
from quantlab.counts.tallies import Tally
from quantlab.errors import InputError


def class_matrix(rows: Tally, amounts: FloatArray) -> FloatArray:
    """`amounts`, one for each cell of labelled `rows`, added up by true class (down) and predicted class."""
    size, known = len(rows.classes or ()), rows.has_label & (rows.level != NO_OUTPUT)
    return added((rows.label * size + rows.level)[known], amounts[known], size**2).reshape(size, size)


def of_sizes(sizes: Mapping[Any, float]) -> Tally:
    """A target that is known only by how much of it each predicted class takes. The sizes are exact."""
    amounts = np.array([checked(f"The size of {str(name)!r}", size) for name, size in sizes.items()])
    if amounts.ndim != 1 or not amounts.any():
        raise InputError("Give one size for each predicted class, of which at least one is above 0.")
    names = list(sizes)
    # A tally has two classes or more, and a map may show only one.
    others = [f"not {names[0]}"] if len(names) == 1 else []
    return tally(
        flagged=pd.Series(names, dtype=object),
        count=as_exact(amounts),
        classes=[*names, *others],
    )


def as_exact(amounts: FloatArray) -> FloatArray:
    """Numbers of rows in the same proportions, and so large that the proportions have no noise."""
    return np.asarray(amounts / amounts.sum() * ENDLESS)


def is_whole(total: float) -> bool:
    """Whether sizes with this sum are shares or percentages, to within their rounding."""
    return any(abs(total / whole - 1) < 0.015 for whole in (1, 100))


def is_exact(total: float) -> bool:
    """Whether a target of so many rows was made by `as_exact`, so that the number means nothing to people."""
    return math.isclose(total, ENDLESS)


def in_order(target: Tally, classes: tuple[str, ...]) -> Tally:
    """`target` with the labelled rows' `classes`, in their order. As in the readers, letter case is no difference."""
    if target.classes is None or target.classes == classes:
        return target
    at = np.array([place_of(name, classes) for name in target.classes])
    used = np.isin(np.arange(len(at)), [target.level, target.label]) | (target.class_scores is not None)
    if (foreign := used & (at < 0)).any():
        raise InputError(
            f"The target has the class {words.listed(np.array(target.classes)[foreign])}, which the labelled rows "
            f"lack: their classes are {words.listed(classes, most=10)}. Spell the classes alike on both sides, "
            "or label some rows of that class."
        )
    return with_classes(target, classes)
