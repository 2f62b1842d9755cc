"""Coverage and width under weights, clusters, strata and unequal chances, on simulated surveys.

    python -m benchmarks.designs [weights] [clusters] [strata] [chances] [combined] [rows] [separate] [--repeats N]

Each repeat draws two surveys. The first gives a share, and both give a difference. They are paired where they
have clusters, and independent otherwise. Wald's interval is the value ± 1.96 standard errors. Under `separate` the
surveys go one by one, so those cells get a fifth of the repeats.
"""

import argparse
from dataclasses import fields, replace
from itertools import product

import numpy as np
from scipy.special import expit, logit

import quantlab as ql
from benchmarks.common import print_table
from benchmarks.surveys import Survey
from quantlab.gathering import gather
from quantlab.methods.registry import fit_study

BATCH = 100
SHARES = (0.07, 0.4)

CELLS = {
    "weights": [
        Survey(share=share, spread=spread, labels=labels, scores=labels == 1000)
        for share, spread, labels in product(SHARES, (0.3, 1, 2), (60, 200, 1000))
    ],
    "clusters": [
        Survey(share=share, **shape)
        for share in SHARES
        for shape in (
            *({"clusters": k, "rows": 30 * k, "labels": min(10 * k, 300)} for k in (8, 12, 15, 36, 200)),
            *({"clusters": 100, "rows": 2000, "whole": k} for k in (8, 12, 15, 40)),
            *({"clusters": k, "rows": 30 * k, "whole": k} for k in (8, 15, 50)),
        )
    ],
    "strata": [
        Survey(share=share, sampling="by-stratum", strata=True, labels=labels, scores=labels == 200)
        for share, labels in product(SHARES, (40, 200, 500))
    ],
    "chances": [
        Survey(share=share, sampling="by-probability", spread=spread, labels=labels, scores=True)
        for share, spread, labels in product(SHARES, (0, 1, 2), (100, 400))
    ],
    "combined": [
        Survey(share=share, **shape)
        for share in SHARES
        for shape in (
            {"spread": 1, "clusters": 10, "rows": 600},
            {"spread": 1, "clusters": 30, "scores": True},
            {"spread": 2, "clusters": 100, "whole": 20},
            {"spread": 1, "sampling": "by-prediction"},
            {"clusters": 20, "sampling": "by-prediction"},
            {"spread": 1, "sampling": "by-stratum", "strata": True},
            {"spread": 1, "sampling": "by-stratum", "strata": True, "clusters": 60},
            {"spread": 1, "sampling": "by-stratum", "strata": True, "clusters": 150, "whole": 24},
            {"spread": 1, "sampling": "by-probability", "strata": True, "clusters": 60, "labels": 300},
        )
    ],
    "rows": [
        Survey(share=share, scope="rows", rows=600, **shape)
        for share in SHARES
        for shape in (
            {"labels": 60},
            {"labels": 450},
            {"spread": 1},
            {"clusters": 30, "whole": 15},
            {"sampling": "by-stratum", "strata": True, "labels": 100},
            {"sampling": "by-probability", "spread": 2, "scores": True},
        )
    ],
    "separate": [
        Survey(share=share, sampling="separate", **shape)
        for share in SHARES
        for shape in (
            {"clusters": 36, "rows": 1440, "labels": 1000},
            {"clusters": 10, "rows": 400, "labels": 1000},
            {"spread": 1, "rows": 1000, "labels": 1000},
            {"spread": 2, "rows": 1000, "labels": 1000},
            {"spread": 1, "clusters": 15, "rows": 600},
        )
    ],
}


def lower(survey):
    """The second of the two that are compared."""
    return replace(survey, share=float(expit(logit(survey.share) - 0.5)))


def draw_pair(survey, rng):
    first = survey.draw(rng)
    return first, lower(survey).draw(rng, like=first if survey.clusters else None)


def truth_of(survey, rows):
    return np.average(rows["truth"], weights=rows["weight"]) if survey.scope == "rows" else survey.share


def options(survey):
    bands = [0.5] if survey.scores and survey.sampling == "by-prediction" else None
    return {"sampling": survey.sampling, "scope": survey.scope, "bands": bands}


