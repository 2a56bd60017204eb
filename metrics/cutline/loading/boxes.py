"""Puts the true boxes and each detector's on the same images and classes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cutline import limits
from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.files import File
from cutline.data.notes import Note
from cutline.data.options import class_line, class_order
from cutline.data.schema import BOX_FORMATS, CLASS_NUMBERS, BoxSchema
from cutline.data.table import Column, Picture, base_name, free_name, stem
from cutline.errors import InputError, blaming
from cutline.loading.box_columns import (
    MAX_NORMALIZED,
    by_key,
    from_text_files,
    propose_boxes,
    read_boxes,
    records,
    refuse_bad_boxes,
)
from cutline.loading.combine import model_names
from cutline.tasks.boxes.matching import Boxes, overlapped
from cutline.tasks.boxes.scene import Scene
from cutline.wording import listing, plural, quoted

# The most confident boxes that the checks look at.
_CHECKED_BOXES = 300


def _spellings(file_name: str) -> list[str]:
    name = file_name.casefold()
    return [name, base_name(name), stem(name), stem(name).lstrip("0")] if name else []


def _by_name(names: Iterable[Sequence[str]]) -> dict[str, int]:
    """Each image's index by every spelling of its names. One that two images share finds neither."""
    pairs = {(spelling, index) for index, held in enumerate(names) for name in held for spelling in _spellings(name)}
    uses = Counter(spelling for spelling, _ in pairs)
    return {spelling: index for spelling, index in pairs if uses[spelling] == 1}


def _per_row(column: Column, found: Sequence[int]) -> Array:
    return np.asarray(np.array([*found, -1], dtype=int)[column.keys[0]])


def _in_shares(xywh: Array) -> bool:
    return bool(0 < np.nanmax(xywh, initial=0) <= MAX_NORMALIZED)


def _chosen_numbering(numberings: Mapping[str, list[int]], asked: str, option: str) -> list[int]:
    if asked not in numberings:
        raise InputError(f"There is no numbering {quoted(asked)}.", option=option, candidates=list(numberings))
    return numberings[asked]


