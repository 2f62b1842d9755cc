"""The library names arguments, methods and columns by their keys. A page says what its own controls say."""

import re

from quantlab.analyses.rollups.rollup_result import SPAN
from quantlab.designs import DESIGNS
from quantlab.methods.registry import METHODS

SCOPES = {"population": "All that the rows are a sample of", "rows": "Exactly these rows"}
FORMULAS = {
    "direct": "Labels drawn from the rows being counted",
    "small-area": "Labels by group, pooled where they are few",
    "error-rates": "The classifier's error rates",
    "score-weights": "The scores of each class",
    "inverted-matrix": "The confusion matrix, inverted",
    "inverted-probabilities": "Each class's mean probabilities, inverted",
    "entity": "Whole entities",
    "entity-labels": "Labels of entities, drawn from them all",
    "independent": "Independent",
    "clustered": "Clustered",
    "design-based regression": "Regression, corrected with the labelled rows",
    "bradley-terry": "Bradley-Terry strengths, corrected with people's votes",
    "over-time": "Each stretch of time from its own labels",
    SPAN: "Range of both",
}
"""By a result's `method`, for those that "auto" picks."""

_METHODS = {key: method.title for key, method in METHODS.items()}
_CHOICES = {
    "method": ("method", FORMULAS | _METHODS),
    "sampling": ("choice", {key: design.label for key, design in DESIGNS.items()}),
    "scope": ("choice", SCOPES),
}
_FOR_PROGRAMS = re.compile(r" \(\w+='\w+'\)| To go by labels alone, give .*| [^.?]*, choose none\.")
"""How to answer in an argument, where a page has a button or an option."""
_HEADINGS = {
    "value": "corrected",
    "low": "lower limit",
    "high": "upper limit",
    "universe": "entities",
    "total": "rows",
    "is_range": "only a range",
    "raw_error": "raw less corrected",
    "p_value": "p",
    "points": "effect in points",
    "tpr": "α",
    "fpr": "β",
}


def method(key: str) -> str:
    """The name of the method that a result reports."""
    return (_METHODS | FORMULAS).get(key, key)


def heading(column: str) -> str:
    """For a column of a result's table.

    >>> heading("tpr_low"), heading("standard_error")
    ('α, lower limit', 'standard error')
    """
    start, _, end = column.rpartition("_")
    if start and end in ("low", "high"):
        return f"{heading(start)}, {_HEADINGS[end]}"
    return _HEADINGS.get(column, column.replace("_", " "))


def sentence(message: object) -> str:
    """A warning or an error.

    >>> sentence("Use sampling 'random'.")
    'Use the choice “At random, from the rows being counted”.'
    """

    def titled(match: re.Match[str]) -> str:
        noun, titles = _CHOICES[match[1].lower()]
        article = "The" if match[1].istitle() else "the"
        return f"{article} {noun} “{titles[match[2]]}”" if match[2] in titles else match[0]

    said = re.sub(r"\b(method|sampling|scope) '([\w-]+)'", titled, str(message), flags=re.IGNORECASE)
    said = re.sub(
        r"(?i)(name (?:the|that|their|its) column[\w ]*?) with \w+\.", r"\1 on its file's card.", said
    )
    return _FOR_PROGRAMS.sub("", said)
