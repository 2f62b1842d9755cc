"""`monitor`, its tests and its schedule. All streams are simulated, except the front pages."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import quantlab as ql
from benchmarks.over_time import alarms_of, counted, stream
from quantlab.engine.sequential import Share, evidence, level_spent

WEEKS = np.arange(40)
STEADY = np.full(40, 0.1)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def watch(shares, seed=0, **options):
    return ql.monitor(counted(stream(shares, np.random.default_rng(seed), **options)), sampling="random")


@pytest.mark.parametrize("hits", [(30, 12), (0, 3), (1, 0)])
def test_the_evidence_for_two_shares_is_the_g_test(hits):
    sizes, one = (400, 50), np.ones(1)
    table = [[x, n - x] for x, n in zip(hits, sizes, strict=True)]
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    before, after = (Share(x * one, n * one) for x, n in zip(hits, sizes, strict=True))
    assert evidence(after.value() - before.value(), [(-one, before), (one, after)]) ** 2 == pytest.approx(
        expected, rel=1e-3
    )


def test_the_looks_spend_no_more_than_the_level():
    assert 0.049 < level_spent(np.arange(1, 10**6), 0.95).sum() < 0.05


@pytest.mark.parametrize(("share", "labels"), [(0.01, 10), (0.3, 60)])
def test_stable_streams_seldom_raise_an_alarm(share, labels):
    rng = np.random.default_rng(0)
    alarms = [alarms_of(stream(np.full(52, share), rng, labels=labels)) for _ in range(60)]
    assert sum(each.changed[-1] + each.drifted[-1] for each in alarms) <= 3


def test_a_rise_and_a_falling_recall_are_told_apart():
    risen = watch(np.where(WEEKS < 20, 0.1, 0.2), labels=60)
    assert not risen["changed"][:20].any() and risen["changed"][30:].all() and not risen["drifted"].any()
    blunted = watch(STEADY, tpr=np.where(WEEKS < 20, 0.85, 0.4), labels=100)
    assert (
        blunted["drifted"].iloc[-1]
        and not blunted["changed"].any()
        and blunted.attrs["status"] == "no change"
    )
    assert blunted["so_far_low"].max() < 0.1 < blunted["so_far_high"].min()


def test_the_labels_that_it_asks_for_would_tell():
    shares, labels = np.where(WEEKS < 20, 0.1, 0.15), np.where(WEEKS < 20, 200, 0)
    table = watch(shares, labels=labels, rows=5000)
    assert table.attrs["status"] == "cannot tell" and table["value"].notna().all()
    more = np.where(WEEKS < 20, 200, int(table["labels_needed"].iloc[-1] / 20))
    rng = np.random.default_rng(1)
    found = np.mean([alarms_of(stream(shares, rng, labels=more, rows=5000)).changed[-1] for _ in range(40)])
    assert 0.5 < found < 1


def scored_rows(seed=0, days=21):
    rng = np.random.default_rng(seed)
    day = np.repeat(np.arange(days), 300)
    truth = rng.random(len(day)) < np.where(day < 10, 0.1, 0.45)
    drawn = (rng.random(len(day)) < 0.15) & (day % 5 != 4)
    dates = (pd.Timestamp("2025-03-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    score = 1 / (1 + np.exp(1.2 - 2.4 * truth - rng.normal(size=len(day))))
    rows = pd.DataFrame({"item": range(len(day)), "date": dates, "score": score.round(3), "truth": 1 * truth})
    return rows.assign(label=rows["truth"].where(drawn), w=rng.lognormal(0, 0.3, len(day)))


@pytest.mark.parametrize("roles", [{}, {"weight": "w"}, {"judges": ["w"]}], ids=str)
def test_a_new_period_never_alters_an_old_row(roles):
    rows = scored_rows()

    def up_to(day):
        part = rows[rows["date"] <= f"2025-03-{day:02d}"]
        return ql.monitor(
            ql.tally(part, score="score", label="label", group="date", **roles), sampling="random"
        )

    whole = up_to(21)
    assert whole["changed"].iloc[-1]
    for day in (1, 3, 5, 11, 15):
        pd.testing.assert_frame_equal(up_to(day), whole[:day], rtol=1e-6)


def test_one_matrix_cannot_tell_a_small_move_from_drift():
    matrix = ql.ConfusionMatrix(tp=850, fn=150, fp=50, tn=950)
    rows = counted(stream(np.where(WEEKS < 20, 0.1, 0.13), np.random.default_rng(0), labels=0))
    statuses = [
        ql.monitor(matrix, rows, sampling="separate", drift=each).attrs["status"] for each in (None, 0)
    ]
    assert statuses == ["cannot tell", "change"]


def test_the_rise_after_september_2001_is_found_and_nothing_before(real_data):
    rows = pd.read_csv(real_data / "nyt_front_page.csv")
    rows = rows.assign(label=rows["label"].where(rows.index % 3 == 0), month=rows["date"].str[:7])
    table = ql.monitor(ql.tally(rows, score="score_frozen", label="label", group="month"), sampling="random")
    assert table["group"][table["changed"]].iloc[0] > "2001-09"


def test_a_day_added_twice_is_noticed():
    rows = ql.tally(scored_rows(), score="score", label="label", group="date")
    day = ql.tally(scored_rows(days=21)[:300], score="score", group="date")
    with pytest.raises(ql.InputError, match="same rows for '2025-03-01'"):
        rows + day


def test_a_folder_of_tallies_and_sheets_runs_from_a_schedule(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "days").mkdir()
    rows, statuses, labelled = scored_rows(days=16), [], []
    for at, (date, day) in enumerate(rows.groupby("date")):
        target = day[["item", "date", "score"]].reset_index(drop=True)
        if at != 3:  # A day's sheet can stand in for its tally.
            ql.write_tally(ql.read_predictions(target, group="date"), folder / f"{date}.json")
        if at != 5:
            sheet = ql.draw_sheet(target, 50, group="date")
            sheet.assign(label=rows["truth"][sheet["item"]].to_numpy()).to_csv(
                folder / f"{date}.csv", index=False
            )
            labelled += sheet["item"].tolist()
        statuses += [cli("monitor", "days")[0]] if at in (0, 9, 15) else []
    assert statuses == [0, 0, 1]
    rows["label"] = rows["truth"].where(rows["item"].isin(labelled))
    expected = ql.trend(ql.tally(rows, score="score", label="label", group="date"), sampling="random")
    printed = json.loads(cli("trend", "days", "--json", "--report", "trend.html")[1])
    assert printed["value"] == pytest.approx(expected.value, abs=0.005) and len(printed["curve"]) == 16
    (folder / "again.json").write_text((folder / "2025-03-01.json").read_text() + " ")
    status, _, error = cli("monitor", "days")
    assert status == 2 and "same rows for '2025-03-01'" in error


def test_what_a_blank_means_is_said_of_one_sheet_of_a_day():
    """Only the first round of the first day has its negatives left blank. The second has one row skipped."""
    files, marked = [], 0
    for day in ("2026-03-01", "2026-03-02"):
        target = pd.DataFrame(
            {"item": range(400), "date": day, "score": np.linspace(0, 1, 400) ** (1 + len(files))}
        )
        first = ql.draw_sheet(target, 60, group="date").assign(label=lambda sheet: 1 * (sheet["item"] > 250))
        second = ql.draw_sheet(target, 30, group="date", earlier=[first])
        second["label"] = (1.0 * (second["item"] > 250)).mask(np.arange(30) == 3)
        marked += (first["item"] > 250).sum() + second["label"].sum()
        said = {} if files else {"blank": "no", "down_to": 60}
        written = first if files else first.assign(label=first["label"].where(first["label"] == 1))
        files += [ql.File(written, answers=said), ql.File(second)]
    labelled = ql.load(files).validation
    assert (labelled.labels, labelled.unsure) == (178, 2)
    assert labelled.true_share == pytest.approx(marked / 178)
