"""Companies that count as positive if any paragraph is: simulated, or the user's own."""

import streamlit as st

from quantlab.ui import controls, show, tab
from quantlab.ui.frame import page
from quantlab.ui.rollup.own_data import own_data
from quantlab.ui.rollup.simulation import simulation

MODES = {"simulate": "Simulate", "data": "Count real entities"}

with page("rollup"):
    own = tab.workspace().own
    usual = "data" if own and (own.files or own.is_empty) else "simulate"
    mode = controls.choice("Mode", "mode", MODES, usual, style="buttons", label_visibility="collapsed")
    if mode == "simulate":
        simulation()
    else:
        own_data()
    with st.expander("The formula"):
        st.latex(
            r"\text{share} = 1 - \operatorname{mean}\left[(1 - \text{PPV})^K \, \text{NPV}^{N - K}\right]"
        )
        st.markdown(
            "That is the independent formula, for entities with N rows of which K are flagged. The clustered one "
            "averages it over each entity's own rate of positives. With whole entities labelled, each entity is one "
            "row, scored by its highest score, and neither is needed."
        )
    show.report("Rollup")
