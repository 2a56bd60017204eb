"""Reads new data by a stored Schema. Nothing is guessed: what doesn't fit it is refused."""

from collections.abc import Iterator
from dataclasses import replace

from cutline.data.cells import is_text
from cutline.data.notes import Note
from cutline.data.options import Options
from cutline.data.schema import SAMPLE_WEIGHT, TEST, TRAIN, VALIDATION, Label, Output, Schema
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.build import score_columns
from cutline.loading.join import joined, propose_join
from cutline.loading.remarks import on_where
from cutline.loading.rules import condition_column
from cutline.wording import listing, quoted

_MOST_PARTS = 12
_OPTIONAL_ROLES = ("id", "unit", "fold", "weight", "count", "split")
# The options that can be set beside a stored Schema.
OVERRULING = frozenset({*_OPTIONAL_ROLES, "label", "positive", "ignore_label", "where", "date_order", "labels", "part"})


def with_score_column(schema: Schema, column: str) -> Schema:
    """For one model whose score is now this column, in the units of its thresholds."""
    if schema.task != "binary":
        raise InputError(
            f"It takes a score for each class, in {listing(schema.outputs[0].columns)}. Rename the columns."
        )
    lower = (column,) if schema.lower else ()
    return replace(schema, outputs=(Output(column, (column,)),), lower=lower)


def replayed(table: Table, labels: Table | None, schema: Schema, options: Options) -> tuple[Table, Schema, list[Note]]:
    """The table with its labels, and the Schema less the optional columns that it lacks. `options` overrule it."""
    label = replace(schema.label, name=options.label, columns=(options.label,)) if options.label else schema.label
    join = None
    if labels:
        stored = schema.join and not options.id and not options.label
        wanted = schema.join.columns if schema.join and stored else label.columns
        columns = tuple(labels.column(name, "label").name for name in wanted)
        join = schema.join if stored else propose_join(table, labels, columns, options.id)
        assert join
        table = joined(table, labels, join)
        label = replace(label, columns=tuple(table.names[-len(columns) :]))
    _refuse_missing(table, schema, label)
    roles: dict[str, str | None] = {}
    for role in _OPTIONAL_ROLES:
        asked, name = getattr(options, role), getattr(schema, role)
        found = name and table.find(name) if asked is None else asked and table.column(asked, role)
        roles[role] = found.name if found else None
    if options.split is None and not roles["split"]:
        _refuse_unknown_split(table)
    asked_for = [
        (column.name, value.strip()) for column, value in (condition_column(table, one) for one in options.where or ())
    ]
    overruled = [table[name] for name, _ in asked_for]
    where = [(name, value) for name, value in schema.where if table.find(name) not in (None, *overruled)]
    fitted = replace(
        schema,
        label=_with_classes(table, label, options),
        join=join,
        model_columns=tuple(name for name in schema.model_columns if table.find(name)),
        parts=_parts(table, schema, roles["split"]),
        where=(*where, *asked_for),
        **roles,  # type: ignore[arg-type]
    )
    return table, fitted, [*table.notes, *_remarks(table, schema, fitted, options)]


def _refuse_unknown_split(table: Table) -> None:
    """Training rows would flatter the model, so a column that marks some is asked about."""
    for column in table.columns:
        if is_text(column.values) and column.sample_distinct <= _MOST_PARTS:
            parts = set(map(names.part_named, column.classes))
            if TRAIN in parts and parts & {VALIDATION, TEST}:
                cause = f"{quoted(column.name)} seems to mark training rows, and the stored reading has no such column."
                raise InputError(cause, option="split", candidates=[column.name, ""])


def _refuse_missing(table: Table, schema: Schema, label: Label) -> None:
    for output in schema.outputs:
        needed = score_columns(output, schema.task, label.positive) if label.positive else output.used_columns
        if missing := [name for name in needed if not table.find(name)]:
            raise InputError(
                f"It has no column {listing(missing, last='or')}, where the scores are expected.",
                option="scores" if schema.task == "binary" else None,
                candidates=[column.name for column in table.columns if column.is_fractional],
            )
    if missing := [name for name in label.columns if not table.find(name)]:
        raise InputError(
            f"It has no column {listing(missing, last='or')}, where the true label is expected.",
            option="labels" if schema.join else "label" if label.form == "class" else None,
            candidates=[]
            if schema.join
            else [one.name for one in table.columns if len(one.classes) == len(label.classes)],
        )


def _with_classes(table: Table, label: Label, options: Options) -> Label:
    if label.form != "class":
        return label
    column = table[label.columns[0]]
    if column.categories is None:
        raise InputError(f"{quoted(column.name)} has too many values to be the label.", option="label")

    def spelt(value: str) -> str:
        code = column.categories.find(value) if column.categories else None
        return value if code is None else column.classes[code]

    ignored = (*label.ignored, *map(spelt, options.ignore_label or ()))
    known = {name.casefold() for name in (*label.classes, *ignored)}
    new = [name for name in column.classes if name.casefold() not in known]
    # New values in place of known ones are another coding, such as 1 and 2 for 0 and 1.
    is_recoded = bool(label.positive and new) and any(column.categories.find(name) is None for name in label.classes)
    if options.positive and is_recoded and (positive := spelt(options.positive)) in column.classes:
        return replace(
            label,
            classes=tuple(one for one in column.classes if one not in ignored),
            ignored=ignored,
            positive=positive,
        )
    if options.positive and label.positive and options.positive.casefold() != label.positive.casefold():
        raise InputError(f"The class to catch was stored as {quoted(label.positive)}, and can't be changed.")
    if new:
        raise InputError(
            f"The label {quoted(column.name)} holds {listing(new)}, where only {listing(label.classes)} are expected.",
            option="positive" if is_recoded else "ignore_label",
            candidates=[*new, *column.classes] if is_recoded else new,
        )
    return replace(label, ignored=ignored)


def _parts(table: Table, schema: Schema, split: str | None) -> tuple[tuple[str, str], ...]:
    stored = {value.casefold(): part for value, part in schema.parts}
    values = table[split].classes if split else []
    return tuple((value, stored.get(value.casefold()) or names.part_named(value) or value) for value in values)


def _remarks(table: Table, stored: Schema, fitted: Schema, options: Options) -> Iterator[Note]:
    scores = listing(output.name for output in fitted.outputs)
    yield Note(f"It is read as stored: the label is {quoted(fitted.label.name)}, and the scores are {scores}.")
    for role in ("weight", "count", "unit"):
        if (name := getattr(stored, role)) and not getattr(fitted, role) and getattr(options, role) is None:
            yield Note(f"It has no column {quoted(name)}, so each row counts as one case.", is_doubt=True)
    if options.weight is None and not (fitted.weight or fitted.count) and table.find(SAMPLE_WEIGHT):
        yield Note(f"{quoted(SAMPLE_WEIGHT)} is not used as a weight unless you choose it.", is_doubt=True)
    if lacking := [name for name in stored.model_columns if not table.find(name)]:
        yield Note(f"It has no column {listing(lacking)}, so all its rows are taken to be of one model.", is_doubt=True)
    if fitted.where:
        yield on_where(fitted)
