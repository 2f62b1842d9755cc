"""Every diagnostic's code, and the sentence that it becomes."""

from enum import Enum

RATES_UNKNOWN = (
    "A verdict or score band of the target has no labelled row, so the true and false positive rates are unknown. "
    "Label some rows in each."
)
_MISFIT = (
    "The classifier behaves differently on this data. Label a random sample of the rows being counted, or allow "
    "its error rates a drift of {drift} or more."
)
_NOT_RANDOM = (
    "If they came from other data or were balanced by true class, say that they are separate. If they were picked "
    "by the classifier's output, say that they were drawn by prediction."
)


class Code(Enum):
    """Names in braces are the diagnostic's details. `target` is the word "target" unless it is given."""

    # The rows
    LEFT_OUT = "Left out of the {target}: {rows} {reason}."
    FROM_THE_ROWS = "{sentence}"
    NO_OUTPUT = (
        "The classifier gave no output for {rows} ({rows_share} of the {target}), and none of them has a label. The "
        "interval allows them any true value. To narrow it, label some of them or run the classifier on them again."
    )
    NO_OUTPUT_LABELLED = (
        "The classifier gave no output for {rows} ({rows_share} of the {target}). They are counted as a kind of "
        "their own, with {labels} labelled."
    )
    UNSURE = (
        "Skipped or unsure: {labels} of {drawn}. The interval holds whatever those rows truly are. Settling them "
        "would narrow it."
    )
    FEWER_ROWS_THAN_LABELS = (
        "The {target} has only {rows} rows, fewer than the {labels} labelled ones, and the interval is wide for "
        "that. If each of its lines stands for many rows or for an area, say which column holds that number."
    )
    EMPTY_TARGET = "No estimate: the target's total is 0."
    NO_LABELS = "No estimate: there are no labelled rows."
    GROUP_WITHOUT_LABELS = (
        "No estimate for {groups}: each group is corrected from its own labels, and these have none. Label "
        "some of their rows."
    )
    LABELS_OUTSIDE = "The labels of {rows} were not used, because the target does not have their group."
    UNLABELLED_STRATUM = (
        "No labelled row stands for {rows_share} of the {target}, in {strata}. The interval allows those rows "
        "any true value. Label some of them."
    )
    NOT_RANDOM = (
        "No estimate: the labelled rows do not look like a random sample of the {target}. {sample_share} of them "
        "are flagged, against {whole_share} of the {target}. " + _NOT_RANDOM
    )

    UNREPRESENTED = (
        "No estimate: no labelled row stands for {rows_share} of the rows, which have no output or lie in a stratum "
        "with no labels. Label some of them, or leave them out."
    )
    FEW_UNREPRESENTED = (
        "No labelled row stands for {rows_share} of the rows. They are taken to be like the others."
    )

    UNSURE_IN_A_MODEL = (
        "No estimate: the rows behind {rows} that were skipped or unsure may differ from the rest, and could move a "
        "coefficient by any amount. Settle them, or leave those rows out of the question."
    )
    FEW_UNSURE_IN_A_MODEL = "Skipped or unsure, and taken as unlabelled: {rows}."

    # Weights and clusters
    UNEVEN_WEIGHTS = (
        "A few rows carry most of the weight, so the {rows} {side} rows have an effective size of {effective}, and "
        "the interval is wide for it. Check the largest weights, and be sure that the heaviest rows get labels."
    )
    FEW_CLUSTERS = (
        "The {side} rows come from only {clusters} clusters, and the interval is wide for it. More clusters help "
        "more than further rows from these. If the clusters' names start again in each stratum, make them unique."
    )
    ONE_UNIT = (
        "The interval for {groups} allows any value: one labelled row or cluster cannot show how they differ from "
        "each other."
    )
    ONE_LABELLED_GROUP = (
        "All the labelled rows come from one group, so the interval allows the classifier's error rates in the "
        "others a drift of {drift}. To narrow it, label rows from more groups."
    )
    LABELLED_IN_GROUPS = (
        "The labelled rows bunch in {groups}, whose rows err alike, and the interval is wider for it. Labels from "
        "more groups help more than further labels from these."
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
        "No estimate: the error rates do not fit. False positives alone would flag {fpr_share} of the rows, but "
        "only {flagged_share} were flagged. " + _MISFIT
    )
    TOO_MANY_FLAGGED = (
        "No estimate: the error rates do not fit. Even if every row were positive, only {tpr_share} would be "
        "flagged, but {flagged_share} were. " + _MISFIT
    )
    NOT_A_MIXTURE = (
        "No estimate: the {target}'s scores are not a mixture of the labelled positives' and negatives' scores, at "
        "any prevalence. " + _MISFIT
    )
    SLIGHT_MISFIT = (
        "The {target}'s outputs differ slightly from any mixture of the labelled classes, so the interval allows "
        "the error rates a drift of {drift}."
    )
    DRIFT_NOT_NEEDED = (
        "No drift was allowed for: the labels were drawn from these rows, so they show the errors here."
    )

    # Drift
    GROUPS_DRIFT = (
        "One set of error rates serves every group, and real groups differ. The intervals allow each group's rates "
        "a drift of {drift}. To narrow them, label a sample of rows from the groups, and give the labelled rows "
        "their group column."
    )
    SECOND_TARGET_DRIFTS = (
        "No labels were drawn from the other target, so the interval allows the classifier's error rates there a "
        "drift of {drift}. To narrow it, label a sample of both."
    )

    # Several classes
    CLASS_NOT_SEEN = (
        "No labelled row is truly {classes}. Such a class gets a share of 0, and its interval says how much of "
        "it the labels could have missed."
    )
    CLASS_WITHOUT_LABELS = (
        "No estimate: no labelled row is truly {classes}, so nothing shows what the classifier makes of such rows, "
        "and they could hide in any class. Label some, merge the class with another, or leave it out if the target "
        "has none."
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
        "No estimate: no mixture of the labelled classes gives the predictions that the {target} has. "
        + _MISFIT
    )
    CLASSES_NOT_RANDOM = (
        "No estimate: the labelled rows do not look like a random sample of the {target}. {sample_share} of them "
        "are predicted as {name}, against {whole_share} of the {target}. " + _NOT_RANDOM
    )
    NO_PRECISION = (
        "There is no precision for {classes}, because no labelled row has that verdict. If the target has such "
        "rows, label some of them."
    )
    NO_RECALL = "There is no recall for {classes}, because no labelled row is truly so. Label more rows."

    ONLY_WITH_OUTPUT = (
        "The classifier gave no output for {rows} ({rows_share} of the {target}). These figures are those of the "
        "other rows."
    )

    # The published methods, which are asked for by name and need not cover
    RATES_DO_NOT_FIT = (
        "The error rates do not fit the {target}, so do not rely on this share. Label a random sample of the rows "
        "being counted."
    )
    LOOKS_NOT_RANDOM = (
        "The labelled rows do not look like a random sample of the {target}: {sample_share} of them are flagged, "
        "against {whole_share} of the {target}. " + _NOT_RANDOM
    )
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
    UNKNOWNS_IGNORED = (
        "This method leaves out {rows} with no output or with an unsure label, and its interval does not allow for "
        "them. Use method 'auto'."
    )
    NOT_ABOVE_CHANCE = (
        "No estimate: the labelled positives score no higher than the negatives. Are the classes swapped?"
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
