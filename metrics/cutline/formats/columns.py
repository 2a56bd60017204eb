"""Values of any Arrow type as ordinary, distinctly named columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline import limits
from cutline.data.cells import distinct, is_text
from cutline.data.repeats import is_dictionary_encoded, should_stay_encoded
from cutline.data.table import INDEX, Column, free_name, is_list

_ORDINARY = {
    pa.string_view(): pa.large_string(),
    pa.binary_view(): pa.large_binary(),
    pa.float16(): pa.float32(),
    pa.null(): pa.string(),
}


def arrow_column(values: Any) -> pa.ChunkedArray:
    """Any sequence as one Arrow column. Values of mixed types become text."""
    dtype = getattr(values, "dtype", None)
    if str(getattr(getattr(dtype, "categories", None), "dtype", "")).startswith("interval"):
        # The bins of `pandas.cut` are groups like any others, by the names that it shows.
        values = getattr(values, "cat", values).rename_categories(str)
    # NaN stands for an empty cell. NumPy rules it out several times faster than Arrow would look for it.
    is_float = isinstance(dtype, np.dtype) and dtype.kind == "f"
    try:
        array = pa.array(values, from_pandas=not is_float or bool(np.isnan(np.asarray(values)).any()))
    except pa.ArrowException, OverflowError, TypeError, ValueError:
        array = pa.array(
            [None if cell is None else str(cell).encode(errors="replace").decode() for cell in values], pa.string()
        )
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def numbered(index: int) -> str:
    return f"column {index + 1}"


def tidy_name(header: object, index: int) -> str:
    name = " ".join(str(header).replace("\ufeff", "").split())
    if re.fullmatch(r"|Unnamed: \d+|__index_level_\d+__|\.\.\.1", name):
        return INDEX if index == 0 or "index" in name else numbered(index)
    return name


def plain_columns(
    headers: Sequence[object], arrays: Iterable[pa.ChunkedArray], decimal_comma: bool = False
) -> list[Column]:
    """Nested records are spread out into a column for each field."""
    limits.refuse_above(len(headers), limits.COLUMNS, "columns")
    columns: dict[str, Column] = {}
    for index, (header, array) in enumerate(zip(headers, arrays, strict=True)):
        for name, values in _flattened(tidy_name(header, index), array):
            unique = free_name(name, columns)
            columns[unique] = Column(unique, values, decimal_comma)
    limits.refuse_above(len(columns), limits.COLUMNS, "columns")
    return list(columns.values())


def _flattened(name: str, values: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    kind = values.type
    if kind == pa.uuid():
        yield name, arrow_column([cell and str(cell) for cell in values.to_pylist()])
    elif isinstance(kind, pa.BaseExtensionType):
        yield from _flattened(name, pa.chunked_array([chunk.storage for chunk in values.chunks], kind.storage_type))
    elif by_name := _numbers_by_name(values):
        yield from ((f"{name}.{key}", numbers) for key, numbers in by_name.items())
    elif pa.types.is_struct(kind):
        for child, part in zip(kind, values.flatten(), strict=True):
            yield from _flattened(f"{name}.{child.name}", part)
    elif is_dictionary_encoded(values) and not should_stay_encoded(values):
        parts = [pc.take(_ordinary(chunk.dictionary), chunk.indices) for chunk in values.chunks]
        yield name, pa.chunked_array(parts or [pa.array([], pa.string())])
    else:
        yield name, _ordinary(values)


def _numbers_by_name(values: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """Cells that give a number for each of the same few names, as BigQuery, Vertex AI and Hugging Face list classes."""
    kind = values.type
    if pa.types.is_map(kind):
        values = values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    if is_list(values.type) and pa.types.is_struct(values.type.value_type):
        lengths, fields = [pc.list_value_length(values)], pc.list_flatten(values).flatten()
    elif pa.types.is_struct(kind) and all(is_list(child.type) for child in kind):
        lengths, fields = (
            list(map(pc.list_value_length, values.flatten())),
            list(map(pc.list_flatten, values.flatten())),
        )
    else:
        return {}
    numbers = [field for field in fields if pa.types.is_floating(field.type)]
    names = [field for field in fields if is_text(field) or pa.types.is_integer(field.type) or field.type == pa.bool_()]
    if not (len(fields) == 2 and numbers and names and all(other.equals(lengths[0]) for other in lengths)):
        return {}
    sizes, (codes, keys) = lengths[0].fill_null(0).to_numpy(), distinct(names[0])
    if len(keys) > limits.CLASSES or (codes < 0).any() or not np.isin(sizes, (0, len(keys))).all():
        return {}
    flat = numbers[0].to_numpy()
    matrix = np.full((len(keys), len(sizes)), np.nan, dtype=flat.dtype)
    matrix[codes, np.repeat(np.arange(len(sizes)), sizes)] = flat
    return {str(key): arrow_column(row) for key, row in zip(keys.to_pylist(), matrix, strict=True)}


def _ordinary(values: Any) -> Any:
    if pa.types.is_binary(values.type) or pa.types.is_large_binary(values.type):
        # Some writers store text as bytes. An image is never valid UTF-8.
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.large_string())
    if pa.types.is_decimal(values.type):
        # Through text, which rounds to the nearest float.
        return values.cast(pa.string())
    return values.cast(_ORDINARY[values.type]) if values.type in _ORDINARY else values
