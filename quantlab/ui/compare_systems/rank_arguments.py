"""What the page is asked, and the ranking that answers it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from quantlab.analyses.ranks.battles import Battles, are_battles
from quantlab.analyses.ranks.ranking import ranking
from quantlab.analyses.ranks.standings import Ranking
from quantlab.counts import Tally
from quantlab.counts.parts import Part
from quantlab.designs import DESIGNS
from quantlab.loading import rows_of
from quantlab.ui import controls, fields, show, snippets
from quantlab.ui.cache import remembered
from quantlab.ui.compare_systems.source import Source
from quantlab.ui.data import Data
from quantlab.ui.design_questions import ABOUT_SCOPES, ask_threshold, design_panel, say_allowances
from quantlab.ui.page_words import SCOPES


@dataclass
class RankArguments:
    """`options` are those of `rank`."""

    source: Source
    options: dict[str, Any]
    found: Ranking
    code: str

    @property
    def are_battles(self) -> bool:
        return isinstance(self.found, Battles)

    def prints(self, function: str, **options: Any) -> None:
        """Add a line to the page's Python."""
        self.code += f"\nprint({snippets.call(function, 'target', **self.options | options)})"


def ask(source: Source) -> RankArguments:
    """Wait for what the files do not say, and rank the systems."""
    data = source.data
    rows = rows_of(data.part)
    if rows.groups is not None and len(rows.groups) == 1:
        raise show.Waiting(
            f"These are the answers of one system, {rows.groups[0]}. Add another's log to compare."
        )
    if are_battles(rows):
        data.strip.say("Measuring", "strength in battles, on the Elo scale")
    elif rows.bounds is not None:
        data.strip.say("Measuring", "the mean, on a scale from {:g} to {:g}".format(*rows.bounds))
    options = _design(data, rows) if rows.labels else _without_labels(data, rows)
    found = remembered((rows, *options.items()), lambda: ranking(rows, **options), "Ranking")
    if found.is_corrected:
        say_allowances(data, found.study, found.estimate.drift)
    question = RankArguments(source, options, found, data.code)
    question.prints("rank")
    return question


def _without_labels(data: Data, rows: Tally) -> dict[str, Any]:
    """Only the threshold matters. The labels will come from these rows, so they stand for both sides."""
    threshold = ask_threshold(replace(data, parts={data.topic: Part(validation=rows, target=rows)}))
    if threshold is not None:
        data.strip.say("Flagged", data.rule(threshold))
    return {"sampling": "random", "threshold": threshold}


def _design(data: Data, rows: Tally) -> dict[str, Any]:
    options = design_panel(data).options
    if not DESIGNS[options["sampling"]].from_target or are_battles(rows):
        return options
    with st.sidebar:
        if controls.choice("The answer is about", "about", SCOPES, "population", help=ABOUT_SCOPES) == "rows":
            options["scope"] = "rows"
            data.strip.say("The answer is about", "exactly these prompts")
        if not rows.add_up(rows.count * (rows.label >= 0), "group").all():
            hint = "It is then assumed that the judge errs on it about as it does on the others."
            if not controls.toggle("A system with no labels borrows", "borrow", True, help=hint):
                options["method"] = "direct"
    return options


def pick_pair(question: RankArguments) -> tuple[int, int]:
    """The positions of two systems. The names of the user's systems stay out of the URL."""
    data, order = question.source.data, question.found.order
    places = {str(question.found.names[at]): int(at) for at in order}
    picked: list[str] = []
    options: dict[str, Any] = {"style": "select", "width": 280}
    with st.container(horizontal=True):
        for label, key in (("System", "system"), ("Compared with", "versus")):
            titles = {name: name for name in places if name not in picked}
            name = next(iter(titles))
            if data.is_example:
                name = controls.choice(label, key, titles, name, **options)
            else:
                said = data.answers.settings
                name = said[key] if said.get(key) in titles else name
                fields.choice(label, key, titles, name, partial(said.__setitem__, key), **options)
            picked.append(name)
    return places[picked[0]], places[picked[1]]
