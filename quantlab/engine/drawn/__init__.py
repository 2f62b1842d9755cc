"""The first estimating equation: the labelled rows were drawn from the target, under any design.

Each group is worked out from its own labels.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.drawn import working_model
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.sample import Outputs, TwoPhaseSample, sample_of
from quantlab.engine.indexing import totals
from quantlab.results.influences import Influences, stacked
from quantlab.results.joint import Fit
from quantlab.study import Study

METHOD = "direct"


def drawn_share(study: Study, counted: int | None = None) -> Fit:
    """The mean label in each group. With classes, the share of the one at `counted`, or of each in turn."""
    each = estimators(study)
    sample, fits = each[0].sample, [estimator.influences() for estimator in each]
    said = sample_diagnostics(sample, study)
    if study.outcome != "classes":
        return Fit(fits[0], METHOD, assumption_of(study), said)
    # The classes' shares sum to one, except where one fell below 0 and was moved up to it.
    whole = sum(fit.values for fit in fits)
    joint = stacked([replace(fit, values=ratio(fit.values, whole)) for fit in fits])
    if counted is not None:
        joint = joint.combined(
            sparse.eye_array(sample.domains, len(joint.values), k=counted * sample.domains)
        )
    unseen = ~np.isin(np.arange(len(study.classes)), sample.labels.value)
    said += found(unseen.any(), Code.CLASS_NOT_SEEN, classes=words.listed(study.classes[unseen], most=10))
    return Fit(joint, METHOD, assumption_of(study), said)


def drawn_mean(study: Study) -> Influences:
    """The mean label or rating in each group."""
    return estimators(study)[0].influences()


def estimators(study: Study) -> list[DifferenceEstimator]:
    """Of the mean label or rating; or with classes, of the mean of "the label is this class" for each."""
    outputs, model = _working_model(study)
    sample = sample_of(study, outputs)
    labels = [sample.labels.value]
    if study.outcome == "classes":
        labels = [(sample.labels.value == at) * 1.0 for at in range(len(study.classes))]
    return [
        DifferenceEstimator(sample, label, model(sample, label), study.bounds, study.confidence_level)
        for label in labels
    ]


def _working_model(
    study: Study,
) -> tuple[Outputs, Callable[[TwoPhaseSample, FloatArray], working_model.Fitted]]:
    """What it goes by, and the function that fits it. Where every row has a label, scores and judges add nothing."""
    is_census, are_ratings = study.labels_known and study.target.has_label.all(), study.outcome == "rating"
    if study.uses_judges and not is_census:
        return "judges", partial(working_model.by_judges, are_ratings=are_ratings)
    if are_ratings:
        return "scores", working_model.by_line
    if study.uses_scores and not is_census:
        return "scores", working_model.by_scores
    return "verdicts", working_model.by_verdict


def assumption_of(study: Study) -> str:
    said = study.design.assumption
    if study.outcome == "classes" and study.design.uses_bands:
        said = "Within each predicted class, the labelled rows are a random sample of the rows being counted."
    return said + (
        " Each group or target is corrected from its own labels."
        if study.by_group and study.arrays is None
        else ""
    )


def sample_diagnostics(sample: TwoPhaseSample, study: Study) -> tuple[Diagnostic, ...]:
    """What the labelled rows cannot stand for."""
    units, profiles = sample.labelled_units, sample.profiles
    said: list[Diagnostic] = []
    alone = (units > 0) & (units < 1.5) & (not sample.is_finite)
    if study.by_group and study.arrays is None:
        for lacking, code in ((units == 0, Code.GROUP_WITHOUT_LABELS), (alone, Code.ONE_UNIT)):
            said += found(lacking.any(), code, groups=words.listed(study.groups[lacking]))
        unused = study.labels - sample.labels.count.sum()
        said += found(unused > 1e-9 * study.labels, Code.LABELS_OUTSIDE, rows=words.rows(unused))
    else:
        said += found(units == 0, Code.NO_LABELS) + found(alone, Code.ONE_UNIT, groups="the target")
    unrepresented = profiles.weight * (
        sample.unrepresented & profiles.has_output & (units > 0)[profiles.domain]
    )
    if unrepresented.any():
        strata = sample.strata[totals(profiles.stratum, unrepresented, len(sample.strata)) > 0]
        share = unrepresented.sum() / profiles.weight.sum()
        said.append(
            Diagnostic(Code.UNLABELLED_STRATUM, {"rows_share": share, "strata": words.listed(strata)})
        )
    return tuple(said)
