"""Seeded resampling of counts, not rows: rows that no figure can tell apart are drawn as one Poisson count."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from cutline.core.arrays import Array, Interval, Values, ratio
from cutline.core.metrics import Counts
from cutline.core.stats.design import PLAIN, Z_95, Design, EffectiveSize, critical_value
from cutline.core.stats.significance import middle_95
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
    return middle_95(np.clip(draws, 0, 1))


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


class PairedBootstrap:
    """Intervals of a first model's figure less a second's. `inflation` multiplies their variance."""

    def __init__(
        self, labels: Array, design: Design, scores: Sequence[Array], inflation: float = 1, freedom: float = math.inf
    ) -> None:
        self._labels, self._design, self._scores = labels, design, scores
        self._widening = math.sqrt(inflation) * critical_value(freedom) / Z_95

    def _bins(self, thresholds: Sequence[Array]) -> list[Bins]:
        """Each model's `class_bins`, as observed (row 0) and in each resample of the same rows."""
        design, generator = self._design, np.random.default_rng(0)
        if design.groups is not None:
            blocks = design.blocks()
            times = np.vstack([np.ones(blocks[1]), generator.poisson(size=(RESAMPLES, blocks[1]))])
            held = (
                bins_by_block(self._labels, design.weights, *model, blocks)
                for model in zip(self._scores, thresholds, strict=True)
            )
            return [(times @ positives, times @ negatives) for positives, negatives in held]
        sizes = [len(cuts) + 1 for cuts in thresholds]
        first, second = map(_bin_of, self._scores, thresholds, strict=True)
        codes = (~self._labels * sizes[0] + first) * sizes[1] + second
        joint = np.bincount(codes, design.weights)
        cells = np.flatnonzero(joint)
        # A cell is drawn as so many cases of one weight, with the mean and the variance of its own rows.
        each = 1 if design.is_plain else np.bincount(codes, design.squares())[cells] / joint[cells]
        draws = np.vstack([joint[cells], generator.poisson(joint[cells] / each, size=(RESAMPLES, len(cells))) * each])
        side, *indices = np.unravel_index(cells, (2, *sizes))
        result = []
        for index, size in zip(indices, sizes, strict=True):
            binned = np.array([np.bincount(side * size + index, draw, 2 * size) for draw in draws])
            result.append((binned[:, :size], binned[:, size:]))
        return result

    def _interval(self, draws: Array, estimate: float) -> Interval | None:
        return middle_95(np.clip((draws[1:] - draws[0]) * self._widening + estimate, -1, 1))

    def average_precision(self, sweeps: Sequence[Sweep]) -> Interval | None:
        first, second = self._bins([_corner_thresholds(sweep) for sweep in sweeps])
        exact = sweeps[0].average_precision - sweeps[1].average_precision
        return self._interval(_average_precision(*first) - _average_precision(*second), exact)

    def metrics(self, at: Sequence[float], metrics: Sequence[Callable[[Counts], Values]]) -> list[Interval | None]:
        """For each metric, with each model at its threshold."""
        first, second = (accumulate(*bins) for bins in self._bins([np.array([threshold]) for threshold in at]))
        differences = [(metric(first) - metric(second))[:, 0] for metric in metrics]
        return [self._interval(draws, draws[0]) for draws in differences]
