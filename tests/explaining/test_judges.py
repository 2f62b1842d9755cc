"""Several judges, and battles. All rows are simulated."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import quantlab as ql
from benchmarks.judges import true_ratings

JUDGES = ["first", "second", "third"]


def panel(seed=0, labels=200, size=2000):
    rng = np.random.default_rng(seed)
    truth = rng.random(size) < 0.3
    rows = pd.DataFrame({name: 1.0 * (truth ^ (rng.random(size) < 0.2)) for name in JUDGES})
    return rows.assign(label=pd.Series(1.0 * truth).where(rows.index < labels), noise=rng.random(size))


def share(rows, judges):
    return ql.estimate(ql.tally(rows, judges=judges, label="label"), sampling="random")


def test_together_they_cover_and_beat_each_alone():
    together, alone = ([share(panel(seed), judges) for seed in range(150)] for judges in (JUDGES, JUDGES[:1]))
    assert np.mean([each.low <= 0.3 <= each.high for each in together]) > 0.92
    assert sum(each.high - each.low for each in together) < 0.85 * sum(each.high - each.low for each in alone)


def test_a_copy_noise_or_gaps_do_no_harm():
    rows = panel()
    rows = rows.assign(copy=rows["first"], gappy=rows["second"].where(rows.index % 3 == 0))
    clean, cluttered = share(rows, JUDGES), share(rows, [*JUDGES, "copy", "gappy", "noise"])
    assert cluttered.value == pytest.approx(clean.value, abs=0.01)
    assert cluttered.high - cluttered.low < 1.05 * (clean.high - clean.low)


def test_every_way_in_gives_the_same_answer(tmp_path):
    rows = panel()
    rows["third"] = rows["third"].where(rows.index % 50 > 0)
    expected = share(rows, JUDGES)
    named = rows.drop(columns="noise").replace({0.0: "complied", 1.0: "refused"})
    named["label"] = named["label"].mask(
        (named["label"] == "refused") & (named.index % 2 == 0), "partly refused"
    )
    both = ["refused", "partly refused"]
    from_file = ql.read_predictions(named.to_csv(index=False), judges=JUDGES, positive=both)
    ql.write_tally(from_file, tmp_path / "counts.json")
    for counted in (
        ql.tally(duckdb.from_df(rows), judges=JUDGES, label="label"),
        ql.tally(named, judges=JUDGES, label="label", positive=both),
        from_file,
        ql.read_predictions(tmp_path / "counts.json"),
    ):
        found = ql.estimate(counted, sampling="random")
        assert (found.value, found.high) == pytest.approx((expected.value, expected.high))


def test_a_further_judge_in_a_file_is_named():
    text = panel()[["label", "first", "second"]].replace({0.0: "ham", 1.0: "spam"}).to_csv(index=False)
    assert "further judge: 'second'" in " ".join(
        ql.read_predictions(text, flagged="first", positive="spam").notes
    )


def test_compare_judges_and_its_command(cli, tmp_path):
    rows = panel()
    table = ql.compare_judges(rows, judges=[*JUDGES, "noise"], label="label", sampling="random").set_index(
        "judge"
    )
    assert table["raw"]["first"] == pytest.approx(rows["first"].mean())
    assert (
        table["labels_saved"]["noise"] < 20 < table["labels_saved"]["first"] < table["labels_saved"].iloc[-1]
    )
    assert ql.plot(table.reset_index()).data
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    printed = json.loads(
        cli("judges", path, "--judges", *JUDGES, "noise", "--sampling", "random", "--json")[1]
    )
    assert [row["value"] for row in printed] == pytest.approx(table["value"].tolist())


def test_judges_need_labels_from_the_target():
    with pytest.raises(ql.InputError, match="Use one of the judges"):
        ql.estimate(ql.tally(panel(), judges=JUDGES, label="label"), sampling="separate")


STRENGTHS = pd.Series([0.9, 0.3, -0.3, -0.9], ["ant", "bee", "cat", "dog"])


def battles(votes=400, seed=0, size=4000):
    """The judge leans toward the first position, and toward the weakest system."""
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=size)
    a, b = STRENGTHS.index[first], STRENGTHS.index[(first + rng.integers(1, 4, size)) % 4]
    chance = expit(STRENGTHS[a].to_numpy() - STRENGTHS[b].to_numpy())
    human = (1.0 * (rng.random(size) < chance) + (rng.random(size) < chance)) / 2
    judge = np.select([rng.random(size) < 0.2, (a == "dog") & (rng.random(size) < 0.6)], [1.0, 1.0], human)
    return pd.DataFrame(
        {"model_a": a, "model_b": b, "human": np.where(np.arange(size) < votes, human, np.nan), "gpt": judge}
    )


def ranked(rows):
    text = rows.replace({1.0: "model_a", 0.0: "model_b", 0.5: "tie"}).to_csv(index=False)
    return ql.rank(ql.read_systems(text), sampling="random")


def test_with_every_vote_the_ratings_are_statsmodels():
    rows = battles(4000)
    assert ranked(rows).set_index("group")["value"].to_dict() == pytest.approx(true_ratings(rows).to_dict())


def test_ratings_cover_where_the_judges_do_not():
    truth = 1000 + 400 / np.log(10) * STRENGTHS
    options = {"score": "gpt", "label": "human", "group": ["model_a", "model_b"], "bounds": (0, 1)}
    tables = [ql.rank(ql.tally(battles(seed=seed), **options), sampling="random") for seed in range(40)]
    tables = [each.set_index("group").loc[truth.index] for each in tables]
    assert np.mean([truth.between(each["low"], each["high"]) for each in tables]) > 0.91
    assert np.mean([each["raw"]["dog"] for each in tables]) > truth["dog"] + 50


def test_votes_may_name_the_winner_and_the_lean_is_reported(cli, tmp_path):
    rows = battles()
    table = ranked(rows)
    assert f"first position {100 * rows['gpt'].mean():.1f}%" in table.attrs["first_position"]
    winner = np.select([rows["gpt"] == 1, rows["gpt"] == 0], [rows["model_a"], rows["model_b"]], "Tie")
    rows.assign(gpt=winner).to_csv(path := tmp_path / "battles.csv", index=False)
    printed = json.loads(cli("rank", path, "--sampling", "random", "--group", "model_a", "--json")[1])
    assert [row["value"] for row in printed] == pytest.approx(table["value"].tolist())
    assert "lean toward the first position" in cli("rank", path, "--sampling", "random")[1]
    assert cli("rank", path, "--sampling", "random", "--pairs")[0] == 0


def test_a_system_without_votes_or_links_is_named():
    rows = battles()
    with pytest.raises(ql.InputError, match="fewer than 5 battles of 'dog'"):
        ranked(rows.assign(human=rows["human"].mask((rows[["model_a", "model_b"]] == "dog").any(axis=1))))
    with pytest.raises(ql.InputError, match="No battles link 'cat', 'dog'"):
        ranked(rows[rows["model_a"].isin(["ant", "bee"]) == rows["model_b"].isin(["ant", "bee"])])
