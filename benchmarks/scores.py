"""What the scores buy, and what the mixture check finds.

python -m benchmarks.scores [weights] [few] [random] [banded] [mixture] [tuned] [--repeats N]

`random` compares with PPI++ and needs the `peers` extra.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri, stdtr, stdtrit

import quantlab as ql
from benchmarks.common import print_table, run_parts
from benchmarks.coverage import RATES, geometric_mean, summary
from quantlab.simulation.classifier import Classifier

TARGET_ROWS = 10_000


@dataclass(frozen=True)
class Shaped(Classifier):
    """Scores that are not the simulator's own. `prevalence` serves the calibrated shape."""

    shape: str = "normal"
    prevalence: float = 0.5

    def rates(self, threshold):
        return _shaped_rates(self, np.asarray(threshold).tobytes())


@lru_cache(maxsize=8)
def _shaped_rates(classifier, thresholds):
    cut, rates = logit(np.frombuffer(thresholds)), np.array([[classifier.tpr], [classifier.fpr]])
    centres = ndtri(rates)
    if classifier.shape == "heavy-tailed":
        return stdtr(3, stdtrit(3, rates) - cut)
    if classifier.shape == "miscalibrated":
        cut = (cut - 3) / 2
    if classifier.shape == "calibrated":
        cut = (cut - logit(classifier.prevalence)) / np.ptp(centres) + centres.mean()
    tpr, fpr = ndtr(centres - cut)
    return (0.9 * tpr + 0.1 * fpr if classifier.shape == "blind spot" else tpr), fpr


def sample(classifier, size, p, rng, labelled=True):
    positives = rng.binomial(size, p)
    return classifier.tally(positives, size - positives, rng, labelled=labelled)


def draw(classifier, sampling, labels, p, rng, rows=TARGET_ROWS):
    """`labels` in each class, in all, or in each of the two bands that 0.5 parts."""
    target = sample(classifier, rows, p, rng, labelled=False)
    if sampling == "separate":
        return classifier.tally(labels, labels, rng), target
    if sampling == "random":
        return sample(classifier, labels, p, rng), target
    pool = sample(classifier, 10**8, p, rng)
    count, flagged = np.zeros_like(pool.count), pool.is_flagged(0.5)
    for band in (flagged, ~flagged):
        count[band] = rng.multinomial(labels, pool.count[band] / pool.count[band].sum())
    return pool.with_cells(count=count, score_sum=count * pool.score), target


def limits(validation, target, sampling, threshold=None):
    bands = [0.5] if sampling == "by-prediction" else None
    result = ql.estimate(validation, target, sampling=sampling, threshold=threshold, bands=bands)
    return result.low, result.high


def measured(pairs, p):
    low, high = np.transpose(pairs)
    return np.mean((low <= p) & (p <= high)), np.mean(high - low)


def cell(drawn, sampling, p, rival, repeats):
    """Ours and a rival's, on the same draws."""
    draws = [drawn() for _ in range(repeats)]
    coverage, width = measured([limits(*sides, sampling) for sides in draws], p)
    their_coverage, their_width = measured(rival(draws), p)
    return {
        "coverage": coverage,
        "width": width,
        "their coverage": their_coverage,
        "ratio": width / their_width,
    }


def at_half(sampling, draws):
    """The default interval from the verdicts at 0.5, for all the draws at once."""
    matrices = pd.DataFrame(vars(validation.matrix()) for validation, _ in draws)
    counts = pd.DataFrame(vars(target.counts()) for _, target in draws)
    result = ql.estimate(ql.ConfusionMatrix(**matrices), ql.Counts(**counts), sampling=sampling)
    return np.transpose([result.low, result.high])


def against_half(sampling, labels, shapes, prevalences, repeats):
    rng, table = np.random.default_rng(0), []
    for shape in shapes:
        cells = pd.DataFrame(
            cell(
                partial(draw, Shaped(*rates, shape), sampling, labels, p, rng),
                sampling,
                p,
                partial(at_half, sampling),
                repeats,
            )
            for rates, p in product(RATES, prevalences)
        )
        widths = {"against verdicts": geometric_mean(cells["ratio"]), "widest cell": cells["ratio"].max()}
        table.append({"scores": shape} | summary(cells) | widths)
    print_table(f"Scores against verdicts at 0.5: {sampling}, {labels} labels a class or band", table)


