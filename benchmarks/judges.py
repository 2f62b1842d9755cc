"""Several judges together beside the best single one in hindsight, and the ranks from battles.

    python -m benchmarks.judges [panels] [battles] [--repeats N]

Each run draws a real set's rows with replacement, so the whole file's value is the truth. GLIDE's multi-judge
estimator is left out unless the `peers` extra is installed.
"""

import importlib.util

import numpy as np
import pandas as pd
import statsmodels.api as sm

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts

HAS_GLIDE = importlib.util.find_spec("glide") is not None
NO_DESIGN = dict.fromkeys(("weight", "cluster", "stratum"), False)
POINTS = {"a": 1.0, "b": 0.0, "tie": 0.5, "bad": 0.5}
SINGLES = 4
"""The best judge in hindsight is the narrowest of so many that go best with the labels."""


def real_panels():
    """Each set's name, and its rows: the label, and then the judges."""
    rows = pd.read_csv(real_data() / "xstest_refusals.csv")[["label", "gpt4_judge", "string_match"]]
    yield "xstest_refusals", (rows != "complied").astype(float).where(rows.notna())
    rows = pd.read_csv(real_data() / "framing_6_judges.csv").dropna(subset="label")
    yield "framing_6_judges", rows.drop(columns=["article", "question", *rows.filter(like="rater")])
    rows = pd.read_csv(real_data() / "relevance_33_judges.csv").drop(columns="query")
    yield "relevance_33_judges", (rows >= 2).astype(float)


def ours(rows, judges):
    found = ql.estimate(ql.tally(rows, label="label", judges=judges, **NO_DESIGN), sampling="random")
    return found.low, found.high


def glide(rows, judges):
    from glide.estimators import MultiPPIMeanEstimator

    try:
        found = MultiPPIMeanEstimator().estimate(rows["label"].to_numpy(), rows[judges].fillna(0).to_numpy())
    except (ValueError, np.linalg.LinAlgError):
        return np.nan, np.nan
    return found.confidence_interval.lower_bound, found.confidence_interval.upper_bound


def scored(limits, truth):
    low, high = np.transpose(limits)
    return ((low <= truth) & (truth <= high)).mean(), np.nanmedian(high - low)


def panels(repeats):
    table = []
    for name, whole in real_panels():
        judges, truth = list(whole.columns.drop("label")), whole["label"].mean()
        best = list(whole[judges].corrwith(whole["label"]).nlargest(SINGLES).index)
        for labels in (100, 300):
            rng, found = np.random.default_rng(labels), {each: [] for each in ("together", "GLIDE", *best)}
            for run in range(repeats):
                rows = whole.sample(2000, replace=True, random_state=rng, ignore_index=True)
                rows["label"] = rows["label"].where(rows.index < labels)
                found["together"].append(ours(rows, judges))
                found["GLIDE"] += [glide(rows, judges)] if HAS_GLIDE else []
                for judge in best if run < repeats / 4 else ():
                    found[judge].append(ours(rows, [judge]))
            single = min(scored(found[judge], truth)[1] for judge in best)
            results = {each: scored(found[each], truth) for each in ("together", "GLIDE") if found[each]}
            shown = {
                each: f"{covered:.1%}, {width / single:.2f}" for each, (covered, width) in results.items()
            }
            table.append({"set": name, "labels": labels} | shown)
    print_table(f"Coverage, and median width over the best single judge's, in {repeats:,} runs", table)


def true_ratings(rows):
    """By statsmodels' logit on all the votes."""
    sides = pd.get_dummies(rows["model_a"]).astype(float) - pd.get_dummies(rows["model_b"])
    strengths = np.append(sm.GLM(rows["human"], sides.iloc[:, :-1], sm.families.Binomial()).fit().params, 0)
    return pd.Series(1000 + 400 / np.log(10) * (strengths - strengths.mean()), sides.columns)


def battles(repeats):
    whole = pd.read_csv(real_data() / "arena_battles.csv")
    whole = whole.assign(**{name: whole[name].map(POINTS) for name in whole.columns[2:]})
    truth, table = true_ratings(whole), []
    ranks, runs = truth.rank(ascending=False), repeats // 4
    for judge in ("gpt4", "claude3", "gpt35"):
        rng, held, covered = np.random.default_rng(0), [], []
        for _ in range(runs):
            rows = whole.sample(len(whole), replace=True, random_state=rng, ignore_index=True)
            rows["human"] = rows["human"].where(rows.index < 1000)
            counted = ql.tally(rows, score=judge, label="human", group=["model_a", "model_b"], bounds=(0, 1))
            found = ql.rank(counted, sampling="random").set_index("group").loc[truth.index]
            held.append(ranks.between(found["best_rank"], found["worst_rank"]).all())
            covered.append(truth.between(found["low"], found["high"]).mean())
        table.append(
            {"judge": judge, "all ranks hold": f"{np.mean(held):.1%}", "ratings": f"{np.mean(covered):.1%}"}
        )
    print_table(f"Battles with 1,000 votes kept, in {runs:,} runs", table)


if __name__ == "__main__":
    run_parts(panels, battles, repeats=1000)
