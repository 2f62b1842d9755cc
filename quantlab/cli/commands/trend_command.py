"""the change in the true share over time, and a smooth curve"""

import argparse

from quantlab.analyses.time.trend import trend_of
from quantlab.cli.dated_files import add_series_arguments, series_named
from quantlab.cli.output import emit, save


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser)
    parser.add_argument(
        "--around", metavar="PERIOD", help="print the share from this period on, less that before it"
    )


def run(args: argparse.Namespace) -> None:
    result = trend_of(series_named(args))
    if args.output:
        save(args.output, result.curve)
    emit(args, result.around(args.around) if args.around else result)
