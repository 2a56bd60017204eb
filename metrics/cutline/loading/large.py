"""Reads data that stays in an engine: the one loader proposes its Schema from a sample of the rows."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals as nw

from cutline.data.table import Table
from cutline.errors import blaming
from cutline.formats.engines import EngineTable, can_scan, scan
from cutline.formats.folders import files_in, is_folder_or_glob
from cutline.loading.profile import id_candidates, is_row_number
from cutline.loading.shards import SAMPLE_ROWS, group_shards, shared_name

# Up to this size, files are read whole, as every other command reads them.
IN_MEMORY_BYTES = 64 * 1024**2
_MOST_BLOCKS = 8

# The folder that was named, if any, and its files.
Listing = tuple[Path | None, list[Path]]


def listings(items: Sequence[Any]) -> list[Listing]:
    paths = [str(item) for item in items if isinstance(item, str | PathLike)]
    loose = [Path(path) for path in paths if not is_folder_or_glob(path)]
    return [*([(None, loose)] if loose else []), *(files_in(path) for path in paths if is_folder_or_glob(path))]


def _unpacked_size(file: Path) -> int:
    if file.suffix not in (".parquet", ".pq"):
        return file.stat().st_size * (5 if file.suffix == ".gz" else 1)
    import pyarrow.parquet

    try:
        about = pyarrow.parquet.read_metadata(file)
    except OSError, ValueError:
        return 0
    return max(file.stat().st_size, int(8 * about.num_rows * about.num_columns))


def needs_engine(found: Sequence[Listing]) -> bool:
    files = [file for _, held in found for file in held]
    if not all(file.is_file() for file in files):
        return False
    return sum(map(_unpacked_size, files)) > IN_MEMORY_BYTES and all(can_scan(held[0]) for _, held in found)


def scan_all(connection: Any, found: Sequence[Listing]) -> list[EngineTable]:
    tables = []
    for root, files in found:
        paths = list(map(str, files))

        def head(index: int, files: list[Path] = files) -> Table:
            table = scan(connection, str(files[index]), files[index : index + 1], None)
            return table.collected([table.frame.head(SAMPLE_ROWS)])

        for group in group_shards(paths, head, root):
            with blaming(name := shared_name([paths[index] for index in group], str(root) if root else None)):
                tables.append(scan(connection, name, [files[index] for index in group], root))
    return tables


def sample_of(table: EngineTable) -> Table:
    """The first rows. Where the table is sorted by some columns, the first rows of several of their values.

    Runs, splits and classes often come in blocks, and the head alone would show only one of each.
    """
    head = table.collected([table.frame.head(SAMPLE_ROWS)])
    steady = [one for one in head.columns if one.name in table.columns and one.is_plain and len(one.keys[1]) == 1]
    if len(head) < SAMPLE_ROWS or not steady:
        return head
    keys = [table.columns[column.name] for column in steady]
    found = table.frame.select(keys).drop_nulls().unique().sort(keys).head(_MOST_BLOCKS).collect(backend="pyarrow")
    blocks = list(dict.fromkeys([tuple(column.sample[0] for column in steady), *found.rows()]))
    if len(blocks) == 1:
        return head
    # Sorted by id, each block shows the same cases.
    ids = [
        table.columns[one.name]
        for one in id_candidates(head.columns)
        if one.is_unique and not is_row_number(one) and one.name in table.columns
    ]
    frames = [
        table.frame.filter(*(nw.col(key) == value for key, value in zip(keys, block, strict=True))) for block in blocks
    ]
    return table.collected([(frame.sort(ids[0]) if ids else frame).head(SAMPLE_ROWS) for frame in frames])
