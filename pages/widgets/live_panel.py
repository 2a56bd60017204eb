"""The live panel as a Streamlit component. The browser moves the slider alone, and tells the server on release."""

import secrets
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cutline.project.cut import Cut
from cutline.tasks.binary import BinaryModel
from cutline.typed import typed_number
from cutline.views.markup import panel_script
from cutline.views.panel.payload import MOST_BYTES, Look, Panel, shown_models
from pages.server.routes import PLOTLY_ADDRESS
from pages.state.dataset import Dataset
from pages.widgets.controls import as_callback, refusal
from pages.widgets.text import say

_KEY = "live panel"
_GROUP_BYTES = 130_000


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
    if look.groups:
        # One model's groups take the room of all the other models, and more.
        models = (look.groups.model,)
    room = _GROUP_BYTES if look.groups else MOST_BYTES
    panel = dataset.memo(
        f"{look.layout} panel", (models, shared), lambda: Panel(models, shared=shared, most_bytes=room)
    )

    def state() -> object:
        edges = [*cut.thresholds(everyone).values(), *(cut.reviews(everyone) or {}).values()]
        return look, edges, dataset.focus(everyone).name

    drawn = cut.thresholds(everyone), cut.reviews(everyone)

    def follow() -> None:
        view: dict[str, Any] = st.session_state[_KEY].get("view") or {}
        shown: _Shown = st.session_state["shown panel"]
        if view.get("revision") != shown.data["revision"]:
            return
        focus, is_current = models[view["focus"]], shown.state == state()
        dataset.view.settings["model"] = focus.name
        # Only what this tab moved is set, since another may have moved the rest.
        for model, *edges in zip(models, map(float, view["thresholds"]), map(float, view["reviews"]), strict=True):
            was = [drawn[0][model], (drawn[1] or drawn[0])[model]]
            if (model is focus or not shared) and not model.hard and list(map(model.exact_threshold, edges)) != was:
                cut.move(everyone, model, edges[0], edges[1] if drawn[1] else None)
        shown.state = state() if is_current and "typed" not in view else None
        if "typed" in view:
            cut.move(everyone, focus, focus.from_file_units(typed_number(str(view["typed"]))))
        if "beta" in view:
            dataset.settings["beta"] = min(100.0, max(0.1, float(view["beta"])))

    shown: _Shown | None = st.session_state.get("shown panel")
    if shown is None or shown.panel() is not panel or shown.state != state():
        payload = panel.payload(cut.thresholds(everyone), dataset.focus(everyone), look, cut.reviews(everyone))
        data = {"payload": payload, "plotly": PLOTLY_ADDRESS, "revision": secrets.token_hex(8)}
        shown = st.session_state["shown panel"] = _Shown(state(), data, weakref.ref(panel))
    with st.container():
        refusal(look.layout)
    component = st.components.v2.component("live_panel", js=panel_script(), isolate_styles=False)
    result = component(
        key=_KEY, data=shown.data, on_view_change=as_callback(look.layout, follow), on_cell_change=lambda: None
    )
    if len(models) < len(everyone) and not look.groups:
        say(f"This shows {len(models)} of the {len(everyone)} models. Compare lists them all.", "quiet")
    return str(result.cell) if result.get("cell") else None
