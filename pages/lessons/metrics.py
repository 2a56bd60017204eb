"""How to read F1 and the ROC curve."""

import numpy as np
import streamlit as st

from cutline.analysis.lessons import counts_with
from cutline.analysis.text_table import TextTable
from cutline.core.metrics import METRICS
from cutline.views.charts.lessons import contour_chart
from cutline.views.panel.look import Look
from cutline.wording import percent, quoted
from pages.lessons.source import lesson_data
from pages.state.workspace import Workspace
from pages.widgets.charts import chart
from pages.widgets.controls import number_box
from pages.widgets.live_panel import live_panel
from pages.widgets.text import say, table


def why_f1(space: Workspace) -> None:
    say("An average lets one high figure hide a hopeless one. F1 doesn’t.", "answer")
    say(
        "Model C flags nearly everything, so its recall is perfect and its precision is close to nothing. Along each "
        "line in the charts, all models score the same. The average’s lines run straight into the corners, while F1’s "
        "bend away from them. Change a figure to move the dots."
    )
    models = space.sample_data("abc", for_lesson=True).subject().models
    names, points = [model.name for model in models], np.zeros((2, len(models)))
    left, *areas = st.columns(3, gap="medium")
    with left:
        for index, model in enumerate(models):
            with st.container(horizontal=True, wrap=False):
                for side, key in enumerate(("precision", "recall")):
                    label, start = f"{model.name}’s {key} (%)", round(getattr(model.sweep.at(0.5), key), 3)
                    points[side, index] = number_box(label, space.tab, label, start, as_percent=True, within=(0.001, 1))
        precision, recall = points
        counts = counts_with(precision, recall)
        mean, f1 = counts.precision_recall_mean, counts.f1
        table(
            TextTable(
                ["Model", "Plain average", "F1"],
                [[name, percent(mean[index]), percent(f1[index])] for index, name in enumerate(names)],
            )
        )
        winner = mean.argmax()
        standing = (
            "and on F1"
            if winner == f1.argmax()
            else "and comes last on F1"
            if winner == f1.argmin()
            else "but not on F1"
        )
        say(f"{quoted(names[winner])} wins on the average, {standing}.", "answer")
    for area, key in zip(areas, ("precision_recall_mean", "f1"), strict=True):
        with area:
            chart(contour_chart(METRICS[key], names, precision, recall))


def reading_roc(space: Workspace) -> None:
    say("On rare cases, the ROC curve flatters and the precision-recall curve doesn’t.", "answer")
    say(
        "The ROC curve plots sensitivity (another name for recall) against 1 − specificity (the false positive rate). "
        "Its area is the chance that a real case outscores another. But a small share of very many other cases is "
        "still a lot of false alarms. Drag a little: the ROC dot barely moves, while precision swings."
    )
    dataset = lesson_data(space, "survey")
    model = dataset.focus(dataset.subject().models)
    live_panel(
        dataset,
        [model],
        dataset.cut_at(f"lesson {dataset.picked_class}"),
        Look("curves", dataset.words),
    )
