"""how many labels a margin takes, which ones, and a sheet of them"""

import argparse
from pathlib import Path

from quantlab import words
from quantlab.analyses.rollups.from_rows import LABELLED
from quantlab.cli.flags import (
    add_bands,
    add_reading_flags,
    share,
)
from quantlab.cli.inputs import files_named, read_files
from quantlab.cli.output import add_json, add_report, emit, save, say
from quantlab.cli.sheet_arguments import add_sheet_flags
from quantlab.counts.parts import sides, single
from quantlab.errors import InputError
from quantlab.loading import Loaded
from quantlab.planning.plan import plan_labels
from quantlab.planning.request import QUESTIONS
from quantlab.sheets import instruction_for, write_sheet
from quantlab.study import SAMPLINGS

_OPTIONS = "margin budget question sampling tpr fpr prevalence n labelled threshold bands confidence_level"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", metavar="TARGET", nargs="?", help="the rows to count, or two counts such as 400/1000"
    )
    parser.add_argument("--margin", type=share, help="half the interval's width: 0.02 for ±2 points")
    parser.add_argument("--budget", type=int, help="or the number of labels to add")
    parser.add_argument(
        "--pilot",
        dest="validation",
        metavar="FILE",
        help="labelled rows; among the target's own, they count as a first round",
    )
    parser.add_argument(
        "--question",
        choices=QUESTIONS,
        help="what the margin is for: all the rows, every group, or every difference between groups",
    )
    parser.add_argument("--sampling", choices=SAMPLINGS, help="how those were chosen")
    parser.add_argument("--tpr", type=share, help="without a pilot: the true positive rate, as a guess")
    parser.add_argument("--fpr", type=share, help="and the false positive rate")
    parser.add_argument("--prevalence", type=share, help="the true share to plan for")
    parser.add_argument("-n", "--n", type=int, help="without a target: its number of rows")
    parser.add_argument(
        "--labelled", choices=LABELLED, default="rows", help="what gets a label (default: rows)"
    )
    parser.add_argument("--threshold", type=float, help="rows with a score above this are flagged")
    add_bands(parser)
    parser.add_argument("--confidence-level", type=share, default=0.95, help="default: %(default)s")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write the rows to label to this .xlsx or .csv file"
    )
    parser.add_argument(
        "--universe",
        dest="universe_file",
        metavar="FILE",
        help="a list of all the entities, to draw from in TARGET's place",
    )
    parser.add_argument(
        "--disagreements",
        type=Path,
        metavar="FILE",
        help="write a sheet of the rows on which the earlier sheets differ",
    )
    parser.add_argument(
        "--labelled-rows", type=Path, metavar="FILE", help="write those sheets' labelled rows as a table"
    )
    parser.add_argument("--rng", type=int, metavar="SEED", help="for drawing them (default: a fixed one)")
    parser.add_argument("--only", metavar="TOPIC", help="one topic or class, where the files have several")
    add_json(parser)
    add_report(parser)
    add_sheet_flags(parser)
    add_reading_flags(parser, target=True)


def run(args: argparse.Namespace) -> None:
    if args.output and args.output.exists():
        raise InputError(f"{args.output} exists, and may hold labels. Name a new file.")
    options = {name: getattr(args, name) for name in _OPTIONS.split()}
    named = [*files_named([args.validation], "validation"), *files_named([args.target], "target")]
    found = read_files(args, named)
    found = found.entities or found
    if args.disagreements or args.labelled_rows:
        _write_from_sheets(args, found)
        return
    if found.filled is not None:
        plan = plan_labels(earlier=[found.filled], **options)
    elif args.validation or args.labels:
        topic, part = single(found.parts, args.only)
        plan = plan_labels(*sides(part, topic, args.threshold), **options)
    else:
        plan = plan_labels(None, found.target if named else None, **options)
    if args.output and plan.labels:
        if found.rows is None:
            raise InputError("A sheet is drawn from the target's rows. Give their file as TARGET.")
        sheet = found.draw(plan, rng=args.rng)
        write_sheet(sheet, args.output)
        say([f"Wrote {args.output}. {instruction_for(sheet)} Use its column 'label', from the top down."])
    elif args.output:
        say([f"No sheet is needed, so {args.output} was not written."])
    emit(args, plan)


def _write_from_sheets(args: argparse.Namespace, found: Loaded) -> None:
    if (filled := found.filled) is None:
        raise InputError("Name the filled sheets with --earlier.")
    written = {}
    if args.labelled_rows:
        save(args.labelled_rows, filled.table)
        written[str(args.labelled_rows)] = len(filled.table)
    if args.disagreements and len(filled.disagreements):
        write_sheet(filled.disagreements, args.disagreements)
        written[str(args.disagreements)] = len(filled.disagreements)
    said = [f"Wrote {words.rows(size)} to {name}." for name, size in written.items()]
    emit(args, written, " ".join(said) or "The sheets do not disagree on any row.")
