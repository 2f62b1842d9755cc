"""Hands the user's files and numbers to the loader."""

from quantlab.errors import AmbiguousInput
from quantlab.loading import File, Loaded, kind_of, try_load
from quantlab.readers import EVERY_CLASS
from quantlab.ui import links, tab_store
from quantlab.ui.cache import remembered
from quantlab.ui.workspace import SIDES, Upload, UserData


def lost(own: UserData) -> list[Upload]:
    """The files whose content is no longer kept."""
    return [each for each in own.in_use() + own.new if tab_store.content(each.digest) is None]


def _file(upload: Upload) -> File:
    content = tab_store.content(upload.digest)
    return File(content, upload.purpose, name=upload.name, title=upload.title, answers=dict(upload.answers))


def _kind(upload: Upload) -> str:
    if upload.kind is None and tab_store.content(upload.digest) is not None:
        upload.kind = kind_of(_file(upload))
    return upload.kind or ""


def take_in(own: UserData) -> None:
    """Put the new files in use, except those that might be meant to replace others. An unreadable one is set aside."""
    for upload in (each for each in own.new if each not in lost(own) and not _kind(each)):
        problem = try_load([_file(upload)]).problem
        if problem and not isinstance(problem, AmbiguousInput):
            upload.state, upload.problem = "set aside", str(problem)
    for side in {each.side for each in own.new}:
        new, held = [each for each in own.new if each.side == side], own.in_use(side)
        held_kinds, new_kinds = list(map(_kind, held)), set(map(_kind, new))
        if held_kinds[:1] == ["table"] and new_kinds == {"sheet"} and not own.in_use("target"):
            own.join_sheets(new)
        elif not own.rivals(new):
            own.use(new, instead=False)


def read(own: UserData, *, systems: bool = False, every_class: bool = False) -> Loaded:
    """The files in use, in order, and then the typed numbers.

    With `every_class`, labels of several classes are not asked which of them is counted.
    """
    uploads = own.in_use()
    typed = [
        File(own.typed.counted(side), side, name="Typed numbers")
        for side in SIDES
        if own.typed.is_whole(side)
    ]
    key = [(each.digest, each.purpose, each.name, each.title, repr(each.answers)) for each in uploads]
    loaded = remembered(
        (systems, *key, *(repr(each.source) for each in typed)),
        lambda: try_load([*map(_file, uploads), *typed], systems=systems),
        "Counting the rows",
        last=2,
    )
    for upload, report in zip(uploads, loaded.files, strict=False):
        asked = report.problem
        offers_all = isinstance(asked, AmbiguousInput) and EVERY_CLASS in asked.choices
        if every_class and offers_all and "positive" not in upload.answers:
            upload.answer({"positive": EVERY_CLASS})
            return read(own, systems=systems)
        if report.kind == "matrix" and not (upload.is_on_disk or upload.link_text):
            text = report.file.source.decode()
            upload.link_text = text if len(text) <= links.LONGEST_TEXT else ""
    if loaded.problem is None:
        parts = loaded.parts.values()
        has = {
            "validation": loaded.entity_labels
            or any(part.validation is not None or part.by_threshold for part in parts),
            "target": any(part.target is not None for part in parts),
        }
        own.sides = frozenset(side for side in SIDES if has[side])
    return loaded
