"""Text on a page. Streamlit reads Markdown nearly everywhere, so whatever may hold a name from a file goes here."""

import re
from collections.abc import Iterable
from typing import Literal

import pyarrow as pa
import streamlit as st

from cutline.analysis.rows import rows_as_text
from cutline.analysis.text_table import TextTable
from cutline.data.table import base_name
from cutline.errors import InputError
from cutline.views.markup import piece
from cutline.views.words import Words
from cutline.wording import shortened
from pages.state.visitors import workspace


def say(text: str, kind: Literal["body", "answer", "title", "quiet", "aside", "problem", "done"] = "body") -> None:
    st.html(piece("text", text, kind))


def words(text: str, kind: Literal["body", "quiet"] = "body") -> None:
    """Words that stand in a line with controls."""
    st.html(piece("text", workspace().dataset.words.applied(text), kind), width="content")


def literal(text: str) -> str:
    """For a button, whose label can only be Markdown: every sign is escaped, so that the text stays text."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda sign: "\\" + sign[0], shortened(" ".join(text.split()), 90))


def problem(error: InputError) -> None:
    say(f"{base_name(error.file)}: {error.cause}" if error.file else error.cause, "problem")


def bullets(sentences: Iterable[str]) -> None:
    st.html(piece("bullets", sentences))


def table(content: TextTable, *, sortable: bool = False) -> None:
    st.html(piece("table", content, workspace().dataset.words, sortable))


def raw_rows(rows: pa.Table) -> None:
    st.html(piece("table", rows_as_text(rows), Words(), is_raw=True))


def link(page: str, label: str) -> None:
    st.page_link(page, label=label, icon=":material/arrow_forward:")
