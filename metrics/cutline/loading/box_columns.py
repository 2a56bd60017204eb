"""Proposes which columns of a table hold boxes, and reads them."""

from collections.abc import Sequence

import numpy as np

from cutline.core.arrays import Array
from cutline.data.files import File
from cutline.data.schema import BOX_FORMATS, BoxSchema
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.wording import quoted

_CORNERS = [
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("x0", "y0", "x1", "y1"),
    ("left", "top", "right", "bottom"),
]
_STARTS = [("x", "y"), ("xmin", "ymin"), ("left", "top"), ("x1", "y1")]
_CENTRES = [("cx", "cy"), ("xc", "yc"), ("xcenter", "ycenter"), ("centerx", "centery"), ("xcentre", "ycentre")]
_SIZES = [("w", "h"), ("width", "height")]
_BOX = frozenset(["bbox", "box", "bb"])
_IMAGE = frozenset(["image", "img", "filename", "file", "frame", "picture", "photo", "tile"])
_CLASS = frozenset(["class", "category", "label", "name", "cls", "species"])
_LOOSE_CLASS = frozenset(["type", "kind", "tag"])
_COCO = {"image_id", "category_id", "bbox"}
# Coordinates up to this are shares of the image's size, and not pixels. A box can overhang its image a little.
MAX_NORMALIZED = 1.1


def by_key(table: Table) -> dict[str, Column]:
    """By name, less the word "box". So "bbox_width" takes the place of the image's "width"."""
    columns = sorted(table.columns, key=lambda column: names.says(column.name, _BOX))
    return {"".join(word for word in names.words(one.name) if word not in _BOX): one for one in columns}


def _numbers(columns: Sequence[Column]) -> Array:
    """Shape (rows, 4)."""
    if not len(columns[0]):
        return np.zeros((0, 4))
    return np.column_stack([one.numbers for one in columns] if columns[1:] else list(columns[0].vectors)).astype(float)


def _likely_format(columns: Sequence[Column], *, is_text: bool) -> str:
    """Guesses the format of four numbers whose names don't give it.

    Normalized numbers in a text file are YOLO's centre and size. Otherwise, a third or fourth number that is no
    greater than the first or second must be a size. Among many boxes, some size nearly always is.
    """
    numbers = _numbers(columns)
    if is_text and np.nanmax(numbers, initial=0) <= MAX_NORMALIZED:
        return "cxcywh"
    return "xyxy" if (is_text or len(numbers) >= 8) and not (numbers[:, 2:] <= numbers[:, :2]).any() else "xywh"


def _text_box(table: Table, numbered: list[Column]) -> tuple[list[Column], Column | None]:
    """The box and the confidence on a line of text. Tools put the confidence first or last."""
    if len(numbered) == 4:
        return numbered, None

    def misfits(box: list[Column], score: Column) -> int:
        numbers, outside = _numbers(box), np.count_nonzero((score.numbers < 0) | (score.numbers > 1))
        if np.nanmax(numbers, initial=0) > MAX_NORMALIZED:
            return int(outside)
        return int(outside + np.count_nonzero(np.abs(numbers[:, :2] - 0.5) + numbers[:, 2:] / 2 > 0.52))

    orders = [(numbered[1:], numbered[0]), (numbered[:4], numbered[4])]
    return min(orders[::-1] if table["class"].is_number else orders, key=lambda order: misfits(*order))


def _geometry(table: Table) -> tuple[list[Column], str] | None:
    columns = by_key(table)

    def first(options: Sequence[tuple[str, ...]]) -> list[Column]:
        return next(([columns[key] for key in keys] for keys in options if set(keys) <= columns.keys()), [])

    if set(table.names) >= _COCO:
        return [table["bbox"]], "xywh"
    if corners := first(_CORNERS):
        return corners, "xyxy"
    for key in (*BOX_FORMATS, ""):
        if key in columns and columns[key].is_vector and len(columns[key].vectors) == 4:
            return [columns[key]], key or _likely_format([columns[key]], is_text=False)
    sizes, centres = first(_SIZES), first(_CENTRES)
    if sizes and (starts := centres or first(_STARTS)):
        return starts + sizes, "cxcywh" if centres else "xywh"
    return None


def _image(table: Table) -> Column | None:
    sizes = frozenset(["width", "height", "size"])
    found = [one for one in table.columns if names.says(one.name, _IMAGE) and not names.says(one.name, sizes)]
    return min(found, key=lambda column: (column.is_number, column.name), default=None)


def from_text_files(table: Table) -> bool:
    return table.names[:3] == ["image", "class", "number 1"]


