"""The time and memory that it takes to rank 50 systems.

python -m benchmarks.ranking_scale

Each case runs in a process of its own. Its peak memory includes Python, the libraries and the simulated rows.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import print_table
from quantlab import cli

SYSTEMS, LABELLED = 50, 200


def answers(prompts):
    rng = np.random.default_rng(0)
    prompt = np.repeat(np.arange(prompts), SYSTEMS)
    truth = (rng.random((prompts, SYSTEMS)) < np.linspace(0.3, 0.8, SYSTEMS)).ravel()
    columns = {
        "system": pd.Categorical.from_codes(
            np.tile(range(SYSTEMS), prompts), [f"m{at}" for at in range(SYSTEMS)]
        ),
        "prompt": prompt,
        "verdict": truth ^ (rng.random(len(truth)) < 0.1),
        "label": np.where(prompt < LABELLED, truth, np.nan),
    }
    return pd.DataFrame(columns, copy=False)


def run(source):
    """Prints the seconds of processor time and the peak in MB. `source` is a number of prompts, or a file."""
    frame = answers(int(source)) if source.isdigit() else None
    start = time.process_time()
    if frame is None:
        with tempfile.TemporaryFile("w") as out, redirect_stdout(out), redirect_stderr(out):
            assert cli.main(["rank", source, "--sampling", "random"]) == 0
    else:
        rows = ql.tally(frame, group="system", cluster="prompt", flagged="verdict", label="label")
        ql.rank(rows, sampling="random")
    print(json.dumps([time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10]))


def child(*arguments):
    return subprocess.check_output([sys.executable, "-m", "benchmarks.ranking_scale", *map(str, arguments)])


def main():
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for prompts in (10_000, 100_000):
            path = Path(folder, "answers.parquet")
            child(prompts, path)  # A child inherits its parent's peak, so the parent never holds the rows.
            for way, source in (("`tally` and `rank`", prompts), ("`quantlab rank` on Parquet", path)):
                seconds, peak = json.loads(child(source))
                lines.append({"way": way, "prompts": f"{prompts:,}", "seconds": seconds, "peak MB": peak})
    print_table(f"{SYSTEMS} systems, with {LABELLED} prompts labelled", lines)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        answers(int(sys.argv[1])).to_parquet(sys.argv[2])
    elif len(sys.argv) == 2:
        run(sys.argv[1])
    else:
        main()
