"""Seeded resampling of counts, not rows: rows that no figure can tell apart are drawn as one Poisson count."""

from collections.abc import Callable, Sequence

import numpy as np

from cutline.core.arrays import Array, Interval, Values, ratio
from cutline.core.metrics import Counts
from cutline.core.stats.significance import middle_95
from cutline.core.sweep import Sweep, in_precision
from cutline.core.thresholds import landmarks

RESAMPLES = 1000
# Score bins a model. With no more distinct positive scores than this, binning changes nothing.
_BINS = 100
_BAND_POINTS = 400


def class_bins(sweep: Sweep, thresholds: Array) -> tuple[Array, Array]:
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


def _resampled(bins: tuple[Array, Array], resamples: int = RESAMPLES) -> list[Array]:
    generator = np.random.default_rng(0)
    return [generator.poisson(counts, size=(resamples, len(counts))) for counts in bins]


def average_precision_interval(sweep: Sweep) -> Interval | None:
    bins = class_bins(sweep, _corner_thresholds(sweep))
    # Binning shifts every resample alike, so the draws are centred on the exact figure again.
    draws = _average_precision(*_resampled(bins)) - _average_precision(*bins) + sweep.average_precision
    return middle_95(np.clip(draws, 0, 1))


def curve_band(sweep: Sweep, x: str, y: str) -> tuple[Array, Array, Array]:
    """A grid of metric `x`, and the pointwise 95% band of metric `y` on it."""
    grid = np.linspace(0.005, 1, 200)
    counts = accumulate(*_resampled(class_bins(sweep, landmarks([sweep], _BAND_POINTS)[::-1]), resamples=300))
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


def _paired_bins(
    labels: Array, weights: Array | None, scores: Sequence[Array], thresholds: Sequence[Array]
) -> list[tuple[Array, Array]]:
    """Each model's `class_bins`, as observed (row 0) and in each resample of the same rows."""
    sizes = [len(cuts) + 1 for cuts in thresholds]
    first, second = (
        len(cuts) - in_precision(cuts[::-1], values.dtype).searchsorted(values, side="right")
        for values, cuts in zip(scores, thresholds, strict=True)
    )
    joint = np.bincount((~labels * sizes[0] + first) * sizes[1] + second, weights, 2 * sizes[0] * sizes[1])
    cells = np.flatnonzero(joint)
    draws = np.vstack([joint[cells], np.random.default_rng(0).poisson(joint[cells], size=(RESAMPLES, len(cells)))])
    side, *indices = np.unravel_index(cells, (2, *sizes))
    result = []
    for index, size in zip(indices, sizes, strict=True):
        binned = np.array([np.bincount(side * size + index, draw, 2 * size) for draw in draws])
        result.append((binned[:, :size], binned[:, size:]))
    return result


def paired_average_precision(
    labels: Array, weights: Array | None, scores: Sequence[Array], sweeps: Sequence[Sweep]
) -> Interval | None:
    """The interval of the first model's average precision less the second's."""
    first, second = _paired_bins(labels, weights, scores, [_corner_thresholds(sweep) for sweep in sweeps])
    draws = _average_precision(*first) - _average_precision(*second)
    return middle_95(draws[1:] - draws[0] + sweeps[0].average_precision - sweeps[1].average_precision)


def paired_metrics(
    labels: Array,
    weights: Array | None,
    scores: Sequence[Array],
    thresholds: Sequence[float],
    metrics: Sequence[Callable[[Counts], Values]],
) -> list[Interval | None]:
    """The interval of the first model's figure less the second's, for each metric at the given thresholds."""
    bins = _paired_bins(labels, weights, scores, [np.array([threshold]) for threshold in thresholds])
    first, second = (accumulate(*both) for both in bins)
    return [middle_95((metric(first) - metric(second))[1:, 0]) for metric in metrics]
