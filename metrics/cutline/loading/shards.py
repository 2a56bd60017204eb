"""Files that are pieces of one table, as Spark and its like write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePath

import numpy as np
import pyarrow.compute as pc

from cutline.data.table import INDEX, Column, Table, stem
from cutline.formats.folders import partitions
from cutline.loading import names

# The rows that a large file is judged by. It is divisible by every number up to 10, so that rows which take turns among
# models end on a whole case.
SAMPLE_ROWS = 25_200
_SHARD = re.compile(r"(?i)^(part|shard|chunk)-\d.*|(?<=.)-\d+-of-\d+.*")


def group_shards(paths: Sequence[str], table_at: Callable[[int], Table], root: PurePath | None) -> list[list[int]]:
    """Each table, as the indices of its files. Only the first two of a group are looked into.

    The files below the `root` of a folder or a glob are one table, unless they hold the same cases as competing models
    do. Elsewhere only names such as `part-00000` say so.
    """
    groups: dict[object, list[int]] = defaultdict(list)
    for index, path in enumerate(paths):
        name, folders = stem(path), _plain_folders(path)
        if _SHARD.search(name):
            groups[_SHARD.sub("", name), *folders].append(index)
        elif root and not (names.is_model_name(name) or names.says(name, names.LOOSE_MODEL_COLUMN)):
            # Folders such as 2026/03 hold pieces of one table. Folders named with words hold a table each.
            titles = [re.sub(r"[\d\W_]", "", folder) and folder for folder in folders]
            groups[names.part_named(name), names.is_labels_file(name), PurePath(path).suffix, *titles].append(index)
        else:
            groups[index].append(index)
    found: list[list[int]] = []
    for members in groups.values():
        is_partitioned = root and partitions(PurePath(paths[members[0]]).relative_to(root))
        is_one = len(members) == 1 or is_partitioned or _continues(table_at(members[0]), table_at(members[1]))
        found += [members] if is_one else [[index] for index in members]
    return sorted(found)


def _plain_folders(path: str) -> tuple[str, ...]:
    """The folders above a file, without partitions such as `model=v2`."""
    return tuple(part for part in PurePath(path).parent.parts if "=" not in part)


def _continues(first: Table, second: Table) -> bool:
    """Whether the second table holds more rows of the first, and not another model's scores for the same cases."""
    if set(first.names) != set(second.names) or first.images is not None or "geojson" in first.names:
        return False
    if len(first) != len(second):
        return True
    few = [column for column in first.columns if column.is_plain and 1 < column.sample_distinct <= 20]
    is_piece = _SHARD.search(stem(first.name)) or names.says(stem(first.name), names.FOLD | {"part", "batch"})
    if (
        few
        and not is_piece
        and len(first) != SAMPLE_ROWS
        and all(_tally(one) == _tally(second[one.name]) for one in few)
    ):
        return False
    for column in first.columns:
        if column.is_plain and column.name != INDEX and not column.is_fractional and len(column.keys[1]) > 1:
            other = second[column.name].text
            is_same_ids = column.is_unique and pc.all(pc.is_in(other, column.keys[1])).as_py()
            if is_same_ids or (len(first) >= 20 and column.text.equals(other)):
                return False
    return True


def _tally(column: Column) -> dict[str, int]:
    codes, texts = column.keys
    return dict(zip(texts.to_pylist(), np.bincount(codes + 1)[1:].tolist(), strict=True))


def shared_name(paths: Sequence[str], container: str | None) -> str:
    """A table's name: its one file's, or else that of the folder that holds its pieces."""
    if len(paths) == 1:
        return paths[0]
    folders = set(map(_plain_folders, paths))
    prefix = _SHARD.sub("", stem(paths[0])) if _SHARD.search(stem(paths[0])) else names.part_named(stem(paths[0]))
    folder = PurePath(*folders.pop()) if len(folders) == 1 else PurePath(container or "")
    return str(folder / prefix) if prefix else (folder.name and str(folder)) or container or "parts"
