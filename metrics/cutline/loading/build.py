"""From a table and its Schema to models. Nothing is guessed here, and no name means anything."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cutline import limits
from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.predictions import Rows
from cutline.data.schema import EFFECTIVE_CASES, HIGHEST_SCORE, SCORE_DIRECTION, Label, Output, Schema
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.tasks.binary import Binary, BinaryModel
from cutline.tasks.classes import ClassModel, Multiclass
from cutline.wording import quoted


@dataclass(frozen=True)
class Memberships:
    """Which classes each row has, of shape (classes, rows), and the rows for which that is known."""

    classes: list[str]
    holds: Array
    known: Array

    @property
    def is_one_hot(self) -> bool:
        return bool((self.holds.sum(axis=0)[self.known] == 1).all())

    def in_order(self, classes: list[str]) -> Array:
        rows = dict(zip(self.classes, self.holds, strict=True))
        return np.stack([rows.get(name, np.zeros(len(self.known), dtype=bool)) for name in classes])


def _indicators(classes: list[str], matrix: Array) -> Memberships:
    return Memberships(classes, matrix == 1, np.asarray(((matrix == 0) | (matrix == 1)).all(axis=0)))


def _listed(column: Column) -> Memberships:
    """Cells that hold a 0 or a 1 for each class, or a list of classes."""
    lengths, values = cells.as_lists(column.values, of_numbers=column.is_vector)
    items = Column("", values)
    if not items.categories:
        raise InputError(f"{quoted(column.name)} lists over {limits.CLASSES:,} classes, which is the limit.")
    if set(items.classes) <= {"0", "1", "true", "false"} and len(set(lengths[lengths >= 0])) == 1 and lengths.max() > 1:
        matrix = np.full((lengths.max(), len(lengths)), np.nan)
        matrix[:, lengths > 0] = items.numbers.reshape(-1, lengths.max()).T
        return _indicators(list(map(str, range(len(matrix)))), matrix)
    limits.refuse_beyond_memory(len(items.classes) * len(lengths))
    holds = np.zeros((len(items.classes), len(lengths)), dtype=bool)
    rows, codes = np.repeat(np.arange(len(lengths)), np.maximum(lengths, 0)), items.categories.codes
    holds[codes[codes >= 0], rows[codes >= 0]] = True
    # In text, an empty cell is an empty list.
    return Memberships(items.classes, holds, (lengths >= 0) | cells.is_text(column.values))


def read_truth(table: Table, label: Label) -> Memberships:
    """A label that is a set of columns, or a column of lists."""
    if label.form == "list":
        return _listed(table[label.columns[0]])
    return _indicators(list(label.column_classes), np.stack([table[name].numbers for name in label.columns]))


def label_codes(table: Table, label: Label, classes: list[str]) -> Array:
    """Each row's class as an index in `classes`, or -1 where it has no label."""
    if label.form == "class":
        categories = table[label.columns[0]].categories
        assert categories
    else:
        truth = read_truth(table, label)
        categories = cells.Categories(np.where(truth.known, truth.holds.argmax(axis=0), -1), truth.classes)
    kept = [name if name not in label.ignored else "" for name in categories.names]
    return cells.Categories(categories.codes, kept).recoded(classes)


def _matrix(table: Table, output: Output) -> Array:
    """Shape (columns or items, rows)."""
    first = table[output.columns[0]]
    if output.columns[1:]:
        return np.stack([table[name].numbers for name in output.columns])
    matrix = first.vectors if first.is_vector else first.numbers[None]
    if output.form == "score" and len(matrix) > 1:
        raise InputError(f"{quoted(first.name)} should hold one score a row, and holds {len(matrix):,}.")
    if output.form == "class_scores" and len(matrix) != len(output.classes):
        raise InputError(f"{quoted(first.name)} should hold {len(output.classes)} scores a row, one for each class.")
    return matrix


def _answer_codes(table: Table, output: Output) -> Array:
    """Each row's answer as an index in the output's classes, or -1."""
    categories = table[output.columns[0]].categories
    if categories is None:
        raise InputError(f"{quoted(output.columns[0])} has too many values to be a model's answers.")
    return categories.recoded(output.answers)


