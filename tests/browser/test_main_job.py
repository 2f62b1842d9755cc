"""From a file to an operating point and a corrected share."""

import io
import json
import re

import pandas as pd
import pytest

import quantlab as ql
from quantlab import words
from quantlab.designs import DESIGNS
from tests.browser.driver import ROOT
from tests.pages.test_links import TYPED


def test_real_editorials_give_the_same_numbers_everywhere(visitor, cli):
    file = ROOT / "quantlab/examples/editorials.csv"
    visitor.open("operating_point", prevalence="0.25,0.4", n=3633).click("Use my own data").upload(file)
    threshold = float(re.search(r"Set the threshold to ([\d.]+\d)", visitor.answer)[1])
    sweep = pd.read_csv(io.BytesIO(visitor.download("The sweep")))
    assert sweep["threshold"][sweep["mse"].idxmin()] == threshold

    visitor.click(f"Get a corrected share at threshold {threshold}")
    assert "How were the labelled rows chosen?" in visitor.text
    assert "Your data: editorials.csv" in visitor.click(DESIGNS["random"].label).strip

    rows = pd.read_csv(file)
    validation = ql.tally(rows[rows.split == "validation"], score="score", label="label", group="group")
    target = ql.tally(rows[rows.split == "target"], score="score", group="group")
    assert ql.choose_threshold(validation, prevalence=(0.25, 0.4), n=3633).threshold == threshold
    result = ql.estimate(validation, target, sampling="random", threshold=threshold)
    assert result.low < rows.label[rows.split == "target"].mean() < result.high
    assert all(words.percent(number) in visitor.answer for number in (result.value, result.low, result.high))

    _, printed, _ = cli("threshold", file, "--prevalence", 0.25, 0.4, "--n", 3633, "--json")
    assert json.loads(printed)["threshold"] == threshold
    _, printed, _ = cli("estimate", file, file, "--sampling", "random", "--threshold", threshold, "--json")
    assert [json.loads(printed)[name] for name in ("value", "low", "high")] == pytest.approx(
        [result.value, result.low, result.high]
    )


def test_a_link_reproduces_a_typed_view(visitors):
    first = visitors().open("estimate", **TYPED).click(DESIGNS["separate"].label)
    assert "34.8%" in first.answer
    assert "16.7%" in first.click("Change").click("Swap the axes").answer
    assert "tp=135" in first.page.url and "total=1000" in first.page.url
    second = visitors()
    second.page.goto(first.page.url)
    assert "16.7%" in second.answer


def test_the_report_opens_without_a_network(visitor, tmp_path):
    answer = visitor.open("estimate", example="santa-clara").answer
    (tmp_path / "report.html").write_bytes(visitor.download("Report (HTML)"))
    visitor.page.goto((tmp_path / "report.html").as_uri())
    visitor.page.wait_for_selector(".js-plotly-plot .point")
    text = visitor.page.inner_text("body")
    assert all(part in text for part in (answer, "Of 122 truly positive", "Assumed:", "Made with quantlab"))
