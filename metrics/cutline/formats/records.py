"""Parquet and data frames: formats that bring their own columns."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import pyarrow as pa

from cutline import limits
from cutline.data.repeats import LONG, has_bytes, leaves, should_stay_encoded
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, plain_columns

_FIRST_ROWS = 256


def from_arrow(name: str, table: pa.Table) -> Table:
    return Table(name, plain_columns(table.column_names, table.columns))


def read_parquet(name: str, data: bytes) -> Table:
    return from_arrow(name, parquet_rows(data))


def parquet_rows(data: bytes) -> pa.Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.refuse_above(about.num_columns, limits.COLUMNS, "columns")
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    # Repeated values pack into almost nothing, so count the cells too.
    limits.refuse_beyond_memory(max(stored, 8 * about.num_rows * about.num_columns))
    # A dictionary holds each long text once, however many rows repeat it.
    flat = [
        leaf for batch in islice(file.iter_batches(_FIRST_ROWS), 1) for one in batch.columns for leaf in leaves(one)
    ]
    long = [
        column.path
        for column, leaf in zip(file.schema, flat, strict=False)
        if has_bytes(leaf) and leaf.nbytes > LONG * max(1, len(leaf) - leaf.null_count) + 8 * len(leaf)
    ]
    if not long:
        return file.read()
    packed = pyarrow.parquet.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=long)
    # Arrow can't join the dictionaries of several row groups inside a list.
    table = pa.concat_tables(map(packed.read_row_group, range(about.num_row_groups)))
    columns = [
        values if should_stay_encoded(values) else values.cast(kind)
        for values, kind in zip(table.columns, file.schema_arrow.types, strict=True)
    ]
    return pa.table(columns, names=table.column_names)


def read_frame(name: str, frame: Any) -> Table:
    """A pandas or polars frame, an Arrow table, or a mapping of names to columns."""
    if hasattr(frame, "reset_index") and hasattr(frame, "columns") and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if hasattr(frame, "items") and (isinstance(frame, Mapping) or hasattr(frame, "columns")):
        refuse_unaligned(frame if isinstance(frame, Mapping) else {})
        pairs = [(header, arrow_column(values)) for header, values in frame.items()]
        if len({len(values) for _, values in pairs}) > 1:
            raise InputError("Its columns differ in length.")
        return Table(name, plain_columns([header for header, _ in pairs], [values for _, values in pairs]))
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise InputError(f"Expected a path or a data frame, not a {type(frame).__name__}. Lazy frames go to summarize.")
    return from_arrow(name, pa.table(frame))


def refuse_unaligned(arrays: Mapping[str, Any]) -> None:
    """pandas pairs rows by their index, so its objects are never paired by position where those differ."""
    indexes = {name: values.index for name, values in arrays.items() if hasattr(values, "iloc")}
    first = next(iter(indexes), "")
    if other := next((name for name, index in indexes.items() if not index.equals(indexes[first])), None):
        raise InputError(
            f"`{first}` and `{other}` have different indexes, so it is unclear which rows belong together. Align them "
            "with `.reindex()`, or pair them by position with `.to_numpy()`."
        )
