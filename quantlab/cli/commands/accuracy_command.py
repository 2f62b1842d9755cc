"""the classifier's precision, recall, specificity, F1 and accuracy in the rows being counted"""

import argparse

from quantlab.analyses.accuracy import in_words, metric_table
from quantlab.cli.class_files import SIZES, emit_shares, study_of
from quantlab.cli.flags import (
    add_analysis_arguments,
    add_scope,
)
from quantlab.cli.output import add_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = SIZES
    add_analysis_arguments(parser, ["auto"])
    add_scope(parser)
    parser.add_argument("--by", choices=["group"], help="give the metrics within each group")
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    table = metric_table(study_of(args, by_group=bool(args.by)))
    emit_shares(args, table, in_words(table))
