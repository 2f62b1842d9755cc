"""The classifier's precision, recall, specificity, F1 and accuracy, as they are in the target."""

import numpy as np

from quantlab.engine.accuracy.carried import carried_metrics
from quantlab.engine.accuracy.drawn import drawn_metrics
from quantlab.engine.accuracy.metrics import Metrics
from quantlab.study import Study


def fit_metrics(study: Study, against_rest: int | None = None) -> Metrics:
    """With `against_rest`, the accuracy is that of telling the class at this position from all the others."""
    size = len(getattr(study.validation, "classes", None) or (0, 1))
    kind = np.arange(size) if against_rest is None else np.arange(size) == against_rest
    return (drawn_metrics if study.design.from_target else carried_metrics)(study, kind[:, None] == kind)
