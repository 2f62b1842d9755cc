"""A table of class shares in words."""

from importlib.metadata import version

import pandas as pd

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.results.sentences import amounts
from quantlab.study import Study


def largest_correction(table: pd.DataFrame) -> str:
    """The class whose raw share is furthest off."""
    if table["value"].isna().all():
        return ""
    row = table.loc[(table["raw"] - table["value"]).abs().idxmax()]
    value, raw = words.percent(row["value"]), words.percent(row["raw"])
    if value == raw:
        return "The raw count gives the same."
    return f"The raw count is furthest off for {row['class']!r}, at {raw} against {value}."


def for_a_report(table: pd.DataFrame, study: Study, *, unit: str = "") -> str:
    """Every class's share, and its amount if there is one, with what they rest on."""
    each = []
    for row in table.to_dict("records"):
        said = "{} {} ({} to {})".format(
            row["class"], *(words.percent(row[name]) for name in ("value", "low", "high"))
        )
        if "amount" in row:
            said += f", or {amounts(row['amount'], row['amount_low'], row['amount_high'], unit)}"
        each.append(said)
    labels = f"{words.rows(study.validation.labels, 'labelled row')} {DESIGNS[study.sampling].chosen}"
    where = " in these rows" if study.scope == "rows" else ""
    source = f"[quantlab {version('quantlab')}, method {table.attrs['method']}]"
    return " ".join(
        [
            f"Corrected for the classifier's errors on {labels}, the true shares{where} and their "
            f"{words.level(study.confidence_level)} intervals are estimated at: {'; '.join(each)} {source}.",
            *(f"Caution: {warning}" for warning in table.attrs["warnings"]),
        ]
    )
