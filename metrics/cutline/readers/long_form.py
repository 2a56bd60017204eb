"""Whether a column names models, so that the table holds each case once for each of them."""

import numpy as np

from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.wording import listing, quoted


def model_columns(table: Table, free: list[Column], ids: list[Column]) -> list[Column]:
    """Pooling models and splitting one are both wrong results, so doubt is a question."""
    named = [column for column in free if names.is_model_column(column.name)]
    if table.find(names.HIGHEST_SCORE):
        # A summary's models may be called 0 and 1, which elsewhere would be a model's answers.
        return named
    ids = [column for column in ids if column.name != "index"]
    found = [column for column in named if _holds_names(column) and _splits_into_models(column, ids)]
    if found or not ids:
        return found
    tuned = [column for column in free if column.says(names.TUNING) and len(column.classes) > 1 and _is_even(column)]
    if len(tuned) > 1 and _repeat(ids):
        cause = f"It holds a run for each mix of {listing(c.name for c in tuned)}. Add a column that names the runs."
        raise InputError(cause, option="model_column", candidates=[column.name for column in tuned])
    return tuned if tuned and _repeat(ids) else []


def _holds_names(column: Column) -> bool:
    return (
        not (column.is_vector or column.is_unit) and (column.is_whole or not column.is_number) and bool(column.classes)
    )


def _splits_into_models(column: Column, ids: list[Column]) -> bool:
    if column.says(frozenset({"config"})):
        return len(column.classes) > 1
    # A "method" can as well be one of payment.
    if not column.says(frozenset({"method", "system", "experiment"})) or _is_even(column):
        return True
    if ids:
        return _repeat(ids)
    cause = f"Is each value of {quoted(column.name)} a model? If not, give none."
    raise InputError(cause, option="model_column", candidates=[column.name])


def _is_even(column: Column) -> bool:
    """Models would each have scored about the same rows."""
    assert column.categories
    sizes = np.bincount(column.categories.codes + 1)[1:]
    return bool(sizes.min() >= 0.98 * sizes.max())


def _repeat(ids: list[Column]) -> bool:
    return all(len(column.keys[1]) < len(column.values) - column.text.null_count for column in ids)
