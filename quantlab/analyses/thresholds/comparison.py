"""The chosen point beside the ones that the user might stay at."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.thresholds.labelled_curve import Offer
from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.counts import Counts, Tally
from quantlab.designs import find_design
from quantlab.intervals import share_interval
from quantlab.study import Target, scored
from quantlab.theory import corrected_share

BEST, TODAY, F1 = "Recommended", "Today's", "Best F1"


def rivals(point: OperatingPoint, today: float | None) -> pd.DataFrame:
    """The sweep's rows for the chosen point, today's and best F1, by name. A lone matrix is today's point."""
    sweep = point.sweep
    rows = {BEST: sweep["best"].idxmax()}
    if point.threshold is None:
        rows[TODAY] = sweep["shift"].abs().idxmin()
    elif today is not None:
        rows[TODAY] = (sweep["threshold"] - today).abs().idxmin()
    rows[F1] = rows[BEST] if point.objective == "f1" else sweep["f1"].idxmax()
    return (
        sweep.loc[list(rows.values())].set_axis(list(rows)).assign(rmse=lambda table: np.sqrt(table["mse"]))
    )


def guess_against_labels(point: OperatingPoint, labels: Offer, sampling: str | None) -> str:
    """A sentence if the labels' own share, with its 95% interval, lies outside the guessed range. Else nothing."""
    rows = next(iter(labels.values())) if isinstance(labels, Mapping) else labels
    size, share = (rows.labels, rows.true_share) if isinstance(rows, Tally) else (rows.total, rows.prevalence)
    seen = share_interval(share * size, size, 0.95)
    low, high = point.prevalence
    from_elsewhere = sampling is not None and not find_design(sampling).from_target
    if from_elsewhere or not (seen.low > high or seen.high < low):
        return ""
    guess = words.percent(low) if low == high else f"{words.percent(low)} to {words.percent(high)}"
    return (
        f"The labels disagree with the guess of {guess}: {words.percent(share)} of them are positive. If they are "
        "typical of the rows to count, move the guess, since the best threshold depends on it."
    )


def likely_range(validation: Offer, target: Target | None) -> tuple[float, float]:
    """A range of prevalence to start from: a quarter either side of the target's share, or else the labels'."""
    cut = 0.5
    validation = validation.with_output if isinstance(validation, Tally) else validation
    if (
        isinstance(validation, Tally)
        and validation.has_scores
        and len(cuts := validation.labelled.thresholds)
    ):
        sweep = validation.matrix(cuts)
        cut = cuts[np.argmax(np.nan_to_num(sweep.tpr - sweep.fpr))]
    if bool(scored(validation)) != bool(scored(target)) or isinstance(validation, Mapping):
        target = None  # Nothing says that the two were counted at one threshold.
    matrix = next(iter(validation.values())) if isinstance(validation, Mapping) else validation
    matrix = matrix.matrix(cut) if isinstance(matrix, Tally) else matrix
    guess = matrix.prevalence
    counts = target.counts(cut) if isinstance(target, Tally) else target
    if isinstance(counts, Counts) and matrix.tpr > matrix.fpr and np.sum(counts.total):
        guess = float(corrected_share(matrix.tpr, matrix.fpr, counts.pooled.share)) or guess
    guess = float(np.nan_to_num(guess, nan=0.5))
    ends = np.clip(guess + np.array([-0.25, 0.25]) * min(guess, 1 - guess), 1e-4, 0.99)
    low, high = (round(end, 2) if end > 0.01 else float(f"{end:.1g}") for end in ends.tolist())
    return low, high
