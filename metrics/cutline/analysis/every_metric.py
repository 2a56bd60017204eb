"""Every metric of a model, with its 95% interval."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cutline import wording
from cutline.analysis.data_check import areas_for, metrics_for
from cutline.analysis.evaluation import area_interval
from cutline.analysis.records import ModelResult
from cutline.analysis.results import Result
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Interval
from cutline.core.metrics import MAIN_AREAS, Metric
from cutline.core.roc import MAX_FPR
from cutline.core.stats.areas import shape_intervals
from cutline.core.stats.significance import metric_intervals
from cutline.tasks.binary import Binary, BinaryModel

Estimates = dict[str, tuple[float, Interval | None]]


class EveryMetric:
    """The figures over all thresholds are worked out once."""

    def __init__(self, model: BinaryModel, max_fpr: float = MAX_FPR, more: Sequence[Metric] = ()) -> None:
        self.model, self.metrics = model, metrics_for(model) | {metric.key: metric for metric in more}
        self.areas = areas_for(model, max_fpr)
        intervals = {key: area_interval(model, key) for key in MAIN_AREAS}
        if model.sweep.has_roc and not model.hard:
            intervals |= shape_intervals(model.sweep, model.effective_size, max_fpr)
        self._of_areas = {key: (model.area(key, max_fpr), intervals.get(key)) for key in self.areas}

    def at(self, threshold: float) -> Estimates:
        counts, formulas = self.model.sweep.at(threshold), [metric.of for metric in self.metrics.values()]
        intervals = metric_intervals(counts, formulas, self.model.effective_size)
        found = zip(self.metrics, formulas, intervals, strict=True)
        return {key: (float(of(counts)), interval) for key, of, interval in found} | self._of_areas


def every_metric_table(thresholds: Mapping[EveryMetric, float]) -> TextTable:
    """With several models, each has one column."""
    first, found = next(iter(thresholds)), [one.at(threshold) for one, threshold in thresholds.items()]
    rows = []
    for key, measure in (first.metrics | first.areas).items():
        cells = [(measure.write(value), measure.span(interval)) for value, interval in (one[key] for one in found)]
        together = [value if span == wording.UNDEFINED else f"{value} ({span})" for value, span in cells]
        rows.append([measure.name, *(together if found[1:] else cells[0])])
    headings = [one.model.name for one in thresholds] + ["95% interval"] * (len(found) == 1)
    return TextTable(["Metric", *headings], rows, lists_metrics=True)


def with_intervals(result: Result[ModelResult], subject: Binary, max_fpr: float) -> Result[ModelResult]:
    records, tables = [], []
    for model, record in zip(subject.models, result.models, strict=True):
        every, threshold = EveryMetric(model, max_fpr), model.from_file_units(record.threshold)
        records.append(replace(record, intervals={key: ends for key, (_, ends) in every.at(threshold).items()}))
        tables.append(every_metric_table({every: threshold}))
    return replace(result, models=records, tables=[result.tables[0], *tables])
