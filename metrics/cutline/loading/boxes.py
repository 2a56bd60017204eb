"""Object detection input: COCO JSON, or a table of boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cutline import limits
from cutline.core.arrays import Array
from cutline.core.lazy import cached_property
from cutline.data import cells
from cutline.data.predictions import Loaded
from cutline.data.table import Column, Table, free_name
from cutline.errors import InputError, blaming
from cutline.formats.records import read_frame
from cutline.formats.sources import Origin, base_name, stem
from cutline.loading import names
from cutline.wording import listing, plural, quoted, with_examples

_CORNERS = [
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("x0", "y0", "x1", "y1"),
    ("left", "top", "right", "bottom"),
]
_STARTS = [("x", "y"), ("xmin", "ymin"), ("left", "top"), ("x1", "y1")]
_CENTRES = [("cx", "cy"), ("xcenter", "ycenter"), ("centerx", "centery"), ("xcentre", "ycentre")]
_SIZES = [("w", "h"), ("width", "height")]
_BOX = frozenset(["bbox", "box"])
_IMAGE = frozenset(["image", "img", "filename", "file", "frame", "imageid", "picture", "tile"])
_CLASS = frozenset(["class", "category", "label", "name", "cls", "species", "type", "kind", "tag"])


@dataclass(eq=False)
class BoxFile:
    """`xywh` has shape (boxes, 4), with NaN where a row only lists an image that has no objects."""

    table: Table
    image: Column
    # Such as a class's number and its name.
    categories: list[Column]
    xywh: Array
    scores: Array | None
    # From COCO truth: each image's file name and size, and each class's name, by id.
    images: dict[str, dict[str, Any]] | None = None
    classes: dict[str, str] = field(default_factory=dict)

    # How the boxes were read, where that was a guess.
    layout: str = ""

    @property
    def category(self) -> Column | None:
        return self.categories[0] if self.categories else None

    @property
    def is_scored(self) -> bool:
        """Open Images gives every true box a confidence of 1."""
        return self.scores is not None and not (len(self.scores) and (self.scores == 1).all())

    @cached_property
    def units(self) -> str | None:
        largest = np.nanmax(self.xywh, initial=0)
        return "pixels" if largest > 10 else "shares" if 0 < largest <= 1.1 else None

    def record(self, rows: Array) -> str:
        more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
        return f"record {', '.join(f'{self.table.line(row):,}' for row in rows[:3])}{more}"


def _by_key(table: Table) -> dict[str, Column]:
    """By name, less the word "box". So "bbox_width" takes the place of the image's "width"."""
    columns = [*reversed(table.columns), *(column for column in table.columns if column.says(_BOX))]
    return {"".join(word for word in names.words(c.name) if word not in _BOX): c for c in columns}


def _geometry(table: Table) -> tuple[Array, str] | None:
    """Each box as x, y, width and height, and how that was read."""
    columns = _by_key(table)

    def first(options: Sequence[tuple[str, ...]]) -> list[Column]:
        return next(([columns[key] for key in keys] for keys in options if set(keys) <= columns.keys()), [])

    vectors = [columns[key] for key in ("xyxy", "xywh", "") if key in columns and columns[key].is_vector]
    sizes, centres = first(_SIZES), first(_CENTRES)
    if used := first(_CORNERS):
        form = "corners"
    elif used := [column for column in vectors if len(column.vectors) == 4][:1]:
        left, top, right, bottom = used[0].vectors
        # Among many boxes, some width would be less than its x.
        unnamed = used[0] is columns.get("") and "categoryid" not in columns and len(left) >= 8
        are_corners = used[0] is columns.get("xyxy") or (unnamed and (right > left).all() and (bottom > top).all())
        form = "corners" if are_corners else "a corner and a size"
    elif sizes and (starts := centres or first(_STARTS)):
        used, form = starts + sizes, "a centre and a size" if centres else "a corner and a size"
    else:
        return None
    xywh = np.column_stack([column.numbers for column in used] if len(used) > 1 else list(used[0].vectors))
    if form == "corners":
        xywh[:, 2:] -= xywh[:, :2]
    elif form == "a centre and a size":
        xywh[:, :2] -= xywh[:, 2:] / 2
    return xywh, f"boxes are {form}, from {listing(column.name for column in used)}"


