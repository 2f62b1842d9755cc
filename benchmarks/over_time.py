"""A share over time: the trend's coverage, the curve's error, and the monitor's false alarms and delay.

    python -m benchmarks.over_time [trends] [noise] [false_alarms] [delay] [real] [speed] [--repeats N]

All streams are simulated, except in `real`. The peers are left out unless the `peers` extra is installed.
"""

import importlib.util

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks.common import best_time, print_table, real_data, run_parts
from quantlab.analyses.time.alarms import Alarms
from quantlab.analyses.time.series import series_of
from quantlab.engine import sequential

HAS_PEERS = all(map(importlib.util.find_spec, ("glide", "truescore")))
SHAPES = {
    "steady": lambda time: 0.15 + 0 * time,
    "rising": lambda time: 0.1 + 0.2 * time,
    "stepped": lambda time: np.where(time < 0.6, 0.1, 0.25),
    "seasonal": lambda time: 0.18 + 0.08 * np.sin(4 * np.pi * time),
}


def stream(shares, rng, tpr=0.85, fpr=0.05, rows=1000, labels=25, frequency="W"):
    """A line for each period, verdict and label, with its count. Every argument may have an entry for each period."""
    cells = np.stack(
        np.broadcast_arrays((1 - shares) * (1 - fpr), shares * (1 - tpr), (1 - shares) * fpr, shares * tpr),
        -1,
    )
    labels = np.broadcast_to(labels, shares.shape)
    seen, unseen = rng.multinomial(labels, cells), rng.multinomial(rows - labels, cells)
    count = np.column_stack([seen, unseen[:, :2].sum(1), unseen[:, 2:].sum(1)])
    dates = pd.date_range("2015-01-01", periods=len(shares), freq=frequency).strftime("%Y-%m-%d")
    lines = {"flagged": [0, 0, 1, 1, 0, 1], "label": [0, 1, 0, 1, np.nan, np.nan]}
    return pd.DataFrame({name: np.tile(each, len(shares)) for name, each in lines.items()}).assign(
        date=np.repeat(dates, 6), count=count.ravel()
    )


def counted(lines):
    return ql.tally(lines, flagged="flagged", label="label", group="date", count="count")


def line_change(shares):
    return np.polyfit(np.linspace(0, 1, len(shares)), shares, 1)[0]


