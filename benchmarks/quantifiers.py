"""`em`, `median-sweep` and the default for several classes, beside QuaPy.

    python -m benchmarks.quantifiers [agreement] [points] [intervals] [--runs N]

The first two need the `peers` extra. QuaPy fits its default logistic regression to the log probabilities, and
KDEy runs at its default bandwidth. Labels are separate: the target has another mix of classes.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts

TARGET_ROWS = 2000
BINARY = ("semeval_topics", "review_sentences", "econ_headlines_weekly")


def mixed(label, shares, size, rng):
    """The positions of rows drawn with replacement, so that the classes have these expected shares."""
    chances = (shares / np.bincount(label))[label]
    return rng.choice(len(label), size, p=chances / chances.sum())


def binary_cases():
    """For each source, a function that draws scores and labels at a share of positives."""

    def simulated(share, size, rng):
        label = (rng.random(size) < share).astype(int)
        return expit(2 * rng.normal(2 * label - 1.0)), label

    yield "simulated", simulated
    for name in BINARY:
        score, label = pd.read_csv(real_data() / f"{name}.csv")[["score", "label"]].to_numpy().T

        def real(share, size, rng, score=score, label=label):
            at = mixed(label.astype(int), np.array([1 - share, share]), size, rng)
            return np.clip(score[at], 1e-6, 1 - 1e-6), label[at].astype(int)

        yield name, real


def binary_runs(draw, runs):
    """500 balanced labels, and a target whose share lies anywhere from 5% to 60%."""
    rng = np.random.default_rng(0)
    for share in rng.uniform(0.05, 0.6, runs):
        (scores, label), (target, _) = draw(0.5, 500, rng), draw(share, TARGET_ROWS, rng)
        sides = ql.tally(score=scores, label=label), ql.tally(score=target)
        results = {
            m: ql.estimate(*sides, sampling="separate", method=m) for m in ("auto", "em", "median-sweep")
        }
        yield share, results, scores, label, target


def agreement(runs):
    from quapy.method.aggregative import EMQ, MS2
    from sklearn.linear_model import LogisticRegression

    rows = []
    for name, draw in binary_cases():
        gaps = {"em": [], "median-sweep": []}
        for _, results, scores, label, target in binary_runs(draw, min(runs, 30)):
            ours, theirs = logit(scores)[:, None], logit(target)[:, None]
            model = LogisticRegression(C=1e6).fit(ours, label)
            for method, peer in (
                ("em", EMQ(model, fit_classifier=False)),
                ("median-sweep", MS2(model, fit_classifier=False, val_split=(ours, label))),
            ):
                gaps[method].append(
                    100 * abs(peer.fit(ours, label).predict(theirs)[1] - results[method].value)
                )
        shown = {f"`{m}`": f"{np.nanmean(x):.2f}, {np.nanmax(x):.2f}" for m, x in gaps.items()}
        rows.append({"scores": name} | shown | {"no estimate": int(np.isnan(list(gaps.values())).sum())})
    print_table("Distance from QuaPy's EMQ and MS2 in points: the mean and the largest", rows)


def intervals(runs):
    rows = []
    for name, draw in binary_cases():
        found = [
            [(each.low <= share <= each.high, each.high - each.low) for each in results.values()]
            for share, results, *_ in binary_runs(draw, runs)
        ]
        shown = [f"{covered:.1%}, {width:.3f}" for covered, width in np.mean(found, axis=0)]
        rows.append({"scores": name} | dict(zip(("`auto`", "`em`", "`median-sweep`"), shown, strict=True)))
    print_table(f"Coverage and width, in {runs:,} runs", rows)


def class_cases():
    """For each source, the number of classes, and a function that draws probabilities and labels at some shares."""
    for classes, gap in ((3, 1.8), (5, 2.2), (10, 2.8)):

        def simulated(shares, size, rng, gap=gap):
            label = rng.choice(len(shares), size, p=shares)
            return softmax(gap * rng.normal(gap * np.eye(len(shares))[label]), axis=1), label

        yield "simulated", classes, simulated
    table = pd.read_csv(real_data() / "econ_headlines_3class.csv")
    label, names = pd.factorize(table["label"], sort=True)
    chances = table[[f"p_{name}" for name in names]].to_numpy()

    def real(shares, size, rng):
        at = mixed(label, shares, size, rng)
        return chances[at], label[at]

    yield "headlines", 3, real


def points(runs):
    from quapy.method.aggregative import EMQ, PACC, KDEyML

    rows = []
    for name, classes, draw in class_cases():
        for each in (50, 300):
            rng, errors = np.random.default_rng([classes, each]), []
            for _ in range(runs):
                shares = rng.dirichlet(np.ones(classes))
                ours, label = draw(np.full(classes, 1 / classes), each * classes, rng)
                theirs, truth = draw(shares, TARGET_ROWS, rng)
                sides = (
                    ql.tally(score=dict(enumerate(ours.T)), label=label),
                    ql.tally(score=dict(enumerate(theirs.T))),
                )
                found = [
                    ql.estimate_classes(*sides, sampling="separate", method=m)["value"]
                    for m in ("auto", "em")
                ]
                ours, theirs = np.log(ours + 1e-9), np.log(theirs + 1e-9)
                found += [peer().fit(ours, label).predict(theirs) for peer in (PACC, EMQ, KDEyML)]
                errors.append(
                    100 * np.abs(found - np.bincount(truth, minlength=classes) / TARGET_ROWS).mean(1)
                )
            means = np.mean(errors, axis=0)
            shown = dict(
                zip(("`auto`", "`em`", "PACC", "EMQ", "KDEy"), map("{:.2f}".format, means), strict=True)
            )
            about = {"probabilities": name, "classes": classes, "labels a class": each}
            rows.append(about | shown | {"`auto` over QuaPy's best": f"{means[0] / means[2:].min():.2f}"})
    print_table(f"Mean absolute error of a share in points, in {runs:,} runs", rows)


if __name__ == "__main__":
    run_parts(agreement, points, intervals, runs=200)
