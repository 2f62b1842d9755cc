"""The raw count's error: the sentences, the heatmaps with their marker, and the paper's presets."""

import math
from functools import partial
from typing import Any

import streamlit as st

from quantlab import theory, words
from quantlab.plots import style
from quantlab.plots import surface_figures as plots
from quantlab.simulation.correcting import Case, span
from quantlab.surfaces import PAPER_FRACTIONS, RAREST, Surface
from quantlab.ui import controls, live, show, snippets
from quantlab.ui.bias_variance.case import values

LAYOUTS = {"roc": "α against β", "own": "Choose the axes", "paper": "The paper's Figure 1"}
PRESETS: dict[str, dict[str, object]] = {
    "1. A perfect classifier has no bias": {"tpr": 1, "fpr": 0},
    "2. A coin has bias α − p": {"tpr": 0.3, "fpr": 0.3, "prevalence": 0.1},
    "2. A coin is unbiased at α = β = p": {"tpr": 0.3, "fpr": 0.3, "prevalence": 0.3},
    "3. The errors cancel where precision equals recall": {"tpr": 0.8, "fpr": 0.05, "prevalence": 0.2},
    "4. Flagging nothing has no variance": {"tpr": 0, "fpr": 0, "view": "variance"},
    "4. Nor has flagging everything": {"tpr": 1, "fpr": 1, "view": "variance"},
}
_FIGURE_1: dict[str, object] = {"axes": "paper", "view": "both", "tpr": 0.8, "fpr": 0.08, "log": None}

_FLAGS = "With a true share of {truth}, this classifier flags **{flagged}** of the rows: "
_ANSWERS = {"biased": _FLAGS + "a bias of **{bias}**.", "unbiased": _FLAGS + "it has **no bias**."}
_REMARKS = {
    "biased": "Over {rows} it is typically off by {error}, and bias² is {part} of the mean squared error (MSE). "
    "Past about **{enough}**, no amount of data can even halve the MSE.",
    "unbiased": "Over {rows} it is typically off by {error}. All of the mean squared error (MSE) is variance, "
    "which more rows keep shrinking.",
}
_TITLES = {"bias": "Bias, in points", "variance": "√Variance, in points", "mse": "√MSE, in points"}


def _values(case: Case) -> dict[str, Any]:
    return {"tpr": case.tpr, "fpr": case.fpr, "prevalence": case.prevalence, "n": case.n}


def sentences(case: Case) -> None:
    """The bias, and how the error splits."""
    rates, bias = (case.tpr, case.fpr, case.prevalence), float(case.bias("raw"))
    enough, error = float(theory.break_even_n(*rates)), float(case.error("raw"))
    unbiased = math.isinf(enough)
    gaps = {
        "wording": "unbiased" if unbiased else "biased",
        "truth": words.percent(case.prevalence),
        "flagged": words.percent(float(theory.flagged_share(*rates))),
        "bias": words.points(bias, signed=True),
        "error": words.points(error),
        "rows": words.rows(case.n),
        "part": "" if unbiased else words.percent((bias / error) ** 2),
        "enough": "" if unbiased else words.rows(max(math.floor(enough + 0.5), 1)),
    }
    for kind, wordings in (("answer", _ANSWERS), ("remark", _REMARKS)):
        live.sentence(kind, wordings, gaps, writer="surface", values=_values(case))


def ask_axes(case: Case) -> list[Surface]:
    """Draw the controls for the axes, and return the planes that they ask for."""
    layout = controls.choice("Axes", "axes", LAYOUTS, "roc", style="select", width=220)
    x, y = ("fpr", "tpr") if layout == "roc" else ("prevalence", "tpr")
    if layout == "own":
        x = controls.choice("Across", "x", plots.NAMES, x, style="select", width=220)
        others = {name: title for name, title in plots.NAMES.items() if name != x}
        y = controls.choice("Up", "y", others, next(iter(others)), style="select", width=220)
    logarithmic = "prevalence" in (x, y) and controls.toggle("Logarithmic true share", "log")
    point = {"tpr": case.tpr, "fpr": case.fpr, "prevalence": case.prevalence}
    fractions = PAPER_FRACTIONS if layout == "paper" else (None,)
    return [Surface(x, y, point, case.n, logarithmic, fraction) for fraction in fractions]


