"""Charts for choosing a threshold, and for reading scores as probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline import wording
from cutline.analysis.choosing import NEAR_BEST, Choice
from cutline.analysis.probabilities import as_probability, decision_curve
from cutline.core.metrics import METRICS
from cutline.core.stats.calibration import Calibration
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import (
    Figure,
    Trace,
    axis,
    figure,
    guide,
    line,
    model_line,
    plain,
    share_axis,
    upright,
    whiskers,
)
from cutline.views.charts.curves import threshold_dot, threshold_label


def goal_chart(choice: Choice) -> Figure:
    """The goal's figure at each threshold, with the choice marked and the thresholds that are nearly as good."""
    thresholds, objective = choice.curve_thresholds(), choice.goal.objective
    counts, thresholds = choice.counts_at(thresholds), choice.model.to_file_units(thresholds)
    shown = {key: METRICS[key] for key in ("precision", "recall") if objective.bounded} | {objective.key: objective}
    traces = [
        line(
            metric.name,
            palette.METRICS.get(key, palette.METRICS["blend"]),
            thresholds,
            metric.of(counts),
            shape="vh",
        )
        for key, metric in shown.items()
    ]
    traces.append(threshold_dot(choice.model, choice.threshold, [choice.file_threshold], [choice.value]))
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
    near |= {"fillcolor": palette.tint(palette.MET, 0.18)}
    y = axis("", tickformat=".0%") if objective.bounded else axis(objective.name)
    ends = wording.span(choice.model.span_in_file_units(choice.near_best), wording.exact)
    note = f"Shaded, from {ends}: thresholds within {wording.percent(NEAR_BEST)} of the best."
    shapes = [near, upright(choice.file_threshold)]
    return figure("The goal at each threshold", traces, axis("Threshold"), y, note, shapes=shapes) | {
        "caption": plain(f"{choice.model.name}. {note}", 130)
    }


def _threshold_line(model: BinaryModel, threshold: float, low: float, high: float) -> Trace:
    at, name = as_probability(model, threshold), threshold_label(model, threshold)
    return line(name, palette.GUIDE, [at, at], [low, high], hoverinfo="name")


def reliability_chart(found: Mapping[BinaryModel, Calibration], focus: BinaryModel, threshold: float) -> Figure:
    # More than a few sets of whiskers would hide each other.
    shown = found if len(found) <= 4 or focus not in found else {focus: found[focus]}
    traces = [
        model_line(model, bins.predicted, bins.observed, mode="lines+markers")
        | {"error_y": whiskers(bins.low, bins.observed, bins.high)}
        for model, bins in shown.items()
    ]
    traces += [guide("Perfect", [0, 1], [0, 1]), *[_threshold_line(focus, threshold, 0, 1)] * (focus in found)]
    note = "Of the cases scored near 70%, about 70% should be real. Whiskers are 95% intervals."
    return figure("Calibration", traces, share_axis("Score"), share_axis("Share that were real cases"), note)


def decision_chart(models: Sequence[BinaryModel], focus: BinaryModel, threshold: float) -> Figure:
    benefits = {model: decision_curve(model) for model in models}
    thresholds, _, of_all = next(iter(benefits.values()))
    traces = [model_line(model, thresholds, benefit) for model, (_, benefit, _) in benefits.items()]
    traces += [guide("Flag all", thresholds, of_all, dash="dash"), guide("Flag none", [0, 1], [0, 0])]
    top = max(0.001, *(max(benefit.max(), everything.max()) for _, benefit, everything in benefits.values()))
    ends = [-top / 4, top * 1.08]
    traces += [_threshold_line(focus, threshold, *ends)] if focus in models else []
    note = "A model is worth using at thresholds where it lies above both flagging all and flagging none."
    return figure("Decision curve", traces, share_axis("Threshold"), axis("Net benefit", range=ends), note, height=380)
