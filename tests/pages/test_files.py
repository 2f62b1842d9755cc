"""Where the user puts a file says what it is for, and nothing that they gave is lost."""

import gc
import io
import re

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from cachetools import TTLCache

import quantlab as ql
from quantlab.spreadsheets import to_csv
from quantlab.ui import tab_store
from tests.pages.test_links import TYPED
from tests.pages.user import (
    answers,
    chosen,
    fill,
    follow,
    plain,
    press,
    python_on,
    reply,
    say,
    shows,
    strip,
    upload,
    words_on,
)

MATRIX = "tp,fp,fn,tn\n135,15,30,70"
ROWS = "group,flagged\n" + "a,1\nb,0\nb,0\nc,1\n" * 25
INSTEAD, TOGETHER = "Use it instead", "Use them together"


def simulated(share, rows=1000, labels=300, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(rows) % round(1 / share) == 0
    flagged = rng.random(rows) < np.where(truth, 0.9, 0.05)
    return pd.DataFrame({"flagged": flagged.astype(int)}).assign(
        label=pd.Series(truth[:labels], dtype="Int64")
    )


def counted(frame):
    return ql.tally(frame, **{role: role for role in ("flagged", "label") if role in frame})


@pytest.fixture
def page(app):
    return app("estimate", data="new")


@pytest.mark.parametrize("column", ["pcr", "lab_test", "label"])
def test_a_second_survey_in_the_labels_zone_never_becomes_the_rows_to_count(page, give, column):
    first, second = simulated(0.25), simulated(0.05, seed=1)
    named = [] if column == "label" else [column]
    chosen(reply(give(page, first.rename(columns={"label": column}), "spring.csv"), *named), "random")
    give(page, second.rename(columns={"label": column}), "autumn.csv")
    assert not answers(page) and "take the place of spring.csv" in words_on(page)
    chosen(reply(press(page, INSTEAD), *named), "random")
    assert shows(page, ql.estimate(counted(second), sampling="random"))
    assert (strip(page)["Your data"], strip(page)["Set aside"]) == ("autumn.csv", "spring.csv")

    press(press(press(page, "Change"), "Use again"), INSTEAD)
    assert shows(page, ql.estimate(counted(first), sampling="random")), "its answers come back with it"


def test_two_tables_used_together_are_stacked(page, give):
    first, second = simulated(0.25), simulated(0.05, seed=1)
    chosen(give(give(page, first, "a.csv"), second, "b.csv", then=TOGETHER), "random")
    assert shows(page, ql.estimate(counted(pd.concat([first, second])), sampling="random"))
    assert shows(page, python_on(page)[0])


def test_new_labels_with_blanks_leave_the_rows_to_count_alone(page, give):
    target, labels = simulated(0.2, 3000)[["flagged"]], simulated(0.5, 303, 300, seed=1)
    chosen(give(give(page, simulated(0.5, 300), "old.csv"), target, "target.csv", "target"), "separate")
    give(page, labels, "new.csv", then=INSTEAD)
    assert not answers(page), "how the new labels were chosen is asked"
    assert shows(chosen(page, "separate"), ql.estimate(counted(labels), counted(target), sampling="separate"))
    assert strip(page)["Rows to count"] == "target.csv"


def test_two_peoples_sheets_of_one_name_are_pooled(app):
    rows = simulated(0.2, 2000, 2000).assign(item=range(2000))
    target = to_csv(rows.drop(columns="label"))
    sheet = ql.draw_sheet(target, 300)
    sheet["label"] = rows["label"][sheet["item"].astype(int)].to_numpy()
    ann, bob = (to_csv(sheet.assign(label=part)) for part in (sheet["label"][:200], sheet["label"][200:]))
    page = upload(app("plan_labels"), "rows-to-label.csv", ann)
    page = upload(page, "rows-to-label.csv", bob, then="Use them together")
    assert "from 300 labels" in answers(page)[1]
    assert strip(page)["Your data"] == "rows-to-label.csv, rows-to-label (2).csv"


def test_a_mended_sheet_takes_the_place_of_its_namesake_alone(app):
    rows = simulated(0.2, 2000, 2000).assign(item=range(2000))
    target = to_csv(rows.drop(columns="label"))
    first = ql.draw_sheet(target, 100)
    sheets = first, ql.draw_sheet(target, 50, earlier=[first])
    first, second = (each.assign(label=rows["label"][each["item"].astype(int)].to_numpy()) for each in sheets)
    mistyped = second.assign(label=["yse", *second["label"][1:]])
    page = upload(upload(app("plan_labels"), "one.csv", to_csv(first)), "two.csv", to_csv(mistyped))
    assert "two.csv: The sheet has labels that name no class" in plain(page.error[0].value)
    page = upload(page, "two.csv", to_csv(second), then="Use it instead")
    assert "from 150 labels" in answers(page)[1]
    assert (strip(page)["Your data"], strip(page)["Set aside"]) == ("one.csv, two (2).csv", "two.csv")


def test_any_columns_can_be_made_raters_and_averaged(page, give):
    rng = np.random.default_rng(0)
    quality = rng.uniform(1, 5, 200)
    names = ["judge_score", "expert_1", "kim", "lee"]
    rows = pd.DataFrame({name: (quality + rng.normal(0, 0.6, 200)).round().clip(1, 5) for name in names})
    rows.loc[80:, names[1:]] = np.nan
    give(page, rows)
    for column, role in (("expert_1", "label"), ("kim", "label+"), ("lee", "label+")):
        say(page, f"Role of {column}", role)
    while "One question" in words_on(page):
        reply(page, "mean" if "mean" in page.main.radio[0].options else "1 5")
    rated = ql.tally(rows, score=names[0], label=names[1:], combine="mean", bounds=(1, 5))
    expected = ql.estimate(rated, sampling="random").value
    assert f"about **{expected:.3f}**" in answers(chosen(page, "random"))[0]
    assert python_on(page)[0].value == pytest.approx(expected)


@pytest.mark.parametrize("form", ["file", "tab"])
def test_matrices_come_as_a_file_or_a_tab_for_each_topic(page, give, form):
    matrices = {"pay": (90, 10, 10, 90), "safety": (70, 5, 30, 95)}
    tables = {
        topic: pd.DataFrame([cells], columns=["tp", "fp", "fn", "tn"]) for topic, cells in matrices.items()
    }
    if form == "file":
        for topic, table in tables.items():
            give(page, table, f"{topic}.csv")
        press(page, TOGETHER)
    else:
        with pd.ExcelWriter(book := io.BytesIO()) as writer:
            for topic, table in tables.items():
                table.to_excel(writer, sheet_name=topic, index=False)
        say(upload(page, "matrices.xlsx", book.getvalue()), "several sheets", "all")
    give(page, "topic,flagged\n" + "pay,1\npay,0\nsafety,1\nsafety,0\nsafety,0\n" * 50, zone="target")
    chosen(page, "separate")
    for (topic, cells), total in zip(matrices.items(), (100, 150), strict=True):
        matrix = ql.ConfusionMatrix(**dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True)))
        expected = ql.estimate(matrix, ql.Counts(flagged=50, total=total), sampling="separate")
        assert shows(say(page, "Topic or class", topic), expected)


