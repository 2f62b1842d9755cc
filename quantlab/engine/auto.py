"""The dispatcher: from any study to its fit, a question, or no estimate. Start reading the engine here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from quantlab import words
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.carried.carried_metrics import carried_metrics
from quantlab.engine.class_against_rest import as_two_classes, as_yes_or_no, with_all_classes
from quantlab.engine.contradictions import ask_about_strata, unless_not_random
from quantlab.engine.drawn.drawn_metrics import drawn_metrics
from quantlab.engine.equations import fit_equation
from quantlab.engine.explanations import explanations
from quantlab.engine.groups import fit_groups
from quantlab.engine.metrics import Asked
from quantlab.engine.unknowns import allowing_for_unknowns
from quantlab.errors import AmbiguousInput, InputError
from quantlab.results.joint import Fit
from quantlab.study import Study


def default_fit(study: Study, rng: np.random.Generator) -> Fit:
    """The share or mean rating in each group; with classes, each class's share in turn."""
    study, counted = with_all_classes(study) or (study, None)
    return _checked(partial(_fit, counted=counted), study)


def direct_fit(study: Study, rng: np.random.Generator) -> Fit:
    """The same from labels that were drawn from the target, and for each group from its own labels alone."""
    if not study.design.from_target:
        raise InputError(
            f"Method 'direct' needs labels that were drawn from the target, and sampling {study.sampling!r} has "
            "none. Use method 'auto'."
        )
    if study.by_group and not study.grouped:
        raise InputError(
            "To correct each group from its own labels, the labelled rows need their group. Name that column "
            "with group."
        )
    study, counted = with_all_classes(study) or (study, None)
    return _checked(partial(fit_equation, counted=counted), study)


def metrics_fit(study: Study) -> Fit:
    """The classifier's metrics on the rows that have an output: in each group, from that group's own labels."""
    if study.by_group and not study.grouped:
        raise InputError(
            "Metrics for each group need labels from each group. Give the labelled rows their group."
        )
    if not study.target.with_output.total:
        raise InputError("The classifier gave no output for any of the rows, so it has no metrics.")
    study, counted = with_all_classes(study) or (study, 1 if study.outcome == "share" else None)
    kind = np.arange(len(study.classes))
    if counted is None:
        asked = Asked(kind.tolist(), kind[:, None] == kind)
    else:
        asked = Asked([counted], (kind == counted)[:, None] == (kind == counted))
    if study.design.from_target:
        fit_of = partial(drawn_metrics, asked=asked)
    else:
        study, fit_of = replace(study, unrelated=study.by_group), partial(carried_metrics, asked=asked)
    return _checked(fit_of, study.with_output, of_metrics=True)


def _fit(study: Study, counted: int | None) -> Fit:
    if not (study.by_group and study.grouped) or study.unrelated:
        return fit_equation(study, counted)
    if study.outcome != "classes":
        return fit_groups(study)
    if len(study.classes) == 2:
        return as_two_classes(fit_groups(as_yes_or_no(study)))
    if study.design.from_target:
        return fit_equation(study, counted)
    # Several classes borrow nothing: groups go by their own error rates if all have them, or else by all labels.
    own = fit_equation(replace(study, unrelated=True), counted)
    if not np.isnan(own.interval.value).any():
        return own
    return fit_equation(replace(study, validation=study.validation.pooled), counted)


def _checked(fit_of: Callable[[Study], Fit], study: Study, *, of_metrics: bool = False) -> Fit:
    """The fit, with what holds whichever equation gives it."""
    _ask_about_own_labels(study)
    ask_about_strata(study)
    fit = unless_not_random(allowing_for_unknowns(fit_of, study, of_metrics=of_metrics), study)
    said = found(study.totals == 0, Code.EMPTY_TARGET) + explanations(study)
    if study.drift and not fit.drift:
        said += (Diagnostic(Code.DRIFT_NOT_NEEDED, is_note=True),)
    return fit.noting(*said)


def _ask_about_own_labels(study: Study) -> None:
    """Labels from other data need an assumption that the target's own labels would not."""
    if not study.design.from_target and study.target.labels and not study.labels_known:
        raise AmbiguousInput(
            f"The target has {words.rows(study.target.labels, 'label')} of its own. Which labels should correct "
            "it? To use its own, give the target alone and say how they were drawn from it. To use the others, "
            "give the target without its labels.",
            "validation",
        )
