"""Object detection: COCO's statistics, and the counts at one threshold."""

from collections.abc import Sequence

import numpy as np

from cutline import wording
from cutline.analysis.records import CocoStatistics, DetectedClass, DetectorResult, ModelResult
from cutline.analysis.results import Result
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.tasks.binary import BinaryModel
from cutline.tasks.boxes.matching import CAP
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
ON_POOLED_PRECISION = (
    "AP is average precision and AR average recall. mAP averages AP over the classes and over overlaps from 0.5 to "
    f"0.95, with the best {CAP} boxes of each class in an image. Pooled average precision is the figure beside the "
    "slider’s curve: it ranks every box of the classes shown in one list, at the one overlap that is set, and is not "
    "interpolated. A dash means that no object is of that size."
)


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


def detector_table(statistics: Sequence[CocoStatistics], pooled: Sequence[BinaryModel]) -> TextTable:
    """COCO's statistics, beside the average precision that the threshold pages show."""
    records = [vars(one) | {"pooled": model.average_precision} for one, model in zip(statistics, pooled, strict=True)]
    ours = ("Pooled average precision", "pooled", wording.figure)
    return TextTable.of(records, [("Model", "name", str), *COCO_COLUMNS[:3], ours, *COCO_COLUMNS[3:]])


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
