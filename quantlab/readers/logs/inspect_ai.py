"""Inspect's logs, as one JSON document or as a `.eval` archive of them."""

import json
import struct
import zipfile
from collections.abc import Sequence
from itertools import product
from typing import IO, Any

import pyarrow as pa

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers import limits
from quantlab.readers.logs.samples import Log, LoggedAnswer, as_text

TOOL = "Inspect"
GRADES = {"C": "correct", "I": "incorrect", "N": "incorrect", "P": 0.5}
"""Inspect's own accuracy also takes "no answer" as incorrect, and partial credit as a half."""
_HEADERS = ("header.json", "_journal/start.json")
_ZSTANDARD = 93
_UNFINISHED = (
    "The run did not finish (its status is {}) and does not list its samples, so the result is about those that "
    "finished. Retry the run for the rest."
)


def is_log(document: Any) -> bool:
    return (
        isinstance(document, dict) and isinstance(document.get("eval"), dict) and "model" in document["eval"]
    )


def is_archive(archive: zipfile.ZipFile) -> bool:
    return any(name in archive.NameToInfo for name in _HEADERS)


def from_document(log: dict[str, Any]) -> Log:
    """The samples of a whole log."""
    return _log(log, [_sample(each, log["eval"]) for each in log.get("samples") or ()])


def from_archive(archive: zipfile.ZipFile, stream: IO[bytes], *, texts: bool) -> Log:
    """The summaries are much the smaller part, but lack the answers' `texts`, and a run that died has none."""
    members = archive.NameToInfo
    whole = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
    wanted = whole if "summaries.json" not in members or (texts and whole) else ["summaries.json"]
    if sum(members[name].file_size for name in wanted) > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the log is larger than {limits.MAX_UNPACKED_BYTES >> 20:,} MB, which is the limit."
        )
    header, samples = _member(archive, stream, next(name for name in _HEADERS if name in members)), []
    for name in wanted:
        found = _member(archive, stream, name)
        samples += [_sample(each, header["eval"]) for each in (found if isinstance(found, list) else [found])]
    return _log(header, samples)


def _member(archive: zipfile.ZipFile, stream: IO[bytes], name: str) -> Any:
    """zipfile cannot unpack Zstandard before Python 3.14, so those bytes are taken from behind their header."""
    member = archive.getinfo(name)
    limits.at_most_bytes(member.file_size, limits.MAX_UPLOAD_BYTES, "A part of the log")
    if member.compress_type != _ZSTANDARD:
        return json.loads(archive.read(name))
    stream.seek(member.header_offset + 26)
    stream.seek(sum(struct.unpack("<HH", stream.read(4))), 1)
    packed = pa.BufferReader(stream.read(member.compress_size))
    return json.loads(pa.CompressedInputStream(packed, "zstd").read(member.file_size))


def _log(header: dict[str, Any], samples: list[LoggedAnswer]) -> Log:
    if not samples:
        raise InputError("The log has no samples. Run Inspect again without --no-log-samples.")
    status = header.get("status", "started")
    run = header["eval"]
    warnings: tuple[str, ...] = ()
    config = run.get("config") or {}
    if status != "success":
        planned = (run.get("dataset") or {}).get("sample_ids")
        warnings = () if planned else (_UNFINISHED.format(words.listed([status])),)
        samples += _never_run(samples, planned or (), int(config.get("epochs") or 1))
    return Log(
        TOOL,
        samples,
        warnings,
        run=str(run.get("task_id", "")),
        finished=status == "success",
        reducers=tuple(map(str, config.get("epochs_reducer") or ())),
    )


def _never_run(samples: list[LoggedAnswer], planned: Sequence[Any], epochs: int) -> list[LoggedAnswer]:
    """The samples that finished may be the easiest, so the others stay as rows with no score."""
    limits.at_most(len(planned) * epochs, limits.MAX_GROUPS, "samples")
    done, like = {(each.id, each.epoch) for each in samples}, samples[0]
    wanted = product(map(str, planned), range(1, epochs + 1))
    return [
        LoggedAnswer(system=like.system, task=like.task, id=name, epoch=epoch)
        for name, epoch in wanted
        if (name, epoch) not in done
    ]


def _sample(sample: dict[str, Any], run: dict[str, Any]) -> LoggedAnswer:
    scores: dict[str, Any] = {}
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = (
            {f"{scorer}.{key}": each for key, each in value.items()}
            if isinstance(value, dict)
            else {scorer: value}
        )
        scores |= {
            name: GRADES.get(each, each) if isinstance(each, str) else each for name, each in parts.items()
        }
    return LoggedAnswer(
        system=str(run["model"]),
        task=str(run.get("task", "")),
        id=str(sample["id"]),
        epoch=int(sample.get("epoch", 1)),
        scores=scores,
        errored=bool(sample.get("error")),
        input=_said(sample.get("input")),
        output=_answer(sample.get("output") or {}),
        target=as_text(sample.get("target")),
    )


def _answer(output: dict[str, Any]) -> str:
    return as_text(output.get("completion")) or _said(
        [each["message"] for each in output.get("choices") or ()][:1]
    )


def _said(content: Any) -> str:
    """The text of a string, of messages, or of a message's parts."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_said, content)))
    return (
        _said(content.get("content", content.get("text"))) if isinstance(content, dict) else as_text(content)
    )
