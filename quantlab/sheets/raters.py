"""Several people's labels for the same rows: how far they agree, and a sheet of what they must settle."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import ratio
from quantlab.sheets.format import DESIGN, ID, KEY, LABEL, ORDER, SETTLES
from quantlab.sheets.rounds import Round
from quantlab.spreadsheets import disarmed


def side_by_side(said: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each row's labels from all the sheets, from the left."""
    every = pd.concat([each[name] for each in said for name in each]).dropna()
    turn = every.groupby(level=0).cumcount()
    return every.set_axis(pd.MultiIndex.from_arrays([every.index, turn])).unstack()


def differ(said: pd.DataFrame) -> pd.Series:
    """Which rows have two labels that are not the same. Someone who is unsure abstains."""
    sure = said.where(np.isfinite(said))
    return sure.max(axis=1) > sure.min(axis=1)


def agreement_note(said: pd.DataFrame, are_ratings: bool) -> str:
    """The share of pairs of labels for one row that are the same, and Fleiss' kappa. Empty if there is no pair."""
    sure = said.where(np.isfinite(said))
    sure = sure[sure.count(axis=1) > 1]
    if sure.empty:
        return ""
    votes = np.column_stack([(sure == value).sum(axis=1) for value in np.unique(sure.stack().dropna())])
    labels = votes.sum(1)
    same = ((votes * (votes - 1)).sum(1) / (labels * (labels - 1))).mean()
    by_chance = ((votes.sum(0) / votes.sum()) ** 2).sum()
    kappa = float(ratio(same - by_chance, 1 - by_chance))
    beyond_chance = "" if are_ratings or np.isnan(kappa) else f" (Fleiss' kappa {kappa:.2f})"
    return (
        f"More than one label was given for {words.rows(len(sure))}, and they agree {words.percent(same)} of the "
        f"time{beyond_chance}."
    )


def disagreement_sheet(
    rounds: Sequence[Round], places: Sequence[pd.Series], open_rows: pd.Index
) -> pd.DataFrame:
    """The rows at these places, with what each person wrote. Its own labels, once filled in, overrule theirs."""
    parts = []
    for sheet, at in zip(rounds, places, strict=True):
        rows, design = sheet.rows[at.isin(open_rows)].sort_values("order"), sheet.design
        marks = sheet.marks.loc[rows.index].rename(columns=lambda turn: f"person {turn + 1} wrote")
        own = {
            LABEL: None,
            ORDER: rows["order"],
            DESIGN: design.encoded(),
            KEY: [design.key(position, score) for position, score in rows["score"].items()],
            SETTLES: "yes",
        }
        ids = pd.Series(list(map(design.row_id, rows.index)), rows.index, name=ID, dtype=object)
        parts.append(pd.concat([ids, sheet.shown.loc[rows.index], marks], axis=1).assign(**own))
    return pd.concat(parts, ignore_index=True).map(disarmed)
