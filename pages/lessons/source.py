"""The data behind a lesson: its sample, or the visitor's own."""

import streamlit as st

from pages.state.dataset import Dataset
from pages.state.workspace import Workspace
from pages.widgets.controls import kept


def lesson_data(space: Workspace, sample: str) -> Dataset:
    """Own data is offered where it has scores and both classes."""
    uploaded = space.uploaded
    if uploaded.project.task in ("binary", "multiclass", "multilabel"):
        model = uploaded.focus(uploaded.subject().models)
        fits = not model.hard and model.sweep.real_cases and model.sweep.negatives.total
        if fits and kept(st.toggle, "Use my own data", space.tab, "own data", False):
            return uploaded
    return space.sample_data(sample, for_lesson=True)
