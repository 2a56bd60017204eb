"""A client's goals. Each picks the best of a row of cuts, or of every row of a table of resampled cuts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cutline.core.arrays import Array, Values
from cutline.core.metrics import METRICS, Counts, Metric
from cutline.errors import require

# Rounding must neither break a tie nor fail a floor that is met exactly.
_ROUNDING = 1e-13


class Goal(ABC):
    @property
    @abstractmethod
    def objective(self) -> Metric:
        """What is made as good as it can be."""

    @property
    def false_alarms_can_help(self) -> bool:
        """Where they can't, the best threshold is a real case's score, and only those need searching."""
        return False

    @property
    def needs_true_negatives(self) -> bool:
        return self.objective.needs_true_negatives

    def allows(self, counts: Counts) -> Values:
        return True

    def merit(self, counts: Counts) -> Array:
        """The objective, signed so that higher is better, and -inf where the goal isn't met."""
        values = self.objective.of(counts)
        values = values if self.objective.higher_is_better else -values
        return np.where(self.allows(counts) & ~np.isnan(values), values, -np.inf)


def best_of(merit: Array) -> Array:
    """The first best index along the last axis, which is the highest threshold among equals."""
    best = merit.max(axis=-1, keepdims=True)
    return np.asarray((merit >= best - _ROUNDING * np.maximum(np.abs(best), _ROUNDING)).argmax(axis=-1))


@dataclass(frozen=True)
class Maximize(Goal):
    metric: Metric

    @property
    def objective(self) -> Metric:
        return self.metric

    @property
    def false_alarms_can_help(self) -> bool:
        return self.metric.is_formula or self.metric.key == "mcc"


@dataclass(frozen=True)
class Floor(Goal):
    """The best of one metric, with another at `level` or above. With `confidence`, that must hold on new data."""

    level: float
    confidence: float | None = None
    limited: ClassVar[Metric]
    maximized: ClassVar[Metric] = METRICS["recall"]

    def __post_init__(self) -> None:
        require(self.limited.key, self.level, 0, 1, ends=self.confidence is None)
        if self.confidence is not None:
            require("confidence", self.confidence, 0, 1, ends=False)

    @property
    def objective(self) -> Metric:
        return self.maximized

    @property
    def needs_true_negatives(self) -> bool:
        return self.limited.needs_true_negatives

    def allows(self, counts: Counts) -> Values:
        return self.limited.of(counts) >= self.level - _ROUNDING


class MinRecall(Floor):
    limited, maximized = METRICS["recall"], METRICS["precision"]


class MinPrecision(Floor):
    limited = METRICS["precision"]


class MinSpecificity(Floor):
    limited = METRICS["specificity"]


@dataclass(frozen=True)
class Budget(Goal):
    """At most this many flags. Below 1 it is a share of all cases."""

    flags: float

    def __post_init__(self) -> None:
        require("budget", self.flags, 0)

    @property
    def is_share(self) -> bool:
        return 0 < self.flags < 1

    @property
    def objective(self) -> Metric:
        return METRICS["recall"]

    def allows(self, counts: Counts) -> Values:
        return (counts.flagged_share if self.is_share else counts.flagged) <= self.flags * (1 + _ROUNDING)


@dataclass(frozen=True)
class LowestCost(Goal):
    """A cost for each outcome; a gain is a negative cost. With `amount`, a miss costs `fn` times that column."""

    fp: float
    fn: float
    tp: float = 0.0
    tn: float = 0.0
    amount: str | None = None

    def __post_init__(self) -> None:
        require("cost of a false alarm", self.fp, 0, 1e15)
        require("cost of a miss", self.fn, 0, 1e15)
        require("cost of a catch", self.tp, -1e15, 1e15)
        require("cost of a correct pass", self.tn, -1e15, 1e15)

    @property
    def objective(self) -> Metric:
        meaning = "Each outcome’s count times its cost."
        return Metric(
            "cost", "Cost", meaning, self._cost, "there are no true negatives", higher_is_better=False, bounded=False
        )

    @property
    def false_alarms_can_help(self) -> bool:
        return self.fp < self.tn

    def _cost(self, counts: Counts) -> Values:
        missed = counts.missed_amount if self.amount else counts.fn
        return self.fp * counts.fp + self.fn * missed + self.tp * counts.tp + (self.tn * counts.tn if self.tn else 0)


@dataclass(frozen=True)
class Production:
    """Where the model will run: the expected share of positives, and the cases a day. Either may be unknown."""

    prevalence: float | None = None
    volume: float | None = None

    def __post_init__(self) -> None:
        if self.prevalence is not None:
            require("expected share of positives", self.prevalence, 0, 1, ends=False)
        if self.volume is not None:
            require("daily volume", self.volume, 0, ends=False)

    def __bool__(self) -> bool:
        return self.prevalence is not None or self.volume is not None

    def written(self, number: float) -> float:
        """An expected count as a client would say it: whole, unless it is small."""
        return float(round(number)) if self and number >= 10 else number

    def project(self, counts: Counts) -> Counts:
        """The sample's rates at production's class balance and volume."""
        if not self:
            return counts
        volume = self.volume or counts.total
        if self.prevalence is None:
            return counts.scaled(volume / counts.total, volume / counts.total)
        with np.errstate(divide="ignore", invalid="ignore"):
            return counts.scaled(
                np.true_divide(volume * self.prevalence, counts.positives),
                np.true_divide(volume * (1 - self.prevalence), counts.negatives),
            )
