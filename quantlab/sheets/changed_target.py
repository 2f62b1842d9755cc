"""Labels outlive their file: it may have grown, gained a system, or been scored again since the draw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.errors import AmbiguousInput
from quantlab.sheets.finding_rows import Match, WrongTarget, first_round, match, same_rows
from quantlab.sheets.format import NO_SCORE, SheetDesign, bands_of, fingerprint, group_print
from quantlab.sheets.rounds import Round, pooled_design
from quantlab.sheets.target_file import TargetFile

_MOST_SYSTEMS = 50


def locate(rounds: list[Round], file: TargetFile, same_target: bool = False) -> Match:
    """The sheets' rows in the file as it was, or as it has become."""
    try:
        return match(rounds, file, same_target)
    except WrongTarget as error:
        if found := _in_grown(rounds, file) or _in_rescored(rounds, file, same_target, str(error)):
            return found
        raise


def _in_grown(rounds: list[Round], file: TargetFile) -> Match | None:
    latest = rounds[-1].design
    if (added := len(file.rows) - latest.rows - latest.no_output) <= 0:
        return None
    found: dict[bytes, Match] = {}
    for new, system in _additions(file, added):
        if (each := _without(rounds, file, new, system)) is not None:
            found.setdefault(new.to_numpy().tobytes(), each)
    return next(iter(found.values())) if len(found) == 1 else None


def _without(rounds: list[Round], file: TargetFile, new: pd.Index, system: list[object]) -> Match | None:
    """The match, if the file without the `new` rows is the one that the sheets were drawn from."""
    old = replace(file, counted=file.counted.drop(new))
    orders = (
        file.table.index,
        file.table.index.drop(new),
    )  # The rows have kept their numbers, or have moved down.
    numbered = {
        fingerprint(old.recorded.set_axis(order.get_indexer(old.recorded.index))): order for order in orders
    }
    if not all(each.design.target in numbered for each in rounds):
        return None
    places = [pd.Series(numbered[each.design.target][each.rows.index], each.rows.index) for each in rounds]
    pilot = first_round(rounds, old, pd.Index(pd.concat(places)))
    if system and rounds[-1].design.labelled == "clusters":
        note = f"{words.listed(system)} has been added since the draw, and has no labels of its own."
        return Match(
            file, places, pilot, notes=(note,), closed="A system has been added since the earlier sheets."
        )
    doubt = (
        f"The target has grown by {words.rows(len(new))} since the draw. The labels cannot speak for those, so they "
        "are left out. To count them, draw a sheet from them alone."
    )
    return Match(old, places, pilot, doubts=(doubt,))


def _additions(file: TargetFile, added: int) -> Iterator[tuple[pd.Index, list[object]]]:
    """The rows that may be new: all those of some groups, with their names; or the last, or the first."""
    rows = file.rows
    if "group" in rows and rows["group"].nunique() <= _MOST_SYSTEMS:
        names = rows["group"].drop_duplicates().tolist()
        for some in (*([name] for name in names), *(names[start:] for start in range(1, len(names) - 1))):
            if (is_new := rows["group"].isin(some)).sum() == added:
                yield rows.index[is_new], some
    yield rows.index[-added:], []
    yield rows.index[:added], []


def _in_rescored(rounds: list[Round], file: TargetFile, same_target: bool, refusal: str) -> Match | None:
    """Rows that were drawn at random stay so. Those that were drawn by band keep the chances of their old bands."""
    latest, (sampling, bands) = rounds[-1].design, pooled_design(each.design for each in rounds)
    design = DESIGNS[sampling]
    if (
        len(file.rows) != latest.rows + latest.no_output
        or design.role == "probability"
        or (design.role and bands)
    ):
        return None
    if len(file.recorded) == latest.rows and latest.groups not in ("", group_print(file.recorded)):
        return None
    has_old_scores = any(each.histogram for each in rounds) and not any(
        each.rows["score"].hasnans for each in rounds
    )
    if design.uses_bands and (not has_old_scores or any(each.design.pilot for each in rounds)):
        return None
    places = [found for each in rounds if (found := same_rows(each.shown, file)) is not None]
    if len(places) < len(rounds):
        return None
    if not same_target:
        question = (
            f"{refusal} Or does this file hold the very same rows, scored again? Then the labels still serve."
        )
        raise AmbiguousInput(question, "same_target", [True])
    return Match(
        file,
        places,
        first_round(rounds, file, pd.Index(pd.concat(places))),
        notes=("The rows have been scored again since the draw. The new scores are used.",),
        is_rescored=True,
        closed="The earlier sheets were drawn by scores that have since changed."
        if design.uses_bands
        else "",
    )


def old_chances(rounds: list[Round], design: SheetDesign, old_scores: pd.Series) -> pd.Series:
    """For labelled rows with these scores at the draw: the part of their band that was labelled."""
    histogram = next(each.histogram for each in reversed(rounds) if each.histogram)
    lines = histogram.with_labels(old_scores.iloc[:0], old_scores.iloc[:0], design.no_output)
    output = lines.iloc[:, 0]
    sizes = lines["count"].groupby(bands_of(lines, design)).sum()
    drawn = old_scores.replace(NO_SCORE, np.nan).astype(output.dtype).to_frame(output.name)
    band = pd.Series(bands_of(drawn, design), old_scores.index)
    return band.map(band.value_counts() / sizes)
