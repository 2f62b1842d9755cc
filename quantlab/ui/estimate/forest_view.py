"""Every method's answer to the same question, for the Estimate page."""

import math
from typing import cast

import pandas as pd

from quantlab.analyses.share import estimate
from quantlab.errors import InputError
from quantlab.methods.registry import COMPARED, METHODS, MethodName
from quantlab.plots.method_figures import forest
from quantlab.results.value_types import no_estimate_reason
from quantlab.ui import show
from quantlab.ui.estimate.view import EstimateSettings, EstimateView, is_plain


def forest_view(question: EstimateSettings) -> str:
    """The forest plot, what to know about each method, and why any is missing."""
    inputs, estimates, refusals = question.inputs, {}, {}
    options = inputs.options | question.drifting
    for method in COMPARED:
        try:
            result = estimate(inputs.validation, inputs.target, method=cast(MethodName, method), **options)
        except InputError as error:
            refusals[method] = str(error)
            continue
        if math.isnan(result.value):
            refusals[method] = no_estimate_reason(result)
        else:
            estimates[method] = result
    if estimates:
        show.figure(
            forest(estimates),
            "All methods",
            caption="A narrower interval is not a better one: most of these leave out some of the noise.",
        )
    for method, result in estimates.items():
        show.method(f"{METHODS[method].title}: {' '.join(result.warnings) or result.assumption}")
    for method, reason in refusals.items():
        show.method(f"{METHODS[method].title} is not shown. {reason}")
    rows = [
        {"method": method, "value": r.value, "low": r.low, "high": r.high, "note": " ".join(r.warnings)}
        for method, r in estimates.items()
    ]
    rows += [{"method": method, "note": reason} for method, reason in refusals.items()]
    show.download(pd.DataFrame(rows, columns=["method", "value", "low", "high", "note"]), "All methods")
    return inputs.code_for_methods("estimate", list(estimates), **question.drifting)


VIEWS = [EstimateView(key="methods", title="All methods", order=60, draw=forest_view, applies=is_plain)]
