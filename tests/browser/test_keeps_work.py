"""A step off the straight path loses nothing, and never passes an example or a guess off as the user's answer."""

import re

import pytest

import quantlab as ql
from quantlab import words
from quantlab.designs import DESIGNS
from tests.browser.driver import Visitor, serving
from tests.browser.walk import frames

RANDOM, SEPARATE = (DESIGNS[key].label for key in ("random", "separate"))
MATRIX = {"True positives": 412, "False negatives": 88, "False positives": 61, "True negatives": 2439}


@pytest.fixture
def files(tmp_path):
    for name, frame in frames().items():
        frame.to_csv(tmp_path / name, index=False)
    return tmp_path


def type_briskly(visitor, numbers):
    visitor.page.get_by_label(next(iter(numbers)), exact=True).click()
    for label, value in numbers.items():
        visitor.page.get_by_label(label, exact=True).press_sequentially(str(value))
    visitor.page.keyboard.press("Enter")
    return visitor.settle()


def test_back_and_reload_return_to_the_page_as_it_was_left(visitor, files):
    visitor.open("estimate").click("Use my own data").upload(files / "scored_a.csv").click(RANDOM)
    left = visitor.click("90%").answer
    assert "of 600 rows" in left
    assert visitor.click("Operating point").back().answer == left
    assert visitor.reload().answer == left and "scored_a.csv" in visitor.strip

    chosen = visitor.click("Plan labels").page.get_by_role("radio", name="90%", exact=True)
    assert chosen.is_checked(), "a setting that pages share shows its value on each"

    recommended = visitor.open("operating_point", prevalence="0.05,0.15", n=500, example="editorials").answer
    assert "0.54" in recommended
    assert "at threshold 0.54" in visitor.click("Get a corrected share at threshold 0.54").answer
    assert visitor.back().answer == recommended
    assert "at threshold 0.54" in visitor.forward().answer


def test_back_returns_to_typed_numbers(visitor):
    visitor.open("estimate").click("Use my own data").click("Type")
    assert type_briskly(visitor, MATRIX).fill("Flagged", 900).reload().answers == []
    left = visitor.fill("Out of", 5000).click(SEPARATE).answer
    assert visitor.click("Operating point").back().answer == left
    assert "Your data: true positives 412" in visitor.strip


def test_a_matrix_typed_briskly_sets_the_range_and_outlives_a_lesson(visitor):
    visitor.open("operating_point").click("Use my own data").click("Type")
    typed = type_briskly(visitor, MATRIX).answer
    assert "from 12.0% to 21.0%" in typed and "prevalence" not in visitor.page.url

    visitor.open("learn", lesson="f1").click("Just show me")
    visitor.page.get_by_role("link", name="on the Operating point page").click()
    visitor.page.wait_for_url("**/operating_point?*")
    assert "Numbers from the link" in visitor.settle().strip
    assert "true positives 412" in visitor.click("Back to my data").strip


@pytest.mark.parametrize("width", [1280, 400])
def test_a_newcomer_needs_no_sidebar(visitors, files, width):
    visitor = visitors(width=width, height=800).open()
    visitor.page.add_style_tag(content='[data-testid="stSidebar"] * { visibility: hidden !important; }')
    visitor.page.get_by_role("link", name="Pick a threshold").click()
    visitor.settle().click("Use my own data").click("Paste")
    visitor.page.get_by_label("Paste a matrix or rows").fill("[[70 15]\n [30 135]]")
    visitor.click("Read it")
    while "One question" in visitor.text:
        visitor.page.locator(".st-key-questions").get_by_text(re.compile(r"^(rows|1)$")).click()
        visitor.settle()
    assert "the threshold" in visitor.answer and "Of 165 truly positive, 135 were flagged" in visitor.strip

    visitor.back().page.get_by_role("link", name="Report a corrected share").click()
    visitor.settle().click("Change").click("Upload").upload(files / "scored_a.csv")
    visitor.click("Use it instead").click(RANDOM)
    rows = ql.tally(frames()["scored_a.csv"], score="score", label="label")
    assert words.percent(ql.estimate(rows, rows, sampling="random").value) in visitor.answer


def test_a_second_tab_goes_its_own_way(visitor, files):
    answer = visitor.open("estimate", data="new").upload(files / "scored_a.csv").click(RANDOM).answer
    first = visitor.page
    with visitor.context.expect_page() as opened:
        first.evaluate("window.open(location.href)")
    visitor.page = opened.value
    assert visitor.answer == answer
    visitor.settle().click("Change").click("Remove")
    visitor.page = first
    assert visitor.reload().answer == answer


def test_the_page_says_when_files_are_no_longer_kept(browser, files, monkeypatch):
    monkeypatch.setenv("QUANTLAB_KEEP_MB", "0.001")
    with serving() as (address, _):
        visitor = Visitor(browser, address).open("estimate", data="new").upload(files / "scored_a.csv")
        assert visitor.click(RANDOM).answers
        assert visitor.reload().answers == [] and "no longer kept" in visitor.text
        visitor.context.close()
