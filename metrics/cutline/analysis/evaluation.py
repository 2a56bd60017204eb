"""Each model's figures at one threshold."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.data_check import data_check
from cutline.analysis.results import Figures, Result, Shown, TextTable
from cutline.core.arrays import Interval
from cutline.core.metrics import HEADLINE, METRICS, OUTCOMES
from cutline.core.parallel import side_by_side
from cutline.core.stats import delong
from cutline.core.sweep import Sweep
from cutline.data.predictions import Binary, Model, Multiclass
from cutline.errors import InputError
from cutline.loading.loader import load


def evaluate(data: Any, *, threshold: float | None = None, **columns: Any) -> Result:
    """How good each model in a file, a data frame or a list of them is.

    `threshold` defaults to each model's starting one. `columns` are `label`, `positive`, `scores`, `weight`,
    `model_column`, `labels`, `id` and `sheet`; each is guessed when left out.

    >>> evaluate({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}).models[0].roc_auc
    0.75
    """
    predictions = load(data, **columns)
    if isinstance(predictions, Multiclass):
        from cutline.analysis.multiclass import evaluate_classes

        return evaluate_classes(predictions, threshold)
    return evaluation_at(predictions, thresholds_for(predictions, threshold))


def thresholds_for(predictions: Binary, threshold: float | None) -> list[float]:
    if threshold is not None and math.isnan(threshold):
        raise InputError("The threshold must be a number.")
    return side_by_side(
        lambda model: model.starting_threshold if threshold is None or model.hard else model.exact_threshold(threshold),
        predictions.models,
    )


def auc_variance(model: Model) -> float:
    if model.hard:
        return math.nan
    if model.rows.groups is None:
        return delong.auc_variance(model.sweep)
    return delong.variance_of(model.influences, model.rows.weights, model.rows.groups)


def area_bounds(model: Model) -> tuple[Interval, Interval]:
    """For a summary: the ranges that hold the full data's ROC AUC and average precision."""
    assert model.highest_scores is not None
    sweep = model.sweep
    scores, gained, tp, fp, fp_above = sweep.corners
    mixed = np.isin(scores, model.scores[model.highest_scores > model.scores])
    slack = (gained * (fp - fp_above))[mixed].sum() / (2.0 * sweep.real_cases * sweep.negatives.total or math.nan)
    # Within a bin, precision is highest with all its positives before its negatives, and lowest the other way.
    before, tied = tp - gained, tp / (tp + fp)
    best = tp / (tp + fp_above)
    with np.errstate(divide="ignore", invalid="ignore"):
        worst = np.where(fp > 0, 1 - fp / gained * np.log1p(gained / (before + fp)), 1)
    low, high = ((gained * np.where(mixed, end, tied)).sum() / (sweep.real_cases or math.nan) for end in (worst, best))
    return (sweep.roc_auc - slack, sweep.roc_auc + slack), (low, high)


def area_figures(model: Model) -> Figures:
    interval = delong.normal_interval(model.roc_auc, auc_variance(model))
    return Figures(roc_auc=model.roc_auc, roc_auc_interval=interval, average_precision=model.average_precision)


def model_figures(model: Model, threshold: float) -> Figures:
    counts = model.sweep.at(threshold)
    figures = Figures(name=model.name, rows=len(model.rows), dropped_rows=model.rows.dropped, threshold=threshold)
    figures |= vars(counts) | {key: float(metric.of(counts)) for key, metric in METRICS.items()}
    figures |= area_figures(model)
    if model.is_summary:
        figures["roc_auc_bounds"], figures["average_precision_bounds"] = area_bounds(model)
    return figures


def _range(bounds: Interval) -> str:
    """Rounded outward, so that it still holds."""
    low, high = bounds
    if high - low < 1e-12:
        return f"of {low:.5f}"
    return f"between {math.floor(low * 1e5) / 1e5:.5f} and {math.ceil(high * 1e5) / 1e5:.5f}"


def bounds_notes(predictions: Binary) -> list[str]:
    notes = []
    for model in predictions.models:
        if model.is_summary and not math.isnan(model.roc_auc):
            auc, precision = map(_range, area_bounds(model))
            name = wording.quoted(model.name)
            notes.append(f"On the full data, {name} has a ROC AUC {auc}, and an average precision {precision}.")
    return notes


def columns_for(sweep: Sweep) -> tuple[list[Shown], list[Shown]]:
    """The columns of the table of counts, and of the table of metrics."""
    outcomes: list[Shown] = [(name, key, wording.count) for key, name in OUTCOMES.items()]
    metrics: list[Shown] = [(METRICS[key].name, key, wording.figure) for key in HEADLINE]
    metrics += [("ROC AUC", "roc_auc", wording.figure), ("95% interval", "roc_auc_interval", wording.span)]
    if not sweep.has_true_negatives:
        outcomes, metrics = outcomes[:-1], metrics[:-3]
    return (
        [("Model", "name", str), ("Threshold", "threshold", wording.exact), *outcomes],
        [("Model", "name", str), *metrics, ("Average precision", "average_precision", wording.figure)],
    )


def evaluation_at(predictions: Binary, thresholds: Sequence[float]) -> Result:
    models = side_by_side(lambda pair: model_figures(*pair), list(zip(predictions.models, thresholds, strict=True)))
    notes = data_check(predictions) + bounds_notes(predictions)
    fields = Figures(
        task=predictions.task, label=predictions.label, positive=predictions.positive, notes=notes, models=models
    )
    return Result(fields, [TextTable.of(models, columns) for columns in columns_for(predictions.models[0].sweep)])
