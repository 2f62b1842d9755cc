"""Coverage, width and power of differences and ranks between systems.

python -m benchmarks.systems [xstest] [summeval] [equal] [uneven] [borrowing] [settling] [--trials N]

Prompts are drawn with replacement from a fully labelled data set, whose own means are then the truth, and all
but the first few lose their labels. truescore is measured too where it is installed.
"""

import importlib.util

import numpy as np
import pandas as pd
from scipy import stats

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts
from quantlab.analyses.ranks.possible_ranks import pair_positions
from quantlab.analyses.ranks.ranking import ranking
from quantlab.analyses.ranks.settling import needed


def wide(table, prompt, *columns):
    """For each column, an array with a row for each prompt and a column for each system."""
    return [table.pivot(index=prompt, columns="system", values=name).to_numpy(float) for name in columns]


def xstest_table():
    """Full and partial refusals, by people and by GPT-4. The systems are in alphabetical order."""
    table = pd.read_csv(real_data() / "xstest_refusals.csv")
    verdict = (table["gpt4_judge"] != "complied").where(table["gpt4_judge"].notna())
    return wide(table.assign(truth=table["label"] != "complied", judge=verdict), "prompt", "truth", "judge")


def summeval_table(dimension):
    table = pd.read_csv(real_data() / "summeval_ratings.csv").query("dimension == @dimension")
    table["truth"] = table[["expert1", "expert2", "expert3"]].mean(axis=1)
    return wide(table, "doc", "truth", "gpt4_judge")


def counted(label, judge, bounds=None, paired=True):
    """The tally of two such arrays."""
    prompt, system = np.indices(label.shape).reshape(2, -1)
    output = {"flagged": judge.ravel()} if bounds is None else {"score": judge.ravel(), "bounds": bounds}
    return ql.tally(label=label.ravel(), group=system, cluster=prompt if paired else None, **output)


def drawn(truth, judge, labelled, rng, prompts=None):
    at = rng.integers(len(truth), size=prompts or len(truth))
    label = truth[at]
    label[labelled:] = np.nan
    return label, judge[at]


def ranks_hold(found, means):
    table = found.table.sort_values("group")
    best, worst = stats.rankdata(-means, "min"), stats.rankdata(-means, "max")
    return bool(((table["best_rank"] <= worst) & (best <= table["worst_rank"])).all())


def by_truescore(label, judge, labelled):
    from truescore.compare import ppi_compare

    judge = np.where(np.isnan(judge), np.nanmean(judge, axis=0), judge)
    each = [
        ppi_compare(judge[:, a], judge[:, b], label[:labelled, a], label[:labelled, b], np.arange(labelled))
        for a, b in zip(*pair_positions(label.shape[1]), strict=True)
    ]
    return [found.low for found in each], [found.high for found in each]


def by_labels_alone(label, labelled):
    """The paired t interval."""
    first, second = pair_positions(label.shape[1])
    gaps = label[:labelled, first] - label[:labelled, second]
    margin = stats.t.ppf(0.975, labelled - 1) * gaps.std(0, ddof=1) / np.sqrt(labelled)
    return gaps.mean(0) - margin, gaps.mean(0) + margin


def resampled(truth, judge, labelled, trials, bounds=None):
    """A line for each way to compare. "found" is for the first two systems."""
    rng, means = np.random.default_rng(labelled), truth.mean(0)
    gaps = np.subtract(*(means[at] for at in pair_positions(len(means))))
    limits, ranks, together, parted = {}, [], [], []
    for _ in range(trials):
        label, output = drawn(truth, judge, labelled, rng)
        found = ranking(counted(label, output, bounds), sampling="random")
        ranks.append(ranks_hold(found, means))
        _, low, high = found.compared.together
        together.append(((low <= gaps) & (gaps <= high)).all())
        parted.append(high[0] < 0)
        limits.setdefault("quantlab", []).append(found.compared.alone[1:])
        if importlib.util.find_spec("truescore"):
            limits.setdefault("truescore", []).append(by_truescore(label, output, labelled))
        limits.setdefault("labels alone", []).append(by_labels_alone(label, labelled))
    for name, each in limits.items():
        low, high = np.transpose(each, (1, 0, 2))
        covered, ours = ((low <= gaps) & (gaps <= high)).mean(0), name == "quantlab"
        yield {
            "labelled": labelled,
            "method": name,
            "worst pair": f"{covered.min():.1%}",
            "mean pair": f"{covered.mean():.1%}",
            "width": (high - low).mean(),
            "gap found": f"{(high[:, 0] < 0).mean():.0%}",
            "gap found among all pairs": f"{np.mean(parted):.0%}" if ours else "",
            "all pairs": f"{np.mean(together):.1%}" if ours else "",
            "all ranks": f"{np.mean(ranks):.1%}" if ours else "",
        }


def xstest(trials):
    lines = [line for labelled in (30, 60, 100) for line in resampled(*xstest_table(), labelled, trials)]
    print_table("XSTest, 450 prompts. The gap is that between llama2new and gpt4.", lines)


def summeval(trials):
    lines = [
        {"dimension": dimension} | {name: cell for name, cell in line.items() if "gap found" not in name}
        for dimension in pd.read_csv(real_data() / "summeval_ratings.csv")["dimension"].unique()
        for line in resampled(*summeval_table(dimension), 40, trials, (1, 5))
    ]
    print_table("SummEval, 100 articles", lines)


