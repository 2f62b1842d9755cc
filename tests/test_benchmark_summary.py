import re

import pytest

from benchmarks.printed_tables import Printed
from benchmarks.summary import PAGE, SENTENCES

PRINTED = Printed("""
Real sets

| tool | covered |
| --- | --- |
| ours | 100%, 0.2 |
| ours | 94.5%, 1.5 |
| theirs | 9%, 0.1 |

Simulated

| tool | covered |
| --- | --- |
| ours | 80%, 0.3 |
""")


def test_figures_are_picked_by_table_row_and_place():
    assert PRINTED.span("covered") == "9% to 100%"
    assert PRINTED.span("covered", table="Real", rows="ours") == "94.5% to 100%"
    assert PRINTED.span("covered", table="Simulated", place=1) == "0.3"
    with pytest.raises(LookupError):
        PRINTED.span("width")


def test_the_page_has_a_row_for_each_command():
    assert re.findall(r"\. \| `(.*)` \|$", PAGE.read_text(encoding="utf-8"), flags=re.M) == list(SENTENCES)
