"""Rollups after a keyword search: labels of entities, sectors, and topics that borrow."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks import entities as simulated
from quantlab.cli import main
from quantlab.simulation.companies import Scenario


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(0)
    table, companies = simulated.in_sectors(rng)
    return simulated.searched(table, 0.5, rng), companies


def counted(found, group="group"):
    return ql.tally(found, score="score", group=group)


def test_entity_labels_cover_what_the_search_missed(world):
    found, companies = world
    truth = companies.set_index("group")["label"]
    results = [
        ql.rollup(
            counted(found),
            sampling="random",
            entity_labels=truth.sample(300, random_state=seed),
            universe=truth.index,
        )
        for seed in range(30)
    ]
    assert sum(each.low <= truth.mean() <= each.high for each in results) >= 27
    assert np.mean([each.value for each in results]) == pytest.approx(truth.mean(), abs=0.01)
    assert results[0].raw < truth.mean() - 0.04 and "search" not in str(results[0]).splitlines()[0]
    assert results[0].entities["probability"].mean() == pytest.approx(results[0].value)


def test_with_every_entity_labelled_the_answer_is_exact(world):
    found, companies = world
    truth = companies.set_index("group")["label"]
    result = ql.rollup(counted(found), sampling="random", entity_labels=truth.to_dict(), universe=len(truth))
    assert [result.value, result.low, result.high] == pytest.approx([truth.mean()] * 3)


def test_a_number_and_the_names_are_the_same_universe(world):
    found, companies = world
    labels = companies.set_index("group")["label"].sample(200, random_state=1)
    one, other = (
        ql.rollup(counted(found), sampling="random", entity_labels=labels, universe=universe)
        for universe in (len(companies), companies["group"].astype(str))
    )
    assert (one.low, one.high) == pytest.approx((other.low, other.high))
    assert one.by_length["entities"].sum() == len(companies)


def test_without_them_the_first_line_says_what_is_counted(world):
    found, companies = world
    matrix = Scenario(tpr=0.85, fpr=0.02).matrix(500)
    options = {"sampling": "separate", "threshold": 0.5, "method": "independent"}
    result = ql.rollup(matrix, counted(found), universe=companies["group"], **options)
    assert "only what the search found" in str(result).splitlines()[0]
    assert result.value == ql.rollup(matrix, counted(found), universe=2000, **options).value


def test_sectors_keep_their_gap(world):
    found, companies = world
    labels, truth = companies.set_index("group")["label"], companies.groupby("sector")["label"].mean()
    options = {"sampling": "random", "entity_labels": labels.sample(600, random_state=0), "by": "sector"}
    table = ql.rollup(counted(found), universe=companies[["sector", "group"]], **options)
    crossed = ql.rollup(
        counted(found, ["group", "sector"]), universe=companies.set_index("group")["sector"], **options
    )
    assert table["sector"].tolist() == truth.index.tolist() and table["universe"].tolist() == [500] * 4
    assert table["difference_low"][3] < truth["s3"] - truth["s0"] < table["difference_high"][3]
    assert crossed["value"].tolist() == pytest.approx(table["value"].tolist())
    assert np.diag(ql.covariance(table)) ** 0.5 == pytest.approx(table["standard_error"].to_numpy())
    assert ql.plot(table).data


def test_sectors_from_a_matrix_hold_the_truth():
    table, companies = simulated.in_sectors(np.random.default_rng(1), (0.02, 0.3))
    matrix = ql.tally(table.sample(800, random_state=0), score="score", label="label").matrix()
    with pytest.warns(UserWarning, match="range"):
        found = ql.rollup(
            matrix, counted(table, ["group", "sector"]), sampling="random", threshold=0.5, by="sector"
        )
    assert (
        companies.groupby("sector")["label"]
        .mean()
        .reset_index(drop=True)
        .between(found["low"], found["high"])
        .all()
    )
    assert found["difference_low"][1] > 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"universe": None}, "not in the universe"),
        ({"universe": range(300)}, "does not list"),
        ({"by": "sector"}, "further group column"),
        ({"sampling": "separate"}, "drawn from all the entities"),
        ({"entity_labels": {0: "perhaps"}}, "entity_labels"),
        ({"entity_labels": [1, 0]}, "a dict or a Series"),
    ],
)
def test_what_cannot_be_right_is_refused(world, options, said):
    found, companies = world
    given = {"sampling": "random", "entity_labels": companies["label"][:300], "universe": companies["group"]}
    with pytest.raises(ql.InputError, match=said):
        ql.rollup(counted(found), **given | options)


def test_an_entity_with_no_rows_needs_its_sector(world):
    found, companies = world
    with pytest.raises(ql.InputError, match="Give universe as a table"):
        ql.rollup(
            counted(found, ["group", "sector"]),
            sampling="random",
            entity_labels={0: 1},
            universe=companies["group"],
            by="sector",
        )


def test_a_topic_with_no_labels_borrows_more_widely_from_topics_that_differ():
    target = dict.fromkeys(
        "abcdef", Scenario(companies=1000, tpr=0.85, fpr=0.03, prevalence=0.1).draw(0).counts
    )

    def last(fprs):
        labels = {
            topic: Scenario(tpr=0.85, fpr=fpr, prevalence=0.1).matrix(2000)
            for topic, fpr in zip("abcde", fprs, strict=True)
        }
        return ql.rollup_topics(labels, target, sampling="separate", method="independent").set_index("topic")

    alike, unlike = last([0.03] * 5), last([0.005, 0.01, 0.03, 0.06, 0.09])
    widths = [table["high"] - table["low"] for table in (alike, unlike)]
    assert widths[0]["a"] < widths[0]["f"] < widths[1]["f"] / 1.5
    assert (
        alike["low"]["f"] < alike["value"]["a"] < alike["high"]["f"] and "borrows" in alike["warnings"]["f"]
    )


@pytest.mark.parametrize(
    "header", ["firm,tax_N,tax_K,war_N,war_K", "firm;N tax;Flagged tax;N war;Flagged war"]
)
def test_a_wide_table_has_a_topic_for_each_pair_of_columns(header):
    lines = "\na,5,1,2,0\nb,3,0,7,4\n".replace(",", header[4])
    parts = ql.load(target=header + lines).parts
    assert {topic: (part.entities, part.target.flagged.tolist()) for topic, part in parts.items()} == {
        "tax": (("a", "b"), [1, 0]),
        "war": (("a", "b"), [0, 4]),
    }


def test_the_commands_plan_a_sheet_of_companies_and_read_it_back(world, tmp_path, monkeypatch, capsys):
    found, companies = world
    monkeypatch.chdir(tmp_path)
    topics = pd.concat([found.assign(topic=topic) for topic in ("tax", "war")])
    topics.rename(columns={"group": "firm"})[["firm", "topic", "score"]].to_csv("found.csv", index=False)
    companies.rename(columns={"group": "firm"})[["firm", "sector"]].to_csv("firms.csv", index=False)
    main(
        [
            "plan",
            "found.csv",
            "--universe",
            "firms.csv",
            "--budget",
            "400",
            "--tpr",
            "0.7",
            "--fpr",
            "0.03",
            "-o",
            "sheet.csv",
        ]
    )
    assert "Label 400 entities" in capsys.readouterr().out
    sheet = pd.read_csv("sheet.csv")
    assert (
        sheet["topic"].value_counts().tolist() == [200, 200] and not sheet["firm"].isin(found["group"]).all()
    )
    sheet.assign(label=companies["label"][sheet["firm"]].to_numpy() * 1).to_csv("sheet.csv", index=False)
    main(["rollup", "sheet.csv", "found.csv", "--universe", "firms.csv", "--by", "sector", "-o", "table.csv"])
    table = pd.read_csv("table.csv")
    truth = table["sector"].map(companies.groupby("sector")["label"].mean())
    assert len(table) == 8 and truth.between(table["low"], table["high"]).sum() >= 7


def test_the_list_may_hold_the_labels(world):
    found, companies = world
    listed = companies.assign(
        label=companies["label"].map({True: "Yes", False: "no"}).where(companies.index % 5 == 0)
    )
    data = ql.load(target=found[["group", "score"]], universe=listed)
    assert list(data.universe) == ["group", "sector"]
    assert data.entity_labels[""].sum() == companies["label"][::5].sum()
