"""Charts for choosing a threshold, and for reading scores as probabilities."""

from collections.abc import Mapping

import numpy as np

from cutline.analysis.choosing import Choice
from cutline.core.arrays import Array
from cutline.core.metrics import METRICS
from cutline.core.stats.calibration import Calibration
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import (
    Figure,
    axis,
    dots,
    figure,
    guide,
    line,
    model_line,
    plain,
    share_axis,
    upright,
    whiskers,
)


def goal_chart(choice: Choice) -> Figure:
    """The goal's figure at each threshold, with the choice marked and the thresholds that are nearly as good."""
    thresholds, objective = choice.curve_thresholds(), choice.goal.objective
    counts, thresholds = choice.counts_at(thresholds), choice.model.to_file_units(thresholds)
    shown = {key: METRICS[key] for key in ("precision", "recall") if objective.bounded} | {objective.key: objective}
    traces = [
        line(
            plain(metric.name),
            palette.METRICS.get(key, palette.METRICS["blend"]),
            thresholds,
            metric.of(counts),
            shape="vh",
        )
        for key, metric in shown.items()
    ]
    traces.append(dots("Chosen", palette.OUTCOMES["tp"], [choice.file_threshold], [choice.value], size=13))
    low, high = (
        np.clip(choice.model.span_in_file_units(choice.near_best), thresholds.min(), thresholds.max())
        if len(thresholds)
        else (0, 0)
    )
    near = {
        "type": "rect",
        "x0": low,
        "x1": high,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"width": 0},
        "layer": "below",
    }
    near |= {"fillcolor": palette.tint(palette.OUTCOMES["tp"], 0.2), "name": "Nearly as good", "showlegend": True}
    y = axis("", tickformat=".0%") if objective.bounded else axis(plain(objective.name))
    return figure(traces, axis("Threshold"), y, shapes=[near, upright(choice.file_threshold)])


def reliability_chart(found: Mapping[BinaryModel, Calibration]) -> Figure:
    traces = [guide("Perfect", [0, 1], [0, 1])]
    for model, bins in found.items():
        trace = model_line(model, bins.predicted, bins.observed, mode="lines+markers")
        traces.append(trace | {"error_y": whiskers(bins.low, bins.observed, bins.high)})
    return figure(traces, share_axis("Score"), share_axis("Share that were real cases"))


def decision_chart(benefits: Mapping[BinaryModel, tuple[Array, Array, Array]]) -> Figure:
    thresholds, _, of_all = next(iter(benefits.values()))
    traces = [guide("Flag all", thresholds, of_all, dash="dash"), guide("Flag none", [0, 1], [0, 0])]
    traces += [model_line(model, thresholds, benefit) for model, (_, benefit, _) in benefits.items()]
    top = max(0.001, *(max(benefit.max(), everything.max()) for _, benefit, everything in benefits.values()))
    return figure(traces, share_axis("Threshold"), axis("Net benefit", range=[-top / 4, top * 1.08]))
