"""Import these from `quantlab.sheets`."""

from quantlab.sheets import draw_sheet  # noqa: F401
