"""The default method: it picks the one that suits the design, the data and the question."""

from dataclasses import replace

import numpy as np

from quantlab.diagnostics import Code, found
from quantlab.engine.carried_rates import carried_rates
from quantlab.engine.direct import direct
from quantlab.engine.groups.own_labels import own_labels_first
from quantlab.engine.groups.small_area import small_area
from quantlab.engine.groups.small_area.model import has_grouped_labels
from quantlab.engine.one_by_one import each_group_shows_every_class
from quantlab.engine.sampled import sampled
from quantlab.errors import InputError
from quantlab.results.joint import Fit
from quantlab.study import Study


def auto(study: Study, rng: np.random.Generator) -> Fit:
    """Counts the noise in both samples."""
    own_matrices = study.outcome == "share" and np.ndim(study.matrix.tp) > 0
    if study.by_group and not own_matrices:
        return _for_groups(study, rng)
    if not study.design.from_target:
        return carried_rates(study)
    return direct(study, rng) if study.beyond_plain else sampled(study)


def _for_groups(study: Study, rng: np.random.Generator) -> Fit:
    if not study.beyond_plain and has_grouped_labels(study):
        return small_area(study, rng)
    if study.grouped and (
        study.design.from_target or (study.beyond_plain and each_group_shows_every_class(study))
    ):
        return own_labels_first(study, rng)
    if study.outcome == "rating" or study.scope == "rows":
        need = "A mean rating" if study.outcome == "rating" else "Scope 'rows'"
        raise InputError(
            f"{need} for each group needs labels from each group. Give the labelled rows their group."
        )
    fit = carried_rates(study)
    code = Code.TOO_FEW_OWN_LABELS if study.grouped else Code.SHARED_RATES
    shared = found(not np.isnan(fit.interval.value).all(), code)
    return replace(fit, diagnostics=shared + fit.diagnostics)
