"""What the commands about time share: their files, of which a folder may hold one for each day."""

import argparse
from pathlib import Path

from quantlab.analyses.time.series import Series, series_of
from quantlab.cli.flags import add_design, add_drift, add_reading_flags, exists
from quantlab.cli.inputs import analysis_options, files_named, read_files
from quantlab.cli.output import add_json, add_output, add_report
from quantlab.cli.sheet_arguments import add_sheet_flags, take_design
from quantlab.counts.parts import single
from quantlab.loading.days import files_in


def add_series_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="rows with dates, or a folder of each day's tally files and filled sheets; and any confusion matrix",
    )
    add_design(parser)
    parser.add_argument("--threshold", type=float, help="rows with a score above this are flagged")
    parser.add_argument("--only", metavar="TOPIC", help="one topic or class, where the files have several")
    add_drift(parser)
    add_json(parser)
    add_report(parser)
    add_output(parser, "the table by period")
    add_reading_flags(parser, target=True)
    add_sheet_flags(parser)


def series_named(args: argparse.Namespace) -> Series:
    names = [
        str(path)
        for name in vars(args).pop("files")
        for path in (files_in(Path(name)) if exists(name) else [name])
    ]
    found = read_files(args, files_named(names, None))
    take_design(args, found.design)
    part = single(found.parts, args.only)[1]
    options = analysis_options(args) if part.validation is not None else {}
    return series_of(part.validation, part.named_target, **options)
