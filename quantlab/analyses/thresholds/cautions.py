"""What a chosen point assumes, and the warnings that go with it."""

from collections.abc import Mapping

from quantlab import words
from quantlab.analyses.thresholds.curves import Curve
from quantlab.analyses.thresholds.labelled_curve import Offer
from quantlab.analyses.thresholds.objectives import Task
from quantlab.counts import Tally, as_tally
from quantlab.diagnostics import NOTE_SHARE
from quantlab.intervals import share_interval
from quantlab.study import beyond_plain


def about_the_labels(validation: Offer) -> tuple[str, ...]:
    """What the labelled rows bring with them."""
    if isinstance(validation, Mapping):
        return ()
    rows = as_tally(validation)
    if rows.unsure <= max(NOTE_SHARE * rows.labels, 1):
        return rows.warnings
    return (
        f"Skipped or unsure: {words.rows(rows.unsure, 'label')}. The limits and any floor hold whatever those rows "
        "truly are. Settling them would narrow the limits, and may move the best point.",
        *rows.warnings,
    )


def about_the_point(curve: Curve, task: Task, best: int) -> list[str]:
    tpr, fpr, rarest = curve.tpr[best], curve.fpr[best], task.prevalences[0]
    warnings = []
    if tpr <= fpr or tpr * curve.positives < 1:
        warnings.append(
            "At this point the classifier finds next to no true positives, so its count says little about the "
            "true share. Choose the narrowest corrected interval instead, and correct the count."
        )
    could_be = float(share_interval(fpr * curve.negatives, curve.negatives, 0.95).high)
    if curve.origin is None and (could_be - fpr) * (1 - rarest) > rarest / 2:
        warnings.append(
            f"Too few labelled negatives for a class this rare: the false positive rate here is "
            f"{words.percent(fpr)}, but could be {words.percent(could_be)}, against a true share of "
            f"{words.percent(rarest)}. So the limits of the bias are wide. Label more negatives to narrow them."
        )
    if curve.origin is not None and min(fpr, 1 - fpr) * curve.negatives < 1:
        warnings.append(
            "This point lies further out on the assumed curve than the labelled negatives reach. Check the "
            "rates on labelled rows after moving the threshold."
        )
    if task.entities is not None and not task.entities.measured:
        warnings.append(
            "The target's counts were made at an unknown threshold, so they cannot show how positives cluster. The "
            "rows are taken as independent; if they are not, the best threshold may be higher. Give the target's "
            "scored rows, or labelled rows with their entity."
        )
    if best in (0, len(curve.tpr) - 1):
        warnings.append("The best point is the last one on offer. A threshold beyond it may be better still.")
    return warnings


def assumption(curve: Curve, task: Task) -> str:
    parts = ["The true and false positive rates are the same in the rows to count as in the labelled rows."]
    if curve.origin is not None:
        parts.append(
            "A matrix shows one threshold only. The curve through it is assumed: each class's scores are "
            "normal, with the same spread."
        )
    if task.entities is not None:
        source = "estimated from the data" if task.entities.measured else "as a guess"
        parts.append(
            f"The errors are those of the share of entities with any positive row. Two rows of one entity "
            f"have correlation {task.entities.correlation:.2f}, {source}, and the classifier's mistakes are "
            "independent."
        )
    return " ".join(parts)


def rows_aside(validation: Offer) -> str:
    """A sentence on the rows that the rates do not speak of."""
    if not isinstance(validation, Tally):
        return ""
    drawn = " The raw count's noise is that of n independent rows of equal weight." * bool(
        beyond_plain(validation)
    )
    aside = {
        "with no output": validation.total - validation.with_output.total,
        "whose label is unsure": validation.unsure,
        **validation.left_out,
    }
    said = [f"{words.rows(count)} {reason}" for reason, count in aside.items() if count > 1e-6]
    return drawn + (f" The rates leave out {' and '.join(said)}." if said else "")
