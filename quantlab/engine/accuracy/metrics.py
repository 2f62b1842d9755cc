"""The metrics, each as a ratio of sums of one class's true and false positives and negatives."""

from dataclasses import dataclass

import numpy as np

from quantlab.diagnostics import Diagnostic
from quantlab.intervals import Interval

METRICS = ("precision", "recall", "specificity", "f1")
TOP = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [2, 0, 0, 0]])
"""A row for each metric: how often tp, fp, fn and tn count in its numerator."""
BOTTOM = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [2, 1, 1, 0]])


@dataclass(frozen=True)
class Metrics:
    """A classifier's metrics with their limits."""

    of_classes: Interval
    """A row for each class, and a column for each of `METRICS`. A yes/no label has the rows no and yes."""
    accuracy: Interval
    method: str
    assumption: str
    diagnostics: tuple[Diagnostic, ...]
