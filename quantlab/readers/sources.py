"""A file or a Python object, opened as one or more sheets."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from quantlab.errors import InputError
from quantlab.readers import limits
from quantlab.readers.answers import Options
from quantlab.readers.containers import documents, folders, statistical, workbooks
from quantlab.readers.containers.delimited import read_delimited
from quantlab.readers.containers.layout import Grid
from quantlab.readers.containers.parquet import read_parquet
from quantlab.readers.limits import at_most_bytes
from quantlab.readers.tables import SAMPLE, Container, Scan, Table, typed
from quantlab.readers.tally_file import is_tally_file

Source = Any
"""A path, the content as text or bytes, an open file, a data frame, an array, a list or a dict."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}
_COUNTED = "This needs the rows themselves, and a tally file has only their counts."
_START = 2**25
"""The bytes that show a file's kind and encoding."""
_BLOCK = 2**23
"""Characters at a time. A text of one block is kept whole, since it may hold a matrix."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows, and if they are few enough to be a matrix instead: their text, cells, JSON document or frame."""

    container: Container
    name: str = ""
    text: str | None = None
    cells: Grid | None = None
    document: Any = None
    frame: pd.DataFrame | None = None
    tally_file: bytes | None = None


@dataclass(frozen=True)
class _Rereadable:
    """Bytes that can be read from the start again and again."""

    open: Callable[[], Any]
    size: int
    """As stored."""
    path: Path | None = None
    """Where they are on disk, unless they are packed or in memory."""
    streamed: bool = True

    @classmethod
    def of(cls, data: bytes) -> "_Rereadable":
        return cls(partial(io.BytesIO, data), len(data), streamed=False)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        try:
            with self.open() as file:
                yield file
        except UnicodeError:
            raise InputError(
                "The file changes its encoding part of the way through. Save it as UTF-8."
            ) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "it is damaged, cut short or locked with a password"
            raise InputError(f"{self.path or 'The file'} cannot be opened: {cause}.") from None

    def read(self, most: int) -> bytes:
        with self.opened() as file:
            return bytes(file.read(most))

    def whole(self, what: str = "The file") -> bytes:
        data = self.read(limits.MAX_UPLOAD_BYTES + 1)
        at_most_bytes(len(data), limits.MAX_UPLOAD_BYTES, what)
        return data

    def blocks(self, encoding: str, scan: Scan) -> Iterator[str]:
        """The text, in whole lines."""
        with self.opened() as stream:
            text = io.TextIOWrapper(stream, encoding)
            while block := (text.read(_BLOCK) + text.readline(limits.MAX_UPLOAD_BYTES)).replace("\ufeff", ""):
                at_most_bytes(len(block), limits.MAX_UPLOAD_BYTES, "One line of the file")
                scan.done = min((getattr(stream, "fileobj", None) or stream).tell() / self.size, 1)
                yield block if block.endswith("\n") else block + "\n"

    def unpacked(self, unpack: Callable[[Any], Any], size: int) -> "_Rereadable":
        """What `unpack` makes of this file. In memory, that is held to the limit on uploads."""
        inner = _Rereadable(lambda: unpack(self.path or io.BytesIO(self.whole())), size)
        return inner if self.path else _Rereadable.of(inner.whole("Unpacked, the file"))


def as_path(source: Source) -> Path | None:
    """The path that `source` names. Text is a path if it is one line that names a file, or looks as if."""
    if isinstance(source, PathLike):
        return Path(source)
    if not isinstance(source, str) or not 0 < len(source) < 1000 or re.search(r"[\x00-\x1f]", source):
        return None
    try:
        return Path(source) if Path(source).exists() or re.search(r"\.[A-Za-z]{2,8}$", source) else None
    except (OSError, ValueError):
        return None


def content(source: Source) -> Source:
    """The bytes of a path, an open file or text. Other objects pass through."""
    if path := as_path(source):
        return _Rereadable(partial(path.open, "rb"), 0, path).whole()
    if hasattr(source, "read"):
        source = source.read(limits.MAX_UPLOAD_BYTES + 1)
    if isinstance(source, str):
        return source.encode(errors="replace")
    return bytes(source) if isinstance(source, bytearray | memoryview) else source


def sheets_of(source: Source) -> list[Sheet]:
    """The sheets that hold anything. Files on disk are read in blocks, whatever their size."""
    path = as_path(source)
    try:
        if path and (path.is_dir() or (not path.exists() and folders.WILDCARD.search(str(path)))):
            return [Sheet(partial(folders.read_parts, *folders.parts_of(path), _read_part))]
        if path and path.is_file():
            return _sheets(_Rereadable(partial(path.open, "rb"), path.stat().st_size, path))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    data = content(source)
    if not isinstance(data, bytes):
        return [_sheet_of_object(data)]
    at_most_bytes(len(data), limits.MAX_UPLOAD_BYTES, "The file")
    return _sheets(_Rereadable.of(data))


def _read_part(path: Path, scan: Scan) -> Iterator[pd.DataFrame]:
    sheet, *others = sheets_of(path)
    if others:
        raise InputError(f"{path} has several sheets, so it cannot be one part of a table. Read it alone.")
    return sheet.container(scan)


