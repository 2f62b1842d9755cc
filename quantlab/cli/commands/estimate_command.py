"""the corrected share, with its interval"""

import argparse

from quantlab.analyses.differences import difference
from quantlab.analyses.share import estimate
from quantlab.analyses.topics import APART, estimate_topics
from quantlab.cli.flags import (
    add_analysis_arguments,
    add_drift,
    add_replicates,
    add_scope,
)
from quantlab.cli.gate import add_gate, gate
from quantlab.cli.inputs import analysis_options, loaded, parts_named
from quantlab.cli.output import emit, emit_table, warn
from quantlab.cli.progress import progress_bar
from quantlab.counts.parts import sides, single
from quantlab.errors import InputError
from quantlab.methods.registry import METHODS
from quantlab.results.value_types import Difference, Estimate

_OF_ROWS = "This is a share of rows. For the share of entities, which this sheet is for, use quantlab rollup."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser, METHODS)
    add_replicates(parser)
    add_scope(parser)
    add_drift(parser)
    add_gate(parser)
    parser.add_argument(
        "--size", type=float, help="the whole target in your own unit, such as hectares: adds the amount"
    )
    parser.set_defaults(labelled=None)  # A sheet sets it.
    parser.add_argument(
        "--against", metavar="OTHER", help="a second target: print TARGET's share less this one's"
    )


def run(args: argparse.Namespace) -> None:
    if args.against:
        _emit_share(args, _difference(args))
        return
    parts = {topic: part.pooled_counts for topic, part in parts_named(args).items()}
    options = analysis_options(args) | {"size": args.size}
    if len(parts) == 1:
        topic, part = single(parts)
        _emit_share(args, estimate(*sides(part, topic, args.threshold), **options))
        return
    _refuse_size(args, "these rows have several topics. Pick one with --only")
    with progress_bar("Topics") as advance:
        table = estimate_topics(parts, lambda done, total: advance(done / total), **options)
    warnings = [f"Warning, {row.topic}: {row.warnings}" for row in table.itertuples() if row.warnings]
    gate(args, table)
    emit_table(args, table, [APART, *warnings], table.drop(columns="warnings"))


def _emit_share(args: argparse.Namespace, result: Estimate | Difference) -> None:
    gate(args, result)
    if args.labelled == "entities":
        warn([_OF_ROWS])
    emit(args, result)


def _refuse_size(args: argparse.Namespace, reason: str) -> None:
    if args.size is not None:
        raise InputError(f"--size turns one share into an amount, and {reason}.")


def _difference(args: argparse.Namespace) -> Difference:
    _refuse_size(args, "--against gives a difference. Leave one of them out")
    found = loaded(args)
    topic, part = single(found.parts, args.only)
    other = found.against.get(topic)
    if other is None:
        raise InputError("--against needs rows on the same topic.")
    first, second = (sides(each.pooled_counts, topic, args.threshold) for each in (part, other))
    return difference(*first, second[1], **analysis_options(args))
