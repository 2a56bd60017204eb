"""Yes-or-no predictions, which every threshold is set on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from cutline.core.arrays import Array, Interval, Values
from cutline.core.roc import MAX_FPR
from cutline.core.stats.design import EffectiveSize
from cutline.core.stats.influence import Influences
from cutline.core.sweep import Sweep, in_precision
from cutline.core.thresholds import scale, shown_thresholds, starting_threshold
from cutline.data.predictions import Rows, TableModel, TablePredictions
from cutline.wording import FLAG_RULES


@dataclass(eq=False, kw_only=True)
class BinaryModel(TableModel):
    """One model's labels and scores.

    Here a higher score always means positive: where the file has it the other way, `scores` and every threshold
    are negated. `to_file_units` and `from_file_units` convert whatever a person reads or types.
    """

    labels: Array
    scores: Array
    direction: Literal["higher", "lower"] = "higher"
    # Flags in place of scores: there is a confusion matrix, but no curve.
    hard: bool = False
    # For a summary: the highest real score behind each row.
    highest_scores: Array | None = None
    # For detection: the real objects that no box matched.
    missed: int | None = None
    # For one label of many: the threshold that they all start on.
    start: float | None = None

    def _take(self, indices: Array, rows: Rows) -> Self:
        highest = None if self.highest_scores is None else self.highest_scores[indices]
        return replace(
            self, rows=rows, labels=self.labels[indices], scores=self.scores[indices], highest_scores=highest
        )

    @property
    def sign(self) -> int:
        return -1 if self.direction == "lower" else 1

    def to_file_units(self, values: Values) -> Values:
        # Adding 0 turns -0 into 0.
        return self.sign * values + 0.0

    from_file_units = to_file_units

    def span_in_file_units(self, span: Interval) -> Interval:
        low, high = sorted(map(self.to_file_units, span))
        return low, high

    @property
    def flag_rule(self) -> str:
        """To follow a threshold in a sentence."""
        return FLAG_RULES[self.direction]

    def flags(self, threshold: float) -> Array:
        return np.asarray(self.scores >= in_precision(threshold, self.scores.dtype))

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.labels, self.scores, self.rows.weights, missed=self.missed)

    @cached_property
    def scale(self) -> str:
        return scale(self.sweep, self.sign)

    @cached_property
    def starting_threshold(self) -> float:
        return self.exact_threshold(starting_threshold(self.sweep, self.sign)) if self.start is None else self.start

    def area(self, key: str, max_fpr: float = MAX_FPR) -> float:
        """One of AREA_METRICS."""
        return np.nan if self.hard else self.sweep.area(key, max_fpr)

    @property
    def roc_auc(self) -> float:
        return self.area("roc_auc")

    @property
    def average_precision(self) -> float:
        return self.area("average_precision")

    @cached_property
    def influences(self) -> Influences:
        """Every paired test of this model reuses it."""
        return Influences(self.sweep, self.labels, self.scores, self.effective_size)

    @property
    def is_summary(self) -> bool:
        return self.highest_scores is not None

    @property
    def row_count(self) -> int:
        """A summary's own rows are bins, so for it this is the independent cases that they stand for."""
        counts = self.rows.design.counts if self.is_summary else None
        return len(self.rows) if counts is None else round(counts.sum())

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return self.rows.design.effective_size(self.labels, self.scores)

    @cached_property
    def fold_areas(self) -> dict[int, float]:
        """The ROC AUC within each fold that has both classes."""
        folds = self.rows.folds
        if folds is None:
            return {}
        areas = {fold: self.take(np.flatnonzero(folds == fold)).roc_auc for fold in np.flatnonzero(np.bincount(folds))}
        return {int(fold): area for fold, area in areas.items() if not np.isnan(area)}

    @cached_property
    def _bins(self) -> tuple[Array, Array]:
        assert self.highest_scores is not None
        edges, bins = np.unique(self.scores, return_inverse=True)
        tops = edges.copy()
        np.fmax.at(tops, bins, self.highest_scores)
        return edges, tops

    def exact_thresholds(self, thresholds: Array) -> Array:
        """The same thresholds, but for any that falls inside a summary's bin: that moves down to the bin's edge."""
        if not self.is_summary:
            return thresholds
        edges, tops = self._bins
        below = edges.searchsorted(thresholds) - 1
        return np.where((below >= 0) & (thresholds <= tops[below]), edges[below], thresholds)

    def shown_thresholds(self, thresholds: Array) -> Array:
        """The shortest decimals that flag the rows which the sweep flags at these thresholds."""
        sweep = self.sweep
        if self.is_summary:
            # It must clear the real scores of the bin below, and not just that bin's edge.
            edges, tops = self._bins
            thresholds = np.append(edges, np.nextafter(tops[-1], np.inf))[edges.searchsorted(thresholds)]
            sweep = Sweep(np.ones(2 * len(edges), dtype=bool), np.concatenate([edges, tops]))
        return shown_thresholds([sweep], thresholds)

    def shown_threshold(self, threshold: float) -> float:
        return float(self.shown_thresholds(np.array([threshold]))[0])

    def exact_threshold(self, threshold: float) -> float:
        return float(self.exact_thresholds(np.array([threshold]))[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Binary(TablePredictions[BinaryModel]):
    positive: str
    task: str = "binary"

    def binary(self, positive: str | None = None, iou: float = 0.5) -> Binary:
        return self
