"""the corrected share of each of several classes"""

import argparse

from quantlab.analyses.classes import class_table
from quantlab.cli.class_files import SIZES, emit_shares, study_of
from quantlab.cli.flags import (
    add_analysis_arguments,
    add_drift,
    add_scope,
)
from quantlab.cli.output import add_output
from quantlab.errors import InputError
from quantlab.methods.registry import CLASS_METHODS
from quantlab.readers import EVERY_CLASS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = SIZES
    add_analysis_arguments(parser, CLASS_METHODS)
    add_scope(parser)
    add_drift(parser)
    parser.add_argument("--by", choices=["group"], help="give the shares within each group")
    parser.add_argument(
        "--size", type=float, help="the whole target in your own unit, such as hectares: adds the amounts"
    )
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    if args.read_positive not in (None, EVERY_CLASS) or args.read_bounds:
        raise InputError(
            "This command gives every class. For one class or for ratings, use quantlab estimate."
        )
    args.read_positive = EVERY_CLASS
    study = study_of(args, by_group=bool(args.by or args.read_group))
    if study.outcome != "classes":
        raise InputError("These labels are not classes. Use quantlab estimate.")
    table = class_table(args.method, study, args.size)
    emit_shares(args, table, table)
