"""A parsed file: columns that work out what they hold when first asked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline import limits
from cutline.core.arrays import Array, evenly
from cutline.core.lazy import cached_property
from cutline.data import cells
from cutline.errors import InputError
from cutline.formats.sources import Origin
from cutline.loading import names
from cutline.wording import quoted

_SAMPLE_ROWS = 500


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


class Column:
    """Cheap guesses come from `sample`. Whatever decides a result is checked on every row."""

    def __init__(self, name: str, values: pa.ChunkedArray, decimal_comma: bool = False) -> None:
        self.name, self.values, self.decimal_comma = name, values, decimal_comma

    def says(self, vocabulary: frozenset[str]) -> bool:
        return names.says(self.name, vocabulary)

    @cached_property
    def sample(self) -> list[Any]:
        """The first values that aren't empty."""
        return list(self.values.slice(0, 100 * _SAMPLE_ROWS).drop_null().slice(0, _SAMPLE_ROWS).to_pylist())

    @cached_property
    def is_number(self) -> bool:
        kind = self.values.type
        if not cells.is_text(self.values):
            return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))
        filled = [cell for cell in self.sample if not cells.is_missing(cell)]
        return 2 * sum(map(cells.looks_numeric, filled)) > len(filled) if filled else len(self.unreadable) == 0

    @cached_property
    def is_vector(self) -> bool:
        if is_list(self.values.type):
            return Column("", pc.list_flatten(self.values.slice(0, _SAMPLE_ROWS))).is_number
        pattern = r"\s*(array\(|tensor\()?[\[({]+\s*(np\.float\d+\()?[-+]?\.?\d"
        if not cells.is_text(self.values):
            return False
        listed = [cell for cell in self.sample if re.match(pattern, cell) and not re.match(cells.OWED, cell.strip())]
        return 2 * len(listed) > len(self.sample)

    @cached_property
    def is_picture(self) -> bool:
        first = self.sample[0] if self.sample else None
        embedded = ("data:image/", "iVBORw0KGgo", "/9j/4")
        return isinstance(first, bytes) or (isinstance(first, str) and first.startswith(embedded))

    @cached_property
    def _read(self) -> tuple[Array, Array]:
        return cells.numbers(self.values, decimal_comma=self.decimal_comma)

    @property
    def numbers(self) -> Array:
        return self._read[0]

    @property
    def unreadable(self) -> Array:
        return self._read[1]

    @cached_property
    def is_unit(self) -> bool:
        """Whether it holds numbers, all within 0 and 1."""
        return (
            self.is_number
            and len(self.values) > 0
            and np.fmin.reduce(self.numbers) >= 0
            and np.fmax.reduce(self.numbers) <= 1
        )

    @cached_property
    def is_whole(self) -> bool:
        return self.is_number and not any((np.abs(part - np.floor(part)) > 0).any() for part in self._finite_parts())

    def _finite_parts(self) -> Iterator[Array]:
        for part in (self.numbers[:_SAMPLE_ROWS], self.numbers):
            yield part[np.isfinite(part)]

    @cached_property
    def categories(self) -> cells.Categories | None:
        """None where there are more distinct values than there can be classes."""
        if pa.types.is_nested(self.values.type) or self.is_picture:
            return None
        if len(pc.unique(self.values.slice(0, 4 * limits.CLASSES))) > 2 * limits.CLASSES:
            return None
        codes, spellings = cells.distinct(self.values)
        found = cells.categories(codes, spellings.to_pylist()) if len(spellings) <= 2 * limits.CLASSES else None
        return found if found and len(found.names) <= limits.CLASSES else None

    @property
    def classes(self) -> list[str]:
        return self.categories.names if self.categories else []

    @cached_property
    def is_two_valued(self) -> bool:
        """Whether it could be a yes-or-no column, allowing for a few stray cells."""
        if pa.types.is_nested(self.values.type) or len(set(self.sample)) > 12 or not self.categories:
            return False
        sizes = np.sort(np.bincount(self.categories.codes + 1)[1:])
        return len(sizes) > 0 and sizes[:-2].sum() <= 0.02 * sizes.sum()

    @cached_property
    def is_indicator(self) -> bool:
        return self.is_two_valued and set(self.classes) <= {"0", "1", "true", "false"}

    def is_cut_of(self, score: "Column") -> bool:
        """Whether it merely says which side of some threshold the score is on."""
        if not (score.is_number and self.categories and len(self.classes) == 2) or score.is_two_valued:
            return False
        first, second = (score.numbers[self.categories.codes == code] for code in (0, 1))
        return bool(np.fmax.reduce(first) <= np.fmin.reduce(second) or np.fmax.reduce(second) <= np.fmin.reduce(first))

    @cached_property
    def text(self) -> pa.ChunkedArray:
        return cells.as_text(self.values)

    @cached_property
    def keys(self) -> tuple[Array, pa.Array]:
        """Each row's place among the distinct texts (-1 if empty), and those texts."""
        return cells.distinct(self.text)

    @cached_property
    def vectors(self) -> Array:
        """Shape (items, rows), with NaN for a row whose cell is empty or has another length."""
        lengths, items = cells.as_lists(self.values, of_numbers=True)
        width = max(1, int(np.bincount(np.maximum(lengths, 0), lengths > 0).argmax()))
        limits.refuse_above(width, limits.CLASSES, "numbers in a cell")
        flat = cells.numbers(items)[0]
        result = np.full((width, len(lengths)), np.nan)
        result[:, lengths == width] = flat[np.repeat(lengths == width, np.maximum(lengths, 0))].reshape(-1, width).T
        return result


