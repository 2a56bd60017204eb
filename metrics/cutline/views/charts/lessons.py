"""The lessons' own charts."""

from collections.abc import Sequence

import numpy as np

from cutline.analysis.lessons import counts_with, line_of_best_fit
from cutline.core.arrays import Array
from cutline.core.metrics import Metric
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import Figure, axis, dots, figure, guide, line, plain, share_axis, upright


def accuracy_chart(model: BinaryModel, threshold: float, shares: Sequence[float], chosen: float) -> Figure:
    grid = np.geomspace(shares[0], shares[-1], 80)
    used, idle = (
        [Production(share).project(counts) for share in grid]
        for counts in (model.sweep.at(threshold), model.sweep.counts(0, 0))
    )
    traces = [
        line("The model’s accuracy", palette.MODELS[0], grid, [counts.accuracy for counts in used]),
        guide("Accuracy of flagging nothing", grid, [counts.accuracy for counts in idle], dash="dash"),
        line("The model’s precision", palette.METRICS["precision"], grid, [counts.precision for counts in used]),
    ]
    x = axis("Share of real cases", type="log", tickvals=list(shares), tickformat=".1~%")
    return figure("Accuracy, as real cases get rarer", traces, x, share_axis(""), shapes=[upright(chosen)])


def contour_chart(metric: Metric, names: Sequence[str], precision: Array, recall: Array) -> Figure:
    """Lines of equal `metric` over the precision-recall plane, with a dot for each model."""
    grid = np.linspace(0.001, 1, 81)
    levels = {"start": 0.1, "end": 0.9, "size": 0.1, "coloring": "none", "showlabels": True}
    contours = {"type": "contour", "x": grid, "y": grid, "z": metric.of(counts_with(grid[:, None], grid[None]))}
    contours |= {"contours": levels, "line": {"color": palette.GUIDE}, "hoverinfo": "skip", "showscale": False}
    marks = [
        dots(
            "",
            palette.colour(index),
            [recall[index]],
            [precision[index]],
            size=24,
            text=plain(name),
            mode="markers+text",
            cliponaxis=False,
            textfont={"color": "white"},
        )
        for index, name in enumerate(names)
    ]
    return figure(metric.name, [contours, *marks], share_axis("Recall"), share_axis("Precision"))


def scatter_chart(title: str, x: Array, y: Array) -> Figure:
    slope, intercept, correlation = line_of_best_fit(x, y)
    ends = np.array([2, 20])
    traces = [guide("", ends, intercept + slope * ends), dots("", palette.MODELS[0], x, y, size=8)]
    note = f"Mean {y.mean():.1f}, slope {slope:.2f}, correlation {correlation:.2f}"
    return figure(title, traces, axis("", range=[2, 20]), axis("", range=[2, 14]), note, height=150)
