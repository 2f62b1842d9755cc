"""The raters of the Compare systems page."""

from typing import Any

from quantlab.readers.roles.finder import columns_named


def raters_in(table: Any, label: Any) -> tuple[str, ...]:
    return columns_named(table, "label", label)
