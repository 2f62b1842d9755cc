"""The second estimating equation: only what the classifier makes of each true class carries over to the target."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray, Numbers
from quantlab.counts import NO_OUTPUT
from quantlab.designs.separate import Separate
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.carried.by_true_class import Sides, by_scores, by_verdicts, has_own_labels, sides_of
from quantlab.engine.carried.fieller import ClassShare, covariance_of
from quantlab.engine.carried.inversion import Inversion
from quantlab.engine.carried.misfit import SLIGHT_DRIFT, misfit, rate_diagnostics
from quantlab.engine.carried.no_output import with_silent_rows
from quantlab.engine.carried.probabilities import by_probabilities, has_probabilities
from quantlab.engine.clusters import unmatched_part
from quantlab.engine.representative import unlabelled_share
from quantlab.results.joint import Correlated, Fit, Joint, joined
from quantlab.study import Study

ASSUMPTIONS = {
    "error-rates": Separate.assumption,
    "score-weights": "Positives score in the target as they do in the labelled rows, and so do negatives.",
    "inverted-matrix": "The classifier treats each true class in the target as it does in the labelled rows.",
}
ASSUMPTIONS["inverted-probabilities"] = ASSUMPTIONS["inverted-matrix"]
_SHARPNESS = 30
"""How fast a blend of two outputs goes over to the one with the narrower interval: nearly all the way at a tenth."""


def carried_share(study: Study, drift: Numbers = 0.0, counted: int | None = None) -> Fit:
    """The share in each group: of a yes/no label, of the class at position `counted`, or of each class in turn."""
    judged = study.with_output
    method, sides = _outputs(judged)
    inversion = inverted(judged, sides)
    drift = np.broadcast_to(np.asarray(drift, dtype=np.float64), inversion.target.parts)
    needed, of_misfit = misfit(judged, inversion, drift)
    drift = np.where(needed > SLIGHT_DRIFT, drift, np.maximum(drift, needed))

    if study.outcome == "share":
        counted = 1
    positions = range(inversion.classes) if counted is None else [counted]
    shares = [ClassShare(inversion, at, drift) for at in positions]
    joints = [_of_all_rows(study, each) for each in shares]
    joint = joints[0]
    if counted is None:
        joint = Correlated(joined([each.limits for each in joints]), partial(covariance_of, shares))

    unknown = unlabelled_share(judged) > 0
    said = found(unknown, Code.RATES_UNKNOWN) or rate_diagnostics(judged, inversion) + of_misfit
    typical = float(np.median(drift[drift > 0])) if drift.any() else 0.0
    fit = Fit(joint, method, _assumption(study, method, typical), said, typical)
    return fit.withheld(unknown | (needed > SLIGHT_DRIFT))


def share_from(study: Study, sides: Sides) -> ClassShare:
    """The share of positives from any outputs, with no drift."""
    return ClassShare(inverted(study, sides), 1, np.zeros(sides[1].parts))


def least_drift(study: Study) -> FloatArray:
    """For each group, the drift without which the rates surely do not fit it, or 0."""
    judged = study.with_output
    inversion = inverted(judged, by_verdicts(judged))
    return misfit(judged, inversion, np.zeros(inversion.target.parts)).drift


def doubts_about_rates(study: Study) -> tuple[Diagnostic, ...]:
    """What speaks against the rates at the cut, for a method that answers all the same if it can."""
    inversion = inverted(study, by_verdicts(study))
    return rate_diagnostics(study, inversion) + found(
        least_drift(study) > SLIGHT_DRIFT, Code.RATES_DO_NOT_FIT
    )


def _outputs(study: Study) -> tuple[str, Sides]:
    """The method's name and the outputs: scores or probabilities where they serve, and otherwise verdicts."""
    if study.outcome == "classes":
        usable = has_probabilities(study) and len(np.unique(study.validation.labelled.label)) == len(
            study.classes
        )
        if usable and study.target.mass.any():
            return "inverted-probabilities", by_probabilities(study)
        return "inverted-matrix", by_verdicts(study)
    if study.uses_scores and (sides := by_scores(study)):
        return "score-weights", _blended(study, sides, by_verdicts(study))
    return "error-rates", by_verdicts(study)


def _blended(study: Study, one: Sides, other: Sides) -> Sides:
    """A mean of two outputs that leans to the better one. Picking it outright would make the answer jump."""
    widths = [share_from(study, sides).limits.interval.width.mean() for sides in (one, other)]
    part = expit(_SHARPNESS * np.log(widths[1] / widths[0]))
    return sides_of(
        study, *(part * a.values + (1 - part) * b.values for a, b in zip(one, other, strict=True))
    )


def inverted(study: Study, sides: Sides) -> Inversion:
    """Named clusters of labelled rows count in full, and their groups as far as the target does not match them."""
    inversion = Inversion(*sides, study.confidence_level)
    labelled = inversion.labelled
    if labelled.unit is None or study.validation.cluster is not None:
        return inversion
    if not labelled.unit.any():  # One group shows nothing of how groups differ. That is left to drift.
        return replace(inversion, unmatched=0.0)
    return replace(
        inversion, unmatched=unmatched_part(study, inversion.mix[0, labelled.part] * labelled.share)
    )


def _of_all_rows(study: Study, share: ClassShare) -> Joint:
    if (study.target.level != NO_OUTPUT).all():
        return share
    return with_silent_rows(study, share)


def _assumption(study: Study, method: str, drift: float) -> str:
    said = [ASSUMPTIONS[method]]
    if has_own_labels(study) and study.arrays is None:
        said.append("Each group goes by its own labelled rows.")
    if drift:
        said.append(f"The interval allows its error rates to stray from those by a drift of {drift:.2g}.")
    if study.validation.exact:
        said.append("The rates are taken as exact.")
    if study.outcome == "share" and study.validation.pools_classes:
        said.append("The other classes are mixed in the target as in the labelled rows.")
    return " ".join(said)
