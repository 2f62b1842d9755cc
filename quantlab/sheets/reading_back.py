"""Read filled labelling sheets back, and pool their labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

from quantlab.counts.columns import Combine
from quantlab.errors import InputError
from quantlab.readers.answers import ALL, checked_answers
from quantlab.readers.sources import Source, content
from quantlab.sheets.changed_target import locate
from quantlab.sheets.exports import with_export
from quantlab.sheets.filled import GROUPING, FilledSheet
from quantlab.sheets.finding_rows import WrongTarget, target_of
from quantlab.sheets.format import SheetDesign
from quantlab.sheets.marks import with_blanks_settled
from quantlab.sheets.pooling import NeedsTarget, needs_target, pooled
from quantlab.sheets.rounds import Round, gathered, is_sheet, rounds_in
from quantlab.sheets.target_file import TargetFile, as_answer, open_target

Blank = Literal["no", "yes", "unlabelled", "unsure"]


def read_sheet(
    sheet: Source | Sequence[Source],
    target: Source | None = None,
    *,
    combine: Combine = "majority",
    labels: Source | None = None,
    blank: Blank | Sequence[Blank] | None = None,
    down_to: int | Sequence[int] | None = None,
    same_target: bool = False,
    tab: str | None = None,
    **answers: Any,
) -> FilledSheet:
    """Read the labels on one sheet from `draw_sheet`, or pool those of several rounds.

    A sheet may be labelled in part, sorted, and saved again as CSV or Excel. It carries its own design.

    Parameters
    ----------
    sheet
        A file or frame, or a list of them.
    target
        The file or frame that the sheets were drawn from. It may have been sorted, rounded, scored again or
        added to since. Without it the overall estimate is the same, but the rows have no groups.
    combine
        Where several people labelled a row, on copies of the sheet or in further columns such as `label 2`:
        `"majority"`, with a tie as unsure, or `"mean"`.
    labels
        Another tool's export of ids and labels, such as Label Studio's, for a sheet that was labelled there.
    blank, down_to
        For a sheet with only one class marked, or with rows deleted: whether such a row means `"no"`, `"yes"`,
        `"unsure"` or `"unlabelled"` (never looked at), and the last row, by `quantlab_order`, that was looked at.
        They are asked for when needed. Otherwise an empty label above the last filled one is unsure.
    same_target
        Vouches that a changed target holds the same rows. It is asked for when needed.
    tab
        The tab to read, in a workbook that has several labelling sheets.
    **answers
        `group` and `period` sort the rows of the target into other groups. `label` and `label_id` name the
        columns of `labels`.

    Returns
    -------
    FilledSheet
        With `.estimate()`, and `.rows` and `.design` for every other analysis. `.table` holds the labelled
        rows, and `.disagreements` is a sheet of those to settle.

    Examples
    --------
    >>> import pandas as pd
    >>> from quantlab import draw_sheet
    >>> rows = pd.DataFrame({"item": range(1000), "score": [0.1, 0.2, 0.6, 0.9] * 250})
    >>> first = draw_sheet(rows, 50).assign(label=lambda sheet: sheet["item"] % 4 // 3)
    >>> second = draw_sheet(rows, 30, earlier=[first]).assign(label=lambda sheet: sheet["item"] % 4 // 3)
    >>> read_sheet([first, second], rows).rows
    <Tally: 1,000 rows with scores, 80 labelled>
    """
    rounds = rounds_of(sheet, tab)
    if not rounds:
        raise InputError("The list of sheets is empty.")
    if combine not in get_args(Combine):
        raise InputError(f"combine must be 'majority' or 'mean', not {combine!r}.")
    if labels is not None:
        columns = answers.pop("label", None), answers.pop("label_id", None)
        for export in labels if isinstance(labels, tuple) else [labels]:
            rounds = with_export(rounds, export, *columns)
    found, regrouped = None, None
    if target is not None:
        target = content(target)
        try:
            found = locate(rounds, matching_target(rounds, target, answers), same_target)
        except WrongTarget:
            if is_sheet(target):
                raise InputError(
                    "The target is a labelling sheet. Give several sheets as one list."
                ) from None
            raise
        rounds = [_with_classes(each, found.file) for each in rounds]
        regrouped = regrouped_target(rounds[-1].design, found.file, target, answers)
    elif _changes(rounds[-1].design, answers):
        raise NeedsTarget("Groups are read from the target. Give the file that the sheet was drawn from.")
    elif any(each.design.outcome == "share" and not each.design.positive for each in rounds):
        raise needs_target("A sheet of version 1 does not open alone")
    return pooled(with_blanks_settled(rounds, blank, down_to), found, regrouped, combine)


def rounds_of(sheets: Any, tab: str | None = None) -> list[Round]:
    """The rounds in one sheet or in a list of them, each a file, a frame, a `FilledSheet` or a `Round`."""
    several = isinstance(sheets, list | tuple) and not any(isinstance(each, dict | list) for each in sheets)
    return gathered(found for each in (sheets if several else [sheets]) for found in _rounds(each, tab))


def _rounds(sheet: Source | FilledSheet | Round, tab: str | None) -> Sequence[Round]:
    if isinstance(sheet, Round):
        return [sheet]
    return sheet.rounds if isinstance(sheet, FilledSheet) else rounds_in(sheet, tab)


def together(sheets: FilledSheet | Iterable[FilledSheet]) -> FilledSheet | None:
    """Sheets that were read apart, as one. None if there are none."""
    several = list(sheets) if isinstance(sheets, list | tuple) else [sheets]
    if not all(isinstance(each, FilledSheet) for each in several):
        raise InputError("earlier must be a list of filled sheets, each as read_sheet returns it.")
    read: list[Any] = several
    if len(read) < 2:
        return next(iter(read), None)
    rounds = rounds_of(read)
    last = next((each for each in reversed(read) if each.match), None)
    if last is None:
        return pooled(rounds, None, None, read[-1].combine)
    return pooled(rounds, locate(rounds, last.match.file, same_target=True), last.regrouped, last.combine)


def matching_target(rounds: list[Round], target: Source, answers: dict[str, Any]) -> TargetFile:
    """The target, read as it was for the latest sheet."""
    _changes(rounds[-1].design, answers)
    return target_of(rounds[-1].design, target, answers.get("decimal"))


def _with_classes(sheet: Round, file: TargetFile) -> Round:
    """A sheet of version 1 takes the names of its classes from the target."""
    return replace(sheet, design=replace(sheet.design, positive=file.positive, classes=file.classes))


def _changes(design: SheetDesign, answers: dict[str, Any]) -> bool:
    """Whether `answers` regroup the rows. Any other change would part the labels from what they were given for."""
    changed = [
        name
        for name, value in checked_answers(answers).items()
        if _spelled(as_answer(value)) != _spelled(design.answers.get(name, ""))
        and name != "decimal"
        and not (name == "classes" and value == ALL and name in design.answers)
    ]
    for name in changed:
        if name not in GROUPING or design.labelled != "rows":
            was = f"{name} {design.answers[name]!r}" if design.answers.get(name) else f"no {name}"
            raise InputError(
                f"The sheet was drawn with {was}, and cannot be read with another. Leave {name} out."
            )
    return bool(changed)


def _spelled(answer: str | tuple[str, ...]) -> str:
    return (answer if isinstance(answer, str) else ",".join(answer)).casefold()


def regrouped_target(
    design: SheetDesign, file: TargetFile, target: Source, answers: dict[str, Any]
) -> TargetFile | None:
    """The target in the groups that `answers` ask for. None if those are the sheet's own."""
    if not _changes(design, answers):
        return None
    kept = {k: v for k, v in design.answers.items() if k not in GROUPING or not answers.get("group")}
    new = open_target(
        target,
        design.topic,
        kept | {k: answers[k] for k in (*GROUPING, "decimal") if k in answers},
        pinned=True,
    )
    return replace(
        new, counted=new.counted.filter(file.counted.index, axis=0).assign(**file.counted.filter(["score"]))
    )
