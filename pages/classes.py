"""All classes at once: the confusion matrix, figures by class, and answering only when sure."""

import streamlit as st

from cutline import wording
from cutline.analysis.multiclass import accuracy_pairs, accuracy_verdict, overall_tables
from cutline.analysis.overview import AVERAGE_COLUMNS, CLASS_COLUMNS, CONFUSED_COLUMNS, Overview
from cutline.analysis.text_table import TextTable
from cutline.errors import InputError
from cutline.tasks.classes import Multiclass
from cutline.views.charts.matrices import class_matrix
from cutline.views.panel.look import Look
from pages.state.visitors import workspace
from pages.widgets.charts import show_card
from pages.widgets.context import does_not_apply, top_bar
from pages.widgets.controls import model_picker, one_of, switch
from pages.widgets.label_table import label_table
from pages.widgets.live_panel import live_panel
from pages.widgets.rows_browser import rows_browser
from pages.widgets.text import say, table

MOST_IN_MATRIX, MOST_BESIDE = 25, 12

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
    overviews = dataset.memo("overviews", (loaded, moved), lambda: list(map(Overview, models, moved, strict=True)))
    overall = dataset.memo("overall", overviews, lambda: overall_tables(overviews))
overview = overviews[models.index(model)]
if len(overviews) > 1:
    say(
        dataset.words.applied(
            dataset.memo("accuracy verdict", overviews, lambda: accuracy_verdict(overviews, accuracy_pairs(overviews)))
        ),
        "answer",
    )
for figures in overall:
    table(figures)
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

if unlike := dataset.memo("unlike", overview, overview.unlike_scikit_learn):
    say(unlike, "quiet")

topics = {"matrix": "Confusion matrix", "classes": "By class", "sure": "Answer only when sure"}
topics = {"thresholds": "Thresholds", "classes": "By class"} if overview.is_multilabel else topics
topic = switch("Look at", dataset.view, "classes topic", topics, label_visibility="collapsed")

if topic == "thresholds":
    label_table(dataset, loaded, model)
elif topic == "matrix":
    indices = overview.worst_classes(MOST_IN_MATRIX)
    names, confused = [model.classes[index] for index in indices], overview.most_confused()
    left, right = st.columns([3, 2], gap="large") if len(names) <= MOST_BESIDE else (st.container(), st.container())

    def show_rows(cell: str) -> None:
        dataset.view.settings["true class"], dataset.view.settings["predicted class"] = (
            names[int(at)] for at in cell.split()
        )

    with left:
        kinds = {"": "Counts", "row": "Shares of each row", "column": "Shares of each column"}
        shares = switch("Show", dataset.view, "shares", kinds, label_visibility="collapsed")
        cut_down = (
            f"These are the {len(names)} worst of {len(model.classes):,} classes, with those that they are taken for. "
        )
        note = cut_down * (len(names) < len(model.classes)) + f"Of {wording.quoted(dataset.words.short(model.name))}."
        matrix = dataset.memo(
            "confusion matrix",
            (overview, shares),
            lambda: class_matrix(
                names, overview.matrix(indices, shares or None), note, as_shares=bool(shares), opens=True
            ),
        )
        show_card(matrix, "matrix", show_rows)
        say("Click a cell to see its rows below.", "quiet")
    with right:
        st.subheader("Most confused", anchor=False)
        table(TextTable.of(confused, CONFUSED_COLUMNS))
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
    table(TextTable.of(overview.classes, columns), sortable=True)
    say("Worst first. A dash is undefined: the class has no rows, or is never predicted.", "quiet")
    offered = [one.name for one in overview.classes]
    if (picked := st.selectbox("Open a class’s own threshold on Explore", offered, None, width=320)) is not None:
        dataset.view.settings["class"] = picked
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
    live_panel(dataset, answering, dataset.cut_at("confidence"), Look("coverage", dataset.words))
