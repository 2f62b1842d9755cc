"""The Estimate page's view of how far its answer rests on the error rates carrying over."""

import math
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from quantlab import theory, words
from quantlab.analyses.differences import as_two_groups
from quantlab.analyses.what_if import REAL_DRIFTS, Carried, by_drift
from quantlab.counts import Counts
from quantlab.engine.class_against_rest import with_all_classes
from quantlab.gathering import gather
from quantlab.plots.what_if_figures import shares_by_rates, window
from quantlab.ui import controls, live, number_text, show
from quantlab.ui.cache import remembered
from quantlab.ui.design_questions import Inputs
from quantlab.ui.estimate import overall_view
from quantlab.ui.estimate.change_view import other_counts
from quantlab.ui.estimate.view import EstimateSettings, EstimateView, is_plain

_AGAINST = {"share": "A share that matters", "other": "Other rows"}
_DRIFTS = np.arange(31) / 20


def what_if_view(question: EstimateSettings) -> str:
    inputs = question.inputs
    options: dict[str, Any] = inputs.options | {
        "threshold": inputs.study.cut if inputs.study.has_cut else None
    }
    study = gather(inputs.validation, inputs.target, **options)
    rates = Carried.of(study)
    if math.isnan(question.result.value) or not rates.tpr.value > rates.fpr.value:
        with question.top:
            overall_view.headline(question)
        return inputs.code("estimate", **question.options)
    other, share = _ask(inputs, rates)
    named = words.percent(share)
    code = inputs.code("estimate", threshold=options["threshold"], **question.drifting)
    if other is not None:
        study = as_two_groups(inputs.validation, inputs.target, other, "auto", options)
        named = f"that of the other rows ({named})"
        code = inputs.code("difference", f"ql.{other!r}", threshold=options["threshold"], **question.drifting)
    drift = question.drift or 0.0
    drifts = np.union1d(_DRIFTS, drift)
    found = remembered(("by drift", inputs.key, other, *drifts), lambda: by_drift(study, drifts))
    now, line = found.at(int(np.searchsorted(drifts, drift))), share if other is None else 0.0
    with question.top:
        at = f" {show.text(inputs.data.at(study.cut))}" if study.has_cut else ""
        _answer(question, rates.tipping_sentence(share, named), bool(now.low <= line <= now.high), named, at)
    funnel = {name: ends.tolist() for name, ends in (found._asdict() | {"drifts": drifts}).items()}
    _picture(rates, share, funnel | {"isDifference": other is not None}, drift)
    return code


def _ask(inputs: Inputs, rates: Carried) -> tuple[Counts | None, float]:
    """Any other rows, and the share at which the conclusion turns."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = _AGAINST if is_plain(inputs) else {"share": _AGAINST["share"]}
        if controls.choice("Compare with", "against", titles, "share", style="buttons") == "other":
            if (other := other_counts(inputs.data.is_example)) is None:
                raise show.Waiting("Give both counts of the other rows, and the picture follows.")
            return other, rates.share(other.share)
        usual = max(float(f"{0.7 * rates.share():.1g}"), 0.001)
        return None, controls.share(
            "The share that matters", "my_share", usual, low=0.0001, high=0.999, width=340
        )


def _answer(question: EstimateSettings, tipping: str, is_open: bool, named: str, at: str) -> None:
    if is_open:
        show.answer(f"{question.topic}**The data cannot tell** whether the share is above or below {named}.")
        show.remark(f"Counted{at}, the interval reaches both sides. Taking the estimate alone: {tipping}")
    else:
        show.answer(question.topic + tipping)
        if at:
            show.remark(f"This view goes by the verdicts{at}.")


def _picture(rates: Carried, share: float, funnel: dict[str, object], drift: float) -> None:
    title, spans = "The true share, if the error rates are off", window(rates)
    measured = {"tpr": rates.tpr, "fpr": rates.fpr}
    marker = {
        f"my_{name}": controls.setting(f"my_{name}", float(rate.value), number_text.share)
        for name, rate in measured.items()
    }
    data = {
        "values": marker | {"my_share": share, "drift": drift},
        "flagged": rates.flagged,
        "measured": {name: [float(each) for each in rate] for name, rate in measured.items()},
        "window": spans,
        "most": float(theory.corrected_share(max(spans["tpr"][0], rates.flagged), 0, rates.flagged)),
        "funnel": funnel,
        "marks": REAL_DRIFTS,
    }
    with st.container(key="stage"):
        live.picture("rates", title, data)
    show.record("figure", (title, partial(shares_by_rates, rates, share)))
    show.method(
        "Drag the marker to the error rates that you fear. The cross is what the labels measured, with its limits. "
        "Drift is how far the rates may stray from those, as a standard deviation of their log odds: drag it, and the "
        "interval widens. The dotted lines are how far real classifiers strayed between weeks of headlines, years of "
        "a newspaper, decades of speeches, chatbots and search queries."
    )


def _applies(inputs: Inputs) -> bool:
    study = inputs.study
    return study.outcome == "share" and not study.design.from_target and not with_all_classes(study)


VIEWS = [
    EstimateView(
        key="what-if",
        title="What if the rates are off?",
        order=55,
        draw=what_if_view,
        applies=_applies,
        has_answer=True,
    )
]
