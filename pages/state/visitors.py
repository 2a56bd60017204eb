"""Each browser's workspace. They are held in memory only, under one cap and for a limited idle time."""

import os
import threading
import time
from collections.abc import Sequence

import streamlit as st

from cutline import limits
from cutline.data.table import stem
from cutline.errors import InputError
from cutline.formats.project_zip import is_project
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.saving import open_project
from pages.server.guards import COOKIE, is_token
from pages.state.workspace import Workspace, give_memory_back


class Visitors:
    def __init__(self, cap_bytes: float, idle_seconds: float) -> None:
        self.cap_bytes, self.idle_seconds = cap_bytes, idle_seconds
        self._workspaces: dict[str, Workspace] = {}
        self._admitting = threading.Lock()

    def workspace(self, token: str) -> Workspace:
        found = self._workspaces.get(token) or self._workspaces.setdefault(token, Workspace())
        found.last_seen = time.monotonic()
        return found

    def known(self, token: str | None) -> Workspace | None:
        return self._workspaces.get(token or "")

    def room(self) -> float:
        # Files from the command line are every visitor's, and count once.
        held = {key: size for one in list(self._workspaces.values()) for key, size in one.sizes().items()}
        return self.cap_bytes - sum(held.values())

    def add(self, workspace: Workspace, sources: Sequence[Source]) -> None:
        """At the cap the new files are refused. Nobody's loaded work is dropped for them."""
        with workspace.reading:
            opened, before = Opened(digest=True), workspace.uploaded.project
            fits = limits.WORKING_FACTOR * sum(len(source.data) for source in sources) <= self.room()
            saved, base = next(filter(is_project, sources), None) if fits else None, before
            try:
                base = open_project(saved) if saved else before
            except InputError as error:
                opened.refusals.append(error.detached())
            opened.add_sources([source for source in sources if fits and source is not saved])
            after = base.add(opened) if opened.tables or opened.pictures or opened.policies else base
            with self._admitting:
                if (
                    not fits
                    or sum(size for key, size in after.sizes().items() if key not in before.sizes()) > self.room()
                ):
                    opened.refusals += [self._full(source.name) for source in sources]
                elif saved and base is not before:
                    workspace.open(base, stem(saved.name))
                    workspace.uploaded.project = after
                else:
                    workspace.uploaded.project = after
            workspace.refusals, workspace.tab.sample = opened.refusals, None
            workspace.recall_if_returned()

    def _full(self, name: str) -> InputError:
        return InputError(
            f"There is no room for it: this server holds at most {self.cap_bytes / limits.GB:,.3g} GB of visitors’ "
            "data. Remove a file, or reduce this one with `cutline summarize`.",
            file=name,
        )

    def clear(self, token: str) -> None:
        self._workspaces.pop(token, None)
        give_memory_back()

    def free_idle(self) -> None:
        oldest = time.monotonic() - self.idle_seconds
        for token in [token for token, space in list(self._workspaces.items()) if space.last_seen < oldest]:
            self.clear(token)
        for space in list(self._workspaces.values()):
            space.tidy()


VISITORS = Visitors(
    cap_bytes=float(os.environ.get("CUTLINE_MEMORY_GB", 0)) * limits.GB or 0.75 * limits.free_memory(),
    idle_seconds=float(os.environ.get("CUTLINE_IDLE_HOURS", 8)) * 3600,
)


def visitor() -> str:
    """The browser's secret. One that takes no cookies keeps its data until it reloads."""
    token = st.context.cookies.get(COOKIE)
    return str(token if is_token(token) else st.session_state.setdefault("visitor", os.urandom(16).hex()))


def clear_my_data() -> None:
    """For a callback: a running page would still hold the data."""
    token = visitor()
    st.session_state.clear()
    st.session_state["has kept"] = False
    VISITORS.clear(token)


def workspace() -> Workspace:
    return VISITORS.workspace(visitor())
