"""A result's own words, as a small HTML card for notebooks."""

import html
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

# Inline, and with no colour of text or background, so that a card suits any notebook's theme.
_CARD = (
    "border:1px solid #8886;border-left:4px solid #2B8BD0;border-radius:4px;padding:.6em 1em;max-width:48em"
)
_LOOKS = {
    "answer": "font-size:1.15em;font-weight:600;margin:.2em 0",
    "detail": "margin:.15em 0",
    "warning": "border-left:3px solid #E69F00;padding-left:.6em;margin:.5em 0",
}
_NOT_MATHS = "tex2jax_ignore mathjax_ignore"
"""Without these classes, Jupyter typesets the text between two dollar signs."""


class Summary(NamedTuple):
    """What printing a result says, in three parts."""

    answer: list[str]
    details: list[str]
    warnings: tuple[str, ...]


class Card:
    """For a dataclass with `warnings`, which prints its answer first."""

    answer_lines: ClassVar[int] = 1

    def _repr_html_(self) -> str | None:
        said = summary(self)
        lines = [
            *(("answer", line) for line in said.answer),
            *(("warning", f"Warning: {line}") for line in said.warnings),
            *(("detail", line) for line in said.details),
        ]
        body = "".join(f'<div style="{_LOOKS[kind]}">{html.escape(line)}</div>' for kind, line in lines)
        return f'<div class="{_NOT_MATHS}" style="{_CARD}">{body}</div>'


def summary(result: Any) -> Summary:
    """A `Card`'s printed lines, with the answer and the warnings set apart."""
    lines = str(replace(result, warnings=())).splitlines()
    return Summary(lines[: result.answer_lines], lines[result.answer_lines :], result.warnings)
