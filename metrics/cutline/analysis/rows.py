"""The rows behind a figure: picking, filtering and sorting them, and their pictures."""

import base64
import binascii
import io
import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline import wording
from cutline.analysis.pairing import pair
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Array
from cutline.core.metrics import OUTCOMES
from cutline.data import cells, dates
from cutline.data.cells import as_text
from cutline.data.predictions import Rows
from cutline.data.repeats import is_dictionary_encoded
from cutline.data.table import Column, free_name
from cutline.errors import InputError
from cutline.formats.sources import Pictures
from cutline.tasks.binary import BinaryModel
from cutline.typed import typed_number
from cutline.wording import quoted

SHORTCUTS = {
    "mistakes": "Most confident mistakes",
    "close": "Closest calls",
    "disagree": "Models disagree",
    "all": "All rows",
}
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "": operator.eq,
}
_LONGEST_CELL = 70
_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_PICTURE_PIXELS = 80_000_000


def why_no_rows(model: BinaryModel) -> str | None:
    if model.is_summary:
        return "A summary holds counts, not rows. Open a sample of the full data to look at rows."
    return None if model.missed is None else "Detections are looked at image by image, on the Detection page."


def outcomes_of(model: BinaryModel, threshold: float, indices: Array, names: Mapping[str, str] = OUTCOMES) -> pa.Array:
    flagged, real = model.flags(threshold)[indices], model.labels[indices]
    return pa.array(names.values()).take(~real * 2 + ~flagged)


def pick_rows(
    model: BinaryModel, threshold: float, view: str, others: Sequence[tuple[BinaryModel, float]] = ()
) -> Array:
    """Places among the model's rows, the most telling first. `view` is a key of OUTCOMES or of SHORTCUTS."""
    flagged, real = model.flags(threshold), model.labels
    if view in OUTCOMES:
        chosen = (flagged == (view in ("tp", "fp"))) & (real == (view in ("tp", "fn")))
    elif view == "disagree":
        chosen = np.zeros(len(real), dtype=bool)
        for other, other_threshold in others:
            if indices := pair(model, other).indices:
                chosen[indices[0]] |= flagged[indices[0]] != other.flags(other_threshold)[indices[1]]
    else:
        chosen = flagged != real if view == "mistakes" else np.ones(len(real), dtype=bool)
    found = np.flatnonzero(chosen)
    if view == "all":
        return found
    with np.errstate(invalid="ignore", over="ignore"):
        distance = np.abs(model.scores[found] - threshold)
    return np.asarray(found[(distance if view == "close" else -distance).argsort()])


def filtered(rows: Rows, indices: Array, column: Column, query: str) -> Array:
    """Numbers and dates take a value, or a bound such as ">= 5". Text is matched whole, or failing that in part."""
    at, query = rows.in_table(indices), query.strip()
    sign, value = re.fullmatch(r"([<>]?=?)\s*(.*)", query, re.DOTALL).groups()  # type: ignore[union-attr]
    if column.is_date:
        if dates.period_named(value) is None:
            raise InputError(
                f"{quoted(column.name)} holds dates. Type one such as 2026-03-01 or 2026-03, or a bound such as "
                "> 2026-03-01."
            )
        return indices.compress(dates.in_periods(rows.table.days(column)[at], value, _COMPARISONS[sign]))
    if column.is_number:
        # A float can't tell long ids apart.
        if sign in ("", "=") and re.fullmatch(r"\d{15,}", value):
            return indices.compress(column.holds(value)[at])
        try:
            return indices.compress(_COMPARISONS[sign](column.numbers[at], typed_number(value)))
        except InputError:
            raise InputError(f"{quoted(column.name)} holds numbers. Type one, or a bound such as > 5.") from None
    codes, texts = column.keys
    found = pc.equal(pc.utf8_lower(texts), query.lower())
    if not pc.any(found).as_py() or is_long_text(column):
        found = pc.match_substring(texts, query, ignore_case=True)
    return indices.compress(np.append(found.to_numpy(zero_copy_only=False), False)[codes[at]])


