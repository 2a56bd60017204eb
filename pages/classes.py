"""All classes at once: the confusion matrix, figures by class, and answering only when sure."""

import pandas as pd
import streamlit as st

from cutline import wording
from cutline.analysis.multiclass import accuracy_pairs, accuracy_verdict, overall_table
from cutline.analysis.overview import AVERAGE_COLUMNS, CLASS_COLUMNS, CONFUSED_COLUMNS, Overview
from cutline.analysis.text_table import TextTable
from cutline.errors import InputError
from cutline.tasks.classes import Multiclass
from cutline.views.charts.comparison import confusion_chart
from cutline.views.panel.payload import Look
from cutline.views.words import Words
from pages.state.visitors import workspace
from pages.widgets.context import does_not_apply, top_bar
from pages.widgets.controls import model_picker, one_of, switch
from pages.widgets.label_table import label_table
from pages.widgets.live_panel import live_panel
from pages.widgets.rows_browser import rows_browser
from pages.widgets.text import chart, say, sortable, table

MOST_IN_MATRIX = 25

dataset = workspace().dataset
loaded, bar = dataset.predictions, top_bar("Classes")
if not isinstance(loaded, Multiclass):
    does_not_apply("This page is for predictions among more than two classes, and the open data has none.", "digits")
models = loaded.models
with bar:
    model = model_picker(dataset, models)

moved = [
    {label.name: label.threshold for label in dataset.label_rule(other).labels} if other.is_multilabel else {}
    for other in models
]
with st.spinner("Scoring every class…"):
    overviews = dataset.memo("overviews", (loaded, moved), lambda: list(map(Overview, models, moved)))
    overall = dataset.memo("overall", overviews, lambda: overall_table(overviews))
overview = overviews[models.index(model)]
if len(overviews) > 1:
    say(
        dataset.memo("accuracy verdict", overviews, lambda: accuracy_verdict(overviews, accuracy_pairs(overviews))),
        "answer",
    )
table(overall)
say(
    "Macro figures count each class alike. "
    + (
        "A row counts as accurate only when all its labels are right. Jaccard is the overlap of its true and flagged "
        "labels."
        if overview.is_multilabel
        else "Top 2 is how often the truth is among the two best guesses. MCC and kappa are 0 for guessing and 1 for "
        "perfect."
    ),
    "quiet",
)

topics = {"matrix": "Confusion matrix", "classes": "By class", "sure": "Answer only when sure"}
topics = {"thresholds": "Thresholds", "classes": "By class"} if overview.is_multilabel else topics
topic = switch("Look at", dataset.view, "classes topic", topics, label_visibility="collapsed")

if topic == "thresholds":
    label_table(dataset, loaded, model)
elif topic == "matrix":
    left, right = st.columns([3, 2], gap="large")
    with left:
        shares = switch(
            "Show",
            dataset.view,
            "shares",
            {"": "Counts", "row": "Shares of each row", "column": "Shares of each column"},
            label_visibility="collapsed",
        )
        indices = overview.most_troubled(MOST_IN_MATRIX)
        names = [model.classes[index] for index in indices]
        figure = dataset.memo(
            "confusion chart",
            (overview, shares),
            lambda: confusion_chart(names, overview.matrix(indices, shares or None), as_shares=bool(shares)),
        )
        clicked = chart(
            figure, on_select="rerun", selection_mode="points", key=f"confusion {dataset.key} {model.name}"
        ).selection.points
        cut_down = (
            f"These are the {len(indices)} worst of {len(model.classes):,} classes, with those that they are "
            "taken for. " * (len(indices) < len(model.classes))
        )
        say(f"{cut_down}Click a cell to see its rows below.", "quiet")
    with right:
        st.subheader("Most confused", anchor=False)
        confused = overview.most_confused()
        table(TextTable.of(confused, CONFUSED_COLUMNS))
    cell = (names[clicked[0]["y"]], names[clicked[0]["x"]]) if clicked else None
    if cell and cell != st.session_state.get("clicked cell"):
        dataset.view.settings["true class"], dataset.view.settings["predicted class"] = cell
    st.session_state["clicked cell"] = cell
    every = {name: name for name in model.classes}
    with st.container(horizontal=True):
        truth = one_of(
            "Rows whose true class is",
            dataset.view,
            "true class",
            every,
            default=confused[0].truth if confused else None,
            width=220,
        )
        predicted = one_of(
            "and that were taken for",
            dataset.view,
            "predicted class",
            every,
            default=confused[0].predicted if confused else None,
            width=220,
        )
    sure = model.confidence
    rows_browser(
        dataset,
        model,
        (model, truth, predicted),
        lambda: overview.rows_in(truth, predicted),
        lambda indices: (
            {"Outcome": [f"Taken for {predicted}"] * len(indices)}
            | ({} if sure is None else {"Confidence": sure[indices]})
        ),
    )
elif topic == "classes":
    columns = [*CLASS_COLUMNS, *([("Threshold", "threshold", wording.exact)] if overview.is_multilabel else [])]
    frame = pd.DataFrame({heading: [figures[key] for figures in overview.classes] for heading, key, _ in columns})
    picked = sortable(
        frame, [heading for heading, _, _ in CLASS_COLUMNS[2:]], on_select="rerun", selection_mode="single-row"
    )
    say(
        "Worst first. Tick a class to open its own threshold on Explore. A dash is undefined: the class has no rows, "
        "or is never predicted.",
        "quiet",
    )
    if picked.selection.rows:
        dataset.view.settings["class"] = overview.classes[picked.selection.rows[0]].name
        st.switch_page("explore.py")
    with st.spinner("Pooling the classes…"):
        averages = overview.averages | {"micro": overview.averages["micro"] | overview.pooled_areas}
    table(TextTable.of([{**figures, "name": kind.capitalize()} for kind, figures in averages.items()], AVERAGE_COLUMNS))
    say(f"Weighted counts each class by its rows, and micro pools all rows. {overview.coverage()}", "quiet")
else:
    answering = dataset.memo(
        "answering", overviews, lambda: [found for other in overviews if (found := other.answering())]
    )
    if not answering:
        raise InputError("These predictions come with no confidence, so there is nothing to set a threshold on.")
    live_panel(
        dataset, answering, dataset.cut_at("confidence"), Look("coverage", Words(dataset.words.item), editable=True)
    )
