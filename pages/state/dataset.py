"""One set of files with what was chosen for it, so that every page shows the same model, class and threshold."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from cutline.analysis.comparison import Comparison
from cutline.analysis.decision import Decision
from cutline.analysis.shipping import policy_for
from cutline.analysis.trial import Trial, named_alike
from cutline.core.formula import formula_metric
from cutline.core.goals import Goal
from cutline.core.metrics import Metric
from cutline.core.parallel import side_by_side
from cutline.core.production import Production
from cutline.data.predictions import AnyModel, Model, Predictions
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.policy.rule import Cutoff, LabelCutoff, Rule
from cutline.project.project import Project
from cutline.tasks.binary import Binary
from cutline.tasks.classes import ClassModel
from cutline.views.words import Words
from pages.state.cut import KEYS, Cut

Outcome = TypeVar("Outcome")


def _models_by_id(project: Project | None) -> dict[str, Model]:
    return {model.id: model for part in project.parts.values() for model in part.models} if project else {}


class Dataset:
    """`settings` holds the value of every control that should outlive its page."""

    def __init__(self, project: Project, **settings: Any) -> None:
        self.project, self.settings, self.key = project, settings, next(KEYS)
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
            cut.moved, cut.review_from = (
                {new: at for old, at in edges.items() if (new := renamed.get(old, old)) and old not in turned}
                for edges in (cut.moved, cut.review_from)
            )
        if self.settings.get("model") in renamed:
            self.settings["model"] = renamed[self.settings["model"]]
        policy_before = self._memos_of and self._memos_of.policy
        self._memos, self._memos_of = {}, self.project
        if policy := self.project.policy:
            self._take_up(
                policy, [model for key, model in now.items() if policy is not policy_before or key not in before]
            )

    def _take_up(self, policy: Policy, models: Sequence[Model]) -> None:
        """Models that are new to an open policy start on its thresholds."""
        names = [model.name for model in models if self.project.is_read_by_policy(model)]
        if not (names and self.predictions):
            return
        is_binary, rule = policy.schema.task == "binary", policy.rule
        for name, cutoff in zip(policy.classes, rule.labels or filter(None, [rule.overall]), strict=True):
            cut, subject = self.cut_for(None if is_binary else name), self.predictions.binary(name)
            cut.take_up(subject.models, dict.fromkeys(names, cutoff), None, policy.production)
        self.settings |= {"model": names[0], "class": None if is_binary else policy.classes[0]}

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

    def _binary(self, predictions: Predictions[Any]) -> Binary:
        def sorted_once() -> Binary:
            found = predictions.binary(self.picked_class, self.iou)
            side_by_side(lambda model: model.sweep, found.models)
            return found

        return self.memo(f"subject {predictions.part}", (self.picked_class, self.iou), sorted_once)

    def subject(self, *, choosing: bool = False) -> Binary:
        """The yes-or-no predictions that the threshold pages work on. Validation rows are for `choosing`."""
        predictions = self.project.predictions(choosing=choosing)
        if predictions is None:
            raise InputError("There are no predictions yet.")
        return self._binary(predictions)

    def test_subject(self) -> Binary | None:
        rows = self.project.test_rows()
        return self._binary(rows) if rows and self.picked_class in rows.class_choices else None

    def decision(self, goal: Goal, production: Production) -> Decision:
        key = self.subject(choosing=True), goal, production, self.test_subject()
        return self.memo("decision", key, lambda: Decision(*key))

    def comparison(self, subject: Binary) -> Comparison:
        """Ranked by the goal in use, if there is one that some model meets."""
        decision = None
        if self.cut.goal:
            with suppress(InputError):
                decision = self.decision(self.cut.goal, self.cut.production)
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

    def label_rule(self, model: ClassModel) -> Rule:
        """Each label's thresholds for this model, as Explore has them."""
        predictions, labels = self.predictions, []
        for name in model.classes:
            cutoff = Cutoff(threshold=model.starting_threshold)
            if predictions and (cut := self.cut_for(name)).moved:
                models = predictions.binary(name).models
                own = next((one for one in models if one.name == model.name), None)
                cutoff = cut.cutoff(models, own) if own else cutoff
            labels.append(LabelCutoff(name=name, **vars(cutoff)))
        return Rule(direction="higher", labels=tuple(labels))

    def policy(self, name: str, rule: Rule, cuts: Sequence[Cut]) -> Policy:
        """For thresholds as they stand. It keeps the goal that last set them, so that its limits can be checked."""
        chosen_on = self.project.predictions(choosing=True) if rule.labels else self.subject(choosing=True)
        shown = self.predictions if rule.labels else self.subject()
        rows, model = next(
            (part, one) for part in (chosen_on, shown) if part for one in part.models if one.name == name
        )
        goal, production = cuts[0].goal, cuts[0].production
        if not goal or goal.review != rule.has_bands or any(cut.goal != goal for cut in cuts):
            goal, production = None, Production()
        fit = Trial(model, rule, goal, production, rows.part)
        test = self.project.test_rows() if rule.labels else self.test_subject()
        return policy_for(fit, None if rule.labels else self.subject().positive, fit.on(named_alike(test, rows)))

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
