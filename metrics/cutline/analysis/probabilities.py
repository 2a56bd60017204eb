"""Whether each model's scores can be read as probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline import wording
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Array
from cutline.core.parallel import thread_map
from cutline.core.stats.calibration import Calibration, calibration, net_benefit
from cutline.tasks.binary import BinaryModel

# A gap between score and share that is smaller than this changes no decision.
_NOTABLE = 0.05


def why_no_probabilities(model: BinaryModel) -> str | None:
    if model.hard:
        return "gives yes-or-no answers, not probabilities"
    if model.missed is not None:
        return "has no score for the objects that it missed, so its scores can’t be checked as probabilities"
    return (
        None
        if (scores := model.to_file_units(model.scores)).min() >= 0 and scores.max() <= 1
        else "has scores outside 0 to 1. They rank cases, but are not probabilities"
    )


def _offset(model: BinaryModel) -> int:
    """A negated probability of the other class, plus 1, is that of the positive one."""
    return int(model.direction == "lower")


def as_probability(model: BinaryModel, threshold: float) -> float:
    return threshold + _offset(model)


def decision_curve(model: BinaryModel) -> tuple[Array, Array, Array]:
    return net_benefit(model.sweep, _offset(model))


def calibrations(models: Sequence[BinaryModel]) -> dict[BinaryModel, Calibration]:
    fitting = [model for model in models if not why_no_probabilities(model)]
    found = thread_map(
        lambda one: calibration(one.labels, one.scores.astype(float) + _offset(one), one.rows.design), fitting
    )
    return dict(zip(fitting, found, strict=True))


def calibration_table(found: Mapping[BinaryModel, Calibration]) -> TextTable:
    rows = [[model.name, wording.figure(bins.brier), wording.figure(bins.log_loss)] for model, bins in found.items()]
    return TextTable(["Model", "Brier score (lower is better)", "Log loss (lower is better)"], rows)


def verdict_on_calibration(model: BinaryModel, found: Calibration | None) -> str:
    name = wording.quoted(model.name)
    if found is None:
        return f"{name} {why_no_probabilities(model)}."
    beyond_chance = np.maximum(found.low - found.predicted, found.predicted - found.high)
    worst = beyond_chance.argmax()
    if beyond_chance[worst] < _NOTABLE:
        return f"{name}: nothing here speaks against reading its scores as probabilities."
    score, share = wording.percent(found.predicted[worst]), wording.percent(found.observed[worst])
    return f"{name}: don’t read its scores as probabilities. Of the cases scored around {score}, {share} were real."
