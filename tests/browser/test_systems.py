import io
import json

import pandas as pd

from quantlab import words
from quantlab.designs import DESIGNS
from tests.systems.labels import PAIR, is_right, sheet_of_labels

RANDOM = DESIGNS["random"].label


def test_two_logs_and_a_sheet_become_the_command_lines_difference(visitor, cli, tmp_path):
    labels = tmp_path / "labels.csv"
    sheet_of_labels().to_csv(labels, index=False)
    flags = ("--labels", labels, "--sampling", "random", "--difference", "alpha", "beta", "--json")
    gap = json.loads(cli("rank", *PAIR, *flags)[1])
    value, low, high = (words.points(gap[name], signed=True) for name in ("value", "low", "high"))
    expected = f"{value} (95% interval {low} to {high})"

    assert "XSTest" in visitor.open("compare_systems").strip
    visitor.click("Use my own data").upload(list(PAIR))
    assert visitor.answer.startswith("Uncorrected") and "1 of 60 errored" in visitor.text
    assert not visitor.upload(labels).answers
    assert expected in visitor.click(RANDOM).text
    assert expected in visitor.reload().text
    assert expected in visitor.click("Explore").back().text
    assert visitor.click("Tables").download("Ranking (CSV)").count(b"mockllm") == 2
    assert "mockllm" not in visitor.page.url
    assert b"mockllm/alpha is ahead of mockllm/beta" in visitor.download("Report (HTML)")

    visitor.click("Change").page.get_by_role("button", name="Remove").last.click()
    sheet = pd.read_excel(io.BytesIO(visitor.settle().download("Blind sheet")), header=1)
    sheet.assign(label=is_right(sheet)).to_csv(tmp_path / "filled.csv", index=False)
    assert "is ahead of mockllm/beta" in visitor.upload(tmp_path / "filled.csv", 2).answer
