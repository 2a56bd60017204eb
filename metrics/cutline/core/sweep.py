"""The kernel: sort the scores once, and read every count, curve and area from the result."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cutline.core import sorting
from cutline.core.arrays import Array, Values, evenly, run_starts
from cutline.core.metrics import MAIN_AREAS, Counts
from cutline.core.roc import MAX_FPR, Roc
from cutline.errors import InputError


def in_precision(thresholds: ArrayLike, dtype: np.dtype[Any]) -> Array:
    """Thresholds as float32 scores see them, which is how NumPy and pandas compare such a column with 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, dtype=np.float64).astype(dtype if dtype == np.float32 else np.float64)


class Tally:
    """One class's scores in rising order, with how much of the class lies at or above each. It sorts in place."""

    def __init__(self, scores: Array, weights: Array | None = None) -> None:
        self._weight_from: Array | None = None
        if weights is None:
            # Sorting values is vectorised, and several times faster than sorting indices.
            sorting.sort(scores)
        else:
            order = scores.argsort()
            scores = scores[order]
            self._weight_from = np.append(weights[order][::-1].cumsum()[::-1], 0.0)
        self.ranked = scores
        self.total = self.from_rank(0)

    @cached_property
    def scores(self) -> Array:
        """The sorted scores as float64, since a search with keys of another type would convert them each time."""
        return self.ranked.astype(np.float64, copy=False)

    def from_rank(self, rank: Values) -> Values:
        """The weight of the rows from this index of `ranked` upward, or their number if they have no weights."""
        return len(self.ranked) - rank if self._weight_from is None else self._weight_from[rank]

    def at_or_above(self, threshold: Values) -> Values:
        return self.from_rank(self.scores.searchsorted(in_precision(threshold, self.ranked.dtype)))

    def quantiles(self, most: int) -> Array:
        """At most `most` of the scores: all the distinct ones if they fit, or else evenly spread over the class."""
        if self._weight_from is None:
            spread = np.unique(evenly(self.scores, most))
        else:
            ranks = (-self._weight_from[:-1]).searchsorted(np.linspace(-self.total, 0, most), side="right") - 1
            spread = np.unique(self.scores[ranks]) if len(self.scores) else self.scores
        if len(spread) == most:
            return spread
        starts = run_starts(self.scores)
        return self.scores[starts] if len(starts) <= most else spread


class Corners(NamedTuple):
    """The counts at each distinct score of a positive, rising. The ROC and precision-recall areas grow only there.

    `gained` is the weight of the positives with exactly that score. `tp` and `fp` count the rows at or above it, and
    `fp_above` the negatives strictly above it.
    """

    scores: Array
    gained: Array
    tp: Array
    fp: Array
    fp_above: Array


@dataclass(frozen=True)
class Cuts:
    """Counts at falling thresholds."""

    thresholds: Array
    counts: Counts


