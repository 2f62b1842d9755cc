"""the corrected share in each group, or the difference between two"""

import argparse

import pandas as pd

from quantlab.analyses.differences import difference
from quantlab.analyses.groups import group_table
from quantlab.analyses.topics import APART, each_topic
from quantlab.arrays import generator
from quantlab.cli.gate import add_gate, gate
from quantlab.cli.inputs import add_analysis_arguments, add_replicates, analysis_options, load
from quantlab.cli.output import add_output, emit, emit_table
from quantlab.cli.progress import progress_bar
from quantlab.cli.questions import add_scope
from quantlab.counts.parts import Part, sides, single
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser, METHODS)
    add_replicates(parser)
    add_scope(parser)
    add_gate(parser)
    parser.add_argument(
        "--difference", nargs=2, metavar="GROUP", help="print the first group's share less the second's"
    )
    add_output(parser, "the table")


def run(args: argparse.Namespace) -> None:
    parts, options = load(args), analysis_options(args) | {"scope": args.scope, "replicates": args.replicates}
    if args.difference:
        topic, part = single(parts)
        names = part.entities or ()
        groups = [names.index(name) if name in names else name for name in args.difference]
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
        about, where = table.attrs, f" for {topic}" if several else ""
        said.append(f"Method: {about['method']}. Assumes: {about['assumption']}")
        said += [f"Warning{where}: {warning}" for warning in about["warnings"]]
        if several:
            table.insert(0, "topic", topic)
        tables.append(table)
    if not tables:
        raise InputError(said[0])
    whole = pd.concat(tables)
    whole.attrs["bounds"] = tables[0].attrs["bounds"]
    gate(args, whole, whole=len(tables) == len(parts))
    emit_table(args, whole, list(dict.fromkeys([*said, APART] if several else said)))
