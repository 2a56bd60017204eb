"""One set of files with what was chosen for it, so that every page shows the same model, class and threshold."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from cutline.analysis.comparison import Comparison
from cutline.analysis.decision import Decision
from cutline.core.formula import formula_metric
from cutline.core.goals import Costs, Goal
from cutline.core.metrics import Metric
from cutline.core.parallel import thread_map
from cutline.core.production import Production
from cutline.data.predictions import Model, Predictions
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.policy.rule import Rule
from cutline.project.choices import Choices, cut_key
from cutline.project.cut import Cut
from cutline.project.manifest import Manifest
from cutline.project.project import Project
from cutline.project.standing import label_rule
from cutline.tasks.binary import Binary
from cutline.tasks.classes import ClassModel
from cutline.views.words import Words, words_for
from pages.state.goal_settings import settings_for
from pages.state.tabs import KEYS, Settings, tab_id


def _models_by_id(project: Project | None) -> dict[str, Model]:
    return {model.id: model for part in project.parts.values() for model in part.models} if project else {}


@dataclass
class LiveCut(Cut, Settings):
    """With the controls whose values are only about these files and this class."""

    # The costs and the production that stand in the form on Decide, which the live panel shows.
    terms: tuple[Costs | None, Production] = (None, Production())
    # The ids of the files that it was last used on.
    files: set[str] = field(default_factory=set)


# The choices that are a control's value as they are.
_PLAIN_CHOICES = (
    *("item", "items", "event", "vocabulary", "beta", "max_fpr", "iou", "formulas", "marks"),
    *("title", "author", "logo", "accent", "remarks", "sections", "include_rows"),
)


class Dataset:
    """`settings` holds the controls that all tabs share, and `view` those of one tab."""

    def __init__(self, project: Project, name: str | None = None) -> None:
        self.project, self.name, self.key, choices = project, name, next(KEYS), project.choices
        self.settings: dict[str, Any] = {key: getattr(choices, key) for key in _PLAIN_CHOICES}
        self.settings["labels"] = "one" if choices.for_one_class else "all"
        self.views: dict[str, Settings] = {}
        self._first_view = {"model": choices.model, "class": choices.positive, "on": project.on}
        files = {file.id for file in project.loaded.used}
        self._cuts = {key: LiveCut(**vars(cut.copy()), files=files) for key, cut in choices.cuts.items()}
        self._memos: dict[str, tuple[object, threading.Lock, list[Any]]] = {}
        # Saved thresholds stand, even beside an open policy.
        self._memos_of = project if choices.cuts else None
        self.goal: Goal | None = None
        self._state(choices.goal, choices.production, choices.by, self.cut_for(self._class_or_first(choices.positive)))
        # What was last saved to a file, or opened from one.
        self.saved: Manifest | None = None

    def _state(self, goal: Goal | None, production: Production, by: Sequence[str], cut: LiveCut) -> None:
        """Fills in the form on Decide."""
        self.cut_for_volume.settings["volume"], self.goal = production.volume, goal or self.goal
        cut.settings |= {"prevalence": production.prevalence, "by": tuple(by)}
        cut.terms = goal.costs if goal else None, production
        if goal:
            self.settings |= settings_for(goal)
            cut.settings |= {"today": goal.costs.current_threshold} if goal.costs else {}
            if goal.objective.is_formula and goal.objective.key not in self.settings["formulas"]:
                self.settings["formulas"] = [*self.settings["formulas"], goal.objective.key]

    @property
    def view(self) -> Settings:
        return self.views.get(key := tab_id()) or self.views.setdefault(key, Settings(dict(self._first_view), self.key))

    def snapshot(self) -> Project:
        """With all that was chosen, and with the model, the class and the rows that this tab shows."""
        self.follow_the_project()
        rows, cut, held = self.predictions, self.cut, {file.id for file in self.project.files}
        is_for_labels = self.project.task == "multilabel" and self.settings["labels"] == "all"
        plain: dict[str, Any] = {key: self.settings[key] for key in _PLAIN_CHOICES}
        plain["formulas"] = tuple(plain["formulas"])
        choices = Choices(
            **plain,
            model=self.focus(rows.models).name if rows and self.view.settings["model"] else None,
            positive=self.picked_class,
            for_one_class=self.settings["labels"] == "one",
            goal=self.goal,
            production=Production(
                None if is_for_labels else cut.settings.get("prevalence"), self.cut_for_volume.settings.get("volume")
            ),
            by=() if is_for_labels else cut.settings.get("by", ()),
            cuts={
                key: one.copy() for key, one in sorted(self._cuts.items()) if one.files & held and one.copy() != Cut()
            },
        )
        return replace(self.project, choices=choices, on=self.view.settings["on"])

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
        for view in (self._first_view, *(one.settings for one in list(self.views.values()))):
            view["model"] = renamed.get(view["model"] or "", view["model"])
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
            cut.take_up(subject.models, dict.fromkeys(names, cutoff), None, policy.production, rule.by)
        self.view.settings |= {"model": names[0], "class": None if is_binary else policy.classes[0]}
        self._state(policy.goal, policy.production, rule.by, self.cut)

    def memo[Outcome](self, slot: str, inputs: object, compute: Callable[[], Outcome]) -> Outcome:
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
        return self.rows()

    def rows(self, *, choosing: bool = False) -> Predictions[Any] | None:
        return self.project.predictions(choosing=True) if choosing else self.project.part(self.view.settings["on"])

    @property
    def classes(self) -> Sequence[str | None]:
        """What the class picker offers. None is all classes together."""
        return rows.class_choices if (rows := self.project.predictions()) else [None]

    def _class_or_first(self, name: str | None) -> str | None:
        return name if name in self.classes else self.classes[0]

    @property
    def picked_class(self) -> str | None:
        return self._class_or_first(self.view.settings["class"])

    @property
    def iou(self) -> float:
        return float(self.settings["iou"])

    def _binary(self, predictions: Predictions[Any]) -> Binary:
        def sorted_once() -> Binary:
            found = predictions.binary(self.picked_class, self.iou)
            thread_map(lambda model: model.sweep, found.models)
            return found

        return self.memo(f"subject {predictions.part}", (self.picked_class, self.iou), sorted_once)

    def subject(self, *, choosing: bool = False) -> Binary:
        """The yes-or-no predictions that the threshold pages work on. Validation rows are for `choosing`."""
        predictions = self.rows(choosing=choosing)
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
        if self.cut.goal and not self.cut.by:
            with suppress(InputError):
                decision = self.decision(self.cut.goal, self.cut.production)
        return self.memo("comparison", (subject, decision), lambda: Comparison(subject, decision))

    def cut_at(self, key: str) -> LiveCut:
        """A threshold outlives added and removed files, but not a change to other files altogether."""
        files = {file.id for file in self.project.loaded.used}
        if key not in self._cuts or (files and files.isdisjoint(self._cuts[key].files)):
            self._cuts[key] = LiveCut()
        self._cuts[key].files = files
        return self._cuts[key]

    def cut_for(self, name: str | None) -> LiveCut:
        return self.cut_at(cut_key(self.project.task, name))

    @property
    def cut(self) -> LiveCut:
        return self.cut_for(self.picked_class)

    @property
    def cut_for_volume(self) -> LiveCut:
        """It holds the cases a day, which are the same for every class."""
        return self.cut_at("volume")

    def label_rule(self, model: ClassModel) -> Rule:
        assert self.predictions
        return label_rule(self.predictions, model, self.cut_for)

    def focus[AnyModel: Model](self, models: Sequence[AnyModel]) -> AnyModel:
        return next((model for model in models if model.name == self.view.settings["model"]), models[0])

    @property
    def words(self) -> Words:
        chosen, rows = (
            (self.settings[key] for key in ("item", "items", "event", "vocabulary")),
            self.project.predictions(),
        )
        item, items, event, vocabulary = chosen
        names = tuple(model.name for model in rows.models) if rows else ()
        return words_for(item, items, event, vocabulary, self.picked_class, names)

    @property
    def formulas(self) -> tuple[Metric, ...]:
        return tuple(map(formula_metric, self.settings["formulas"]))

    @property
    def beta(self) -> float:
        return float(self.settings["beta"])
