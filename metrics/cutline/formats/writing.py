"""Tables to bytes, and bytes to a file, so that a failure leaves an earlier one whole."""

import io
import os
import secrets
from codecs import BOM_UTF8
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from cutline.data.cells import as_text, is_text
from cutline.data.repeats import decoded_size
from cutline.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_START = r"\s*[=+\-@]|[\t\r]"


def unescape_formulas(text: Any) -> Any:
    """Removes the apostrophe that `spreadsheet_csv` puts before a text that could run as a formula."""
    return pc.replace_substring_regex(text, f"^'({_FORMULA_START})", r"\1")


def spreadsheet_csv(table: pa.Table) -> bytes:
    """CSV in which no text can run as a formula, with a BOM so that Excel reads it as UTF-8."""
    import pyarrow.csv

    def escape_formulas(text: Any) -> Any:
        is_number = pc.match_substring_regex(text, r"^[+-]?(\d+([.,]\d*)*|\.\d+)([eE][+-]?\d+)?%?$")
        return pc.if_else(is_number, text, pc.replace_substring_regex(text, f"^({_FORMULA_START})", r"'\1"))

    plain = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_temporal)
    columns = [
        values
        if any(test(values.type) for test in plain)
        else escape_formulas(values if is_text(values) else as_text(values))
        for values in table.columns
    ]
    sink = io.BytesIO()
    sink.write(BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns, names=escape_formulas(pa.array(table.column_names)).to_pylist()), sink)
    return sink.getvalue()


def frame_bytes(frame: pd.DataFrame, name: str) -> bytes:
    return table_bytes(pa.Table.from_pandas(frame, preserve_index=False), name)


def table_bytes(table: pa.Table, name: str) -> bytes:
    """Parquet or CSV, as the file's name asks."""
    if not name.lower().endswith((".parquet", ".pq")):
        return spreadsheet_csv(table).removeprefix(BOM_UTF8)
    return parquet_bytes(table)


def parquet_bytes(table: pa.Table, compression: str = "snappy") -> bytes:
    import pyarrow.parquet

    # Scores seldom repeat, so a dictionary of them would only cost time.
    options: dict[str, Any] = {
        "use_dictionary": [one.name for one in table.schema if not pa.types.is_floating(one.type)]
    }
    if any(map(decoded_size, table.columns)):
        # Where a dictionary changes or grows large, the writer would spell out the rest of its texts.
        table, options = table.unify_dictionaries(), {"dictionary_pagesize_limit": 2**30}
    sink = io.BytesIO()
    pyarrow.parquet.write_table(table, sink, compression=compression, **options)
    return sink.getvalue()


def refuse_overwriting(output: str | PathLike[str], inputs: Iterable[object]) -> None:
    target = Path(output)
    for path in inputs:
        if isinstance(path, str | PathLike) and target.exists() and Path(path).exists() and target.samefile(path):
            raise InputError("The output would overwrite an input. Give it another name.", file=str(output))


def save(output: str | PathLike[str], data: bytes) -> None:
    target = Path(output).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe must be written to, never replaced.
            target.write_bytes(data)
            return
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"It can't be written: {(error.strerror or str(error)).lower()}.", file=str(output)) from None
