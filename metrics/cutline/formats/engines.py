"""Files and lazy frames that stay in their engine, as Narwhals frames."""

import glob
import gzip
import signal
import socket
import tempfile
import threading
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import narwhals as nw
import pyarrow as pa

from cutline.data.table import Table, free_name
from cutline.errors import InputError
from cutline.formats.columns import plain_columns, tidy_name
from cutline.formats.delimited import find_dialect
from cutline.formats.folders import partitions
from cutline.formats.sources import unpacking
from cutline.formats.tables import is_json

_MEMORY = "600MB"
_HEAD_BYTES = 5 * 1024**2


@dataclass(frozen=True)
class EngineTable:
    """`columns` maps each real name to that in the frame: c0, c1 and so on. No real name reaches the engine as SQL."""

    name: str
    frame: nw.LazyFrame[Any]
    columns: dict[str, str]
    decimal_comma: bool = False

    def collected(self, frames: Sequence[nw.LazyFrame[Any]]) -> Table:
        """Rows of this frame, as the file readers would give them."""
        rows = pa.concat_tables(frame.collect(backend="pyarrow").to_arrow() for frame in frames)
        return Table(self.name, plain_columns(list(self.columns), rows.columns, self.decimal_comma))


def engine_table(
    name: str, native: Any, headers: Sequence[str] | None = None, *, decimal_comma: bool = False
) -> EngineTable:
    frame = nw.from_native(native)
    real = frame.collect_schema().names()
    columns: dict[str, str] = {}
    for index, header in enumerate(headers or real):
        columns[free_name(tidy_name(header, index), columns)] = f"c{index}"
    if frame.implementation.is_duckdb():
        native = native.project(", ".join(f"#{index + 1} AS c{index}" for index in range(len(real))))
    elif hasattr(native, "toDF"):
        native = native.toDF(*columns.values())
    else:
        native = frame.rename(dict(zip(real, columns.values(), strict=True))).to_native()
    return EngineTable(name, nw.from_native(native), columns, decimal_comma)


@contextmanager
def duckdb_connection(progress: Callable[[float], None] | None) -> Iterator[Any]:
    import duckdb

    with tempfile.TemporaryDirectory() as spill:
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as connection, _watching(connection, progress):
            try:
                with _interruptible(connection):
                    yield connection
            except duckdb.Error as error:
                raise InputError(f"It can't be read: {str(error).splitlines()[0]}") from None


def head_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    except OSError as error:
        raise InputError(f"It can't be opened: {(error.strerror or '').lower()}.", file=str(file)) from None
    if head.startswith(b"\x1f\x8b"):
        with unpacking(), gzip.open(file) as unpacked:
            head = unpacked.read(_HEAD_BYTES)
    return head.removeprefix(BOM_UTF8)


def can_scan(file: Path) -> bool:
    head = head_of(file)
    return head.startswith(b"PAR1") or b"\0" not in head[:4096]


def scan(connection: Any, name: str, files: Sequence[Path], root: Path | None) -> EngineTable:
    """Files of one format as one table. Folders such as `model=v2` below `root` add columns, and replace none."""
    paths, head = [str(file.resolve()) for file in files], head_of(files[0])
    constants = [partitions(file.relative_to(root)) if root else {} for file in files]
    settings = {"union_by_name": True, "hive_partitioning": False, "filename": any(constants)}
    patterns, headers, delimiter = list(map(glob.escape, paths)), None, ""
    if head.startswith(b"PAR1"):
        relation = connection.read_parquet(patterns, **settings)
    elif is_json(head):
        relation = connection.read_json(patterns, sample_size=-1, **settings)
    else:
        # As text, because a type that is guessed from the first rows would round the later ones.
        dialect = find_dialect(head)
        has_header, delimiter = dialect.layout.header is not None, dialect.delimiter
        text = {"all_varchar": True, "sep": delimiter, "quotechar": '"', "escapechar": '"', "comment": ""}
        relation = connection.read_csv(
            patterns, header=has_header, skiprows=dialect.skipped - has_header, **text, **settings
        )
        headers = [*dialect.headers, *relation.columns[len(dialect.headers) :]]
    headers = headers or relation.columns
    if any(constants):
        headers, taken = headers[:-1], {header.casefold() for header in headers}
        added = [
            key for key in dict.fromkeys(key for found in constants for key in found) if key.casefold() not in taken
        ]
        relation = _with_constants(relation, paths, [[found.get(key) for found in constants] for key in added])
        headers = [*headers, *added]
    return engine_table(name, relation, headers, decimal_comma=delimiter == ";")


def _with_constants(relation: Any, paths: list[str], columns: list[list[str | None]]) -> Any:
    """Swaps the last column, each row's file, for that file's values. A join would lose the order of the rows."""
    from duckdb import ConstantExpression, FunctionExpression, SQLExpression

    *kept, path = (SQLExpression(f"#{index + 1}") for index in range(len(relation.columns)))
    position = FunctionExpression("list_position", ConstantExpression(paths), path)
    added = [FunctionExpression("list_extract", ConstantExpression(values), position) for values in columns]
    return relation.project(*kept, *added)


@contextmanager
def _interruptible(connection: Any) -> Iterator[None]:
    """Python acts on Ctrl-C only once a query returns, but it can write the signal to a socket at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, (reading, writing) = threading.Event(), socket.socketpair()

    def listen() -> None:
        while numbers := reading.recv(64):
            if signal.SIGINT in numbers:
                heard.set()
                connection.interrupt()

    writing.setblocking(False)
    earlier, listener = signal.set_wakeup_fd(writing.fileno()), threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        writing.close()
        listener.join()
        reading.close()
        # DuckDB reports it as an error of its own.
        if heard.is_set():
            raise KeyboardInterrupt from None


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
