"""The diagnostics of a share over time."""

from enum import Enum

_LABEL_THEM = (
    "To narrow it, label some rows from each stretch of time, and give the labelled rows their date."
)


class PeriodCode(Enum):
    """Names in braces are the diagnostic's details."""

    NO_DATED_LABELS = (
        "No label has a date among these periods, so nothing shows whether the classifier's errors changed. The "
        "interval allows its error rates a drift of {drift}. " + _LABEL_THEM
    )
    LONG_GAP = (
        "Some stretches of time have no labels ({periods}). There the interval allows the classifier's error rates "
        "a drift of {drift}. " + _LABEL_THEM
    )
    TOO_FEW_LABELS = (
        "No estimate: some stretch of time has too few labels. Label rows from all along the span."
    )
    NO_VALUE = (
        "{periods} cannot be corrected, since they have too few labels of their own and earlier labels give no error "
        "rates that fit them."
    )
