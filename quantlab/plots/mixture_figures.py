"""The target's scores against the closest mixture of the labelled classes."""

from itertools import pairwise

import plotly.graph_objects as go

from quantlab.engine.carried.score_mixture import ScoreMixture
from quantlab.plots import style


def mixture_figure(mixture: ScoreMixture) -> go.Figure:
    """A stacked bar for what the labelled rows predict in each score band, and a marker for the target."""
    cuts = [f"{edge:.12g}" for edge in mixture.edges]
    bands = [f"up to {cuts[0]}", *(f"{low} to {high}" for low, high in pairwise(cuts)), f"above {cuts[-1]}"]
    p, closest = mixture.prevalence, mixture.closest
    bars = [
        {"type": "bar", "x": bands, "y": shares, "name": name, "marker": marker}
        for name, shares, marker in (
            ("Expected negatives", (1 - p) * mixture.negatives.value, {"color": style.NEGATIVE.fill(0.55)}),
            (
                "Expected positives",
                p * mixture.positives.value,
                {"color": style.POSITIVE.colour, "pattern": {"shape": "/", "solidity": 0.15}},
            ),
        )
    ]
    chance = {
        "type": "scatter",
        "mode": "markers",
        "x": bands,
        "y": closest.value,
        "marker": {"opacity": 0},
        "error_y": {
            "array": closest.above,
            "arrayminus": closest.value - closest.low.clip(0),
            "color": style.GUIDE.colour,
            "width": 14,
        },
        "name": "Expected in all",
        "showlegend": False,
    }
    target = {
        "type": "scatter",
        "mode": "markers",
        "x": bands,
        "y": mixture.target.value,
        "name": "Rows being counted",
        "marker": style.RAW.marker(13),
    }
    return style.figure(
        [*bars, chance, target],
        barmode="stack",
        hovermode="x unified",
        xaxis={"title": {"text": "Score"}, "type": "category"},
        yaxis=style.share_axis("Share of rows", rangemode="tozero"),
    )
