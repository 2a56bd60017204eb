"""The live panel as a Streamlit component. The browser moves the slider alone, and tells the server on release."""

import secrets
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel
from cutline.typed import typed_number
from cutline.views.markup import panel_script
from cutline.views.panel.payload import Look, Panel, shown_models
from pages.server.routes import PLOTLY_ADDRESS
from pages.state.cut import Cut
from pages.state.dataset import Dataset
from pages.widgets.controls import as_callback
from pages.widgets.text import literal, say

_KEY = "live panel"


@dataclass
class _Shown:
    """What the browser has. While that is still right, the same data is sent again, which costs nothing."""

    state: object
    data: dict[str, str]
    # Weak, so that this doesn't keep cleared data alive.
    panel: weakref.ref[Panel]


def live_panel(dataset: Dataset, everyone: Sequence[BinaryModel], cut: Cut, look: Look) -> str | None:
    """Returns the cell of the confusion matrix that was just clicked, if any."""
    models, shared = shown_models(everyone, dataset.focus(everyone)), cut.is_shared(everyone)
    panel = dataset.memo(f"{look.layout} panel", (models, shared), lambda: Panel(models, shared=shared))

    def state() -> object:
        edges = [*cut.thresholds(everyone).values(), *(cut.reviews(everyone) or {}).values()]
        return look, edges, dataset.focus(everyone).name

    def follow() -> None:
        view: dict[str, Any] = st.session_state[_KEY].get("view") or {}
        # Another tab may have drawn a newer panel, and a move on this one is then of other models.
        shown: _Shown = st.session_state["shown panel"]
        if view.get("revision") != shown.data["revision"] or shown.panel() is not panel:
            return
        focus = models[view["focus"]]
        dataset.settings["model"] = focus.name
        for model, threshold, review_from in zip(models, view["thresholds"], view["reviews"], strict=True):
            if model is focus or not shared:
                cut.move(everyone, model, float(threshold), float(review_from) if cut.has_bands else None)
        shown.state = state()
        if "typed" in view:
            shown.state = None
            try:
                cut.move(everyone, focus, focus.from_file_units(typed_number(str(view["typed"]))))
            except InputError as error:
                st.session_state["typed refused"] = error.detached()
        if "beta" in view:
            dataset.settings["beta"] = min(100.0, max(0.1, float(view["beta"])))

    shown: _Shown | None = st.session_state.get("shown panel")
    if shown is None or shown.panel() is not panel or shown.state != state():
        payload = panel.payload(cut.thresholds(everyone), dataset.focus(everyone), look, cut.reviews(everyone))
        data = {"payload": payload, "plotly": PLOTLY_ADDRESS, "revision": secrets.token_hex(8)}
        shown = st.session_state["shown panel"] = _Shown(state(), data, weakref.ref(panel))
    component = st.components.v2.component("live_panel", js=panel_script(), isolate_styles=False)
    result = component(
        key=_KEY, data=shown.data, on_view_change=as_callback(look.layout, follow), on_cell_change=lambda: None
    )
    if error := st.session_state.pop("typed refused", None):
        st.toast(literal(error.cause))
    if len(models) < len(everyone):
        say(f"This shows {len(models)} of the {len(everyone)} models. Compare lists them all.", "quiet")
    return str(result.cell) if result.get("cell") else None
