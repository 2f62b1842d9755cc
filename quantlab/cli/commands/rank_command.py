"""compare and rank systems, from evaluation logs or a table of answers"""

import argparse
import shlex
from typing import Any

from quantlab import words
from quantlab.analyses.differences import difference
from quantlab.analyses.ranks import rank_sentences
from quantlab.analyses.ranks.battles import Battles
from quantlab.analyses.ranks.judge import agreement_table
from quantlab.analyses.ranks.ranking import METHODS, ranking
from quantlab.analyses.ranks.standings import Ranking
from quantlab.analyses.share import estimate
from quantlab.cli.flags import (
    add_design,
    add_drift,
    add_reading_flags,
    add_scope,
)
from quantlab.cli.gate import add_gate, gate, is_gated
from quantlab.cli.inputs import analysis_options, files_named, read_files
from quantlab.cli.output import (
    add_json,
    add_output,
    add_report,
    closing_lines,
    emit,
    emit_shown,
    emit_table,
    flag,
)
from quantlab.cli.sheet_arguments import add_sheet_flags, take_design
from quantlab.counts import Tally
from quantlab.counts.parts import single
from quantlab.errors import InputError
from quantlab.loading import Loaded, rows_of
from quantlab.loading.joining import system_called
from quantlab.readers.saving import write_file
from quantlab.sheets import instruction_for, sheet_file
from quantlab.spreadsheets import to_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        nargs="+",
        metavar="LOG",
        help="logs of Inspect, promptfoo or lm-evaluation-harness, a folder of them, or tables with a row for each "
        "answer; NAME=LOG names a system",
    )
    add_design(parser)
    parser.add_argument("--method", choices=METHODS, help="direct gives no value to a system with no labels")
    parser.add_argument("--threshold", type=float, help="answers with a score above this are flagged")
    parser.add_argument("--rng", type=int, metavar="SEED", help="the seed (default: a fixed one)")
    parser.add_argument("--only", metavar="TOPIC", help="one topic or class, where the table has several")
    add_scope(parser)
    add_drift(parser)
    add_json(parser)
    add_report(parser)
    add_output(parser, "the table or the sheet")
    instead = parser.add_argument_group("in place of the ranking").add_mutually_exclusive_group()
    instead.add_argument("--difference", nargs=2, metavar="SYSTEM", help="the first system less the second")
    instead.add_argument("--pairs", action="store_true", help="every pair's difference")
    instead.add_argument(
        "--agreement", action="store_true", help="the judge's errors, and the raters' agreement"
    )
    instead.add_argument(
        "--draw", type=int, metavar="N", help="a blind sheet of every system's answers to N prompts"
    )
    instead.add_argument(
        "--joined", action="store_true", help="the answers with their labels, for other commands"
    )
    add_gate(parser)
    add_reading_flags(parser)
    add_sheet_flags(parser)


def run(args: argparse.Namespace) -> None:
    if is_gated(args) and (args.pairs or args.agreement or args.joined or args.draw is not None):
        raise InputError("--fail-under and --fail-over go with the ranking, or with --difference.")
    if args.report and (args.joined or args.draw is not None):
        raise InputError("--report goes with a result, and --draw and --joined only write rows.")
    texts = args.joined or args.draw is not None
    compared = read_files(args, files_named(args.logs, None), systems=True, texts=texts)
    if args.joined or args.draw is not None:
        _write_rows(args, compared)
        return
    rows = rows_of(single(compared.parts, args.only)[1])
    options = _options(args, compared, rows)
    if rows.groups is not None and len(rows.groups) == 1 and rows.labels and not args.difference:
        options["method"] = args.method or "auto"
        result = estimate(rows, **options)
        gate(args, result)
        emit(args, result)
        return
    found = ranking(rows, **options)
    if isinstance(found, Battles) and (args.difference or args.agreement or is_gated(args)):
        raise InputError("For battles there is the ranking, and --pairs for every difference.")
    if not found.is_corrected and (args.difference or args.pairs or args.agreement):
        raise InputError(
            "No answer has a label yet. Give --labels, or draw a sheet with --draw 100 -o sheet.csv."
        )
    if args.difference:
        names = list(map(str, found.names))
        groups = [system_called(name, names) or name for name in args.difference]
        options["method"] = found.method
        gap = difference(found.study.validation, groups=groups, **options)
        gate(args, gap)
        emit(args, gap)
    elif args.pairs:
        _emit_pairs(args, found)
    elif args.agreement:
        table = agreement_table(found.study)
        emit_shown(args, table, table.round(3), [rank_sentences.raters(found)])
    else:
        _emit_ranking(args, found)


