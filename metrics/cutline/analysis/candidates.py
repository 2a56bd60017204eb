"""The groups of rows that the search for weaknesses tries, judged by each column's values."""

import calendar
from dataclasses import dataclass, replace

import numpy as np

from cutline.analysis.slices import (
    BINS,
    EMPTY,
    Slicing,
    by_edges,
    by_period,
    by_value,
    edges_of,
    is_coded,
    slice_columns,
)
from cutline.core.parallel import thread_map
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.profile import is_probability, is_two_valued
from cutline.tasks.binary import BinaryModel
from cutline.wording import exact

_MOST_COLUMNS, _MOST_VALUES = 200, 1000
# Five bins would dilute a weakness among the highest or the lowest few.
_TAILS = (
    0.005,
    0.01,
    0.02,
    0.03,
    0.05,
    0.075,
    0.1,
    0.15,
    0.3,
    0.5,
    0.7,
    0.85,
    0.9,
    0.925,
    0.95,
    0.97,
    0.98,
    0.99,
    0.995,
)


@dataclass(frozen=True)
class Candidates:
    """Each searched column's slicings, the coarsest first, and the reason for each column that is skipped."""

    slicings: list[list[Slicing]]
    skipped: dict[str, str]


def _of_dates(table: Table, column: Column) -> list[Slicing]:
    usual, days = by_period(table, column, None), table.days(column)
    months = usual if usual.period == "month" else by_period(table, column, "month")
    found = [months, usual] if usual is not months else [months]
    if len(months.names) > 13:
        of_year = np.array([*(int(name[5:]) - 1 for name in months.names[:-1]), 12], dtype=np.int16)
        found.insert(0, Slicing((column.name,), of_year[months.codes], [*calendar.month_name[1:], EMPTY], [None] * 13))
    weekdays = np.where(np.isnat(days), 7, (days.astype(np.int64) + 3) % 7).astype(np.int16)
    # A lasting change can start on any day.
    fine = by_period(table, column, "day" if usual.period in ("day", "week", "month") else "month")
    found.append(replace(fine, starts=fine.names[1:-1]))
    return [*found, Slicing((column.name,), weekdays, [*calendar.day_name, EMPTY], [None] * 8)]


def _of_numbers(column: Column) -> list[Slicing]:
    if is_coded(column, 2 * BINS):
        return [by_value(column, _MOST_VALUES)]
    edges, apart = edges_of(column)
    found = [by_edges(column, apart)] if apart else []
    fine = edges_of(column, _TAILS)[0]
    found += [by_edges(column, edges), replace(by_edges(column, fine), starts=list(map(exact, fine)))]
    # Whole numbers may be codes, whose order means nothing.
    return [*found, by_value(column, _MOST_VALUES)] if is_coded(column, _MOST_VALUES) else found


def _are_single_cases(model: BinaryModel) -> bool:
    """A patient's images are one case. A hospital's patients are many, and can show that it is served badly."""
    if (units := model.rows.groups) is None:
        return True
    rows, real = np.bincount(units), np.bincount(units, model.labels)
    return bool(rows[(real > 0) & (real < rows)].sum() < rows.sum() / 2)


def _tried(model: BinaryModel, column: Column) -> list[Slicing] | str:
    telling = names.OUTPUT | names.LOOSE_SCORE | names.LABEL
    if names.says(column.name, telling) and (is_probability(column) or is_two_valued(column)):
        return "it seems to be a label or a prediction"
    if column is model.rows.id and column is not model.rows.unit:
        return "it tells the cases apart"
    if column is model.rows.unit and _are_single_cases(model):
        return "most of its units have rows of one class only, and so are one case each"
    try:
        if column.is_date:
            return _of_dates(model.rows.table, column)
    except InputError as error:
        return error.cause[0].lower() + error.cause[1:].removesuffix(".")
    if column.is_number and column is not model.rows.unit:
        return _of_numbers(column)
    if column.sample_distinct == len(column.sample) and len(column.keys[1]) > len(column) / 2:
        return "nearly every value in it is different"
    return [by_value(column, _MOST_VALUES)]


def candidates(model: BinaryModel) -> Candidates:
    rows = model.rows
    columns = [one for one in slice_columns(model) if not rows.schema or one.name != rows.schema.split]
    skipped = {
        one.name: "it holds lists or images"
        for one in rows.table.columns
        if not one.is_plain and one.name not in rows.roles
    }
    skipped |= dict.fromkeys(
        (one.name for one in columns[_MOST_COLUMNS:]), f"only {_MOST_COLUMNS} columns are searched"
    )

    def of_own_rows(column: Column) -> list[Slicing] | str:
        found = _tried(model, column)
        return found if isinstance(found, str) else [replace(one, codes=rows.of(one.codes)) for one in found]

    tried = dict(zip(columns[:_MOST_COLUMNS], thread_map(of_own_rows, columns[:_MOST_COLUMNS]), strict=True))
    skipped |= {column.name: found for column, found in tried.items() if isinstance(found, str)}
    return Candidates([found for found in tried.values() if not isinstance(found, str)], skipped)
