"""The diagnostics of groups that borrow, and of ranks."""

from enum import Enum


class GroupCode(Enum):
    """Names in braces are the diagnostic's details."""

    # Why an interval is wide
    ONE_CLASS = (
        "Every labelled row is {kind}, so the labels cannot show what the classifier's output means, and the "
        "intervals are wide. Label rows of the other class too."
    )
    BORROWS = (
        "There are no labels for {groups}, so the correction is borrowed from the {lenders}. The interval allows "
        "for the classifier erring differently in each group. To narrow it, label some of these rows too."
    )
    FAR_GROUPS = (
        "The classifier's outputs for {groups} lie far outside those of every labelled group, so the interval "
        "there is wider. To narrow it, label some of these rows too."
    )

    # Why the groups do not add up to the whole
    LABELS_BUNCH = (
        "The groups average {mean}, and the estimate for all their rows together is {whole}. The labelled rows are "
        "not spread over the groups as the rows being counted are, and only the groups' values allow for that. For "
        "the two to agree, label a random sample of all the rows."
    )
    OWN_RATES_DIFFER = (
        "The groups average {mean}, and the estimate for all their rows together is {whole}. Each group goes by its "
        "own error rates, and the whole by those of all the labelled rows together."
    )

    # Why there is no estimate
    NO_LABELS = (
        "No estimate: every labelled row has a weight of 0, or is of a kind that the rows being counted "
        "lack. Label a sample of those rows."
    )
    NOT_CONVERGED = (
        "No estimate for {groups}: the model that lets groups borrow did not converge. Label rows of every class "
        "there, so that they need not borrow."
    )
    NOT_ABOVE_CHANCE = (
        "No estimate for {groups}: the labelled rows do not show that the classifier does better than chance. "
        "Label more rows of both classes, or a random sample of the rows being counted."
    )
    OWN_RATES_FAIL = (
        "No estimate for {groups}: the labels there show a classifier that is no better than chance, or error "
        "rates that do not fit the rows being counted. Label a random sample of those rows."
    )
    NO_OUTPUT = (
        "No estimate for {groups}: no row there has an output or a label of its own. Run the classifier on those "
        "rows again, or label some of them."
    )
    NO_WEIGHT = "No estimate for {groups}, whose rows all have a weight of 0."
    UNCORRECTED_RANKS = (
        "No estimate: no row has a true label, so this order is uncorrected. A judge errs differently on each "
        "system, and the true order may be another. Label the answers of every system to the same prompts."
    )
