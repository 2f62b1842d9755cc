"""Labels that are more than yes or no: ratings, and wins against a baseline."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.logs.joining import raters_in
from quantlab.readers.logs.table import Answers
from quantlab.readers.roles.finder import Profile
from quantlab.readers.values import distinct, either_mark
from quantlab.readers.wins import points_of
from quantlab.texts import TEXT

_SCALES = ((0, 1), (1, 5), (0, 5), (1, 7), (1, 10), (0, 10), (0, 100))


def bounds_of(answer: Any) -> Any:
    """`bounds`, also as it is offered in a question: "1 5"."""
    if not isinstance(answer, str):
        return answer
    try:
        low, high = map(float, answer.replace(",", " ").replace(" to ", " ").split())
    except ValueError:
        raise InputError(
            f"bounds must be the lowest and the highest rating, such as 1 5, not {answer!r}."
        ) from None
    return low, high


def settle_outcome(found: Answers, options: Mapping[str, Any]) -> None:
    """Turn wins into points, or ask for the scale of ratings. Naming the class to count settles it otherwise."""
    if any(options.get(name) is not None for name in ("positive", "classes")):
        return
    roles, table = {**options, **found.roles}, found.table
    labels = list(raters_in(table, roles["label"])) if roles.get("label") else []
    outputs = list(filter(None, [roles.get("score"), roles.get("flagged")]))
    free = [name for name in table.columns[:200] if name not in (roles["group"], roles["cluster"])]
    free = [name for name in free if not vocabulary.has(name, vocabulary.ABOUT)]
    if roles.get("label") is None:
        labels = [name for name in free if vocabulary.side(name) == "truth"]
    outputs = outputs or [name for name in free if vocabulary.names_output([name]) and name not in labels]
    labels, outputs = ([name for name in names if name in table] for names in (labels, outputs))
    if _as_points(found, labels or outputs, labels + outputs) or roles.get("bounds") is not None:
        return
    profiles = [Profile(table[name]) for name in labels or outputs]
    if not profiles or not all(each.numeric and len(each.keys) > 2 for each in profiles):
        return
    values = np.concatenate([either_mark(table[name]) for name in labels or outputs])
    low, high = np.nanmin(values), np.nanmax(values)
    if not labels and (options.get("scale") or (low >= 0 and high <= 1)):
        return
    scales = [scale for scale in _SCALES if scale[0] <= low and high <= scale[1]][:4]
    raise AmbiguousInput(
        f"There are ratings from {low:g} to {high:g} in {words.listed(labels or outputs)}. What are the lowest and "
        "the highest that could be given?",
        "bounds",
        dict.fromkeys(f"{a:g} {b:g}" for a, b in (*scales, (low, high))),
    )


def _as_points(found: Answers, deciding: list[str], columns: list[str]) -> bool:
    """If the `deciding` columns say win, tie or loss, turn all `columns` that do into numbers."""
    points = {}
    for name in columns:
        codes, texts = distinct(found.table[name])
        known = [points_of(text) for text in texts[:100]]
        if len(texts) <= 100 and len(set(known) - {None}) > 1:
            points[name] = np.array(
                [text or None if each is None else str(each) for text, each in zip(texts, known, strict=True)]
            )[codes]
    if not points.keys() & set(deciding):
        return False
    found.table = found.table.assign(**points).astype(dict.fromkeys(points, TEXT))
    found.roles["bounds"] = (0.0, 1.0)
    found.notes.append("A win counts as 1, a tie as 0.5 and a loss as 0, so 0.5 is level with the baseline.")
    return True
