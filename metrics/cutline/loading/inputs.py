"""From paths, uploads and data frames to the loader's files, and from those to a result or the first question."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from cutline import limits
from cutline.data.files import File
from cutline.data.options import Options
from cutline.data.schema import TEST
from cutline.data.table import Table, stacked, stem, with_constants
from cutline.errors import InputError, blaming
from cutline.formats.bundles import readers
from cutline.formats.documents import document_kind
from cutline.formats.folders import files_in, is_folder_or_glob, partitions
from cutline.formats.project_zip import is_project
from cutline.formats.records import read_frame
from cutline.formats.sources import Pictures, Source, unpack
from cutline.formats.tables import read_table
from cutline.loading.layouts import as_summarized
from cutline.loading.loader import Loaded, load
from cutline.loading.names import part_named
from cutline.loading.shards import group_shards, shared_name
from cutline.wording import quoted

_LOG = logging.getLogger(__name__)


def as_list(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [] if data is None else [data]


def paths_in(*inputs: Any) -> list[Path]:
    """The files that some inputs stand for."""
    named = [str(item) for data in inputs for item in as_list(data) if isinstance(item, str | PathLike)]
    return [path for name in named for path in (files_in(name)[1] if is_folder_or_glob(name) else [Path(name)])]


def _with_sheets_as_parts(table: Table, source: Source) -> Table:
    """Sheets that are named for training, validation and test are one table, with a column that says which."""
    parts = [part_named(sheet) for sheet in table.sheets]
    if table.columns or not parts or None in parts or len(set(parts)) < len(parts):
        return table
    sheets = [read_table(source, sheet) for sheet in table.sheets]
    if any(one.find("split") for one in sheets):
        return table
    whole = stacked(table.name, [with_constants(one, {"split": one.sheet or ""}) for one in sheets])
    if any(len(one.columns) + 1 != len(whole.columns) for one in sheets):
        return table
    return replace(whole, origins=table.origins)


@dataclass
class Opened:
    """What some files hold. A file that can't be read is in `refusals`, and costs the others nothing."""

    sheet: str | None = None
    digest: bool = False
    tables: list[Table] = field(default_factory=list)
    pictures: list[Pictures] = field(default_factory=list)
    refusals: list[InputError] = field(default_factory=list)
    # The bytes of each table that has other sheets to change to.
    workbooks: dict[Table, Source] = field(default_factory=dict)
    policies: list[Source] = field(default_factory=list)

    def add_sources(self, sources: Sequence[Source], container: str | None = None, root: Path | None = None) -> None:
        """`container` names the archive or the folder that they are from. Partitions count only below `root`."""
        plain = []
        for source in sources:
            if is_project(source):
                self.refusals.append(
                    InputError("A project can be opened only by itself, or as the first file.", file=source.name)
                )
                continue
            if document_kind(source.data) == "policy":
                self.policies.append(source)
                continue
            try:
                members, pictures = unpack(source)
            except InputError as error:
                self.refusals.append(error.detached())
                continue
            self.pictures += [pictures] if pictures else []
            if [member.name for member in members] == [source.name]:
                plain += members
            else:
                self._read(plain, container, root)
                self._read(members, source.name, None)
                plain = []
        self._read(plain, container, root)

    def _read(self, sources: Sequence[Source], container: str | None, root: Path | None) -> None:
        tables = []
        for read, members in readers(sources, container, self.sheet, digest=self.digest):
            _LOG.info("Reading %s", Path(members[0].name).name)
            try:
                table = as_summarized(_with_sheets_as_parts(read(), members[0]))
            except InputError as error:
                self.refusals.append(error.detached())
                continue
            if container:
                table = with_constants(
                    table, partitions(Path(members[0].name).relative_to(root) if root else members[0].name)
                )
            self.workbooks |= {table: members[0]} if len(table.sheets) > 1 else {}
            tables.append(table)
        paths = [table.name for table in tables]
        groups = group_shards(paths, tables.__getitem__, root)
        try:
            limits.refuse_above(len(groups), limits.MODELS, "tables")
        except InputError as error:
            error.file = container
            return self.refusals.append(error.detached())
        for group in groups:
            name = shared_name([paths[index] for index in group], container)
            self.tables.append(stacked(name, [tables[index] for index in group]) if group[1:] else tables[group[0]])

    def add(self, data: Any, first_frame: int = 1) -> None:
        """Paths, folders, globs and data frames."""
        loose: list[Source] = []
        for number, item in enumerate(items := as_list(data), first_frame):
            if isinstance(item, str | PathLike) and not is_folder_or_glob(str(item)):
                loose.append(Source.from_path(item))
                continue
            self.add_sources(loose)
            loose = []
            if isinstance(item, str | PathLike):
                root, paths = files_in(str(item))
                with blaming(str(item)):
                    limits.refuse_beyond_memory(sum(path.stat().st_size for path in paths))
                self.add_sources([Source.from_path(path) for path in paths], str(root), root)
            elif isinstance(item, Table):
                self.tables.append(item)
            else:
                with blaming(name := f"frame {number}" if len(items) > 1 or number > 1 else "frame"):
                    self.tables.append(read_frame(name, item))
        self.add_sources(loose)


