"""From a pilot or a guess to the outlook that a plan rests on."""

from dataclasses import replace
from typing import Any

import numpy as np

from quantlab import words
from quantlab.analyses.rollups.whole import entity_tally
from quantlab.analyses.share import run_method
from quantlab.arrays import checked_number, generator
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather
from quantlab.planning.outlook import Outlook, from_matrix, from_rates, from_scores, target_cells
from quantlab.results.share import Estimate
from quantlab.study import Study, Target, scored
from quantlab.theory import corrected_share, flagged_share

SMALL_PILOT = 10
"""With fewer rows than this in a class, the plan says that it is rough."""
WORSE = 0.1
"""A somewhat worse classifier misses this much more of the rarer class, and takes as many rows for it in error."""
ORDINARY = (0.85, 0.1)
"""The rates to assume while the labels hold only one class."""


def as_entities(side: Any) -> Any:
    """Grouped rows as one row for each entity. Two counts or a matrix are taken to be of entities already."""
    if isinstance(side, Counts) and np.ndim(side.total):
        return Counts(
            flagged=np.dot(side.entities, side.flagged > 0), total=np.dot(side.entities, side.total > 0)
        )
    if not isinstance(side, Tally):
        return side
    if side.groups is None:
        raise InputError("To label whole entities, name the column that holds them with group.")
    return replace(entity_tally(side).pooled, left_out=side.left_out)


def guessed_target(tpr: float, fpr: float, prevalence: float | None, n: int | None) -> Counts:
    """The count to expect from guessed rates."""
    if prevalence is None or n is None:
        raise InputError("With guessed rates, give the target, or both prevalence and n.")
    total = round(checked_number("n", n, low=1))
    return Counts(flagged=flagged_share(tpr, fpr, prevalence) * total, total=total)


def guessed_evidence(
    tpr: float, fpr: float, target: Target, threshold: float | None, confidence_level: float
) -> Study:
    """Guessed rates in the place of labelled rows. They hold at the threshold, or without one at 0.5."""
    if threshold is None and isinstance(target, Tally) and not target.has_probabilities:
        raise AmbiguousInput("At which threshold does the classifier have the guessed rates?", "threshold")
    matrix = ConfusionMatrix.from_rates(tpr=tpr, fpr=fpr, positives=1, negatives=1)
    cut = 0.5 if threshold is None and scored(target) else threshold
    return gather(matrix, target, sampling="separate", threshold=cut, confidence_level=confidence_level)


def from_guess(evidence: Study, prevalence: float | None) -> tuple[Outlook, tuple[str, ...]]:
    """The outlook if the guessed rates are exact, with any doubts about them."""
    tpr, fpr, raw = evidence.matrix.tpr, evidence.matrix.fpr, evidence.counts.share
    warnings: tuple[str, ...] = ()
    if prevalence is None:
        prevalence = float(corrected_share(tpr, fpr, raw))
        if not 0 < prevalence < 1:
            prevalence = _raw_share(evidence)
            warnings = (
                f"The guessed rates do not fit the target: {words.percent(raw)} of it is flagged, which is "
                f"not between {words.percent(fpr)} and {words.percent(tpr)}. The plan assumes a true share "
                f"of {words.percent(prevalence)}. Change the guess for a better plan.",
            )
    return from_rates(target_cells(evidence.target), tpr, fpr, prevalence, evidence.cut), warnings


def somewhat_worse(evidence: Study, prevalence: float) -> tuple[float, float, Outlook]:
    """Lower rates than those guessed that flag as many rows, and their outlook."""
    tpr, fpr = evidence.matrix.tpr, evidence.matrix.fpr
    moved = min(WORSE * min(prevalence, 1 - prevalence), abs(tpr - fpr) * prevalence * (1 - prevalence))
    moved = np.copysign(moved, tpr - fpr)
    tpr, fpr = float(tpr - moved / prevalence), float(fpr + moved / (1 - prevalence))
    return tpr, fpr, from_rates(target_cells(evidence.target), tpr, fpr, prevalence, evidence.cut)


def from_pilot(
    evidence: Study, prevalence: float | None, guess: tuple[float, float] | None = None
) -> tuple[Outlook, tuple[str, ...]]:
    """The outlook that labelled rows suggest, with any doubts about it. `guess` serves while a class is absent."""
    matrix = evidence.matrix
    rarer, kind = min((matrix.positives, "positive"), (matrix.negatives, "negative"))
    if not rarer and guess is None:
        raise InputError(
            f"Nothing in the pilot is truly {kind}, so it cannot show how well the classifier parts the "
            "classes. Label more, or plan from guessed rates."
        )
    warnings = []
    if rarer < SMALL_PILOT:
        found = f"only {words.rows(rarer, f'true {kind}')}" if rarer else f"no true {kind}"
        warnings.append(
            f"The {'labels so far have' if guess else 'pilot has'} {found}, so the plan is rough."
        )
    if prevalence is None:
        pilot = run_method("auto", evidence, generator(None))
        warnings += [f"From the pilot: {text}" for text in pilot.warnings if text not in evidence.left_out]
        prevalence = share_to_plan_for(pilot) or _raw_share(evidence)
    cells = target_cells(evidence.target)
    if guess and not rarer:
        return from_rates(cells, *guess, prevalence, evidence.cut), tuple(warnings)
    if evidence.scores is None:
        return from_matrix(cells, matrix, prevalence, evidence.cut), tuple(warnings)
    return from_scores(cells, evidence.scores[0].pooled, prevalence), tuple(warnings)


def share_to_plan_for(found: Estimate) -> float | None:
    """The estimate, kept off its ends: 0% is no reason to expect no positives. None if there is no estimate."""
    room = (found.high - found.low) / 4
    return None if np.isnan(found.value) else min(max(found.value, room), 1 - room)


def _raw_share(evidence: Study) -> float:
    """The prevalence to assume for want of a better one."""
    return float((evidence.counts.flagged + 0.5) / (evidence.counts.total + 1))
