"""Class shares from labels that were drawn from the target: each is the mean of "the label is this class"."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import ratio
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine import checks
from quantlab.engine.classes.fit import ClassFit, class_names, naming, sides_of
from quantlab.engine.direct import METHOD, sample_diagnostics
from quantlab.engine.direct.means import mean_fit
from quantlab.engine.direct.predictions import by_verdict
from quantlab.engine.direct.sample import Sample, sample_of
from quantlab.intervals import difference_interval, share_interval
from quantlab.study import Study


def drawn_classes(study: Study) -> ClassFit:
    """Every predicted class keeps its own weight, so no two of them are ever pooled."""
    sample, fits = sample_of(study), []
    for position in range(len(class_names(study))):
        label = (sample.label == position) * 1.0
        fits.append(mean_fit(sample, label, by_verdict(sample, label), (0, 1), study.confidence_level))
    # The means sum to one, except where one fell below 0 and was moved up to it.
    whole = sum(fit.values for fit in fits)
    fits = [replace(fit, values=ratio(fit.values, whole)) for fit in fits]
    return ClassFit(
        fits if study.by_group else [fit.only for fit in fits],
        METHOD,
        assumption_of(study) + (" That holds within each group." if study.by_group else ""),
        drawn_diagnostics(sample, study),
    )


def assumption_of(study: Study) -> str:
    if study.outcome == "classes" and study.design.uses_bands:
        return "Within each predicted class, the labelled rows are a random sample of the rows being counted."
    return study.design.assumption


def drawn_diagnostics(sample: Sample, study: Study) -> tuple[Diagnostic, ...]:
    """Those of any sample; and with classes, the ones that no label shows and a draw that is not random."""
    said = sample_diagnostics(sample, study)
    if study.outcome != "classes":
        return said
    labelled, _ = sides_of(study)
    unseen = np.bincount(labelled.label, minlength=len(class_names(study))) == 0
    return said + naming(study, unseen, Code.CLASS_NOT_SEEN) + _randomness_diagnostics(study)


def _randomness_diagnostics(study: Study) -> tuple[Diagnostic, ...]:
    """Whether some class is predicted much more or less often among the labelled rows than in the target."""
    sides, names = sides_of(study), class_names(study)
    if not study.design.mirrors_target:
        return ()
    level = 1 - (1 - checks.CONTRADICTION_LEVEL) / len(names)
    shares = []
    for rows in sides:
        # Clusters may be alike throughout, so each counts as one row.
        size = rows.total if rows.clusters is None else min(len(rows.clusters), rows.total)
        predicted = np.bincount(rows.level, rows.count, len(names)) / rows.total
        shares.append(share_interval(predicted * size, size, level))
    gap = difference_interval(*shares)
    excess = np.maximum(gap.low, -gap.high)
    at = int(excess.argmax())
    return found(
        excess[at] > 0,
        Code.CLASSES_NOT_RANDOM,
        name=repr(names[at]),
        sample_share=shares[0].value[at],
        whole_share=shares[1].value[at],
    )
