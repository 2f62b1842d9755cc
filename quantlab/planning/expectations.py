"""What each of the target's rows is expected to be labelled, for any kind of label."""

from dataclasses import dataclass

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.counts.tallies import NO_OUTPUT
from quantlab.planning.outlook import Outlook

PRIOR_ROWS = 3
"""What an assumption is worth, in labelled rows."""
ACCURACY = 0.8
RATING_SPREAD = 0.2
"""The assumed standard deviation of a rating around the judge's, and that of the judge's, as parts of the scale."""


@dataclass(frozen=True)
class Expected:
    """The mean and variance of a label in each cell of `rows`, scaled to run from 0 to 1. Each class has a row."""

    rows: Tally
    value: FloatArray
    variance: FloatArray
    assumed: tuple[str, ...] = ()
    """What was assumed for want of labels."""


def of_shares(rows: Tally, outlook: Outlook) -> Expected:
    chance = np.interp(rows.level, outlook.target.level, outlook.chance)[None]
    return Expected(rows, chance, chance * (1 - chance))


def of_classes(rows: Tally, labelled: Tally | None, accuracy: float | None) -> Expected:
    """The true classes seen in each predicted class, and a few rows on which the classifier has this accuracy."""
    assert rows.classes is not None
    size, right = len(rows.classes), ACCURACY if accuracy is None else accuracy
    others = (np.bincount(rows.level, rows.count, size) + 1)[:, None] * (1 - np.eye(size))
    seen = PRIOR_ROWS * (right * np.eye(size) + (1 - right) * others / others.sum(0))
    if labelled is not None:
        np.add.at(seen, (labelled.label, labelled.level), labelled.count)
    chance = (seen / seen.sum(0))[:, rows.level]
    assumed = (
        f"With no labels yet, the plan assumes that {words.percent(right)} of the predictions are right."
    )
    return Expected(rows, chance, chance * (1 - chance), () if labelled else (assumed,))


def of_ratings(rows: Tally, labelled: Tally | None) -> Expected:
    """A straight line in the judge's rating, drawn toward an assumed one while the labels are few."""
    assert rows.bounds is not None
    low, span = rows.bounds[0], rows.bounds[1] - rows.bounds[0]
    rated = rows.count * (rows.level != NO_OUTPUT)
    centre = ratio(rated @ rows.score, rated.sum(), empty=0.0)
    deviation = np.sqrt(ratio(rated @ (rows.score - centre) ** 2, rated.sum(), empty=0.0))

    def standard(side: Tally) -> FloatArray:
        return ratio((side.score - centre) * (side.level != NO_OUTPUT), deviation, empty=0.0)

    if labelled is None or labelled.rating is None:
        assumed = (
            "With no labels yet, the plan assumes that a rating typically differs by "
            f"{RATING_SPREAD * span:.3g} from what the judge suggests."
        )
        value = 0.5 + RATING_SPREAD * standard(rows)[None]
        return Expected(rows, value.clip(0, 1), np.full_like(value, RATING_SPREAD**2), (assumed,))
    x, y, count = standard(labelled), (labelled.rating - low) / span, labelled.count
    x_mean, y_mean = (np.average(each, weights=count) for each in (x, y))
    x, y = x - x_mean, y - y_mean
    slope = np.maximum(count @ (x * y) + PRIOR_ROWS * RATING_SPREAD, 0) / (count @ x**2 + PRIOR_ROWS)
    variance = (count @ (y - slope * x) ** 2 + PRIOR_ROWS * RATING_SPREAD**2) / (count.sum() + PRIOR_ROWS)
    value = y_mean + slope * (standard(rows)[None] - x_mean)
    return Expected(rows, value.clip(0, 1), np.full_like(value, variance))
