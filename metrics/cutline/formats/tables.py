"""From a file's bytes to a table, by its contents and whatever its name."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa

from cutline import limits
from cutline.data.table import Table
from cutline.errors import InputError, blaming
from cutline.formats.annotations import read_coco
from cutline.formats.arff import is_arff, read_arff
from cutline.formats.arrays import read_arrays
from cutline.formats.delimited import as_utf8, read_delimited
from cutline.formats.geojson import is_geojson, read_geojson
from cutline.formats.json_tables import parse_json, read_json
from cutline.formats.records import read_frame, read_parquet
from cutline.formats.sources import Source, is_npz
from cutline.formats.spreadsheets import read_workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_json(utf8: bytes) -> bool:
    """A first line that is a comment or a Markdown fence is passed over here, so that the parser can name it."""
    return re.match(rb'(?:(?://|```|#)[^\r\n]*)?\s*(\{\s*["}]|\[\s*[\[\]{]|\[[^\]]*+\]\s*\Z)', utf8) is not None


def read_table(source: Source, sheet: str | None = None, *, digest: bool = False) -> Table:
    """With `digest`, the table records its file's size and SHA-256."""
    with blaming(source.name), ThreadPoolExecutor(1) as beside:
        origin = beside.submit(source.origin) if digest else None
        try:
            table = _parsed(source, sheet)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError, csv.Error) as error:
            if "straddl" in str(error):
                raise InputError(f"A row is longer than the limit of {limits.ROW_BYTES >> 20} MB.") from None
            raise InputError(f"It is damaged, or not a table: {str(error).splitlines()[0][:200]}") from None
        return replace(table, origins=(origin.result(),)) if origin else table


def _parsed(source: Source, sheet: str | None) -> Table:
    name, data = source.name, source.data
    if not data or data.isspace():
        raise InputError("It is empty.")
    if data.startswith(b"PAR1"):
        return read_parquet(name, data)
    if data.startswith(b"\x93NUMPY") or is_npz(data):
        return read_arrays(name, data, sheet)
    if data.startswith(_WORKBOOKS):
        return read_workbook(name, data, sheet)
    if re.match(rb"\x80[\x02-\x05]", data):
        raise InputError("It is a pickle, which could run code and so is never opened. Save it as CSV or Parquet.")
    text = as_utf8(data)
    if is_arff(text):
        return read_arff(name, text)
    if not is_json(text):
        # A model that found no roads writes only the header.
        is_bare = re.fullmatch(rb"[^\r\n]{0,80}WKT[^\r\n]{0,80}\s*", text)
        return read_frame(name, {"WKT": []}) if is_bare else read_delimited(name, text)
    is_record = re.match(rb"\s*\{", text)
    if is_record and is_geojson(text):
        return read_geojson(name, parse_json(text))
    if (is_record and b'"annotations"' in text and b'"images"' in text) or re.fullmatch(rb"\s*\[\s*\]\s*", text):
        return read_coco(name, parse_json(text))
    return read_json(name, text)
