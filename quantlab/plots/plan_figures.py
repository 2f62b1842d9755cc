"""The margin that each budget buys."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from quantlab.planning.plan_result import TITLES, Plan
from quantlab.plots import style

_LOOKS = {
    "by-prediction": style.OTHERS[2],
    "by-stratum": style.OTHERS[2],
    "by-probability": style.OTHERS[2],
    "random": style.OTHERS[1],
    "separate": style.OTHERS[0],
    "labels-alone": style.OTHERS[5],
}


def budget_figure(plan: Plan) -> go.Figure:
    """The margin against the budget under each design, with the plan and the floor."""
    scale, unit = (1, "") if plan.outcome == "rating" else (100, " points")

    def trace(name: str, labels: Any, margins: Any, **look: Any) -> dict[str, Any]:
        hover = f"%{{x:,}} labels: ±%{{y:.2r}}{unit}"
        return {
            "name": name,
            "x": list(labels),
            "y": scale * np.asarray(margins),
            "hovertemplate": hover,
            **look,
        }

    budgets = [plan.curve["labels"].min(), plan.curve["labels"].max()]
    traces = [
        trace(TITLES[design], rows["labels"], rows["margin"], mode="lines", line=_LOOKS[design].line())
        for design, rows in plan.curve.groupby("design", sort=False)
    ]
    traces += [
        trace(
            "Floor: the whole target labelled",
            budgets,
            [plan.floor] * 2,
            mode="lines",
            line=style.GUIDE.line(2),
        ),
        trace("The plan", [plan.labels], [plan.margin], mode="markers", marker=style.CORRECTED.marker(14)),
    ]
    ticks = [digit * 10.0**power for power in range(-5, 7) for digit in (1, 2, 5)]
    log = {"type": "log", "tickvals": ticks}
    return style.figure(
        traces,
        height=420,
        xaxis={
            "title": {"text": f"{'Further labelled' if plan.labels_so_far else 'Labelled'} {plan.unit}"},
            "tickformat": ",d",
            **log,
        },
        yaxis={"title": {"text": f"Margin (±{unit})"}, "tickformat": ".2~r", **log},
    )
