"""Rates in place of counts: in running text, in a paper's table, or for each threshold of a ROC curve."""

import re
from collections.abc import Iterator, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from quantlab.arrays import checked_number
from quantlab.counts import ConfusionMatrix
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.containers.layout import Grid
from quantlab.readers.values import column_of, is_number, numbers, read_numbers

CURVE = (
    "A ROC curve counts a score that equals its threshold as flagged, and a target's score must exceed it. Lines "
    "with no finite threshold are left out."
)
_NAME = re.compile(
    r"(?i)(1 ?[-−] ?)?(?<![a-z])(?:(sensitivity|recall|tpr|true.positive.rate)|(specificity|tnr|true.negative.rate)|"
    r"(fpr|false.positive.rate)|(precision|ppv|positive.predictive.value))(?![a-z])"
)
_LEVEL = re.compile(r"(?i)(9\d|80) ?% ?(?:CI|CrI|confidence interval)")
_NUMBER = r"(?<![\w.])((?>\d+(?:[.,]\d+)?|\.\d+))(?![^\W\d]) ?%?"
_TO = r" ?(?:[-–—−]|to) ?"
_FORMS = {
    "fraction": re.compile(r"(?<![\w.])(\d+)(?: ?/ ?| of | out of )(\d+)(?![.,]?\d)"),
    "interval": re.compile(rf"{_NUMBER}[\s,;:|(\[CI\"]+{_NUMBER}(?:{_TO}|[,;] ){_NUMBER}"),
    "range": re.compile(rf"{_NUMBER}{_TO}{_NUMBER}"),
    "rate": re.compile(
        rf"^[\s\"'*:=,;|]*(?:\([^()]*\)[\s:=]*|was |is |of )?{_NUMBER}(?![\s,;|%]*[\d±/]|\.\d)"
    ),
}


class Rate(NamedTuple):
    value: float
    size: float | None = None
    """The rows that the file's fraction or interval stands for."""
    form: str = "rate"


Rates = Mapping[str, Rate]
"""By "tpr", "fpr" or "ppv"."""


def _named(name: re.Match[str]) -> tuple[str, bool]:
    """The rate that a name speaks of, and whether it gives one minus that rate."""
    return "tpr" if name[2] else "ppv" if name[5] else "fpr", bool(name[1]) != bool(name[3])


def in_text(text: str) -> Rates | None:
    """A sensitivity, with a specificity or a precision. If one rate is above 1, all are percentages."""
    level = _LEVEL.search(text)
    z = NormalDist().inv_cdf(0.5 + float(level[1] if level else 95) / 200)
    lines = [line.split("\t") for line in text.splitlines()]
    if len(lines) == 2 and not any(map(is_number, lines[0])) and len(lines[0]) == len(lines[1]) > 1:
        text = "\n".join(map("\t".join, zip(*lines, strict=True)))  # A header over one row.
    text = _LEVEL.sub("CI", text)
    said: dict[tuple[str, bool], list[tuple[str, tuple[str, ...], bool]]] = {}
    names = list(_NAME.finditer(text))
    for name, end in zip(names, [*(each.start() for each in names[1:]), None][: len(names)], strict=True):
        rest = re.sub(r"^[ ,(]*CI\)?", "", text[name.end() : end].partition("\n")[0])
        rest = re.sub(r"(?<=\d)([^a-z]*?) (?!to |of |out )[a-z]{2}.*", r"\1", rest)  # Prose goes on.
        form, found = next(
            ((form, found) for form, each in _FORMS.items() if (found := each.search(rest))), ("", None)
        )
        # A whole number may stand beside a rate, as a table's n does, and a rate beside its fraction.
        others = rest.replace(found[0], " ", 1) if found else rest
        if form != "fraction" and re.search(r"\d ?[%–±-]|\d\.\d" if found else r"^\W*\d.*\s\d", others):
            shown = " ".join(rest.split())[:60]
            raise InputError(
                f"{name[0]} has several numbers: {shown!r}. Keep one rate, with or without its interval."
            )
        if found:
            said.setdefault(_named(name), []).append((form, found.groups(), "%" in rest))
    if any(len(set(each)) > 1 for each in said.values()):
        return None
    values = {name: read_numbers(column_of(each[0][1])) for name, each in said.items()}
    percent = any(
        (values[name] > 1).any() and each[0][0] != "fraction" and not each[0][2]
        for name, each in said.items()
    )
    rates = {}
    for (kind, complement), ((form, _, marked), *_) in said.items():
        rate = _rate(
            form, values[kind, complement] / (100 if (marked or percent) and form != "fraction" else 1), z
        )
        rates[kind] = rate._replace(value=1 - rate.value) if complement else rate
    fits = all(0 <= rate.value <= 1 for rate in rates.values())
    return rates if fits and "tpr" in rates and len(rates) > 1 else None


def _rate(form: str, values: np.ndarray, z: float) -> Rate:
    """An interval stands for the n rows whose Wilson limit L is as far from the rate p: n = z² L(1 − L) / (p − L)²."""
    if form == "rate":
        return Rate(values[0])
    if form == "fraction":
        return Rate(values[0] / max(values[1], 1), values[1], form)
    value = values.mean() if form == "range" else values[0]
    if not values[-2] <= value <= values[-1]:
        raise InputError(f"The rate {value:g} lies outside its interval, {values[-2]:g} to {values[-1]:g}.")
    limits = [limit for limit in values[-2:] if 0 < limit < 1 and limit != value]
    limit = min(limits, key=lambda limit: abs(limit - 0.5), default=None)
    return Rate(value, limit and z**2 * limit * (1 - limit) / (value - limit) ** 2, form)


