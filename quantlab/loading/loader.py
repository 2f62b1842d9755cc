"""`load`: any mix of files becomes the two sides of a study, or a question."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading.combining import ProgressBar, Side
from quantlab.loading.filled_sheets import from_sheets
from quantlab.loading.given_files import (
    Opened,
    given_files,
    identity,
    open_files,
    reading_options,
    settle_purposes,
)
from quantlab.loading.given_sheets import given_sheets
from quantlab.loading.loaded import Loaded
from quantlab.loading.same_class import OF_THE_LABELS, has_validation, paired, read_to_match
from quantlab.loading.universe import from_universe, read_universe
from quantlab.readers.answers import ANSWERS, EVERY_CLASS, checked_answers
from quantlab.readers.files import roles_so_far
from quantlab.readers.reading import Reading
from quantlab.readers.roles.finder import MissingColumn
from quantlab.readers.roles.truth import possible_labels
from quantlab.sheets import ENTITY_SCORE

_TARGETS = ("target", "against")
_ONE_MATRIX = "The labels have no topics, so one set of error rates serves every topic."


class NoLabels(InputError):
    """A file that was given as the labelled rows has no labels."""


def load(
    files: Any = None,
    *,
    target: Any = None,
    labels: Any = None,
    against: Any = None,
    universe: Any = None,
    systems: bool = False,
    **options: Any,
) -> Loaded:
    """Read any mix of tables, matrices, logs, labelling sheets and tally files as the two sides of a study.

    The target is read to count the same class on the same scale as the labels.

    Parameters
    ----------
    files
        The labelled rows or the matrix: a path, text, bytes, a frame or a `File`, a list of them, or
        `{title: file}`. Several matrices are topics, several sheets are pooled, and logs and tables are stacked.
    target
        The rows to count, given in the same ways. Without it, they are those of `files`.
    labels
        Tables of labels to join to the rows by id.
    against
        A second target, for a difference.
    universe
        A list of all the entities that the rows are about, for a rollup. The result then has `.universe`,
        `.entity_labels`, and `.entities` to plan for and draw from.
    systems
        Whether the rows are answers of several systems, so that a table's system and prompt are looked for.
    **options
        The answer to any `AmbiguousInput`, for whichever file it fits. With `target_` in front, as in
        `target_score`, it is about the target alone. `only` picks a topic.

    Returns
    -------
    Loaded
        With `.validation` and `.target` for any analysis, `.parts` where there are topics, `.notes` on what was
        read, and in `.files` what became of each file.

    Examples
    --------
    >>> found = load("human,pred\\nspam,spam\\nham,spam\\nham,ham", target="pred\\nham\\nspam\\nham", positive="ham")
    >>> found.target.counts()
    Counts(flagged=2, total=3)
    """
    sides = {"target": target, "labels": labels, "against": against, "universe": universe}
    loaded = try_load(files, **sides, systems=systems, **options)
    if (problem := loaded.problem) is None:
        return loaded
    file = next((each for each in loaded.opened if each.problem is problem), None)
    where = f"{file.name}: " if file and file.name and file.name not in str(problem) else ""
    if not isinstance(problem, AmbiguousInput):
        problem.args = (f"{where}{problem}",)
        raise problem
    of_target = file and file.file.purpose in _TARGETS and problem.argument in ANSWERS and loaded.labelled
    argument = f"target_{problem.argument}" if of_target else problem.argument
    raise AmbiguousInput(where + problem.question, argument, problem.choices)


def try_load(
    files: Any = None,
    *,
    target: Any = None,
    labels: Any = None,
    against: Any = None,
    universe: Any = None,
    systems: bool = False,
    texts: bool = True,
    matrices: bool = True,
    progress: ProgressBar = lambda name: nullcontext(),
    **options: Any,
) -> Loaded:
    """`load`, with any error or question as the result's `problem`, and on the report of the file that it is about.

    Without `texts`, the table of a log may lack the answers' own words, which is quicker. Without `matrices`, every
    table is taken as rows.
    """
    loaded = Loaded()
    options = {name: value for name, value in options.items() if value is not None}
    shared = {name: value for name, value in options.items() if not name.startswith("target_")}
    of_targets = {
        name.removeprefix("target_"): value for name, value in options.items() if name not in shared
    }
    try:
        checked_answers(reading_options(shared | of_targets))
        given = given_files(files) + given_files(target, "target") + given_files(labels, "labels")
        for file in given + given_files(against, "against") + given_files(universe, "universe"):
            own = (of_targets if file.purpose in _TARGETS else {}) | dict(file.answers)
            loaded.opened += open_files(file, own, shared, systems=systems, texts=texts)
        for each in () if matrices else loaded.opened:
            each.kind, each.as_rows = "table" if each.kind == "matrix" else each.kind, True
        settle_purposes(loaded.opened, systems=systems)
        if problem := next(filter(None, (each.problem for each in loaded.opened)), None):
            raise problem
        loaded.only = next(
            (each.answers["only"] for each in loaded.opened if "only" in each.answers), shared.get("only")
        )
        _fill(loaded, shared, systems, progress)
    except InputError as error:
        loaded.problem = error.with_traceback(None)
        vars(error).pop("file", None)
    for each in loaded.opened:  # A reading that was tried again with fewer answers may have left one.
        each.problem = each.problem if each.problem is loaded.problem or not each.kind else None
    return loaded


def _fill(loaded: Loaded, shared: Mapping[str, Any], systems: bool, progress: ProgressBar) -> None:
    """Read the sides into `loaded`, which keeps what was read before an error."""

    def files(purpose: str) -> list[Opened]:
        return [each for each in loaded.opened if each.purpose == purpose and not each.set_aside]

    first, second, third = (
        Side(found, progress, systems) if (found := files(purpose)) else None
        for purpose in ("validation", *_TARGETS)
    )
    if first and second and not second.own and second.has_rows and _same_files(first, second):
        for each in second.files:
            each.set_aside = "It is the labelled file again, which serves as both sides."
        second = None
    has_sheets = first and first.files[0].kind == "sheet"
    sheets = given_sheets(first.files, files("labels"), shared) if first and has_sheets else None
    if labels := [each for each in files("labels") if not (sheets and each in sheets.exports)]:
        rows = next((side for side in (first, second) if side and side.has_rows), None)
        with labels[0].blamed():
            if rows is None:
                raise InputError(
                    "There are no rows to join these labels to. Give the logs, or a table with the same ids."
                )
        rows.labels = labels
    answers = reading_options(shared)
    of_entities = sheets is not None and sheets.target_answers.get("score") == ENTITY_SCORE
    universe = read_universe(files("universe"), second or first, answers, of_entities)
    if sheets and not of_entities:
        from_sheets(loaded, sheets, second, shared)
    elif first or second:
        _from_rows(loaded, None if of_entities else first, second, answers)
    if universe is not None and loaded.counted:
        with files("universe")[0].blamed():
            from_universe(loaded, universe, sheets if of_entities else None)
    if third and loaded.labelled and loaded.counted:
        like = loaded.counted if loaded.counted.columns else loaded.labelled
        labelled = Reading(parts=loaded.parts, answers=loaded.labelled.answers)
        loaded.against = paired(labelled, _read_target(loaded, like, third, answers), loaded.only)
    for side in filter(None, (first, second, third)):
        loaded.warnings += tuple(side.assembled.warnings if side.assembled else ())
        loaded.table = side.assembled.table if side.assembled and side is not third else loaded.table
    loaded.notes += tuple(
        f"Set aside: {each.name or 'a file'}. {each.set_aside}" for each in loaded.opened if each.set_aside
    )


def _same_files(first: Side, second: Side) -> bool:
    return list(map(identity, first.files)) == list(map(identity, second.files))


def _note(loaded: Loaded, side: Side, reading: Reading) -> None:
    if reading.notes:
        loaded.notes += (": ".join(filter(None, (side.name, " ".join(reading.notes)))),)


def _from_rows(loaded: Loaded, first: Side | None, second: Side | None, answers: dict[str, Any]) -> None:
    labelled, unmet = _read_labelled(first, answers, alone=second is None) if first else (None, {})
    if first and labelled:
        _note(loaded, first, labelled)
        if has_validation(labelled):
            loaded.labelled = labelled
        elif second:
            for each in first.files:
                each.set_aside = "It has no labels, and other rows are being counted."
    counted = _read_target(loaded, loaded.labelled, second, answers) if second else labelled
    assert counted is not None
    for argument, missing in unmet.items():
        if argument not in counted.answers:
            raise missing
    rows = second or first
    loaded.counted = counted if any(part.target is not None for part in counted.parts.values()) else None
    loaded.rows = rows.source if rows and rows.has_rows else None
    loaded.labelled = loaded.labelled or (counted if has_validation(counted) else None)
    labelled = loaded.labelled or counted
    with (second or first).files[0].blamed():  # type: ignore[union-attr]
        loaded.parts = counted.parts if labelled is counted else paired(labelled, counted, loaded.only)
    if list(labelled.parts) == [""] and len(counted.parts) > 1:
        loaded.notes += (_ONE_MATRIX,)
    if labelled.answers.get("positive") == EVERY_CLASS and labelled.whole and counted.whole:
        same = labelled is counted
        loaded.whole = counted.whole.parts if same else paired(labelled.whole, counted.whole, loaded.only)


def _read_labelled(
    side: Side, answers: dict[str, Any], *, alone: bool
) -> tuple[Reading, dict[str, MissingColumn]]:
    """The reading, and the columns that it lacks, which may be the target's."""
    unmet: dict[str, MissingColumn] = {}
    while True:
        try:
            reading = side.read({name: value for name, value in answers.items() if name not in unmet})
            break
        except MissingColumn as error:
            if alone or error.argument in (*OF_THE_LABELS, *side.own, *unmet):
                raise
            unmet[error.argument] = error
    file = side.files[0]
    if not has_validation(reading) and (file.tried.get("label") is None or file.log):
        stated = file.file.purpose == "validation"
        with file.blamed():
            if file.kind == "table" and file.head is not None and "label" not in reading.answers:
                finder = roles_so_far(file.head, file.tried)
                if names := possible_labels(finder, partly=not stated):
                    raise finder.question("label", "the true label", names)
            if stated:
                raise NoLabels(
                    "It has no true labels. Name their column, or give a file of labels to join by id."
                )
    return reading, unmet


def _read_target(loaded: Loaded, labelled: Reading | None, side: Side, answers: Mapping[str, Any]) -> Reading:
    with side.files[0].blamed():
        reading = read_to_match(labelled, side, answers) if labelled else side.read(answers)
        if all(part.target is None for part in reading.parts.values()):
            raise InputError("It holds a confusion matrix or labels alone, and no rows to count.")
    _note(loaded, side, reading)
    return reading
