"""Finds the columns that say how much a line stands for: a count, a weight, or an entity's rows."""

import re

import numpy as np

from quantlab.counts.names import likely_roles
from quantlab.errors import AmbiguousInput
from quantlab.readers import vocabulary
from quantlab.readers.roles.finder import Finder
from quantlab.readers.tables import SAMPLE
from quantlab.readers.vocabulary import has, only, tokens

_SIZES = frozenset({"w", "population", "pop", "area", "share", "proportion", "fraction", "stratum", "size"})
_WEIGHTS = frozenset({"weight", "weights", "wt", "wgt", "factor", "multiplier", "expansion"})
_WEIGHT = "Does this column say how much each line matters, as a survey weight or a share of the whole does?"
_OF_ROWS = frozenset(["rows", "paragraphs", "sentences", "items", "documents", "tests", "tested"])
_HOW_MANY = frozenset(["n", "num", "number", "of", "no", "count", "total"])


def find_entities(finder: Finder) -> bool:
    """One row an entity, with its rows (N) and how many of them are flagged (K)."""
    of_rows = "score" in finder.found or "count" in finder.found
    if "total" not in finder.found and (of_rows or finder.options.total == ""):
        return False
    fillers = _HOW_MANY | _OF_ROWS
    hits = {"k", "flagged", "hits", "positives", "positive", "predicted"}
    counts = [name for name in finder.free if only(name, fillers | hits) and finder.profile(name).numeric]
    flagged = [name for name in counts if has(name, hits)]
    totals = [name for name in counts if not has(name, hits)]
    if "total" not in finder.found:
        named = [finder.found["flagged"]] if "flagged" in finder.found else flagged
        if not named or not totals or any(has(name, vocabulary.SCORE) for name in finder.free):
            return False
        # Verdicts beside "n" or "count" are rows that have been aggregated.
        labelled = any(vocabulary.side(name) == "truth" for name in finder.free)
        aggregated = finder.profile(named[0]).binary and (labelled or only(totals[0], {"n", "count"}))
        if aggregated and tokens(named[0]) != ("k",):
            return False
    finder.take("total", totals, "each entity's number of rows (N)")
    finder.take("flagged", flagged, "each entity's flagged rows (K)", optional=False)
    if "flagged" not in finder.found:
        raise AmbiguousInput("Which column holds each entity's flagged rows (K)?", "flagged", finder.free)
    if of_rows:
        return True
    rest = [name for name in finder.free if not re.fullmatch(r"column \d+", name)]
    sizes = [
        name for name in rest if "weight" in likely_roles([name]) or only(name, _SIZES) or has(name, _WEIGHTS)
    ]
    sizes = [name for name in sizes if finder.profile(name).numeric and tokens(name) != ("stratum",)]
    if sizes or (len(rest) == 1 and finder.profile(rest[0]).fractional):
        finder.confirm("weight", sizes or rest, _WEIGHT)
    elif len(rest) == 1 and only(rest[0], vocabulary.COUNT) and finder.profile(rest[0]).numeric:
        finder.confirm("count", rest, "Does this column say how many entities each line stands for?")
    elif len(rest) == 1:
        finder.take("group", rest, "the entity")
    return True


def find_count(finder: Finder, per_class: dict[str, str]) -> None:
    free = [
        name
        for name in finder.free
        if name not in per_class.values() and not re.fullmatch(r"column \d+", name)
    ]
    whole = [
        name for name in free[:50] if finder.profile(name).numeric and not finder.profile(name).fractional
    ]
    names = [name for name in whole if only(name, vocabulary.COUNT)]
    if len(free) == len(names) == 1:
        finder.take("count", names, "the count")
    # Lines that differ in no other way were aggregated, whatever their last column is called.
    sample = finder.table.head(SAMPLE)
    keys = [name for role, name in finder.found.items() if role not in ("weight", "probability")]
    used = [name for name in sample if name in keys or (name in free and not sample[name].is_unique)]
    if "score" not in finder.found:
        names += [
            name
            for name in whole
            if name not in names
            and not has(name, vocabulary.ABOUT | {"index"})
            and not finder.profile(name).binary
            and not (np.diff(finder.profile(name).values) == 1).all()
            and not sample.duplicated([other for other in used if other != name]).any()
        ]
    if finder.found.keys() == {"flagged"} and sample[finder.found["flagged"]].is_unique:
        names += [
            name for name in free[:50] if finder.profile(name).fractional
        ]  # Each class's area or share.
    if finder.open("count"):
        # A weight is never taken for a count, which would add evidence that is not there.
        weights = [name for name in free if "weight" in likely_roles([name])]
        finder.confirm(
            "weight", [name for name in weights if name in names or tokens(name) == ("weight",)], _WEIGHT
        )
    finder.confirm("count", names, "Does one of these columns say how many rows each line stands for?")
