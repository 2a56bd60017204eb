"""The tables in a set of files. A folder with a small file for each image or tile is one table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from cutline.data.table import Table, base_name, stacked, stem, with_constants
from cutline.errors import InputError, blaming
from cutline.formats import annotations
from cutline.formats.geojson import is_geojson
from cutline.formats.sources import Source, origin_of
from cutline.formats.tables import read_table

_TILE_NAME = re.compile(r"(?i)(img|chip|tile|patch)[\W_]*\d+|^[\d\W_]+$")
# Reads one table, and is given with the files that it takes.
Reader = tuple[Callable[[], Table], Sequence[Source]]


def readers(sources: Sequence[Source], container: str | None, sheet: str | None, *, digest: bool) -> list[Reader]:
    """`container` names the archive or the folder that the files are from, if they came in one."""
    bundles = list(_bundles(sources, container))
    found: list[Reader] = []
    for folder, read, members in bundles:
        name = container if container and len(bundles) == 1 else folder if folder != "." else container or "."
        found.append((partial(_read_bundle, name if name != "." else members[0].name, read, members, digest), members))
    taken = {id(member) for _, members in found for member in members}
    rest = [source for source in sources if id(source) not in taken]
    # Class lists, and the lists of images that come with boxes, are no tables.
    if any(read is not _read_tiles for _, read, _ in bundles):
        rest = [one for one in rest if not (annotations.is_class_list(one) or one.name.endswith((".txt", ".data")))]
    return found + [(partial(read_table, source, sheet, digest=digest), [source]) for source in rest]


def _bundles(
    sources: Sequence[Source], container: str | None
) -> Iterator[tuple[str, Callable[[str, Sequence[Source]], Table], list[Source]]]:
    folders: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        folders[str(PurePosixPath(source.name).parent)].append(source)
    lists = [source for source in sources if annotations.is_class_list(source)]
    uses = Counter(base_name(source.name) for source in sources)
    for folder, members in folders.items():
        if voc := list(filter(annotations.is_voc, members)):
            yield folder, annotations.read_voc, voc
        texts = [one for one in members if annotations.is_box_text(one) and not annotations.is_class_list(one)]
        if container and texts and len(texts) + len(lists) > 1:
            # The nearest list is the one that shares most of the folder's path.
            near = sorted(lists, key=lambda one: not folder.startswith(str(PurePosixPath(one.name).parent)))
            names = next(filter(None, map(annotations.read_class_list, near)), {})
            yield folder, partial(annotations.read_box_texts, class_names=names), texts
        roads = [one for one in members if is_geojson(one.data[:100_000]) or b"LINESTRING" in one.data[:4096]]
        tiles = [match[0] for one in roads if (match := _TILE_NAME.search(stem(one.name)))]
        recur = all(uses[base_name(one.name)] > 1 for one in roads)
        if container and roads and (recur or len(set(tiles)) == len(roads)):
            yield folder, _read_tiles, roads


def _read_bundle(
    name: str, read: Callable[[str, Sequence[Source]], Table], members: Sequence[Source], digest: bool
) -> Table:
    with blaming(name):
        table = read(name, members)
    return replace(table, origins=(origin_of(name, members),)) if digest else table


def _read_tiles(name: str, members: Sequence[Source]) -> Table:
    tables = list(map(read_table, members))
    if len({tuple(table.names) for table in tables}) > 1:
        raise InputError("Its tiles are in different formats. Save them all alike.")
    return stacked(name, [with_constants(table, {"tile": stem(table.name)}) for table in tables])
