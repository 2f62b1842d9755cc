"""Regression and judges on Estimate, and battles on Compare systems."""

import pytest

import quantlab as ql
from quantlab import words
from tests.explaining.test_judges import JUDGES, battles, panel, ranked, share
from tests.explaining.test_regress import fit, rows_with
from tests.pages.user import answers, chosen, labelled, press, python_on, say, shows, words_on


def test_picked_columns_give_the_table_of_the_pages_python(app, give):
    rows = rows_with().rename(columns={"y": "label", "x": "__import__('os'), x"}).drop(columns="z_judge")
    page = chosen(give(app("estimate", data="new", view="regression"), rows), "random")
    assert "Pick the columns" in words_on(page)
    labelled(page.multiselect, "By these").set_value(["2", "3"]).run()
    expected = fit(rows_with(), family="logit")
    assert python_on(page)[0]["value"].tolist() == pytest.approx(expected["value"])
    assert page.dataframe[0].value["value"].tolist() == list(map(words.coefficient, expected["value"]))
    assert "'label' is higher with" in answers(page)[0]


def test_the_example_opens_on_a_regression(app):
    page = app("estimate", example="politeness", view="regression")
    assert page.dataframe[0].value["term"].tolist() == ["Intercept", "hedge", "first_person_plural"]


def test_several_judges_are_asked_about_and_compared(app, give):
    rows = panel().drop(columns="noise").replace({0.0: "no", 1.0: "yes"})
    page = give(app("estimate", data="new", view="judges"), rows)
    chosen(say(page, "Several judges can be used together", ",".join(JUDGES)), "random")
    assert shows(page, share(panel(), JUDGES))
    assert (
        page.dataframe[0].value["judge"].tolist()
        == python_on(page)[0]["judge"].tolist()
        == [*JUDGES, "all together"]
    )
    labelled(page.multiselect, "Further judges").set_value(["third"]).run()
    assert shows(page, share(panel(), ["first", "third"]))


def test_two_classes_are_counted_as_one_from_the_card(app, give):
    rows = (
        panel()[["label", "first"]]
        .replace({0.0: "complied", 1.0: "refused"})
        .rename(columns={"first": "judge"})
    )
    rows["label"] = rows["label"].mask((rows["label"] == "refused") & (rows.index % 2 == 0), "partly")
    page = chosen(give(app("estimate", data="new"), rows), "random")
    say(press(page, "Change"), "Class to count", "refused")
    labelled(page.multiselect, "Count these with it").set_value(["partly"]).run()
    assert shows(page, ql.estimate(ql.tally(panel(), flagged="first", label="label"), sampling="random"))


def test_battles_open_on_compare_systems(app, give):
    rows = battles().replace({1.0: "a", 0.0: "b", 0.5: "tie"})
    page = chosen(give(press(app("compare_systems"), "Use my own data"), rows, zone="target"), "random")
    assert answers(page)[0].startswith("ant is ahead of") and "first position" in words_on(page)
    assert python_on(page)[0]["value"].tolist() == pytest.approx(ranked(battles())["value"])