def _tables(data: Any, sheet: str | None, digest: bool, first_frame: int = 1) -> list[Table]:
    opened = Opened(sheet, digest)
    opened.add(data, first_frame)
    if opened.refusals:
        raise opened.refusals[0]
    if opened.policies:
        raise InputError("It is a policy, where a table of predictions is expected.", file=opened.policies[0].name)
    return opened.tables


def tables_in(data: Any, sheet: str | None = None, *, digest: bool = False) -> list[Table]:
    if not (tables := _tables(data, sheet, digest)):
        raise InputError("There is no table to read.")
    return tables


def _has_same_rows(first: Table, second: Table) -> bool:
    if first.names != second.names or len(first) != len(second):
        return False
    # NaN equals nothing, so a file that holds one is known by its name.
    is_same_file = (first.name, first.sheet) == (second.name, second.sheet)
    return is_same_file or all(a.values.equals(b.values) for a, b in zip(first.columns, second.columns, strict=True))


def files_for(
    tables: Sequence[Table],
    options: Options,
    *,
    test: Sequence[Table] = (),
    labels: Sequence[Table] = (),
    truth: Sequence[Table] = (),
) -> list[File]:
    """One set of options for several files. Each file needs only some of the score columns."""
    given = [File(table, Options(scores=())) for table in labels] + [
        File(table, replace(options, scores=None, box_format=None)) for table in truth
    ]
    if len(labels) == 1:
        options = replace(options, labels=given[0].id)
    if truth:
        options = replace(options, truth=given[-len(truth)].id)
    # A file that was listed with the others, and then named as the labels, is only that.
    tables = [table for table in tables if all(table.name != other.name for other in labels)] or tables
    if same := [one for one in test if any(_has_same_rows(one, table) for table in tables)]:
        raise InputError("These are the rows that choose the threshold, so they can't also test it.", file=same[0].name)
    every = [*tables, *test]
    known = [name for name in options.scores or () if any(table.find(name) for table in every)]

    def file_for(table: Table) -> File:
        held = options.scores and tuple(name for name in options.scores if table.find(name) or name not in known)
        return File(table, replace(options, scores=held, part=TEST if table in test else options.part))

    return [*given[len(labels) :], *map(file_for, every), *given[: len(labels)]]


def open_files(
    data: Any,
    options: Options,
    *,
    sheet: str | None = None,
    labels: Any = None,
    test: Any = None,
    truth: Any = None,
    digest: bool = False,
) -> list[File]:
    tables = tables_in(data, sheet, digest=digest)
    return files_for(
        tables,
        options,
        test=_tables(test, sheet, digest, len(tables) + 1),
        labels=_tables(labels, None, digest, len(tables) + len(as_list(test)) + 1),
        truth=_tables(truth, None, digest, len(tables) + 1),
    )


def load_or_ask(files: Sequence[File], task: str | None = None) -> Loaded:
    """For a program, which can't be asked later: every file must be in use."""
    _LOG.info("Working out the columns")
    return settled(load(files, task), files, task)


def settled(loaded: Loaded, files: Sequence[File], task: str | None = None) -> Loaded:
    """Raises the first question about these files, and refuses any that is not in use."""
    for file in files:
        if file.id in loaded.errors:
            error = loaded.errors[file.id].detached()
            error.file = error.file or file.table.name
            raise error
    for file in files:
        if file not in loaded.used or (task and loaded.tasks.get(file.id) != task):
            found, wanted = loaded.tasks.get(file.id), task or next(iter(loaded.parts.values())).task
            cause = (
                f"It holds {found or 'no'} predictions, where {wanted} ones are needed. Only one kind can be open "
                "at a time."
            )
            raise InputError(cause, file=file.table.name)
    _refuse_unknown_lower(loaded)
    _LOG.info("Working out the figures")
    return loaded


def _refuse_unknown_lower(loaded: Loaded) -> None:
    readings = list(loaded.readings.values())
    for name in dict.fromkeys(name for reading in readings for name in reading.file.options.lower or ()):
        if not any(
            one.schema.lower
            and (
                name in (*one.schema.lower, stem(one.file.table.name))
                or any(one.table.find(name) is one.table.find(lower) for lower in one.schema.lower)
            )
            for one in readings
        ):
            scores = [output.name for one in readings if one.schema.task == "binary" for output in one.schema.outputs]
            raise InputError(
                f"{quoted(name)} is not the score of a yes-or-no model.", option="lower", candidates=scores
            )
