"""Multiclass and multilabel predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cutline.core.arrays import Array
from cutline.core.sweep import Sweep
from cutline.core.thresholds import starting_threshold
from cutline.data.cells import class_index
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
        return np.asarray(self.labels[index] if self.is_multilabel else self.labels == index)

    @property
    def is_multilabel(self) -> bool:
        return self.labels.ndim == 2

    @cached_property
    def starting_threshold(self) -> float:
        """The labels share a scale, so one of them that happens to stay within 0 and 1 doesn't start apart."""
        assert self.scores is not None
        middle = np.median(self.scores[:, :: 1 + self.scores.size // 100_000])
        ends = np.array([self.scores.min(), middle, self.scores.max()], dtype=float)
        return starting_threshold(Sweep([0, 0, 0], ends))

    @cached_property
    def _by_label(self) -> dict[int, BinaryModel]:
        """Labels are tuned all at once, so each keeps its sorted scores."""
        return {}

    def against_rest(self, name: str) -> BinaryModel | None:
        """The yes-or-no model for one class, or None if this model doesn't know it."""
        index = class_index(self.classes, name)
        if index is None:
            return None
        if known := self._by_label.get(index):
            return (
                known
                if (known.name, known.colour) == (self.name, self.colour)
                else known.renamed(self.name, self.colour)
            )
        scores = np.asarray(self.predicted == index) if self.scores is None else self.scores[index]
        hard = scores.dtype == bool
        model = BinaryModel(
            name=self.name,
            id=self.id,
            colour=self.colour,
            rows=self.rows,
            labels=self.labels_of(index),
            scores=scores.astype(float) if hard else scores,
            hard=hard,
            start=self.starting_threshold if self.is_multilabel else None,
        )
        return self._by_label.setdefault(index, model) if self.is_multilabel else model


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
        positive = self.class_choices[class_index(self.class_choices, positive) or 0]
        notes = (*self.notes, Note(f"The class {quoted(positive)} is judged against the rest."))
        return Binary(
            models=models, label=self.label, positive=positive, notes=notes, origins=self.origins, part=self.part
        )