class _Builder:
    """Holds the scene's images and classes, which start as the truth's."""

    def __init__(self, truth: File) -> None:
        self.table, self.schema, self.notes = truth.table, propose_boxes(truth), list[Note]()
        table, schema = self.table, self.schema
        # COCO breaks ties between images in the order of their ids.
        self.images = sorted(table.images or table[schema.image_column].keys[1].to_pylist(), key=cells.natural_order)
        self.pictures = [(table.images or {}).get(image, Picture(image)) for image in self.images]
        self.ids = {image: index for index, image in enumerate(self.images)}
        is_coco = schema.image_column == "image_id" and table.images
        self.names = _by_name(
            [one.file_name, "" if is_coco else image] for image, one in zip(self.images, self.pictures, strict=True)
        )
        used = table[schema.class_column].keys[1].to_pylist() if schema.class_column else []
        # As in COCO's own tools, only the categories that it lists count.
        self.unlisted = set(used) - set(table.class_names) if is_coco and table.class_names else set[str]()
        self.class_ids = sorted({*table.class_names, *used} - self.unlisted, key=cells.natural_order) or ["object"]
        limits.refuse_above(len(self.class_ids), limits.CLASSES, "classes")
        self.classes: list[str] = []
        for key in self.class_ids:
            self.classes.append(free_name(table.class_names.get(key, key), self.classes))
        if self.unlisted:
            self.notes.append(
                Note(
                    f"Left out the boxes of {listing(sorted(self.unlisted))}, which the truth doesn't list as a "
                    "category."
                )
            )
        self.truth: Boxes | None = None
        self.truth, self.kept = self.boxes(truth, schema, "truth")

    def boxes(self, file: File, schema: BoxSchema, name: str) -> tuple[Boxes, Array]:
        table = file.table
        xywh = read_boxes(table, schema)
        refuse_bad_boxes(table, schema, xywh)
        scores = table[schema.score].numbers if schema.score else np.ones(len(table))
        image = self._images(
            file, table[schema.image_column], Boxes(name=name, image=scores, category=scores, xywh=xywh, scores=scores)
        )
        xywh = self._in_truths_units(file, xywh, image)
        boxes = Boxes(
            name=name, id=file.id, image=image, category=np.zeros(len(image), dtype=int), xywh=xywh, scores=scores
        )
        if schema.class_column and self.schema.class_column:
            boxes.category = self._categories(file, table[schema.class_column], boxes, schema)
        elif self.truth and len(self.classes) > 1 and len(table):
            cause = f"It has no class column, and the truth has {plural(len(self.classes), 'class', 'classes')}."
            raise InputError(cause, option="class_column", candidates=table.names)
        if schema.box != ("bbox",) or schema.box_format != "xywh":
            classes = f"classes from {quoted(schema.class_column)}" if schema.class_column else "all count as one class"
            self.notes.append(
                Note(
                    f"{file.name}: boxes are {BOX_FORMATS[schema.box_format]}, from {listing(schema.box)}, and "
                    f"{classes}."
                )
            )
        if self.truth and not file.options.box_format:
            self._check_format(file, schema, boxes)
        if self.truth:
            rows, under = self._overlapping(boxes)
            if len(rows) > 3 and 4 * np.count_nonzero(boxes.category[rows] == under) < len(rows):
                text = f"Most boxes of {quoted(name)} that lie on a true one have another class. Check its classes."
                self.notes.append(Note(text, is_doubt=True))
        kept = ~np.isnan(xywh[:, 0]) & (boxes.category >= 0)
        return boxes.take(kept), kept

    def _images(self, file: File, column: Column, boxes: Boxes) -> Array:
        """By file name where the file gives names, and otherwise by id."""
        values, listed = column.keys[1].to_pylist(), file.table.images or {}
        titles = [listed[value].file_name or value if value in listed else value for value in values]
        by_id = [self.ids.get(value, -1) for value in values]
        by_name = [next((self.names[one] for one in _spellings(title) if one in self.names), -1) for title in titles]
        has_names = from_text_files(file.table) or any(picture.file_name for picture in listed.values())
        if self.truth is None or (has_names and max(by_name, default=-1) >= 0):
            found = by_id if self.truth is None else by_name
        else:
            found = self._by_id_or_name(file, column, boxes, {"id": by_id, "name": by_name})
        for value, index in zip(values, found, strict=True):
            if index >= 0 and value in listed and not self.pictures[index].width:
                self.pictures[index] = replace(
                    self.pictures[index], width=listed[value].width, height=listed[value].height
                )
        if unknown := [title for title, index in zip(titles, found, strict=True) if index < 0]:
            where = f"{records(file.table, np.flatnonzero(_per_row(column, found) < 0))}, such as {quoted(unknown[0])}"
            if self.table.images is not None or len(unknown) == len(values):
                raise InputError(f"An image is not among the truth's images: {where}.")
            text = f"{quoted(boxes.name)} has boxes on images that the truth doesn't list. They count as false alarms."
            self.notes.append(Note(text, where))
            for title in unknown:
                if title not in self.ids:
                    self.ids[title] = len(self.images)
                    self.images.append(title)
                    self.pictures.append(Picture(title))
            found = [index if index >= 0 else self.ids[title] for title, index in zip(titles, found, strict=True)]
        return _per_row(column, found)

    def _by_id_or_name(self, file: File, column: Column, boxes: Boxes, ways: dict[str, list[int]]) -> list[int]:
        """Some tools write the number in an image's file name where its id belongs."""
        if asked := file.options.image_numbers:
            return _chosen_numbering(ways, asked, "image_numbers")
        way = min(ways, key=lambda way: ways[way].count(-1))
        if ways["id"] != ways["name"] and -1 not in (*ways["id"], *ways["name"]):
            hits = {one: len(self._overlapping(replace(boxes, image=_per_row(column, ways[one])))[0]) for one in ways}
            if hits["name"] > 1.25 * hits["id"] + 3:
                cause = (
                    "Its boxes fit far better if its image numbers are file names than if they are ids. Which are they?"
                )
                raise InputError(cause, option="image_numbers", candidates=["name", "id"])
        return ways[way]

    def sizes(self, image: Array) -> Array:
        """Each box's image as width, height, width, height. NaN where that is unknown."""
        known = np.array([(one.width or np.nan, one.height or np.nan) * 2 for one in self.pictures]).reshape(-1, 4)
        return np.asarray(known[image])

    def _in_truths_units(self, file: File, xywh: Array, image: Array) -> Array:
        if self.truth is None or not len(self.truth.xywh) or not np.isfinite(xywh).any():
            return xywh
        is_shares = _in_shares(xywh)
        if is_shares == _in_shares(self.truth.xywh):
            return xywh
        converted = xywh * self.sizes(image) if is_shares else xywh / self.sizes(image)
        if np.isnan(converted[~np.isnan(xywh)]).any():
            here, there = ("shares", "pixels") if is_shares else ("pixels", "shares")
            raise InputError(
                f"Its boxes are in {here}, the truth's are in {there}, and neither gives the images' sizes."
            )
        return np.asarray(converted)

    def _numberings(self, values: Sequence[str]) -> dict[str, list[int]]:
        """Each class number's index among the truth's classes, for each way that it could be meant."""
        ids = {key: index for index, key in enumerate(self.class_ids)}
        found = {"id": [ids.get(value, -1) for value in values]}
        for first in (0, 1):
            counted = {str(number): index for index, number in enumerate(range(first, first + len(self.class_ids)))}
            found[str(first)] = [counted.get(value, -1) for value in values]
        return found

    def _categories(self, file: File, column: Column, boxes: Boxes, schema: BoxSchema) -> Array:
        values, options = column.keys[1].to_pylist(), file.options
        if self.truth is None:
            return _per_row(column, self._numberings(values)["id"])
        given: Mapping[str, str] = file.table.class_names
        if options.classes:
            given = {
                str(number): name
                for number, name in enumerate(class_order(options.classes), int(options.class_numbers == "1"))
            }
        by_name = {name.casefold(): index for index, name in enumerate(self.classes)}
        titles = [given.get(value, value) for value in values]
        found = [by_name.get(title.casefold(), -1) for title in titles]
        are_numbers = all(value.isdigit() for value in values) and bool(values)
        if are_numbers and not (given and max(found) >= 0):
            found = self._numbered(file, column, boxes)
        left_out = [value in self.unlisted for value in values]
        extra = [
            title for title, index, is_out in zip(titles, found, left_out, strict=True) if index < 0 and not is_out
        ]
        if extra and len(extra) == len(values):
            cause = f"None of its classes ({listing(extra)}) is among the truth's ({listing(self.classes)})."
            raise InputError(cause, option="class_column", candidates=file.table.names)
        if extra:
            text = (
                f"{quoted(boxes.name)} has classes that the truth lacks: {listing(extra)}. Their boxes are false "
                "alarms."
            )
            self.notes.append(Note(text))
            self.classes += [title for title in dict.fromkeys(extra) if title not in self.classes]
        return _per_row(
            column,
            [
                self.classes.index(title) if title in extra else index
                for title, index in zip(titles, found, strict=True)
            ],
        )

    def _numbered(self, file: File, column: Column, boxes: Boxes) -> list[int]:
        """Numbers are the truth's ids, though YOLO counts from 0. Where they look shifted, that is a question."""
        assert self.truth
        values, asked = column.keys[1].to_pylist(), file.options.class_numbers
        numberings = self._numberings(values)
        if asked is not None:
            return _chosen_numbering(numberings, asked, "class_numbers")
        rows, under = self._overlapping(boxes)
        codes = column.keys[0][rows]
        hits = {way: np.count_nonzero(np.array(found)[codes] == under) for way, found in numberings.items()}
        if not all(key.isdigit() for key in self.class_ids) and len(self.classes) > 1:
            votes = Counter(
                zip((values[code] for code in codes), (self.classes[index] for index in under), strict=True)
            )
            order = {value: name for (value, name), _ in reversed(votes.most_common())}
            seen = [order.get(str(number), "") for number in range(min(limits.CLASSES, max(map(int, values)) + 1))]
            cause = "Its classes are numbers, and the truth's are names. Which class is each number: 0, 1 and so on?"
            raise InputError(cause, option="classes", candidates=[class_line(seen), class_line(self.classes)])
        is_yolo = from_text_files(file.table) and not from_text_files(self.table)
        way = "0" if is_yolo or not self.class_ids[0].isdigit() else "id"
        best = max(hits, key=lambda other: (hits[other], other == way))
        if hits[best] > hits[way] + max(1, len(rows) / 4):
            cause = "Its class numbers look shifted against the truth's. What do they stand for?"
            raise InputError(cause, option="class_numbers", candidates=[best, way, *CLASS_NUMBERS])
        return numberings[way]

    def _overlapping(self, boxes: Boxes) -> tuple[Array, Array]:
        """Some confident boxes that lie on a true one, whatever its class, and that one's class."""
        assert self.truth
        rows = np.argsort(-np.nan_to_num(boxes.scores))[:_CHECKED_BOXES]
        found = overlapped(boxes.take(rows), self.truth)
        return rows[found >= 0], self.truth.category[found[found >= 0]]

    def _check_format(self, file: File, schema: BoxSchema, boxes: Boxes) -> None:
        hits = {schema.box_format: len(self._overlapping(boxes)[0])}
        if 2 * hits[schema.box_format] > min(_CHECKED_BOXES, len(boxes.scores)):
            return
        for other in BOX_FORMATS.keys() - hits.keys():
            xywh = self._in_truths_units(file, read_boxes(file.table, replace(schema, box_format=other)), boxes.image)
            hits[other] = len(self._overlapping(replace(boxes, xywh=xywh))[0])
        if max(hits.values()) > 2 * hits[schema.box_format] + 3:
            cause = (
                f"Read as {BOX_FORMATS[schema.box_format]}, few of its boxes lie on true ones. What are the four "
                "numbers?"
            )
            raise InputError(cause, option="box_format", candidates=sorted(hits, key=lambda other: -hits[other]))


