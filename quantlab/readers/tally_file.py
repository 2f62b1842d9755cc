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
from quantlab.counts.matrix import RepeatedCounts
from quantlab.counts.parts import Part
from quantlab.counts.recoding import known_classes, place_of
from quantlab.counts.spec import CONFIDENCE_STEPS, JUDGES, NAMED_KEYS, NO_OUTPUT, ROW_KEYS, SUMS, UNSURE
from quantlab.errors import InputError
from quantlab.readers.reading import Reading
from quantlab.readers.saving import write_file

FORMAT = "quantlab-tally"
VERSION = 4

_MARK = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT.encode())
_ONE_OF_SEVERAL = re.compile(
    r"The positive class is ['\"](?P<name>.*?)['\"].*, against (the other |.+, )|Each of the (?!2 )\d+ classes"
)
_POSITIVE = re.compile(r"The positive class is ['\"](?P<name>.*?)['\"]")
_SIDES = ("validation", "target", "truth")
_FLAGS = ("pools_classes", "turned", "exact")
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
            stored["all_classes"] = counted.all_classes and place(counted.all_classes)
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
        "names": {key: _stored_names(names) for key, names in counted.names.items()},
        **{name: getattr(counted, name) for name in ("classes", "bounds", "positive", "rest", "warnings")},
        **{name: getattr(counted, name) for name in _FLAGS},
        "columns": dict(counted.columns),
        "cells": {name: np.nan_to_num(array) for name, array in {**counted.keys, **counted.sums}.items()},
    }


def _stored_names(names: pd.Index) -> dict[str, Any]:
    if isinstance(names, pd.MultiIndex):
        return {"columns": [[name, _stored_names(names.get_level_values(name))] for name in names.names]}
    values = names.tolist()
    kind = next(kind for kind, (fits, _) in _NAME_TYPES.items() if all(isinstance(v, fits) for v in values))
    return {"type": kind, "values": list(map(str, values))}


