"""The diagnostics of rollups."""

from enum import Enum


class RollupCode(Enum):
    """Names in braces are the diagnostic's details."""

    OF_ENTITIES = "(Here each entity is one row.)"
    NO_LONG_ENTITY = "No estimate: no labelled entity has {rows}. Label longer entities."
    NOT_WHOLE = (
        "Some entities have more rows in the target than were labelled ({entities}). If they were not labelled "
        "whole, this share is too low: say that single rows were labelled (labelled='rows')."
    )
    NOT_ABOVE_CHANCE = (
        "No estimate: the labelled rows do not show that the classifier is better than chance. Label more rows "
        "of both classes, and check that the classes are not swapped."
    )
    FLAGS_TELL_NOTHING = (
        "No estimate: among the labelled rows, flagged ones are no more often positive than the rest, so the "
        "flags cannot show how positives cluster."
    )
    NOTHING_CLUSTERS = "No entity has two rows, so nothing can cluster."
    NO_POSITIVE_FLAGGED = (
        "None of the {positives} truly positive labelled rows is flagged. Try a lower threshold."
    )
    ROWS_CLUSTER = "{dispersion} This formula then tends to count too many. Use method 'auto'."
    ENTITIES_AS_ROWS = "This method treats the labelled rows as drawn one by one. Use method 'entity'."
    SINGLE_ROWS_LABELLED = (
        "Labels on single rows show only in part how positives cluster. Where most entities have no positive row "
        "and the classifier's errors cluster too, the whole interval can be too high. To be sure, label a random "
        "sample of whole entities."
    )
    REPORT_THE_RANGE = (
        "A row-level matrix cannot settle how positives cluster, so report the range, which spans the "
        "independent and the clustered formula. Where positives are rare and the classifier's errors cluster "
        "too, even the range can be too high. To be sure, label a random sample of whole entities."
    )
