"""Which columns hold the label, the ids, the weights, the folds and the model names."""

from dataclasses import dataclass

import numpy as np

from cutline import limits
from cutline.data.options import Columns
from cutline.data.table import Column, Table, is_list
from cutline.errors import InputError
from cutline.loading import names
from cutline.readers.long_form import model_columns
from cutline.readers.rivals import rival_labels
from cutline.wording import listing, quoted

_OUTPUT = names.SCORE | names.PREDICTED


@dataclass(frozen=True)
class Sides:
    """The columns that say something about a row, other than its truth and its scores."""

    id: Column | None
    weight: Column | None
    model: Column | None
    fold: Column | None
    highest_score: Column | None
    # All that are left to be a label or a score.
    rest: list[Column]


def find_sides(table: Table, options: Columns, notes: list[str]) -> Sides:
    claimed = [table.find(name) for name in (options.label, *(options.scores or ())) if name]
    free = [column for column in table.columns if column not in claimed]

    def pick(option: str, guesses: list[Column]) -> Column | None:
        name = getattr(options, option)
        return (guesses[0] if guesses else None) if name is None else table.column(name, option) if name else None

    weight = pick("weight", [column for column in free if names.is_sample_weight(column.name)])
    ids = [column for column in free if names.is_id(column.name)]
    model = pick("model_column", model_columns(table, free, ids) if options.model_column is None else [])
    ids = [column for column in ids if column is not model]
    row_id = pick("id", _best_id(ids))
    folds = [column for column in free if column.says(names.FOLD) and not column.says(_OUTPUT) and not column.is_vector]
    folds = [column for column in folds if column.is_whole or not column.is_number]
    highest = table.find(names.HIGHEST_SCORE) if weight else None
    unused = [column for column in free if set(names.words(column.name)) <= names.WEIGHT and column.is_number]
    unused = [
        column for column in unused if names.words(column.name) and not (column.name.lower() == "n" and column.is_unit)
    ]
    if weight:
        notes.append(f"Rows are weighted by {quoted(weight.name)}.")
    elif unused and options.weight is None:
        notes.append(f"{listing(column.name for column in unused)} is not used as a weight unless you choose it.")
    if model:
        notes.append(f"Each value of {quoted(model.name)} is a model.")
    aside = {weight, model, row_id, highest, *ids, *folds, *unused}
    fold = next((column for column in folds if 1 < len(column.classes) <= 200), None)
    return Sides(row_id, weight, model, fold, highest, [column for column in table.columns if column not in aside])


def _best_id(ids: list[Column]) -> list[Column]:
    """A frame's own index restarts in each part that was stacked, so it is an id only where it doesn't repeat."""
    named = [column for column in ids if column.name != "index"]
    # A column with few values, such as a store's id, names a group and not a case.
    named = [column for column in named if len(column.sample) < 100 or len(set(map(str, column.sample))) > 20]
    return named or [column for column in ids if column.name == "index" and len(column.keys[1]) == len(column.values)]


def find_label(table: Table, candidates: list[Column], options: Columns) -> Column:
    if options.label:
        return table.column(options.label, "label")
    asked = [table.find(name) for name in options.scores or ()]
    free = [column for column in candidates if column not in asked and not column.says(names.SPLIT - {"set"})]
    plain = [column for column in free if not column.says(_OUTPUT)]
    # "prob1_outcome" is a label, though "label_prob" and "predicted_label" are not.
    named = [
        column
        for column in free
        if column.says(names.LABEL) and (column in plain or (column.is_two_valued and not column.says(names.PREDICTED)))
    ]
    outputs = [column for column in candidates if column.says(_OUTPUT)]
    likely = _without_copies(
        [column for column in named if _could_be_label(column)]
        or [column for column in plain if _is_loosely_named(column) and _could_be_label(column)]
        or _unnamed_labels(plain, outputs, options.positive)
    )
    if len(likely) == 1:
        likely += rival_labels(table, likely[0], plain, outputs)
    if len(likely) == 1:
        return likely[0]
    if likely:
        raise InputError(
            "Several columns could be the true label.", option="label", candidates=[c.name for c in likely]
        )
    cause = "No column looks like the true label."
    if named:
        cause = (
            f"The label {quoted(named[0].name)} is empty, holds measurements, or has over {limits.CLASSES:,} classes."
        )
    raise InputError(
        f"{cause} If the labels are in a file of their own, add that file.", option="label", candidates=table.names
    )


def _is_loosely_named(column: Column) -> bool:
    parts = set(names.words(column.name))
    return bool(parts & names.LOOSE_LABEL) and parts <= names.LOOSE_LABEL | {"test", "val", "valid", "id", "name"}


def _could_be_label(column: Column) -> bool:
    if column.is_vector or is_list(column.values.type):
        return True
    if column.is_number and not column.is_whole:
        return column.is_two_valued
    return bool(column.classes) or (not column.is_number and column.categories is None)


def _without_copies(columns: list[Column]) -> list[Column]:
    """A label and its coded twin are one choice. The twin whose positive class is clear goes first."""
    kept: list[Column] = []
    for column in sorted(columns, key=lambda column: names.usual_positive(column.classes) is None):
        if not any(_same_classes(column, other) for other in kept):
            kept.append(column)
    return kept


def _same_classes(first: Column, second: Column) -> bool:
    if not (first.categories and second.categories) or len(first.classes) != len(second.classes):
        return False
    if names.usual_positive(first.classes) and names.usual_positive(second.classes):
        flags = [
            c.categories.codes == c.categories.find(names.usual_positive(c.classes))
            for c in (first, second)
            if c.categories
        ]
        return bool((flags[0] == flags[1]).all())
    pairs = first.categories.codes.astype(np.int64) * limits.COLUMNS + second.categories.codes
    return len(np.unique(pairs)) == len(first.classes)


def _unnamed_labels(columns: list[Column], outputs: list[Column], positive: str | None) -> list[Column]:
    """Yes-or-no columns, without the models' own flags. Failing those, one whose values name the score columns."""
    two_valued = [column for column in columns if column.is_two_valued and len(column.classes) > 1]
    two_valued = [
        column
        for column in two_valued
        if (column.is_whole or not column.is_number) and not column.says(names.ALGORITHM)
    ]
    if positive is not None:
        two_valued = [c for c in two_valued if c.categories and c.categories.find(positive) is not None] or two_valued
    if len(two_valued) > 1:
        two_valued = [column for column in two_valued if not is_models_flag(column, outputs)] or two_valued
    echoed = [column for column in two_valued if any(_echoes(output, column) for output in outputs)]
    usual = [column for column in two_valued if names.usual_positive(column.classes)]
    headers = {
        part for column in (*columns, *outputs) for part in (column.name.casefold(), *names.words(column.name)[-1:])
    }
    words = [column for column in columns if not column.is_number and not column.is_vector and len(column.classes) > 1]
    naming = [
        column
        for column in words
        if 2 * sum(name.casefold() in headers for name in column.classes) > len(column.classes)
    ]
    alone = [column for column in columns if column.is_whole and column.classes] if len(columns) > 1 or outputs else []
    is_numbered = all(column.name.startswith("column ") for column in columns)
    return naming or echoed or usual or two_valued or ((alone or words) if is_numbered else [])


def _echoes(output: Column, label: Column) -> bool:
    return len(label.name) > 2 and label.name.casefold() in output.name.casefold()


def is_models_flag(column: Column, outputs: list[Column]) -> bool:
    """Such as "lasso" beside "lasso_prob": that model's answer, and no label."""
    return any(_echoes(output, column) and column.is_cut_of(output) for output in outputs)
