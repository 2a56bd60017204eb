"""GeoJSON as a table with a row for each feature."""

import json
import re
from typing import Any

from cutline.data.table import Table, stem
from cutline.errors import InputError
from cutline.formats.records import read_frame

HEADERS = ["tile", "geojson", "crs"]
_NO_LINE = {"type": "LineString", "coordinates": []}


def is_geojson(utf8: bytes) -> bool:
    return re.search(rb'"type"\s*:\s*"(Feature|FeatureCollection|(Multi)?LineString)"', utf8) is not None


def read_geojson(name: str, document: Any) -> Table:
    """A feature that names no tile is on the tile that has the file's name."""
    try:
        features = document if isinstance(document, list) else document.get("features", [document]) or [_NO_LINE]
        shapes = [json.dumps(feature.get("geometry", feature) or _NO_LINE) for feature in features]
        tiles = [_tile(feature.get("properties") or {}) or stem(name) for feature in features]
        crs = {} if isinstance(document, list) else (document.get("crs") or {}).get("properties", {})
        crs = str(crs.get("name") or (f"EPSG:{crs['code']}" if "code" in crs else ""))
    except AttributeError, TypeError:
        raise InputError("It is not GeoJSON: it needs a list of features, each with a geometry.") from None
    return read_frame(name, dict(zip(HEADERS, [tiles, shapes, [crs] * len(shapes)], strict=True)))


def _tile(properties: dict[str, Any]) -> str | None:
    return next(
        (str(value) for key, value in properties.items() if re.fullmatch("(?i)image_?id|tile(_?id)?", key)), None
    )
