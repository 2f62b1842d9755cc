"""Each group from its own labels wherever it has any, since a classifier may err differently on each."""

import numpy as np

from quantlab import words
from quantlab.diagnostics import Code, found
from quantlab.engine.carried_rates import carried_rates
from quantlab.engine.direct import direct
from quantlab.engine.groups.borrowing import METHOD, with_borrowing
from quantlab.engine.one_by_one import each_group, label_groups
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study

_OWN_RATES = (
    "In each group the classifier has the true and false positive rates of that group's labelled rows."
)


def own_labels_first(study: Study, rng: np.random.Generator) -> Fit:
    """The direct fit, with borrowing for groups that have no labels; or each group's own error rates."""
    if study.design.from_target:
        fit = direct(study, rng)
        return with_borrowing(fit, study) if study.by_group else fit
    return _own_rates(study) if study.by_group else carried_rates(study)


def has_own_labels(study: Study) -> bool:
    """Whether `own_labels_first` can give the groups a value."""
    return study.grouped and (study.design.from_target or bool((label_groups(study) >= 0).all()))


def _own_rates(study: Study) -> Fit:
    if not study.grouped:
        raise InputError(
            f"Method {METHOD!r} needs the group of each labelled row. Name that column with group."
        )
    lacking = label_groups(study) < 0
    numbers = np.tile([np.nan, 0.0, 1.0, np.nan], (len(lacking), 1))
    names = study.target.groups[lacking]  # type: ignore[union-attr, index]
    said = found(lacking.any(), Code.GROUP_WITHOUT_LABELS, groups=words.listed(names))
    for group in each_group(study):
        fit = carried_rates(group.study)
        numbers[group.position] = *fit.interval, fit.joint.limits.standard_error
        said += group.saying(fit.diagnostics)
    return Fit(Limits(Interval(*numbers.T[:3]), numbers.T[3]), METHOD, _OWN_RATES, said)
