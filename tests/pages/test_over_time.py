"""The Over time page."""

import pandas as pd

from quantlab import words
from tests.over_time.test_monitor import scored_rows
from tests.pages.user import answers, chosen, python_on, say, strip, words_on


def test_the_example_and_a_marked_date_give_what_the_python_gives(app):
    page = say(app("over_time"), "Mark a date", "2025-01-01")
    assert "rose" in answers(page)[0] and "from Jan 2025 on" in words_on(page)


def test_own_rows_are_asked_for_their_dates_and_can_be_grouped_by_week(app, give):
    page = give(app("over_time", data="new"), scored_rows()[["date", "score", "label"]], zone="target")
    chosen(say(page, "Which column holds the dates?", "date"), "random")
    result, table = python_on(page)
    assert words.points(result.value, signed=True) in answers(page)[0] and table["changed"].iloc[-1]
    assert "The true share has changed" in words_on(page)
    assert strip(say(page, "Periods", "week"))["Periods"] == "4 weeks"


def test_counts_with_no_labels_are_set_against_a_reference(app, give, real_data):
    minutes = pd.read_csv(real_data / "fomc_minutes_inflation.csv")
    counts = minutes.rename(columns={"meeting": "group", "sentences": "N", "hawkish": "K"})[
        ["group", "N", "K"]
    ]
    page = give(app("over_time", data="new"), counts, zone="target")
    give(page, minutes[["meeting", "cpi_yoy"]], "cpi.csv", zone="reference")
    expected = (counts["K"] / counts["N"]).corr(minutes["cpi_yoy"])
    assert "Uncorrected" in answers(page)[0] and f"correlation of {expected:.2f} with the raw" in words_on(
        page
    )
