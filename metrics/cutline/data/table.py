"""A parsed file: named columns that work out their type, range and distinct values when first asked."""

import operator
import re
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline import limits
from cutline.core.arrays import Array
from cutline.data import cells, dates
from cutline.data.notes import Note
from cutline.data.repeats import is_dictionary_encoded
from cutline.errors import InputError
from cutline.wording import quoted

_SAMPLE_ROWS, _LONGEST_SAMPLE = 500, 10_000
# The name of a first column that has none, as pandas and R write their row labels.
INDEX = "index"


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


class Matched(NamedTuple):
    """Ids that each found a row of their own among another column's. Those rows spare later steps hashing the ids."""

    among: weakref.ref[Column]
    rows: Array


class Column:
    """A named Arrow column. Cheap facts about it come from `sample`, and whatever decides a result from every row."""

    def __init__(self, name: str, values: pa.ChunkedArray, decimal_comma: bool = False) -> None:
        self.name, self.values, self.decimal_comma = name, values, decimal_comma
        self.matched: Matched | None = None
        self._days: dict[str | None, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (self.name, self.values, self.decimal_comma)

    def __len__(self) -> int:
        return len(self.values)

    def __bool__(self) -> bool:
        return True

    def take(self, rows: Any, name: str | None = None) -> Column:
        return Column(name or self.name, self.values.take(rows), self.decimal_comma)

    @cached_property
    def sample(self) -> list[Any]:
        """The first values that aren't empty. A very long text is cut short."""
        size = 20 if pa.types.is_nested(self.values.type) or is_dictionary_encoded(self.values) else _SAMPLE_ROWS
        first = self.values.slice(0, 100 * size).drop_null().slice(0, size).to_pylist()
        return [cell[:_LONGEST_SAMPLE] if isinstance(cell, str) else cell for cell in first]

    @cached_property
    def sample_distinct(self) -> int:
        return len(set(map(str, self.sample) if pa.types.is_nested(self.values.type) else self.sample))

    @cached_property
    def is_number(self) -> bool:
        kind = self.values.type
        if not cells.is_text(self.values):
            return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))
        filled = [cell for cell in self.sample[:100] if not cells.is_missing(cell)]
        filled = filled or [cell for cell in self.distinct_cells[:100].to_pylist() if not cells.is_missing(cell)]
        return 2 * sum(map(cells.looks_numeric, filled)) > len(filled) or not filled

    @cached_property
    def is_vector(self) -> bool:
        if is_list(self.values.type):
            return Column("", pc.list_flatten(self.values.slice(0, _SAMPLE_ROWS))).is_number
        if not cells.is_text(self.values):
            return False
        pattern = r"\s*(array\(|tensor\()?[\[({]+\s*(np\.\w+\()?[-+]?\.?\d[\d.eE+-]*\s*([,;|\])}]|\s[-+.\d])"
        filled = [cell for cell in self.sample[:100] if cell]
        # Brackets also mark a debt, and a bin such as (0, 10].
        other = rf"{cells.BRACKETED_NEGATIVE}|\([^][()]*\]$|\[[^][()]*\)$"
        listed = [cell for cell in filled if re.match(pattern, cell) and not re.match(other, cell.strip())]
        return 2 * len(listed) > len(filled)

    @cached_property
    def is_picture(self) -> bool:
        first = self.sample[0] if self.sample else None
        embedded = ("data:image/", "iVBORw0KGgo", "/9j/4")
        return isinstance(first, bytes) or (isinstance(first, str) and first.startswith(embedded))

    @cached_property
    def is_date(self) -> bool:
        return dates.are_dates(self.values, self.sample)

    def days(self, order: str | None) -> Array:
        """`order` is for dates that could have the day or the month first."""
        if order not in self._days:
            self._days[order] = dates.days_of(self.values, self.name, order)
        return self._days[order]

    @cached_property
    def is_plain(self) -> bool:
        """Whether each cell is one number, text, date or flag."""
        return not (pa.types.is_nested(self.values.type) or self.is_vector or self.is_picture)

    @cached_property
    def _distinct(self) -> tuple[Array, pa.Array]:
        return cells.distinct(self.values)

    @property
    def distinct_cells(self) -> pa.Array:
        return self._distinct[1]

    @cached_property
    def _parsed(self) -> tuple[Array, Array]:
        if not cells.is_text(self.values):
            return cells.numbers(self.values)
        # Each spelling is parsed once.
        codes, spellings = self._distinct
        numbers, unreadable = cells.numbers(pa.chunked_array([spellings]), decimal_comma=self.decimal_comma)
        rows = np.flatnonzero(np.isin(codes, unreadable)) if len(unreadable) else unreadable
        return np.append(numbers, np.nan)[codes], rows

    @property
    def numbers(self) -> Array:
        """Floats in the column's own precision, with NaN where a cell holds none."""
        return self._parsed[0]

    @property
    def unreadable(self) -> Array:
        return self._parsed[1]

    @cached_property
    def range(self) -> tuple[float, float]:
        if not (self.is_number and len(self)):
            return np.nan, np.nan
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @cached_property
    def is_fractional(self) -> bool:
        """Whether it holds numbers, and some are not whole."""
        if not self.is_number or pa.types.is_integer(self.values.type):
            return False
        if pa.types.is_floating(self.values.type) and any(value % 1 > 0 for value in self.sample):
            return True
        numbers = self.numbers
        if cells.is_text(self.values) and self.sample_distinct < 20:
            numbers = cells.numbers(pa.chunked_array([self.distinct_cells]), decimal_comma=self.decimal_comma)[0]
        return bool((numbers > np.floor(numbers)).any())

    @cached_property
    def categories(self) -> cells.Categories | None:
        """None where its values are too many, or too long, to be classes."""
        if not self.is_plain or is_dictionary_encoded(self.values):
            return None
        if len(pc.unique(self.values.slice(0, 4 * limits.CLASSES))) > 2 * limits.CLASSES:
            return None
        codes, spellings = self._distinct
        if cells.is_text(self.values) and (pc.max(pc.binary_length(spellings)).as_py() or 0) > _LONGEST_SAMPLE:
            return None
        found = cells.categories(codes, spellings.to_pylist()) if len(spellings) <= 2 * limits.CLASSES else None
        return found if found and len(found.names) <= limits.CLASSES else None

    @property
    def classes(self) -> list[str]:
        return self.categories.names if self.categories else []

    @cached_property
    def text(self) -> pa.ChunkedArray:
        if not is_dictionary_encoded(self.values):
            return cells.as_text(self.values)
        codes, texts = self.keys
        return pa.chunked_array([pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32(), mask=codes < 0), texts)])

    @cached_property
    def keys(self) -> tuple[Array, pa.Array]:
        """Each row's index among the distinct texts (-1 if empty), and those texts in order of first appearance."""
        if not (self.is_plain or is_dictionary_encoded(self.values)):
            return cells.distinct(self.text)
        codes, spellings = self._distinct
        texts = cells.as_text(pa.chunked_array([spellings])).combine_chunks()
        if not texts.null_count and texts.equals(spellings.cast(pa.large_string())):
            return codes, texts
        merged, texts = cells.distinct(texts)
        return np.concatenate([merged, [-1]])[codes], texts

    @cached_property
    def is_unique(self) -> bool:
        """Whether no two rows hold the same value."""
        if self.sample_distinct < len(self.sample) - self.sample.count("") or not self.is_plain:
            return False
        if self.matched or (pa.types.is_integer(self.values.type) and (self.numbers[1:] > self.numbers[:-1]).all()):
            return True
        codes, texts = self.keys
        return bool(len(texts) == np.count_nonzero(codes >= 0) > 0)

    def holds(self, value: str) -> Array:
        """The rows with this value: as it is typed or, failing that, in any spelling of the same class."""
        codes, texts = self.keys
        found = pc.index(texts, value.strip()).as_py()
        if found >= 0 or cells.class_name(value) is None:
            return np.asarray(codes == found)
        code = self.categories.find(value) if self.categories else None
        return np.asarray(self.categories.codes == code) if self.categories else np.zeros(len(self), dtype=bool)

    @cached_property
    def vectors(self) -> Array:
        """Shape (items, rows), with NaN for a row whose cell is empty or has another length."""
        lengths, items = cells.as_lists(self.values, of_numbers=True)
        width = max(1, int(np.bincount(np.maximum(lengths, 0), lengths > 0, 1).argmax()))
        limits.refuse_above(width, limits.CLASSES, "numbers in a cell")
        flat = cells.numbers(items)[0]
        result = np.full((width, len(lengths)), np.nan, dtype=flat.dtype)
        result[:, lengths == width] = flat[np.repeat(lengths == width, np.maximum(lengths, 0))].reshape(-1, width).T
        return result


