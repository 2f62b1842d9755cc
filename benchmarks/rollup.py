"""Error, coverage and speed of the rollup.

python -m benchmarks.rollup [matrix] [separate_matrix] [single_rows] [whole_entities] [real] [speed] [--repeats N]
"""

import resource
import time
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, roots_hermitenorm

import quantlab as ql
from benchmarks.common import best_time, print_table, real_data, run_parts
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.companies import Scenario

CLASSIFIER = Classifier(tpr=0.85, fpr=0.02)
KINDS = ("independent", "beta", "zero-inflated", "logit-normal", "thinner when long", "denser when long")
PREVALENCES = (0.02, 0.1, 0.4)
ERRORS = ("even", "shifted", "boilerplate")
"""Alike in all entities; each entity's scores shifted by half a standard deviation; or, in a twentieth of the
entities, the negatives' scores raised by one and a half."""
ENTITIES, LABELLED, LABELS = 1000, 200, 500


def rates(kind, p, lengths, rng):
    """Each entity's own rate of positives, with mean `p`; or with that mean at 10 rows, where it goes with length."""
    size = len(lengths)
    if kind.endswith("when long"):  # correlation 0.1
        power = -0.7 if kind.startswith("thinner") else 0.7
        return expit(logit(rng.beta(9 * p, 9 * (1 - p), size)) + power * np.log(lengths / 10))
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


def rows(kind, p, size, rng, errors="even", first=0, longer=1):
    """Entities of the post's lengths times `longer`, less those with no rows."""
    chances = Scenario().length_chances[1:]
    entity = np.repeat(
        np.arange(size), longer * (1 + rng.choice(len(chances), size, p=chances / chances.sum()))
    )
    label = rng.random(len(entity)) < rates(kind, p, np.bincount(entity), rng)[entity]
    shift = {
        "even": np.zeros(size)[entity],
        "shifted": rng.normal(0, 0.5, size)[entity],
        "boilerplate": 1.5 * (rng.random(size) < 0.05)[entity] * ~label,
    }
    score = CLASSIFIER.scores(label, rng, shift=shift[errors])
    return pd.DataFrame({"group": first + entity, "label": label, "score": score})


def tallied(table, **more):
    return ql.tally(table, score="score", group="group", **more)


def from_matrix(kind, p, errors, target, rng, sampling="random"):
    pool = rows(kind, p, 4 * ENTITIES, rng, errors).sample(frac=1, random_state=rng)
    sample = pool.head(LABELS) if sampling == "random" else pool.groupby("label").head(LABELS // 2)
    labels = ql.tally(sample, score="score", label="label").matrix()
    return ql.rollup(labels, tallied(target).counts(by="group"), sampling=sampling)


def from_rows(kind, p, errors, target, rng):
    partly = target.assign(label=target["label"].astype(float).where(rng.random(len(target)) < 0.15))
    return ql.rollup(tallied(partly, label="label"), sampling="random", labelled="rows")


def from_entities(kind, p, errors, target, rng):
    whole = tallied(rows(kind, p, LABELLED, rng, errors, first=ENTITIES), label="label")
    return ql.rollup(whole, tallied(target), sampling="random", labelled="entities")


def by_prediction(table, rng):
    """Half of the rows above 0.3 are labelled, and 4% of the rest."""
    drawn = rng.random(len(table)) < np.where(table["score"] > 0.3, 0.5, 0.04)
    partly = tallied(table.assign(label=table["label"].astype(float).where(drawn)), label="label")
    return ql.rollup(partly, sampling="by-prediction", bands=[0.3], labelled="rows")


SOURCES = {
    "matrix": from_matrix,
    "separate matrix": partial(from_matrix, sampling="separate"),
    "single rows": from_rows,
    "whole entities": from_entities,
}


def scored(results, truths):
    """How often the intervals cover and their mean width, among those with a value; and how often there is none."""
    value, low, high = (
        np.array([getattr(each, name) for each in results]) for name in ("value", "low", "high")
    )
    given, covers = ~np.isnan(value), (low - 1e-9 <= truths) & (truths <= high + 1e-9)
    return pd.Series(
        {"covers": covers[given].mean(), "width": (high - low)[given].mean(), "none": 1 - given.mean()}
    )


def cell(source, kind, p, errors, repeats, size=ENTITIES, longer=1):
    rng, results, truths = (
        np.random.default_rng([KINDS.index(kind), round(100 * p), ERRORS.index(errors)]),
        [],
        [],
    )
    for _ in range(repeats):
        target = rows(kind, p, size, rng, errors, longer=longer)
        results.append(SOURCES[source](kind, p, errors, target, rng))
        truths.append(target.groupby("group")["label"].any().mean())
    return scored(results, np.array(truths))


def shown(found):
    refused = f" ({found['none']:.0%} none)" if found["none"] >= 0.005 else ""
    return f"{found['covers']:.0%}, {100 * found['width']:.1f}{refused}"


def coverage(source, repeats):
    cells = {key: cell(source, *key, repeats) for key in product(KINDS, PREVALENCES, ERRORS)}
    table = [
        {"entities": kind, "p": f"{p:.0%}"} | {errors: shown(cells[kind, p, errors]) for errors in ERRORS}
        for kind, p in product(KINDS, PREVALENCES)
    ]
    print_table(f"From {source}: coverage and width by kind of errors, over {repeats} repeats", table)
    every = pd.DataFrame(cells.values())
    print(
        f"\nMean {shown(every.mean())}; worst {every['covers'].min():.0%}; no estimate {every['none'].mean():.1%}"
    )


def matrix(repeats):
    coverage("matrix", repeats)


def separate_matrix(repeats):
    coverage("separate matrix", repeats)


def single_rows(repeats):
    coverage("single rows", repeats)


def whole_entities(repeats):
    coverage("whole entities", repeats)


def real(repeats):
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
            table[-1] |= {key: f"{r.low:.3f} to {r.high:.3f}" for key, r in results.items()}
            draws = [by_prediction(part, np.random.default_rng(seed)) for seed in range(repeats)]
            table[-1]["by prediction"] = shown(scored(draws, part.groupby("group")["label"].any().mean()))
    print_table(f"Real rollups; the last column has coverage and width over {repeats} draws", table)


def topics(count, companies):
    rng, validation, target = np.random.default_rng(0), {}, {}
    for topic in range(count):
        scenario = Scenario(
            companies=companies, tpr=0.85, fpr=0.02, prevalence=rng.uniform(0.01, 0.2), correlation=0.2
        )
        validation[topic], target[topic] = scenario.matrix(LABELS), scenario.draw(topic).counts
    return best_time(lambda: ql.rollup_topics(validation, target, sampling="random"), 1, time.process_time)


def speed(repeats):
    sizes = [(30, 20_000), (300, 20_000), (30, 200_000)]
    table = [
        {"topics": count, "companies": f"{size:,}", "CPU seconds": topics(count, size)}
        for count, size in sizes
    ]
    print_table("auto with intervals, from counts", table)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    run_parts(matrix, separate_matrix, single_rows, whole_entities, real, speed, repeats=100)