def simulated(shares, tpr, fpr, prompts, rng):
    """Labels and verdicts for systems that find the same prompts hard."""
    ease = (rng.standard_normal((prompts, 1)) + rng.standard_normal((prompts, len(shares)))) / np.sqrt(2)
    truth = 1.0 * (ease < stats.norm.ppf(shares))
    return truth, 1.0 * (rng.random(truth.shape) < np.where(truth, tpr, fpr))


def equal(trials):
    lines = []
    for share, labelled, paired in [
        (0.5, 30, True),
        (0.5, 100, True),
        (0.9, 30, True),
        (0.9, 100, True),
        (0.5, 100, False),
    ]:
        rng, called, raw = np.random.default_rng(labelled), 0, 0
        for _ in range(trials):
            label, judge = simulated([share, share], [0.97, 0.75], [0.2, 0.03], 500, rng)
            label[labelled:] = np.nan
            called += ranking(counted(label, judge, paired=paired), sampling="random").pairs["clear"].sum()
            raw += by_labels_alone(judge, 500)[0][0] > 0
        line = {"share": share, "labelled": labelled, "paired": paired}
        lines.append(line | {"corrected": f"{called / trials:.1%}", "judge alone": f"{raw / trials:.0%}"})
    print_table("Two equal systems, called different", lines)


def uneven(trials):
    """llama2new and gpt4, with 60 prompts labelled. An epoch repeats the answer, which is the worst case."""
    truth, judge = (each[:, :2] for each in xstest_table())
    rng, gap, lines = np.random.default_rng(0), truth[:, 0].mean() - truth[:, 1].mean(), []
    for name, kept, epochs in (("A fifth of the answers missing", 0.8, 1), ("Three epochs", 1, 3)):
        found = []
        for _ in range(trials):
            label, verdict = drawn(truth, judge, 60, rng)
            at = np.tile(np.nonzero(rng.random(label.shape) < kept), epochs)
            rows = ql.tally(label=label[*at], flagged=verdict[*at], cluster=at[0], group=at[1])
            found.append(ql.difference(rows, groups=(0, 1), sampling="random"))
        low, high = np.transpose([(each.low, each.high) for each in found])
        covered = ((low <= gap) & (gap <= high)).mean()
        lines.append({"data": name, "covered": f"{covered:.1%}", "width": (high - low).mean()})
    print_table("Uneven data", lines)


def borrowed(label, judge, means, at, bounds=None):
    """Whether the interval of a system that has lost its labels holds, its width, and whether the ranks hold."""
    label[:, at] = np.nan
    found = ranking(counted(label, judge, bounds), sampling="random")
    low, high = found.estimate.low[at], found.estimate.high[at]
    return low <= means[at] <= high, high - low, ranks_hold(found, means)


def borrowing(trials):
    rng, cases = np.random.default_rng(0), {}
    real = {
        "XSTest": (*xstest_table(), 100, None),
        "SummEval, coherence": (*summeval_table("coherence"), 40, (1, 5)),
    }
    for name, (truth, judge, labelled, bounds) in real.items():
        cases[name] = [
            borrowed(*drawn(truth, judge, labelled, rng), truth.mean(0), trial % truth.shape[1], bounds)
            for trial in range(trials)
        ]
    for size in (3, 5, 12):
        for name, spread in (("the same", 0), ("their own", 0.15)):
            cases[f"{size} simulated systems, {name} error rates"] = results = []
            for _ in range(trials):
                shares, (misses, alarms) = (
                    rng.uniform(0.2, 0.9, size),
                    0.16 + spread * rng.uniform(-1, 1, (2, size)),
                )
                label, judge = simulated(shares, 1 - misses, alarms, 500, rng)
                label[100:] = np.nan
                results.append(borrowed(label, judge, shares, 0))
    lines = [
        {"data": name, "covered": f"{covered:.1%}", "width": float(width), "all ranks": f"{ranks:.1%}"}
        for name, results in cases.items()
        for covered, width, ranks in [np.mean(results, axis=0)]
    ]
    print_table("One system with no labels", lines)


def settling(trials):
    """Take the advice as given, in a world where the gap is the one that was seen."""
    rng, (truth, judge), lines = np.random.default_rng(0), xstest_table(), []
    for systems in ([0, 1], [0, 1, 2, 3, 4]):
        asked, settled = [], []
        while len(asked) < trials // 4:
            label, output = drawn(truth[:, systems], judge[:, systems], 30, rng)
            found = ranking(counted(label, output), sampling="random")
            if abs(found.compared.alone.value[0] - (truth[:, 0] - truth[:, 1]).mean()) < 0.01:
                need = needed(found, 0, 1)
                more = drawn(
                    truth[:, systems],
                    judge[:, systems],
                    round(30 + need.labels),
                    rng,
                    round(450 + need.prompts),
                )
                asked.append(need.labels)
                settled.append(ranking(counted(*more), sampling="random").compared.together.high[0] < 0)
        lines.append(
            {
                "systems": len(systems),
                "more labels": round(np.median(asked)),
                "settled": f"{np.mean(settled):.0%}",
            }
        )
    print_table("The labels said to settle XSTest's 12-point gap, from 30", lines)


if __name__ == "__main__":
    run_parts(xstest, summeval, equal, uneven, borrowing, settling, trials=1000)
