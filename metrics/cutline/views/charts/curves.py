"""The precision-recall and ROC curves, and their relatives."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline import wording
from cutline.core.arrays import Array, Values
from cutline.core.curves import gains, precision_recall_curve, roc_curve
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import Figure, Trace, axis, dots, figure, guide, line, model_line, plain, share_axis
from cutline.views.words import Words

Bands = Mapping[BinaryModel, tuple[Array, Array, Array]]
# Each model's threshold as text, and its place on the two axes.
Marks = Mapping[BinaryModel, tuple[str, Values, Values]]
# The metrics on the x axis and the y axis of each curve.
CURVE_AXES = {"pr": ("recall", "precision"), "roc": ("false_positive_rate", "recall")}
NO_GAINS = "Gain and lift need scores, real cases, and a total number of cases."


def _with_curves(models: Sequence[BinaryModel]) -> list[BinaryModel]:
    return [model for model in models if not model.hard and model.sweep.positives.total]


def _shaded(bands: Bands | None) -> list[Trace]:
    traces = []
    for model, (x, low, high) in (bands or {}).items():
        fill = {"fill": "toself", "fillcolor": palette.tint(palette.colour(model.colour), 0.16), "hoverinfo": "skip"}
        outline = np.append(x, x[::-1]), np.append(low, high[::-1])
        traces.append(line("", "rgba(0,0,0,0)", *outline, **fill))
    return traces


def _precision_recall_chart(models: Sequence[BinaryModel], bands: Bands | None = None) -> Figure:
    # Flagging at random has the precision of flagging everything.
    chance = {round(model.sweep.at(-np.inf).precision, 3) for model in models if model.sweep.has_true_negatives}
    traces = [guide("Chance", [0, 1], [level, level]) for level in chance] + _shaded(bands)
    for model in _with_curves(models):
        counts = precision_recall_curve(model.sweep).counts
        x, y = np.append(0, counts.recall), np.append(counts.precision[0], counts.precision)
        traces.append(model_line(model, *np.array([x, y], np.float32), shape="vh"))
    x_axis, y_axis = share_axis("Recall: real cases caught"), share_axis("Precision: flags that are right")
    return figure("Precision-recall curve", traces, x_axis, y_axis)


def _roc_chart(models: Sequence[BinaryModel], bands: Bands | None = None) -> Figure:
    traces = [guide("Chance", [0, 1], [0, 1]), *_shaded(bands)]
    for model in _with_curves(models):
        counts = roc_curve(model.sweep).counts
        traces.append(model_line(model, *np.array([counts.false_positive_rate, counts.recall], np.float32)))
    x_axis, y_axis = share_axis("False positive rate: others flagged"), share_axis("Recall: real cases caught")
    return figure("ROC curve", traces, x_axis, y_axis)


def with_marks(chart: Figure, marks: Marks, words: Words) -> Figure:
    found = [
        dots(
            plain(words.short(model.name)) + f" at {at}" * (not model.hard),
            palette.colour(model.colour),
            [x],
            [y],
            size=16,
        )
        for model, (at, x, y) in marks.items()
    ]
    return chart | {"marks": found, "caption": "Dots mark the threshold" * bool(found)}


def marked_curve(
    kind: str, models: Sequence[BinaryModel], marks: Marks, words: Words, bands: Bands | None = None
) -> Figure:
    """The "pr" or the "roc" curve, with each model's area in the legend."""
    draw, key, short = (
        (_precision_recall_chart, "average_precision", "AP") if kind == "pr" else (_roc_chart, "roc_auc", "AUC")
    )
    names = {one.name: f"{words.short(one.name)}, {short} {wording.figure(one.area(key))}" for one in models}
    chart = draw(models, bands)
    traces = [trace | {"name": names.get(trace["name"], trace["name"])} for trace in chart["data"]]
    return with_marks(chart | {"data": traces}, marks, words)


def gain_and_lift_charts(
    models: Sequence[BinaryModel], production: Production, focus: BinaryModel, threshold: float
) -> list[Figure]:
    """With a dot where `focus` is at the threshold. There are none where no model has what they take."""
    if not (ranked := [one for one in _with_curves(models) if one.sweep.has_true_negatives]):
        return []
    curves = {model: gains(production.project(roc_curve(model.sweep).counts)) for model in ranked}
    here, figures = gains(production.project(focus.sweep.at(np.array([threshold])))), []
    for index, title, note, chance, y in (
        (1, "Gain", "Review the highest scores first, and this is how much you catch.", [0, 1], share_axis("Recall")),
        (2, "Lift", "How many times more that finds than picking at random.", [1, 1], axis("Lift", rangemode="tozero")),
    ):
        traces = [model_line(model, curve[0], curve[index]) for model, curve in curves.items()]
        traces += [guide("Picking at random", [0, 1], chance), threshold_dot(focus, threshold, here[0], here[index])]
        figures.append(figure(title, traces, share_axis("Share flagged"), y, note))
    return figures


def threshold_label(model: BinaryModel, threshold: float) -> str:
    return f"Threshold {wording.exact(model.to_file_units(threshold))}"


def threshold_dot(model: BinaryModel, threshold: float, x: Values, y: Values) -> Trace:
    return dots(threshold_label(model, threshold), palette.colour(model.colour), x, y, size=13)
