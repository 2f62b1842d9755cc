"""Sheets from different days, as one set of labelled rows with their dates. No target is read again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab.counts import NO_OUTPUT, Tally, tally
from quantlab.counts.grid import levels
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.sorting_columns import read_groups
from quantlab.sheets.filled import FilledSheet
from quantlab.sheets.format import NO_SCORE


def dated_labels(sheets: Sequence[FilledSheet]) -> Tally:
    """Each row has its chance of being drawn from its own day's rows."""
    first = sheets[0].rows
    if any((each.rows.positive, each.rows.bounds) != (first.positive, first.bounds) for each in sheets):
        raise InputError("These sheets are for different classes, so their labels cannot be used together.")
    lines = pd.concat(map(_lines, sheets), ignore_index=True)
    roles = {"flagged" if first.cuts is None else "score": "output", "bounds": first.bounds}
    rows = tally(lines, label="label", group="date", probability="chance", **roles)  # type: ignore[arg-type]
    warnings = tuple(dict.fromkeys(warning for each in sheets for warning in each.warnings))
    return replace(rows, positive=first.positive, rest=first.rest, warnings=warnings)


def own_day(sheet: FilledSheet) -> Tally | None:
    """The rows that a sheet was drawn from, under their date, if they all have one and the same."""
    dates = _lines(sheet)["date"].unique()
    if len(dates) > 1 or sheet.latest.groups != sheet.latest.one_group:
        return None
    return sheet.rows.unlabelled.with_cells(groups=pd.Index(list(dates)))


def _lines(sheet: FilledSheet) -> pd.DataFrame:
    design, rows = sheet.latest, sheet.rows
    column = design.answers.get("group")
    if design.pilot or rows.classes or not all(column in each.shown for each in sheet.rounds):
        raise InputError(
            "To join those of other days, a sheet must hold all of its day's labels, for one class, and have been "
            "drawn with the date's column as the group."
        )
    options = Options.of({name: design.answers.get(name) or None for name in ("period", "dates")})
    parts = []
    for each, at in zip(sheet.rounds, sheet.places, strict=True):
        dates = read_groups(each.shown[column], options)[0].astype(object)
        parts.append(pd.DataFrame({"output": each.rows["score"], "date": dates}).loc[at.index].set_axis(at))
    drawn = pd.concat(parts).replace({"output": {NO_SCORE: np.nan}})
    lines = sheet.labels[["label"]].join(drawn[~drawn.index.duplicated()])
    if sheet.design["sampling"] == "random":
        return lines.assign(chance=len(lines) / rows.total)
    cuts = np.array(sheet.design["bands"] or (0.5,))
    band = np.where(lines["output"].isna(), 0, 1 + levels(lines["output"].fillna(0).to_numpy(), cuts))
    sizes = np.bincount(np.where(rows.level == NO_OUTPUT, 0, 1 + rows.band(cuts)), rows.count)
    return lines.assign(chance=np.bincount(band)[band] / sizes[band])
