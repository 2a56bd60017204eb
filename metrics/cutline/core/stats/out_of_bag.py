"""How a chosen threshold fares on rows that had no say in choosing it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cutline.core.arrays import Array, Interval, ratio
from cutline.core.goals import Goal, PricedCounts, Production, best_of
from cutline.core.metrics import METRICS, Counts
from cutline.core.stats.bootstrap import accumulate

RESAMPLES = 200
# The chance that a resample holds a row 0, 1, 2... times. The last entry takes the rest.
_TIMES_DRAWN = np.array([math.exp(-1) / math.factorial(times) for times in range(7)])


@dataclass(frozen=True)
class OutOfBag:
    """Means over the resamples, and the range of 95% of their thresholds."""

    objective: float
    precision: float
    recall: float
    threshold_range: Interval


def out_of_bag(
    goal: Goal,
    production: Production,
    thresholds: Array,
    bins: tuple[Array, Array],
    amounts: Array | None,
    *,
    has_true_negatives: bool,
) -> OutOfBag | None:
    """Choose again in each resample, and score that choice on the rows which the resample left out.

    `bins` are `class_bins` at the falling `thresholds`, and `amounts` the summed amounts of each bin's positives.
    """
    generator = np.random.default_rng(0)
    drawn = [
        generator.multinomial(counts.round().astype(np.int64), _TIMES_DRAWN, (RESAMPLES, len(counts)))
        for counts in bins
    ]

    def at_full_size(positives: Array, negatives: Array) -> Counts:
        counts = accumulate(positives, negatives)
        counts = counts if has_true_negatives else replace(counts, tn=counts.tn * math.nan)
        if amounts is not None:
            priced = accumulate(positives * np.nan_to_num(ratio(amounts, bins[0])), negatives)
            counts = PricedCounts(**vars(counts), missed_amount=priced.fn)
        # Budgets and costs depend on the number of rows, so each part is scaled back to the whole.
        factors = [
            ratio(whole.sum(), part.sum(axis=1, keepdims=True))
            for whole, part in zip(bins, (positives, negatives), strict=True)
        ]
        return production.project(counts.scaled(*(np.nan_to_num(factor, nan=1, posinf=np.nan) for factor in factors)))

    inside = at_full_size(*(times @ np.arange(len(_TIMES_DRAWN)) for times in drawn))
    outside = at_full_size(*(times[..., 0] for times in drawn))
    merit = goal.merit(inside)
    met = np.flatnonzero(np.isfinite(merit.max(axis=1)))
    if not len(met):
        return None
    chosen = best_of(merit[met])
    means = []
    for metric in (goal.objective, METRICS["precision"], METRICS["recall"]):
        values = metric.of(outside)[met, chosen]
        means.append(float(ratio(np.nansum(values), np.isfinite(values).sum())))
    low, high = np.quantile(thresholds[chosen], [0.025, 0.975], method="nearest")
    return OutOfBag(means[0], means[1], means[2], (float(low), float(high)))
