"""From a pilot or a guess to the labels that a plan expects."""

from dataclasses import replace

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import NO_OUTPUT, Tally
from quantlab.errors import AmbiguousInput, InputError
from quantlab.planning.expected import Expected, by_level
from quantlab.planning.log_odds import from_rates, from_scores, rates_at
from quantlab.planning.request import PILOT_OR_GUESS, PlanRequest
from quantlab.study import Study
from quantlab.theory import corrected_share

SMALL_PILOT = 10
"""With fewer rows than this in a class, the plan says that it is rough."""
WORSE = 0.1
"""A somewhat worse classifier misses this much more of the rarer class, and takes as many rows for it in error."""
ORDINARY = (0.85, 0.1)
"""The rates to assume while the labels hold only one class."""
PRIOR_ROWS = 3
"""What an assumption is worth, in labelled rows."""
ACCURACY = 0.8
RATING_SPREAD = 0.2
"""The assumed standard deviation of a rating around the judge's, and that of the judge's, as parts of the scale."""


def expected_labels(request: PlanRequest) -> Expected:
    """What the request's pilot or guess says of the target's labels."""
    cells, pilot = by_level(request.target), request.pilot
    labelled = pilot.validation.labelled if pilot else None
    if cells.outcome == "classes":
        return _classes(cells, labelled, ACCURACY if request.tpr is None else request.tpr)
    if cells.outcome == "rating":
        return _ratings(cells, labelled)
    if (cells.level == NO_OUTPUT).all():
        raise InputError("No row of the target has a score or verdict. Draw a sheet at random instead.")
    return _from_pilot(cells, pilot, request) if pilot else _from_guess(cells, request)


def somewhat_worse(request: PlanRequest, expected: Expected) -> tuple[float, float, Expected]:
    """Lower rates than the guessed ones that flag as many rows, and the labels to expect from them."""
    assert request.tpr is not None and request.fpr is not None
    tpr, fpr, p, cells = request.tpr, request.fpr, expected.prevalence, expected.cells
    moved = np.copysign(min(WORSE * min(p, 1 - p), abs(tpr - fpr) * p * (1 - p)), tpr - fpr)
    tpr, fpr = float(tpr - moved / p), float(fpr + moved / (1 - p))
    return tpr, fpr, _shares(cells, from_rates(cells.with_output, tpr, fpr, p, request.cut), p)


def _shares(cells: Tally, chance: FloatArray, without_output: float) -> Expected:
    """From the `chance` at each level that has an output."""
    every = np.full(len(cells.level), without_output)
    every[cells.level != NO_OUTPUT] = chance
    return Expected(cells, np.column_stack([1 - every, every]))


def _raw_share(cells: Tally, threshold: float) -> float:
    """The flagged share, kept off 0 and 1."""
    share = np.average(cells.is_flagged(threshold), weights=cells.mass)
    return float((share * cells.total + 0.5) / (cells.total + 1))


def _from_guess(cells: Tally, request: PlanRequest) -> Expected:
    tpr, fpr, scored, cut = request.tpr, request.fpr, cells.with_output, request.cut
    if tpr is None or fpr is None:
        raise InputError(PILOT_OR_GUESS)
    if request.design["threshold"] is None and not cells.has_probabilities:
        raise AmbiguousInput("At which threshold does the classifier have the guessed rates?", "threshold")
    flagged = np.average(scored.is_flagged(cut), weights=scored.mass)
    prevalence = request.prevalence or float(corrected_share(tpr, fpr, flagged))
    if 0 < prevalence < 1:
        return _shares(cells, from_rates(scored, tpr, fpr, prevalence, cut), prevalence)
    prevalence = _raw_share(scored, cut)
    chance = from_rates(scored, tpr, fpr, prevalence, cut)
    instead = " and ".join(map(words.percent, rates_at(scored, chance, cut)))
    warning = (
        f"The guessed rates do not fit the target: {words.percent(flagged)} of it is flagged, which is not between "
        f"{words.percent(fpr)} and {words.percent(tpr)}. The plan is for a true share of {words.percent(prevalence)}, "
        f"with true and false positive rates of {instead}. Change the guess for a better plan."
    )
    return replace(_shares(cells, chance, prevalence), warnings=(warning,))


