"""Which model to use for a goal, at which threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter

from cutline import wording
from cutline.analysis.answers import band_table, catches_nothing, instruction, outcome_of, savings, why_nothing
from cutline.analysis.choosing import Choice
from cutline.analysis.evaluation import evaluation_at
from cutline.analysis.evidence import Evidence, evidence_for, evidence_table
from cutline.analysis.goal_sentences import describe, on_scaling
from cutline.analysis.model_selection import ModelSelection
from cutline.analysis.pairing import SharedRows, pair, why_no_winner
from cutline.analysis.records import ChosenModel, ModelResult
from cutline.analysis.results import ChoiceResult
from cutline.analysis.shipping import policy_for, why_no_policy
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.analysis.trial import Trial, band_of, named_alike
from cutline.analysis.trial_sentences import confirmation_table, on_test_rows
from cutline.core.goals import Goal
from cutline.core.parallel import thread_map
from cutline.core.production import Production
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.policy.rule import Rule
from cutline.tasks.binary import Binary, BinaryModel

_MOST_REFUSALS = 5


def named_or_best[Picked](ranked: Mapping[str, Picked], name: str | None) -> Picked:
    if name is not None and name not in ranked:
        raise InputError(
            f"No model called {wording.quoted(name)} meets the goal.", option="model", candidates=list(ranked)
        )
    return next(iter(ranked.values())) if name is None else ranked[name]


def refusal_sentences(refusals: Mapping[str, InputError]) -> list[str]:
    """Why each model, given by its name, can't meet the goal."""
    return [f"{wording.quoted(name)}: {error.cause}" for name, error in refusals.items()]


def combined_refusal(refusals: Mapping[str, InputError], most: int) -> InputError:
    """The error to raise when no model meets the goal: their common cause, or else the first `most` causes."""
    if len({error.cause for error in refusals.values()}) == 1:
        return next(iter(refusals.values()))
    return InputError(" ".join(refusal_sentences(refusals)[:most]))


