"""The corrected share over the error rates that the target may really have."""

import numpy as np
import plotly.graph_objects as go

from quantlab import theory
from quantlab.analyses.what_if import Carried
from quantlab.plots import style
from quantlab.plots.surface_figures import NAMES


def window(rates: Carried) -> dict[str, tuple[float, float]]:
    """The span of each rate: all that the count allows of β, and several margins around α."""
    top = min(1.15 * max(rates.flagged, float(rates.fpr.high)), 1)
    bottom = max(min(float(rates.tpr.value - 3 * rates.tpr.below), 0.75 * float(rates.tpr.value)), 0)
    return {"fpr": (0, top), "tpr": (bottom, 1)}


def shares_by_rates(rates: Carried, share: float) -> go.Figure:
    """With the measured rates, and the line on which the true share is `share`."""
    fpr, tpr = (np.linspace(*span, 80) for span in window(rates).values())
    possible = (fpr <= rates.flagged) & (tpr[:, None] >= rates.flagged)
    found = np.where(possible, theory.corrected_share(tpr[:, None], fpr, rates.flagged), np.nan)
    colours = [[0, style.CORRECTED.fill(0.05)], [1, style.CORRECTED.fill(0.8)]]
    bar = {"title": {"text": "True share"}, "tickformat": style.SHARE_FORMAT}
    limits = {
        f"error_{axis}": {"array": [rate.above], "arrayminus": [rate.below], "symmetric": False}
        for axis, rate in (("x", rates.fpr), ("y", rates.tpr))
    }
    turning = theory.fpr_for_share(tpr, rates.flagged, share)
    traces = [
        {"type": "contour", "x": fpr, "y": tpr, "z": found, "colorscale": colours, "colorbar": bar},
        style.line(turning, tpr, style.RAW.line(), name="Where the conclusion turns"),
        style.marks(
            [rates.fpr.value], [rates.tpr.value], style.CORRECTED.marker(), name="Measured", **limits
        ),
    ]
    across, up = (style.share_axis(NAMES[name], range=span) for name, span in window(rates).items())
    return style.figure(traces, xaxis=across, yaxis=up)
