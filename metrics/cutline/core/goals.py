"""A client's goal, as data: at most one objective, and any number of limits."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from cutline.core.arrays import Values
from cutline.core.formula import metric_key, named_metric
from cutline.core.metrics import ANY_NUMBER, AREA_METRICS, METRICS, WORKLOADS, Counts, Measure, Metric
from cutline.errors import InputError, require
from cutline.typed import typed_number
from cutline.wording import quoted

# Rounding must neither break a tie nor fail a limit that is met exactly.
ROUNDING = 1e-13
GUARANTEED = ("recall", "precision", "specificity")
# These tell of the cases that are passed, so a reviewed case counts with the flagged ones.
_OF_PASSED = ("recall", "npv")
_MOST_LIMITS = 50


def _with_reviews(metric: Metric) -> Metric:
    return replace(metric, of=lambda counts: metric.of(counts.kept))


@dataclass(frozen=True)
class Limit:
    """`key` is that of a metric, an area or a workload, or else a formula."""

    key: str
    relation: Literal[">=", "<="]
    level: float

    @classmethod
    def parse(cls, text: str) -> Limit:
        found = re.fullmatch(r"([^<>=]+)(>=|<=)([^<>=]+)", text.replace("≥", ">=").replace("≤", "<="))
        if not found:
            raise InputError(f"{quoted(text)} is not a limit. Write a metric, >= or <=, and a number: npv >= 0.97")
        return cls(metric_key(found[1]), ">=" if found[2] == ">=" else "<=", typed_number(found[3]))

    @property
    def is_area(self) -> bool:
        return self.key in AREA_METRICS

    @property
    def is_of_passed(self) -> bool:
        return self.key in _OF_PASSED

    @property
    def is_guaranteed(self) -> bool:
        """Whether a confidence covers it."""
        return self.relation == ">=" and self.key in GUARANTEED

    @property
    def metric(self) -> Metric:
        metric = WORKLOADS.get(self.key) or named_metric(self.key)
        return _with_reviews(metric) if self.is_of_passed else metric

    @property
    def measure(self) -> Measure:
        return AREA_METRICS[self.key] if self.is_area else self.metric

    @property
    def name(self) -> str:
        return self.measure.name

    def refuse_out_of_range(self, *, ends: bool = True) -> None:
        require(self.key.replace("_", " "), self.level, *self.measure.range, ends=ends)

    def is_met_by(self, value: Values) -> Values:
        """An undefined value meets no limit."""
        margin = ROUNDING * max(1, abs(self.level))
        return value >= self.level - margin if self.relation == ">=" else value <= self.level + margin

    def allows(self, counts: Counts) -> Values:
        return self.is_met_by(self.metric.of(counts))


@dataclass(frozen=True, kw_only=True)
class Costs:
    """A cost for each outcome; a gain is a negative cost. With `amount`, a miss costs `fn` times that column.

    A review costs `review`, and ends in a catch or a correct pass. Savings are against `current_threshold`.
    """

    fp: float
    fn: float
    tp: float = 0.0
    tn: float = 0.0
    review: float = 0.0
    amount: str | None = None
    currency: str = ""
    current_threshold: float | None = None

    def __post_init__(self) -> None:
        require("cost of a false alarm", self.fp, 0, 1e15)
        require("cost of a miss", self.fn, 0, 1e15)
        require("cost of a review", self.review, 0, 1e15)
        require("cost of a catch", self.tp, -1e15, 1e15)
        require("cost of a correct pass", self.tn, -1e15, 1e15)

    def upper_part(self, counts: Counts) -> Values:
        """The part of the cost that the threshold settles."""
        return self.fp * counts.fp + (self.tn * counts.tn if self.tn else 0) - self.review * counts.flagged

    def lower_part(self, counts: Counts) -> Values:
        """The part that the lower edge of the review band settles. With no band, that is the threshold too."""
        missed = counts.missed_amount if self.amount else counts.fn
        return self.fn * missed + self.tp * counts.tp + self.review * counts.flagged

    def of(self, counts: Counts) -> Values:
        return self.upper_part(counts) + self.lower_part(counts.kept)

    @property
    def metric(self) -> Metric:
        meaning, undefined = "Each outcome’s count times its cost.", "there are no true negatives"
        return Metric("cost", "Cost", meaning, self.of, undefined, range=ANY_NUMBER, higher_is_better=False)


@dataclass(frozen=True, kw_only=True)
class Goal:
    """The objective is `maximize` (a metric or a formula), the lowest of the `costs`, or else follows from the limits.

    `budget` is the most flags, or with `review` the most reviews. Below 1 it is a share of all cases.
    With `confidence`, the floors on recall, precision and specificity must hold on new data.
    """

    maximize: str | None = None
    costs: Costs | None = None
    limits: tuple[Limit, ...] = ()
    budget: float | None = None
    confidence: float | None = None
    review: bool = False

    def __post_init__(self) -> None:
        if self.maximize is not None and self.costs:
            raise InputError("Give one objective: a metric to maximize, or costs. Limits can be added to either.")
        if self.maximize is not None:
            named_metric(self.maximize)
        if len(self.limits) > _MOST_LIMITS:
            raise InputError(f"A goal can have at most {_MOST_LIMITS} limits.")
        for limit in self.limits:
            limit.refuse_out_of_range(ends=self.confidence is None or not limit.is_guaranteed)
        if self.budget is not None:
            require("budget", self.budget, 0)
        if self.confidence is not None:
            require("confidence", self.confidence, 0, 1, ends=False)
            if not any(limit.is_guaranteed for limit in self.limits):
                raise InputError("A confidence is for a least recall, precision or specificity.", option="min_recall")
        if self.review and not self.costs:
            self._refuse_loose_edges()

    def _refuse_loose_edges(self) -> None:
        sides = {limit.is_of_passed for limit in self.limits if not limit.is_area}
        if False not in sides and self.maximize is None:
            cause = "Three bands need costs, or a least precision or specificity to say where flagging starts."
            raise InputError(cause, option="min_precision")
        if True not in sides and self.budget is None:
            cause = "Three bands need costs, or a least recall or a budget to say where reviewing starts."
            raise InputError(cause, option="min_recall")

    @property
    def budget_limit(self) -> Limit | None:
        if self.budget is None:
            return None
        return Limit(("reviewed" if self.review else "flagged") + "_share" * (0 < self.budget < 1), "<=", self.budget)

    @property
    def all_limits(self) -> tuple[Limit, ...]:
        return (*self.limits, self.budget_limit) if self.budget_limit else self.limits

    @property
    def limits_at_threshold(self) -> tuple[Limit, ...]:
        return tuple(limit for limit in self.all_limits if not limit.is_area)

    @property
    def has_only_recall_floors(self) -> bool:
        kinds = {(limit.key, limit.relation) for limit in self.limits_at_threshold}
        return kinds == {("recall", ">=")} and self.maximize is None and not self.costs

    @property
    def objective(self) -> Metric:
        """What is made as good as it can be, and what ranks the models."""
        if self.costs:
            return self.costs.metric
        if self.maximize is not None:
            return named_metric(self.maximize)
        if self.review and any(limit.is_of_passed for limit in self.limits):
            return WORKLOADS["reviewed"]
        return METRICS["precision"] if self.has_only_recall_floors else _with_reviews(METRICS["recall"])

    @property
    def needs_true_negatives(self) -> bool:
        metrics = [self.objective, *(limit.metric for limit in self.limits if not limit.is_area)]
        return self.review or any(metric.needs_true_negatives for metric in metrics)
