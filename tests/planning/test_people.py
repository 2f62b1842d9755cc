"""Sheets that several people fill in, in a spreadsheet or another tool, and that outlive their file."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

import quantlab as ql
from quantlab.intervals import share_interval

FILES = Path(__file__).parent / "files"


def target(size=2000):
    rng = np.random.default_rng(0)
    truth = rng.random(size) < 0.3
    score = np.clip(0.3 + 0.4 * truth + rng.normal(0, 0.15, size), 0.01, 0.99).round(3)
    texts = [f"=text {at} " + "words " * (at % 40) for at in range(size)]
    return pd.DataFrame({"id": np.arange(size) + 7, "text": texts, "score": score}), pd.Series(
        truth * 1, np.arange(size) + 7
    )


ROWS, TRUTH = target()
SHEET = ql.draw_sheet(ROWS, 120)
ANN = SHEET.assign(label=TRUTH[SHEET["id"]].to_numpy())
BOB = ANN.assign(label=(ANN["label"] + (ANN.index % 10 == 0)).mod(2).where(ANN.index < 60))


def limits(filled):
    result = filled.estimate()
    return np.round([result.value, result.low, result.high], 9).tolist()


def test_a_workbook_is_laid_out_for_the_labeller_and_stays_blind(tmp_path):
    ql.write_sheet(SHEET, path := tmp_path / "sheet.xlsx")
    tab = (book := openpyxl.load_workbook(path)).active
    shown = [cell.value for cell in tab[2] if not tab.column_dimensions[cell.column_letter].hidden]
    assert shown == ["id", "text", "label"] and tab["A1"].value.startswith("Write 1")
    assert (
        tab["B3"].alignment.wrap_text and tab["B3"].data_type == "s" and tab["B3"].value.startswith("=text")
    )
    assert tab.data_validations.dataValidation[0].formula1 == '"1,0,unsure"'
    for number, label in enumerate(ANN["label"], 3):
        tab[f"C{number}"] = label
    book.save(path)
    assert limits(ql.read_sheet(path, ROWS)) == limits(ql.read_sheet(ANN, ROWS))
    with pytest.raises(ql.InputError, match="may hold labels"):
        ql.write_sheet(SHEET, path)


def test_a_sheet_that_libreoffice_filled_in_and_saved_is_read():
    filled = ql.read_sheet(FILES / "filled_in_libreoffice.xlsx", ROWS)
    assert filled.table["label"].tolist() == TRUTH[filled.table["id"]].tolist() and len(filled.table) == 120


def test_two_people_agree_as_fleiss_has_it_and_their_ties_are_unsure():
    filled = ql.read_sheet([ANN, BOB], ROWS)
    ones = (ANN["label"] + BOB["label"])[:60]
    kappa = fleiss_kappa(np.column_stack([ones, 2 - ones]))
    assert f"agree 90.0% of the time (Fleiss' kappa {kappa:.2f})" in str(filled)
    assert (filled.rows.labels, filled.rows.unsure) == (114, 6)
    assert ql.agreement(filled.rows, **filled.design)["rater_kappa"].iloc[0] == pytest.approx(kappa)
    second_column = ANN.assign(**{"Label (Bob)": BOB["label"]})
    assert ql.read_sheet(second_column, ROWS).rows == filled.rows
    assert limits(ql.read_sheet([ANN, BOB])) == limits(filled)


def test_a_majority_decides_and_a_mean_keeps_the_halves():
    assert limits(ql.read_sheet([ANN, BOB, ANN.copy()], ROWS)) == limits(ql.read_sheet(ANN, ROWS))
    mean = ql.read_sheet([ANN, BOB], ROWS, combine="mean")
    assert (
        mean.rows.count @ mean.rows.rating
        == pd.concat([ANN["label"], BOB["label"]], axis=1).mean(axis=1).sum()
    )
    assert mean.estimate().low < TRUTH.mean() < mean.estimate().high
    assert ql.load([ANN, BOB], target=ROWS, combine="mean").target == mean.rows


def test_the_sheet_of_disagreements_settles_them(tmp_path):
    open_rows = ql.read_sheet([ANN, BOB], ROWS).disagreements
    assert open_rows["id"].tolist() == ANN["id"][:60:10].tolist() and "person 2 wrote" in open_rows
    ql.write_sheet(
        open_rows.assign(label=TRUTH[open_rows["id"]].to_numpy()), settled := tmp_path / "settled.xlsx"
    )
    filled = ql.read_sheet([settled, ANN, BOB], ROWS)
    assert filled.disagreements.empty and not filled.warnings and "agree 90.0%" in str(filled)
    assert limits(filled) == limits(ql.read_sheet(ANN, ROWS))
    with pytest.raises(ql.InputError, match="together with the filled sheets"):
        ql.read_sheet(settled, ROWS)


def test_two_people_who_mark_only_the_ones_disagree_where_one_left_a_blank():
    sheets = [each.assign(label=each["label"].where(each["label"] == 1)) for each in (ANN, BOB.fillna(ANN))]
    filled = ql.read_sheet(sheets, ROWS, blank="no", down_to=120)
    assert 5 <= len(filled.disagreements) <= 6 and filled.rows.labels + filled.rows.unsure == 120


def label_studio(*people):
    def annotation(label):
        result = {"from_name": "verdict", "type": "choices", "value": {"choices": ["Yes" if label else "No"]}}
        return {"id": 5, "completed_by": 1, "was_cancelled": False, "result": [result], "lead_time": 3.2}

    return [
        {"id": at + 1, "data": {"id": int(row["id"]), "text": row["text"]}}
        | {"annotations": [annotation(each["label"][at]) for each in people if pd.notna(each["label"][at])]}
        for at, row in ANN.iterrows()
    ]


@pytest.mark.parametrize("people", [[ANN], [ANN, BOB]])
def test_label_studios_exports_keep_the_design(people):
    expected = ql.read_sheet(people, ROWS).rows
    assert ql.read_sheet(SHEET, ROWS, labels=json.dumps(label_studio(*people))).rows == expected
    lines = pd.concat([each.dropna(subset="label").assign(annotator=at) for at, each in enumerate(people)])
    flat = lines.assign(
        id=lines.index + 1, annotation_id=range(len(lines)), verdict=lines["label"], label=None
    )
    assert ql.load([SHEET, flat.to_csv(index=False)], target=ROWS).target == expected


def test_any_table_of_ids_and_labels_is_joined_and_a_stranger_is_refused():
    plan = ql.plan_labels(target=ql.tally(ROWS, score="score"), tpr=0.9, fpr=0.1, budget=100)
    sheet = ql.draw_sheet(ROWS, plan)
    export = TRUTH[sheet["id"]].rename("answer").rename_axis("ID").reset_index()[::-1]
    assert ql.load(sheet, target=ROWS, labels=export).design["sampling"] == "by-prediction"
    with pytest.raises(ql.InputError, match="that the sheet lacks"):
        ql.read_sheet(sheet, ROWS, labels=TRUTH.rename("answer").rename_axis("id").reset_index())


def test_random_labels_serve_rows_that_were_scored_again():
    again = ROWS.assign(score=(ROWS["score"] ** 2).round(3)).sample(frac=1, random_state=0)
    with pytest.raises(ql.AmbiguousInput, match="scored again"):
        ql.read_sheet(ANN, again)
    expected = ql.tally(
        score=again["score"].to_numpy(), label=TRUTH[ANN["id"]].reindex(again["id"]).to_numpy()
    )
    assert ql.read_sheet(ANN, again, same_target=True).rows == expected


def test_labels_drawn_by_score_keep_their_chances():
    plan = ql.plan_labels(target=ql.tally(ROWS, score="score"), tpr=0.9, fpr=0.1, budget=300)
    sheet = ql.draw_sheet(ROWS, plan)
    again = ROWS.assign(score=np.random.default_rng(1).random(len(ROWS)).round(2))
    filled = ql.read_sheet(sheet.assign(label=TRUTH[sheet["id"]].to_numpy()), again, same_target=True)
    table, result = filled.table, filled.estimate()
    assert (1 / table["probability"]).sum() == pytest.approx(len(ROWS))
    assert result.value == pytest.approx(
        np.average(table["label"], weights=1 / table["probability"]), abs=0.02
    )
    assert result.low < TRUTH.mean() < result.high


@pytest.mark.parametrize("at_the_top", [False, True])
def test_a_file_that_has_grown_is_counted_as_far_as_it_was_drawn_from(at_the_top):
    parts = [ROWS, ROWS[:500].assign(id=ROWS["id"][:500] + 10_000, score=0.99)]
    filled = ql.read_sheet(ANN, pd.concat(parts[:: 1 - 2 * at_the_top], ignore_index=True))
    assert (
        filled.rows == ql.read_sheet(ANN, ROWS).rows and "grown by 500 rows" in filled.estimate().warnings[0]
    )


def test_a_third_system_joins_two_that_have_labels():
    answers = pd.concat(
        [
            ROWS[:300].assign(system=name, score=np.roll(ROWS["score"][:300], at))
            for at, name in enumerate("abc")
        ]
    ).sort_values("id", kind="stable")
    sheet = ql.draw_sheet(
        answers.query("system != 'b'"), 50, labelled="clusters", group="system", cluster="id"
    )
    rows = ql.read_sheet(sheet.assign(label=TRUTH[sheet["id"]].to_numpy()), answers).rows
    assert rows.add_up(rows.count * rows.has_label, "group").tolist() == [50, 0, 50]


def test_rows_with_no_classifier_give_the_labels_own_interval():
    sheet = ql.draw_sheet(ROWS[["text"]].assign(id=ROWS["id"].map("doc-{}".format)), 100)
    labels = TRUTH[sheet["id"].str[4:].astype(int)].to_numpy()
    result, own = (
        ql.read_sheet(sheet.assign(label=labels)).estimate(),
        share_interval(labels.sum(), 100, 0.95),
    )
    assert (result.value, result.low, result.high) == pytest.approx(np.array(own), abs=0.004)
    assert "Raw" not in str(result) and list(sheet)[:4] == ["quantlab_id", "text", "id", "label"]
    rows = ql.load(target=ROWS[["text"]], flagged="no classifier").target
    assert ql.plan_labels(target=rows, margin=0.05).labels == pytest.approx(384, rel=0.1)
