"""Seeded resampling of counts, not rows: rows that no figure can tell apart are drawn as one Poisson count."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from cutline.core.arrays import Array, Interval, Values, ratio
from cutline.core.metrics import Counts
from cutline.core.stats.design import PLAIN, Z_95, Design, EffectiveSize, critical_value
from cutline.core.stats.significance import percentile_interval
from cutline.core.sweep import Sweep, in_precision
from cutline.core.thresholds import landmarks

RESAMPLES = 1000
# Score bins a model. With no more distinct positive scores than this, binning changes nothing.
_BINS = 100
_BAND_POINTS = 400

# The positives and the negatives in each bin of scores.
Bins = tuple[Array, Array]


def class_bins(sweep: Sweep, thresholds: Array) -> Bins:
    """The positives and the negatives that each falling threshold adds, and then those never flagged."""
    counts = sweep.at(thresholds)
    return (
        np.diff(counts.tp, prepend=0, append=sweep.real_cases),
        np.diff(counts.fp, prepend=0, append=sweep.negatives.total),
    )


def accumulate(positives: Array, negatives: Array) -> Counts:
    """Counts at each threshold from `class_bins`, along the last axis."""
    tp, fp = positives.cumsum(axis=-1), negatives.cumsum(axis=-1)
    return Counts(tp[..., :-1], fp[..., :-1], tp[..., -1:] - tp[..., :-1], fp[..., -1:] - fp[..., :-1])


def _average_precision(positives: Array, negatives: Array) -> Values:
    counts = accumulate(positives, negatives)
    return ratio((positives[..., :-1] * np.nan_to_num(counts.precision)).sum(axis=-1), positives.sum(axis=-1))


def _corner_thresholds(sweep: Sweep) -> Array:
    return sweep.positives.quantiles(_BINS)[::-1]


def _resampled(bins: Bins, size: EffectiveSize, resamples: int = RESAMPLES) -> Bins:
    generator = np.random.default_rng(0)
    positives, negatives = (
        generator.poisson(np.maximum(weights * share, 0).round(6), size=(resamples, len(weights))) / share
        for weights, share in zip(bins, (size.per_positive, size.per_negative), strict=True)
    )
    return positives * generator.lognormal(0, math.sqrt(size.drift), (resamples, 1)), negatives


def average_precision_interval(sweep: Sweep, size: EffectiveSize = PLAIN) -> Interval | None:
    bins = class_bins(sweep, _corner_thresholds(sweep))
    # Binning shifts every resample alike, so the draws are centred on the exact figure again.
    draws = _average_precision(*_resampled(bins, size)) - _average_precision(*bins) + sweep.average_precision
    return percentile_interval(np.clip(draws, 0, 1))


def curve_band(sweep: Sweep, x: str, y: str, size: EffectiveSize = PLAIN) -> tuple[Array, Array, Array]:
    """A grid of metric `x`, and the pointwise 95% band of metric `y` on it."""
    grid = np.linspace(0.005, 1, 200)
    counts = accumulate(*_resampled(class_bins(sweep, landmarks([sweep], _BAND_POINTS)[::-1]), size, resamples=300))
    curves = []
    for xs, ys in zip(getattr(counts, x), getattr(counts, y), strict=True):
        if y == "precision":
            curves.append(np.append(ys, np.nan)[xs.searchsorted(grid)])
        else:
            curves.append(np.interp(grid, np.append(0, xs), np.append(0, ys)))
    drawn = np.array(curves)
    reached = np.isfinite(drawn).mean(axis=0) > 0.5
    low, high = np.nanquantile(drawn[:, reached], [0.025, 0.975], axis=0).reshape(2, -1)
    return grid[reached], low, high


def _bin_of(scores: Array, thresholds: Array) -> Array:
    return len(thresholds) - in_precision(thresholds[::-1], scores.dtype).searchsorted(scores, side="right")


def bins_by_block(
    labels: Array, weights: Array | None, scores: Array, thresholds: Array, blocks: tuple[Array, int]
) -> Bins:
    """`class_bins`, with a row for each block of rows."""
    (codes, length), size = blocks, len(thresholds) + 1
    cells = np.bincount((~labels * length + codes) * size + _bin_of(scores, thresholds), weights, 2 * length * size)
    positives, negatives = cells.astype(float).reshape(2, length, size)
    return positives, negatives


def paired_intervals(
    labels: Array,
    flags: Sequence[Array],
    metrics: Sequence[Callable[[Counts], Values]],
    design: Design,
    inflation: float = 1,
    freedom: float = math.inf,
) -> list[Interval | None]:
    """The 95% interval of the difference in each metric: the first model's `flags` less the second's.

    `inflation` multiplies the variance, and `freedom` is its degrees of freedom.
    """
    codes, generator = labels.view(np.uint8) * 4 + flags[0].view(np.uint8) * 2 + flags[1], np.random.default_rng(0)
    if design.groups is not None:
        blocks, length = design.blocks()
        held = np.bincount(blocks * 8 + codes, design.weights, 8 * length).reshape(length, 8)
        joint, draws = held.sum(axis=0), generator.poisson(size=(RESAMPLES, length)) @ held
    else:
        joint = np.bincount(codes, design.weights, 8)
        # A cell is drawn as so many cases of one weight, with the mean and the variance of its own rows.
        each = 1 if design.is_plain else np.nan_to_num(ratio(np.bincount(codes, design.squares(), 8), joint), nan=1)
        draws = generator.poisson(joint / each, size=(RESAMPLES, 8)) * each
    cells = np.vstack([joint, draws]).reshape(-1, 2, 2, 2)
    first, second = (
        Counts(own[:, 1, 1], own[:, 0, 1], own[:, 1, 0], own[:, 0, 0]) for own in (cells.sum(axis=3), cells.sum(axis=2))
    )
    widening = math.sqrt(inflation) * critical_value(freedom) / Z_95
    gaps = (metric(first) - metric(second) for metric in metrics)
    return [percentile_interval(np.clip((gap[1:] - gap[0]) * widening + gap[0], -1, 1)) for gap in gaps]
