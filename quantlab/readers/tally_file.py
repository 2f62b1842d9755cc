"""The tally file: counted rows as versioned JSON. docs/large-data.md describes the format.

Every later release must open every version written here.
"""

import datetime
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import MAX_COUNT, FloatArray, checked, checked_number
from quantlab.counts import Counts, Tally
from quantlab.counts.grid import CONFIDENCE_STEPS
from quantlab.counts.matrix import RepeatedCounts
from quantlab.counts.parts import Part
from quantlab.counts.tallies import KEYS, NAMED_KEYS, NO_OUTPUT, SUMS, Among
from quantlab.errors import InputError
from quantlab.readers.reading import Reading
from quantlab.readers.saving import write_file

FORMAT = "quantlab-tally"
VERSION = 3

_MARK = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT.encode())
_ONE_OF_SEVERAL = re.compile(
    r"The positive class is ['\"](?P<name>.*?)['\"].*, against (the other |.+, )|Each of the (?!2 )\d+ classes"
)
_SIDES = ("validation", "target", "truth")
_LARGEST = float(np.finfo(np.float64).max)
_NAME_TYPES: dict[str, tuple[type, Callable[[Any], Any]]] = {
    "boolean": (bool, {"False": False, "True": True}.__getitem__),
    "integer": (int, int),
    "number": (float, float),
    "datetime": (datetime.datetime, pd.Timestamp),
    "date": (datetime.date, datetime.date.fromisoformat),
    "text": (object, str),
}
"""Names are stored as text, with the first type that fits them all. This reads one back."""


def write_tally(counted: Tally | Mapping[str, Tally], path: str | PathLike[str]) -> None:
    """Save counts as a small file that every page, command and reader takes in place of the rows.

    Parameters
    ----------
    counted
        A tally, or a dict with one for each topic.
    path
        The JSON file to write.

    Returns
    -------
    None

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from quantlab import read_predictions, tally
    >>> with TemporaryDirectory() as folder:
    ...     write_tally(tally(score=[0.9, 0.6, 0.2]), f"{folder}/counts.json")
    ...     read_predictions(f"{folder}/counts.json").counts(0.5)
    Counts(flagged=2, total=3)
    """
    by_topic = counted if isinstance(counted, Mapping) else {"": counted}
    if not by_topic or not all(isinstance(one, Tally) for one in by_topic.values()):
        raise InputError("write_tally takes a Tally, or a dict with one for each topic, and then a path.")
    parts = {
        str(topic): Part(validation=one if one.labels else None, target=one)
        for topic, one in by_topic.items()
    }
    notes = dict.fromkeys(note for one in by_topic.values() for note in one.notes)
    write_file(Path(path), tally_file(Reading(parts=parts, notes=tuple(notes))))


def tally_file(reading: Reading) -> bytes:
    """The file that holds a reading of rows. A tally or a grid that is used twice is stored once."""
    grids: dict[tuple[float, ...], int] = {}
    places: dict[int, int] = {}
    tallies: list[dict[str, Any]] = []

    def place(counted: Tally) -> int:
        if id(counted) not in places:
            cuts = counted.cuts
            grid = None if cuts is None else grids.setdefault(tuple(cuts.tolist()), len(grids))
            places[id(counted)] = len(tallies)
            tallies.append(stored := {"grid": grid, **_stored_tally(counted)})
            if counted.among is not None:
                rows, name = counted.among
                stored["among"] = {"tally": None if rows is None else place(rows), "name": name}
        return places[id(counted)]

    parts = {topic: _stored_part(part, place) for topic, part in reading.parts.items()}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "notes": reading.notes,
        "answers": _as_text(reading.answers),
        "parts": parts,
        "tallies": tallies,
        "grids": list(grids),
    }
    lines = (
        f'"{key}":{json.dumps(value, separators=(",", ":"), default=_plain)}'
        for key, value in document.items()
    )
    return ("{" + ",\n".join(lines) + "}\n").encode()


def _as_text(answers: Mapping[str, object]) -> dict[str, str]:
    """The answers that say what was counted. The grid holds the thresholds."""
    return {name: str(value) for name, value in answers.items() if name != "thresholds" and value is not None}


def _plain(array: FloatArray) -> list[float]:
    whole = (np.abs(array) < 2**53).all() and (array % 1 == 0).all()
    return (array.astype(np.int64) if whole else array).tolist()


def _stored_part(part: Part, place: Callable[[Tally], int]) -> dict[str, Any]:
    if part.by_threshold or not isinstance(part.validation, Tally | None):
        raise InputError("A confusion matrix is counted already. Use its file as it is.")
    stored: dict[str, Any] = {
        name: place(side) for name in _SIDES if isinstance(side := getattr(part, name), Tally)
    }
    if isinstance(part.target, Counts):
        counts = part.target
        stored["counts"] = {"flagged": counts.flagged, "total": counts.total, "entities": part.entities}
        stored["counts"] |= {"repeats": counts.repeats} if isinstance(counts, RepeatedCounts) else {}
    return stored


