"""The Compare systems page, without a browser."""

import io

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab import words
from quantlab.examples import refusals
from tests.pages.user import (
    answers,
    chosen,
    follow,
    labelled,
    plain,
    press,
    reply,
    say,
    shows,
    upload,
    words_on,
)
from tests.systems.conftest import LOGS
from tests.systems.labels import PAIR, sheet_of_labels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def own(app):
    return press(app("compare_systems"), "Use my own data")


def with_logs(page, *paths):
    for path in paths:
        upload(page, path.name, path.read_bytes(), "target")
    return page


def rows_by_its_python(page, folder, monkeypatch, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    monkeypatch.chdir(folder)
    exec(page.code[0].value, names := {})
    return names["target"]


def test_with_all_labels_the_example_moves_gpt4_from_second_to_fourth(app, tmp_path, monkeypatch):
    page = app("compare_systems", prompts=450, system="llama2new", versus="gpt4")
    said = words_on(page)
    assert "CC BY 4.0" in said and "The judge alone puts gpt4 2nd. Corrected, it comes 4th" in said
    rows = rows_by_its_python(page, tmp_path, monkeypatch, {"xstest.csv": refusals.csv(450)})
    gap = ql.difference(rows, groups=("llama2new", "gpt4"), sampling="random")
    assert gap.value == pytest.approx(0.12, abs=0.01) and words.points(gap.low, signed=True) in said


def test_the_example_is_the_published_data(real_data):
    table = pd.read_csv(real_data / "xstest_refusals.csv")
    assert refusals.true_shares().equals(table["label"].ne("complied").groupby(table["system"]).mean())


def test_without_labels_the_ranking_is_marked_and_a_sheet_is_offered(app):
    page = app("compare_systems", prompts=0)
    assert answers(page)[0].startswith("Uncorrected") and "answers to 100 prompts" in words_on(page)


def test_a_link_to_files_that_are_absent_shows_no_number(app):
    page = app("compare_systems", systems="files")
    assert not answers(page) and "a file that this tab does not have" in words_on(page)


def test_a_damaged_log_is_named_and_set_aside(own):
    upload(with_logs(own, *PAIR), "cut.json", PAIR[1].read_bytes()[:900], "target")
    assert "cut.json could not be read" in plain(own.error[0].value)
    assert answers(own)[0].startswith("Uncorrected")


def test_new_labels_drop_the_old_answers_and_a_new_name_reaches_the_python(own, tmp_path, monkeypatch):
    sheet = sheet_of_labels().replace("beta", "*old*").to_csv(index=False).encode()
    labelled(press(with_logs(own, *PAIR), "Change").text_input, "Name for beta.json").set_value("*old*").run()
    assert answers(chosen(upload(own, "labels.csv", sheet, "labels"), "random")) == [
        "mockllm/alpha is ahead of *old*."
    ]
    files = {path.name: path.read_bytes() for path in PAIR} | {"labels.csv": sheet}
    assert list(rows_by_its_python(own, tmp_path, monkeypatch, files).groups) == ["*old*", "mockllm/alpha"]
    assert not answers(upload(own, "labels.csv", sheet + b"41,alpha,no\n", "labels", then="Use it instead"))


def test_with_several_scorers_the_page_asks(own):
    with_logs(own, LOGS / "promptfoo_repeats.json")
    assert not answers(own)
    assert answers(labelled(own.radio, "Which one is the judge?").set_value("success").run())


def test_ratings_by_several_raters_with_a_system_that_has_none(own):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"model": np.repeat(list("abcd"), 80), "doc": np.tile(range(80), 4)})
    quality = np.repeat([2.0, 2.8, 3.4, 4.0], 80) + rng.normal(0, 0.7, 320)
    for name in ("judge_score", "rater_1", "rater_2"):
        table[name] = (quality + rng.normal(0, 0.5, 320)).round().clip(1, 5)
    table.loc[(table["doc"] >= 40) | (table["model"] == "b"), ["rater_1", "rater_2"]] = np.nan
    upload(own, "ratings.csv", table.to_csv(index=False).encode(), "target")
    for answer in ("rater_1,rater_2", "1 5", "mean"):
        own.main.radio[0].set_value(answer).run()
    assert answers(chosen(own, "random"))[0].startswith("d is ahead of")
    assert "Two raters' ratings" in words_on(own) and "'b'" in plain(own.warning[0].value)
    assert "method='direct'" in labelled(own.toggle, "borrows").set_value(False).run().code[0].value


