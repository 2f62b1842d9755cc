"""The labelling sheet as a saved format. Every later release must read what this one writes.

Around the target's own columns, a sheet has these of its own. Version 1 lacks the last two.
Version 3 is written only for a target that has rows with no output, and adds their number to the design.

- `quantlab_id`: the row's number in the target file, and check digits, as in `row17-3fa9`.
- `label`: for the labeller.
- `quantlab_order`: the row's place in the sheet as it was drawn, from 1.
- `quantlab_design`: the `SheetDesign`. It stands in every row, so that sorting or deleting rows cannot lose it.
- `quantlab_key`: the row's score, scrambled so that it cannot sway the labeller.
- `quantlab_target`: in the first few rows, the target's `ScoreHistogram`.
- `quantlab_settles`: only in a sheet of disagreements, whose labels overrule the others.
"""

import hashlib
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd

from quantlab.arrays import IntArray
from quantlab.counts.columns import as_numbers
from quantlab.counts.grid import levels
from quantlab.counts.tallies import Outcome
from quantlab.errors import InputError
from quantlab.readers.files import SHEET_MARK

VERSION = 3
ID, LABEL, ORDER, DESIGN = "quantlab_id", "label", "quantlab_order", SHEET_MARK
KEY, HISTOGRAM = "quantlab_key", "quantlab_target"
SETTLES = "quantlab_settles"
OWN_COLUMNS = (ID, LABEL, ORDER, DESIGN, KEY, HISTOGRAM, SETTLES)
ENTITY_SCORE = "highest score of its rows"
"""The column that shows a target to be a list of entities."""
OF_TARGET = " (target)"
"""Ends the name of a column of the target that is named as one of those."""
NO_SCORE = -1e30
"""Stands for the score of a row with no output."""
_SCRAMBLE = 0x9E3779B1
"""Odd, so that multiplying by it permutes the numbers below 2³²."""

Answer = str | tuple[str, ...]


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split()))


_FIELDS: dict[str, Callable[[str], Any]] = {
    "sampling": str,
    "labelled": str,
    "size": int,
    "rows": int,
    "target": str,
    "bands": _numbers,
    "threshold": float,
    "topic": str,
    "draw": str,
    "after": lambda text: tuple(text.split()),
    "pilot": int,
    "margin": float,
    "confidence_level": float,
    "groups": str,
    "slack": float,
    "positive": str,
    "question": str,
    "doubts": _numbers,
    "weights": _numbers,
    "no_output": int,
    "no_group": int,
    "unsure": int,
}
"""How to read each field of a `SheetDesign` from its text."""


