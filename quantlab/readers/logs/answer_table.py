"""The samples of some logs as one typed table, with a row for each answer."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.answers import EVERY_TASK, UNCLEAR, UNSCORED, Options
from quantlab.readers.assembled import Assembled
from quantlab.readers.logs.runs import samples_of
from quantlab.readers.logs.samples import Log, LoggedAnswer
from quantlab.readers.values import is_number, text_of
from quantlab.texts import TEXT

_POINTS = {"correct": 1.0, "pass": 1.0, "incorrect": 0.0, "fail": 0.0}
_FAILING = {"correct": "incorrect", "incorrect": "incorrect", "pass": "fail", "fail": "fail"}
_REDUCER = re.compile(r"max|median|mode|(pass_at|at_least)_(\d{1,4})")
_LONGEST_TEXT = 30_000
"""A spreadsheet's cell holds little more."""


def table_of(logs: Sequence[Log], options: Options) -> Assembled:
    """The columns system, id, perhaps epoch, the texts, and verdict or score."""
    samples, said = samples_of(logs)
    tools = " and ".join(dict.fromkeys(log.tool for log in logs))
    found = Assembled(pd.DataFrame(), "system", "id", from_logs=True)
    found.notes = [f"Read {words.rows(sum(bool(log.samples) for log in logs), 'log')} from {tools}.", *said]
    found.warnings = [f"{log.name or 'A log'}: {warning}" for log in logs for warning in log.warnings]
    samples = _of_task(samples, found, options.task)
    scorer = _scorer(samples, found, options)
    values = [_plain(each.scores.get(scorer)) for each in samples]
    _note_gaps(samples, values, found, options.unscored)
    table = pd.DataFrame(
        {name: [getattr(each, name) for each in samples] for name in ("system", "id", "epoch")}
    )
    for name in ("input", "output", "target"):
        texts = (
            each.picks.get(scorer, each.output) if name == "output" else getattr(each, name)
            for each in samples
        )
        table[name] = pd.Series([text[:_LONGEST_TEXT] or None for text in texts], dtype=TEXT)
    if reducer := _reducer(logs, table, found, options.reducer):
        table, values = _reduced(table, values, reducer, options.unscored == "fail")
    role, output = _output(values, options.unscored == "fail", options.bounds is not None)
    idle = [name for name in table.columns[2:] if table[name].isna().all() or table[name].eq(1).all()]
    column = "verdict" if role == "flagged" else "score"
    table = table.drop(columns=idle).assign(**{column: output})
    order = pd.DataFrame({"size": table["id"].str.len(), **table.filter(["id", "system", "epoch"])})
    found.table = table.loc[order.sort_values(list(order)).index].reset_index(drop=True)
    found.answers |= {"flagged": "", "score": "", role: column}
    found.roles |= {"group": "system"} if table["system"].nunique() > 1 else {}
    found.roles |= {"unclear": UNCLEAR[0]} if output.nunique() == 1 and output.hasnans else {}
    found.roles |= {} if table["id"].is_unique else {"cluster": "id"}
    return found


def _chosen(
    found: Assembled, argument: str, choices: Sequence[str], answer: str | None, question: str
) -> str:
    """The `answer` if it is one of the choices, or the only choice."""
    if answer is None and len(choices) > 1:
        raise AmbiguousInput(question, argument, choices)
    if answer is not None and answer not in choices:
        raise InputError(
            f"The logs have no {argument} {answer!r}. They have {words.listed(choices, most=20)}."
        )
    if len(choices) > 1:
        found.choices[argument], found.answers[argument] = tuple(choices), answer
    return choices[0] if answer is None else answer


def _of_task(samples: list[LoggedAnswer], found: Assembled, answer: str | None) -> list[LoggedAnswer]:
    tasks = list(dict.fromkeys(each.task for each in samples))
    if len(tasks) == 1 and answer in (None, EVERY_TASK):
        return samples
    question = f"The logs are of {len(tasks):,} tasks. Count one of them, or all their prompts together?"
    task = _chosen(found, "task", [*tasks, EVERY_TASK], answer, question)
    if task in tasks:
        return [each for each in samples if each.task == task]
    return [replace(each, id=f"{each.task}/{each.id}") for each in samples]


def _scorer(samples: Sequence[LoggedAnswer], found: Assembled, options: Options) -> str:
    """A scorer is the log's column of verdicts or scores, so `flagged` and `score` may name it too."""
    scorers = list(dict.fromkeys(name for each in samples for name in each.scores))
    if not scorers:
        raise InputError("No sample has a score. Score the logs first.")
    named = options.scorer or next(
        (name for name in (options.flagged, options.score) if name in scorers), None
    )
    question = f"The logs have {len(scorers):,} scorers. Which one is the judge?"
    scorer = _chosen(found, "scorer", scorers, named, question)
    found.notes.append(f"The judge is the scorer {words.listed([scorer])}.")
    return scorer


