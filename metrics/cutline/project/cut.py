"""Where the thresholds stand, for one class."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields

from cutline.analysis.choosing import cutoff_of
from cutline.analysis.operating_points import share_a_scale
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.policy.rule import Cutoff
from cutline.tasks.binary import BinaryModel


@dataclass
class Cut:
    """Thresholds are by model name, and negated where a low score means positive.

    `shared` is None until a person says, and until then follows the scales.
    """

    shared: bool | None = None
    moved: dict[str, float] = field(default_factory=dict)
    # With three bands: each model's lower edge of the review band.
    has_bands: bool = False
    review_from: dict[str, float] = field(default_factory=dict)
    # The goal that last set it, and the production that this was stated for.
    goal: Goal | None = None
    production: Production = Production()
    # Whether a threshold has been moved since.
    is_by_hand: bool = False
    # The columns whose groups the goal gave a threshold each. The thresholds here are then the overall ones.
    by: tuple[str, ...] = ()

    def copy(self) -> Cut:
        return Cut(**{one.name: copy(getattr(self, one.name)) for one in fields(Cut)})

    def is_shared(self, models: Sequence[BinaryModel]) -> bool:
        if len({model.direction for model in models}) > 1:
            return False
        return share_a_scale(models) if self.shared is None else self.shared

    def _standing(self, models: Sequence[BinaryModel], moved: Mapping[str, float]) -> dict[BinaryModel, float]:
        wanted = {model: moved.get(model.name, model.starting_threshold) for model in models if not model.hard}
        if wanted and self.is_shared(models):
            lead = max(wanted, key=lambda model: model.name in moved)
            wanted = dict.fromkeys(wanted, wanted[lead])
        return {model: model.exact_threshold(wanted.get(model, model.starting_threshold)) for model in models}

    def thresholds(self, models: Sequence[BinaryModel]) -> dict[BinaryModel, float]:
        return self._standing(models, self.moved)

    def reviews(self, models: Sequence[BinaryModel]) -> dict[BinaryModel, float] | None:
        """Each model's lower edge of the review band, if there are bands."""
        if not (self.has_bands and can_have_bands(models)):
            return None
        lower, upper = self._standing(models, self.review_from), self.thresholds(models)
        return {model: min(lower[model], upper[model]) for model in models}

    def move(
        self, models: Sequence[BinaryModel], model: BinaryModel, threshold: float, review_from: float | None = None
    ) -> None:
        names = [other.name for other in (models if self.is_shared(models) else [model])]
        self.moved |= dict.fromkeys(names, threshold)
        self.is_by_hand, self.by = True, ()
        self.review_from |= {} if review_from is None else dict.fromkeys(names, review_from)

    def share(self, models: Sequence[BinaryModel], lead: BinaryModel, shared: bool) -> None:
        """When models come to share a threshold, it is that of `lead`."""
        upper, lower, self.shared = self.thresholds(models), self.reviews(models), shared
        self.moved = {model.name: upper[lead if shared else model] for model in models}
        self.review_from = {model.name: lower[lead if shared else model] for model in models} if lower else {}

    def show_bands(self, models: Sequence[BinaryModel], wanted: bool) -> None:
        """A new band reaches down to half of the real cases that the threshold misses."""
        for model, threshold in self.thresholds(models).items():
            scores = model.sweep.positives.scores
            missed = scores[: scores.searchsorted(threshold)]
            edge = model.shown_threshold(missed[len(missed) // 2]) if len(missed) else threshold
            self.review_from.setdefault(model.name, edge)
        self.has_bands = wanted

    def take_up(
        self,
        models: Sequence[BinaryModel],
        cutoffs: Mapping[str, Cutoff],
        goal: Goal | None,
        production: Production,
        by: Sequence[str] = (),
    ) -> None:
        """Each of the named models goes to its own cutoff, and the others stay."""
        if len(models) > 1:
            self.share(models, models[0], shared=False)
        for model in (model for model in models if model.name in cutoffs):
            edges = [model.from_file_units(at) for _, at in cutoffs[model.name].edges]
            self.move(models, model, edges[0], edges[-1] if edges[1:] else None)
        self.has_bands = any(cutoff.review_from is not None for cutoff in cutoffs.values())
        self.goal, self.production, self.is_by_hand, self.by = goal, production, False, tuple(by)

    def cutoff(self, models: Sequence[BinaryModel], model: BinaryModel) -> Cutoff:
        reviews = self.reviews(models)
        return cutoff_of(model, self.thresholds(models)[model], reviews[model] if reviews else None)


def can_have_bands(models: Sequence[BinaryModel]) -> bool:
    return models[0].sweep.has_true_negatives and not all(model.hard for model in models)