def boxes_in(table: Table) -> BoxFile | None:
    """None where the table has no image column or no box."""
    image = next((c for c in table.columns if c.says(_IMAGE) and not c.says(frozenset(["width", "height"]))), None)
    geometry = _geometry(table) if image else None
    if image is None or geometry is None:
        return None
    xywh, layout = geometry
    score = next((c for c in table.columns if c.says(names.SCORE) and c.is_number), None)
    classes = [c for c in table.columns if c.says(_CLASS) and c not in (image, score) and not c.says(_IMAGE)]
    classes.sort(key=lambda column: (column.says(frozenset(["type", "kind", "tag"])), column.is_number))
    is_coco = {"image_id", "category_id", "bbox"} <= set(table.names)
    boxes = BoxFile(table, image, classes, xywh, score.numbers if score else None, layout="" if is_coco else layout)
    finite = np.isfinite(xywh)
    for cause, bad in (
        (
            "A box needs four numbers",
            finite.any(axis=1) & ~finite.all(axis=1)
            if score is None
            else ~finite.all(axis=1) & ~np.isnan(score.numbers),
        ),
        ("A box is inverted, with a width or height below 0", (xywh[:, 2:] < 0).any(axis=1)),
        ("A box has no image", image.keys[0] < 0),
        ("A box has no class", finite.all(axis=1) & (classes[0].keys[0] < 0 if classes else False)),
        ("A box has no finite score", finite.all(axis=1) & (~np.isfinite(score.numbers) if score else False)),
    ):
        if bad.any():
            raise InputError(f"{cause}: {boxes.record(np.flatnonzero(bad))}.")
    return boxes


def read_coco(name: str, document: Any) -> BoxFile:
    """A COCO dataset with images, categories and annotations, or a list of results."""
    try:
        records = document if isinstance(document, list) else document["annotations"]
        keys = ["image_id", "category_id", "bbox"]
        keys += [key for key in ("score", "area", "iscrowd") if any(key in record for record in records)]
        table = read_frame(name, {key: [record.get(key) for record in records] for key in keys})
        if records:
            boxes = boxes_in(table)
        else:
            boxes = BoxFile(
                table, table.columns[0], [], np.zeros((0, 4)), np.zeros(0) if isinstance(document, list) else None
            )
        if boxes is None:
            raise InputError("Its annotations have no boxes of four numbers (“bbox”).")
        if len(unboxed := np.flatnonzero(np.isnan(boxes.xywh[:, 0]))):
            raise InputError(f"A box needs four numbers: {boxes.record(unboxed)}.")
        if isinstance(document, dict):
            boxes.images = {str(image["id"]): image for image in document["images"]}
            boxes.classes = {
                str(entry["id"]): str(entry.get("name", entry["id"])) for entry in document.get("categories", [])
            }
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "It is not COCO JSON: each image, category and annotation must be a record with its ids."
        ) from None
    return boxes


@dataclass(eq=False)
class Boxes:
    """Boxes whose images and classes are places in the scene's lists."""

    name: str
    image: Array
    category: Array
    xywh: Array
    scores: Array
    colour: int = 0


@dataclass(eq=False)
class Scene(Loaded):
    """The true boxes and each detector's. Crowd boxes neither need catching nor make false alarms."""

    images: list[str]
    image_details: list[dict[str, Any]]
    classes: list[str]
    truth: Boxes
    crowd: Array
    areas: Array
    models: list[Boxes]
    task: str = "detection"


def _places(column: Column, known: dict[str, int]) -> Array:
    codes, texts = column.keys
    return np.array([*(known.get(text, known.get(text.casefold(), -1)) for text in texts.to_pylist()), -1])[codes]


def _index(ids: list[str], aliases: Sequence[Sequence[str]]) -> dict[str, int]:
    """Each id's place, also under its other names."""
    index = {alias.casefold(): place for place, own in enumerate(aliases) for alias in own}
    return index | {key: place for place, key in enumerate(ids)}


def _distinct(column: Column | None) -> list[str]:
    return column.keys[1].to_pylist() if column else []


