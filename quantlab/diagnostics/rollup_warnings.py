"""The diagnostics of rollups."""

from enum import Enum

_SAY_ROWS = "Label all the rows of each, or say that single rows were labelled (labelled='rows')."


class RollupCode(Enum):
    """Names in braces are the diagnostic's details."""

    OF_ENTITIES = "(Here each entity is one row.)"
    NO_LONG_ENTITY = "No estimate: no labelled entity has {rows}. Label longer entities."
    NOT_WHOLE = (
        "No estimate: {partly} of the {labelled} labelled entities are only partly labelled, so they may or may "
        "not be positive. " + _SAY_ROWS
    )
    TOO_SHORT = (
        "No estimate: the labelled entities have {labelled} rows on average and the target's have {target_rows}, "
        "so they are not whole entities like the target's. " + _SAY_ROWS
    )
    NO_OUTPUTS = (
        "No estimate: no row of the target has an output like a labelled row's. Label some of its rows."
    )
    NOT_ABOVE_CHANCE = (
        "No estimate: the labelled rows do not show that the classifier is better than chance. Label more rows "
        "of both classes, and check that the classes are not swapped."
    )
    NO_POSITIVE_FLAGGED = (
        "None of the {positives} truly positive labelled rows is flagged. Try a lower threshold."
    )
    UNKNOWN_ROWS = (
        "The target has {rows} with no output, or with a verdict or score band that no labelled row has. They "
        "may be positive or negative, which widens the interval by {gap}. Label some of them."
    )
    UNSURE_ROWS = (
        "The labels of {rows} are unsure. They count as negative for the lower limit and as positive for the "
        "upper. Settle them to narrow the interval."
    )
    ONLY_A_RANGE = (
        "These labels cannot tell positives that cluster in a few entities from errors that do, so the answer "
        "is a range. To narrow it, label whole entities from the target, or give its labelled rows their entity."
    )

    # The independent formula, where it is asked for by name
    ROWS_CLUSTER = "{dispersion} This formula then tends to count too many. Use method 'auto'."
    ENTITIES_AS_ROWS = "This formula treats the labelled rows as drawn one by one. Use method 'auto'."
