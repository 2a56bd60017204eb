"""Text on a page. Streamlit reads Markdown nearly everywhere, so whatever may hold a name from a file goes here."""

from collections.abc import Iterable
from typing import Any, Literal

import streamlit as st

from cutline.analysis.results import TextTable
from cutline.errors import InputError
from cutline.formats.sources import base_name
from cutline.views.charts.common import CONFIG, Figure, Named
from cutline.views.markup import piece
from cutline.wording import UNDEFINED


def say(text: str, kind: Literal["body", "answer", "title", "quiet", "aside", "problem", "done"] = "body") -> None:
    st.html(piece("text", text, kind))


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
