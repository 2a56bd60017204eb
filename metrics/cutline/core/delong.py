"""DeLong's variance of the ROC AUC, and the tests built on it, as in R's pROC."""

import math
from statistics import NormalDist

import numpy as np

from cutline.core.arrays import Array, Interval
from cutline.core.sweep import Sweep

Z_95 = NormalDist().inv_cdf(0.975)


def _has_variance(sweep: Sweep) -> bool:
    both_classes = min(sweep.positives.total, sweep.negatives.total) >= 2
    return bool(both_classes and sweep.counts_are_whole and sweep.has_true_negatives)


def auc_variance(sweep: Sweep) -> float:
    """From the corners alone: all negatives between two of them have the same placement."""
    if not _has_variance(sweep):
        return math.nan
    positives, negatives, auc = float(sweep.positives.total), float(sweep.negatives.total), sweep.roc_auc
    _, gained, tp, fp, fp_above = sweep.corners
    of_positives = (gained * (1 - auc - (fp + fp_above) / (2 * negatives)) ** 2).sum()
    between = np.append(negatives, fp_above[:-1]) - fp
    of_negatives = (
        (between * (tp / positives - auc) ** 2).sum()
        + ((fp - fp_above) * ((tp - gained / 2) / positives - auc) ** 2).sum()
        + fp_above[-1] * auc**2
    )
    return float(of_positives / (positives * (positives - 1)) + of_negatives / (negatives * (negatives - 1)))


def influences(sweep: Sweep, labels: Array, scores: Array) -> Array:
    """Each row's placement less the AUC, scaled so that the squares add up to the AUC's variance."""
    result = np.full(len(labels), math.nan)
    if not _has_variance(sweep):
        return result
    for positive, own, other in ((True, sweep.positives, sweep.negatives), (False, sweep.negatives, sweep.positives)):
        rows = np.flatnonzero(labels == positive)
        rows = rows[scores[rows].argsort()]
        outscored_by = (other.at_or_above(own.scores) + other.above(own.scores)) / (2 * other.total)
        placements = 1 - outscored_by if positive else outscored_by
        result[rows] = (placements - sweep.roc_auc) / math.sqrt(own.total * (own.total - 1))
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
