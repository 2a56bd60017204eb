"""What the loader delivers: models, the rows that they came from, and the one interface of every task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from cutline.core.arrays import Array
from cutline.core.stats.design import Design
from cutline.data.notes import Note
from cutline.data.schema import Schema
from cutline.data.table import Column, Origin, Table

if TYPE_CHECKING:
    from cutline.tasks.binary import Binary


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a table that one model is judged on.

    `offered` are the model's rows, and `index` those of them that are usable. None stands for all of the table.
    """

    table: Table
    index: Array | None = None
    offered: Array | None = None
    # For each row of the table: its weight times its count, and its label as a number.
    table_weights: Array | None = None
    table_labels: Array | None = None
    # Which rows of the table have a "label", a "score" and a "weight".
    present: Mapping[str, Array] = field(default_factory=dict)
    id: Column | None = None
    unit: Column | None = None
    fold: Column | None = None
    # The names of the label, score and weight columns, which are no use as slices.
    roles: frozenset[str] = frozenset()
    # For each row of the table: the independent cases that it stands for, where that isn't 1.
    table_counts: Array | None = None
    # How the table was read, with this model's output alone.
    schema: Schema | None = None

    def __len__(self) -> int:
        return len(self.table) if self.index is None else len(self.index)

    def of(self, values: Array) -> Array:
        """This model's part of a whole column."""
        return values if self.index is None else values[..., self.index]

    def of_offered(self, values: Array) -> Array:
        return values if self.offered is None else values[self.offered]

    def in_table(self, indices: Array) -> Array:
        return indices if self.index is None else self.index[indices]

    @property
    def dropped(self) -> int:
        return len(self.table if self.offered is None else self.offered) - len(self)

    def complete_but_for(self, what: str) -> Array:
        """The table's rows that are offered, and have all that a row needs except perhaps this, such as a "score"."""
        usable = np.logical_and.reduce([found for need, found in self.present.items() if need != what])
        return self.of_offered(np.arange(len(usable)))[self.of_offered(usable)]

    @cached_property
    def unscored_share(self) -> float:
        """Of the rows that lack nothing else, the share with no score."""
        if "score" not in self.present or not self.dropped:
            return 0.0
        return float(1 - self.present["score"][self.complete_but_for("score")].mean())

    @cached_property
    def weights(self) -> Array | None:
        return None if self.table_weights is None else self.of(self.table_weights)

    @cached_property
    def groups(self) -> Array | None:
        """Each row's unit as a number, where units repeat and so rows aren't independent."""
        if self.unit is None:
            return None
        codes, units = self.unit.keys
        codes = self.of(codes)
        codes = np.where(codes < 0, len(units) + np.arange(len(codes)), codes)
        return codes if np.bincount(codes).max(initial=0) > 1 else None

    @cached_property
    def design(self) -> Design:
        counts = self.weights if self.table_counts is self.table_weights else self.table_counts
        counts = counts if counts is None or counts is self.weights else self.of(counts)
        return Design(len(self), self.weights, counts, self.groups)

    @cached_property
    def folds(self) -> Array | None:
        """Each row's fold as a number, where there are several."""
        if self.fold is None or self.fold.categories is None:
            return None
        codes = self.of(self.fold.categories.codes) + 1
        return codes if np.count_nonzero(np.bincount(codes)) > 1 else None

    @cached_property
    def refit_factor(self) -> float:
        """How much more a gap between models varies because the folds share training rows (Nadeau and Bengio, 2003)."""
        if self.folds is None:
            return 1.0
        count = np.count_nonzero(np.bincount(self.folds))
        if self.groups is not None:
            in_first = np.count_nonzero(np.bincount(self.groups[self.folds == self.folds[0]]))
            if self.unit is self.id and in_first == np.count_nonzero(np.bincount(self.groups)):
                # These are repeats of the same cases, and no cuts of them.
                return 1.0
        return float(1 + count / (count - 1))


@dataclass(eq=False, kw_only=True)
class Model:
    """What every kind of model has. Its `id` stays when it is renamed, and `colour` is an index in the palette."""

    name: str
    id: str = ""
    colour: int = 0

    def renamed(self, name: str, colour: int) -> Self:
        # A shallow copy shares what was worked out already, such as the sorted scores.
        model = copy(self)
        model.name, model.colour = name, colour
        return model


@dataclass(eq=False, kw_only=True)
class TableModel(Model, ABC):
    """A model with a row for each case."""

    rows: Rows

    @abstractmethod
    def _take(self, indices: Array, rows: Rows) -> Self: ...

    @property
    def row_count(self) -> int:
        return len(self.rows)

    def take(self, indices: Array) -> Self:
        """The model on some of its rows, in the given order."""
        if len(indices) == len(self.rows) and (indices[1:] > indices[:-1]).all():
            return self
        return self._take(indices, replace(self.rows, index=self.rows.in_table(indices)))

    def narrowed(self, keep: Array) -> Self:
        """The model on the rows of its table that `keep` marks, as if the file had no others."""
        rows, indices = self.rows, np.flatnonzero(self.rows.of(keep))
        offered = np.flatnonzero(keep) if rows.offered is None else rows.offered[keep[rows.offered]]
        return self._take(indices, replace(rows, index=rows.in_table(indices), offered=offered))


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions[AnyModel: Model](ABC):
    """Models of one task, with a note on each choice and each row left out, and the files that they came from."""

    task: str
    models: Sequence[AnyModel]
    notes: tuple[Note, ...] = ()
    origins: tuple[Origin, ...] = ()
    # Which rows these are, where the data is split.
    part: str | None = None

    @property
    def class_choices(self) -> Sequence[str | None]:
        """What `binary` can be asked for. None is all classes together."""
        return [None]

    @abstractmethod
    def binary(self, positive: str | None = None, iou: float = 0.5) -> Binary:
        """The same data as yes-or-no predictions with one threshold. `iou` is the overlap that matches two boxes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TablePredictions[AnyTableModel: TableModel](Predictions[AnyTableModel]):
    label: str

    def narrowed(self, keep: Callable[[Table], Array]) -> Self:
        """On some rows: a split, a period and a segment are all this. A model with none of them is left out."""
        masks = {table: keep(table) for table in {model.rows.table for model in self.models}}
        models = (model.narrowed(masks[model.rows.table]) for model in self.models)
        return replace(self, models=[model for model in models if len(model.rows)])
