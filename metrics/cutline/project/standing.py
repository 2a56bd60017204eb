"""A project's rule as it stands, whether a goal set it or a hand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from cutline.analysis.decision import Decision
from cutline.analysis.evaluation import thresholds_for
from cutline.analysis.gate import policy_trial
from cutline.analysis.segment_decision import SegmentDecision
from cutline.analysis.shipping import policy_for
from cutline.analysis.trial import Trial, named_alike
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.data.predictions import Predictions
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.policy.rule import Cutoff, LabelCutoff, Rule
from cutline.project.choices import cut_key
from cutline.project.cut import Cut
from cutline.project.project import Project
from cutline.tasks.binary import Binary
from cutline.tasks.classes import ClassModel, Multiclass

CutOf = Callable[[str | None], Cut]


def label_rule(predictions: Predictions[Any], model: ClassModel, cut_of: CutOf) -> Rule:
    """Each label's thresholds for this model, as the slider has them."""
    labels = []
    for name in model.classes:
        cutoff = Cutoff(threshold=model.starting_threshold)
        if (cut := cut_of(name)).moved:
            models = predictions.binary(name).models
            cutoff = cut.cutoff(models, next(one for one in models if one.name == model.name))
        labels.append(LabelCutoff(name=name, **vars(cutoff)))
    return Rule(direction="higher", labels=tuple(labels))


def take_up(decision: Decision | SegmentDecision, cut_of: CutOf, name: str | None) -> None:
    """Moves the thresholds to a decision's: those of the class `name`, or of every label."""
    predictions, goal, production = decision.predictions, decision.goal, decision.production
    if isinstance(decision, Decision):
        cutoffs = {choice.model.name: choice.cutoff for choice in decision.choices}
        return cut_of(name).take_up(decision.predictions.models, cutoffs, goal, production)
    for label in [name] if decision.by else predictions.class_choices:
        rules = {plan.fit.model.name: plan.fit.rule for plan in decision.plans}
        found = {
            key: rule.overall or next((one for one in rule.labels if one.name == label), None)
            for key, rule in rules.items()
        }
        if cutoffs := {key: cutoff for key, cutoff in found.items() if cutoff}:
            cut_of(label).take_up(predictions.binary(label).models, cutoffs, goal, production, decision.by)


def class_in_focus(project: Project, predictions: Predictions[Any]) -> str | None:
    picked, offered = project.choices.positive, predictions.class_choices
    return picked if picked in offered else offered[0]


def subject_of(project: Project, predictions: Predictions[Any]) -> Binary:
    return predictions.binary(class_in_focus(project, predictions), project.choices.iou)


def is_for_all_labels(project: Project) -> bool:
    return project.task == "multilabel" and not project.choices.for_one_class


def decision_for(project: Project) -> Decision | SegmentDecision:
    """For the goal that the project states."""
    choices, chosen, test = project.choices, project.rows(choosing=True), project.test_rows()
    assert choices.goal
    if isinstance(chosen, Multiclass) and is_for_all_labels(project) and not choices.by:
        return SegmentDecision(chosen, choices.goal, choices.production, test)
    subject, test_subject = (part.binary(choices.positive, choices.iou) if part else None for part in (chosen, test))
    assert subject
    if choices.by:
        return SegmentDecision(subject, choices.goal, choices.production, test_subject, choices.by)
    return Decision(subject, choices.goal, choices.production, test_subject)


def with_goal_in_use(project: Project, goal: Goal, production: Production, by: Sequence[str] = ()) -> Project:
    """The thresholds go where the goal puts them, and its best model comes into focus."""
    is_formula = goal.objective.is_formula and goal.objective.key not in project.choices.formulas
    formulas = (*project.choices.formulas, *[goal.objective.key] * is_formula)
    choices = replace(project.choices, goal=goal, production=production, by=tuple(by), formulas=formulas)
    decision = decision_for(replace(project, choices=choices))
    if isinstance(decision, SegmentDecision):
        decision.refuse_unmet(decision.plans[0])
    cuts = {key: cut.copy() for key, cut in choices.cuts.items()}
    name = class_in_focus(project, project.rows())
    take_up(decision, lambda label: cuts.setdefault(cut_key(project.task, label), Cut()), name)
    best = decision.choices[0].model if isinstance(decision, Decision) else decision.plans[0].fit.model
    return replace(project, choices=replace(choices, cuts=cuts, model=best.name))


