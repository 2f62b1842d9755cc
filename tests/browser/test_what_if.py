"""The pictures of floors, costs and error rates that are off, by mouse, finger and keyboard."""

import quantlab as ql
from quantlab import words

COUNTED = {"data": "typed", "tp": 80, "fp": 8, "fn": 20, "tn": 192, "flagged": 150, "total": 1000}


def slider(visitor, name):
    return visitor.page.get_by_role("slider", name=name, exact=True)


def test_the_marker_and_the_drift_move(visitors):
    visitor = visitors(has_touch=True).open(
        "estimate", **COUNTED, sampling="separate", view="what-if", my_share=0.08
    )
    assert "stays above 8.0% unless" in visitor.answer
    slider(visitor, "The real error rates").press("ArrowRight")
    visitor.settle()
    fpr = float(slider(visitor, "The real error rates").get_attribute("aria-valuenow"))
    assert visitor.page.locator('[data-marker="share"]').text_content() == words.percent(
        (0.15 - fpr) / (0.8 - fpr)
    )
    assert fpr > 0.04
    slider(visitor, "Drift").tap()
    visitor.settle()
    sides = ql.ConfusionMatrix(tp=80, fp=8, fn=20, tn=192), ql.Counts(flagged=150, total=1000)
    wide = ql.estimate(*sides, sampling="separate", drift=0.75)
    assert visitor.page.locator("[data-interval]").text_content().endswith(words.percent(wide.high))
    assert "cannot tell" in visitor.answer


def test_a_floor_is_shaded_and_its_picture_moves_the_threshold(visitors):
    visitor = visitors().open("operating_point")
    assert visitor.page.locator("[data-shaded]").first.get_attribute("d") == ""
    visitor.fill("Least recall", "ninety")
    assert "Type a rate" in visitor.text
    visitor.fill("Least recall", "90")
    assert "at least a recall of 90%" in visitor.text
    assert visitor.page.locator("[data-shaded]").first.get_attribute("d")
    slider(visitor, "Precision and recall").click(position={"x": 300, "y": 100})
    visitor.settle()
    assert float(slider(visitor, "Cost").get_attribute("aria-valuenow")) < 0.3


def test_a_rate_typed_as_a_fraction_gets_a_hint_and_the_share_outlives_the_way_to_data(visitors, tmp_path):
    visitor = visitors().open("bias_variance", prevalence=0.3)
    visitor.fill("True positive rate (α, recall), typed", "0.8")
    assert "Read as 0.8%. For 80%, type that." in visitor.text
    visitor.click("Use my own classifier")
    (tmp_path / "labels.csv").write_text("human,pred\n" + "1,1\n" * 8 + "1,0\n" * 2 + "0,0\n" * 9 + "0,1\n")
    visitor.upload(tmp_path / "labels.csv")
    assert "true share of 30.0%, this classifier flags 31.0%" in visitor.answer
