"""From a goal to each model's threshold, and whether that will hold on new data."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import evaluation_at
from cutline.analysis.goal_sentences import describe, shortfall
from cutline.analysis.records import ChosenModel, ModelResult, Projection
from cutline.analysis.results import ChoiceResult
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.core.arrays import Array, Interval, evenly
from cutline.core.formula import named_metric
from cutline.core.goals import (
    Budget,
    Goal,
    LowestCost,
    Maximize,
    MinPrecision,
    MinRecall,
    PricedCounts,
    Production,
    best_of,
)
from cutline.core.metrics import METRICS, OUTCOMES, Counts, Metric
from cutline.core.parallel import side_by_side
from cutline.core.stats.bootstrap import class_bins
from cutline.core.stats.out_of_bag import OutOfBag, out_of_bag
from cutline.core.stats.significance import metric_interval
from cutline.core.sweep import Tally
from cutline.core.thresholds import landmarks
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel

# Thresholds whose objective is within this share of the best are about as good.
NEAR_BEST = 0.02
_CURVE_POINTS = 500


def goal_from(
    *,
    maximize: str | None,
    recall: float | None,
    confidence: float | None,
    precision: float | None,
    budget: float | None,
    cost_of: dict[str, float | None],
    amount: str | None,
) -> Goal | None:
    """The goal that the keywords name, if any. `cost_of` is by outcome."""
    costs = {key: cost for key, cost in cost_of.items() if cost is not None}
    if confidence is not None and recall is None:
        raise InputError("A confidence is for a recall floor.", option="min_recall")
    if amount is not None:
        costs.setdefault("fn", 1.0)
    for key in ("fp", "fn"):
        if costs and key not in costs:
            raise InputError("The costs of a false alarm and of a miss are both needed.", option=f"cost_{key}")
    goals = [
        None if maximize is None else Maximize(named_metric(maximize)),
        None if recall is None else MinRecall(recall, confidence),
        None if precision is None else MinPrecision(precision),
        None if budget is None else Budget(budget),
        LowestCost(**costs, amount=amount) if costs else None,
    ]
    given = [goal for goal in goals if goal]
    if len(given) > 1:
        raise InputError("Give one goal at a time.")
    return given[0] if given else None


@dataclass(frozen=True)
class Evidence:
    precision: Interval | None
    recall: Interval | None
    objective: Interval | None
    out_of_bag: OutOfBag | None


class Choice:
    """One model's threshold for a goal. `counts` are in production's terms, where those were given."""

    def __init__(self, model: BinaryModel, goal: Goal, production: Production) -> None:
        self.model, self.production, sweep = model, production, model.sweep
        if production and not sweep.has_true_negatives:
            raise InputError("Detections have no total number of cases, so they can't be scaled to production.")
        if production.prevalence and not (sweep.real_cases and sweep.negatives.total):
            raise InputError("The rows are all of one class, so another share of positives can't be worked out.")
        if isinstance(goal, MinRecall) and goal.confidence and model.why_no_intervals:
            raise InputError(f"There can be no guarantee, because {model.why_no_intervals}.")
        if goal.objective.needs_true_negatives and not sweep.has_true_negatives:
            raise InputError(f"{goal.objective.name} needs true negatives, and detections have none.")
        self.goal = goal.for_sample(sweep.real_cases)
        self._amounts = _amounts(model, goal.amount) if isinstance(goal, LowestCost) and goal.amount else None
        cuts = sweep.cuts if goal.false_alarms_can_help or not sweep.positives.total else sweep.corner_cuts
        self._searched = cuts.thresholds
        counts = production.project(self._priced(cuts.counts, cuts.thresholds))
        merit = self.goal.merit(counts)
        best = int(best_of(merit))
        if not np.isfinite(merit[best]):
            raise InputError(shortfall(self.goal, counts))
        self.threshold = model.shown_threshold(cuts.thresholds[best])
        self.counts = self.counts_at(self.threshold)
        self.value = float(goal.objective.of(self.counts))
        self.near_best = self._reaching(merit, merit[best] - NEAR_BEST * abs(merit[best]))

    @property
    def file_threshold(self) -> float:
        return float(self.model.to_file_units(self.threshold))

    def _reaching(self, merit: Array, level: float) -> Interval:
        """The lowest and the highest threshold with this merit."""
        first, last = np.flatnonzero(merit >= level)[[0, -1]]
        # The range can run on among the false alarms that the search passed over.
        others, ends = self.model.sweep.negatives.scores, np.append(self._searched, -np.inf)[[last + 1, last]]
        skipped = evenly(others[slice(*others.searchsorted(ends))], _CURVE_POINTS)
        low = skipped[self.goal.merit(self.counts_at(skipped)) >= level].min(initial=self._searched[last])
        return self.model.shown_threshold(low), self.model.shown_threshold(self._searched[first])

    def _priced(self, counts: Counts, thresholds: Any) -> Counts:
        if self._amounts is None:
            return counts
        return PricedCounts(**vars(counts), missed_amount=self._amounts.total - self._amounts.at_or_above(thresholds))

    def counts_at(self, thresholds: Any) -> Counts:
        return self.production.project(self._priced(self.model.sweep.at(thresholds), thresholds))

    def curve_thresholds(self) -> Array:
        """Rising thresholds that trace the goal's curve, the chosen one among them."""
        marks = np.unique([*landmarks([self.model.sweep], _CURVE_POINTS), self.threshold, *self.near_best])
        return np.asarray(marks[np.isfinite(marks)])

    def _interval(self, metric: Metric) -> Interval | None:
        return metric_interval(
            self.model.sweep.at(self.threshold), lambda counts: metric.of(self.production.project(counts))
        )

    def evidence(self) -> Evidence | None:
        """None where the rows can't be resampled."""
        if self.model.why_no_intervals:
            return None
        sweep = self.model.sweep
        precision, recall = self._interval(METRICS["precision"]), self._interval(METRICS["recall"])
        # The spread of a cost in amounts is not that of the four counts.
        objective = None if self._amounts else self._interval(self.goal.objective)
        # Finest around the choice, where the resamples will choose too.
        every = self._searched
        at = np.count_nonzero(every >= self.threshold)
        reach = 50 + 8 * math.isqrt(at)
        nearby = evenly(every[max(0, at - reach) : at + reach], 120)
        thresholds = np.unique(np.concatenate([landmarks([sweep], 200), every[:1], nearby]))[::-1]
        amounts = None
        if self._amounts:
            amounts = np.diff(self._amounts.at_or_above(thresholds), prepend=0, append=self._amounts.total)
        resampled = out_of_bag(
            self.goal,
            self.production,
            thresholds,
            class_bins(sweep, thresholds),
            amounts,
            has_true_negatives=sweep.has_true_negatives,
        )
        if resampled:
            low, high = map(self.model.shown_threshold, resampled.threshold_range)
            resampled = replace(resampled, threshold_range=self.model.span_in_file_units((low, high)))
        return Evidence(precision, recall, objective, resampled)

    def evidence_table(self, found: Evidence) -> TextTable:
        """What was seen, how far chance could have moved it, and what to expect of new rows."""
        metrics = {metric.key: metric for metric in (self.goal.objective, METRICS["precision"], METRICS["recall"])}
        rows = []
        for key, metric in metrics.items():
            part = key if key in ("precision", "recall") else "objective"
            unseen = getattr(found.out_of_bag, part) if found.out_of_bag else math.nan
            seen, interval = wording.amount(metric.of(self.counts)), wording.span(getattr(found, part))
            rows.append([metric.name, seen, interval, wording.amount(unseen)])
        if found.out_of_bag:
            ends = " to ".join(map(wording.exact, found.out_of_bag.threshold_range))
            rows.append(["Threshold", wording.exact(self.file_threshold), ends, ""])
        seen = "In production" if self.production.prevalence else "On these rows"
        return TextTable([self.model.name, seen, "95% range", "On unseen rows"], rows)

    def record(self, figures: ModelResult, found: Evidence | None) -> ChosenModel:
        projected = {key: getattr(self.counts, key) for key in (*OUTCOMES, "flagged", "precision")}
        return ChosenModel(
            **vars(figures),
            objective=self.value,
            near_best_thresholds=self.model.span_in_file_units(self.near_best),
            precision_interval=found.precision if found else None,
            recall_interval=found.recall if found else None,
            objective_interval=found.objective if found else None,
            out_of_bag=found.out_of_bag if found else None,
            production=Projection(**projected) if self.production else None,
        )

    def outcome(self) -> str:
        counts = self.counts
        tp, fp, positives = map(self.production.written, (counts.tp, counts.fp, counts.positives))
        cost = f", at a cost of {wording.count(self.value)}" if self.goal.objective.key == "cost" else ""
        return (
            f"catches {wording.count(tp)} of {wording.count(positives)} real cases "
            f"({wording.percent(counts.recall)}){' a day' if self.production.volume else ''}, "
            f"with {wording.plural(fp, 'false alarm')}{cost}"
        )


