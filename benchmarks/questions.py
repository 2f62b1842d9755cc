"""Plans for each kind of question, followed through real sheets. All the rows are simulated.

python -m benchmarks.questions [forecasts] [to_margin] [--repeats N]
"""

from itertools import combinations

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import print_table, run_parts
from quantlab.simulation.classifier import Classifier

ROWS = 6000
GUESS = {"tpr": 0.95, "fpr": 0.02}
CLASSES = ("crop", "forest", "water")
SYSTEMS = {"a": 0.2, "b": 0.3, "c": 0.35}


def scored(size, share, rng):
    return Classifier(0.84, 0.065).rows(size, share, rng).astype({"label": int})


def viewed(size, rng):
    """Positive rows get more views."""
    rows = scored(size, 0.1, rng)
    return rows.assign(views=np.ceil(rng.lognormal(2 + 0.5 * rows["label"], 1.3)))


def land(size, rng):
    true = rng.choice(3, size, p=[0.6, 0.3, 0.1])
    predicted = np.where(rng.random(size) < 0.6, true, rng.integers(0, 3, size))
    return pd.DataFrame({"label": np.take(CLASSES, true), "prediction": np.take(CLASSES, predicted)})


def rated(size, rng):
    judged = rng.integers(1, 6, size)
    return pd.DataFrame({"label": np.clip(judged + rng.integers(-2, 2, size), 1, 5), "score": judged})


