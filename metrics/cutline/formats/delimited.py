"""CSV, TSV and space-separated text."""

import csv
import io
import itertools
import re
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cutline import limits
from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.columns import plain_columns
from cutline.formats.layout import HEAD_ROWS, Layout, Rows, find_layout, headers_for, tidy
from cutline.wording import quoted

_HEAD_BYTES = 4 * 1024**2
_DIALECT_CHARACTERS, _LONGEST_CELL = 20_000, 10_000
_LINE_END = re.compile(rb"\r\n?|\n")
_QUOTED = rb'"(?:[^"]++|"")*+"'
# An embedded image is one long cell.
csv.field_size_limit(2**30)


def as_utf8(data: bytes) -> bytes:
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
    ).best()
    utf8 = None if match is None else data if match.encoding == "utf_8" else match.output()
    if utf8 is None or b"\0" in utf8[:4096]:
        raise InputError("It is a binary file, or text in an unknown encoding. Save it as CSV in UTF-8.")
    return utf8.removeprefix(BOM_UTF8)


def _head_lines(data: bytes) -> list[bytes]:
    """Whole lines, however long the last is."""
    end = _LINE_END.search(data, _HEAD_BYTES)
    return data[: end.end() if end else None].splitlines(keepends=True)


def _delimiter(lines: list[bytes]) -> str:
    # What stands in quotes says nothing of the delimiter, and may span lines.
    bare = re.sub(rb"(?m)(?:^|(?<=[,;\t| ]))" + _QUOTED, b'"x"', b"".join(lines[:2000])).splitlines()
    shown = [line.decode(errors="replace").strip()[: _DIALECT_CHARACTERS // 4] for line in bare[:60] if line.strip()]
    # A space separates only where nothing else could.
    marks = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in shown) > len(shown)] or [" "]
    # A mark that lists items within cells is missing from the header.
    even = [mark for mark in marks if len({line.count(mark) for line in shown}) == 1]
    if 1 in (len(marks), len(even)):
        return (even or marks)[0]
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(shown)[:_DIALECT_CHARACTERS], delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter else marks[0]


def _outside_quotes(pattern: bytes, replacement: bytes, data: bytes) -> bytes:
    if b'"' not in data:
        return re.sub(pattern, replacement, data)
    return re.sub(b"(" + _QUOTED + b")|" + pattern, lambda match: match[1] or replacement, data)


@dataclass(frozen=True)
class Dialect:
    """`body` is the first rows of data, which start after `skipped` lines and `skipped_bytes`."""

    delimiter: str
    layout: Layout
    headers: list[str]
    skipped: int
    skipped_bytes: int
    body: Rows


