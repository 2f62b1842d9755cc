"""The browser tab: its workspace, which outlives a reload, and its address bar.

Streamlit starts a new session on each reload, and adds a history entry for each write to `st.query_params`. So
`static/tab.js` names the tab by a token in its `sessionStorage`, and writes the URL with `history.replaceState`.
"""

import copy
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from quantlab.ui import tab_store
from quantlab.ui.workspace import Workspace

_SCRIPT = (files(__package__) / "static" / "tab.js").read_text("utf-8")


@dataclass
class Tab:
    space: Workspace
    token: str = ""
    """Empty where there is no browser, as in a test."""
    address: dict[str, str] | None = None
    """The query in the address bar when the session began, until the first page has read it."""
    lost_files: bool = False
    """Whether the tab had files that are no longer kept."""


def current() -> Tab:
    tab: Tab = st.session_state["_tab"]
    return tab


def workspace() -> Workspace:
    """What this tab has loaded and answered."""
    return current().space


def connect() -> bool:
    """Find the tab's workspace. False on a session's first run, which only asks the browser which tab it is."""
    if "_tab" not in st.session_state and st.context.url is None:
        st.session_state["_tab"] = Tab(Workspace())
    if "_tab" not in st.session_state:
        _script({"greeting": secrets.token_hex(4)})
    return "_tab" in st.session_state


def _greeted() -> None:
    hello = st.session_state["tab"].get("hello")
    if not hello or "_tab" in st.session_state:
        return
    token = str(hello["token"])[:64]
    space = tab_store.find(token)
    if space is None and (parent := tab_store.find(str(hello["parent"]))):
        space = copy.deepcopy(parent)
    query = dict(parse_qsl(str(hello["query"]), keep_blank_values=True))
    st.session_state["_tab"] = Tab(
        space or Workspace(), token, query, space is None and bool(hello["hadFiles"])
    )


def leave(page: str, pages: Iterable[str], query: Mapping[str, str], visit: int) -> None:
    """End a run: keep the workspace for a reload, and put `query` in the address bar."""
    tab = current()
    tab_store.keep(tab.token, tab.space)
    if tab.token:
        address = {"page": page, "pages": list(pages), "query": urlencode(query, safe=","), "visit": visit}
        _script(address | {"hasFiles": any(own.has_uploads for own in tab.space.all_own)})


def _script(data: dict[str, Any]) -> None:
    st.components.v2.component("quantlab_tab", js=_SCRIPT)(key="tab", data=data, on_hello_change=_greeted)
