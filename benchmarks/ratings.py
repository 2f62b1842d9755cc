"""Mean ratings on SummEval: coverage, and width beside ppi-python and beside the ratings alone.

    python -m benchmarks.ratings [means] [differences] [designs] [--runs N]

Each run draws its rows from the file with replacement, so the file's own means are the truth. The rating is the
mean of three experts'. ppi-python takes no missing output, so it gets the judge's mean there; it is left out
unless the `peers` extra is installed. Each run is a group of one tally, and is estimated from its own rows.
"""

import importlib.util

import numpy as np
import pandas as pd
from scipy import stats

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts
from quantlab.gathering import gather
from quantlab.methods.registry import fit_study

UNRATED, UNRATED_ARTICLES = 1200, 100
HAS_PPI = importlib.util.find_spec("ppi_py") is not None


def cases():
    """The rows of each dimension, with each judge."""
    table = pd.read_csv(real_data() / "summeval_ratings.csv")
    table["rating"] = table[["expert1", "expert2", "expert3"]].mean(axis=1)
    for dimension, rows in table.groupby("dimension"):
        for judge in ("gpt4", "gpt35"):
            yield (
                {"dimension": dimension, "judge": judge},
                rows.assign(judge=rows[f"{judge}_judge"]).reset_index(),
            )


def in_runs(rows, chosen, rated, **roles):
    """A tally of the rows at `chosen`, which has a line for each run. The first `rated` of each keep their rating."""
    run, place = np.indices(chosen.shape).reshape(2, -1)
    rows = rows[["judge", "rating", *roles.values()]].iloc[chosen.ravel()]
    rows = rows.assign(run=run, rating=np.where(place < rated, rows["rating"], np.nan))
    return ql.tally(rows, score="judge", label="rating", bounds=(1, 5), group="run", **roles)


def limits(*sides, sampling="random"):
    return ql.estimate_groups(*sides, sampling=sampling, method="direct")[["low", "high"]].to_numpy()


def student(ratings):
    """For each line."""
    margin = stats.t.ppf(0.975, ratings.shape[1] - 1) * stats.sem(ratings, axis=1)
    return ratings.mean(1)[:, None] + margin[:, None] * [-1, 1]


def ppi(ratings, outputs):
    from ppi_py import ppi_mean_ci

    outputs = np.nan_to_num(outputs, nan=np.nanmean(outputs))
    return np.ravel(ppi_mean_ci(ratings, *np.split(outputs, [len(ratings)]), alpha=0.05))


def scored(limits, truth):
    """Coverage and mean width."""
    low, high = np.transpose(limits)
    return f"{np.mean((low <= truth) & (truth <= high)):.1%}, {np.mean(high - low):.3f}"


def means(runs):
    table = []
    for about, rows in cases():
        for size in (30, 200):
            chosen = np.random.default_rng(size).integers(len(rows), size=(runs, size + UNRATED))
            ratings, outputs = rows["rating"].to_numpy()[chosen[:, :size]], rows["judge"].to_numpy()[chosen]
            found = {"quantlab": limits(in_runs(rows, chosen, size)), "Student's t": student(ratings)}
            if HAS_PPI:
                found["ppi-python"] = list(map(ppi, ratings, outputs))
            shown = {name: scored(each, rows["rating"].mean()) for name, each in found.items()}
            table.append(about | {"ratings": size} | shown)
    print_table(f"The mean rating: coverage and width, in {runs:,} runs", table)


def differences(runs):
    """Each run takes another pair of systems. Their summaries of the same articles are rated."""
    table = []
    for about, rows in cases():
        ratings, outputs = (
            rows.pivot(index="doc", columns="system", values=name).to_numpy() for name in ("rating", "judge")
        )
        for size in (30, 100):
            rng = np.random.default_rng(size)
            pairs = rng.random((runs, 1, ratings.shape[1])).argsort()[..., :2]
            docs = rng.integers(len(ratings), size=(runs, size + UNRATED_ARTICLES, 1))
            given, truths = ratings[docs, pairs], ratings.mean(0)[pairs[:, 0]]
            run, place, system = np.indices(given.shape).reshape(3, -1)
            counted = ql.tally(
                score=outputs[docs, pairs].ravel(),
                label=np.where(place < size, given.ravel(), np.nan),
                group=2 * run + system,
                cluster=run * given.shape[1] + place,
                bounds=(1, 5),
            )
            # `difference` takes one contrast of this fit, and here all the runs' are taken at once.
            fit = fit_study("direct", gather(counted, None, sampling="random", by_group=True), rng).joint
            gaps = fit.contrasts(*np.arange(2 * runs).reshape(-1, 2).T)
            shown = {
                "a system's mean": scored(np.transpose(fit.limits.interval[1:]), truths.ravel()),
                "the difference": scored(np.transpose(gaps.limits.interval[1:]), truths @ [1, -1]),
                "paired t": scored(student(given[:, :size] @ [1, -1]), truths @ [1, -1]),
            }
            table.append(about | {"ratings a system": size} | shown)
    print_table(f"Two systems: coverage and width, in {runs:,} runs", table)


def designs(runs):
    """Strata are the judge's low and high outputs. With chances, a low one is three times as likely."""
    table = []
    for about, rows in cases():
        low = ~(rows["judge"] >= rows["judge"].median())
        odds = np.where(low, 3, 1)
        for size in (30, 200):
            rows = rows.assign(low=low, chance=size / UNRATED * odds / odds.mean())
            rng, shown = np.random.default_rng(size), {}
            target = rng.integers(len(rows), size=(runs, UNRATED))
            halves = np.hstack([rng.choice(np.flatnonzero(half), (runs, size // 2)) for half in (low, ~low)])
            uneven = rng.choice(len(rows), (runs, size), p=rows["chance"] / rows["chance"].sum())
            for sampling, rated, role in (
                ("by-stratum", halves, {"stratum": "low"}),
                ("by-probability", uneven, {"probability": "chance"}),
            ):
                sides = in_runs(rows, rated, size, **role), in_runs(rows, target, 0, **role)
                shown[f"`{sampling}`"] = scored(limits(*sides, sampling=sampling), rows["rating"].mean())
            table.append(about | {"ratings": size} | shown)
    print_table(f"Other designs: coverage and width, in {runs:,} runs", table)


if __name__ == "__main__":
    run_parts(means, differences, designs, runs=2000)
