"""Which true box each detected one catches, and COCO's statistics, which hotcoco works out."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cutline import limits
from cutline.core.arrays import Array, ratio
from cutline.data.predictions import Model

# COCO's statistics use this many boxes of each class in each image.
CAP = 100
_PAIRS_AT_ONCE = 2_000_000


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


def _overlaps(boxes: Array, objects: Array, crowd: Array | bool = False) -> Array:
    """The IoU of each pair. On a crowd, it is the share of the box that lies within."""
    ends = np.minimum(boxes[..., :2] + boxes[..., 2:], objects[:, :2] + objects[:, 2:])
    shared = (ends - np.maximum(boxes[..., :2], objects[:, :2])).clip(0).prod(axis=1)
    area = boxes[..., 2:].prod(axis=-1)
    union = np.where(crowd, area, area + objects[:, 2:].prod(axis=1) - shared)
    return np.asarray(np.nan_to_num(ratio(shared, union)))


def overlapped(boxes: Boxes, truth: Boxes) -> Array:
    """For a few boxes, the true one of any class that each overlaps most, or -1 where none reaches an IoU of 0.5."""
    found = np.full(len(boxes.scores), -1)
    for index, (image, box) in enumerate(zip(boxes.image, boxes.xywh, strict=True)):
        near = np.flatnonzero(truth.image == image)
        if ((overlaps := _overlaps(box, truth.xywh[near])) >= 0.5).any():
            found[index] = near[overlaps.argmax()]
    return found


class Matcher:
    def __init__(self, truth: Boxes, crowd: Array, areas: Array, images: int, classes: int) -> None:
        import hotcoco

        self._truth, self._crowd, self._classes = truth, crowd.astype(bool), classes
        self._coco = hotcoco.COCO.from_arrays(
            [{"id": index + 1, "width": 0, "height": 0} for index in range(images)],
            [{"id": index + 1, "name": str(index)} for index in range(classes)],
            truth.image + 1,
            truth.category + 1,
            truth.xywh,
            area=areas,
            iscrowd=crowd,
        )

    def statistics(self, model: Boxes) -> tuple[Array, Array]:
        """COCO's twelve, and each class's AP and AP at IoU 0.5. NaN where there is no true box to judge by."""
        import hotcoco

        model = model.take(self._best(model))
        rows = np.column_stack([model.image + 1, model.xywh, model.scores, model.category + 1])
        evaluator: Any = hotcoco.COCOeval(self._coco, self._coco.load_res(rows), "bbox")
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summary_lines()
        twelve = np.array(evaluator.stats, dtype=float)
        # Shape (IoUs, recalls, classes), with -1 for a class that has no true box.
        precision = evaluator.eval["precision"][..., 0, -1]
        by_class = np.where(precision[0, 0] < 0, np.nan, [precision.mean(axis=(0, 1)), precision[0].mean(axis=0)])
        return np.where(twelve < 0, np.nan, twelve), by_class

    def _cells(self, boxes: Boxes) -> Array:
        """A number for each image and class."""
        return np.asarray(boxes.image * self._classes + boxes.category)

    def _best(self, model: Boxes) -> Array:
        """The boxes that COCO's statistics use. hotcoco would measure the others against every object too."""
        cells = self._cells(model)
        order = np.lexsort((-model.scores, cells))
        ranked = cells[order]
        return np.sort(order[np.arange(len(order)) - ranked.searchsorted(ranked) < CAP])

    def match(self, model: Boxes, iou: float) -> Matches:
        """By COCO's rule: from the best score down, each box takes the free object that it overlaps most."""
        boxes, objects, overlaps = self._overlapping(model, iou)
        on_crowd = self._crowd[objects]
        # Of equal scores the first box chooses first, and of equal overlaps it takes the last object.
        order = np.lexsort((-objects, -overlaps, boxes, -model.scores[boxes]))
        order = order[~on_crowd[order]]
        caught: dict[int, int] = {}
        taken = set()
        for box, found in zip(boxes[order].tolist(), objects[order].tolist(), strict=True):
            if box not in caught and found not in taken:
                caught[box] = found
                taken.add(found)
        matches = Matches(np.full(len(model.scores), -1), np.ones(len(model.scores), dtype=bool))
        matches.counted[boxes[on_crowd]] = False
        matches.caught[list(caught)], matches.counted[list(caught)] = list(caught.values()), True
        return matches

    def _overlapping(self, model: Boxes, iou: float) -> tuple[Array, Array, Array]:
        """Each box and object of one image and class that overlap by `iou` or more, and by how much."""
        import shapely

        truth = self._truth
        # Each image and class has a stretch of one plane, so that a single index finds the boxes that touch.
        ends = np.concatenate([one.xywh[:, 0] + side * one.xywh[:, 2] for one in (truth, model) for side in (0, 1)])
        stride = 2 * np.ptp(ends) + 1 if len(ends) else 0

        def shapes(boxes: Boxes) -> Array:
            (x, y, width, height), start = boxes.xywh.T, self._cells(boxes) * stride
            return np.asarray(shapely.box(start + x, y, start + (x + width), y + height))

        cells = self._cells(model), self._cells(truth)
        asked, tree = np.flatnonzero(np.isin(*cells)), shapely.STRtree(shapes(truth))
        step = max(1, _PAIRS_AT_ONCE // int(np.unique(cells[1], return_counts=True)[1].max(initial=1)))
        found, total = [(asked[:0], asked[:0], np.zeros(0))], 0
        for rows in np.split(asked, range(step, len(asked), step)):
            places, objects = tree.query(shapes(model.take(rows)))
            boxes = rows[places]
            overlaps = _overlaps(model.xywh[boxes], truth.xywh[objects], self._crowd[objects])
            kept = (overlaps >= iou) & (cells[0][boxes] == cells[1][objects])
            found.append((boxes[kept], objects[kept], overlaps[kept]))
            limits.refuse_above(total := total + kept.sum(), limits.OVERLAPS, "or more pairs of boxes that overlap")
        boxes, objects, overlaps = map(np.concatenate, zip(*found, strict=True))
        return boxes, objects, overlaps
