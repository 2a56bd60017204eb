"""Each browser's workspace. They are held in memory only, under one cap and for a limited idle time."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

import psutil
import streamlit as st

from cutline import limits
from cutline.data.table import Table, stem
from cutline.errors import InputError
from cutline.formats.sources import Source
from cutline.project.uploads import parse
from cutline.wording import joined
from pages.server.guards import COOKIE, is_token
from pages.state.worker import WORKERS, NoRoom, refuse_if
from pages.state.workspace import Workspace, give_memory_back

_SERVER = psutil.Process()
# Libraries that load late, and the allocator's spare pages, are nobody's data.
_UNEVEN_BYTES = 100 * 1024**2


def _some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + "…" * bool(names[3:])


class Visitors:
    def __init__(self, cap_bytes: float, idle_seconds: float) -> None:
        self.cap_bytes, self.idle_seconds = cap_bytes, idle_seconds
        self._workspaces: dict[str, Workspace] = {}
        self._admitting = threading.Lock()
        # What the server holds with nobody's data in it.
        self._resting_bytes = _SERVER.memory_info().rss

    def workspace(self, token: str) -> Workspace:
        found = self._workspaces.get(token) or self._workspaces.setdefault(token, Workspace())
        found.last_seen = time.monotonic()
        return found

    def known(self, token: str | None) -> Workspace | None:
        return self._workspaces.get(token or "")

    def _estimated(self) -> int:
        """What the loaded data will take once every page has worked on it."""
        # Files from the command line are every visitor's, and count once.
        return sum({key: size for one in list(self._workspaces.values()) for key, size in one.sizes().items()}.values())

    def _resident(self) -> int:
        return max(0, _SERVER.memory_info().rss - self._resting_bytes - _UNEVEN_BYTES)

    def room(self) -> float:
        return self.cap_bytes - max(self._estimated(), self._resident()) - WORKERS.data_bytes

    def add(self, workspace: Workspace, sources: Sequence[Source]) -> None:
        """At the cap the new files are refused. Nobody's loaded work is dropped for them."""
        with workspace.reading:
            workspace.cancelled.clear()
            if not (self._estimated() or WORKERS.data_bytes):
                self._resting_bytes = _SERVER.memory_info().rss - sum(len(source.data) for source in sources)
            names = [source.name for source in sources]
            dropped, workspace.turned_away = workspace.turned_away, []
            try:
                workspace.refusals = self._admit(workspace, sources) if sources else []
            except NoRoom as lack:
                workspace.refusals = [self._full(workspace, names, lack.needed)]
            except InputError as error:
                error.file = error.file or _some_of(names)
                workspace.refusals = [error.detached()]
            workspace.refusals += [self._full(workspace, [name]) for name in dropped]
            if workspace.refusals:
                give_memory_back()
            workspace.tab.sample = None
            workspace.recall_if_returned()

    def _admit(self, workspace: Workspace, sources: Sequence[Source]) -> list[InputError]:
        """Gives the refusals of single files."""
        if (needed := limits.WORKING_FACTOR * sum(len(source.data) for source in sources)) > self.room():
            raise NoRoom(needed)
        saved, opened = WORKERS.run(partial(parse, sources), self.room, workspace.cancelled)
        self._require_room([*opened.tables, *(saved.tables.values() if saved else ())])
        run_parser = partial(self._read_sheet, workspace)
        base = before = workspace.uploaded.project
        try:
            base = saved.project(run_parser) if saved else before
        except InputError as error:
            opened.refusals.insert(0, error.detached())
        after = base.add(opened, run_parser=run_parser) if opened.tables or opened.pictures or opened.policies else base
        refuse_if(workspace.cancelled)
        with self._admitting:
            held = before.sizes()
            added = sum(size for key, size in after.sizes().items() if key not in held)
            if max(self._estimated() + added, self._resident()) > self.cap_bytes:
                raise NoRoom(added)
            if saved and base is not before:
                workspace.open(base, stem(saved.name))
            if base.files and after.policy is not base.policy and (checking := after.for_checking()):
                workspace.start_beside(checking)
            else:
                workspace.uploaded.project = after
        return opened.refusals

    def _require_room(self, tables: Sequence[Table]) -> None:
        """The loader works in this process, so what it is given must fit first."""
        if (needed := 2 * sum(table.nbytes for table in tables)) > self.cap_bytes - self._estimated():
            raise NoRoom(needed)

    def _read_sheet(self, workspace: Workspace, parser: Callable[[], Table]) -> Table:
        with workspace.reading:
            workspace.cancelled.clear()
            try:
                table = WORKERS.run(parser, self.room, workspace.cancelled)
                self._require_room([table])
            except NoRoom as lack:
                raise self._full(workspace, needed=lack.needed) from None
        return table

    def _full(self, workspace: Workspace, names: Sequence[str] = (), needed: float = 0) -> InputError:
        """Files that came together are refused together, since some of them alone could give other figures."""
        free, cap = (size / limits.GB for size in (max(0, self.cap_bytes - self._estimated()), self.cap_bytes))
        ways = [
            *["add them one at a time"] * (len(names) > 1),
            *["remove a file"] * bool(workspace.uploaded.project.files),
            "reduce the data with “cutline summarize”",
        ]
        takes = f"{needed / limits.GB:,.2f} GB or more" if needed / limits.GB > free else "several times a file’s size"
        return InputError(
            f"There is no room for {'them together' if names[1:] else 'it'}. The work takes {takes}, "
            f"and {free:,.2f} GB of the {cap:,.3g} GB for all visitors is free. "
            f"{joined(ways, 'or').capitalize()}.",
            file=_some_of(names),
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
limits.ROOMS.append(VISITORS.room)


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