def presets() -> None:
    """The paper's figure and its corollaries."""
    with st.popover("Presets from the paper"):
        controls.preset("Figure 1", _FIGURE_1, width="stretch")
        for label, rates in PRESETS.items():
            controls.preset(
                show.text(f"Corollary {label}"), {"axes": None, "view": None} | rates, width="stretch"
            )


def heatmaps(case: Case, surfaces: list[Surface], view: str) -> None:
    """One map for each measure on each plane. The report gets them as Plotly figures."""
    together = ["bias", "variance", "mse"] if len(surfaces) == 1 else ["bias", "variance"]
    planes = []
    for measure in together if view == "both" else [view]:
        for surface in surfaces:
            plane = _plane(surface, measure)
            planes.append(plane)
            title = f"{plane['title']}, of the raw count over {words.rows(case.n)}"
            show.record("figure", (title, partial(plots.heatmap, surface, measure)))
    data = {"values": _values(case), "planes": planes, "steps": controls.SHARES, "rarest": RAREST}
    live.picture("surface", "The error of the raw count", data)


def _plane(surface: Surface, measure: str) -> dict[str, Any]:
    rare = surface.colour_scale("bias")[0] < 0.01
    scales = {
        "tpr": "even",
        "fpr": "rare" if rare else "root",
        "prevalence": "log" if surface.logarithmic else "even",
    }
    x, y = (
        {"rate": rate, "title": plots.NAMES[rate], "scale": scales[rate]} for rate in (surface.x, surface.y)
    )
    unit, top = surface.colour_scale(measure)
    return {
        "measure": measure,
        "title": _TITLES[measure] + ("" if surface.fraction is None else f", β = {surface.fraction} α"),
        "x": x,
        "y": y,
        "fraction": surface.fraction,
        "colours": {"unit": unit, "top": top} | style.RAMPS[measure],
    }


def caption(surfaces: list[Surface], view: str) -> None:
    """How to read the maps."""
    said = "For bias, orange counts too many and teal too few. " if view in ("bias", "both") else ""
    if view != "bias":
        said += (
            "Variance and MSE are drawn as their square roots, so that they are in points, like the bias. "
        )
    said += "The colours are stretched near zero"
    said += ", and so is the axis of β." if "fpr" in (surfaces[0].x, surfaces[0].y) else "."
    if surfaces[0].fraction is not None:
        said += " Each map ties β to α, so yours is marked only on one that it lies on. Press a map to put it there."
    elif "prevalence" not in (surfaces[0].x, surfaces[0].y):
        said += " The threshold's path assumes that each class's scores are normal, with equal spread."
    show.method(said)


def against_n(case: Case) -> None:
    """The error as rows are added."""
    title = "More rows leave the bias"
    axis = {"key": "n", "title": controls.SIZE, "span": span(case, "n")}
    panel = {"way": "raw", "name": "Raw count", "about": "only its variance shrinks", "simulated": []}
    live.picture("panels", title, {"values": values(case), "axis": axis, "panels": [panel]})
    show.record("figure", (title, partial(plots.error_against_n, **_values(case))))


def formulas(case: Case) -> None:
    """The formulas with their values, and the Python for them."""
    with st.expander("The formulas"):
        st.latex(r"q = \alpha p + \beta (1 - p)")
        st.latex(r"\text{bias} = q - p \qquad \text{variance} = \frac{q (1 - q)}{n}")
        show.remark(
            f"Here MSE {case.error('raw') ** 2:.3g} = bias² {case.bias('raw') ** 2:.3g} + variance "
            f"{case.variance('raw'):.3g}, as squared shares. From Daughton and Paul, section 4."
        )
    rates = {name: value for name, value in _values(case).items() if name != "n"}
    calls = [
        snippets.call("bias", **rates),
        *(snippets.call(name, **_values(case)) for name in ("variance", "mse")),
    ]
    show.python("import quantlab as ql\n\n" + "\n".join(f"print({call})" for call in calls))
