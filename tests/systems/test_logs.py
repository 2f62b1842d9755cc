"""Logs as the real tools write them, tables of answers, and the labels that are joined to them."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.counts import UNSURE
from quantlab.loading import rows_of
from tests.systems.labels import PAIR, is_right, read_compared, sheet_of_labels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def raw(*sources, **answers):
    table = ql.rank(ql.read_systems(*sources, **answers), sampling="random")
    return dict(zip(table["group"], table["raw"], strict=True))


def asked(*sources, **answers):
    with pytest.raises(ql.AmbiguousInput) as caught:
        ql.read_systems(*sources, **answers)
    return caught.value.argument, caught.value.choices


def test_inspect_logs_give_inspects_own_accuracy_and_report_the_error():
    found = raw(PAIR)
    assert "1 of 60 errored for 'mockllm/alpha'. They stay as rows" in ql.read_systems(PAIR).notes[0]
    reported = json.loads(PAIR[1].read_text())["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    assert found == pytest.approx({"mockllm/alpha": 0.8983050847, "mockllm/beta": reported})
    assert raw(PAIR, unscored="fail")["mockllm/alpha"] == pytest.approx(53 / 60)


def test_both_of_inspects_formats_give_one_table(logs):
    archive, document = (
        read_compared(logs / f"gamma.{end}", scorer="match").table for end in ("eval", "json")
    )
    pd.testing.assert_frame_equal(archive, document)
    assert archive.iloc[1].tolist() == ["mockllm/gamma", "1", 2, "Double 1.", "It is 2", "2", "correct"]
    rows = ql.read_systems((logs / "gamma.eval").read_bytes(), scorer="match")
    assert (rows.total, len(rows.clusters), rows.with_output.total) == (8, 4, 6)


def test_several_scorers_are_asked_about(logs):
    assert asked(logs / "gamma.eval") == ("scorer", ("includes", "match", "f1"))
    assert ql.read_systems(logs / "gamma.eval", scorer="f1").has_scores
    with pytest.raises(ql.InputError, match="no scorer 'F1'"):
        ql.read_systems(logs / "gamma.eval", scorer="F1")
    with pytest.raises(ql.InputError, match="No sample of 'mockllm/beta' has a verdict"):
        ql.read_systems([logs / "gamma.eval", PAIR[1]], scorer="match")


def edited(change):
    log = json.loads(PAIR[1].read_text())
    change(log)
    return json.dumps(log).encode()


def test_partial_credit_and_a_score_that_is_no_number():
    def change(log):
        for sample, value in zip(log["samples"], ["P", "N", float("nan"), *["C"] * 57], strict=True):
            sample["scores"]["includes"]["value"] = value

    found = read_compared(edited(change))
    assert sorted(found.table["score"].fillna(-1))[:4] == [-1, 0, 0.5, 1]
    assert "1 of 60 went unscored" in found.notes[0]


def test_an_unfinished_archive_with_ordinary_compression():
    log, packed = json.loads(PAIR[1].read_text()), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        for sample in log["samples"][:9]:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    rows = ql.read_systems(packed.getvalue())
    assert (rows.total, rows.with_output.total) == (60, 9)
    with pytest.warns(UserWarning, match="did not finish"):
        assert (
            ql.read_systems(
                edited(lambda log: log.update(status="error") or log["eval"].pop("dataset"))
            ).total
            == 60
        )


def test_two_runs_of_one_model_are_two_systems(tmp_path):
    for name in ("before", "after"):
        (tmp_path / f"{name}.json").write_bytes(PAIR[1].read_bytes())
    assert set(raw(tmp_path)) == {"mockllm/beta (before)", "mockllm/beta (after)"}
    assert set(raw({"old": PAIR[1], "new": PAIR[1]})) == {"old", "new"}
    twice = read_compared([PAIR[1], PAIR[1]])
    assert (twice.target.total, [bool(each.set_aside) for each in twice.files]) == (60, [False, True])


@pytest.mark.parametrize(
    "name", ["alpha.eval", "beta.json", "promptfoo_repeats.json", "promptfoo_repeats.jsonl"]
)
def test_a_damaged_log_is_refused_by_name(logs, tmp_path, name):
    data = (logs / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(ql.InputError, match=f"{name}: .*(cut short|not valid JSON)"):
        ql.read_systems(tmp_path / name, scorer="success")


def test_logs_with_odd_fields_never_give_a_traceback(logs):
    rng = np.random.default_rng(0)
    for name, scorer in (("gamma.json", "match"), ("promptfoo_repeats.json", "success")) * 40:
        log = json.loads((logs / name).read_text())
        node = (log.get("samples") or log["results"]["results"])[0]
        while (
            isinstance(inner := node[key := str(rng.choice(list(node)))], dict)
            and inner
            and rng.random() < 0.7
        ):
            node = inner
        node[key] = [None, [], {}, "x", -1.5, [[1]], 10**400][rng.integers(7)]
        try:
            assert ql.read_systems(json.dumps(log).encode(), scorer=scorer).total >= 5
        except ql.InputError as error:
            assert str(error)


@pytest.mark.parametrize("name", ["promptfoo_repeats.json", "promptfoo_repeats.jsonl"])
def test_promptfoo_repeats_are_one_prompt_and_errors_are_no_failures(logs, name):
    assert asked(logs / name) == ("scorer", ("success", "score", "wording", "number"))
    assert raw(logs / name, scorer="success") == pytest.approx({"loud": 1, "plain": 4 / 6})
    found = read_compared(logs / name, scorer="number")
    assert found.table.query("system == 'plain'")[["id", "epoch"]].to_numpy().tolist() == [
        [prompt, epoch] for prompt in "012" for epoch in (1, 2)
    ]
    assert "2 of 6 errored for 'loud'" in found.notes[0]


def test_promptfoo_templates_are_systems_and_a_test_without_assertions_is_unscored(logs):
    assert raw(logs / "promptfoo_templates.json") == {"echo: {{answer}}": 1, "echo: Sure: {{answer}}": 0.5}


def test_the_harness_gives_its_own_totals(logs):
    folder = logs / "harness"
    assert asked(folder) == ("task", ("choice", "doubling", "all"))
    assert asked(folder, task="doubling") == ("scorer", ("exact_match,as-is", "exact_match,digits"))
    totals = [json.loads(path.read_text()) for path in folder.glob("*/results*")]
    for task, scorer, key in [("choice", "acc", "acc,none"), ("doubling", *["exact_match,as-is"] * 2)]:
        expected = {each["model_name"]: each["results"][task][key] for each in totals}
        assert raw(folder, task=task, scorer=scorer) == pytest.approx(expected)
        assert raw(sorted(folder.glob(f"*/samples_{task}*")), scorer=scorer) == pytest.approx(expected)
    table = read_compared(folder, task="choice", scorer="acc").table
    assert (table["output"] == table["target"]).tolist() == (table["verdict"] == "1").tolist()
    with pytest.raises(ql.InputError, match="--log_samples"):
        ql.read_systems(list(folder.glob("*/results*")))


def by_hand(labels):
    rows = read_compared(PAIR).table
    marks = {(f"mockllm/{model}", name): mark == "yes" for name, model, mark in labels.to_numpy()}
    return ql.tally(
        flagged=rows["verdict"].map({"correct": 1, "incorrect": 0}),
        label=[marks.get(key) for key in zip(rows["system"], rows["id"], strict=True)],
        group=rows["system"],
        cluster=rows["id"],
    )


def workbook(frame):
    saved = io.BytesIO()
    frame.astype({"id": float}).to_excel(saved, index=False)
    return saved.getvalue()


SAVED = {
    "shuffled": lambda labels: labels.sample(frac=1, random_state=0).to_csv(index=False),
    "semicolons": lambda labels: labels.assign(notes="fine").to_csv(index=False, sep=";").encode("utf-8-sig"),
    "workbook": workbook,
    "other names": lambda labels: labels.set_axis(["Sample ID", "System", "ok?"], axis=1),
    "Inspect's letters": lambda labels: labels.replace({"yes": "C", "no": "I"}),
    "a column for each system": lambda labels: labels.pivot(
        index="id", columns="model", values="human"
    ).reset_index(),
    "a file for each system": lambda labels: {
        name: part[["id", "human"]] for name, part in labels.groupby("model")
    },
    "a line twice": lambda labels: pd.concat([labels, labels[:3]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_labels_join_however_they_were_saved(way):
    labels = sheet_of_labels()
    assert ql.read_systems(PAIR, SAVED[way](labels)) == by_hand(labels)


def test_labels_that_find_no_answer_are_reported():
    labels = sheet_of_labels()
    strays = pd.DataFrame({"id": ["99", "1"], "model": ["beta", "delta"], "human": "yes"})
    found = read_compared(PAIR, pd.concat([labels, strays]))
    assert rows_of(found.parts[""]) == by_hand(labels)
    assert "1 label for 'delta', which is none of the systems" in found.warnings[0]
    assert "1 label for ids with no answer: '99 of mockllm/beta'" in found.warnings[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels: labels.assign(id="q" + labels["id"]), "ids are not those of the answers"),
        (lambda labels: labels.assign(model="delta"), "No label matches"),
        (lambda labels: labels.drop(columns="model"), "whose answer"),
        (lambda labels: labels.assign(human=None), "No column of it holds labels"),
    ],
)
def test_a_sheet_that_cannot_be_joined_says_why(change, message):
    with pytest.raises(ql.InputError, match=message):
        ql.read_systems(PAIR, change(sheet_of_labels()))


def test_labels_that_differ_on_one_answer_are_raters_or_are_left_out():
    labels = sheet_of_labels()
    second = labels[:4].assign(human=["no", *labels["human"][1:4]])
    assert labels["human"][0] == "yes"
    both = pd.concat([labels, second])
    assert asked(PAIR, both) == ("doubled", ("raters", "leave out"))
    left = ql.read_systems(PAIR, both, doubled="leave out")
    assert (left.labelled, left.count[left.label == UNSURE].sum()) == (by_hand(labels[1:]).labelled, 1)
    assert asked(PAIR, both, doubled="raters") == ("combine", ("majority", "mean"))
    rows = ql.read_systems(PAIR, both, doubled="raters", combine="majority")
    assert (rows.labels, rows.count[rows.label == UNSURE].sum()) == (len(labels) - 1, 1)


def test_a_column_for_each_rater():
    labels = sheet_of_labels().rename(columns={"human": "rater_1"}).eval("rater_2 = rater_1")
    assert asked(PAIR, labels) == ("label", ("rater_1", "rater_2", "rater_1,rater_2"))
    assert ql.read_systems(PAIR, labels, label="rater_1,rater_2", combine="mean").labels == len(labels)


def test_a_label_belongs_to_one_epoch(logs):
    log, labels = logs / "gamma.eval", "id,human\n1,yes\n2,no"
    assert asked(log, labels, scorer="match") == ("epoch", ("1", "2"))
    table = read_compared(log, labels, scorer="match", epoch=2).table
    assert table.dropna(subset="human")[["id", "epoch"]].to_numpy().tolist() == [["1", 2], ["2", 2]]


def test_a_blind_sheet_comes_back_as_labels_in_two_rounds():
    first = read_compared(PAIR).blind_sheet(20)
    assert not {"system", "verdict"} & set(first) and "mockllm" not in first.to_csv()
    first["label"] = is_right(first)
    second = read_compared(PAIR, first).blind_sheet(20)
    second["label"] = is_right(second)
    assert len({*first["id"], *second["id"]}) == 40
    rows = read_compared(PAIR).table  # The sheet also has the call that errored.
    labels = rows.assign(model=rows["system"].str.removeprefix("mockllm/"), human=is_right(rows))
    expected = by_hand(labels.loc[labels["id"].isin([*first["id"], *second["id"]]), ["id", "model", "human"]])
    found = ql.read_systems(PAIR, [first.to_csv(index=False), second])
    pd.testing.assert_frame_equal(ql.rank(found, sampling="random"), ql.rank(expected, sampling="random"))


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "model": np.repeat(["a", "b"], 50),
            "question_id": np.tile(np.arange(50), 2),
            "judge_verdict": rng.choice(["pass", "fail"], 100),
            "human": np.where(np.tile(np.arange(50), 2) < 20, rng.choice(["pass", "fail"], 100), None),
        }
    )


def test_one_table_or_one_for_each_system(answers, tmp_path):
    whole = ql.read_systems(answers)
    assert (whole.labels, len(whole.groups), len(whole.clusters)) == (40, 2, 50)
    for name, part in answers.groupby("model"):
        part.drop(columns="model").to_csv(tmp_path / f"{name}.csv", index=False)
    assert ql.read_systems(sorted(tmp_path.iterdir())) == whole
    assert ql.read_systems(answers.drop(columns="human"), answers.drop(columns="judge_verdict")) == whole
    with pytest.raises(ql.InputError, match="give it as the labels"):
        ql.read_systems([answers, answers.dropna()])


def test_columns_with_unknown_names_are_asked_about(answers):
    odd = answers.rename(columns={"model": "arm", "question_id": "ticket"})
    assert asked(odd)[0] == "group"
    assert asked(odd, group="arm") == ("cluster", ("ticket", ""))
    assert ql.read_systems(odd, group="arm", cluster="ticket") == ql.read_systems(answers)
    assert (
        ql.read_systems(answers.assign(id=range(100)).rename(columns={"question_id": "prompt"})).clusters.size
        == 50
    )


def test_wins_become_points_and_ratings_need_their_scale(answers):
    wins = answers.replace({"pass": "Win", "fail": "loss"})
    wins.loc[:9, "judge_verdict"] = "tie"
    points = wins["judge_verdict"].map({"Win": 1, "tie": 0.5, "loss": 0})
    assert raw(wins) == pytest.approx(points.groupby(wins["model"]).mean().to_dict())
    rated = answers.assign(
        judge_verdict=1 + 4 * points, human=(2 + 2 * points).where(answers["human"].notna())
    )
    assert asked(rated)[1][0] == "1 5"
    assert ql.read_systems(rated, bounds="1 5") == ql.read_systems(rated, bounds=(1, 5))


def test_rows_about_different_criteria_are_not_taken_for_repeats():
    rows = "model,id,criterion,judge\n" + "\n".join(
        f"{model},{at},{criterion},{'pass' if at % 3 else 'fail'}"
        for model in "ab"
        for at in range(10)
        for criterion in ("tone", "facts")
    )
    with pytest.raises(ql.AmbiguousInput) as asked:
        ql.read_systems(rows)
    assert (asked.value.argument, asked.value.choices) == ("topic", ("criterion", ""))
    assert ql.read_systems(rows, topic="criterion", only="tone").total == 20
    assert (
        ql.read_systems(rows, topic="").total
        == ql.read_systems(rows.replace("criterion", "epoch")).total
        == 40
    )


def test_numbered_raters_of_ratings_are_offered_together():
    lines = [f"{model},{at},{1 + at % 4},{1 + at % 5},{2 + at % 3}" for model in "ab" for at in range(20)]
    with pytest.raises(ql.AmbiguousInput) as asked:
        ql.read_systems("\n".join(["model,id,judge,expert1,expert2", *lines]), bounds=(1, 5))
    assert "expert1,expert2" in asked.value.choices


@pytest.mark.parametrize(
    ("words", "answers", "labels"),
    [
        (("refused", "complied"), {"flagged": "judge", "positive": "refused"}, (1, 0)),
        ((5, 2, 3), {"bounds": (1, 5)}, (5, 2, 3)),
        (("win", "loss", "tie"), {}, ("win", "loss", "tie")),
    ],
)
def test_a_filled_sheet_says_what_was_counted(words, answers, labels):
    kind = np.arange(120) % len(words)
    table = pd.DataFrame({"model": np.repeat(["a", "b"], 60), "id": np.arange(120) % 60})
    table["judge"] = np.array(words)[kind]
    sheet = read_compared(table, **answers).blind_sheet(30)
    sheet["label"] = np.array(labels)[sheet["id"].astype(int) % len(words)]
    ranks = ql.rank(ql.read_systems(table, sheet), sampling="random")
    assert ranks["value"].to_numpy() == pytest.approx(ranks["raw"].to_numpy(), abs=0.02)
    if "positive" in answers:
        with pytest.raises(ql.InputError, match="drawn with positive 'refused'"):
            ql.read_systems(table, sheet, positive="complied")
