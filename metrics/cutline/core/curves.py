"""Curves thinned for drawing. Areas never come from these."""

import numpy as np

from cutline.core.arrays import Array, ratio, run_starts
from cutline.core.metrics import Counts
from cutline.core.sweep import Cuts, Sweep

# Finer than a pixel of any chart that is drawn.
RESOLUTION = 600


def extremes(buckets: Array, values: Array) -> Array:
    """The indices of the first, last, lowest and highest value in each run of equal buckets."""
    if len(values) <= 2 * RESOLUTION:
        return np.arange(len(values))
    starts = run_starts(buckets)
    ends = np.append(starts[1:], len(values))
    kept = [starts, ends - 1]
    for pick in (np.ndarray.argmin, np.ndarray.argmax):
        kept.append(starts + [pick(values[start:end]) for start, end in zip(starts, ends, strict=True)])
    return np.unique(np.concatenate(kept))


def precision_recall_curve(sweep: Sweep) -> Cuts:
    """The points where recall rises. Each one's precision holds back to the point before, as in the step sum."""
    corners = sweep.corners
    tp, fp = corners.tp[::-1], corners.fp[::-1]
    kept = extremes(np.floor(ratio(tp, sweep.real_cases) * RESOLUTION), tp / (tp + fp))
    return Cuts(corners.scores[::-1][kept].astype(float), sweep.counts(tp[kept], fp[kept]))


def roc_curve(sweep: Sweep) -> Cuts:
    """Points from nothing flagged to everything flagged, with neither rate moving far unseen. Gain charts too."""
    sides = []
    for tally in (sweep.positives, sweep.negatives):
        marks = tally.quantiles(RESOLUTION)
        sides += [marks, sweep.just_above(marks)]
    thresholds = np.unique(np.concatenate(sides))[::-1]
    counts = sweep.at(thresholds)
    tp, fp = np.append(0, counts.tp), np.append(0, counts.fp)
    kept = run_starts(tp + fp)
    return Cuts(np.append(thresholds[:1], thresholds)[kept], sweep.counts(tp[kept], fp[kept]))


def gains(counts: Counts) -> tuple[Array, Array, Array]:
    """The share flagged, the recall, and the lift of one over the other."""
    return counts.flagged_share, counts.recall, ratio(counts.recall, counts.flagged_share)
