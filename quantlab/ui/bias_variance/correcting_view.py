"""Is correcting worth it? The raw count against three ways to use labels."""

import itertools
import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from quantlab import words
from quantlab.plots import correcting_figures as plots
from quantlab.simulation import correcting
from quantlab.simulation.correcting import Case
from quantlab.theory import ESTIMATORS, Estimator
from quantlab.ui import controls, live, show, snippets
from quantlab.ui.bias_variance.case import KEY_OF, values

PICTURES = {"labels": "By labels", "map": "Which way wins", "blend": "A blend"}
RUNS, RUNS_A_POINT = 10_000, 2000

_ABOUT: dict[Estimator, str] = {
    "raw": "the share flagged",
    "labels": "the labels' own share",
    "predictive-values": "corrected by PPV, NPV",
    "error-rates": "corrected by α and β",
}
_CORRECTIONS: tuple[Estimator, Estimator] = ("predictive-values", "error-rates")
_RIVALS = {
    "labels": "the labels alone",
    "predictive-values": "predictive values",
    "error-rates": "error rates",
}
_TRUST = {"fair": "", "simulated": "about "}
_OUTCOMES = {
    "wins": "With {{labels}}, **{doing} pays**: {name} are typically off by {roughly}**{{rival}}**, and the raw "
    "count by **{{raw}}**.",
    "loses": "With {{labels}}, **correcting is not worth it**: the raw count is off by **{{raw}}**, and {name} by "
    "{roughly}**{{rival}}**.",
}
_BEST = {
    f"{way} {outcome} {trust}": _OUTCOMES[outcome].format(
        doing="labelling" if way == "labels" else "correcting", name=_RIVALS[way], roughly=_TRUST[trust]
    )
    for way, outcome, trust in itertools.product(_RIVALS, _OUTCOMES, _TRUST)
}
_BEST["rough"] = "With {labels} the formulas are rough here. Let go, and a simulation gives the answer."
_FROM = {trust: f"start to pay at {roughly}**{{fewest}}**" for trust, roughly in _TRUST.items()}
_FROM["never"] = "**never** beat the raw count here"
_FROM["rough"] = "need a simulation here"
_PAYS = {
    f"{first} {second}": f"Predictive values {_FROM[first].replace('fewest', 'by_values')}. "
    f"Error rates {_FROM[second].replace('fewest', 'by_rates')}."
    for first, second in itertools.product(_FROM, repeat=2)
}


def _rival(case: Case) -> Estimator:
    """The best of the ways that use labels."""
    return ESTIMATORS[1 + correcting.winner(case, ESTIMATORS[1:])]


def sentences(case: Case) -> None:
    """Which way is best, and from how many labels each correction pays. Where a formula is rough, by simulation."""
    is_rough = bool(correcting.is_rough(case, _rival(case)))
    errors = correcting.errors(case, RUNS if is_rough else 0)
    rival = min(ESTIMATORS[1:], key=lambda way: round(errors[way], 12))
    outcome = "wins" if round(errors[rival], 12) < round(errors["raw"], 12) else "loses"
    gaps = {
        "wording": f"{rival} {outcome} {'simulated' if is_rough else 'fair'}",
        "labels": words.rows(case.labels, "label"),
        "raw": words.points(errors["raw"]),
        "rival": words.points(errors[rival]),
    }
    live.sentence("answer", _BEST, gaps, writer="best", values=values(case))
    (first, by_values), (second, by_rates) = (_pays(case, way) for way in _CORRECTIONS)
    gaps = {"wording": f"{first} {second}", "by_values": by_values, "by_rates": by_rates}
    live.sentence("remark", _PAYS, gaps, writer="pays", values=values(case))


def _pays(case: Case, way: Estimator) -> tuple[str, str]:
    fewest, trust = correcting.labels_to_pay(case, way), "fair"
    if math.isfinite(fewest) and correcting.is_rough(replace(case, labels=fewest), way):
        fewest, trust = correcting.simulated_labels_to_pay(case, way, RUNS), "simulated"
    return (trust, words.rows(fewest, "label")) if math.isfinite(fewest) else ("never", "")


def picture(case: Case, options: Any) -> None:
    """The chosen picture. Its own controls go in the container `options`, and its caption after that."""
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = controls.choice(
            "Show", "show", PICTURES, "labels", style="buttons", label_visibility="collapsed"
        )
        simulated = controls.toggle("Lay a simulation over it", "simulate")
    caption = {"labels": _by_labels, "map": _map, "blend": _blend}[shown](case, options, simulated)
    with options:
        if simulated:
            _simulation(case)
        elif correcting.is_rough(case, rival := _rival(case)):
            show.method(
                f"The formula for {_RIVALS[rival]} is rough in your case, so the answer above is simulated. The "
                "picture shows the formulas: lay a simulation over it to see the gap."
            )
        show.method(caption)


def _points(*columns: Any) -> list[list[float]]:
    return np.column_stack(columns).tolist()


