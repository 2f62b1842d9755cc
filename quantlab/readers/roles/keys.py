"""Finds the columns that say which system gave an answer, and to which prompt."""

from collections.abc import Sequence

import pandas as pd

from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.roles.finder import Finder
from quantlab.readers.vocabulary import tokens

_SYSTEMS = ("system", "model", "provider", "variant", "candidate")
_PROMPTS = ("prompt", "sample", "doc", "question", "item", "example", "test", "task", "query", "instruction")
SYSTEM = ([f"{name}{end}" for name in _SYSTEMS for end in ("", " name", " id")], ["group"])
PROMPT = (
    [*(f"{name} id" for name in _PROMPTS), "test idx"],
    ["id", "cluster"],
    [name for name in _PROMPTS if name not in ("task", "test")],
    ["input"],
)
EPOCH = (["epoch", "repeat", "repetition"],)
"""Names, from the surest down."""


def called(names: Sequence[str], tiers: Sequence[Sequence[str]]) -> list[str]:
    """The columns with the surest of these names."""
    named = ([name for name in names if " ".join(tokens(name)) in tier] for tier in tiers)
    return next(filter(None, named), [])


def find_system(table: pd.DataFrame, answer: str | None, *, required: bool) -> str:
    """The column that names the system. Empty if none does, and none is `required`."""
    finder = Finder(table, Options(group=answer))
    few = [name for name in table.columns[:200] if required and 1 < table[name].nunique() <= len(table) / 2]
    finder.choose("group", "the system's name", called(finder.free, SYSTEM), few, optional=False)
    system = finder.found.get("group", "")
    if required and not system:
        raise InputError("No column names the system. Add one, or give one file for each system.")
    if required and table[system].isna().all():
        raise InputError(f"Column {system!r} is empty. Fill in each row's system, or name another column.")
    return system


def find_prompt(table: pd.DataFrame, system: str, answer: str | None) -> str:
    """The column that names the prompt. It is taken only if the systems share its values, or one repeats them."""
    finder = Finder(table, Options(group=system, cluster=answer))

    def is_shared(name: str) -> bool:
        systems = table[system].groupby(table[name], observed=True).nunique()
        return bool(len(systems) > 1 and (systems > 1).mean() > 0.25)

    free, least = finder.free[:200], max(len(table) / table[system].nunique() / 10, 5)
    named = [name for tier in PROMPT for name in called(free, [tier])]
    fitting = called(list(filter(is_shared, named)), PROMPT)
    many = [
        name
        for name in free
        if not fitting and table[name].dtype.kind != "f" and table[name].nunique() > least
    ]
    finder.choose("cluster", "the prompt that was answered", fitting, list(filter(is_shared, many)))
    finder.choose(
        "cluster",
        "the prompt",
        called([name for name in named if table[name].dropna().duplicated().any()], PROMPT)[:1],
    )
    return finder.found.get("cluster", "")
