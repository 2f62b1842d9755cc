"""A table of battles: two systems answered one prompt, and each vote says which did better."""

from typing import Any

import numpy as np
import pandas as pd

from quantlab.counts.spec import BATTLE
from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.assembled import Assembled
from quantlab.readers.roles.finder import Finder
from quantlab.readers.values import distinct, is_number
from quantlab.readers.vocabulary import class_key, tokens

_NOUNS = ("model", "system", "candidate", "provider", "player", "variant")
_SIDES = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
_LEVEL = {"tie", "draw", "same", "equal", "bad", "both", "neither", "tie bothbad", "both bad", "both good"}


def _words(text: str) -> str:
    return " ".join(
        word for word in tokens(text) if word not in (*_NOUNS, "name", "response", "answer", "wins")
    )


def as_battles(table: pd.DataFrame, options: Options) -> Assembled | None:
    """With the two sides as crossed groups, and each vote as the first side's points. None for any other table."""
    named = {_words(name): name for name in table.columns[:200] if set(tokens(name)) & set(_NOUNS)}
    sides = next(([named[each] for each in pair] for pair in _SIDES if named.keys() >= set(pair)), None)
    if sides is None:
        return None
    first, second = (table[name].astype(str).str.strip() for name in sides)
    votes = {name: _points(table[name], first, second) for name in table.columns[:200] if name not in sides}
    points = {name: column for name, column in votes.items() if column is not None}
    if not points:
        raise InputError(
            f"Columns {sides[0]!r} and {sides[1]!r} make this a table of battles, but no column holds votes. Write "
            "each vote as a, b or tie, or as the winner's name."
        )
    table = table.assign(**points).rename(columns=dict(zip(sides, BATTLE, strict=True)))
    finder = Finder(table, Options(**options.given("label", "score", "flagged", "judges")))
    free = [name for name in points if name in finder.free]
    people = [name for name in free if vocabulary.side(name) == "truth"]
    finder.choose("label", "people's votes", people, free if len(points) > 1 else ())
    roles: dict[str, Any] = {
        "group": BATTLE,
        "bounds": (0.0, 1.0),
        "label": finder.columns("label") or "",
        "split": "",
    }
    if not finder.found.keys() & {"score", "flagged"}:
        finder.choose(
            "score", "the judge's votes", [name for name in points if name in finder.free], optional=False
        )
        roles["score"] = finder.found.get("score")
    note = "These are battles. A vote counts as 1 for the first side, 0 for the second, and 0.5 for a tie."
    return Assembled(table, roles=roles, answers={"group": BATTLE}, notes=[note])


def _points(column: pd.Series, first: pd.Series, second: pd.Series) -> pd.Series | None:
    """None unless most cells are votes. The others keep their text, to be asked about."""
    codes, texts = distinct(column)
    meaning = dict.fromkeys(_LEVEL, "0.5")
    meaning |= {word: points for pair in _SIDES for word, points in zip(pair, "10", strict=True)}
    keys = [class_key(text) if is_number(text) else _words(text[:60]) for text in texts]
    if {"0", "0.5"} & set(keys):  # These are the first side's points already.
        meaning = {key: key for key in ("0", "0.5", "1")}
    written = np.array(texts, dtype=object)[codes]
    points = np.array([meaning.get(key, "") for key in keys], dtype=object)[codes]
    points = np.select([written == first.to_numpy(), written == second.to_numpy()], ["1", "0"], points)
    is_vote, is_filled = points != "", np.array([not vocabulary.is_blank(text) for text in texts])[codes]
    if is_vote.sum() <= 0.8 * is_filled.sum() or len(set(points[is_vote])) < 2:
        return None
    return pd.Series(np.where(is_vote, points, written), column.index, dtype="string")
