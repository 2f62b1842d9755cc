"""A table of coefficients in words. The sentences are plain text."""

import re

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.regression.regress import INTERCEPT


def term_in_words(term: str) -> str:
    """Without the marks of a formula.

    >>> term_in_words("outlet[T.Daily]:year")
    'outlet = Daily:year'
    """
    return re.sub(r"\[(?:T\.)?([^\]]*)\]", r" = \1", term)


def headline(table: pd.DataFrame) -> str:
    """The term with the strongest evidence, corrected and raw."""
    terms, about = table[table["term"] != INTERCEPT], table.attrs
    if table["value"].isna().all():
        return "The coefficients cannot be estimated from this."
    if terms.empty:
        return f"With no other term, the intercept is {words.coefficient(table['value'].iloc[0])}."
    row = terms.loc[terms["p_value"].idxmin()]
    term, clear = term_in_words(row["term"]), int(((terms["low"] > 0) | (terms["high"] < 0)).sum())
    value, low, high = (words.coefficient(row[name]) for name in ("value", "low", "high"))
    found = f"its coefficient is {value} ({words.level(about['confidence_level'])} interval {low} to {high})"
    reference = about["reference_categories"].get(row["term"].rpartition("[T.")[0])
    term += f" (against {reference})" if reference else ""
    if "points" in row:
        found += (
            f", or {words.points(row['points'] / 100, signed=True)}{'' if reference else ' for each unit'}"
        )
    raw = "" if np.isnan(row["raw"]) else f" The classifier alone gives {words.coefficient(row['raw'])}."
    if not clear:
        return f"No term clearly goes with the outcome {about['outcome']!r}. The nearest is {term}: {found}.{raw}"
    others = ", allowing for the other terms" if len(terms) > 1 else ""
    way = "higher" if row["value"] > 0 else "lower"
    return f"The outcome {about['outcome']!r} is {way} with {term}{others}: {found}.{raw}"


def how_to_read(table: pd.DataFrame) -> str:
    """What the coefficients compare."""
    references = table.attrs["reference_categories"].items()
    against = ", ".join(term_in_words(f"{column}[{level}]") for column, level in references)
    return f"A coefficient is for one more unit of its column.{f' A category is against {against}.' if against else ''}"


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """With each number rounded for a reader."""
    numbers = {name: table[name].map(words.coefficient) for name in table.columns.drop(["term", "p_value"])}
    p_values = table["p_value"].map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}")
    return table.assign(term=table["term"].map(term_in_words), **numbers, p_value=p_values).replace(
        ["unknown", "nan"], ""
    )
