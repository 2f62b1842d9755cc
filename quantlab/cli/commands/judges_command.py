"""what each of several judges is worth, alone and together"""

import argparse

from quantlab.analyses.judges import headline, judge_table
from quantlab.cli.flags import add_design, add_files, add_scope
from quantlab.cli.inputs import analysis_options, parts_named
from quantlab.cli.output import add_output, closing_lines, emit_table
from quantlab.counts.parts import sides, single
from quantlab.errors import InputError
from quantlab.gathering import gather


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_design(parser)
    add_scope(parser)
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    topic, part = single(parts_named(args))
    study = gather(*sides(part, topic, None), **analysis_options(args))
    if not study.uses_judges:
        raise InputError("Name two or more judges' columns with --judges.")
    table = judge_table(study)
    emit_table(args, table, [headline(table), *closing_lines(table.attrs)])
