"""Coverage and width of the default interval on counts, and on labelled rows that come in groups.

python -m benchmarks.coverage [grid] [bands] [groups] [real] [--repeats N]
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit, roots_hermitenorm

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts
from quantlab.methods.lang_reiczigel import published_limits
from quantlab.simulation.classifier import Classifier
from quantlab.theory import flagged_share

RATES = [(0.7, 0.3), (0.85, 0.1), (0.95, 0.02), (0.6, 0.002)]
SAMPLINGS = ("separate", "random", "by-prediction")
FLOOR = 0.935


def covered(result, truth):
    return np.mean((result.low <= truth) & (truth <= result.high))


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def summary(cells):
    coverages = cells["coverage"]
    return {
        "cells": len(cells),
        "mean coverage": f"{coverages.mean():.1%}",
        "worst cell": f"{coverages.min():.1%}",
        "cells under 93.5%": int(np.sum(coverages < FLOOR)),
        "mean width": f"{cells['width'].mean():.4f}",
    }


def draw_matrix(sampling, tpr, fpr, p, labels, repeats, rng):
    """`labels` in each true class, in all, or split evenly between the verdicts."""
    if sampling == "separate":
        tp, fp = rng.binomial(labels, tpr, repeats), rng.binomial(labels, fpr, repeats)
        return ql.ConfusionMatrix(tp=tp, fp=fp, fn=labels - tp, tn=labels - fp)
    q = flagged_share(tpr, fpr, p)
    flagged = rng.binomial(labels, q, repeats) if sampling == "random" else np.full(repeats, labels // 2)
    tp, fn = rng.binomial(flagged, p * tpr / q), rng.binomial(labels - flagged, p * (1 - tpr) / (1 - q))
    return ql.ConfusionMatrix(tp=tp, fp=flagged - tp, fn=fn, tn=labels - flagged - fn)


def stress_grid(sampling, repeats=4000, every=1):
    """A row for each cell. Under `separate`, with Lang and Reiczigel's interval on the same draws."""
    rng = np.random.default_rng(0)
    axes = (
        ([0.001, 0.01, 0.1, 0.5, 0.9], [15, 50, 250, 1000], [20, 1000, 100_000])
        if sampling == "separate"
        else ([0.01, 0.1, 0.5, 0.9], [30, 100, 500, 2000], [1000, 100_000])
    )
    cells = []
    for (tpr, fpr), p, labels, n in list(product(RATES, *axes))[::every]:
        matrix = draw_matrix(sampling, tpr, fpr, p, labels, repeats, rng)
        counts = ql.Counts(flagged=rng.binomial(n, flagged_share(tpr, fpr, p), repeats), total=n)
        result = ql.estimate(matrix, counts, sampling=sampling)
        cells.append({"rows": n, "coverage": covered(result, p), "width": np.mean(result.high - result.low)})
        if sampling == "separate":
            low, high, _ = published_limits(matrix, counts, 0.95)
            low, high = np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1)
            cells[-1] |= {"their coverage": np.mean((low <= p) & (p <= high)), "theirs": np.mean(high - low)}
    return pd.DataFrame(cells)


def grid(repeats):
    """The draws of a cell go through the engine as arrays, so it can afford ten times the repeats."""
    grids = {sampling: stress_grid(sampling, 10 * repeats) for sampling in SAMPLINGS}
    rows = [{"interval": "default, separate"} | summary(grids["separate"])]
    rows += [
        {"interval": f"default, {name}, {n:,} rows"} | summary(cells)
        for name in SAMPLINGS[1:]
        for n, cells in grids[name].groupby("rows")
    ]
    theirs = grids["separate"][["their coverage", "theirs"]].set_axis(["coverage", "width"], axis=1)
    rows.append({"interval": "Lang-Reiczigel, separate"} | summary(theirs))
    print_table(f"The stress grid, {10 * repeats:,} repeats a cell", rows)
    ratio = geometric_mean(grids["separate"]["width"] / grids["separate"]["theirs"])
    print(f"\nWidth under separate, against Lang-Reiczigel (geometric mean): {ratio:.3f}")


def banded(positives, sizes, labels):
    """The interval from `labels` rows in each score band, given the bands' positives and sizes."""
    cuts = np.linspace(0, 1, len(sizes) + 1)
    middles = (cuts[1:] + cuts[:-1]) / 2
    validation = ql.tally(
        score=np.tile(middles, 2),
        label=np.repeat([1, 0], len(sizes)),
        count=np.append(positives, labels - positives),
        thresholds=cuts[1:-1],
    )
    target = ql.tally(score=middles, count=sizes, thresholds=cuts[1:-1])
    result = ql.estimate(validation, target, sampling="by-prediction", bands=cuts[1:-1])
    return {"low": result.low, "high": result.high}


def band_grid(count, repeats):
    """Labels spread evenly over `count` score bands."""
    rng, cells = np.random.default_rng(0), []
    for rates, p, labels in product(RATES, [0.002, 0.02, 0.1, 0.5], [100, 500, 2000]):
        tpr, fpr = (-np.diff(rate) for rate in Classifier(*rates).rates(np.linspace(0, 1, count + 1)))
        weights, each = p * tpr + (1 - p) * fpr, labels // count
        found = pd.DataFrame(
            banded(rng.binomial(each, p * tpr / weights), rng.multinomial(100_000, weights), each)
            for _ in range(repeats)
        )
        cells.append({"coverage": covered(found, p), "width": np.mean(found.high - found.low)})
    return pd.DataFrame(cells)


