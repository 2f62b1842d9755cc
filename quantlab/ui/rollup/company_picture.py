"""The simulated companies and their paragraphs, sorted by what the count makes of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import generator
from quantlab.plots.lesson_figures import companies as figure
from quantlab.simulation.companies import SimulatedCompanies
from quantlab.ui import live, show

_MOST_COMPANIES, _MOST_PARAGRAPHS = 30, 60
_TITLE = "One false flag turns a company"


def wall(sample: SimulatedCompanies, shares: Sequence[float]) -> pd.DataFrame:
    """Draw the first few companies of each kind, and return how many there are of each."""
    positive, flagged = sample.positives > 0, sample.flagged > 0
    kinds = {
        "rightly left out": ~positive & ~flagged,
        "counted by false flags alone": ~positive & flagged,
        "rightly counted": positive & flagged,
        "missed": positive & ~flagged,
    }
    shown = [np.flatnonzero(kind & (sample.total > 0))[:_MOST_COMPANIES] for kind in kinds.values()]
    groups = [
        {"name": name, "count": words.number(kind.sum()), "companies": _paragraphs(sample, places)}
        for (name, kind), places in zip(kinds.items(), shown, strict=True)
    ]
    live.picture("companies", _TITLE, {"groups": groups})
    show.method(
        "Each box is a company, and each icon a paragraph. A company is counted if any paragraph is flagged. The "
        f"first few of each kind are drawn; the {words.number((sample.total == 0).sum())} with no paragraphs are "
        "among those rightly left out."
    )
    if len(few := np.concatenate([places[:5] for places in shown])):
        caption = f"{_TITLE}. Each line is a company, and a framed one is counted by false flags alone."
        show.record(
            "figure", (caption, partial(figure, sample.matrix(few), shares, "Share of all companies"))
        )
    return pd.DataFrame({"kind": list(kinds), "companies": [kind.sum() for kind in kinds.values()]})


def _paragraphs(sample: SimulatedCompanies, places: np.ndarray) -> list[dict[str, object]]:
    """Each company's cells, in no order. A long company shows its flags and its positives first."""
    matrix, rng = sample.matrix(places), generator(None)
    cells = ("fp", "tp", "fn", "tn")
    drawn = []
    for counts in np.column_stack([getattr(matrix, cell) for cell in cells]).astype(np.int64):
        kept = np.repeat(cells, counts)[:_MOST_PARAGRAPHS]
        drawn.append({"cells": rng.permutation(kept).tolist(), "more": int(counts.sum()) - len(kept)})
    return drawn
