"""From a file's bytes to a table, by its contents and whatever its name."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from cutline.data.table import Table
from cutline.errors import InputError, blaming
from cutline.formats.delimited import as_utf8, read_delimited
from cutline.formats.records import read_json, read_parquet
from cutline.formats.sources import Source
from cutline.formats.spreadsheets import read_workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_json(utf8: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["}]|\[\s*[\[\]{])', utf8) is not None


def read_table(source: Source, sheet: str | None = None, *, digest: bool = False) -> Table:
    """With `digest`, the table records its file's size and SHA-256."""
    with blaming(source.name), ThreadPoolExecutor(1) as beside:
        origin = beside.submit(source.origin) if digest else None
        try:
            table = _parsed(source, sheet)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError, csv.Error) as error:
            raise InputError(f"It is damaged, or not a table: {str(error).splitlines()[0][:200]}") from None
        if not len(table):
            raise InputError("It has no rows of data.")
        table.origins = [origin.result()] if origin else []
        return table


def _parsed(source: Source, sheet: str | None) -> Table:
    if not source.data or source.data.isspace():
        raise InputError("It is empty.")
    if source.data.startswith(b"PAR1"):
        return read_parquet(source.name, source.data)
    if source.data.startswith(_WORKBOOKS):
        return read_workbook(source.name, source.data, sheet)
    text = as_utf8(source.data)
    return read_json(source.name, text) if is_json(text) else read_delimited(source.name, text)