def test_a_role_picked_on_the_card_mends_a_reading(page, give):
    rows = simulated(0.2).assign(second_model=simulated(0.2, seed=5)["flagged"])
    chosen(give(page, rows), "random")
    say(press(page, "Change"), "Role of second_model", "flagged")
    expected = ql.estimate(ql.tally(rows, flagged="second_model", label="label"), sampling="random")
    assert shows(page, expected) and shows(page, python_on(page)[0])
    assert shows(press(page, "Ask me again"), ql.estimate(counted(rows), sampling="random"))


def test_rows_put_in_the_wrong_zone_can_be_moved(page, give):
    give(give(page, ROWS), MATRIX, "matrix.csv")
    say(press(press(page, TOGETHER), "Change"), "Use it as", "target")
    assert "flagged 50.0% of 100 rows" in answers(chosen(page, "separate"))[0]


def test_rows_with_no_labels_in_the_labels_zone_are_counted_only_if_the_user_says_so(page, give):
    assert "no true labels" in give(page, ROWS).error[0].value
    give(press(page, "count its rows"), MATRIX, "matrix.csv")
    assert "flagged 50.0% of 100 rows" in answers(chosen(page, "separate"))[0]


def test_a_sheet_adds_to_the_labels_in_the_file_that_it_was_drawn_from(page, give):
    rows, truth = simulated(0.2, 2000, 200).assign(item=range(2000)), simulated(0.2, 2000, 2000)["label"]
    follow(chosen(give(page, rows), "random"), "plan_labels", goal="budget", budget=100)
    (plan,) = python_on(page)
    sheet = ql.load("rows.csv").draw(plan)
    give(page, sheet.assign(label=truth[sheet["item"].astype(int)].to_numpy()), "sheet.csv")
    assert f"from {200 + len(sheet)} labels" in answers(page)[1]
    assert (strip(page)["Your data"], strip(page)["Rows to count"]) == ("sheet.csv", "rows.csv")


