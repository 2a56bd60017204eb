"""Object detection: COCO's statistics, and matched boxes as a Sweep. hotcoco does the matching."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import evaluation_at, thresholds_for
from cutline.analysis.results import Figures, Result, Shown, TextTable
from cutline.core.arrays import Array
from cutline.core.goals import require
from cutline.core.lazy import cached_property
from cutline.data.predictions import Binary, Model, Rows
from cutline.errors import InputError
from cutline.formats.records import read_frame
from cutline.loading.boxes import Boxes, BoxFile, Scene, build_scene
from cutline.loading.loader import as_list
from cutline.readers.documents import read_documents

CAP = 100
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
COCO_COLUMNS: list[Shown] = [(heading, key, wording.figure) for key, heading in STATISTICS.items()]


def load_scene(truth: Any, detections: Any, *, digest: bool = False) -> Scene:
    needs = (
        "It holds no boxes. Boxes are COCO JSON, or a table with an image column and corners or x, y, width and height."
    )
    files = read_documents([truth, *as_list(detections)], BoxFile, needs, digest=digest)
    if len(files) < 2:
        raise InputError("Give at least one file of detections after the truth.")
    return build_scene(files[0], files[1:])


def detection(
    truth: Any, detections: Any, *, threshold: float | None = None, iou: float = 0.5, positive: str | None = None
) -> Result:
    """COCO's twelve statistics for each detector, and its counts at one confidence `threshold` and `iou`.

    `truth` and `detections` are paths or data frames. `positive` limits the counts to one class.
    """
    detectors = Detectors(load_scene(truth, detections))
    counted = detectors.as_binary(iou, positive)
    result = evaluation_at(counted, thresholds_for(counted, threshold))
    for figures, statistics in zip(result.models, detectors.statistics, strict=True):
        figures |= statistics | {"iou": iou}
    result.tables[:0] = [
        TextTable.of(result.models, [("Model", "name", str), *columns])
        for columns in (COCO_COLUMNS[:6], COCO_COLUMNS[6:])
    ]
    return result


@dataclass(frozen=True)
class Matches:
    """For each detected box the true one that it caught, or -1, and whether it counts: on a crowd it doesn't."""

    caught: Array
    counted: Array


