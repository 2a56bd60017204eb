"""What to know about the data before trusting a figure, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cutline import wording
from cutline.core.arrays import evenly
from cutline.core.metrics import AREA_METRICS, METRICS, Measure, Metric
from cutline.core.roc import MAX_FPR
from cutline.data.notes import Note
from cutline.tasks.binary import Binary, BinaryModel

FEW_SCORES = 10


def metrics_for(model: BinaryModel) -> dict[str, Metric]:
    """The metrics that mean something for this model."""
    has_negatives = model.sweep.has_true_negatives
    return {key: metric for key, metric in METRICS.items() if has_negatives or not metric.needs_true_negatives}


def areas_for(model: BinaryModel, max_fpr: float = MAX_FPR) -> dict[str, Measure]:
    """The threshold-free metrics that mean something for this model. Partial ROC AUC has `max_fpr` in its name."""
    partial, end = AREA_METRICS["partial_roc_auc"], wording.stated(max_fpr, as_percent=True)
    areas = AREA_METRICS | {partial.key: replace(partial, name=f"{partial.name}, to {end} FPR")}
    return {key: area for key, area in areas.items() if model.sweep.has_true_negatives or not area.needs_true_negatives}


def data_check(predictions: Binary) -> list[Note]:
    """The loader's notes, then what the figures show. A remark that fits every model is made once."""
    about: dict[str, list[str]] = defaultdict(list)
    for model in predictions.models:
        for remark in _remarks(model):
            about[remark].append(model.name)
    return list(predictions.notes) + [
        Note(remark if len(models) == len(predictions.models) else f"{wording.listing(models)}: {remark}")
        for remark, models in about.items()
    ]


def _remarks(model: BinaryModel) -> Iterator[str]:
    sweep = model.sweep
    total = sweep.real_cases + sweep.negatives.total
    if not sweep.has_true_negatives:
        yield "A box that was rightly not drawn can't be counted, so there is no ROC, accuracy or specificity."
    elif not (sweep.real_cases and sweep.negatives.total):
        absent = "negative" if sweep.real_cases else "positive"
        yield f"No row is {absent}, so the ROC curve and some metrics are undefined."
    else:
        share = sweep.real_cases / total
        balance = (
            f"{wording.count(sweep.real_cases)} of {wording.count(total)} cases are positive "
            f"({wording.percent(share)})."
        )
        yield balance + (f" Flagging nothing scores {wording.percent(1 - share)} accuracy." if share < 0.1 else "")
    if model.hard:
        yield "These are yes-or-no answers, not scores, so there is a confusion matrix but no curve."
    elif len(model.scores) > 2 * FEW_SCORES and len(np.unique(evenly(model.scores, 1000))) <= FEW_SCORES:
        distinct = len(np.unique(model.scores))
        if distinct <= FEW_SCORES:
            yield f"With only {wording.plural(distinct, 'distinct score')}, there are few thresholds to choose from."
    if not model.rows.design.is_plain:
        cases, unit = model.effective_size.of(sweep.at(np.inf)), model.rows.unit
        cause = "The summarized rows had weights or units" if model.is_summary else "Weights add no evidence"
        if unit and model.rows.groups is not None:
            cause = f"Rows with the same {wording.quoted(unit.name)} aren't independent"
        yield (
            f"{cause}. For intervals, tests and guarantees, the rows are worth {round(cases.positives):,} positive and "
            f"{round(cases.negatives):,} negative cases."
        )
    if model.rows.refit_factor > 1:
        yield "Folds share their training rows, so a gap between models must be wider to count."
    if model.is_summary:
        yield "This is a summary. Counts are exact at its edges, and a threshold between two moves to the edge."
