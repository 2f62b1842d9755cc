"""What the labeller's marks mean.

Only the top of a sheet is sure to be a random sample. So a row above the last filled one that has no label is
unsure, and the interval lets it have any label. The rows below are simply unlabelled.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import checked_number
from quantlab.counts.positive import EITHER
from quantlab.diagnostics import NOTE_SHARE
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.values import text_of
from quantlab.readers.wins import points_of
from quantlab.sheets.format import DESIGN, LABEL, OF_TARGET, ORDER, SheetDesign
from quantlab.sheets.rounds import Round
from quantlab.texts import TEXT

BLANKS = ("no", "yes", "unlabelled", "unsure")
"""What an empty label can mean."""
LONG_GAP = 20
"""The order is random, so nobody skips this many rows in a row for being hard."""


@dataclass(frozen=True)
class Marks:
    """One sheet's labels, by position in the file that it was drawn from."""

    labels: pd.Series
    """1 or 0, a class's place, or a rating; NaN for a row that is unsure."""
    note: str
    doubts: tuple[str, ...]


def instruction(design: SheetDesign) -> str:
    """What the labeller is to write."""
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


def read_marks(sheet: Round) -> Marks:
    """The labels, how each spelling was taken, and which rows still want a label."""
    labels, meanings = _labels(sheet)
    order = sheet.rows["order"]
    passed_over = sheet.blank != "unlabelled" or _one_sided(sheet)
    seen = (sheet.rows["mark"] != "") | ((order < sheet.last_filled) & passed_over)
    said = _said(labels, meanings, sheet.design)
    note = f"{len(labels):,} of the sheet's {words.rows(sheet.design.size)} have a label{said}."
    if sheet.deleted:
        note += f" Deleted above the last filled row, and left unlabelled: {words.rows(sheet.deleted)}."
    doubts: tuple[str, ...] = ()
    if len(unsure := order[seen].drop(labels.index).sort_values()):
        places = ", ".join(f"{place:.0f}" for place in unsure.head(10)) + (
            " and more" if len(unsure) > 10 else ""
        )
        which = f"Skipped or marked unsure: {words.rows(len(unsure))} of the sheet ({ORDER} {places})."
        if len(unsure) <= max(NOTE_SHARE * len(labels), 1):
            note += f" {which}"
        else:
            doubts = (f"{which} Give them a label to narrow the interval.",)
    return Marks(labels.reindex(order[seen].sort_values().index), note, doubts)


def other_label_columns(sheet: Round, of_target: pd.Index) -> list[str]:
    """The columns that were added to the sheet, and hold nothing but labels."""
    found = []
    for name in sheet.shown.columns.difference(of_target):
        texts = list(set(sheet.shown[name].map(text_of)) - {""})
        if texts and not str(name).endswith(OF_TARGET) and len(_meanings(texts, sheet.design)) == len(texts):
            found.append(name)
    return found


def _said(labels: pd.Series, meanings: dict[str, float], design: SheetDesign) -> str:
    if design.outcome == "rating":
        return f", from {labels.min():g} to {labels.max():g}" if len(labels) else ""
    if design.outcome == "classes":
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
    doubtful = [
        each.blank is None and (each.deleted > 1 or _one_sided(each) or _unvisited(each)) for each in rounds
    ]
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
    if sheet.design.outcome != "share":
        return False
    labels, rows = _labels(sheet)[0], sheet.rows
    between = ((rows["mark"] == "") & (rows["order"] < rows["order"][labels.index].max())).sum()
    positives, negatives = labels.sum(), (labels == 0).sum()
    return bool((between > 3 * negatives and positives > 3 * negatives) or (between > 2 and not positives))


def _picked_out(sheet: Round) -> bool:
    """Whether the rows that have a label are all positive, and lie scattered among those that have none."""
    return sheet.design.outcome == "share" and len(sheet.gaps) > 2 and bool(_labels(sheet)[0].all())


def _unvisited(sheet: Round) -> bool:
    """Whether the empty cells above the last filled one are too many, or too close together, to be skipped rows."""
    gaps = sheet.gaps
    return bool(gaps.max(initial=0) >= LONG_GAP or gaps.sum() >= max(LONG_GAP, 0.45 * sheet.last_filled))


