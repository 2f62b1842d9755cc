"""What the labeller's marks mean, and whether the marked rows are still a random sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import checked_number
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.wins import points_of
from quantlab.sheets.format import DESIGN, LABEL, ORDER, SheetDesign
from quantlab.sheets.rounds import Round
from quantlab.texts import TEXT

BLANKS = ("no", "yes", "unlabelled")
"""What an empty label can mean."""


@dataclass(frozen=True)
class Marks:
    """One sheet's labels, by position in the file that it was drawn from."""

    labels: pd.Series
    note: str
    doubts: tuple[str, ...]


def instruction(design: SheetDesign) -> str:
    """What the labeller is to write."""
    if "bounds" in design.answers:
        return "Write each row's rating, from {:g} to {:g}.".format(*_bounds(design))
    if "classes" in design.answers:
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


def read_marks(sheet: Round) -> Marks:
    """The labels (1 or 0, a class's place, or a rating), how each spelling was taken, and what casts doubt on them."""
    texts = sheet.rows["mark"][sheet.rows["mark"] != ""]
    labels, meanings = _labels(sheet)
    doubts = []
    if len(unsure := texts.drop(labels.index)):
        doubts.append(
            f"Left unlabelled: {words.rows(len(unsure))} marked {words.listed(unsure.unique())}. If hard cases "
            "are more often positive, or less, the estimate is off. Give them a label if you can."
        )
    places = sheet.rows["order"][texts.index]
    if (gaps := places.max() - places.count()) > 0:  # Only the top of a sheet is sure to be a random sample.
        doubts.append(
            f"The labels have gaps: {words.rows(gaps)} above the last labelled one "
            f"{'has' if gaps == 1 else 'have'} none, in the order of {ORDER}. If rows were picked or skipped "
            "for what they hold, the rest are no longer a random sample."
        )
    said = _said(labels, meanings, sheet.design)
    note = f"{len(labels):,} of the sheet's {words.rows(sheet.design.size)} have a label{said}."
    return Marks(labels, note, tuple(doubts))


def _said(labels: pd.Series, meanings: dict[str, float], design: SheetDesign) -> str:
    if "bounds" in design.answers:
        return f", from {labels.min():g} to {labels.max():g}" if len(labels) else ""
    if "classes" in design.answers:
        return ": " + ", ".join(
            f"{(labels == at).sum():,} {name!r}" for at, name in enumerate(design.classes)
        )
    return ": " + " and ".join(
        f"{(labels == value).sum():,} {kind}" + (f" ({words.listed(names)})" if names else "")
        for value, kind in ((1, "positive"), (0, "negative"))
        for names in [[text for text, meaning in meanings.items() if meaning == value]]
    )


def with_blanks_settled(rounds: list[Round], blank: Any, down_to: Any) -> list[Round]:
    """The rounds, with a mark in each empty cell that stands for one.

    `blank` and `down_to` are lists with an entry for each round, or else speak of the rounds in doubt.
    """
    if rounds[0].design.answers.keys() & {"bounds", "classes"}:
        if blank not in (None, "unlabelled"):
            raise InputError(
                "blank is for a yes/no label. Write a class or rating in each row that was looked at."
            )
        return rounds
    doubtful = [not each.settled and _one_sided(each) for each in rounds]
    meant = doubtful if any(doubtful) else [len(rounds) == 1] * len(rounds)
    if np.ndim(down_to) == 0 and down_to is not None and sum(meant) > 1:
        raise InputError(
            f"Several sheets have blanks. Give down_to as {len(rounds)} numbers, one for each, the earliest first."
        )
    answers = [_for_each(name, answer, meant) for name, answer in (("blank", blank), ("down_to", down_to))]
    names = ["the sheet"] if len(rounds) == 1 else [f"sheet {at + 1}" for at in range(len(rounds))]
    return [_settled(*each) for each in zip(rounds, names, doubtful, *answers, strict=True)]


def _for_each(name: str, answer: Any, meant: list[bool]) -> list[Any]:
    if np.ndim(answer) == 0:
        return [answer if each else None for each in meant]
    if len(answer) != len(meant):
        raise InputError(f"{name} has {len(answer)} entries, for {words.rows(len(meant), 'sheet')}.")
    return list(answer)


def _one_sided(sheet: Round) -> bool:
    """Whether hardly any class but one is written, with empty cells between. A rare class is often absent."""
    labels, rows = _labels(sheet)[0], sheet.rows
    between = ((rows["mark"] == "") & (rows["order"] < rows["order"][labels.index].max())).sum()
    positives, negatives = labels.sum(), (labels == 0).sum()
    return bool((between > 3 * negatives and positives > 3 * negatives) or (between > 2 and not positives))


