"""The files as the user gave them: what kind each is, and what it is for."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from quantlab import words
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.files import SHEET_MARK, head_of, roles_of_rows
from quantlab.readers.logs.opening import log_in
from quantlab.readers.logs.runs import retry_of, stem
from quantlab.readers.logs.samples import Log
from quantlab.readers.matrices import find_matrices
from quantlab.readers.reading import Reading
from quantlab.readers.roles import keys
from quantlab.readers.roles.amounts import columns_by_topic
from quantlab.readers.sources import Source, as_path, content, sheets_of
from quantlab.readers.tables import Table
from quantlab.readers.vocabulary import ABOUT, has, names_output
from quantlab.sheets import OF_EXPORTS, OF_LABEL_STUDIO, FilledSheet

Purpose = Literal["validation", "target", "labels", "against", "universe"]
Kind = Literal["table", "log", "matrix", "sheet", "tally", "counts", ""]

MAX_FILES = 5000
OF_THE_LOADER = ("only", "down_to", "same_target", "tab")
"""The options that are no answers about one table."""
_READY: dict[type, Kind] = {ConfusionMatrix: "matrix", Counts: "counts", Tally: "tally", FilledSheet: "sheet"}
_LOG_ENDINGS = (".eval", ".json", ".jsonl")


@dataclass(frozen=True, eq=False)
class File:
    """A file for `load`, with what it is for and the answers that are about it alone.

    Parameters
    ----------
    source
        A path, text, bytes or a frame; or a `ConfusionMatrix`, `Counts`, `Tally` or `FilledSheet`.
    purpose
        `"validation"` for labelled rows or a matrix, `"target"` for rows to count, `"labels"` for labels to join
        by id, `"against"` for a second target, or `"universe"` for a list of all the entities.
    name
        What messages call it, if not its path.
    title
        The name of its system, or of its matrix's topic.
    answers
        Reading options, as for `read_predictions`.

    Examples
    --------
    >>> File("wave_2.csv", "target", answers={"flagged": "rapid_test"}).purpose
    'target'
    """

    source: Source = field(repr=False)
    purpose: Purpose | None = None
    name: str = ""
    title: str = ""
    answers: Mapping[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Opened:
    """A file, and what has been found out about it."""

    file: File
    purpose: Purpose | None
    source: Source
    answers: dict[str, Any]
    """Those about this file alone."""
    kind: Kind = ""
    log: Log | None = None
    head: pd.DataFrame | None = None
    """The first rows of its table, or of the table that it became a part of."""
    set_aside: str = ""
    problem: InputError | None = None
    reading: Reading | None = None
    tried: dict[str, Any] = field(default_factory=dict)
    """The answers that it was last read with."""
    as_rows: bool = False
    """Whether it is read as rows, even if it could be a matrix."""
    joined_by: dict[str, str] | None = None
    """For labels that were joined: the role of each column that was used."""

    @property
    def name(self) -> str:
        return self.file.name

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error in here is about this file, unless it is known to be about another."""
        try:
            yield
        except InputError as error:
            if not hasattr(error, "file"):
                error.file, self.problem = self, error  # type: ignore[attr-defined]
            raise


def given_files(sources: Any, purpose: Purpose | None = None) -> list[File]:
    """From one source, a list of them, or a mapping from titles to them."""
    if sources is None:
        return []
    if _is_titled(sources):
        return [
            replace(each, title=str(title))
            for title in sources
            for each in given_files(sources[title], purpose)
        ]
    if isinstance(sources, list | tuple) and all(_is_file(each) or _is_titled(each) for each in sources):
        return [each for part in sources for each in given_files(part, purpose)]
    file = sources if isinstance(sources, File) else File(sources)
    if file.purpose not in (None, *get_args(Purpose)):
        raise InputError(f"purpose must be one of {words.listed(get_args(Purpose))}, not {file.purpose!r}.")
    is_stream = hasattr(file.source, "read") and not isinstance(file.source, pd.DataFrame)
    own_name = getattr(file.source, "name", "") if is_stream else as_path(file.source)
    name = file.name or str(own_name or "")
    changes: dict[str, Any] = {"name": name, "purpose": file.purpose or purpose}
    changes["source"] = content(file.source) if is_stream else file.source
    return [file if all(changes[key] is getattr(file, key) for key in changes) else replace(file, **changes)]


