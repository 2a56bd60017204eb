"""DeLong's variance of the ROC AUC, and the tests built on it, as in R's pROC."""

import math
from statistics import NormalDist

import numpy as np

from cutline.core.arrays import Array, Interval, run_starts
from cutline.core.sweep import Sweep

Z_95 = NormalDist().inv_cdf(0.975)


def _has_variance(sweep: Sweep) -> bool:
    both_classes = min(sweep.positives.total, sweep.negatives.total) >= 2
    return bool(both_classes and sweep.counts_are_whole and sweep.has_true_negatives)


def _placements(sweep: Sweep) -> tuple[Array, Array]:
    """Placements less the AUC, scaled so that their squares over all rows add up to the AUC's variance.

    Positives have one at each corner. Negatives have one below each corner, one on it, and one above the last.
    """
    positives, negatives = float(sweep.positives.total), float(sweep.negatives.total)
    _, gained, tp, fp, fp_above = sweep.corners
    of_positives = 1 - (fp + fp_above) / (2 * negatives)
    of_negatives = np.append(_alternating(tp, tp - gained / 2), 0) / positives
    return (
        (of_positives - sweep.roc_auc) / math.sqrt(positives * (positives - 1)),
        (of_negatives - sweep.roc_auc) / math.sqrt(negatives * (negatives - 1)),
    )


def _alternating(first: Array, second: Array) -> Array:
    return np.column_stack([first, second]).ravel()


def auc_variance(sweep: Sweep) -> float:
    if not _has_variance(sweep):
        return math.nan
    (of_positives, of_negatives), corners = _placements(sweep), sweep.corners
    sizes = -np.diff(_alternating(corners.fp, corners.fp_above), prepend=sweep.negatives.total, append=0)
    return float((corners.gained * of_positives**2).sum() + (sizes * of_negatives**2).sum())


def influences(sweep: Sweep, labels: Array, scores: Array) -> Array:
    """Each row's part in the variance of the AUC."""
    result = np.full(len(labels), math.nan)
    if not _has_variance(sweep):
        return result
    on_corners = (sweep.negatives.ranked.searchsorted(sweep.corners.scores, side) for side in ("left", "right"))
    starts = run_starts(sweep.positives.ranked), np.append(0, _alternating(*on_corners))
    for in_class, placements, first in zip((labels, ~labels), _placements(sweep), starts, strict=True):
        rows = np.flatnonzero(in_class)
        result[rows[scores[rows].argsort()]] = placements.repeat(np.diff(first, append=len(rows)))
    return result


def variance_of(influence: Array, weights: Array | None = None, groups: Array | None = None) -> float:
    """The variance of an AUC, or of a difference of two. With `groups`, whole groups are the independent units."""
    weighted = influence if weights is None else influence * weights
    if groups is None:
        return float((weighted * influence).sum())
    units = np.count_nonzero(np.bincount(groups))
    return float((np.bincount(groups, weighted) ** 2).sum() * units / (units - 1)) if units > 1 else math.nan


def normal_interval(estimate: float, variance: float, lowest: float = 0.0) -> Interval | None:
    if math.isnan(estimate + variance):
        return None
    margin = Z_95 * math.sqrt(variance)
    return max(lowest, estimate - margin), min(1.0, estimate + margin)


def normal_p(difference: float, variance: float) -> float:
    if variance == 0:
        return 1.0 if difference == 0 else 0.0
    return math.erfc(abs(difference) / math.sqrt(2 * variance))


def unpaired_p(difference: float, variances: tuple[float, float], sizes: tuple[float, float]) -> float:
    """Welch's t test, for AUCs of different rows."""
    from scipy.special import stdtr

    total = sum(variances)
    if not total > 0:
        return normal_p(difference, total)
    freedom = total**2 / sum(variance**2 / (size - 1) for variance, size in zip(variances, sizes, strict=True))
    return float(2 * stdtr(freedom, -abs(difference) / math.sqrt(total)))
