"""count rows once, into a small file that every page and command takes in their place"""

import argparse
from pathlib import Path

from quantlab import words
from quantlab.cli.flags import (
    add_reading_flags,
)
from quantlab.cli.inputs import files_named, read_files
from quantlab.cli.output import add_json, emit, spare_inputs
from quantlab.cli.sheet_arguments import add_sheet_flags
from quantlab.counts import Tally
from quantlab.errors import InputError
from quantlab.readers.saving import write_file
from quantlab.readers.tally_file import tally_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", metavar="ROWS", nargs="+", help="tables or logs, a folder of them, or a glob in quotes"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: ROWS's name with .tally.json"
    )
    add_json(parser)
    add_reading_flags(parser)
    add_sheet_flags(parser)


def run(args: argparse.Namespace) -> None:
    source = Path(args.sources[0])
    output = args.output or Path(f"{source.stem if source.exists() and source.stem else 'rows'}.tally.json")
    args.output = output
    spare_inputs(args)
    found = read_files(args, files_named(args.sources, "target"), matrices=False)
    if found.counted is None or found.filled is not None:
        raise InputError(
            "A tally file cannot hold how a sheet was drawn. Give the sheet to the other commands."
        )
    reading = found.counted
    size = write_file(output, tally_file(reading))
    sides = {
        id(s): s
        for part in reading.parts.values()
        for s in (part.validation, part.target)
        if isinstance(s, Tally)
    }
    rows = sum(side.total for side in sides.values())
    summary = {
        "output": output,
        "bytes": size,
        "rows": rows,
        "topics": [name for name in reading.parts if name],
    }
    emit(args, summary, f"Wrote {output} ({words.rows(size, 'byte')}).")
