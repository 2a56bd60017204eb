"""Text on a page. Streamlit reads Markdown nearly everywhere, so whatever may hold a name from a file goes here."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import streamlit as st

from cutline.analysis.text_table import TextTable
from cutline.data.table import base_name
from cutline.errors import InputError
from cutline.views.charts.common import CONFIG, Figure, Named
from cutline.views.markup import piece
from cutline.wording import UNDEFINED, shortened


def say(text: str, kind: Literal["body", "answer", "title", "quiet", "aside", "problem", "done"] = "body") -> None:
    st.html(piece("text", text, kind))


def words(text: str, kind: Literal["body", "quiet"] = "body") -> None:
    """Words that stand in a line with controls."""
    st.html(piece("text", text, kind), width="content")


def literal(text: str) -> str:
    """For a button, whose label can only be Markdown: every sign is escaped, so that the text stays text."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda sign: "\\" + sign[0], shortened(" ".join(text.split()), 90))


def problem(error: InputError) -> None:
    say(f"{base_name(error.file)}: {error.cause}" if error.file else error.cause, "problem")


def bullets(sentences: Iterable[str]) -> None:
    st.html(piece("bullets", sentences))


def table(content: TextTable) -> None:
    st.html(piece("table", content))


def legend(models: Iterable[Named]) -> None:
    st.html(piece("legend", list(models)))


def chart(figure: Figure, **options: Any) -> Any:
    return st.plotly_chart(figure, config=CONFIG, height=figure["layout"]["height"], **options)


def sortable(frame: Any, figures: Iterable[str], others: dict[str, Any] | None = None, **options: Any) -> Any:
    """A table that sorts by any heading. `figures` are the columns that hold metrics."""
    columns = dict.fromkeys(figures, st.column_config.NumberColumn(format="%.3f")) | (others or {})
    return st.dataframe(frame, hide_index=True, column_config=columns, placeholder=UNDEFINED, **options)


def link(page: str, label: str) -> None:
    st.page_link(page, label=label, icon=":material/arrow_forward:")
