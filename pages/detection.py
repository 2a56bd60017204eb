"""Object detectors: COCO's statistics, AP by class, and the images with the most errors."""

import math

import numpy as np
import streamlit as st

from cutline import wording
from cutline.analysis.detection import ON_POOLED_PRECISION, coco_statistics, detector_table
from cutline.analysis.text_table import TextTable
from cutline.tasks.boxes.scene import Scene
from cutline.views.box_pictures import box_pictures
from cutline.views.panel.look import Look
from pages.state.visitors import workspace
from pages.widgets.context import does_not_apply, open_page, top_bar
from pages.widgets.controls import switch
from pages.widgets.live_panel import follows, live_panel, strip_place
from pages.widgets.text import say, table

IMAGES_A_PAGE = 8

predictions = workspace().dataset.predictions
if not isinstance(predictions, Scene):
    top_bar("Detection")
    does_not_apply("This page is for object detectors. It needs a file of true boxes, and one of detections.", "boxes")
scene: Scene = predictions
dataset, subject = open_page("Detection")
model = dataset.focus(subject.models)
threshold, boxes = dataset.cut.thresholds(subject.models)[model], dataset.focus(scene.models)

live_panel(dataset, subject.models, dataset.cut, Look("strip", dataset.words), head=strip_place())
scores = st.container()
topic = switch(
    "Look at",
    dataset.view,
    "detection topic",
    {"images": "Images with the most errors", "classes": "By class"},
    label_visibility="collapsed",
)
if topic == "images":
    outcomes = dataset.memo(
        "outcomes", (model, threshold), lambda: scene.outcomes(boxes, dataset.iou, threshold, dataset.picked_class)
    )
    worst, pictures = scene.worst_images(outcomes), follows()
    pages = math.ceil(len(worst) / IMAGES_A_PAGE)
    page = st.pagination(pages, key=f"images {pages}") if pages > 1 else 1
    shown = worst[(page - 1) * IMAGES_A_PAGE : page * IMAGES_A_PAGE]
    pictures.html(box_pictures(scene, shown, outcomes, dataset.project.pictures, dataset.words))
    if not dataset.project.pictures:
        say("Add a zip of the images on the Data page to see the boxes over them.", "quiet")

with scores:
    with st.spinner("Matching boxes at every overlap…"):
        statistics = dataset.memo("statistics", None, lambda: coco_statistics(scene))
    table(detector_table(statistics, subject.models))
    say(ON_POOLED_PRECISION, "quiet")

if topic == "classes":
    columns = {
        f"{heading}: {dataset.words.short(figures.name)}": [wording.figure(one[key]) for one in figures.classes]
        for key, heading in {"ap": "AP", "ap50": "AP at IoU 0.5"}.items()
        for figures in statistics
    }
    classes = statistics[0].classes
    rows = [
        [classes[at].name, wording.count(classes[at].objects), *(cells[at] for cells in columns.values())]
        for at in np.argsort([one.ap for one in classes], kind="stable").tolist()
    ]
    table(TextTable(["Class", "Objects", *columns], rows), sortable=True)
    say("Worst first. A class with no true box has no AP.", "quiet")