def holds_boxes(file: File) -> bool:
    """A file that was given as boxes is taken for them, so that what it lacks is asked about."""
    chosen = list(filter(None, map(file.table.find, file.options.box or ())))
    if file.options.box == () or len(chosen) == 4 or any(column.is_vector for column in chosen):
        return bool(chosen)
    return bool(file.options.truth) or from_text_files(file.table) or bool(_image(file.table) and _geometry(file.table))


def propose_boxes(file: File) -> BoxSchema:
    table, options = file.table, file.options
    score = min(
        (
            one
            for one in table.columns
            if (
                names.says(one.name, names.OUTPUT)
                and one.is_number
                and not names.says(one.name, _CLASS - {"label"} | _BOX - {"box"})
            )
            or names.says(one.name, names.CONFIDENCE)
        ),
        key=lambda one: (not one.is_fractional, one.name),
        default=None,
    )
    found = _geometry(table)
    if from_text_files(table):
        box, score = _text_box(table, table.columns[2:])
        found = box, _likely_format(box, is_text=True)
    if options.box and all(map(table.find, options.box)):
        box = [table[name] for name in options.box]
        if len(box) != 4 and not (len(box) == 1 and box[0].is_vector and len(box[0].vectors) == 4):
            raise InputError(
                "A box is four columns, or one with four numbers in each cell.", option="box", candidates=table.names
            )
        found = found if found and found[0] == box else (box, _likely_format(box, is_text=False))
    image = table.find(options.image_column or "") or _image(table)
    if found is None or image is None:
        cause = (
            "It holds no boxes. Boxes are COCO JSON, Pascal VOC XML, text files, or a table with an image and a "
            "box in each row."
        )
        raise InputError(cause, option="image_column" if found else "box", candidates=table.names)
    if options.scores is not None:
        score = table.column(options.scores[0], "scores") if options.scores else None
    classes = [
        one for one in table.columns if names.says(one.name, _CLASS | _LOOSE_CLASS) and one not in (image, score)
    ]
    classes = [column for column in classes if not names.says(column.name, _IMAGE | names.MODEL_COLUMN)]
    category = min(classes, key=lambda one: (not names.says(one.name, _CLASS), one.is_number, one.name), default=None)
    if options.class_column is not None:
        category = (options.class_column and (table.find(options.class_column) or category)) or None
    if (options.box_format or found[1]) not in BOX_FORMATS:
        raise InputError(
            f"There is no box format {quoted(options.box_format)}.", option="box_format", candidates=list(BOX_FORMATS)
        )
    return BoxSchema(
        image_column=image.name,
        class_column=category.name if category else None,
        box=tuple(column.name for column in found[0]),
        box_format=options.box_format or found[1],
        score=score.name if score else None,
    )


def is_scored(file: File) -> bool:
    """Open Images gives every true box a confidence of 1, and a detector that found nothing writes an empty list."""
    try:
        score = propose_boxes(file).score
    except InputError:
        return False
    if not len(file.table):
        return file.table.images is None
    return score is not None and not (file.table[score].numbers == 1).all()


def read_boxes(table: Table, schema: BoxSchema) -> Array:
    """Each row's x, y, width and height. They are NaN where a row only lists an image that has no objects."""
    xywh = _numbers([table[name] for name in schema.box])
    if xywh.shape[1] != 4:
        raise InputError("Its annotations have no boxes of four numbers (“bbox”).")
    if schema.box_format == "xyxy":
        xywh[:, 2:] -= xywh[:, :2]
    elif schema.box_format == "cxcywh":
        xywh[:, :2] -= xywh[:, 2:] / 2
    return xywh


def records(table: Table, rows: Array) -> str:
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return f"record {', '.join(f'{table.line(row):,}' for row in rows[:3])}{more}"


def refuse_bad_boxes(table: Table, schema: BoxSchema, xywh: Array) -> None:
    finite = np.isfinite(xywh)
    is_box, scores = finite.all(axis=1), table[schema.score].numbers if schema.score else None
    is_meant = finite.any(axis=1) | (set(table.names) >= _COCO) | (False if scores is None else ~np.isnan(scores))
    for cause, bad in (
        ("A box needs four numbers", is_meant & ~is_box),
        ("A box is inverted, with a width or height below 0", (xywh[:, 2:] < 0).any(axis=1)),
        ("A box has no image", table[schema.image_column].keys[0] < 0),
        ("A box has no class", is_box & (table[schema.class_column].keys[0] < 0 if schema.class_column else False)),
        ("A box has no finite score", is_box & (False if scores is None else ~np.isfinite(scores))),
    ):
        if bad.any():
            raise InputError(f"{cause}: {records(table, np.flatnonzero(bad))}.")
