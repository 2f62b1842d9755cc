"""The Rollup page's simulation."""

from dataclasses import asdict

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from quantlab import theory, words
from quantlab.counts import ConfusionMatrix
from quantlab.errors import InputError
from quantlab.plots import rollup_figures as plots
from quantlab.simulation import rollup_studies as studies
from quantlab.simulation.companies import POST_MATRIX, POST_SEED, Scenario, SimulatedCompanies
from quantlab.ui import controls, show
from quantlab.ui.cache import remembered
from quantlab.ui.data_entry.typed_numbers import HELP, TITLES
from quantlab.ui.rollup import company_picture

VIEWS = {
    "companies": "Companies",
    "chance": "By length",
    "lengths": "Lengths",
    "runs": "Repeated runs",
    "skew": "Precision − recall",
    "rates": "α and β",
    "correlation": "Correlation",
}
_BOTH = "Lines are closed forms; markers are simulated."


def simulation() -> None:
    """The controls, the three shares and one picture."""
    scenario, labels, seed = _ask()
    sample = scenario.draw(seed)
    shares = sample.truth, sample.raw, studies.corrected(scenario, sample)
    truth, raw, corrected = (f"**{words.percent(share)}**" for share in shares)
    show.answer(
        f"Of {words.number(scenario.companies)} simulated companies, {truth} have a truly positive paragraph. The "
        f"classifier flags {raw}, and the correction for independent paragraphs says {corrected}."
    )
    if (scenario, seed) == (Scenario(), POST_SEED):
        show.method(
            "This is the example of the blog post that posed the problem, from the same draws: "
            "{:.3f} true, {:.3f} raw, {:.3f} corrected.".format(*shares)
        )
    view = controls.choice(
        "Picture", "view", VIEWS, "companies", style="buttons", label_visibility="collapsed"
    )
    if view == "companies":
        table = company_picture.wall(sample, shares)
    else:
        table, figure, title, caption = _picture(view, scenario, sample, labels, seed)
        show.figure(figure, title, caption=caption)
    show.download(table, "These numbers")
    show.python(_code(scenario, labels, seed))


def _ask() -> tuple[Scenario, float, int]:
    usual = Scenario()
    with st.sidebar:
        st.subheader("The classifier", anchor=False)
        kinds = {"matrix": "Matrix", "rates": "α and β", "precision": "Precision"}
        kind = controls.choice("Given as", "classifier", kinds, "matrix", style="buttons", width="stretch")
        matrix = _four_counts() if kind == "matrix" else POST_MATRIX
        if not (matrix.positives and matrix.negatives):
            raise InputError("The matrix needs both truly positive and truly negative paragraphs.")
        tpr, fpr, labels = matrix.tpr, matrix.fpr, matrix.total
        if kind != "matrix":
            tpr = controls.share(controls.TPR, "tpr", 0.82)
        if kind == "rates":
            fpr = controls.share(controls.FPR, "fpr", 0.18)
        precision = (
            controls.share("Precision (PPV)", "precision", 0.9, low=0.01) if kind == "precision" else None
        )
        about = min(max(matrix.prevalence, 0.0001), 0.999)
        prevalence = controls.share(
            "True share of paragraphs (p)", "prevalence", about, low=0.0001, high=0.999
        )
        if (
            precision is not None
            and (fpr := float(theory.fpr_from_precision(precision, tpr, prevalence))) > 1
        ):
            raise InputError("No classifier has so low a precision at this true share. Raise the precision.")
        st.subheader("The companies", anchor=False)
        scenario = Scenario(
            tpr=tpr,
            fpr=fpr,
            prevalence=prevalence,
            correlation=controls.slider(
                "Correlation within a company (ρ)",
                "correlation",
                0.0,
                0.0,
                0.9,
                0.05,
                help="At 0, paragraphs are independent. Higher, the positives gather in fewer companies.",
            ),
            companies=controls.size("Companies", "companies", usual.companies, low=10, high=100_000),
            longest=controls.size("Paragraphs in a company, at most", "longest", usual.longest, high=1000),
            exponent=controls.slider(
                "How rare long companies are (exponent)",
                "exponent",
                usual.exponent,
                0.0,
                3.0,
                0.1,
                help="The chance of N paragraphs falls as N + 1 to this power. Companies with none count too.",
            ),
        )
        return scenario, labels, controls.number("Seed", "seed", POST_SEED, high=2**31)


def _four_counts() -> ConfusionMatrix:
    with st.container(horizontal=True):
        cells = {
            name: controls.number(
                TITLES[name], name, int(getattr(POST_MATRIX, name)), width=130, help=HELP[name]
            )
            for name in ("tp", "fn", "fp", "tn")
        }
    matrix = ConfusionMatrix(**cells)
    st.caption(show.text(matrix))
    show.record("input", str(matrix))
    return matrix


def _picture(
    view: str, scenario: Scenario, sample: SimulatedCompanies, labels: float, seed: int
) -> tuple[pd.DataFrame, go.Figure, str, str]:
    if view == "runs":
        table = remembered((view, scenario, seed), lambda: studies.repeated(scenario, seed))
        figure = plots.runs(table, studies.expected_shares(scenario))
        return table, figure, f"The three shares in {len(table)} runs", _BOTH
    if view == "skew":
        level = controls.share("Precision and recall lie either side of", "level", 0.85, low=0.5, high=0.98)
        table = remembered((view, scenario, level, seed), lambda: studies.by_skew(scenario, level, seed))
        caption = (
            "With precision and recall held fixed, the true share matters little. With α and β held fixed it "
            f"matters a great deal. {_BOTH}"
        )
        return table, plots.skew(table), "The raw bias against precision − recall", caption
    if view == "rates":
        table = remembered((view, scenario), lambda: studies.by_rates(scenario))
        figure = plots.rates(table, scenario.tpr, scenario.fpr)
        caption = "Orange counts too many companies, and teal too few."
        return table.stack().reset_index(name="bias"), figure, "The raw bias over α and β", caption
    if view == "correlation":
        table = remembered(
            (view, scenario, labels, seed), lambda: studies.by_correlation(scenario, labels, seed), "Fitting"
        )
        runs, size = studies.fitted_universes(scenario)
        caption = (
            "When positives gather in a few companies, the independent formula spreads them over too many, and "
            f"overshoots. The clustered formula measures the gathering from the flags. Lines are closed forms; "
            f"each marker is from {words.rows(runs, 'simulated run')} of {size:,} companies."
        )
        return table, plots.correlations(table), "Each method's bias against the correlation", caption
    table = studies.by_length(scenario, sample)
    if view == "lengths":
        return table, plots.lengths(table), "Paragraphs per company", _BOTH
    return table, plots.chances(table), "The chance that a company is flagged, by its length", _BOTH


def _code(scenario: Scenario, labels: float, seed: int) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in asdict(scenario).items())
    matrix: ConfusionMatrix = scenario.matrix(labels)
    return (
        "import quantlab as ql\nfrom quantlab.simulation.companies import Scenario  # internal: may change\n\n"
        f"sample = Scenario({settings}).draw(seed={seed})\nprint(sample.truth)\n"
        f"print(ql.rollup(ql.{matrix!r}, sample.counts, sampling='random', method='independent'))"
    )
