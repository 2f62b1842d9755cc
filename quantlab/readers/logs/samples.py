"""What every tool's log comes to."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True, slots=True)
class LoggedAnswer:
    """One system's answer to one prompt."""

    system: str
    """Empty where the log does not say."""
    task: str = ""
    id: str
    epoch: int = 1
    scores: Mapping[str, Any] = field(default_factory=dict)
    """By scorer."""
    errored: bool = False
    input: str = ""
    output: str = ""
    target: str = ""
    picks: Mapping[str, str] = field(default_factory=dict)
    """The answer that a scorer judged, where that is not `output`."""

    def __post_init__(self) -> None:
        if abs(self.epoch) >= 2**63:
            raise OverflowError("No column of whole numbers can hold this epoch.")


@dataclass(frozen=True)
class Log:
    """One file."""

    tool: str
    samples: list[LoggedAnswer]
    warnings: tuple[str, ...] = ()
    system: str = ""
    """For a file with no samples that names the system of others."""
    run: str = ""
    """What the files of one run share, and so do a failed log and its retry."""
    finished: bool = True
    reducers: tuple[str, ...] = ()
    """How the tool makes one score of a prompt's epochs."""
    name: str = ""
    """The file's."""
    title: str = ""
    """The name that the user gave its system."""


def as_text(value: Any) -> str:
    """A prompt or an answer for a person to read."""
    if isinstance(value, list) and len(value) == 1:
        return as_text(value[0])
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
