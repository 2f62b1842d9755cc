"""Filled labelling sheets on the command line."""

import argparse
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from quantlab.cli.output import flag, say, warn
from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput, InputError
from quantlab.planning.plan import plan_labels
from quantlab.readers import Reading
from quantlab.readers.files import SHEET_MARK
from quantlab.sheets import BLANKS, FilledSheet, is_sheet, read_sheet


def add_sheet_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("labelling sheets")
    group.add_argument(
        "--earlier",
        nargs="+",
        action="extend",
        default=[],
        metavar="SHEET",
        help="filled sheets of earlier rounds",
    )
    group.add_argument(
        "--blank", nargs="+", choices=BLANKS, help="what an empty label means, where only one class is marked"
    )
    group.add_argument(
        "--down-to", nargs="+", type=int, metavar="ROW", help="and the last row that was looked at"
    )
    group.add_argument(
        "--same-target",
        type=str.lower,
        choices=["true"],
        help="vouch for a sorted or rounded target that a sheet of version 1 cannot check",
    )


def sheets_given(args: argparse.Namespace) -> list[str]:
    """The sheets among the files. One that stands in the place of TARGET joins those of --earlier."""
    if args.target and is_sheet(Path(args.target)):
        args.earlier, args.target = [*args.earlier, args.target], None
    last = [args.validation] if args.validation and is_sheet(Path(args.validation)) else []
    return [*args.earlier, *last]


def read_sheets(args: argparse.Namespace, sheets: Sequence[str], answers: Mapping[str, Any]) -> FilledSheet:
    """The sheets pooled, with TARGET if there is one. Says what was read."""
    for name in args.earlier:
        if Path(name).is_file() and not is_sheet(Path(name)):
            raise InputError(
                f"{name} is no labelling sheet, or has lost its column {SHEET_MARK!r}. Every file after --earlier is "
                "taken for a sheet, so give TARGET before that flag."
            )
    blank, down_to = (
        given[0] if given and len(given) == 1 else given for given in (args.blank, args.down_to)
    )
    try:
        filled = read_sheet(
            [Path(sheet) for sheet in sheets],
            args.target and Path(args.target),
            blank=blank,
            down_to=down_to,
            same_target=bool(args.same_target),
            tab=answers.get("sheet"),
            **{name: answer for name, answer in answers.items() if name not in ("thresholds", "sheet")},
        )
    except AmbiguousInput as asked:
        argument = "sheet" if asked.argument == "tab" else asked.argument
        raise AmbiguousInput(asked.question, argument, asked.choices) from None
    say(filled.notes)
    return filled


def from_sheets(args: argparse.Namespace, answers: Mapping[str, Any]) -> tuple[Mapping[str, Part], Reading]:
    """VALIDATION as a filled sheet, and how its target was read. The sheet sets the flags of the design."""
    sheets = sheets_given(args)
    filled = read_sheets(args, sheets, answers)
    take_design(args, filled.design)
    if getattr(args, "labelled", "") is None and filled.rows.groups is not None:
        args.labelled = filled.labelled
    warn(filled.warnings)
    latest = filled.latest
    say(_standing(filled, sheets, args))
    return {latest.topic: Part(validation=filled.rows, target=filled.rows)}, filled.reading


def take_design(args: argparse.Namespace, design: Mapping[str, Any]) -> None:
    """Sets the flags that a sheet's design answers. Only the threshold may be given otherwise."""
    for name, value in design.items():
        given = getattr(args, name, None)
        if (
            name != "threshold"
            and given is not None
            and (tuple(given) if name == "bands" else given) != value
        ):
            raise InputError(f"The sheet was drawn with {name} {value}. Leave {flag(name)} out.")
        setattr(args, name, value if given is None else given)


def _standing(filled: FilledSheet, sheets: Sequence[str], args: argparse.Namespace) -> list[str]:
    """Where the labels stand on the margin that was asked for, or else what as many again would give."""
    latest = filled.latest
    budget = None if latest.margin else max(round(filled.rows.labels), 1)
    try:
        plan = plan_labels(earlier=[filled], budget=budget, confidence_level=latest.confidence_level)
    except InputError as error:  # The labels still give their estimate.
        return [f"No next round can be planned: {error}"]
    if not plan.labels:
        return [plan.standing]
    flags = [] if latest.margin else ["--budget", str(plan.labels)]
    for name in ("blank", "down_to", "same_target", "read_sheet", "read_decimal"):
        if given := getattr(args, name, None):
            flags += [flag(name.removeprefix("read_")), *map(str, np.ravel(given))]
    command = ["quantlab", "plan", args.target or "TARGET", "--earlier", *sheets, *flags, "-o", "NEW.csv"]
    return [plan.standing, f"For the next sheet: {shlex.join(command)}"]