def weights(repeats):
    against_half("separate", 250, ["normal", "heavy-tailed"], [0.01, 0.1, 0.3], repeats)


def few(repeats):
    shapes = ["normal", "heavy-tailed", "miscalibrated", "blind spot"]
    against_half("separate", 30, shapes, [0.01, 0.1, 0.3], repeats)


def banded(repeats):
    against_half("by-prediction", 50, ["normal", "heavy-tailed"], [0.01, 0.1, 0.3], repeats)


def ppi(draws):
    from ppi_py import ppi_mean_ci

    def rows(side, values):
        return np.repeat(values.astype(np.float64), side.count.astype(np.int64))

    return [
        np.ravel(
            ppi_mean_ci(rows(ours, ours.label), rows(ours, ours.score), rows(all_, all_.score), alpha=0.05)
        )
        for ours, all_ in draws
    ]


def random(repeats):
    rng, table = np.random.default_rng(0), []
    for shape, labels in product(("normal", "calibrated", "heavy-tailed"), [30, 100, 500]):
        cells = pd.DataFrame(
            cell(partial(draw, Shaped(*rates, shape, p), "random", labels, p, rng), "random", p, ppi, repeats)
            for rates, p in product(RATES[:3], [0.01, 0.1, 0.5])
        )
        ratios = cells["ratio"][cells["their coverage"] >= 0.935]
        theirs = {
            "PPI++ worst": f"{cells['their coverage'].min():.1%}",
            "cells where PPI++ covers": len(ratios),
            "width there": geometric_mean(ratios) if len(ratios) else "",
            "widest": ratios.max() if len(ratios) else "",
        }
        table.append({"scores": shape, "labels": labels} | summary(cells) | theirs)
    print_table("Random labels against ppi-python's PPI++", table)


def alarm_rate(classifier, labels, p, shift, repeats, rng):
    """How often there is no estimate when the target's negatives score `shift` standard deviations higher."""
    moved = Classifier(classifier.tpr, ndtr(ndtri(classifier.fpr) + shift)) if shift else classifier
    results = (
        ql.estimate(
            classifier.tally(labels, labels, rng),
            sample(moved, TARGET_ROWS, p, rng, False),
            sampling="separate",
        )
        for _ in range(repeats)
    )
    return np.mean([np.isnan(result.value) for result in results])


def mixture(repeats):
    rng, table = np.random.default_rng(0), []
    for labels in (30, 250, 5000):
        cases = product(RATES[:3], [0, 0.1, 0.5])
        alarms = [alarm_rate(Shaped(*rates), labels, p, 0, repeats // 3, rng) for rates, p in cases]
        table.append(
            {"labels a class": labels, "mean": f"{np.mean(alarms):.1%}", "worst": f"{max(alarms):.1%}"}
        )
    print_table(f"Refusals though the rates carry over, 9 cells of {repeats // 3} repeats", table)
    table = [
        {"α, β": rates, "prevalence": p}
        | {
            f"{shift:+} SD": f"{alarm_rate(Classifier(*rates), 250, p, shift, repeats // 10, rng):.0%}"
            for shift in (-0.5, 0.25, 0.5, 1)
        }
        for rates, p in product(RATES[:3], [0.01, 0.1, 0.3])
    ]
    print_table(
        f"Refusals after a shift of the negatives, 250 labels a class, {repeats // 10} repeats", table
    )


def tuned(repeats):
    """A threshold chosen on the labelled rows, then used as the cut with the same rows."""
    rng, table = np.random.default_rng(0), []
    cases = [("separate", 30, 0.3), ("separate", 250, 0.3), ("random", 100, 0.3)]
    for objective in ("mse", "width", "f1", "youden"):
        table.append({"objective": objective})
        for sampling, labels, p in cases:
            pairs = []
            for _ in range(repeats):
                validation, target = draw(Shaped(*RATES[0]), sampling, labels, p, rng)
                point = ql.choose_threshold(
                    validation, prevalence=p, n=TARGET_ROWS, objective=objective, sampling=sampling
                )
                pairs.append(limits(validation, target, sampling, point.threshold))
            table[-1][f"{sampling}, {labels}"] = f"{measured(pairs, p)[0]:.1%}"
    print_table(f"Coverage at a tuned threshold, {repeats} repeats", table)


if __name__ == "__main__":
    run_parts(weights, few, random, banded, mixture, tuned, repeats=1500)