def _question(sheet: Round, name: str) -> AmbiguousInput:
    labels = _labels(sheet)[0]
    written, other = ("positive", "no") if labels.mean() > 0.5 else ("negative", "yes")
    if sheet.deleted > 1:
        return AmbiguousInput(
            f"In {name}, {words.rows(sheet.deleted)} above the last filled one have been deleted. Were they left "
            "unlabelled without a look, as when someone else has them, or removed for what they hold?",
            "blank",
            (other if sheet.design.outcome == "share" and labels.nunique() == 1 else "unsure", "unlabelled"),
        )
    if not _one_sided(sheet):
        return AmbiguousInput(
            f"In {name}, {words.rows(sheet.gaps.sum())} above the last filled one are empty. Were they skipped as "
            "too hard to decide, or left unlabelled without a look, as when someone else has them?",
            "blank",
            ("unsure", "unlabelled"),
        )
    return AmbiguousInput(
        f"In {name}, {words.rows((labels == (written == 'positive')).sum())} of the first "
        f"{words.number(sheet.last_filled)} are marked {written}, and nearly all the others are blank. Does a "
        f"blank mean {other}, or that the row is unlabelled?",
        "blank",
        (other, "unlabelled"),
    )


def _settled(sheet: Round, name: str, doubtful: bool, blank: str | None, down_to: float | None) -> Round:
    rows, last = sheet.rows, sheet.last_filled
    if blank is None:
        if doubtful:
            raise _question(sheet, name)
        return sheet
    if blank not in BLANKS:
        raise InputError(f"blank must be one of {words.listed(BLANKS)}, not {blank!r}.")
    if sheet.design.doubts and blank == "unlabelled" and sheet.gaps.sum() > 1:
        raise InputError(
            f"The heaviest rows of {name} come first, so the rows further down cannot stand for those that were "
            "passed over. Give all its parts together, or count the empty rows as unsure."
        )
    if sheet.deleted > 1 and (blank != "unlabelled" or _picked_out(sheet)):
        raise InputError(
            f"The {words.rows(sheet.deleted)} deleted from {name} must count too, or the rest are no random "
            "sample. Give the sheet as it was downloaded together with this one, to bring them back."
        )
    if blank not in _BLANK_MARKS:
        return replace(sheet, blank=blank)
    if sheet.design.outcome != "share":
        raise InputError(
            f"blank {blank!r} is for a yes/no label. Write a class or rating in each row that was looked at."
        )
    if down_to is None:
        raise AmbiguousInput(
            f"Down to which row of {name} did you look, by its column {ORDER}? It has "
            f"{words.rows(sheet.design.size)}"
            + ("." if np.isnan(last) else f", and the last mark is in row {words.number(last)}."),
            "down_to",
        )
    end = checked_number("down_to", down_to, low=1 if np.isnan(last) else last, high=sheet.design.size)
    meant = (rows["mark"] == "") & (rows["order"] <= end)
    return replace(sheet, rows=rows.assign(mark=rows["mark"].mask(meant, _BLANK_MARKS[blank])), blank=blank)


_BLANK_MARKS = {"no": "(blank: no)", "yes": "(blank: yes)"}


def _labels(sheet: Round) -> tuple[pd.Series, dict[str, float]]:
    texts = sheet.rows["mark"][sheet.rows["mark"] != ""]
    spellings = list(texts.value_counts().index)
    meanings = _meanings(spellings, sheet.design)
    if odd := [text for text in spellings if text not in meanings]:
        fault = "are no rating on its scale" if sheet.design.outcome == "rating" else "name no class"
        raise InputError(
            f"The sheet has labels that {fault}: {words.listed(odd)}. {instruction(sheet.design)} Use "
            f"the column {LABEL!r}, and leave the rest empty."
        )
    return texts.map(meanings).astype(np.float64).dropna(), meanings


def _meanings(texts: list[str], design: SheetDesign) -> dict[str, float]:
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
    known |= {vocabulary.class_key(mark): int(meaning == "yes") for meaning, mark in _BLANK_MARKS.items()}
    return {text: known[key] for text, key in keys.items() if key in known}


def _bounds(design: SheetDesign) -> tuple[float, ...]:
    return tuple(map(float, design.answers["bounds"]))


def whole_entities(labels: pd.Series, entity: pd.Series) -> tuple[pd.Series, tuple[str, ...]]:
    """The labels of whole entities, from `labels` in the sheet's order, and a note on any that are left out.

    The last entity is where the labeller stopped. Leaving out other unfinished ones would favour the short and
    the positive, so their other rows are unsure.
    """
    begun = entity[labels.index]
    last = entity.index[entity == begun.iloc[-1]]
    whole = labels.reindex(entity.index[entity.isin(begun)])
    if last.isin(labels.index).all() or whole[last].any() or begun.nunique() == 1:
        return whole, ()
    return whole.drop(last), (
        f"The entity {words.listed(begun.tail(1))} is not finished, so it is left out.",
    )
