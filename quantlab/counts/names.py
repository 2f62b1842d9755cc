"""Names of groups, where one source may hold 7 and another "7" or "7.0"."""

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import IntArray
from quantlab.errors import InputError
from quantlab.texts import TEXT


def plain(names: pd.Index) -> pd.Index:
    """As text, with whole numbers and dates in their shortest spelling. 007 stays apart from 7.

    >>> plain(pd.Index([7.0, "007", "v1.0", pd.Timestamp("2025-01-31")])).tolist()
    ['7', '007', 'v1.0', '2025-01-31']
    """
    texts = pd.Index([str(name) for name in names], dtype=TEXT) if names.dtype != TEXT else names
    return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).str.removesuffix(" 00:00:00")


def alike(names: pd.Index) -> pd.Index:
    """`names`, made plain if their types are mixed or one of them is spelled in two ways."""
    if names.dtype.kind != "O":
        return names
    texts = plain(names)
    return texts if names.inferred_type.startswith("mixed") or texts.nunique() < names.nunique() else names


def _columns(groups: pd.Index, like: pd.Index) -> list[pd.Index]:
    """The values of crossed groups, column by column in the order of `like`."""
    if groups.nlevels == like.nlevels and None in groups.names:
        groups = groups.set_names(like.names)
    if groups.nlevels != like.nlevels or set(groups.names) != set(like.names):
        ours, theirs = (
            words.listed(each.names) if each.nlevels > 1 else "one column" for each in (like, groups)
        )
        raise InputError(f"One tally is grouped by {ours}, and the other by {theirs}. Group both alike.")
    return [groups.get_level_values(name) for name in like.names]


def positions(among: pd.Index, names: pd.Index) -> IntArray:
    """Where each of `names` stands in `among`, or −1."""
    if isinstance(among, pd.MultiIndex) or isinstance(names, pd.MultiIndex):
        among, names = (
            pd.MultiIndex.from_arrays([plain(column) for column in _columns(each, among)])
            for each in (among, names)
        )
        return np.asarray(among.get_indexer(names), dtype=np.int64)
    found = np.asarray(among.get_indexer(names)) if among.dtype == names.dtype else np.full(len(names), -1)
    if (missing := found < 0).any():
        places = {name: at for at, name in enumerate(plain(among))}
        found[missing] = [places.get(name, -1) for name in plain(names[missing])]
    return found.astype(np.int64)


def united(parts: list[tuple[pd.Index | None, IntArray]]) -> tuple[pd.Index | None, IntArray]:
    """One sorted list of names for several, and each part's codes in it."""
    named = [names for names, _ in parts if names is not None]
    if not named:
        return None, np.concatenate([codes for _, codes in parts])
    if any(isinstance(names, pd.MultiIndex) for names in named):
        columns = zip(*(_columns(names, named[0]) for names in named), strict=True)
        joined = [alike(first.append(others)) for first, *others in columns]
        every = pd.MultiIndex.from_arrays(joined, names=named[0].names).unique().sort_values()
    else:
        every = pd.Index(pd.factorize(alike(named[0].append(named[1:])), sort=True)[1])
    codes = [
        np.full_like(codes, -1) if names is None else np.append(positions(every, names), -1)[codes]
        for names, codes in parts
    ]
    return every, np.concatenate(codes).astype(np.int64)