class Sweep:
    """Every threshold of one model. A row is flagged when `score >= threshold`, in the scores' own precision.

    `labels` (boolean or 0/1), `scores` and `weights` are array-likes of shape (n,). `missed` is for detection:
    the number of real objects with no score at all. With it there are no true negatives, and so no ROC.

    >>> sweep = Sweep([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> sweep.roc_auc, sweep.at(0.5).tp, sweep.at([0.3, 0.7]).recall.tolist()
    (0.75, 1, [1.0, 0.5])
    """

    def __init__(
        self, labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None, *, missed: int | None = None
    ) -> None:
        is_positive, values, mass = _checked(labels, scores, weights)
        self.positives, self.negatives = (
            Tally(sorting.compressed(values, rows), None if mass is None else sorting.compressed(mass, rows))
            for rows in (is_positive, ~is_positive)
        )
        # NaN sorts last, so this check costs nothing.
        if any(len(tally.ranked) and np.isnan(tally.ranked[-1]) for tally in (self.positives, self.negatives)):
            raise InputError("Scores must not be NaN. Leave those rows out.")
        self.has_true_negatives = missed is None
        self.real_cases = self.positives.total + (missed or 0)
        self._shapes: dict[float, dict[str, float]] = {}

    def at(self, threshold: ArrayLike) -> Counts:
        """The confusion matrix at one threshold, or at each of an array of them."""
        thresholds = np.asarray(threshold, dtype=np.float64)
        if np.isnan(thresholds).any():
            raise InputError("The threshold must be a number.")
        counts = self.counts(self.positives.at_or_above(thresholds), self.negatives.at_or_above(thresholds))
        if thresholds.ndim:
            return counts
        return Counts(*(np.asarray(cell).item() for cell in (counts.tp, counts.fp, counts.fn, counts.tn)))

    def just_above(self, scores: Values) -> Values:
        """The lowest thresholds that don't flag these scores."""
        with np.errstate(over="ignore"):
            return np.nextafter(in_precision(scores, self.positives.ranked.dtype), np.inf).astype(np.float64)

    def counts(self, tp: Values, fp: Values) -> Counts:
        tn = self.negatives.total - fp if self.has_true_negatives else fp * math.nan
        return Counts(tp, fp, self.real_cases - tp, tn)

    @cached_property
    def cuts(self) -> Cuts:
        """Every outcome that a threshold can have: nothing flagged, then each distinct score."""
        merged = np.concatenate([self.positives.scores, self.negatives.scores])
        # A stable sort merges the two sorted halves in linear time.
        order = merged.argsort(kind="stable")
        merged = merged[order]
        starts = run_starts(merged)
        thresholds = merged[starts]
        if not len(merged) or merged[-1] < np.inf:
            starts = np.append(starts, len(merged))
            thresholds = np.append(thresholds, self.just_above(merged[-1]) if len(merged) else 1.0)
        positives_below = np.append(0, (order < len(self.positives.scores)).cumsum())[starts][::-1]
        negatives_below = starts[::-1] - positives_below
        tp, fp = self.positives.from_rank(positives_below), self.negatives.from_rank(negatives_below)
        return Cuts(thresholds[::-1], self.counts(tp, fp))

    @property
    def corner_cuts(self) -> Cuts:
        """The highest cut, and those that catch more than the one above. There must be a positive."""
        ends = np.concatenate([self.positives.ranked[-1:], self.negatives.ranked[-1:]])
        top, corners = self.just_above(ends.max()), self.corners
        first = self.at(top)
        counts = self.counts(np.append(first.tp, corners.tp[::-1]), np.append(first.fp, corners.fp[::-1]))
        return Cuts(np.append(top, corners.scores[::-1]), counts)

    @cached_property
    def corners(self) -> Corners:
        starts = run_starts(self.positives.ranked)
        scores = self.positives.ranked if len(starts) == len(self.positives.ranked) else self.positives.ranked[starts]
        negatives = self.negatives.ranked
        below = sorting.search(negatives, scores)
        fp = fp_above = self.negatives.from_rank(below)
        tied = np.flatnonzero(negatives.take(below, mode="clip") == scores) if len(negatives) else below[:0]
        if len(tied):
            fp_above = fp.copy()
            fp_above[tied] = self.negatives.from_rank(negatives.searchsorted(scores[tied], side="right"))
        tp = self.positives.from_rank(starts).astype(np.float64)
        gained = tp.copy()
        gained[:-1] -= tp[1:]
        return Corners(scores, gained, tp, fp, fp_above)

    @property
    def has_roc(self) -> bool:
        return bool(self.has_true_negatives and self.positives.total and self.negatives.total)

    def area(self, key: str, max_fpr: float = MAX_FPR) -> float:
        """One of AREA_METRICS. The partial ROC AUC ends at a false positive rate of `max_fpr`."""
        if key in MAIN_AREAS:
            return float(getattr(self, key))
        if not self.has_roc:
            return math.nan
        if max_fpr not in self._shapes:
            self._shapes[max_fpr] = {name: float(value) for name, value in self._roc().figures(max_fpr).items()}
        return self._shapes[max_fpr][key]

    def _roc(self) -> Roc:
        """Two vertices for each corner: before its score is flagged, and after."""
        _, gained, tp, fp, fp_above = self.corners
        rates = np.empty((2, 2 * len(tp) + 2))
        rates[:, 0], rates[:, -1] = 1, 0
        totals = self.negatives.total, self.positives.total
        for rate, total, after, before in zip(rates, totals, (fp, tp), (fp_above, tp - gained), strict=True):
            np.divide(after, total, out=rate[1:-1:2])
            np.divide(before, total, out=rate[2:-1:2])
        return Roc(*rates[:, ::-1])

    @cached_property
    def roc_auc(self) -> float:
        """The chance that a random positive outscores a random negative; ties count half."""
        if not self.has_roc:
            return math.nan
        corners = self.corners
        pairs = 2.0 * self.positives.total * self.negatives.total
        return float((pairs - (corners.gained * (corners.fp + corners.fp_above)).sum()) / pairs)

    @cached_property
    def average_precision(self) -> float:
        """The step sum of precision over recall."""
        if not self.real_cases:
            return math.nan
        corners = self.corners
        return float((corners.tp / (corners.tp + corners.fp) * corners.gained).sum() / self.real_cases)


def _checked(labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array, Array | None]:
    classes, values = np.asarray(labels), np.asarray(scores)
    try:
        values = values if values.dtype.kind in "iu" or values.dtype == np.float32 else values.astype(float, copy=False)
        mass = None if weights is None else np.asarray(weights, dtype=np.float64)
        is_positive = classes if classes.dtype == bool else classes == 1
    except TypeError, ValueError:
        raise InputError("Labels, scores and weights must be numbers, with none missing.") from None
    if classes.ndim != 1 or values.shape != classes.shape or (mass is not None and mass.shape != classes.shape):
        raise InputError("Labels, scores and weights must be one-dimensional and of the same length.")
    if classes.dtype != bool and np.count_nonzero(is_positive) + np.count_nonzero(classes == 0) != len(classes):
        raise InputError("Labels must be booleans, or 0 and 1.")
    if mass is None:
        return is_positive, values, None
    if not (np.isfinite(mass) & (mass >= 0)).all():
        raise InputError("Weights must be finite, and not negative.")
    counted = mass > 0
    return (is_positive, values, mass) if counted.all() else (is_positive[counted], values[counted], mass[counted])