def _by_labels(case: Case, options: Any, simulated: bool) -> str:
    title = "Each way's error, by labels"
    panels: list[dict[str, Any]] = [
        {"way": way, "name": plots.WAYS[way], "about": _ABOUT[way], "simulated": []} for way in ESTIMATORS
    ]
    if simulated:
        sizes, errors = correcting.simulated_by_labels(case, RUNS)
        for panel, found in zip(panels, errors.values(), strict=True):
            panel["simulated"] = _points(sizes, found)
    live.picture("panels", title, {"values": values(case), "axis": _axis(case, "labels"), "panels": panels})
    show.record("figure", (title, partial(plots.against_labels, case, RUNS * simulated)))
    return (
        "Labels shrink the variance, and never the bias. A way beats the raw count where it lies under the dashed "
        "line. In the hatched part, labels are too few for its formula, the classifier is too weak, or estimates "
        "are cut off at 0% or 100%."
    )


def _axis(case: Case, name: str) -> dict[str, Any]:
    scale = "size" if name in ("labels", "n") else "root" if name in correcting.STRETCHED else "even"
    span = correcting.span(case, name)
    return {"key": KEY_OF[name], "title": plots.PARAMETERS[name], "scale": scale, "span": span}


def _map(case: Case, options: Any, simulated: bool) -> str:
    with options.container(horizontal=True):
        x = controls.choice("Across", "across", plots.PARAMETERS, "prevalence", style="select", width=220)
        others = {name: title for name, title in plots.PARAMETERS.items() if name != x}
        y = controls.choice("Up", "up", others, "n" if x == "labels" else "labels", style="select", width=220)
    title = "The way with the least error"
    data = {
        "values": values(case),
        "plane": [_axis(case, x), _axis(case, y)],
        "ways": [{"name": plots.WAYS[way], "colour": look.colour} for way, look in plots.LOOKS.items()],
        "steps": controls.SHARES,
        "simulated": _points(*correcting.simulated_winners(case, x, y, RUNS_A_POINT)) if simulated else [],
    }
    live.picture("winners", title, data)
    show.record("figure", (title, partial(plots.winners, case, x, y, RUNS_A_POINT * simulated)))
    dots = (
        f" Each dot has the colour of the winner of {RUNS_A_POINT:,} simulated studies." if simulated else ""
    )
    return (
        "Where a colour is faint, the winner's formula may be more than 10% off. The labelled rows are not among "
        f"those counted, so with more labels than rows they can do best alone.{dots}"
    )


def _blend(case: Case, options: Any, simulated: bool) -> str:
    titles: dict[str, str] = {way: plots.WAYS[way] for way in _CORRECTIONS}
    with options:
        chosen = controls.choice("Corrected with", "blend", titles, "error-rates", style="buttons")
    way, title = _CORRECTIONS[list(titles).index(chosen)], "Bias trades for variance"
    found = _points(*correcting.simulated_blends(case, way, RUNS)) if simulated else []
    live.picture("blend", title, {"values": values(case), "way": way, "simulated": found})
    if math.isinf(case.error(way)):
        return f"{plots.WAYS[way]} give no answer for this classifier and these labels, so nothing blends."
    show.record("figure", (title, partial(plots.blend, case, way, RUNS * simulated)))
    best = correcting.best_blend(case, way)
    doubt = ", by a formula that may be more than 10% off here" if correcting.is_rough(case, way) else ""
    return (
        f"A blend that is {best:.0%} corrected is off by {words.points(correcting.blend_error(case, way, best))}"
        f"{doubt}. Finding that weight takes the true share, so it shows the tradeoff and is no method."
    )


def _simulation(case: Case) -> None:
    errors = (
        f"{plots.WAYS[way].lower()} {words.points(float(correcting.typical_error(each, case.prevalence)))}"
        for way, each in correcting.simulate(case, RUNS).items()
    )
    said = f"The typical error in {RUNS:,} simulated studies of your case: {', '.join(errors)}."
    for way in (way for way in _CORRECTIONS if math.isfinite(correcting.labels_to_pay(case, way))):
        if math.isfinite(fewest := correcting.simulated_labels_to_pay(case, way, RUNS)):
            said += f" Simulated, {_RIVALS[way]} start to pay at about **{words.rows(fewest, 'label')}**."
    show.remark(said)


def formulas(case: Case) -> None:
    """Each way's estimate and variance, and the Python for them."""
    with st.expander("The formulas"):
        st.markdown(
            "There are n rows to count, of which a share q is flagged, and m other rows with labels, of which a "
            "share v is truly positive and a share w is flagged. PPV and NPV are those of the labelled rows. Each "
            "line gives an estimate and its variance, to first order."
        )
        for line in (
            r"\text{raw: } q \qquad V = \frac{q (1 - q)}{n}",
            r"\text{labels alone: } v \qquad \frac{v (1 - v)}{m}",
            r"\text{predictive values: } q \, \text{PPV} + (1 - q)(1 - \text{NPV}) \qquad "
            r"\frac{q^2 \, \text{PPV} (1 - \text{PPV})}{m w} + \frac{(1 - q)^2 \, \text{NPV} (1 - \text{NPV})}"
            r"{m (1 - w)} + (\text{PPV} + \text{NPV} - 1)^2 V",
            r"\text{error rates: } \frac{q - \beta}{\alpha - \beta} \qquad \frac{1}{(\alpha - \beta)^2} \left[V + "
            r"\frac{p^2 \alpha (1 - \alpha)}{m v} + \frac{(1 - p)^2 \beta (1 - \beta)}{m (1 - v)}\right]",
        ):
            st.latex(line)
    call = snippets.call("mse", **vars(case)).removesuffix(")")
    show.python(
        f"import quantlab as ql\n\nfor way in {ESTIMATORS!r}:\n    print(way, {call}, estimator=way) ** 0.5)"
    )
