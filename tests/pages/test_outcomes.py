"""On a page too, an analysis gives an interval that covers, a question that can be answered there, or no estimate."""

import re

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.designs import DESIGNS
from quantlab.diagnostics import Code
from quantlab.diagnostics.group_warnings import GroupCode
from quantlab.diagnostics.rollup_warnings import RollupCode
from quantlab.spreadsheets import to_csv
from quantlab.ui import page_words
from tests.pages.shown import figures, report
from tests.pages.surveys import survey
from tests.pages.test_files import MATRIX, counted, simulated
from tests.pages.test_links import TYPED, paste
from tests.pages.user import (
    answers,
    chosen,
    fill,
    follow,
    plain,
    press,
    python_on,
    reply,
    shows,
    strip,
    upload,
    words_on,
)

SIDES = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), ql.Counts(flagged=400, total=1000)


@pytest.fixture
def page(app):
    return app("estimate", data="new")


def has_no_estimate(page, reason):
    said = answers(page)[0]
    return "cannot be estimated" in said and "interval" not in said and reason in plain(page.warning[0].value)


def test_rows_with_no_verdict_are_allowed_for_and_named(page, give):
    rows = simulated(0.1, 2000, 500)
    rows["flagged"] = rows["flagged"].astype("Int64").mask(rows.index % 25 == 0)
    chosen(give(page, rows), "random")
    assert shows(page, ql.estimate(counted(rows), sampling="random"))
    assert strip(page)["Allowed for"] == "80 rows with no verdict" and "of 1,920 rows" in answers(page)[0]


def test_unsure_labels_widen_the_interval(app):
    rows = simulated(0.2, 2000, 2000).assign(item=range(2000))
    sheet = ql.draw_sheet(to_csv(rows.drop(columns="label")), 200)
    truth = rows["label"][sheet["item"].astype(int)].astype(str).to_numpy()
    saved = to_csv(sheet.assign(label=np.where(np.arange(200) % 10, truth, "unsure")))
    page = upload(app("estimate", data="new"), "sheet.csv", saved)
    assert shows(page, ql.read_sheet(saved).estimate()) and strip(page)["Allowed for"] == "20 unsure labels"


def test_groups_with_one_matrix_drift_unless_the_user_says_how_far(app, give):
    rows = "group,flagged\n" + "a,1\na,0\nb,1\nb,0\nb,0\n" * 200
    page = give(
        give(app("estimate", data="file", sampling="separate", view="groups"), MATRIX, "m.csv"),
        rows,
        zone="target",
    )
    assert strip(page)["Allowed for"] == "no drift in the error rates"
    assert strip(page)["Allowed for in each group"] == "a drift of 0.3 in the error rates"
    usual = page.dataframe[0].value

    fill(page, Drift=0)
    assert "Allowed for in each group" not in strip(page)
    expected = ql.estimate_groups(SIDES[0], ql.read_predictions(rows), sampling="separate", drift=0)
    assert page.dataframe[0].value["low"].tolist() == (100 * expected["low"]).round(1).tolist()
    assert (usual["low"] < page.dataframe[0].value["low"]).all()
    assert python_on(page)[0]["low"].tolist() == pytest.approx(expected["low"].tolist())


def test_a_difference_says_which_drift_would_put_it_in_doubt(app):
    page = app("estimate", **TYPED, sampling="separate", view="change", other_flagged=300, other_total=1000)
    gap = ql.difference(*SIDES, ql.Counts(flagged=300, total=1000), sampling="separate")
    assert "sign would be in doubt" in gap.tipping_sentence and gap.tipping_sentence in words_on(page)


def test_rates_that_do_not_fit_give_no_number_until_the_drift_that_they_name_is_allowed(app):
    cells = {"tp": 900, "fn": 100, "fp": 200, "tn": 800, "flagged": 500, "total": 10_000}
    page = app("estimate", data="typed", sampling="separate", **cells)
    assert has_no_estimate(page, "do not fit") and not figures(page) and "estimated at" not in report(page)
    drift = re.search(r"a drift of ([\d.]+) or more", plain(page.warning[0].value))[1]
    assert "interval" in answers(fill(page, Drift=drift))[0]
    assert strip(page)["Allowed for"] == f"a drift of {drift} in the error rates"


def test_balanced_labels_called_random_give_no_number_until_that_is_mended(app):
    cells = {"tp": 180, "fn": 20, "fp": 10, "tn": 190, "flagged": 1400, "total": 10_000}
    page = app("estimate", data="typed", sampling="random", **cells)
    assert has_no_estimate(page, "do not look like a random sample")
    assert "**10.6%**" in answers(chosen(press(page, "Change"), "separate"))[0]


def test_each_column_that_looks_like_the_design_can_be_declined(page, give):
    rows = survey().assign(stratum=lambda rows: np.where(rows.survey_weight > 500, "town", "country"))
    rows["label"] = rows["label"].mask((rows.stratum == "country") & (rows.index % 4 > 0))
    give(page, rows)
    offered = []
    while "One question" in words_on(page):
        offered.append(plain(page.main.radio[0].options[0]))
        reply(page, "")
    assert sorted(offered) == ["Yes, by stratum", "Yes, by survey_weight", "Yes, by village"]
    bare = ql.tally(rows, flagged="prediction", label="label", weight=False, cluster=False, stratum=False)
    assert shows(chosen(page, "random"), ql.estimate(bare, sampling="random"))


