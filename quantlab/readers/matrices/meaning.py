"""Settle the axes and the positive class of the matrices that were found, and say how they were read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, checked_number
from quantlab.counts import NO_OUTPUT, UNSURE, ConfusionMatrix, Tally
from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import AS_NAMED, AXES, EVERY_CLASS, OTHER_CLASS, SWAPPED, Options
from quantlab.readers.class_names import Classes, Counted, Values, settle
from quantlab.readers.limits import MAX_MATRICES, at_most
from quantlab.readers.matrices import reports, stated_rates
from quantlab.readers.matrices.accounting import accounted
from quantlab.readers.matrices.found import Found
from quantlab.readers.matrices.sizes import with_sizes
from quantlab.readers.reading import Reading
from quantlab.readers.vocabulary import class_key

Sides = dict[tuple[str, float | None], ConfusionMatrix | Tally]
"""By topic and threshold."""

_PASSED_ON = (
    "unclear",
    "flagged_as",
    "positives",
    "negatives",
    "exact",
    "averaged_over",
    "blanks",
    "cells",
    "extra",
)
_ALL_CLASSES = "To keep all the classes, give a matrix of counts with a row and a column for each."


def reading_of_matrices(found: Sequence[Found], options: Options) -> Reading:
    """All the matrices of a file take the same answers."""
    at_most(len(found), MAX_MATRICES, "matrices")
    if found[0].kind == "named":
        return _of_named_cells(found, options)
    sides: Sides = {}
    notes, settled = [], dict[object, Classes]()
    for each, cells in accounted(found, options):
        truth = _truth(each, options)
        block, down, across = (
            (cells, each.rows, each.columns) if truth == AXES[0] else (cells.T, each.columns, each.rows)
        )
        if each.kind == "bare" and isinstance(options.classes, tuple) and len(options.classes) == len(down):
            down = across = options.classes
        classes = settled[down, across] = settled.get((down, across)) or _classes(
            each, block, down, across, options
        )
        against = ", although the file's own words say otherwise" if each.truth not in (None, truth) else ""
        notes += [f"The truth is in the {truth}{against}.{each.axes}", *classes.notes, each.note]
        for counted in classes.counted:
            topic = ": ".join(filter(None, (each.topic, counted.name * (len(classes.counted) > 1))))
            sides[topic, each.threshold], note = _side(each, block, (down, across), classes, counted, options)
            notes.append(note)
    answers = {"truth": truth} | (
        _positive(classes) if options.classes is None else {"classes": classes.names}
    )
    reading = _reading(sides, notes, answers, {"truth": AXES, **classes.choices}, options)
    if each.sizes and len(found) > 1:
        raise InputError(f"Only a matrix that stands alone can have {each.sizes.heading!r} beside it.")
    return with_sizes(reading, each.sizes, cells, options) if each.sizes else reading


def _side(
    found: Found,
    block: FloatArray,
    axes: Sequence[Sequence[str]],
    classes: Classes,
    counted: Counted,
    options: Options,
) -> tuple[ConfusionMatrix | Tally, str]:
    """A block with the truth in its rows, as one class against the rest or with all kept; and a note."""
    label, level = np.broadcast_arrays(
        np.array([[counted.labels.get(class_key(name), np.nan)] for name in axes[0]]),
        np.array([counted.verdicts.get(class_key(name), np.nan) for name in axes[1]]),
    )
    are_counts = not (block % 1).any() and not found.is_rates and found.threshold is None
    if options.classes is not None and not are_counts:
        raise InputError(_ALL_CLASSES)
    if options.classes is not None or (are_counts and block[np.isnan(label + level)].any()):
        # Rows with no verdict or no sure label stay, so that the interval allows for them.
        keys = {"level": np.nan_to_num(level, nan=NO_OUTPUT), "label": np.nan_to_num(label, nan=UNSURE)}
        cells: dict[str, Any] = {name: key[block > 0].astype(np.int64) for name, key in keys.items()}
        if options.classes is not None:
            return Tally.of_cells(**cells, count=block[block > 0], classes=classes.names), ""
        return Tally.of_cells(**cells, count=block[block > 0], **classes.about(counted)), ""
    if block[np.isnan(label + level)].any():
        raise InputError("Rows with no verdict or no label can only be allowed for in one matrix of counts.")
    (tp, fn), (fp, tn) = (
        [block[(label == true) & (level == said)].sum() for said in (1, 0)] for true in (1, 0)
    )
    matrix, note = _as_counts(ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn), block, found, options)
    nameless = found.kind == "bare" and len(classes.names) == 2
    return matrix if nameless else matrix.described(**classes.about(counted)), note


def _as_counts(
    matrix: ConfusionMatrix, block: FloatArray, found: Found, options: Options
) -> tuple[ConfusionMatrix, str]:
    """The matrix of a block that may hold rates or averages, and then a note."""
    if not (block % 1).any() and options.positives is None and not options.exact and not found.is_rates:
        return matrix, ""

    def whole(sums: FloatArray) -> bool:
        return any(np.allclose(sums, one, rtol=0.0151 if one == 1 else 0.002) for one in (1, 100))

    if whole(block.sum()) or (whole(block.sum(axis=1)) and len(block) == 2):
        return stated_rates.matrix_of_rates(
            {"tpr": stated_rates.Rate(float(matrix.tpr)), "fpr": stated_rates.Rate(float(matrix.fpr))},
            options,
        )
    if whole(block.sum(axis=1)) or whole(block.sum(axis=0)) or block.max() <= 1:
        raise InputError(
            "These cells are rates, not counts, and not of a kind that gives the true and false positive rates: "
            "that takes two true classes whose rates each add up to one. Give the counts."
        )
    if not (block % 1).any():
        return matrix, ""
    if options.averaged_over is None:
        raise AmbiguousInput(
            "Some cells are not whole numbers, so they look like averages over folds, not counts. Over how many "
            "folds? 1 takes them as they are. With repeated cross-validation, give the folds of one repeat.",
            "averaged_over",
        )
    folds = checked_number("averaged_over", options.averaged_over, low=1, high=10**6)
    cells = {name: round(getattr(matrix, name) * folds, 9) for name in ("tp", "fp", "fn", "tn")}
    return ConfusionMatrix(**cells), f"The cells are taken as averages over {words.rows(folds, 'fold')}."


def _of_named_cells(found: Sequence[Found], options: Options) -> Reading:
    """A table may have the four cells of each class, and then `positive` picks one."""
    wanted = [
        each for each in found if each.stated and class_key(each.stated) == class_key(options.positive or "")
    ]
    notes = ["Truth and verdict have changed places."] * (options.truth == SWAPPED)
    sides = {}
    for each, cells in accounted(wanted or found, options):
        (tp, fn), (fp, tn) = block = cells.T if options.truth == SWAPPED else cells
        sides[each.topic, each.threshold], note = _as_counts(
            ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn), block, each, options
        )
        notes += [each.note, note]
    return _without_classes(sides, notes, options, class_found=bool(wanted))


def reading_of_rates(found: Mapping[float | None, stated_rates.Rates], options: Options) -> Reading:
    """Rates by threshold, or under None."""
    if options.truth == SWAPPED:
        raise InputError("Truth and verdict can change places only among counts, and these are rates.")
    made = {("", threshold): stated_rates.matrix_of_rates(each, options) for threshold, each in found.items()}
    notes = [stated_rates.CURVE * (None not in found), *(note for _, note in made.values())]
    return _without_classes({key: matrix for key, (matrix, _) in made.items()}, notes, options)


def _without_classes(
    found: Mapping[Any, ConfusionMatrix], notes: list[str], options: Options, *, class_found: bool = False
) -> Reading:
    """Matrices that say which cells are the positives, but not what the classes are called."""
    if options.classes is not None:
        raise InputError(_ALL_CLASSES)
    if other := options.positive == OTHER_CLASS:
        found = {key: replace(m, tp=m.tn, fp=m.fn, fn=m.fp, tn=m.tp) for key, m in found.items()}
        notes.append("The other class is counted.")
    elif options.positive not in (None, AS_NAMED) and not class_found:
        notes.append(f"Its cells are named, so its positives are taken to be {options.positive!r}.")
    choices = {"truth": (AS_NAMED, SWAPPED), "positive": (AS_NAMED, OTHER_CLASS)}
    answers = {"truth": choices["truth"][options.truth == SWAPPED], "positive": choices["positive"][other]}
    return _reading(dict(found), notes, answers, choices, options)


def reading_of_report(report: Mapping[str, reports.ReportLine], options: Options) -> Reading:
    """A classification report."""
    if options.classes is not None:
        raise InputError(_ALL_CLASSES)
    classes = settle(
        Values("The report", {name: line.support for name, line in report.items()}), Values(), options
    )
    every = len(classes.counted) > 1
    sides: Sides = {}
    for counted in classes.counted:
        names = [name for name in report if counted.labels.get(class_key(name)) == 1]
        if len(names) != 1:
            raise InputError(
                f"The report has no single line for the class {counted.name!r}. Give the matrix itself."
            )
        matrix = reports.solved(report, names[0], Options() if every else options)
        sides[counted.name * every, None] = matrix.described(**classes.about(counted))
    notes = ["The counts are the only ones that give this report's precision and recall.", *classes.notes]
    return _reading(sides, notes, _positive(classes), classes.choices, options)


def _positive(classes: Classes) -> dict[str, Any]:
    return {"positive": EVERY_CLASS if len(classes.counted) > 1 else classes.counted[0].name}


def _truth(found: Found, options: Options) -> str:
    if truth := options.truth if options.truth in AXES else found.truth:
        return str(truth)
    cause = (
        "The matrix has no labels, so it says neither which axis is the truth nor which class is positive."
        if found.kind == "bare"
        else "The axes of the matrix are not named, or not beyond doubt."
    )
    usual = found.axes or " scikit-learn and MATLAB put it in the rows; caret and yardstick in the columns."
    raise AmbiguousInput(f"{cause} {found} Which axis holds the truth?{usual}", "truth", AXES)


def _classes(
    found: Found, block: FloatArray, down: Sequence[str], across: Sequence[str], options: Options
) -> Classes:
    labels = Values("The truth", dict(zip(down, block.sum(axis=1).tolist(), strict=True)))
    verdicts = Values(
        "The verdicts' axis", dict(zip(across, block.sum(axis=0).tolist(), strict=True)), listed=True
    )
    if options.classes is not None:
        return settle(labels, verdicts, options)
    if found.kind == "bare" and class_key(options.positive or "") not in (
        *down,
        EVERY_CLASS,
        "true",
        "false",
    ):
        raise AmbiguousInput(
            "The matrix has no labels. Which class is positive? 0 is the first row and column, and 1 the second, "
            "as scikit-learn orders them.",
            "positive",
            (*down, EVERY_CLASS) if len(down) > 2 else down,
        )
    if options.positive in found.written[: len(found.columns)]:
        options = replace(options, positive=found.columns[found.written.index(options.positive)])
    if options.positive is None and (key := class_key(found.stated)) in map(class_key, down):
        sign = vocabulary.signs(map(class_key, down))[key]
        if sign == 0 or (sign is None and key == class_key(down[0])):
            raise AmbiguousInput(
                f"The file says 'Positive' Class: {found.stated}. That is caret's default, the first class, which is "
                "seldom meant. Which class is positive?",
                "positive",
                down,
            )
        options = replace(options, positive=found.stated)
    return settle(labels, verdicts, options)


def _reading(
    sides: Sides, notes: list[str], answers: dict[str, Any], choices: Mapping[str, Any], options: Options
) -> Reading:
    (topic, threshold), first = next(iter(sides.items()))
    sizes = Counter(topic for topic, _ in sides)
    shown = f"It has {words.rows(first.total)}." if isinstance(first, Tally) else str(first)
    said = f"Read a confusion matrix. {shown}"
    if len(sides) > 1:
        where = [f"for {words.listed([topic])}"] * bool(topic) + [f"at threshold {threshold}"] * (
            sizes[topic] > 1
        )
        said = f"Read {len(sides):,} confusion matrices. The first, {' '.join(where)}: {shown}"
    told = (said, *filter(None, dict.fromkeys(notes)))
    tables: dict[str, dict[float, ConfusionMatrix]] = {}
    parts = {}
    for (topic, threshold), side in sides.items():
        parts[topic] = Part(validation=replace(side, notes=told) if isinstance(side, Tally) else side)
        if sizes[topic] > 1 and threshold is not None and isinstance(side, ConfusionMatrix):
            tables.setdefault(topic, {})[threshold] = side
    parts |= {topic: Part(by_threshold=dict(sorted(table.items()))) for topic, table in tables.items()}
    return Reading(parts=parts, notes=told, answers=options.given(*_PASSED_ON) | answers, choices=choices)
