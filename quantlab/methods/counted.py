"""Bootstraps of the flagged share: as it stands, and after Forman's (2008) adjustment."""

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.carried import doubts_about_rates
from quantlab.engine.representative import representative_matrix
from quantlab.methods.bootstrap import (
    bootstrap,
    ignored_bands,
    ignored_noise,
    resampled_share,
    whole_rows,
)
from quantlab.results.joint import Fit
from quantlab.study import Study
from quantlab.theory import corrected_share


def count(study: Study, rng: np.random.Generator) -> Fit:
    """Classify and count: each replicate resamples the verdicts."""
    counts = study.counts
    limits, doubts = bootstrap(
        lambda rows, q: resampled_share(rows, q, rng), study, whole_rows(counts.total), counts.share
    )
    return Fit(
        limits,
        method="count",
        assumption="The classifier makes no errors, or its errors cancel.",
        diagnostics=(
            Diagnostic(Code.NOT_CORRECTED),
            *doubts,
        ),
    )


def adjusted_count(study: Study, rng: np.random.Generator) -> Fit:
    """Each replicate resamples the verdicts and takes (q − β)/(α − β), kept within [0, 1]."""
    matrix, counts = representative_matrix(study), study.counts

    def draw(rows: FloatArray, q: FloatArray, tpr: FloatArray, fpr: FloatArray) -> FloatArray:
        return corrected_share(tpr, fpr, resampled_share(rows, q, rng))

    tpr = np.where(matrix.tpr > matrix.fpr, matrix.tpr, np.nan)
    limits, doubts = bootstrap(draw, study, whole_rows(counts.total), counts.share, tpr, matrix.fpr)
    return Fit(
        limits,
        method="adjusted-count",
        assumption="The classifier's true and false positive rates are the same in the rows being counted as "
        "in the labelled rows.",
        diagnostics=(
            *ignored_bands(study),
            *doubts_about_rates(study),
            *doubts,
            *ignored_noise("the true and false positive rates", study),
        ),
    )