def _confidence(table: Table, output: Output) -> Array | None:
    if output.confidence is None:
        return None
    return to_probabilities(table[output.confidence].numbers, "percent" if output.scale == "percent" else "given")


def positive_scores(table: Table, output: Output, positive: str) -> Array:
    """The output as one score for the positive class. An answer with no confidence is 1 or 0."""
    if output.form == "score":
        return np.asarray(_matrix(table, output)[0])
    if output.form == "answer":
        flags = np.array([*(name == positive for name in output.classes), np.nan])[_answer_codes(table, output)]
        sure = _confidence(table, output)
        return flags if sure is None else np.where(flags == 1, sure, np.where(flags == 0, 1 - sure, np.nan))
    index = output.classes.index(positive)
    if output.scale != "logit":
        return to_probabilities(_own_score(table, output, index), output.scale if len(output.classes) > 2 else "given")
    if len(output.classes) > 2:
        return np.asarray(to_probabilities(_matrix(table, output), output.scale)[index])
    # The difference of two logits ranks as their softmax does, and doesn't round to 0 or 1.
    with np.errstate(invalid="ignore", over="ignore"):
        matrix = _matrix(table, output).astype(float)
        return np.asarray(matrix[index] - matrix[1 - index])


def _own_score(table: Table, output: Output, index: int) -> Array:
    return table[output.columns[index]].numbers if output.columns[1:] else _matrix(table, output)[index]


def class_score(table: Table, output: Output, task: str, name: str) -> Array:
    """The scores by which one class is judged against the rest, for rows that need have no label."""
    if task == "multilabel":
        return _own_score(table, output, output.classes.index(name))
    return positive_scores(table, output if task == "binary" else replace(output, confidence=None), name)


def score_columns(output: Output, task: str, name: str) -> tuple[str, ...]:
    """The columns that `class_score` reads."""
    if output.form == "class_scores" and output.columns[1:] and (task == "multilabel" or output.scale != "logit"):
        return (output.columns[output.classes.index(name)],)
    return output.used_columns if task == "binary" else output.columns


def row_weights(table: Table, schema: Schema) -> Array | None:
    weights = None
    for kind, name in (("Weights", schema.weight), ("Counts", schema.count)):
        if name is None:
            continue
        column = table[name]
        values = column.numbers.astype(float)
        if len(refused := np.flatnonzero((values < 0) | np.isinf(values))):
            raise InputError(f"{kind} can't be negative or infinite: {table.describe_cells(column, refused)}.")
        if len(refused := np.flatnonzero(values > limits.WEIGHT)):
            raise InputError(f"{kind} can't be above {limits.WEIGHT:g}: {table.describe_cells(column, refused)}.")
        # A summary of weighted rows holds their summed weights.
        if kind == "Counts" and not schema.is_summary and len(refused := np.flatnonzero(values > np.floor(values))):
            raise InputError(f"Counts must be whole numbers: {table.describe_cells(column, refused)}.", option="weight")
        weights = values if weights is None else weights * values
    return weights


def _row_counts(table: Table, schema: Schema, weights: Array | None) -> Array | None:
    """The independent cases in each row. They are the `weights` themselves where nothing else weighs the rows."""
    if schema.count is None or weights is None:
        return None
    if schema.is_summary and (effective := table.find(EFFECTIVE_CASES)):
        if not (effective.numbers > 0).all():
            raise InputError(f"Each {quoted(EFFECTIVE_CASES)} must be above 0.")
        return effective.numbers.astype(float)
    counts = weights if schema.weight is None else table[schema.count].numbers.astype(float)
    # A summary of weights that doesn't give its cases is known to hold only one for each of its rows.
    return None if (counts > np.floor(counts)).any() else counts


