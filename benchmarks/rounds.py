"""Labelling in rounds: its coverage and bias, the labels that it takes, and the same for other tools.

python -m benchmarks.rounds [coverage] [wrong_guess] [real] [--repeats N]

`real` needs QUANTLAB_DATA, and ppi-python and glide-py (Python 3.12 or later).
"""

import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import print_table, real_targets, run_parts
from quantlab.designs import DESIGNS
from quantlab.intervals import share_interval
from quantlab.planning.assumptions import ORDINARY, expected_labels
from quantlab.planning.forecast import Forecast
from quantlab.planning.goals import Goal, next_round
from quantlab.planning.proposal import best_option
from quantlab.planning.request import PlanRequest
from quantlab.planning.strata import samplings_for
from quantlab.simulation.classifier import Classifier

ROWS = 50_000
LOOK_EVERY = 25
MARGINS = {0.02: 0.01, 0.05: 0.015, 0.1: 0.02, 0.25: 0.025, 0.5: 0.03}
"""For each true share, a margin that takes some hundreds of labels."""


class Population:
    """Rows as lines of equal score and label, and the part of the population that each line is."""

    def __init__(self, rows):
        lines = rows.groupby(["score", "label"]).size().rename("count").reset_index()
        self.score, self.label = lines["score"].to_numpy(), lines["label"].to_numpy(float)
        self.part = lines["count"].to_numpy() / len(rows)
        self.share = self.part @ self.label
        self.whole = self.tally(np.round(self.part * ROWS), 0)

    @classmethod
    def simulated(cls, tpr, fpr, share, output):
        """With `output` "blind spot", a twentieth of the positives score as negatives do."""
        rng = np.random.default_rng(0)
        rows = Classifier(tpr, fpr).rows(10**6, share, rng)
        score = (rows["score"] > 0.5).astype(float) if output == "verdicts" else rows["score"].round(2)
        if output == "blind spot":
            hidden = rows["label"].astype(bool) & (rng.random(len(rows)) < 0.05)
            score[hidden] = rng.choice(score[rows["label"] == 0], hidden.sum())
        return cls(rows.assign(score=score))

    def tally(self, rows, labelled):
        lines = {
            "score": np.tile(self.score, 2),
            "label": np.append(self.label, self.label * np.nan),
            "count": np.append(labelled + 0 * rows, rows - labelled),
        }
        return ql.tally(pd.DataFrame(lines), score="score", label="label", count="count")

    def guess(self, tpr, fpr, margin, **known):
        return ql.plan_labels(target=self.whole, tpr=tpr, fpr=fpr, margin=margin, **known)


class Labelling:
    """A new target, labelled round by round. It takes the steps of `plan_labels`, without a plan's curves.

    With `watch`, the user looks after every few labels, and `watched` is the first outcome with that margin.
    """

    def __init__(self, population, first, size, rng, watch=None):
        self.population, self.rng, self.rounds = population, rng, 0
        self.watch, self.watched = watch, None
        self.rows = rng.multinomial(ROWS, population.part)
        self.labelled = np.zeros_like(self.rows)
        self.design = {"sampling": "random", "bands": None}
        self.label(first.sampling, first.allocation, first.bands, size)

    def label(self, sampling, allocation, bands, size):
        """The first `size` rows of a sheet."""
        band = np.searchsorted((bands or [0.5]) if len(allocation) > 1 else [], self.population.score)
        sheet = self.rng.permutation(np.repeat(np.arange(len(allocation)), allocation))[:size]
        if DESIGNS[sampling].reweights:
            self.design = {"sampling": sampling, "bands": bands}
        self.rounds += 1
        for part in np.split(
            sheet, range(LOOK_EVERY, size, LOOK_EVERY) if self.watch and not self.watched else []
        ):
            for at, labels in enumerate(np.bincount(part)):
                free = (self.rows - self.labelled)[band == at]
                self.labelled[band == at] += self.rng.multivariate_hypergeometric(
                    free, min(labels, free.sum())
                )
            self.tally = self.population.tally(self.rows, self.labelled)
            self.result = ql.estimate(self.tally, **self.design)
            if self.watch and not self.watched and self.margin <= self.watch:
                self.watched = self.outcome()

    @property
    def margin(self):
        return (self.result.high - self.result.low) / 2

    def best(self, goal):
        design = self.design | {"threshold": None}
        request = PlanRequest(validation=self.tally, target=self.tally, design=design, so_far=True, goal=goal)
        return best_option(Forecast(request, expected_labels(request)), samplings_for(request))

    def go_on(self, goal, advised):
        best = self.best(goal)
        size = next_round(best.labels, self.labelled.sum()) if advised else best.labels
        self.label(best.design, best.allocation, best.strata.bands, size)

    def until(self, margin, advised):
        while self.margin > margin:
            self.go_on(Goal(margin, None), advised)
        return self.outcome()

    def outcome(self):
        share, result = self.population.share, self.result
        return {
            "covers": result.low <= share <= result.high,
            "error": result.value - share,
            "labels": self.labelled.sum(),
            "rounds": self.rounds,
        }


