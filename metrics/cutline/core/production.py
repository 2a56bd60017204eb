"""Where a model will run, and a sample's counts as they would be there."""

from dataclasses import dataclass

import numpy as np

from cutline.core.metrics import Counts
from cutline.errors import require


@dataclass(frozen=True)
class Production:
    """Where the model will run: the expected share of positives, and the cases a day. Either may be unknown."""

    prevalence: float | None = None
    volume: float | None = None

    def __post_init__(self) -> None:
        if self.prevalence is not None:
            require("expected share of positives", self.prevalence, 0, 1, ends=False)
        if self.volume is not None:
            require("daily volume", self.volume, 0, ends=False)

    def __bool__(self) -> bool:
        return self.prevalence is not None or self.volume is not None

    @property
    def period(self) -> str:
        """What follows a total in a sentence."""
        return " a day" if self.volume else ""

    def written(self, number: float) -> float:
        """An expected count as a client would say it: whole, unless it is small."""
        return float(round(number)) if self and number >= 10 else number

    def project(self, counts: Counts) -> Counts:
        """The sample's rates at production's class balance and volume."""
        if not self:
            return counts
        volume = self.volume or counts.total
        if self.prevalence is None:
            return counts.scaled(volume / counts.total, volume / counts.total)
        with np.errstate(divide="ignore", invalid="ignore"):
            return counts.scaled(
                np.true_divide(volume * self.prevalence, counts.positives),
                np.true_divide(volume * (1 - self.prevalence), counts.negatives),
            )

    def for_group(self, group: Counts, whole: Counts) -> Production:
        """What scales one group of the rows just as this scales them all."""
        if not self:
            return self
        there = self.project(whole)
        positives = float(group.positives * there.positives / (whole.positives or 1))
        volume = positives + float(group.negatives * there.negatives / (whole.negatives or 1))
        return Production(positives / volume if self.prevalence and 0 < positives < volume else None, volume)
