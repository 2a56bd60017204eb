"""What a report is to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cutline.analysis.comparison import Comparison
from cutline.analysis.counting import Counter
from cutline.analysis.multiclass import most_accurate_first
from cutline.analysis.overview import Overview
from cutline.analysis.trial import Trial
from cutline.core.formula import formula_metric
from cutline.core.goals import Costs, Goal
from cutline.core.metrics import Metric
from cutline.core.production import Production
from cutline.data.predictions import Predictions
from cutline.project.project import Project
from cutline.project.standing import class_in_focus, segment_trials
from cutline.tasks.binary import BinaryModel
from cutline.views.words import Words, chosen_words


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What the author recommends. Their text and their choice of sections are in the project's choices."""

    focus: BinaryModel
    thresholds: Mapping[BinaryModel, float]
    review_from: Mapping[BinaryModel, float] | None
    shared: bool
    goal: Goal | None
    production: Production
    costs: Costs | None
    # A rule for each label or group: on the rows that chose it, and on the test rows.
    whole: tuple[Trial, Trial | None] | None
    words: Words
    formulas: Sequence[Metric]
    # All the classes or all the boxes, where the thresholds are set on one view of them.
    source: Predictions[Any]
    # For multiclass data in which no class has been given a threshold: the model's figures over all classes.
    all_classes: Overview | None

    @property
    def threshold(self) -> float:
        return self.focus.exact_threshold(self.thresholds[self.focus])

    @property
    def edges(self) -> tuple[float, float | None]:
        return self.threshold, self.review_from[self.focus] if self.review_from else None


def brief_of(project: Project, comparison: Comparison) -> Brief:
    """With no model in focus, it is about the leading one."""
    choices, models, name = project.choices, comparison.models, class_in_focus(project, project.rows())
    cut, focus = choices.cut(project.task, name), choices.focus(comparison.ranked)
    source, all_classes = project.rows(choosing=cut.goal is not None), None
    if source.task == "multiclass" and not (cut.moved or choices.for_one_class):
        ranked = most_accurate_first(list(map(Overview, source.models)))
        all_classes = next((one for one in ranked if one.model.name == choices.model), ranked[0])
        focus = next((model for model in models if model.name == all_classes.model.name), focus)
    thresholds, reviews = cut.thresholds(models), cut.reviews(models)
    # A goal is named only while the threshold is still the one that it gives.
    best = comparison.decision.choice_for(focus) if comparison.decision and not cut.by else None
    now = Counter(focus).at(thresholds[focus], reviews[focus] if reviews else None)
    is_its_own = best and (now.flagged, now.kept.flagged) == (
        best.sample_counts.flagged,
        best.sample_counts.kept.flagged,
    )
    priced = cut.goal if is_its_own else choices.goal
    return Brief(
        focus=focus,
        thresholds=thresholds,
        review_from=reviews,
        shared=cut.is_shared(models),
        goal=cut.goal if is_its_own else None,
        production=cut.production if is_its_own else choices.production,
        costs=priced.costs if priced else None,
        whole=segment_trials(project, focus.name),
        words=chosen_words(choices, name, models),
        formulas=tuple(map(formula_metric, choices.formulas)),
        source=source,
        all_classes=all_classes,
    )