def _amounts(model: BinaryModel, name: str) -> Tally:
    """The positives' amounts, summed from the highest score down."""
    if model.missed is not None or model.is_summary:
        raise InputError("An amount for each row needs the rows, which summaries and detections don't have.")
    table = model.rows.table
    column = table.column(name, "amount")
    positives = np.flatnonzero(model.labels)
    amounts = column.numbers[model.rows.in_table(positives)].astype(float)
    unusable = np.flatnonzero(~(np.isfinite(amounts) & (amounts >= 0)))
    if len(unusable):
        cells = table.describe_cells(column, model.rows.in_table(positives[unusable]))
        raise InputError(f"Each real case needs an amount of 0 or more: {cells}.")
    return Tally(
        model.scores[positives], amounts if model.rows.weights is None else amounts * model.rows.weights[positives]
    )


class Decision:
    """Every model's choice, best first. `unmet` says how close each of the others can get."""

    def __init__(self, predictions: Binary, goal: Goal, production: Production) -> None:
        self.predictions, self.goal, self.production = predictions, goal, production

        def attempt(model: BinaryModel) -> Choice | InputError:
            try:
                return Choice(model, goal, production)
            except InputError as error:
                return error

        outcomes = dict(zip(predictions.models, side_by_side(attempt, predictions.models), strict=True))
        refusals = {model: error for model, error in outcomes.items() if isinstance(error, InputError)}
        self.unmet = [f"{wording.quoted(model.name)}: {error.cause}" for model, error in refusals.items()]
        choices = [choice for choice in outcomes.values() if isinstance(choice, Choice)]
        if not choices:
            first = next(iter(refusals.values()))
            raise first if len({error.cause for error in refusals.values()}) == 1 else InputError(" ".join(self.unmet))
        sign = -1 if goal.objective.higher_is_better else 1
        self.choices = sorted(choices, key=lambda choice: (sign * choice.value, choice.counts.fp))

    def answer(self) -> str:
        best = self.choices[0]
        name, threshold = wording.quoted(best.model.name), wording.exact(best.file_threshold)
        threshold += f" {best.model.flag_rule}" if best.model.direction == "lower" else ""
        return (
            f"To {describe(self.goal, self.production)}, use {name} at a threshold of {threshold}. It {best.outcome()}."
        )

    def outcome_table(self) -> TextTable:
        objective, day = self.goal.objective, " a day" if self.production.volume else ""
        records = [
            {key: self.production.written(getattr(choice.counts, key)) for key in (*OUTCOMES, "flagged")}
            | {key: getattr(choice.counts, key) for key in ("precision", "recall")}
            | {"name": choice.model.name, "threshold": choice.file_threshold, objective.key: choice.value}
            for choice in self.choices
        ]
        columns: list[TableColumn] = [("Model", "name", str), ("Threshold", "threshold", wording.exact)]
        for heading, key in (("Alerts", "flagged"), ("Caught", "tp"), ("Missed", "fn"), ("False alarms", "fp")):
            columns.append((heading + day, key, wording.count))
        columns += [("Precision", "precision", wording.figure), ("Recall", "recall", wording.figure)]
        if objective.key not in ("precision", "recall"):
            heading = objective.name + (day if objective.key == "cost" else "")
            columns.append((heading, objective.key, wording.amount))
        return TextTable.of(records, columns)

    def result(self) -> ChoiceResult[ChosenModel]:
        by_model = {choice.model: choice for choice in self.choices}
        met = [by_model[model] for model in self.predictions.models if model in by_model]
        shown = replace(self.predictions, models=[choice.model for choice in met])
        base = evaluation_at(shown, [choice.threshold for choice in met])
        evidence = dict(zip(met, side_by_side(Choice.evidence, met), strict=True))
        best = evidence[self.choices[0]]
        return ChoiceResult(
            task=base.task,
            label=base.label,
            positive=base.positive,
            part=base.part,
            notes=base.notes + self.unmet,
            models=[choice.record(figures, evidence[choice]) for choice, figures in zip(met, base.models, strict=True)],
            goal=describe(self.goal, self.production),
            objective=self.goal.objective.key,
            winner=self.choices[0].model.name,
            sentences=[self.answer()],
            tables=[self.outcome_table(), *([self.choices[0].evidence_table(best)] if best else [])],
        )