def together(survey, pairs):
    """Shares and differences for many pairs at once, as the groups of one study.

    Each group is worked out from its own rows, so this gives what one call for each would, many times faster.
    """
    sides = [side for pair in pairs for side in pair]
    rows = {role: np.concatenate([side[role] for side in sides]) for role in survey.roles}
    group = np.repeat(np.arange(len(sides)), survey.rows)
    if survey.clusters:
        rows["cluster"] += group // 2 * survey.clusters
    study = gather(ql.tally(group=group, **rows), by_group=True, **options(survey))
    joint, first = fit_study("direct", study, None).joint, np.arange(0, 2 * len(pairs), 2)
    share, gap = joint.limits, joint.contrasts(first, first + 1).limits
    return np.array([*share.interval, share.standard_error])[:, first], [*gap.interval, gap.standard_error]


def one_by_one(survey, pairs, rng):
    """Under `separate`. The labels are independent rows, each from a cluster of its own."""
    roles = [role for role in survey.roles if role != "label"]
    source, found = replace(survey, rows=survey.labels, clusters=survey.clusters and survey.labels), []
    for pair in pairs:
        labelled = replace(source, sampling="random").draw(rng)
        validation = ql.tally(flagged=labelled["flagged"], label=labelled["truth"])
        first, second = (ql.tally(**{role: rows[role] for role in roles}) for rows in pair)
        results = (
            ql.estimate(validation, first, sampling="separate"),
            ql.difference(validation, first, second, sampling="separate"),
        )
        found.append([[each.value, each.low, each.high, each.standard_error] for each in results])
    return np.transpose(found, (1, 2, 0))


def measure(survey, repeats, seed=0):
    """For the share and for the difference: our coverage, Wald's, and our mean width over Wald's."""
    rng, answers, truths = np.random.default_rng(seed), [], []
    for _ in range(max(repeats // BATCH, 1)):
        pairs = [draw_pair(survey, rng) for _ in range(BATCH)]
        answers.append(
            one_by_one(survey, pairs, rng) if survey.sampling == "separate" else together(survey, pairs)
        )
        truths += [(truth_of(survey, first), truth_of(lower(survey), second)) for first, second in pairs]
    first, second = np.transpose(truths)
    found = {}
    for name, truth, (value, low, high, error) in zip(
        ("share", "difference"), (first, first - second), np.concatenate(answers, axis=-1), strict=True
    ):
        found[name] = (
            np.mean((low <= truth) & (truth <= high)),
            np.mean(np.abs(value - truth) <= 1.96 * error),
            np.mean(high - low) / np.nanmean(2 * 1.96 * error),
        )
    return found


def described(survey):
    changed = (field.name for field in fields(survey) if getattr(survey, field.name) != field.default)
    return ", ".join(f"{name} {getattr(survey, name)}" for name in changed)


def shown(cell):
    row = {}
    for name, (ours, wald, width) in cell.items():
        row |= {name: f"{ours:.1%}", f"{name}, Wald": f"{wald:.1%}", f"{name}, width": f"{width:.2f}"}
    return row


def summary(cells):
    """The width is over Wald's, where that covers 94% or more."""
    ours, wald, width = np.array([list(cell.values()) for cell in cells]).T
    row = {
        f"a {name}: mean, worst": f"{x.mean():.1%}, {x.min():.1%}"
        for name, x in zip(cells[0], ours, strict=True)
    }
    return row | {
        "Wald's worst": f"{wald.min():.1%}",
        "median width": f"{np.median(width[wald >= 0.94]):.2f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(CELLS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    summaries = []
    for part in args.parts or CELLS:
        repeats = args.repeats // 5 if part == "separate" else args.repeats
        cells = [measure(survey, repeats, (args.seed, at)) for at, survey in enumerate(CELLS[part])]
        rows = [
            {"survey": described(survey)} | shown(cell)
            for survey, cell in zip(CELLS[part], cells, strict=True)
        ]
        print_table(f"{part}: {repeats:,} repeats a cell", rows)
        summaries.append({"surveys with": part, "cells": len(cells)} | summary(cells))
    print_table("Summary", summaries)


if __name__ == "__main__":
    main()
