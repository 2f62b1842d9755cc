"""The questions that an estimate needs answered: how the labels were chosen, and at which threshold.

A question stands under the data strip until it is answered, and again while the forms for data are open.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import streamlit as st

from quantlab import words
from quantlab.analyses.label_summary import allowed_for
from quantlab.counts import Tally
from quantlab.counts.matrix import ExactRates
from quantlab.counts.parts import sides
from quantlab.designs import DESIGNS
from quantlab.designs.design import Design
from quantlab.gathering import about_bands, gather
from quantlab.study import Study, Target, Validation, scored
from quantlab.ui import controls, fields, links, number_text, settings, show, snippets, tab
from quantlab.ui.data import Data
from quantlab.ui.data_entry import questions
from quantlab.ui.page_words import SCOPES

_LEVELS = {f"{level}": words.level(level) for level in (0.8, 0.9, 0.95, 0.99)}
ABOUT_SCOPES = (
    "A survey stands for a population, and a test set for all such questions. If only the rows given matter, "
    "their labels count as known, and the interval is narrower."
)
_SIZE = "Size of the whole"
_LABELLED = {"entities": "Whole entities: every row of some", "rows": "Single rows, here and there"}


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """All that an analysis takes: `estimate(inputs.validation, inputs.target, **inputs.options)`."""

    data: Data
    validation: Validation
    target: Target
    sampling: str
    threshold: float | None
    bands: tuple[float, ...] | None
    confidence_level: float
    scope: str | None = None
    """None for the usual scope, so that `options` also suits an analysis that takes no other."""

    @property
    def options(self) -> dict[str, Any]:
        names = ("sampling", "threshold", "bands", "confidence_level", *(("scope",) if self.scope else ()))
        return {name: getattr(self, name) for name in names}

    @cached_property
    def study(self) -> Study:
        """These inputs, checked. Ask it what the design and the data allow."""
        return gather(self.validation, self.target, **self.options)

    @property
    def truth(self) -> Tally | None:
        """The target with its own labels, if it has them all and their plain share is the true one."""
        rows = self.data.part.truth
        return None if rows is None or rows.weight is not None else rows

    @property
    def key(self) -> Hashable:
        """For `remembered`."""
        return self.validation, self.target, *self.options.values()

    def code(self, function: str, *more: str, **options: Any) -> str:
        """Python that loads the data and prints `ql.<function>` of it."""
        return f"{self.loading}\nprint({self.call(function, *more, **options)})"

    def code_for_topics(self, function: str, **options: Any) -> str:
        """Python that prints `ql.<function>` for each topic."""
        validation = f"by_threshold[{self.threshold!r}]" if self.data.part.by_threshold else "validation"
        return (
            f"{snippets.loading(self.data.files)}\nfor topic, part in data.parts.items():\n"
            f"    validation, target = part.{validation}, part.target\n"
            f"    if validation is not None and target is not None:\n"
            f"        print(topic, {self.call(function, **options)}, sep='\\n')"
        )

    def code_for_methods(self, function: str, methods: list[str], **options: Any) -> str:
        """Python that prints `ql.<function>` by each of these methods."""
        call = self.call(function, **options).removesuffix(")")
        return f"{self.loading}\nfor method in {methods!r}:\n    print({call}, method=method))"

    def call(self, function: str, *more: str, **options: Any) -> str:
        """A call to `ql.<function>` on `validation` and `target`."""
        return snippets.call(function, "validation", "target", *more, **self.options | options)

    @property
    def loading(self) -> str:
        """Python that defines `validation` and `target`."""
        picked = f"\nvalidation = validation[{self.threshold!r}]" if self.data.part.by_threshold else ""
        return self.data.code + picked


def design_panel(data: Data, *, scope: bool = False) -> Inputs:
    """Ask what the data does not say, and wait for the answers. With `scope`, the page offers that choice too."""
    with st.sidebar:
        st.subheader("Settings", anchor=False)
        level = controls.choice(
            "Confidence level", "confidence", _LEVELS, "0.95", style="buttons", width="stretch"
        )
    sampling, bands = ask_sampling(data)
    threshold = data.design["threshold"] if "threshold" in data.design else ask_threshold(data)
    if threshold is not None:
        data.strip.say("Flagged", data.rule(threshold))
    validation, target = sides(data.part, data.topic, threshold)
    return Inputs(
        data=data,
        validation=validation,
        target=target,
        sampling=sampling,
        threshold=threshold,
        bands=bands,
        confidence_level=float(level),
        scope=_scope(data) if scope and DESIGNS[sampling].from_target else None,
    )


def _scope(data: Data) -> str | None:
    chosen = data.answers.scope or "population"
    with st.sidebar:
        keep = partial(setattr, data.answers, "scope")
        fields.choice("The answer is about", "scope", SCOPES, chosen, keep, help=ABOUT_SCOPES)
    if chosen == "population":
        return None
    data.strip.say("The answer is about", _lower(SCOPES[chosen]))
    return chosen


def ask_size(data: Data) -> tuple[float | None, str]:
    """Boxes for the size of all the rows to count, and for its unit."""
    counted = data.reading("target")
    usual = data.design.get("size") or (counted.size if counted else None)
    size = controls.optional_number(
        _SIZE,
        "my_size",
        usual,
        number_text.amount,
        placeholder="Empty: shares only",
        help="Each share is then given as an amount too. It starts at the sum of the sizes in your file, if any.",
    )
    if not size:
        return None, ""
    # The example's unit is that of the example's size.
    unit = controls.setting("my_unit", data.design.get("unit", "") if size == usual else "", str)[:40]
    keep = partial(settings.put, "my_unit")
    fields.text("Its unit", "unit", unit, keep, placeholder="hectares, people or companies", max_chars=40)
    return size, unit.strip()


def ask_drift() -> float | None:
    """A box for how far the error rates may stray from those measured."""
    return controls.optional_number(
        "Drift in the error rates",
        "drift",
        None,
        number_text.number,
        placeholder="Empty: the usual allowance",
        help="How far the classifier's error rates may differ between the labelled rows and a group or other rows, "
        "as a standard deviation of their log odds. 0 says that they are the same, and 0.3 is a usual amount.",
    )


def say_allowances(data: Data, study: Study, drift: float) -> None:
    """Say in the strip what the interval allows for. That it allows for no drift is said where there could be some."""
    allowed = allowed_for(study)
    if drift:
        allowed.append(f"a drift of {drift:.2g} in the error rates")
    elif not (study.design.from_target or (study.by_group and study.grouped)):
        allowed.append("no drift in the error rates")
    if allowed:
        data.strip.say("Allowed for", ", ".join(allowed))


def say_drift(data: Data, where: str, drift: float) -> None:
    """The same for a view with an allowance of its own."""
    if drift:
        data.strip.say(f"Allowed for {where}", f"a drift of {drift:.2g} in the error rates")


def is_open(data: Data) -> bool:
    """Whether the user has pressed Change, so that questions show though they are answered."""
    space = tab.workspace()
    return space.is_open and space.way != "example" and not data.is_example


def ask(
    data: Data, question: str, name: str, titles: Mapping[Any, str], *, why: str = "", **options: Any
) -> Any:
    """The answer to a question, stored as `data.answers.<name>`. With a reason `why`, the page waits for it."""
    answers = data.answers  # A callback outlives the tab, so it must not hold `data`.
    answer = getattr(answers, name)
    answered = answer in titles

    def keep(value: object) -> None:
        setattr(answers, name, value)
        if why and not answered:  # Open forms would push the page's answer off the screen.
            tab.workspace().way = None

    if answered and "captions" in options:  # On one line, it leaves the files' cards on the first screen.
        options = {"horizontal": True}
    if is_open(data) or (why and not answered):
        with data.strip.questions:
            fields.choice(f"**{question}**", name, titles, answer, keep, **options)
    if why and not answered:
        raise show.Waiting(why)
    return answer if answered else None


def ask_sampling(data: Data, *, required: bool = True) -> tuple[Any, tuple[float, ...] | None]:
    """`sampling` and `bands`. An answer that is not required is asked for only under Change."""
    if "sampling" in data.design:
        data.strip.say("Labels chosen", _lower(DESIGNS[data.design["sampling"]].label))
        return data.design["sampling"], data.design.get("bands")
    designs = _on_offer(data)
    if isinstance(data.part.validation, ExactRates):
        data.strip.say("Rates", "taken as exact")
        return designs[0].key, None
    why = "Your answer decides the formula, and the wrong one can be far off, so there is no default."
    sampling = ask(
        data,
        "How were the labelled rows chosen?",
        "sampling",
        {design.key: design.label for design in designs},
        why=why if required else "",
        captions=[design.example for design in designs],
    )
    if sampling is None:
        data.strip.say("Labels chosen", "not said")
        data.strip.note(
            "The labelled rows' error rates are taken as they stand. If those rows were picked by verdict or score, "
            "press Change and say so: it changes the rates."
        )
        return None, None
    design = DESIGNS[sampling]
    data.strip.say("Labels chosen", _lower(design.label))
    if data.answers.from_link == sampling:
        data.strip.note(
            "How the labels were chosen came with the link. If it is not so for this file, press Change."
        )
    if design.role and not _fits(design, data):
        questions.for_a_column(
            data, "validation", design.role, f"Which column holds each row's {design.role}?"
        )
    if not design.uses_bands:
        return sampling, None
    return sampling, _bands(data) if scored(data.part.validation or data.part.target) else data.answers.bands


def _fits(design: Design, data: Data) -> bool:
    return design.fits(data.part.validation)  # type: ignore[arg-type]


def _on_offer(data: Data) -> list[Design]:
    """The designs that these labels can have had, the plainest first. One may still need its column named."""
    if data.loaded.entity_labels:
        return [DESIGNS["random"], DESIGNS["by-prediction"]]
    has_columns = data.table_of("validation") is not None
    exact = isinstance(data.part.validation, ExactRates)
    designs = (design for design in DESIGNS.values() if has_columns or _fits(design, data))
    return sorted(
        (design for design in designs if not (exact and design.from_target)),
        key=lambda design: not design.mirrors_target,
    )


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]


def _numbers(data: Data, label: str, name: str, **options: Any) -> None:
    """A box for the threshold or the bands. Text that is no such thing stays in it, and stops the page."""
    value, keep = getattr(data.answers, name), partial(setattr, data.answers, name)
    parse = number_text.several if name == "bands" else number_text.number
    shown = "" if value is None else links.encode(value).replace(",", " ")
    if not fields.parsed(label, f"{name}_typed", shown, parse, keep, **options):
        raise show.Waiting(f"Mend “{label}”, and the answer follows.")


def _bands(data: Data) -> tuple[float, ...]:
    if is_open(data) or not data.answers.bands:
        with data.strip.questions:
            label = "Score cuts by which they were drawn"
            _numbers(data, label, "bands", placeholder="0.5, or 0.1 0.5 0.9", width=320)
    if not data.answers.bands:
        raise show.Waiting(
            f"Give the score cuts by which the labelled rows were drawn. {about_bands(data.part.validation)}"
        )
    data.strip.say("Cut at", " and ".join(map(links.encode, data.answers.bands)))
    return data.answers.bands


def ask_labelled(data: Data) -> str | None:
    """Whether single rows or whole entities were labelled. None where the labelled rows have no entity."""
    validation = data.part.validation
    if not isinstance(validation, Tally) or validation.groups is None:
        return None
    why = "The data cannot show whether its entities are whole, and the method depends on it."
    examples = ("All the paragraphs of 200 companies.", "2,000 paragraphs, from whichever company.")
    labelled: str = data.design.get("labelled") or ask(
        data, "What was labelled?", "labelled", _LABELLED, why=why, captions=examples
    )
    data.strip.say("Labelled", "whole entities" if labelled == "entities" else "single rows")
    return labelled


def ask_threshold(data: Data) -> float | None:
    """The threshold, where the data has scores. The page waits for one that it cannot do without."""
    part, answers = data.part, data.answers
    if part.by_threshold:
        cuts = {cut: links.encode(cut) for cut in part.by_threshold}
        why = "The table has a matrix for each threshold, and the count needs the one that it was made at."
        question = "At which threshold were the rows flagged?"
        chosen: float = ask(data, question, "threshold", cuts, why=why, style="select", width=320)
        return chosen
    with_scores = [side for side in map(scored, (part.validation, part.target)) if side]
    if not with_scores or getattr(part.validation, "bounds", None):
        return None
    label = "Flag scores above"
    if len(with_scores) == 2 and all(side.has_probabilities for side in with_scores):
        hint = (
            "Left empty, the raw share is counted at 0.5 and the correction uses the scores themselves, which "
            f"usually gives a narrower interval. {show.text(data.scale_note)}"
        )
        with st.sidebar:
            _numbers(
                data,
                label,
                "threshold",
                placeholder="Empty: use the scores in full",
                help=hint,
            )
        return answers.threshold
    if is_open(data) or answers.threshold is None:
        with data.strip.questions:
            _numbers(data, label, "threshold", placeholder="The threshold in use", width=320)
    if answers.threshold is None:
        why = (
            "The scores are not probabilities. If ratings of 4 and 5 count as flagged, for instance, type 3."
            if len(with_scores) == 2
            else "Only one side has scores, so give the threshold at which the other was counted."
        )
        raise show.Waiting(f"Above which score is a row flagged? {why} {data.scale_note}")
    return answers.threshold