def with_threshold(project: Project, threshold: float) -> Project:
    """For every model, and for every label unless one class is meant."""
    rows, choices, cuts = project.rows(), project.choices, dict(project.choices.cuts)
    for name in rows.class_choices if is_for_all_labels(project) else [choices.positive]:
        subject = rows.binary(name, choices.iou)
        moved = dict(zip((model.name for model in subject.models), thresholds_for(subject, threshold), strict=True))
        is_shared = not any(model.is_summary for model in subject.models)
        cuts[cut_key(project.task, name)] = Cut(shared=is_shared, moved=moved, is_by_hand=True)
    return replace(project, choices=replace(choices, cuts=cuts))


def _model_named(rows: Predictions[Any], name: str) -> Any:
    return next((model for model in rows.models if model.name == name), None)


def standing_trials(project: Project, name: str, *, for_all_labels: bool) -> tuple[Trial, Trial | None]:
    """A model's thresholds as they stand. They keep the goal that last set them, so that its limits can be checked."""
    choices, shown, test = project.choices, project.rows(), project.test_rows()
    rows = next((part for part in (project.rows(choosing=True), shown) if _model_named(part, name)), shown)
    if for_all_labels:
        rule = label_rule(rows, _model_named(rows, name), lambda label: choices.cut(project.task, label))
        cuts = [choices.cut(project.task, label.name) for label in rule.labels]
    else:
        cuts = [choices.cut(project.task, class_in_focus(project, shown))]
        rows, test = subject_of(project, rows), subject_of(project, test) if test else None
        if (model := _model_named(rows, name)) is None:
            raise InputError("The model in focus has no scores for this class.")
        rule = Rule(direction=model.direction, overall=cuts[0].cutoff(rows.models, model))
    goal, production = cuts[0].goal, cuts[0].production
    if not goal or goal.review != rule.has_bands or any(cut.goal != goal for cut in cuts):
        goal, production = None, Production()
    fit = Trial(_model_named(rows, name), rule, goal, production, rows.part)
    return fit, fit.on(named_alike(test, rows))


def segment_trials(project: Project, name: str) -> tuple[Trial, Trial | None] | None:
    """A model's rule, if each group or each label has a threshold of its own."""
    rows = project.rows()
    cut = project.choices.cut(project.task, class_in_focus(project, rows))
    if cut.by and cut.goal:
        choices = replace(project.choices, goal=cut.goal, production=cut.production, by=cut.by)
        decision = decision_for(replace(project, choices=choices))
        assert isinstance(decision, SegmentDecision)
        return next(((plan.fit, plan.test) for plan in decision.plans if plan.fit.model.name == name), None)
    if cut.by and project.policy and project.is_read_by_policy(model := _model_named(subject_of(project, rows), name)):
        return policy_trial(project.policy, model, rows.part), None
    return standing_trials(project, name, for_all_labels=True) if is_for_all_labels(project) else None


def policy_of(project: Project, *, as_on_the_slider: bool = False) -> Policy:
    """The one that is open, or else that of the model in focus. The slider shows one class, and no groups."""
    if project.policy and not as_on_the_slider:
        return project.policy
    rows, choices = project.rows(), project.choices
    name, picked = choices.focus(rows.models).name, class_in_focus(project, rows)
    fit, test = (None if as_on_the_slider else segment_trials(project, name)) or standing_trials(
        project, name, for_all_labels=False
    )
    policy = policy_for(fit, None if fit.rule.labels else picked, test)
    cuts = [choices.cut(project.task, one.name) for one in fit.rule.labels] or [choices.cut(project.task, picked)]
    is_by_hand = any(cut.is_by_hand or (cut.by and not fit.rule.by) for cut in cuts)
    return replace(policy, purpose=None) if is_by_hand else policy
