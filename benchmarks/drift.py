"""How much drift a second target needs, on real data: labels from one part of a set, and a difference with another.

python -m benchmarks.drift [second_target] [spread] [--pairs N]
"""

import numpy as np
import pandas as pd
from scipy.special import logit

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts

DRIFTS = (0, 0.3, 0.5, 0.7)
FEWEST_ROWS, MOST_LABELS = 100, 200


def real_sets():
    """Each set's name, and its rows with the columns part, label and flagged."""

    def read(name):
        return pd.read_csv(real_data() / f"{name}.csv")

    def rows(part, label, flagged):
        return pd.DataFrame({"part": part, "label": 1.0 * label, "flagged": 1 * flagged})

    d = read("xstest_refusals").dropna(subset="gpt4_judge")
    yield "XSTest, by system", rows(d["system"], d["label"] != "complied", d["gpt4_judge"] != "complied")
    for name, part in (("llm_judge_relevance", "query"), ("econ_headlines_weekly", "week")):
        d = read(name).query("split == 'target'")
        yield f"{name}, by {part}", rows(d["group"], d["label"], d["score"] > 0.5)
    d = read("nyt_front_page")
    yield "nyt_front_page, by year", rows(d["date"].str[:4], d["label"], d["score"] > 0.5)
    d = read("sotu_topics")
    yield "sotu_topics, by decade", rows(d["year"] // 10, d["defence"], d["defence_score"] > 0.5)
    d = read("econ_headlines_3class")
    yield (
        "econ_headlines_3class, by outlet",
        rows(d["medium"], d["label"] == "negative", d["pred"] == "negative"),
    )
    d = read("arena_battles")
    yield "arena_battles, by first model", rows(d["model_a"], d["human"] == "a", d["gpt4"] == "a")


def one_pair(parts, rng):
    """The truth, and the limits at each drift. They are NaN where there is no estimate."""
    first, second = (parts[at] for at in rng.choice(len(parts), 2, replace=False))
    labelled = rng.permutation(len(first)) < min(MOST_LABELS, len(first) // 2)
    ours = ql.tally(flagged=first["flagged"], label=first["label"].where(labelled))
    theirs = ql.tally(flagged=second["flagged"])
    for drift in DRIFTS:
        result = ql.difference(ours, None, theirs, sampling="random", drift=drift)
        if not np.isnan(result.value):
            truth = first["label"].mean() - second["label"].mean()
            yield {
                "drift": drift,
                "covers": result.low <= truth <= result.high,
                "width": result.high - result.low,
            }


def second_target(pairs):
    table = []
    for name, rows in real_sets():
        parts, rng = (
            [part for _, part in rows.groupby("part") if len(part) >= FEWEST_ROWS],
            np.random.default_rng(0),
        )
        found = (
            pd.DataFrame(each for _ in range(pairs) for each in one_pair(parts, rng)).groupby("drift").mean()
        )
        cells = {f"drift {at:g}": f"{row.covers:.0%}, {row.width:.2f}" for at, row in found.iterrows()}
        table.append({"set": name, "parts": len(parts)} | cells)
    print_table(f"Coverage and width of a difference where there is one, over {pairs} pairs", table)


def spread(pairs):
    """The standard deviation of the parts' common shift in log odds, less sampling noise (DerSimonian and Laird)."""
    table = []
    for name, rows in real_sets():
        cells = rows.groupby(["part", "label"])["flagged"].agg(["sum", "size"]).unstack().dropna()
        cells = cells[cells["size"].sum(axis=1) >= FEWEST_ROWS]
        rate = (cells["sum"] + 0.5) / (cells["size"] + 1)
        shift, weight = logit(rate).mean(axis=1), 4 / (1 / (cells["size"] * rate * (1 - rate))).sum(axis=1)
        excess = (weight * (shift - np.average(shift, weights=weight)) ** 2).sum() - (len(shift) - 1)
        variance = excess / (weight.sum() - (weight**2).sum() / weight.sum())
        table.append({"set": name, "parts": len(shift), "drift": f"{max(variance, 0) ** 0.5:.2f}"})
    print_table("How far the error rates of a set's parts stray", table)


if __name__ == "__main__":
    run_parts(second_target, spread, pairs=200)
