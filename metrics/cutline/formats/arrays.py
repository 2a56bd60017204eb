"""NumPy's .npy and .npz files. Pickles in them are never loaded."""

import io
from collections import defaultdict
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from cutline.core.arrays import Array
from cutline.data.notes import Note
from cutline.data.table import Table, stem
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, numbered, plain_columns
from cutline.formats.sources import unpacking
from cutline.wording import listing


def read_arrays(name: str, data: bytes, sheet: str | None) -> Table:
    """Arrays of one length are a table. Where there are several such sets, each is a sheet."""
    arrays, unread = _loaded(name, data)
    by_length: dict[int, list[str]] = defaultdict(list)
    for key, array in arrays.items():
        by_length[len(array)].append(key)
    if not by_length:
        raise InputError("It holds no array of plain numbers or texts. Pickled objects are never opened.")
    sets = [keys for keys in by_length.values() if len(keys) > 1] or [by_length[max(by_length)]]
    sheets = {", ".join(keys): keys for keys in sets}
    sheet = next(iter(sheets)) if len(sheets) == 1 else sheet
    if sheet not in sheets:
        return Table(name, [], sheets=tuple(sheets))
    columns = dict(pair for key in sheets[sheet] for pair in _columns(key, arrays[key]))
    unread += [key for key in arrays if key not in sheets[sheet]]
    notes = (Note(f"Skipped {listing(unread)}: pickled, or not with one entry a row."),) if unread else ()
    return Table(name, plain_columns(list(columns), columns.values()), notes=notes, sheets=tuple(sheets), sheet=sheet)


def _loaded(name: str, data: bytes) -> tuple[dict[str, Array], list[str]]:
    arrays, unread = {}, []
    with unpacking():
        archive = np.load(io.BytesIO(data)) if data.startswith(b"PK") else None
        for key in archive.files if archive else [stem(name)]:
            try:
                array = archive[key] if archive else np.load(io.BytesIO(data))
            except ValueError, SyntaxError, TokenError:
                array = None
            if np.ndim(array) and np.size(array):
                arrays[key] = array.astype(array.dtype.newbyteorder("="), copy=False)
            else:
                unread.append(key)
    return arrays, unread


def _columns(key: str, array: Array) -> Iterator[tuple[str, pa.ChunkedArray]]:
    for field in array.dtype.names or ():
        yield from _columns(field, array[field])
    if array.dtype.names:
        return
    matrix = array.reshape(len(array), -1)
    matrix = np.char.decode(matrix, errors="replace") if matrix.dtype.kind == "S" else matrix
    matrix = matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix
    if matrix.shape[1] == 1:
        yield key, arrow_column(matrix[:, 0])
    elif matrix.dtype.kind == "U" or _stacks_labels_and_scores(matrix):
        yield from ((numbered(index), arrow_column(values)) for index, values in enumerate(matrix.T))
    else:
        items = arrow_column(matrix.ravel()).combine_chunks()
        yield key, pa.chunked_array([pa.FixedSizeListArray.from_arrays(items, matrix.shape[1])])


def _stacks_labels_and_scores(matrix: Array) -> bool:
    """Whether a column of whole numbers stands beside fractions, as np.column_stack leaves them."""
    if matrix.dtype.kind != "f":
        return False
    whole = (matrix == np.floor(matrix)).all(axis=0)
    return bool((whole & matrix.any(axis=0)).any() and not whole.all())