def build_scene(truth: File, detectors: Sequence[File]) -> Scene:
    limits.refuse_above(len(detectors), limits.MODELS, "models")
    with blaming(truth.table.name):
        builder = _Builder(truth)
    titles = model_names([(file.table.name, [stem(file.table.name)], False) for file in detectors], is_split=False)
    models, schemas = [], {truth.id: builder.schema}
    for colour, (file, [name]) in enumerate(zip(detectors, titles, strict=True)):
        with blaming(file.table.name):
            schemas[file.id] = schema = propose_boxes(file)
            if schema.score is None and not np.isnan(read_boxes(file.table, schema)).all():
                raise InputError(
                    "Its boxes have no score. The truth goes first, and then the detections.",
                    option="scores",
                    candidates=file.table.names,
                )
            models.append(builder.boxes(file, schema, name)[0].renamed(name, colour))
    assert builder.truth
    true_boxes, columns = builder.truth, by_key(truth.table)
    pixels = true_boxes.xywh * builder.sizes(true_boxes.image) if _in_shares(true_boxes.xywh) else true_boxes.xywh
    areas = pixels[:, 2] * pixels[:, 3]
    stated = columns["area"].numbers[builder.kept] if "area" in columns else areas
    return Scene(
        models=models,
        notes=tuple(builder.notes),
        origins=tuple(origin for file in (truth, *detectors) for origin in file.table.origins),
        schemas=schemas,
        pictures=builder.pictures,
        image_ids=builder.images,
        classes=builder.classes,
        truth=true_boxes,
        crowd=columns["iscrowd"].numbers[builder.kept] == 1
        if "iscrowd" in columns
        else np.zeros(len(areas), dtype=bool),
        areas=np.nan_to_num(np.where(np.isnan(stated), areas, stated)),
        in_shares=_in_shares(true_boxes.xywh),
    )