def test_typed_numbers_and_files_set_each_other_aside(app, give):
    page = app("estimate", sampling="separate", **TYPED)
    before = answers(page)
    give(page, ROWS, zone="target")
    assert strip(page)["Set aside"] == "400 flagged of 1,000"
    assert "of 100 rows" in answers(chosen(page, "separate"))[0]
    assert answers(press(press(page, "Change"), "Use again")) == before
    assert strip(page)["Set aside"] == "rows.csv"


def test_counts_of_one_class_are_set_aside_when_the_other_is_counted(page, give):
    chosen(fill(give(page, MATRIX), Flagged=400, Out_of=1000), "separate")
    say(press(page, "Change"), "Class to count", "the other class")
    assert not answers(page) and strip(page)["Set aside"] == "400 flagged of 1,000"


def test_a_file_that_cannot_be_read_leaves_the_earlier_one_in_use(page, give):
    before = answers(chosen(give(page, simulated(0.2)), "random"))
    upload(page, "broken.csv", bytes(range(256)))
    assert answers(page) == before and "broken.csv could not be read" in plain(page.error[0].value)


@pytest.fixture
def two_files(app, give):
    page = app("rollup", mode="data", data="file", sampling="separate")
    return give(give(page, MATRIX, "matrix.csv"), ROWS, zone="target")


def test_every_page_has_the_same_files(two_files):
    for name in ("estimate", "operating_point", "plan_labels", "compare_systems", "compare_methods"):
        facts = strip(follow(two_files, name))
        assert (facts["Your data"], facts["Rows to count"]) == ("matrix.csv", "rows.csv")


def test_a_link_to_typed_numbers_leaves_the_files_answers_alone(two_files):
    before = answers(follow(two_files, "estimate"))
    assert answers(follow(two_files, "estimate", sampling="by-prediction", **TYPED)) not in ([], before)
    assert answers(press(two_files, "Back to my data")) == before


def test_one_count_for_several_topics_is_asked_about(app, give):
    page = give(
        app("estimate", data="file", sampling="separate"), "topic,tp,fp,fn,tn\na,9,1,2,8\nb,70,10,20,90"
    )
    assert not answers(fill(page, Flagged=40, Out_of=100))
    matrix = ql.ConfusionMatrix(tp=70, fp=10, fn=20, tn=90)
    assert shows(reply(page, "b"), ql.estimate(matrix, ql.Counts(flagged=40, total=100), sampling="separate"))


def test_a_closed_tab_holds_its_files_only_within_the_limit(app, monkeypatch):
    monkeypatch.setattr(tab_store, "_FILES", TTLCache(25_000, 60, getsizeof=len))
    texts = [simulated(0.2, 3000, seed=seed).to_csv(index=False) for seed in range(4)]
    tabs = [chosen(upload(app("estimate", data="new"), "a.csv", text.encode()), "random") for text in texts]
    follow(follow(tabs[1], "operating_point"), "plan_labels")
    press(tabs[0], "Change")
    before = [answers(each.run()) for each in tabs[2:]]
    st.cache_resource.clear()  # As Streamlit does for a session whose tab has closed.

    held = {
        each for holder in gc.get_objects() for each in gc.get_referents(holder) if isinstance(each, bytes)
    }
    assert not {text.encode() for text in texts[:2]} & held
    assert [answers(each.run()) for each in tabs[2:]] == before
    assert not answers(tabs[0].run()) and re.search("a.csv: no longer kept", plain(tabs[0].error[0].value))
    assert answers(upload(tabs[0], "a.csv", texts[0].encode())), "the same file brings its answers back"
