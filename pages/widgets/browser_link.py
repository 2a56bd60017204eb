"""The server's side of browser_link.js. It is drawn last, so that it also tells the browser that a run has ended."""

import secrets
from contextlib import suppress
from pathlib import Path

import streamlit as st

from cutline.errors import InputError
from cutline.project.manifest import PROJECT_FORMAT
from cutline.views.markup import assets
from pages.server.routes import DOWNLOADS
from pages.state.visitors import workspace

_KEY = "browser link"
# Browsers keep about 5 MB for a site.
_MOST_KEPT_BYTES = 2_000_000


def is_waiting_for_browser() -> bool:
    """Whether the server knows nothing of a browser that says that it has kept some choices."""
    space = workspace()
    has_kept = st.session_state.get("has kept", any(name.startswith("cutline_kept_") for name in st.context.cookies))
    space.has_asked_browser = space.has_asked_browser or not has_kept
    return not space.has_asked_browser


def _receive() -> None:
    space, sent = workspace(), st.session_state[_KEY].get("kept")
    if sent and not space.has_asked_browser:
        space.has_asked_browser = True
        with suppress(InputError):
            space.kept = PROJECT_FORMAT.loads(str(sent.get("text")).encode(errors="replace"))
            space.recall_if_returned()


def browser_link() -> None:
    space, is_waiting = workspace(), is_waiting_for_browser()
    manifest, download = None if is_waiting else space.to_keep(), space.tab.download
    kept = PROJECT_FORMAT.dumps(manifest).decode() if manifest else None
    st.session_state["has kept"] = is_waiting or kept is not None
    data = {
        "run": secrets.token_hex(8),
        "turn": (st.session_state.get(_KEY) or {}).get("turn"),
        "refused": bool(space.tab.refused),
        "asks": is_waiting,
        "keep": kept if kept and len(kept) < _MOST_KEPT_BYTES else None,
        "download": f"{DOWNLOADS}/{download.token}" if download and not download.is_served else None,
    }
    component = st.components.v2.component("browser_link", js=assets("pieces.js", Path(__file__).with_suffix(".js")))
    component(key=_KEY, data=data, on_kept_change=_receive, on_turn_change=lambda: None)
