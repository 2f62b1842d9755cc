"""the best operating point for counting"""

import argparse
from functools import partial
from pathlib import Path

from quantlab.analyses.thresholds.choice import choose_threshold
from quantlab.analyses.thresholds.objectives import OBJECTIVES
from quantlab.analyses.thresholds.rules import rule, rule_if_needed
from quantlab.cli.flags import (
    add_bands,
    add_files,
    share,
)
from quantlab.cli.inputs import loaded
from quantlab.cli.output import emit, save
from quantlab.counts.parts import single
from quantlab.errors import InputError
from quantlab.study import SAMPLINGS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--prevalence",
        type=share,
        nargs="+",
        required=True,
        metavar="P",
        help="the true share: one value, or low and high",
    )
    parser.add_argument("-n", "--n", type=float, required=True, help="how many rows get counted")
    parser.add_argument("--objective", choices=OBJECTIVES, default="mse", help="default: %(default)s")
    parser.add_argument(
        "--costs", type=float, nargs=2, metavar=("FALSE_ALARM", "MISS"), help="what each kind of error costs"
    )
    for name in ("precision", "recall"):
        parser.add_argument(
            f"--min-{name}", type=share, metavar="SHARE", help=f"the least {name} on new rows"
        )
    parser.add_argument(
        "--confidence-level", type=share, default=0.95, help="how sure the floors are (default: %(default)s)"
    )
    parser.add_argument("--target", dest="target_file", metavar="TARGET", help="the same as TARGET")
    parser.add_argument("--sampling", choices=SAMPLINGS, help="how the labelled rows were chosen")
    add_bands(parser)
    parser.add_argument(
        "--sweep", type=Path, metavar="FILE", help="write every point on offer to this CSV file"
    )


def run(args: argparse.Namespace) -> None:
    args.target = args.target_file or args.target
    found = loaded(args)
    topic, part = single(found.parts, args.only)
    validation = part.by_threshold or part.validation
    if validation is None:
        raise InputError(f"There is no validation for topic {topic!r}.")
    names = ("prevalence", "n", "objective", "costs", "min_precision", "min_recall", "confidence_level")
    options = {name: getattr(args, name) for name in (*names, "bands", "sampling")}
    point = choose_threshold(validation, target=part.target, **options)
    if args.sweep:
        save(args.sweep, point.sweep)
    scorings = found.labelled.scorings if found.labelled else {}
    scoring = scorings.get(topic) or scorings.get("")
    pasted = None if point.threshold is None or not point.has_advice else rule(point.threshold, scoring)
    in_words = partial(rule_if_needed, scoring=scoring, rows=validation)
    emit(args, point.on_the_files_scale(pasted, in_words))
