"""Exit statuses for continuous integration: does the whole interval lie on the good side of a limit?"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.cli.flags import share
from quantlab.cli.output import say
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.simultaneous import simultaneous
from quantlab.results.value_types import Difference, Estimate, shown

PASSED, FAILED, UNDECIDED = 0, 1, 3


def add_gate(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "exit status",
        "0 if the whole interval is on the good side, 1 if it is wholly on the bad side, 3 if the data cannot "
        "tell or gives no estimate, and 2 for bad input. A table's intervals are read together. X is a share "
        "(0.8 or 80%), a rating, or a difference of two.",
    )
    group.add_argument("--fail-under", type=share, metavar="X", help="the least value that is good")
    group.add_argument("--fail-over", type=share, metavar="X", help="the most that is good")


def is_gated(args: argparse.Namespace) -> bool:
    return args.fail_under is not None or args.fail_over is not None


def gate(
    args: argparse.Namespace, result: Estimate | Difference | pd.DataFrame, *, whole: bool = True
) -> None:
    """Set `args.status`. A table passes if all its rows do, and if it is `whole`; it fails if any row does.

    Many rows give many chances to fail by luck, so a failure goes by limits that hold for all of them together.
    """
    if not is_gated(args):
        return
    bounds = result.attrs.get("bounds") if isinstance(result, pd.DataFrame) else result.bounds
    least, most = bounds or (0.0, 1.0)
    unit: Callable[[float], str] = words.percent if bounds is None else partial(words.rating, bounds=bounds)
    if isinstance(result, Difference):
        least, most, unit = least - most, most - least, partial(shown, result)
    under, over = _limits(args, least, most)
    each = Interval(*(np.asarray(x, dtype=np.float64) for x in (result.value, result.low, result.high)))
    missing = np.isnan(each.value)
    together = each if missing.size == 1 else simultaneous(each, args.confidence_level, (least, most))
    good = (each.low >= under) & (each.high <= over) & ~missing
    bad = ((together.high < under) | (together.low > over)) & ~missing
    sides = (("at least", under), ("at most", over))
    wanted = " and ".join(f"{side} {unit(limit)}" for side, limit in sides if np.isfinite(limit))
    what = "every true value" if bad.size > 1 else "the true value"
    limits = "the intervals read together" if bad.size > 1 else "the interval"
    if bad.any():
        which = f"{bad.sum():,} of {bad.size:,} true values" if bad.size > 1 else what
        args.status, said = FAILED, f"Failed: {which} cannot be {wanted}, going by {limits}."
    elif good.all() and whole:
        args.status, said = PASSED, f"Passed: {what} is {wanted}, going by the interval."
    elif missing.any() or not whole:
        args.status, said = (
            UNDECIDED,
            f"Undecided: without an estimate, it is not known whether {what} is {wanted}.",
        )
    else:
        args.status, said = UNDECIDED, f"Undecided: the data cannot tell whether {what} is {wanted}."
    say([f"{said} Exit status {args.status}."])


def _limits(args: argparse.Namespace, least: float, most: float) -> tuple[float, float]:
    for name, limit in (("--fail-under", args.fail_under), ("--fail-over", args.fail_over)):
        if limit is not None and not least <= limit <= most:
            hint = f" For {limit:g}%, write {limit / 100:g}." if most == 1 and abs(limit) <= 100 else ""
            raise InputError(f"{name} must lie between {least:g} and {most:g}, but is {limit:g}.{hint}")
    under = -np.inf if args.fail_under is None else args.fail_under
    over = np.inf if args.fail_over is None else args.fail_over
    if under > over:
        raise InputError("--fail-under is above --fail-over, so no value could pass.")
    return under, over
