"""Time and memory on large files of simulated rows, beside a hand-written DuckDB query.

    python -m benchmarks.scale [--parts commands parquet json] [--against CHECKOUT]

With `--against`, JSON Lines is also timed on another checkout of quantlab.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np

import quantlab as ql
from benchmarks.common import ROOT, best_time, print_table

SIZES = (3_000_000, 10_000_000, 30_000_000)
BY_HAND = """
    SELECT "group", label, ceil(score * 100) AS level, count(*), sum(score)
    FROM read_parquet($file) WHERE isfinite(score) GROUP BY ALL
"""
ROWS = """
    SELECT 'g' || (i % 100) AS "group", CASE WHEN i % (? // 1999) = 0 THEN truth END AS label,
        1 / (1 + exp(1.28 - 2.32 * truth - sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))) AS score
    FROM (SELECT range AS i, (hash(range) % 10 < 2)::INTEGER AS truth FROM range(?))
"""


RECORDS = {
    "flat": "*",
    "with text": "*, md5(score::TEXT) AS id, 'The answer to one more question.' AS text",
    "nested": "label, {'score': score} AS output, {'source': \"group\"} AS meta",
    "with a list of one": "label, [{'score': score}] AS output",
}
READING = """
import sys, time, quantlab
read, start = quantlab.read_predictions, time.process_time()
assert read(sys.argv[1]).total == 1_000_000
print(time.process_time() - start)
"""


def write_rows(path, size, fields="*"):
    """Scores in 100 groups, with about 2,000 labels. Another process writes them, so this one stays small."""
    query = f"COPY (SELECT {fields} FROM ({ROWS})) TO {str(path)!r}".replace("?", str(size))
    subprocess.run(
        [sys.executable, "-c", f"import duckdb; duckdb.execute({query!r})"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return path


def command(path):
    """Seconds and peak megabytes of `quantlab estimate`, start-up included."""
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "quantlab", "estimate", path, "--sampling", "random"]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def commands(folder, args):
    files = {(size, "Parquet"): write_rows(Path(folder, f"{size}.parquet"), size) for size in SIZES}
    files |= {(size, "CSV"): write_rows(Path(folder, f"{size}.csv"), size) for size in SIZES[:2]}
    runs = {key: min(command(path) for _ in range(2)) for key, path in files.items()}
    table = [
        {"file": kind, "rows": f"{size:,}", "seconds": seconds, "peak MB": f"{peak:.0f}"}
        | {"memory over that at 3 million": peak / runs[SIZES[0], kind][1]}
        for (size, kind), (seconds, peak) in runs.items()
    ]
    print_table("quantlab estimate (targets: linear time, 600 MB, 1.5 times the memory)", table)


def parquet(folder, args):
    path = write_rows(Path(folder, "rows.parquet"), SIZES[-1])
    columns = {name: name for name in ("score", "label", "group")}
    ways = {
        "by hand": lambda: duckdb.execute(BY_HAND, {"file": str(path)}).fetchall(),
        "tally": lambda: ql.tally(duckdb.read_parquet(str(path)), **columns),
        "read_predictions": lambda: ql.read_predictions(path),
    }
    rounds = [{name: both_times(way) for name, way in ways.items()} for _ in range(args.repeats)]
    times = {name: np.min([each[name] for each in rounds], axis=0) for name in ways}
    table = [
        {"counted": name, "seconds": taken[0], "ratio": taken[0] / times["by hand"][0]}
        | {"CPU seconds": taken[1], "CPU ratio": taken[1] / times["by hand"][1]}
        for name, taken in times.items()
    ]
    print_table(f"Counting {SIZES[-1]:,} rows of Parquet (target: a ratio of at most 2)", table)


def both_times(work):
    start = time.process_time()
    return best_time(work, 1), time.process_time() - start


def json_lines(folder, args):
    table = []
    for name, fields in RECORDS.items():
        path = write_rows(Path(folder, "rows.jsonl"), 10**6, fields)
        ours = reading_time(path, ROOT)
        table.append({"records": name, "CPU seconds": ours})
        if args.against:
            theirs = reading_time(path, args.against)
            table[-1] |= {"other's": theirs, "ratio": ours / theirs}
    print_table("read_predictions on a million records of JSON Lines", table)


def reading_time(path, checkout):
    """NaN if that checkout cannot read the file."""
    done = subprocess.run([sys.executable, "-c", READING, path], cwd=checkout, capture_output=True)
    return float(done.stdout or "nan")


def main():
    parts = {"commands": commands, "parquet": parquet, "json": json_lines}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--against", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    for part in args.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](folder, args)


if __name__ == "__main__":
    main()