def _from_pilot(cells: Tally, pilot: Study, request: PlanRequest) -> Expected:
    matrix, scored, warnings = pilot.matrix, cells.with_output, []
    rarer, kind = min((matrix.positives, "positive"), (matrix.negatives, "negative"))
    if not rarer and not request.so_far:
        raise InputError(
            f"Nothing in the pilot is truly {kind}, so it cannot show how well the classifier parts the "
            "classes. Label more, or plan from guessed rates."
        )
    if rarer < SMALL_PILOT:
        found = f"only {words.rows(rarer, f'true {kind}')}" if rarer else f"no true {kind}"
        have = "labels so far have" if request.so_far else "pilot has"
        warnings.append(f"The {have} {found}, so the plan is rough. Plan again after the next round.")
    prevalence = request.prevalence
    if prevalence is None:
        assert request.pilot_fit is not None
        value, low, high = (np.asarray(each).item() for each in request.pilot_fit.interval)
        # An estimate of 0% is no reason to expect no positives.
        prevalence = float(np.clip(value, (high - low) / 4, 1 - (high - low) / 4))
        if request.contradiction:
            prevalence = _raw_share(scored, pilot.cut)
            warnings += [f"The plan goes by the flagged share. {reason}" for reason in request.contradiction]
    labelled = pilot.validation.labelled
    if not rarer:
        tpr, fpr = ORDINARY if request.tpr is None or request.fpr is None else (request.tpr, request.fpr)
        chance = from_rates(scored, tpr, fpr, prevalence, pilot.cut)
    elif labelled.has_scores and scored.has_scores:
        chance = from_scores(scored, labelled.with_output, prevalence)
    else:  # Half a row is added to each cell: a pilot with no miss does not show that there are none.
        tpr, fpr = (matrix.tp + 0.5) / (matrix.positives + 1), (matrix.fp + 0.5) / (matrix.negatives + 1)
        chance = from_rates(scored, tpr, fpr, prevalence, pilot.cut)
    silent = labelled.count * (labelled.level == NO_OUTPUT)
    without_output = (silent @ labelled.label + PRIOR_ROWS * prevalence) / (silent.sum() + PRIOR_ROWS)
    return replace(_shares(cells, chance, without_output), warnings=tuple(warnings))


def _classes(cells: Tally, labelled: Tally | None, accuracy: float) -> Expected:
    """The true classes seen in each predicted class, and a few rows on which the classifier has this accuracy."""
    assert cells.classes is not None
    size, predicted = len(cells.classes), cells.with_output
    rows = np.bincount(predicted.level, predicted.count, size) + 1
    others = rows * (1 - np.eye(size))
    prior = accuracy * np.eye(size) + (1 - accuracy) * others / others.sum(1, keepdims=True)
    seen = PRIOR_ROWS * np.vstack([prior, rows / rows.sum()])  # NO_OUTPUT, being −1, is the last row.
    warnings: tuple[str, ...] = ()
    if labelled is None:
        warnings = (
            f"With no labels yet, the plan assumes that {words.percent(accuracy)} of the predictions are right.",
        )
    else:
        np.add.at(seen, (labelled.level, labelled.label), labelled.count)
    return Expected(cells, (seen / seen.sum(1, keepdims=True))[cells.level], warnings=warnings)


def _ratings(cells: Tally, labelled: Tally | None) -> Expected:
    """A straight line in the judge's rating, drawn toward an assumed one while the labels are few."""
    assert cells.bounds is not None
    low, high = cells.bounds
    rated, spread = cells.count * (cells.level != NO_OUTPUT), RATING_SPREAD * (high - low)
    centre = ratio(rated @ cells.score, rated.sum(), empty=0.0)
    deviation = np.sqrt(ratio(rated @ (cells.score - centre) ** 2, rated.sum(), empty=0.0))

    def standardised(side: Tally) -> FloatArray:
        return ratio((side.score - centre) * (side.level != NO_OUTPUT), deviation, empty=0.0)

    warnings: tuple[str, ...] = ()
    if labelled is None or labelled.rating is None:
        mean, variance = (low + high) / 2 + spread * standardised(cells), spread**2
        warnings = (
            f"With no labels yet, the plan assumes that a rating typically differs by {spread:.3g} from what the "
            "judge suggests.",
        )
    else:
        x, y, count = standardised(labelled), labelled.rating, labelled.count
        x_mean, y_mean = (np.average(each, weights=count) for each in (x, y))
        x, y = x - x_mean, y - y_mean
        slope = np.maximum(count @ (x * y) + PRIOR_ROWS * spread, 0) / (count @ x**2 + PRIOR_ROWS)
        variance = (count @ (y - slope * x) ** 2 + PRIOR_ROWS * spread**2) / (count.sum() + PRIOR_ROWS)
        mean = y_mean + slope * (standardised(cells) - x_mean)
    # Three ratings with the first five moments of a normal distribution (Gauss and Hermite's rule). They may lie
    # beyond the bounds, since moving them inside would take away variance that the labels have shown.
    ratings = np.clip(mean, low, high)[:, None] + np.sqrt(3 * variance) * np.array([-1, 0, 1])
    return Expected(cells, np.tile([1 / 6, 2 / 3, 1 / 6], (len(mean), 1)), ratings, warnings)
