"""The views of Compare methods: one experiment at a time."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.counts import Tally
from quantlab.methods.registry import METHODS
from quantlab.plots import method_figures as plots
from quantlab.simulation.experiments import resampling
from quantlab.simulation.experiments.compare import compare_methods
from quantlab.simulation.experiments.scoring import standings, title
from quantlab.ui import show
from quantlab.ui.cache import remembered
from quantlab.ui.design_questions import Inputs


@dataclass(frozen=True)
class ExperimentView:
    """An experiment, and how to show it."""

    name: str
    experiment: str
    heading: str
    measures: tuple[str, ...]
    caption: str
    needs: tuple[str, ...] = ()
    """Methods that the figure is about, shown whether chosen or not."""


_COVERAGE = (
    "Coverage is how often an interval held its group's true share. The dotted line is the promise, and the "
    "grey band is how far chance alone would move an exact method."
)
_MOVED = "The labelled rows are no sample of these, so every method is told that they come from other data."
VIEWS = {
    "threshold": ExperimentView(
        "Threshold (Figure 3)",
        "threshold",
        "Coverage, width and error by threshold",
        ("coverage", "width", "mse"),
        f"{_COVERAGE} A method that works from the scores themselves is flat.",
    ),
    "bootstrap": ExperimentView(
        "Bootstrap or not (Figure 2)",
        "threshold",
        "Error with and without the bootstrap",
        ("mse", "bias"),
        "The naive bootstrap's mean lies on top of the raw share: resampling alone corrects nothing.",
        needs=("count", "error-adjusted"),
    ),
    "size": ExperimentView(
        "Group size (Figures 4, 5)",
        "size",
        "Coverage and error by group size",
        ("coverage", "mse"),
        "Each group is resampled to each size. A smaller group then repeats its rows, which the methods take for "
        f"new evidence, so coverage can fall as the size grows. {_COVERAGE}",
    ),
    "share": ExperimentView(
        "Class share (Figures 6, 7)",
        "share",
        "Coverage and error by class share",
        ("coverage", "mse"),
        f"Each group is resampled to each share of positives. {_MOVED} {_COVERAGE}",
    ),
    "correlation": ExperimentView(
        "Reference series (Figure 8)",
        "correlation",
        "Correlation with the reference by threshold",
        ("correlation",),
        "On average Algorithm 1 only rescales the raw share, which cannot raise a correlation. The noise of its "
        "random draws moves its line off the raw share's, up or down, and most at extreme thresholds. More "
        "replicates bring the two together.",
        needs=("error-adjusted",),
    ),
    "groups": ExperimentView(
        "Estimate against truth",
        "groups",
        "Estimated against true share",
        (),
        "Each mark is a group, with its interval. A cloud flatter than the diagonal is pulled toward the "
        "labelled rows' share.",
    ),
    "prevalence": ExperimentView(
        "Prevalence shift",
        "prevalence",
        "Coverage and bias as the prevalence moves",
        ("coverage", "bias"),
        f"At each prevalence, {resampling.SAMPLES} samples of {resampling.SAMPLE_ROWS} rows are drawn from the whole "
        f"target. {_MOVED} {_COVERAGE}",
    ),
}


def compared(inputs: Inputs, *, methods: list[str], **options: Any) -> pd.DataFrame:
    """`compare_methods` with a progress bar, or its table from earlier in the session.

    An experiment runs once for all of its views. Each method starts from the same seed, so extra ones change
    nothing.
    """
    needed = {
        name for view in VIEWS.values() if view.experiment == options["experiment"] for name in view.needs
    }
    table = _experiment(inputs, methods=[name for name in METHODS if name in {*methods, *needed}], **options)
    return table[~table["method"].isin(needed - set(methods))].reset_index(drop=True)


def _experiment(inputs: Inputs, **options: Any) -> pd.DataFrame:
    target = inputs.target
    assert isinstance(target, Tally)
    options = inputs.options | options
    reference = options["reference"]
    settings = options | {"reference": reference if reference is None else reference.to_csv()}
    place = st.empty()

    def work() -> pd.DataFrame:
        def progress(done: float) -> None:
            place.progress(done, f"Running the experiment: {done:.0%}")

        try:
            return compare_methods(inputs.validation, target, progress=progress, **options)
        finally:
            place.empty()

    return remembered((inputs.key, repr(settings)), work)


def figures(table: pd.DataFrame, view: ExperimentView) -> None:
    """The view's figure, or one for each method."""
    if view.experiment != "groups":
        show.figure(plots.curves(table, view.measures), view.heading, caption=view.caption)
        return
    show.method(view.caption)
    columns = st.columns(2)
    for i, method in enumerate(table.loc[table["value"].notna(), "method"].unique()):
        with columns[i % 2]:
            show.figure(plots.diagonal(table, method), title(method))


def gaps(table: pd.DataFrame) -> None:
    """Why a method lacks some of its results, and every group that found no partner."""
    lacking = table["value"].isna() if "value" in table else table["missing"] > 0
    if "correlation" in table:
        lacking |= table["correlation"].isna()
    for method, rows in table.groupby("method", sort=False):
        if len(notes := rows.loc[lacking[rows.index], "note"]):
            extent = "" if len(notes) == len(rows) else f" in {len(notes):,} of {len(rows):,} cases"
            show.method(f"{title(method)} lacks results{extent}. {notes.iloc[0]}")
    left = [(period, why) for why, periods in table.attrs.get("unmatched", {}).items() for period in periods]
    if left:
        with st.expander(f"{words.rows(len(left), 'group')} left out"):
            show.table(pd.DataFrame(left, columns=["group", "reason"]), "Groups left out")


def tables(table: pd.DataFrame) -> None:
    """The ranking behind the answer, and the results."""
    shares = ("coverage", "width", "rmse", "bias", "truth", "value", "low", "high", "share", "prevalence")
    with show.folded("The numbers"):
        if table.attrs["experiment"] != "correlation":
            show.table(standings(table), "Ranking", shares=shares)
        show.table(table, "All rows", shares=shares)
    show.download(table, "Results")
