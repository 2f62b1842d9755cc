"""The one table of methods. The pages, the command line and the experiments all read it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from quantlab import words
from quantlab.counts import Tally
from quantlab.diagnostics import Code, found
from quantlab.engine.auto import auto
from quantlab.engine.classes import fit_classes
from quantlab.engine.classes.one_of_several import pooling_diagnostics, with_all_classes
from quantlab.engine.direct import direct
from quantlab.engine.groups.own_labels import own_labels_first
from quantlab.errors import InputError
from quantlab.methods.counted import adjusted_count, count
from quantlab.methods.em import em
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
    """Whether it takes weights, clusters, ratings and every design, and not only a plain study."""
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
    "auto": Method("quantlab's default", auto, follows_threshold=False, any_study=True),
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
    "direct": Method("Own labels only", direct, follows_threshold=False, any_study=True, compared=False),
    "own-labels-first": Method(
        "Own labels first", own_labels_first, follows_threshold=False, any_study=True, compared=False
    ),
}
COMPARED = tuple(name for name, method in METHODS.items() if method.compared)


def find_method(name: str) -> Method:
    """The method called `name`."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"method must be one of {words.listed(METHODS, most=len(METHODS))}, not {name!r}.")
    return METHODS[name]


def fit_study(name: str, study: Study, rng: np.random.Generator) -> Fit:
    """The joint fit of the method called `name`. Every analysis of a share or a mean starts here."""
    method = find_method(name)
    if isinstance(study.validation, Tally) and study.outcome == "classes":
        study.validation.require_yes_or_no("One share")
    if not method.any_study:
        study.require_plain(f"Method {name!r}", "use method 'auto'.")
    if method.any_study and (several := with_all_classes(study)):
        whole, position = several
        return fit_classes("direct" if name == "direct" else "auto", whole).of(position)
    fit = method.run(study, rng)
    doubts = found(study.totals == 0, Code.EMPTY_TARGET) + pooling_diagnostics(study)
    return replace(fit, diagnostics=fit.diagnostics + doubts)
