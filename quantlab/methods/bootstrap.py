"""What the paper's bootstraps share: replicates turned into an interval, and checks on the design."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.representative import unlabelled_share
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Limits
from quantlab.study import Study

MAX_DRAWS = 500_000_000
"""The most replicates in one call, over all groups that differ."""
_BLOCK = 250_000


def bootstrap(
    draw: Callable[..., FloatArray], study: Study, *parameters: ArrayLike
) -> tuple[Limits, tuple[Diagnostic, ...]]:
    """The mean and the middle part of the replicates, for each entry of the broadcast `parameters`.

    `draw(*parameters)` gets arrays of shape (entries, replicates) and returns one replicate for each place.
    Equal entries are drawn once, and a block at a time, so memory stays bounded. An entry with a NaN
    parameter has no estimate: NaN and [0, 1].
    """
    table = np.stack(np.broadcast_arrays(*parameters), axis=-1).astype(np.float64)
    usable = ~np.isnan(table).any(axis=-1)
    cases, case = np.unique(table[usable], axis=0, return_inverse=True)
    replicates, tail = study.replicates, (1 - study.confidence_level) / 2
    if len(cases) * replicates > MAX_DRAWS:
        raise InputError(
            f"{replicates:,} replicates for each of {len(cases):,} different groups is more than the limit "
            f"of {MAX_DRAWS:,} in all. Ask for at most {MAX_DRAWS // len(cases):,} replicates."
        )
    drawn = np.empty((4, len(cases)))
    step = max(1, _BLOCK // replicates)
    for start in range(0, len(cases), step):
        block = cases[start : start + step].T[..., None]
        draws = np.sort(draw(*np.broadcast_to(block, (*block.shape[:2], replicates))), axis=-1)
        ends = np.quantile(draws, [tail, 1 - tail], axis=-1)
        drawn[:, start : start + step] = draws.mean(axis=-1), *ends, draws.std(axis=-1)
    answer = np.full((*usable.shape, 4), [np.nan, 0.0, 1.0, np.nan])
    answer[usable] = np.clip(drawn.T[case.ravel()], 0, 1)
    value, low, high, error = np.moveaxis(answer, -1, 0)
    limits = Limits(Interval(value, np.fmin(low, value), np.fmax(high, value)), error)
    return limits, found(high - low < 1e-12, Code.NO_WIDTH, value_share=low)


def whole_rows(total: ArrayLike) -> FloatArray:
    """How many rows a replicate draws. NaN where there are none to draw from."""
    return np.where(np.greater(total, 0), np.maximum(np.rint(total), 1), np.nan)


def resampled_share(rows: FloatArray, share: FloatArray, rng: np.random.Generator) -> FloatArray:
    """The share of hits among `rows` draws, each a hit with probability `share`."""
    return rng.binomial(rows.astype(np.int64), np.clip(share, 0, 1)) / rows


def ignored_bands(study: Study) -> tuple[Diagnostic, ...]:
    """The part of the target that reweighted labels cannot stand for."""
    unlabelled = unlabelled_share(study)
    return found(unlabelled > 0, Code.BAND_IGNORED, rows_share=unlabelled)


def ignored_noise(what: str, study: Study) -> tuple[Diagnostic, ...]:
    """What an interval leaves out when it resamples the target alone."""
    labels = words.rows(float(np.min(study.matrix.total)), "labelled row")
    return found(not study.validation.exact, Code.LABEL_NOISE_IGNORED, what=what, labels=labels)
