"""What a visitor sees while a file is read."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import streamlit as st

from pages.state.visitors import workspace


@contextmanager
def cancellable(text: str) -> Iterator[None]:
    """A click starts another run beside the one that is reading, and that one tells it to stop.

    Streamlit ends the overtaken run as this block closes, so whatever was read must be stored inside it.
    """
    place = st.empty()
    try:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.button("Cancel", key=f"cancel {text}", on_click=lambda: workspace().cancelled.set())
            with st.spinner(text, show_time=True), workspace().reading:
                yield
    finally:
        place.empty()


@contextmanager
def changing(option: str | None) -> Iterator[None]:
    """Of a file's options, only the sheet has it parsed again."""
    with cancellable("Reading the sheet…") if option == "sheet" else nullcontext():
        yield
