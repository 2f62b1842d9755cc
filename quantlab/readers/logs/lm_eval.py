"""lm-evaluation-harness's `samples_*.jsonl`, and the `results_*.json` that names their model."""

import re
from collections import Counter
from typing import Any

import numpy as np

from quantlab.readers.logs.samples import Log, LoggedAnswer, as_text

TOOL = "lm-evaluation-harness"
_FILE = re.compile(r"(?:samples_(?P<task>.+))?_(?P<run>\d{4}-\d\d-\d\dT[\d.-]+\d)")
_NO_METRICS = ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter")


def is_samples(records: Any) -> bool:
    first = records[0] if isinstance(records, list) and records else None
    return isinstance(first, dict) and {"doc_id", "filtered_resps"} <= first.keys()


def is_results(document: Any) -> bool:
    return isinstance(document, dict) and {"results", "n-shot", "model_name"} <= document.keys()


def _named(file_name: str) -> dict[str, str]:
    """The task, and the time stamp that the files of one run share."""
    return found.groupdict("") if (found := _FILE.search(file_name)) else {"task": "", "run": ""}


def from_results(document: dict[str, Any], file_name: str) -> Log:
    return Log(TOOL, [], system=str(document["model_name"]), run=_named(file_name)["run"])


def from_samples(records: list[dict[str, Any]], file_name: str) -> Log:
    """A document has a line for each filter, which older versions do not name. Each metric of each is a scorer."""
    scores: dict[str, dict[str, Any]] = {}
    first: dict[str, dict[str, Any]] = {}
    seen: Counter[str] = Counter()
    filtered = len({str(each["doc_id"]) for each in records}) < len(records)
    for record in records:
        name = str(record["doc_id"])
        seen[name] += 1
        first.setdefault(name, record)
        ending = f",{record.get('filter', f'filter {seen[name]}')}" if filtered else ""
        scores.setdefault(name, {}).update(
            {metric + ending: record.get(metric) for metric in _metrics(record)}
        )
    named = _named(file_name)
    return Log(
        TOOL, [_sample(each, named["task"], scores[name]) for name, each in first.items()], run=named["run"]
    )


def _metrics(record: dict[str, Any]) -> list[str]:
    """Older versions do not list them."""
    return record.get("metrics") or [
        name for name in record if name not in _NO_METRICS and not name.endswith("_hash")
    ]


def _sample(record: dict[str, Any], task: str, scores: dict[str, Any]) -> LoggedAnswer:
    arguments, answers = record.get("arguments") or {}, record.get("resps") or record["filtered_resps"]
    requests = (
        [list(each.values()) for each in arguments.values()] if isinstance(arguments, dict) else arguments
    )
    output, target = as_text(answers), as_text(record.get("target"))
    likelihoods = [each[0] for each in record["filtered_resps"] if isinstance(each, list) and len(each) == 2]
    question, picks = as_text(requests[0][0] if requests else record.get("doc")), {}
    if len(requests) == len(likelihoods) > 1:  # Multiple choice: the answer is the likeliest continuation.
        choices = [as_text(request[1]) for request in requests]
        per_character = [
            float(each) / max(len(text.strip()), 1) for each, text in zip(likelihoods, choices, strict=True)
        ]
        if len(set(choices)) == 1:  # The choices differ in their context instead.
            choices = [as_text(request[0]) + as_text(request[1]) for request in requests]
            question, target = " | ".join(choices), ""
        output = choices[int(np.argmax([float(each) for each in likelihoods]))]
        picks = {
            name: choices[int(np.argmax(per_character))] for name in scores if name.startswith("acc_norm")
        }
        target = {str(at): text for at, text in enumerate(choices)}.get(target, target)
    return LoggedAnswer(
        system="",
        task=task,
        id=str(record["doc_id"]),
        scores=scores,
        input=question,
        picks=picks,
        output=output,
        target=target,
    )
