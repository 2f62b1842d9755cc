"""A file of the Compare systems page."""

from typing import Any, NamedTuple


class Given(NamedTuple):
    source: Any
    name: str = ""
    system: str = ""
