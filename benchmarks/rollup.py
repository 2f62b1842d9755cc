"""Error, coverage and speed of the rollup.

python -m benchmarks.rollup [grid] [errors] [single_rows] [real] [speed]
"""

import resource
import time
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, roots_hermitenorm

import quantlab as ql
from benchmarks.common import best_time, print_table, real_data, run_parts
from benchmarks.coverage import geometric_mean
from quantlab.analyses.rollups.overall import ask
from quantlab.intervals import share_interval
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.rollup import Scenario

CLASSIFIER = Classifier(tpr=0.85, fpr=0.02)
KINDS = ("independent", "beta", "zero-inflated", "logit-normal")
PREVALENCES = (0.01, 0.05, 0.1, 0.3, 0.66)
ENTITIES, LABELLED, LABELS = 1000, 200, 500


def rates(kind, p, size, rng):
    """Each entity's own rate of positives, with mean `p`."""
    if kind == "beta":  # correlation 0.3
        return rng.beta(p * 7 / 3, (1 - p) * 7 / 3, size)
    if kind == "zero-inflated":  # positives in a fifth of the entities, or as few more as `p` allows
        holding = max(0.2, p / 0.8)
        return (rng.random(size) < holding) * p / holding
    if kind == "logit-normal":
        nodes, weights = roots_hermitenorm(60)
        centre = brentq(lambda m: expit(m + 2 * nodes) @ weights / weights.sum() - p, -20, 20)
        return expit(rng.normal(centre, 2, size))
    return np.full(size, p)


def rows(kind, p, size, rng, drift=0.0, first=0):
    """Entities of the post's lengths, less those with no rows. `drift` shifts each entity's scores."""
    chances = Scenario().length_chances[1:]
    entity = np.repeat(np.arange(size), 1 + rng.choice(len(chances), size, p=chances / chances.sum()))
    label = rng.random(len(entity)) < rates(kind, p, size, rng)[entity]
    score = CLASSIFIER.scores(label, rng, shift=rng.normal(0, drift, size)[entity])
    return pd.DataFrame({"group": first + entity, "label": label, "score": score})


def tallied(table, **more):
    return ql.tally(table, score="score", group="group", **more)


