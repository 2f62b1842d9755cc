"""a regression, corrected for the classifier's errors"""

import argparse
from typing import Any

from quantlab.analyses.regression import coefficient_sentences
from quantlab.analyses.regression.regress import regression_table
from quantlab.cli.flags import add_design, add_files
from quantlab.cli.inputs import analysis_options, loaded
from quantlab.cli.output import add_output, closing_lines, emit_shown
from quantlab.engine.drawn.linear_model import FAMILIES
from quantlab.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_design(parser)
    parser.add_argument(
        "--x", nargs="+", action="extend", default=[], metavar="COLUMN", help="the covariates"
    )
    parser.add_argument(
        "--y", metavar="COLUMN", help="the outcome (default: the label; otherwise that is a covariate)"
    )
    parser.add_argument(
        "--formula", help="in their place, such as 'tone ~ year * outlet'; it runs as Python code"
    )
    parser.add_argument("--family", choices=FAMILIES, default="linear", help="default: %(default)s")
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    if args.formula and (args.x or args.y):
        raise InputError("Give either --formula, or the columns with --y and --x.")
    found = loaded(args)
    options = analysis_options(args)
    typed = found.frame(None if args.formula else [*filter(None, [args.y]), *args.x], args.only)
    model: dict[str, Any] = {"formula": args.formula} if args.formula else typed.model(args.y, args.x)
    predicted = {typed.label: typed.outputs}
    table = regression_table(
        typed.rows, **model, predicted=predicted, family=args.family, **typed.design, **options
    )
    emit_shown(
        args,
        table,
        coefficient_sentences.in_words(table),
        [coefficient_sentences.headline(table), *closing_lines(table.attrs)],
    )