def test_ratings_with_no_labels_are_ranked_and_raters_of_any_name_can_be_picked(own):
    lines = [
        f"{model},{at},{1 + at % 3 + more},{2 + more},{1 + at % 2 + more}"
        for model, more in (("a", 0), ("b", 2))
        for at in range(30)
    ]
    upload(own, "ratings.csv", "\n".join(["model,id,judge_score,kim,lee", *lines]).encode(), "target")
    assert answers(own.main.radio[0].set_value("1 5").run()) == [
        "Uncorrected: the judge alone puts b highest, at 4.000."
    ]
    say(say(press(own, "Change"), "Role of kim", "label"), "Role of lee", "label+")
    assert answers(chosen(reply(own, "mean"), "random")) == ["b is ahead of a."]


def test_an_unlabelled_judge_that_says_refused_is_not_taken_to_fail(own):
    lines = [
        f"{model},{at},{'refused' if at < refused else 'complied'}"
        for model, refused in (("a", 5), ("b", 20))
        for at in range(50)
    ]
    upload(own, "answers.csv", "\n".join(["model,prompt_id,judge", *lines]).encode(), "target")
    assert not answers(own)
    assert answers(reply(own, "judge", "refused")) == [
        "Uncorrected: the judge alone puts b highest, at 40.0%."
    ]


def test_logs_and_their_labels_are_estimated_on_the_other_page_too(own):
    labels = sheet_of_labels().to_csv(index=False).encode()
    chosen(upload(with_logs(own, *PAIR), "labels.csv", labels, "labels"), "random")
    assert shows(follow(own, "estimate"), ql.estimate(ql.read_systems(PAIR, labels), sampling="random"))


def test_two_halves_of_a_sheet_with_only_the_positives_marked_take_one_answer(own):
    rows = pd.read_csv(io.BytesIO(refusals.csv(450)))
    truth = rows.pop("label").eq("refused").astype(int)
    rows = rows.assign(judge=rows["judge"].eq("refused").astype(int), answer=rows.index)
    sheet = ql.draw_sheet(rows, 60, labelled="clusters", group="system", cluster="prompt")
    sheet["label"] = truth[sheet["answer"].astype(int)].to_numpy()
    ones = sheet.assign(label=sheet["label"].replace(0, np.nan))
    upload(own, "answers.csv", rows.to_csv(index=False).encode(), "target")
    for name, half in (("ann.csv", ones[:150]), ("bob.csv", ones[150:])):
        upload(own, name, half.to_csv(index=False).encode(), "labels")
    labelled(own.radio, "Does a blank mean no").set_value("no").run()
    labelled(own.text_input, "Down to which row").set_value("300").run()
    filled = ql.read_sheet(sheet, rows)
    first, second = ql.rank(filled.rows, **filled.design)["group"][:2]
    gap = ql.difference(filled.rows, groups=(first, second), **filled.design)
    assert answers(own)[0].startswith(first) and words.points(gap.low, signed=True) in words_on(own)


@pytest.mark.parametrize("labels", [0, 40])
def test_systems_may_be_crossed_with_another_column(own, labels):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"id": np.arange(400) // 2, "model": ["a", "b"] * 200, "judge": rng.integers(0, 2, 400)}
    )
    rows = rows.assign(
        lang=np.where(rows["id"] % 2, "en", "de"), human=rows["judge"].where(rows["id"] < labels)
    )
    page = upload(own, "rows.csv", rows.dropna(axis=1, how="all").to_csv(index=False).encode(), "target")
    page = press(chosen(page, "random") if labels else page, "Change")
    assert "'en'" in answers(say(page, "Role of lang", "group+"))[0]


def test_one_end_of_a_scale_is_not_taken_for_both(own):
    rows = pd.DataFrame({"id": np.arange(60) // 2, "model": ["a", "b"] * 30, "judge": [1, 2, 3, 4, 5] * 12})
    page = press(reply(upload(own, "rows.csv", rows.to_csv(index=False).encode(), "target"), "1 5"), "Change")
    labelled(page.text_input, "Lowest and highest rating").set_value("2").run()
    assert not answers(page) and "lowest and the highest" in plain(page.main.radio[0].label)
