"""The marker, its hover and the sentence agree, however the marker is moved."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

import quantlab as ql
from quantlab import words
from tests.browser.test_teaching import hold

CANVAS = "document.querySelector('.ql-picture canvas').toDataURL()"


def marker(visitor):
    return visitor.page.get_by_role("slider", name="Your classifier").first


def shown_bias(visitor):
    """The bias in the sentence, which must be the marker's and the bar's too."""
    said = re.search(r"a bias of (.*)\.", visitor.answer)[1]
    assert set(visitor.page.locator("[data-marker=bias], [data-error=bias]").all_text_contents()) == {said}
    return said


def linked_bias(visitor):
    link = dict(parse_qsl(urlsplit(visitor.settle().page.url).query))
    rates = (
        float(link.get(name, usual)) for name, usual in (("tpr", 0.8), ("fpr", 0.08), ("prevalence", 0.1))
    )
    return words.points(ql.bias(*rates), signed=True)


def test_the_marker_its_hover_and_the_sentence_agree(visitor):
    visitor.open("bias_variance", tpr=0.9, fpr=0.01, prevalence=0.3)
    marker(visitor).hover()
    assert shown_bias(visitor) == "−2.3 points"
    assert "Bias −2.3 points" in visitor.page.get_by_role("tooltip").inner_text()

    marker(visitor).press("ArrowUp")
    assert visitor.page.get_by_role("tooltip").is_hidden()
    marker(visitor).press("ArrowDown")
    visitor.settle()

    canvas = visitor.page.evaluate(CANVAS)
    hold(visitor, marker(visitor), 200, 60)
    held, sentences = shown_bias(visitor), visitor.page.locator(".ql-said").all_inner_texts()
    assert (
        held.startswith("+") and "fpr=0.01&" in visitor.page.url and visitor.page.evaluate(CANVAS) == canvas
    )
    visitor.page.mouse.up()
    assert linked_bias(visitor) == held == shown_bias(visitor)
    assert visitor.page.locator('[class*="_live"] .stMarkdown').all_inner_texts() == sentences

    hold(visitor, visitor.page.get_by_role("slider", name="True share (p, prevalence)"), 80, 0)
    assert visitor.page.evaluate(CANVAS) != canvas and shown_bias(visitor) != held
    visitor.page.mouse.up()
    assert linked_bias(visitor) == shown_bias(visitor)
    assert shown_bias(visitor.click("Reset")) == "+5.2 points"


def test_keys_and_a_finger_move_the_marker(visitors):
    visitor = visitors(width=400, has_touch=True).open("bias_variance")
    for key in ("ArrowUp", "ArrowLeft", "ArrowLeft"):
        marker(visitor).press(key)
    assert shown_bias(visitor) == linked_bias(visitor) == words.points(ql.bias(0.81, 0.06, 0.1), signed=True)

    box, session = marker(visitor).bounding_box(), visitor.context.new_cdp_session(visitor.page)
    for kind, down in (("touchStart", 0), ("touchMove", 40), ("touchMove", 90), ("touchEnd", None)):
        points = [] if down is None else [{"x": box["x"] + 22, "y": box["y"] + 22 + down}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert linked_bias(visitor) == shown_bias(visitor)
    assert marker(visitor).bounding_box()["y"] == pytest.approx(box["y"] + 90, abs=2)


def test_on_the_papers_figure_only_the_classifiers_own_map_is_marked(visitor):
    visitor.open("bias_variance", axes="paper", tpr=0.9, fpr=0.01, prevalence=0.3)
    assert not visitor.page.locator("[data-marker]").count()
    visitor.page.locator(".ql-map").nth(1).click(position={"x": 40, "y": 60})
    assert linked_bias(visitor) == shown_bias(visitor) and visitor.page.locator("[data-marker]").count() == 1


def test_a_figure_changes_in_place_and_fills_the_screen(visitor):
    plot = visitor.open("learn?lesson=more-data&guess-more-data=skip").page.locator(".js-plotly-plot")
    plot.evaluate("plot => plot.mark = plot.data.at(-1).x[0]")
    visitor.fill("Rows counted (n), typed", "25,000")
    assert plot.evaluate("plot => [plot.mark, plot.data.at(-1).x[0]]") == [10**6, 25000]
    visitor.page.get_by_role("button", name="Full screen").click()
    visitor.page.wait_for_function("document.fullscreenElement?.querySelector('.js-plotly-plot')")


def test_the_full_screen_keeps_the_sliders(visitor):
    visitor.open("bias_variance").page.get_by_role("button", name="Full screen").click()
    visitor.page.wait_for_function(
        "document.fullscreenElement?.querySelectorAll('[role=slider]').length == 5"
    )


def test_dragging_the_labels_changes_the_verdict_before_release(visitor):
    page = visitor.open("bias_variance", view="correcting").page
    panel = hold(visitor, page.get_by_role("slider", name="Labelled rows: Error rates"), -120, 0)
    labels, held = int(panel.get_attribute("aria-valuenow")), page.locator(".ql-said").all_inner_texts()
    error = ql.mse(0.8, 0.08, 0.1, 1000, estimator="labels", labels=labels) ** 0.5
    assert labels < 21 and "a simulation gives the answer" in held[0] and "labels=" not in page.url
    assert page.locator("[data-way=labels]").text_content() == f"off by {words.points(error)}"
    page.mouse.up()
    page.wait_for_url(f"**labels={labels}*")
    assert f"With {labels} labels" in visitor.settle().answer and "about" in visitor.answer


def test_the_map_of_winners_is_dragged_too(visitor):
    page = visitor.open("bias_variance", view="correcting", show="map", across="labelled_prevalence").page
    assert page.locator("[data-marker]").text_content() == "Predictive values"
    hold(visitor, page.get_by_role("slider", name="Your case"), 400, 0)
    assert page.locator("[data-marker]").text_content() == "Error rates"
    page.mouse.up()
    page.wait_for_url("**random=no*")
    assert "error rates are typically off" in visitor.settle().answer
