"""A result's charts as plotly Figures. They are the dashboard's own, as it saves them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import plotly.graph_objects as go

from cutline import wording
from cutline.analysis.overview import Overview
from cutline.analysis.probabilities import calibrations, verdict_on_calibration
from cutline.analysis.results import Plot, Result
from cutline.core.metrics import METRICS, OUTCOMES, Counts
from cutline.core.production import Production
from cutline.core.thresholds import landmarks
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel
from cutline.tasks.classes import ClassModel
from cutline.views import palette
from cutline.views.charts.cards import for_export
from cutline.views.charts.common import Figure, axis, figure, line, plain, share_axis, upright
from cutline.views.charts.curves import CURVE_AXES, NO_GAINS, gain_and_lift_charts, marked_curve
from cutline.views.charts.decision import decision_chart, reliability_chart
from cutline.views.charts.matrices import class_grid, matrix_of
from cutline.views.words import Words

_MOST_CURVES, _MOST_CLASSES, _POINTS = 18, 25, 1000
# Each model or class that is drawn, with its threshold and its counts there, if it has any.
Points = Mapping[BinaryModel, tuple[float, Counts] | None]


def _point(model: BinaryModel, record: Any) -> tuple[float, Counts] | None:
    threshold, figures = getattr(record, "threshold", None), getattr(record, "figures", None) or record
    if threshold is None or np.isnan(threshold):
        return None
    at = model.exact_threshold(model.from_file_units(threshold))
    if not hasattr(figures, "tp"):
        return at, model.sweep.at(at)
    return at, Counts(*(figures[key] for key in ("tp", "fp", "fn", "tn")))


def _by_class(model: ClassModel, record: Any) -> Points:
    records = {one.name: one for one in getattr(getattr(record, "figures", None) or record, "classes", ())}
    each = [(name, one) for name in model.classes[:_MOST_CURVES] if (one := model.against_rest(name))]
    return {one.renamed(name, colour): _point(one, records.get(name)) for colour, (name, one) in enumerate(each)}


def _against_threshold(model: BinaryModel, threshold: float) -> Figure:
    thresholds = landmarks([model.sweep], _POINTS)
    counts, x = model.sweep.at(thresholds), model.to_file_units(thresholds)
    traces = [
        line(METRICS[key].name, colour, x, METRICS[key].of(counts), shape="vh")
        for key, colour in zip(("precision", "recall", "f1"), palette.METRICS.values(), strict=True)
    ]
    shapes = [upright(float(model.to_file_units(threshold)))]
    return figure("The trade-off at each threshold", traces, axis("Threshold"), share_axis(""), shapes=shapes)


def _of_thresholds(kind: Plot, points: Points, words: Words) -> Figure:
    """The first of the `points` is the one that a chart of one model shows."""
    models = list(points)
    lead = models[0]
    threshold, counts = points[lead] or (lead.starting_threshold, lead.sweep.at(lead.starting_threshold))
    caption = {"note": f"{words.short(lead.name)}, at a threshold of {wording.exact(lead.to_file_units(threshold))}"}
    if kind == "matrix":
        cells = {key: wording.count(value) for key in OUTCOMES if not np.isnan(value := getattr(counts, key))}
        return matrix_of(cells, words) | caption
    if all(model.hard for model in models):
        raise InputError("Answers with no scores have a matrix, and no curves.")
    if kind == "roc" and not lead.sweep.has_roc:
        raise InputError("A ROC curve needs true negatives, and rows of both classes.")
    if kind in CURVE_AXES:
        x, y = CURVE_AXES[kind]
        marks = {
            model: (wording.exact(model.to_file_units(at[0])), getattr(at[1], x), getattr(at[1], y))
            for model, at in points.items()
            if at
        }
        return marked_curve(kind, models, marks, words)
    if kind == "thresholds":
        return _against_threshold(lead, threshold) | caption
    if kind in ("gain", "lift"):
        if not (charts := gain_and_lift_charts(models, Production(), lead, threshold)):
            raise InputError(NO_GAINS)
        return charts[kind == "lift"]
    if not (bins := calibrations(models)):
        raise InputError(verdict_on_calibration(lead, None))
    return (
        reliability_chart(bins, lead, threshold)
        if kind == "calibration"
        else decision_chart(list(bins), lead, threshold)
    )


def _chart(result: Result[Any], source: Any, kind: Plot, asked: str | None, focus: str | None, words: Words) -> Figure:
    records = {record.name: record for record in result.models}
    lead = asked or focus or getattr(result, "winner", None) or next(iter(records))
    if result.task == "roads":
        from cutline.views.charts.road_map import road_map

        network = next(one for one in source.maps.models if one.name == lead)
        return road_map(source, network, min(source.tiles[network], key=lambda tile: source.tiles[network][tile].apls))
    models = sorted((one for one in source.models if one.name in records), key=lambda one: one.name != lead)
    if isinstance(source, Binary):
        shown = models[: 1 if asked else _MOST_CURVES]
        return _of_thresholds(kind, {one: _point(one, records[one.name]) for one in shown}, words)
    if kind == "matrix" and not models[0].is_multilabel:
        indices = (overview := Overview(models[0])).worst_classes(_MOST_CLASSES)
        names = [models[0].classes[index] for index in indices]
        return class_grid(names, overview.matrix(indices), as_shares=False)[0] | {"note": lead}
    if kind in ("matrix", "thresholds"):
        raise InputError(
            "This chart is of one class against the rest.", option="positive", candidates=models[0].classes
        )
    return _of_thresholds(kind, _by_class(models[0], records[lead]), replace(words, models=())) | {
        "caption": plain(words.short(lead), 60)
    }


def plot(result: Result[Any], source: Any, kind: Plot, model: str | None, focus: str | None) -> go.Figure:
    names = tuple(record.name for record in result.models)
    kinds = [one for one in get_args(Plot) if (one == "map") == (result.task == "roads")]
    for option, value, known in (("kind", kind, kinds), ("model", model or names[0], names)):
        if value not in known:
            raise InputError(f"There is no {option} {wording.quoted(value)} to draw.", option=option, candidates=known)
    words = Words(models=names)
    traces, layout = for_export(_chart(result, source, kind, model, focus, words), words)
    if result.part:
        subtitle = layout["title"]["subtitle"]
        subtitle["text"] = ". ".join(
            filter(None, [subtitle["text"], plain(f"On the rows of {wording.quoted(result.part)}", 60)])
        )
    free = {side: layout[side] | {"fixedrange": False} for side in ("xaxis", "yaxis")}
    return go.Figure(traces, layout | free | {"height": 520, "dragmode": "zoom", "template": "none"})
