"""Each row's part in the variance of an area. Those of several models give the variance of every gap between them."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cutline.core.arrays import Array, run_starts
from cutline.core.sorting import rows_in_order
from cutline.core.stats.delong import has_variance, interleave, placements
from cutline.core.stats.design import PLAIN, Design, EffectiveSize
from cutline.core.sweep import Sweep

_CELLS_AT_ONCE = 2**20


class Influences:
    """The influence of each row on a model's ROC AUC and average precision.

    It depends only on the row's class and on where its score falls among the corners (the distinct positive scores).
    So influences are worked out once for each such bin, and `bins` holds each row's. The positives' bins come first,
    one for each corner, and then the negatives', in the order of `placements`.
    """

    def __init__(self, sweep: Sweep, labels: Array, scores: Array, size: EffectiveSize = PLAIN) -> None:
        self._sweep, self._size, self.bins = sweep, size, np.zeros(len(labels), np.int32)
        if not has_variance(sweep, size):
            return
        on_corners = (sweep.negatives.ranked.searchsorted(sweep.corners.scores, side) for side in ("left", "right"))
        starts, used = (run_starts(sweep.positives.ranked), np.append(0, interleave(*on_corners))), 0
        for in_class, tally, first in zip((labels, ~labels), (sweep.positives, sweep.negatives), starts, strict=True):
            bins = np.arange(used, used + len(first), dtype=np.int32)
            used += len(first)
            rows = rows_in_order(scores, in_class, tally.ranked)
            self.bins[rows] = bins.repeat(np.diff(first, append=len(rows)))

    @cached_property
    def roc_auc(self) -> Array:
        """The part of a row in each bin, for each unit of its weight."""
        if not has_variance(self._sweep, self._size):
            return np.array([math.nan])
        return np.concatenate(placements(self._sweep, self._size))

    @cached_property
    def average_precision(self) -> Array:
        """What the figure would lose without one case in each bin, as in the jackknife."""
        sweep, size = self._sweep, self._size
        if not has_variance(sweep, size):
            return np.array([math.nan])
        _, gained, tp, fp, _ = sweep.corners
        flagged, one_positive, one_negative = tp + fp, 1 / size.per_positive, 1 / size.per_negative
        # A case counts in the precision of each corner that flags it. A positive is also one of a corner's own.
        raises = gained * fp / (flagged * np.maximum(flagged - one_positive, flagged / 2))
        lowers = gained * tp / (flagged * np.maximum(flagged - one_negative, flagged / 2))
        of_positives = (
            tp / flagged - sweep.average_precision + raises.cumsum() - raises * np.minimum(one_positive / gained, 1)
        )
        of_negatives = np.append(0, -lowers.cumsum().repeat(2))
        return np.asarray(np.concatenate([of_positives, of_negatives]) / (sweep.real_cases - one_positive))

    def of_rows(self, area: str, rows: slice = slice(None)) -> Array:
        return np.asarray(getattr(self, area).take(self.bins[rows]))


def gap_variances(models: Sequence[Influences], area: str, design: Design) -> Array:
    """Shape (models, models): the variance of one's `area` less another's. All are on the design's rows."""
    if design.groups is not None:
        parts = np.array([np.bincount(design.groups, design.mass * model.of_rows(area)) for model in models])
        covariance = parts @ parts.T
    else:
        covariance, step = np.zeros((len(models), len(models))), _CELLS_AT_ONCE // len(models)
        factors = None if design.weights is None else np.sqrt(design.squares())
        for rows in (slice(start, start + step) for start in range(0, design.rows, step)):
            parts = np.array([model.of_rows(area, rows) for model in models])
            parts *= 1 if factors is None else factors[rows]
            covariance += parts @ parts.T
    apart = np.add.outer(covariance.diagonal(), covariance.diagonal())
    variances = apart - 2 * covariance
    # Between models that rank alike, only rounding is left.
    return np.where(variances < 1e-12 * apart, 0, variances)
