"""Charts on a page. Each stands in a card that can save it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from cutline.views.charts.cards import card
from cutline.views.charts.common import Figure
from cutline.views.markup import CHART_SCRIPTS, assets
from pages.server.routes import PLOTLY_ADDRESS
from pages.state.visitors import workspace
from pages.widgets.controls import as_callback


def show_card(html: str, name: str, on_cell: Callable[[str], object] = lambda _: None) -> None:
    """`name` tells it from the page's other cards."""
    key, script = f"card {name}", assets(*CHART_SCRIPTS, Path(__file__).with_name("chart.js"))
    component = st.components.v2.component("chart", js=script, isolate_styles=False)
    clicked = as_callback(key, lambda: on_cell(str(st.session_state[key].get("cell"))))
    component(key=key, data={"html": html, "plotly": PLOTLY_ADDRESS}, on_cell_change=clicked)


def chart(figure: Figure, name: str | None = None) -> None:
    show_card(card(figure, workspace().dataset.words), name or figure["title"])


def charts(figures: Sequence[Figure], across: int = 2) -> None:
    for start in range(0, len(figures), across):
        for area, index in zip(st.columns(across), range(start, len(figures)), strict=False):
            with area:
                chart(figures[index], f"{index} of {len(figures)}")
