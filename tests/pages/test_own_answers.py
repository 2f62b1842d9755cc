"""An answer goes with the data that it is about, and a guess never passes for the user's own."""

import re

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.simulation.classifier import Classifier
from tests.browser.driver import ROOT
from tests.browser.walk import frames
from tests.pages.shown import drawn, report
from tests.pages.test_links import TYPED
from tests.pages.user import (
    address,
    answers,
    chosen,
    fill,
    follow,
    press,
    reply,
    say,
    strip,
    upload,
    words_on,
)

FRAMES = frames()
MATRIX = {name: TYPED[name] for name in ("data", "tp", "fp", "fn", "tn")}


def test_labels_picked_by_verdict_wait_for_the_flagged_share(app):
    page = press(app("operating_point", **MATRIX), "Change")
    assert answers(page)
    assert not answers(chosen(page, "by-prediction")) and "how many were flagged?" in words_on(page)
    assert answers(fill(page, Flagged=90, Out_of=1000))
    assert strip(page)["Rows to count"] == "90 flagged of 1,000"


def test_two_files_count_one_class(app, give):
    page = reply(give(app("estimate", data="new"), FRAMES["news_a.csv"]), "sports")
    chosen(reply(give(page, FRAMES["coded_a.csv"], "coded.csv", "target"), "SPO"), "separate")
    sports = float(re.search(r"about \*\*(\S+)%", answers(page)[0])[1])

    say(press(page, "Change"), "Class to count", "politics")
    assert not answers(page)
    assert f"about **{100 - sports:.1f}%" in answers(reply(page, "POL"))[0]
    assert strip(page)["Counting"] == "the class 'politics' ('POL' in the rows to count)"


def test_todays_threshold_and_the_sampling_go_with_their_file(app, give):
    page = give(app("operating_point", data="file", today=0.7), FRAMES["scored_a.csv"], "a.csv")
    assert drawn(chosen(page, "random"), "threshold")[0]["values"]["today"] == 0.7
    assert "sampling" not in address(follow(page, "estimate")) and answers(page)
    assert not answers(give(page, FRAMES["scored_b.csv"], "b.csv", then="Use it instead"))
    assert drawn(chosen(follow(page, "operating_point"), "random"), "threshold")[0]["values"]["today"] == 0.5


def test_a_guess_is_called_a_guess(app, give):
    page = give(app("operating_point", data="new", prevalence="0.02,0.1"), rows := FRAMES["scored_a.csv"])
    assert f"{words.percent(rows['label'].mean())} of them are positive" in words_on(chosen(page, "random"))
    assert "If the true share were **6.0%**" in words_on(page)
    assert "are truly positive" not in report(page)
    assert re.search(r'<p class="answer">(.*?)</p>', report(page))[1].startswith("Set the threshold to")


def test_a_threshold_is_a_rule_on_the_files_own_scale(app, give):
    logits = ROOT / "tests/readers/files/predictions/logits_pm1.tsv"
    page = upload(app("operating_point", data="new"), logits.name, logits.read_bytes())
    assert "logit > -0.405" in answers(page)[0]
    assert "where logit > -0.405" in answers(chosen(follow(page, "estimate", threshold=0.4), "random"))[0]

    rows = Classifier(0.85, 0.1).rows(600, 0.3, np.random.default_rng(0))
    stars = rows.assign(score=np.digitize(rows.score, [0.1, 0.3, 0.55, 0.8]) + 1)
    page = give(app("operating_point", data="new"), stars)
    assert "score > 3 (that is, 4 or 5)" in answers(page)[0] and "today's point" not in words_on(page)


def test_one_matrix_for_several_topics_is_said_beside_the_table(app, give):
    rows = pd.DataFrame(
        {"topic": ["pay", "safety"] * 200, "seller": np.arange(400) // 8, "flagged": [1, 0, 0, 1, 0] * 80}
    )
    page = give(
        app("estimate", **MATRIX, rows="file", sampling="separate", view="topics"), rows, zone="target"
    )
    said = "the same error rates are assumed for every topic"
    assert said in words_on(page)
    say(follow(page, "rollup", show="topics"), "Which column names each row's entity", "seller")
    assert said in words_on(page)
