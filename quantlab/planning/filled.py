"""Import these from `quantlab.sheets`."""

from quantlab.sheets import GROUPING, FilledSheet, NeedsTarget, read_sheet, target_answers  # noqa: F401
