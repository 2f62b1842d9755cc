"""The tutorials' files. They look like users' own: a row that nobody labelled has an empty label."""

import io
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from quantlab.examples import EXAMPLES, refusals, simulated


class TutorialFile(NamedTuple):
    about: str
    """What it holds, with its credit."""
    content: Callable[[], bytes]


def _rows(example: str) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(EXAMPLES[example].csv or b""), dtype=object)


def _csv(rows: pd.DataFrame) -> bytes:
    return str(rows.to_csv(index=False)).encode()


def _partly_labelled(example: str, **names: str) -> bytes:
    rows = _rows(example)
    rows["label"] = rows["label"].where(rows.pop("split") == "validation")
    return _csv(rows.rename(columns=names))


FILES = {
    "editorials.csv": TutorialFile(
        EXAMPLES["editorials"].about,
        lambda: _csv(_rows("editorials")[["score", "label"]].reset_index(names="id")),
    ),
    "judge.csv": TutorialFile(
        EXAMPLES["judge"].about, lambda: _partly_labelled("judge", flagged="judge", label="human")
    ),
    "politeness.csv": TutorialFile(EXAMPLES["politeness"].about, lambda: EXAMPLES["politeness"].csv or b""),
    "villages.csv": TutorialFile(
        "Simulated test results and survey weights for 1,200 people in 40 villages.", simulated.villages
    ),
    "land-cover.csv": TutorialFile(EXAMPLES["land-cover"].about, lambda: EXAMPLES["land-cover"].csv or b""),
    "months.csv": TutorialFile(EXAMPLES["months"].about, lambda: _partly_labelled("months", group="month")),
    "refusals.csv": TutorialFile(
        f"{refusals.ABOUT} The labels of 100 prompts are kept.", lambda: refusals.csv(100)
    ),
    "companies.csv": TutorialFile(
        EXAMPLES["companies"].about, lambda: _partly_labelled("companies", group="company")
    ),
}
