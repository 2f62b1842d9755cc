"""A link to a page of release d1694d3 opens, and the page takes each of its settings."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from tests.pages.user import answers

LINKS = (Path(__file__).parent / "documented" / "links.txt").read_text().split()


@pytest.mark.parametrize("link", LINKS)
def test_each_link_opens_with_its_settings(link, app):
    path, _, query = link.removeprefix("/").partition("?")
    settings = dict(parse_qsl(query))
    page = app(path or "start", **settings)
    assert not page.error
    assert [each.value for each in page.warning if "The link sets" in each.value] == []
    address = page.session_state["_visit"].shown  # A setting that no control reads drops out of the address.
    assert [name for name in settings if name not in address] == []


@pytest.mark.parametrize(
    ("settings", "flagged", "false_alarms", "misses"),
    [
        ({}, "30.0%", "120", "20"),
        ({"classifier": "weak", "prevalence": 0.05, "n": 4000, "cut": 0.7}, "10.2%", "323", "114"),
        ({"classifier": "excellent", "prevalence": 0.4, "n": 20000, "cut": 0.3}, "49.0%", "1,808", "15"),
    ],
)
def test_a_link_to_start_shows_the_same_numbers(app, settings, flagged, false_alarms, misses):
    (said,) = answers(app("start", **settings))
    assert f"**{flagged}**" in said and f"alarms ({false_alarms})" in said and f"misses ({misses})" in said
