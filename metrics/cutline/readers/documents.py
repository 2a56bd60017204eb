"""What a file holds, whatever its name: a table of predictions, boxes, roads or pictures."""

import re
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from cutline.data.table import Table
from cutline.errors import InputError, blaming
from cutline.formats.delimited import as_utf8
from cutline.formats.records import parse_json, read_frame
from cutline.formats.sources import Pictures, Source, unpack
from cutline.formats.tables import is_json, read_table
from cutline.loading.boxes import BoxFile, boxes_in, read_coco

if TYPE_CHECKING:
    from cutline.loading.roads import RoadFile

Document: TypeAlias = "Table | BoxFile | RoadFile"


def read_document(source: Source, sheet: str | None = None, *, digest: bool = False) -> Document:
    with blaming(source.name):
        if re.match(rb"[\xef\xbb\xbf\xff\xfe\s\0]*[\[{]", source.data) and is_json(text := as_utf8(source.data)):
            is_record = text.lstrip()[:1] == b"{"
            if is_record and re.search(rb'"type"\s*:\s*"(Feature|FeatureCollection|(Multi)?LineString)"', text):
                from cutline.loading.roads import read_geojson

                return read_geojson(source.name, parse_json(text))
            if (is_record and b'"annotations"' in text and b'"images"' in text) or re.fullmatch(
                rb"\s*\[\s*\]\s*", text
            ):
                boxes = read_coco(source.name, parse_json(text))
                boxes.table.origins = [source.origin()] if digest else []
                return boxes
        if re.fullmatch(rb"[^\r\n]{0,80}WKT[^\r\n]{0,80}\s*", source.data):
            from cutline.loading.roads import RoadFile

            return RoadFile(source.name, {}, in_degrees=False)
        return _by_columns(read_table(source, sheet, digest=digest))


def _by_columns(table: Table) -> Document:
    for column in table.columns:
        first = column.sample[0] if column.sample else None
        if "wkt" in column.name.lower() or (isinstance(first, str) and re.match(r"(?i)\s*(MULTI)?LINESTRING", first)):
            from cutline.loading.roads import read_wkt

            return read_wkt(table, column)
    return boxes_in(table) or table


def joined_tiles(archive: str, documents: list[Any]) -> list[Any]:
    """The road files of one archive are one network where each holds other tiles."""
    if len(documents) < 2 or any(isinstance(document, Table | BoxFile | Pictures) for document in documents):
        return documents
    from cutline.loading.roads import merged_tiles

    merged = merged_tiles(archive, documents)
    return [merged] if merged else documents


def read_documents(items: list[Any], kind: type, needs: str, *, digest: bool = False) -> list[Any]:
    """The documents in paths and data frames, which must all be of one kind."""
    documents = []
    for place, item in enumerate(items):
        if isinstance(item, str | PathLike):
            sources = [found for found in unpack(Source.from_path(item)) if isinstance(found, Source)]
            name, found = (
                str(item),
                joined_tiles(str(item), [read_document(source, digest=digest) for source in sources]),
            )
        else:
            with blaming(name := f"frame {place + 1}"):
                found = [_by_columns(read_frame(name, item))]
        if not found or not all(isinstance(document, kind) for document in found):
            raise InputError(needs, file=name)
        documents += found
    return documents
