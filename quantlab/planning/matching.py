"""Import these from `quantlab.sheets`."""

from quantlab.sheets import WrongTarget  # noqa: F401