def matrix_of_rates(rates: Rates, options: Options) -> tuple[ConfusionMatrix, str]:
    """The matrix with these rates, and a note on where the classes' sizes come from."""
    by_precision = "fpr" not in rates
    if options.exact and not by_precision:
        return ConfusionMatrix.from_rates(tpr=rates["tpr"].value, fpr=rates["fpr"].value, exact=True), ""
    sizes: dict[str, Any] = {}
    notes = {}
    for name, kind, rate in (("positives", "positive", "tpr"), ("negatives", "negative", "fpr")):
        _, own, form = rates.get(rate, Rate(0))
        given = checked_number(name, getattr(options, name)) if options.given(name) else None
        if given is None and own is None:
            raise AmbiguousInput(
                f"These are rates, not counts, and an interval needs the class sizes. How many labelled rows were "
                f"truly {kind}?{'' if by_precision else ' If the rates are known without error, say exact instead.'}",
                name,
            )
        # A range is not known to come from the rows given, and leaves the rate no surer than its own width.
        from_file = own is not None and (
            given is None or form == "fraction" or (form == "range" and own < given)
        )
        sizes[name] = own if from_file else given
        if form != "fraction":
            middle = ", and the rate is its middle" * (form == "range")
            source = f"as many as the rate's {form} stands for" if from_file else "as given"
            notes[name] = f"The truly {kind} rows are {sizes[name]:,.0f}, {source}{middle}."
    tpr = rates["tpr"].value
    fpr = _from_precision(tpr, rates["ppv"].value, **sizes) if by_precision else rates["fpr"].value
    matrix = ConfusionMatrix.from_rates(tpr=tpr, fpr=fpr, **sizes)
    cells = {name: round(getattr(matrix, name), 7) for name in ("tp", "fp", "fn", "tn")}
    return ConfusionMatrix(**cells), " ".join(notes.values())


def _from_precision(tpr: float, ppv: float, positives: float, negatives: float) -> float:
    """fp = tp (1 − precision) / precision."""
    if not ppv or not negatives or (fpr := tpr * positives * (1 - ppv) / ppv / negatives) > 1:
        raise InputError("No counts give this precision and recall with these class sizes. Check the sizes.")
    return fpr


def _turned(lines: Grid, text: str | None) -> Iterator[Grid]:
    """The lines, and those that three arrays make. With no names, they must have the shape of `roc_curve`'s."""
    yield lines
    arrays = [re.findall(r"[^\s,]+", each) for each in re.findall(r"\[([^\[\]]+)\]", (text or "")[: 10**6])]
    for rows in (arrays, [list(filter(None, line)) for line in lines[:4]], [*zip(*lines, strict=False)]):
        if len(rows) == 3 and len(set(map(len, rows))) == 1 and re.match(r"1(\.0*|\.0+e\+0+)?$", rows[0][-1]):
            turned = [list(row) for row in zip(*rows, strict=True)]
            fpr, tpr, cuts = (numbers(column_of(row), ".") for row in rows)
            rising = all(
                (rate[0], rate[-1]) == (0, 1) and (rate[1:] >= rate[:-1]).all() for rate in (fpr, tpr)
            )
            unnamed = rising and (cuts[1:] < cuts[:-1]).all()
            yield [["fpr", "tpr", "thresholds"], *turned] if unnamed else turned


def in_curve(grid: Grid, text: str | None) -> dict[float | None, Rates]:
    """The rates at each threshold of a ROC curve. Its ends, at infinite thresholds, are no operating points."""
    headers = ((way, *each) for way in _turned(grid, text) for each in enumerate(way[:10]))
    for lines, at, header in headers:
        names = {
            _named(name): column for column, cell in enumerate(header) if (name := _NAME.fullmatch(cell))
        }
        cuts = [column for column, cell in enumerate(header) if vocabulary.only(cell, vocabulary.THRESHOLD)]
        if not {"tpr", "fpr"} <= {name for name, _ in names}:
            continue
        if not cuts:
            if len(list(filter(None, header))) == 2 and len(lines) > at + 3:
                raise InputError(
                    "This ROC curve has no thresholds. Save them as a third column, 'threshold'."
                )
            continue
        rows = [line[-len(header) :] for line in lines[at + 1 :] if len(line) >= len(header)]
        thresholds, *shares = (
            read_numbers(column_of((row[column] for row in rows), header[column]))
            for column in (cuts[0], *names.values())
        )
        rates = {
            name: 1 - share if complement else share
            for (name, complement), share in zip(names, shares, strict=True)
        }
        kept = np.flatnonzero(np.isfinite(thresholds))
        both = np.array([rates["tpr"], rates["fpr"]])[:, kept]
        if (
            len(set(thresholds[kept])) < len(kept)
            or len(rows) < len(lines) - at - 1
            or not ((both >= 0) & (both <= 1)).all()
        ):
            raise InputError("A ROC curve needs one line for each threshold, with both rates from 0 to 1.")
        return {
            float(thresholds[row]): {name: Rate(rates[name][row]) for name in ("tpr", "fpr")} for row in kept
        }
    return {}
