"""A matrix as it stands in a file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from quantlab import words
from quantlab.readers import vocabulary
from quantlab.readers.values import column_of, is_number, read_numbers

NUMBER = (
    r"(?<![\w.])((?>-?\d{1,3}(?:[, \u00a0\u202f]\d{3})+(?![\d.])|-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?(?: ?%)?|nan|inf))"
    r"(?!\w|[.,/]\d)"
)
"""A number in running text, whole or not at all: 14k and 41/53 are not 14 and 41."""

_THRESHOLD = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(sorted(vocabulary.THRESHOLD))})[\s\"':=,;|>]+{NUMBER}")


class Sizes(NamedTuple):
    """How much of the target is predicted as each class, as a map's error matrix may say."""

    heading: str
    cells: dict[str, str]
    truth: str
    """The axis that holds the truth, if these are indeed the predicted classes' sizes."""


@dataclass(frozen=True, kw_only=True)
class Found:
    """Cells, with what the words around them say."""

    cells: Sequence[Sequence[str]]
    rows: tuple[str, ...] = ("positive", "negative")
    columns: tuple[str, ...] = ("positive", "negative")
    """The classes along each axis."""
    written: Sequence[str] = ()
    """The columns' names in full, with any words that they share."""
    truth: str | None = "rows"
    """The axis with the true class, if the file says."""
    kind: str = "named"
    """"named" cells (tp, fp, fn, tn), a "labelled" block, or a "bare" one whose classes are its positions."""
    topic: str = ""
    threshold: float | None = None
    row_totals: Sequence[str] = ()
    column_totals: Sequence[str] = ()
    extra: tuple[str, ...] = ()
    """The rows and columns that nothing shows to be classes."""
    sizes: Sizes | None = None
    stated: str = ""
    """The class that the file calls positive."""
    axes: str = ""
    """What "rows" and "columns" stand for, where the file has no such thing."""
    note: str = ""

    def __str__(self) -> str:
        """The grid, for a question."""
        lines = zip(self.rows, self.cells, strict=True)
        rows = [f"{name}: {' '.join(cell or '_' for cell in cells[:8])}" for name, cells in lines]
        return f"Its columns are {words.listed(self.columns, most=8)}, and its rows read {words.listed(rows, most=8)}."

    @property
    def doubts(self) -> int:
        """How many lines and cells may have to be asked about."""
        return len(self.extra) + sum(not is_number(cell) for row in self.cells for cell in row)

    @property
    def is_rates(self) -> bool:
        return are_shares([cell for row in self.cells for cell in row])


def are_shares(cells: Sequence[str]) -> bool:
    """Whether the cells are percentages, or fractions of one."""
    small = all(re.fullmatch(r"0?[.,]\d+|[01]([.,]0*)?|[\d.]+[eE]-\d+|", cell) for cell in cells)
    return any(cell.endswith("%") for cell in cells) or (small and any(map(is_fraction, cells)))


def is_fraction(cell: str) -> bool:
    """Whether a number is plainly no count: a percentage, or one with decimals that cannot be thousands."""
    return bool(re.fullmatch(r".*%|[\d.]+[eE]-\d+|-?0?[.,]\d*[1-9]\d*|-?\d+[.,](?!\d{3}$)\d*[1-9]\d*", cell))


def titled(found: list[Found], titles: Iterable[str], text: str) -> list[Found]:
    """Tell several matrices apart: by one threshold each in `text`, else by their titles, else by number."""
    if len(found) < 2:
        return found
    cuts = read_numbers(column_of(_THRESHOLD.findall(text), "threshold")).tolist()
    if len(set(cuts)) == len(cuts) == len(found):
        return [replace(each, threshold=cut) for each, cut in zip(found, cuts, strict=True)]
    titles = list(titles)
    if len(set(filter(None, titles))) < len(found):
        titles = [f"matrix {number}" for number in range(1, len(found) + 1)]
    return [replace(each, topic=title) for each, title in zip(found, titles, strict=True)]
