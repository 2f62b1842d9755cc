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
from quantlab.diagnostics import NOTE_SHARE
from quantlab.errors import AmbiguousInput, InputError
from quantlab.sheets.format import LABEL, OF_TARGET, ORDER, SheetDesign
from quantlab.sheets.rounds import Round
from quantlab.sheets.spellings import BLANK_MARKS, holds_labels, instruction, meanings_of

BLANKS = ("no", "yes", "unlabelled", "unsure")
"""What an empty label can mean."""
LONG_GAP = 20
"""The order is random, so nobody skips this many rows in a row for being hard."""


@dataclass(frozen=True)
class Marks:
    """One sheet's labels, by position in the file that it was drawn from."""

    said: pd.DataFrame
    """For the rows that were looked at, a column for each person: 1 or 0, a class's place, a rating or −∞ (unsure)."""
    settled: pd.Series
    """The labels that overrule those."""
    note: str
    doubts: tuple[str, ...]


def read_marks(sheet: Round) -> Marks:
    """The labels, how each spelling was taken, and which rows still want a label."""
    (labels, meanings), said = _labels(sheet), _numbers(sheet.marks, sheet)[0]
    settled = _numbers(sheet.settled.to_frame(), sheet)[0].iloc[:, 0].dropna()
    order = sheet.rows["order"]
    passed_over = sheet.blank != "unlabelled" or _one_sided(sheet)
    seen = (sheet.rows["mark"] != "") | ((order < sheet.last_filled) & passed_over)
    kinds = _said(labels, meanings, sheet.design) if said.count(axis=1).max() < 2 else ""
    note = f"{len(labels):,} of the sheet's {words.rows(sheet.design.size)} have a label{kinds}."
    if sheet.deleted:
        note += f" Deleted above the last filled row, and left unlabelled: {words.rows(sheet.deleted)}."
    doubts: tuple[str, ...] = ()
    if len(unsure := order[seen].drop(labels.index.union(settled.index), errors="ignore").sort_values()):
        places = ", ".join(f"{place:.0f}" for place in unsure.head(10)) + (
            " and more" if len(unsure) > 10 else ""
        )
        which = f"Skipped or marked unsure: {words.rows(len(unsure))} of the sheet ({ORDER} {places})."
        if len(unsure) <= max(NOTE_SHARE * len(labels), 1):
            note += f" {which}"
        else:
            doubts = (f"{which} Give them a label to narrow the interval.",)
    said = said.reindex(order[seen].sort_values().index)
    said.loc[said.isna().all(axis=1), 0] = -np.inf
    return Marks(said, settled, note, doubts)


def other_label_columns(sheet: Round, of_target: pd.Index) -> list[str]:
    """The columns that were added to the sheet, and hold nothing but labels."""
    added = [name for name in sheet.shown.columns.difference(of_target) if not str(name).endswith(OF_TARGET)]
    return [name for name in added if holds_labels(sheet.shown[name], sheet.design)]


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
    if blank not in BLANK_MARKS:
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
    marks, order = sheet.marks.copy(), rows["order"]
    for (
        person,
        own,
    ) in sheet.marks.items():  # Each person has surely looked from their first mark to their last.
        looked = order.between(*order[own != ""].agg(["min", "max"]))
        marks[person] = own.mask((own == "") & looked, BLANK_MARKS[blank])
    marks.loc[(marks == "").all(axis=1) & (order <= end), 0] = BLANK_MARKS[blank]
    return replace(sheet.with_marks(marks), blank=blank)


def _labels(sheet: Round) -> tuple[pd.Series, dict[str, float]]:
    """The first label of each row that has one, and what each spelling means."""
    said, meanings = _numbers(sheet.marks, sheet)
    return said.where(np.isfinite(said)).bfill(axis=1).iloc[:, 0].dropna(), meanings


def _numbers(marks: pd.DataFrame, sheet: Round) -> tuple[pd.DataFrame, dict[str, float]]:
    design, spellings = sheet.design, [text for text in marks.stack().value_counts().index if text]
    meanings = meanings_of(spellings, design)
    if odd := [text for text in spellings if text not in meanings]:
        fault = "are no rating on its scale" if design.outcome == "rating" else "name no class"
        first = sheet.rows["order"][marks.index[marks.isin(odd).any(axis=1)]].min()
        raise InputError(
            f"The sheet has labels that {fault}: {words.listed(odd)} (first at {ORDER} {first:.0f}). "
            f"{instruction(design)} Use the column {LABEL!r}, and leave the rest empty."
        )
    numbers = {text: -np.inf if np.isnan(meaning) else meaning for text, meaning in meanings.items()}
    return marks.map(lambda text: numbers.get(text, np.nan)).astype(np.float64), meanings


def whole_entities(labels: pd.DataFrame, entity: pd.Series) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The labels of whole entities, from `labels` in the sheet's order, and a note on any that are left out.

    The last entity is where the labeller stopped. Leaving out other unfinished ones would favour the short and
    the positive, so their other rows are unsure.
    """
    begun = entity[labels.index]
    last = entity.index[entity == begun.iloc[-1]]
    whole = labels.reindex(entity.index[entity.isin(begun)])
    whole.loc[whole.isna().all(axis=1), 0] = -np.inf
    if last.isin(labels.index).all() or (whole.loc[last] == 1).any(axis=None) or begun.nunique() == 1:
        return whole, ()
    return whole.drop(last), (
        f"The entity {words.listed(begun.tail(1))} is not finished, so it is left out.",
    )
