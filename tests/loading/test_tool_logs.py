"""Logs whose layout is easy to misread. They are made up, after each tool's source."""

import json
from pathlib import Path

import pytest

import quantlab as ql
from quantlab.loading import File, load
from tests.readers.test_samples import answered

LOGS = Path(__file__).parent / "files" / "logs"


def flagged_share(rows):
    counts = rows.counts(by="group")
    return dict(zip(rows.groups, counts.flagged / counts.total, strict=True))


def test_a_failed_grader_call_is_no_failed_answer():
    rows = ql.read_systems(LOGS / "pf_grader_error.json")
    assert (flagged_share(rows), rows.total - rows.with_output.total) == ({"a": 1, "b": 1}, 6)


def test_one_repeated_id_leaves_the_other_ids_alone():
    found = load(LOGS / "pf_id_fallback.json", labels=LOGS / "pf_labels.csv")
    assert found.validation.matrix() == ql.ConfusionMatrix(tp=10, fp=0, fn=0, tn=10)
    assert {"19", "20 (1)", "20 (2)"} < set(found.table["id"])


@pytest.mark.parametrize(("name", "prompts"), [("pf_stripped.json", 20), ("pf_mixed_repeat.json", 4)])
def test_promptfoos_tests_are_told_apart(name, prompts):
    assert len(ql.read_systems(LOGS / name).clusters) == prompts


def test_a_retried_log_replaces_the_failed_one():
    found = load(LOGS / "retry", task="all")
    assert (list(found.target.groups), found.target.total) == (["a", "b"], 80)
    assert [Path(each.file.name).name for each in found.files if each.set_aside] == ["2026-01-01_math_a.json"]


@pytest.mark.parametrize(
    ("source", "systems"),
    [("shards", ["a"]), ("stray", ["a", "b"]), ("stray/*.json", ["a", "b"]), ("named", ["org/a", "org/b"])],
)
def test_a_folder_or_a_wildcard_gives_its_systems(source, systems):
    assert list(ql.read_systems(LOGS / source).groups) == systems


def test_the_harness_names_its_model_in_uploads_and_beside_a_lone_file():
    files = sorted((LOGS / "named").iterdir())
    uploads = [File(path.read_bytes(), name=path.name) for path in files]
    assert list(ql.read_systems(uploads).groups) == ["org/a", "org/b"]
    assert list(ql.read_systems(files[-1]).groups) == ["org/b"]


def test_other_files_among_logs_are_set_aside(tmp_path):
    (tmp_path / "a.json").write_bytes((LOGS / "stray/a.json").read_bytes())
    (tmp_path / "settings.json").write_text('{"seed": 1}')
    assert "Set aside" in load(tmp_path).notes[-1]


@pytest.mark.parametrize(
    ("reducer", "share"), [("pass_at_4", 1), ("max", 1), ("at_least_2", 0), ("mode", 0), ("median", 0)]
)
def test_the_logs_reducer_is_offered(reducer, share):
    log = (LOGS / "pass_at.json").read_text().replace("pass_at_4", reducer)
    rows = answered(ql.read_systems, log, [("reducer", reducer, reducer)])
    assert flagged_share(rows) == {"a": share}
    assert flagged_share(ql.read_systems(log, reducer="mean")) == {"a": 0.25}


def test_pass_at_k_with_more_epochs_than_k():
    log = (LOGS / "pass_at.json").read_text().replace("pass_at_4", "pass_at_2")
    assert set(load(log, reducer="pass_at_2").table["score"]) == {1 - 3 / 6}


@pytest.mark.parametrize(
    ("folder", "scorer", "shown"),
    [
        ("norm", "acc", " cold"),
        ("norm", "acc_norm", " a good deal of heat"),
        ("wino", "acc", "Ann beat Bo as Bo was faster."),
    ],
)
def test_the_answer_shown_is_the_one_scored(folder, scorer, shown):
    assert set(load(LOGS / folder, scorer=scorer).table["output"]) == {shown}


def test_filters_that_an_old_harness_does_not_name_are_scorers():
    (path,) = (LOGS / "old").iterdir()
    scores = [json.loads(line)["exact_match"] for line in path.read_text().splitlines()]
    for at, own in enumerate((scores[:10], scores[10:]), 1):
        rows = answered(ql.read_predictions, path, [("scorer", "2 scorers", f"exact_match,filter {at}")])
        assert rows.counts() == ql.Counts(flagged=sum(own), total=10)
