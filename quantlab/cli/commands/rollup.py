"""the corrected share of entities with any positive row"""

import argparse

from quantlab.analyses.rollups.overall import LABELLED, METHODS
from quantlab.analyses.rollups.topics import each_topic, named_entities, part_rollup, topic_table
from quantlab.cli.flags import (
    add_analysis_arguments,
)
from quantlab.cli.inputs import analysis_options, parts_named
from quantlab.cli.output import add_output, emit, emit_shown, in_units, save
from quantlab.cli.progress import progress_bar
from quantlab.counts.parts import single
from quantlab.study import SCOPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser, METHODS)
    parser.add_argument(
        "--labelled", choices=LABELLED, help="whether single rows or whole entities were labelled"
    )
    parser.add_argument(
        "--at-least", type=int, default=1, metavar="K", help="positive rows that make an entity count"
    )
    parser.add_argument(
        "--universe", type=int, metavar="N", help="the number of entities, if some have no rows"
    )
    parser.add_argument(
        "--scope",
        choices=SCOPES,
        default="rows",
        help="exactly these entities (the default), or their population",
    )
    add_output(parser, "each entity's probability, or with several topics their table")


def run(args: argparse.Namespace) -> None:
    only, args.only = args.only, None
    parts = parts_named(args)
    universe = named_entities(parts) if args.universe is None else args.universe
    options = analysis_options(args) | {
        "labelled": args.labelled,
        "at_least": args.at_least,
        "universe": universe,
    }
    if only is not None or len(parts) == 1:
        topic, part = single(parts, only)
        result = part_rollup(part, topic, **options)
        if args.output:
            save(
                args.output,
                result.entities.assign(entity=part.entities) if part.entities else result.entities,
            )
        emit(args, result)
        return
    with progress_bar("Topics") as advance:
        table = topic_table(each_topic(parts, lambda done, total: advance(done / total), **options))
    said = [
        f"{kind}, {row['topic']}: {row[column]}"
        for kind, column in (("No estimate", "error"), ("Warning", "warnings"))
        for row in table.to_dict("records")
        if row[column]
    ]
    shown = in_units(table[["topic", "universe", "raw", "value", "low", "high", "method"]])
    shown["value"] = shown["value"].mask(table["is_range"], "a range")
    emit_shown(args, table, shown, said)
