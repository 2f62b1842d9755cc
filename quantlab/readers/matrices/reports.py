"""scikit-learn's classification report has no counts, but its rounded rates may fix them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from quantlab.arrays import checked_number
from quantlab.counts import ConfusionMatrix
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.matrices.grids import Lines
from quantlab.readers.values import column_of, is_number, read_numbers

_NEEDED = ("precision", "recall", "support")
_NO_COUNTS = "No counts give this report's precision and recall. Give the confusion matrix itself."
_MOST = 2_000
"""Candidates for one count. With more, it is asked for without a search."""


@dataclass(frozen=True)
class ReportLine:
    """One class of a report."""

    precision: float
    recall: float
    support: int
    slack: float
    """How far rounding may have moved a rate."""


def in_report(grid: Lines) -> dict[str, ReportLine]:
    """The report's classes, whichever way it is turned."""
    lines = [[cell for cell in line if cell] for line in grid.cells[:500]]
    turned = [line for line in lines if line[0].casefold() in _NEEDED and all(map(is_number, line[1:]))]
    if len(turned) == 3 and lines.index(turned[0]):
        names = lines[lines.index(turned[0]) - 1][1 - len(turned[0]) :]
        lines = [list(row) for row in zip(["class", *names], *turned, strict=False)]
    for at, line in enumerate(lines):
        header = [cell.casefold() for cell in line]
        if set(_NEEDED) <= set(header):
            return _classes(header[min(map(header.index, _NEEDED)) :], lines[at + 1 :])
    return {}


def _classes(header: list[str], lines: list[list[str]]) -> dict[str, ReportLine]:
    found = {}
    for line in lines:
        name, cells = " ".join(line[: -len(header)]), line[-len(header) :]
        if not name or not all(map(is_number, cells)) or vocabulary.has(name, {"avg", "accuracy", "average"}):
            break
        found[name] = [cells[header.index(each)] for each in _NEEDED]
    if len(found) < 2:
        return {}
    rates = [cell.replace(",", ".") for cells in found.values() for cell in cells[:2]]
    digits = max(len(cell.rstrip("% ").partition(".")[2]) + 2 * cell.endswith("%") for cell in rates)
    values = read_numbers(column_of(rates)).reshape(-1, 2)
    supports = read_numbers(column_of(cells[2] for cells in found.values()), counts=True)
    if not ((values >= 0) & (values <= 1)).all() or not ((supports >= 0) & (supports < 1e15)).all():
        raise InputError(
            "This classification report has rates outside 0 to 1, or a support that is no count."
        )
    slack = 0.5 * 10.0 ** -max(digits, 2) + 1e-12
    return {
        name: ReportLine(values[at, 0], values[at, 1], int(supports[at]), slack)
        for at, name in enumerate(found)
    }


def solved(report: Mapping[str, ReportLine], name: str, options: Options) -> ConfusionMatrix:
    """The one matrix for the class `name` that rounds to the report."""
    own, rest = report[name], [line for other, line in report.items() if other != name]
    negatives = sum(line.support for line in rest)
    tp = _candidates(own.recall, own.slack, own.support, options, "true_positives")[:, None]
    if len(rest) == 1:
        fp = _candidates(1 - rest[0].recall, own.slack, negatives, options, "false_positives")[None, :]
    else:
        low, high = (
            tp.mean() * (1 / max(own.precision + step, 1e-9) - 1) for step in (own.slack, -own.slack)
        )
        spread = (min(high, negatives) - low) / 2 + len(tp) / max(own.precision, 0.01)
        middle = (low + min(high, negatives)) / 2
        fp = _candidates(
            middle / max(negatives, 1), spread / max(negatives, 1), negatives, options, "false_positives"
        )
    fits = abs(tp / np.maximum(tp + fp, 1) - own.precision) <= own.slack
    if len(rest) == 1:
        tn = negatives - fp
        fits &= abs(tn / np.maximum(tn + own.support - tp, 1) - rest[0].precision) <= own.slack
    if not fits.any():
        raise InputError(_NO_COUNTS)
    found = {"true_positives": np.unique(np.broadcast_to(tp, fits.shape)[fits])}
    found["false_positives"] = np.unique(np.broadcast_to(fp, fits.shape)[fits])
    for argument, counts in found.items():
        if len(counts) > 1:
            raise _question(argument, counts[0], counts[-1])
    hits, false = (int(counts[0]) for counts in found.values())
    return ConfusionMatrix(tp=hits, fp=false, fn=own.support - hits, tn=negatives - false)


def _candidates(rate: float, slack: float, size: int, options: Options, argument: str) -> np.ndarray:
    if options.given(argument):
        return np.array([checked_number(argument, getattr(options, argument), high=size)])
    low, high = max(np.ceil((rate - slack) * size), 0), min(np.floor((rate + slack) * size), size)
    if high - low > _MOST:
        raise _question(argument, low, high)
    if high < low:
        raise InputError(_NO_COUNTS)
    return np.arange(low, high + 1)


def _question(argument: str, low: float, high: float) -> AmbiguousInput:
    return AmbiguousInput(
        "This report has no counts, and its rounded precision and recall do not fix them at this support. Give "
        f"the confusion matrix, or print the report with more digits. Or, how many {argument.replace('_', ' ')} "
        f"were there? It is between {low:,.0f} and {high:,.0f}.",
        argument,
    )
