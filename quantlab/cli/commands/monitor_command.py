"""whether the true share has changed, however often you look"""

import argparse

from quantlab.analyses.time.monitor import headline, monitor_table
from quantlab.cli.dated_files import add_series_arguments, series_named
from quantlab.cli.gate import FAILED, PASSED, UNDECIDED
from quantlab.cli.output import closing_lines, emit_table

_STATUS = {"no change": PASSED, "change": FAILED, "cannot tell": UNDECIDED}
_LATEST = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser)
    parser.epilog = (
        "Exit status: 0 for no change, 1 for a change, 3 if the labels cannot tell, 2 for bad input."
    )


def run(args: argparse.Namespace) -> None:
    table = monitor_table(series_named(args))
    args.status = _STATUS[table.attrs["status"]]
    shown = table[["group", "raw", "value", "low", "high", "changed", "drifted", "labels"]].tail(_LATEST)
    said = [f"These are the last {_LATEST} of {len(table):,} periods." if len(table) > _LATEST else ""]
    emit_table(
        args,
        table,
        [*said, f"{headline(table)} Exit status {args.status}.", *closing_lines(table.attrs)],
        shown,
    )
