"""Eight short lessons."""

import streamlit as st

from quantlab.ui import controls
from quantlab.ui.frame import page
from quantlab.ui.lessons import LESSONS
from quantlab.ui.lessons.lesson import teach

STYLE = """<style>
.st-key-question p, .st-key-point p { font-size: 1.3rem; line-height: 1.45; }
.st-key-point { border-left: 4px solid #2B8BD0; padding-left: 1rem; }
.st-key-point p { font-weight: 600; }
.st-key-guess p, .st-key-tool p { font-size: 1.1rem; }
.st-key-tool a * { white-space: normal; }
</style>"""

with page("learn"):
    st.html(STYLE)
    names = list(LESSONS)
    titles = {name: f"{number} · {LESSONS[name].name}" for number, name in enumerate(names, 1)}
    name = controls.choice(
        "Lesson", "lesson", titles, names[0], style="buttons", label_visibility="collapsed", width="stretch"
    )
    if teach(LESSONS[name], f"guess-{name}") and name != names[-1]:
        following = names[names.index(name) + 1]
        controls.preset(f"Next lesson: {LESSONS[following].name}", {"lesson": following}, type="primary")
