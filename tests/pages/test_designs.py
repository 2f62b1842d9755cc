"""The pages take every role and design, and the Python that they hand out gives the view on show."""

import re

import numpy as np
import pytest

import quantlab as ql
from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.examples import EXAMPLES
from quantlab.plots.group_figures import shares
from tests.pages.surveys import survey
from tests.pages.test_links import TYPED
from tests.pages.user import (
    answers,
    chosen,
    fill,
    follow,
    labelled,
    press,
    reply,
    say,
    strip,
    upload,
    words_on,
)

ROLES = {"flagged": "prediction", "label": "label"}


@pytest.fixture
def load(app, give):
    return lambda rows, **settings: give(app("estimate", data="new", **settings), rows)


def printed(page, capsys):
    exec(page.expander[-1].code[0].value, {})
    return capsys.readouterr().out


def gives(page, result, capsys):
    ends = [words.percent(x) for x in (result.value, result.low, result.high)]
    return all(end in text for text in (answers(page)[0], printed(page, capsys)) for end in ends)


def test_a_weight_can_be_declined_and_the_scope_narrowed(load, capsys):
    page = load(rows := survey().drop(columns="village"))
    assert not answers(page)
    chosen(reply(page, ""), "random")
    counted = ql.tally(rows, weight=False, **ROLES)
    assert gives(page, ql.estimate(counted, sampling="random"), capsys) and not page.warning
    say(page, "The answer is about", "rows")
    assert gives(page, ql.estimate(counted, sampling="random", scope="rows"), capsys)
    chosen(press(page, "Change"), "separate")
    assert gives(page, ql.estimate(counted, sampling="separate"), capsys)


@pytest.mark.parametrize(
    "design", [each for each in DESIGNS.values() if each.role], ids=lambda each: each.key
)
def test_a_design_asks_for_its_column_once_for_both_files(load, give, design, capsys):
    rows = survey().assign(x=lambda rows: np.where(rows.survey_weight > 500, 0.5, 0.25))[
        [*ROLES.values(), "x"]
    ]
    labels, target = rows.dropna(), rows.drop(columns="label")
    page = chosen(give(load(labels), target, "target.csv", "target"), design.key)
    assert not answers(page)
    say(page, "Which column holds", "x")
    both = {"stratum": "x"} if design.role == "stratum" else {}
    sides = ql.tally(labels, **ROLES, **{design.role: "x"}), ql.tally(target, flagged="prediction", **both)
    assert gives(page, ql.estimate(*sides, sampling=design.key), capsys)
    assert "Lower the threshold" in answers(follow(page, "operating_point"))[0]


def test_a_matrix_is_offered_no_design_that_needs_a_column(app):
    offered = labelled(app("estimate", **TYPED).radio, "How were the labelled").options
    assert sorted(offered) == sorted(each.label for each in DESIGNS.values() if not each.role)


def test_rates_are_shown_weighted_for_labels_drawn_by_verdict(app):
    cells = {"tp": 80, "fp": 20, "fn": 10, "tn": 90, "flagged": 100, "total": 1000}
    # Of 1,000 rows, 80 flagged and 90 unflagged ones are positive; 20 and 810 are negative.
    said = f"sensitivity is {words.percent(80 / 170)} and the specificity {words.percent(810 / 830)}"
    assert said in words_on(app("estimate", data="typed", sampling="by-prediction", **cells))


def test_rates_without_sizes_are_taken_as_exact_only_when_the_user_says_so(app, capsys):
    page = app("estimate", data="typed", given="rates", alpha=0.96, beta=0.11, flagged=300, total=1000)
    assert not answers(page)
    labelled(page.checkbox, "take the rates as exact").check().run()
    assert f"about **{words.percent((0.3 - 0.11) / (0.96 - 0.11))}**" in answers(page)[0]
    assert strip(page)["Rates"] == "taken as exact" and "taken as exact" in printed(page, capsys)
    assert answers(follow(page, "operating_point"))


@pytest.mark.parametrize("method", ["auto", "adjusted-count", "direct"])
def test_two_groups_differ_by_what_the_table_shows(load, method, capsys):
    rows = survey(4, 200).rename(columns={"village": "group"}).drop(columns="survey_weight")
    page = chosen(load(rows, view="groups", method=method, replicates=100), "random")
    value = page.dataframe[0].value.set_index("group")["value"]
    said = re.search(r"than in v2: (\S+) points", words_on(page))[1]
    assert float(said.replace("−", "-")) == pytest.approx(value["v3"] - value["v2"], abs=0.11)
    assert f"Difference: {said} points" in printed(page, capsys)