def repeated(run, repeats, rng):
    """What `run(rng)` gives, so many times. More repeats add to the runs of fewer."""
    seed = rng.integers(2**31)
    return [run(np.random.default_rng([seed, each])) for each in range(repeats)]


def to_margin(population, first, margin, advised, rng):
    """The outcome of rounds of the recommended size, or else of whole sheets."""
    return Labelling(population, first, first.next_round if advised else first.labels, rng).until(
        margin, advised
    )


def five_rounds(population, first, margin, rng):
    """Rounds of the recommended size until the margin is reached, and of 100 labels from then on."""
    work, outcomes = Labelling(population, first, first.next_round, rng, watch=margin), {}
    while True:
        if 2 <= work.rounds <= 5:
            outcomes[f"{work.rounds} rounds"] = work.outcome()
        if work.margin <= margin:
            outcomes.setdefault("stop after a round", work.outcome())
        reached = "stop after a round" in outcomes
        if reached and work.rounds >= 5:
            return outcomes | {"stop at once": work.watched}
        work.go_on(Goal(None, 100) if reached else Goal(margin, None), advised=True)


def coverage(repeats):
    """From the guess 0.95 and 0.02, for a classifier of 0.84 and 0.065."""
    rng, outcomes = np.random.default_rng(0), []
    for (share, margin), output in product(MARGINS.items(), ["verdicts", "blind spot"]):
        population = Population.simulated(0.84, 0.065, share, output)
        first = population.guess(0.95, 0.02, margin)
        outcomes += [
            outcome | {"when": when, "runs": runs}
            for run in repeated(partial(five_rounds, population, first, margin), repeats, rng)
            for when, outcome in run.items()
            for runs in (f"{share:.0%}, ±{100 * margin:g}", f"all with {output}")
        ]
    cells = pd.DataFrame(outcomes).groupby(["runs", "when"])
    tables = {
        "Coverage": cells["covers"].mean().map("{:.1%}".format),
        "Bias in points": cells["error"].agg(lambda x: f"{100 * x.mean():+.2f} ± {100 * x.sem():.2f}"),
    }
    order = sorted(dict.fromkeys(each["runs"] for each in outcomes), key=lambda runs: runs.startswith("all"))
    for title, table in tables.items():
        print_table(
            f"{title}, {repeats} repeats", table.unstack().loc[order].reset_index().to_dict("records")
        )


