"""What the benchmarks share."""

import argparse
import os
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("QUANTLAB_DATA", ROOT.parent / "shared" / "data"))


def real_data():
    """The folder of real classifier outputs, which is not part of the project."""
    if not DATA.is_dir():
        sys.exit("The real data sets are absent: set QUANTLAB_DATA to their folder.")
    return DATA


def real_targets():
    """The name and the target rows of each real set that is split into labelled and target rows."""
    for path in sorted(real_data().glob("*.csv")):
        rows = pd.read_csv(path)
        if "split" in rows:
            yield path.stem, rows.query("split == 'target'")


def best_time(work, repeats=3, clock=time.perf_counter):
    """The shortest of a few runs of `work()`, in seconds."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def markdown_table(rows):
    """A list of dicts as a Markdown table, ready for the docs."""
    lines = [list(rows[0]), ["---"] * len(rows[0])]
    lines += [
        [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row.values()] for row in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def print_table(title, rows):
    print(f"\n{title}\n\n{markdown_table(rows)}", flush=True)


def run_parts(*parts, **options):
    """Runs the parts that the command line names, or all of them.

    Each of `options` is a whole number with its default. It becomes a flag, and every part gets it by name.
    """
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(
        description=sys.modules["__main__"].__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(named)} (default: all)")
    for name, default in options.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    given = vars(parser.parse_args())
    chosen = given.pop("parts") or list(named)
    if unknown := set(chosen) - set(named):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for name in chosen:
            named[name](**given)
