"""From a goal to one model's threshold, and how that fares when it is chosen again on resampled rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.goal_sentences import shortfall
from cutline.analysis.projection import Projector
from cutline.core.arrays import Array, Interval, evenly
from cutline.core.formula import named_metric
from cutline.core.goals import (
    Budget,
    Goal,
    LowestCost,
    Maximize,
    MinPrecision,
    MinRecall,
    MinSpecificity,
    Production,
    best_of,
)
from cutline.core.guarantees import PrecisionWalk, for_sample
from cutline.core.lazy import cached_property
from cutline.core.metrics import Counts, PricedCounts
from cutline.core.stats.bootstrap import bins_by_block, class_bins
from cutline.core.stats.out_of_bag import Rechosen, choose_again, pooled, split_blocks, split_counts
from cutline.core.sweep import Tally
from cutline.core.thresholds import landmarks
from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel

# Thresholds whose objective is within this share of the best are about as good.
NEAR_BEST = 0.02
_CURVE_POINTS = 500


def goal_from(
    *,
    maximize: str | None,
    recall: float | None,
    confidence: float | None,
    precision: float | None,
    specificity: float | None,
    budget: float | None,
    cost_of: dict[str, float | None],
    amount: str | None,
) -> Goal | None:
    """The goal that the keywords name, if any. `cost_of` is by outcome."""
    costs = {key: cost for key, cost in cost_of.items() if cost is not None}
    if confidence is not None and recall is precision is specificity is None:
        raise InputError("A confidence is for a least recall, precision or specificity.", option="min_recall")
    if amount is not None:
        costs.setdefault("fn", 1.0)
    for key in ("fp", "fn"):
        if costs and key not in costs:
            raise InputError("The costs of a false alarm and of a miss are both needed.", option=f"cost_{key}")
    goals = [
        None if maximize is None else Maximize(named_metric(maximize)),
        None if recall is None else MinRecall(recall, confidence),
        None if precision is None else MinPrecision(precision, confidence),
        None if specificity is None else MinSpecificity(specificity, confidence),
        None if budget is None else Budget(budget),
        LowestCost(**costs, amount=amount) if costs else None,
    ]
    given = [goal for goal in goals if goal]
    if len(given) > 1:
        raise InputError("Give one goal at a time.")
    return given[0] if given else None


class Choice:
    """One model's threshold for a goal. `counts` are in production's terms, where those were given.

    `candidates` is the number of models that this one may be picked from.
    """

    def __init__(self, model: BinaryModel, goal: Goal, production: Production, candidates: int = 1) -> None:
        self.model, self.production, sweep = model, production, model.sweep
        self.projector = Projector(model, production)
        if goal.needs_true_negatives and not sweep.has_true_negatives:
            raise InputError("That goal needs true negatives, and detections have none.")
        self.goal = for_sample(goal, sweep.at(np.inf), model.effective_size, candidates)
        # A guarantee of precision is a bound already.
        self._project = production.project if isinstance(self.goal, PrecisionWalk) else self.projector
        self._amounts = _amounts(model, goal.amount) if isinstance(goal, LowestCost) and goal.amount else None
        cuts = sweep.cuts if self.goal.false_alarms_can_help or not sweep.positives.total else sweep.corner_cuts
        self._searched = cuts.thresholds
        counts = self._project(self._priced(cuts.counts, cuts.thresholds))
        merit = self.goal.merit(counts)
        best = int(best_of(merit))
        if not np.isfinite(merit[best]):
            raise InputError(self._too_few_negatives(goal) or shortfall(goal, counts))
        self.threshold = model.shown_threshold(cuts.thresholds[best])
        self.counts = self.counts_at(self.threshold)
        self.value = float(goal.objective.of(self.counts))
        self.near_best = self._reaching(merit, merit[best] - NEAR_BEST * abs(merit[best]))

    @property
    def file_threshold(self) -> float:
        return float(self.model.to_file_units(self.threshold))

    def _too_few_negatives(self, goal: Goal) -> str | None:
        lacking = self.projector.negatives_lacking(goal, self._searched) if self.projector.is_stretched else 0
        return (
            None
            if not lacking
            else (
                "That takes a false alarm rate lower than "
                f"{wording.plural(self.model.sweep.negatives.total, 'negative')} "
                f"can show. At least {lacking:,} more cases that should pass are needed."
            )
        )

    def _reaching(self, merit: Array, level: float) -> Interval:
        """The lowest and the highest threshold with this merit."""
        first, last = np.flatnonzero(merit >= level)[[0, -1]]
        # The range can run on among the false alarms that the search passed over.
        others, ends = self.model.sweep.negatives.scores, np.append(self._searched, -np.inf)[[last + 1, last]]
        skipped = evenly(others[slice(*others.searchsorted(ends))], _CURVE_POINTS)
        low = self._searched[last]
        if not self.goal.false_alarms_can_help:
            low = skipped[self.goal.merit(self.counts_at(skipped)) >= level].min(initial=low)
        return self.model.shown_threshold(low), self.model.shown_threshold(self._searched[first])

    def _priced(self, counts: Counts, thresholds: Any) -> Counts:
        if self._amounts is None:
            return counts
        return PricedCounts(**vars(counts), missed_amount=self._amounts.total - self._amounts.at_or_above(thresholds))

    @property
    def is_priced(self) -> bool:
        return self._amounts is not None

    def counts_at(self, thresholds: Any) -> Counts:
        return self.projector(self._priced(self.model.sweep.at(thresholds), thresholds))

    def curve_thresholds(self) -> Array:
        """Rising thresholds that trace the goal's curve, the chosen one among them."""
        marks = np.unique([*landmarks([self.model.sweep], _CURVE_POINTS), self.threshold, *self.near_best])
        return np.asarray(marks[np.isfinite(marks)])

    @cached_property
    def rechosen(self) -> Rechosen:
        return self.choose_again()

    @property
    def unseen(self) -> Counts:
        """The file's counts as the rows that were left out of each resample suggest them."""
        return pooled(self.rechosen.left_out)

    def ranges(self) -> str | None:
        return self.projector.ranges(self.threshold, self.unseen) if self.production else None

    def choose_again(self, blocks: tuple[Array, int] | None = None, seed: int = 0) -> Rechosen:
        """On resamples of the counts, or of these blocks of rows."""
        model, sweep, every = self.model, self.model.sweep, self._searched
        # Finest around the choice, where the resamples will choose too.
        at = np.count_nonzero(every >= self.threshold)
        reach = 50 + 8 * math.isqrt(at)
        nearby = evenly(every[max(0, at - reach) : at + reach], 120)
        thresholds = np.unique(np.concatenate([landmarks([sweep], 200), every[:1], nearby]))[::-1]
        bins, amounts = class_bins(sweep, thresholds), None
        if self._amounts:
            amounts = np.diff(self._amounts.at_or_above(thresholds), prepend=0, append=self._amounts.total)
        if blocks is None:
            split = split_counts(bins, model.effective_size, seed)
        else:
            split = split_blocks(bins_by_block(model.labels, model.rows.weights, model.scores, thresholds, blocks))
        found = choose_again(
            self.goal, self._project, thresholds, bins, split, amounts, has_true_negatives=sweep.has_true_negatives
        )
        return replace(found, thresholds=model.shown_thresholds(found.thresholds))

    def outcome(self) -> str:
        counts = self.counts
        tp, fp, positives = map(self.production.written, (counts.tp, counts.fp, counts.positives))
        cost = f", at a cost of {wording.count(self.value)}" if self.goal.objective.key == "cost" else ""
        return (
            f"catches {wording.count(tp)} of {wording.count(positives)} real cases "
            f"({wording.percent(counts.recall)}){' a day' if self.production.volume else ''}, "
            f"with {'up to ' * self.projector.uses_bound(self.threshold)}{wording.plural(fp, 'false alarm')}{cost}"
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
