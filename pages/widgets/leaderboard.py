"""All models in one sortable table, and their curves with how sure each area is."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from cutline import wording
from cutline.analysis.comparison import Comparison, intervals_at
from cutline.analysis.pairwise import AREAS, COMPARED
from cutline.core.metrics import METRICS
from cutline.core.stats.bootstrap import curve_band
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.common import Figure
from cutline.views.charts.comparison import interval_chart
from cutline.views.charts.curves import precision_recall_chart, roc_chart
from cutline.views.panel.payload import MOST_MODELS
from pages.state.dataset import Dataset
from pages.widgets.controls import kept
from pages.widgets.text import chart, legend, say, sortable

_CURVES = {
    "average_precision": (precision_recall_chart, "recall", "precision"),
    "roc_auc": (roc_chart, "false_positive_rate", "recall"),
}


def _areas(comparison: Comparison) -> dict[str, str]:
    return {key: name for key, name in AREAS.items() if comparison.by_auc or key != "roc_auc"}


def leaderboard(dataset: Dataset, comparison: Comparison, thresholds: Mapping[BinaryModel, float]) -> None:
    metrics = [*(METRICS[key] for key in COMPARED), *dataset.formulas]
    names = _areas(comparison) | {metric.key: metric.name for metric in metrics}

    def row(model: BinaryModel, areas: dict[str, Any]) -> dict[str, object]:
        judged = comparison.judged[model]
        counts = judged.sweep.at(thresholds[model])
        figures = (
            intervals_at(judged, thresholds[model]) | areas | {metric.key: metric.of(counts) for metric in metrics}
        )
        cells: dict[str, object] = {"Model": model.name}
        for key, name in names.items():
            cells[name] = figures[key]
            if f"{key}_interval" in figures:
                cells[f"{key}_interval"] = wording.span(figures[f"{key}_interval"])
        return cells

    with st.spinner("Ranking…"):
        board = dataset.memo(
            "leaderboard",
            (comparison, thresholds, metrics),
            lambda: pd.DataFrame(map(row, comparison.ranked, comparison.leaderboard)),
        )
    intervals = {f"{key}_interval": st.column_config.TextColumn("95% interval") for key in names}
    sortable(board, list(names.values()), intervals, height="content" if len(board) <= MOST_MODELS else "auto")
    say(
        "ROC AUC and average precision judge a model over all thresholds, and 1 is perfect. Click a heading to sort.",
        "quiet",
    )


def curves(dataset: Dataset, comparison: Comparison) -> None:
    best = [comparison.judged[model] for model in comparison.ranked[:MOST_MODELS]]
    banded = kept(st.toggle, "Show 95% confidence bands", dataset.view, "bands", False)
    resampled = [model for model in best if banded and model.sweep.real_cases and not model.hard]

    def drawn(key: str) -> Figure:
        draw, x, y = _CURVES[key]
        return draw(best, {model: curve_band(model.sweep, x, y, model.effective_size) for model in resampled})

    legend(best)
    with st.spinner("Drawing…"):
        figures = dataset.memo("curves", (comparison, banded), lambda: {key: drawn(key) for key in _areas(comparison)})
    for area, (key, figure) in zip(st.columns(2, gap="large"), figures.items(), strict=False):
        entries = [
            (model.name, palette.colour(model.colour), areas[key], areas[f"{key}_interval"])
            for model, areas in zip(best, comparison.leaderboard, strict=False)
        ]
        with area:
            chart(figure)
            chart(interval_chart(f"{AREAS[key]}, with its 95% interval", entries))
