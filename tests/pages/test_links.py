"""Typed and pasted numbers, and the links that carry them."""

import random

import pytest

import quantlab as ql
from quantlab.errors import InputError
from quantlab.ui import links, number_text
from quantlab.ui.workspace import COUNT_NUMBERS, MATRIX_NUMBERS, Answers, Typed, UserData, Workspace
from tests.pages.user import (
    address,
    answers,
    chosen,
    fill,
    labelled,
    press,
    say,
    shows,
    strip,
    upload,
    words_on,
)

NUMBERS = {"tp": 135, "fp": 15, "fn": 30, "tn": 70, "flagged": 400, "total": 1000}
TYPED = {"data": "typed", **NUMBERS}


@pytest.mark.parametrize("seed", range(30))
def test_a_link_carries_exactly_what_was_typed(seed):
    rng = random.Random(seed)
    form = rng.choice(list(MATRIX_NUMBERS))
    first, *rest = MATRIX_NUMBERS[form] + COUNT_NUMBERS
    names = [first, *(name for name in rest if rng.random() < 0.7)]
    numbers = {
        name: rng.choice([0, 1, 0.125 if name in MATRIX_NUMBERS["exact"] else 10**15]) for name in names
    }
    own = UserData(typed=Typed(form, numbers), answers=Answers(sampling=rng.choice([None, "separate"])))
    links.follow(other := Workspace(), links.own_query(own))
    assert (other.own.typed, other.own.answers) == (own.typed, own.answers)


@pytest.mark.parametrize("name", NUMBERS)
@pytest.mark.parametrize("page", ["estimate", "operating_point"])
def test_a_number_that_a_link_leaves_out_is_asked_for(app, page, name):
    opened = app(page, sampling="separate", **{key: value for key, value in TYPED.items() if key != name})
    assert not answers(opened) and "" in [box.value for box in opened.main.text_input]


def test_a_bad_number_in_a_link_is_missing_and_said(app):
    page = app("estimate", **TYPED | {"tp": -3}, sampling="separate")
    assert not answers(page) and "“tp” to -3" in words_on(page)


def test_an_example_does_not_complete_half_of_a_second_count(app):
    page = app("estimate", example="santa-clara", view="change", other_total=800)
    assert "Give both counts" in words_on(page)


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        *((number_text.rate, text, (0.985, None)) for text in ("0.985", "0,985", "98.5", "98,5 %", ".985")),
        *((number_text.rate, text, (103 / 122, 122)) for text in ("103/122", "103 / 122", "103 out of 122")),
        *((number_text.count, text, 3330) for text in ("3330", "3,330", "3.330", "3 330", "3.33e3")),
        (number_text.amount, "900,000.5", 900_000.5),
        (number_text.amount, "1.250", 1.25),
        (number_text.several, "0.1, 0,5; 2", (0.1, 0.5, 2)),
    ],
)
def test_numbers_are_read_as_people_type_them(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        *((number_text.rate, text) for text in ("122/103", "1/0", "101", "-1", "high", "nan", "0.9-0.95")),
        *((number_text.count, text) for text in ("103/122", "12.5", "-3", "1e16", "inf", "1,23,4")),
        (number_text.number, "1,500"),
    ],
)
def test_anything_else_is_refused(parse, text):
    with pytest.raises(InputError, match="Type"):
        parse(text)


def test_rates_are_typed_as_fractions_or_percentages_and_a_slip_withdraws_the_answer(app):
    page = say(say(app("estimate", data="new"), "Way in", "type"), "What you know", "rates")
    fill(page, Sensitivity="103/122", Specificity="98.5", Known_negatives=400, Flagged=150, Out_of="3,330")
    matrix = ql.ConfusionMatrix(tp=103, fn=19, fp=6, tn=394)
    expected = ql.estimate(matrix, ql.Counts(flagged=150, total=3330), sampling="separate")
    assert shows(chosen(page, "separate"), expected)
    assert shows(app("estimate", **address(page)), expected)

    fill(press(page, "Change"), Specificity="985")
    assert not answers(page) and labelled(page.text_input, "Specificity").value == "985"
    assert "Type a rate" in page.error[0].value
    assert shows(fill(page, Specificity="394/400"), expected) and not page.error


def paste(page, text):
    return say(page, "Way in", "paste").text_area[0].set_value(text).run()


@pytest.mark.parametrize(
    "text", ["sensitivity 103/122, specificity 399/401", ",no,yes\nno,399,19\nyes,2,103"]
)
def test_a_link_carries_a_pasted_matrix_with_how_it_was_read(app, text):
    page = paste(app("estimate", data="new"), text)
    if "One question" in words_on(page):
        page.main.radio[0].set_value("columns").run()
    chosen(fill(page, Flagged=50, Out_of=3330), "separate")
    matrix = ql.ConfusionMatrix(tp=103, fn=19, fp=2, tn=399)
    expected = ql.estimate(matrix, ql.Counts(flagged=50, total=3330), sampling="separate")
    other = app("estimate", **address(page))
    assert shows(page, expected) and shows(other, expected) and "Numbers from the link" in strip(other)


def test_a_link_holds_nothing_of_a_file_or_of_pasted_rows(app):
    rows = "label,flagged,group\n" + "1,1,secret\n0,0,secret\n0,1,b\n,1,b\n" * 5
    for page in (
        paste(app("estimate", data="new"), rows),
        upload(app("estimate", data="new"), "a.csv", rows.encode()),
    ):
        assert answers(chosen(page, "random")) and address(page) == {"data": "file"}


@pytest.mark.parametrize("read", ["[1]", "{", '{"colour":"red"}', '{"truth":{"a":1}}', '{"bounds":[[1]]}'])
def test_a_link_with_bad_reading_options_gets_a_message(app, read):
    page = app("estimate", data="typed", matrix="70 15\n30 135", matrix_read=read)
    assert not answers(page) and (page.error or page.warning or "One question" in words_on(page))
