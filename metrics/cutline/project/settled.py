"""A file's options, with each that was left to the loader filled in from its Schema."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from cutline.data.files import File
from cutline.data.options import Options, class_line
from cutline.errors import InputError
from cutline.loading.box_columns import propose_boxes
from cutline.loading.combine import file_parts
from cutline.loading.reading import Reading
from cutline.project.project import Project


def settled_options(project: Project, file: File) -> Options:
    """While a question is open, what the person asked for comes before what is in use."""
    loaded, found = project.loaded, dict[str, Any]()
    if reading := project.reading_of(file):
        files = [one.file for one in loaded.readings.values()]
        found = _of_reading(reading) | {"part": file_parts(files)[files.index(reading.file)]}
    elif file.id in loaded.tasks:
        found = {"truth": loaded.used[0].id} if file in loaded.used else {}
        with suppress(InputError):
            boxes = propose_boxes(file) if loaded.tasks[file.id] == "detection" else None
            found |= {**vars(boxes), "scores": boxes.score or ()} if boxes else {}
    given = {name: value for name, value in vars(file.options).items() if value is not None}
    settled = file.options.updated(found)
    return replace(settled, **given) if file.id in loaded.errors else settled


def _of_reading(reading: Reading) -> dict[str, Any]:
    schema, label = reading.schema, reading.schema.label
    ordered = next((output.classes for output in schema.outputs if output.by_position), None)
    return {
        name: getattr(schema, name) or "" for name in ("id", "unit", "fold", "weight", "count", "split", "lower")
    } | {
        "label": label.name if label.form != "indicators" else None,
        "positive": label.positive,
        "ignore_label": label.ignored,
        "scores": [name for output in schema.outputs for name in output.used_columns],
        "classes": class_line(ordered) if ordered else reading.file.options.classes,
        "model_column": schema.model_columns,
        "labels": reading.labels.id if reading.labels else "",
    }
