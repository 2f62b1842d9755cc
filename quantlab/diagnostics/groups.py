"""The diagnostics of groups that borrow, and of ranks."""

from enum import Enum


class GroupCode(Enum):
    """Names in braces are the diagnostic's details."""

    ONE_CLASS = (
        "Every labelled row is {kind}, so the labels cannot show what the classifier's output means, and the "
        "intervals are wide. Label rows of the other class too."
    )
    BORROWS = (
        "There are no labels for {groups}, so the correction is borrowed from the {lenders}. The interval allows "
        "for the classifier erring differently in each group. To narrow it, label some of these rows too."
    )
    FAR_GROUPS = (
        "The scores of {far} of {groups} lie far outside those of every labelled group, so their intervals are "
        "wider. Label some rows in the groups with the highest and lowest raw values."
    )
    NOT_CONVERGED = (
        "No estimate for {groups}: the model that lets groups borrow did not converge. Label rows of every class "
        "there, so that they need not borrow."
    )
    NOT_ABOVE_CHANCE = (
        "No estimate for {groups}: the labelled rows do not show that the classifier does better than chance. "
        "Label more rows of both classes, or a random sample of the rows being counted."
    )
    NO_WEIGHT = "No estimate for {groups}, whose rows all have a weight of 0."
    SUM_DIFFERS = (
        "The groups average {mean}, and the estimate for all their rows together is {whole}, because the "
        "labelled rows are not spread over the groups as the rows being counted are. Each group's interval "
        "allows for that. For the two to agree, label a random sample of all the rows."
    )
    UNCORRECTED_RANKS = (
        "No estimate: no row has a true label, so this order is uncorrected. A judge errs differently on each "
        "system, and the true order may be another. Label the answers of every system to the same prompts."
    )
