"""Multiclass and multilabel predictions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cutline.core.arrays import Array
from cutline.core.lazy import cached_property
from cutline.data.cells import Categories
from cutline.data.notes import Note
from cutline.data.predictions import Rows, TableModel, TablePredictions
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel
from cutline.wording import quoted


@dataclass(eq=False, kw_only=True)
class ClassModel(TableModel):
    """One model's predictions among several classes.

    `labels` holds each row's class, or for multilabel data is boolean of shape (classes, rows).
    `scores` has that shape too, and is None where only `predicted`, and perhaps `confidence`, is known.
    """

    classes: list[str]
    labels: Array
    scores: Array | None
    predicted: Array | None = None
    confidence: Array | None = None

    def _take(self, indices: Array, rows: Rows) -> Self:
        scores, predicted, confidence = (
            None if values is None else values[..., indices]
            for values in (self.scores, self.predicted, self.confidence)
        )
        labels = self.labels[..., indices]
        return replace(self, rows=rows, labels=labels, scores=scores, predicted=predicted, confidence=confidence)

    def labels_of(self, index: int) -> Array:
        return np.asarray(self.labels[index] if self.labels.ndim == 2 else self.labels == index)

    def against_rest(self, name: str) -> BinaryModel | None:
        """The yes-or-no model for one class, or None if this model doesn't know it."""
        index = Categories(np.array([]), self.classes).find(name)
        if index is None:
            return None
        scores = np.asarray(self.predicted == index) if self.scores is None else self.scores[index]
        hard = scores.dtype == bool
        return BinaryModel(
            name=self.name,
            id=self.id,
            colour=self.colour,
            rows=self.rows,
            labels=self.labels_of(index),
            scores=scores.astype(float) if hard else scores,
            hard=hard,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Multiclass(TablePredictions[ClassModel]):
    @cached_property
    def class_choices(self) -> list[str]:
        return list(dict.fromkeys(name for model in self.models for name in model.classes))

    def binary(self, positive: str | None = None, iou: float = 0.5) -> Binary:
        if positive is None:
            raise InputError("This needs one class against the rest.", option="positive", candidates=self.class_choices)
        models = list(filter(None, (model.against_rest(positive) for model in self.models)))
        if not models:
            raise InputError(f"There is no class {quoted(positive)}.", option="positive", candidates=self.class_choices)
        notes = (*self.notes, Note(f"The class {quoted(positive)} is judged against the rest."))
        return Binary(
            models=models, label=self.label, positive=positive, notes=notes, origins=self.origins, part=self.part
        )