def trial(kind, p, sampling, rng, drift=0.0):
    """One target, corrected from a row-level matrix and from whole labelled entities."""
    target, pool = rows(kind, p, ENTITIES, rng, drift), rows(kind, p, 4 * ENTITIES, rng, drift)
    truth, counted = target.groupby("group")["label"].any().mean(), tallied(target)
    pool = pool.sample(frac=1, random_state=rng)
    sample = pool.head(LABELS) if sampling == "random" else pool.groupby("label").head(LABELS // 2)
    matrix = ql.tally(sample, score="score", label="label").matrix()
    question = ask(matrix, counted.counts(by="group"), sampling=sampling)
    whole = rows(kind, p, LABELLED, rng, drift, first=ENTITIES)
    results = {method: question.answer(method) for method in ("independent", "clustered", "auto")}
    results["entity"] = ql.rollup(
        tallied(whole, label="label"), counted, sampling="random", labelled="entities"
    )
    found = {"truth": truth, "raw error": results["auto"].raw - truth}
    for name, result in results.items():
        found |= {
            f"{name} error": result.value - truth,
            f"{name} covers": result.low - 1e-9 <= truth <= result.high + 1e-9,
            f"{name} width": result.high - result.low,
        }
    alone = share_interval(whole.groupby("group")["label"].any().sum(), LABELLED, 0.95)
    return found | {"alone width": float(alone.width)}


def cell(kind, p, sampling, repeats, drift=0.0):
    rng = np.random.default_rng([KINDS.index(kind), round(100 * p), sampling == "random"])
    trials = pd.DataFrame(trial(kind, p, sampling, rng, drift) for _ in range(repeats)).astype(float)
    errors = trials.filter(like="error") ** 2
    return pd.concat([trials.drop(columns=errors.columns).mean(), errors.mean() ** 0.5])


def summarised(title, cells):
    table = [
        {
            "entities": kind,
            "p": f"{p:.0%}",
            "truth": f"{c['truth']:.1%}",
            "RMSE raw": f"{100 * c['raw error']:.1f}",
            **{name: f"{100 * c[f'{name} error']:.1f}" for name in ("independent", "clustered", "entity")},
            "auto, matrix": f"{c['auto covers']:.0%}, {100 * c['auto width']:.1f}",
            "auto, entities": f"{c['entity covers']:.0%}, {100 * c['entity width']:.1f}",
            "labels alone": f"{100 * c['alone width']:.1f}",
        }
        for (kind, p), c in cells.items()
    ]
    print_table(f"{title}: RMSE in points; then coverage and width", table)
    ratios = [
        c["clustered error"] / c["independent error"]
        for (k, p), c in cells.items()
        if k != KINDS[0] and p <= 0.1
    ]
    every = pd.DataFrame(cells.values())
    print(f"\nClustered over independent RMSE, correlated and p ≤ 10%: {geometric_mean(ratios):.2f}")
    for name in ("auto", "entity"):
        covers, width = every[f"{name} covers"], every[f"{name} width"].mean()
        print(
            f"{name}: mean coverage {covers.mean():.1%}, worst {covers.min():.1%}, mean width {100 * width:.1f}"
        )
    print(
        f"Entity width over that of the labels alone: {every['entity width'].mean() / every['alone width'].mean():.2f}"
    )


def grid(repeats=400):
    for sampling in ("random", "separate"):
        cells = {(kind, p): cell(kind, p, sampling, repeats) for kind, p in product(KINDS, PREVALENCES)}
        summarised(f"Matrix drawn {sampling}, {repeats} repeats", cells)


def errors(repeats=400):
    cells = {
        (kind, p): cell(kind, p, "random", repeats, 0.5) for kind, p in product(KINDS[:2], (0.01, 0.1, 0.3))
    }
    summarised(f"Errors cluster too, {repeats} repeats", cells)


def from_single_rows(kind, p, drift, repeats):
    """Coverage and width, where 15% of the target's own rows are labelled at random."""
    rng, found = np.random.default_rng(0), []
    for _ in range(repeats):
        table = rows(kind, p, ENTITIES, rng, drift)
        truth = table.groupby("group")["label"].any().mean()
        partly = table.assign(label=table["label"].astype(float).where(rng.random(len(table)) < 0.15))
        result = ql.rollup(tallied(partly, label="label"), sampling="random", labelled="rows")
        found.append((result.low - 1e-9 <= truth <= result.high + 1e-9, result.high - result.low))
    return np.mean(found, axis=0)


def single_rows(repeats=50):
    table = [{"entities": kind} for kind in KINDS]
    for row, drift, p in product(table, (0.0, 0.5), (0.02, 0.1)):
        covers, width = from_single_rows(row["entities"], p, drift, repeats)
        row[f"p = {p:.0%}{', errors cluster' if drift else ''}"] = f"{covers:.0%}, {100 * width:.1f}"
    print_table(f"Single labelled rows with their entity: coverage and width, over {repeats} repeats", table)


def real():
    table = []
    for name in ("forum_posts_rollup", "tos_clauses_rollup"):
        for topic, part in pd.read_csv(real_data() / f"{name}.csv").groupby("topic"):
            labelled, target = (part[part["split"] == split] for split in ("validation", "target"))
            validation, counted = tallied(labelled, label="label"), tallied(target)
            results = {
                "whole entities": ql.rollup(validation, counted, sampling="random", labelled="entities"),
                "rows with their entity": ql.rollup(validation, counted, sampling="random", labelled="rows"),
                "matrix alone": ql.rollup(validation.matrix(), counted, sampling="random", threshold=0.5),
            }
            truth = target.groupby("group")["label"].any().mean()
            table.append(
                {"topic": topic, "truth": f"{truth:.3f}", "raw": f"{results['matrix alone'].raw:.3f}"}
            )
            table[-1] |= {key: f"{r.value:.3f} ({r.low:.3f} to {r.high:.3f})" for key, r in results.items()}
    print_table("Real rollups, by auto", table)


def topics(count, companies):
    rng, validation, target = np.random.default_rng(0), {}, {}
    for topic in range(count):
        scenario = Scenario(
            companies=companies, tpr=0.85, fpr=0.02, prevalence=rng.uniform(0.01, 0.2), correlation=0.2
        )
        validation[topic], target[topic] = scenario.matrix(LABELS), scenario.draw(topic).counts
    return best_time(lambda: ql.rollup_topics(validation, target, sampling="random"), 1, time.process_time)


def speed():
    sizes = [(30, 20_000), (300, 20_000), (30, 200_000)]
    table = [
        {"topics": count, "companies": f"{size:,}", "CPU seconds": topics(count, size)}
        for count, size in sizes
    ]
    print_table("auto with intervals, from counts", table)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    run_parts(grid, errors, single_rows, real, speed)
