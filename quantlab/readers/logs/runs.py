"""Which of several logs count, and which system each is about."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers.logs.samples import Log, LoggedAnswer


def stem(file_name: str) -> str:
    """A file's name without its folder and ending."""
    return Path(file_name).name.removesuffix(".gz").rsplit(".", 1)[0]


def retry_of(log: Log, logs: Sequence[Log]) -> Log | None:
    """The later attempt that replaces a log which did not finish."""
    if log.finished or not log.run:
        return None
    attempts = [each for each in logs if (each.run, each.title) == (log.run, log.title)]
    best = max(attempts, key=lambda each: (each.finished, sum(bool(s.scores) for s in each.samples)))
    return None if best is log else best


def samples_of(logs: Sequence[Log]) -> tuple[list[LoggedAnswer], list[str]]:
    """The logs' samples, each under a name for its system, and a note if a model became several systems."""
    models = {log.run: log.system for log in logs if log.run and not log.samples}
    logs = [log for log in logs if log.samples]
    if not logs:
        raise InputError(
            "These files hold the harness's totals, and no samples. Run it with --log_samples, and give the "
            "samples files too."
        )
    runs = [_named(log, models) for log in logs]
    seen = Counter(key for run in runs for key in {(each.system, each.task, each.id) for each in run})
    # Two runs of one model on the same prompts are two systems, as when a prompt or a setting was changed.
    twice = sorted({system for (system, _, _), times in seen.items() if times > 1})
    titles = distinct_titles([log.title for log in logs], [log.name for log in logs])
    samples = [
        replace(each, system=f"{each.system} ({title})") if each.system in twice else each
        for run, title in zip(runs, titles, strict=True)
        for each in run
    ]
    said = f"Several logs run {words.listed(twice)} on the same prompts, so each counts as a system."
    return samples, [said] if twice else []


def distinct_titles(titles: Sequence[str], names: Sequence[str]) -> list[str]:
    """A different name for each file: the user's, or else its stem, its path or its number."""
    numbered = [f"{stem(name)} {at}".strip() for at, name in enumerate(names, 1)]
    for own in ([stem(name) for name in names], names, numbered):
        untitled = [name for title, name in zip(titles, own, strict=True) if not title]
        if all(untitled) and len(set(untitled)) == len(untitled):
            break
    return [title or name for title, name in zip(titles, own, strict=True)]


def _named(log: Log, models: Mapping[str, str]) -> list[LoggedAnswer]:
    if len({each.system for each in log.samples}) > 1:
        prefix = f"{log.title}: " if log.title else ""
        return [replace(each, system=prefix + each.system) for each in log.samples]
    name = (
        log.title or log.samples[0].system or models.get(log.run) or log.system or stem(log.name) or "system"
    )
    return [replace(each, system=name) for each in log.samples]
