"""The readings of several files as one set of models for each part of the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from cutline import limits
from cutline.data.files import File
from cutline.data.notes import Note
from cutline.data.predictions import Predictions
from cutline.data.schema import TEST, VALIDATION
from cutline.data.table import free_name, stem
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.reading import WHOLE, Reading
from cutline.wording import plural, quoted


def file_parts(files: Sequence[File]) -> list[str]:
    """The part that all of each file's rows are in: as asked, or where the files are named for different parts."""
    named = [
        file.options.part if file.options.part is not None else names.part_of_path(file.table.name) for file in files
    ]
    if all(named) and len(set(named)) > 1:
        return [part or WHOLE for part in named]
    asked = [file.options.part for file in files]
    # Files that come with a file of test rows are what the threshold is chosen on.
    return [part if part is not None else VALIDATION if TEST in asked else WHOLE for part in asked]


def model_names(files: Sequence[tuple[str, Sequence[str], bool]], *, is_split: bool) -> list[list[str]]:
    """A distinct name for each model, in a list for each file.

    Each of `files` is a path, its models' names, and whether a column gave those. Among several files, a lone model
    takes its file's name.
    """
    stems = [names.without_part(stem(path)) if is_split else stem(path) for path, _, _ in files]
    titles = [
        title if stems.count(title) == 1 else f"{PurePath(path).parent.name}/{title}".lstrip("/")
        for title, (path, _, _) in zip(stems, files, strict=True)
    ]
    uses, taken = Counter(name for _, held, _ in files for name in held), dict[str, None]()
    found: list[list[str]] = []
    for title, (_, held, by_column) in zip(titles, files, strict=True):
        if len(files) > 1 and len(held) == 1 and not by_column:
            held = [title]
        elif len(files) > 1:
            held = [name if uses[name] == 1 else f"{title}: {name}" for name in held]
        found.append([])
        for name in held:
            found[-1].append(free_name(name, taken))
            taken[found[-1][-1]] = None
    return found


def refuse_other_positive(reading: Reading, first: Reading) -> None:
    label, other = reading.schema.label, first.schema.label.positive or ""
    known = {name.casefold() for name in label.classes}
    if label.positive and other.casefold() in known - {label.positive.casefold()}:
        raise InputError(
            f"Its positive class is {quoted(label.positive)}, and that of {first.file.name} is {quoted(other)}.",
            option="positive",
            candidates=[other, *label.classes],
            file=reading.file.table.name,
        )


def combine(readings: Sequence[Reading]) -> dict[str, Predictions[Any]]:
    """A file that isn't split stands in every part."""
    whole_files = file_parts([reading.file for reading in readings])
    by_part = [
        {part: reading.parts[WHOLE]} if WHOLE in reading.parts else reading.parts
        for reading, part in zip(readings, whole_files, strict=True)
    ]
    parts = [part for part in dict.fromkeys(part for held in by_part for part in held) if part != WHOLE] or [WHOLE]
    members = {
        part: [
            (reading, found)
            for reading, held in zip(readings, by_part, strict=True)
            if (found := held.get(part) or held.get(WHOLE))
        ]
        for part in parts
    }
    sizes = {part: len(next(found for _, found in held).models[0].rows) for part, held in members.items()}
    return {part: _joined(held, part, sizes, is_split=any(whole_files)) for part, held in members.items()}


def _joined(
    members: Sequence[tuple[Reading, Predictions[Any]]], part: str, sizes: dict[str, int], *, is_split: bool
) -> Predictions[Any]:
    limits.refuse_above(sum(len(found.models) for _, found in members), limits.MODELS, "models")
    titles = model_names(
        [
            (one.file.table.name, [model.name for model in found.models], bool(one.schema.model_columns))
            for one, found in members
        ],
        is_split=is_split,
    )
    models: list[Any] = []
    for (reading, found), held in zip(members, titles, strict=True):
        for model, title in zip(found.models, held, strict=True):
            models.append(model.renamed(title, len(models)))
            models[-1].id = f"{reading.file.id} {model.name}"
    said = Counter(note for _, found in members for note in set(found.notes))
    notes = [
        note if said[note] == len(members) else replace(note, text=f"{reading.file.name}: {note.text}")
        for reading, found in members
        for note in found.notes
    ]
    if part != WHOLE:
        aside = [f"{plural(size, 'row')} of {quoted(other)}" for other, size in sizes.items() if other != part]
        text = f"These are the rows of {quoted(part)}." + (f" Set aside: {', '.join(aside)}." if aside else "")
        is_training = names.part_named(part) == "train"
        notes.append(Note(text + " Training rows flatter a model." * is_training, is_doubt=is_training))
    origins = tuple(dict.fromkeys(origin for _, found in members for origin in found.origins))
    return replace(members[0][1], models=models, notes=tuple(dict.fromkeys(notes)), origins=origins, part=part or None)
