"""Find the sheets' rows in the target file, which may have been sorted or rounded since."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.sources import Source
from quantlab.readers.values import text_of
from quantlab.sheets.format import (
    SheetDesign,
    fingerprint,
    group_print,
    output_of,
    scores_of,
    weight_sums,
)
from quantlab.sheets.rounds import Round
from quantlab.sheets.spellings import on_topic
from quantlab.sheets.target_file import TargetFile, open_target
from quantlab.texts import TEXT

SINGLE_PRECISION = 2e-7
"""The relative error of a score that went through a file of single-precision numbers."""
WEIGHT_ROUNDING = 0.002
"""The relative change in the weights' sums that is put down to rounding."""


class WrongTarget(InputError):
    """The sheet was drawn from another file."""


@dataclass(frozen=True)
class Match:
    """A target file and the sheets that were drawn from it."""

    file: TargetFile
    """With its scores as they were at the draw."""
    places: list[pd.Series]
    """For each sheet, from its rows' positions at the draw to their positions in `file`."""
    pilot: pd.Series
    """The labels in the file itself that count as a first round."""
    slack: float = 0.0
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    is_rescored: bool = False
    """Whether `file` has new scores."""
    closed: str = ""
    """Why no round can be added, if none can."""


def target_of(design: SheetDesign, target: Source, decimal: str | None) -> TargetFile:
    """The target, read as it was for the draw. Saved again, it may have another `decimal` mark."""
    answers = {**design.answers, "decimal": decimal or design.answers.get("decimal")}
    try:
        file = open_target(target, design.topic, answers, pinned=True)
        if len(file.recorded) == design.rows + 1:  # Version 1 took any last row named Total for a summary.
            return open_target(target, design.topic, answers | {"last_row": "summary"}, pinned=True)
    except InputError as error:
        if isinstance(error, AmbiguousInput) and error.argument == "decimal":
            raise
        if isinstance(error, AmbiguousInput) and error.argument == "last_row":
            return open_target(target, design.topic, answers | {"last_row": "summary"}, pinned=True)
        raise _wrong(design, f"reading it gave: {getattr(error, 'question', error)}") from None
    return file


def match(rounds: list[Round], file: TargetFile, same_target: bool = False) -> Match:
    """Place every sheet's rows, or refuse the file. `same_target` vouches for one that cannot be checked."""
    latest, exact = rounds[-1].design, fingerprint(file.recorded)
    no_output = len(file.rows) - len(file.recorded)
    if len(file.recorded) != latest.rows or latest.no_output not in (0, no_output):
        without = f", {no_output:,} of them with no output" if no_output else ""
        raise _wrong(latest, f"this one has {len(file.rows):,}{without}")
    slack = _rounding(file) + 2 * max(each.design.slack for each in rounds)
    moves: dict[str, pd.Series] = {}
    verified = any(each.design.target == exact for each in rounds)
    for print_ in sorted({each.design.target for each in rounds}, key=lambda each: (each != exact, each)):
        same = [each for each in rounds if each.design.target == print_]
        rows, shown = (_once([getattr(each, name) for each in same]) for name in ("rows", "shown"))
        found = rows.index.to_series() if print_ == exact else _by_original_order(print_, shown, file)
        verified |= found is not None
        if found is None:
            taken = pd.Index([place for moved in moves.values() for place in moved])
            found = _by_columns(rows["score"], shown, file, slack, taken, latest)
        moves[print_] = found
    places = [moves[each.design.target][each.rows.index] for each in rounds]
    pilot = first_round(rounds, file, pd.Index(pd.concat(places)))
    if latest.target == exact:
        return Match(file, places, pilot)
    notes = ("The target has been sorted or saved again since the draw. The sheet's rows were found in it.",)
    if verified:
        return Match(file, places, pilot, notes=notes)
    return _by_histogram(rounds, Match(file, places, pilot, slack, notes), same_target)


def _once(tables: list[pd.DataFrame]) -> pd.DataFrame:
    joined = pd.concat(tables, join="inner")
    return joined[~joined.index.duplicated()]


def first_round(rounds: list[Round], file: TargetFile, drawn: pd.Index) -> pd.Series:
    """The file's own labels, if a sheet counts them. Labels that were copied in from the sheets are no part."""
    size = max(each.design.pilot for each in rounds)
    if not size:
        return file.labels.iloc[:0]
    first = next(each.design for each in rounds if each.design.pilot)
    labels = file.labels if first.no_output else file.labels.filter(file.recorded.index)
    pilot = labels if len(labels) == size else labels.drop(drawn, errors="ignore")
    if len(pilot) != size:
        raise InputError(
            f"The sheet adds to {words.rows(size, 'label')} in the target file, which now has {len(pilot):,} "
            "outside the sheet. Use the file as it was at the draw, or read the sheet without it."
        )
    return pilot