def is_long_text(column: Column) -> bool:
    """Whether a table's cell would cut off some of it."""
    is_text = cells.is_text(column.values) or is_dictionary_encoded(column.values)
    return column.is_plain and is_text and any(len(cell) > _LONGEST_CELL for cell in column.sample)


def scores_of(model: BinaryModel, indices: Array, others: Sequence[BinaryModel]) -> dict[str, Array]:
    """Each model's score on some of the first one's rows. A model that can't be paired with it is left out."""
    found = {f"Score of {model.name}": model.to_file_units(model.scores[indices])}
    for other in others:
        if paired := pair(model, other).indices:
            scores = np.full(len(model.rows), np.nan)
            scores[paired[0]] = other.to_file_units(other.scores[paired[1]])
            found[f"Score of {other.name}"] = scores[indices]
    return found


def sorted_by(rows: Rows, indices: Array, column: Column, *, descending: bool) -> Array:
    at = rows.in_table(indices)
    keys = pa.array(column.numbers[at], from_pandas=True) if column.is_number else column.text.take(at).combine_chunks()
    keys = pa.array(rows.table.days(column)[at]) if column.is_date and cells.is_text(column.values) else keys
    order: Array = pc.array_sort_indices(keys, "descending" if descending else "ascending").to_numpy()
    return indices[order]


def rows_table(rows: Rows, indices: Array, leading: dict[str, Any]) -> pa.Table:
    """The rows with all their columns but pictures, after their row numbers and the `leading` columns."""
    at = rows.in_table(indices)
    from_file = {}
    for column in rows.table.columns:
        if not column.is_picture:
            values = column.values.take(at)
            from_file[column.name] = Column("", values).text if values.type.num_fields else values
    added = {free_name(name, from_file): values for name, values in {"Row": rows.table.line(at), **leading}.items()}
    return pa.table(added | from_file)


def rows_as_text(table: pa.Table, most_columns: int = 100, longest: int = 200) -> TextTable:
    shown = table.select(range(min(most_columns, table.num_columns)))
    columns = [[wording.shortened(cell or "", longest) for cell in as_text(one).to_pylist()] for one in shown.columns]
    return TextTable([name[:longest] for name in shown.column_names], list(map(list, zip(*columns, strict=True))))


def picture_column(rows: Rows, archives: Sequence[Pictures]) -> Column | None:
    """The column that holds images, or else the one whose values best name those in an uploaded zip."""
    columns = rows.table.columns
    if embedded := next((column for column in columns if column.is_picture), None):
        return embedded
    hits = {
        column: len({str(cell) for cell in column.sample[:100] if any(cell in archive for archive in archives)})
        for column in (columns if archives else [])
        if column.name not in rows.roles
    }
    best = max(hits, key=hits.__getitem__, default=None)
    return best if best and hits[best] else None


def picture_bytes(cell: object, archives: Sequence[Pictures], *, embedded: bool) -> bytes | None:
    """A name is only ever looked up in the uploaded zips, never on the disk or the network."""
    if isinstance(cell, bytes) or cell is None:
        return cell
    if not embedded:
        return next(filter(None, (archive.get(cell) for archive in archives)), None)
    try:
        return base64.b64decode(str(cell).rpartition(",")[2])
    except binascii.Error, ValueError:
        return None


def thumbnail(data: bytes | None, side: int, *, as_png: bool = False) -> tuple[str, tuple[int, int]] | None:
    """A data URI drawn afresh from the pixels, and the original size. None for anything but a plain image."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data or b""), formats=_PICTURE_FORMATS) as image:
            size = image.size
            if size[0] * size[1] > _PICTURE_PIXELS:
                return None
            image.thumbnail((side, side))
            kind, sink = "png" if as_png or max(size) <= 128 else "jpeg", io.BytesIO()
            image.convert("RGBA" if as_png else "RGB").save(sink, kind)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None
    return f"data:image/{kind};base64,{base64.b64encode(sink.getvalue()).decode()}", size
