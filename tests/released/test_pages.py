"""A link to a page of release d1694d3 opens, and the page takes each of its settings."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest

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