def _by_histogram(rounds: list[Round], found: Match, same_target: bool) -> Match:
    """Check the file's scores against a sheet's histogram, and undo their rounding."""
    latest, file = rounds[-1].design, found.file
    if latest.groups not in ("", group_print(file.recorded)):
        raise _wrong(latest, "this one has as many, but other groups")
    if not np.allclose(weight_sums(file.recorded), latest.weights, rtol=WEIGHT_ROUNDING, atol=0):
        raise _wrong(latest, "this one has as many, but other weights")
    histogram = next((each.histogram for each in reversed(rounds) if each.histogram), None)
    if histogram is None:
        if not same_target:
            raise AmbiguousInput(
                "This is not the target as it was at the draw, although the sheet's rows are in it. The sheet "
                "does not record the scores, so they cannot be checked. Does the file hold the same scores, "
                "only sorted or rounded?",
                "same_target",
                [True],
            )
        doubt = (
            "The sheet does not record the target's scores, so they could not be checked. The estimate rests on "
            "your word that they are the same."
        )
        return replace(found, slack=0.0, doubts=(doubt,))
    output = output_of(file.recorded)
    drawn = _once([each.rows.set_axis(place) for each, place in zip(rounds, found.places, strict=True)])
    known = drawn["score"].dropna().filter(output.index)
    pilot = found.pilot.index.intersection(output.index).difference(known.index)
    scores = histogram.restored(output, known, pilot, found.slack)
    if scores is None:
        raise _wrong(latest, "this one has as many, but other scores")
    restored = replace(file, counted=file.counted.assign(**{output.name: scores}))
    return replace(found, file=restored, slack=float((scores - output).abs().max()) and found.slack)


def _rounding(file: TargetFile) -> float:
    """How far rounding to the file's own number of decimals or digits can have moved a score."""
    if "score" not in file.rows:
        return 0.0
    scores = file.rows["score"].dropna().unique().astype(np.float64)
    largest = float(np.abs(scores).max(initial=0))
    if file.answers.get("scale") == "logits":
        half = _half_unit(logit(scores[(scores > 1e-6) & (scores < 1 - 1e-6)])) / 4
    else:
        half = min(_half_unit(scores), 0.05 * max(largest, 1))  # A score rounded to 0 or 1 is a verdict.
    return half + SINGLE_PRECISION * largest


def _half_unit(values: FloatArray) -> float:
    values = values[values != 0]
    magnitudes = 10.0 ** np.floor(np.log10(np.abs(values)))

    def half(scaled: FloatArray) -> float:
        fits = (d for d in range(8) if np.allclose(np.round(scaled, d), scaled, rtol=1e-9, atol=0))
        return 0.5 * 10.0 ** -next(fits, 8)

    # Fixed decimals show as small values with few digits; only then are significant digits not in question.
    by_decimals, by_digits = half(values), half(values / magnitudes) * magnitudes.max(initial=0)
    return max(by_decimals, by_digits)


def _by_original_order(wanted: str, shown: pd.DataFrame, file: TargetFile) -> pd.Series | None:
    """Where sorting the file by one of its columns gives the fingerprint back, every row is known for sure.

    The sheet's own columns must bear that out, or else the scores were sorted apart from their rows.
    """
    shown = shown.drop(columns=file.giveaways, errors="ignore").sort_index()
    for order in _orders(file.table, shown):
        if fingerprint(file.recorded.reindex(order).reset_index(drop=True).dropna()) == wanted:
            places = pd.Series(order[shown.index], index=shown.index)
            if _agree(shown, file, places):
                return places
    return None


def _agree(shown: pd.DataFrame, file: TargetFile, places: pd.Series) -> bool:
    """Whether the file has the sheet's values at these places, in each column that still has them anywhere."""
    for name in shown.columns.intersection(file.table.columns).difference(file.giveaways):
        ours, column = _comparable(shown[name]), file.table[name]
        differs = (ours.to_numpy() != _comparable(column.loc[places[shown.index]]).to_numpy()).any()
        if differs and ours.isin(_comparable(column.loc[file.rows.index])).all():
            return False
    return True


def same_rows(shown: pd.DataFrame, file: TargetFile) -> pd.Series | None:
    """Where a sheet's rows are, whatever their scores: by an id column, or else at their old places."""
    ours, theirs, usable = _side_by_side(shown, file)
    if not usable or len(usable) < len(ours.columns):
        return None
    ids = [name for name in usable if theirs[name].is_unique]
    places = theirs.index[pd.Index(theirs[ids[0]]).get_indexer(ours[ids[0]])] if ids else shown.index
    agree = (theirs.reindex(places).to_numpy(object, na_value=None) == ours.to_numpy(object)).all()
    return pd.Series(places, index=shown.index) if agree and places.is_unique else None


