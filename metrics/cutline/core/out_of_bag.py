"""How a chosen threshold fares on rows that had no say in choosing it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.core.arrays import Array, Interval, ratio
from cutline.core.metrics import Counts, PolicyCounts
from cutline.core.search import Search
from cutline.core.stats.bootstrap import Bins, accumulate
from cutline.core.stats.design import EffectiveSize

RESAMPLES = 200
# The chance that a resample holds a row 0, 1, 2... times. The last entry takes the rest.
_TIMES_DRAWN = np.array([math.exp(-1) / math.factorial(times) for times in range(7)])


@dataclass(frozen=True)
class OutOfBag:
    """The figures of the rows that the resamples left out, and the range of 95% of their thresholds."""

    objective: float
    precision: float
    recall: float
    threshold_range: Interval


@dataclass(frozen=True)
class BootstrapChoices:
    """For each resample: its threshold, its objective (NaN where the goal is unmet), and the rows left out.

    `left_out` has the fields of PolicyCounts in a row for each, scaled to the whole sample.
    """

    thresholds: Array
    values: Array
    left_out: Array


def pooled(left_out: Array) -> Counts:
    """The mean counts. A mean of ratios would flatter precision, where few false alarms are left out."""
    return PolicyCounts(*ratio(np.nansum(left_out, axis=0), np.isfinite(left_out).sum(axis=0)))


def split_counts(bins: Bins, size: EffectiveSize, seed: int = 0) -> tuple[Bins, Bins]:
    """The cases of each bin that are inside each resample, and those outside."""
    generator, drawn = np.random.default_rng(seed), []
    for weights, share in zip(bins, (size.per_positive, size.per_negative), strict=True):
        cases = np.diff((weights * share).cumsum().round(), prepend=0).astype(np.int64)
        drawn.append(generator.multinomial(cases, _TIMES_DRAWN, (RESAMPLES, len(cases))))
    positives, negatives = drawn
    times = np.arange(len(_TIMES_DRAWN))
    return (positives @ times, negatives @ times), (positives[..., 0], negatives[..., 0])


def split_blocks(by_block: Sequence[Array]) -> tuple[Bins, Bins]:
    """Like `split_counts`, but it resamples whole blocks of rows. Models with the same blocks get the same draws."""
    positives, negatives = by_block
    times = np.random.default_rng(0).poisson(size=(RESAMPLES, len(positives))).astype(float)
    left_out = (times == 0).astype(float)
    return (times @ positives, times @ negatives), (left_out @ positives, left_out @ negatives)


def bootstrap_search(
    search: Search,
    thresholds: Array,
    bins: Bins,
    split: tuple[Bins, Bins],
    amounts: Array | None,
    *,
    has_true_negatives: bool,
) -> BootstrapChoices:
    """Runs the search on each resample, and counts what its threshold does to the rows that were left out.

    `bins` are `class_bins` at the falling `thresholds`, and `amounts` the summed amounts of each bin's positives.
    `split` holds the in-bag and the out-of-bag bins, from `split_counts` or `split_blocks`.
    """

    def at_full_size(positives: Array, negatives: Array) -> Counts:
        counts = accumulate(positives, negatives)
        counts = counts if has_true_negatives else replace(counts, tn=counts.tn * math.nan)
        each = 0 if amounts is None else np.nan_to_num(ratio(amounts, bins[0]), posinf=0)
        counts = PolicyCounts(**vars(counts), missed_amount=accumulate(positives * each, negatives).fn)
        # Budgets and costs depend on the number of rows, so each part is scaled back to the whole.
        factors = [
            ratio(whole.sum(), part.sum(axis=1, keepdims=True))
            for whole, part in zip(bins, (positives, negatives), strict=True)
        ]
        return counts.scaled(*(np.nan_to_num(factor, nan=1, posinf=np.nan) for factor in factors))

    inside, outside = at_full_size(*split[0]), at_full_size(*split[1])
    upper, lower, is_met = search.best(inside)
    rows, met = np.arange(RESAMPLES), np.where(is_met, 1, np.nan)
    inside, outside = (PolicyCounts.of(one.pick((rows, upper)), one.pick((rows, lower))) for one in (inside, outside))
    left_out = np.column_stack([cells * met for cells in vars(outside).values()])
    return BootstrapChoices(thresholds[upper], search.goal.objective.of(search.project(inside)) * met, left_out)
