"""How good the classifier is on the rows being counted."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.classes import is_by_group
from quantlab.arrays import generator
from quantlab.designs import Sampling
from quantlab.diagnostics import NOTE_SHARE, Code, Diagnostic, found
from quantlab.engine.auto import metrics_fit
from quantlab.engine.metrics import METRICS
from quantlab.errors import InputError
from quantlab.gathering import Sizes, gather
from quantlab.results.joint import Fit
from quantlab.results.result_tables import fitted_columns, table_by_group, warned
from quantlab.study import Scope, Study, Target, Validation

MOST_METRICS = 200_000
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
    by: Literal["group"] | None = None,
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
    by
        `"group"` gives the metrics within each of the target's groups, from that group's own labels.
    threshold
        With scores, rows above it count as flagged. It is 0.5 unless given.
    sampling, bands, confidence_level, scope
        As in `estimate`.
    rng
        Taken as in `estimate`. No random numbers are drawn.

    Returns
    -------
    pandas.DataFrame
        Columns class, metric, value, low, high and standard_error. Each class has the metrics precision, recall,
        specificity and f1; a yes/no label has the one class "positive". The last row is accuracy, which has no
        class. Groups, `.attrs` and warnings are as in `estimate_classes`.

    Examples
    --------
    Half of these labelled rows are flagged, against 5% of the target, so most misses went unlabelled.

    >>> from quantlab import ConfusionMatrix, Counts
    >>> labelled, counted = ConfusionMatrix(tp=90, fp=10, fn=5, tn=95), Counts(flagged=500, total=10_000)
    >>> evaluate(labelled, counted, sampling="by-prediction").set_index("metric")["value"].round(2).to_dict()
    {'precision': 0.9, 'recall': 0.49, 'specificity': 0.99, 'f1': 0.63, 'accuracy': 0.95}
    """
    generator(rng)
    study = gather(
        validation,
        target,
        sampling=sampling,
        threshold=threshold,
        bands=bands,
        confidence_level=confidence_level,
        by_group=is_by_group(by),
        scope=scope,
    )
    return warned(metric_table(study))


def metric_table(study: Study) -> pd.DataFrame:
    """`evaluate` from a checked study, with the warnings in `.attrs` only."""
    if study.outcome == "rating":
        raise InputError(
            "Precision and recall need classes, and these rows have ratings. Use estimate for their mean."
        )
    if study.arrays is not None:
        raise InputError(
            "evaluate takes one matrix and one count, not arrays. For an answer each, give by='group'."
        )
    classes = study.classes if study.outcome == "classes" else study.classes[1:]
    names: dict[str, list[object]] = {
        "class": [*np.repeat(classes, len(METRICS)), None],
        "metric": [*METRICS * len(classes), "accuracy"],
    }
    if len(names["metric"]) * study.totals.size > MOST_METRICS:
        raise InputError(f"That would be more than the limit of {MOST_METRICS:,} metrics. Use larger groups.")
    fit = metrics_fit(study)
    fit = fit.noting(*_undefined(fit, study, classes), *without_output(study))
    return table_by_group(study, names, fitted_columns(fit), kind="metrics", fit=fit)


def _undefined(fit: Fit, study: Study, classes: np.ndarray) -> tuple[Diagnostic, ...]:
    """The classes with no precision or no recall in some group that has an accuracy."""
    missing = np.isnan(fit.interval.value).reshape(-1, study.totals.size)
    no_precision, no_recall = (missing[at : -1 : len(METRICS)] & ~missing[-1] for at in (0, 1))
    lacking = {Code.NO_PRECISION: no_precision.any(1), Code.NO_RECALL: (no_recall & ~no_precision).any(1)}
    return sum(
        (
            found(each.any(), code, classes=words.listed(classes[each], most=10))
            for code, each in lacking.items()
        ),
        (),
    )


def without_output(study: Study) -> tuple[Diagnostic, ...]:
    """That the metrics are those of the rows with an output, if some have none."""
    silent = study.target.total - study.target.with_output.total
    if not silent:
        return ()
    share = silent / study.target.total
    return (
        Diagnostic(
            Code.ONLY_WITH_OUTPUT,
            {"rows": words.rows(silent), "rows_share": share},
            is_note=share < NOTE_SHARE,
        ),
    )


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """The table of `evaluate` as people read it, with the map makers' names and no class where there is one."""
    shown = table.assign(metric=table["metric"].map(TITLES)).fillna({"class": "(all)"})
    return shown if table["class"].nunique() > 1 else shown.drop(columns="class")
