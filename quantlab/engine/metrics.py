"""The classifier's metrics. Each is a share, good / (good + bad), of one class's true and false verdicts.

A fit of metrics has the values of `METRICS` for each class that is asked for, and then the accuracy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quantlab.arrays import FloatArray

RATIOS = {
    "precision": ("tp", "fp"),
    "recall": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "f1": ("tp", "errors"),
}
METRICS = tuple(RATIOS)


class Asked(NamedTuple):
    classes: Sequence[int]
    """The positions of the classes that get metrics."""
    right: NDArray[np.bool_]
    """Which verdicts (across) count toward the accuracy for each true class (down)."""


def cells_of(true: FloatArray, flagged: FloatArray) -> dict[str, FloatArray]:
    """How much a row counts in each cell, from how far it is of the class and whether it is given the class.

    "errors" is the mean of the two kinds, so that F1 is a share like the others.
    """
    cells = {
        "tp": true * flagged,
        "fp": (1 - true) * flagged,
        "fn": true * (1 - flagged),
        "tn": (1 - true) * (1 - flagged),
    }
    return cells | {"errors": (cells["fp"] + cells["fn"]) / 2}
