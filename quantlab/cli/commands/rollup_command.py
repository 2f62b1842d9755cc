"""the corrected share of entities with any positive row"""

import argparse
from dataclasses import replace

from quantlab.analyses.rollups.from_rows import LABELLED, METHODS
from quantlab.analyses.rollups.many_topics import all_topics, named_entities, part_rollup
from quantlab.cli.flags import (
    add_analysis_arguments,
)
from quantlab.cli.inputs import analysis_options, loaded
from quantlab.cli.output import add_output, emit, emit_shown, in_units, save
from quantlab.cli.progress import progress_bar
from quantlab.counts import Tally
from quantlab.counts.parts import single
from quantlab.loading import Loaded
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
        "--universe",
        metavar="N|FILE",
        help="if some entities have no rows: their number, or a list of them all",
    )
    parser.add_argument(
        "--by",
        metavar="COLUMN",
        help="a share for each sector or year: a further --group, or a column of that list",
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
    is_number = args.universe is not None and args.universe.lstrip("-").isdecimal()
    args.universe_file = None if is_number else args.universe
    found = loaded(args)
    parts, universe = found.parts, int(args.universe) if is_number else found.universe
    is_table = bool(args.by or found.entity_labels)
    universe = named_entities(parts) if universe is None and not is_table else universe
    options = analysis_options(args) | {
        "labelled": args.labelled,
        "at_least": args.at_least,
        "universe": universe,
    }
    if not is_table and (only is not None or len(parts) == 1):
        topic, part = single(parts, only)
        result = part_rollup(
            part if found.universe is None else replace(part, target=part.named_target), topic, **options
        )
        if args.output:
            save(
                args.output,
                result.entities.assign(entity=part.entities) if part.entities else result.entities,
            )
        emit(args, result)
        return
    with progress_bar("Topics") as advance:
        options |= {"by": args.by and _as_spelled(args.by, found), "entity_labels": found.entity_labels}
        table = all_topics(parts, lambda done, total: advance(done / total), **options)
    table = table if only is None else table[table["topic"] == single(parts, only)[0]]
    said = [
        f"{kind}, {row['topic']}: {row[column]}"
        for kind, column in (("No estimate", "error"), ("Warning", "warnings"))
        for row in table.to_dict("records")
        if row[column]
    ]
    said += [f"Warning: {warning}" for warning in table.attrs.get("warnings", ())]
    keys = [*(["topic"] if table["topic"].ne("").any() else []), *table.attrs["by"]]
    shown = in_units(table[[*keys, "universe", "raw", "value", "low", "high", "method"]])
    shown["value"] = shown["value"].mask(table["is_range"], "a range")
    emit_shown(args, table, shown, said)


def _as_spelled(column: str, found: Loaded) -> str:
    """A column's name in the letter case of the list of entities, or of the rows."""
    tables = [part.target.group_columns() for part in found.parts.values() if isinstance(part.target, Tally)]
    tables += [] if found.universe is None else [found.universe]
    names = [str(name) for table in tables for name in table]
    return (
        column
        if column in names
        else {name.casefold(): name for name in names}.get(column.casefold(), column)
    )
