"""Drop zones and the box to paste in. A zone hands its files over and is empty again, so each is listed once."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from quantlab.ui import fields, tab, tab_store
from quantlab.ui.workspace import PASTED, Purpose, Side


def uploader(label: str, name: str, keep: Callable[[str, str], None], **options: Any) -> None:
    """A drop zone that hands each file's name, and its key in `tab_store`, to `keep`."""
    taken: dict[str, int] = st.session_state.setdefault("_taken", {})
    key = f"upload_{name}_{taken.setdefault(name, 0)}"

    def take() -> None:
        uploaded, context = st.session_state[key], get_script_run_ctx()
        for each in uploaded if isinstance(uploaded, list) else filter(None, [uploaded]):
            keep(each.name, tab_store.put(each.getvalue()))
            taken[name] += 1  # A new key is the only way to empty an uploader.
            if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
                # Streamlit would hold its copy until the session ends.
                context.uploaded_file_mgr.remove_file(context.session_id, each.file_id)

    st.file_uploader(label, key=key, on_change=take, **options)


def zone(label: str, purpose: Purpose, *, name: str = "", hint: str = "") -> None:
    """A zone for the user's data. `name` tells it from another for the same purpose on one page."""

    def keep(file_name: str, digest: str) -> None:
        space = tab.workspace()
        space.mine().add(file_name, digest, purpose)
        space.way = None

    uploader(label, purpose + name, keep, accept_multiple_files=True, help=f"{hint} {tab_store.LIMITS}")


def take_text(name: str, text: str, side: Side, **more: Any) -> None:
    """Take what was pasted or typed as a file. It is an edit of the earlier text, which is set aside."""
    space = tab.workspace()
    own, space.way = space.mine(), None
    own.add(name, tab_store.put(text.encode()), side, **more)
    if own.new and not any(each.is_on_disk for each in own.in_use(side) + own.new):
        own.use(own.new[-1:], instead=True)


def paste_box() -> None:
    """A place to paste a matrix or rows. The text stays, to be mended if it cannot be read."""
    own = tab.workspace().own

    def take(text: str) -> None:
        tab.workspace().mine().pasted = text
        if text.strip():
            take_text(PASTED, text, "validation")

    hint = "[[70 15]\n [30 135]]\n\nor: sensitivity 103/122, specificity 399/401"
    options: dict[str, Any] = {"lines": True, "height": 130, "max_chars": 10**6, "placeholder": hint}
    fields.text("Paste a matrix or rows", "paste", own.pasted if own else "", take, **options)
    st.button("Read it", type="primary")  # Leaving the box is what sends its text.