def answered(size, rng):
    parts = (scored(size // 3, share, rng).assign(system=name) for name, share in SYSTEMS.items())
    return pd.concat(parts).rename_axis("prompt").reset_index()


def plain(size, rng):
    """The judge is silent on some rows, most of them positive."""
    rows = scored(size, 0.15, rng)
    return rows.assign(score=rows["score"].mask(rng.random(size) < 0.01 + 0.1 * rows["label"]))


def in_villages(size, rng):
    village = np.arange(size) // 40
    return scored(size, rng.beta(2, 6, size)[village], rng).assign(village=village)


def in_companies(size, rng):
    company = np.arange(size) // 4
    return scored(size, 0.6 * (rng.random(size) < 0.25)[company], rng).assign(company=company)


def label_share(rows):
    return rows["label"].mean()


def overall(read):
    return read.estimate()


def by_system(rows):
    return rows.groupby("system")["label"].mean().to_numpy()


def differences(read):
    results = (ql.difference(read.rows, groups=pair, **read.design) for pair in combinations(SYSTEMS, 2))
    return pd.DataFrame({"value": each.value, "low": each.low, "high": each.high} for each in results)


CASES = {
    # The rows, how they are read, what is asked, the answers from sheets, and the true answers.
    "a share": (plain, {}, GUESS | {"margin": 0.025}, overall, label_share),
    "a share in villages": (
        in_villages,
        {"cluster": "village"},
        GUESS | {"margin": 0.04},
        overall,
        label_share,
    ),
    "a share of entities": (
        in_companies,
        {"group": "company"},
        GUESS | {"margin": 0.05, "labelled": "entities"},
        overall,
        lambda rows: rows.groupby("company")["label"].max().mean(),
    ),
    "a weighted share": (
        viewed,
        {"weight": "views"},
        GUESS | {"margin": 0.04},
        overall,
        lambda rows: np.average(rows["label"], weights=rows["views"]),
    ),
    "three classes": (
        land,
        {"classes": CLASSES},
        {"margin": 0.04},
        lambda read: ql.estimate_classes(read.rows, **read.design),
        lambda rows: rows["label"].value_counts(normalize=True).sort_index().to_numpy(),
    ),
    "a mean rating": (
        rated,
        {"bounds": (1, 5)},
        {"margin": 0.1},
        overall,
        label_share,
    ),
    "three groups": (
        answered,
        {"group": "system", "cluster": ""},
        GUESS | {"margin": 0.05, "question": "groups"},
        lambda read: ql.estimate_groups(read.rows, method="direct", **read.design),
        by_system,
    ),
    "three differences": (
        answered,
        {"group": "system", "cluster": "prompt"},
        GUESS | {"margin": 0.07, "question": "difference"},
        differences,
        lambda rows: np.array([one - other for one, other in combinations(by_system(rows), 2)]),
    ),
}


def filled(sheet, rows, size=None):
    return sheet.assign(label=pd.Series(rows["label"].to_numpy(object)[sheet["item"].to_numpy(int)][:size]))


def found_over_planned(case, budget, rng):
    """Each answer's margin on a new target, over the margin of a plan from a large pilot."""
    make, reading, asked, answers, _ = CASES[case]
    rows, pilot = make(ROWS, rng), ql.read_predictions(make(ROWS, rng), **reading)
    target = rows.drop(columns="label").assign(item=rows.index)
    plan = ql.plan_labels(
        pilot,
        ql.read_predictions(target, **reading),
        sampling="random",
        budget=budget,
        **{name: asked[name] for name in asked.keys() & {"question", "labelled"}},
    )
    found = answers(ql.read_sheet(filled(ql.draw_sheet(target, plan, rng=rng, **reading), rows), target))
    return np.ravel(found.high - found.low) / 2 / plan.margin


def forecasts(repeats):
    rng, table = np.random.default_rng(0), []
    for case in CASES:
        table.append({"the margin is for": case})
        for budget in (150, 600):
            found = np.array([found_over_planned(case, budget, rng) for _ in range(repeats)])
            ratios = found[:, found.mean(0).argmax()]
            table[-1][f"{budget} labels"] = f"{ratios.mean():.2f} ± {ratios.std() / np.sqrt(repeats):.2f}"
    print_table(f"The widest answer's mean margin over the planned one, {repeats} repeats", table)


def in_rounds(rows, reading, asked, rng):
    """Labels each recommended round until the plan asks for no more. As advised, a sheet by weight is finished."""
    target, sheets, done, rounds = rows.drop(columns="label").assign(item=rows.index), [], 0, 0
    plan = ql.plan_labels(target=ql.read_predictions(target, **reading), **asked)
    while plan.labels:
        if not (sheets and "weight" in reading and done < len(sheets[-1])):
            sheets, done = [*sheets, ql.draw_sheet(target, plan, rng=rng, **reading)], 0
        done, rounds = done + plan.next_round, rounds + 1
        sheets[-1] = filled(sheets[-1], rows, None if plan.labelled == "entities" else done)
        read = ql.read_sheet(sheets, target)
        plan = ql.plan_labels(earlier=[read])
    return read, rounds, plan.margin_so_far <= asked["margin"]


def to_margin(repeats):
    rng, table = np.random.default_rng(0), []
    for name, (make, reading, asked, answers, truth_of) in CASES.items():
        truth, runs = truth_of(make(1_200_000, rng)), []
        for _ in range(repeats):
            read, rounds, reached = in_rounds(make(ROWS, rng), reading, asked, rng)
            found = answers(read)
            covers = np.mean((found.low <= truth) & (truth <= found.high))
            runs.append((covers, np.ravel(found.value - truth)[0], read.rows.labels, rounds, reached))
        covers, error, labels, rounds, reached = np.transpose(runs)
        bias = np.array([error.mean(), error.std() / np.sqrt(repeats)]) / asked["margin"]
        table.append(
            {
                "the margin is for": name,
                "margin": asked["margin"],
                "reached": f"{reached.mean():.0%}",
                "labels": f"{labels.mean():,.0f}",
                "rounds": f"{rounds.mean():.1f}",
                "coverage": f"{covers.mean():.1%}",
                "first answer's bias / margin": "{:+.2f} ± {:.2f}".format(*bias),
            }
        )
    print_table(f"Rounds until the margin is reached, {repeats} repeats", table)


if __name__ == "__main__":
    run_parts(forecasts, to_margin, repeats=100)