@dataclass(frozen=True)
class Origin:
    """What a report says of a file."""

    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Picture:
    """An image that a file of boxes lists. A size of 0 is unknown."""

    file_name: str
    width: float = 0
    height: float = 0


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` holds the row number that an editor or a spreadsheet shows for each row, or else for the first."""

    name: str
    columns: list[Column]
    lines: Array | int = 1
    notes: tuple[Note, ...] = ()
    origins: tuple[Origin, ...] = ()
    # A workbook's sheets. While `sheet` is still to be chosen among them, there are no columns.
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # What a file of boxes lists beside them, by id.
    images: Mapping[str, Picture] | None = None
    class_names: Mapping[str, str] = field(default_factory=dict)
    # What a person said of dates such as 03/04/2026.
    date_order: str | None = None

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, name: str) -> Column:
        return self.column(name)

    @property
    def nbytes(self) -> int:
        return sum(column.values.nbytes for column in self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loosely = {_loose(column.name): column for column in reversed(self.columns)}
        return loosely | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """By exact name, or else whatever the spacing and letter case."""
        return self._by_name.get(name) or self._by_name.get(_loose(name))

    def column(self, name: str, option: str | None = None) -> Column:
        column = self.find(name)
        if column is None:
            raise InputError(f"It has no column {quoted(name)}.", option=option, candidates=self.names)
        return column

    def days(self, column: Column) -> Array:
        return column.days(self.date_order)

    def rows_with(self, name: str, value: str) -> Array:
        """A mask of the rows whose cell in column `name` matches `value`.

        That can be a plain value, a period such as 2026-03, or a range such as 5..10, which excludes its upper end.
        """
        column = self[name]
        first, is_range, last = value.partition("..")
        if column.is_date and (first or last) and all(dates.period_named(end) for end in (first, last) if end):
            tests = ((first, operator.ge), (last, operator.lt)) if is_range else ((first, operator.eq),)
            return np.asarray(np.all([dates.in_periods(self.days(column), *test) for test in tests if test[0]], axis=0))
        if column.is_number and (ends := re.fullmatch(r"([-+\d.e]*?\d|)\.\.([-+\d.e]*)", value)):
            with suppress(ValueError):
                low, high = float(ends[1] or "-inf"), float(ends[2] or "nan")
                return np.asarray((column.numbers >= low) & ~(column.numbers >= high))
        return column.holds(value)

    def line(self, rows: Any) -> Any:
        return rows + self.lines if isinstance(self.lines, int) else self.lines[rows]

    def take(self, rows: Array) -> Table:
        return replace(self, columns=[column.take(rows) for column in self.columns], lines=self.line(rows))

    def describe_cells(self, column: Column, rows: Array) -> str:
        """Such as: column “score”, row 7 (“oops”)."""
        shown = [f"row {self.line(row):,} ({quoted(column.values[int(row)].as_py(), 72)})" for row in rows[:3]]
        more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
        return f"column {quoted(column.name)}, {', '.join(shown)}{more}"


def _loose(name: str) -> str:
    return "".join(name.split()).casefold()


def stacked(name: str, tables: Sequence[Table]) -> Table:
    """The rows of all the tables, with their columns matched by name, whatever its spacing and letter case."""
    headers: list[str] = []
    for table in tables:
        matched = set(map(table.find, headers))
        headers += [column.name for column in table.columns if column not in matched]
    columns = []
    for header in headers:
        parts = [table.find(header) for table in tables]
        kinds = {part.values.type for part in parts if part}
        arrays = [
            pa.chunked_array([pa.nulls(len(table), next(iter(kinds)))]) if part is None else part.values
            for table, part in zip(tables, parts, strict=True)
        ]
        arrays = arrays if len(kinds) == 1 else list(map(cells.as_text, arrays))
        values = pa.chunked_array([chunk for array in arrays for chunk in array.chunks], arrays[0].type)
        columns.append(Column(header, values, any(part.decimal_comma for part in parts if part)))
    return Table(
        name,
        columns,
        np.concatenate([table.line(np.arange(len(table))) for table in tables]),
        tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        tuple(origin for table in tables for origin in table.origins),
    )


def free_name(name: str, taken: Any) -> str:
    numbered = (name if number == 1 else f"{name} ({number})" for number in range(1, len(taken) + 2))
    return next(option for option in numbered if option not in taken)


def base_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name


def stem(name: str) -> str:
    return PurePosixPath(base_name(name).removesuffix(".gz")).stem


def with_constants(table: Table, values: dict[str, str]) -> Table:
    """With a column for each of these values. A column that the file has itself stays as it is."""
    added = [
        Column(name, pa.chunked_array([pa.repeat(value, len(table))]))
        for name, value in values.items()
        if not table.find(name)
    ]
    return replace(table, columns=[*table.columns, *added])
