"""The error rates α and β as the labels measure them, under any design."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.engine.carried import inverted
from quantlab.engine.carried.by_true_class import by_verdicts, labelled_side
from quantlab.engine.carried.inversion import Inversion
from quantlab.study import Study

_FLAGGED = np.array([[0.0, 1.0]])
_MOST_MEASURED = 30


def rates_and_sizes(inversion: Inversion) -> tuple[FloatArray, FloatArray]:
    """α and β; and how many independent labels of equal weight would measure each as well."""
    found = [(inversion.in_classes(_FLAGGED, mix=np.eye(2)[[label]]), label) for label in (1, 0)]
    return (
        np.clip([moments.mean[0, label] for moments, label in found], 0, 1),  # Sums may round past 1.
        np.array([moments.size[0, label] for moments, label in found]),
    )


def sizes_by_threshold(study: Study, thresholds: FloatArray) -> FloatArray:
    """Those sizes for α (first row) and β at each of the rising thresholds.

    They change slowly within a score band. So they are measured at some thresholds and at the bands' edges, and
    one in between gets the smaller of its neighbours' sizes.
    """
    inversion, rows = inverted(study, by_verdicts(study)), study.validation.labelled
    if (
        rows.weight is None
        and not study.design.reweights
        and (inversion.labelled.unit is None or not inversion.unmatched)
    ):
        return np.outer(inversion.labels[0, ::-1], np.ones(len(thresholds)))
    steps = np.linspace(0, len(thresholds) - 1, _MOST_MEASURED).round().astype(np.int64)
    edges = np.searchsorted(thresholds, study.bands or ()).clip(max=len(thresholds) - 1)
    measured, every = np.union1d(steps, edges), np.arange(len(thresholds))
    sides = (labelled_side(study, np.eye(2)[1 * rows.is_flagged(cut)]) for cut in thresholds[measured])
    sizes = np.column_stack([rates_and_sizes(replace(inversion, labelled=side))[1] for side in sides])
    before, after = np.searchsorted(measured, every, "right") - 1, np.searchsorted(measured, every)
    return np.asarray(np.minimum(sizes[:, before], sizes[:, after]).clip(1))  # One cluster counts as one row.
