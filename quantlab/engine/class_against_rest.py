"""Between one class and all of them.

Pooling the other classes into "the rest" is wrong where they were drawn at different rates, and where error rates
carry over to a target with another mix of them. One class is then counted with all of them in view.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.counts import Tally
from quantlab.counts.class_tallies import in_order
from quantlab.errors import AmbiguousInput, InputError
from quantlab.results.joint import Correlated, Fit, Joint, joined
from quantlab.study import Study


def with_all_classes(study: Study) -> tuple[Study, int] | None:
    """Where pooling misleads and both sides know every class: that study, and the place of the class counted."""
    labelled, design = study.validation, study.design
    if study.outcome != "share" or not labelled.pools_classes:
        return None
    if design.from_target and not design.uses_bands and (study.grouped or not study.by_group):
        return None
    if (whole := _whole(study)) is None:
        ask_before_pooling(study)
        return None
    return whole, list(whole.classes).index(labelled.positive)


def ask_before_pooling(study: Study) -> None:
    """For an analysis that takes the other classes as one: ask if they may have been drawn at different rates."""
    labelled = study.validation
    is_census = study.labels_known and labelled.labels == labelled.total
    if labelled.pools_classes and study.design.uses_bands and study.bands is None and not is_census:
        raise AmbiguousInput(
            f"Were the labelled rows drawn by whether they are predicted as {labelled.positive!r}? Then the one "
            "score cut is 0.5. If they were drawn by each predicted class, estimate a share with the predicted "
            "class of every row being counted.",
            "bands",
        )


def _whole(study: Study) -> Study | None:
    sides = [study.validation, study.target, study.drawn_from]
    if study.bands or (study.has_cut and study.threshold is not None):
        return None
    known: list[Tally] = [side.all_classes for side in sides if side.all_classes is not None]
    if len(known) < len(sides):
        return None
    try:
        labelled, target, source = (in_order(side, known[0].classes or ()) for side in known)
    except InputError:
        return None
    if not study.design.from_target and not np.isin(target.with_output.level, labelled.label).all():
        return None  # A verdict such as "cannot tell", which is never the truth, has no share to solve for.
    return replace(study, validation=labelled, target=target, first_target=study.first_target and source)


def as_yes_or_no(study: Study) -> Study:
    """A study of two classes, as one that counts the second."""
    return study.changed(lambda rows: rows.counting(study.classes[1]))


def as_two_classes(fit: Fit) -> Fit:
    """The reverse, for its fit: the first class's shares, and then the second's."""
    second = fit.joint.limits
    first = replace(second, interval=second.interval.complement())
    return replace(fit, joint=Correlated(joined([first, second]), partial(_opposed, fit.joint)))


def _opposed(joint: Joint) -> FloatArray:
    return np.asarray(np.kron([[1.0, -1.0], [-1.0, 1.0]], joint.covariance()))
