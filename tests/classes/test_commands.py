"""quantlab classes and quantlab accuracy."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

MAP = files("quantlab.examples") / "land_cover.csv"
MATRIX, MAPPED = (Path(__file__).parent / "files" / f"map_three_strata{end}.csv" for end in ("", "_target"))
BY_CLASS = ("--sampling", "by-prediction")


def test_the_areas_of_the_published_map(cli):
    status, out, _ = cli("classes", MAP, *BY_CLASS, "--size", 900_000)
    assert status == 0
    assert [line.split()[-3] for line in out.splitlines()[1:5]] == ["21,158", "11,686", "285,770", "581,386"]


def test_its_accuracies_under_the_map_makers_names(cli):
    _, out, _ = cli("accuracy", MAP, *BY_CLASS)
    for name, figures in (
        ("user's accuracy", "88.0% 73.3% 92.7% 96.3%"),
        ("producer's accuracy", "74.9% 84.7% 93.5% 96.2%"),
        ("Overall accuracy", "94.7%"),
    ):
        assert [line.split()[-4] for line in out.splitlines() if name in line] == figures.split()


@pytest.mark.parametrize("target", [MAPPED, "wood=0.69,grass=0.3,burnt=0.01"])
def test_a_target_is_a_file_or_typed_sizes(cli, target):
    rows = json.loads(cli("classes", MATRIX, target, *BY_CLASS, "--json")[1])
    assert {row["class"]: round(row["value"], 4) for row in rows} == {
        "burnt": 0.009,
        "grass": 0.2997,
        "wood": 0.6913,
    }


def test_a_yes_or_no_matrix_has_an_accuracy_too(cli):
    rows = json.loads(cli("accuracy", "tp=135,fp=15,fn=30,tn=70", "--sampling", "random", "--json")[1])
    assert rows[0]["value"] == pytest.approx(0.9)
    assert (rows[-1]["class"], rows[-1]["value"]) == (None, pytest.approx(0.82))


def test_classes_by_group_and_ratings(cli, tmp_path):
    rows = tmp_path / "rows.csv"
    lines = [
        f"{group},{true},{said}\n" for group in "xy" for true, said in ("11", "22", "33", "12", "33", " 1")
    ]
    rows.write_text("group,label,pred\n" + "".join(lines) * 10)
    table = json.loads(cli("classes", rows, "--by", "group", "--sampling", "random", "--json")[1])
    assert [(row["group"], row["value"]) for row in table[:2]] == [
        ("x", pytest.approx(0.5)),
        ("x", pytest.approx(1 / 6)),
    ]
    assert "Corrected mean" in cli("estimate", rows, "--bounds", 1, 3, "--sampling", "random")[1]
    assert "row 3" in cli("estimate", rows, "--bounds", 1, 2, "--sampling", "random")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wood=69,gras=30"], "'gras'"),
        (["wood=69,000,grass=30"], "no commas"),
        (["wood=many"], "size of 'wood'"),
        (["400/1000"], "predicted class of each row"),
        ([], "Give them as TARGET"),
        ([MAPPED, "--positive", "wood"], "quantlab estimate"),
    ],
)
def test_bad_arguments_are_named(cli, arguments, message):
    status, _, error = cli("classes", MATRIX, *arguments, *BY_CLASS)
    assert status == 2
    assert message in error


@pytest.mark.parametrize(
    ("headings", "sizes"),
    [
        ("Total,Area (ha),Wi", ["100,50,0.01", "100,1500,0.3", "100,3450,0.69"]),
        ("Wi", ["0.01", "0.3", "0.69"]),
        ("Total area", ["0.5", "15", "34.5"]),
        ("Size", ["10", "300", "690"]),
    ],
)
def test_sizes_stand_beside_a_matrix_under_many_headings(cli, tmp_path, headings, sizes):
    lines = zip(["burnt,60,30,10", "grass,1,92,7", "wood,0,3,97"], sizes, strict=True)
    file = tmp_path / "map.csv"
    file.write_text(f"Map\\Reference,burnt,grass,wood,{headings}\n" + "\n".join(map(",".join, lines)))
    _, out, said = cli("classes", file, *BY_CLASS, "--json")
    assert [row["value"] for row in json.loads(out)] == pytest.approx([0.009, 0.2997, 0.6913])
    assert ("taken as exact" in said) == (headings != "Size")


@pytest.mark.parametrize(
    ("heading", "first", "message"), [("Size", 8, "only adds up"), ("Weight", 9, "adds up to 30")]
)
def test_a_column_that_is_no_sizes_is_refused(cli, tmp_path, heading, first, message):
    lines = f"a,{first},1,1,10\nb,1,8,1,10\nc,0,1,9,10"
    (file := tmp_path / "map.csv").write_text(f"Map\\Reference,a,b,c,{heading}\n{lines}")
    assert message in cli("classes", file, *BY_CLASS)[2]


def test_verdicts_that_are_not_the_likeliest_class_are_the_ones_judged(cli, tmp_path):
    lines = "a,a,0.8,0.1,0.1\nb,b,0.1,0.8,0.1\nc,c,0.5,0.1,0.4\n"
    (file := tmp_path / "rows.csv").write_text("label,pred,p_a,p_b,p_c\n" + lines * 10)
    for flags, accuracy in (((), 1), (("--flagged", ""), 2 / 3)):
        rows = json.loads(cli("accuracy", file, "--sampling", "random", "--json", *flags)[1])
        assert rows[-1]["value"] == pytest.approx(accuracy)


def test_ratings_without_their_bounds_are_recognised(cli, tmp_path):
    (file := tmp_path / "rows.csv").write_text("human,judge\n" + "1,2\n3,3\n5,4\n,3\n" * 5)
    assert '--bounds "1 5"' in cli("estimate", file, "--sampling", "random")[2]
