"""One model's figures over many classes: one Sweep a class, and averages over them."""

import itertools
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.goal_sentences import in_sentence
from cutline.analysis.records import ClassResult, Confusion, MulticlassResult, count_figures
from cutline.analysis.text_table import TableColumn
from cutline.core.arrays import Array, ratio
from cutline.core.metrics import MAIN_AREAS, METRICS, Counts, counts_of
from cutline.core.parallel import thread_map
from cutline.core.stats.significance import wilson
from cutline.core.sweep import Sweep, in_precision
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel

_STRETCH = 131_072
_OF_COUNTS = ("precision", "recall", "precision_recall_mean", "f1", "jaccard")
_MEASURES = {key: METRICS[key] for key in _OF_COUNTS} | MAIN_AREAS
_METRIC_COLUMNS: list[TableColumn] = [(one.name, key, one.write) for key, one in _MEASURES.items()]
CLASS_COLUMNS: list[TableColumn] = [("Class", "name", str), ("Rows", "support", wording.count), *_METRIC_COLUMNS]
AVERAGE_COLUMNS: list[TableColumn] = [("Average", "name", str), *_METRIC_COLUMNS]
CONFUSED_COLUMNS: list[TableColumn] = [
    ("True class", "truth", str),
    ("Taken for", "predicted", str),
    ("Rows", "rows", wording.count),
    ("Share of the class", "share", wording.percent),
]


def _classes_ahead(matrix: Array, labels: Array) -> Array:
    """For each row, how many classes rank above the true one."""
    true_scores, labels = matrix[labels, np.arange(len(labels))], labels.astype(np.int16)
    ahead = np.zeros(len(labels), dtype=np.int16)
    for index, scores in enumerate(matrix):
        # A tie goes to the earlier class, as it does for the prediction.
        ahead += (scores > true_scores) | ((scores == true_scores) & (index < labels))
    return ahead


