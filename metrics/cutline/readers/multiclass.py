"""Multiclass and multilabel predictions from a table's roles."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cutline import limits
from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.predictions import ClassModel, Multiclass
from cutline.data.table import Column, Table, is_list
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.outputs import Output, are_probabilities, class_columns, classes_by_position, split_header
from cutline.loading.roles import Sides, is_models_flag
from cutline.readers.selection import Selector
from cutline.wording import listing, plural, quoted


@dataclass(frozen=True)
class Marks:
    """Labels as a yes or a no for each class: `marks` has shape (classes, rows), with NaN where it is unknown."""

    name: str
    columns: list[Column]
    classes: list[str]
    marks: Array

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.marks).any(axis=0))

    def as_one_column(self) -> Column | None:
        """The same labels as a column of classes, if they are one-hot."""
        if not (self.marks.sum(axis=0)[self.known] == 1).all():
            return None
        column = Column(self.name, self.columns[0].values)
        column.categories = cells.Categories(np.where(self.known, self.marks.argmax(axis=0), -1), self.classes)
        return column


def _indicator(column: Column) -> Array:
    assert column.categories
    return np.array([*(name in ("1", "true") for name in column.classes), np.nan], dtype=np.float32)[
        column.categories.codes
    ]


def indicator_labels(candidates: list[Column]) -> Marks | None:
    """A 0-or-1 column for each class, such as "true_cat" and "true_dog", beside scores named after the same classes."""
    flags = [column for column in candidates if column.is_indicator and not column.says(names.SCORE | names.PREDICTED)]
    groups: dict[tuple[str, str], dict[str, Column]] = defaultdict(dict)
    for column in flags if len(flags) > 1 else []:
        for prefix, middle, suffix in split_header(column.name):
            is_label = set(names.words(prefix + " " + suffix)) <= names.LABEL | {"y", "is", "class", "has"}
            if is_label and middle[0].isalnum() and middle[-1].isalnum():
                groups[prefix, suffix][cells.class_name(middle) or middle] = column
    others = [column for column in candidates if column not in flags and (column.is_number or column.is_indicator)]
    for (prefix, suffix), group in sorted(groups.items(), key=lambda item: -len("".join(item[0]))):
        scored = max(class_columns(others, list(group)).values(), key=len, default={})
        vectors = (
            any(column.is_vector and len(column.vectors) == len(group) for column in candidates) and prefix + suffix
        )
        classes = list(group) if vectors else [name for name in group if name in scored]
        if len(classes) > 1 and not all(is_models_flag(group[name], others) for name in classes):
            columns = [group[name] for name in classes]
            return Marks(f"{prefix}…{suffix}", columns, classes, np.stack([_indicator(column) for column in columns]))
    return None


def holds_lists(column: Column) -> bool:
    if is_list(column.values.type) or column.is_vector:
        return True
    texts = [cell for cell in column.sample if isinstance(cell, str) and not cells.looks_numeric(cell)]
    items = {cell.strip() for cell in texts}
    # "Smith, J" is one class, unless "Smith" is a class too.
    return any(
        cell.startswith("[") or any(mark in cell and cell.split(mark)[0].strip() in items for mark in ",;|")
        for cell in texts
    )


def listed_labels(column: Column) -> Marks:
    """Cells that hold a 0 or a 1 for each class, or a list of classes."""
    lengths, items = cells.as_lists(column.values, of_numbers=column.is_vector)
    listed = Column("", items)
    if listed.is_indicator and len(set(lengths[lengths >= 0])) == 1 and lengths.max() > 1:
        marks = np.full((lengths.max(), len(lengths)), np.nan, dtype=np.float32)
        marks[:, lengths > 0] = _indicator(listed).reshape(-1, lengths.max()).T
        return Marks(column.name, [column], [str(place) for place in range(len(marks))], marks)
    if not listed.categories:
        raise too_many_classes(column)
    limits.refuse_beyond_memory(len(listed.classes) * len(lengths))
    marks = np.zeros((len(listed.classes), len(lengths)), dtype=np.float32)
    rows, codes = np.repeat(np.arange(len(lengths)), np.maximum(lengths, 0)), listed.categories.codes
    marks[codes[codes >= 0], rows[codes >= 0]] = 1
    if not cells.is_text(column.values):
        marks[:, lengths < 0] = np.nan
    return Marks(column.name, [column], listed.classes, marks)


def too_many_classes(label: Column) -> InputError:
    return InputError(
        f"The label {quoted(label.name)} has nearly a class for each row, or more than the limit of "
        f"{limits.CLASSES:,}. "
        "It looks like an id or a measurement.",
        option="label",
    )


def _probabilities(name: str, matrix: Array, notes: list[str]) -> Array:
    known = ~np.isnan(matrix.sum(axis=0))
    fine = are_probabilities(matrix)
    if (fine | ~known).all():
        return matrix
    if are_probabilities(matrix, 100)[known].all():
        notes.append(f"The scores of {quoted(name)} add up to 100, so they are read as percents.")
        return matrix / 100
    # Among logits, a row that happens to add up to 1 is logits too.
    rows = known & ~fine if fine[known].mean() > 0.5 else known
    notes.append(
        f"In {plural(rows.sum(), 'row')} the scores of {quoted(name)} are not probabilities, so they go through "
        "softmax."
    )
    finite = np.clip(matrix, -1e300, 1e300)
    shares = np.exp(finite - finite.max(axis=0))
    shares /= shares.sum(axis=0)
    return np.where(rows, shares, matrix)


def _unscored(output: Output, missing: list[str]) -> InputError:
    return InputError(
        f"{quoted(output.name)} has scores for {listing(output.classes)}, but none for {listing(missing)}."
    )


def read_multiclass(
    table: Table, sides: Sides, label: Column, sources: list[Column], outputs: list[Output], notes: list[str]
) -> Multiclass:
    assert label.categories
    notes.append(f"The label is {quoted(label.name)}, and holds {plural(len(label.classes), 'class', 'classes')}.")
    selector = Selector(table, sides, label.categories.codes, sources, outputs, notes)
    models = []
    for output in outputs:
        scores = confidence = None
        if output.hard:
            answers = output.columns[0].categories
            assert answers
            extra = [name for name in answers.names if label.categories.find(name) is None]
            classes = sorted([*label.classes, *extra], key=cells.natural_order)
            predicted = answers.recoded(classes)
            confidence = output.confidence.numbers if output.confidence else None
            scored = (predicted >= 0) & (True if confidence is None else ~np.isnan(confidence))
        else:
            matrix = output.matrix()
            classes = classes_by_position(output, len(matrix), label.classes, notes)
            if missing := [name for name in label.classes if name not in classes]:
                raise _unscored(output, missing)
            predicted, top = _top(matrix)
            if classes != output.classes and _fits_another_order(label.categories.recoded(classes), predicted):
                raise InputError(
                    f"The scores of {quoted(output.name)} seem not to be in the order {listing(classes)}. "
                    "Name each score column after its class."
                )
            with np.errstate(invalid="ignore"):
                scores = _probabilities(output.name, matrix, notes)
            confidence, scored = top if scores is matrix else scores.max(axis=0), ~np.isnan(top)
        truth = label.categories.recoded(classes)
        for name, rows in selector.models(output, scored):
            own_scores, own_confidence = (None if part is None else rows.of(part) for part in (scores, confidence))
            models.append(
                ClassModel(name, rows, classes, rows.of(truth), own_scores, rows.of(predicted), own_confidence)
            )
    return Multiclass(models, label.name, notes=notes)


def _fits_another_order(truth: Array, predicted: Array) -> bool:
    """Whether each class mostly tops a column of its own, and those are not the columns in order."""
    size, known = max(truth.max(), predicted.max()) + 1, truth >= 0
    if known.sum() < 10 * size:
        return False
    cells = np.bincount(truth[known] * size + predicted[known], minlength=size**2).reshape(size, size)
    usual, is_clear = cells.argmax(axis=1), (2 * cells.max(axis=1) > cells.sum(axis=1)).all()
    return bool(is_clear and len(set(usual)) == size and (usual != np.arange(size)).any())


def _top(matrix: Array) -> tuple[Array, Array]:
    """Each row's first best class and its score. `argmax` down the classes would copy the whole matrix."""
    top = matrix.max(axis=0)
    predicted = np.zeros(len(top), dtype=np.intp)
    for place in range(len(matrix) - 1, 0, -1):
        np.copyto(predicted, place, where=matrix[place] == top)
    predicted[matrix[0] == top] = 0
    return predicted, top


