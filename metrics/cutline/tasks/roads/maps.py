"""The true roads and each proposed network."""

from dataclasses import dataclass

from cutline.core.arrays import Array
from cutline.data.predictions import Model, Predictions
from cutline.errors import InputError
from cutline.tasks.binary import Binary


@dataclass(eq=False, kw_only=True)
class Network(Model):
    """Lines in metres, for each of the truth's tiles."""

    tiles: dict[str, Array]
    # The tiles that the truth lacks. They can be looked at, but have no score.
    unscored: dict[str, Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class RoadMaps(Predictions[Network]):
    task: str = "roads"
    truth: Network
    # Pixel rows count downward.
    y_runs_down: bool

    def binary(self, positive: str | None = None, iou: float = 0.5) -> Binary:
        raise InputError("Road networks have no scores, and so no threshold. They are judged by their routes.")