@pytest.mark.parametrize("answer", ["by-stratum", "none"])
def test_strata_under_random_labels_are_asked_about(page, give, answer):
    rows = simulated(0.2, 2000, 400).assign(stratum=np.where(np.arange(2000) < 300, "town", "country"))
    assert not answers(chosen(reply(give(page, rows), "stratum"), "random"))
    if answer == "none":
        assert shows(
            press(page, "not picked by it"),
            ql.estimate(counted(rows.drop(columns="stratum")), sampling="random"),
        )
    else:
        stratified = ql.tally(rows, **{role: role for role in rows})
        assert shows(reply(page, answer), ql.estimate(stratified, sampling=answer))


@pytest.mark.parametrize("answer", ["place", ""])
def test_clusters_on_the_rows_to_count_alone_are_asked_about(page, give, answer):
    rows = survey().drop(columns="survey_weight")
    labels, target = rows.dropna().rename(columns={"village": "place"}), rows.drop(columns="label")
    reply(give(give(page, labels), target, "target.csv", "target"), "village")
    assert not answers(chosen(page, "random"))
    sides = (
        ql.tally(labels, flagged="prediction", label="label", cluster=answer or False),
        ql.tally(target, flagged="prediction", cluster="village" if answer else False),
    )
    assert shows(reply(page, answer), ql.estimate(*sides, sampling="random"))


def test_pasted_rates_with_no_sizes_can_be_taken_as_exact(page):
    assert not answers(paste(page, "sensitivity 0.9, specificity 0.8"))
    fill(press(page, "take the rates as exact"), Flagged=410, Out_of=1000)
    assert "**30.0%**" in answers(page)[0] and strip(page)["Rates"] == "taken as exact"


def test_a_draw_by_verdict_waits_for_the_rows_that_it_came_from(page, give):
    labels = pd.DataFrame({"flagged": [1] * 100 + [0] * 100, "label": [1] * 70 + [0] * 125 + [1] * 5})
    assert not answers(chosen(give(page, labels), "by-prediction")) and "Which rows" in words_on(page)
    fill(page, Flagged=100, Out_of=1000)
    assert "**11.5%**" in answers(chosen(page, "by-prediction") if not answers(page) else page)[0]


@pytest.mark.parametrize("button", ["Use its own labels instead", "Ignore its labels"])
def test_the_targets_own_labels_are_asked_about(page, give, button):
    rows = simulated(0.25)
    assert not answers(chosen(give(give(page, MATRIX, "matrix.csv"), rows, zone="target"), "separate"))
    if press(page, button) and button.startswith("Use"):
        assert shows(chosen(page, "random"), ql.estimate(counted(rows), sampling="random"))
    else:
        assert shows(page, ql.estimate(SIDES[0], counted(rows[["flagged"]]), sampling="separate"))


def test_only_positives_marked_is_asked_about(page, give):
    rows = simulated(0.2, 1000, 1000)
    assert not answers(give(page, rows.assign(label=rows["label"].where(rows["label"] == 1))))
    assert "**20.0%**" in answers(chosen(reply(page, "no"), "random"))[0]


def test_a_rollup_that_is_only_a_range_has_no_point(app, give):
    page = app(
        "rollup", mode="data", **TYPED | {"flagged": "", "total": ""}, rows="file", sampling="separate"
    )
    give(page, "company,N,K\n" + "".join(f"c{at},{5 + at % 9},{at % 6}\n" for at in range(90)), zone="target")
    assert re.match(r"Between \*\*\S+ and \S+\*\* .* only a range", answers(page)[0])
    assert "About" not in answers(page)[0] and not follow(page, "rollup", show="length").error


@pytest.mark.parametrize("codes", [Code, GroupCode, RollupCode])
def test_no_warning_names_an_argument_or_a_key_on_a_page(codes):
    named = r"\w=|--\w|(?i:method|sampling|scope) '|\w_\w"
    said = (page_words.sentence(re.sub(r"\{\w+\}", "", code.value)) for code in codes)
    assert [each for each in said if re.search(named, each)] == []


def test_a_refusal_names_the_choice_on_the_page(page, give):
    give(page, "human,judge_score\n" + "2,30\n4,80\n,60\n5,90\n1,10\n" * 20)
    said = plain(chosen(reply(page, "1 5"), "separate").error[0].value)
    assert DESIGNS["separate"].label in said and "'separate'" not in said


def test_the_sentence_for_a_report_counts_the_rows_that_have_a_verdict(app):
    lines = ["1,1"] * 20 + ["0,0"] * 25 + ["1,0"] * 5 + ["1,"] * 75 + ["0,"] * 75 + ["NA,"] * 10
    rows = "id,pred,label\n" + "\n".join(f"{at},{line}" for at, line in enumerate(lines))
    page = chosen(upload(press(app("estimate"), "Use my own data"), "rows.csv", rows.encode()), "random")
    said = "The classifier flagged 50.0% of 200 rows."
    assert said in answers(page)[0] and page.code[0].value.startswith(said)
