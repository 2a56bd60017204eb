"""Which model to use for a goal, at which threshold."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cutline import wording
from cutline.analysis.choosing import Choice
from cutline.analysis.contest import Contest
from cutline.analysis.evaluation import evaluation_at
from cutline.analysis.evidence import Evidence, evidence_for, evidence_table
from cutline.analysis.goal_sentences import describe
from cutline.analysis.pairing import SharedRows, why_no_winner
from cutline.analysis.records import ChosenModel, ModelResult
from cutline.analysis.results import ChoiceResult
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.core.goals import Budget, Goal, Production
from cutline.core.lazy import cached_property
from cutline.core.metrics import OUTCOMES
from cutline.core.parallel import side_by_side
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel


class Decision:
    """Every model's choice on all its rows, best first. `unmet` says how close each of the others can get.

    Models are ranked on the rows that they share, since a total over fewer rows is no better a result.
    """

    def __init__(self, predictions: Binary, goal: Goal, production: Production) -> None:
        self.predictions, self.goal, self.production = predictions, goal, production
        outcomes = dict(zip(predictions.models, self._attempts(predictions.models), strict=True))
        refusals = {model: error for model, error in outcomes.items() if isinstance(error, InputError)}
        self.unmet = [f"{wording.quoted(model.name)}: {error.cause}" for model, error in refusals.items()]
        choices = [choice for choice in outcomes.values() if isinstance(choice, Choice)]
        if not choices:
            first = next(iter(refusals.values()))
            raise first if len({error.cause for error in refusals.values()}) == 1 else InputError(" ".join(self.unmet))
        self.shared = SharedRows([choice.model for choice in choices])
        self._judged = self._on_shared_rows(choices)
        self.choices = sorted(choices, key=self._rank)

    def _attempts(self, models: Sequence[BinaryModel], goal: Goal | None = None) -> list[Choice | InputError]:
        def attempt(model: BinaryModel) -> Choice | InputError:
            try:
                return Choice(model, goal or self.goal, self.production, len(self.predictions.models))
            except InputError as error:
                return error

        return side_by_side(attempt, models)

    def _on_shared_rows(self, choices: list[Choice]) -> dict[Choice, Choice]:
        """What each choice is ranked by. One that misses the goal on the shared rows has no entry."""
        models = [choice.model for choice in choices]
        if self.shared.is_paired and all(new is old for new, old in zip(self.shared.models, models, strict=True)):
            return dict(zip(choices, choices, strict=True))
        goal, total = self.goal, max(model.sweep.at(math.inf).total for model in models)
        if isinstance(goal, Budget) and goal.flags >= 1 and not self.production.volume and goal.flags < total:
            # The same count is a larger share of fewer rows.
            goal = Budget(goal.flags / total)
        again = self._attempts(self.shared.models, goal) if self.shared.is_paired or goal != self.goal else choices
        judged = {own: one for own, one in zip(choices, again, strict=True) if isinstance(one, Choice)}
        return judged or dict(zip(choices, choices, strict=True))

    def _standing(self, choice: Choice) -> float:
        """The objective on the shared rows. With none, an amount such as a cost is scaled to the largest file."""
        if (judged := self._judged.get(choice)) is None:
            return math.nan
        largest = max(other.counts.total for other in self._judged.values())
        is_total = self.goal.objective.is_total and judged.counts.total < largest
        return float(judged.value * largest / judged.counts.total) if is_total else judged.value

    def _rank(self, choice: Choice) -> tuple[float, float]:
        if choice not in self._judged:
            return math.inf, 0
        sign = -1 if self.goal.objective.higher_is_better else 1
        return sign * self._standing(choice), self._judged[choice].counts.fp

    def choice_for(self, model: BinaryModel) -> Choice | None:
        return next((choice for choice in self.choices if choice.model is model), None)

    @property
    def tied(self) -> list[Choice]:
        """The best choice, and those that do just as well."""
        return [choice for choice in self.choices if self._rank(choice) == self._rank(self.choices[0])]

    @cached_property
    def _contest(self) -> Contest:
        judged = [self._judged[choice] for choice in self.choices if choice in self._judged]
        is_paired = self.shared.is_paired and all(choice.model in self.shared.models for choice in judged)
        return Contest(judged, is_paired=is_paired, models=len(self.predictions.models))

    def evidence(self, choice: Choice) -> Evidence:
        was_picked = choice is self.choices[0] and len(self.choices) > 1
        return evidence_for(choice, self._contest.luck() if was_picked else None)

    def answer(self) -> str:
        best = self.choices[0]
        name, threshold = wording.quoted(best.model.name), wording.exact(best.file_threshold)
        threshold += f" {best.model.flag_rule}" if best.model.direction == "lower" else ""
        goal, equals = describe(self.goal, self.production), [choice.model.name for choice in self.tied[1:]]
        tie = f" It ties with {wording.listing(equals)}." if equals else ""
        return f"To {goal}, use {name} at a threshold of {threshold}. It {best.outcome()}.{tie}"

    def remarks(self) -> list[str]:
        """What qualifies the answer."""
        best = self.choices[0]
        return list(filter(None, [best.ranges(), self.shared.note]))

    def verdict(self) -> str:
        """Whether the best model's lead is more than chance."""
        best, goal = wording.quoted(self.choices[0].model.name), describe(self.goal, self.production)
        if len(self._judged) == 1:
            return f"Only {best} can {goal}."
        if len(self.tied) > 1:
            return f"No winner. To {goal}, {wording.listing(one.model.name for one in self.tied)} do equally well."
        first, second = (wording.amount(self._standing(choice)) for choice in self.choices[:2])
        figures = (
            f"{self.goal.objective.name} is {first} for {best} and {second} for "
            f"{wording.quoted(self.choices[1].model.name)}"
        )
        if why := why_no_winner([choice.model for choice in self._judged.values()]):
            return f"No winner can be named, because {why}. {figures}."
        if close := [choice.model.name for choice in self._contest.unbeaten()]:
            return (
                f"Too close to call for the goal, which is to {goal}. {figures}, but the lead over "
                f"{wording.listing(close)} could be chance."
            )
        return f"{best} wins for the goal, which is to {goal}. {figures}, and that is unlikely to be chance."

    def outcome_table(self) -> TextTable:
        objective, day = self.goal.objective, " a day" if self.production.volume else ""
        records = [
            {key: self.production.written(getattr(choice.counts, key)) for key in (*OUTCOMES, "flagged")}
            | {key: getattr(choice.counts, key) for key in ("precision", "recall")}
            | {"name": choice.model.name, "threshold": choice.file_threshold, objective.key: choice.value}
            | {"rows": len(choice.model.rows), "standing": self._standing(choice)}
            for choice in self.choices
        ]
        columns: list[TableColumn] = [("Model", "name", str), ("Threshold", "threshold", wording.exact)]
        for heading, key in (("Alerts", "flagged"), ("Caught", "tp"), ("Missed", "fn"), ("False alarms", "fp")):
            columns.append((heading + day, key, wording.count))
        columns += [("Precision", "precision", wording.figure), ("Recall", "recall", wording.figure)]
        if objective.key not in ("precision", "recall"):
            heading = objective.name + (day if objective.key == "cost" else "")
            columns.append((heading, objective.key, wording.amount))
        if any(self._standing(choice) != choice.value for choice in self.choices):
            basis = "on shared rows" if self.shared.is_paired else "at equal size"
            columns += [("Rows", "rows", wording.count), (f"{objective.name} {basis}", "standing", wording.amount)]
        return TextTable.of(records, columns)

    def _record(self, choice: Choice, figures: ModelResult, found: Evidence) -> ChosenModel:
        return ChosenModel(
            **vars(figures),
            objective=choice.value,
            ranked_objective=self._standing(choice),
            near_best_thresholds=choice.model.span_in_file_units(choice.near_best),
            precision_interval=found.precision,
            recall_interval=found.recall,
            objective_interval=found.objective,
            out_of_bag=found.out_of_bag,
            production=choice.projector.record(choice.threshold, choice.unseen) if self.production else None,
        )

    def result(self) -> ChoiceResult[ChosenModel]:
        by_model, best = {choice.model: choice for choice in self.choices}, self.choices[0]
        met = [by_model[model] for model in self.predictions.models if model in by_model]
        shown = replace(self.predictions, models=[choice.model for choice in met])
        base = evaluation_at(shown, [choice.threshold for choice in met])
        evidence = {choice: self.evidence(choice) for choice in self.choices}
        verdict = self.verdict() if len(self.predictions.models) > 1 else None
        return ChoiceResult(
            task=base.task,
            label=base.label,
            positive=base.positive,
            part=base.part,
            notes=[*base.notes, *filter(None, [self.shared.note]), *self.unmet],
            models=[self._record(one, figures, evidence[one]) for one, figures in zip(met, base.models, strict=True)],
            goal=describe(self.goal, self.production),
            objective=self.goal.objective.key,
            winner=best.model.name if len(self.tied) == 1 else None,
            verdict=verdict,
            sentences=list(filter(None, [self.answer(), best.ranges(), verdict])),
            tables=[self.outcome_table(), evidence_table(best, evidence[best])],
        )
