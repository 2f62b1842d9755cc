"""Does a floor on precision or recall hold on new rows, and what does it give up? The data is simulated.

python -m benchmarks.floors [designs] [mapie] [--repeats N]

The second part needs MAPIE.
"""

import numpy as np
from scipy.special import expit, ndtr

import quantlab as ql
from benchmarks.common import print_table, run_parts

SHARE, APART, ROWS = 0.2, 2.5, 40_000
"""The true share, how many standard deviations the classes lie apart, and the rows of a target."""
DESIGNS = ("separate", "random", "by-prediction", "by-stratum", "by-probability", "weights", "clusters")
FLOORS = {"precision": 0.8, "recall": 0.8}
CLUSTER_ROWS, CLUSTER_SD, STRATUM_SHIFT = 10, 0.5, 0.5


def scored(size, rng, share=SHARE, shift=0.0):
    label = rng.random(size) < share
    return label * 1.0, expit(APART * (label - 0.5) + shift + rng.normal(size=size))


def truth(threshold, design):
    """Precision and recall on new rows. Under two designs, a fifth of the rows (by weight) score higher."""
    cut = np.log(threshold / (1 - threshold))
    spread = np.hypot(1, CLUSTER_SD) if design == "clusters" else 1
    part = 0.2 * (design in ("by-stratum", "weights"))
    tpr, fpr = (
        (1 - part) * ndtr((mean - cut) / spread) + part * ndtr((mean + STRATUM_SHIFT - cut) / spread)
        for mean in (APART / 2, -APART / 2)
    )
    return {"precision": tpr * SHARE / (tpr * SHARE + fpr * (1 - SHARE)), "recall": tpr}


def labelled(design, labels, rng):
    """A tally, and how it was sampled."""
    if design in ("separate", "random"):
        label, score = scored(labels, rng, 0.5 if design == "separate" else SHARE)
        return ql.tally(score=score, label=label), {"sampling": design}
    if design == "clusters":
        cluster = np.arange(labels) // CLUSTER_ROWS
        label, score = scored(labels, rng, shift=rng.normal(0, CLUSTER_SD, labels)[cluster])
        return ql.tally(score=score, label=label, cluster=cluster), {"sampling": "random"}
    if design == "weights":
        high = rng.random(labels) < 0.5
        label, score = scored(labels, rng, shift=STRATUM_SHIFT * high)
        return ql.tally(score=score, label=label, weight=np.where(high, 1, 4)), {"sampling": "random"}
    high = (rng.random(ROWS) < 0.2) * (design == "by-stratum")
    label, score = scored(ROWS, rng, shift=STRATUM_SHIFT * high)
    part = high if design == "by-stratum" else score > 0.5
    chance = labels / 2 / np.bincount(part)[1 * part]
    roles, options = {"stratum": high} if design == "by-stratum" else {}, {"sampling": design}
    if design == "by-probability":
        chance = (0.1 + score.round(1)) * labels / (0.1 + score.round(1)).sum()
        roles = {"probability": chance}
    if design == "by-prediction":
        options["bands"] = [0.5]
    return ql.tally(score=score, label=np.where(rng.random(ROWS) < chance, label, np.nan), **roles), options


def chosen(rows, options, name):
    """The threshold that presses on the floor: the most recall for a precision, and the reverse."""
    costs = (1e-6, 1) if name == "precision" else (1, 1e-6)
    floor = {f"min_{name}": FLOORS[name]}
    return ql.choose_threshold(
        rows, prevalence=SHARE, n=1000, objective="cost", costs=costs, **floor, **options
    )


def in_words(thresholds, design, name):
    """The share of all runs that break no floor, the share with advice, and the other metric's mean there."""
    advised = thresholds[~np.isnan(thresholds)]
    found, other = truth(advised, design), "recall" if name == "precision" else "precision"
    kept = 1 - (found[name] < FLOORS[name]).sum() / len(thresholds)
    mean = f"{found[other].mean():.3f}" if len(advised) else "none"
    return f"{kept:.1%}, {len(advised) / len(thresholds):.0%}, {mean}"


def designs(repeats):
    table = []
    for design in DESIGNS:
        for labels in (200, 1000, 5000):
            rng = np.random.default_rng(labels)
            studies = (labelled(design, labels, rng) for _ in range(repeats))
            found = np.array([[chosen(*study, name).threshold for name in FLOORS] for study in studies])
            cells = {name: in_words(each, design, name) for name, each in zip(FLOORS, found.T, strict=True)}
            table.append({"design": design, "labels": labels} | cells)
    print_table(f"A floor of 80%: not broken, advice given, and the other metric, in {repeats} runs", table)


def mapie(repeats):
    from mapie.risk_control import BinaryClassificationController

    def theirs(label, score):
        controller = BinaryClassificationController(
            lambda x: np.column_stack([1 - x, x]), "precision", FLOORS["precision"], confidence_level=0.95
        )
        return controller.calibrate(score, label.astype(int)).best_predict_param or np.nan

    cuts = np.arange(1, 1000) / 1000
    possible = truth(cuts, "random")
    most, table = possible["recall"][possible["precision"] >= FLOORS["precision"]].max(), []
    for labels in (200, 500, 1000, 5000):
        rng = np.random.default_rng(labels)
        studies = [scored(labels, rng) for _ in range(repeats)]
        found = {
            "quantlab": [chosen(ql.tally(score=s, label=y), {}, "precision").threshold for y, s in studies],
            "MAPIE": [theirs(*study) for study in studies],
        }
        table.append(
            {"labels": labels} | {k: in_words(np.array(v), "random", "precision") for k, v in found.items()}
        )
    print_table(f"A precision of 80%: not broken, advice given, and recall (at most {most:.3f})", table)


if __name__ == "__main__":
    run_parts(designs, mapie, repeats=400)
