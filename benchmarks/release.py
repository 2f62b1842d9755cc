"""CPU time of small studies, a million rows, plans and the import, beside a checkout of the last release.

    python -m benchmarks.release [CHECKOUT] [--turns N] [--only WORD]

Each checkout runs in a process of its own, in turns, and the shortest time counts. All the rows are simulated.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import quantlab as ql

SMALL, MILLION = 2000, 10**6
SCORES, VERDICTS, GUESS = {"score": "score"}, {"flagged": "flagged"}, {"tpr": 0.85, "fpr": 0.1}
IMPORT_AIM = 1.4


@cache
def simulated(size):
    rng = np.random.default_rng(0)
    truth = rng.random(size) < 0.3
    score = expit(rng.normal(2.32 * truth - 1.28))
    label = np.where(rng.random(size) < max(0.001, 200 / size), truth, np.nan)
    few, many = rng.integers(200, size=size), rng.integers(20_000, size=size)
    columns = {"score": score, "flagged": score > 0.5, "label": label, "w": rng.lognormal(size=size)}
    return pd.DataFrame(columns | {"few": few, "many": many, "shop": few % 5})


def from_matrix(sampling):
    matrix, counts = ql.ConfusionMatrix(tp=51, fp=14, fn=9, tn=126), ql.Counts(flagged=650, total=2000)
    return ql.estimate(matrix, counts, sampling=sampling)


def from_rows(size, **roles):
    rows = ql.tally(simulated(size), label="label", **roles)
    return ql.estimate(rows, rows, sampling="random")


@cache
def counted(**roles):
    return ql.tally(simulated(50_000), **SCORES, **roles)


def plan_from_guess(question=None, **roles):
    return ql.plan_labels(target=counted(**roles), **GUESS, margin=0.03, question=question)


def plan_from_pilot():
    return ql.plan_labels(counted(label="label"), sampling="random", margin=0.02)


CASES = {
    # What is timed, and the most that it may take as a multiple of the release's time.
    "small: a matrix, random labels": (partial(from_matrix, "random"), 2),
    "small: a matrix, separate labels": (partial(from_matrix, "separate"), 2),
    "small: 2,000 rows, verdicts": (partial(from_rows, SMALL, **VERDICTS), 2),
    "small: 2,000 rows, scores": (partial(from_rows, SMALL, **SCORES), 2),
    "million: verdicts": (partial(from_rows, MILLION, **VERDICTS), 1),
    "million: scores": (partial(from_rows, MILLION, **SCORES), 1),
    "million: scores, weights, 200 clusters": (
        partial(from_rows, MILLION, **SCORES, weight="w", cluster="few"),
        None,
    ),
    "million: verdicts, weights, 20,000 clusters": (
        partial(from_rows, MILLION, **VERDICTS, weight="w", cluster="many"),
        None,
    ),
    "million: scores, 20,000 clusters": (partial(from_rows, MILLION, **SCORES, cluster="many"), 1 / 3),
    "million: scores, weights, 20,000 clusters": (
        partial(from_rows, MILLION, **SCORES, weight="w", cluster="many"),
        1 / 3,
    ),
    "plan: a guess, no target": (partial(ql.plan_labels, **GUESS, prevalence=0.1, n=10**5, margin=0.02), 2),
    "plan: a guess, scores": (plan_from_guess, 2),
    "plan: a pilot, scores": (plan_from_pilot, 2),
    "plan: a guess, weights": (partial(plan_from_guess, weight="w"), 2),
    "plan: a guess, five groups": (partial(plan_from_guess, "groups", group="shop"), 2),
}


def shortest(work):
    """Seconds, from at least two runs after the first, and from as many as fit in a fifth of a second."""
    timer = timeit.Timer(work, timer=time.process_time)
    first = timer.timeit(1)
    return min(timer.repeat(max(2, int(0.2 / first)), 1))


def run_in(checkout, *arguments):
    """What a new Python prints, as JSON, when it imports quantlab from `checkout`."""
    # An installed package has its bytecode, so the first turn may write it.
    bytecode = {"PYTHONPYCACHEPREFIX": str(Path(tempfile.gettempdir(), "quantlab-bytecode"))}
    environment = bytecode | dict(os.environ) | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    return json.loads(subprocess.check_output([sys.executable, "-P", *arguments], env=environment))


def import_time(checkout, modules):
    return run_in(checkout, "-c", f"import time, {modules}; print(time.process_time())")


def beside(what, ours, theirs, aim):
    row = {"what": what, "ms": f"{1000 * ours:,.1f}"}
    if theirs is None:
        return row
    met = "" if aim is None else f"{aim:.2g}, {'met' if ours <= aim * theirs else 'missed'}"
    return row | {"the other, ms": f"{1000 * theirs:,.1f}", "ratio": f"{ours / theirs:.2f}", "aim": met}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", type=Path)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--only", default="", help="the cases whose name has this word, or import")
    parser.add_argument("--turn", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    cases = {name: case for name, case in CASES.items() if args.only in name}
    if args.turn:
        print(json.dumps([shortest(work) for work, _ in cases.values()]))
        return
    from benchmarks.common import ROOT, print_table  # A turn runs without this folder on its path.

    def least(measure, options):
        return np.min([[measure(each) for each in options] for _ in range(args.turns)], axis=0)

    if cases:
        checkouts = filter(None, (ROOT, args.checkout))
        ours, *others = least(lambda at: run_in(at, __file__, "--turn", "--only", args.only), [*checkouts])
        theirs = others[0] if others else [None] * len(cases)
        aims = [aim for _, aim in cases.values()]
        print_table("CPU time", [beside(*each) for each in zip(cases, ours, theirs, aims, strict=True)])
    if args.only in "import":
        bare, whole, theirs = least(partial(import_time, ROOT), ["quantlab", "quantlab.api", "numpy, pandas"])
        times = {"import quantlab": bare, "with the first use of a name": whole}
        table = [beside(what, ours, theirs, IMPORT_AIM) for what, ours in times.items()]
        print_table("Beside importing NumPy and pandas", table)


if __name__ == "__main__":
    main()
