"""The paper's methods: their speed, and their record on simulated and real groups.

python -m benchmarks.methods [speed] [simulated] [shift] [real]
"""

import time
from statistics import fmean, quantiles

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks import literal
from benchmarks.common import best_time, print_table, real_data, run_parts
from quantlab.methods.registry import COMPARED, METHODS
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.experiments.compare import compare_methods
from quantlab.simulation.experiments.equal_groups import EqualGroups
from quantlab.simulation.experiments.resampling import THRESHOLDS
from quantlab.simulation.experiments.scoring import standings, title

PAPER = list(literal.STATISTICS)
REPEATS = 20
SCENARIOS = {
    "groups like the labelled rows": EqualGroups(),
    "the same, 1,000 rows a group and 200 labels": EqualGroups(rows=1000, labels=200),
    "shares differ (ρ = 0.2)": EqualGroups(correlation=0.2),
    "shares and errors differ": EqualGroups(correlation=0.2, drift=0.4),
}
REAL = ("semeval_topics", "review_sentences", "econ_headlines_weekly", "llm_judge_relevance")


def sides(rows):
    columns = {name: name for name in ("score", "label", "group", "fold")}
    return [ql.tally(rows[rows["split"] == split], **columns) for split in ("validation", "target")]


def cpu(work, repeats):
    return best_time(work, repeats, clock=time.process_time)


def cost_by_rows():
    rng, classifier = np.random.default_rng(0), Classifier(0.8, 0.15)
    validation, _ = sides(EqualGroups().draw(rng))
    small, large = (ql.tally(classifier.rows(size, 0.3, rng), score="score") for size in (10**3, 10**6))

    def seconds(method, target):
        return cpu(lambda: ql.estimate(validation, target, sampling="random", method=method), 40)

    rows = []
    for method in PAPER:
        few, many = seconds(method, small), seconds(method, large)
        rows.append(
            {"method": method, "10³ rows, ms": 1000 * few, "10⁶ rows, ms": 1000 * many, "ratio": many / few}
        )
    print_table("One estimate with 2,000 replicates (target: a ratio of at most 1.5)", rows)


def literal_sweep(rows):
    """Figure 3 row by row. A method that ignores the threshold runs once, as it does in quantlab."""
    labelled = list(rows[rows["split"] == "validation"][["score", "label", "fold"]].itertuples(index=False))
    groups = [part["score"].tolist() for _, part in rows[rows["split"] == "target"].groupby("group")]
    for method in PAPER:
        for threshold in THRESHOLDS if METHODS[method].follows_threshold else (0.5,):
            for draws in literal.replicates(method, labelled, groups, threshold, 100):
                fmean(draws), quantiles(draws, n=40)


def sweep():
    rows = EqualGroups().draw(np.random.default_rng(0))
    validation, target = sides(rows)

    def seconds(methods):
        return cpu(lambda: compare_methods(validation, target, sampling="random", methods=methods), 5)

    every, paper, slow = seconds(None), seconds(PAPER), cpu(lambda: literal_sweep(rows), 1)
    print_table(
        "Figure 3: 19 thresholds, 100 groups of 100 rows, 100 replicates (targets: 2 seconds, 50 times)",
        [
            {"run": f"all {len(COMPARED)} methods", "CPU seconds": every},
            {"run": "the paper's six", "CPU seconds": paper},
            {"run": "the paper's six, row by row", "CPU seconds": slow},
        ],
    )
    print(f"\nRow by row takes {slow / paper:.0f} times as long.")


def speed():
    cost_by_rows()
    sweep()


def record(rows, seed=0):
    """Each method's coverage, width and MSE at threshold 0.5."""
    table = compare_methods(*sides(rows), sampling="random", experiment="groups", replicates=2000, rng=seed)
    return standings(table).set_index("method").eval("mse = rmse ** 2")[["coverage", "width", "mse"]]


def print_records(heading, records):
    def cell(found, method):
        if method not in found.index:
            return "no estimate"
        coverage, width, mse = found.loc[method]
        return f"{coverage:.0%}, {100 * width:.0f}, {100 * mse**0.5:.1f}"

    rows = [
        {"method": f"`{m}`"} | {name: cell(found, m) for name, found in records.items()} for m in COMPARED
    ]
    print_table(f"{heading}: coverage, then width and RMSE in points", rows)


def simulated():
    records = {}
    for name, groups in SCENARIOS.items():
        runs = [record(groups.draw(np.random.default_rng(seed)), seed) for seed in range(REPEATS)]
        records[name] = pd.concat(runs).groupby("method").mean()
    print_records(f"Simulated, {REPEATS} data sets of 100 groups", records)


def shift():
    tables = [
        compare_methods(
            *sides(EqualGroups().draw(np.random.default_rng(seed))),
            sampling="random",
            experiment="prevalence",
            rng=seed,
        )
        for seed in range(REPEATS // 2)
    ]
    coverage = pd.concat(tables).pivot_table("coverage", "method", "prevalence", sort=False)
    shown = (0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
    rows = [
        {"method": title(m)} | {f"{p:.0%}": f"{row[p]:.0%}" for p in shown} for m, row in coverage.iterrows()
    ]
    print_table(
        f"Coverage by the target's prevalence; the labelled rows' is 30%; {len(tables)} data sets", rows
    )


def real():
    print_records("Real", {name: record(pd.read_csv(real_data() / f"{name}.csv")) for name in REAL})


if __name__ == "__main__":
    run_parts(speed, simulated, shift, real)
