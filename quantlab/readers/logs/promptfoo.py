"""promptfoo's results, as one JSON document or as JSON Lines."""

import json
from collections import Counter
from typing import Any

from quantlab.readers.logs.samples import Log, LoggedAnswer, as_text

TOOL = "promptfoo"
_ERROR = 2
"""The `failureReason` of a test that could not be run. One that ran and failed fills `error` too."""

Result = dict[str, Any]


def results_in(document: Any) -> list[Result]:
    """The results, if this is promptfoo's."""
    while isinstance(document, dict) and "results" in document:
        document = document["results"]
    found = document if isinstance(document, list) else [document]
    return (
        found
        if found and isinstance(found[0], dict) and {"provider", "success", "testIdx"} <= found[0].keys()
        else []
    )


def from_results(results: list[Result]) -> Log:
    """A system is a provider with one of the prompt templates."""
    results = sorted(results, key=lambda result: result["testIdx"])
    providers = [str(each["provider"].get("label") or each["provider"]["id"]) for each in results]
    templates = [str((each.get("prompt") or {}).get("label", "")) for each in results]
    systems = (
        providers
        if len(set(templates)) == 1
        else [f"{a}: {b}" for a, b in zip(providers, templates, strict=True)]
    )
    # Two providers may differ in their settings alone.
    columns = [each.get("promptIdx", 0) for each in results]
    if len(set(zip(systems, columns, strict=True))) > len(set(systems)):
        systems = [f"{system} ({column + 1})" for system, column in zip(systems, columns, strict=True)]
    graded = any(each.get("score") not in (None, 0, 1) for each in results)
    seen: Counter[tuple[str, str]] = Counter()
    samples = []
    for result, system, name in zip(results, systems, _ids(results), strict=True):
        seen[system, name] += 1
        errored = _errored(result)
        samples.append(
            LoggedAnswer(
                system=system,
                id=name,
                epoch=result["repeatIndex"] + 1 if result.get("repeatIndex") else seen[system, name],
                scores={} if errored else _scores(result, graded),
                errored=errored,
                input=as_text(list((result.get("vars") or {}).values())),
                output=as_text((result.get("response") or {}).get("output")),
            )
        )
    return Log(TOOL, samples)


def _errored(result: Result) -> bool:
    """Whether the call failed, or the call to its grader, which promptfoo reports as an ordinary failure."""
    grading = result.get("gradingResult") or {}
    parts = [grading, *(grading.get("componentResults") or ())]
    if any((part.get("metadata") or {}).get("graderError") for part in parts):
        return True
    if "failureReason" in result:
        return bool(result["failureReason"] == _ERROR)
    return bool(result.get("error")) and not grading


def _scores(result: Result, graded: bool) -> dict[str, Any]:
    """A test with no assertions passes without having been judged."""
    if (result.get("gradingResult") or {}).get("reason") == "No assertions":
        return {}
    scores = {"success": "pass" if result["success"] else "fail"} | (
        {"score": result["score"]} if graded else {}
    )
    return scores | {
        name: score for name, score in (result.get("namedScores") or {}).items() if name not in scores
    }


def _test(result: Result) -> str:
    """What the repeats of one test share. Each has a `testIdx` of its own."""
    by_content = json.dumps([result["vars"], result.get("testCase")]) if result.get("vars") else None
    return str(result.get("repeatGroupId") or by_content or result["testIdx"])


def _ids(results: list[Result]) -> list[str]:
    """The tests' variable `id`, or else their number. Tests that share an id are numbered: "7 (1)", "7 (2)"."""
    first: dict[str, Result] = {}
    for each in results:
        first.setdefault(_test(each), each)
    regrouped = any(each.get("repeatGroupId") for each in results)
    numbers = {test: at if regrouped else each["testIdx"] for at, (test, each) in enumerate(first.items())}
    own = {test: as_text((each.get("vars") or {}).get("id")) for test, each in first.items()}
    sharing, seen, ids = Counter(own.values()), Counter[str](), {}
    for test, name in own.items():
        seen[name] += 1
        if not name:
            ids[test] = f"test {numbers[test]}" if len(sharing) > 1 else str(numbers[test])
        else:
            ids[test] = name if sharing[name] == 1 else f"{name} ({seen[name]})"
    return [ids[_test(each)] for each in results]
