"""What a live panel shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cutline.analysis.groups import Groups
from cutline.core.goals import Costs, Goal
from cutline.core.metrics import Metric
from cutline.core.production import Production
from cutline.core.roc import MAX_FPR
from cutline.tasks.binary import BinaryModel
from cutline.views.words import Words

# A layout with a strip has its other parts in a body, which can stand further down the page.
LAYOUTS = {
    "explore": ("sentence", "slider", "matrix", "pr", "roc", "table", "tradeoff", "metrics"),
    "notebook": ("sentence", "slider", "matrix", "pr", "roc", "table"),
    "report": ("sentence", "slider", "matrix", "pr", "roc", "table"),
    "present": ("sentence", "slider", "matrix", "icons"),
    "coverage": ("answers", "slider", "coverage"),
    "digits": ("fractions", "slider", "matrix"),
    "curves": ("rates", "slider", "roc", "pr"),
    "same-auc": ("sentence", "slider", "roc", "table"),
    "strip": ("strip", "slider"),
    "groups": ("strip", "slider", "groups"),
    "inspect": ("strip", "slider", "cells"),
    "compare": ("strip", "slider", "pr", "roc", "matrices", "leaderboard"),
}


@dataclass(frozen=True)
class Look:
    layout: str = "explore"
    words: Words = field(default_factory=Words)
    beta: float = 2.0
    max_fpr: float = MAX_FPR
    formulas: tuple[Metric, ...] = ()
    # Each row's image, to stand along the track.
    pictures: tuple[str, ...] = ()
    # Whether a server is listening.
    editable: bool = False
    groups: Groups | None = None
    costs: Costs | None = None
    production: Production = field(default_factory=Production)
    # The goal whose limits are shaded on the track, and the threshold that it gives each model, best first.
    goal: Goal | None = None
    recommended: Mapping[str, float] = field(default_factory=dict)
    # The kinds of row to pick from beside the four outcomes, and the one that is picked.
    shortcuts: Mapping[str, str] = field(default_factory=dict)
    picked: str = ""
    # Each model's areas with their intervals, best first.
    leaderboard: Sequence[Mapping[str, Any]] = ()
    confidence_bands: bool = False

    def parts(self, models: Sequence[BinaryModel]) -> list[str]:
        left_out = set() if models[0].sweep.has_true_negatives else {"roc", "icons"}
        if all(model.hard for model in models):
            left_out |= {"slider", "pr", "roc", "tradeoff"}
        return [part for part in LAYOUTS[self.layout] if part not in left_out]
