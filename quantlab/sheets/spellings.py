"""What a labeller is asked to write, and the other spellings that are understood."""

from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.positive import EITHER
from quantlab.readers import vocabulary
from quantlab.readers.outcome_words import points_of
from quantlab.readers.values import text_of
from quantlab.sheets.format import DESIGN, ENTITY_SCORE, SheetDesign
from quantlab.texts import TEXT

BLANK_MARKS = {"no": "(blank: no)", "yes": "(blank: yes)"}
"""What stands in an empty cell once the user has said what it means."""
_MOST_OFFERED = 11


def instruction(design: SheetDesign) -> str:
    """What the labeller is to write."""
    if design.answers.get("score") == ENTITY_SCORE:
        return "Write 1 if the entity has anything positive on the topic, anywhere in its documents, and 0 if not."
    if design.outcome == "rating":
        return "Write each row's rating, from {:g} to {:g}.".format(*_bounds(design))
    if design.outcome == "classes":
        return f"Write each row's true class: {words.listed(design.classes, most=20)}."
    name = words.listed([design.positive])
    if design.positive.isdecimal() and design.positive != "1":
        return f"Write each row's true class; the one counted is {name}."
    truly = "positive" if design.positive in ("1", "positive") else name
    return f"Write 1 for a row that is truly {truly}{on_topic(design)}, and 0 for one that is not."


def instruction_for(sheet: pd.DataFrame) -> str:
    """The `instruction` of a sheet as it was drawn."""
    return instruction(SheetDesign.decoded(sheet[DESIGN].iloc[0]))


def on_topic(design: SheetDesign) -> str:
    return f" on {words.listed([design.topic])}" if design.topic else ""


def offered_labels(design: SheetDesign) -> list[str]:
    """The labels to pick from. None are offered where they would not make a short list."""
    names = ["1", "0"]
    if design.outcome == "rating":
        low, high = _bounds(design)
        is_scale = low.is_integer() and high.is_integer() and 1 < high - low < _MOST_OFFERED
        names = [str(rating) for rating in range(int(low), int(high) + 1)] if is_scale else []
    elif design.outcome == "classes" or (design.positive.isdecimal() and design.positive != "1"):
        names = list(design.classes)
    return [*names, "unsure"] if names and not any("," in name for name in names) else []


def holds_labels(column: pd.Series, design: SheetDesign) -> bool:
    """Whether most of a column's filled cells are labels."""
    texts = column.map(text_of)
    texts = texts[texts != ""]
    return bool(len(texts) and texts.isin(meanings_of(list(texts.unique()), design)).mean() > 0.9)


def meanings_of(texts: list[str], design: SheetDesign) -> dict[str, float]:
    """The target's own class names come first; then 1 and 0; then any other way of saying yes and no."""
    keys = {text: vocabulary.class_key(text) for text in texts}
    unsure = {
        text: np.nan for text, key in keys.items() if vocabulary.is_failure(key) or vocabulary.is_unsure(key)
    }
    if design.outcome == "rating":
        low, high = _bounds(design)
        ratings = pd.to_numeric(pd.Series(texts, texts, dtype=TEXT).str.replace(",", "."), errors="coerce")
        if (low, high) == (0, 1):  # A win rate.
            ratings = ratings.fillna(ratings.index.to_series().map(points_of).astype(float))
        return unsure | dict(ratings[ratings.between(low, high)])
    if design.outcome == "classes":
        places = {vocabulary.class_key(name): at for at, name in enumerate(design.classes)}
        return unsure | {text: places[key] for text, key in keys.items() if key in places}
    positive = vocabulary.class_key(design.positive)
    signs = vocabulary.signs([positive, *keys.values()])
    # Where the class counted is "no" or "fail", a "yes" or "pass" could mean either.
    known: dict[str, Any] = {key: sign for key, sign in signs.items() if sign is not None}
    known = {} if signs[positive] == 0 else known
    known |= {keys[text]: np.nan for text in unsure}
    known |= {} if positive.isdecimal() and positive != "1" else {"1": 1, "0": 0}
    known |= {vocabulary.class_key(name): 0 for name in design.classes}
    known |= {vocabulary.class_key(name): 1 for name in (design.positive, *design.positive.split(EITHER))}
    known |= {vocabulary.class_key(mark): int(meaning == "yes") for meaning, mark in BLANK_MARKS.items()}
    return {text: known[key] for text, key in keys.items() if key in known}


def _bounds(design: SheetDesign) -> tuple[float, ...]:
    return tuple(map(float, design.answers["bounds"]))
