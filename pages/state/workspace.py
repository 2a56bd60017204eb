"""All that the server holds for one browser."""

import gc
import threading
import time
from dataclasses import replace

import pyarrow as pa

from cutline.cli.serve import LAUNCH
from cutline.errors import InputError
from cutline.project.choices import Choices
from cutline.project.manifest import Manifest, manifest_of
from cutline.project.project import Project
from pages.state.dataset import Dataset
from pages.state.recall import is_untouched, missing, recalled, returned, work_in
from pages.state.samples import EVERY_SAMPLE, FIRST, sample_project
from pages.state.tabs import Settings, Tab, is_open, tab_id

_DOWNLOAD_SECONDS = 120


class Workspace:
    """One browser's data. A sample is shown beside the visitor's own files, never in place of them."""

    def __init__(self) -> None:
        self.uploaded = Dataset(LAUNCH.project or Project(), LAUNCH.name)
        if LAUNCH.name:
            self.note_saved(self.uploaded)
        # Work that a project or a policy was opened over.
        self.set_aside: list[Dataset] = []
        # The choices that the browser kept from before the server lost the files.
        self.kept: Manifest | None = None
        self.has_asked_browser = False
        # Why the last upload, or a part of it, was turned down.
        self.refusals: list[InputError] = []
        # The names of uploads that were dropped as they arrived, for lack of room.
        self.turned_away: list[str] = []
        self.reading, self.cancelled = threading.RLock(), threading.Event()
        self.last_seen = time.monotonic()
        self.tabs: dict[str, Tab] = {}
        self._held: list[int] = []
        self._samples: dict[tuple[str, bool], Dataset] = {}

    @property
    def _datasets(self) -> list[Dataset]:
        return [self.uploaded, *self.set_aside, *self._samples.values()]

    @property
    def tab(self) -> Tab:
        key = tab_id()
        tab = self.tabs.get(key) or self._new_tab(key)
        tab.last_seen = time.monotonic()
        return tab

    def _new_tab(self, key: str) -> Tab:
        """After a reload it carries on from the tab that closed. Beside open tabs it starts as a copy of the latest."""
        latest = max(list(self.tabs), key=lambda other: (not is_open(other), self.tabs[other].last_seen), default=None)
        tab = self.tabs[key] = Tab()
        if latest is not None:
            tab.settings, tab.sample = dict(self.tabs[latest].settings), self.tabs[latest].sample
            tab.settings |= {"presenting": False} if is_open(latest) else {}
            for dataset in self._datasets:
                if view := dataset.views.get(latest):
                    dataset.views[key] = Settings(dict(view.settings), view.key)
            if not is_open(latest):
                self._drop_tab(latest)
        return tab

    def _drop_tab(self, key: str) -> None:
        self.tabs.pop(key, None)
        for dataset in self._datasets:
            dataset.views.pop(key, None)

    def tidy(self) -> None:
        """Frees the files that were made for download, and closed tabs but the last."""
        tabs = dict(self.tabs)
        for key in sorted((key for key in tabs if not is_open(key)), key=lambda key: tabs[key].last_seen)[:-1]:
            self._drop_tab(key)
        for tab in tabs.values():
            if tab.download and time.monotonic() - tab.download.made > _DOWNLOAD_SECONDS:
                tab.download = None

    def sizes(self) -> dict[object, int]:
        return {key: size for one in (self.uploaded, *self.set_aside) for key, size in one.project.sizes().items()}

    def forget_removed_files(self) -> None:
        self.uploaded.follow_the_project()
        held = list(map(id, self.sizes()))
        if not set(held).issuperset(self._held):
            for tab in list(self.tabs.values()):
                tab.actions, tab.download = {}, None
            give_memory_back()
        self._held = held

    @property
    def shown_sample(self) -> str | None:
        """Once there is an upload, or has been one, the sample is gone: it could be taken for the figures."""
        project = self.uploaded.project
        return self.tab.sample or (None if project.files or project.policy or self.refusals or self.kept else FIRST)

    @property
    def dataset(self) -> Dataset:
        return self.uploaded if self.shown_sample is None else self.sample_data(self.shown_sample)

    def sample_data(self, key: str, *, for_lesson: bool = False) -> Dataset:
        """Lessons have copies of their own, which nothing done on another page can change."""
        if (key, for_lesson) not in self._samples:
            choices = Choices(item=EVERY_SAMPLE[key].item, event=EVERY_SAMPLE[key].event)
            self._samples[key, for_lesson] = Dataset(replace(sample_project(key), choices=choices))
        return self._samples[key, for_lesson]

    def note_saved(self, dataset: Dataset) -> None:
        dataset.saved = work_in(manifest_of(dataset.snapshot()))

    @property
    def has_unsaved_work(self) -> bool:
        dataset = self.uploaded
        return bool(dataset.project.files) and dataset.saved != work_in(manifest_of(dataset.snapshot()))

    def _put_in_place(self, dataset: Dataset) -> None:
        self.set_aside += [self.uploaded] if self.has_unsaved_work else []
        self.uploaded = dataset

    def open(self, project: Project, name: str) -> None:
        self._put_in_place(Dataset(project, name))
        self.note_saved(self.uploaded)

    def start_beside(self, project: Project) -> None:
        """The work that is open stays whole, one click away."""
        self.set_aside.append(self.uploaded)
        self.uploaded = Dataset(project)

    def discard(self, earlier: Dataset) -> None:
        self.set_aside = [one for one in self.set_aside if one is not earlier]

    def go_back(self, earlier: Dataset) -> None:
        if earlier in self.set_aside:
            self.discard(earlier)
            self._put_in_place(earlier)

    def recall(self) -> None:
        """Puts the kept choices on the files that are there."""
        if self.kept:
            now = self.uploaded
            self.uploaded, self.kept = Dataset(recalled(self.kept, now.project), now.name), None
            self.uploaded.saved = now.saved

    def recall_if_returned(self) -> None:
        """A project that was opened shows what it holds, so beside one the kept choices are only offered."""
        dataset = self.uploaded
        if self.kept is None or missing(self.kept, dataset.project):
            return
        if dataset.saved == work_in(self.kept):
            self.kept = None
        elif dataset.saved is None and is_untouched(self.kept, dataset.project):
            self.recall()

    def to_keep(self) -> Manifest | None:
        """For the browser. Kept choices stay there until their files return, or others come."""
        project = self.uploaded.project
        if self.kept and len(returned(self.kept, project, by_name_too=True)) == len(project.files):
            return self.kept
        return manifest_of(self.uploaded.snapshot()) if project.files else None


def give_memory_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
