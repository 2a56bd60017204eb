"""Each model's figures at one threshold."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.data_check import data_check
from cutline.analysis.records import ModelResult, count_figures
from cutline.analysis.results import Result
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.core.arrays import Interval
from cutline.core.metrics import AREA_METRICS, HEADLINE, MAIN_AREAS, METRICS, OUTCOMES
from cutline.core.parallel import thread_map
from cutline.core.roc import MAX_FPR
from cutline.core.stats import delong
from cutline.core.stats.areas import average_precision_interval, roc_auc_interval, shape_intervals
from cutline.core.sweep import Sweep
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel


def thresholds_for(predictions: Binary, threshold: float | None) -> list[float]:
    """Each model's own threshold for one in the file's units, or else its starting one."""
    if threshold is not None and math.isnan(threshold):
        raise InputError("The threshold must be a number.")

    def threshold_of(model: BinaryModel) -> float:
        is_fixed = threshold is None or model.hard
        return model.starting_threshold if is_fixed else model.exact_threshold(model.from_file_units(threshold))

    return thread_map(threshold_of, predictions.models)


def auc_variance(model: BinaryModel) -> float:
    if model.hard:
        return math.nan
    design = model.rows.design
    if design.is_plain:
        return delong.auc_variance(model.sweep)
    return design.variance(model.influences.of_rows("roc_auc"))


def area_bounds(model: BinaryModel) -> tuple[Interval, Interval]:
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


def auc_interval(model: BinaryModel) -> Interval | None:
    return roc_auc_interval(model.sweep, auc_variance(model), model.effective_size)


def area_interval(model: BinaryModel, key: str) -> Interval | None:
    if math.isnan(model.area(key)):
        return None
    if key not in MAIN_AREAS:
        return shape_intervals(model.sweep, model.effective_size)[key]
    return auc_interval(model) if key == "roc_auc" else average_precision_interval(model.sweep, model.effective_size)


def model_result(model: BinaryModel, threshold: float, max_fpr: float = MAX_FPR) -> ModelResult:
    counts, variance = model.sweep.at(threshold), auc_variance(model)
    bounds = area_bounds(model) if model.is_summary else (None, None)
    return ModelResult(
        name=model.name,
        rows=model.row_count,
        dropped_rows=model.rows.dropped,
        direction=model.direction,
        threshold=model.to_file_units(threshold),
        **vars(count_figures(counts)),
        **dict[str, Any]((key, model.area(key, max_fpr)) for key in AREA_METRICS),
        roc_auc_interval=roc_auc_interval(model.sweep, variance, model.effective_size),
        roc_auc_delong_interval=delong.interval(model.roc_auc, variance),
        roc_auc_bounds=bounds[0],
        average_precision_bounds=bounds[1],
    )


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


def columns_for(sweep: Sweep) -> tuple[list[TableColumn], list[TableColumn]]:
    """The columns of the table of counts, and of the table of metrics."""
    outcomes: list[TableColumn] = [(name, key, wording.count) for key, name in OUTCOMES.items()]
    metrics: list[TableColumn] = [(METRICS[key].name, key, METRICS[key].write) for key in HEADLINE]
    metrics += [(area.name, key, area.write) for key, area in MAIN_AREAS.items()]
    metrics.insert(len(HEADLINE) + 1, ("95% interval", "roc_auc_interval", wording.span))
    if not sweep.has_true_negatives:
        outcomes = outcomes[:-1]
        metrics = [column for column in metrics if not column[1].startswith(("accuracy", "roc_auc"))]
    return (
        [("Model", "name", str), ("Threshold", "threshold", wording.exact), *outcomes],
        [("Model", "name", str), *metrics],
    )


def evaluation_at(predictions: Binary, thresholds: Sequence[float], max_fpr: float = MAX_FPR) -> Result[ModelResult]:
    jobs = list(zip(predictions.models, thresholds, strict=True))
    models = thread_map(lambda job: model_result(*job, max_fpr), jobs)
    return Result(
        task=predictions.task,
        label=predictions.label,
        positive=predictions.positive,
        part=predictions.part,
        notes=[note.with_option() for note in data_check(predictions)] + bounds_notes(predictions),
        models=models,
        tables=[TextTable.of(models, columns) for columns in columns_for(predictions.models[0].sweep)],
    )