def listed_answers(candidates: list[Column], labels: Marks) -> list[Output]:
    """Columns that hold each row's predicted classes as a list."""
    found = [
        column
        for column in candidates
        if column.says(names.PREDICTED) and not column.is_number and not column.is_vector
    ]
    return [
        Output(column.name, [column], hard=True)
        for column in found
        if set(listed_labels(column).classes) & set(labels.classes)
    ]


def read_multilabel(table: Table, sides: Sides, labels: Marks, outputs: list[Output], notes: list[str]) -> Multiclass:
    notes.append(f"A row can have several of the {len(labels.classes):,} labels in {quoted(labels.name)}.")
    # Pairing by row order compares one number a row, so each set of labels is folded into one.
    folded = np.random.default_rng(0).integers(1, 2**40, len(labels.classes)) @ (labels.marks == 1)
    selector = Selector(table, sides, np.where(labels.known, folded, -1), labels.columns, outputs, notes)
    models = []
    for output in outputs:
        if output.hard:
            answers = listed_labels(output.columns[0])
            classes = list(dict.fromkeys([*labels.classes, *answers.classes]))
            matrix, scored = _in_order(answers, classes), answers.known
        else:
            matrix = output.matrix()
            classes = classes_by_position(output, len(matrix), labels.classes, notes)
            scored = np.asarray(~np.isnan(matrix).any(axis=0))
            matrix = matrix == 1 if np.isin(matrix[:, scored], (0, 1)).all() else matrix
        if missing := [name for name in labels.classes if name not in classes]:
            raise _unscored(output, missing)
        truth = _in_order(labels, classes)
        for name, rows in selector.models(output, scored):
            models.append(ClassModel(name, rows, classes, rows.of(truth), rows.of(matrix)))
    return Multiclass(models, labels.name, notes=notes)


def _in_order(labels: Marks, classes: list[str]) -> Array:
    marks = dict(zip(labels.classes, labels.marks == 1, strict=True))
    return np.stack([marks.get(name, np.zeros(labels.marks.shape[1], dtype=bool)) for name in classes])
