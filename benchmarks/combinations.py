"""Which analysis and which method work with which design: the tables of docs/combinations.md.

    python -m benchmarks.combinations

Every combination is run on simulated rows whose truth is known. The weights, the strata and the chances of
being drawn all go with the truth, so that an answer which ignores one of them misses it.
"""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import markdown_table
from quantlab.designs import DESIGNS
from quantlab.methods.registry import METHODS

ROWS, LABELS, CLUSTERS, ENTITIES, SYSTEMS = 9000, 2400, 300, 1500, 6
LEVEL = 0.999
OUTCOMES = ("yes/no", "classes", "ratings")
EXTRAS = (None, "weight", "cluster")
CUTS = {"yes/no": [0.8], "classes": [0, 0.8], "ratings": [-0.8, 0, 0.8, 1.6]}


@cache
def simulated(outcome, sampling):
    """All rows with their truth, and a label on those that `sampling` draws."""
    rng = np.random.default_rng(0)
    at, stratum, size = np.arange(ROWS), rng.integers(2, size=ROWS), rng.normal(size=ROWS)
    cluster, system = at * CLUSTERS // ROWS, at % SYSTEMS
    latent = rng.normal(0.6 * size + stratum + 0.1 * system - 0.8 + rng.normal(0, 0.3, CLUSTERS)[cluster])
    truth = np.digitize(latent, CUTS[outcome])
    wrong = rng.random(ROWS) < 0.2
    output = np.where(wrong, rng.integers(len(CUTS[outcome]) + 1, size=ROWS), truth)
    favoured = {
        "separate": truth == truth.max(),
        "by-prediction": output > 0.5,
        "by-stratum": stratum == 1,
        "by-probability": size > 0,
    }.get(sampling, at < 0)
    chance = (1 + 4 * favoured) * LABELS / np.sum(1 + 4 * favoured)
    score = 0.5 * output + rng.choice([0.1, 0.25, 0.4], ROWS) if outcome == "yes/no" else output
    label = np.where(rng.random(ROWS) < chance, truth, np.nan)
    rows = {"truth": truth, "output": output, "score": score, "label": label}
    roles = {"weight": np.exp(0.7 * size), "cluster": cluster, "stratum": stratum, "probability": chance}
    groups = {"system": system, "month": [f"2025-0{each + 1}-01" for each in system]}
    second_judge = np.where(rng.random(ROWS) < 0.3, rng.permutation(truth), truth)
    return pd.DataFrame(rows | roles | groups | {"entity": at * ENTITIES // ROWS, "second": second_judge})


@dataclass(frozen=True)
class Case:
    """One kind of label, one design, and perhaps weights or clusters."""

    outcome: str
    sampling: str
    extra: str | None

    @cached_property
    def rows(self):
        return simulated(self.outcome, self.sampling)

    @property
    def roles(self):
        used = [role for role in (self.extra, DESIGNS[self.sampling].role) if role]
        return dict.fromkeys(("weight", "cluster", "stratum"), False) | {role: role for role in used}

    @property
    def kind(self):
        return {"classes": {"classes": [0, 1, 2]}, "ratings": {"bounds": (0, 4)}}.get(self.outcome, {})

    def tally(self, label="label", group=None):
        output = {"flagged" if self.outcome == "classes" else "score": "score"}
        return ql.tally(self.rows, label=label, group=group, **output, **self.roles, **self.kind)

    @property
    def design(self):
        by_bands = DESIGNS[self.sampling].uses_bands and self.outcome != "classes"
        return {"sampling": self.sampling} | ({"bands": [0.5]} if by_bands else {})

    def run(self, analysis, group=None, **options):
        rows = self.tally(group=group)
        return analysis(rows, rows, confidence_level=LEVEL, **self.design, **options)

    def mean(self, values, where=True):
        weight = self.rows["weight"] if self.extra == "weight" else np.ones(ROWS)
        return np.average(values, weights=weight * where)

    def by_system(self):
        return np.array([self.mean(self.rows["truth"], self.rows["system"] == at) for at in range(SYSTEMS)])


def estimate(case, method="auto"):
    return case.run(ql.estimate, method=method), case.mean(case.rows["truth"])


def estimate_groups(case):
    return case.run(ql.estimate_groups, "system"), case.by_system()


def difference(case):
    return case.run(ql.difference, "system", groups=(5, 0)), case.by_system()[5] - case.by_system()[0]


def rank(case):
    return case.run(ql.rank, "system").sort_values("group"), case.by_system()


def estimate_classes(case):
    table = ql.estimate_classes(case.tally(), sampling=case.sampling, confidence_level=LEVEL)
    return table, np.array([case.mean(case.rows["truth"] == at) for at in range(3)])


def evaluate(case):
    table = case.run(ql.evaluate)
    return table[table["metric"] == "accuracy"], case.mean(case.rows["truth"] == case.rows["output"])


def regress(case):
    """A class is explained as one against the rest."""
    rows, options = case.rows, case.design | case.roles | {"confidence_level": LEVEL}
    positive = {"positive": 2} if case.outcome == "classes" else {}
    table = ql.regress(rows, y="label", x=["system"], predicted={"label": "score"}, **positive, **options)
    truth = rows["truth"] == 2 if positive else rows["truth"]
    weight = np.sqrt(rows["weight"]) if case.extra == "weight" else None
    return table, np.polyfit(rows["system"], truth.astype(float), 1, w=weight)[::-1]


def compare_judges(case):
    options = case.design | case.roles | case.kind | {"confidence_level": LEVEL}
    table = ql.compare_judges(case.rows, judges=["score", "second"], label="label", **options)
    return table, case.mean(case.rows["truth"])


def trend(case):
    slope = np.polyfit(np.arange(SYSTEMS), case.by_system(), 1)[0]
    return case.run(ql.trend, "month"), slope * (SYSTEMS - 1)


def monitor(case):
    return case.run(ql.monitor, "month"), case.by_system()


def rollup(case):
    result = case.run(ql.rollup, "entity", labelled="rows")
    return result, case.rows.groupby("entity")["truth"].max().mean()


def choose_threshold(case):
    """It gives no interval, so the true positive rate at its threshold must come within a few points."""
    rows = case.tally()
    point = ql.choose_threshold(rows, prevalence=0.3, n=1000, target=rows, **case.design)
    near = pd.Series({"low": point.tpr - 0.04, "high": point.tpr + 0.04})
    return near, case.mean(case.rows["score"] > point.threshold, case.rows["truth"] == 1)


def compare_methods(case):
    options = case.design | {"experiment": "groups", "methods": ["auto"]}
    known = case.tally("truth", "system")
    return ql.compare_methods(case.tally(), known, confidence_level=LEVEL, **options), case.by_system()


ANALYSES = (
    estimate,
    estimate_groups,
    difference,
    rank,
    estimate_classes,
    evaluate,
    regress,
    compare_judges,
    trend,
    monitor,
    rollup,
    choose_threshold,
    compare_methods,
)


@cache
def answer(analysis, case, *arguments):
    """The result with its truth, or the refusal."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return analysis(case, *arguments)
    except ql.InputError as refusal:
        return refusal


def cell(analysis, outcome, sampling, *arguments):
    """Which rows the analysis answers for."""
    plain, weights, clusters = (
        not isinstance(answer(analysis, Case(outcome, sampling, extra), *arguments), ql.InputError)
        for extra in EXTRAS
    )
    if plain and weights and clusters:
        return "any"
    return ", ".join(["plain"] * plain + ["weights"] * weights + ["clusters"] * clusters) or "no"


def analyses_table():
    """Analyses that take the same rows share a line."""
    alike = defaultdict(lambda: defaultdict(list))
    for analysis, outcome in product(ANALYSES, OUTCOMES):
        alike[outcome][tuple(cell(analysis, outcome, key) for key in DESIGNS)].append(analysis.__name__)
    return markdown_table(
        [
            {"label": outcome} | line("analyses", names, cells)
            for outcome, lines in alike.items()
            for cells, names in lines.items()
            if set(cells) != {"no"}
        ]
    )


def methods_table():
    alike = defaultdict(list)
    for name in METHODS:
        alike[tuple(cell(estimate, "yes/no", key, name) for key in DESIGNS)].append(name)
    return markdown_table([line("`method`", names, cells) for cells, names in alike.items()])


def line(heading, names, cells):
    listed = ", ".join(f"`{name}`" for name in names)
    return {heading: listed} | {f"`{key}`": each for key, each in zip(DESIGNS, cells, strict=True)}


if __name__ == "__main__":
    print(analyses_table(), methods_table(), sep="\n\n")
