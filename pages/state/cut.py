"""Where the threshold stands, for one class."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cutline.analysis.operating_points import share_a_scale
from cutline.core.goals import Goal, Production
from cutline.tasks.binary import BinaryModel


@dataclass
class Cut:
    """Thresholds are by model name. `shared` is None until the visitor says, and until then follows the scales."""

    shared: bool | None = None
    moved: dict[str, float] = field(default_factory=dict)
    # The goal that last set it.
    goal: Goal | None = None
    production: Production = field(default_factory=Production)
    # The ids of the files that it was last used on.
    files: set[str] = field(default_factory=set)

    def is_shared(self, models: Sequence[BinaryModel]) -> bool:
        if len({model.direction for model in models}) > 1:
            return False
        return share_a_scale(models) if self.shared is None else self.shared

    def thresholds(self, models: Sequence[BinaryModel]) -> dict[BinaryModel, float]:
        wanted = {model: self.moved.get(model.name, model.starting_threshold) for model in models if not model.hard}
        if wanted and self.is_shared(models):
            lead = max(wanted, key=lambda model: model.name in self.moved)
            wanted = dict.fromkeys(wanted, wanted[lead])
        return {model: model.exact_threshold(wanted.get(model, model.starting_threshold)) for model in models}

    def move(self, models: Sequence[BinaryModel], model: BinaryModel, threshold: float) -> None:
        self.moved |= {other.name: threshold for other in (models if self.is_shared(models) else [model])}

    def share(self, models: Sequence[BinaryModel], lead: BinaryModel, shared: bool) -> None:
        """When models come to share a threshold, it is that of `lead`."""
        before, self.shared = self.thresholds(models), shared
        self.moved = {model.name: before[lead if shared else model] for model in models}
