"""The planner: its predicted widths against simulated ones, and its allocation against PPI++.

python -m benchmarks.planning [guessed] [piloted] [real] [against_ppi] [--repeats N]

`real` needs QUANTLAB_DATA, and `against_ppi` the `peers` extra.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import print_table, real_targets, run_parts
from benchmarks.scores import Shaped, measured, ppi, sample

ROWS = 100_000
RATES = [(0.7, 0.3), (0.85, 0.1), (0.95, 0.02)]
PREVALENCES = [0.02, 0.1, 0.4]


@dataclass(frozen=True)
class Resampled:
    """A real classifier: its rows of each class, drawn with replacement."""

    rows: ql.Tally
    shape: str

    def tally(self, positives, negatives, rng, *, labelled=True):
        count = np.zeros(len(self.rows.count))
        for label, size in enumerate((negatives, positives)):
            own = self.rows.label == label
            count[own] = rng.multinomial(size, self.rows.count[own] / self.rows.count[own].sum())
        rows = self.rows.with_cells(count=count, score_sum=count * self.rows.score)
        return rows if labelled else rows.unlabelled


def drawn(truth, edges, allocation, rng):
    """So many labels from each band of `truth`, without replacement."""
    band, taken = truth.band(edges), np.zeros(len(truth.count))
    for at, labels in enumerate(allocation):
        rows = truth.count[band == at].astype(np.int64)
        taken[band == at] = rng.multivariate_hypergeometric(rows, min(labels, rows.sum()))
    return truth.with_cells(count=taken, score_sum=taken * truth.score)


def seen(classifier, rows):
    """The rows as the user has them: with scores, or with only their verdict at 0.5."""
    if classifier.shape != "verdicts":
        return rows
    flagged = rows.is_flagged(0.5)
    return rows.with_cells(level=flagged.astype(np.int64), score_sum=rows.count * flagged, cuts=None)


def follow(option, classifier, p, rng):
    """A new target, labelled as the option says, and the limits that `estimate` gives."""
    truth = seen(classifier, sample(classifier, ROWS, p, rng))
    if option.design == "separate":
        labels = seen(classifier, classifier.tally(*option.allocation[::-1], rng))
    else:
        edges = option.bands or ([0.5] if option.design == "by-prediction" else [])
        labels = drawn(truth, edges, option.allocation, rng)
    result = ql.estimate(labels, truth.unlabelled, sampling=option.design, bands=option.bands)
    return result.low, result.high


def outcomes(plan, classifier, p, repeats, rng):
    """For each design that uses the classifier: predicted over simulated width, and coverage."""
    for option in plan.designs.query("design != 'labels-alone'").itertuples():
        coverage, width = measured([follow(option, classifier, p, rng) for _ in range(repeats)], p)
        yield {
            "classifier gives": classifier.shape,
            "design": option.design,
            "ratio": 2 * option.margin / width,
            "coverage": coverage,
        }


def report(title, cells, by):
    table = [
        dict(zip(by, key, strict=True))
        | {
            "within 10%": f"{part['ratio'].between(0.9, 1.1).sum()} of {len(part)}",
            "median": f"{part['ratio'].median():.2f}",
            "range": f"{part['ratio'].min():.2f} to {part['ratio'].max():.2f}",
            "coverage": f"{part['coverage'].mean():.1%}",
        }
        for key, part in pd.DataFrame(cells).groupby(by, sort=False)
    ]
    print_table(title, table)


def guessed(repeats):
    """The guess is right about α, β and p, and says nothing of the scores' shape."""
    rng, cells = np.random.default_rng(0), []
    shapes = ["verdicts", "normal", "heavy-tailed"]
    for shape, (tpr, fpr), p, budget in product(shapes, RATES, PREVALENCES, [100, 1000]):
        classifier = Shaped(tpr, fpr, shape)
        target = seen(classifier, sample(classifier, ROWS, p, rng, labelled=False))
        plan = ql.plan_labels(target=target, tpr=tpr, fpr=fpr, prevalence=p, budget=budget)
        cells += outcomes(plan, classifier, p, repeats, rng)
    report("Predicted over simulated width, from a right guess", cells, ["classifier gives", "design"])


def piloted(repeats):
    """Each plan rests on one random pilot, and so has that pilot's luck in it."""
    rng, cells = np.random.default_rng(0), []
    shapes = ["verdicts", "normal", "heavy-tailed"]
    for size, shape, rates, p in product([300, 3000], shapes, RATES, PREVALENCES):
        classifier = Shaped(*rates, shape)
        pilot, target = (seen(classifier, sample(classifier, rows, p, rng)) for rows in (size, ROWS))
        plan = ql.plan_labels(pilot, target.unlabelled, sampling="random", budget=500)
        cells += [cell | {"pilot": size} for cell in outcomes(plan, classifier, p, repeats, rng)]
    report("Predicted over simulated width, from a pilot", cells, ["pilot", "design"])


def real(repeats):
    """Each data set's target rows are the population. The guess is their own α, β and p."""
    rng, cells = np.random.default_rng(0), []
    for data, frame in real_targets():
        rows = ql.tally(frame, score="score", label="label")
        classifier, p, matrix = Resampled(rows, data), rows.true_share, rows.matrix()
        pilot, target = (sample(classifier, size, p, rng) for size in (3000, ROWS))
        bases = {
            "guess": {"tpr": matrix.tpr, "fpr": matrix.fpr, "prevalence": p},
            "pilot of 3000": {"validation": pilot, "sampling": "random"},
        }
        for name, basis in bases.items():
            plan = ql.plan_labels(target=target.unlabelled, budget=500, **basis)
            cells += [cell | {"from": name} for cell in outcomes(plan, classifier, p, repeats, rng)]
    report("Predicted over simulated width, on real scores", cells, ["from", "design"])


def against_ppi(repeats, p=0.02, budget=500):
    rng, table = np.random.default_rng(0), []
    classifier = Shaped(0.85, 0.1)

    def add(name, pairs):
        coverage, width = measured(pairs, p)
        table.append({"500 labels": name, "width (points)": 100 * width, "coverage": f"{coverage:.1%}"})

    def random_labels(scores):
        return ((sample(scores, budget, p, rng), sample(scores, ROWS, p, rng, False)) for _ in range(repeats))

    def planned(**basis):
        target = sample(classifier, ROWS, p, rng, labelled=False)
        plan = ql.plan_labels(target=target, budget=budget, **basis)
        option = plan.designs.set_index("design", drop=False).loc[plan.sampling]
        return [follow(option, classifier, p, rng) for _ in range(10)]

    add("PPI++, at random", ppi(random_labels(classifier)))
    add("PPI++, at random, on calibrated scores", ppi(random_labels(Shaped(0.85, 0.1, "calibrated", p))))
    bases = {
        "planned from the right guess": lambda: {"tpr": 0.85, "fpr": 0.1},
        "planned from a wrong guess (α 0.7, β 0.05)": lambda: {"tpr": 0.7, "fpr": 0.05},
        "planned from a pilot of 50 a class": lambda: {
            "validation": classifier.tally(50, 50, rng),
            "sampling": "separate",
        },
    }
    for name, basis in bases.items():
        add(name, [pair for _ in range(repeats // 10) for pair in planned(**basis())])
    for row in table:
        row["against PPI++"] = row["width (points)"] / table[0]["width (points)"]
    print_table(f"The planner against ppi-python, {repeats} repeats", table)


if __name__ == "__main__":
    run_parts(guessed, piloted, real, against_ppi, repeats=200)
