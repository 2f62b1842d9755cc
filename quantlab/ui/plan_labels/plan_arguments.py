"""What the Plan labels page asks: what is wanted, and what is known."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from quantlab import words
from quantlab.counts import Tally
from quantlab.designs import DESIGNS
from quantlab.planning.goals import FEWEST, MOST
from quantlab.planning.plan import plan_labels
from quantlab.planning.plan_result import Plan
from quantlab.sheets import FilledSheet
from quantlab.study import Target, Validation
from quantlab.ui import controls, number_text, panel, show, snippets, strip, tab
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.data_entry import forms
from quantlab.ui.design_questions import design_panel

_STARTS = {"guess": "A guess", "pilot": "Labels so far"}
_GOALS = {"margin": "A margin", "budget": "A budget"}
_UNITS = {"rows": "Single rows", "entities": "Whole entities"}
_QUESTIONS = {
    "overall": "All the rows together",
    "groups": "Every group",
    "difference": "Every difference between groups",
}
_PILOTS = {"random": "Yes, so they count as a first round", "unused": "No, so leave them out"}


@dataclass(frozen=True, kw_only=True)
class PlanArguments:
    """The arguments of `plan_labels`, and the data that they come from."""

    validation: Validation | None = None
    target: Target | None = None
    filled: FilledSheet | None = None
    options: dict[str, Any]
    data: Data | None = None
    code: str = "import quantlab as ql\n"

    def plan(self) -> Plan:
        earlier = [self.filled] if self.filled else []
        key = (
            self.validation,
            self.target,
            *(self.data.files if self.data and earlier else ()),
            *self.options.items(),
        )
        return remembered(
            key,
            lambda: plan_labels(self.validation, self.target, earlier=earlier, **self.options),
            "Planning",
        )

    @property
    def python(self) -> str:
        sides = [f"{name}={name}" for name in ("validation", "target") if getattr(self, name) is not None]
        sides += ["earlier=[data.filled]"] if self.filled else []
        return f"{self.code}\nprint({snippets.call('plan_labels', *sides, **self.options)})"


def ask() -> PlanArguments:
    """Draw the strip, if there is data, and the settings. The plan starts from sheets, other labels or a guess."""
    own, start, goal = tab.workspace().own, st.sidebar.container(), st.sidebar.container()
    data = panel.own_data(own, ()) if own and not own.is_empty else None
    entities = data.loaded.entities if data else None
    if data and entities:
        code = f"{snippets.loading(data.files)}.entities\ntarget = data.target"
        data = replace(data, loaded=entities, parts=entities.parts, topic="", code=code)
        data.strip.say("To label", "entities from the list, each as a whole")
    if data and (filled := data.loaded.filled):
        start.caption("The plan goes on from your filled sheets. Remove them to start afresh.")
        data.strip.say("Labels chosen", DESIGNS[filled.design["sampling"]].label.lower())
        level = {"confidence_level": filled.latest.confidence_level}
        request = PlanArguments(
            filled=filled,
            options=level,
            data=data,
            code=snippets.loading(data.files) + ".entities" * bool(entities),
        )
    else:
        usual = "pilot" if data and data.answers.sampling and data.part.target else "guess"
        with start:
            pilot = (
                controls.choice("Start from", "from", _STARTS, usual, style="buttons", width="stretch")
                == "pilot"
            )
        request = _of_pilot(data) if pilot else _of_rows(data) if data and data.part.target else _of_no_data()
        if data and not pilot:
            data.strip.say("Labels chosen", "at random" if request.validation else "none in use yet")
        elif not pilot and tab.workspace().own_set_aside is not None:
            bar = strip.draw()
            bar.say("Example", "the guesses in the sidebar")
            forms.back_to_my_data(bar)
    with goal:
        return replace(request, options=_goal(request) | request.options)


def _of_pilot(data: Data | None) -> PlanArguments:
    inputs = design_panel(panel.with_both_sides(data) if data else panel.data_panel())
    return PlanArguments(
        validation=inputs.validation,
        target=inputs.target,
        options=inputs.options,
        data=inputs.data,
        code=inputs.loading,
    )


def _goal(request: PlanArguments) -> dict[str, Any]:
    last = request.filled.latest if request.filled else None
    rows = request.filled.rows if request.filled else request.target
    wanted, bounds = last.margin if last else None, getattr(rows, "bounds", None)
    options: dict[str, Any] = {}
    if controls.choice("Plan for", "goal", _GOALS, "margin", style="buttons", width="stretch") == "budget":
        label = "Labels to add" if last else "Labels that you can afford"
        options["budget"] = controls.number(label, "budget", 500, low=FEWEST, high=MOST)
    elif bounds:
        span = bounds[1] - bounds[0]
        label = "Margin (±), on the scale of the ratings"
        options["margin"] = controls.number(
            label, "my_margin", wanted or span / 40, low=span / 1e4, high=span / 2
        )
    else:
        options["margin"] = controls.share("Margin (±)", "margin", wanted or 0.02, low=0.0001, high=0.5)
    if request.data and request.data.loaded.entity_keys:
        return options
    if last is None and getattr(rows, "outcome", "share") == "share":
        hint = "To count companies with any positive paragraph, label all the paragraphs of some companies."
        options["labelled"] = controls.choice(
            "Label", "unit", _UNITS, "rows", style="buttons", width="stretch", help=hint
        )
    whole = "entities" in (options.get("labelled"), last and last.labelled)
    if isinstance(rows, Tally) and rows.groups is not None and rows.classes is None and not whole:
        titles = {
            key: title
            for key, title in _QUESTIONS.items()
            if key != "difference" or rows.clusters is not None
        }
        usual = last.question if last else "overall"
        chosen = controls.choice("The margin is for", "question", titles, usual)
        options["question"] = None if chosen == usual else chosen
    return options


def _rates() -> dict[str, Any]:
    with st.sidebar:
        st.caption("Your guess at the classifier. For whole entities, guess how many have any flag.")
        return {
            "tpr": controls.share(controls.TPR, "tpr", 0.85),
            "fpr": controls.share(controls.FPR, "fpr", 0.1),
        }


def _of_no_data() -> PlanArguments:
    options = _rates()
    with st.sidebar:
        options["prevalence"] = controls.share(controls.PREVALENCE, "prevalence", 0.1, low=0.0001, high=0.999)
        options["n"] = controls.size(controls.SIZE, "n", 100_000, low=FEWEST)
    return PlanArguments(options=options)


def _of_rows(data: Data) -> PlanArguments:
    rows = data.part.target
    request = PlanArguments(target=rows, options={}, data=data, code=data.code)
    if not isinstance(rows, Tally):
        return replace(request, options=_rates())
    is_share = rows.outcome == "share" and rows.has_classifier
    options: dict[str, Any] = {}
    if is_share and not rows.has_probabilities:
        options["threshold"] = _threshold()
    if not rows.has_classifier and not rows.labels:
        with st.sidebar:
            options["prevalence"] = controls.share(
                controls.PREVALENCE, "prevalence", 0.5, low=0.0001, high=0.999
            )
    if 0 < rows.labels < rows.total and _is_pilot(rows):
        options["sampling"] = "random"
        return replace(request, validation=rows, options=options, code=f"{data.code}\nvalidation = target")
    return replace(request, options=options | (_rates() if is_share else {}))


def _threshold() -> float:
    linked = controls.setting("cut", None, number_text.number)
    options: dict[str, Any] = {"placeholder": "The threshold in use", "width": 320}
    given = controls.optional_number("Flag scores above", "my_cut", linked, number_text.number, **options)
    if given is None:
        raise show.Waiting(
            "The scores are not probabilities. Above which score is a row flagged? Type that one number, and then "
            "guess the rates that hold there."
        )
    return given


def _is_pilot(rows: Tally) -> bool:
    label = f"These rows have {words.rows(rows.labels, 'label')} already. Were those rows picked at random?"
    return controls.choice(label, "my_pilot", _PILOTS, None, horizontal=True) == "random"
