"""Tests and intervals on counts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cutline.core.arrays import Array, Interval, Values, ratio
from cutline.core.metrics import Counts, PolicyCounts
from cutline.core.stats.design import PLAIN, Z_95, Design, EffectiveSize

DRAWS = 4000


def wilson(hits: Values, trials: Values) -> tuple[Values, Values]:
    """The 95% interval of a share. NaN where there were no tries."""
    share = ratio(hits, trials)
    centre = hits + Z_95**2 / 2
    margin = Z_95 * np.sqrt(hits * (1 - share) + Z_95**2 / 4)
    low, high = (np.clip((centre + side * margin) / (trials + Z_95**2), 0, 1) for side in (-1, 1))
    return low, high


def percentile_interval(draws: Array) -> Interval | None:
    draws = draws[np.isfinite(draws)]
    if not len(draws):
        return None
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)


def metric_interval(counts: Counts, metric: Callable[[Counts], Values], size: EffectiveSize = PLAIN) -> Interval | None:
    return metric_intervals(counts, [metric], size)[0]


def metric_intervals(
    counts: Counts, metrics: Sequence[Callable[[Counts], Values]], size: EffectiveSize = PLAIN
) -> list[Interval | None]:
    """The 95% interval of any metric, from seeded draws of the cells' shares. A cost in amounts has none.

    Half the draws add a case to the right cells and half to the wrong ones, which gives each rate its mid-p interval.
    """
    lower, band = counts.kept, counts.reviewed
    # Real cases and the others in turn: flagged, passed, and then reviewed if any are.
    cells = np.array([counts.tp, counts.fp, lower.fn, lower.tn, band.tp, band.fp][: 6 if band.flagged else 4], float)
    generator, shares = np.random.default_rng(0), np.resize([size.per_positive, size.per_negative], len(cells))
    added = np.tile([[1, 0, 0, 1, 0, 0], [0, 1, 1, 0, 0, 0]], (DRAWS // 2, 1))[:, : len(cells)]
    draws = generator.gamma(np.nan_to_num(cells * shares).clip(0).round(6) + added) / shares
    draws[:, ::2] *= generator.lognormal(0, math.sqrt(size.drift), (DRAWS, 1))
    draws[:, np.isnan(cells)] = np.nan
    draws *= ratio(np.nansum(cells), np.nansum(draws, axis=1, keepdims=True))
    tp, fp, fn, tn, real, other = [*draws.T, 0, 0][:6]
    drawn = PolicyCounts(tp, fp, fn + real, tn + other, math.nan, real, other)

    def interval_of(metric: Callable[[Counts], Values]) -> Interval | None:
        estimate = float(metric(counts))
        ends = None if math.isnan(estimate) else percentile_interval(np.broadcast_to(metric(drawn), DRAWS))
        # With an empty cell the estimate is at the end of its range.
        return ends and (min(ends[0], estimate), max(ends[1], estimate))

    return list(map(interval_of, metrics))


def mcnemar_p(fixed: float, broken: float) -> float:
    """The exact two-sided test on the rows where two models differ."""
    from scipy.special import betainc

    if fixed == broken:
        return 1.0
    return min(1.0, 2 * float(betainc(max(fixed, broken), min(fixed, broken) + 1, 0.5)))


def paired_p(lead: Array, design: Design, inflation: float = 1.0) -> float:
    """McNemar's test of `lead`, which is 1, 0 or -1 for each row, on the cases that the rows are worth."""
    masks = lead == 1, lead == -1
    ahead, behind = (np.count_nonzero(mask) if design.weights is None else design.mass[mask].sum() for mask in masks)
    # Rows that a unit's other rows cancel are still no more than independent.
    variance = max(design.variance(lead), replace(design, groups=None).variance(lead)) * inflation
    return mcnemar_p(*(cases * (ahead + behind) / (variance or 1) for cases in (ahead, behind)))


def fisher_p(rate: Values, size: Values, other_rate: Values, other_size: Values) -> Values:
    """Twice the smaller tail of Fisher's exact test, for two rates over these effective numbers of cases."""
    from scipy.stats import hypergeom

    is_higher = rate >= other_rate
    high, low = np.maximum(rate, other_rate), np.minimum(rate, other_rate)
    here, there = np.round(np.where(is_higher, size, other_size)), np.round(np.where(is_higher, other_size, size))
    # Rounded towards each other, so that rounding makes no finding.
    seen, others = np.floor(high * here + 1e-6), np.ceil(low * there - 1e-6)
    return np.fmin(1.0, 2 * hypergeom.sf(seen - 1, here + there, seen + others, here))


def holm(p_values: Array) -> Array:
    """P-values adjusted so that the chance of any false finding stays at the stated level. NaN stays NaN."""
    adjusted = np.full(len(p_values), math.nan)
    tested = np.count_nonzero(~np.isnan(p_values))
    order = p_values.argsort()[:tested]
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(tested, 0, -1)))
    return adjusted
