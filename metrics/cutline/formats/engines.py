"""Files and lazy frames that stay in their engine, as Narwhals frames."""

import glob
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals as nw

from cutline.errors import InputError
from cutline.loading.loader import as_list

_DATA_SUFFIXES = (".parquet", ".pq", ".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")
_MEMORY = "600MB"


def files_at(data: Any) -> list[Path]:
    """The local files that paths, folders and globs stand for. Empty for a frame."""
    files: list[Path] = []
    for item in as_list(data):
        if isinstance(item, str | PathLike):
            paths = [Path(item)] if Path(item).exists() else sorted(map(Path, glob.glob(str(item), recursive=True)))  # noqa: PTH207
            found = [file for path in paths for file in (_data_files(path) if path.is_dir() else [path])]
            if not found:
                raise InputError("No such file, or no data files there.", file=str(item))
            files += found
    return list(dict.fromkeys(files))


def _data_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and file.name.removesuffix(".gz").endswith(_DATA_SUFFIXES)
        and not any(part.startswith((".", "_")) for part in file.relative_to(folder).parts)
    ]


@contextmanager
def lazy_frame(
    data: Any, progress: Callable[[float], None] | None = None
) -> Iterator[tuple[nw.LazyFrame[Any], list[str]]]:
    """The frame with its columns renamed c0, c1 and so on, and their real names. No name reaches the engine as SQL."""
    files = files_at(data)
    frame = None if files else nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        yield _numbered(frame.to_native())
        return
    if frame is not None and not isinstance(frame, nw.DataFrame):
        raise InputError(f"Expected a path or a data frame, not a {type(data).__name__}.")
    import duckdb

    with tempfile.TemporaryDirectory() as spill:
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as connection, _watching(connection, progress):
            try:
                yield _numbered(_scan(connection, files) if frame is None else connection.from_arrow(frame.to_arrow()))
            except duckdb.Error as error:
                raise InputError(f"It can't be read: {str(error).splitlines()[0]}") from None


def _scan(connection: Any, files: list[Path]) -> Any:
    paths = [glob.escape(str(file.resolve())) for file in files]
    try:
        with files[0].open("rb") as first:
            start = first.read(8)
    except OSError as error:
        raise InputError(f"It can't be opened: {(error.strerror or '').lower()}.", file=str(files[0])) from None
    if start.startswith(b"PAR1"):
        return connection.read_parquet(paths, union_by_name=True, hive_partitioning=True)
    if ".json" in files[0].name or ".ndjson" in files[0].name:
        return connection.read_json(paths, union_by_name=True, sample_size=-1)
    # As text, because a type that is guessed from the first rows would round the later ones.
    # DuckDB would take the numbers that pandas gives its columns for a row.
    header = {"header": True} if start.startswith((b",0,1", b"0,1,2")) else {}
    return connection.read_csv(paths, all_varchar=True, union_by_name=True, **header)


def _numbered(native: Any) -> tuple[nw.LazyFrame[Any], list[str]]:
    frame = nw.from_native(native)
    real = frame.collect_schema().names()
    plain = [f"c{place}" for place in range(len(real))]
    if frame.implementation.is_duckdb():
        if all(re.fullmatch(r"column\d+", name) for name in real):
            # A file with no header, numbered here as the file readers number it.
            real = [f"column {place + 1}" for place in range(len(real))]
        real[0] = "" if real[0] == "column0" else real[0]
        return nw.from_native(
            native.project(", ".join(f"#{place + 1} AS {name}" for place, name in enumerate(plain)))
        ), real
    if hasattr(native, "toDF"):
        return nw.from_native(native.toDF(*plain)), real
    return frame.rename(dict(zip(real, plain, strict=True))), real


@contextmanager
def _watching(connection: Any, progress: Callable[[float], None] | None) -> Iterator[None]:
    connection.execute(f"SET enable_progress_bar = {progress is not None}; SET enable_progress_bar_print = false")
    done = threading.Event()

    def watch() -> None:
        while progress and not done.wait(0.5):
            if (percent := connection.query_progress()) >= 0:
                progress(percent / 100)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
