"""One class of several, counted with all of them in view.

Pooling the others into "the rest" is wrong where they were drawn at different rates, and where error rates
carry over to a target with another mix of them.
"""

import numpy as np

from quantlab.counts import Counts
from quantlab.counts.classes import in_order
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.study import Study, scored


def pooling_misleads(study: Study) -> bool:
    """Whether the labelled rows were read as one class of several, under a design that tells the others apart."""
    design, side = study.design, study.validation
    if side.among is None or (side.among.rows is not None and len(side.among.rows.classes or ()) < 3):
        return False
    if study.target == Counts(flagged=study.matrix.flagged, total=study.matrix.total):
        return False
    return not design.from_target or design.uses_bands or (study.by_group and not study.grouped)


def with_all_classes(study: Study) -> tuple[Study, int] | None:
    """Where pooling misleads and both sides know every class: that study, and the place of the class counted."""
    ours, theirs = study.validation.among, getattr(study.target, "among", None)
    if ours is None or theirs is None or not pooling_misleads(study):
        return None
    if ours.rows is None or theirs.rows is None:
        return None
    at_cut = scored(study.validation) or scored(study.target)
    if (
        at_cut and (study.threshold is not None or study.bands)
    ) or ours.name.casefold() != theirs.name.casefold():
        return None
    classes = ours.rows.classes or ()
    try:
        target = in_order(theirs.rows, classes)
    except InputError:
        return None
    predicted = np.unique(target.level)
    if not study.design.from_target and not np.isin(predicted, ours.rows.label).all():
        return None  # A verdict such as "unsure", which is never the truth, has no share to solve for.
    options = {name: getattr(study, name) for name in ("sampling", "confidence_level", "by_group", "scope")}
    return gather(ours.rows, target, **options), classes.index(ours.name)


def pooling_diagnostics(study: Study) -> tuple[Diagnostic, ...]:
    """For a result that pooled the other classes."""
    among = study.validation.among
    if among is None or not pooling_misleads(study):
        return ()
    code = Code.POOLED_STRATA if study.design.uses_bands else Code.POOLED_CLASSES
    return found(True, code, name=repr(among.name))
