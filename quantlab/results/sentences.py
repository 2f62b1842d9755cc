"""An estimate in words."""

import math
from importlib.metadata import version

from quantlab import words
from quantlab.arrays import Numbers
from quantlab.counts import as_tally
from quantlab.counts.class_tallies import is_exact
from quantlab.designs import DESIGNS
from quantlab.results.value_types import Estimate, shown
from quantlab.study import Target, Validation


def interval(result: Estimate) -> str:
    """Such as "95% interval 22.3% to 43.9%"."""
    ends = f"{shown(result, result.low)} to {shown(result, result.high)}"
    return f"{words.level(result.confidence_level)} interval {ends}"


def amount(result: Estimate, unit: str = "") -> str:
    """Such as "21,158 hectares (16,900 to 30,900)"."""
    return amounts(result.amount, result.amount_low, result.amount_high, unit)


def amounts(value: Numbers, low: Numbers, high: Numbers, unit: str = "") -> str:
    return f"{words.amount(value)}{f' {unit}' if unit else ''} ({words.amount(low)} to {words.amount(high)})"


def uncorrected(result: Estimate, target: Target, rule: str = "") -> str:
    """What the classifier alone says. `rule` is the threshold on the user's own scale ("logit > -0.4")."""
    rows = as_tally(target).with_output
    if not rows.has_classifier:
        return "There is no classifier, so the answer rests on the labels alone."
    counted = words.rows(rows.total, "row" if rows.weight is None else "weighted row")
    counted = "the whole" if is_exact(rows.total) else counted
    if rows.clusters is not None:
        counted += f" in {words.rows(len(rows.clusters), 'cluster')}"
    if result.bounds is not None:
        return f"The judge's mean output over {counted} is {shown(result, result.raw)}."
    at = "" if result.threshold is None else f" at threshold {result.threshold:.12g}"
    return (
        f"The classifier flagged {words.percent(result.raw)} of {counted}{f' where {rule}' if rule else at}."
    )


def for_a_report(
    result: Estimate,
    validation: Validation,
    target: Target,
    counted: str = "",
    *,
    rule: str = "",
    unit: str = "",
) -> str:
    """The result with what it rests on, warnings included. `counted` names the class or topic."""
    validation = as_tally(validation)
    drawn = f"{words.rows(validation.labels, 'labelled row')} {DESIGNS[result.sampling].chosen}"
    errors = "error rates that are taken as exact" if validation.exact else f"its errors on {drawn}"
    what = "share" if result.bounds is None else "mean rating"
    what += f" of {counted!r}" if counted else ""
    what += " in these rows" if result.scope == "rows" else ""
    found = f"is estimated at {shown(result, result.value)} ({interval(result)})"
    if result.amount is not None:
        found += f", or {amount(result, unit)}"
    if math.isnan(result.value):
        found = "could not be estimated"
    source = f"[quantlab {version('quantlab')}, method {result.method}]"
    cautions = (f"Caution: {warning}" for warning in result.warnings)
    start = f"Corrected for {errors}" if as_tally(target).has_classifier else f"From {drawn}"
    corrected = f"{start}, the true {what} {found} {source}."
    return " ".join([uncorrected(result, target, rule), corrected, *cautions, *result.notes])


def width_split(result: Estimate) -> str:
    """Which sample the uncertainty comes from, and so what would reduce it. Empty where that is unknown."""
    part = result.width_from_labels
    if part is None or math.isnan(part) or math.isnan(result.value):
        return ""
    cure = "More labels" if part >= 0.5 else "Counting more rows, or more clusters if they come in clusters,"
    return (
        f"{part:.0%} of the uncertainty (squared width) comes from the labelled rows, and {1 - part:.0%} from the "
        f"number of rows counted. {cure} would narrow it most."
    )
