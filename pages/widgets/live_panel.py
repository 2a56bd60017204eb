"""The live panel as a Streamlit component. The browser moves the slider alone, and tells the server on release."""

import secrets
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutline.project.cut import Cut
from cutline.tasks.binary import BinaryModel
from cutline.views.markup import PANEL_SCRIPTS, assets
from cutline.views.panel.look import LAYOUTS, Look
from cutline.views.panel.moves import DrawnPanel
from cutline.views.panel.payload import MOST_BYTES, Panel, shown_models
from pages.server.routes import PLOTLY_ADDRESS
from pages.state.dataset import Dataset
from pages.widgets.controls import as_callback, refusal
from pages.widgets.text import say

_KEY = "live panel"
_GROUP_BYTES = 145_000
# More curves or matrices than this can't be told apart.
_MOST_COMPARED = 6


@dataclass
class _Shown:
    """What the browser has. While that is still right, the same data is sent again, which costs nothing."""

    state: object
    revision: str
    # The revision, a line end and the payload. Streamlit would encode a text as JSON twice in every run.
    data: bytes
    # Weak, so that this doesn't keep cleared data alive.
    panel: weakref.ref[Panel]


def strip_place() -> DeltaGenerator:
    """The head of a page, for a strip that depends on the controls below it."""
    return st.container(key="strip")


def follows() -> DeltaGenerator:
    """For what the server draws at a threshold. It looks stale from the slider's first move until it is redrawn."""
    return st.container(key="follows")


def _panel(dataset: Dataset, everyone: Sequence[BinaryModel], cut: Cut, look: Look, match: str | None) -> Panel:
    focus, shared = dataset.focus(everyone), cut.is_shared(everyone)
    models, drawn, room = shown_models(everyone, focus), None, _GROUP_BYTES if look.groups else MOST_BYTES
    if look.leaderboard:
        named = {model.name: model for model in everyone}
        models, ranked = tuple(everyone), [named[row["name"]] for row in look.leaderboard]
        drawn = shown_models(ranked, focus, _MOST_COMPARED)
    elif "strip" in LAYOUTS[look.layout]:
        models = (focus,)
    lead = (focus, match) if match else None
    inputs = models, shared, lead, drawn, room
    slot = f"{look.layout} panel"
    return dataset.memo(slot, inputs, lambda: Panel(models, shared=shared, match=lead, drawn=drawn, most_bytes=room))


def live_panel(
    dataset: Dataset,
    everyone: Sequence[BinaryModel],
    cut: Cut,
    look: Look,
    *,
    head: DeltaGenerator | None = None,
    match: str | None = None,
    on_cell: Callable[[str], object] = lambda _: None,
) -> None:
    """`on_cell` gets the cell that is clicked, before the page is drawn again.

    A strip goes into `head`, and the rest stands here. With `match`, the other models follow the one in focus.
    """
    panel, look = _panel(dataset, everyone, cut, look, match), replace(look, editable=True)
    thresholds, reviews = (
        cut.thresholds(everyone),
        None if look.layout in ("compare", "inspect") else cut.reviews(everyone),
    )

    def state() -> object:
        edges = [*cut.thresholds(everyone).values(), *(cut.reviews(everyone) or {}).values()]
        return look, edges, dataset.focus(everyone).name

    def follow() -> None:
        view: dict[str, Any] = st.session_state[_KEY].get("view") or {}
        shown: _Shown = st.session_state["shown panel"]
        if view.get("revision") != shown.revision:
            return
        drawn, is_current = DrawnPanel(panel, everyone, thresholds, reviews), shown.state == state()
        dataset.view.settings["model"], dataset.settings["beta"] = (
            drawn.focus(view).name,
            drawn.beta(view, dataset.beta),
        )
        shown.state = None
        drawn.move(view, cut)
        shown.state = state() if is_current and drawn.is_painted(view) else None

    shown: _Shown | None = st.session_state.get("shown panel")
    if shown is None or shown.panel() is not panel or shown.state != state():
        focus = dataset.focus(everyone)
        draw = partial(panel.payload, thresholds, focus, look, reviews, everyone=everyone, plotly=PLOTLY_ADDRESS)
        # Coming back to a page then costs no drawing.
        payload = dataset.memo(f"{look.layout} payload", (panel, tuple(everyone), state()), draw)
        revision = secrets.token_hex(8)
        data = f"{revision}\n{payload}".encode(errors="replace")
        shown = st.session_state["shown panel"] = _Shown(state(), revision, data, weakref.ref(panel))
    script = assets(*PANEL_SCRIPTS, Path(__file__).with_suffix(".js"))
    component = st.components.v2.component("live_panel", js=script, isolate_styles=False)
    clicked = as_callback("cell", lambda: on_cell(str(st.session_state[_KEY].get("cell"))))
    with head or st.container():
        component(key=_KEY, data=shown.data, on_view_change=as_callback("view", follow), on_cell_change=clicked)
        refusal("view")
    if head and look.layout != "strip":
        component(key="live body")
    if not head and len(panel.models) < len(everyone):
        say(f"This shows {len(panel.models)} of the {len(everyone)} models. Compare lists them all.", "quiet")
