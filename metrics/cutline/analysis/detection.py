"""Object detection: COCO's statistics, and the counts at one threshold."""

import numpy as np

from cutline import wording
from cutline.analysis.records import CocoStatistics, DetectedClass, DetectorResult, ModelResult
from cutline.analysis.results import Result
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.tasks.boxes.scene import Scene

STATISTICS = {
    "ap": "mAP",
    "ap50": "AP at IoU 0.5",
    "ap75": "AP at IoU 0.75",
    "ap_small": "AP, small",
    "ap_medium": "AP, medium",
    "ap_large": "AP, large",
    "ar1": "AR, 1 box",
    "ar10": "AR, 10 boxes",
    "ar100": "AR, 100 boxes",
    "ar_small": "AR, small",
    "ar_medium": "AR, medium",
    "ar_large": "AR, large",
}
COCO_COLUMNS: list[TableColumn] = [(heading, key, wording.figure) for key, heading in STATISTICS.items()]


def coco_statistics(scene: Scene) -> list[CocoStatistics]:
    objects, found = np.bincount(scene.truth.category[~scene.crowd], minlength=len(scene.classes)).tolist(), []
    for model in scene.models:
        twelve, by_class = scene.matcher.statistics(model)
        figures = dict(zip(STATISTICS, twelve.tolist(), strict=True))
        if not scene.areas.any():
            figures |= {key: np.nan for key in figures if "_" in key}
        classes = [
            DetectedClass(name=name, objects=number, ap=ap, ap50=ap50)
            for name, number, ap, ap50 in zip(scene.classes, objects, *by_class.tolist(), strict=True)
        ]
        found.append(CocoStatistics(name=model.name, classes=classes, **figures))
    return found


def evaluate_boxes(scene: Scene, base: Result[ModelResult], iou: float) -> Result[DetectorResult]:
    """`base` has each detector's counts at that overlap."""
    models = [
        DetectorResult(**(vars(counts) | vars(statistics)), iou=iou)
        for counts, statistics in zip(base.models, coco_statistics(scene), strict=True)
    ]
    halves = [TextTable.of(models, [("Model", "name", str), *half]) for half in (COCO_COLUMNS[:6], COCO_COLUMNS[6:])]
    return Result(
        task=base.task,
        label=base.label,
        positive=base.positive,
        notes=base.notes,
        models=models,
        tables=[*halves, *base.tables],
    )
