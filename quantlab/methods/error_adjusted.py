"""Daughton and Paul's error-adjusted bootstrap (their Algorithm 1) and its extended form.

A resampled row is flagged with probability q, and is then redrawn as positive with probability PPV if it is
flagged and 1 − NPV if not. So each is positive with probability q·PPV + (1 − q)(1 − NPV), independently of
the others, and a replicate is one binomial draw.
"""

import numpy as np

from quantlab.arrays import FloatArray, Numbers
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.contradictions import doubts_about_draw
from quantlab.engine.representative import representative, representative_matrix
from quantlab.methods.bootstrap import (
    bootstrap,
    ignored_bands,
    ignored_noise,
    resampled_share,
    whole_rows,
)
from quantlab.results.joint import Fit
from quantlab.study import Study

ASSUMPTION = (
    "The predictive values are the same in the rows being counted as in the labelled rows, which needs the "
    "same prevalence in both."
)
Beta = tuple[Numbers, Numbers]


def error_adjusted(study: Study, rng: np.random.Generator) -> Fit:
    """Algorithm 1: resample the rows, then redraw each label from the predictive value of its verdict."""
    counts = study.counts
    share = _positive_share(counts.share, *_predictive_values(study))
    limits, doubts = bootstrap(
        lambda rows, share: resampled_share(rows, share, rng), study, whole_rows(counts.total), share
    )
    return Fit(
        limits,
        method="error-adjusted",
        assumption=ASSUMPTION,
        diagnostics=(
            *_design_diagnostics(study),
            *doubts,
            *ignored_noise("the predictive values", study),
        ),
    )


def error_adjusted_extended(study: Study, rng: np.random.Generator) -> Fit:
    """Algorithm 1, with both predictive values drawn from a beta once in each replicate."""
    counts = study.counts
    ppv_beta, npv_beta, notes = _betas(study)

    def draw(rows: FloatArray, q: FloatArray, *shapes: FloatArray) -> FloatArray:
        ppv, npv = rng.beta(shapes[0], shapes[1]), rng.beta(shapes[2], shapes[3])
        return resampled_share(rows, _positive_share(q, ppv, npv), rng)

    limits, doubts = bootstrap(draw, study, whole_rows(counts.total), counts.share, *ppv_beta, *npv_beta)
    return Fit(
        limits,
        method="error-adjusted-extended",
        assumption=ASSUMPTION,
        diagnostics=(
            *_design_diagnostics(study),
            *doubts,
            *notes,
            Diagnostic(Code.DRIFT_IGNORED),
        ),
    )


def _positive_share(q: Numbers, ppv: Numbers, npv: Numbers) -> FloatArray:
    return np.asarray(q * ppv + (1 - q) * (1 - npv))


def _predictive_values(study: Study) -> tuple[FloatArray, FloatArray]:
    """PPV and NPV. One that no label measures is NaN, unless no target row needs it."""
    matrix, q = representative_matrix(study), study.counts.share
    return np.where(q == 0, 1.0, matrix.ppv), np.where(q == 1, 1.0, matrix.npv)


def _betas(study: Study) -> tuple[Beta, Beta, tuple[Diagnostic, ...]]:
    """The betas of PPV and NPV: fitted to the folds where that is possible, else Jeffreys' posteriors."""
    ppv, npv = _predictive_values(study)
    labelled, rows = study.matrix, representative(study)
    betas = [_jeffreys(ppv, labelled.flagged), _jeffreys(npv, labelled.total - labelled.flagged)]
    if rows.folds is None:
        return betas[0], betas[1], ()
    folds = rows.matrix(study.cut, by="fold")
    notes = []
    if (rows.labelled.fold < 0).any():
        notes.append(Diagnostic(Code.ROWS_WITHOUT_FOLD))
    for side, (name, verdict, values) in enumerate(
        (("PPV", "flagged", folds.ppv), ("NPV", "unflagged", folds.npv))
    ):
        values = values[folds.total > 0]
        known = values[~np.isnan(values)]
        if (fitted := fitted_beta(known)) is None:
            notes.append(Diagnostic(Code.NO_BETA, {"value": name}))
            continue
        betas[side] = fitted
        if len(known) < len(values):
            details = {"value": name, "used": str(len(known)), "folds": str(len(values)), "verdict": verdict}
            notes.append(Diagnostic(Code.SOME_FOLDS, details))
    return betas[0], betas[1], tuple(notes)


def fitted_beta(values: FloatArray) -> Beta | None:
    """The beta with the mean and sample variance of `values`, if there is one.

    >>> [round(shape, 6) for shape in fitted_beta(np.array([0.7, 0.8, 0.9]))]
    [12.0, 3.0]
    """
    if len(values) < 2 or np.ptp(values) < 1e-12:
        return None
    mean = float(values.mean())
    size = mean * (1 - mean) / float(values.var(ddof=1)) - 1
    return (mean * size, (1 - mean) * size) if size > 1e-9 else None


def _jeffreys(share: Numbers, labels: Numbers) -> Beta:
    return share * labels + 0.5, (1 - share) * labels + 0.5


def _design_diagnostics(study: Study) -> tuple[Diagnostic, ...]:
    matrix, design = representative_matrix(study), study.design
    ppv, npv = _predictive_values(study)
    return (
        *found(np.isnan(ppv), Code.NO_PPV),
        *found(np.isnan(npv), Code.NO_NPV),
        *found(not design.from_target, Code.VALUES_DO_NOT_CARRY, labelled_share=matrix.prevalence),
        *found(
            study.by_group and not study.unrelated and design.from_target,
            Code.GROUPS_PULLED,
            labelled_share=matrix.prevalence,
        ),
        *ignored_bands(study),
        *(doubts_about_draw(study) if design.mirrors_target else ()),
    )
