"""The diagnostics of groups that borrow, and of ranks."""

from enum import Enum


class GroupCode(Enum):
    """Names in braces are the diagnostic's details."""

    ONE_CLASS = (
        "Every labelled row is {kind}, so the labels cannot show what the classifier's output means. Label rows "
        "of the other class too."
    )
    FEW_GROUPS = (
        "The labels come from only {groups}, too few to show how much the errors differ between groups. The "
        "intervals are wider for it, and rest partly on a prior. Label rows from more groups."
    )
    FAR_GROUPS = (
        "The scores of {far} of {groups} lie far outside those of every labelled group. Their shares are "
        "extrapolated, with wider intervals. Label some rows in the groups with the highest and lowest raw "
        "shares."
    )
    NOT_CONVERGED = (
        "The model's fit did not converge, so do not rely on these intervals. Label more rows of the rarer "
        "class, in more groups."
    )
    BORROWS = (
        "There are no labels for {groups}, so the correction is borrowed from the {lenders}. The interval is "
        "wider by as much as the classifier's errors differ among those, and is wrong if it errs here in a way "
        "of its own. Label some of these rows too."
    )
    BORROWS_FROM_ONE = (
        "There are no labels for {groups}, so the correction is borrowed from the one labelled group. One "
        "cannot show how far the classifier's errors differ between groups, so the interval allows any value. "
        "Label some of these rows too."
    )
    UNCORRECTED_RANKS = (
        "This order is uncorrected: no row has a true label. A judge errs differently on each system, so the "
        "true order may be another. Label the answers of every system to the same prompts."
    )
