"""The one way in, for the page, the command line and Python: files or frames to one set of models."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from os import PathLike
from pathlib import PurePath
from typing import Any

from cutline import limits
from cutline.data.options import Columns
from cutline.data.predictions import Binary, Multiclass
from cutline.data.table import Table, free_name
from cutline.errors import InputError, blaming
from cutline.formats.records import read_frame
from cutline.formats.sources import Source, base_name, stem, unpack
from cutline.formats.tables import read_table
from cutline.readers.interpreting import Reading, interpret
from cutline.wording import quoted


def as_list(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [data]


def sources_at(path: str | PathLike[str]) -> list[Source]:
    return [found for found in unpack(Source.from_path(path)) if isinstance(found, Source)]


def read_tables(data: Any, sheet: str | None = None, *, digest: bool = False) -> list[Table]:
    """The tables in a path, a data frame, or a list of them."""
    tables = []
    for place, item in enumerate(items := as_list(data)):
        if isinstance(item, str | PathLike):
            tables += [read_table(source, sheet, digest=digest) for source in sources_at(item)]
            continue
        with blaming(name := f"frame {place + 1}" if len(items) > 1 else "frame"):
            tables.append(read_frame(name, item))
            if not len(tables[-1]):
                raise InputError("It has no rows of data.")
    if not tables:
        raise InputError("There is no table to read.")
    return tables


def load(
    data: Any,
    *,
    label: str | None = None,
    positive: object = None,
    scores: str | Sequence[str] | None = None,
    weight: str | None = None,
    model_column: str | None = None,
    labels: Any = None,
    id: str | None = None,
    sheet: str | None = None,
    digest: bool = False,
) -> Binary | Multiclass:
    """Read predictions from a path, a data frame or a list of them. Whatever isn't given is guessed."""
    wanted = None if scores is None else tuple(map(str, as_list(scores) if isinstance(scores, str) else scores))
    tables = read_tables(data, sheet, digest=digest)
    truth = None if labels is None else read_tables(labels, digest=digest)[0]
    readings = []
    for table in tables:
        # With several files, each needs only one of the score columns.
        own = tuple(name for name in wanted or () if table.find(name) or not any(other.find(name) for other in tables))
        options = Columns(label, None if positive is None else str(positive), own or wanted, weight, model_column, id)
        readings.append(interpret(table, options, truth))
    loaded = combine(readings)
    return loaded.against_rest(str(positive)) if isinstance(loaded, Multiclass) and positive is not None else loaded


def combine(readings: Sequence[Reading]) -> Binary | Multiclass:
    """The models of several files as one set, each with a name and a colour of its own."""
    first = readings[0].predictions
    for reading in readings:
        refuse_unlike(reading, readings[0])
    named = [(reading, model) for reading in readings for model in reading.predictions.models]
    limits.refuse_above(len(named), limits.MODELS, "models")
    models: list[Any] = []
    for place, ((_, model), name) in enumerate(zip(named, _model_names(readings), strict=True)):
        # A shallow copy shares the sorted scores, and leaves the reading's own names as they were.
        twin = copy(model)
        twin.name, twin.colour = name, place
        models.append(twin)
    said = Counter(note for reading in readings for note in set(reading.predictions.notes))
    notes = [
        note if said[note] == len(readings) else f"{base_name(reading.table.name)}: {note}"
        for reading in readings
        for note in reading.predictions.notes
    ]
    origins = list(dict.fromkeys(origin for reading in readings for origin in reading.predictions.origins))
    whole = (
        Binary(models, first.label, first.positive) if isinstance(first, Binary) else Multiclass(models, first.label)
    )
    whole.notes, whole.origins = list(dict.fromkeys(notes)), origins
    return whole


def refuse_unlike(reading: Reading, first: Reading) -> None:
    if reading.predictions.task != first.predictions.task:
        raise InputError(
            f"It holds {reading.predictions.task} predictions, and {base_name(first.table.name)} holds "
            f"{first.predictions.task} ones. Only one kind can be open at a time.",
            file=reading.table.name,
        )
    label, own, others = reading.table.find(reading.predictions.label), reading.chosen.positive, first.chosen.positive
    known = label.categories if label else None
    if known and own and others and known.find(others) not in (None, known.find(own)):
        raise InputError(
            f"Its positive class is {quoted(own)}, and that of {base_name(first.table.name)} is {quoted(others)}.",
            option="positive",
            candidates=known.names,
            file=reading.table.name,
        )


def _model_names(readings: Sequence[Reading]) -> list[str]:
    stems = [stem(reading.table.name) for reading in readings]
    folders = [
        f"{PurePath(reading.table.name).parent.name}/{own}".lstrip("/")
        for reading, own in zip(readings, stems, strict=True)
    ]
    files = [own if stems.count(own) == 1 else folder for own, folder in zip(stems, folders, strict=True)]
    uses = Counter(model.name for reading in readings for model in reading.predictions.models)
    names: list[str] = []
    for reading, file in zip(readings, files, strict=True):
        models = reading.predictions.models
        by_file = len(readings) > 1 and len(models) == 1 and not reading.chosen.model_column
        for model in models:
            name = (
                file
                if by_file
                else model.name
                if uses[model.name] == 1 or len(readings) == 1
                else f"{file}: {model.name}"
            )
            names.append(free_name(name, names))
    return names