def _sheets(file: _Rereadable, depth: int = 0) -> list[Sheet]:
    limits.at_most(depth, 3, "archives within one another")
    mark = file.read(16)
    for start, unpack in _PACKED.items():
        if re.match(start, mark):
            return _sheets(file.unpacked(unpack, file.size), depth + 1)
    if program := statistical.program_of(mark):
        frames = statistical.frames_of(file.whole(), program)
        return [replace(_sheet_of_object(frame), name=name) for name, frame in frames.items()]
    if mark.startswith(b"PK\x03\x04"):
        return _zipped(file, depth)
    if mark.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if mark.startswith(b"PAR1"):
        container = partial(read_parquet, file.path or file.whole())
        head = None if file.path else Table(container, Options()).head
        return [Sheet(container, frame=head if head is not None and len(head) <= SAMPLE else None)]
    return [_sheet_of_text(file)]


def _zipped(file: _Rereadable, depth: int) -> list[Sheet]:
    """A workbook's tabs, or the files of an archive that can be read."""
    with file.opened() as stream:
        members = {
            each.filename: each.file_size for each in zipfile.ZipFile(stream).infolist() if each.file_size
        }
    if any(name.startswith(("xl/", "[Content_Types]", "META-INF/")) for name in members):
        tabs = workbooks.tabs_of(file.whole()).items()
        return [Sheet(partial(workbooks.read_tab, tab), name, cells=tab.cells) for name, tab in tabs]
    limits.at_most(len(members), 200, "files", "Unpack it, and give the folder or a glob.")
    at_most_bytes(0 if file.path else sum(members.values()), limits.MAX_UPLOAD_BYTES, "Unpacked, the file")
    sheets, errors = [], [InputError("The zip file holds no table.")]
    for name in (
        name for name in members if not re.search(r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)", name)
    ):
        try:
            inner = _sheets(file.unpacked(partial(_member, name), members[name]), depth + 1)
            sheets += [
                replace(sheet, name=f"{name}: {sheet.name}" if sheet.name else name) for sheet in inner
            ]
        except InputError as error:
            errors.append(error)
    if not sheets:
        raise errors[-1]
    return sheets


def _member(name: str, archive: Any) -> Any:
    with zipfile.ZipFile(archive) as opened:
        return opened.open(name)


def _sheet_of_text(file: _Rereadable) -> Sheet:
    start = file.read(_START if file.streamed else -1)
    if is_tally_file(start):
        return Sheet(partial(_refuse, _COUNTED), tally_file=file.whole())
    if file.streamed and len(start) == _START and b"\0" not in start:
        start = start[: start.rfind(b"\n") + 1] or start
    # With so small a sample to judge, the first of the encodings that fits every byte is taken.
    found = charset_normalizer.from_bytes(
        start, steps=1, chunk_size=1, threshold=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    encoding = found.encoding if found else ""
    blocks = partial(file.blocks, encoding)
    opening = blocks(Scan(Options()))
    if found is None or "\0" in (text := next(opening, "")):
        raise InputError(
            "This is not a table or text, or its encoding is not UTF-8, UTF-16 or Windows-1252. Use CSV, TSV, JSON "
            "or JSON Lines in UTF-8, or Excel (.xlsx), Parquet, Stata, SPSS or R."
        )
    if not text.strip():
        raise InputError("The file is empty.")
    short = next(opening, None) is None
    inside, around = documents.json_in(text)
    if documents.is_json_lines(inside):
        if not short:
            return Sheet(partial(documents.read_json_lines, blocks, inside))
        document, comments = documents.line_records(inside, around)
        return _sheet_of_document(document, around + comments)
    if not short and re.match(r'\{\s*"|\[\s*[\[{]', inside):
        inside, around = documents.json_in(
            "".join(_Rereadable.of(file.whole()).blocks(encoding, Scan(Options())))
        )
    if (document := documents.parsed(inside)) is not None:
        return _sheet_of_document(document, around)
    container = partial(read_delimited, blocks, text[: 2**20])
    if re.match(r'\[?\s*\{\s*"[^"]*"\s*:', inside) and "\t" not in inside[:1000]:
        container = partial(
            _refuse, "This starts as JSON or JSON Lines does, but is not valid as either. Mend it."
        )
    return Sheet(container, text=text if short else None)


def _refuse(why: str, scan: Scan) -> Iterator[pd.DataFrame]:
    raise InputError(why)


def _sheet_of_document(document: Any, around: int = 0) -> Sheet:
    return Sheet(
        partial(documents.read_document, documents.checked_depth(document), around), document=document
    )


def _sheet_of_object(data: object) -> Sheet:
    if isinstance(data, pd.Series):
        data = data.to_frame(data.name or "count")
    if isinstance(frame := data, pd.DataFrame):
        return Sheet(lambda scan: iter([typed(frame)]), frame=frame)
    if isinstance(data, np.ndarray | tuple | list) and np.iterable(data):
        return _sheet_of_document([_listed(row) for row in data])
    if isinstance(data, dict):
        return _sheet_of_document({str(key): _listed(value) for key, value in data.items()})
    raise InputError(f"A {type(data).__name__} cannot be read. Give a path, text, bytes or a pandas frame.")


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value