class Decision:
    """Every model's choice on all its rows, best first. `unmet` says how close each of the others can get.

    Models are ranked on the rows that they share, since a total over fewer rows is no better a result. The `test`
    rows have no say in any choice, and only confirm it.
    """

    def __init__(self, predictions: Binary, goal: Goal, production: Production, test: Binary | None = None) -> None:
        self.predictions, self.goal, self.production = predictions, goal, production
        self.test = named_alike(test, predictions)
        outcomes = dict(zip(predictions.models, self._attempts(predictions.models), strict=True))
        refusals = {model.name: error for model, error in outcomes.items() if isinstance(error, InputError)}
        self.unmet = refusal_sentences(refusals)
        choices = [choice for choice in outcomes.values() if isinstance(choice, Choice)]
        if not choices:
            raise combined_refusal(refusals, _MOST_REFUSALS)
        self.shared = SharedRows([choice.model for choice in choices])
        self._shared_choices = self._on_shared_rows(choices)
        self.choices = sorted(choices, key=self._rank)
        self._trials: dict[Choice, tuple[Trial, Trial | None]] = {}

    def _attempts(self, models: Sequence[BinaryModel], goal: Goal | None = None) -> list[Choice | InputError]:
        def attempt(model: BinaryModel) -> Choice | InputError:
            try:
                return Choice(model, goal or self.goal, self.production, len(self.predictions.models))
            except InputError as error:
                return error

        return thread_map(attempt, models)

    def _on_shared_rows(self, choices: list[Choice]) -> dict[Choice, Choice]:
        """Maps each choice to the same model's choice on the rows that all models share, which is what ranks it.

        A model that misses the goal on those rows has no entry.
        """
        models = [choice.model for choice in choices]
        if self.shared.is_paired and all(new is old for new, old in zip(self.shared.models, models, strict=True)):
            return dict(zip(choices, choices, strict=True))
        goal, total = self.goal, max(model.sweep.at(math.inf).total for model in models)
        if goal.budget is not None and 1 <= goal.budget < total and not self.production.volume:
            # The same count is a larger share of fewer rows.
            goal = replace(goal, budget=goal.budget / total)
        again = self._attempts(self.shared.models, goal) if self.shared.is_paired or goal != self.goal else choices
        judged = {own: one for own, one in zip(choices, again, strict=True) if isinstance(one, Choice)}
        return judged or dict(zip(choices, choices, strict=True))

    def _ranked_objective(self, choice: Choice) -> float:
        """The objective on the shared rows. If no rows are shared, a total is scaled to the largest file."""
        if (judged := self._shared_choices.get(choice)) is None:
            return math.nan
        largest = max(other.counts.total for other in self._shared_choices.values())
        is_total = self.goal.objective.is_total and judged.counts.total < largest
        return float(judged.value * largest / judged.counts.total) if is_total else judged.value

    def _rank(self, choice: Choice) -> tuple[float, float]:
        if choice not in self._shared_choices:
            return math.inf, 0
        sign = -1 if self.goal.objective.higher_is_better else 1
        return sign * self._ranked_objective(choice), self._shared_choices[choice].counts.fp

    def choice_for(self, model: BinaryModel) -> Choice | None:
        return next((choice for choice in self.choices if choice.model.name == model.name), None)

    @property
    def tied(self) -> list[Choice]:
        """The best choice, and those that do just as well."""
        return [choice for choice in self.choices if self._rank(choice) == self._rank(self.choices[0])]

    @cached_property
    def _selection(self) -> ModelSelection:
        judged = [self._shared_choices[choice] for choice in self.choices if choice in self._shared_choices]
        is_paired = self.shared.is_paired and all(choice.model in self.shared.models for choice in judged)
        return ModelSelection(judged, is_paired=is_paired, models=len(self.predictions.models))

    def evidence(self, choice: Choice) -> Evidence:
        was_picked = choice is self.choices[0] and len(self.choices) > 1
        return evidence_for(choice, self._selection.selection_bias() if was_picked else None)

    def trials(self, choice: Choice) -> tuple[Trial, Trial | None]:
        """The choice on the rows that made it, and on the test rows."""
        if choice not in self._trials:
            rule = Rule(direction=choice.model.direction, overall=choice.cutoff)
            fit = Trial(choice.model, rule, self.goal, self.production, self.predictions.part)
            self._trials[choice] = fit, fit.on(self.test)
        return self._trials[choice]

    def policy(self, choice: Choice) -> Policy:
        fit, test = self.trials(choice)
        return policy_for(fit, self.predictions.positive, test)

    def answer(self, choice: Choice) -> str:
        goal, name = describe(self.goal, self.production), wording.quoted(choice.model.name)
        if catches_nothing(choice):
            subject = (
                "No model catches anything"
                if self.choices[1:] and all(map(catches_nothing, self.choices))
                else f"{name} catches nothing"
            )
            return f"{subject}, if the goal is to {goal}: it is best to flag nothing. {why_nothing(choice)}"
        equals = [
            other.model.name
            for other in self.choices
            if other is not choice and self._rank(other) == self._rank(choice)
        ]
        sentences = [f"To {goal}, {instruction(choice.model, choice.cutoff)}.", f"It {outcome_of(choice)}."]
        sentences += (
            [] if choice.model.hard or choice.counts.total != choice.counts.flagged else ["That flags every case."]
        )
        sentences += [f"It ties with {wording.listing(equals)}."] if equals else []
        sentences += [] if choice in self.tied else [f"{wording.quoted(self.choices[0].model.name)} does better."]
        return " ".join(filter(None, [*sentences, on_scaling(self.production)]))

    def confirmation(self, choice: Choice) -> str | None:
        return on_test_rows(*self.trials(choice), self.test)

    def remarks(self, choice: Choice) -> list[str]:
        """What qualifies the answer."""
        weight = (schema := choice.model.rows.schema) and not schema.is_summary and schema.weight
        weighted = f"Counts are weighted by {wording.quoted(weight)}." if weight else None
        return list(
            filter(None, [*savings(choice, self.predictions.part), weighted, choice.ranges(), self.shared.note])
        )

    def band_table(self, choice: Choice) -> TextTable | None:
        return band_table(choice.model, choice.cutoff, choice.counts, self.production) if self.goal.review else None

    @cached_property
    def _why_no_winner(self) -> str | None:
        best, *others = (choice.model for choice in self.choices)
        # On the rows that it shares with another model, the best could well lose.
        if not self.shared.is_paired and any(pair(best, other).indices for other in others):
            return "only some of the models share rows, and those must be compared by themselves"
        return why_no_winner([choice.model for choice in self._shared_choices.values()])

    def verdict(self) -> str:
        """Whether the best model's lead is more than chance."""
        best, goal = wording.quoted(self.choices[0].model.name), describe(self.goal, self.production)
        if len(self._shared_choices) == 1:
            return f"Only {best} can {goal}."
        if len(self.tied) > 1:
            return f"No winner. To {goal}, {wording.listing(one.model.name for one in self.tied)} do equally well."
        first, second = (self.goal.objective.write(self._ranked_objective(choice)) for choice in self.choices[:2])
        figures = (
            f"{self.goal.objective.name} {'are' if self.goal.objective.key == 'reviewed' else 'is'} {first} for "
            f"{best} and {second} for "
            f"{wording.quoted(self.choices[1].model.name)}"
        )
        if why := self._why_no_winner:
            return f"No winner can be named, because {why}. {figures}."
        if close := [choice.model.name for choice in self._selection.within_chance_of_best()]:
            return (
                f"Too close to call for the goal, which is to {goal}. {figures}, but the lead over "
                f"{wording.listing(close)} could be chance."
            )
        return f"{best} wins for the goal, which is to {goal}. {figures}, and that is unlikely to be chance."

    def outcome_table(self) -> TextTable:
        objective, day = self.goal.objective, self.production.period
        with_reviews = {"Reviews": "reviewed.flagged", "Caught or reviewed": "kept.tp"}
        caught = with_reviews if self.goal.review else {"Caught": "kept.tp"}
        figures = {"Alerts": "flagged", **caught, "Missed": "kept.fn", "False alarms": "fp"}
        records = [
            {key: self.production.written(attrgetter(key)(choice.counts)) for key in figures.values()}
            | {"precision": choice.counts.precision, "recall": choice.counts.kept.recall}
            | {"name": choice.model.name, **vars(choice.cutoff), "objective": choice.value}
            | {"rows": len(choice.model.rows), "standing": self._ranked_objective(choice)}
            | ({"threshold": None} if choice.model.hard else {})
            for choice in self.choices
        ]
        columns: list[TableColumn] = [("Model", "name", str)]
        columns += [("Threshold", "threshold", lambda at: wording.UNDEFINED if at is None else wording.exact(at))]
        columns += [("Review from", "review_from", wording.exact)] if self.goal.review else []
        columns += [(heading + day, key, wording.count) for heading, key in figures.items()]
        columns += [("Precision", "precision", wording.percent), ("Recall", "recall", wording.percent)]
        if costs := self.goal.costs:
            columns.append((objective.name + day, "objective", partial(wording.money, currency=costs.currency)))
        elif objective.key not in ("precision", "recall", "reviewed"):
            columns.append((objective.name, "objective", objective.write))
        if any(self._ranked_objective(choice) != choice.value for choice in self.choices):
            basis = "on shared rows" if self.shared.is_paired else "at equal size"
            columns += [("Rows", "rows", wording.count), (f"{objective.name} {basis}", "standing", objective.write)]
        return TextTable.of(records, columns)

    def _record(self, choice: Choice, figures: ModelResult, found: Evidence) -> ChosenModel:
        return ChosenModel(
            **vars(figures),
            objective=choice.value,
            ranked_objective=self._ranked_objective(choice),
            near_best_thresholds=None if self.goal.review else choice.model.span_in_file_units(choice.near_best),
            precision_interval=found.precision,
            recall_interval=found.recall,
            objective_interval=found.objective,
            out_of_bag=found.out_of_bag,
            production=choice.projector.record(choice.sample_counts, choice.unseen) if self.production else None,
            review_from=choice.cutoff.review_from,
            review=band_of(choice.sample_counts) if self.goal.review else None,
            test=test.record() if (test := self.trials(choice)[1]) else None,
        )

    def result(self, name: str | None = None) -> ChoiceResult[ChosenModel]:
        """The sentences and the policy are those of the model with this `name`, or else of the best."""
        by_model = {choice.model: choice for choice in self.choices}
        best = named_or_best({choice.model.name: choice for choice in self.choices}, name)
        met = [by_model[model] for model in self.predictions.models if model in by_model]
        shown = replace(self.predictions, models=[choice.model for choice in met])
        base = evaluation_at(shown, [choice.threshold for choice in met])
        evidence = {choice: self.evidence(choice) for choice in self.choices}
        verdict = self.verdict() if len(self.predictions.models) > 1 else None
        fit, test = self.trials(best)
        tables = [self.outcome_table(), self.band_table(best), confirmation_table(fit, test) if test else None]
        remarks = [remark for remark in self.remarks(best) if remark != self.shared.note]
        return ChoiceResult(
            task=base.task,
            label=base.label,
            positive=base.positive,
            part=base.part,
            notes=[*base.notes, *filter(None, [self.shared.note]), *self.unmet],
            models=[self._record(one, figures, evidence[one]) for one, figures in zip(met, base.models, strict=True)],
            goal=describe(self.goal, self.production),
            objective=self.goal.objective.key,
            winner=self.choices[0].model.name if len(self.tied) == 1 else None,
            verdict=verdict,
            sentences=list(filter(None, [self.answer(best), self.confirmation(best), " ".join(remarks), verdict])),
            tables=[*filter(None, tables), evidence_table(best, evidence[best])],
            shipped=why_no_policy(best.model) or self.policy(best),
        )
