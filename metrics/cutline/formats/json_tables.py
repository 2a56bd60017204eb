"""Tables in JSON and JSON Lines."""

import io
import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from cutline import limits
from cutline.data.table import INDEX, Table, free_name, stem
from cutline.errors import InputError
from cutline.formats.columns import numbered
from cutline.formats.records import from_arrow, read_frame

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_SAMPLED_BYTES, _SAMPLED_RECORDS = 200_000, 2_000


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
    except RecursionError:
        raise InputError(f"It is nested too deeply. The limit is {limits.NESTING} levels.") from None
    except ValueError as error:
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


def _are_scattered(rows: list[set[Any]]) -> bool:
    """Whether the rows have keys of their own. As columns, those would grow with the square of the rows."""
    return len(set().union(*rows)) > 100 + 4 * max(map(len, rows), default=0)


def _has_scattered_keys(data: bytes) -> bool:
    starts = {0, len(data) // 2, max(0, len(data) - _SAMPLED_BYTES)}
    lines = [line for start in starts for line in data[start : start + _SAMPLED_BYTES].splitlines()]
    return _are_scattered([set(re.findall(rb'"([^"]*+)"\s*:', line)) for line in lines])


def _keys_in(cell: Any) -> set[str]:
    if isinstance(cell, dict):
        return set(cell).union(*map(_keys_in, cell.values()))
    return set().union(*map(_keys_in, cell)) if isinstance(cell, list) else set()


def _without_scattered_keys(cells: list[Any]) -> list[Any]:
    """Objects with such keys stay as JSON text. Keys that most of them share are columns still."""
    sampled = cells[:: len(cells) // _SAMPLED_RECORDS + 1]
    if not _are_scattered(list(map(_keys_in, sampled))):
        return cells
    uses = Counter(key for cell in sampled if isinstance(cell, dict) for key in cell)
    shared = [key for key, count in uses.items() if 2 * count > len(sampled)]

    def as_text(cell: Any) -> str | None:
        return None if cell is None else json.dumps(cell, ensure_ascii=False)

    if not shared:
        return list(map(as_text, cells))
    records = [cell if isinstance(cell, dict) else {"": cell} for cell in cells]
    fields = {key: _without_scattered_keys([record.pop(key, None) for record in records]) for key in shared}
    fields |= {free_name("other", shared): list(map(as_text, records))} if any(records) else {}
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def read_json(name: str, data: bytes) -> Table:
    # Arrow's parser overruns its stack on deep records, and that ends the process.
    limits.refuse_above(_nesting(data), limits.NESTING, "levels of nesting")
    if is_json_lines(data) and not _has_scattered_keys(data):
        import pyarrow.json

        try:
            return from_arrow(name, pyarrow.json.read_json(io.BytesIO(data)))
        except pa.ArrowException:
            pass  # A key changes its type from line to line.
    return read_frame(name, {key: _without_scattered_keys(cells) for key, cells in _columns_in(name, data).items()})


def _columns_in(name: str, data: bytes) -> dict[str, list[Any]]:
    if re.match(rb'\s*\{\s*"[^"]*"\s*:\s*\{\s*"\d+"', data):
        import msgspec

        # Row numbers are most of such a file, and as whole numbers they are read six times faster.
        with suppress(msgspec.DecodeError):
            return _by_row_key(msgspec.json.decode(data, type=dict[str, dict[int, Any]]))
    document = parse_json(data)
    is_bare = isinstance(document, list) and not any(isinstance(item, list | dict) for item in document)
    return {stem(name): document} if is_bare else _json_columns(document)


def _by_row_key(columns: dict[str, dict[Any, Any]]) -> dict[str, list[Any]]:
    """pandas' default layout. As it writes them, all the columns have the same keys, and nothing need be looked up."""
    first = list(next(iter(columns.values())))
    if all(list(one) == first for one in columns.values()):
        return {INDEX: first, **{name: list(one.values()) for name, one in columns.items()}}
    rows = list(dict.fromkeys(key for one in columns.values() for key in one))
    return {INDEX: rows, **{name: list(map(one.get, rows)) for name, one in columns.items()}}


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
    rows = dict.fromkeys(key for value in inner.values() for key in value)
    if all(map(str.isdigit, rows)) or (len(rows) > len(inner) and not all(map(str.isdigit, inner))):
        return _by_row_key(inner)
    return {"id": list(inner), **_json_columns(list(inner.values()))}
