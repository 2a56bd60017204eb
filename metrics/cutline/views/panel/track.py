"""The slider's track: its stops, and the two classes' scores drawn along them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cutline import wording
from cutline.core.arrays import Array, evenly
from cutline.core.metrics import Counts
from cutline.core.thresholds import round_values, stops
from cutline.tasks.binary import BinaryModel

_BARS = 72
_TICK_GAP = 0.075


def stops_for(models: Sequence[BinaryModel], most: int) -> Array:
    scored = [model for model in models if not model.hard]
    if not scored:
        return np.array([models[0].starting_threshold])
    found = stops([model.sweep for model in scored], most)
    if scored[0].is_summary:
        exact = scored[0].exact_thresholds(found)
        found = np.unique(np.where(exact == found, found, scored[0].shown_thresholds(exact)))
    return found


@dataclass(frozen=True)
class Track:
    """Bars in a box of 100 by 100, for the positives and then the negatives, and ticks as (place, text)."""

    edges: Array
    heights: list[Array]
    ticks: list[tuple[float, str]]

    @property
    def paths(self) -> list[str]:
        return [
            "".join(
                f"M{left:.2f} 0h{(right - left) * 0.88:.2f}v{height:.0f}H{left:.2f}z"
                for left, right, height in zip(self.edges, self.edges[1:], heights, strict=False)
                if height
            )
            for heights in self.heights
        ]


def track(thresholds: Array, counts: Counts, sign: int) -> Track:
    """Stops are evenly spaced along it, so the scale stretches where the scores crowd. Flagged is to the right."""
    edges = evenly(np.arange(len(thresholds)), _BARS + 1)
    heights = [_heights(-np.diff(flagged[edges])) for flagged in (counts.tp, counts.fp)]
    return Track(100 * edges / max(1, edges[-1]), heights, _ticks(thresholds, sign))


def _heights(sizes: Array) -> Array:
    """Each class fills its own height, so a rare one shows too. By the square root, so a spike hides nothing."""
    heights = 100 * np.sqrt(sizes.clip(0) / (sizes.max(initial=0) or 1))
    return np.asarray(np.maximum(5, heights) * (sizes > 0))


def _ticks(thresholds: Array, sign: int) -> list[tuple[float, str]]:
    finite = np.flatnonzero(np.isfinite(thresholds))
    if len(finite) < 2:
        return []
    low, high = sorted(sign * thresholds[finite[[0, -1]]])
    tails = np.concatenate([10.0 ** -np.arange(2, 9), 1 - 10.0 ** -np.arange(2, 6)]) if high <= 1 else np.array([])
    ticks: dict[float, str] = {}
    # The roundest values first, and then others where there is room.
    for values in (*(round_values(low, high, most) for most in (2, 10)), tails, round_values(low, high, 20)):
        for value in (value for value in values if low <= value <= high):
            share = float(np.interp(sign * value, thresholds[finite], finite)) / (len(thresholds) - 1)
            if all(abs(share - other) >= _TICK_GAP for other in ticks):
                ticks[share] = wording.exact(float(f"{value:.12g}"))
    return [(100 * share, text) for share, text in sorted(ticks.items())]
