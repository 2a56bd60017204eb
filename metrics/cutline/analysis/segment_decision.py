"""Which model to use for a goal, where each label or each group has a threshold of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.answers import outcome, savings_of_rule
from cutline.analysis.data_check import data_check
from cutline.analysis.decision import combined_refusal, named_or_best, refusal_sentences
from cutline.analysis.evaluation import model_result
from cutline.analysis.goal_sentences import describe, in_sentence, on_scaling
from cutline.analysis.group_gain import group_gain, on_gain
from cutline.analysis.groups import gaps_of
from cutline.analysis.records import ChosenLabels, ChosenModel, Gaps, GroupGain, count_figures
from cutline.analysis.results import ChoiceResult
from cutline.analysis.segment_rules import on_unmet, rule_by_group, rule_by_label
from cutline.analysis.shipping import policy_for, why_no_policy
from cutline.analysis.text_table import TextTable
from cutline.analysis.trial import FEWEST_IN_GROUP, Trial, named_alike
from cutline.analysis.trial_sentences import confirmation_table, limits_table, on_test_rows, segment_table
from cutline.core.goals import Goal
from cutline.core.metrics import Counts
from cutline.core.production import Production
from cutline.data.predictions import Predictions
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.tasks.binary import Binary, BinaryModel
from cutline.tasks.classes import ClassModel, Multiclass

_MOST_REFUSALS = 3


@dataclass(frozen=True, eq=False)
class Plan:
    """One model's rule on the rows that chose it and on the test rows. `unmet` labels are left out of the rule."""

    fit: Trial
    test: Trial | None
    unmet: dict[str, str]
    overall_meets_goal: bool = True

    @cached_property
    def savings(self) -> list[str]:
        return list(savings_of_rule(self.fit))


