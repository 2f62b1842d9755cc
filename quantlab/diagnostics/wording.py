"""Every diagnostic's code, and the sentence that it becomes."""

from enum import Enum

RATES_UNKNOWN = (
    "A verdict or score band of the target has no labelled row, so the true and false positive rates are unknown. "
    "Label some rows in each."
)
_MISFIT = (
    "These error rates do not fit this data, so do not rely on the corrected share. Label a random sample of "
    "the rows being counted."
)


class Code(Enum):
    """Names in braces are the diagnostic's details. `target` is the word "target" unless it is given."""

    # The rows
    LEFT_OUT_OF_TARGET = "Left out of the {target}: {rows} {reason}. The result says nothing about them."
    LEFT_OUT_OF_VALIDATION = (
        "Left out of the validation: {rows} {reason}. The result says nothing about them."
    )
    UNUSED_COLUMN = (
        "Column {column} looks like a {role}, and this result takes no notice of it. If it is one, count the rows "
        "again with {role}={column} (on the command line, --{role}). If not, {role}=False says so."
    )
    UNUSED_STRATA = (
        "The rows have strata (column {column}), which sampling {sampling} does not use. If the labelled rows "
        "were drawn stratum by stratum, the sampling is 'by-stratum'."
    )
    SIZES_UNKNOWN = (
        "The {target} has only as many rows as were labelled, so each verdict, score band or stratum counts by "
        "its number of labels. If the labelled rows were drawn from a larger set, this result does not hold for "
        "that set. Give all of its rows, or their counts, as the rows to count."
    )
    FEWER_ROWS_THAN_LABELS = (
        "The {target} has only {rows} rows, so the {labels} labelled rows cannot have been drawn from it. If each "
        "of its lines stands for many rows or for an area, say which column holds that number."
    )
    UNUSED_LABELS = (
        "The {target} has {labels} of its own, which this result does not use. It assumes that the classifier "
        "errs alike on both, and is wrong if it does not. To use each one's own labels, give both some, and say "
        "how they were drawn from it."
    )
    OTHER_HAS_NO_LABELS = (
        "No labels were drawn from the other target, so this assumes that the classifier errs there as it does in "
        "the first. If it does not, even the sign of the difference can be wrong. Label a sample of both."
    )
    EMPTY_TARGET = "No estimate: the target's total is 0."
    NO_LABELS = "No estimate: there are no labelled rows."
    GROUP_WITHOUT_LABELS = (
        "No estimate for {groups}: each group is corrected from its own labels, and these have none. Label "
        "some of their rows."
    )
    LABELS_OUTSIDE = "The labels of {rows} were not used, because the target does not have their group."
    UNLABELLED_BAND = (
        "No labelled row has the verdict or score band of {rows_share} of the {target}. The interval allows "
        "those rows any true share. Label some of them."
    )
    UNLABELLED_STRATUM = (
        "No labelled row stands for {rows_share} of the {target}, in {strata}. The interval allows those rows "
        "any true value. Label some of them."
    )
    NOT_RANDOM = (
        "The labelled rows do not look like a random sample of the {target}: {sample_share} of them are "
        "flagged, against {whole_share} of the {target}. If they came from other data or were balanced by "
        "class, the sampling is 'separate'; if they were picked by verdict, it is 'by-prediction'."
    )
    NONE_FLAGGED_AT_CUT = (
        "None of the {positives} true positives is flagged at threshold {threshold}, so the raw share says "
        "nothing about them. Try a lower threshold."
    )

    # Weights and clusters
    UNEVEN_WEIGHTS = (
        "A few rows carry most of the weight, so the {rows} {side} rows have an effective size of {effective}. "
        "Check the largest weights, and be sure that the heaviest rows get labels."
    )
    FEW_CLUSTERS = (
        "The {side} rows come from only {clusters} clusters, too few to show well how clusters differ. The "
        "interval is wide for it, and may still miss more often than stated. More clusters help more than "
        "further rows from these. If the clusters' names start again in each stratum, make them unique."
    )
    ONE_UNIT = (
        "There is no interval for {groups}: one row or cluster cannot show how they differ from each other."
    )
    LABELS_WITHOUT_CLUSTERS = (
        "The target has clusters and the labelled rows do not, so the interval takes the labelled rows as "
        "independent, and may be too narrow. Give them their cluster too."
    )
    ONE_LABELLED_GROUP = (
        "All the labelled rows come from one group, so the interval cannot allow for errors that differ "
        "between groups, and may be far too narrow. Label rows from more groups."
    )
    FEW_LABELLED_GROUPS = (
        "Most of the labelled rows come from a few groups, so the interval is wide to allow for errors that "
        "differ between groups. Labels from more groups help more than further labels from these."
    )

    # Error rates
    RATES_UNKNOWN = f"No estimate. {RATES_UNKNOWN}"
    NO_POSITIVES = (
        "No estimate: the true positive rate is unknown, because no labelled row is truly positive. Label "
        "some positives."
    )
    NO_NEGATIVES = (
        "No estimate: the false positive rate is unknown, because no labelled row is truly negative. Label "
        "some negatives."
    )
    NONE_FLAGGED = "No estimate: none of the {positives} true positives is flagged. Try a lower threshold."
    AT_CHANCE = (
        "No estimate: the classifier is no better than chance. It flags {tpr_share} of positives and "
        "{fpr_share} of negatives, so its count says nothing about the true share."
    )
    BELOW_CHANCE = (
        "No estimate: the classifier is worse than chance. It flags {tpr_share} of positives and {fpr_share} of "
        "negatives. Are the classes swapped in the labels or in the verdicts?"
    )
    NEAR_CHANCE = (
        "The labelled rows cannot tell the classifier from chance: it flags {tpr_share} of {positives} "
        "positives and {fpr_share} of {negatives} negatives. Label more rows."
    )
    TOO_FEW_FLAGGED = (
        "About {expected} false positives were expected even with no true positive, but only {flagged} of "
        "{total} rows were flagged. " + _MISFIT
    )
    TOO_MANY_FLAGGED = (
        "About {expected} flagged rows were expected even if every row were positive, but {flagged} of {total} "
        "were flagged. " + _MISFIT
    )
    SCORES_TOO_LOW = "The {target} scores lower than the labelled negatives alone. " + _MISFIT
    SCORES_TOO_HIGH = "The {target} scores higher than the labelled positives alone. " + _MISFIT
    NOT_A_MIXTURE = (
        "The {target}'s scores are not a mixture of the labelled positives' and negatives' scores, at any "
        "prevalence. The classifier behaves differently on this data, so no correction from these labels is "
        "safe. Label a random sample of the rows being counted."
    )
    EXACT_RATES = (
        "The true and false positive rates are taken as exact, so the interval leaves out any doubt about "
        "them. If you know how many rows they were measured on, give those sizes."
    )

    # Groups
    SHARED_RATES = (
        "This assumes that the classifier has the same true and false positive rates in every group. On real "
        "data that is seldom so, and the intervals then miss far more often than stated. Label a random sample "
        "of rows from 20 or more groups, and give both the labelled rows and the target their group column."
    )
    TOO_FEW_OWN_LABELS = (
        "This assumes that the classifier errs alike in every group. On real data that is seldom so, and the "
        "intervals then miss far more often than stated. To correct each group from its own labels, label rows "
        "of every class in every group."
    )

    # Several classes
    CLASS_NOT_SEEN = (
        "No labelled row is truly {classes}. Such a class gets a share of 0, and its interval says how much of "
        "it the labels could have missed."
    )
    CLASS_WITHOUT_LABELS = (
        "No estimate: no labelled row is truly {classes}, so nothing shows what the classifier makes of such "
        "rows, and they could hide in any class. Label some, or merge the class with another."
    )
    CLASS_TAKEN_AS_ABSENT = (
        "No labelled row is truly {classes}, and no row of the target is predicted so. The other shares hold "
        "only if the target has no such rows."
    )
    NEVER_PREDICTED = (
        "The classifier never predicts {classes}, so those rows hide in other classes' counts. Label a sample "
        "of the rows being counted, or give a probability for each class."
    )
    CLASSES_ALIKE = (
        "The labelled rows do not show that the classifier can tell {classes} apart, so their shares could be "
        "split in many ways: go by the intervals. Merge these classes, or label more rows of them."
    )
    NOT_A_MIX_OF_CLASSES = (
        "No mixture of the labelled classes gives the {target}'s predictions. The classifier behaves differently "
        "on this data, so do not rely on these shares. Label a random sample of the rows being counted."
    )
    CLASSES_NOT_RANDOM = (
        "The labelled rows do not look like a random sample of the {target}: {sample_share} of them are "
        "predicted as {name}, against {whole_share} of the {target}. If they came from other data or were "
        "balanced by class, the sampling is 'separate'; if they were picked by predicted class, it is "
        "'by-prediction'."
    )
    SHARED_MATRIX = (
        "This assumes that the classifier confuses the classes alike in every group. On real data that is "
        "seldom so, and the intervals then miss more often than stated. Label a sample of each group, and give "
        "the labelled rows their group column."
    )
    POOLED_STRATA = (
        "This result pools all the classes but {name}. That is wrong if the labelled rows were drawn by "
        "predicted class. If they were, give the predicted class of the rows being counted, and count all the "
        "classes at once."
    )
    POOLED_CLASSES = (
        "This result pools all the classes but {name}, so it holds only if those are mixed in the {target} as in "
        "the labelled rows. To allow for another mix, give the predicted class of the rows being counted, and "
        "count all the classes at once."
    )
    NO_PRECISION = (
        "There is no precision for {classes}, because no labelled row has that verdict. If the target has such "
        "rows, label some of them."
    )
    NO_RECALL = "There is no recall for {classes}, because no labelled row is truly so. Label more rows."

    # Systems
    IN_GROUP = "For {group}: {warning}"

    # The other methods
    NO_WIDTH = (
        "Nearly every replicate gave {value_share}, so the interval has no width. That is a failure of the "
        "bootstrap, not certainty. Use method 'auto'."
    )
    BAND_IGNORED = (
        "No labelled row has the verdict or score band of {rows_share} of the target. This method cannot allow "
        "for that, so do not rely on it. Label some of those rows."
    )
    LABEL_NOISE_IGNORED = (
        "The interval takes {what} as exact, though they come from {labels}. It leaves that noise out, so it "
        "is too narrow unless the labelled rows far outnumber the rows being counted."
    )
    NOT_CORRECTED = (
        "This share is not corrected. Its interval is for the share flagged, and leaves out the classifier's "
        "errors."
    )
    DRIFT_IGNORED = (
        "The interval allows for noise in the predictive values, but leaves out any real difference between "
        "those of the labelled rows and those of the rows being counted."
    )
    ROWS_WITHOUT_FOLD = "Some labelled rows have no fold. Betas fitted to the folds leave them out."
    NO_BETA = (
        "No beta fits the folds' {value}: fewer than two folds have one, or they agree exactly, or they lie "
        "too far apart. Jeffreys' posterior from all the labelled rows is used."
    )
    SOME_FOLDS = (
        "The beta for {value} is fitted to {used} of {folds} folds. The others have no {verdict} row."
    )
    NO_PPV = (
        "No estimate: no labelled row is flagged, so the precision (PPV) is unknown. Label some flagged rows, "
        "or lower the threshold."
    )
    NO_NPV = (
        "No estimate: every labelled row is flagged, so the negative predictive value is unknown. Label some "
        "unflagged rows, or raise the threshold."
    )
    VALUES_DO_NOT_CARRY = (
        "Do not rely on this share: predictive values do not carry over from labelled rows of other data. It "
        "is pulled toward their {labelled_share} of positives. Use method 'auto'."
    )
    GROUPS_PULLED = (
        "Every group is pulled toward the {labelled_share} of positives in the labelled rows, and a group far "
        "from that share falls outside its interval."
    )
    USES_NO_LABELS = (
        "This share uses no labels. Its interval is for the mean score, and leaves out any gap between the "
        "scores and the true labels."
    )
    CLASS_MISSING = "No estimate: no labelled row is truly {kind}. Label some."
    SCORES_AT_CHANCE = (
        "No estimate: positives score no higher than negatives ({positive_share} against {negative_share} on "
        "average). Are the classes swapped?"
    )
    CALIBRATION_TRUSTED = (
        "The interval takes the shape of the calibration curve as right. Where the scores follow another "
        "shape, the share is off by more than it shows."
    )
    NO_CLEAR_THRESHOLD = (
        "No estimate: at no threshold is the true positive rate 25 points above the false positive rate, as "
        "the median sweep requires. Use method 'auto'."
    )
    FORMULA_COLLAPSED = (
        "Lang and Reiczigel's formula leaves no interval on these counts, so 0% to 100% is shown. Use method "
        "'auto'."
    )
