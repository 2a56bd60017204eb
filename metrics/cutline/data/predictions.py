"""What the readers deliver: each model's labels and scores, with the rows they came from."""

from dataclasses import dataclass, field, replace

import numpy as np

from cutline.core.arrays import Array
from cutline.core.lazy import cached_property
from cutline.core.stats.delong import influences
from cutline.core.sweep import Sweep
from cutline.core.thresholds import shown_thresholds, starting_threshold
from cutline.data.cells import Categories
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.formats.sources import Origin
from cutline.wording import quoted


@dataclass(eq=False)
class Rows:
    """The rows of a table that one model is judged on. `index` is None where that is all of them."""

    table: Table
    index: Array | None = None
    dropped: int = 0
    weights: Array | None = None
    id: Column | None = None
    fold: Column | None = None
    # The names of the label, score and weight columns, which are no use as slices.
    roles: frozenset[str] = frozenset()
    # The model's rows before any were left out, and their labels: what pairing by row order compares.
    offered: Array | None = None
    offered_labels: Array | None = None

    def __len__(self) -> int:
        return len(self.table) if self.index is None else len(self.index)

    def of(self, values: Array) -> Array:
        """This model's part of a whole column."""
        return values if self.index is None else values[..., self.index]

    def in_table(self, places: Array) -> Array:
        return places if self.index is None else self.index[places]

    @cached_property
    def groups(self) -> Array | None:
        """Each row's id as a number, where ids repeat and so rows aren't independent."""
        if self.id is None:
            return None
        codes, ids = self.id.keys
        if len(ids) == len(codes):
            return None
        codes = self.of(codes)
        codes = np.where(codes < 0, len(ids) + np.arange(len(codes)), codes)
        return codes if np.bincount(codes).max(initial=0) > 1 else None


@dataclass(eq=False)
class Model:
    """One model's yes-or-no predictions."""

    name: str
    rows: Rows
    labels: Array
    scores: Array
    # Flags in place of scores: there is a confusion matrix, but no curve.
    hard: bool = False
    # For a summary: the highest real score behind each row.
    highest_scores: Array | None = None
    # For detection: the real objects that no box matched.
    missed: int | None = None
    # Its place in the palette.
    colour: int = 0

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.labels, self.scores, self.rows.weights, missed=self.missed)

    @cached_property
    def starting_threshold(self) -> float:
        return self.exact_threshold(starting_threshold(self.sweep))

    @property
    def roc_auc(self) -> float:
        return np.nan if self.hard else self.sweep.roc_auc

    @property
    def average_precision(self) -> float:
        return np.nan if self.hard else self.sweep.average_precision

    @cached_property
    def influences(self) -> Array:
        """Each row's part in the variance of the ROC AUC. Every paired test of this model reuses it."""
        return influences(self.sweep, self.labels, self.scores)

    @property
    def is_summary(self) -> bool:
        return self.highest_scores is not None

    @property
    def why_no_intervals(self) -> str | None:
        """None where the rows can be resampled as independent cases."""
        if not self.sweep.counts_are_whole:
            return "the weights are not whole numbers"
        return "ids repeat, so the rows aren't independent" if self.rows.groups is not None else None

    @cached_property
    def _bins(self) -> tuple[Array, Array]:
        assert self.highest_scores is not None
        edges, places = np.unique(self.scores, return_inverse=True)
        tops = edges.copy()
        np.fmax.at(tops, places, self.highest_scores)
        return edges, tops

    def exact_thresholds(self, thresholds: Array) -> Array:
        """The same thresholds, but for any that falls inside a summary's bin: that moves down to the bin's edge."""
        if not self.is_summary:
            return thresholds
        edges, tops = self._bins
        below = edges.searchsorted(thresholds) - 1
        return np.where((below >= 0) & (thresholds <= tops[below]), edges[below], thresholds)

    def shown_thresholds(self, thresholds: Array) -> Array:
        """The shortest decimals that flag the rows which the sweep flags at these thresholds."""
        sweep = self.sweep
        if self.is_summary:
            # It must clear the real scores of the bin below, and not just that bin's edge.
            edges, tops = self._bins
            thresholds = np.append(edges, np.nextafter(tops[-1], np.inf))[edges.searchsorted(thresholds)]
            sweep = Sweep(np.ones(2 * len(edges), dtype=bool), np.concatenate([edges, tops]))
        return shown_thresholds([sweep], thresholds)

    def shown_threshold(self, threshold: float) -> float:
        return float(self.shown_thresholds(np.array([threshold]))[0])

    def exact_threshold(self, threshold: float) -> float:
        return float(self.exact_thresholds(np.array([threshold]))[0])


@dataclass(eq=False)
class ClassModel:
    """One model's predictions among several classes.

    `truth` holds each row's class, or for multilabel data is boolean of shape (classes, rows).
    `scores` has that shape too, and is None where only `predicted`, and perhaps `confidence`, is known.
    """

    name: str
    rows: Rows
    classes: list[str]
    truth: Array
    scores: Array | None
    predicted: Array | None = None
    confidence: Array | None = None
    colour: int = 0

    def labels_of(self, place: int) -> Array:
        return np.asarray(self.truth[place] if self.truth.ndim == 2 else self.truth == place)

    def against_rest(self, name: str) -> Model | None:
        """The yes-or-no model for one class, or None if this model doesn't know it."""
        place = Categories(np.array([]), self.classes).find(name)
        if place is None:
            return None
        scores = np.asarray(self.predicted == place, dtype=float) if self.scores is None else self.scores[place]
        hard = self.scores is None or self.scores.dtype == bool
        return Model(
            self.name, self.rows, self.labels_of(place), scores.astype(float, copy=False), hard, colour=self.colour
        )


@dataclass(eq=False)
class Loaded:
    """What every kind of data carries: sentences on each guess and drop, and the files it came from."""

    notes: list[str] = field(default_factory=list, kw_only=True)
    origins: list[Origin] = field(default_factory=list, kw_only=True)


@dataclass(eq=False)
class Binary(Loaded):
    models: list[Model]
    label: str
    positive: str
    task: str = "binary"


@dataclass(eq=False)
class Multiclass(Loaded):
    models: list[ClassModel]
    label: str

    @property
    def task(self) -> str:
        return "multilabel" if self.models[0].truth.ndim == 2 else "multiclass"

    @cached_property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(name for model in self.models for name in model.classes))

    def against_rest(self, name: str | None) -> Binary:
        models = [model for own in self.models if name is not None and (model := own.against_rest(name))]
        if name is None or not models:
            cause = "This needs one class against the rest." if name is None else f"There is no class {quoted(name)}."
            raise InputError(cause, option="positive", candidates=self.classes)
        whole = Binary(models, self.label, name, notes=self.notes, origins=self.origins)
        return replace(whole, notes=[*self.notes, f"The class {quoted(name)} is judged against the rest."])
