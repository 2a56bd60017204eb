"""Each browser's workspace. They are held in memory only, under one cap and for a limited idle time."""

import gc
import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from cutline import limits
from cutline.cli.serve import LAUNCH
from cutline.errors import InputError
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.project import Project
from pages.server.guards import COOKIE, is_token
from pages.state.dataset import Dataset
from pages.state.samples import EVERY_SAMPLE, FIRST, sample_project


class Workspace:
    """A sample is shown beside the visitor's own files, never in place of them."""

    def __init__(self) -> None:
        self.uploaded = Dataset(LAUNCH.project or Project())
        self.sample: str | None = None
        # Why the last upload, or a part of it, was turned down.
        self.refusals: list[InputError] = []
        self.key, self.settings = self.uploaded.key, dict[str, Any]()
        self.reading = threading.Lock()
        self.last_seen = time.monotonic()
        # What each control does. Kept here and not by Streamlit, so that it goes when the files go.
        self.actions: dict[str, Callable[[], Any]] = {}
        self._actions_of: list[int] = []
        self._samples: dict[tuple[str, bool], Dataset] = {}

    def forget_removed_files(self) -> None:
        self.uploaded.follow_the_project()
        held = list(map(id, self.uploaded.project.sizes()))
        if not set(held).issuperset(self._actions_of):
            self.actions = {}
            _give_memory_back()
        self._actions_of = held

    @property
    def shown_sample(self) -> str | None:
        """After an upload the sample is gone, even if the upload gave no figures: it could be taken for them."""
        return self.sample or (
            None if self.uploaded.project.files or self.uploaded.project.policy or self.refusals else FIRST
        )

    @property
    def dataset(self) -> Dataset:
        return self.uploaded if self.shown_sample is None else self.sample_data(self.shown_sample)

    def sample_data(self, key: str, *, for_lesson: bool = False) -> Dataset:
        """Lessons have copies of their own, which nothing done on another page can change."""
        if (key, for_lesson) not in self._samples:
            sample = EVERY_SAMPLE[key]
            self._samples[key, for_lesson] = Dataset(sample_project(key), item=sample.item, event=sample.event)
        return self._samples[key, for_lesson]


class Visitors:
    def __init__(self, cap_bytes: float, idle_seconds: float) -> None:
        self.cap_bytes, self.idle_seconds = cap_bytes, idle_seconds
        self._workspaces: dict[str, Workspace] = {}
        self._admitting = threading.Lock()

    def workspace(self, token: str) -> Workspace:
        found = self._workspaces.get(token) or self._workspaces.setdefault(token, Workspace())
        found.last_seen = time.monotonic()
        return found

    def room(self) -> float:
        # Files from the command line are every visitor's, and count once.
        held = {
            key: size for one in list(self._workspaces.values()) for key, size in one.uploaded.project.sizes().items()
        }
        return self.cap_bytes - sum(held.values())

    def add(self, workspace: Workspace, sources: Sequence[Source]) -> None:
        """At the cap the new files are refused. Nobody's loaded work is dropped for them."""
        with workspace.reading:
            opened, before = Opened(digest=True), workspace.uploaded.project
            fits = limits.WORKING_FACTOR * sum(len(source.data) for source in sources) <= self.room()
            opened.add_sources(sources if fits else [])
            after = before.add(opened) if opened.tables or opened.pictures or opened.policies else before
            with self._admitting:
                if fits and sum(after.sizes().values()) - sum(before.sizes().values()) <= self.room():
                    workspace.uploaded.project = after
                else:
                    opened.refusals += [self._full(source.name) for source in sources]
            workspace.refusals, workspace.sample = opened.refusals, None

    def _full(self, name: str) -> InputError:
        return InputError(
            f"There is no room for it: this server holds at most {self.cap_bytes / limits.GB:,.3g} GB of visitors’ "
            "data. Remove a file, or reduce this one with `cutline summarize`.",
            file=name,
        )

    def clear(self, token: str) -> None:
        self._workspaces.pop(token, None)
        _give_memory_back()

    def free_idle(self) -> None:
        oldest = time.monotonic() - self.idle_seconds
        for token in [token for token, space in list(self._workspaces.items()) if space.last_seen < oldest]:
            self.clear(token)


def _give_memory_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()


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
    VISITORS.clear(token)


def workspace() -> Workspace:
    return VISITORS.workspace(visitor())
