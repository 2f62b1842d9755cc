"""The target's scores in brief. With them a sheet opens alone, and knows a target that was saved again."""

import base64
import binascii
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, IntArray
from quantlab.counts.grid import cuts_with, levels
from quantlab.sheets.format import NO_SCORE, output_of

LONGEST = 32_000
"""A spreadsheet's cell holds little more text."""
_KINDS = {"v": ("flagged", np.float64), "d": ("score", np.float64), "s": ("score", np.float32)}
"""Verdicts, and scores in double or single precision."""
_COLUMNS = ["low", "high", "mean", "rows", "negatives", "positives"]


@dataclass(frozen=True)
class ScoreHistogram:
    """For each score level in order: its lowest, highest and mean score, its rows, and the pilot's labels."""

    kind: str
    cells: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame, cuts: tuple[float, ...], pilot: pd.Series) -> "ScoreHistogram":
        output = output_of(rows)
        kind = "v" if output.name == "flagged" else "s" if output.dtype == np.float32 else "d"
        level = levels(output.to_numpy(_KINDS[kind][1]), cuts_with(cuts))
        labels = pilot.reindex(rows.index)
        scores = output.astype(np.float64).groupby(level).agg(["min", "max", "mean", "size"])
        cells = pd.concat(
            [scores, *(x.groupby(level).sum() for x in (labels.notna() & (labels != 1), labels == 1))], axis=1
        )
        return cls(kind, cells.set_axis(_COLUMNS, axis=1).astype(np.float64))

    def encoded(self) -> str:
        """A letter for the kind, then the columns as little-endian doubles, in zlib and base 64."""
        packed = zlib.compress(self.cells.to_numpy("<f8").T.tobytes(), 9)
        text = self.kind + base64.urlsafe_b64encode(packed).decode()
        return text if len(text) <= LONGEST else ""

    @classmethod
    def decoded(cls, text: str) -> "ScoreHistogram | None":
        """None for anything that `encoded` did not make."""
        unpacker = zlib.decompressobj()
        try:
            data = unpacker.decompress(base64.urlsafe_b64decode(text[1:]), 100 * LONGEST)
            columns = np.frombuffer(data, "<f8").reshape(len(_COLUMNS), -1)
        except (binascii.Error, zlib.error, ValueError):
            return None
        whole = unpacker.eof and text[0] in _KINDS
        return cls(text[0], pd.DataFrame(columns.T, columns=_COLUMNS)) if whole else None

    def with_labels(self, scores: pd.Series, labels: pd.Series, no_output: int) -> pd.DataFrame:
        """The target as lines that stand for `count` rows each, among them the rows with these labels.

        `no_output` is the number of rows that the histogram leaves out.
        """
        cells, (name, precision) = self.cells, _KINDS[self.kind]
        recorded = scores[scores != NO_SCORE] if no_output else scores
        unlabelled = cells["rows"] - cells["negatives"] - cells["positives"] - self._rows_with(recorded)
        mean = cells["mean"].clip(cells["low"], cells["high"])
        parts = [
            {name: mean, "label": None, "count": unlabelled},
            {name: mean, "label": 0.0, "count": cells["negatives"]},
            {name: mean, "label": 1.0, "count": cells["positives"]},
            {name: [NO_SCORE], "label": None, "count": no_output - len(scores) + len(recorded)},
            {name: scores, "label": labels, "count": 1.0},
        ]
        lines = pd.concat([pd.DataFrame(part).astype({"label": object}) for part in parts], ignore_index=True)
        return lines.replace({name: {NO_SCORE: np.nan}}).astype({name: precision}).query("count > 0")

    def restored(self, found: pd.Series, known: pd.Series, pilot: pd.Index, slack: float) -> pd.Series | None:
        """The scores `found` in a file, each moved back into the level that it was rounded out of.

        Rounding keeps the order, so the rows whose score is not `known` fill the levels by rank. The result
        is None if a row would have to move by more than `slack`, since the file is then another target.
        """
        cells, scores = self.cells, found.astype(np.float64)
        in_pilot = cells["negatives"] + cells["positives"]
        others = found.index.difference(known.index).difference(pilot)
        for rows, room in ((pilot, in_pilot), (others, cells["rows"] - in_pilot - self._rows_with(known))):
            if (room < 0).any() or room.sum() != len(rows):
                return None
            # Ties are broken by chance, so that the file's order cannot favour a group.
            ranked = rows[np.lexsort((np.random.default_rng(0).random(len(rows)), scores[rows]))]
            low, high = (np.repeat(cells[end].to_numpy(), room.astype(np.int64)) for end in ("low", "high"))
            scores[ranked] = np.clip(scores[ranked].to_numpy(), low, high)
        scores[known.index] = known
        return scores.astype(_KINDS[self.kind][1]) if ((scores - found).abs() <= slack).all() else None

    def _rows_with(self, scores: FloatArray) -> IntArray:
        cell = np.minimum(np.searchsorted(self.cells["high"], scores), len(self.cells) - 1)
        return np.bincount(cell, minlength=len(self.cells))
