"""A project as one file, and back."""

import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath
from typing import Any

from cutline import limits
from cutline.data.table import Table
from cutline.errors import InputError, blaming
from cutline.formats.project_zip import MANIFEST, POLICY, ProjectZip, zipped
from cutline.formats.sources import Pictures, Source, unpack
from cutline.formats.stored_tables import deserialize_table, serialize_table
from cutline.policy.policy import POLICY_FORMAT
from cutline.project.manifest import PROJECT_FORMAT, Manifest, files_in_use, manifest_of, restored
from cutline.project.project import Project
from cutline.project.standing import policy_of
from cutline.project.workbook import RunParser, Workbook
from cutline.wording import listing, printable


@dataclass(frozen=True, repr=False)
class Saved:
    output: str
    bytes: int
    models: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return printable(f"Wrote {self.output} ({self.bytes / 1e6:.1f} MB), with {listing(self.models)}.")


def _short(path: str) -> str:
    """A file's own folder can name its model or its part. Those above it would only tell of this machine."""
    parts = PurePath(path).parts
    return "/".join(parts[1:][-2:]) if PurePath(path).is_absolute() else path


def _members(project: Project) -> Iterator[tuple[str, bytes]]:
    manifest, files = manifest_of(project), files_in_use(project)
    tables = [serialize_table(file.table) for file in files]
    saved = [
        replace(one, name=_short(one.name), table=facts) for one, (_, facts) in zip(manifest.files, tables, strict=True)
    ]
    yield (
        MANIFEST,
        PROJECT_FORMAT.dumps(replace(manifest, files=tuple(saved), images=tuple(map(_short, manifest.images)))),
    )
    # Boxes, roads and a goal that can't be met have no policy.
    with suppress(InputError):
        yield POLICY, POLICY_FORMAT.dumps(policy_of(project))
    for number, (file, (data, _)) in enumerate(zip(files, tables, strict=True)):
        yield f"data/{number}.parquet", data
        if file.id in project.workbooks:
            yield f"data/{number}.workbook", project.workbooks[file.id].source.data
    for number, archive in enumerate(project.pictures):
        yield f"images/{number}.zip", zipped(archive)


def project_bytes(project: Project) -> bytes:
    data = zipped(_members(project))
    if len(data) > limits.UNPACKED_BYTES:
        raise InputError(
            f"A project can hold {limits.UNPACKED_BYTES / limits.GB:g} GB. Reduce its data with “cutline summarize”."
        )
    return data


@dataclass(frozen=True)
class Unpacked:
    """A project file that has been parsed. Tables and workbooks are by file id."""

    name: str
    manifest: Manifest
    tables: dict[str, Table]
    workbooks: dict[str, Source]
    pictures: tuple[Pictures, ...]

    def project(self, run_parser: RunParser = operator.call) -> Project:
        workbooks = {key: Workbook(source, run_parser) for key, source in self.workbooks.items()}
        with blaming(self.name):
            project = restored(self.manifest, self.tables, Project(pictures=self.pictures, workbooks=workbooks))
            loaded = project.loaded
            if unread := [one.id for one in self.manifest.files if one.reading and one.id not in loaded.readings]:
                cause = loaded.errors[unread[0]].cause if unread[0] in loaded.errors else ""
                raise InputError(f"This project is damaged: its data doesn't fit what it says of it. {cause}".strip())
            return project


def unpack_project(source: Source) -> Unpacked:
    with blaming(source.name):
        archive = ProjectZip(source.data)
        manifest, tables, workbooks = PROJECT_FORMAT.loads(archive[MANIFEST]), {}, {}
        limits.refuse_above(len(manifest.files), 2 * limits.MODELS, "tables")
        for number, file in enumerate(manifest.files):
            if file.table is None or file.id in tables:
                raise InputError("This project is damaged: its list of files is not whole.")
            tables[file.id] = deserialize_table(
                file.name, archive[f"data/{number}.parquet"], file.table, file.origins, file.sheet
            )
            if (name := f"data/{number}.workbook") in archive:
                workbooks[file.id] = Source(file.name, archive[name])
        found = [
            unpack(Source(name, archive[f"images/{number}.zip"]))[1] for number, name in enumerate(manifest.images)
        ]
        return Unpacked(source.name, manifest, tables, workbooks, tuple(filter(None, found)))


def open_project(source: Source) -> Project:
    return unpack_project(source).project()
