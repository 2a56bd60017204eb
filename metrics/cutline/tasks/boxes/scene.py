"""The true boxes and each detector's, and those as yes-or-no predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cutline import wording
from cutline.core.arrays import Array
from cutline.core.sweep import in_precision
from cutline.data.notes import Note
from cutline.data.predictions import Predictions, Rows
from cutline.data.schema import BoxSchema
from cutline.data.table import Picture
from cutline.errors import InputError, require
from cutline.formats.records import read_frame
from cutline.tasks.binary import Binary, BinaryModel
from cutline.tasks.boxes.matching import CAP, Boxes, Matcher, Matches

# The caught, false and missed boxes, each as a set of boxes and indices in it.
Outcomes = dict[str, tuple[Boxes, Array]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Predictions[Boxes]):
    """Crowd boxes neither need catching nor make false alarms. Boxes `in_shares` of their image have no pixel size."""

    task: str = "detection"
    schemas: Mapping[str, BoxSchema]
    image_ids: list[str]
    pictures: list[Picture]
    classes: list[str]
    truth: Boxes
    crowd: Array
    areas: Array
    in_shares: bool
    _matches: dict[tuple[str, float], Matches] = field(default_factory=dict)

    @property
    def class_choices(self) -> Sequence[str | None]:
        return [None, *self.classes]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.truth, self.crowd, self.areas, len(self.image_ids), len(self.classes))

    def matches(self, model: Boxes, iou: float) -> Matches:
        require("IoU", iou, 0, 1, ends=False)
        if (model.id, iou) not in self._matches:
            self._matches[model.id, iou] = self.matcher.match(model, iou)
        return self._matches[model.id, iou]

    def in_class(self, boxes: Boxes, name: str | None) -> Array:
        if name is None:
            return np.ones(len(boxes.category), dtype=bool)
        if name not in self.classes:
            raise InputError(f"There is no class {wording.quoted(name)}.", option="positive", candidates=self.classes)
        return np.asarray(boxes.category == self.classes.index(name))

    def binary(self, positive: str | None = None, iou: float = 0.5) -> Binary:
        """Matched boxes are positives, the others negatives, and missed objects positives with no score."""
        objects, models = int((self.in_class(self.truth, positive) & ~self.crowd).sum()), []
        for boxes in self.models:
            matches = self.matches(boxes, iou)
            used = np.flatnonzero(self.in_class(boxes, positive) & matches.counted)
            labels = matches.caught[used] >= 0
            models.append(
                BinaryModel(
                    name=boxes.name,
                    id=boxes.id,
                    colour=boxes.colour,
                    rows=Rows(read_frame(boxes.name, {"score": boxes.scores}), used, used),
                    labels=labels,
                    scores=boxes.scores[used],
                    missed=objects - int(labels.sum()),
                )
            )
        remarks = [
            f"A box catches an object of its class that it overlaps by an IoU of {iou:g} or more.",
            f"COCO's statistics use the best {CAP} boxes of each class in each image. The counts use every box.",
        ]
        if crowds := int(self.crowd.sum()):
            remarks.append(f"Boxes on the {wording.plural(crowds, 'crowd region')} count neither way.")
        notes = (*self.notes, *map(Note, remarks))
        return Binary(
            task=self.task,
            models=models,
            label="boxes",
            positive=positive or "any object",
            notes=notes,
            origins=self.origins,
        )

    def outcomes(self, model: Boxes, iou: float, threshold: float, name: str | None) -> Outcomes:
        matches = self.matches(model, iou)
        shown = (
            self.in_class(model, name) & matches.counted & (model.scores >= in_precision(threshold, model.scores.dtype))
        )
        missed = self.in_class(self.truth, name) & ~self.crowd
        missed[matches.caught[shown & (matches.caught >= 0)]] = False
        return {
            "tp": (model, np.flatnonzero(shown & (matches.caught >= 0))),
            "fp": (model, np.flatnonzero(shown & (matches.caught < 0))),
            "fn": (self.truth, np.flatnonzero(missed)),
        }

    def worst_images(self, outcomes: Outcomes) -> Array:
        """The images that have any box, those with the most errors first."""
        counts = {
            key: np.bincount(boxes.image[rows], minlength=len(self.image_ids))
            for key, (boxes, rows) in outcomes.items()
        }
        order = np.argsort(-(counts["fp"] + counts["fn"]), kind="stable")
        return np.asarray(order[np.sum(list(counts.values()), axis=0)[order] > 0])
