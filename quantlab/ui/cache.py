"""Results that are slow to compute, kept while the visitor's tab is open."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st
from cachetools import LRUCache

from quantlab.counts import ConfusionMatrix, Counts, Tally, as_tally
from quantlab.ui import tab_store

Result = TypeVar("Result")


def remembered(key: Hashable, work: Callable[[], Result], doing: str = "Working", *, last: int = 8) -> Result:
    """`work()`, once for each of the `last` keys. Tallies, matrices and counts are keys by their content."""
    results: LRUCache[Hashable, Result] = tab_store.while_open(f"last {last}", LRUCache(last))
    key = _in_full(key)
    if key not in results:
        with st.spinner(doing):
            results[key] = work()
    return results[key]


def _in_full(key: Hashable) -> Hashable:
    """Equal tallies can differ in what a result says of them, and in the classes that they pool."""
    if isinstance(key, tuple):
        return tuple(map(_in_full, key))
    if isinstance(key, Tally | ConfusionMatrix | Counts):
        rows = as_tally(key)
        classes = rows.positive, rows.pools_classes, rows.turned, rows.all_classes
        return key, *classes, rows.warnings, *rows.left_out.items()
    return key
