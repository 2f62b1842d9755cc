"""The threshold follows the pointer, and each lesson leads to its tool."""

import re

import pytest

from quantlab import words
from quantlab.examples import EXAMPLES
from quantlab.simulation.classifier import Classifier
from quantlab.ui.lessons import LESSONS

LESSON_THEN_TOOL = {
    "drift": ("14.7%", "stays above 10.0%"),
    "accuracy": ("It flags 60 where there are 12", "+4.9 points"),
    "more-data": ("The bias is +5.2 points", "+5.2 points"),
    "f1": ("Tuned for counting it flags 20.0%", "Raise the threshold"),
    "intervals": ("of the naive intervals", "The true share is about"),
    "labels": ("Predictive values give 27.", "The true share is about 10.0%"),
    "companies": ("in the other 63.6%", "compan"),
    "correcting": ("lands closer", "With 40 labels"),
}


def control(visitor):
    return visitor.page.get_by_role("slider", name="Threshold", exact=True)


def hold(visitor, element, across, down):
    """Press the middle of an element, and move by so many pixels without letting go."""
    box, mouse = element.bounding_box(), visitor.page.mouse
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + across, y + down, steps=3)
    return element


def threshold(visitor):
    return float(control(visitor).get_attribute("aria-valuenow"))


def test_the_numbers_follow_the_pointer_before_it_is_released(visitors):
    visitor = visitors().open()
    box, mouse = control(visitor).bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + box["width"] / 2, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 100, steps=5)
    cut = threshold(visitor)
    tpr, fpr = Classifier(tpr=0.9, fpr=0.15).rates(cut)
    assert cut > 0.6 and "cut" not in visitor.page.url
    assert visitor.page.locator("[data-cell=tp]").text_content() == str(round(200 * tpr))
    assert f"flags {words.percent(0.2 * tpr + 0.8 * fpr)}" in visitor.answer

    mouse.up()
    visitor.page.wait_for_url(f"**cut={cut}*")
    assert threshold(visitors().open(cut=cut)) == cut


def test_the_keys_move_the_threshold_on_the_users_own_rows(visitor):
    visitor.open("operating_point", example="rare")
    before = threshold(visitor), visitor.text
    control(visitor).press("PageUp")
    control(visitor).press("ArrowLeft")
    visitor.page.wait_for_url(f"**today={threshold(visitor)}*")
    costs = [
        re.search(r"at today's point it is off by \S+", text)[0]
        for text in (before[1], visitor.settle().text)
    ]
    assert threshold(visitor) > before[0]
    assert costs[0] != costs[1]


def test_on_start_the_sentence_follows_a_held_slider_and_ends_as_pythons(visitor):
    held = hold(visitor.open(), visitor.page.get_by_role("slider", name="True share (p, prevalence)"), 120, 0)
    share = float(held.get_attribute("aria-valuenow"))
    preview = visitor.answer.strip()
    flagged = float(re.search(r"flags ([\d.]+)%", preview)[1]) / 100
    assert share > 0.3 and flagged == pytest.approx(0.9 * share + 0.15 * (1 - share), abs=6e-4)
    assert "prevalence" not in visitor.page.url
    visitor.page.mouse.up()
    visitor.page.wait_for_url(f"**prevalence={share}*")
    assert visitor.settle().answer.strip() == preview and not visitor.page.locator(".ql-said").inner_text()


def test_dragging_any_of_the_linked_figures_moves_the_others_and_goes_to_estimate(visitors):
    visitor = visitors(height=1400).open("operating_point")
    page, rows = visitor.page, EXAMPLES["editorials"].reading.parts[""].validation
    areas, seen = (
        [page.get_by_role("slider", name=name, exact=True) for name in ("Threshold", "ROC curve", "Error")],
        {0.5},
    )
    for area, across in zip(areas, (80, -60, -70), strict=True):
        hold(visitor, area, across, 0)
        (cut,) = {float(each.get_attribute("aria-valuenow")) for each in areas}
        assert cut not in seen
        seen.add(cut)
        assert page.locator("[data-rate=tpr]").text_content() == f"α {words.percent(rows.matrix(cut).tpr)}"
        assert page.locator("[data-cell=tp]").text_content() == words.number(
            round(3633 * 0.29 * rows.matrix(cut).tpr)
        )
        page.mouse.up()
    visitor.settle().click(f"Get a corrected share at threshold {cut} instead")
    page.wait_for_url(f"**/estimate?*threshold={cut}*")
    assert f"at threshold {cut}." in visitor.settle().answer


@pytest.mark.parametrize("path", ["", "operating_point?data=typed&tp=412&fp=88&fn=61&tn=2439"])
def test_a_finger_moves_the_threshold(visitors, path):
    visitor = visitors(width=400, height=1800, has_touch=True).open(path)
    before, box = threshold(visitor), control(visitor).bounding_box()
    found = int(visitor.page.locator("[data-cell=tp]").text_content())
    session = visitor.context.new_cdp_session(visitor.page)
    for kind, across in (("touchStart", 180), ("touchMove", 220), ("touchMove", 270), ("touchEnd", None)):
        points = [] if across is None else [{"x": box["x"] + across, "y": box["y"] + 100}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert threshold(visitor.settle()) > before and not visitor.page.locator(".ql-said").inner_text()
    assert int(visitor.page.locator("[data-cell=tp]").text_content()) < found


def test_a_slider_takes_a_typed_value_and_refuses_a_bad_one(visitor):
    box = "False positive rate (β, 1 − specificity), typed"
    visitor.open("learn", lesson="more-data", **{"guess-more-data": "skip"}).fill(box, "2,2")
    assert "−0.020 points" in visitor.answer and "fpr=0.022" in visitor.page.url
    assert "Type a percentage from 0% to 20%. It is still 2.2%." in visitor.fill(box, "22").text
    assert "fpr=0.022" in visitor.page.url
    assert (
        threshold(visitor.open().fill("Threshold, typed", "0.73")) == 0.73 and "cut=0.73" in visitor.page.url
    )


def test_one_false_flag_turns_a_company(visitor):
    company = visitor.open("rollup").page.locator("[data-company]").first
    assert company.get_attribute("aria-pressed") == "false"
    company.click()
    assert company.get_attribute("aria-pressed") == "true"


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_asks_first_and_leads_to_its_tool(visitor, name):
    lesson, (shown, in_the_tool) = LESSONS[name], LESSON_THEN_TOOL[name]
    visitor.open("learn", lesson=name)
    assert not visitor.page.locator(".js-plotly-plot").count()
    visitor.click(lesson.guesses[lesson.right])
    assert "Right:" in visitor.text and shown in visitor.answer
    assert visitor.page.locator(".js-plotly-plot").count() == 1

    visitor.page.get_by_role("link", name=lesson.invitation).click()
    visitor.page.wait_for_url(f"**/{lesson.tool}?*")
    assert in_the_tool in visitor.settle().answer
    assert "Ignored" not in visitor.text
