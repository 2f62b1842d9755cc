"""Finds the columns that say how much a line stands for: a count, a weight, or an entity's rows."""

import re

import numpy as np
import pandas as pd

from quantlab.counts.design_columns import role_named
from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.roles.finder import Finder, Profile
from quantlab.readers.tables import SAMPLE
from quantlab.readers.vocabulary import has, only, tokens

_SIZES = frozenset(
    {"w", "population", "pop", "area", "share", "proportion", "fraction", "size", "multiplier"}
)
_OF_ROWS = frozenset(["rows", "paragraphs", "sentences", "items", "documents", "tests", "tested"])
_HOW_MANY = frozenset(["n", "num", "number", "of", "no", "count", "total"])
_FLAGGED = frozenset({"k", "flagged", "hits"})
_HITS = _FLAGGED | {"positives", "positive", "predicted"}
_NUMBERING = vocabulary.ABOUT | {"index", "idx", "row", "unnamed"}


def _named(finder: Finder) -> list[str]:
    """The free columns that have a name and no part in the scores."""
    names = [name for name in finder.free if name not in finder.per_class.values()]
    return [name for name in names if not re.fullmatch(r"column \d+", name)]


def columns_by_topic(head: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """In a wide table, each topic's columns N and K, such as tax_n and tax_k. One N may serve all the topics."""
    totals: dict[str, str] = {}
    hits: dict[str, str] = {}
    for name in head:
        parts = re.split(r"[\s_.:()]+", name.strip(" ()"))
        topic = " ".join(part for part in parts if part.casefold() not in _HOW_MANY | _OF_ROWS | _FLAGGED)
        if topic != " ".join(parts) and Profile(head[name]).numeric:
            (hits if has(name, _FLAGGED) else totals)[topic] = name
    pairs = {topic: (totals.get(topic) or totals.get("", ""), name) for topic, name in hits.items()}
    is_wide = (
        len(pairs) > 1 and "topic" not in head and all(topic and total for topic, (total, _) in pairs.items())
    )
    return pairs if is_wide and not any(vocabulary.side(name) == "truth" for name in head) else {}


def find_entities(finder: Finder) -> bool:
    """One row an entity, with its rows (N) and how many of them are flagged (K)."""
    of_rows = "score" in finder.found or "count" in finder.found
    if "total" not in finder.found and (of_rows or finder.options.total == ""):
        return False
    counts = [
        name
        for name in finder.free
        if only(name, _HOW_MANY | _OF_ROWS | _HITS) and finder.profile(name).numeric
    ]
    flagged = [
        name for name in counts if has(name, _HITS) and tokens(name)[-1] != "no"
    ]  # As in "predicted no".
    totals = [name for name in counts if not has(name, _HITS)]
    if "total" not in finder.found:
        named = finder.columns("flagged") or flagged
        if not named or not totals or any(has(name, vocabulary.SCORE) for name in finder.free):
            return False
        # Verdicts beside "n" or "count" are rows that have been aggregated.
        labelled = any(vocabulary.side(name) == "truth" for name in finder.free)
        aggregated = finder.profile(named[0]).binary and (labelled or only(totals[0], {"n", "count"}))
        if aggregated and tokens(named[0]) != ("k",):
            return False
    finder.choose("total", "each entity's number of rows (N)", totals)
    numeric = [name for name in finder.free[:50] if finder.profile(name).numeric]
    finder.choose("flagged", "each entity's flagged rows (K)", flagged, numeric, optional=False)
    if "flagged" not in finder.found:
        raise InputError(
            "The file has each entity's number of rows (N), and no column with its flagged rows (K)."
        )
    rest = [] if of_rows else _named(finder)
    sizes = [name for name in rest if role_named(name) == "weight" or only(name, _SIZES | {"stratum"})]
    sizes = [name for name in sizes if finder.profile(name).numeric and tokens(name) != ("stratum",)]
    if sizes or (len(rest) == 1 and finder.profile(rest[0]).fractional):
        finder.choose(
            "weight", "how much each line matters, as a survey weight or a share does", (), sizes or rest
        )
    elif len(rest) == 1 and only(rest[0], vocabulary.COUNT) and finder.profile(rest[0]).numeric:
        finder.choose("count", "how many entities each line stands for", (), rest)
    elif len(rest) == 1:
        finder.choose("group", "the entity", rest)
    return True


def find_count(finder: Finder) -> None:
    free, profile = _named(finder)[:50], finder.profile
    # A weight is never taken for a count, which would add evidence that is not there.
    amounts = [
        name
        for name in free
        if profile(name).numeric and not (finder.open("weight") and role_named(name) == "weight")
    ]
    whole = [name for name in amounts if not profile(name).fractional]
    counts = [name for name in whole if only(name, vocabulary.COUNT)]
    # Lines that differ in no other way were aggregated, whatever their last column is called.
    sample = finder.table.head(SAMPLE)
    keys = {
        name
        for role in finder.found
        if role not in ("weight", "probability")
        for name in finder.columns(role)
    }
    used = [name for name in sample if name in keys or (name in free and not sample[name].is_unique)]
    hinted = [
        name
        for name in (() if "score" in finder.found else whole)
        if profile(name).full
        and not (has(name, _NUMBERING) or profile(name).binary or _counts_up(profile(name)))
        and not sample.duplicated([other for other in used if other != name]).any()
    ]
    if finder.found.keys() == {"flagged"} and sample[finder.found["flagged"]].is_unique:
        hinted += [name for name in amounts if profile(name).fractional]  # Each class's area or share.
    finder.choose(
        "count", "how many rows each line stands for", counts if len(free) == 1 else (), counts + hinted
    )


def _counts_up(profile: Profile) -> bool:
    """Whether a column numbers the rows, in any order."""
    return bool((np.diff(np.sort(profile.values)) == 1).all())