def find_dialect(data: bytes, delimiter: str | None = None) -> Dialect:
    lines = _head_lines(data)
    delimiter = delimiter or _delimiter(lines)
    limits.refuse_above(lines[0].count(delimiter.encode()) + 1 if lines else 0, limits.COLUMNS, "columns")
    reader = csv.reader((line.decode(errors="replace") for line in lines), delimiter=delimiter)
    rows, ends = [], [0]
    for row in itertools.islice(reader, max(8, min(HEAD_ROWS, 50_000 * len(lines) // (sum(map(len, lines)) // 8 + 1)))):
        rows.append([cell[:_LONGEST_CELL] for cell in row])
        ends.append(reader.line_num)
    layout = find_layout(rows)
    body = [row for row in rows[layout.start :] if any(cell.strip() for cell in row)]
    if not body:
        raise InputError("It has no rows of data.")
    layout, width = _fitted(layout, body, delimiter)
    skipped = ends[layout.start]
    return Dialect(delimiter, layout, headers_for(layout, width), skipped, sum(map(len, lines[:skipped])), body)


def read_delimited(name: str, data: bytes) -> Table:
    """`data` is UTF-8."""
    # NumPy writes its header as a comment.
    data = data[2:] if data.startswith(b"# ") else data
    delimiter = _delimiter(_head_lines(data))
    if delimiter == " " and any(mark in data for mark in (b"  ", b"\t", b" \n", b" \r", b"\n ")):
        data = _outside_quotes(rb"(?<![^\r\n]) | (?![^\r\n])", b"", _outside_quotes(rb"[ \t]+", b" ", data))
    elif delimiter != " ":
        padding = b"(?<=" + re.escape(delimiter.encode()) + b') +(?=")'
        if _outside_quotes(padding, b"", data[:4096]) != data[:4096]:
            data = _outside_quotes(padding, b"", data)
    dialect = find_dialect(data, delimiter)
    buffer = pa.py_buffer(data).slice(dialect.skipped_bytes)
    first_line = dialect.layout.start + 1
    parser = _Parser(buffer, len(dialect.headers), delimiter, quoted_cells=b'"' in data, first_line=first_line)
    lines: Array | int
    try:
        arrays, lines = parser.typed(dialect.body), first_line
    except pa.ArrowInvalid:
        # A cell or a row further down is unlike the first ones.
        arrays, lines = parser.as_text()
    table = tidy(name, dialect.layout, plain_columns(dialect.headers, arrays, decimal_comma=delimiter == ";"), lines)
    if parser.quoted_cells and len(table):
        _refuse_open_quote(table, delimiter)
    return table


def _fitted(layout: Layout, body: Rows, delimiter: str) -> tuple[Layout, int]:
    """The number of columns, and the layout with a header for R's row names, which have none."""
    width = Counter(map(len, body)).most_common(1)[0][0]
    header = layout.header
    if header is None:
        return layout, width
    if width <= len(header) or not any(cell.strip() for row in body for cell in row[len(header) :]):
        return layout, max(width, len(header))
    firsts = [row[0] for row in body]
    if width == len(header) + 1 and len(set(firsts)) == len(firsts) and not {"0", "1"} >= set(firsts):
        return Layout(["", *header], layout.start, layout.titles), width
    raise _too_many_cells(layout.start + 1, width, len(header), delimiter)


def _too_many_cells(line: int, found: int, expected: int, delimiter: str) -> InputError:
    hint = "A decimal comma or a text with a comma" if delimiter == "," else f"A text with {quoted(delimiter)} in it"
    return InputError(
        f"Row {line:,} has {found:,} cells, and the header has {expected:,}. {hint} needs quotes around it."
    )


def _refuse_open_quote(table: Table, delimiter: str) -> None:
    for column in table.columns:
        cell = column.values[-1].as_py()
        if isinstance(cell, str) and cell.endswith(("\n", "\r")) and delimiter in cell.splitlines()[-1]:
            raise InputError(f"A quote opens in row {table.line(len(table) - 1):,} and never closes.")


class _Parser:
    def __init__(self, buffer: pa.Buffer, width: int, delimiter: str, *, quoted_cells: bool, first_line: int) -> None:
        self.buffer, self.delimiter, self.quoted_cells, self.first_line = buffer, delimiter, quoted_cells, first_line
        self.keys = [str(index) for index in range(width)]

    def _read(self, floats: set[str], decimal_point: str = ".", on_ragged: object = None) -> list[pa.ChunkedArray]:
        # No row may be longer than a block. The careful pass has one thread, and so loses nothing by a vast block.
        block = limits.ROW_BYTES if on_ragged else 4 * _HEAD_BYTES
        table = pa.csv.read_csv(
            self.buffer,
            pa.csv.ReadOptions(column_names=self.keys, use_threads=on_ragged is None, block_size=block),
            pa.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=self.quoted_cells,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pa.csv.ConvertOptions(
                column_types={index: pa.float64() if index in floats else pa.string() for index in self.keys},
                decimal_point=decimal_point,
            ),
        )
        return list(table.columns)

    def typed(self, body: Rows) -> list[pa.ChunkedArray]:
        """In one parallel pass. Only fine measurements become numbers here: ids, codes and 1.10 stay as typed."""
        by_point: dict[str, set[str]] = {".": set(), ",": set()}
        for key, values in zip(self.keys, itertools.zip_longest(*body, fillvalue=""), strict=False):
            filled = [value.strip() for value in values if not cells.is_missing(value)]
            for point, keys in by_point.items():
                is_number = re.compile(rf"(?i)-?(\d*[{point}]?\d+(e[+-]?\d+)?|inf)").fullmatch
                is_fine = re.compile(rf"(?i)-?\d{{0,4}}[{point}]\d{{4}}|.*e-").match
                if any(map(is_fine, filled)) and all(map(is_number, filled)):
                    keys.add(key)
        point = max(by_point, key=lambda point: len(by_point[point]))
        return self._read(by_point[point], point)

    def as_text(self) -> tuple[list[pa.ChunkedArray], Array]:
        """Every cell as text. Rows with too few cells are filled up, and keep their places."""
        ragged: list[tuple[int, str]] = []

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged.append((row.number - 1, row.text))
            return "skip"

        arrays, width = self._read(set(), on_ragged=set_aside), len(self.keys)
        lines = np.arange(len(arrays[0]) + len(ragged)) + self.first_line
        if not ragged:
            return arrays, lines
        rows = []
        for index, text in ragged:
            row = next(csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter), [])
            if "".join(row[width:]).strip():
                raise _too_many_cells(index + self.first_line, len(row), width, self.delimiter)
            rows.append((row + [""] * width)[:width])
        aside = np.array([index for index, _ in ragged])
        order = np.concatenate([np.delete(np.arange(len(lines)), aside), aside]).argsort(kind="stable")
        filled = (pa.array(values, pa.string()) for values in zip(*rows, strict=True))
        return [
            pa.chunked_array([*array.chunks, more]).take(order) for array, more in zip(arrays, filled, strict=True)
        ], lines
