"""One line on how the data was read, for the top of every page."""

from typing import Any

from cutline.data.predictions import Predictions
from cutline.loading.reading import Reading
from cutline.project.project import Project
from cutline.wording import listing, quoted

_MOST_NAMES = 3


def how_it_was_read(project: Project, predictions: Predictions[Any]) -> str:
    used = project.loaded.used
    files = ", ".join(file.name for file in used[:_MOST_NAMES])
    files += f" and {len(used) - _MOST_NAMES} more" if len(used) > _MOST_NAMES else ""
    readings = [project.loaded.readings[file.id] for file in used if file.id in project.loaded.readings]
    if not readings:
        return f"{files}. The truth is {used[0].name}."
    rows = [f"Rows of {quoted(predictions.part)}."] if predictions.part else []
    return " ".join([f"{files}.", *_on_readings(readings), *rows])


def _on_readings(readings: list[Reading]) -> list[str]:
    schemas = [reading.schema for reading in readings]
    label, join = schemas[0].label, schemas[0].join
    sentence = f"Real cases have {quoted(label.positive)} in" if label.positive else "The classes are in"
    matched = (
        "" if join is None else f", joined on {quoted(join.keys[0][0])}" if join.keys else ", matched by row order"
    )
    scores = dict.fromkeys(name for schema in schemas for output in schema.outputs for name in output.used_columns)
    runs = dict.fromkeys(name for schema in schemas for name in schema.model_columns if not schema.is_summary)
    sentences = [
        f"{sentence} {quoted(label.name)}{matched}.",
        f"Scores: {listing(scores, most=_MOST_NAMES)}" + (f", a model for each {listing(runs)}." if runs else "."),
    ]
    if lower := dict.fromkeys(name for schema in schemas for name in schema.lower):
        sentences.append(f"Low {listing(lower, most=_MOST_NAMES)} is flagged.")
    if where := dict.fromkeys(f"{name}={value}" for schema in schemas for name, value in schema.where):
        sentences.append(f"Only {listing(where, most=_MOST_NAMES)}.")
    return sentences
