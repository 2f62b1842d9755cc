"""Import these from `quantlab.sheets`."""

from quantlab.sheets import BLANKS, instruction_for  # noqa: F401
