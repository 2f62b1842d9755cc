"""Import these from `quantlab.sheets`."""

from quantlab.sheets import is_sheet  # noqa: F401
