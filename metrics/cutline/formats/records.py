"""JSON, JSON Lines, Parquet and data frames: formats that bring their own columns."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from cutline import limits
from cutline.data.table import INDEX, Table, stem
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, numbered, plain_columns

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def _from_arrow(name: str, table: pa.Table) -> Table:
    return Table(name, plain_columns(table.column_names, table.columns))


def read_parquet(name: str, data: bytes) -> Table:
    return _from_arrow(name, parquet_rows(data))


def parquet_rows(data: bytes) -> pa.Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.refuse_above(about.num_columns, limits.COLUMNS, "columns")
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    # Repeated values pack into almost nothing, so count the cells too.
    limits.refuse_beyond_memory(max(stored, 8 * about.num_rows * about.num_columns))
    return file.read()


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
    return _from_arrow(name, pa.table(frame))


def refuse_unaligned(arrays: Mapping[str, Any]) -> None:
    """pandas pairs rows by their index, so its objects are never paired by position where those differ."""
    indexes = {name: values.index for name, values in arrays.items() if hasattr(values, "iloc")}
    first = next(iter(indexes), "")
    if other := next((name for name, index in indexes.items() if not index.equals(indexes[first])), None):
        raise InputError(
            f"`{first}` and `{other}` have different indexes, so it is unclear which rows belong together. Align them "
            "with `.reindex()`, or pair them by position with `.to_numpy()`."
        )


def parse_json(data: bytes) -> Any:
    """One document, or the list of a JSON Lines file's records."""
    line = 0
    try:
        if not is_json_lines(data):
            return json.loads(data)
        records = []
        for line, text in enumerate(data.splitlines()):  # noqa: B007
            if text.strip():
                records.append(json.loads(text))
    except (ValueError, RecursionError) as error:
        where = f" at line {line + error.lineno:,}: {error.msg}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"It is not valid JSON{where}.") from None
    return records


def is_json_lines(data: bytes) -> bool:
    lines = [line.strip() for line in data[: 4 * 1024**2].splitlines()[:20] if line.strip()]
    return len(lines) > 1 and lines[0].startswith(b"{") and lines[0].endswith(b"}") and lines[1].startswith(b"{")


def _nesting(data: bytes) -> int:
    """The deepest level of brackets outside texts."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE).replace(b'""', b""), np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return int(steps.cumsum(dtype=np.int32).max(initial=0))


def read_json(name: str, data: bytes) -> Table:
    # Arrow's parser overruns its stack on deep records, and that ends the process.
    limits.refuse_above(_nesting(data), limits.NESTING, "levels of nesting")
    if is_json_lines(data):
        import pyarrow.json

        try:
            return _from_arrow(name, pyarrow.json.read_json(io.BytesIO(data)))
        except pa.ArrowException:
            pass  # A key changes its type from line to line.
    document = parse_json(data)
    is_bare = isinstance(document, list) and not any(isinstance(item, list | dict) for item in document)
    return read_frame(name, {stem(name): document} if is_bare else _json_columns(document))


def _json_columns(document: Any) -> dict[str, Any]:
    """Records, columns, or any of the layouts that pandas writes."""
    if isinstance(document, list):
        if all(isinstance(record, list) for record in document):
            document = [{numbered(index): cell for index, cell in enumerate(record)} for record in document]
        if not all(isinstance(record, dict) for record in document):
            raise InputError("It mixes records with plain values, where records with a label and a score are needed.")
        keys = dict.fromkeys(key for record in document for key in record)
        limits.refuse_above(len(keys), limits.COLUMNS, "columns")
        return {key: [record.get(key) for record in document] for key in keys}
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return _json_columns([dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]])
    nested = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if nested:
        return _json_columns(max(nested, key=len))
    if lists:
        longest = max(map(len, lists.values()))
        return {key: value for key, value in lists.items() if len(value) == longest}
    inner = {key: value for key, value in document.items() if isinstance(value, dict)}
    if not inner:
        return {"id": list(document), "value": list(document.values())}
    keys = dict.fromkeys(key for value in inner.values() for key in value)
    if all(key.isdigit() for key in keys) or (len(keys) > len(inner) and not all(key.isdigit() for key in inner)):
        return {INDEX: list(keys), **{name: [value.get(key) for key in keys] for name, value in inner.items()}}
    return {"id": list(inner), **_json_columns(list(inner.values()))}
