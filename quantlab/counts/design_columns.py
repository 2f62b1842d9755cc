"""Questions about unused columns that look like part of the sampling design: a weight, a stratum or a drawn unit.

Leaving one of these out gives an interval that is tight and wrong, and only the user knows what the column is. A
name proposes the column. Its values then show whether the answer could move.
"""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput

_WEIGHT = re.compile(r"\b([a-z]*(weights?|wgh?t|wt)\d*|wt[a-z]+\d\w*|ipw|(expansion|raising) factor)\b")
_OF_A_BODY = re.compile(r"\b(kg|g|grams?|lbs?|pounds|(body|birth) ?(weight|wt)|gain|loss|newt|jwt|model)\b")
_STRATUM = re.compile(r"\b[a-z]*(stratum|strata|strat)\b")
_NUMBER = r"( ?(id|uuid|no|nr|num|number|name|code|key|idx|index))?"
_PLACE = re.compile(
    r"(.* )?(cluster|psu|village|household|hh|school|classroom|clinic|enumeration area|conversation|conv|"
    rf"dialog(ue)?|session|thread){_NUMBER}"
)
_ITEM = re.compile(
    r"id|uu?id|(prompt|question|query|item|example|instance|sample|case|doc|document|patient|subject|participant|"
    rf"respondent|person|user){_NUMBER}|(task|test|problem|text|response|answer) ?(id|uuid|idx)"
)
_OTHER_ID = re.compile(r".* (id|uuid)|text|sentence|input|instruction")
_OF_A_GROUP = re.compile(
    r"\b(model|system|provider|judge|run|annotator|rater|coder|worker|reviewer|class|label|category|topic|fold|"
    r"version|date|day|week|month|year)\b"
)

FEW = 10
"""A column with no more values than this holds categories, unless its name says what was drawn."""
_LEAST_SPREAD = 0.02
"""Weights whose coefficient of variation is below this move a share by at most a point."""
_LEAST_IMBALANCE = 0.02
"""The same holds for strata whose shares of the labels and of the rows are this close, in total variation."""
_LEAST_CLUSTER_SIZE = 1.1
"""The design effect is at most the mean cluster size, so smaller clusters widen an interval by under 5%."""

_QUESTIONS = {
    "weight": "looks like a weight. Should each row count by it, as by a survey weight?",
    "stratum": "looks like a stratum. Were the rows to label drawn within each of its values?",
    "cluster": "has values that repeat. Were rows with the same value drawn together, or are they about one item?",
}


def _words(name: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)[:200]).casefold()))


def role_named(name: object) -> str | None:
    """The role of the design that a column's name suggests.

    >>> [role_named(name) for name in ("Sampling weight", "weight_kg", "strata", "promptId", "model_id")]
    ['weight', None, 'stratum', 'cluster', None]
    """
    words = _words(name)
    if _STRATUM.search(words) and not _WEIGHT.search(words):
        return "stratum"
    if _WEIGHT.search(words):
        return None if _OF_A_BODY.search(words) else "weight"
    is_unit = any(pattern.fullmatch(words) for pattern in (_PLACE, _ITEM, _OTHER_ID))
    return "cluster" if is_unit and not _OF_A_GROUP.search(words) else None


def candidates(names: Iterable[Any]) -> list[Any]:
    """The columns whose values `ask_about_design` needs to see."""
    return [name for name in names if role_named(name)]


def ask_about_design(first_rows: pd.DataFrame, labelled_rows: pd.DataFrame, roles: Collection[str]) -> None:
    """Raise a question if one of these unused columns may have one of the `roles`, and would move the answer."""
    tests: dict[str, Callable[[pd.Series, pd.Series], bool]] = {
        "weight": _weights_vary,
        "stratum": _strata_differ,
        "cluster": _units_repeat,
    }
    for role in filter(roles.__contains__, tests):
        named = [name for name in first_rows if role_named(name) == role]
        if found := [name for name in named if tests[role](first_rows[name], labelled_rows[name])]:
            shown = " or ".join(map(partial(_shown, first_rows), found[:5]))
            raise AmbiguousInput(
                f"Column {shown} {_QUESTIONS[role]} That changes the answer. If not, choose none.",
                role,
                (*found, ""),
            )


def _shown(rows: pd.DataFrame, name: Any) -> str:
    values = rows[name].dropna().drop_duplicates().head(3)
    texts = [f"{value:.4g}" if isinstance(value, float) else str(value)[:20] for value in values]
    return words.column_with(name, texts)


def _weights_vary(column: pd.Series, labelled: pd.Series) -> bool:
    texts = pd.concat([column, labelled]).dropna().astype(str).str.replace(r"[, ](?=.*[.,])", "", regex=True)
    values = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    values = np.clip(values[np.isfinite(values)], -1e100, 1e100)
    return bool(len(values) > len(texts) / 2 and values.std() > _LEAST_SPREAD * values.mean() > 0)


def _strata_differ(column: pd.Series, labelled: pd.Series) -> bool:
    """Where every row has a label, the strata may still differ from those of another target."""
    if labelled.empty or pd.concat([column, labelled]).nunique() < 2:
        return False
    shares = [each.value_counts(normalize=True) for each in (column, labelled)]
    imbalance = shares[0].sub(shares[1], fill_value=0).abs().sum() / 2
    return bool(imbalance > _LEAST_IMBALANCE or len(labelled) >= len(column))


def _units_repeat(column: pd.Series, labelled: pd.Series) -> bool:
    """Places were drawn whether or not their rows have labels. An item's id matters only among the labelled rows."""
    words = _words(column.name)
    if _PLACE.fullmatch(words):
        return _are_clusters(column, 1) or _are_clusters(labelled, 1)
    return _are_clusters(labelled, 1 if _ITEM.fullmatch(words) and " " in words else FEW)


def _are_clusters(column: pd.Series, more_than: int) -> bool:
    sizes = column.value_counts().to_numpy(np.float64)
    sizes = sizes[sizes > 0]
    return bool(len(sizes) > more_than and sizes @ sizes >= _LEAST_CLUSTER_SIZE * sizes.sum())
