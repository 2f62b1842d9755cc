"""Coverage, width, error and speed of the shares per group.

python -m benchmarks.groups [real] [splits] [shifted] [simulated] [one_matrix] [one_group]
    [odd_month] [differences] [speed]
"""

import resource
import time
from itertools import product
from operator import itemgetter

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks import literal
from benchmarks.common import ROOT, best_time, print_table, real_data, run_parts
from benchmarks.simulated_groups import Groups

PROTOTYPE_WIDTHS = {
    "semeval_topics": 0.61,
    "review_sentences": 0.71,
    "econ_headlines_weekly": 0.23,
    "llm_judge_relevance": 0.24,
}
ONE_MATRIX = {"grouped": False, "scores": False, "sampling": "separate", "bands": None}
PAPER = list(literal.STATISTICS)


def tallied(rows, *, scores=True, labels=True):
    """Rows with a `group`, a `label` and a `score`, counted with or without their scores and labels."""
    rows = rows if scores else rows.assign(score=(rows["score"] > 0.5).astype(float))
    return ql.tally(rows, score="score", label="label" if labels else None, group="group")


def judged(validation, target, *, scores=True, grouped=True, least=10, **options):
    """Each target group of `least` rows or more, with its true share. Both sides are labelled rows."""
    labelled = tallied(validation, scores=scores)
    table = ql.estimate_groups(
        labelled if grouped else labelled.pooled, tallied(target, scores=scores, labels=False), **options
    )
    table["truth"] = table["group"].map(target.groupby("group")["label"].mean())
    return table[table["total"] >= least]


def covers(table):
    return (table["low"] - 1e-9 <= table["truth"]) & (table["truth"] <= table["high"] + 1e-9)


def measures(*tables):
    table = pd.concat(tables)
    return {
        "covered": f"{covers(table).mean():.1%}",
        "width": (table["high"] - table["low"]).mean(),
        "RMSE": np.sqrt(((table["value"] - table["truth"]) ** 2).mean()),
    }


def real_sets():
    sets = {name: pd.read_csv(real_data() / f"{name}.csv") for name in PROTOTYPE_WIDTHS}
    return sets | {"editorials": pd.read_csv(ROOT / "quantlab/examples/editorials.csv")}


def halves(rows, is_validation):
    return rows[is_validation], rows[~is_validation]


def real():
    rows, tables = [], []
    for name, data in real_sets().items():
        sides = halves(data, data["split"] == "validation")
        tables.append(table := judged(*sides, sampling="random"))
        rivals = {method: measures(judged(*sides, sampling="random", method=method)) for method in PAPER}
        best = min(rivals, key=lambda method: rivals[method]["RMSE"])
        rows.append(
            {"data": name, "groups": len(table), **measures(table)}
            | {"best RMSE of the paper's": f"{rivals[best]['RMSE']:.3g} ({best})"}
            | {"naive bootstrap covers": rivals["count"]["covered"]}
            | {"Algorithm 1 covers": rivals["error-adjusted"]["covered"]}
        )
    print_table("The real sets, as they are split", rows)
    print("\nAll groups of the first four:", measures(*tables[:4])["covered"])


def by_row(rows, rng, labels):
    return halves(rows, rng.permutation(len(rows)) < labels)


def by_group(rows, rng, groups):
    return halves(rows, rows["group"].isin(rng.choice(rows["group"].unique(), groups, replace=False)))


def by_verdict(rows, rng, labels):
    shuffled = rows.sample(frac=1, random_state=rng)
    return halves(shuffled, shuffled.groupby(shuffled["score"] > 0.5).cumcount() < labels / 2)


