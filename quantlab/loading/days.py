"""The tally files and filled sheets of many days, as one study."""

from collections.abc import Sequence
from pathlib import Path

from quantlab import words
from quantlab.counts import Tally
from quantlab.counts.parts import Part, single
from quantlab.errors import InputError
from quantlab.loading.combining import Side, total
from quantlab.loading.given_sheets import GivenSheets
from quantlab.loading.loaded import Loaded
from quantlab.readers.reading import Reading
from quantlab.sheets import dated_labels, own_day

_ENDINGS = (".json", ".csv", ".tsv", ".xlsx")


def files_in(path: Path) -> list[Path]:
    """A folder's tally files, sheets and tables. Anything else, such as a Parquet folder, stands for itself."""
    found = sorted(each for each in path.iterdir() if each.suffix in _ENDINGS) if path.is_dir() else []
    return [each for each in found if each.name[0] not in "._~"] or [path]


def from_days(loaded: Loaded, days: Sequence[GivenSheets], side: Side | None) -> None:
    """The sheets give the labels. The rows to count come from the tally files, or else from a day's own sheet."""
    filled = [sheets.read() for sheets in days]
    counted = single(side.read({}).parts, loaded.only)[1].target if side else None
    if counted is not None and not (isinstance(counted, Tally) and counted.periods):
        raise InputError(
            "A sheet needs the rows that it was drawn from, or their tally with the date as the group."
        )
    parts = [] if counted is None else [counted.unlabelled]
    parts += [
        rows
        for rows in filter(None, map(own_day, filled))
        if not counted or counted.group_positions(rows.groups) < 0
    ]
    labelled = dated_labels(filled)
    target = total(parts) if parts else None
    if target is None or (target.group_positions(labelled.groups) < 0).any() or not labelled.periods:
        raise InputError("These sheets were drawn from different rows. Give each day's tally file with them.")
    loaded.parts = {"": Part(validation=labelled, target=target)}
    loaded.labelled = loaded.counted = Reading(parts=loaded.parts, answers=filled[-1].reading.answers)
    loaded.drawn_as = {"sampling": "by-probability", "threshold": filled[-1].design["threshold"]}
    files = words.rows(sum(len(sheets.rounds) for sheets in days), "sheet")
    loaded.notes += (f"Read {words.rows(labelled.labels, 'label')} from {files}.",)
    if counted and counted.labels:
        loaded.warnings += (
            f"Only the sheets' labels are used, and not the {counted.labels:,.0f} in the tallies.",
        )
