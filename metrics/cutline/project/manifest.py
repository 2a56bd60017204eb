"""A project without its rows: what a project file says of it, and what a browser keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cutline.data.files import File
from cutline.data.options import Options
from cutline.data.schema import Schema
from cutline.data.table import Origin, Table
from cutline.formats.documents import DocumentFormat
from cutline.formats.stored_tables import TableFacts
from cutline.loading.combine import file_parts
from cutline.policy.policy import Policy
from cutline.project.choices import Choices
from cutline.project.project import Project


@dataclass(frozen=True, kw_only=True)
class SavedReading:
    """How a file was read, so that a later release reads it the same way, whatever its rules have become."""

    schema: Schema
    # The id of the file that gave its labels, and the part that all its rows are in. Each is empty for none.
    labels: str = ""
    part: str = ""


@dataclass(frozen=True, kw_only=True)
class SavedFile:
    id: str
    name: str
    origins: tuple[Origin, ...] = ()
    sheet: str | None = None
    options: Options = Options()
    # A Schema that it was told to be read by, such as a policy's.
    schema: Schema | None = None
    reading: SavedReading | None = None
    table: TableFacts | None = None

    def is_same(self, table: Table) -> bool:
        """By its bytes, whatever it is called now."""
        return bool(self.origins) and [one.sha256 for one in self.origins] == [one.sha256 for one in table.origins]


@dataclass(frozen=True, kw_only=True)
class Manifest:
    files: tuple[SavedFile, ...]
    images: tuple[str, ...] = ()
    task: str | None = None
    on: str | None = None
    choose_on: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    removed: tuple[str, ...] = ()
    colours: Mapping[str, int] = field(default_factory=dict)
    accepted: tuple[str, ...] = ()
    choices: Choices
    opened_policy: Policy | None = None


PROJECT_FORMAT = DocumentFormat("project", 1, Manifest, most_bytes=200_000_000)


def files_in_use(project: Project) -> list[File]:
    """Where new options only raised a question, the file as it was before them."""
    readings = project.loaded.readings
    return [readings[file.id].file if file.id in readings else file for file in project.files]


def _readings(project: Project) -> dict[str, SavedReading]:
    readings = list(project.loaded.readings.values())
    return {
        one.file.id: SavedReading(schema=one.schema, labels=one.labels.id if one.labels else "", part=part)
        for one, part in zip(readings, file_parts([one.file for one in readings]), strict=True)
    }


def manifest_of(project: Project) -> Manifest:
    readings = _readings(project)
    files = [
        SavedFile(
            id=file.id,
            name=file.table.name,
            origins=file.table.origins,
            sheet=file.table.sheet,
            options=file.options,
            schema=file.schema,
            reading=readings.get(file.id),
        )
        for file in files_in_use(project)
    ]
    return Manifest(
        files=tuple(files),
        images=tuple(archive.name for archive in project.pictures),
        task=project.task,
        on=project.on,
        choose_on=project.choose_on,
        names=project.names,
        removed=tuple(sorted(project.removed)),
        colours=project.colours,
        accepted=tuple(sorted(project.accepted)),
        choices=project.choices,
        opened_policy=project.policy,
    )


def restored(manifest: Manifest, tables: Mapping[str, Table], base: Project, others: Sequence[File] = ()) -> Project:
    """`tables` are by file id, and need not be all. The images and workbooks are those of `base`."""
    saved = [one for one in manifest.files if one.id in tables]
    files = [File(tables[one.id], one.options, one.id, one.schema) for one in saved]
    project = replace(
        base,
        on=manifest.on,
        choose_on=manifest.choose_on,
        names=manifest.names,
        removed=frozenset(manifest.removed),
        colours=manifest.colours,
        accepted=frozenset(manifest.accepted),
        choices=manifest.choices,
        policy=manifest.opened_policy,
    )
    first = project.with_files([*files, *others], manifest.task)
    found = _readings(first)
    if (
        len(saved) < len(manifest.files)
        or others
        or all(found.get(one.id) == one.reading for one in saved if one.reading)
    ):
        return first
    givers = {one.reading.labels for one in saved if one.reading}
    pinned = [_as_read(file, one.reading, one.id in givers) for file, one in zip(files, saved, strict=True)]
    return project.with_files(pinned, manifest.task)


def _as_read(file: File, reading: SavedReading | None, gives_labels: bool) -> File:
    if reading is None:
        return replace(file, options=Options(scores=())) if gives_labels else file
    return replace(
        file,
        options=Options(labels=reading.labels, part=reading.part, box=(), date_order=file.options.date_order),
        schema=reading.schema,
    )