def by_class(rows, rng, labels):
    some, others = by_group(rows, rng, rows["group"].nunique() // 2)
    return some.sample(frac=1, random_state=rng).groupby("label").head(labels // 2), others


SPLITS = {
    "300 rows": (by_row, 300, {"sampling": "random"}),
    "1,500 rows": (by_row, 1500, {"sampling": "random"}),
    "1,500 rows, verdicts": (by_row, 1500, {"sampling": "random", "scores": False}),
    "5 whole groups": (by_group, 5, {"sampling": "random"}),
    "15 whole groups": (by_group, 15, {"sampling": "random"}),
    "400 by verdict": (by_verdict, 400, {"sampling": "by-prediction", "bands": [0.5]}),
    "400 by class, other groups": (by_class, 400, {"sampling": "separate"}),
}


def splits(repeats=20):
    rows, sets = [], real_sets()
    for title, (split, size, options) in SPLITS.items():
        rows.append({"labelled": title})
        for name, data in sets.items():
            rng = np.random.default_rng(0)
            tables = [judged(*split(data, rng, size), **options) for _ in range(repeats)]
            rows[-1][name] = "{covered}, {width:.2f}, {RMSE:.3f}".format(**measures(*tables))
    print_table(f"Groups covered, mean width and RMSE, over {repeats} random splits", rows)


def thinned(rows, label, kept, rng):
    """Without most rows of one class, which moves every group's share and leaves its error rates alone."""
    return rows[(rows["label"] != label) | (rng.random(len(rows)) < kept)]


def alike(rows, share, rng):
    """100 groups of 100 rows, all drawn with replacement from the same rows so that this share is positive."""
    own = rows["label"].mean()
    chances = np.where(rows["label"] == 1, share / own, (1 - share) / (1 - own))
    drawn = rows.iloc[rng.choice(len(rows), 10_000, p=chances / chances.sum())]
    return drawn.assign(group=np.arange(len(drawn)) // 100)


SHIFTS = {
    "2% of the positives kept": lambda rows, rng: thinned(rows, 1, 0.02, rng),
    "2% of the negatives kept": lambda rows, rng: thinned(rows, 0, 0.02, rng),
    "every group at 1%": lambda rows, rng: alike(rows, 0.01, rng),
    "every group at 99%": lambda rows, rng: alike(rows, 0.99, rng),
}


def shifted(repeats=10):
    rows, sets = [], real_sets()
    for title, move in SHIFTS.items():
        rows.append({"target": title})
        for name, data in sets.items():
            rng = np.random.default_rng(0)
            cases = (by_row(data, rng, len(data) // 3) for _ in range(repeats))
            tables = [judged(seen, move(rest, rng), sampling="separate") for seen, rest in cases]
            rows[-1][name] = "{covered}, {width:.2f}, {RMSE:.2f}".format(**measures(*tables))
    print_table(f"Under `separate`: groups covered, mean width and RMSE, over {repeats} random splits", rows)


def sampled(rng, variation):
    groups = Groups.draw(40, rng, variation=variation)
    return groups.rows(15, rng), groups.rows(200, rng)


def other_groups(rng, variation, labelled=30, size=30, there=0.3, here=0.3, spread=1.0):
    seen = Groups.draw(labelled, rng, variation=variation, prevalence=there, spread=spread, prefix="v")
    return seen.rows(size, rng), Groups.draw(40, rng, variation=variation, prevalence=here).rows(200, rng)


def five_groups(rng, variation):
    return other_groups(rng, variation, labelled=5, size=120)


def outside(rng, variation):
    return other_groups(rng, variation, there=0.15, here=0.7, spread=0.4)


def balanced(rng, variation):
    labelled, target = other_groups(rng, variation, size=100, there=0.15, here=0.15)
    return labelled.sample(frac=1, random_state=rng).groupby("label").head(300), target


def drawn_by_verdict(rng, variation):
    return by_verdict(Groups.draw(40, rng, variation=variation, prevalence=0.15).rows(215, rng), rng, 600)


def rare(rng, variation):
    groups = Groups.draw(40, rng, variation=variation, prevalence=0.02, fpr=0.02)
    return groups.rows(25, rng), groups.rows(1000, rng)


SCENES = {
    "equal error rates": (sampled, 0.0, "random"),
    "equal error rates, separate": (other_groups, 0.0, "separate"),
    "varying error rates": (sampled, 0.4, "random"),
    "varying, other groups labelled": (other_groups, 0.4, "random"),
    "5 labelled groups": (five_groups, 0.4, "random"),
    "balanced labels": (balanced, 0.4, "separate"),
    "drawn by verdict": (drawn_by_verdict, 0.4, "by-prediction"),
    "outside the labelled range": (outside, 0.4, "random"),
    "outside the labelled range, separate": (outside, 0.4, "separate"),
    "2% positive": (rare, 0.4, "random"),
}


def scene(title, repeats):
    """Labelled rows, target rows and the options that go with them, `repeats` times."""
    (make, variation, sampling), rng = SCENES[title], np.random.default_rng(0)
    options = {"sampling": sampling, "bands": [0.5] if sampling == "by-prediction" else None}
    return [(make(rng, variation), options) for _ in range(repeats)]


def simulated(repeats=50):
    rows = []
    for title in SCENES:
        rows.append({"case": title})
        cases = scene(title, repeats)
        for name, more in {"scores": {}, "verdicts": {"scores": False}, "one matrix": ONE_MATRIX}.items():
            tables = [judged(*sides, **options | more) for sides, options in cases]
            rows[-1][name] = "{covered}, {width:.3f}".format(**measures(*tables))
    print_table(f"Groups covered and mean width, over {repeats} simulated data sets", rows)


def more_real_sets():
    """Sets with no split of their own. A random third of the rows, and at most 1,000, are the validation."""

    def read(name, group, label, score):
        rows = pd.read_csv(real_data() / f"{name}.csv").dropna()
        columns = {"group": group(rows), "label": rows.eval(label) * 1, "score": rows.eval(score) * 1.0}
        drawn = np.random.default_rng(0).permutation(len(rows)) < min(len(rows) / 3, 1000)
        return pd.DataFrame(columns).assign(split=np.where(drawn, "validation", "target"))

    system, year, refused = itemgetter("system"), itemgetter("year"), "label != 'complied'"
    return {
        "xstest_refusals, GPT-4": read("xstest_refusals", system, refused, "gpt4_judge != 'complied'"),
        "xstest_refusals, string match": read(
            "xstest_refusals", system, refused, "string_match != 'complied'"
        ),
        "nyt_front_page": read("nyt_front_page", lambda rows: rows["date"].str[:4], "label", "score"),
        "fomc_sentences": read("fomc_sentences", year, "label == 'hawkish'", "gpt35 == 'hawkish'"),
        "sotu_topics": read("sotu_topics", year, "defence", "defence_score"),
    }


def one_matrix():
    """The validation rows as one confusion matrix, for every group."""
    sides = {
        name: halves(data, data["split"] == "validation")
        for name, data in (real_sets() | more_real_sets()).items()
    }
    tables = {
        title: {name: judged(*pair, drift=drift, **ONE_MATRIX) for name, pair in sides.items()}
        for title, drift in (("default", None), ("drift=0", 0))
    }

    def line(title, names):
        found = {key: pd.concat([each[name] for name in names]) for key, each in tables.items()}
        cells = {key: "{covered}, {width:.2f}".format(**measures(each)) for key, each in found.items()}
        refused = {f"no estimate, {key}": each["value"].isna().sum() for key, each in found.items()}
        return {"data": title, "groups": len(found["default"]), **cells, **refused}

    rows = [line(name, [name]) for name in sides]
    rows += [line("the first four", PROTOTYPE_WIDTHS), line("all", sides)]
    print_table("One matrix for every group: groups covered and mean width", rows)


def one_group(repeats=25):
    """Up to 200 labels, all from one of the largest groups."""
    rows = []
    for name, data in (real_sets() | more_real_sets()).items():
        rng, tables = np.random.default_rng(0), []
        for group in np.resize(data["group"].value_counts().index[:repeats], repeats):
            own, others = halves(data, data["group"] == group)
            tables.append(judged(own.sample(min(len(own), 200), random_state=rng), others, sampling="random"))
        rows.append({"data": name, **measures(*tables)})
    print_table(f"The other groups, from one group's labels, {repeats} times", rows)


def months(rng, count=12, labels=600):
    """Months of 2,000 rows at 10%. In month 5 the share doubles, and the classifier's recall falls to 0.3."""
    month = np.arange(2000 * count) // 2000
    truth = rng.random(len(month)) < np.where(month == 5, 0.2, 0.1)
    flagged = rng.random(len(month)) < np.where(truth, np.where(month == 5, 0.3, 0.85), 0.05)
    label = np.where(rng.permutation(len(month)) < labels, truth, np.nan)
    return ql.tally(flagged=flagged, label=label, group=month)


def odd_month(repeats=500):
    rows = []
    for count, labels in ((12, 600), (12, 240), (48, 2400), (48, 9600)):
        rng = np.random.default_rng(0)
        table = pd.concat(
            ql.estimate_groups(months(rng, count, labels), sampling="random") for _ in range(repeats)
        )
        table["truth"] = np.where(table["group"] == 5, 0.2, 0.1)
        odd, others = halves(table, table["group"] == 5)
        rows.append(
            {"months": count, "labels": labels, "its mean value": f"{odd['value'].mean():.1%}"}
            | {"the odd month": "{covered}, {width:.2f}".format(**measures(odd))}
            | {"the others": "{covered}, {width:.2f}".format(**measures(others))}
        )
    print_table(f"One month at 20% with a recall of 0.3: covered and mean width, {repeats} times", rows)


def differences(repeats=200):
    """The first two groups of each data set; then two targets that share one matrix."""
    rows = []
    for title in (
        "equal error rates",
        "varying error rates",
        "5 labelled groups",
        "balanced labels",
        "drawn by verdict",
    ):
        hits, widths = [], []
        for (labelled, target), options in scene(title, repeats):
            pair = sorted(target["group"].unique())[:2]
            result = ql.difference(tallied(labelled), tallied(target, labels=False), groups=pair, **options)
            truth = np.subtract(*target.groupby("group")["label"].mean()[pair])
            hits.append(result.low - 1e-9 <= truth <= result.high + 1e-9)
            widths.append(result.high - result.low)
        rows.append({"two groups": title, "covers": f"{np.mean(hits):.1%}", "width": np.mean(widths)})
    print_table(f"Differences between groups, {repeats} data sets", rows)
    rows = []
    for sampling in ("separate", "random", "by-prediction"):
        cases = product(
            [(0.7, 0.3), (0.85, 0.1), (0.95, 0.02)], [(0.02, 0.01), (0.3, 0.3), (0.6, 0.3)], [100, 1000]
        )
        covered = [two_targets(*case, sampling, 5 * repeats) for case in cases]
        rows.append(
            {"two targets": sampling, "mean": f"{np.mean(covered):.1%}", "worst": f"{min(covered):.1%}"}
        )
    print_table(f"Differences between targets of 2,000 rows, 18 cells of {5 * repeats} repeats", rows)


def two_targets(rates, shares, labels, sampling, repeats):
    """How often the interval holds the difference between the two `shares`. Labels come from the first."""
    (tpr, fpr), p, rng, hits = rates, shares[0], np.random.default_rng(0), 0
    cells = np.array([p * tpr, p * (1 - tpr), (1 - p) * fpr, (1 - p) * (1 - fpr)])
    strata = {"random": [[0, 1, 2, 3]], "separate": [[0, 1], [2, 3]], "by-prediction": [[0, 2], [1, 3]]}[
        sampling
    ]
    for _ in range(repeats):
        drawn = np.zeros(4)
        for stratum in strata:
            drawn[stratum] = rng.multinomial(labels // len(strata), cells[stratum] / cells[stratum].sum())
        matrix = ql.ConfusionMatrix(**dict(zip(("tp", "fn", "fp", "tn"), drawn, strict=True)))
        targets = (ql.Counts(flagged=rng.binomial(2000, fpr + (tpr - fpr) * s), total=2000) for s in shares)
        result = ql.difference(matrix, *targets, sampling=sampling)
        hits += result.low <= shares[0] - shares[1] <= result.high
    return hits / repeats


def speed():
    rows = []
    for count in (100, 1000, 10_000, 100_000):
        rng = np.random.default_rng(0)
        groups = Groups.draw(count, rng, variation=0.4)
        validation = tallied(groups.rows(20 * (np.arange(count) < 100), rng))
        target = tallied(groups.rows(30, rng), labels=False)
        seconds = best_time(
            lambda v=validation, t=target: ql.estimate_groups(v, t, sampling="random"), 1, time.process_time
        )
        rows.append({"groups": f"{count:,}", "seconds": seconds})
    print_table("Speed", rows)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    run_parts(real, splits, shifted, simulated, one_matrix, one_group, odd_month, differences, speed)
