"""Rollups after a keyword search: labels of entities, sectors, and hundreds of topics.

python -m benchmarks.entities [search] [real] [sectors] [topics] [--repeats N]
"""

import time

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts
from benchmarks.rollup import rows, scored, shown
from quantlab.simulation.companies import Scenario

COMPANIES, LABELS = 2000, 200


def searched(table, recall, rng):
    """The search finds this part of the positive rows, and 30% of the others."""
    return table[rng.random(len(table)) < np.where(table["label"], recall, 0.3)]


def one_search(table, recall, labels, rng):
    truth = table.groupby("group")["label"].any()
    found = ql.tally(searched(table, recall, rng), score="score", group="group")
    drawn = truth.sample(labels, random_state=rng)
    return ql.rollup(found, sampling="random", entity_labels=drawn, universe=truth.index), truth.mean()


def _scored(pairs):
    results, truths = zip(*pairs, strict=True)
    return shown(scored(results, np.array(truths)))


def search(repeats):
    table = []
    for p, errors in ((0.01, "even"), (0.1, "even"), (0.1, "boilerplate"), (0.4, "shifted")):
        rng, line = np.random.default_rng(0), {"share of rows": p, "errors": errors}
        for recall in (0.5, 0.7, 1.0):
            runs = (
                one_search(rows("beta", p, COMPANIES, rng, errors), recall, LABELS, rng)
                for _ in range(repeats)
            )
            line[f"search finds {recall:.0%}"] = _scored(runs)
        table.append(line)
    print_table(f"Simulated, {LABELS} of {COMPANIES:,} companies labelled: coverage and width", table)


def real(repeats):
    table = []
    for name, labels in (("forum_posts_rollup", 200), ("tos_clauses_rollup", 20)):
        for topic, part in pd.read_csv(real_data() / f"{name}.csv").groupby("topic"):
            rng = np.random.default_rng(0)
            line = {"topic": topic, "labels": labels}
            for recall in (0.5, 0.7, 1.0):
                line[f"search finds {recall:.0%}"] = _scored(
                    one_search(part, recall, labels, rng) for _ in range(repeats)
                )
            table.append(line)
    print_table("Real rollups, with a simulated search: coverage and width", table)


def in_sectors(rng, shares=(0.02, 0.05, 0.1, 0.3), size=500):
    parts = [
        rows("beta", p, size, rng, first=at * size).assign(sector=f"s{at}") for at, p in enumerate(shares)
    ]
    table = pd.concat(parts, ignore_index=True)
    return table, table.groupby(["group", "sector"])["label"].any().reset_index()


def sectors(repeats):
    def counted(table, **more):
        return ql.tally(table, score="score", group=["group", "sector"], **more)

    def by_entities(table, companies, rng, labels=LABELS):
        drawn = companies.set_index("group")["label"].sample(labels, random_state=rng)
        found, universe = counted(searched(table, 0.7, rng)), companies[["group", "sector"]]
        return ql.rollup(found, sampling="random", entity_labels=drawn, universe=universe, by="sector")

    def by_rows(table, companies, rng):
        partly = table.assign(label=table["label"].astype(float).where(rng.random(len(table)) < 0.1))
        return ql.rollup(counted(partly, label="label"), sampling="random", labelled="rows", by="sector")

    def by_matrix(table, companies, rng):
        matrix = ql.tally(table.sample(500, random_state=rng), score="score", label="label").matrix()
        return ql.rollup(matrix, counted(table), sampling="random", threshold=0.5, by="sector")

    ways = {"200 entities": by_entities, "60 entities": lambda *data: by_entities(*data, 60)}
    lines = []
    for name, way in (ways | {"a tenth of the rows": by_rows, "a matrix": by_matrix}).items():
        rng, runs = np.random.default_rng(0), []
        for _ in range(repeats if name in ways else repeats // 5):
            table, companies = in_sectors(rng)
            truth = companies.groupby("sector")["label"].mean().to_numpy()
            runs.append(way(table, companies, rng).assign(truth=truth, gap=truth - truth[0]))
        found = pd.concat([each.set_axis(each.index) for each in map(_plain, runs)])
        covers = found["truth"].between(found["low"] - 1e-9, found["high"] + 1e-9).groupby(level=0).mean()
        last = found.loc[[3]]
        lines.append(
            {"labels": name, "covered": covers.mean(), "worst sector": covers.min()}
            | {"width": (found["high"] - found["low"]).mean(), "true gap": last["gap"].mean()}
            | {"gap": last["difference"].mean()}
            | {"gap covered": last["gap"].between(last["difference_low"], last["difference_high"]).mean()}
        )
    print_table("Four simulated sectors", lines)


def _plain(table):
    table.attrs = {}
    return table


def many_topics(rng, count=300, companies=COMPANIES):
    """Each topic has its own share and error rates. A third get no labels, a third few, and a third many."""
    for topic in range(count):
        tpr, fpr = expit(logit([0.85, 0.02]) + rng.normal(0, 0.5, 2))
        share = float(np.exp(rng.uniform(np.log(0.01), np.log(0.2))))
        scenario = Scenario(companies=companies, tpr=tpr, fpr=fpr, prevalence=share, correlation=0.2)
        yield f"topic {topic}", scenario, topic % 3


def topics(repeats):
    lines = []
    for kind in ("entities", "rows"):
        found = []
        for seed in range(max(repeats // (100 if kind == "entities" else 200), 1)):
            rng, labels, target, truth = np.random.default_rng(seed), {}, {}, {}
            for topic, scenario, amount in many_topics(rng):
                drawn = scenario.draw(int(rng.integers(2**31)))
                positive, flagged, total = (drawn.positives > 0), drawn.counts.flagged, drawn.counts.total
                truth[topic] = positive.mean(), amount
                if kind == "rows":
                    target[topic] = drawn.counts
                    if size := (0, 15, 500)[amount]:
                        cells = rng.multinomial(
                            size, [getattr(scenario.matrix(1), c) for c in ("tp", "fp", "fn", "tn")]
                        )
                        labels[topic] = ql.ConfusionMatrix(
                            **dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))
                        )
                    continue
                counts = np.append(flagged, total - flagged)
                verdict, entity = np.repeat([1, 0], len(total)), np.tile(np.arange(len(total)), 2)
                target[topic] = ql.tally(flagged=verdict, group=entity, count=counts)
                labels[topic] = pd.Series(positive).sample((0, 10, 60)[amount], random_state=rng)
            start = time.process_time()
            if kind == "rows":
                table = ql.rollup_topics(labels, target, sampling="random")
            else:
                table = ql.rollup_topics(
                    target, entity_labels=labels, universe=range(COMPANIES), sampling="random"
                )
            table[["truth", "amount"]] = [truth[topic] for topic in table["topic"]]
            found.append(_plain(table).assign(seconds=time.process_time() - start))
        table = pd.concat(found)
        table = table.assign(
            covered=table["truth"].between(table["low"], table["high"]), width=table["high"] - table["low"]
        )
        parts = {"all": table} | dict(
            zip(("none", "few", "many"), (part for _, part in table.groupby("amount")), strict=True)
        )
        cells = {
            name: f"{part['covered'].mean():.1%}, {100 * part['width'].mean():.1f}"
            for name, part in parts.items()
        }
        lines.append(
            {"labels of": kind}
            | cells
            | {"no estimate": table["value"].isna().mean(), "seconds": table["seconds"].mean()}
        )
    print_table("300 simulated topics, by how many labels they have: coverage and width", lines)


if __name__ == "__main__":
    run_parts(search, real, sectors, topics, repeats=300)