def bands(repeats):
    table = [{"bands": count} | summary(band_grid(count, repeats // 2)) for count in (3, 10)]
    print_table(f"Labels drawn by score band, {repeats // 2} repeats a cell", table)


def grouped_rows(groups, size, spread, rng, first=0):
    """Groups of uneven size and prevalence, whose scores are shifted by `spread` standard deviations."""
    group = np.repeat(np.arange(groups), np.ceil(size * rng.lognormal(-0.125, 0.5, groups)).astype(int))
    label = rng.random(len(group)) < expit(rng.normal(logit(0.2), 2 * spread, groups))[group]
    score = Classifier(0.85, 0.1).scores(label, rng, shift=rng.normal(0, spread, groups)[group])
    return pd.DataFrame({"group": first + group, "label": label.astype(int), "score": score})


def population_share(spread):
    nodes, weights = roots_hermitenorm(40)
    return expit(logit(0.2) + 2 * spread * nodes) @ weights / weights.sum()


def thinned(rows, sampling, rng):
    """All the rows, or fewer of the commoner class or verdict."""
    keep = {"random": True, "separate": rows["label"] == 1, "by-prediction": rows["score"] > 0.5}[sampling]
    return rows[keep | (rng.random(len(rows)) < 0.4)]


def with_and_without_groups(labelled, target, sampling):
    sides = (
        ql.tally(labelled, score="score", label="label", group="group"),
        ql.tally(target, score="score", group="group"),
    )
    options = {"sampling": sampling, "bands": [0.5] if sampling == "by-prediction" else None}
    return ql.estimate(*sides, **options), ql.estimate(*(side.pooled for side in sides), **options)


def comparison(pairs, truths):
    ours, plain = (pd.DataFrame(map(vars, results)) for results in zip(*pairs, strict=True))
    return {
        "covers": f"{covered(ours, truths):.1%}",
        "without groups": f"{covered(plain, truths):.1%}",
        "times as wide": f"{(ours.high - ours.low).mean() / (plain.high - plain.low).mean():.2f}",
        "width": f"{(ours.high - ours.low).mean():.4f}",
        "no estimate": f"{ours['value'].isna().mean():.1%}",
    }


def groups(repeats):
    rng, table = np.random.default_rng(0), []
    cases = [("group", 3, 0.5), ("group", 10, 0.5), ("group", 50, 0.5), ("group", 50, 0), ("row", 10, 0.5)]
    for sampling, (drawn, count, spread) in product(("random", "separate", "by-prediction"), cases):
        pairs, truths = [], []
        for _ in range(repeats):
            if drawn == "group":
                labelled = grouped_rows(count, 1000 / count, spread, rng)
                target, truth = grouped_rows(100, 50, spread, rng, first=count), population_share(spread)
            else:
                rows = grouped_rows(count, 10_000 / count, spread, rng)
                chosen = rng.random(len(rows)) < 0.1
                labelled, target, truth = rows[chosen], rows[~chosen], rows["label"].mean()
            pairs.append(with_and_without_groups(thinned(labelled, sampling, rng), target, sampling))
            truths.append(target["label"].mean() if (sampling, drawn) == ("separate", "group") else truth)
        case = {"sampling": sampling, "drawn by": drawn, "groups": count, "spread": spread}
        table.append(case | comparison(pairs, truths))
    print_table(f"Simulated groups, {repeats} repeats a row", table)


def real(repeats):
    """The target rows of each real set, whose scores all come from one model, split afresh."""
    rng, table = np.random.default_rng(0), []
    for name, drawn in [
        ("econ_headlines_weekly", "row"),
        ("llm_judge_relevance", "row"),
        ("llm_judge_relevance", "group"),
        ("semeval_topics", "group"),
        ("review_sentences", "group"),
        ("forum_posts_rollup", "group"),
        ("tos_clauses_rollup", "group"),
    ]:
        rows = pd.read_csv(real_data() / f"{name}.csv").query("split == 'target'")
        rows = rows[rows["topic"] == rows["topic"].iloc[0]] if "topic" in rows else rows
        rows = rows.assign(group=pd.factorize(rows["group"])[0])
        unit = rows["group"].to_numpy() if drawn == "group" else np.arange(len(rows))
        for sampling in ("random", "separate"):
            splits = [rng.permutation(unit.max() + 1)[unit] <= 0.3 * unit.max() for _ in range(repeats)]
            pairs = [with_and_without_groups(rows[chosen], rows[~chosen], sampling) for chosen in splits]
            truths = [rows["label"][~chosen].mean() for chosen in splits]
            table.append({"data": name, "drawn by": drawn, "sampling": sampling} | comparison(pairs, truths))
    print_table(f"Real data, {repeats} splits a row, 30% labelled", table)


if __name__ == "__main__":
    run_parts(grid, bands, groups, real, repeats=400)
