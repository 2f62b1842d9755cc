"""The readers that `quantlab` exports."""

from typing import Any, Literal

from quantlab import words
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.counts.parts import Part, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.answers import AS_NAMED, OTHER_CLASS
from quantlab.readers.files import read_file
from quantlab.readers.sources import Source
from quantlab.readers.vocabulary import class_key, sign

Truth = Literal["rows", "columns", "as named", "swapped"]
PARTS = ("validation", "target", "truth")


def read_confusion_matrix(
    source: Source,
    *,
    truth: Truth | None = None,
    positive: object = None,
    only: str | float | None = None,
    **answers: Any,
) -> ConfusionMatrix:
    """A confusion matrix, as most tools print or save it. What the file leaves open raises `AmbiguousInput`.

    Parameters
    ----------
    source
        A path, text, bytes, an array or a frame.
    truth
        Which axis holds the true class. Cells named tp, fp, fn and tn have no axes, and take `"as named"` or
        `"swapped"`.
    positive
        The class to count.
    only
        The threshold or topic that is wanted, in a file with several matrices.
    **answers
        The answer to any `AmbiguousInput`, under the name that it gives. docs/file-formats.md lists them.

    Returns
    -------
    ConfusionMatrix
        Of the class counted against all the others.

    Examples
    --------
    >>> read_confusion_matrix("actual,0,1\\n0,70,15\\n1,30,135")
    ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    """
    found = read_confusion_matrices(source, truth=truth, positive=positive, **answers)
    if only is None and len(found) > 1:
        raise AmbiguousInput(f"The file has {len(found):,} matrices. Which one?", "only", list(found)[:50])
    if only is not None and only not in found:
        raise InputError(f"The file has no matrix for {only!r}. It has {words.listed(found, most=20)}.")
    return found[next(iter(found)) if only is None else only]


def read_confusion_matrices(
    source: Source,
    *,
    truth: Truth | None = None,
    positive: object = None,
    only: str | None = None,
    **answers: Any,
) -> dict[Any, ConfusionMatrix]:
    """All of a file's confusion matrices, by threshold or by topic.

    Parameters
    ----------
    source
        A path, text, bytes, an array or a frame.
    truth
        Which axis holds the true class. Cells named tp, fp, fn and tn have no axes, and take `"as named"` or
        `"swapped"`.
    positive
        The class to count.
    only
        The topic that is wanted, where each topic has a table of thresholds.
    **answers
        The answer to any `AmbiguousInput`, under the name that it gives. docs/file-formats.md lists them.

    Returns
    -------
    dict
        A `ConfusionMatrix` for each threshold or topic. A lone matrix has the key "".

    Examples
    --------
    >>> read_confusion_matrices("threshold,tp,fp,fn,tn\\n0.3,90,30,10,70\\n0.6,70,5,30,95")[0.6]
    ConfusionMatrix(tp=70, fp=5, fn=30, tn=95)
    """
    reading = read_file(source, truth=truth, positive=positive, **answers)
    parts = reading.parts
    if (
        reading.answers.get("positive") == AS_NAMED
        and not any(class_key(topic) == class_key(str(positive)) for topic in parts)
        and positive is not None
        and sign(class_key(str(positive))) == 0
    ):
        raise AmbiguousInput(
            f"The cells are named tp, fp, fn and tn, with no class {positive!r}. Which class is to be counted?",
            "positive",
            (AS_NAMED, OTHER_CLASS),
        )
    if any(part.by_threshold for part in parts.values()):
        _, part = single(parts, only)
        return dict(part.by_threshold) if part.by_threshold else {"": _matrix(part)}
    return {topic: _matrix(part) for topic, part in parts.items() if only in (None, topic)}


def _matrix(part: Part) -> ConfusionMatrix:
    if isinstance(part.validation, ConfusionMatrix):
        return part.validation
    if part.validation is not None and part.validation.classes is not None:
        raise InputError(
            "A ConfusionMatrix has two classes. To keep them all, use read_predictions with classes."
        )
    if part.validation is None or part.validation.has_scores:
        raise InputError("The file holds rows of predictions, not a confusion matrix. Use read_predictions.")
    return part.validation.matrix()


def read_predictions(
    source: Source,
    *,
    positive: object = None,
    part: Literal["validation", "target", "truth"] | None = None,
    only: str | None = None,
    **options: Any,
) -> Tally | Counts:
    """Count the rows of a file. Columns are found by their names where that is beyond doubt.

    Parameters
    ----------
    source
        A CSV, TSV, Excel, JSON Lines, Parquet or tally file, as a path, a glob, text or bytes; or a frame.
    positive
        The class to count.
    part
        In a file with a split column: the `"validation"` rows, the `"target"` rows with any labels hidden, or
        the target with its labels (`"truth"`). Left out, all the rows are read.
    only
        The topic that is wanted, in a file with several.
    **options
        The roles of `tally`, and the answer to any `AmbiguousInput`. docs/file-formats.md lists them.

    Returns
    -------
    Tally or Counts
        A tally, whose `.notes` say what was read. A file with one line for each entity (its rows N, of which K
        are flagged) gives `Counts`, since a tally has no place for an entity without rows.

    Examples
    --------
    >>> read_predictions("human,judge\\nPASS,pass\\nFAIL,pass\\n,fail").matrix()
    ConfusionMatrix(tp=1, fp=1, fn=0, tn=0)
    """
    if part not in (None, *PARTS):
        raise InputError(f"part must be one of {words.listed(PARTS)}, not {part!r}.")
    if part is None and not options.get("split") and options.get("validation") is None:
        options["validation"] = ""
    reading = read_file(
        source, matrices=options.get("classes") is not None or part is not None, positive=positive, **options
    )
    _, found = single(reading.parts, only)
    if part is None and found.validation is not None and found.validation is not found.target:
        if found.target is not None:
            raise AmbiguousInput(
                "The rows are split into validation and target. Which are wanted?", "part", PARTS
            )
        part = "validation"
    unsplit = part == "truth" and found.validation is found.target
    counted = getattr(found, "target" if unsplit else part or "target")
    if not isinstance(counted, Tally | Counts):
        raise InputError(f"The file has no rows for part={part!r}. {' '.join(reading.notes)}")
    return counted