def _runs(table: Table, columns: tuple[str, ...]) -> dict[str, Array | None]:
    """Each run's name and rows, in the order in which they first appear."""
    runs: dict[tuple[str, ...], Array | None] = {(): None}
    for column in map(table.column, columns):
        codes, values = column.keys
        limits.refuse_above(len(values), limits.MODELS, f"models in {quoted(column.name)}")
        titles = [f"{column.name}={value}" if len(columns) > 1 else value for value in values.to_pylist()]
        runs = {
            (*name, title): found
            for name, rows in runs.items()
            for code, title in enumerate(titles)
            if len(found := np.flatnonzero(codes == code) if rows is None else rows[codes[rows] == code])
        }
        limits.refuse_above(len(runs), limits.MODELS, "models")
    return {
        ", ".join(name): rows for name, rows in sorted(runs.items(), key=lambda run: 0 if run[1] is None else run[1][0])
    }


class _Selector:
    """Gives each model its rows. `labels` holds each row's label as a number, or -1 where it has none."""

    def __init__(self, table: Table, schema: Schema, labels: Array) -> None:
        self.schema, self.runs = schema, _runs(table, schema.model_columns)
        limits.refuse_above(len(self.runs) * len(schema.outputs), limits.MODELS, "models")
        weights = row_weights(table, schema)
        present = {"label": labels >= 0} | ({} if weights is None else {"weight": weights > 0})
        used = [*schema.label.columns, *(name for output in schema.outputs for name in output.used_columns)]
        used += [*schema.model_columns, *filter(None, (schema.weight, schema.count))]
        used += [HIGHEST_SCORE, SCORE_DIRECTION, EFFECTIVE_CASES] if schema.is_summary else []
        row_id, unit, fold = (table[name] if name else None for name in (schema.id, schema.unit, schema.fold))
        counts = _row_counts(table, schema, weights)
        self.every = Rows(table, None, None, weights, labels, present, row_id, unit, fold, frozenset(used), counts)

    def models(self, output: Output, scored: Array) -> Iterator[tuple[str, str, Rows]]:
        """The name, the run and the rows of each model in this output. `scored` marks the rows that have a score."""
        present = {**self.every.present, "score": scored}
        usable = np.logical_and.reduce(list(present.values()))
        is_whole, own = usable.all(), replace(self.schema, outputs=(output,))
        for run, offered in self.runs.items():
            name = f"{run} {output.name}" if run and len(self.schema.outputs) > 1 else run or output.name
            index = offered if is_whole else np.flatnonzero(usable) if offered is None else offered[usable[offered]]
            yield name, run, replace(self.every, index=index, offered=offered, present=present, schema=own)


def build(table: Table, schema: Schema) -> Binary | Multiclass:
    """Every model in the table, on all its rows. Where the Schema has a join, the table is the joined one."""
    if schema.task == "binary":
        assert schema.label.positive is not None
        models = list(_binary_models(table, schema, schema.label.positive))
        return Binary(models=models, label=schema.label.name, positive=schema.label.positive, origins=table.origins)
    of_classes = _multiclass_models(table, schema) if schema.task == "multiclass" else _multilabel_models(table, schema)
    return Multiclass(task=schema.task, models=list(of_classes), label=schema.label.name, origins=table.origins)


def _binary_models(table: Table, schema: Schema, positive: str) -> Iterator[BinaryModel]:
    classes = list(schema.label.classes)
    outcomes = np.array([*(name == positive for name in classes), -1], dtype=np.int8)
    labels = outcomes[label_codes(table, schema.label, classes)]
    selector, is_positive = _Selector(table, schema, labels), labels == 1
    for output in schema.outputs:
        values = positive_scores(table, output, positive)
        hard = output.form == "answer" and not output.confidence
        for name, run, rows in selector.models(output, ~np.isnan(values)):
            scores, highest = rows.of(values), rows.of(table[HIGHEST_SCORE].numbers) if schema.is_summary else None
            is_lower = output.name in schema.lower or run in schema.lower
            if is_lower:
                scores, highest = (-scores, None) if highest is None else (-highest, -scores)
            yield BinaryModel(
                name=name,
                rows=rows,
                labels=rows.of(is_positive),
                scores=scores,
                direction="lower" if is_lower else "higher",
                hard=hard,
                highest_scores=highest,
            )


