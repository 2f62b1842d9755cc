"""The Plan labels page, without a browser."""

import numpy as np
import pytest

import quantlab as ql
from quantlab.simulation.classifier import Classifier
from quantlab.spreadsheets import to_csv
from tests.pages.surveys import survey
from tests.pages.user import answers, chosen, follow, labelled, reply, upload, words_on

ROWS = Classifier(0.85, 0.1).rows(3000, 0.2, np.random.default_rng(0)).assign(item=range(3000))
TARGET = to_csv(ROWS.drop(columns="label"))


@pytest.mark.parametrize(("tpr", "fpr"), [(0, 0), (1, 1), (0, 1), (1, 0)])
@pytest.mark.parametrize("goal", ["budget", "margin"])
def test_rates_at_their_ends_get_a_plan(app, goal, tpr, fpr):
    assert "Label " in answers(app("plan_labels", goal=goal, budget=200, tpr=tpr, fpr=fpr))[0]


def test_scores_that_are_no_probabilities_wait_for_a_threshold(app):
    scores = ROWS.assign(score=np.round(100 * ROWS["score"])).drop(columns="label")
    page = upload(app("plan_labels"), "rows.csv", to_csv(scores), "target")
    if page.radio and "scores" in page.radio[0].label:
        page.radio[0].set_value("other").run()
    assert not answers(page) and "Above which score is a row flagged?" in words_on(page)
    labelled(page.text_input, "Flag scores above").set_value("50").run()
    assert "Label " in answers(page)[0] and "threshold=50.0" in page.code[0].value


def test_a_pilot_among_the_rows_counts_once_it_is_said_to_be_random(app):
    page = upload(
        app("plan_labels"),
        "rows.csv",
        to_csv(ROWS.assign(label=ROWS["label"].astype(int).head(120))),
        "target",
    )
    assert "Label " in answers(page)[0] and "**Labels chosen:** none in use yet" in words_on(page)
    labelled(page.radio, "picked at random").set_value("random").run()
    assert "**Your data:** rows.csv" in words_on(page) and "**Labels chosen:** at random" in words_on(page)
    assert "from 120 labels. About" in answers(page)[0]


def test_a_sheet_with_only_the_positives_marked_is_asked_about(app, capsys, tmp_path, monkeypatch):
    sheet = ql.draw_sheet(
        TARGET, ql.plan_labels(target=ql.read_predictions(TARGET), tpr=0.85, fpr=0.1, margin=0.025)
    )
    truth = ROWS["label"][sheet["item"].astype(int)].to_numpy()
    saved = to_csv(sheet.assign(label=np.where(truth & (sheet["quantlab_order"] <= 90), 1, np.nan)))
    page = upload(app("plan_labels"), "sheet.csv", saved)
    labelled(page.radio, "Does a blank mean no").set_value("no").run()
    labelled(page.text_input, "Down to which row").set_value("90").run()
    standing = answers(page)[1].replace("*", "")
    assert "from 90 labels" in standing and standing.endswith("would reach ±2.5.")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheet.csv").write_bytes(saved)
    exec(page.code[0].value)
    assert standing in capsys.readouterr().out


def test_blanks_that_are_unlabelled_are_asked_about_once(app):
    sheet = ql.draw_sheet(TARGET, 100)
    marks = np.where(sheet["quantlab_order"] % 5 == 0, 1, np.nan)
    page = upload(app("plan_labels"), "sheet.csv", to_csv(sheet.assign(label=marks)))
    labelled(page.radio, "Does a blank mean no").set_value("unlabelled").run()
    assert "from 20 labels" in answers(page)[1] and "Skipped or marked unsure" in words_on(page)


def test_a_survey_is_planned_with_its_weights_and_clusters(app):
    page = upload(app("plan_labels", margin=0.08), "survey.csv", to_csv(survey()), "target")
    reply(page, "survey_weight", "village")
    labelled(page.radio, "picked at random").set_value("random").run()
    assert (
        f"from {survey()['label'].count()} labels" in answers(page)[0]
        and "survey_weight" in page.code[0].value
    )


def test_a_sheet_that_waits_for_its_rows_shows_no_plan_for_other_numbers(app):
    sheet = ql.draw_sheet(ROWS.assign(views=ROWS["item"] + 1).drop(columns="label"), 20, weight="views")
    page = upload(app("plan_labels"), "sheet.csv", to_csv(sheet.assign(label=[0, 1] * 10)))
    assert not answers(page) and "does not open alone" in page.error[0].value


def test_a_sheet_for_systems_leads_on_to_its_own_groups(app):
    rows = ROWS.assign(system=np.where(ROWS["item"] % 2, "new", "old"), prompt=ROWS["item"] // 2)
    target = to_csv(rows.drop(columns="label"))
    sheet = ql.draw_sheet(target, 40, labelled="clusters", group="system", cluster="prompt")
    sheet["label"] = ROWS["label"][sheet["item"].astype(int)].to_numpy(int)
    page = upload(
        upload(app("plan_labels", margin=0.1), "sheet.csv", to_csv(sheet)), "rows.csv", target, "target"
    )
    assert "for every difference" in answers(page)[0]
    (link,) = (each.proto for each in page.get("page_link") if each.proto.label.startswith("See it"))
    assert link.page == "estimate" and "view=groups" in link.query_string


def test_labels_under_an_unfamiliar_name_are_asked_about_and_go_on_to_the_plan(app):
    checked = ROWS["label"].map({1: "Positive", 0: "Negative"}).where(ROWS["item"] < 300)
    page = upload(app("estimate", data="new"), "rows.csv", to_csv(ROWS[["score"]].assign(PCR=checked)))
    assert answers(chosen(reply(page, "PCR"), "random"))
    assert "from 300 labels" in answers(follow(page, "plan_labels"))[0]
