"""What a panel in a browser reports, carried over to the thresholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cutline.project.cut import Cut
from cutline.tasks.binary import BinaryModel
from cutline.typed import typed_number
from cutline.views.panel.payload import Panel, Thresholds


@dataclass(frozen=True)
class DrawnPanel:
    """A panel as it was last drawn, to compare with the `view` that the browser sends back."""

    panel: Panel
    everyone: Sequence[BinaryModel]
    thresholds: Thresholds
    reviews: Thresholds | None

    def focus(self, view: Mapping[str, Any]) -> BinaryModel:
        """The model that is picked in the browser. It may be one that the panel has no figures for."""
        return (
            self.everyone[int(view["other"].split()[-1])] if "other" in view else self.panel.models[int(view["focus"])]
        )

    def move(self, view: Mapping[str, Any], cut: Cut) -> None:
        """Only what was moved is set, since another tab may have moved the rest."""
        models, focus = self.panel.models, self.panel.models[view["focus"]]
        movers = [self.panel.match[0]] if self.panel.match else [focus] if cut.is_shared(self.everyone) else models
        for model, *edges in zip(models, map(float, view["thresholds"]), map(float, view["reviews"]), strict=True):
            was = [self.thresholds[model], (self.reviews or self.thresholds)[model]]
            if model in movers and not model.hard and list(map(model.exact_threshold, edges)) != was:
                cut.move(self.everyone, model, edges[0], edges[1] if self.reviews else None)
        if "typed" in view:
            cut.move(self.everyone, focus, focus.from_file_units(typed_number(str(view["typed"]))))

    @staticmethod
    def beta(view: Mapping[str, Any], before: float) -> float:
        return min(100.0, max(0.1, float(view.get("beta", before))))

    @staticmethod
    def is_painted(view: Mapping[str, Any]) -> bool:
        """Whether the browser could show the change by itself, so that it needs no new payload."""
        return view.keys().isdisjoint({"typed", "other", "beta"})