def build_scene(truth: BoxFile, detectors: Sequence[BoxFile]) -> Scene:
    limits.refuse_above(len(detectors), limits.MODELS, "models")
    notes: list[str] = []
    # COCO breaks ties between images in the order of their ids.
    images = sorted(_distinct(truth.image) if truth.images is None else truth.images, key=cells.natural_order)
    details = [(truth.images or {}).get(image, {}) for image in images]
    files = [str(detail.get("file_name", image)) for image, detail in zip(images, details, strict=True)]
    image_index = _index(images, [(file, base_name(file), stem(file)) for file in files])
    ids = sorted({*truth.classes, *_distinct(truth.category)}, key=cells.natural_order) or ["object"]
    classes: list[str] = []
    for key in ids:
        classes.append(free_name(truth.classes.get(key, key), classes))
    limits.refuse_above(len(classes), limits.CLASSES, "classes")
    class_index = _index(ids, [(name,) for name in classes])

    def placed(file: BoxFile, name: str) -> tuple[Boxes, Array]:
        image = _places(file.image, image_index)
        if len(unknown := np.flatnonzero(image < 0)):
            where = f"{file.record(unknown)}, such as {quoted(file.image.text[int(unknown[0])].as_py())}"
            if truth.images is not None or len(unknown) == len(image):
                raise InputError(f"An image id is not among the truth's images: {where}.")
            notes.append(
                with_examples(
                    f"{quoted(name)} has boxes on images that the truth doesn't list. They count as false alarms.",
                    where,
                )
            )
            for text in dict.fromkeys(file.image.text.take(unknown).to_pylist()):
                image_index[text] = len(images)
                images.append(text)
                details.append({})
            image = _places(file.image, image_index)
        category = np.zeros(len(image), dtype=int)
        places = {column: _places(column, class_index) for column in file.categories}
        column = max(places, key=lambda own: np.count_nonzero(places[own] >= 0), default=None)
        if file.layout:
            named = f"classes from {quoted(column.name)}" if column and truth.category else "all count as one class"
            notes.append(f"{base_name(file.table.name)}: {file.layout}, and {named}.")
        if {file.units, truth.units} == {"shares", "pixels"}:
            raise InputError(f"Its boxes are in {file.units}, and the truth's in {truth.units}. Give both in pixels.")
        if column and truth.category:
            extra = [
                text for text in _distinct(column) if text not in class_index and text.casefold() not in class_index
            ]
            if extra and len(extra) == len(_distinct(column)):
                raise InputError(f"None of its classes ({listing(extra)}) is among the truth's ({listing(classes)}).")
            if extra:
                notes.append(
                    f"{quoted(name)} has classes that the truth lacks: {listing(extra)}. Their boxes are false alarms."
                )
                class_index.update({text: len(classes) + place for place, text in enumerate(extra)})
                classes.extend(extra)
            category = _places(column, class_index) if extra else places[column]
        elif len(ids) > 1 and len(image) and not column:
            raise InputError(f"It has no class column, and the truth has {plural(len(ids), 'class', 'classes')}.")
        kept = ~np.isnan(file.xywh[:, 0])
        scores = np.ones(len(kept)) if file.scores is None else file.scores
        return Boxes(name, image[kept], category[kept], file.xywh[kept], scores[kept]), kept

    with blaming(truth.table.name):
        true_boxes, kept = placed(truth, "truth")
    models: list[Boxes] = []
    for file in detectors:
        with blaming(file.table.name):
            if file.scores is None:
                raise InputError("Its boxes have no score. The truth goes first, and then the detections.")
            models.append(placed(file, free_name(stem(file.table.name), [model.name for model in models]))[0])
            models[-1].colour = len(models) - 1
    columns, sizes = _by_key(truth.table), true_boxes.xywh[:, 2] * true_boxes.xywh[:, 3]
    crowd = columns["iscrowd"].numbers[kept] == 1 if "iscrowd" in columns else np.zeros(len(sizes), dtype=bool)
    areas = columns["area"].numbers[kept] if "area" in columns else sizes
    origins: list[Origin] = [origin for file in (truth, *detectors) for origin in file.table.origins]
    return Scene(
        images,
        details,
        classes,
        true_boxes,
        crowd,
        np.where(np.isnan(areas), sizes, areas),
        models,
        notes=notes,
        origins=origins,
    )