@dataclass(frozen=True, kw_only=True)
class SheetDesign:
    """How a sheet was drawn, and from what. The fields from `draw` on are new in version 2."""

    sampling: str
    """With `bands`, the design of this sheet and those before it together."""
    labelled: str
    """What was drawn: `"rows"`, whole `"entities"` or whole `"clusters"`."""
    size: int
    """The sheet's rows."""
    rows: int
    """How many of the target's rows are recorded: those with an output, or with ratings all of them."""
    target: str
    """The target's `fingerprint`."""
    bands: tuple[float, ...] | None = None
    threshold: float | None = None
    topic: str = ""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """How the target file was read."""
    draw: str = ""
    """Tells this sheet from every other. Version 1 has its check digits here."""
    after: tuple[str, ...] = ()
    """The `draw` of each earlier sheet."""
    pilot: int = 0
    """How many labels in the target file itself count as a first round."""
    margin: float | None = None
    """The margin that was asked for."""
    confidence_level: float = 0.95
    groups: str = ""
    """The target's `group_print`."""
    slack: float = 0.0
    """How far the scores in the keys may be from the original ones, after a draw from a rounded target."""
    positive: str = ""
    classes: tuple[str, ...] = ()
    """With `positive`, the names that a labeller may write."""
    question: str = "overall"
    doubts: tuple[float, ...] = ()
    """For a draw by weight, the factor on the weights in each of this sheet's own bands, with any no output last."""
    weights: tuple[float, ...] = ()
    """The target's `weight_sums`."""
    no_output: int = 0
    """The target's other rows, which could be drawn too."""
    no_group: int = 0
    """The rows that were left out of the target, and could not be drawn."""
    unsure: int = 0
    """How many rows of the target file's own first round are unsure. They are not part of `pilot`."""

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.answers)

    @property
    def cuts(self) -> tuple[float, ...]:
        """The thresholds that the target must be counted at."""
        return (*(self.bands or ()), *([] if self.threshold is None else [self.threshold]))

    @property
    def one_group(self) -> str:
        """What `groups` is where all the rows have the same one."""
        return group_print(pd.DataFrame({"group": np.zeros(self.rows, dtype=np.int8)}))

    def encoded(self) -> str:
        """As a URL's query, which has no comma, quote or space for a spreadsheet to act on."""
        pairs = [("version", "3" if self.no_output else "2")]
        for name in _FIELDS:
            value = getattr(self, name)
            if value != self.__dataclass_fields__[name].default:
                pairs.append((name, " ".join(map(str, value)) if isinstance(value, tuple) else str(value)))
        pairs += [("class", name) for name in self.classes]
        for name, answer in self.answers.items():
            pairs += (
                [(f"read.{name}", answer)]
                if isinstance(answer, str)
                else [(f"list.{name}", x) for x in answer]
            )
        query = urlencode(pairs)
        return f"{query}&check={digest(query, 3)}"

    @classmethod
    def decoded(cls, cell: str) -> "SheetDesign":
        query, _, check = cell.rpartition("&check=")
        pairs = parse_qsl(query, keep_blank_values=True)
        texts = {"draw": check} | dict(pairs)
        if texts.get("version", "").isdecimal() and int(texts["version"]) > VERSION:
            raise InputError("This sheet was made by a later release of quantlab. Upgrade to read it.")
        if check != digest(query, 3):
            raise InputError(
                f"The column {DESIGN} has been changed. Copy it back from the sheet as it was downloaded."
            )
        answers: dict[str, Answer] = {name[5:]: value for name, value in pairs if name.startswith("read.")}
        for listed in [name for name in texts if name.startswith("list.")]:
            answers[listed[5:]] = tuple(value for name, value in pairs if name == listed)
        return cls(
            classes=tuple(value for name, value in pairs if name == "class"),
            answers=answers,
            **{name: read(texts[name]) for name, read in _FIELDS.items() if name in texts},
        )

    def row_id(self, position: int) -> str:
        """The id of the target file's row at this position. It is the same on every sheet from that file."""
        number = (position + 1) * self._factor % 2**32
        return f"row{number}-{digest(f'{self.target} {position + 1}', 2)}"

    def position(self, row_id: str) -> int:
        """The reverse of `row_id`; −1 for anything that it did not make."""
        number = row_id.lower().removeprefix("row").partition("-")[0][:15]
        position = int(number) * pow(self._factor, -1, 2**32) % 2**32 - 1 if number.isdecimal() else -1
        return position if self.row_id(position) == row_id.lower() else -1

    @property
    def _factor(self) -> int:
        """Where systems are compared, a row's number could give its system away."""
        return _SCRAMBLE if self.labelled == "clusters" else 1

    def key(self, position: int, score: float) -> str:
        """The score's eight bytes, masked, and check digits. The k keeps it from being read as a number."""
        masked = f"{int.from_bytes(struct.pack('>d', score)) ^ self._mask(position):016x}"
        return f"k{masked}{digest(f'{self.target} {position} {masked}', 2)}"

    def score(self, position: int, key: str) -> float:
        """The reverse of `key`; NaN for anything that it did not make."""
        try:
            (score,) = struct.unpack(">d", (int(key[1:17], 16) ^ self._mask(position)).to_bytes(8))
        except (ValueError, OverflowError):
            return np.nan
        return float(score) if self.key(position, score) == key.lower() else np.nan

    def _mask(self, position: int) -> int:
        return int(digest(f"key {self.target} {position}", 8), 16)


def fingerprint(rows: pd.DataFrame) -> str:
    """Of each target row: its place, its score or verdict, its weight, and who shares its group.

    Scores count in single precision, so that the last digits of their parsing do not.
    """
    parts = [np.asarray(rows.index, dtype="<i8"), output_of(rows).to_numpy("<f4")]
    parts += [pd.factorize(rows[role])[0].astype("<i8") for role in ("group", "cluster") if role in rows]
    if "weight" in rows:
        parts.append(rows["weight"].to_numpy("<f4"))
    return digest(b"".join(part.tobytes() for part in parts), 6)


def group_print(rows: pd.DataFrame) -> str:
    """The sizes of the target's groups and clusters, which sorting its rows does not change."""
    sizes = [
        np.sort(np.bincount(pd.factorize(rows[role])[0])) for role in ("group", "cluster") if role in rows
    ]
    return digest(np.concatenate(sizes).astype("<i8").tobytes(), 3) if sizes else ""


def weight_sums(rows: pd.DataFrame) -> tuple[float, ...]:
    """The sum of the target's weights and of their squares, to six digits."""
    if "weight" not in rows:
        return ()
    return tuple(float(f"{(rows['weight'].astype(np.float64) ** power).sum():.6g}") for power in (1, 2))


def outcome_of(answers: Mapping[str, Any]) -> Outcome:
    """What a label is, in a target that was read with these answers."""
    return "rating" if "bounds" in answers else "classes" if "classes" in answers else "share"


def bands_of(rows: pd.DataFrame, design: SheetDesign) -> IntArray:
    """Each row's predicted class, verdict or score band, by the rule of a tally's levels. With no output, −1."""
    output = output_of(rows)
    known = as_numbers(output.fillna(0))
    band = known if design.outcome == "classes" else levels(known, np.array(design.bands or (0.5,)))
    return np.where(output.isna(), -1, band).astype(np.int64)


def scores_of(rows: pd.DataFrame) -> pd.Series:
    """Each row's output as a sheet's key holds it."""
    return output_of(rows).astype(np.float64).fillna(NO_SCORE)


def output_of(rows: pd.DataFrame) -> pd.Series:
    """The classifier's scores, or else its verdicts."""
    return rows["score" if "score" in rows else "flagged"]


def digest(content: str | bytes, size: int) -> str:
    """So many bytes of a hash, in hexadecimal."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[: 2 * size]
