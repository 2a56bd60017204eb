"""Road networks from GeoJSON or from a table of WKT lines, tile by tile and in metres."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from cutline import limits
from cutline.core.arrays import Array
from cutline.core.goals import require
from cutline.data.predictions import Loaded
from cutline.data.table import Column, Table, free_name
from cutline.errors import InputError, blaming
from cutline.formats.sources import base_name, stem
from cutline.wording import listing, plural, quoted

_TILE_KEYS = ("imageid", "tile", "tileid", "image")
_LINE_TYPES = (shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING)
# No street map is this long in one tile, so the units must be wrong. It would also be millions of control points.
_LONGEST_TILE_METRES = 50_000_000


@dataclass(eq=False)
class RoadFile:
    """Lines by tile, in degrees of longitude and latitude or else in pixels."""

    name: str
    tiles: dict[str, Array]
    in_degrees: bool
    notes: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not any(map(len, self.tiles.values()))


def tile_key(name: str) -> str | None:
    """SpaceNet's files and rows spell one tile in several ways, which all hold its area and number."""
    match = re.search(r"(AOI_\d+_[A-Za-z]+)?.*?((?:img|chip)\d+)", name[max(0, name.find("AOI_")) :])
    return match and "_".join(filter(None, match.groups()))


def _road_file(
    name: str, geometries: Array, tiles: Sequence[str], where: Callable[[int], str], in_degrees: bool | None
) -> RoadFile:
    if len(unreadable := np.flatnonzero(shapely.is_missing(geometries))):
        raise InputError(
            f"The geometry can't be read in {where(unreadable[0])}"
            + (f" and {len(unreadable) - 1:,} more." if len(unreadable) > 1 else ".")
        )
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    if len(infinite := owners[~(np.abs(points) < 1e12).all(axis=1)]):
        raise InputError(f"A coordinate is not a usable number in {where(infinite[0])}.")
    is_line = np.isin(shapely.get_type_id(geometries), _LINE_TYPES) & ~shapely.is_empty(geometries)
    others = np.flatnonzero(~is_line & ~shapely.is_empty(geometries))
    if len(others) and not is_line.any():
        raise InputError(f"It holds no lines: {where(others[0])} is a {geometries[others[0]].geom_type}.")
    notes = (
        [f"{base_name(name)}: left out {plural(len(others), 'record')} other than lines, from {where(others[0])}."]
        if len(others)
        else []
    )
    rows: dict[str, list[int]] = defaultdict(list)
    for row, tile in enumerate(tiles):
        rows[tile_key(tile) or tile] += [row] if is_line[row] else []
    on_the_globe = bool((np.abs(points) <= (180, 90)).all())
    if in_degrees is None:
        # Half a degree is 55 km, which few roads run without a junction.
        in_degrees = not is_line.any() or bool(np.median(shapely.length(geometries[is_line])) < 0.5)
    return RoadFile(name, {tile: geometries[own] for tile, own in rows.items()}, in_degrees and on_the_globe, notes)


def read_geojson(name: str, document: Any) -> RoadFile:
    try:
        features = document if isinstance(document, list) else document.get("features", [document])
        shapes = [feature.get("geometry", feature) or {"type": "LineString", "coordinates": []} for feature in features]
        details = [
            {key.replace("_", "").lower(): value for key, value in (feature.get("properties") or {}).items()}
            for feature in features
        ]
        crs = (
            "" if isinstance(document, list) else str((document.get("crs") or {}).get("properties", {}).get("name", ""))
        )
    except (AttributeError, TypeError):
        raise InputError("It is not GeoJSON: it needs a list of features, each with a geometry.") from None
    geometries = shapely.from_geojson(
        np.array([json.dumps(shape) for shape in shapes], dtype=object), on_invalid="ignore"
    )
    if code := re.search(r"EPSG:+(\d+)", crs):
        geometries = _in_degrees(geometries, int(code[1]))
    tiles = [str(next((detail[key] for key in _TILE_KEYS[:3] if key in detail), stem(name))) for detail in details]
    roads = _road_file(name, geometries, tiles, lambda row: f"record {row + 1:,}", in_degrees=True if code else None)
    roads.tiles = roads.tiles or {tile_key(stem(name)) or stem(name): geometries}
    return roads


def _in_degrees(geometries: Array, epsg: int) -> Array:
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(epsg, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"Its coordinate system, EPSG:{epsg}, is unknown.") from None
    return np.asarray(shapely.transform(geometries, transformer.transform, interleaved=False))


def read_wkt(table: Table, column: Column) -> RoadFile:
    tile = next((c for c in table.columns if re.sub(r"[\W_]", "", c.name).lower() in _TILE_KEYS), None)
    tiles = [text or "" for text in tile.text.to_pylist()] if tile else [stem(table.name)] * len(table)
    with np.errstate(invalid="ignore"):
        geometries = shapely.from_wkt(
            np.array(column.text.fill_null("LINESTRING EMPTY").to_pylist(), dtype=object), on_invalid="ignore"
        )
    in_degrees = False if "pix" in column.name.lower() else None
    return _road_file(table.name, geometries, tiles, lambda row: f"row {table.line(row):,}", in_degrees)


