"""Several classes at once: coverage of the shares and the metrics, and speed. Rows are simulated unless stated.

python -m benchmarks.classes [simulated] [headlines] [speed] [--runs N]
"""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import best_time, print_table, real_data, run_parts

DESIGNS = ("random", "by-prediction", "by-stratum", "separate")
METRICS = ("precision", "recall", "specificity", "f1")
SIZES = ((3, 60), (3, 450), (5, 250), (10, 200), (10, 1500))
"""Classes and labels."""
TARGET_ROWS = 20_000
STRATA = np.array([0.6, 0.3, 0.1])


def population(classes, rng, recall=(0.65, 0.92)):
    """The share of each stratum, true class and predicted class. The first class is 2% of the whole."""
    shares = rng.dirichlet(np.full(classes - 1, 4), len(STRATA))
    rare = np.array([0.01, 0.02, 0.08])[:, None]
    shares = np.hstack([rare, shares * (1 - rare)])
    errors = rng.dirichlet(np.full(classes, 0.7), classes) * (1 - np.eye(classes))
    hits = rng.uniform(*recall, (classes, 1))
    matrix = np.eye(classes) * hits + errors / errors.sum(1, keepdims=True) * (1 - hits)
    return STRATA[:, None, None] * shares[..., None] * matrix


def truth_of(matrix):
    """The shares, then the metrics in the order of `evaluate`, from the joint shares of truth and verdict."""
    tp, true, said = np.diag(matrix), matrix.sum(1), matrix.sum(0)
    metrics = [tp / said, tp / true, (1 - true - said + tp) / (1 - true), 2 * tp / (true + said)]
    return np.concatenate([true, np.ravel(metrics, order="F"), [tp.sum()]])


def tally_of(counts, labelled, strata):
    """From counts by stratum, true class and predicted class."""
    at = np.nonzero(counts)
    stratum, label, flagged = at
    roles = {"label": label if labelled else None, "stratum": stratum if strata else None}
    return ql.tally(flagged=flagged, count=counts[at], classes=range(counts.shape[-1]), **roles)


def drawn(cells, sampling, labels, rng):
    """The labelled rows and the target. Separate labels are balanced."""

    def counts(size, shares):
        return rng.multinomial(size, shares.ravel() / shares.sum()).reshape(shares.shape)

    axis = {"random": None, "by-stratum": -3, "separate": -2, "by-prediction": -1}[sampling]
    if axis is None:
        labelled = counts(labels, cells)
    else:
        parts = np.moveaxis(cells, axis, 0)
        labelled = np.stack([counts(labels // len(parts), part) for part in parts], axis)
    return tally_of(labelled, True, axis == -3), tally_of(counts(TARGET_ROWS, cells), False, axis == -3)


def limits(validation, target, sampling):
    tables = (each(validation, target, sampling=sampling) for each in (ql.estimate_classes, ql.evaluate))
    return np.vstack([table[["low", "high"]] for table in tables])


def summary(found, truth, classes):
    """Each thing's coverage over all classes and in the worst one, and the mean widths."""
    low, high = np.moveaxis(found, -1, 0)
    covered = ((low <= truth + 1e-12) & (truth - 1e-12 <= high)).mean(0)
    things = zip(
        ("share", *METRICS), [covered[:classes], *covered[classes:-1].reshape(classes, -1).T], strict=True
    )
    widths = (high - low).mean(0)
    return {name: f"{100 * each.mean():.1f} ({100 * each.min():.1f})" for name, each in things} | {
        "accuracy": f"{100 * covered[-1]:.1f}",
        "width of a share": widths[:classes].mean(),
        "of a metric": widths[classes:].mean(),
    }


def simulated_cases(sampling):
    """For each case: what it is, its truth, and a function that draws the labelled rows and the target."""
    for classes, labels in SIZES:
        rng = np.random.default_rng([classes, labels])
        cells = population(classes, rng)
        about = {"sampling": f"`{sampling}`", "classes": classes, "labels": labels}
        yield about, truth_of(cells.sum(0)), partial(drawn, cells, sampling, labels, rng)


def headline_cases(sampling):
    """Each run draws its rows from the file with replacement, so the file's own figures are the truth."""
    table, names = pd.read_csv(real_data() / "econ_headlines_3class.csv"), ["negative", "neutral", "positive"]
    table[["label", "pred"]] = table[["label", "pred"]].map(names.index)
    table["medtype"] = pd.factorize(table["medtype"])[0]
    truth = truth_of(pd.crosstab(table["label"], table["pred"], normalize=True).to_numpy())
    column = {"by-prediction": "pred", "by-stratum": "medtype", "separate": "label"}.get(sampling)
    parts = table.groupby(column or np.zeros(len(table))).indices.values()
    roles = {"score": {at: f"p_{name}" for at, name in enumerate(names)}}
    roles |= {"stratum": "medtype"} if sampling == "by-stratum" else {}

    def sides(labels, rng):
        chosen = np.concatenate([rng.choice(part, labels // len(parts)) for part in parts])
        target = table.iloc[rng.choice(len(table), len(table))]
        return ql.tally(table.iloc[chosen], label="label", **roles), ql.tally(target, **roles)

    for labels in (90, 600):
        about = {"sampling": f"`{sampling}`", "classes": 3, "labels": labels}
        yield about, truth, partial(sides, labels, np.random.default_rng(labels))


def coverage(title, cases, runs):
    rows = []
    for sampling in DESIGNS:
        for about, truth, sides in cases(sampling):
            found = [limits(*sides(), sampling) for _ in range(runs)]
            rows.append(about | summary(found, truth, about["classes"]))
    print_table(f"{title}: coverage in percent (and that of the worst class), in {runs:,} runs", rows)


def simulated(runs):
    coverage("Simulated", simulated_cases, runs)


def headlines(runs):
    coverage("Economic headlines", headline_cases, runs)


def speed(runs):
    rows = []
    for classes in (10, 100):
        for size in (10**5, 10**9):
            rng = np.random.default_rng(classes)
            cells = population(classes, rng).sum(0, keepdims=True)
            counts = [rng.multinomial(n, cells.ravel()).reshape(cells.shape) for n in (size // 10, size)]
            sides = tally_of(counts[0], True, False), tally_of(counts[1], False, False)
            row = {"classes": classes, "rows": f"{size:,}"}
            for analysis in (ql.estimate_classes, ql.evaluate):
                for sampling in ("by-prediction", "separate"):
                    work = partial(analysis, *sides, sampling=sampling)
                    seconds = best_time(work, repeats=2, clock=time.process_time)
                    tracemalloc.start()
                    work()
                    peak = tracemalloc.get_traced_memory()[1] / 2**20
                    tracemalloc.stop()
                    row[f"`{analysis.__name__}`, {sampling}"] = f"{seconds:.2f} s, {peak:.1f} MB"
            rows.append(row)
    print_table("CPU time and peak memory from the tallies. A tenth as many rows are labelled.", rows)


if __name__ == "__main__":
    run_parts(simulated, headlines, speed, runs=1000)
