"""Filled labelling sheets on the command line."""

import argparse
import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from quantlab.cli.output import flag, say
from quantlab.errors import InputError
from quantlab.loading import Loaded
from quantlab.planning.plan import plan_labels
from quantlab.sheets import BLANKS, FilledSheet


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
        help="vouch that a changed target holds the same rows",
    )


def sheet_answers(args: argparse.Namespace) -> dict[str, Any]:
    """The flags about sheets, as `load` takes them. One value speaks of every sheet that is in doubt."""
    given = {name: getattr(args, name) for name in ("blank", "down_to")}
    answers = {name: values[0] if len(values) == 1 else values for name, values in given.items() if values}
    return answers | ({"same_target": True} if args.same_target else {})


def after_sheets(args: argparse.Namespace, found: Loaded) -> None:
    """Take what was labelled from the sheets, and say how far their labels have got."""
    assert found.filled is not None
    if getattr(args, "labelled", "") is None and found.filled.rows.groups is not None:
        args.labelled = found.filled.labelled
    say(_standing(found.filled, found, args))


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


def _standing(filled: FilledSheet, found: Loaded, args: argparse.Namespace) -> list[str]:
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
    sheets = [each.name for each in found.opened if each.kind == "sheet"]
    rows = [each.name for each in found.opened if each.purpose == "target"]
    command = ["quantlab", "plan", *(rows or ["TARGET"]), "--earlier", *sheets, *flags, "-o", "NEW.csv"]
    return [plan.standing, f"For the next sheet: {shlex.join(command)}"]