def _settled(sheet: Round, name: str, doubtful: bool, blank: str | None, down_to: float | None) -> Round:
    rows, labels = sheet.rows, _labels(sheet)[0]
    last = rows["order"][rows["mark"] != ""].max()
    if blank is None and doubtful:
        written, other = ("positive", "no") if labels.any() else ("negative", "yes")
        raise AmbiguousInput(
            f"In {name}, {words.rows((labels == labels.max()).sum())} of the first {words.number(last)} are "
            f"marked {written}, and nearly all the others are blank. Does a blank mean {other}, or that the "
            "row is unlabelled?",
            "blank",
            (other, "unlabelled"),
        )
    if blank not in (None, *BLANKS):
        raise InputError(f"blank must be one of {words.listed(BLANKS)}, not {blank!r}.")
    if blank is None:
        return sheet
    if blank == "unlabelled":
        return replace(sheet, settled=True)
    if down_to is None:
        raise AmbiguousInput(
            f"Down to which row of {name} did you look, by its column {ORDER}? It has "
            f"{words.rows(sheet.design.size)}"
            + ("." if np.isnan(last) else f", and the last mark is in row {words.number(last)}."),
            "down_to",
        )
    end = checked_number("down_to", down_to, low=1 if np.isnan(last) else last, high=sheet.design.size)
    meant = (rows["mark"] == "") & (rows["order"] <= end)
    return replace(sheet, rows=rows.assign(mark=rows["mark"].mask(meant, _BLANK_MARKS[blank])), settled=True)


_BLANK_MARKS = {"no": "(blank: no)", "yes": "(blank: yes)"}


def _labels(sheet: Round) -> tuple[pd.Series, dict[str, float]]:
    texts = sheet.rows["mark"][sheet.rows["mark"] != ""]
    spellings = list(texts.value_counts().index)
    meanings = _meanings(spellings, sheet.design)
    if odd := [text for text in spellings if text not in meanings]:
        fault = "are no rating on its scale" if "bounds" in sheet.design.answers else "name no class"
        raise InputError(
            f"The sheet has labels that {fault}: {words.listed(odd)}. {instruction(sheet.design)} Use "
            f"the column {LABEL!r}, and leave the rest empty."
        )
    return texts.map(meanings).astype(np.float64).dropna(), meanings


def _meanings(texts: list[str], design: SheetDesign) -> dict[str, float]:
    """The target's own class names come first; then 1 and 0; then any other way of saying yes and no."""
    keys = {text: vocabulary.class_key(text) for text in texts}
    unsure = {text: np.nan for text, key in keys.items() if vocabulary.is_failure(key)}
    if "bounds" in design.answers:
        low, high = _bounds(design)
        ratings = pd.to_numeric(pd.Series(texts, texts, dtype=TEXT).str.replace(",", "."), errors="coerce")
        if (low, high) == (0, 1):  # A win rate.
            ratings = ratings.fillna(ratings.index.to_series().map(points_of).astype(float))
        return unsure | dict(ratings[ratings.between(low, high)])
    if "classes" in design.answers:
        places = {vocabulary.class_key(name): at for at, name in enumerate(design.classes)}
        return unsure | {text: places[key] for text, key in keys.items() if key in places}
    positive = vocabulary.class_key(design.positive)
    signs = vocabulary.signs([positive, *keys.values()])
    # Where the class counted is "no" or "fail", a "yes" or "pass" could mean either.
    known: dict[str, Any] = {key: sign for key, sign in signs.items() if sign is not None}
    known = {} if signs[positive] == 0 else known
    known |= {key: np.nan for key in keys.values() if vocabulary.is_failure(key)}
    known |= {} if positive.isdecimal() and positive != "1" else {"1": 1, "0": 0}
    known |= {vocabulary.class_key(name): 0 for name in design.classes}
    known |= {positive: 1}
    known |= {vocabulary.class_key(mark): int(meaning == "yes") for meaning, mark in _BLANK_MARKS.items()}
    return {text: known[key] for text, key in keys.items() if key in known}


def _bounds(design: SheetDesign) -> tuple[float, ...]:
    return tuple(map(float, design.answers["bounds"]))


def whole_entities(labels: pd.Series, entity: pd.Series) -> tuple[pd.Series, str, tuple[str, ...]]:
    """The labels to use, whether they still amount to whole entities, and why not.

    One open entity is where the labeller stopped. Leaving out several would favour the short and the positive.
    """
    seen = labels.reindex(entity.index).groupby(entity, observed=True).agg(["size", "count", "sum"])
    partly = seen[(seen["count"] > 0) & (seen["count"] < seen["size"])]
    open_ = partly.index[partly["sum"] == 0]
    if len(open_) > 1 or len(open_) == (seen["count"] > 0).sum():
        return labels, "rows", (
            f"Not finished: {words.listed(open_)}. So the labels count as single rows, and a rollup rests on "
            "a model. Finish those entities to be rid of it.",
        )  # fmt: skip
    doubts = (
        [f"The entity {words.listed(open_)} is not finished, so its labels are left out."]
        if len(open_)
        else []
    )
    if len(partly) - len(open_) > 1:
        doubts.append(
            "Several entities are labelled only as far as a positive row. That settles the share of "
            "entities, but do not rely on these labels for the share of rows."
        )
    return labels[~entity[labels.index].isin(open_)], "entities", tuple(doubts)
