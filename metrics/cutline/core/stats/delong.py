"""DeLong's variance of the ROC AUC, and the tests built on it, as in R's pROC."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.core.arrays import Array, Interval
from cutline.core.stats.design import PLAIN, EffectiveSize, critical_value
from cutline.core.sweep import Sweep


def has_variance(sweep: Sweep, size: EffectiveSize) -> bool:
    return min(size.cases(sweep)) > 1 + 1e-6 and size.freedom > 1e-6 and sweep.has_true_negatives


def placements(sweep: Sweep, size: EffectiveSize) -> tuple[Array, Array]:
    """Placements less the AUC, scaled so that their squares over all rows add up to the AUC's variance.

    Positives have one at each corner. Negatives have one below each corner, one on it, and one above the last.
    """
    positives, negatives = float(sweep.positives.total), float(sweep.negatives.total)
    _, gained, tp, fp, fp_above = sweep.corners
    of_positives = 1 - (fp + fp_above) / (2 * negatives)
    of_negatives = np.append(interleave(tp, tp - gained / 2), 0) / positives
    unbiased = [math.sqrt(cases / (cases - 1)) for cases in size.cases(sweep)]
    return (
        (of_positives - sweep.roc_auc) * (unbiased[0] / positives),
        (of_negatives - sweep.roc_auc) * (unbiased[1] / negatives),
    )


def interleave(first: Array, second: Array) -> Array:
    both = np.empty(2 * len(first), np.result_type(first, second))
    both[::2], both[1::2] = first, second
    return both


def auc_variance(sweep: Sweep) -> float:
    """DeLong's variance, for rows in which each unit of weight is an independent case. Others need `Influences`."""
    if not has_variance(sweep, PLAIN):
        return math.nan
    (of_positives, of_negatives), corners = placements(sweep, PLAIN), sweep.corners
    sizes = -np.diff(interleave(corners.fp, corners.fp_above), prepend=sweep.negatives.total, append=0)
    return float((corners.gained * of_positives**2).sum() + (sizes * of_negatives**2).sum())


def interval(estimate: float, variance: float, freedom: float = math.inf, lowest: float = 0.0) -> Interval | None:
    if math.isnan(estimate + variance):
        return None
    margin = critical_value(freedom) * math.sqrt(variance)
    return max(lowest, estimate - margin), min(1.0, estimate + margin)


def two_sided_p(difference: float, variance: float, freedom: float = math.inf) -> float:
    if variance == 0:
        return 1.0 if abs(difference) < 1e-12 else 0.0
    if math.isinf(freedom):
        return math.erfc(abs(difference) / math.sqrt(2 * variance))
    from scipy.special import stdtr

    return float(2 * stdtr(max(freedom, 1), -abs(difference) / math.sqrt(variance)))


def welch_degrees_of_freedom(variances: Sequence[float], freedoms: Sequence[float]) -> float:
    """Welch's degrees of freedom for a sum of variances."""
    spread = sum(variance**2 / max(freedom, 1) for variance, freedom in zip(variances, freedoms, strict=True))
    return sum(variances) ** 2 / spread if spread > 0 else math.inf