def wrong_guess(repeats):
    """The classifier has 0.84 and 0.065. The plan that knows this also knows the true share."""
    rng, table = np.random.default_rng(0), []
    for (share, margin), output in product(MARGINS.items(), ["verdicts", "scores"]):
        population = Population.simulated(0.84, 0.065, share, output)
        knowing = population.guess(0.84, 0.065, margin, prevalence=share).labels
        row = {"true share": f"{share:.0%}", "classifier gives": output, "knowing": knowing}
        for name, guess, advised in [
            ("too good", (0.95, 0.02), True),
            ("too poor", (0.65, 0.2), True),
            ("too good, whole sheets", (0.95, 0.02), False),
        ]:
            run = partial(to_margin, population, population.guess(*guess, margin), margin, advised)
            ratios = pd.DataFrame(repeated(run, repeats, rng))["labels"] / knowing
            row[name] = f"{ratios.mean():.2f} ± {ratios.sem():.2f}"
        table.append(row)
    print_table(f"Mean labels to reach the margin, over those of a plan that knew, {repeats} repeats", table)


def _peers(population):
    """For each way of labelling, a function from a number of labels to the limits on a new target."""
    from glide.estimators import ASIMeanEstimator
    from glide.samplers import ActiveSampler
    from ppi_py import ppi_mean_ci

    def target(rng):
        lines = rng.choice(len(population.part), ROWS, p=population.part)
        return population.score[lines], population.label[lines]

    def alone(size, rng):
        return share_interval(rng.binomial(size, population.share), size, 0.95)[1:]

    def random(size, rng):
        rows = rng.multinomial(ROWS, population.part)
        result = ql.estimate(
            population.tally(rows, rng.multivariate_hypergeometric(rows, size)), sampling="random"
        )
        return result.low, result.high

    def ppi(size, rng):
        score, label = target(rng)
        return np.ravel(ppi_mean_ci(label[:size], score[:size], score[size:], alpha=0.05))

    def glide(size, rng):
        score, label = target(rng)
        doubt = np.sqrt(score * (1 - score))
        # A tenth of the labels are spread evenly, since the sampler needs every doubt to be above 0.
        doubt = 0.9 * doubt + 0.1 * (doubt.mean() or 1)
        chance, drawn = ActiveSampler().sample(doubt, size, int(rng.integers(2**31)))
        limits = (
            ASIMeanEstimator()
            .estimate(np.where(drawn == 1, label, np.nan), score, chance)
            .confidence_interval
        )
        return limits.lower_bound, limits.upper_bound

    return {
        "random labels alone": alone,
        "quantlab, random": random,
        "ppi-python": ppi,
        "GLIDE, active": glide,
    }


def _needed(limits, share, margin, repeats, rng):
    """The one size at which the mean margin is the one asked for, and the coverage there."""
    size = 500
    for count in (20, 40, 80):
        size = round(size * (np.mean(np.diff(repeated(partial(limits, size), count, rng))) / 2 / margin) ** 2)
    low, high = np.array(repeated(partial(limits, size), repeats, rng)).T
    return f"{size:,} ({np.mean((low <= share) & (share <= high)):.1%})"


def real(repeats):
    """Each set's target rows are the population. The margin is 3 points, or a third of a rare share."""
    rng, table = np.random.default_rng(0), []
    for data, rows in real_targets():
        population = Population(rows)
        margin = min(0.03, round(population.share / 3, 3))
        first = population.guess(*ORDINARY, margin)
        runs = pd.DataFrame(repeated(partial(to_margin, population, first, margin, True), repeats, rng))
        row = {"set": data, "true share": f"{population.share:.1%}", "margin": f"±{100 * margin:g}"}
        row["quantlab, rounds"] = f"{runs['labels'].mean():,.0f} ({runs['covers'].mean():.1%})"
        with warnings.catch_warnings(action="ignore"):
            peers = _peers(population)
            table.append(
                row | {name: _needed(peers[name], population.share, margin, repeats, rng) for name in peers}
            )
    print_table(f"Labels for a margin, with the coverage in brackets, {repeats} repeats", table)


if __name__ == "__main__":
    run_parts(coverage, wrong_guess, real, repeats=100)
