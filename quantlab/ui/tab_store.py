"""Where a tab's workspace and files wait for a reload, for a limited time and within a limited memory.

Streamlit keeps the session of a closed tab, with all that its state and its widgets' callbacks refer to. So a file's
bytes, and whatever is read from them, are held only here: in `while_open`, and in one cache of a fixed size.
"""

import gc
import hashlib
import os
import secrets
import threading
from typing import Any

import streamlit as st
from cachetools import TTLCache

from quantlab.ui.workspace import Workspace

MINUTES = float(os.environ.get("QUANTLAB_KEEP_MINUTES", 120))
MEGABYTES = float(os.environ.get("QUANTLAB_KEEP_MB", 500))
LIMITS = (
    f"Files stay with the browser tab that they were given in, for {MINUTES:g} minutes after its last use, while all "
    f"visitors' files fit in {MEGABYTES:g} MB. A link never carries them."
)

_WORKSPACES: TTLCache[str, Workspace] = TTLCache(2000, 60 * MINUTES)
_FILES: TTLCache[str, bytes] = TTLCache(MEGABYTES * 1e6, 60 * MINUTES, getsizeof=len)
_LOCK = threading.Lock()


def _release(held: dict[str, Any]) -> None:
    had_files = bool(held.get("files"))
    held.clear()
    if had_files:  # What was read from them may lie in cycles, which Python collects late.
        gc.collect()


@st.cache_resource(scope="session", max_entries=1, on_release=_release, show_spinner=False)
def _of_the_session(key: str) -> dict[str, Any]:
    return {}


def while_open(name: str, empty: Any) -> Any:
    """A container, at first `empty`, that lasts until the tab closes or loses its connection."""
    key = st.session_state.setdefault("_session", secrets.token_hex(8))
    return _of_the_session(key).setdefault(name, empty)


def put(content: bytes) -> str:
    """Hold a file, and return its key."""
    digest = hashlib.sha256(content).hexdigest()
    with _LOCK:
        while_open("files", {}).setdefault(digest, _FILES.get(digest, content))
    return digest


def content(digest: str) -> bytes | None:
    """A file's bytes, or None if they are no longer kept."""
    held: dict[str, bytes] = while_open("files", {})
    with _LOCK:
        return held.get(digest, _FILES.get(digest))


def find(token: str) -> Workspace | None:
    """The workspace of the tab with this secret token."""
    with _LOCK:
        return _WORKSPACES.get(token)


def keep(token: str, space: Workspace) -> None:
    """Count a use of the tab. While it is open it holds on to its files, except those that are set aside."""
    needed, room, fitting = space.digests(set_aside=False), _FILES.maxsize, []
    found = {digest: content(digest) for digest in needed + space.digests(set_aside=True)[::-1]}
    for digest, data in found.items():
        if data is not None and len(data) <= room:
            room -= len(data)
            fitting.append((digest, data))
    with _LOCK:
        _WORKSPACES[token] = space
        _FILES.update(reversed(fitting))
    held = while_open("files", {})
    held.clear()
    held.update({digest: found[digest] for digest in needed if found[digest] is not None})
