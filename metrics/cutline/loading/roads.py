"""Puts the true roads and each proposed network on the same tiles, in metres."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import shapely

from cutline import limits
from cutline.core.arrays import Array
from cutline.data.files import File
from cutline.data.notes import Note
from cutline.data.table import Table, base_name, stem
from cutline.errors import InputError, blaming, require
from cutline.loading.combine import model_names
from cutline.loading.layouts import road_column
from cutline.tasks.roads.maps import Network, RoadMaps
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
            f"The geometry can't be read in {where(int(unreadable[0]))}"
            + (f" and {len(unreadable) - 1:,} more." if len(unreadable) > 1 else ".")
        )
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    if len(infinite := owners[~(np.abs(points) < 1e12).all(axis=1)]):
        raise InputError(f"A coordinate is not a usable number in {where(infinite[0])}.")
    is_line = np.isin(shapely.get_type_id(geometries), _LINE_TYPES) & ~shapely.is_empty(geometries)
    others = np.flatnonzero(~is_line & ~shapely.is_empty(geometries))
    if len(others) and not is_line.any():
        raise InputError(f"It holds no lines: {where(int(others[0]))} is a {geometries[others[0]].geom_type}.")
    notes = (
        [f"{base_name(name)}: left out {plural(len(others), 'record')} other than lines, from {where(int(others[0]))}."]
        if len(others)
        else []
    )
    rows: dict[str, list[int]] = defaultdict(list)
    for row, tile in enumerate(tiles):
        rows[tile_key(tile) or tile] += [row] if is_line[row] else []
    on_the_globe = bool((np.abs(points) <= (180, 90)).all())
    if in_degrees is None:
        # Half a degree is 55 km, which few roads run without a junction.
        in_degrees = not is_line.any() or bool(np.median(shapely.length(shapely.get_parts(geometries[is_line]))) < 0.5)
    return RoadFile(name, {tile: geometries[held] for tile, held in rows.items()}, in_degrees and on_the_globe, notes)


def read_roads(table: Table) -> RoadFile:
    column = road_column(table)
    if column is None:
        raise InputError("It holds no roads. Roads are GeoJSON, or a table with a column of WKT lines.")
    keys = {re.sub(r"[\W_]", "", other.name).lower(): other for other in table.columns}
    tile = next((keys[key] for key in _TILE_KEYS if key in keys), None)
    tiles = [text or "" for text in tile.text.to_pylist()] if tile else [stem(table.name)] * len(table)
    if column.name != "geojson":
        with np.errstate(invalid="ignore"):
            texts = np.array(column.text.fill_null("LINESTRING EMPTY").to_pylist(), dtype=object)
            geometries = shapely.from_wkt(texts, on_invalid="ignore")
        in_degrees = False if "pix" in column.name.lower() else None
        return _road_file(table.name, geometries, tiles, lambda row: f"row {table.line(row):,}", in_degrees)
    geometries = shapely.from_geojson(np.array(column.text.to_pylist(), dtype=object), on_invalid="ignore")
    codes, systems = table["crs"].keys
    for code, system in enumerate(systems.to_pylist()):
        geometries[codes == code] = _in_degrees(geometries[codes == code], system)
    return _road_file(
        table.name, geometries, tiles, lambda row: f"record {table.line(row):,}", bool(len(systems)) or None
    )


def _in_degrees(geometries: Array, system: str) -> Array:
    import pyproj

    # The code comes last, after any version of the register: EPSG:6.6:32633.
    code = re.search(r"(?i)EPSG\b.*\b(\d+)\s*$", system)
    try:
        source = f"EPSG:{code[1]}" if code else "OGC:CRS84" if "CRS84" in system.upper() else system
        transformer = pyproj.Transformer.from_crs(source, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"Its coordinate system, {quoted(system)}, is unknown.") from None
    return np.asarray(shapely.transform(geometries, transformer.transform, interleaved=False))


def build_maps(true_file: File, proposals: Sequence[File]) -> RoadMaps:
    limits.refuse_above(len(proposals), limits.MODELS, "models")
    sources, files = [true_file, *proposals], []
    for source in sources:
        with blaming(source.table.name):
            files.append(read_roads(source.table))
    truth = files[0]
    if truth.is_empty:
        raise InputError("The truth holds no roads.", file=truth.name)
    metres_per_unit = next(
        (one.options.metres_per_unit for one in sources if one.options.metres_per_unit is not None), None
    )
    # GDAL's six numbers, from pixels to longitude and latitude.
    transform = next((source.options.transform for source in sources if source.options.transform), None)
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
        cause = "The roads are in pixels or other plain units, and APLS needs metres."
        raise InputError(cause, option="metres_per_unit")
    if in_pixels and metres_per_unit is not None:
        require("number of metres a unit", metres_per_unit, 0, 1e6, ends=False)
    on_tiles = [_on_truths_tiles(file, files[0], notes) for file in files]
    scale = metres_per_unit if in_pixels else None
    to_metres = {
        tile: _projection([held[tile] for held in on_tiles if tile in held], scale)
        for tile in dict.fromkeys(chain(*on_tiles))
    }
    titles = model_names([(file.name, [stem(file.name)], False) for file in files[1:]], is_split=False)
    networks = []
    for index, (source, held, [name]) in enumerate(zip(sources, on_tiles, [[stem(truth.name)], *titles], strict=True)):
        tiles = {tile: shapely.transform(lines, to_metres[tile], interleaved=False) for tile, lines in held.items()}
        if not all(shapely.length(lines).sum() <= _LONGEST_TILE_METRES for lines in tiles.values()):
            cause = f"A tile has over {_LONGEST_TILE_METRES // 1000:,} km of road, which is the limit. Check the units."
            raise InputError(cause, file=source.table.name)
        unscored = {tile: tiles.pop(tile) for tile in held if tile not in truth.tiles}
        networks.append(Network(name=name, id=source.id, colour=index - 1, tiles=tiles, unscored=unscored))
    return RoadMaps(truth=networks[0], models=networks[1:], y_runs_down=bool(in_pixels), notes=tuple(map(Note, notes)))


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
    extra = {tile: file.tiles[tile] for tile in unknown if len(file.tiles[tile])}
    return {tile: file.tiles.get(tile, np.array([], dtype=object)) for tile in truth.tiles} | extra


def _projection(versions: list[Array], scale: float | None) -> Callable[[Array, Array], Any]:
    """To metres: by the scale, or else by a transverse Mercator projection centred on the tile."""
    points = shapely.get_coordinates(np.concatenate(versions)[:1])
    if scale is not None or not len(points):
        return lambda x, y: (x * (scale or 1), y * (scale or 1))
    import pyproj

    return pyproj.Proj(proj="tmerc", lon_0=points[0, 0], lat_0=points[0, 1], ellps="WGS84")