@dataclass(eq=False)
class Table:
    """`lines` holds the row number that an editor or a spreadsheet shows for each row, or else for the first."""

    name: str
    columns: list[Column]
    lines: Array | int = 1
    notes: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def nbytes(self) -> int:
        return sum(column.values.nbytes for column in self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def line(self, rows: Any) -> Any:
        return rows + self.lines if isinstance(self.lines, int) else self.lines[rows]

    def find(self, name: str) -> Column | None:
        """By exact name, or else whatever the spacing and letter case."""
        loose = "".join(str(name).split()).casefold()
        matches = [column for column in self.columns if "".join(column.name.split()).casefold() == loose]
        return next((column for column in matches if column.name == name), matches[0] if matches else None)

    def column(self, name: str, option: str) -> Column:
        column = self.find(name)
        if column is None:
            raise InputError(f"It has no column {quoted(name)}.", option=option, candidates=self.names)
        return column

    def sample_rows(self) -> Array:
        return evenly(np.arange(min(len(self), 1_000_000)), _SAMPLE_ROWS)

    def describe_cells(self, column: Column, rows: Array) -> str:
        """Such as: column “score”, row 7 (“oops”)."""
        shown = [f"row {self.line(row):,} ({quoted(column.values[int(row)].as_py())})" for row in rows[:3]]
        more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
        return f"column {quoted(column.name)}, {', '.join(shown)}{more}"


def arrow_column(values: Any) -> pa.ChunkedArray:
    """Any sequence as one Arrow column. Values of mixed types become text."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        array = pa.array(
            [None if cell is None else str(cell).encode(errors="replace").decode() for cell in values], pa.string()
        )
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def plain_columns(
    headers: Sequence[object], arrays: Iterable[pa.ChunkedArray], decimal_comma: bool = False
) -> list[Column]:
    """Columns with distinct, tidy names. Nested records are spread out, and unusual types made ordinary."""
    limits.refuse_above(len(headers), limits.COLUMNS, "columns")
    columns: dict[str, Column] = {}
    for place, (header, array) in enumerate(zip(headers, arrays, strict=True)):
        name = " ".join(str(header).replace("\ufeff", "").split())
        if re.fullmatch(r"|Unnamed: \d+|__index_level_\d+__|\.\.\.1", name):
            name = "index" if place == 0 or "index" in name else f"column {place + 1}"
        for part, values in _flattened(name, array):
            unique = free_name(part, columns)
            columns[unique] = Column(unique, values, decimal_comma)
    limits.refuse_above(len(columns), limits.COLUMNS, "columns")
    return list(columns.values())


def free_name(name: str, taken: Any) -> str:
    return next(
        option for n in range(1, len(taken) + 2) if (option := name if n == 1 else f"{name} ({n})") not in taken
    )


def _flattened(name: str, values: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    kind = values.type
    if pa.types.is_struct(kind):
        for child, part in zip(kind, values.flatten(), strict=True):
            yield from _flattened(f"{name}.{child.name}", part)
    elif pa.types.is_dictionary(kind):
        parts = [pc.take(_flattened_one(chunk.dictionary), chunk.indices) for chunk in values.chunks]
        yield name, pa.chunked_array(parts or [pa.array([], pa.string())])
    else:
        yield name, _flattened_one(values)


def _flattened_one(values: Any) -> Any:
    ordinary = {
        pa.string_view(): pa.large_string(),
        pa.binary_view(): pa.large_binary(),
        pa.float16(): pa.float32(),
        pa.null(): pa.string(),
    }
    if pa.types.is_decimal(values.type):
        # Through text, which rounds to the nearest float.
        return values.cast(pa.string())
    return values.cast(ordinary[values.type]) if values.type in ordinary else values
