"""Which of the two estimating equations a study takes, and with how much drift."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import Numbers
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.carried import carried_share, least_drift
from quantlab.engine.clusters import drawn_together
from quantlab.engine.drawn import drawn_share
from quantlab.errors import InputError
from quantlab.results.joint import Fit
from quantlab.study import DRIFT, Study

DRIFT_BETWEEN_TWO = 0.7
"""Labels from one group or target stray from the usual rates themselves, so any other lies further from them than
`DRIFT`. benchmarks/drift.py measures how far on real data."""


def fit_equation(study: Study, counted: int | None = None) -> Fit:
    """A value for each group, with nothing borrowed. With classes, of the one at `counted` or of each in turn."""
    if study.design.from_target and _has_labels_of_its_own(study):
        return drawn_share(study, counted)
    if study.outcome == "rating" or study.scope == "rows":
        need = "A mean rating" if study.outcome == "rating" else "Scope 'rows'"
        raise InputError(
            f"{need} needs labels from each group or target. Label rows of each, and give them their group."
        )
    drift, code = _default_drift(study) if study.drift is None else (study.drift * _strays(study), None)
    if not study.by_group and study.design.from_target:
        study = _drawn_from_one_group(study)
    fit = carried_share(study, drift, counted)
    if code is None or np.isnan(fit.interval.value).all():
        return fit
    return fit.noting(Diagnostic(code, {"drift": f"{fit.drift:.2g}"}))


def fit_whole(study: Study) -> Fit:
    """The fit of all the target's rows together, with its one value as a number."""
    fit = fit_equation(replace(study, by_group=False, unrelated=False))
    return replace(fit, joint=fit.joint.limits.at(0))


def _has_labels_of_its_own(study: Study) -> bool:
    """Whether the labels are a sample of each part that gets an answer. One of the whole is none of a part."""
    if study.by_group:
        return study.grouped
    groups = study.validation.labelled.groups
    if groups is None or len(groups) > 1:
        return True
    return not drawn_together(study.changed(lambda rows: rows.without("cluster")))


def _drawn_from_one_group(study: Study) -> Study:
    target = study.target
    own = target.group == target.group_positions(study.validation.labelled.groups)[0]
    return replace(study, first_target=target.weighted(own)) if own.any() else study


def _is_second_target(study: Study) -> bool:
    return study.design.from_target and study.unrelated


def _strays(study: Study) -> Numbers:
    """Which groups can stray from the labelled rates: all but a target that the labels were drawn from."""
    return np.array([0.0, 1.0]) if _is_second_target(study) else 1.0


def _default_drift(study: Study) -> tuple[Numbers, Code | None]:
    """None for a whole target whose rates the user has said carry over. They have said so of nothing else."""
    if _is_second_target(study):
        return DRIFT_BETWEEN_TWO * _strays(study), Code.SECOND_TARGET_DRIFTS
    if study.by_group and not study.unrelated:
        return _drift_of_groups(study), Code.GROUPS_DRIFT
    if study.design.from_target:
        return DRIFT_BETWEEN_TWO, Code.ONE_LABELLED_GROUP
    return 0.0, None


def _drift_of_groups(study: Study) -> Numbers:
    """The default, or more where rates that fit the whole target do not fit its groups.

    Such groups show drift, and not a wrong design. Only one in twenty may lie beyond the 95% limits of the drift,
    so it is at least what nineteen in twenty need.
    """
    needed = least_drift(study)
    if needed.max() <= DRIFT or least_drift(replace(study, by_group=False)).max() > DRIFT:
        return DRIFT
    return np.maximum(needed, max(DRIFT, np.quantile(needed, 0.95)))
