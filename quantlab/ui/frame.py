"""What surrounds every page: its title, the menu, and the handling of bad input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from quantlab.errors import AmbiguousInput, InputError
from quantlab.ui import settings, show, tab
from quantlab.ui.data_entry import questions

PAGES = {
    "start": "Start",
    "bias_variance": "Bias and variance",
    "operating_point": "Operating point",
    "estimate": "Estimate",
    "over_time": "Over time",
    "compare_systems": "Compare systems",
    "rollup": "Rollup",
    "compare_methods": "Compare methods",
    "plan_labels": "Plan labels",
    "learn": "Learn",
}

MENU = {
    "Explore": ("start", "bias_variance", "learn", "compare_methods"),
    "Operating point": ("operating_point",),
    "Estimate": ("estimate", "over_time"),
    "Compare systems": ("compare_systems",),
    "Rollup": ("rollup",),
    "Plan labels": ("plan_labels",),
}
"""Each entry leads to the first of its pages. The others are one click from there."""

# Streamlit would fetch a named icon from another host.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" stroke="#2B8BD0" stroke-width="4">'
    '<path d="M3 8v16M3 16h26M29 8v16"/><circle cx="16" cy="16" r="4" fill="#2B8BD0"/></svg>'
)
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 2.9rem min(4vw, 3rem) 4rem; max-width: 84rem; }
[data-testid="stSidebarHeader"] { height: 2.5rem; margin-bottom: 0; }
[data-testid="stCaptionContainer"] { opacity: .85; }
[class*="st-key-answer_"] p { font-size: 1.3rem; line-height: 1.45; }
.st-key-menu { border-bottom: 1px solid #8884; padding-bottom: .4rem; }
.st-key-menu a[disabled] { background: #2B8BD033; color: inherit; cursor: default; }
.st-key-menu a[disabled] * { color: inherit; }
.st-key-submenu { border-left: 1px solid #8886; padding-left: .6rem; }
.st-key-submenu p { font-size: .9rem; }
[data-testid="stHeader"] { height: 2.5rem; min-height: 0; }
[data-testid="stMarkdownContainer"], [data-testid="stText"] { overflow-wrap: anywhere; }
[data-testid="stSidebar"] [data-testid="stButtonGroup"] button { padding-inline: .5rem; }
.st-key-data { background: #8881; padding: .6rem .9rem; }
.st-key-strip_top > :first-child { flex: 1 1 20rem; }
.st-key-facts { gap: .1rem 1.4rem; }
.st-key-forms:has([data-testid="stElementContainer"]),
.st-key-questions:has([data-testid="stElementContainer"]) { border-top: 1px solid #8884; padding-top: .7rem; }
.st-key-forms > * { flex: 1 1 21rem; }
.st-key-forms > :has([data-testid="stForm"]) { flex-basis: 100%; }
.st-key-cards { gap: .4rem; }
[class*="st-key-card_"] { padding: .5rem .7rem; }
[class*="st-key-card_"] [data-testid="stText"] * { font-family: monospace; white-space: pre; overflow-x: auto; }
.ql-column { font-size: .85rem; padding: 0 .6rem; opacity: .7; }
.ql-column.ql-used { opacity: 1; }
.ql-column > * { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.st-key-data [data-testid="stLayoutWrapper"]:not(:has([data-testid="stElementContainer"])) { display: none; }
.st-key-strip [data-testid="stCaptionContainer"] { margin-bottom: 0; }
.st-key-strip [data-testid="stCaptionContainer"] p { margin-bottom: 0; }
[class*="st-key-go_primary"] a, [class*="st-key-go_primary"] a:hover { background: #0B6BB0; padding: .25rem .8rem; }
[class*="st-key-go_primary"] a * { color: #fff; }
[class*="st-key-go_"] a * { white-space: normal; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
</style>"""
_TO_THE_TOP = """<script>document.querySelector('[data-testid="stMain"]').scrollTo(0, 0)</script>"""


def link(name: str, label: str, values: dict[str, object] | None = None, **options: Any) -> None:
    """A link to a page. With `values`, the page opens with exactly those settings."""
    query = {key: settings.encode(value) for key, value in (values or {}).items()}
    st.page_link(path(name), label=label, query_params=query, **options)


def go(name: str, label: str, values: dict[str, object], *, type: str = "tertiary", **options: Any) -> None:
    """A link to a page that changes these settings there, and keeps the data and all the others.

    A value of None restores the default. With `type="primary"` it looks like the page's main button.
    """
    own = tab.workspace().own
    wanted = {**settings.of_page(name), **({"data": "file"} if own and own.has_uploads else {}), **values}
    options = {"icon": ":material/arrow_forward:"} | options
    with st.container(key=f"go_{type}_{name}_{'_'.join(values)}_{len(label)}", width="content"):
        link(name, label, {key: value for key, value in wanted.items() if value is not None}, **options)


def path(name: str) -> str:
    """A page's script."""
    return "app.py" if name == "start" else f"pages/{name}.py"


def _menu(name: str) -> None:
    def entry(label: str, pages: Sequence[str]) -> None:
        here = name == pages[0]
        link(pages[0], label, {} if here else dict(settings.of_page(pages[0])), disabled=here)

    with st.container(horizontal=True, gap="xsmall", key="menu"):
        with st.container(horizontal=True, gap="xsmall", width="content"):
            for label, pages in MENU.items():
                entry(label, pages)
        if len(beside := next(pages for pages in MENU.values() if name in pages)) > 1:
            with st.container(horizontal=True, gap="xsmall", width="content", key="submenu"):
                for other in beside:
                    entry("All rows" if other == "estimate" else PAGES[other], [other])


@contextmanager
def page(name: str, *, title: str | None = None) -> Iterator[None]:
    """Wraps a page's script. An `InputError` or `show.Waiting` ends the page with its message or question."""
    st.set_page_config(f"{PAGES[name]} · quantlab", _ICON, layout="wide", initial_sidebar_state=340)
    if not tab.connect():
        st.stop()
    settings.begin(name)
    show.begin()
    st.html(_STYLE)
    _menu(name)
    st.title(title or PAGES[name], anchor=False)
    try:
        yield
    except show.Waiting as reason:
        if str(reason):
            st.info(show.text(reason))
    except AmbiguousInput as asked:
        questions.about_the_study(settings.visit().data, asked)
    except InputError as error:
        show.error(error)
    finally:
        settings.visit().data = None
    # Streamlit keeps the last page's scroll position, which would hide this one's answer.
    if st.session_state.setdefault("_shown", name) != name:
        st.html(_TO_THE_TOP, unsafe_allow_javascript=True)
    st.session_state["_shown"] = name
    tab.leave(name, PAGES, settings.finish(), settings.visit().number)
