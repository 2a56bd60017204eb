"""A parsed table as Parquet, with the few facts that Parquet has no place for. It comes back exactly as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from cutline.data.notes import Note
from cutline.data.table import Column, Origin, Picture, Table, free_name
from cutline.errors import InputError
from cutline.formats.records import parquet_rows
from cutline.formats.writing import parquet_bytes


@dataclass(frozen=True, kw_only=True)
class TableFacts:
    # The line of the first row. Where lines are uneven this is None, and they are the last column.
    first_line: int | None = 1
    decimal_commas: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    images: Mapping[str, Picture] | None = None
    class_names: Mapping[str, str] = field(default_factory=dict)


def serialize_table(table: Table) -> tuple[bytes, TableFacts]:
    columns = {column.name: column.values for column in table.columns}
    if not isinstance(table.lines, int):
        columns[free_name("line", table.names)] = table.lines
    facts = TableFacts(
        first_line=table.lines if isinstance(table.lines, int) else None,
        decimal_commas=tuple(column.name for column in table.columns if column.decimal_comma),
        notes=table.notes,
        sheets=table.sheets,
        images=table.images,
        class_names=table.class_names,
    )
    return parquet_bytes(pa.table(columns), "zstd"), facts


def deserialize_table(
    name: str, data: bytes, facts: TableFacts, origins: tuple[Origin, ...], sheet: str | None
) -> Table:
    try:
        rows = parquet_rows(data)
        rows.validate(full=True)
        named = list(zip(rows.column_names, rows.columns, strict=True))
        lines = np.asarray(named.pop()[1], dtype=np.int64) if facts.first_line is None else facts.first_line
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, TypeError, IndexError) as error:
        raise InputError(f"Its table is damaged: {str(error).splitlines()[0][:200]}") from None
    columns = [Column(title, values, title in facts.decimal_commas) for title, values in named]
    return Table(name, columns, lines, facts.notes, origins, facts.sheets, sheet, facts.images, facts.class_names)
