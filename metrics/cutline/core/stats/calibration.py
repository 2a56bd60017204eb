"""Whether scores can be read as probabilities."""

from dataclasses import dataclass

import numpy as np

from cutline.core.arrays import Array, ratio
from cutline.core.stats.design import Design
from cutline.core.stats.significance import wilson
from cutline.core.sweep import Sweep

BINS = 10


@dataclass(frozen=True)
class Calibration:
    """Brier score and log loss, with a reliability diagram: each bin's mean score against its share of positives."""

    brier: float
    log_loss: float
    predicted: Array
    observed: Array
    low: Array
    high: Array
    rows: Array


def calibration(labels: Array, scores: Array, design: Design) -> Calibration:
    """For scores within [0, 1]. Log loss clips them to machine precision, so one sure mistake stays finite."""
    mass, weights = design.mass, design.weights
    given_to_truth = np.where(labels, scores, 1 - scores)
    brier = np.average((1 - given_to_truth) ** 2, weights=weights)
    log_loss = -np.average(np.log(np.maximum(given_to_truth, np.finfo(float).eps)), weights=weights)
    bins = np.minimum((scores * BINS).astype(np.intp), BINS - 1)
    rows, positives, summed = (np.bincount(bins, values, BINS) for values in (mass, mass * labels, mass * scores))
    used = rows > 0
    rows, positives = rows[used], positives[used]
    sizes = design.sizes_within(labels - scores, bins, BINS)[used]
    low, high = wilson(np.minimum(positives / rows, 1) * sizes, sizes)
    return Calibration(float(brier), float(log_loss), summed[used] / rows, positives / rows, low, high, rows)


def net_benefit(sweep: Sweep, offset: int = 0) -> tuple[Array, Array, Array]:
    """The decision curve: thresholds, the model's net benefit at each, and that of flagging everything.

    The scores plus `offset` are probabilities.
    """
    thresholds = np.arange(1, 100) / 100
    counts, odds = sweep.at((np.arange(1, 100) - 100 * offset) / 100), thresholds / (1 - thresholds)
    return (
        thresholds,
        ratio(counts.tp - odds * counts.fp, counts.total),
        ratio(counts.positives - odds * counts.negatives, counts.total),
    )
