"""The sliders that say which classifier counts which rows, with how many labels."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from quantlab import words
from quantlab.analyses.thresholds.curves import thresholds_of
from quantlab.analyses.thresholds.labelled_curve import representative
from quantlab.counts import ConfusionMatrix, Tally
from quantlab.designs import find_design
from quantlab.errors import InputError
from quantlab.simulation.correcting import Case
from quantlab.surfaces import RAREST
from quantlab.ui import controls, fields, number_text, settings, show, tab
from quantlab.ui.data import Data
from quantlab.ui.data_entry import questions
from quantlab.ui.design_questions import ask_sampling
from quantlab.ui.panel import data_panel

EXAMPLE = Case(tpr=0.8, fpr=0.08, prevalence=0.1, n=1000, labels=200)
KEYS = ("tpr", "fpr", "prevalence", "n", "labels", "random", "labelled_share")
_OF_THE_LABELS = ("tpr", "fpr", "labels", "random", "labelled_share")
KEY_OF = {name: name for name in vars(EXAMPLE)} | {"labelled_prevalence": "labelled_share"}


def values(case: Case) -> dict[str, float | None]:
    """The case for a script, under the keys of its settings."""
    return {KEY_OF[name]: value for name, value in vars(case).items()}


def wants_data() -> bool:
    """Whether the sliders start from the other pages' data. A first visit does, if the user has given some."""
    own = tab.workspace().own
    if own and "validation" in own.sides and not settings.of_page("bias_variance"):
        settings.put("from", "data")
    sources = ["example", "data"]
    return controls.setting("from", 0, sources.index, label="From", allowed="example or data") == 1


def from_example() -> Case:
    """The case that the sliders start from without data."""
    settings.tie(_OF_THE_LABELS, "")
    return EXAMPLE


def data_button() -> None:
    """A button that starts the sliders from the user's data, and opens the way in if there is none yet."""

    def switch() -> None:
        settings.put("from", "data")
        if not tab.workspace().own:
            tab.workspace().way = "upload"

    st.button("Use my own classifier", on_click=switch, icon=":material/upload:")


def from_data() -> Case:
    """Draw the data strip, and return the case that its labelled rows stand for."""
    place = st.container()
    controls.preset(
        "Use the sliders alone",
        dict.fromkeys(KEYS) | {"from": "example"},
        type="tertiary",
        icon=":material/close:",
    )
    with place:
        data = data_panel(target=False)
    validation, target = data.part.by_threshold or data.part.validation, data.part.target
    if validation is None:
        raise InputError(f"There is no validation for topic {data.topic!r}.")
    sampling, bands = ask_sampling(data, required=False)
    design = find_design(sampling or "separate")
    if design.uses_bands and target is None:
        questions.for_the_flagged_share(data)
    threshold = _threshold(data)
    labelled, rates = (
        _matrix(each, threshold) for each in (validation, representative(validation, target, sampling, bands))
    )
    if not (rates.positives and rates.negatives):
        raise InputError("The labelled rows need both classes, to measure both error rates.")
    share = min(max(float(rates.prevalence), RAREST), 1 - RAREST)
    data.strip.note(
        f"The sliders start at these labels' rates. Their true share is {words.percent(share)}: set the share that "
        "you expect in the rows to count."
        + (" The formulas treat the labels as if they were drawn at random." if design.reweights else "")
    )
    settings.tie(_OF_THE_LABELS, f"{rates.tpr:.4g} {rates.fpr:.4g} {labelled.total:.0f}")
    if settings.get("tpr") or settings.get("fpr"):
        settings.publish(settings.BASIS)
    return Case(
        tpr=float(rates.tpr),
        fpr=float(rates.fpr),
        prevalence=share,
        n=EXAMPLE.n if target is None else min(max(int(target.pooled.total), 1), 10**9),
        labels=max(round(labelled.total), 1),
        labelled_prevalence=None if design.from_target else share,
    )


def _threshold(data: Data) -> float:
    """The threshold at which scores or a table of matrices are read. The strip names it."""
    table, rows = data.part.by_threshold, data.part.validation
    if not table and not (isinstance(rows, Tally) and rows.has_scores):
        return 0.5
    given = data.design.get("threshold", data.answers.threshold)
    if table:
        cuts = np.array(sorted(table))
    else:
        assert isinstance(rows, Tally)
        cuts = thresholds_of(rows.with_output.labelled)
        given = np.median(cuts) if given is None and not rows.has_probabilities else given
    wanted = controls.setting("my_threshold", 0.5 if given is None else given, number_text.number)
    threshold = float(cuts[np.abs(cuts - wanted).argmin()])
    titles, keep = {cut: data.rule(cut) for cut in cuts.tolist()}, partial(settings.put, "my_threshold")
    fields.choice("Threshold", "threshold", titles, threshold, keep, style="select", width=260)
    data.strip.say("Flagged", data.at(threshold))
    return threshold


def _matrix(
    labels: ConfusionMatrix | Tally | Mapping[float, ConfusionMatrix], threshold: float
) -> ConfusionMatrix:
    if isinstance(labels, Mapping):
        return labels[threshold]
    return labels.matrix(threshold) if isinstance(labels, Tally) else labels


def say_if_moved(start: Case, case: Case) -> None:
    """A classifier that was dragged away from the data is no longer the data's."""
    if start is not EXAMPLE and (case.tpr, case.fpr) != (start.tpr, start.fpr):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.remark(
                f"This is a what-if: the data's own α is {words.percent(start.tpr)} and its β "
                f"{words.percent(start.fpr)}."
            )
            controls.preset("Back to the data's rates", {"tpr": None, "fpr": None})


def ask(start: Case) -> Case:
    """The classifier and the rows to count."""
    return replace(
        start,
        tpr=controls.share(controls.TPR, "tpr", start.tpr),
        fpr=controls.share(controls.FPR, "fpr", start.fpr),
        prevalence=controls.share(controls.PREVALENCE, "prevalence", start.prevalence, low=RAREST),
        n=controls.size(controls.SIZE, "n", start.n),
    )


def ask_labels(start: Case) -> Case:
    """How many rows are labelled, and whether they resemble the rows to count."""
    labels = controls.size("Labelled rows", "labels", start.labels, high=max(10**6, start.labels))
    if controls.toggle("Random labels", "random", start.labelled_prevalence is None):
        return replace(start, labels=labels, labelled_prevalence=None)
    usual = 0.5 if start.labelled_prevalence is None else start.labelled_prevalence
    share = controls.share("The labels' true share", "labelled_share", usual, low=RAREST, high=1 - RAREST)
    return replace(start, labels=labels, labelled_prevalence=share)
