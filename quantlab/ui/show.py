"""What a page shows. Everything shown through here also goes into the page's report."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from quantlab import words
from quantlab.plots import report as reports
from quantlab.results.methods_paragraph import methods_paragraph
from quantlab.spreadsheets import to_csv, to_file
from quantlab.ui import page_words, scripts

_WORD_JOINER = "\u2060"
_AS_SHOWN = {"As shown: CSV": ".csv", "Markdown": ".md", "LaTeX": ".tex"}


class Waiting(Exception):
    """Ends a page that needs something from the user; the message says what. Use it in place of `st.stop`."""


def text(raw: object) -> str:
    """Plain text, made safe for anything that Streamlit renders as Markdown."""
    # Links, emoji and icons survive backslashes, so an invisible joiner breaks them up.
    apart = re.sub(
        r"(?<=[:@])(?=[^\s\d])|(?<=www)(?=\.)", _WORD_JOINER, " ".join(str(raw).split()), flags=re.I
    )
    return re.sub(r"([!-$&(-+:<-@\[-`{-~]|^[-]|(?<=\d)\.(?= ))", r"\\\1", apart)


def unmarked(markdown: str) -> str:
    """The plain text of a sentence."""
    return re.sub(rf"\\(.)|\*\*|`|{_WORD_JOINER}", lambda match: match[1] or "", markdown)


def record(kind: reports.Kind, content: Any) -> None:
    """Add something to this run's report."""
    st.session_state.setdefault("_report", []).append((kind, content))


def begin() -> None:
    """Start a run with an empty report."""
    st.session_state["_report"], st.session_state["_answers"] = [], 0


def answer(markdown: str) -> None:
    """The page's answer, as one sentence in large type. Pass users' names through `text` first."""
    # A key that stays the same from run to run lets the browser change the words in place.
    st.session_state["_answers"] = place = st.session_state.get("_answers", 0) + 1
    st.container(key=f"answer_{place}").markdown(markdown)
    record("answer", unmarked(markdown))


def remark(markdown: str) -> None:
    """A sentence that goes with the answer."""
    st.markdown(markdown)
    record("answer", unmarked(markdown))


def warnings(messages: Iterable[str], notes: Iterable[str] = ()) -> None:
    """The library's warnings and its lesser notes, which are plain text. Each shows once on a page."""
    shown = {
        content for kind, content in st.session_state.get("_report", ()) if kind in ("warning", "detail")
    }
    for message in (each for each in map(page_words.sentence, messages) if each not in shown):
        st.warning(text(message), icon=":material/warning:")
        record("warning", message)
    for note in (each for each in map(page_words.sentence, notes) if each not in shown):
        st.caption(text(note))
        record("detail", note)


def error(message: object) -> None:
    """What is wrong with the input, in plain text."""
    st.error(text(page_words.sentence(message)), icon=":material/error:")


def method(message: str) -> None:
    """The method or an assumption, in plain text."""
    message = page_words.sentence(message)
    st.caption(text(message))
    record("method", message)


def basis(key: str, assumption: str, title: str = "Method") -> None:
    """A result's method and what it assumes."""
    method(f"{title}: {page_words.method(key)}. Assumed: {assumption}")
    record("method", methods_paragraph(key, assumption))


def for_a_report(sentence: str) -> None:
    """The result in plain text, to be copied."""
    st.markdown("#### For your report", anchors=False)
    st.code(sentence := page_words.sentence(sentence), language=None, wrap_lines=True)
    record("answer", sentence)


def figure(drawn: go.Figure, title: str, *, caption: str = "") -> None:
    """A figure under its title, which is plain text. It changes in place, and has buttons to save and enlarge it."""
    st.markdown(f"#### {text(title)}", anchors=False)
    data = {
        "figure": drawn.to_json(),
        "title": title,
        "file": file_name(title),
        "library": scripts.served("plotly", "package_data") + "plotly.min.js",
    }
    place = sum(kind == "figure" for kind, _ in st.session_state.get("_report", ()))
    scripts.mount("figure", f"figure_{place}", data)
    if caption:
        st.caption(text(caption))
    record("figure", (f"{title}. {caption}" if caption else title, drawn))