class Overview:
    """One model's figures over all classes. `thresholds` are for multilabel data, by label."""

    def __init__(self, model: ClassModel, thresholds: Mapping[str, float] | None = None) -> None:
        self.model, self.weights = model, model.rows.weights
        self.is_multilabel = model.is_multilabel
        self.total = len(model.rows) if self.weights is None else self.weights.sum()
        self._asked = thresholds or {}

    def of(self, model: ClassModel) -> Overview:
        """At the same thresholds, for the same model on other rows."""
        return Overview(model, dict(zip(model.classes, self.thresholds, strict=True)) if self.is_multilabel else None)

    def _share(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    @cached_property
    def thresholds(self) -> Array:
        return np.array([self._asked.get(name, self.model.starting_threshold) for name in self.model.classes])

    @cached_property
    def flags(self) -> Array:
        assert self.model.scores is not None
        return np.asarray(self.model.scores >= in_precision(self.thresholds, self.model.scores.dtype)[:, None])

    @cached_property
    def right(self) -> Array:
        """For multilabel data a row is right when all its labels are."""
        model = self.model
        return np.asarray(
            (self.flags == model.labels).all(axis=0) if self.is_multilabel else model.predicted == model.labels
        )

    @property
    def accuracy(self) -> float:
        return self._share(self.right)

    @cached_property
    def counts(self) -> Counts:
        """For each class against the rest."""
        model, size = self.model, len(self.model.classes)
        if self.is_multilabel:
            parts = (model.labels & self.flags, model.labels, self.flags)
            tp, real, flagged = (part.sum(axis=1) if self.weights is None else part @ self.weights for part in parts)
        else:
            assert model.predicted is not None
            tp = np.bincount(model.labels[self.right], None if self.weights is None else self.weights[self.right], size)
            real, flagged = (np.bincount(part, self.weights, size) for part in (model.labels, model.predicted))
        return Counts(tp, flagged - tp, real - tp, self.total - real - flagged + tp)

    @cached_property
    def areas(self) -> Array:
        """Each class's ROC AUC and average precision, of shape (2, classes)."""
        model = self.model
        if model.scores is None or model.scores.dtype == bool:
            return np.full((2, len(model.classes)), np.nan)
        scores = model.scores

        def both(index: int) -> tuple[float, float]:
            sweep = Sweep(model.labels_of(index), scores[index], self.weights)
            return sweep.roc_auc, sweep.average_precision

        return np.array(thread_map(both, range(len(model.classes)))).T

    @cached_property
    def _by_class(self) -> dict[str, Array]:
        return {key: getattr(self.counts, key) for key in _OF_COUNTS} | dict(
            zip(("roc_auc", "average_precision"), self.areas, strict=True)
        )

    @cached_property
    def classes(self) -> list[ClassResult]:
        """Worst F1 first, and classes with no figures last."""
        columns = {"support": self.counts.positives, **vars(self.counts), **self._by_class} | (
            {"threshold": self.thresholds} if self.is_multilabel else {}
        )
        return [
            ClassResult(
                name=self.model.classes[index], **{key: values[index].item() for key, values in columns.items()}
            )
            for index in self.worst_first
        ]

    @property
    def worst_first(self) -> Array:
        return np.asarray(self.counts.f1.argsort(kind="stable"))

    @cached_property
    def averages(self) -> dict[str, dict[str, float]]:
        """Macro and weighted averages cover the classes where the metric is defined."""
        pooled = Counts(*(cell.sum() for cell in vars(self.counts).values()))
        result = {"micro": {key: float(getattr(pooled, key)) for key in _OF_COUNTS}}
        for kind, weights in (("macro", 1), ("weighted", self.counts.positives)):
            result[kind] = {
                key: float(ratio(np.nansum(values * weights), (~np.isnan(values) * weights).sum()))
                for key, values in self._by_class.items()
            }
            # Averaged by class, it would leave out a class that only one of its two parts covers.
            result[kind]["precision_recall_mean"] = (result[kind]["precision"] + result[kind]["recall"]) / 2
        return {kind: result[kind] for kind in ("macro", "weighted", "micro")}

    @cached_property
    def pooled_areas(self) -> dict[str, float]:
        """The micro averages of the areas. They cost as much again as all the rest, so they are apart."""
        model, size = self.model, len(self.model.classes)
        if model.scores is None or model.scores.dtype == bool:
            return {"roc_auc": math.nan, "average_precision": math.nan}
        labels = np.concatenate([model.labels_of(index) for index in range(size)])
        sweep = Sweep(labels, model.scores.ravel(), None if self.weights is None else np.tile(self.weights, size))
        return {"roc_auc": sweep.roc_auc, "average_precision": sweep.average_precision}

    def coverage(self) -> str:
        """What the averages cover."""
        size, covered = (
            len(self.model.classes),
            {key: int((~np.isnan(values)).sum()) for key, values in self._by_class.items()},
        )
        if all(number in (0, size) for number in covered.values()):
            return f"Averages cover all {size:,} classes."
        return (
            f"Of {size:,} classes, averages of F1 cover the {covered['f1']:,} that occur as a label or a prediction, "
            f"those of precision the {covered['precision']:,} that are predicted, and those of recall and the areas "
            f"the {covered['recall']:,} that have rows."
        )

    def unlike_scikit_learn(self) -> str | None:
        """The averages that differ from that library's, which counts an undefined figure as 0."""
        counts, found = self.counts, []
        occurs = self.is_multilabel | (counts.positives + counts.flagged > 0)
        every = np.ones(len(occurs))
        for key in ("precision", "recall", "f1", "jaccard", "average_precision"):
            macro = every if key in MAIN_AREAS else occurs
            for kind, weights in (("macro", macro), ("weighted", counts.positives)):
                theirs = float(ratio(np.nansum(self._by_class[key] * weights), weights.sum()))
                if abs(theirs - self.averages[kind][key]) > 1e-9:
                    found.append(f"{kind} {in_sentence(_MEASURES[key].name)} {_MEASURES[key].write(theirs)}")
        if self.is_multilabel and (judged := self._share(np.sum(self.flags | self.model.labels, axis=0) > 0)) < 1:
            found.append(f"Jaccard by row {wording.percent(self.figures.jaccard * judged)}")
        if not found:
            return None
        return (
            "Averages here leave out what is undefined. By default scikit-learn counts that as 0, and would give "
            f"{wording.quoted(self.model.name)} {wording.joined(found)}."
        )

    @cached_property
    def confusions(self) -> tuple[Array, Array, Array]:
        """Each true and predicted class that occur together, with their count, most frequent first."""
        assert self.model.predicted is not None
        size = len(self.model.classes)
        cells = np.bincount(self.model.labels * size + self.model.predicted, self.weights)
        used = np.flatnonzero(cells)
        used = used[np.argsort(-cells[used], kind="stable")]
        return used // size, used % size, cells[used]

    def most_confused(self, most: int = 10) -> list[Confusion]:
        truth, predicted, counts = self.confusions
        names, support = self.model.classes, self.counts.positives
        return [
            Confusion(
                truth=names[truth[at]],
                predicted=names[predicted[at]],
                rows=counts[at],
                share=counts[at] / support[truth[at]],
            )
            for at in np.flatnonzero(truth != predicted)[:most]
        ]

    def worst_classes(self, most: int) -> Array:
        """The indices of at most `most` classes, for a confusion matrix.

        If not all fit, those with the worst F1 come first, each followed by the class it is most often taken for.
        """
        if len(self.model.classes) <= most:
            return np.arange(len(self.model.classes))
        truth, predicted, _ = self.confusions
        worst = self.worst_first[:most]
        pairs = [(index, *predicted[(truth == index) & (predicted != index)][:1]) for index in worst]
        return np.array(list(dict.fromkeys(itertools.chain(*pairs)))[:most])

    def rows_in(self, truth: str, predicted: str) -> Array:
        """The rows of one cell of the matrix, the most confident first."""
        model = self.model
        found = np.flatnonzero(
            (model.labels == model.classes.index(truth)) & (model.predicted == model.classes.index(predicted))
        )
        return found if model.confidence is None else found[np.argsort(-model.confidence[found])]

    def matrix(self, indices: Array, shares: str | None = None) -> Array:
        """The confusion matrix among some classes. `shares` is "row" or "column", always out of all classes."""
        truth, predicted, counts = self.confusions
        shown = np.full(len(self.model.classes), -1)
        shown[indices] = np.arange(len(indices))
        inside = (shown[truth] >= 0) & (shown[predicted] >= 0)
        matrix = np.zeros((len(indices), len(indices)))
        matrix[shown[truth[inside]], shown[predicted[inside]]] = counts[inside]
        totals = {"row": self.counts.positives[indices, None], "column": self.counts.flagged[None, indices], None: 1}
        return np.asarray(ratio(matrix, totals[shares]))

    def _top_k(self) -> dict[str, float]:
        model = self.model
        if model.scores is None:
            return {}
        # A stretch of rows stays in the processor's cache while every class is compared with it.
        scores, starts = model.scores, range(0, len(model.labels), _STRETCH)
        stretches = [slice(start, start + _STRETCH) for start in starts]
        ahead = np.concatenate(thread_map(lambda rows: _classes_ahead(scores[:, rows], model.labels[rows]), stretches))
        return {f"top_{k}_accuracy": self._share(ahead < k) for k in (2, 3, 5) if k < len(model.classes)}

    @cached_property
    def figures(self) -> MulticlassResult:
        model, accuracy = self.model, self.accuracy
        figures: dict[str, Any] = {
            f"{kind}_{key}": value for kind, average in self.averages.items() for key, value in average.items()
        }
        if self.is_multilabel:
            overlap = ratio((self.flags & model.labels).sum(axis=0), (self.flags | model.labels).sum(axis=0))
            figures["any"] = count_figures(counts_of(model.labels.any(axis=0), self.flags.any(axis=0), self.weights))
            figures["jaccard"] = float(ratio(self._share(np.nan_to_num(overlap)), self._share(~np.isnan(overlap))))
        else:
            real, flagged = self.counts.positives / self.total, self.counts.flagged / self.total
            above_chance = accuracy - real @ flagged
            spread = (1 - real @ real) * (1 - flagged @ flagged)
            figures["mcc"] = float(above_chance / math.sqrt(spread)) if spread > 1e-15 else math.nan
            figures["kappa"] = float(ratio(above_chance, 1 - real @ flagged))
            figures |= self._top_k() | {"most_confused": self.most_confused()}
        size = model.rows.design.size([self.right])
        return MulticlassResult(
            name=model.name,
            rows=len(model.rows),
            dropped_rows=model.rows.dropped,
            accuracy=accuracy,
            accuracy_interval=wilson(min(accuracy, 1) * size, size),
            mean_average_precision=figures["macro_average_precision"],
            classes=self.classes,
            **figures,
        )

    def answering(self) -> BinaryModel | None:
        """Selective prediction as a binary model: the score is the confidence, and the label is whether it is right.

        Its share flagged is then the coverage, and its precision is the accuracy of the answers that are given.
        """
        model = self.model
        if model.confidence is None:
            return None
        return BinaryModel(
            name=model.name,
            id=model.id,
            colour=model.colour,
            rows=model.rows,
            labels=self.right,
            scores=model.confidence,
        )
