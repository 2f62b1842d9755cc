"""The shape that every lesson has: a guess, a picture to play with, the point, and the way to the tool."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
import streamlit as st

from quantlab.ui import controls, settings, show, tab
from quantlab.ui.frame import PAGES, link

SKIP = "skip"


@dataclass(frozen=True, kw_only=True)
class LessonPicture:
    """What a lesson shows at the current settings."""

    sentence: str
    remark: str = ""
    figure: go.Figure
    title: str
    caption: str = ""
    settings: dict[str, object]
    """The same case, in the tool page's settings."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """The question is about the default settings. Nothing shown before the guess gives its answer away."""

    name: str
    question: str
    guesses: Mapping[str, str]
    right: str
    explore: Callable[[], LessonPicture]
    """Draws the controls."""
    hint: str
    point: str
    formulas: Sequence[str]
    explanation: str
    tool: str
    invitation: str
    """What the link opens on the tool's page."""


def teach(lesson: Lesson, guess_key: str) -> bool:
    """Draw the lesson, or only its question until the user has guessed. Says which."""
    st.container(key="question").markdown(lesson.question)
    # A link carries only the guess on show, so the tab keeps the others for when Back leads here.
    made = tab.workspace().settings.setdefault("guesses", {})
    if text := settings.get(guess_key) or made.get(guess_key):
        made[guess_key] = text
        settings.put(guess_key, text)
    with st.container(horizontal=True, vertical_alignment="center", key="guess"):
        guesses = {**lesson.guesses, SKIP: "Just show me"}
        guess = controls.choice(
            "Your guess", guess_key, guesses, None, style="buttons", label_visibility="collapsed"
        )
        st.markdown(_verdict(lesson, guess), width="content")
    if guess is None:
        return False

    left, right = st.container(border=True).columns([1, 2], gap="medium")
    with left:
        view = lesson.explore()
        show.answer(view.sentence)
        if view.remark:
            show.remark(view.remark)
        st.markdown(f"**Try it:** {lesson.hint}")
    with right:
        show.figure(view.figure, view.title, caption=view.caption)
    st.container(key="point").markdown(lesson.point)
    with st.expander("The formula"):
        for formula in lesson.formulas:
            st.latex(formula)
        st.markdown(lesson.explanation)
    with st.container(key="tool"):
        link(lesson.tool, f"{lesson.invitation} on the {PAGES[lesson.tool]} page →", view.settings)
    return True


def seed_of(label: str, key: str) -> int:
    """A simulation's seed, with a button that moves on to the next."""
    seed = controls.setting(key, 0, lambda text: abs(int(text)), label="Seed", allowed="a whole number")
    controls.preset(label, {key: seed + 1}, icon=":material/replay:")
    return seed


def _verdict(lesson: Lesson, guess: str | None) -> str:
    if guess is None:
        return "Guess first; then the picture opens."
    opening = {lesson.right: ":material/check_circle: Right", SKIP: "The answer"}.get(guess, "No, the answer")
    answer = lesson.guesses[lesson.right]
    return f"{opening}: **{answer[0].lower()}{answer[1:]}**."
