"""The Rollup page on the user's own entities."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.rollups.entities import MAX_AT_LEAST, true_entity_share
from quantlab.analyses.rollups.from_rows import REASONS, RollupStudy, ask
from quantlab.analyses.rollups.many_topics import named_entities
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.counts import Tally
from quantlab.counts.parts import Part
from quantlab.plots import rollup_figures as plots
from quantlab.results import sentences
from quantlab.ui import controls, frame, show
from quantlab.ui.cache import remembered
from quantlab.ui.data_entry import questions
from quantlab.ui.design_questions import Inputs, ask_labelled, design_panel, say_allowances
from quantlab.ui.page_words import FORMULAS
from quantlab.ui.panel import data_panel
from quantlab.ui.rollup import by_entity

TITLES = FORMULAS | {"small-area": "Labels by entity"}


def has_entities(part: Part) -> bool:
    target = part.target
    return (
        target.groups is not None
        if isinstance(target, Tally)
        else target is not None and np.ndim(target.total) > 0
    )


def own_data() -> None:
    """The share of entities, the methods side by side, and the details."""
    data = data_panel(suits=has_entities, example="companies", two_counts=False)
    if data.part.target is not None and not has_entities(data.part):
        questions.for_a_column(
            data, "target", "group", "Which column names each row's entity, such as its company?"
        )
        raise show.Waiting(
            "The rows to count have no entities. Press Change, and give rows that name theirs."
        )
    if data.loaded.entity_labels:
        by_entity.from_entity_labels(data, {"scope": _scope()})
        return
    labelled = [
        topic for topic, part in data.parts.items() if part.validation is not None or part.by_threshold
    ]
    borrows = bool(labelled) and data.topic not in labelled
    inputs = design_panel(replace(data, topic=labelled[0]) if borrows else data)
    options = _options(inputs)
    if (by := by_entity.ask_by(data)) or borrows:
        every = inputs.options | options | {"by": by}
        by_entity.show_table(data, by_entity.table_of(data, every), by)
        show.python(by_entity.python(data, every))
        return
    question = remembered((inputs.key, *options.values()), lambda: _answered(inputs, options), "Correcting")
    result = question.answer()
    _headline(result, question, data.topic)
    say_allowances(data, question.study, result.drift)
    views = {"methods": "Methods", "length": "By length", "entities": "Each entity"}
    views |= {"topics": "All topics"} if len(data.parts) > 1 else {}
    view = controls.choice("View", "show", views, "methods", style="buttons", label_visibility="collapsed")
    call = inputs.call("rollup", **options)
    if view == "topics":
        by_entity.show_table(data, by_entity.table_of(data, inputs.options | options), None)
        code = by_entity.python(data, inputs.options | options)
    elif view == "entities":
        table = (
            result.entities
            if data.part.entities is None
            else result.entities.assign(entity=data.part.entities)
        )
        show.table(
            table.sort_values("probability", ascending=False),
            "Each entity's probability",
            shares=["probability"],
        )
        code = f"{inputs.loading}\nresult = {call}\nprint(result)\nprint(result.entities)"
    elif view == "length":
        show.figure(plots.by_length(result.by_length), "The share by an entity's length")
        show.download(result.by_length, "By length")
        code = f"{inputs.loading}\nresult = {call}\nprint(result)\nprint(result.by_length)"
    else:
        _methods(question, data.part)
        code = inputs.code_for_methods("rollup", ["auto", *question.rivals], **options)
    show.method(f"Method: {TITLES.get(result.method, result.method)}. Assumed: {result.assumption}")
    show.method(
        "Only the rows given are corrected. To count what an earlier keyword search missed, add a list of all the "
        "entities under Change, and label some of them."
    )
    show.python(code)


def _options(inputs: Inputs) -> dict[str, Any]:
    labelled = ask_labelled(inputs.data)
    with st.sidebar:
        at_least = controls.number(
            "Positive rows that make an entity count", "at_least", 1, low=1, high=MAX_AT_LEAST
        )
        listed = inputs.data.loaded.universe
        universe = (0 if listed is None else len(listed.drop_duplicates())) or controls.number(
            "Entities in all, if some have no rows",
            "universe",
            0,
            help="They stay in the denominator. At 0, it is the entities in the data, over all topics.",
        )
    return {
        "labelled": labelled,
        "scope": _scope(),
        "at_least": at_least,
        "universe": universe or named_entities(inputs.data.parts),
    }


def _scope() -> str:
    scopes = {"rows": "Exactly these entities", "population": "What they are a sample of"}
    with st.sidebar:
        return controls.choice("The answer is about", "about", scopes, "rows")


def _answered(inputs: Inputs, options: dict[str, Any]) -> RollupStudy:
    question = ask(inputs.validation, inputs.target, **inputs.options, **options)
    question.answer()
    return question


def _headline(result: Rollup, question: RollupStudy, topic: str) -> None:
    topic = f"{show.text(topic)}: " if topic else ""
    rule = (
        "a truly positive row" if result.at_least == 1 else f"at least {result.at_least} truly positive rows"
    )
    of = f"of the {words.number(result.universe)} entities have {rule}"
    of += ", counting only what the search found" if result.only_found else ""
    raw = f"The classifier flags {words.percent(result.raw)}."
    if result.is_range:
        show.answer(
            f"{topic}Between **{words.percent(result.low)} and {words.percent(result.high)}** {of}. "
            f"The data gives only a range. {raw}"
        )
    elif math.isnan(result.value):
        show.answer(f"{topic}**It cannot be estimated** how many {of}. {raw}")
    else:
        show.answer(
            f"{topic}About **{words.percent(result.value)}** {of} ({sentences.interval(result)}). {raw}"
        )
    show.warnings(result.warnings, result.notes)
    if question.labelled != "entities":
        frame.go("plan_labels", "Plan to label whole entities", {"unit": "entities", "from": "guess"})


def _methods(question: RollupStudy, part: Part) -> None:
    with st.spinner("Running each method"):
        results = {TITLES[question.trusted]: question.answer()}
        results |= {TITLES[method]: question.answer(method) for method in question.rivals}
    show.remark(f"**Trusted here: {TITLES[question.trusted].lower()}.** {REASONS[question.trusted]}")
    show.remark(show.text(question.dispersion))
    truth = None if part.truth is None else true_entity_share(part.truth, question.entities)
    show.figure(
        plots.methods(results, TITLES[question.trusted], truth),
        "The methods side by side",
        caption="The grey ones assume more than this data shows, so they may miss.",
    )
    fields = ("method", "raw", "value", "low", "high", "assumption")
    table = pd.DataFrame([{name: getattr(result, name) for name in fields} for result in results.values()])
    table["value"] = table["value"].mask([result.is_range for result in results.values()])
    with show.folded("The table"):
        show.table(table, "Methods", shares=fields[1:5])
