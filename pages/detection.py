"""Object detectors: COCO's statistics, AP by class, and the images with the most errors."""

import math

import pandas as pd
import streamlit as st

from cutline.analysis.detection import COCO_COLUMNS, coco_statistics
from cutline.analysis.text_table import TextTable
from cutline.tasks.boxes.scene import CAP, Scene
from cutline.views.box_pictures import box_pictures
from pages.state.visitors import workspace
from pages.widgets.context import does_not_apply, open_page, top_bar
from pages.widgets.controls import switch
from pages.widgets.text import say, sortable, table

IMAGES_A_PAGE = 8

predictions = workspace().dataset.predictions
if not isinstance(predictions, Scene):
    top_bar("Detection")
    does_not_apply("This page is for object scene. It needs a file of true boxes, and one of detections.", "boxes")
scene: Scene = predictions
dataset, subject = open_page("Detection")
model = dataset.focus(subject.models)
threshold, boxes = dataset.cut.thresholds(subject.models)[model], dataset.focus(scene.models)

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
    worst, pictures = scene.worst_images(outcomes), st.container()
    pages = math.ceil(len(worst) / IMAGES_A_PAGE)
    page = st.pagination(pages, key=f"images {pages}") if pages > 1 else 1
    shown = worst[(page - 1) * IMAGES_A_PAGE : page * IMAGES_A_PAGE]
    pictures.html(box_pictures(scene, shown, outcomes, dataset.project.pictures))
    if not dataset.project.pictures:
        say("Add a zip of the images on the Data page to see the boxes over them.", "quiet")

with scores:
    with st.spinner("Matching boxes at every overlap…"):
        statistics = dataset.memo("statistics", None, lambda: coco_statistics(scene))
    table(TextTable.of(statistics, [("Model", "name", str), *COCO_COLUMNS]))
    say(
        "AP is average precision and AR average recall. mAP averages AP over the classes and over overlaps from 0.5 to "
        f"0.95. These use the best {CAP} boxes of each class in an image, while the counts use every box. A dash means "
        "that no object is of that size.",
        "quiet",
    )

if topic == "classes":
    frame = pd.DataFrame({"Class": scene.classes, "Objects": [entry.objects for entry in statistics[0].classes]})
    columns = {
        f"{heading}: {entry.name}": [one[key] for one in figures.classes]
        for key, heading in {"ap": "AP", "ap50": "AP at IoU 0.5"}.items()
        for entry, figures in zip(scene.models, statistics, strict=True)
    }
    sortable(frame.join(pd.DataFrame(columns)).sort_values(next(iter(columns))), columns)
    say("Worst first. A class with no true box has no AP.", "quiet")