def to_probabilities(matrix: Array, scale: str) -> Array:
    """Percents are divided by 100, and logits go through softmax along the first axis. Others stay as given."""
    if scale != "logit":
        return matrix.astype(float) / 100 if scale == "percent" else matrix
    with np.errstate(invalid="ignore"):
        finite = np.clip(matrix.astype(float), -1e300, 1e300)
        powers = np.exp(finite - finite.max(axis=0))
        return np.asarray(powers / powers.sum(axis=0))


def _top(matrix: Array) -> tuple[Array, Array]:
    """Each row's first best class and its score. `argmax` down the classes would copy the whole matrix."""
    top = matrix.max(axis=0)
    predicted, is_later = np.zeros(len(top), dtype=np.int16), np.ones(len(top), dtype=bool)
    for scores in matrix[:-1]:
        is_later &= scores < top
        predicted += is_later
    return predicted.astype(np.intp), top


def _multiclass_models(table: Table, schema: Schema) -> Iterator[ClassModel]:
    selector = _Selector(table, schema, label_codes(table, schema.label, list(schema.label.classes)))
    for output in schema.outputs:
        scores = None
        if output.form == "answer":
            classes = sorted({*schema.label.classes, *output.classes}, key=cells.natural_order)
            predicted = cells.Categories(_answer_codes(table, output), list(output.classes)).recoded(classes)
            confidence = _confidence(table, output)
            scored = (predicted >= 0) & (True if confidence is None else ~np.isnan(confidence))
        else:
            classes, scores = list(output.classes), to_probabilities(_matrix(table, output), output.scale)
            predicted, confidence = _top(scores)
            scored = ~np.isnan(confidence)
        assert selector.every.table_labels is not None
        labels = cells.Categories(selector.every.table_labels, list(schema.label.classes)).recoded(classes)
        for name, _, rows in selector.models(output, scored):
            yield ClassModel(
                name=name,
                rows=rows,
                classes=classes,
                labels=rows.of(labels),
                scores=None if scores is None else rows.of(scores),
                predicted=rows.of(predicted),
                confidence=None if confidence is None else rows.of(confidence),
            )


def _multilabel_models(table: Table, schema: Schema) -> Iterator[ClassModel]:
    label = schema.label
    truth = read_truth(table, label)
    # Pairing by row order compares one number a row, so each set of labels is folded into one.
    ordered = truth.in_order(sorted(label.classes))
    folded = np.random.default_rng(0).integers(1, 2**40, len(ordered)) @ ordered
    selector = _Selector(table, schema, np.where(truth.known, folded, -1))
    for output in schema.outputs:
        if output.form == "answer":
            answers = _listed(table[output.columns[0]])
            every = list(dict.fromkeys([*label.classes, *answers.classes]))
            matrix, scored = answers.in_order(every), answers.known
        else:
            every, matrix = list(output.classes), _matrix(table, output)
            scored = np.asarray(~np.isnan(matrix).any(axis=0))
            matrix = matrix == 1 if ((matrix == 0) | (matrix == 1) | ~scored).all() else matrix
        kept = [index for index, name in enumerate(every) if name not in label.ignored]
        classes, matrix = [every[index] for index in kept], matrix[kept] if len(kept) < len(every) else matrix
        for name, _, rows in selector.models(output, scored):
            yield ClassModel(
                name=name, rows=rows, classes=classes, labels=rows.of(truth.in_order(classes)), scores=rows.of(matrix)
            )


def rows_where(table: Table, conditions: tuple[tuple[str, str], ...]) -> Array:
    """The rows that have one of the values in each of the columns."""
    allowed: dict[str, Array] = {}
    for name, value in conditions:
        allowed[name] = table.rows_with(name, value) | allowed.get(name, False)
    return np.asarray(np.logical_and.reduce(list(allowed.values())))


def rows_in_part(table: Table, schema: Schema, part: str) -> Array:
    categories = table[schema.split or ""].categories
    assert categories
    return categories.recoded([value for value, name in schema.parts if name == part]) >= 0
