"""How good the classifier is on the rows being counted."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.classes import Sizes, class_study, described
from quantlab.analyses.groups import warned
from quantlab.arrays import generator
from quantlab.designs import Sampling
from quantlab.diagnostics import Code, found
from quantlab.engine.accuracy import fit_metrics
from quantlab.engine.accuracy.metrics import METRICS
from quantlab.engine.classes.one_of_several import pooling_diagnostics, with_all_classes
from quantlab.errors import InputError
from quantlab.study import Scope, Study, Target, Validation, scored

TITLES = {
    "precision": "Precision (user's accuracy)",
    "recall": "Recall (producer's accuracy)",
    "specificity": "Specificity",
    "f1": "F1",
    "accuracy": "Overall accuracy",
}


def evaluate(
    validation: Validation,
    target: Target | Sizes | None = None,
    *,
    sampling: Sampling,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    scope: Scope = "population",
    rng: int | np.random.Generator | None = None,
) -> pd.DataFrame:
    """The classifier's precision, recall, specificity, F1 and accuracy in the target, with intervals.

    The labelled rows' own figures are those of the target only if they are a random sample of it. Here each
    is weighted as the sampling demands. Map makers call precision user's accuracy, and recall producer's
    accuracy.

    Parameters
    ----------
    validation
        The labelled rows: a `ConfusionMatrix`, or a `Tally` with a yes/no label or with `classes`.
    target
        The rows being counted, as in `estimate` or `estimate_classes`. Left out, it is the validation's own.
    threshold
        With scores, rows above it count as flagged. It is 0.5 unless given.
    sampling, bands, confidence_level, scope
        As in `estimate`.
    rng
        Taken as in `estimate`. No random numbers are drawn.

    Returns
    -------
    pandas.DataFrame
        Columns class, metric, value, low and high. Each class has the metrics precision, recall, specificity
        and f1; a yes/no label has the one class "positive". The last row is accuracy, which has no class.
        `.attrs` and warnings are as in `estimate_classes`.

    Examples
    --------
    Half of these labelled rows are flagged, against 5% of the target, so most misses went unlabelled.

    >>> from quantlab import ConfusionMatrix, Counts
    >>> labelled, counted = ConfusionMatrix(tp=90, fp=10, fn=5, tn=95), Counts(flagged=500, total=10_000)
    >>> evaluate(labelled, counted, sampling="by-prediction").set_index("metric")["value"].round(2).to_dict()
    {'precision': 0.9, 'recall': 0.49, 'specificity': 0.99, 'f1': 0.63, 'accuracy': 0.95}
    """
    generator(rng)
    options = {"threshold": threshold, "bands": bands, "confidence_level": confidence_level, "scope": scope}
    return warned(metric_table(class_study(validation, target, sampling=sampling, **options)))


def metric_table(study: Study) -> pd.DataFrame:
    """`evaluate` from a checked study, with the warnings in `.attrs` only."""
    if study.outcome == "rating":
        raise InputError(
            "Precision and recall need classes, and these rows have ratings. Use estimate for their mean."
        )
    if np.ndim(study.validation.total) or np.ndim(study.target.total):
        raise InputError("evaluate takes one matrix and one count, not arrays.")
    whole, position = with_all_classes(study) or (study, 1)
    fit = fit_metrics(whole, against_rest=None if whole is study else position)
    names = np.array(getattr(study.validation, "classes", None) or ["positive"], dtype=object)
    of_classes = np.array(fit.of_classes)[:, slice(None) if study.outcome == "classes" else [position]]
    numbers = np.column_stack([of_classes.reshape(3, -1), fit.accuracy])
    table = pd.DataFrame(
        {
            "class": pd.Series([*np.repeat(names, len(METRICS)), None], dtype=object),
            "metric": [*METRICS * len(names), "accuracy"],
            **dict(zip(("value", "low", "high"), numbers, strict=True)),
        }
    )
    doubts = fit.diagnostics + (pooling_diagnostics(study) if whole is study else ())
    if study.design.from_target:
        no_precision, no_recall = np.isnan(of_classes[0, :, :2]).T
        for code, lacking in ((Code.NO_PRECISION, no_precision), (Code.NO_RECALL, no_recall & ~no_precision)):
            doubts += found(lacking.any(), code, classes=words.listed(names[lacking], most=10))
    table = described(table, study, fit.method, fit.assumption, doubts)
    has_cut = study.outcome == "share" and (scored(study.validation) or scored(study.target))
    table.attrs["threshold"] = study.cut if has_cut else None
    return table


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """The table of `evaluate` as people read it, with the map makers' names and no class where there is one."""
    shown = table.assign(metric=table["metric"].map(TITLES)).fillna({"class": "(all)"})
    return shown if table["class"].nunique() > 1 else shown.drop(columns="class")
