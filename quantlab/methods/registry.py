"""The one table of methods. The pages, the command line and the experiments all read it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from quantlab import words
from quantlab.counts import NO_OUTPUT, UNSURE
from quantlab.diagnostics import Code, found
from quantlab.engine.auto import default_fit, direct_fit
from quantlab.engine.carried.probabilities import has_probabilities
from quantlab.errors import InputError
from quantlab.methods.counted import adjusted_count, count
from quantlab.methods.em import em
from quantlab.methods.em_classes import em_classes
from quantlab.methods.error_adjusted import error_adjusted, error_adjusted_extended
from quantlab.methods.lang_reiczigel import lang_reiczigel
from quantlab.methods.median_sweep import median_sweep
from quantlab.methods.probability_average import probability_average, scaled_probability_average
from quantlab.results.joint import Fit
from quantlab.study import Study


@dataclass(frozen=True)
class Method:
    """A way to estimate. `run` raises an `InputError` where the study lacks what it needs."""

    title: str
    run: Callable[[Study, np.random.Generator], Fit]
    follows_threshold: bool = True
    """False if it works from the scores themselves, so that a sweep of thresholds need run it only once."""
    any_study: bool = False
    """Whether it is the engine, which takes every study. The published methods take only plain ones."""
    compared: bool = True
    """Whether it is among the methods that are compared when none are named."""


MethodName = Literal[
    "auto",
    "lang-reiczigel",
    "count",
    "error-adjusted",
    "error-adjusted-extended",
    "adjusted-count",
    "probability-average",
    "scaled-probability-average",
    "em",
    "median-sweep",
    "direct",
    "own-labels-first",
]
METHODS = {
    "auto": Method("quantlab's default", default_fit, follows_threshold=False, any_study=True),
    "lang-reiczigel": Method("Lang-Reiczigel", lang_reiczigel),
    "count": Method("Naive bootstrap", count),
    "error-adjusted": Method("Error-adjusted (Algorithm 1)", error_adjusted),
    "error-adjusted-extended": Method("Error-adjusted, extended", error_adjusted_extended),
    "adjusted-count": Method("Adjusted count (Forman)", adjusted_count),
    "probability-average": Method(
        "Probability average (Bella)", probability_average, follows_threshold=False
    ),
    "scaled-probability-average": Method(
        "Scaled probability average (Bella)", scaled_probability_average, follows_threshold=False
    ),
    "em": Method("Expectation-maximisation (Saerens)", em, follows_threshold=False),
    "median-sweep": Method("Median sweep (Forman)", median_sweep, follows_threshold=False),
    "direct": Method("Own labels only", direct_fit, follows_threshold=False, any_study=True, compared=False),
    "own-labels-first": Method(
        "Own labels first", default_fit, follows_threshold=False, any_study=True, compared=False
    ),
}
COMPARED = tuple(name for name, method in METHODS.items() if method.compared)
CLASS_METHODS = ("auto", "direct", "em")


def find_method(name: str) -> Method:
    """The method called `name`."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"method must be one of {words.listed(METHODS, most=len(METHODS))}, not {name!r}.")
    return METHODS[name]


def methods_for(study: Study) -> tuple[str, ...]:
    """The methods that differ from each other and take this kind of study. Some also need scores."""
    if study.outcome == "classes":
        return ("auto", "em") if has_probabilities(study) and study.scope != "rows" else ("auto",)
    own = ("direct",) if study.by_group and study.grouped and study.design.from_target else ()
    return (*(("auto",) if study.beyond_plain else COMPARED), *own)


def fit_study(name: str, study: Study, rng: np.random.Generator) -> Fit:
    """The joint fit of the method called `name`. Every analysis of shares or means starts here.

    Its values have the shape of the question: a number, an entry for each group, or the shape of the arrays given.
    With classes they are one list, with the groups of each class in turn.
    """
    method = find_method(name)
    if study.outcome == "classes" and name not in CLASS_METHODS:
        raise InputError(
            f"For several classes, method must be one of {words.listed(CLASS_METHODS)}, not {name!r}. The "
            "other methods count one class against the rest."
        )
    fit = method.run(study, rng) if method.any_study else _published(name, study, rng)
    shape = study.shape if study.arrays is None else study.arrays
    if study.outcome == "classes" or np.shape(fit.interval.value) == shape:
        return fit
    return replace(fit, joint=fit.joint.limits.reshaped(shape))


def _published(name: str, study: Study, rng: np.random.Generator) -> Fit:
    """As published, these methods know only rows with an output, and labels that are sure."""
    if study.outcome == "classes":
        fit = em_classes(study.with_output)
    else:
        study.require_plain(f"Method {name!r}", "use method 'auto'.")
        fit = METHODS[name].run(study.with_output, rng)
    labelled, target = study.validation, study.target
    ignored = target.count @ (target.level == NO_OUTPUT) + labelled.count @ (labelled.label == UNSURE)
    said = found(ignored > 0, Code.UNKNOWNS_IGNORED, rows=words.rows(ignored))
    return fit.noting(*found(study.totals == 0, Code.EMPTY_TARGET), *said)
