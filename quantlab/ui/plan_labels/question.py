"""What the Plan labels page asks: what is wanted, and what is known."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from quantlab import words
from quantlab.counts import Tally
from quantlab.errors import InputError
from quantlab.planning.forecasts import FEWEST, MOST
from quantlab.planning.plan import plan_labels
from quantlab.planning.result import Plan
from quantlab.sheets import FilledSheet
from quantlab.study import Target, Validation
from quantlab.ui import controls, show, snippets, tab, uploads
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.design import Inputs, design_panel
from quantlab.ui.files import File
from quantlab.ui.given import filled_sheets, sheets_code
from quantlab.ui.panel import data_panel, pick_topic

_STARTS = {"guess": "A guess", "pilot": "Labels so far"}
_GOALS = {"margin": "A margin", "budget": "A budget"}
_UNITS = {"rows": "Single rows", "entities": "Whole entities"}
_QUESTIONS = {
    "overall": "All the rows together",
    "groups": "Every group",
    "difference": "Every difference between groups",
}
_PILOTS = {"random": "Yes, so they count as a first round", "unused": "No, so leave them out"}
_IMPORT = "import quantlab as ql\n"


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `plan_labels`, and the file that the target comes from."""

    validation: Validation | None = None
    target: Target | None = None
    filled: FilledSheet | None = None
    options: dict[str, Any]
    file: File | None = None
    topic: str = ""
    code: str = _IMPORT

    def plan(self) -> Plan:
        earlier = [self.filled] if self.filled else []
        draws = [each.design.draw for sheets in earlier for each in sheets.rounds]
        key = self.validation, self.target, self.filled and self.filled.rows, *draws, *self.options.items()
        return remembered(
            key,
            lambda: plan_labels(self.validation, self.target, earlier=earlier, **self.options),
            "Planning",
        )

    @property
    def python(self) -> str:
        sides = [f"{name}={name}" for name in ("validation", "target") if getattr(self, name) is not None]
        sides += ["earlier=[filled]"] if self.filled else []
        return f"{self.code}\nprint({snippets.call('plan_labels', *sides, **self.options)})"


def start() -> str:
    """What the plan starts from: a guess, a pilot, or the filled sheets once there are any."""
    uploads.read_waiting()
    own = tab.workspace().own
    if own and own.sheets:
        st.sidebar.caption("The plan goes on from your filled sheets. Remove them to start afresh.")
        return "sheets"
    usual = "pilot" if own and own.labels_file and own.answers.sampling else "guess"
    with st.sidebar:
        return controls.choice("Start from", "from", _STARTS, usual, style="buttons", width="stretch")


def pilot() -> Inputs:
    """The strip of the labels so far, and its questions."""
    return design_panel(data_panel())


def ask(inputs: Inputs | None) -> Request:
    """The rest of the request. Settings go in the sidebar, and questions where this is called."""
    own, goal = tab.workspace().own, st.sidebar.container()
    if inputs:
        request = Request(
            validation=inputs.validation,
            target=inputs.target,
            options=inputs.options,
            file=inputs.data.target_file,
            topic=inputs.data.topic,
            code=inputs.loading,
        )
    elif own and (filled := filled_sheets(own)):
        code = f"{_IMPORT}\nfilled = {sheets_code(own)}"
        level = {"confidence_level": filled.latest.confidence_level}
        request = Request(
            filled=filled, options=level, file=own.rows_file, topic=filled.latest.topic, code=code
        )
    else:
        request = _of_rows(own.target_file) if own and own.target_file else _of_no_data()
    with goal:
        return replace(request, options=_goal(request) | request.options)


def _goal(request: Request) -> dict[str, Any]:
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


def _of_no_data() -> Request:
    options = _rates()
    with st.sidebar:
        options["prevalence"] = controls.share(controls.PREVALENCE, "prevalence", 0.1, low=0.0001, high=0.999)
        options["n"] = controls.size(controls.SIZE, "n", 100_000, low=FEWEST)
    return Request(options=options)


def _of_rows(file: File) -> Request:
    topic = pick_topic(Data(parts=file.reading.parts))
    rows = file.reading.parts[topic].target
    if rows is None:
        raise InputError(f"{file.name} holds no rows to count. Upload the classifier's predictions.")
    code = f"{_IMPORT}\ntarget = {snippets.side(rows, 'target', topic, file)}"
    request = Request(target=rows, options={}, file=file, topic=topic, code=code)
    if not isinstance(rows, Tally):
        return replace(request, options=_rates())
    is_share, options = rows.outcome == "share", {}
    if is_share and not rows.has_probabilities:
        options["threshold"] = _threshold()
    if 0 < rows.labels < rows.total and _is_pilot(rows, file):
        return replace(
            request,
            validation=rows,
            options=options | {"sampling": "random"},
            code=f"{code}\nvalidation = target",
        )
    return replace(request, options=options | (_rates() if is_share else {}))


def _threshold() -> float:
    linked: list[float] = controls.setting("cut", [], lambda text: [float(text)])
    given = controls.numbers(
        "Flag scores above", "my_cut", linked, placeholder="The threshold in use", width=320
    )
    if len(given) != 1:
        st.info(
            "The scores are not probabilities. Above which score is a row flagged? Type that one number, and then "
            "guess the rates that hold there."
        )
        raise show.Waiting
    return given[0]


def _is_pilot(rows: Tally, file: File) -> bool:
    label = f"{file.name} has {words.rows(rows.labels, 'label')} already. Were those rows picked at random?"
    return controls.choice(show.text(label), "my_pilot", _PILOTS, None, horizontal=True) == "random"
