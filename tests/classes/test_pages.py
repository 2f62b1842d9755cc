"""Several classes, accuracy and ratings on the Estimate page."""

import io
from pathlib import Path

import pandas as pd
import pytest

import quantlab as ql
from tests.pages.shown import figures
from tests.pages.user import address, answers, chosen, fill, labelled, press, reply, upload

MATRIX, MAPPED = (Path(__file__).parent / "files" / f"map_three_strata{end}.csv" for end in ("", "_target"))
SHARES = "**0.90%** burnt, **30.0%** grass and **69.1%** wood"
RATED = "system,human,judge_score\n" + "a,2,30\na,4,80\na,,60\nb,5,90\nb,3,\nb,,70\n" * 20


def own(app):
    return press(app("estimate"), "Use my own data")


def printed(page, capsys):
    """What the page's own Python prints."""
    exec(page.code[-1].value, {})
    return capsys.readouterr().out


def test_the_map_example_gives_the_published_figures(app, capsys, monkeypatch, tmp_path):
    page = app("estimate", example="land-cover")
    assert page.dataframe[0].value["amount"].round().tolist() == [21_158, 11_686, 285_770, 581_386]
    assert len(figures(page)) == 2
    (tmp_path / "land-cover.csv").write_bytes(
        (MATRIX.parents[3] / "quantlab/examples/land_cover.csv").read_bytes()
    )
    monkeypatch.chdir(tmp_path)
    assert "deforestation" in printed(page, capsys)
    page = app("estimate", example="land-cover", view="accuracy")
    assert "**94.7%**" in answers(page)[0]
    assert page.dataframe[0].value["value"][:2].tolist() == [88.0, 74.9]


def test_a_matrix_opens_on_all_classes_and_one_of_them_gets_its_row(app, capsys, monkeypatch):
    page = upload(own(app), MATRIX.name, MATRIX.read_bytes())
    page = chosen(upload(page, MAPPED.name, MAPPED.read_bytes(), "target"), "by-prediction")
    assert SHARES in answers(page)[0]
    assert not any("against the rest" in each.value for each in page.caption)
    monkeypatch.chdir(MATRIX.parent)
    assert "0.2997" in printed(page, capsys)
    labelled(press(page, "Change").selectbox, "Class to count").set_value("grass").run()
    assert "**30.0%**" in answers(page)[0]
    assert "30.0%" in printed(page, capsys)


@pytest.mark.parametrize("sizes", [(1000, 30_000, 69_000), (0.01, 0.3, 0.69)])
def test_the_sizes_can_be_typed(app, sizes):
    page = upload(own(app), MATRIX.name, MATRIX.read_bytes())
    for name, size in zip(("burnt", "grass", "wood"), sizes, strict=True):
        labelled(page.text_input, name).set_value(str(size))
    assert SHARES in answers(chosen(press(page, "Use these counts"), "by-prediction"))[0]


def test_a_table_of_hectares_with_decimals_gives_the_sizes(app):
    page = upload(own(app), MATRIX.name, MATRIX.read_bytes())
    page = upload(page, "areas.csv", b"Map class;Hectares\nburnt;12,5\ngrass;375\nwood;862,5\n", "target")
    labelled(page.radio, "verdict").set_value("Map class").run()
    labelled(page.radio, "each line stands for").set_value("Hectares").run()
    page = chosen(page, "by-prediction")
    assert page.dataframe[0].value["amount"].tolist() == pytest.approx([11.25, 374.625, 864.125])


def test_the_whole_matrix_can_be_typed_with_shares_as_its_sizes(app):
    page = own(app)
    next(each for each in page.get("button_group") if each.label == "Way in").set_value("type").run()
    labelled(page.radio, "What you know").set_value("classes").run()
    labelled(page.text_input, "The classes").set_value("burnt, grass, wood").run()
    rows = {"burnt": (60, 30, 10, 0.01), "grass": (1, 92, 7, 0.3), "wood": (None, 3, 97, 0.69)}
    for said, (*cells, size) in rows.items():
        labelled(page.text_input, f"Size of predicted {said}").set_value(str(size))
        for true, cell in zip(rows, cells, strict=True):
            labelled(page.text_input, f"Predicted {said}, truly {true}").set_value(str(cell or ""))
    page = fill(chosen(press(page, "Use this matrix"), "by-prediction"), Size_of_the_whole=5000.0)
    assert "**0.90%** burnt (45.0), **30.0%** grass (1,498)" in answers(page)[0]
    assert page.dataframe[0].value["amount"].tolist() == pytest.approx([45, 1498.5, 3456.5])
    assert answers(app("estimate", **address(page))) == answers(page), "the link carries the matrix"
    labelled(press(fill(page, Its_unit="hectares"), "Change").selectbox, "Class to count").set_value(
        "grass"
    ).run()
    assert "flagged 30.0% of the whole" in answers(page)[0] and "or 1,498 hectares" in answers(page)[0]


def test_ratings_are_recognised_and_confirmed(app):
    page = upload(own(app), "rated.csv", RATED.replace("system", "group").encode())
    assert "Ratings from 1 to 5" in page.main.radio[0].options
    assert "row 4" in fill(page, the_lowest_and_the_highest="1 4").error[0].value
    fill(page, Lowest_and_highest="1 5")
    assert "mean rating is about **3.5" in answers(chosen(page, "random"))[0]
    next(each for each in page.get("button_group") if each.label == "View").set_value("groups").run()
    rows = ql.tally(
        pd.read_csv(io.StringIO(RATED)), score="judge_score", label="human", group="system", bounds=(1, 5)
    )
    expected = ql.estimate_groups(rows, sampling="random")["value"].tolist()
    assert page.dataframe[0].value["value"].tolist() == pytest.approx(expected)


def test_numbers_may_be_classes_instead(app):
    page = upload(own(app), "ids.csv", b"label,pred\n" + b"0,0\n1,1\n2,2\n2,1\n" * 20)
    assert "**50.0%** 2" in answers(chosen(reply(page, ""), "random"))[0]


def test_a_yes_or_no_label_has_an_accuracy_and_an_amount(app):
    page = fill(app("estimate", example="santa-clara"), Size_of_the_whole=1_000_000.0)
    assert ", or 11,9" in answers(page)[0]
    assert "recall **84.4%**" in answers(app("estimate", example="santa-clara", view="accuracy"))[0]
