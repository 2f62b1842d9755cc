"""The same question for each of many topics or classes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from quantlab.analyses.share import estimate
from quantlab.counts.parts import Part, sides
from quantlab.errors import AmbiguousInput, InputError
from quantlab.results.value_types import Estimate

APART = "Each topic or class is counted against the rest, so the shares need not sum to 100%."


Result = TypeVar("Result")


def each_topic(
    parts: Mapping[str, Part],
    analyse: Callable[[str, Part], Result],
    progress: Callable[[int, int], object] | None = None,
) -> Iterator[tuple[str, Result | InputError]]:
    """Each topic's result or error. A topic that fails stops no other, but a question for the user stops all."""
    for done, (topic, part) in enumerate(parts.items(), 1):
        outcome: Result | InputError
        try:
            outcome = analyse(topic, part)
        except AmbiguousInput:
            raise
        except InputError as error:
            outcome = error
        yield topic, outcome
        if progress:
            progress(done, len(parts))


def estimate_topics(
    parts: Mapping[str, Part], progress: Callable[[int, int], object] | None = None, **options: Any
) -> pd.DataFrame:
    """`estimate` for each topic: columns topic, raw, value, low, high, standard_error and warnings."""

    def analyse(topic: str, part: Part) -> Estimate:
        return estimate(*sides(part, topic, options.get("threshold")), **options)

    outcomes, rows = list(each_topic(parts, analyse, progress)), []
    first = next((found for _, found in outcomes if isinstance(found, Estimate)), None)
    about = {
        name: getattr(first, name) for name in ("bounds", "sampling", "confidence_level", "scope") if first
    }
    for topic, found in outcomes:
        if isinstance(found, InputError):
            rows.append(
                (topic, np.nan, np.nan, *(about.get("bounds") or (0.0, 1.0)), np.nan, f"No estimate: {found}")
            )
        else:
            rows.append(
                (
                    topic,
                    found.raw,
                    found.value,
                    found.low,
                    found.high,
                    found.standard_error,
                    " ".join(found.warnings),
                )
            )
    table = pd.DataFrame(rows, columns=["topic", "raw", "value", "low", "high", "standard_error", "warnings"])
    table.attrs = about | {"kind": "topics", "by": ()}
    return table