class SegmentDecision:
    """Each model's plan, best first. With `by` the rule is for those columns' groups, and otherwise for each label."""

    def __init__(
        self,
        predictions: Binary | Multiclass,
        goal: Goal,
        production: Production,
        test: Predictions[Any] | None = None,
        by: Sequence[str] = (),
    ) -> None:
        self.predictions, self.goal, self.production, self.by = predictions, goal, production, by
        self.test: Predictions[Any] | None = named_alike(test, predictions)
        plans, refusals = [], dict[str, InputError]()
        for model in predictions.models:
            try:
                plans.append(self._plan(model))
            except InputError as error:
                refusals[model.name] = error
        self.unmet = refusal_sentences(refusals)
        if not plans:
            raise combined_refusal(refusals, _MOST_REFUSALS)
        self.plans, self._gains = sorted(plans, key=self._rank), dict[Plan, GroupGain | None]()

    def _plan(self, model: BinaryModel | ClassModel) -> Plan:
        goal, production, models = self.goal, self.production, len(self.predictions.models)
        if isinstance(model, ClassModel):
            rule, unmet = rule_by_label(model, goal, production, models)
            fit = Trial(model, rule, goal, production, self.predictions.part)
            return Plan(fit, fit.on(self.test), unmet)
        rule, is_met, members = rule_by_group(model, self.by, goal, production, models)
        fit = Trial(model, rule, goal, production, self.predictions.part).split_as(members)
        return Plan(fit, fit.on(self.test), {}, is_met)

    def _rank(self, plan: Plan) -> tuple[int, float]:
        objective, fit = self.goal.objective, plan.fit
        # A total is no better for being over fewer rows.
        value = fit.objective / (fit.expected(fit.counts).total if objective.is_total else 1)
        return len(plan.unmet), math.inf if math.isnan(value) else -value if objective.higher_is_better else value

    def policy(self, plan: Plan) -> Policy:
        return policy_for(plan.fit, getattr(self.predictions, "positive", None), plan.test)

    def answer(self, plan: Plan) -> str:
        fit, rule = plan.fit, plan.fit.rule
        kind = "label" if rule.labels else wording.listing(rule.by)
        done = outcome(fit.expected(fit.counts), None if rule.labels else self.goal, self.production)
        scope = "for each label" if rule.labels else "in each group" if self.goal.budget is None else "over the groups"
        sentences = [
            f"To {describe(self.goal, self.production)}, {scope}, use {wording.quoted(fit.model.name)} with a "
            f"threshold for each {kind}.",
            f"{'Taking any label as one, it' if rule.labels else 'In all, it'} {done}.",
            ""
            if self._rank(plan) == self._rank(self.plans[0])
            else f"{wording.quoted(self.plans[0].fit.model.name)} does better.",
        ]
        return " ".join(filter(None, [*sentences, on_scaling(self.production)]))

    def confirmation(self, plan: Plan) -> str | None:
        return on_test_rows(plan.fit, plan.test, self.test)

    def remarks(self, plan: Plan) -> list[str]:
        rule = plan.fit.rule
        if rule.overall is None:
            return []
        sentences = [f"A new or empty group takes a threshold of {wording.exact(rule.overall.threshold)}."]
        if small := [group for group in rule.groups if group.is_small]:
            sentences.append(
                f"With under {FEWEST_IN_GROUP} cases of a class, {wording.listing(one.name for one in small)} "
                f"{'take' if small[1:] else 'takes'} the threshold for all rows, {wording.exact(small[0].threshold)}."
            )
        if not plan.overall_meets_goal:
            sentences.append("No one threshold meets the goal on all the rows, so that is the one with the best F1.")
        gain = self.gain(plan)
        return [
            *plan.savings,
            *([on_gain(gain, plan.fit, plan.test)] if gain else []),
            " ".join(sentences),
        ]

    def gain(self, plan: Plan) -> GroupGain | None:
        if plan not in self._gains:
            self._gains[plan] = group_gain(plan.fit, plan.test, len(self.predictions.models))
        return self._gains[plan]

    def ranking(self) -> TextTable:
        objective = self.goal.objective
        is_mean = not self.by and not objective.is_total
        heading = f"Mean {in_sentence(objective.name)} of the labels" if is_mean else objective.name
        return TextTable(
            ["Model", heading], [[one.fit.model.name, objective.write(one.fit.objective)] for one in self.plans]
        )

    def _record(self, plan: Plan) -> ChosenModel | ChosenLabels:
        model, fit, test = plan.fit.model, plan.fit.record(), plan.test.record() if plan.test else None
        if isinstance(model, ClassModel):
            assert fit.any
            size = {"name": model.name, "rows": len(model.rows), "dropped_rows": model.rows.dropped}
            return ChosenLabels(**size, objective=fit.objective, classes=fit.classes, any=fit.any, test=test)  # type: ignore[arg-type]
        overall = plan.fit.rule.overall
        assert overall
        figures = vars(model_result(model, model.from_file_units(overall.threshold))) | vars(
            count_figures(plan.fit.counts)
        )
        shared = {key: fit[key] for key in ("objective", "precision_interval", "recall_interval", "review", "groups")}
        cells = ([one[key] for one in fit.groups] for key in ("tp", "fp", "fn", "tn"))
        figures |= shared | {
            "gaps": Gaps(**{key: float(one) for key, one in gaps_of(Counts(*map(np.array, cells))).items()})
        }
        return ChosenModel(
            **figures,
            gain=self.gain(plan) if plan is self.plans[0] else None,
            ranked_objective=fit.objective,
            review_from=overall.review_from,
            test=test,
        )

    def refuse_unmet(self, plan: Plan) -> None:
        """A rule that leaves a label out would never flag it."""
        if plan.unmet:
            raise InputError(
                f"{on_unmet(plan.unmet)} Loosen the goal, or leave such labels out.",
                option="ignore_label",
                suggested=list(plan.unmet),
            )

    def result(self, name: str | None = None) -> ChoiceResult[Any]:
        best, predictions = named_or_best({plan.fit.model.name: plan for plan in self.plans}, name), self.predictions
        self.refuse_unmet(best)
        whole = {plan.fit.model: plan for plan in self.plans if not plan.unmet}
        notes = data_check(predictions) if isinstance(predictions, Binary) else predictions.notes
        partial = [
            f"{wording.quoted(plan.fit.model.name)}: {on_unmet(plan.unmet)}" for plan in self.plans if plan.unmet
        ]
        tables = [segment_table(best.fit), self.ranking() if self.plans[1:] else None]
        if best.test:
            tables += [
                limits_table(best.test.checks) if best.test.checks else None,
                confirmation_table(best.fit, best.test),
            ]
        return ChoiceResult(
            task=predictions.task,
            label=predictions.label,
            positive=getattr(predictions, "positive", None),
            part=predictions.part,
            notes=[*(note.with_option() for note in notes), *self.unmet, *partial],
            models=[self._record(whole[model]) for model in predictions.models if model in whole],
            goal=describe(self.goal, self.production),
            objective=self.goal.objective.key,
            winner=None
            if self.plans[1:] and self._rank(self.plans[0]) == self._rank(self.plans[1])
            else self.plans[0].fit.model.name,
            verdict=None,
            sentences=list(filter(None, [self.answer(best), self.confirmation(best), *self.remarks(best)])),
            tables=list(filter(None, tables)),
            shipped=why_no_policy(best.fit.model) or self.policy(best),
        )