def is_tally_file(data: bytes) -> bool:
    """Whether the file says that it is one, whole or not. A tool may have sorted its keys."""
    return data[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and bool(_MARK.search(data))


def read_tally_file(data: bytes, **answers: object) -> Reading:
    """What `tally_file` wrote, in this release or an earlier one. No answer but `positive` changes the counts."""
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
    if "positive" in answers:
        reading = _counting(answers["positive"], reading)
    for name, value in answers.items():
        if reading.answers.get(name, value) != value:
            raise InputError(
                f"This tally file was counted with {name} {reading.answers[name]!r}, not {value!r}. "
                "Count the rows again to change that."
            )
    late = [name for name in answers if name not in reading.answers]
    notes = [f"Not applied, since the rows are counted already: {words.listed(late)}."] if late else []
    return replace(reading, notes=(*reading.notes, *notes))


def _counting(name: str, reading: Reading) -> Reading:
    """With the class `name` counted, if every side has it and counts one and the same class."""
    sides = [side for part in reading.parts.values() for role in _SIDES if (side := getattr(part, role))]
    if not all(isinstance(side, Tally) and place_of(name, known_classes(side)) >= 0 for side in sides):
        return reading
    if len({side.positive for side in sides}) > 1:
        return reading
    notes = reading.notes
    if place_of(name, (sides[0].positive or "",)) < 0:
        notes += (f"The class {name!r} is counted instead, as asked.",)

    def counted(role: str, side: Tally) -> Tally:
        return replace(side.counting(name), notes=notes)

    parts = {topic: part.changed(counted, Tally) for topic, part in reading.parts.items()}
    return replace(reading, parts=parts, notes=notes, answers={**reading.answers, "positive": name})


def _reading(document: dict[str, Any]) -> Reading:
    grids = [checked("a cut", cuts, low=-_LARGEST, high=_LARGEST) for cuts in document["grids"]]
    _require(
        all(cuts.ndim == 1 and cuts.size and (cuts[1:] > cuts[:-1]).all() for cuts in grids), "cuts must rise"
    )
    notes = tuple(dict.fromkeys(["Read a tally file.", *map(str, document["notes"])]))
    listed = document["tallies"]
    if document["version"] < 4:
        listed = [_as_version_4(stored, listed, notes, document["version"]) for stored in listed]
    tallies = {at: _tally(stored, dict(enumerate(grids)), notes) for at, stored in enumerate(listed)}
    joined = {at: _joined(tallies[at], stored["all_classes"], tallies) for at, stored in enumerate(listed)}
    parts = {topic: _part(stored, joined) for topic, stored in document["parts"].items()}
    _require(bool(parts), "it has no parts")
    return Reading(parts=parts, notes=notes, answers=_as_text(document["answers"]))


def _as_version_4(
    stored: dict[str, Any], listed: list[dict[str, Any]], notes: tuple[str, ...], version: int
) -> dict[str, Any]:
    """A tally of an earlier file. Mostly, only its notes say which class it counts."""
    names = {key: stored[field] for key, field in NAMED_KEYS.items() if stored.get(field) is not None}
    warnings = [
        f"Column {column!r} looks like a {role}, and these rows were counted without it. If it is one, count them "
        f"again with {role}={column!r}."
        for role, column in stored.get("unused", {}).items()
    ]
    found: dict[str, Any] = (
        {"classes": None, "bounds": None, "columns": {}} | stored | dict.fromkeys(_FLAGS, False)
    )
    found |= {"names": names, "warnings": warnings, "positive": None, "rest": [], "all_classes": None}
    if found["classes"] is not None or found["bounds"] is not None:
        return found
    if (among := stored.get("among")) is not None:
        classes = [] if among["tally"] is None else listed[among["tally"]]["classes"]
        rest = [name for name in classes if name != among["name"]]
        pooled = {"pools_classes": True, "all_classes": among["tally"]} if len(rest) != 1 else {}
        return found | {"positive": among["name"], "rest": rest} | pooled
    if version < 3 and (several := next(filter(None, map(_ONE_OF_SEVERAL.match, notes)), None)):
        return found | {"positive": several["name"] or "the one counted", "pools_classes": True}
    said = {match["name"] for match in map(_POSITIVE.match, notes) if match}
    return found | {"positive": said.pop() if len(said) == 1 else None}


def _joined(counted: Tally, whole: int | None, tallies: dict[int, Tally]) -> Tally:
    if whole is None:
        return counted
    rows = tallies[whole]
    _require(
        counted.positive in (rows.classes or ()) and bool(np.isclose(rows.total, counted.total)),
        "one class does not fit the tally of all classes",
    )
    return replace(counted, all_classes=rows)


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
    cuts = None if stored["grid"] is None else grids[stored["grid"]]
    names = {str(key): _names(each, gaps=key == JUDGES) for key, each in stored["names"].items()}
    _require(not names.keys() & {*ROW_KEYS, *SUMS}, "a list of names has no key")
    classes = None if stored["classes"] is None else tuple(map(str, stored["classes"]))
    bounds = None
    if stored["bounds"] is not None:
        low, high = checked("bounds", stored["bounds"], low=-MAX_COUNT).tolist()
        bounds = (low, high)
    cells = _cells(stored["cells"], names, cuts, classes, bounds)
    flags: dict[str, Any] = {name: bool(stored[name]) for name in _FLAGS}
    counted = Tally.of_cells(
        keys={key: cells.pop(key) for key in names},
        names=names,
        **cells,
        cuts=cuts,
        classes=classes,
        bounds=bounds,
        positive=None if stored["positive"] is None else str(stored["positive"]),
        rest=tuple(map(str, stored["rest"])),
        **flags,
        columns=_as_text(stored["columns"]),
        left_out={reason: checked_number("left_out", rows) for reason, rows in stored["left_out"].items()},
        notes=notes,
        warnings=tuple(map(str, stored["warnings"])),
    )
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
    codes = {"group": (0, 0), "fold": (0, 0)}
    codes |= {key: (-1 if key == "fold" else 0, len(each) - 1) for key, each in names.items()}
    codes |= {
        "level": (NO_OUTPUT, last if cuts is None else len(cuts)),
        "confidence": (0, CONFIDENCE_STEPS),
        "label": (UNSURE, last),
    }
    signed = {"score_sum": _LARGEST, "rater_totals": _LARGEST, "rating": MAX_COUNT}
    ranges = codes | {name: (-most, most) for name, most in signed.items()}
    ranges |= {"probability": (0, 1), "count": (0, MAX_COUNT)}
    required = ("group", "fold", "level", "label", "count", "score_sum", *names)
    cells: dict[str, Any] = {}
    for name in (*required, *(name for name in (*ROW_KEYS, *SUMS) if name in stored)):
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
        ("cluster" in stored, "cluster" in names),
        ("stratum" in stored, "stratum" in names),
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


def _names(stored: dict[str, Any], *, gaps: bool) -> pd.Index:
    """With `gaps`, a value may be missing, as a judge's output may."""
    if "columns" in stored:
        columns = {str(name): _values(each, gaps) for name, each in stored["columns"]}
        names: pd.Index = pd.MultiIndex.from_frame(pd.DataFrame(columns))
    else:
        names = _values(stored, gaps)
    _require(names.is_unique, "a name is listed twice")
    return names


def _values(stored: dict[str, Any], gaps: bool) -> pd.Index:
    _, read = _NAME_TYPES[stored["type"]]
    values = pd.Index([read(value) for value in stored["values"]])
    _require(gaps or not values.hasnans, "a name is missing")
    return values


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(cause)
