"""The files that a folder or a glob stands for."""

import glob
import itertools
from pathlib import Path, PurePath
from urllib.parse import unquote

from cutline.errors import InputError

_DATA_SUFFIXES = (
    *(".parquet", ".pq", ".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".geojson", ".arff", ".npy", ".npz"),
    *(".xlsx", ".xls", ".ods", ".xml", ".names", ".yaml", ".yml"),
)


def is_folder_or_glob(path: str) -> bool:
    return Path(path).is_dir() or (glob.has_magic(path) and not Path(path).exists())


def files_in(pattern: str) -> tuple[Path, list[Path]]:
    """The folder that was named, or the part of a glob before its first wildcard, and the data files below it."""
    if Path(pattern).is_dir():
        root, matches = Path(pattern), [Path(pattern)]
    else:
        root = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), Path(pattern).parts))
        matches = sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    files = [file for path in matches for file in (_data_files(path) if path.is_dir() else [path])]
    if not files:
        raise InputError("No such file, or no data files there.", file=pattern)
    return root, list(dict.fromkeys(files))


def _data_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and file.name.lower().removesuffix(".gz").endswith(_DATA_SUFFIXES)
        and not any(part.lower().startswith((".", "_", "readme")) for part in file.relative_to(folder).parts)
    ]


def partitions(relative: str | PurePath) -> dict[str, str]:
    """The columns that folders such as `model=v2` stand for. Only folders below the named one count."""
    pairs = (part.partition("=") for part in PurePath(relative).parts[:-1])
    return {key: unquote(value) for key, sign, value in pairs if sign and key}
