"""CPU time from simulated rows in memory to an interval: a small study, and a million rows.

    python -m benchmarks.million [--against CHECKOUT]

With `--against`, each case is also timed on another checkout of quantlab, in turns with this one.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import quantlab as ql

TURNS = 3
SCORES, VERDICTS = {"score": "score"}, {"flagged": "flagged"}
CASES = {
    "2,000 rows, verdicts": (2000, VERDICTS),
    "2,000 rows, scores": (2000, SCORES),
    "a million rows, verdicts": (10**6, VERDICTS),
    "a million rows, scores": (10**6, SCORES),
    "a million rows, scores, weights, 200 clusters": (10**6, SCORES | {"weight": "w", "cluster": "few"}),
    "a million rows, verdicts, weights, 20,000 clusters": (
        10**6,
        VERDICTS | {"weight": "w", "cluster": "many"},
    ),
    "a million rows, scores, 20,000 clusters": (10**6, SCORES | {"cluster": "many"}),
    "a million rows, scores, weights, 20,000 clusters": (10**6, SCORES | {"weight": "w", "cluster": "many"}),
}


def simulated(size):
    rng = np.random.default_rng(0)
    truth = rng.random(size) < 0.3
    score = expit(rng.normal(2.32 * truth - 1.28))
    label = np.where(rng.random(size) < max(0.001, 200 / size), truth, np.nan)
    few, many = rng.integers(200, size=size), rng.integers(20_000, size=size)
    columns = {"score": score, "flagged": score > 0.5, "label": label, "w": rng.lognormal(size=size)}
    return pd.DataFrame(columns | {"few": few, "many": many})


def cpu_times(frame, roles):
    """Seconds to the tally, and to the interval."""
    start = time.process_time()
    rows = ql.tally(frame, label="label", **roles)
    counted = time.process_time()
    ql.estimate(rows, rows, sampling="random")
    return counted - start, time.process_time() - start


def one_turn():
    frames = {size: simulated(size) for size in (2000, 10**6)}
    return {
        case: np.min(
            [cpu_times(frames[size], roles) for _ in range(3 if size > 2000 else 50)], axis=0
        ).tolist()
        for case, (size, roles) in CASES.items()
    }


def turn_in(checkout):
    """One turn in a process of its own, which imports quantlab from `checkout`."""
    command = [sys.executable, __file__, "--turn"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--turn", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.turn:
        print(json.dumps(one_turn()))
        return
    from benchmarks.common import ROOT, print_table  # a turn runs without this folder on its path

    turns = [[turn_in(each) for each in (ROOT, args.against) if each] for _ in range(TURNS)]
    rows = []
    for case in CASES:
        ours, *others = 1000 * np.min([[times[case] for times in turn] for turn in turns], axis=0)
        rows.append({"study": case, "tally, ms": f"{ours[0]:.1f}", "in all, ms": f"{ours[1]:.1f}"})
        for theirs in others:
            rows[-1] |= {"other's tally": f"{theirs[0]:.1f}", "other's in all": f"{theirs[1]:.1f}"}
            rows[-1] |= {"ratio": ours[1] / theirs[1]}
    print_table("From rows to an interval", rows)


if __name__ == "__main__":
    main()
