"""Tell a log from any other file, by what it holds."""

import io
import json
import re
import struct
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from quantlab.errors import InputError
from quantlab.readers.containers.documents import line_records
from quantlab.readers.limits import MAX_UPLOAD_BYTES
from quantlab.readers.logs import inspect_ai, lm_eval, promptfoo
from quantlab.readers.logs.samples import Log
from quantlab.readers.sources import Source, as_path, content

_START = 2**20
_MARKS = re.compile(rb'"(?:eval"\s*:\s*\{|(?:evalId|testIdx|filtered_resps|n-shot)"\s*:)')
_DAMAGE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError, RuntimeError)
_UNREADABLE = (OSError, EOFError, struct.error, zlib.error, zipfile.BadZipFile)


def log_in(source: Source, name: str = "", *, texts: bool = True) -> Log | None:
    """The log that a file or its content holds, if it is one. Without `texts` it may lack the answers."""
    path = as_path(source)
    if path is None and not isinstance(source, str | bytes):
        return None
    name = name or str(path or "")
    try:
        with path.open("rb") if path else io.BytesIO(content(source)) as stream:
            log = _read_log(stream, Path(name).name, texts)
    except OSError:  # Opening it as a table says why.
        return None
    if log and log.tool == lm_eval.TOOL and log.samples and log.run and path:
        log = replace(log, system=_model_beside(path, log.run))
    return log and replace(log, name=name)


def _model_beside(samples: Path, run: str) -> str:
    """The harness names the model in a second file of the same run, and in the folder that holds both."""
    results = (
        next(filter(None, map(log_in, samples.parent.glob(f"*_{run}.json"))), None)
        if samples.suffix != ".json"
        else None
    )
    return results.system if results else samples.resolve().parent.name


def _read_log(stream: IO[bytes], name: str, texts: bool) -> Log | None:
    start = stream.read(_START)
    try:
        if start.startswith(b"PK\x03\x04"):
            return _archive(stream, start, texts)
        if not (re.match(rb"(\xef\xbb\xbf)?\s*[\[{]", start) and _MARKS.search(start)):
            return None
        data = start + stream.read(MAX_UPLOAD_BYTES)
        if len(data) > MAX_UPLOAD_BYTES:
            raise InputError(
                f"The log is larger than {MAX_UPLOAD_BYTES >> 20} MB, which is the limit for JSON. An Inspect log "
                "may be larger as a .eval file, which `inspect log convert` makes."
            )
        return _document(_parsed(data.decode("utf-8-sig")), name)
    except InputError:
        raise
    except _DAMAGE + _UNREADABLE:
        raise InputError(
            "This starts as an evaluation log does, but is damaged, cut short or laid out in a way that is not "
            "known. Copy it again, or save its rows as a table."
        ) from None


def _archive(stream: IO[bytes], start: bytes, texts: bool) -> Log | None:
    if not zipfile.is_zipfile(stream) and b"_journal/start.json" not in start[:100]:
        return None
    archive = zipfile.ZipFile(stream)
    return inspect_ai.from_archive(archive, stream, texts=texts) if inspect_ai.is_archive(archive) else None


def _parsed(text: str) -> Any:
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    json.loads(io.StringIO(text).readline())  # A document that is cut short is no JSON Lines.
    return line_records(text)[0]


def _document(document: Any, name: str) -> Log | None:
    if inspect_ai.is_log(document):
        return inspect_ai.from_document(document)
    if lm_eval.is_results(document):
        return lm_eval.from_results(document, name)
    if lm_eval.is_samples(records := document if isinstance(document, list) else [document]):
        return lm_eval.from_samples(records, name)
    return promptfoo.from_results(results) if (results := promptfoo.results_in(document)) else None