def test_typing_the_counts_opens_no_form_above_them(app):
    page = upload(app("estimate", data="new"), "matrix.csv", b"tp,fp,fn,tn\n135,15,30,70")
    assert [box.label for box in fill(page, Flagged=400, Out_of=1000).text_input] == ["Flagged", "Out of"]
    assert "34.8%" in answers(chosen(page, "separate"))[0]
    assert not page.main.text_input


def test_exact_rates_take_the_place_of_a_file(app):
    page = press(upload(app("estimate", data="new"), "matrix.csv", b"tp,fp,fn,tn\n135,15,30,70"), "Change")
    labelled(page.segmented_control, "Way in").set_value("type").run()
    fill(say(page, "What you know", "rates"), Sensitivity=0.9, Specificity=0.8)
    facts = strip(labelled(page.checkbox, "as exact").check().run())
    assert (facts["Your data"], facts["Set aside"]) == (
        "sensitivity (recall) 90%, specificity 80%",
        "matrix.csv",
    )


def test_the_other_rows_need_both_counts(app):
    page = fill(app("estimate", sampling="separate", view="change", **TYPED), Other_rows_in_all=800)
    assert "Give both counts" in words_on(page)
    assert "+11.7 points" in words_on(fill(page, Flagged_in_the_other_rows=260))


def test_the_python_for_all_topics_gives_the_table(app, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "companies.csv").write_bytes(EXAMPLES["companies"].csv)
    page = app("estimate", example="companies", view="topics")
    values = re.findall(r"Corrected share: (\S+)%", printed(page, capsys))
    assert list(map(float, values)) == page.dataframe[0].value["value"].tolist()


@pytest.mark.parametrize(
    ("column", "names", "shown"),
    [
        ("when", ["2015-W10", "2015-W9", "2014-W52"], ["2014-W52", "2015-W9", "2015-W10"]),
        ("when", ["Q1 2016", "Q4 2015", "Q2 2015"], ["Q2 2015", "Q4 2015", "Q1 2016"]),
        ("when", ["Q1 24", "Q4 23", "Q2 24"], ["Q4 23", "Q1 24", "Q2 24"]),
        ("when", ["Jan", "Nov", "Dec"], ["Nov", "Dec", "Jan"]),
        ("when", ["Oct", "Jan", "Mar"], ["Jan", "Mar", "Oct"]),
        ("month", ["Jan-24", "Sept-23", "Dec-23"], ["Sept-23", "Dec-23", "Jan-24"]),
        ("when", ["Oct 2023", "Sept 2023", "Nov 2023"], ["Sep 2023", "Oct 2023", "Nov 2023"]),
        ("when", ["2024-02-29", "2023-12-31", "2024-01-31"], ["Dec 2023", "Jan 2024", "Feb 2024"]),
        ("when", ["2024-04-01", "2023-10-01", "2024-01-01"], ["2023 Q4", "2024 Q1", "2024 Q2"]),
        ("week", [10, 9, 11], ["9", "10", "11"]),
        ("when", ["2024-02-01", "2023-12-01", "2024-01-01"], ["Dec 2023", "Jan 2024", "Feb 2024"]),
    ],
)
def test_periods_are_named_as_people_write_them_in_time_order(load, column, names, shown):
    rows = survey(3)[list(ROLES.values())].assign(**{column: np.resize(names, 120)})
    page = chosen(load(rows, method="direct"), "random")
    say(page, "For a share by month", column)
    assert page.dataframe[0].value["group"].tolist() == shown


def test_the_python_for_pasted_rows_needs_no_file(app, capsys):
    rows = survey(10)[list(ROLES.values())]
    page = app("estimate", data="new")
    labelled(page.segmented_control, "Way in").set_value("paste").run()
    chosen(page.text_area[0].set_value(rows.to_csv(index=False)).run(), "random")
    assert gives(page, ql.estimate(ql.tally(rows, **ROLES), sampling="random"), capsys)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_axis_of_a_few_months_marks_months():
    rows = ql.tally(flagged=[1, 0] * 20, group=["2024-02-01"] * 20 + ["2024-01-01"] * 20)
    table = ql.estimate_groups(ql.ConfusionMatrix(tp=90, fp=5, fn=10, tn=95), rows, sampling="separate")
    axis = shares(table).layout.xaxis
    assert axis.ticktext == ("Jan 2024", "Feb 2024") and len(axis.tickvals) == 2
