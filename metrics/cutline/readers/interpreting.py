"""From one table to its predictions, of whichever kind it holds."""

from dataclasses import dataclass

from cutline.data.options import Columns
from cutline.data.predictions import Binary, Multiclass
from cutline.data.table import Column, Table
from cutline.errors import InputError, blaming
from cutline.loading import names
from cutline.loading.join import join_labels
from cutline.loading.outputs import Output, find_outputs
from cutline.loading.roles import Sides, find_label, find_sides
from cutline.readers import multiclass
from cutline.readers.binary import main_classes, read_binary
from cutline.wording import listing


@dataclass(frozen=True)
class Reading:
    """A table's predictions, and the columns that were chosen for them."""

    table: Table
    predictions: Binary | Multiclass
    chosen: Columns


def interpret(table: Table, options: Columns, labels: Table | None = None) -> Reading:
    with blaming(table.name):
        if labels is not None:
            table, options = join_labels(table, labels, options)
        notes = list(table.notes)
        sides = find_sides(table, options, notes)
        marks = None if options.label else multiclass.indicator_labels(sides.rest)
        label = None if marks else find_label(table, sides.rest, options)
        if label and multiclass.holds_lists(label):
            marks = multiclass.listed_labels(label)
        sources = marks.columns if marks else [label] if label else []
        rest = [column for column in sides.rest if column not in sources]
        label = marks.as_one_column() if marks else label
        predictions: Binary | Multiclass
        if label is None:
            assert marks
            outputs = _multilabel_outputs(table, rest, marks, options)
            predictions = multiclass.read_multilabel(table, sides, marks, outputs, notes)
        else:
            outputs, predictions = _one_label(table, sides, label, sources, rest, options, notes)
        used = [column.name for output in outputs for column in (*output.columns, output.confidence) if column]
        if not options.scores:
            others = [c.name for c in rest if c.name not in used and c.is_number and not c.is_whole]
            notes.append(
                f"Scores are read from {listing(used)}" + (f", and not from {listing(others)}." if others else ".")
            )
        predictions.origins = table.origins
        weight, model, row_id = (column.name if column else "" for column in (sides.weight, sides.model, sides.id))
        positive = predictions.positive if isinstance(predictions, Binary) else None
        chosen = Columns(sources[0].name if len(sources) == 1 else None, positive, tuple(used), weight, model, row_id)
        return Reading(table, predictions, chosen)


def _multilabel_outputs(table: Table, rest: list[Column], marks: multiclass.Marks, options: Columns) -> list[Output]:
    asked = [table.column(name, "scores") for name in options.scores or ()]
    try:
        scored = find_outputs(table, rest, marks.classes, options.scores, multilabel=True)
    except InputError:
        scored = []
    outputs = [output for output in scored if output.is_by_class] or multiclass.listed_answers(asked or rest, marks)
    if not outputs:
        cause = f"Each of the labels {listing(marks.classes)} needs a score column named after it."
        raise InputError(cause, option="scores", candidates=[column.name for column in rest])
    return outputs


def _one_label(
    table: Table,
    sides: Sides,
    label: Column,
    sources: list[Column],
    rest: list[Column],
    options: Columns,
    notes: list[str],
) -> tuple[list[Output], Binary | Multiclass]:
    if label.categories is None or (
        len(label.classes) > 50 and len(label.classes) == len(table) and names.is_id(label.name)
    ):
        raise multiclass.too_many_classes(label)
    if not label.classes:
        raise InputError(f"The label {listing([label.name])} is empty.", option="label", candidates=table.names)
    classes = main_classes(label)
    if len(classes) < len(label.classes):
        # A rare third class is no stray where the model knows of it.
        outputs = find_outputs(table, rest, label.classes, options.scores) if _may_know_strays(rest, label) else []
        classes = label.classes if any(_among_many(output, label, classes) for output in outputs) else classes
    outputs = find_outputs(table, rest, classes, options.scores)
    many = [output for output in outputs if _among_many(output, label, classes)]
    if many:
        return many, multiclass.read_multiclass(table, sides, label, sources, many, notes)
    if len(classes) > 50 and len(classes) > len(table) / 2:
        raise multiclass.too_many_classes(label)
    return outputs, read_binary(table, sides, label, outputs, options.positive, notes)


def _may_know_strays(rest: list[Column], label: Column) -> bool:
    return sum(column.is_number for column in rest) > 2 or any(
        column.is_vector or (column.says(names.PREDICTED) and set(column.classes) == set(label.classes))
        for column in rest
    )


def _among_many(output: Output, label: Column, classes: list[str]) -> bool:
    """Whether the model chooses among more than two classes."""
    if output.hard:
        return len(classes) > 2 or (len(label.classes) > 2 and set(output.columns[0].classes) == set(label.classes))
    width = len(output.columns[0].vectors) if output.columns[0].is_vector else len(output.columns)
    return width > 2 or (width == 2 and len(classes) > 2)
