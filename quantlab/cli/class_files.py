"""What the commands for several classes share: files read with all their classes, and sizes typed as the target."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.cli.inputs import analysis_options, parts_named
from quantlab.cli.output import closing_lines, emit_table, say
from quantlab.counts.parts import sides, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather
from quantlab.readers import EVERY_CLASS
from quantlab.readers.answers import ALL
from quantlab.study import Study

SIZES = "TARGET may also be the size of each predicted class, in any unit: forest=3200,crop=540,water=75."


def study_of(args: argparse.Namespace, **more: Any) -> Study:
    """The study that the arguments name. Files of several classes keep them all, unless one is asked for."""
    sizes, args.read_bounds = _typed_sizes(args), args.read_bounds or ""
    if sizes is not None or args.read_positive == EVERY_CLASS:
        args.read_classes, args.read_positive = args.read_classes or ALL, None
    try:
        parts = parts_named(args)
    except AmbiguousInput as asked:
        if EVERY_CLASS not in asked.choices or asked.argument != "positive":
            raise
        args.read_classes = ALL
        parts = parts_named(args)
    topic, part = single(parts)
    options = {name: value for name, value in analysis_options(args).items() if name not in ("method", "rng")}
    if sizes is None and (part.target is not None or part.validation is None):
        validation, target = sides(part.pooled_counts, topic, args.threshold)
        return gather(validation, target, **options, **more)
    if sizes is not None:
        say(["The classes' sizes are taken as exact. For counts of rows, give a file with a column 'count'."])
    else:
        say(["There are no other rows to count, so this describes the labelled rows' own mix of classes."])
    assert part.validation is not None
    return gather(part.validation, sizes, **options, **more)


def _typed_sizes(args: argparse.Namespace) -> dict[Any, Any] | None:
    """The sizes, if they stand in TARGET's place; there is then no second file."""
    text = args.target
    if text is None or "=" not in text or "*" in text or Path(text).exists():
        return None
    pairs = [[part.strip() for part in each.rpartition("=")] for each in text.split(",")]
    sizes = {name: size for name, _, size in pairs}
    if "" in sizes or len(sizes) < len(pairs):
        raise InputError(
            f"There is no file {text!r}, nor does it name each class once with a size that has no commas. {SIZES}"
        )
    args.target = None
    return sizes


def emit_shares(args: argparse.Namespace, table: pd.DataFrame, shown: pd.DataFrame) -> None:
    """Print `shown` with its numbers in words, or with --json `table`. What is said of it goes with either."""
    method, *rest = closing_lines(table.attrs)
    emit_table(
        args, table, [f"Intervals: {words.level(table.attrs['confidence_level'])}. {method}", *rest], shown
    )