def merged_tiles(name: str, files: Sequence[RoadFile]) -> RoadFile | None:
    """Files that each hold other, numbered tiles, as one network. None where they are rival networks."""
    tiles = {tile: lines for file in files for tile, lines in file.tiles.items()}
    if len(tiles) < sum(len(file.tiles) for file in files) or not all(map(tile_key, tiles)):
        return None
    return RoadFile(
        name,
        tiles,
        all(file.in_degrees or file.is_empty for file in files),
        [note for file in files for note in file.notes],
    )


@dataclass(eq=False)
class Network:
    """Lines in metres, for each of the truth's tiles."""

    name: str
    tiles: dict[str, Array]
    colour: int = 0


@dataclass(eq=False)
class RoadMaps(Loaded):
    truth: Network
    models: list[Network]
    # Pixel rows count downward.
    y_runs_down: bool
    task: str = "roads"


def build_maps(
    truth: RoadFile, proposals: Sequence[RoadFile], metres_per_unit: float | None, transform: Sequence[float] | None
) -> RoadMaps:
    """`transform` is GDAL's six numbers, from pixels to longitude and latitude."""
    limits.refuse_above(len(proposals), limits.MODELS, "models")
    if truth.is_empty:
        raise InputError("The truth holds no roads.", file=truth.name)
    files = [truth, *proposals]
    notes = [note for file in files for note in file.notes]
    if transform is not None:
        files = [file if file.in_degrees else _transformed(file, transform) for file in files]
    in_pixels = [file for file in files if not file.in_degrees and not file.is_empty]
    if in_pixels and any(file.in_degrees and not file.is_empty for file in files):
        cause = (
            "It is in pixels, and another file is in degrees. They need the tile's transform: longitude, degrees a "
            "pixel, 0, latitude, 0, degrees a pixel (negative)."
        )
        raise InputError(cause, option="transform", file=in_pixels[0].name)
    if in_pixels and metres_per_unit is None:
        raise InputError(
            "It is in pixels or other plain units, and APLS needs metres.",
            option="metres_per_unit",
            file=in_pixels[0].name,
        )
    if in_pixels and metres_per_unit is not None:
        require("number of metres a unit", metres_per_unit, 0, 1e6, ends=False)
    networks: list[Network] = []
    tiles = [_on_truths_tiles(file, files[0], notes) for file in files]
    to_metres = {
        tile: _projection([own[tile] for own in tiles], metres_per_unit if in_pixels else None) for tile in truth.tiles
    }
    for place, (file, own) in enumerate(zip(files, tiles, strict=True)):
        with blaming(file.name):
            lines = {tile: shapely.transform(own[tile], to_metres[tile], interleaved=False) for tile in own}
            for tile in lines.values():
                if not shapely.length(tile).sum() <= _LONGEST_TILE_METRES:
                    raise InputError(
                        f"A tile has over {_LONGEST_TILE_METRES // 1000:,} km of road, which is the limit. Check the "
                        "units."
                    )
        networks.append(Network(free_name(stem(file.name), [other.name for other in networks[1:]]), lines, place - 1))
    return RoadMaps(networks[0], networks[1:], y_runs_down=bool(in_pixels), notes=notes)


def _transformed(file: RoadFile, transform: Sequence[float]) -> RoadFile:
    if (
        len(transform) != 6
        or not (np.abs(np.array(transform)[[0, 3]]) <= (180, 90)).all()
        or not np.isfinite(transform).all()
    ):
        raise InputError(
            "A transform is six numbers, of which the first is a longitude and the fourth a latitude.",
            option="transform",
        )
    if len(file.tiles) > 1:
        raise InputError("A transform places one tile, and this file has several. Save it in degrees.", file=file.name)
    matrix = np.reshape(transform, (2, 3))
    tiles = {
        tile: shapely.transform(lines, lambda points: matrix[:, 0] + points @ matrix[:, 1:].T)
        for tile, lines in file.tiles.items()
    }
    return RoadFile(file.name, tiles, in_degrees=True)


def _on_truths_tiles(file: RoadFile, truth: RoadFile, notes: list[str]) -> dict[str, Array]:
    if len(file.tiles) == len(truth.tiles) == 1:
        return dict(zip(truth.tiles, file.tiles.values(), strict=True))
    unknown = [tile for tile in file.tiles if tile not in truth.tiles]
    if len(unknown) == len(file.tiles) and not file.is_empty:
        raise InputError(
            f"None of its tiles ({listing(unknown)}) is among the truth's ({listing(truth.tiles)}).", file=file.name
        )
    name = quoted(stem(file.name))
    if unknown and not file.is_empty:
        notes.append(f"{name} has tiles that the truth lacks, which are left out: {listing(unknown)}.")
    if absent := [tile for tile in truth.tiles if tile not in file.tiles]:
        notes.append(f"{name} has nothing for {listing(absent)}, and so scores 0 there.")
    return {tile: file.tiles.get(tile, np.array([], dtype=object)) for tile in truth.tiles}


def _projection(versions: list[Array], scale: float | None) -> Callable[[Array, Array], Any]:
    """To metres: by the scale, or else by a transverse Mercator projection centred on the tile."""
    points = shapely.get_coordinates(np.concatenate(versions)[:1])
    if scale is not None or not len(points):
        return lambda x, y: (x * (scale or 1), y * (scale or 1))
    import pyproj

    return pyproj.Proj(proj="tmerc", lon_0=points[0, 0], lat_0=points[0, 1], ellps="WGS84")