def _side_by_side(shown: pd.DataFrame, file: TargetFile) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The columns that the sheet and the file share, and those in which the file still has the sheet's values."""
    names = [name for name in shown if name in file.table and name not in file.giveaways]
    ours = pd.DataFrame({name: _comparable(shown[name]) for name in names}, index=shown.index)
    theirs = pd.DataFrame({name: _comparable(file.table[name]) for name in names}, index=file.table.index)
    theirs = theirs.loc[file.rows.index]
    return ours, theirs, [name for name in names if ours[name].isin(theirs[name]).all()]


def _orders(table: pd.DataFrame, shown: pd.DataFrame) -> Iterator[pd.Index]:
    """The orders to try. Sorting is slow, so it is done only by a column that rises along the sheet's own rows."""

    def as_text(column: pd.Series) -> pd.Index:
        return _comparable(column).sort_values().index

    def naturally(column: pd.Series) -> pd.Index:
        if column.dtype.kind in "iu":
            return column.sort_values().index
        texts = _comparable(column)
        return pd.DataFrame({"size": texts.str.len(), "text": texts}).sort_values(["size", "text"]).index

    for name in [name for name in shown if name in table and shown[name].is_unique][:5]:
        for order in (naturally, as_text):
            if order(shown[name]).equals(shown.index):
                yield order(table[name])
    yield table.index[::-1]


def _by_columns(
    scores: pd.Series,
    shown: pd.DataFrame,
    file: TargetFile,
    slack: float,
    taken: pd.Index,
    design: SheetDesign,
) -> pd.Series:
    """By an id column; else by position; else among the rows that agree in every column and in score."""
    (ours, theirs, usable), output = _side_by_side(shown, file), scores_of(file.rows)
    # A column of fractions may have been rounded too, so it is no id.
    ids = [
        name for name in theirs if theirs[name].is_unique and not theirs[name].str.fullmatch(_FRACTION).any()
    ]
    if ids and not set(ids) & set(usable):
        missing = ours[ids[0]][~ours[ids[0]].isin(theirs[ids[0]])]
        raise _wrong(design, f"its column {ids[0]!r} lacks {words.listed(missing)}")

    def candidates() -> Iterator[Any]:
        for name in ids:
            if name in usable:
                yield theirs.index[pd.Index(theirs[name]).get_indexer(ours[name])]
        if (theirs[usable].reindex(ours.index) == ours[usable]).all(axis=None) and (
            usable or scores.notna().all()
        ):
            yield ours.index
        if scores.notna().all() and _interchangeable(theirs[usable], file.rows):
            yield _among_equals(ours[usable], scores, theirs[usable].drop(taken), output.drop(taken), slack)

    for places in candidates():
        found = output.reindex(places).to_numpy(np.float64)
        if (
            pd.Index(places).is_unique
            and (np.abs(found - scores.fillna(pd.Series(found, scores.index))) <= slack).all()
        ):
            return pd.Series(places, index=scores.index)
    raise _wrong(design, "this one has as many, but other scores, groups or order")


def _interchangeable(columns: pd.DataFrame, rows: pd.DataFrame) -> bool:
    """Whether rows that agree in these columns also agree in their group, cluster and weight."""
    roles = rows.filter(["group", "cluster", "weight"]).add_prefix(" ")
    both = pd.concat([columns, roles], axis=1).assign(_=0)
    return bool(both.duplicated().sum() == columns.assign(_=0).duplicated().sum())


def _among_equals(
    ours: pd.DataFrame, scores: pd.Series, theirs: pd.DataFrame, output: pd.Series, slack: float
) -> pd.Series:
    """Rows that agree in every column cannot be told apart, so each takes the first free one with its score."""
    keys = pd.concat([ours, theirs]).assign(_=0).groupby([*ours.columns, "_"]).ngroup().to_numpy()
    wanted, offered = scores.groupby(keys[: len(ours)]), output.groupby(keys[len(ours) :])
    places = pd.Series(-1, index=scores.index)
    for key, part in wanted:
        if key in offered.indices:
            part, free = part.sort_values(), offered.get_group(key).sort_values()
            steps = np.arange(len(part))
            at = np.maximum.accumulate(np.searchsorted(free, part - slack) - steps) + steps
            places[part.index] = free.index[np.minimum(at, len(free) - 1)]
    return places.to_numpy()


_FRACTION = r"-?\d*[.,]\d+(?:e[-+]?\d+)?"


def _comparable(column: pd.Series) -> pd.Series:
    """Cells as text, without what a spreadsheet adds or drops: an apostrophe, leading zeros, letter case."""
    if column.dtype.kind not in "iu" and column.dtype != TEXT:
        column = column.astype(object).map(text_of)
    texts = column.astype(TEXT).fillna("").str.strip().str.lower().str.removeprefix("'")
    return texts.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def _wrong(design: SheetDesign, found: str) -> WrongTarget:
    return WrongTarget(
        f"This is not the target that the sheet was drawn from, which had {words.rows(design.rows + design.no_output)}"
        f"{on_topic(design)}; {found.rstrip('.')}. Use the original file."
    )