def _write_rows(args: argparse.Namespace, compared: Loaded) -> None:
    if args.output is None:
        raise InputError("Name the file to write with -o.")
    if args.draw is not None:
        table = compared.blind_sheet(args.draw, args.only, rng=args.rng, threshold=args.threshold)
        then = f"{instruction_for(table)} Then run this again with --labels {args.output} in place of --draw and -o."
    elif compared.table is None or compared.filled is not None:
        raise InputError(
            "--joined takes logs or tables, with labels from a table. Other commands read sheets."
        )
    else:
        table, then = compared.table, f"Read it with {_reading_flags(compared)}"
    write_file(args.output, (to_file if args.draw is None else sheet_file)(table, args.output))
    written = {"output": str(args.output), "rows": len(table)}
    emit(args, written, f"Wrote {words.rows(len(table))} to {args.output}. {then}".strip())


def _reading_flags(compared: Loaded) -> str:
    """The flags under which other commands read the joined table as it was read here."""
    flags, settled = [], compared.counted.settled if compared.counted else {}
    for name in ("group", "cluster", "label", "combine", "bounds", "count"):
        value = settled.get(name)
        if isinstance(value, tuple):
            flags += [flag(name), *([",".join(value)] if name != "bounds" else map("{:g}".format, value))]
        elif value or (name == "count" and value is not None):
            flags += [flag(name), value]
    return shlex.join(flags)


def _options(args: argparse.Namespace, compared: Loaded, rows: Tally) -> dict[str, Any]:
    """A labelling sheet knows how it was drawn, and without labels there is nothing to ask."""
    take_design(args, compared.design)
    if not rows.labels:
        args.sampling = args.sampling or "random"
    return analysis_options(args)


def _emit_ranking(args: argparse.Namespace, found: Ranking) -> None:
    table = found.table
    gate(args, table)
    if not found.is_corrected:
        offer = "For a blind sheet of the same prompts for every system, add --draw 100 -o sheet.csv."
        said = [rank_sentences.headline(found), *closing_lines(vars(found.estimate))[1:]]
        emit_table(args, table, [*said, table.attrs.get("first_position", offer)], table.loc[:, :"raw"])
        return
    said = [
        rank_sentences.headline(found),
        rank_sentences.against_the_judge(found),
        rank_sentences.raters(found),
    ]
    said.append(table.attrs.get("first_position", ""))
    level = words.level(found.study.confidence_level)
    said.append(f"Each interval is at {level}. The ranks hold for all the systems at once, at {level}.")
    emit_table(args, table, [*filter(None, said), *closing_lines(vars(found.estimate))])


def _emit_pairs(args: argparse.Namespace, found: Ranking) -> None:
    table, unit = found.pairs.reset_index(drop=True), rank_sentences.unit(found.estimate.bounds, signed=True)
    shown = table.assign(**{name: table[name].map(unit) for name in ("raw", "value", "low", "high")})
    meaning = (
        "Each interval holds by itself. A gap is clear if it stays above 0 when all pairs are tested at once."
    )
    emit_shown(args, table, shown, [meaning, *closing_lines(vars(found.estimate))])
