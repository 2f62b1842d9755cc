"""the corrected share in each group, or the difference between two"""

import argparse
import csv

import pandas as pd

from quantlab.analyses.differences import difference
from quantlab.analyses.groups import group_table
from quantlab.analyses.topics import APART, each_topic
from quantlab.arrays import generator
from quantlab.cli.flags import (
    add_analysis_arguments,
    add_drift,
    add_replicates,
    add_scope,
)
from quantlab.cli.gate import add_gate, gate
from quantlab.cli.inputs import analysis_options, parts_named
from quantlab.cli.output import add_output, closing_lines, emit, emit_table
from quantlab.cli.progress import progress_bar
from quantlab.counts.parts import Part, sides, single
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser, METHODS)
    add_replicates(parser)
    add_scope(parser)
    add_drift(parser)
    add_gate(parser)
    parser.add_argument(
        "--difference",
        nargs=2,
        metavar="GROUP",
        help="print the first group's share less the second's; write a crossed group as north,2024",
    )
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    parts, options = parts_named(args), analysis_options(args)
    if args.difference:
        topic, part = single(parts)
        names = part.entities or ()
        groups = [names.index(name) if name in names else _key(name, part) for name in args.difference]
        if names and not set(args.difference) <= set(names):
            raise InputError(f"The target does not have both of the groups {' and '.join(args.difference)}.")
        result = difference(*sides(part, topic, args.threshold), groups=groups, **options)
        gate(args, result)
        emit(args, result)
        return
    method, seed, several = options.pop("method"), options.pop("rng"), len(parts) > 1

    def table_of(topic: str, part: Part) -> pd.DataFrame:
        study = gather(*sides(part, topic, args.threshold), by_group=True, **options)
        table = group_table(method, study, generator(seed))
        return table.assign(group=part.entities) if part.entities else table

    with progress_bar("Topics") as advance:
        outcomes = list(each_topic(parts, table_of, lambda done, total: advance(done / total)))
    tables, said = [], []
    for topic, table in outcomes:
        if isinstance(table, InputError):
            said.append(f"No estimate for {topic}: {table}" if several else str(table))
            continue
        said += closing_lines(table.attrs, f" for {topic}" if several else "")
        if several:
            table.insert(0, "topic", topic)
        tables.append(table)
    if not tables:
        raise InputError(said[0])
    whole = pd.concat(tables, ignore_index=True) if several else tables[0]
    if several:
        whole.attrs = {name: tables[0].attrs[name] for name in ("by", "bounds", "confidence_level")}
        whole.attrs["kind"] = "topics"
    gate(args, whole, whole=len(tables) == len(parts))
    emit_table(args, whole, list(dict.fromkeys([*said, APART] if several else said)))


def _key(name: str, part: Part) -> str | tuple[str, ...]:
    is_crossed = isinstance(getattr(part.target, "groups", None), pd.MultiIndex)
    return tuple(each.strip() for each in next(csv.reader([name]))) if is_crossed else name
