"""A table that was put together from logs or from several files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from quantlab.readers.answers import ROLES


@dataclass
class Assembled:
    """The table, and what was found out while it was put together."""

    table: pd.DataFrame
    system: str = ""
    id: str = ""
    """The columns that say whose answer a row is, and to what."""
    roles: dict[str, Any] = field(default_factory=dict)
    """Answers that hold unless the user gives others."""
    answers: dict[str, Any] = field(default_factory=dict)
    """Answers that hold in any case, such as the scorer and the column of joined labels."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    from_logs: bool = False

    def settled(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The answers to read the table with. A log has no roles but those that it names."""
        none = dict.fromkeys(ROLES, "") if self.from_logs else {}
        said = {name: value for name, value in given.items() if value is not None}
        return none | self.roles | said | self.answers
