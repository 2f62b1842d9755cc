"""The first estimating equation: the labelled rows were drawn from the target, under any design.

Each group is worked out from its own labels.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from quantlab import words
from quantlab.arrays import ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.drawn import working_model
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.sample import Sample, sample_of
from quantlab.engine.indexing import totals
from quantlab.results.influences import Influences, stacked
from quantlab.results.joint import Fit
from quantlab.study import Study

METHOD = "direct"


def drawn_share(study: Study, counted: int | None = None) -> Fit:
    """The mean label in each group. With classes, the share of the one at `counted`, or of each in turn."""
    sample = _sample(study)
    said = sample_diagnostics(sample, study)
    if study.outcome != "classes":
        return Fit(_mean_label(sample, study), METHOD, assumption_of(study), said)
    joint = _class_shares(sample, study)
    if counted is not None:
        joint = joint.combined(
            sparse.eye_array(sample.domains, len(joint.values), k=counted * sample.domains)
        )
    unseen = ~np.isin(np.arange(len(study.classes)), sample.labels.value)
    said += found(unseen.any(), Code.CLASS_NOT_SEEN, classes=words.listed(study.classes[unseen], most=10))
    return Fit(joint, METHOD, assumption_of(study), said)


def drawn_mean(study: Study) -> Influences:
    """The mean label or rating in each group."""
    return _mean_label(_sample(study), study)


def _by_scores(study: Study) -> bool:
    """Where every row has a label, the scores add nothing."""
    return study.uses_scores and not (study.labels_known and study.target.has_label.all())


def _sample(study: Study) -> Sample:
    return sample_of(study, by_scores=_by_scores(study))


def _mean_label(sample: Sample, study: Study) -> Influences:
    label = sample.labels.value
    if study.outcome == "rating":
        fitted = working_model.by_line(sample, label)
    elif _by_scores(study):
        fitted = working_model.by_scores(sample, label)
    else:
        fitted = working_model.by_verdict(sample, label)
    return DifferenceEstimator(sample, label, fitted, study.bounds, study.confidence_level).influences()


def _class_shares(sample: Sample, study: Study) -> Influences:
    """Each is the mean of "the label is this class". No two predicted classes are ever pooled."""
    fits = []
    for position in range(len(study.classes)):
        label = (sample.labels.value == position) * 1.0
        fitted = working_model.by_verdict(sample, label)
        fits.append(DifferenceEstimator(sample, label, fitted, (0, 1), study.confidence_level).influences())
    # The means sum to one, except where one fell below 0 and was moved up to it.
    whole = sum(fit.values for fit in fits)
    return stacked([replace(fit, values=ratio(fit.values, whole)) for fit in fits])


def assumption_of(study: Study) -> str:
    said = study.design.assumption
    if study.outcome == "classes" and study.design.uses_bands:
        said = "Within each predicted class, the labelled rows are a random sample of the rows being counted."
    return said + (
        " Each group or target is corrected from its own labels."
        if study.by_group and study.arrays is None
        else ""
    )


def sample_diagnostics(sample: Sample, study: Study) -> tuple[Diagnostic, ...]:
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