class Detectors:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._matches: dict[tuple[Boxes, float], Matches] = {}

    @cached_property
    def _truth(self) -> Any:
        import hotcoco

        scene, boxes = self.scene, self.scene.truth
        images = [{"id": place + 1, "width": 0, "height": 0} for place in range(len(scene.images))]
        classes = [{"id": place + 1, "name": str(place)} for place in range(len(scene.classes))]
        return hotcoco.COCO.from_arrays(
            images, classes, boxes.image + 1, boxes.category + 1, boxes.xywh, area=scene.areas, iscrowd=scene.crowd
        )

    def _evaluator(self, model: Boxes) -> Any:
        import hotcoco

        rows = np.column_stack([model.image + 1, model.xywh, model.scores, model.category + 1])
        return hotcoco.COCOeval(self._truth, self._truth.load_res(rows), "bbox")

    @cached_property
    def statistics(self) -> list[Figures]:
        """COCO's twelve, and the AP of each class, for each model."""
        found = []
        for model in self.scene.models:
            evaluator = self._evaluator(model)
            evaluator.evaluate()
            evaluator.accumulate()
            evaluator.summary_lines()
            figures = Figures(
                {
                    key: value if value >= 0 else np.nan
                    for key, value in zip(STATISTICS, map(float, evaluator.stats), strict=True)
                }
            )
            # Shape (IoUs, recalls, classes), with -1 for a class that has no true box.
            precision = evaluator.eval["precision"][..., 0, -1]
            by_class = np.where(precision[0, 0] < 0, np.nan, [precision.mean(axis=(0, 1)), precision[0].mean(axis=0)])
            objects = np.bincount(self.scene.truth.category[~self.scene.crowd], minlength=len(self.scene.classes))
            figures["classes"] = [
                Figures(name=name, objects=number, ap=ap, ap50=ap50)
                for name, number, ap, ap50 in zip(self.scene.classes, objects.tolist(), *by_class.tolist(), strict=True)
            ]
            found.append(figures)
        return found

    def matches(self, model: Boxes, iou: float) -> Matches:
        require("IoU", iou, 0, 1, ends=False)
        if (model, iou) not in self._matches:
            self._matches[model, iou] = self._match(model, iou)
        return self._matches[model, iou]

    def _match(self, model: Boxes, iou: float) -> Matches:
        truth, size = self.scene.truth, len(self.scene.classes)
        # A box with nothing of its class in its image is a false alarm, with no need to ask.
        asked = np.flatnonzero(np.isin(model.image * size + model.category, truth.image * size + truth.category))
        matches = Matches(np.full(len(model.scores), -1), np.ones(len(model.scores), dtype=bool))
        if not len(asked):
            return matches
        evaluator = self._evaluator(
            Boxes("", model.image[asked], model.category[asked], model.xywh[asked], model.scores[asked])
        )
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

    def in_class(self, boxes: Boxes, name: str | None) -> Array:
        if name is None:
            return np.ones(len(boxes.category), dtype=bool)
        if name not in self.scene.classes:
            raise InputError(
                f"There is no class {wording.quoted(name)}.", option="positive", candidates=self.scene.classes
            )
        return np.asarray(boxes.category == self.scene.classes.index(name))

    def as_binary(self, iou: float, name: str | None = None) -> Binary:
        """Matched boxes are positives, the others negatives, and missed objects positives with no score."""
        scene, models = self.scene, []
        objects = int((self.in_class(scene.truth, name) & ~scene.crowd).sum())
        for boxes in scene.models:
            matches = self.matches(boxes, iou)
            used = np.flatnonzero(self.in_class(boxes, name) & matches.counted)
            labels, rows = matches.caught[used] >= 0, Rows(read_frame(boxes.name, {"score": boxes.scores}), used)
            models.append(
                Model(
                    boxes.name,
                    rows,
                    labels,
                    boxes.scores[used],
                    missed=objects - int(labels.sum()),
                    colour=boxes.colour,
                )
            )
        notes = [
            *scene.notes,
            f"A box catches an object of its class that it overlaps by an IoU of {iou:g} or more.",
            f"COCO's statistics use the best {CAP} boxes of each class in each image. The counts use every box.",
        ]
        if crowds := int(scene.crowd.sum()):
            notes.append(f"Boxes on the {wording.plural(crowds, 'crowd region')} count neither way.")
        return Binary(models, "boxes", name or "any object", "detection", notes=notes, origins=scene.origins)

    def outcomes(self, model: Boxes, iou: float, threshold: float, name: str | None) -> dict[str, tuple[Boxes, Array]]:
        """The caught, false and missed boxes, each as a set of boxes and places in it."""
        matches, truth = self.matches(model, iou), self.scene.truth
        shown = self.in_class(model, name) & matches.counted & (model.scores >= threshold)
        missed = self.in_class(truth, name) & ~self.scene.crowd
        missed[matches.caught[shown & (matches.caught >= 0)]] = False
        return {
            "tp": (model, np.flatnonzero(shown & (matches.caught >= 0))),
            "fp": (model, np.flatnonzero(shown & (matches.caught < 0))),
            "fn": (truth, np.flatnonzero(missed)),
        }

    def worst_images(self, outcomes: dict[str, tuple[Boxes, Array]]) -> Array:
        """The images that have any box, those with the most errors first."""
        counts = {
            key: np.bincount(boxes.image[places], minlength=len(self.scene.images))
            for key, (boxes, places) in outcomes.items()
        }
        order = np.argsort(-(counts["fp"] + counts["fn"]), kind="stable")
        return np.asarray(order[np.sum(list(counts.values()), axis=0)[order] > 0])
