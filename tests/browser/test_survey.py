"""A weighted, clustered survey, from the upload to the number."""

import json

import pytest

import quantlab as ql
from quantlab import words
from quantlab.designs import DESIGNS
from tests.pages.surveys import survey


def test_the_page_its_python_and_the_command_line_agree(visitor, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (rows := survey()).to_csv("survey.csv", index=False)
    visitor.open("estimate").click("Use my own data").upload(tmp_path / "survey.csv")
    for answer in ("Yes, by survey_weight", "Yes, by village", DESIGNS["random"].label):
        assert visitor.answers == []
        visitor.click(answer)
    assert "Weighted by: 'survey_weight'" in visitor.strip and "Clusters: 'village'" in visitor.strip

    flags = "--sampling", "random", "--weight", "survey_weight", "--cluster", "village", "--json"
    numbers = [
        json.loads(cli("estimate", "survey.csv", *flags)[1])[name] for name in ("value", "low", "high")
    ]
    assert all(words.percent(number) in visitor.answer for number in numbers)

    code, results = visitor.click("The same in Python").page.locator("code.language-python").inner_text(), []
    exec(code, {"print": results.append})
    assert [results[0].value, results[0].low, results[0].high] == pytest.approx(numbers)

    bare = ql.estimate(
        ql.tally(rows, flagged="prediction", label="label", weight=False, cluster=False), sampling="random"
    )
    assert numbers[0] > bare.high and numbers[2] - numbers[1] > 1.5 * (bare.high - bare.low)
    ill = rows[rows.label.eq(1).fillna(False)]
    sensitivity = (ill.survey_weight * ill.prediction).sum() / ill.survey_weight.sum()
    assert f"the sensitivity is {words.percent(sensitivity)}" in visitor.strip