def _stored_tally(counted: Tally) -> dict[str, Any]:
    return {
        "rows": counted.total,
        "left_out": dict(counted.left_out),
        **{names: _stored_names(getattr(counted, names)) for names in NAMED_KEYS.values()},
        **{name: getattr(counted, name) for name in ("classes", "bounds")},
        "columns": dict(counted.columns),
        "unused": dict(counted.unused),
        "cells": {name: np.nan_to_num(array) for name, array in counted.arrays(*KEYS, *SUMS).items()},
    }


def _stored_names(names: pd.Index | None) -> dict[str, Any] | None:
    if names is None:
        return None
    values = names.tolist()
    kind = next(kind for kind, (fits, _) in _NAME_TYPES.items() if all(isinstance(v, fits) for v in values))
    return {"type": kind, "values": list(map(str, values))}


def is_tally_file(data: bytes) -> bool:
    """Whether the file says that it is one, whole or not. A tool may have sorted its keys."""
    return data[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and bool(_MARK.search(data))


def read_tally_file(data: bytes, **answers: object) -> Reading:
    """What `tally_file` wrote, in this release or an earlier one. `answers` cannot change the counts."""
    try:
        document = json.loads(data)
        version = checked_number("version", document["version"], low=1)
        reading = _reading(document) if version <= VERSION else None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = str(error).rstrip(".") if isinstance(error, InputError) else "it is cut short or was changed"
        raise InputError(
            f"This tally file is damaged: {cause}. Copy it again, or count the rows again."
        ) from None
    if reading is None:
        raise InputError(
            f"This tally file has version {version:g}, and this quantlab reads up to {VERSION}. "
            "Upgrade quantlab."
        )
    return _held_against(_as_text(answers), reading)


def _held_against(answers: dict[str, str], reading: Reading) -> Reading:
    """Refuse an answer that the rows were counted against, and report one that came too late."""
    for name, value in answers.items():
        if reading.answers.get(name, value) != value:
            raise InputError(
                f"This tally file was counted with {name} {reading.answers[name]!r}, not {value!r}. "
                "Count the rows again to change that."
            )
    late = [name for name in answers if name not in reading.answers]
    notes = [f"Not applied, since the rows are counted already: {words.listed(late)}."] if late else []
    return replace(reading, notes=(*reading.notes, *notes))


def _reading(document: dict[str, Any]) -> Reading:
    grids = [checked("a cut", cuts, low=-_LARGEST, high=_LARGEST) for cuts in document["grids"]]
    _require(
        all(cuts.ndim == 1 and cuts.size and (cuts[1:] > cuts[:-1]).all() for cuts in grids), "cuts must rise"
    )
    notes = tuple(dict.fromkeys(["Read a tally file.", *map(str, document["notes"])]))
    tallies = [_tally(stored, dict(enumerate(grids)), notes) for stored in document["tallies"]]
    by_place = dict(enumerate(tallies))
    earlier = _pooled_before_version_3(notes) if document["version"] < 3 else None
    joined = {
        at: _within(tallies[at], stored.get("among", earlier), by_place)
        for at, stored in enumerate(document["tallies"])
    }
    parts = {topic: _part(stored, joined) for topic, stored in document["parts"].items()}
    _require(bool(parts), "it has no parts")
    return Reading(parts=parts, notes=notes, answers=_as_text(document["answers"]))


def _pooled_before_version_3(notes: tuple[str, ...]) -> dict[str, Any] | None:
    """Only their notes say that earlier files count one class of several."""
    for note in notes:
        if said := _ONE_OF_SEVERAL.match(note):
            return {"tally": None, "name": said["name"] or "the one counted"}
    return None


def _within(counted: Tally, stored: dict[str, Any] | None, tallies: dict[int, Tally]) -> Tally:
    if stored is None or counted.outcome != "share":
        return counted
    rows, name = None if stored["tally"] is None else tallies[stored["tally"]], str(stored["name"])
    _require(
        rows is None or (name in (rows.classes or ()) and bool(np.isclose(rows.total, counted.total))),
        "one class does not fit the tally of all classes",
    )
    return counted.within(Among(rows, name))


def _part(stored: dict[str, Any], tallies: dict[int, Tally]) -> Part:
    sides: dict[str, Any] = {name: tallies[stored[name]] for name in _SIDES if name in stored}
    if "counts" in stored:
        flagged, total, names = (stored["counts"][key] for key in ("flagged", "total", "entities"))
        sides["target"] = Counts(flagged=flagged, total=total)
        if "repeats" in stored["counts"]:
            sides["target"] = RepeatedCounts(
                flagged=flagged, total=total, repeats=stored["counts"]["repeats"]
            )
        if names is not None:
            _require(np.shape(names) == np.shape(sides["target"].total), "counts differ in length")
            sides["entities"] = tuple(map(str, names))
    _require("validation" in sides or "target" in sides, "a part is empty")
    return Part(**sides)


def _tally(stored: dict[str, Any], grids: dict[int, FloatArray], notes: tuple[str, ...]) -> Tally:
    """Version 1 has the same layout, without the roles that version 2 added."""
    cuts = None if stored["grid"] is None else grids[stored["grid"]]
    names: dict[str, Any] = {field: _names(stored.get(field)) for field in NAMED_KEYS.values()}
    classes = None if stored.get("classes") is None else tuple(map(str, stored["classes"]))
    bounds = None
    if stored.get("bounds") is not None:
        low, high = checked("bounds", stored["bounds"], low=-MAX_COUNT).tolist()
        bounds = (low, high)
    counted = Tally(
        **_cells(stored["cells"], names, cuts, classes, bounds),
        **names,
        cuts=cuts,
        classes=classes,
        bounds=bounds,
        columns=_as_text(stored.get("columns", {})),
        unused=_as_text(stored.get("unused", {})),
        left_out={reason: checked_number("left_out", rows) for reason, rows in stored["left_out"].items()},
        notes=notes,
    ).with_cells()
    _require(
        bool(np.isclose(counted.total, stored["rows"], rtol=1e-12)), "its cells do not add up to its rows"
    )
    _require(_scores_fit_levels(counted), "some scores lie outside their level")
    return counted


def _cells(
    stored: dict[str, Any],
    names: dict[str, Any],
    cuts: FloatArray | None,
    classes: tuple[str, ...] | None,
    bounds: tuple[float, float] | None,
) -> dict[str, Any]:
    """The keys and sums, each within the range that the rest of the tally allows."""
    last = 1 if classes is None else len(classes) - 1
    codes = {
        key: (0, 0 if names[field] is None else len(names[field]) - 1) for key, field in NAMED_KEYS.items()
    }
    codes |= {
        "fold": (0 if names["folds"] is None else -1, codes["fold"][1]),
        "level": (0 if bounds is None else NO_OUTPUT, last if cuts is None else len(cuts)),
        "confidence": (0, CONFIDENCE_STEPS),
        "label": (-1, last),
    }
    ranges = codes | {
        "score_sum": (-_LARGEST, _LARGEST),
        "rating": (-MAX_COUNT, MAX_COUNT),
        "probability": (0, 1),
        "count": (0, MAX_COUNT),
    }
    cells: dict[str, Any] = {}
    for name in (*KEYS, *SUMS):
        if name in stored:
            low, high = ranges.get(name, (0, _LARGEST))
            cells[name] = checked(name, stored[name], low=low, high=high)
    size = len(cells["count"])
    for name, values in cells.items():
        shape = (size, last + 1) if name == "class_scores" else (size,)
        _require(values.shape == shape, "cells differ in length")
        if name in codes:
            _require(bool((values % 1 == 0).all()), f"{name} must hold whole numbers")
            cells[name] = values.astype(np.int64)
    together = [
        ("cluster" in cells, names["clusters"] is not None),
        ("stratum" in cells, names["strata"] is not None),
        ("rating" in cells, bounds is not None),
        ("weight" in cells, "weight_square" in cells, "row_weight" in cells),
        ("probability" in cells, "exposure" in cells),
        ("rater_pairs" in cells, "rater_gaps" in cells),
    ]
    _require(all(all(parts) or not any(parts) for parts in together), "a role is only partly there")
    return cells


def _scores_fit_levels(counted: Tally) -> bool:
    """Whether each cell's mean score lies between its cuts, to single precision."""
    judged = counted.level != NO_OUTPUT
    score, level = counted.score[judged], counted.level[judged]
    if counted.cuts is None:
        return bool(np.allclose(score, level))
    edges = np.r_[-np.inf, counted.cuts, np.inf]
    return bool(np.allclose(score, np.clip(score, edges[level], edges[level + 1]), rtol=1e-6, atol=1e-30))


def _names(stored: dict[str, Any] | None) -> pd.Index | None:
    if stored is None:
        return None
    _, read = _NAME_TYPES[stored["type"]]
    names = pd.Index([read(value) for value in stored["values"]])
    _require(names.is_unique and not names.hasnans, "a name is missing or listed twice")
    return names


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(cause)
