"""The precision-recall and ROC curves, and their relatives."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline.core.arrays import Array
from cutline.core.curves import precision_recall_curve, roc_curve
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import Figure, Trace, axis, figure, guide, line, model_line, share_axis

Bands = Mapping[BinaryModel, tuple[Array, Array, Array]]


def _with_curves(models: Sequence[BinaryModel]) -> list[BinaryModel]:
    return [model for model in models if not model.hard and model.sweep.positives.total]


def _shaded(bands: Bands | None) -> list[Trace]:
    traces = []
    for model, (x, low, high) in (bands or {}).items():
        fill = {"fill": "toself", "fillcolor": palette.tint(palette.colour(model.colour), 0.16), "hoverinfo": "skip"}
        outline = np.append(x, x[::-1]), np.append(low, high[::-1])
        traces.append(line("", "rgba(0,0,0,0)", *outline, showlegend=False, **fill))
    return traces


def precision_recall_chart(models: Sequence[BinaryModel], bands: Bands | None = None) -> Figure:
    # Flagging at random has the precision of flagging everything.
    chance = {round(model.sweep.at(-np.inf).precision, 3) for model in models if model.sweep.has_true_negatives}
    traces = [guide("Chance", [0, 1], [level, level], showlegend=False) for level in chance] + _shaded(bands)
    for model in _with_curves(models):
        counts = precision_recall_curve(model.sweep).counts
        x, y = np.append(0, counts.recall), np.append(counts.precision[0], counts.precision)
        traces.append(model_line(model, x, y, shape="vh"))
    return figure(traces, share_axis("Recall: real cases caught"), share_axis("Precision: flags that are right"))


def roc_chart(models: Sequence[BinaryModel], bands: Bands | None = None) -> Figure:
    traces = [guide("Chance", [0, 1], [0, 1], showlegend=False), *_shaded(bands)]
    for model in _with_curves(models):
        counts = roc_curve(model.sweep).counts
        traces.append(model_line(model, counts.false_positive_rate, counts.recall))
    return figure(traces, share_axis("False positive rate: others flagged"), share_axis("Recall: real cases caught"))


def gain_chart(gains: Mapping[BinaryModel, tuple[Array, Array, Array]]) -> Figure:
    traces = [model_line(model, share, recall) for model, (share, recall, _) in gains.items()]
    chance = guide("Picking at random", [0, 1], [0, 1])
    return figure([chance, *traces], share_axis("Share reviewed"), share_axis("Real cases caught"))


def lift_chart(gains: Mapping[BinaryModel, tuple[Array, Array, Array]]) -> Figure:
    traces = [model_line(model, share, lift) for model, (share, _, lift) in gains.items()]
    lift_axis = axis("Times better than random", rangemode="tozero", hoverformat=".1f")
    return figure([guide("Picking at random", [0, 1], [1, 1]), *traces], share_axis("Share reviewed"), lift_axis)