def table(
    frame: pd.DataFrame,
    title: str,
    *,
    shares: Sequence[str] = (),
    in_words: pd.DataFrame | None = None,
    **options: Any,
) -> None:
    """A table with its downloads. The columns in `shares` show as percentages, or else `in_words` is what shows."""
    record("table", (title, frame))
    if st.session_state.get("_folded"):
        return
    shares = [name for name in (*shares, "standard_error") if name in frame] if shares else []
    headings = {name: page_words.heading(name) for name in frame} | options.pop("headings", {})
    formats: dict[str, Any] = {
        name: st.column_config.NumberColumn(headings[name], format="%g%%") for name in shares
    }
    cells = {name: frame[name].map(_as_in_words) for name in shares}
    messages = [name for name in ("error", "warnings", "note") if name in frame]
    cells |= {name: frame[name].map(page_words.sentence, na_action="ignore") for name in messages}
    if "method" in frame:
        cells["method"] = frame["method"].map(page_words.method)
    shown = (frame if in_words is None else in_words).assign(**cells)
    shown = shown.drop(columns=[name for name in messages if (frame[name] == "").all()])
    st.dataframe(
        shown, hide_index=True, column_config=headings | formats | options.pop("column_config", {}), **options
    )

    def as_shown(ending: str) -> bytes:
        percents = {name: frame[name].map(words.percent, na_action="ignore") for name in shares}
        return to_file(shown.assign(**percents).rename(columns=headings), PurePath(f"table{ending}"))

    with st.container(horizontal=True, vertical_alignment="center"):
        download(frame, title)
        for name, ending in _AS_SHOWN.items():
            file, content = f"{file_name(title)}-as-shown{ending}", partial(as_shown, ending)
            st.download_button(
                name, content, file, on_click="ignore", type="tertiary", key=f"shown_{title}{ending}"
            )


@contextmanager
def folded(label: str) -> Iterator[None]:
    """An expander for tables. They are slow to draw, so they wait until it is opened; the report has them anyway."""
    with st.expander(label, key=f"folded_{label}", on_change="rerun") as box:
        st.session_state["_folded"] = not box.open
        try:
            yield
        finally:
            st.session_state["_folded"] = False


def _as_in_words(share: float) -> float:
    """In percent, rounded as the sentences round it."""
    return share if pd.isna(share) else float(words.percent(share)[:-1].replace("−", "-").replace(",", ""))


def download(frame: pd.DataFrame, title: str, **options: Any) -> None:
    """A button that saves `frame` as CSV."""
    st.download_button(
        f"{text(title)} (CSV)",
        lambda: to_csv(frame),
        file_name=f"{file_name(title)}.csv",
        mime="text/csv",
        on_click="ignore",
        icon=":material/download:",
        key=f"download_{title}",
        **options,
    )


def offer_file(label: str, content: bytes, name: str) -> None:
    """A quiet button that saves an example."""
    st.download_button(label, content, name, on_click="ignore", type="tertiary", icon=":material/download:")


def python(code: str) -> None:
    """Folded away, the Python that gives the same result. Put users' text in with `!r`."""
    with st.expander("The same in Python"):
        st.code(code, language="python", wrap_lines=True)
    record("code", code)


def report(title: str) -> None:
    """A button that saves all that the page has shown so far as one HTML file."""
    items = list(st.session_state.get("_report", ()))
    st.download_button(
        "Report (HTML)",
        lambda: reports.report(f"quantlab: {title}", items),
        file_name=f"quantlab-{file_name(title)}.html",
        mime="text/html",
        on_click="ignore",
        icon=":material/description:",
    )


def file_name(title: str) -> str:
    """A title as the stem of a file's name."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:60] or "quantlab"
