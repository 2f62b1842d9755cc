"""Which column of a table plays which part. Names propose, values confirm, and doubt becomes a question."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.roles.amounts import find_count, find_entities
from quantlab.readers.roles.finder import Finder
from quantlab.readers.roles.truth import ask_about_ratings, find_label, find_ratings
from quantlab.readers.roles.verdicts import ask_for_output, check_pipeline, find_score, find_verdict
from quantlab.readers.vocabulary import tokens

_NAMES = {
    "group": {"group", "entity", "group id", "entity id"},
    "topic": {"topic", "topic id", "topic name"},
    "fold": {"fold", "cv fold", "fold id", "resample"},
    "split": {"split", "subset", "partition"},
}


@dataclass(frozen=True)
class Roles:
    columns: Mapping[str, str]
    """By role. Where each class has a score column, `score` is the last of them."""
    per_class: Mapping[str, str]
    """The score columns, by the class that each is named after."""
    raters: tuple[str, ...]
    """The columns with labels. `label` is the first."""
    groups: tuple[str, ...]
    """The columns whose values are crossed. `group` is the first."""
    judges: tuple[str, ...] = ()
    """The further outputs, beside the score or the verdict."""

    @property
    def names(self) -> list[str]:
        """Every column that is used."""
        several = *self.per_class.values(), *self.raters, *self.groups, *self.judges
        return list(dict.fromkeys([*self.columns.values(), *several]))


def roles_of(table: pd.DataFrame, options: Options) -> Roles:
    """The columns that were named, and those that are beyond doubt."""
    if table.empty:
        raise InputError(f"The file has no rows, only the line {words.listed(table.columns)}.")
    find_roles(finder := Finder(table, options))
    return Roles(
        finder.found, finder.per_class, finder.columns("label"), finder.columns("group"), finder.judges
    )


def find_roles(finder: Finder) -> None:
    """Give the roles in turn, up to the first question."""
    for role, known in _NAMES.items():
        names = [name for name in finder.free if " ".join(tokens(name)) in known]
        finder.choose(role, f"the {role}", [name for name in names if finder.profile(name).texts])
    if finder.options.bounds is not None:
        find_ratings(finder)
    elif find_entities(finder):
        return
    else:
        find_label(finder)
        ask_about_ratings(finder, finder.columns("label"))
        find_score(finder)
        find_verdict(finder)
        if not finder.found.keys() & {"score", "flagged"}:
            ask_for_output(finder)
        check_pipeline(finder)
    find_count(finder)