def _is_file(source: Any) -> bool:
    return isinstance(source, (str, bytes, PathLike, pd.DataFrame, File, *_READY)) or hasattr(source, "read")


def _is_titled(sources: Any) -> bool:
    """Unlike a matrix given as a dict, which may hold its counts as text."""
    is_files = isinstance(sources, Mapping) and bool(sources) and all(map(_is_file, sources.values()))
    return is_files and not any(isinstance(each, str) and each.isdecimal() for each in sources.values())


def reading_options(answers: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the answers that the readers take."""
    for_each_sheet = ["blank"] if isinstance(answers.get("blank"), list | tuple) else []
    return {name: value for name, value in answers.items() if name not in (*OF_THE_LOADER, *for_each_sheet)}


def kind_of(file: File) -> Kind:
    """What a file holds, from its first rows. Empty if it cannot be opened."""
    return open_file(file, dict(file.answers), {}, texts=False).kind


def open_files(
    file: File, own: dict[str, Any], shared: Mapping[str, Any], *, systems: bool, texts: bool
) -> list[Opened]:
    """One file, or those in a folder or glob of logs. Other folders are one table, except of several systems."""
    found = [
        open_file(replace(file, source=path, name=str(path)), own, shared, texts=texts, only_logs=not systems)
        for path in _inside(as_path(file.source), systems)
    ]
    if any(each.log for each in found):
        for each in found:
            each.set_aside = "" if each.log or each.problem else "It lies among the logs, and is none."
    elif not (found and systems):
        return [open_file(file, own, shared, texts=texts)]
    return found


def _inside(path: Path | None, systems: bool) -> list[Path]:
    """Without what tools keep beside their logs: indexes, buffers, and the shards of a log that was merged."""
    if path is None or path.is_file():
        return []
    if path.is_dir():
        found = [each for each in path.rglob("*") if each.suffix in _LOG_ENDINGS]
        found = [each for each in found if not any(part[0] in "._" for part in each.relative_to(path).parts)]
    else:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        found = [
            each for each in found if each.suffix in _LOG_ENDINGS or (systems and each.suffix != ".parquet")
        ]
    merged = {each.with_suffix(".shards") for each in found}
    found = [each for each in found if each.is_file() and merged.isdisjoint(each.parents)]
    if len(found) > MAX_FILES and (systems or log_in(found[0])):
        raise InputError(
            f"{path} has more than {MAX_FILES:,} files, which is the limit. Give a folder within it."
        )
    return sorted(each for each in found if each.name not in ("logs.json", "listing.json", "eval-set.json"))


def open_file(
    file: File, own: dict[str, Any], shared: Mapping[str, Any], *, texts: bool, only_logs: bool = False
) -> Opened:
    """What kind of file it is. One that cannot be opened has a `problem`."""
    opened = Opened(file, file.purpose, as_path(file.source) or file.source, own)
    opened.kind = next((kind for ready, kind in _READY.items() if isinstance(file.source, ready)), "")
    if opened.kind:
        return opened
    with suppress(InputError), opened.blamed():
        if log := log_in(opened.source, file.name, texts=texts):
            opened.kind, opened.log = "log", replace(log, title=file.title)
        elif not only_logs:
            _look_inside(opened, Options.of(reading_options({**shared, **own})))
    return opened


def _look_inside(opened: Opened, options: Options) -> None:
    sheets = sheets_of(opened.source)
    if sheets[0].tally_file is not None:
        opened.kind = "tally"
        return
    options = replace(options, last_row=options.last_row or "data")
    heads = {sheet: head_of(Table(sheet.container, options)) for sheet in sheets[:200]}
    meant = [sheet for sheet in heads if sheet.name.casefold() == (options.sheet or "").casefold()] or list(
        heads
    )
    sheet = next((sheet for sheet in meant if names_output(heads[sheet].columns)), meant[0])
    opened.kind, opened.head = "table", heads[sheet]
    if marked := [head for head in heads.values() if SHEET_MARK in head and OF_LABEL_STUDIO.isdisjoint(head)]:
        opened.kind, opened.head = "sheet", marked[0]
    elif opened.purpose not in ("labels", "universe") and not any(
        getattr(options, role) in opened.head for role in ("score", "flagged")
    ):
        with suppress(InputError):  # Reading it says what is wrong.
            of_rows = roles_of_rows(Options.of(reading_options(opened.answers))) or columns_by_topic(
                opened.head
            )
            opened.kind = "matrix" if not of_rows and any(map(find_matrices, meant)) else "table"
            opened.as_rows = opened.kind == "table" and not of_rows


def settle_purposes(files: Sequence[Opened], *, systems: bool) -> None:
    """Give each file a purpose, and set aside those that others replace."""
    files = [each for each in files if each.kind and not each.set_aside]
    kinds = {each.kind for each in files}
    for each in files:
        labels_a_sheet = "sheet" in kinds and each.purpose in (None, "validation") and is_export(each)
        beside_logs = "log" in kinds and each.purpose is None and each.kind == "table"
        if each.kind == "sheet":
            each.purpose = "validation"
        elif labels_a_sheet or (beside_logs and _holds_only_labels(each)):
            each.purpose = "labels"
        elif each.purpose is None:
            corrected = each.kind != "matrix" and kinds & {"matrix", "sheet"}
            each.purpose = "target" if corrected or each.kind == "counts" else "validation"
    rows = [each for each in files if each.purpose == "target" and each.kind in ("table", "log")]
    for each in (each for each in files if each.purpose == "validation" and each.kind in ("table", "log")):
        if rows and each.kind == "table" and _holds_only_labels(each):
            each.purpose = "labels"
        elif "sheet" in kinds and not rows:  # The sheet was drawn from these rows.
            each.purpose = "target"
    for purpose in get_args(Purpose):
        _set_aside([each for each in files if each.purpose == purpose], systems)


def is_export(file: Opened) -> bool:
    """Whether a table comes from a tool that a sheet was labelled in. A nested one has no first rows to show it."""
    return (
        file.kind == "table"
        and file.head is not None
        and (file.head.empty or not OF_EXPORTS.isdisjoint(file.head))
    )


def _holds_only_labels(table: Opened) -> bool:
    """Whether a table has ids, and no output of a classifier."""
    names = [] if table.head is None else list(table.head)
    rest = [name for name in names if name not in keys.called(names, keys.SYSTEM) and not has(name, ABOUT)]
    named = table.answers.get("score") or table.answers.get("flagged")
    has_ids = keys.called(names, keys.PROMPT) or any(has(name, {"id", "uuid"}) for name in names)
    return bool(has_ids or table.answers.get("label_id")) and not (named or names_output(rest))


def _set_aside(files: Sequence[Opened], systems: bool) -> None:
    """Among the files of one purpose."""
    logs = [each.log for each in files if each.log]
    kind = "log" if logs else next((each.kind for each in files[::-1]), "")
    seen: dict[object, Opened] = {}
    for each in files:
        # Two systems or topics may well have the same counts.
        named = stem(each.name) if systems or each.kind in ("log", "matrix") else ""
        same = seen.setdefault((identity(each), each.file.title or named), each)
        if same is not each:
            each.set_aside = f"It is the same as {same.name or 'another file'}."
        elif each.kind != kind:
            each.set_aside = (
                f"A {each.kind} cannot be added to the {kind} that was given for the same purpose."
            )
        elif each.log and (retry := retry_of(each.log, logs)):
            each.set_aside = f"The run did not finish, and {retry.name or 'another log'} is its retry."


def identity(file: Opened) -> object:
    """What is equal for one file that was given twice."""
    source = file.source
    return (
        source.resolve()
        if isinstance(source, Path)
        else source
        if isinstance(source, str | bytes)
        else id(source)
    )
