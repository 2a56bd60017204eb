"""Whether each model's scores can be read as probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline import wording
from cutline.analysis.results import TextTable
from cutline.core.parallel import side_by_side
from cutline.core.stats.calibration import Calibration, calibration
from cutline.data.predictions import Model

# A gap between score and share that is smaller than this changes no decision.
_NOTABLE = 0.05


def _why_not(model: Model) -> str | None:
    if model.hard:
        return "gives yes-or-no answers, not probabilities"
    if model.missed is not None:
        return "has no score for the objects that it missed, so its scores can’t be checked as probabilities"
    return (
        None
        if model.scores.min() >= 0 and model.scores.max() <= 1
        else "has scores outside 0 to 1. They rank cases, but are not probabilities"
    )


def calibrations(models: Sequence[Model]) -> dict[Model, Calibration]:
    fitting = [model for model in models if not _why_not(model)]
    found = side_by_side(lambda model: calibration(model.labels, model.scores, model.rows.weights), fitting)
    return dict(zip(fitting, found, strict=True))


def calibration_table(found: Mapping[Model, Calibration]) -> TextTable:
    rows = [[model.name, wording.figure(own.brier), wording.figure(own.log_loss)] for model, own in found.items()]
    return TextTable(["Model", "Brier score (lower is better)", "Log loss (lower is better)"], rows)


def verdict_on_calibration(model: Model, found: Calibration | None) -> str:
    name = wording.quoted(model.name)
    if found is None:
        return f"{name} {_why_not(model)}."
    beyond_chance = np.maximum(found.low - found.predicted, found.predicted - found.high)
    worst = beyond_chance.argmax()
    if beyond_chance[worst] < _NOTABLE:
        return f"{name}: nothing here speaks against reading its scores as probabilities."
    score, share = wording.percent(found.predicted[worst]), wording.percent(found.observed[worst])
    return f"{name}: don’t read its scores as probabilities. Of the cases scored around {score}, {share} were real."
