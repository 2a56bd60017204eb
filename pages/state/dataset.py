"""One set of files with what was chosen for it, so that every page shows the same model, class and threshold."""

import itertools
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from cutline.analysis.comparison import Comparison
from cutline.analysis.decision import Decision
from cutline.core.formula import formula_metric
from cutline.core.goals import Goal, Production
from cutline.core.metrics import Metric
from cutline.core.parallel import side_by_side
from cutline.data.predictions import AnyModel, Model, Predictions
from cutline.errors import InputError
from cutline.project.project import Project
from cutline.tasks.binary import Binary
from cutline.views.words import Words
from pages.state.cut import Cut

Outcome = TypeVar("Outcome")
_keys = itertools.count()


def _models_by_id(project: Project | None) -> dict[str, Model]:
    return {model.id: model for part in project.parts.values() for model in part.models} if project else {}


class Dataset:
    """`settings` holds the value of every control that should outlive its page."""

    def __init__(self, project: Project, **settings: Any) -> None:
        self.project, self.settings, self.key = project, settings, next(_keys)
        self._cuts: dict[object, Cut] = {}
        self._memos: dict[str, tuple[object, threading.Lock, list[Any]]] = {}
        self._memos_of: Project | None = None

    def editing(self, change: Callable[..., Project], *arguments: Any) -> Callable[..., None]:
        """An action for a control. It changes the project as it is by then, which another tab may have changed."""

        def edit(*more: Any) -> None:
            self.project = change(self.project, *arguments, *more)

        return edit

    def follow_the_project(self) -> None:
        """Drops old results. Choices follow each model to its new name, which adding a file can change too."""
        if self._memos_of is self.project:
            return
        before, now = _models_by_id(self._memos_of), _models_by_id(self.project)
        renamed = {model.name: now[key].name if key in now else None for key, model in before.items()}
        # A threshold means nothing once its scores point the other way.
        turned = {
            one.name for key, one in before.items() if getattr(one, "sign", 1) != getattr(now.get(key), "sign", 1)
        }
        for cut in self._cuts.values():
            cut.moved = {
                new: at for old, at in cut.moved.items() if (new := renamed.get(old, old)) and old not in turned
            }
        if self.settings.get("model") in renamed:
            self.settings["model"] = renamed[self.settings["model"]]
        self._memos, self._memos_of = {}, self.project

    def memo(self, slot: str, inputs: object, compute: Callable[[], Outcome]) -> Outcome:
        """Each slot keeps its last result, while the files and `inputs` stay the same. Models compare by identity."""
        self.follow_the_project()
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
    def predictions(self) -> Predictions[Any] | None:
        return self.project.predictions()

    @property
    def classes(self) -> Sequence[str | None]:
        """What the class picker offers. None is all classes together."""
        return self.predictions.class_choices if self.predictions else [None]

    @property
    def picked_class(self) -> str | None:
        picked = self.settings.get("class")
        return picked if picked in self.classes else self.classes[0]

    @property
    def iou(self) -> float:
        return float(self.settings.get("iou", 0.5))

    def subject(self, *, choosing: bool = False) -> Binary:
        """The yes-or-no predictions that the threshold pages work on. Validation rows are for `choosing`."""
        predictions, name = self.project.predictions(choosing=choosing), self.picked_class
        if predictions is None:
            raise InputError("There are no predictions yet.")

        def sorted_once() -> Binary:
            found = predictions.binary(name, self.iou)
            side_by_side(lambda model: model.starting_threshold, found.models)
            return found

        return self.memo(f"subject {predictions.part}", (name, self.iou), sorted_once)

    def decision(self, subject: Binary, goal: Goal, production: Production) -> Decision:
        key = subject, goal, production
        return self.memo(f"decision {subject.part}", key, lambda: Decision(*key))

    def comparison(self, subject: Binary) -> Comparison:
        """Ranked by the goal in use, if there is one that some model meets."""
        decision = None
        if self.cut.goal:
            with suppress(InputError):
                decision = self.decision(subject, self.cut.goal, self.cut.production)
        return self.memo("comparison", (subject, decision), lambda: Comparison(subject, decision))

    def cut_for(self, purpose: object) -> Cut:
        """A threshold outlives added and removed files, but not a change to other files altogether."""
        files, key = {file.id for file in self.project.loaded.used}, (self.project.task, purpose)
        if key not in self._cuts or (files and files.isdisjoint(self._cuts[key].files)):
            self._cuts[key] = Cut()
        self._cuts[key].files = files
        return self._cuts[key]

    @property
    def cut(self) -> Cut:
        return self.cut_for(self.picked_class)

    def moved(self, model: str) -> dict[str, float]:
        """The thresholds that were set for this model, by class."""
        cuts = {name: self.cut_for(name) for name in self.classes if (self.project.task, name) in self._cuts}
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
