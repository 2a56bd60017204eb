"""The one loader, for the page, the command line and Python. A file that fails never takes the others with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cutline.data.files import File
from cutline.data.predictions import Predictions
from cutline.data.schema import TEST
from cutline.data.table import stem
from cutline.errors import InputError, blaming
from cutline.loading import names
from cutline.loading.box_columns import holds_boxes, is_scored
from cutline.loading.combine import combine, refuse_other_positive
from cutline.loading.label_files import read_all
from cutline.loading.layouts import road_column
from cutline.loading.reading import WHOLE, Reading, read
from cutline.loading.roles import default_part
from cutline.wording import listing, quoted

Attempts = dict[tuple[File, File | None], Reading | InputError]


@dataclass(frozen=True, eq=False)
class Loaded:
    """Files of one task are open at a time. `errors` says, by file id, what each of the others is waiting for."""

    parts: Mapping[str, Predictions[Any]] = field(default_factory=dict)
    # The files behind the figures, and the task of each file that has one.
    used: Sequence[File] = ()
    tasks: Mapping[str, str] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)
    errors: Mapping[str, InputError] = field(default_factory=dict)
    # So that adding a file doesn't read the others again.
    attempts: Attempts = field(default_factory=dict)

    def part_names(self, on: str | None = None, *, choosing: bool = False) -> list[str]:
        """The parts that `on` stands for, or else those to show or to choose on. More than one is a toss-up."""
        return matching_parts(list(self.parts), on) if on else default_part(list(self.parts), choosing=choosing)

    def predictions(self, on: str | None = None, *, choosing: bool = False) -> Predictions[Any]:
        found = self.part_names(on, choosing=choosing)
        if len(found) == 1:
            return self.parts[found[0]]
        if WHOLE in self.parts:
            raise InputError(f"The rows are not split, so none are those of {quoted(on)}.", option="split")
        cause = f"The rows are split into {listing(self.parts)}. Which should be used?"
        raise InputError(cause, option="on", candidates=[*found, *self.parts], file=self.used[0].table.name)

    def test_part(self, chosen_on: str | None) -> str | None:
        """The part that can confirm what was chosen on another."""
        return next((part for part in self.parts if names.part_named(part) == TEST and part != chosen_on), None)


def matching_parts(parts: Sequence[str], on: str) -> list[str]:
    """By name, or by what it means: "val" finds "validation"."""
    exact = [part for part in parts if part.casefold() == on.casefold()]
    return exact or [part for part in parts if names.part_named(part) == (names.part_named(on) or on)]


def load(files: Sequence[File], task: str | None = None, previous: Loaded | None = None) -> Loaded:
    """Opens the files of `task`, or else of the latest task that gives a result.

    A file whose new options raise a question keeps its `previous` reading until that is answered.
    """
    previous, errors = previous or Loaded(), dict[str, InputError]()
    roads = [file for file in files if road_column(file.table)]
    boxes = [file for file in files if file not in roads and holds_boxes(file)]
    attempts = {key: found for key, found in previous.attempts.items() if key[0] in files and key[1] in (None, *files)}
    readings = _read_tables([file for file in files if file not in (*roads, *boxes)], attempts, errors)
    present = {file.table for file in files}
    for file in files:
        earlier = previous.readings.get(file.id)
        if file.id in errors and earlier and (earlier.labels is None or earlier.labels.table in present):
            readings[file.id] = earlier
    tasks = {file.id: "roads" if file in roads else "detection" for file in (*roads, *boxes)}
    tasks |= {key: reading.schema.task for key, reading in readings.items()}
    for wanted in dict.fromkeys(filter(None, [task, *(tasks.get(file.id) for file in reversed(files))])):
        members = [file for file in files if tasks.get(file.id) == wanted]
        if wanted in ("roads", "detection"):
            parts, used = _against_truth(members, wanted, errors)
        else:
            parts, used = _dropping_failures(
                members, lambda kept: _combined([readings[one.id] for one in kept]), errors
            )
            label_ids = {labels.id for file in used if (labels := readings[file.id].labels)}
            used = [file for file in files if file in used or file.id in label_ids]
        if parts:
            return Loaded(parts, used, tasks, readings, errors, attempts)
    return Loaded({}, (), tasks, readings, errors, attempts)


def _read_tables(files: Sequence[File], attempts: Attempts, errors: dict[str, InputError]) -> dict[str, Reading]:
    def attempt(file: File, labels: File | None) -> Reading | InputError:
        if (file, labels) not in attempts:
            try:
                attempts[file, labels] = read(file, labels)
            except InputError as error:
                attempts[file, labels] = error.detached()
        return attempts[file, labels]

    outcomes = read_all(files, attempt)
    errors |= {file.id: outcome for file, outcome in outcomes.items() if isinstance(outcome, InputError)}
    return {file.id: outcome for file, outcome in outcomes.items() if isinstance(outcome, Reading)}


def _combined(readings: Sequence[Reading]) -> dict[str, Predictions[Any]]:
    for reading in readings:
        refuse_other_positive(reading, readings[0])
    return combine(readings)


def _dropping_failures(
    files: Sequence[File], build: Callable[[Sequence[File]], dict[str, Predictions[Any]]], errors: dict[str, InputError]
) -> tuple[dict[str, Predictions[Any]], Sequence[File]]:
    """Builds from as many of the files as go together."""
    while files:
        try:
            return build(files), files
        except InputError as error:
            culprit = next((file for file in reversed(files) if file.table.name == error.file), files[-1])
            errors[culprit.id] = error.detached()
            files = [file for file in files if file is not culprit]
    return {}, ()


def _against_truth(
    files: Sequence[File], task: str, errors: dict[str, InputError]
) -> tuple[dict[str, Predictions[Any]], Sequence[File]]:
    if not files:
        return {}, ()
    try:
        with blaming(files[-1].table.name):
            truth = find_truth(files, task)
    except InputError as error:
        errors[files[-1].id] = error.detached()
        return {}, ()

    def build(models: Sequence[File]) -> dict[str, Predictions[Any]]:
        # These bring in the libraries for geometry, which a table of scores never needs.
        if task == "roads":
            from cutline.loading.roads import build_maps

            return {WHOLE: build_maps(truth, models)}
        from cutline.loading.boxes import build_scene

        return {WHOLE: build_scene(truth, models)}

    parts, used = _dropping_failures([file for file in files if file is not truth], build, errors)
    return parts, [truth, *used]


def find_truth(files: Sequence[File], task: str) -> File:
    """The file that was named as the truth, the only boxes with no scores, or the only one whose name says so."""
    asked = [file for file in files if any(other.options.truth == file.id for other in files)]
    likely = asked or [file for file in files if task == "roads" or not is_scored(file)]
    if not likely:
        raise InputError("These are detections. Add the file of true boxes.", option="box", candidates=[""])
    if len(files) == 1:
        raise InputError(
            f"Add {'another road network to compare with it' if task == 'roads' else 'a file of detections'}."
        )
    named = [file for file in likely if names.says(stem(file.table.name), names.LABEL | {"reference", "annotations"})]
    if len(likely) == 1 or len(named) == 1:
        return (named or likely)[0]
    cause = f"Which file holds the true {'roads' if task == 'roads' else 'boxes'}?"
    raise InputError(cause, option="truth", candidates=[file.table.name for file in (*named, *likely)])