def trends(repeats):
    time, table = np.linspace(0, 1, 24), []
    drifting = {"tpr": 0.9 - 0.4 * time, "fpr": 0.03 + 0.04 * time}
    cases = {
        f"{name}{said}": (shape(time), rates)
        for name, shape in SHAPES.items()
        for said, rates in (("", {}), (", drifting", drifting))
    }
    cases["rising, 3 labels a period"] = SHAPES["rising"](time), {"labels": 3}
    cases["rising, labels in the first half"] = (
        SHAPES["rising"](time),
        {"labels": 50 * (time < 0.5), "tpr": 0.9 - 0.2 * time},
    )
    cases["rare and doubling, recall halving"] = (
        0.026 * (1 + time),
        {"tpr": 0.9 - 0.45 * time, "fpr": 0.005, "labels": 60},
    )
    for name, (shares, options) in cases.items():
        rng, found = np.random.default_rng(0), []
        for run in range(repeats // 2):
            rows = counted(stream(shares, rng, **options))
            result, row = ql.trend(rows, sampling="random"), {}
            row = {
                "covered": result.low <= line_change(shares) <= result.high,
                "width": result.high - result.low,
            }
            row["band covers"] = pd.Series(shares).between(result.curve["low"], result.curve["high"]).mean()
            row["curve RMSE"] = np.mean((result.curve["value"] - shares) ** 2)
            if run < repeats // 8:
                own, default = (
                    ql.estimate_groups(rows, sampling="random", method=each) for each in ("direct", "auto")
                )
                row["own labels' RMSE"] = np.nanmean((own["value"] - shares) ** 2)
                row["default series rises"] = line_change(default["value"])
                row["its intervals cover"] = pd.Series(shares).between(default["low"], default["high"]).mean()
            found.append(row)
        means = pd.DataFrame(found).mean()
        means[["curve RMSE", "own labels' RMSE"]] **= 0.5
        table.append({"24 periods": name, "true rise": round(line_change(shares), 4), **means})
    print_table(f"Trends, with 25 labels a period unless stated, in {repeats // 2:,} runs", table)


def noise(repeats):
    """On normal noise the likelihood ratio is a z score, and no discreteness helps."""
    rng, table = np.random.default_rng(0), []
    look, split = sequential.splits(3650)
    critical, first = sequential.critical_value(look, 0.95), []
    for _ in range(4 * repeats):
        sums = np.append(0, rng.normal(size=3650).cumsum())
        gap = (sums[look] - sums[split]) / (look - split) - sums[split] / split
        first.append(look[abs(gap) > critical * np.sqrt(1 / split + 1 / (look - split))].min(initial=9999))
    table = [
        {"looks": looks, "false alarms": f"{np.mean(np.array(first) <= looks):.1%}"}
        for looks in (52, 365, 3650)
    ]
    print_table("The boundary on normal noise", table)


def alarms_of(lines):
    return Alarms(series_of(counted(lines), None, sampling="random"), 0.3)


def false_alarms(repeats):
    table = []
    for looks in (52, 365):
        for share, labels in ((0.01, 10), (0.01, 100), (0.1, 10), (0.1, 60), (0.5, 10), (0.5, 100)):
            rng, shares, found = np.random.default_rng(labels), np.full(looks, share), []
            falling = np.where(np.arange(looks) < looks / 2, 0.85, 0.5)
            for run in range(repeats // 2):
                lines = stream(shares, rng, labels=labels)
                alarms = alarms_of(lines)
                running = alarms.so_far()
                row = {"changed": alarms.changed[-1], "drifted": alarms.drifted[-1]}
                row["running mean misses"] = ((share < running.low) | (running.high < share)).any()
                if run < repeats // 4:
                    row["changed, as only recall falls"] = alarms_of(
                        stream(shares, rng, tpr=falling, labels=labels)
                    ).changed[-1]
                if run < repeats // 10:
                    own = ql.monitor(counted(lines), sampling="random")
                    row["any period misses"] = ((share < own["low"]) | (own["high"] < share)).any()
                found.append(row)
            shown = pd.DataFrame(found).astype(float).mean().map("{:.1%}".format)
            table.append({"looks": looks, "share": share, "labels a period": labels, **shown})
    print_table(f"Stable streams with any alarm or miss, of {repeats // 2:,}", table)


def first_alarms(lines, share, baseline):
    """The period of each tool's first alarm. A peer needs the usual share: the true one, or the first periods'."""
    changed = alarms_of(lines).changed
    found = {"quantlab": changed.argmax() if changed.any() else np.inf}
    if not HAS_PEERS:
        return found
    from glide.monitors import AsymptoticPPRM
    from truescore.sequential import first_exclusion

    rows = lines.loc[lines.index.repeat(lines["count"])]
    rows = (
        rows.assign(period=rows.index // 6)
        .sample(frac=1, random_state=0)
        .sort_values("period", kind="stable")
    )
    labelled = rows.dropna()
    for known, usual in (
        ("true", share),
        ("measured", labelled["label"][labelled["period"] < baseline].mean()),
    ):
        arrays = rows["label"].to_numpy(), rows["flagged"].to_numpy(float), rows["period"].to_numpy()
        at = (
            AsymptoticPPRM()
            .detect(*arrays, higher_is_better=False, threshold=usual, confidence_level=0.95)
            .first_alarm_index
        )
        found[f"GLIDE, {known} baseline"] = np.inf if at is None else at
        at = first_exclusion(labelled["label"].to_numpy(), usual)
        found[f"truescore, {known} baseline"] = np.inf if at is None else labelled["period"].iloc[at - 1]
    return found


def delay(repeats):
    rng, weeks, table = np.random.default_rng(0), np.arange(52), {}
    for start in (None, 8, 26):
        shares = np.where(weeks < (start or 52), 0.1, 0.16)
        runs = pd.DataFrame(
            [first_alarms(stream(shares, rng, labels=60), 0.1, 8) for _ in range(repeats // 5)]
        )
        if start is None:
            table["false alarms"] = np.isfinite(runs).mean().map("{:.1%}".format)
        else:
            table[f"median delay, rise in week {start}"] = (runs.where(runs >= start) - start + 1).median()
    rows = pd.DataFrame(table).reset_index(names="tool").to_dict("records")
    print_table("A rise from 10% to 16%, with 60 labels a week for a year", rows)


def real(repeats):
    rows, table = pd.read_csv(real_data() / "nyt_front_page.csv", parse_dates=["date"]), []
    rows["month"] = rows["date"].dt.to_period("M")
    truth = line_change(rows.groupby("month")["label"].mean())
    for seed in range(repeats // 20):
        kept = rows.assign(label=rows["label"].where(np.random.default_rng(seed).random(len(rows)) < 1 / 3))
        months = ql.tally(kept, score="score_frozen", label="label", group="month")
        watched, result = ql.monitor(months, sampling="random"), ql.trend(months, sampling="random")
        before = watched["group"] < pd.Period("2001-09")
        row = {
            "alarm before September 2001": watched["changed"][before].any(),
            "alarm after": watched["changed"].any(),
        }
        row |= {
            "trend covers": result.low <= truth <= result.high,
            "the step is clear": result.around("2001-09").low > 0,
        }
        table.append(row)
    print_table(
        "New York Times front pages, a third labelled",
        [pd.DataFrame(table).mean().map("{:.0%}".format).to_dict()],
    )


def speed(repeats):
    rows = counted(stream(np.full(3652, 0.1), np.random.default_rng(0), labels=10, frequency="D"))
    seconds = {
        each.__name__: best_time(lambda each=each: each(rows, sampling="random"), 2)
        for each in (ql.trend, ql.monitor)
    }
    print_table("Seconds for ten years of days, from their tally", [seconds])


if __name__ == "__main__":
    run_parts(trends, noise, false_alarms, delay, real, speed, repeats=1000)
