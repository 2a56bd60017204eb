"""One set of files with what was chosen for it, so that every page shows the same model, class and threshold."""

import itertools
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from cutline.analysis.comparison import Comparison
from cutline.analysis.detection import Detectors
from cutline.core.formula import formula_metric
from cutline.core.metrics import Metric
from cutline.core.parallel import side_by_side
from cutline.data.predictions import Binary, Multiclass
from cutline.errors import InputError
from cutline.loading.boxes import Scene
from cutline.project.project import Collection, ModelKey
from cutline.views.charts.common import Named
from cutline.views.words import Words
from pages.state.cut import Cut

Outcome = TypeVar("Outcome")
AnyModel = TypeVar("AnyModel", bound=Named)
_keys = itertools.count()


class Dataset:
    """`settings` holds the value of every control that should outlive its page."""

    def __init__(self, files: Collection, **settings: Any) -> None:
        self.files, self.settings, self.key = files, settings, next(_keys)
        self._cuts: dict[object, Cut] = {}
        self._memos: dict[str, tuple[object, threading.Lock, list[Any]]] = {}
        self._memos_of: object = None
        self._names: dict[ModelKey, str] = {}

    def follow_the_files(self) -> None:
        """Drops old results. Choices follow each model to its new name, which adding a file can change too."""
        if self._memos_of is self.files.loaded:
            return
        names = {key: name for name, key in self.files.model_keys.items()}
        renamed = {old: names.get(key) for key, old in self._names.items()}
        for cut in self._cuts.values():
            cut.moved = {new: at for old, at in cut.moved.items() if (new := renamed.get(old, old))}
        if self.settings.get("model") in renamed:
            self.settings["model"] = renamed[self.settings["model"]]
        self._memos, self._memos_of, self._names = {}, self.files.loaded, names

    def memo(self, slot: str, inputs: object, compute: Callable[[], Outcome]) -> Outcome:
        """Each slot keeps its last result, while the files and `inputs` stay the same. Models compare by identity."""
        self.follow_the_files()
        entry = self._memos.get(slot)
        if entry is None or entry[0] != inputs:
            entry = self._memos[slot] = (inputs, threading.Lock(), [])
        _, lock, result = entry
        # A rerun that overtakes a slow one waits for its result, and doesn't start again.
        with lock:
            if not result:
                result.append(compute())
        found: Outcome = result[0]
        return found

    @property
    def classes(self) -> list[str | None]:
        """What the class picker offers. None is all classes together."""
        loaded = self.files.loaded
        if isinstance(loaded, Scene):
            return [None, *loaded.classes]
        return [*loaded.classes] if isinstance(loaded, Multiclass) else [None]

    @property
    def picked_class(self) -> str | None:
        picked = self.settings.get("class")
        return picked if picked in self.classes else self.classes[0]

    @property
    def iou(self) -> float:
        return float(self.settings.get("iou", 0.5))

    def detectors(self, scene: Scene) -> Detectors:
        return self.memo("detectors", scene, lambda: Detectors(scene))

    def subject(self) -> Binary:
        """The yes-or-no predictions that the threshold pages work on."""
        loaded, name = self.files.loaded, self.picked_class

        def sorted_once() -> Binary:
            if isinstance(loaded, Scene):
                found = self.detectors(loaded).as_binary(self.iou, name)
            elif isinstance(loaded, Multiclass):
                found = loaded.against_rest(name)
            elif isinstance(loaded, Binary):
                found = loaded
            else:
                raise InputError(
                    "Road networks have no scores, and so no threshold. They are judged on the Roads page."
                )
            side_by_side(lambda model: model.starting_threshold, found.models)
            return found

        return self.memo("subject", (name, self.iou), sorted_once)

    def comparison(self) -> Comparison:
        subject = self.subject()
        return self.memo("comparison", subject, lambda: Comparison(subject))

    @property
    def _task(self) -> str | None:
        return self.files.loaded.task if self.files.loaded else None

    def cut_for(self, purpose: object) -> Cut:
        """A threshold outlives added and removed files, but not a change to other files altogether."""
        uploads, key = {upload.key for upload in self.files.used}, (self._task, purpose)
        if key not in self._cuts or (uploads and uploads.isdisjoint(self._cuts[key].uploads)):
            self._cuts[key] = Cut()
        self._cuts[key].uploads = uploads
        return self._cuts[key]

    @property
    def cut(self) -> Cut:
        return self.cut_for(self.picked_class)

    def moved(self, model: str) -> dict[str, float]:
        """The thresholds that were set for this model, by class."""
        cuts = {name: self.cut_for(name) for name in self.classes if (self._task, name) in self._cuts}
        return {name: cut.moved[model] for name, cut in cuts.items() if name and model in cut.moved}

    def focus(self, models: Sequence[AnyModel]) -> AnyModel:
        return next((model for model in models if model.name == self.settings.get("model")), models[0])

    @property
    def words(self) -> Words:
        name = self.picked_class
        event = self.settings.get("event", "") if name is None else f"“{name}”"
        return Words(self.settings.get("item", "").strip(), event.strip())

    @property
    def formulas(self) -> tuple[Metric, ...]:
        return tuple(map(formula_metric, self.settings.get("formulas", ())))

    @property
    def beta(self) -> float:
        return float(self.settings.get("beta", 2.0))
