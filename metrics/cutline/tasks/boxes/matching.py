"""Which true box each detected one catches, and COCO's statistics. hotcoco does the matching."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cutline.core.arrays import Array
from cutline.data.predictions import Model


@dataclass(eq=False, kw_only=True)
class Boxes(Model):
    """Boxes whose images and classes are indices in the scene's lists. `xywh` has shape (boxes, 4)."""

    image: Array
    category: Array
    xywh: Array
    scores: Array

    def take(self, rows: Array) -> Self:
        return replace(
            self, image=self.image[rows], category=self.category[rows], xywh=self.xywh[rows], scores=self.scores[rows]
        )


@dataclass(frozen=True)
class Matches:
    """For each detected box the true one that it caught, or -1, and whether it counts: on a crowd it doesn't."""

    caught: Array
    counted: Array


def overlapped(boxes: Boxes, truth: Boxes) -> Array:
    """For a few boxes, the true one of any class that each overlaps most, or -1 where none reaches an IoU of 0.5."""
    found = np.full(len(boxes.scores), -1)
    for index, (image, box) in enumerate(zip(boxes.image, boxes.xywh, strict=True)):
        near = np.flatnonzero(truth.image == image)
        others = truth.xywh[near]
        sides = np.minimum(box[:2] + box[2:], others[:, :2] + others[:, 2:]) - np.maximum(box[:2], others[:, :2])
        shared = sides.clip(0).prod(axis=1)
        surplus = 3 * shared - box[2:].prod() - others[:, 2:].prod(axis=1)
        if (surplus >= 0).any() and shared.any():
            found[index] = near[surplus.argmax()]
    return found


class Matcher:
    def __init__(self, truth: Boxes, crowd: Array, areas: Array, images: int, classes: int) -> None:
        import hotcoco

        self._truth, self._classes = truth, classes
        self._coco = hotcoco.COCO.from_arrays(
            [{"id": index + 1, "width": 0, "height": 0} for index in range(images)],
            [{"id": index + 1, "name": str(index)} for index in range(classes)],
            truth.image + 1,
            truth.category + 1,
            truth.xywh,
            area=areas,
            iscrowd=crowd,
        )

    def _evaluator(self, model: Boxes) -> Any:
        import hotcoco

        rows = np.column_stack([model.image + 1, model.xywh, model.scores, model.category + 1])
        return hotcoco.COCOeval(self._coco, self._coco.load_res(rows), "bbox")

    def statistics(self, model: Boxes) -> tuple[Array, Array]:
        """COCO's twelve, and each class's AP and AP at IoU 0.5. NaN where there is no true box to judge by."""
        evaluator = self._evaluator(model)
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summary_lines()
        twelve = np.array(evaluator.stats, dtype=float)
        # Shape (IoUs, recalls, classes), with -1 for a class that has no true box.
        precision = evaluator.eval["precision"][..., 0, -1]
        by_class = np.where(precision[0, 0] < 0, np.nan, [precision.mean(axis=(0, 1)), precision[0].mean(axis=0)])
        return np.where(twelve < 0, np.nan, twelve), by_class

    def match(self, model: Boxes, iou: float) -> Matches:
        truth, size = self._truth, self._classes
        # A box with nothing of its class in its image is a false alarm, with no need to ask.
        asked = np.flatnonzero(np.isin(model.image * size + model.category, truth.image * size + truth.category))
        matches = Matches(np.full(len(model.scores), -1), np.ones(len(model.scores), dtype=bool))
        if not len(asked):
            return matches
        evaluator = self._evaluator(model.take(asked))
        settings = evaluator.params
        settings.iou_thrs, settings.max_dets = [iou], [len(asked)]
        settings.area_rng, settings.area_rng_lbl = [[0, 1e300]], ["all"]
        with warnings.catch_warnings(action="ignore"):
            evaluator.evaluate()
        groups = [group for group in evaluator.eval_imgs if group]
        boxes = asked[np.array([box for group in groups for box in group["dtIds"]]) - 1]
        matches.caught[boxes] = [match - 1 for group in groups for match in group["dtMatches"][0]]
        matches.counted[boxes] = [not ignored for group in groups for ignored in group["dtIgnore"][0]]
        matches.caught[~matches.counted] = -1
        return matches
