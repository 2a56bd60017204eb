"""Which thresholds to start on, to show and to stop at."""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from cutline.core.arrays import Array, evenly
from cutline.core.sweep import Sweep, in_precision


def score_range(sweeps: Sequence[Sweep]) -> tuple[float, float]:
    """The lowest and the highest finite score."""
    ends: list[float] = []
    for sweep in sweeps:
        for scores in (sweep.positives.scores, sweep.negatives.scores):
            finite = scores[scores.searchsorted(-np.inf, side="right") : scores.searchsorted(np.inf)]
            ends += [*finite[:1], *finite[-1:]]
    return (float(min(ends)), float(max(ends))) if ends else (0.0, 1.0)


def spans_probabilities(low: float, high: float) -> bool:
    """Whether scores with these ends are probabilities. A regression on 0 and 1 overshoots a little."""
    return -0.5 * min(high, 1) <= low < 0.5 < high <= 1.5 or -0.5 * high <= low <= high <= 1


def scale(sweep: Sweep, sign: int = 1) -> str:
    """What the scores look like, once multiplied by `sign`: "unit" (probabilities), "signed" or "other"."""
    low, high = sorted(sign * end for end in score_range([sweep]))
    return "unit" if spans_probabilities(low, high) else "signed" if low < 0 < high else "other"


def starting_threshold(sweep: Sweep, sign: int = 1) -> float:
    """0.5 for probabilities, 0 for scores of both signs, else the median."""
    kind = scale(sweep, sign)
    if kind != "other":
        return sign * 0.5 if kind == "unit" else 0.0
    cuts = sweep.cuts
    flagged = cuts.counts.flagged
    median = cuts.thresholds[flagged.searchsorted(flagged[-1] / 2)]
    return float(shown_thresholds([sweep], np.clip([median], *score_range([sweep])))[0])


def shortest_between(below: float, top: float) -> float:
    """The highest of the shortest decimals in (below, top]."""
    if not math.isfinite(top):
        return top
    if below < 0 <= top and not (below == -math.inf and top >= 1):
        return 0.0
    digits = Decimal(repr(top))
    # With a step wider than the range, at most one multiple lies in it, so no coarser step could find another.
    coarsest = min(digits.adjusted(), math.floor(math.log10(min(max(1e-323, top - below), 1e308))) + 1)
    for exponent in range(coarsest, digits.adjusted() - 17, -1):
        shorter = float(digits.quantize(Decimal(1).scaleb(exponent), rounding=ROUND_FLOOR))
        if below < shorter <= top:
            return shorter
    return top


def shown_thresholds(sweeps: Sequence[Sweep], thresholds: Array) -> Array:
    """For each threshold, the shortest decimal that flags the same rows in every sweep, in float32 as in float64."""
    below, top = np.full(len(thresholds), -np.inf), np.full(len(thresholds), np.nan)
    for sweep in sweeps:
        for scores in (sweep.positives.scores, sweep.negatives.scores):
            if len(scores):
                rank = scores.searchsorted(in_precision(thresholds, sweep.positives.ranked.dtype))
                below = np.where(rank > 0, np.maximum(below, scores[rank - 1]), below)
                top = np.where(rank < len(scores), np.fmin(top, scores.take(rank, mode="clip")), top)
    # Past the highest finite score there is no upper end, so take one a little above it.
    open_ended = np.isnan(top) | ((top == np.inf) & np.isfinite(below))
    with np.errstate(over="ignore", invalid="ignore"):
        beyond = np.where((below >= 0) & (below < 1), 1.0, below + np.maximum(np.abs(below), 1) / 10)
    top = np.where(open_ended, np.where(np.isfinite(below), beyond, 1.0), top)
    # A threshold too near the score below would round down to it in float32.
    single = in_precision(below, np.dtype(np.float32))
    with np.errstate(over="ignore", invalid="ignore"):
        halfway = (single.astype(np.float64) + np.nextafter(single, np.inf)) / 2
    below = np.where(halfway < top, np.fmax(below, halfway), below)
    return np.array([shortest_between(*pair) for pair in zip(below.tolist(), top.tolist(), strict=True)])


def landmarks(sweeps: Sequence[Sweep], most: int) -> Array:
    """At most about `most` scores, rising: all of them if they fit, or else quantiles of each class."""
    tallies = [tally for sweep in sweeps for tally in (sweep.positives, sweep.negatives)]
    everything = np.unique(np.concatenate([tally.quantiles(most) for tally in tallies]))
    if len(everything) <= most:
        return everything
    # Each class keeps its half, so that a rare one isn't crowded out.
    by_class = [np.concatenate([tally.quantiles(most // 2) for tally in tallies[side::2]]) for side in (0, 1)]
    return np.unique(np.concatenate([evenly(np.unique(scores), most // 2) for scores in by_class]))


def round_values(low: float, high: float, most: int) -> Array:
    """Multiples of 1, 2 or 5 times a power of ten that cover the range."""
    width = high - low
    if not 1e-9 * max(abs(low), abs(high), 1e-200) < width < 1e200:
        return np.array([])
    power = math.floor(math.log10(width / most))
    factor = next(factor for factor in (1, 2, 5, 10) if width / (factor * 10.0**power) <= most * (1 + 1e-9))
    step = factor * 10.0**power
    multiples = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    # Through text, because 57 * 0.01 is not 0.57.
    return np.array([float(f"{multiple * factor}e{power}") for multiple in multiples])


def stops(sweeps: Sequence[Sweep], most: int) -> Array:
    """The slider's positions, from flagging everything to flagging nothing."""
    low, high = score_range(sweeps)
    marks = np.append(landmarks(sweeps, most // 2), max(sweep.just_above(high) for sweep in sweeps))
    if low * high >= 0 and low >= -1 and high <= 1 and high - low > 0.1:
        low, high = (0.0, 1.0) if high > 0 else (-1.0, 0.0)
    # Where scores are few, a finer grid would only add key presses that change nothing.
    grid = round_values(low, high, min(most // 2, max(100, len(marks))))
    return np.unique(np.concatenate([grid, shown_thresholds(sweeps, marks)]))