def _plain(value: Any) -> float | str | None:
    """A number or a word. Anything else, such as the pair of texts behind a corpus's BLEU, is no score."""
    if isinstance(value, str):
        is_plain = is_number(value) and not set(value) - set("+-.0123456789")
        value = float(value) if is_plain else value.strip() or None
    if isinstance(value, int | float):
        return float(value) if abs(value) < 1e300 else None
    return value if isinstance(value, str) else None


def _note_gaps(
    samples: Sequence[LoggedAnswer], values: list[Any], found: Assembled, unscored: str | None
) -> None:
    """Say how many samples have no score, system by system."""
    sizes = Counter(each.system for each in samples)
    gaps = Counter(
        (each.system, each.errored) for each, value in zip(samples, values, strict=True) if value is None
    )
    if empty := [
        system for system, size in sizes.items() if gaps[system, True] + gaps[system, False] == size
    ]:
        raise InputError(
            f"No sample of {words.listed(empty)} has a verdict or a number from this scorer. Choose another "
            "scorer, or leave that log out."
        )
    each = [
        f"{size:,} of {sizes[system]:,} {'errored' if errored else 'went unscored'} for {words.listed([system])}"
        for (system, errored), size in sorted(gaps.items())
    ]
    if each:
        few = "; ".join(each[:8]) + (f"; and {len(each) - 8:,} more such" if each[8:] else "")
        done = (
            "The judge is taken to have failed them"
            if unscored == "fail"
            else "They stay as rows with no output"
        )
        found.notes.append(f"Some samples have no score: {few}. {done}.")
        found.choices["unscored"], found.answers["unscored"] = UNSCORED, unscored or UNSCORED[0]


def _reducer(logs: Sequence[Log], table: pd.DataFrame, found: Assembled, answer: str | None) -> str | None:
    """How a prompt's epochs become one score. None for their mean, which counting every answer gives."""
    own = dict.fromkeys(name for log in logs for name in log.reducers if name != "mean")
    known = [name for name in own if _REDUCER.fullmatch(name)]
    if table["epoch"].nunique() == 1 or not own:
        return None
    question = (
        f"The log makes one score of each prompt's epochs, by {words.listed(own)}. Count the prompts in that way, "
        "or take the mean of all the answers?"
    )
    reducer = _chosen(found, "reducer", [*known, "mean"], answer, question)
    found.notes.append(f"A prompt's score is the {reducer} of its epochs.")
    return None if reducer == "mean" else reducer


def _reduced(
    table: pd.DataFrame, values: list[Any], reducer: str, failing: bool
) -> tuple[pd.DataFrame, list[Any]]:
    """A row for each prompt of each system, with all its answers. An epoch with no score leaves it with none."""
    points = pd.to_numeric(pd.Series([_POINTS.get(value, value) for value in values]), errors="coerce")
    prompts = table.assign(points=points.fillna(0) if failing else points).groupby(
        ["system", "id"], sort=False
    )
    reduce = _reducing(reducer)
    scores = prompts["points"].agg(lambda each: math.nan if each.hasnans else reduce(each))
    answers = prompts["output"].agg(lambda each: "\n\n".join(each.dropna())[:_LONGEST_TEXT] or None)
    first = prompts.first().assign(epoch=1, output=answers).drop(columns="points")
    return first.reset_index(), [_plain(score) for score in scores.tolist()]


def _reducing(name: str) -> Callable[[pd.Series], float]:
    """Inspect's reducers. pass@k is 1 − C(n − c, k) / C(n, k), for c right answers among n."""
    kind, _, k = name.rpartition("_")

    def pass_at(points: pd.Series) -> float:
        drawn = min(int(k), len(points))
        return 1 - math.comb(int((points < 1).sum()), drawn) / math.comb(len(points), drawn)

    reducers: dict[str, Callable[[pd.Series], float]] = {
        "pass_at": pass_at,
        "at_least": lambda points: float((points >= 1).sum() >= int(k)),
        "max": pd.Series.max,
        "median": pd.Series.median,
        "mode": lambda points: Counter(points).most_common(1)[0][0],
    }
    return reducers[kind or name]


def _output(values: list[Any], failing: bool, numbers: bool) -> tuple[str, pd.Series]:
    """The role of the scorer's values, and their column. Words beside partial credit become numbers."""
    found = set(values) - {None}
    points = {_POINTS.get(value, value) for value in found}
    if points and all(isinstance(value, float) for value in points) and (numbers or not points <= {0, 1}):
        lowest = min(0.0, *points) if max(points) <= 1 else min(points)
        column = pd.Series([_POINTS.get(value, value) for value in values], dtype="float64")
        return "score", column.fillna(lowest) if failing else column
    column = pd.Series([text_of(value) or None for value in values], dtype=TEXT)
    failure = next((_FAILING[value] for value in _FAILING if value in found), "0")
    return "flagged", column.fillna(failure) if failing else column
