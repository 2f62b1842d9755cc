"""Which column of a table plays which part. Names propose, values confirm, and doubt becomes a question."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from quantlab import words
from quantlab.counts.names import likely_roles
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.roles.amounts import find_count, find_entities
from quantlab.readers.roles.finder import Finder
from quantlab.readers.roles.truth import doubtful_label, find_label, find_ratings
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
    unused: Mapping[str, str]
    """By role, a column that looks like a weight or a cluster, and that nothing was said about."""
    doubtful: Mapping[str, str]
    """The same for the label. Rows to count need none, so only the pages ask about it."""

    @property
    def names(self) -> list[str]:
        """Every column that is used."""
        return list(dict.fromkeys([*self.columns.values(), *self.per_class.values(), *self.raters]))


def roles_of(table: pd.DataFrame, options: Options) -> Roles:
    """The columns that were named, and those that are beyond doubt."""
    if table.empty:
        raise InputError(f"The file has no rows, only the line {words.listed(table.columns)}.")
    finder = Finder(table, options)
    for role, known in _NAMES.items():
        names = [name for name in finder.free if " ".join(tokens(name)) in known]
        finder.take(role, [name for name in names if finder.profile(name).texts][:1], role)
    per_class: dict[str, str] = {}
    if finder.options.bounds is not None:
        find_ratings(finder)
    elif not find_entities(finder):
        find_label(finder)
        per_class = find_score(finder)
        find_verdict(finder, per_class)
        if "score" not in finder.found and "flagged" not in finder.found:
            ask_for_output(finder)
        check_pipeline(finder)
        find_count(finder, per_class)
    raters = finder.raters or tuple(name for role, name in finder.found.items() if role == "label")
    unused = {role: name for role, name in likely_roles(finder.free).items() if finder.open(role)}
    return Roles(finder.found, per_class, raters, unused, doubtful_label(finder))
