"""The arguments that settle how a file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from pandas.api.types import is_list_like

from quantlab import words
from quantlab.counts.positive import EITHER
from quantlab.errors import InputError
from quantlab.readers.dates import ORDERS, PERIODS
from quantlab.readers.values import DECIMALS, text_of

EVERY_CLASS = "every class"
"""The answer to `positive` that counts each class against the rest."""
ALL = "all"
"""The answer to `classes` that keeps every class of the file."""
AXES = ("rows", "columns")
AS_NAMED, SWAPPED, OTHER_CLASS = "as named", "swapped", "the other class"
"""For cells named tp, fp, fn and tn, which have no axes or classes: answers to `truth` and `positive`."""
SCALES = ("probabilities", "percentages", "logits", "other")
UNCLEAR = ("leave out", "positive", "negative", "unlabelled")
"""The last is offered only for labels."""
EVERY_TASK = "all"
UNSCORED = ("leave out", "fail")
DOUBLED = ("raters", "leave out")

COLUMNS = ("score", "flagged", "label", "group", "fold", "count", "topic", "split", "total")
DESIGN_COLUMNS = ("weight", "cluster", "stratum", "probability")
ROLES = COLUMNS + DESIGN_COLUMNS
"""The answers that name a column. An empty string, or False, means: use none."""


class Answer(NamedTuple):
    type: type
    """`str`, `float`, `bool`, `list` for several numbers, or `tuple` for several names."""
    help: str
    allowed: tuple[str, ...] = ()


def _answer(help: str, *allowed: str, kind: type = str) -> Any:
    return field(default=None, metadata={"answer": Answer(kind, help, allowed)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user has said about a file. None leaves a point to the file, or to a question."""

    truth: str | None = _answer("Which axis of a matrix holds the true class", *AXES, AS_NAMED, SWAPPED)
    positive: str | None = _answer("The class to count, or several with 'or' between them")
    score: str | None = _answer("The column with the classifier's score")
    flagged: str | None = _answer(
        "The column with the classifier's verdict, or each entity's flagged rows (K)"
    )
    judges: str | tuple[str, ...] | None = _answer(
        "The columns of several judges, to use together", kind=tuple
    )
    label: str | tuple[str, ...] | None = _answer("The column with the true class, or one for each rater")
    group: str | tuple[str, ...] | None = _answer(
        "The column with the group, entity or date; several are crossed", kind=tuple
    )
    fold: str | None = _answer("The column with the cross-validation fold")
    count: str | None = _answer("The column that says how many rows each line stands for")
    topic: str | None = _answer("The column with the topic; each topic is counted apart")
    split: str | None = _answer("The column that parts validation rows from target rows")
    total: str | None = _answer("The column with each entity's number of rows (N)")
    weight: str | None = _answer("The column that says how much each row matters, such as a survey weight")
    cluster: str | None = _answer("The column that marks rows drawn together, such as a village")
    stratum: str | None = _answer("The column by which rows were drawn for labelling")
    probability: str | None = _answer("The column with each row's chance of being drawn for labelling")
    weight_of: str | None = _answer("What the weight beside N and K belongs to", "each row", "the whole line")
    combine: str | None = _answer("How several raters' labels become one", "majority", "mean")
    classes: str | tuple[str, ...] | None = _answer("The classes to keep, in order, or all", kind=tuple)
    bounds: Sequence[float] | None = _answer(
        "The lowest and highest rating, for a label that is a number", kind=list
    )
    validation: str | None = _answer("The value in the split column that marks validation rows")
    period: str | None = _answer("The period that dates are grouped by", *PERIODS)
    dates: str | None = _answer("Whether 01/02/25 has the day, the month or the year first", *ORDERS)
    case: str | None = _answer(
        "Whether names that differ in letter case alone are the same", "same", "different"
    )
    decimal: str | None = _answer(
        "The decimal mark, where 1,234 could be read both ways", *DECIMALS, ".", ","
    )
    scale: str | None = _answer("What the scores are", *SCALES)
    score_of: str | None = _answer("The class that a high score stands for")
    flagged_as: str | None = _answer(
        "The verdict that stands for the class counted, where their names differ"
    )
    unclear: str | None = _answer("What to do with values that are neither class, such as ERROR", *UNCLEAR)
    no_score: str | None = _answer("The number that stands for a score that failed, such as -1")
    blank: str | None = _answer(
        "What an empty label means, where only one class is marked", "no", "yes", "unlabelled"
    )
    thresholds: Sequence[float] | None = _answer(
        "Thresholds to count at, besides the standard ones", kind=list
    )
    sheet: str | None = _answer("The sheet of a workbook, or the file in a zip")
    records: str | None = _answer("The dotted path to the list of rows in a JSON file")
    last_row: str | None = _answer("What a last row named Total is", "summary", "data")
    merged: str | None = _answer("What lines with merged labels and output are", "one row", "a row each")
    hidden: str | None = _answer("What to do with rows that a workbook's filter hides", "leave out", "count")
    empty_rows: str | None = _answer(
        "What the empty lines at the end of a table of labels and verdicts are", "rows", "nothing"
    )
    blanks: str | None = _answer("What the empty cells of a matrix are", "zero", "other")
    cells: str | None = _answer(
        "The counts that a matrix's unclear cells stand for, in order, parted by spaces"
    )
    extra: str | None = _answer(
        "What a matrix's row or column with no partner on the other axis is", "classes", "leave out"
    )
    exact: bool | None = _answer("For rates: take them as exact, with no sizes", kind=bool)
    positives: float | None = _answer("For rates: how many labelled rows were truly positive", kind=float)
    negatives: float | None = _answer("For rates: how many labelled rows were truly negative", kind=float)
    averaged_over: float | None = _answer("For a matrix of averages: over how many folds", kind=float)
    single_class: str | None = _answer("For a matrix of one cell: which class it was", "negative", "positive")
    true_positives: float | None = _answer(
        "For a classification report whose rounding hides them", kind=float
    )
    false_positives: float | None = _answer(
        "For a classification report whose rounding hides them", kind=float
    )
    scorer: str | None = _answer("For logs: the scorer that is the judge")
    task: str | None = _answer("For logs: the task to count, or all")
    unscored: str | None = _answer("For logs: what becomes of errored and unscored samples", *UNSCORED)
    reducer: str | None = _answer("For logs: how a prompt's epochs become one score")
    id: str | None = _answer("The column with the id that labels are joined on")
    label_id: str | None = _answer("The column with that id in the file of labels")
    label_system: str | None = _answer("The column with the system in the file of labels")
    label_sheet: str | None = _answer("The tab that holds the labels in their workbook")
    epoch: str | None = _answer("The epoch that was labelled")
    doubled: str | None = _answer("What labels of one row are, where they differ", *DOUBLED)
    unrated: bool = False
    """Whether the answer to `bounds` was none: the numbers are classes or scores."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        """From keyword arguments, checked."""
        answers = checked_answers(given)
        if answers.get("bounds") is not None and not len(answers["bounds"]):
            answers |= {"bounds": None, "unrated": True}
        return cls(**answers)

    @property
    def declined(self) -> dict[str, str]:
        """The answers that were none."""
        said = self.given(*ANSWERS) | ({"bounds": ""} if self.unrated else {})
        return {name: "" for name, answer in said.items() if isinstance(answer, str) and not answer}

    def given(self, *names: str) -> dict[str, Any]:
        """Those of the options `names` that have an answer, as keyword arguments."""
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


ANSWERS: dict[str, Answer] = {each.name: each.metadata["answer"] for each in fields(Options) if each.metadata}


def checked_answers(given: Mapping[str, Any]) -> dict[str, Any]:
    """The answers that were given, with names and classes as text."""
    if unknown := [name for name in given if name not in ANSWERS]:
        raise InputError(
            f"There is no reading option {unknown[0]!r}. There are {words.listed(ANSWERS, most=50)}."
        )
    return {name: _checked(name, value) for name, value in given.items() if value is not None}


def _checked(name: str, value: Any) -> Any:
    kind, _, allowed = ANSWERS[name]
    if value is False and name in (*ROLES, "judges", "bounds", "no_score"):
        return ""
    if name == "bounds":
        return _bounds(value)
    if name == "positive" and is_list_like(value):
        return EITHER.join(map(text_of, value))
    if name in ("label", "group", "classes", "judges") and is_list_like(value):
        return tuple(map(text_of, value))
    answer = text_of(value) if kind in (str, tuple) else value
    if allowed and answer not in allowed:
        shown = AXES if name == "truth" else allowed
        raise InputError(f"{name} must be one of {words.listed(shown)}, not {words.listed([value])}.")
    return answer


def _bounds(answer: Any) -> Any:
    """Two numbers, also as a question offers them: "1 5". No numbers at all mean none."""
    ends = answer.replace(",", " ").replace(" to ", " ").split() if isinstance(answer, str) else answer
    try:
        low, high = map(float, ends) if len(ends) else (None, None)
    except (TypeError, ValueError):
        raise InputError(
            f"bounds must be the lowest and the highest rating, such as 1 5, not {answer!r}."
        ) from None
    return "" if low is None else (low, high)
