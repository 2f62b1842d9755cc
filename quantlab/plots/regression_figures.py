"""Coefficients, and what each judge is worth."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from quantlab import words
from quantlab.analyses.regression.coefficient_sentences import term_in_words
from quantlab.analyses.regression.regress import INTERCEPT
from quantlab.plots import dot_plots, style


def coefficients(table: pd.DataFrame) -> go.Figure:
    """The table of `regress`, raw beside corrected. The intercept is drawn only if it is alone."""
    terms = table[table["term"] != INTERCEPT] if len(table) > 1 else table
    terms, y = terms.assign(group=terms["term"].map(term_in_words)), np.arange(len(terms))
    known = terms["value"].notna().to_numpy()
    traces = [
        dot_plots.bars(terms["low"][known], terms["high"][known], y[known], style.CORRECTED)
        | {"name": "Interval"},
        dot_plots.points(terms, "raw", y, "Classifier alone", style.RAW, words.coefficient),
        dot_plots.points(terms, "value", y, "Corrected", style.CORRECTED, words.coefficient, ("low", "high")),
    ]
    scale = {"logit": "Coefficient, in log odds", "poisson": "Coefficient, on the log scale"}
    return style.figure(
        traces,
        height=150 + 34 * max(len(terms), 2),
        xaxis={"title": {"text": scale.get(table.attrs["family"], "Coefficient")}, "rangemode": "tozero"},
        yaxis=dot_plots.names_axis(terms["group"]),
        shapes=[style.upright(0, style.GUIDE.line(1.5))],
    )


def judges(table: pd.DataFrame) -> go.Figure:
    """The table of `compare_judges`: each judge's own figure, beside the corrected one that it gives."""
    table, bounds = table.assign(group=table["judge"]), table.attrs.get("bounds")
    xaxis = (
        {"title": {"text": "Mean rating"}} if bounds else style.share_axis("Share of rows that are positive")
    )
    return style.figure(
        dot_plots.raw_and_corrected(table, "Judge alone"),
        height=150 + 30 * max(len(table), 3),
        xaxis=xaxis | {"showgrid": True},
        yaxis=dot_plots.names_axis(table["group"]),
    )
