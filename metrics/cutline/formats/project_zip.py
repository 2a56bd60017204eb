"""The zip that a project is saved in."""

import io
import zipfile
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from cutline import limits
from cutline.errors import InputError
from cutline.formats.sources import Source, unpacking

SUFFIX = ".cutline"
MANIFEST, POLICY = "cutline-project.json", "policy.json"


def _has_manifest(file: Path | io.BytesIO) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return MANIFEST in archive.namelist()
    except OSError, ValueError, zipfile.BadZipFile, NotImplementedError:
        return False


def is_project(item: object) -> bool:
    """Whether a source or a path is one. By its name too, so that a damaged one is refused as a project."""
    if isinstance(item, Source):
        return item.name.lower().endswith(SUFFIX) or (item.data[:2] == b"PK" and _has_manifest(io.BytesIO(item.data)))
    if not isinstance(item, str | PathLike) or Path(item).is_dir():
        return False
    return str(item).lower().endswith(SUFFIX) or (Path(item).is_file() and _has_manifest(Path(item)))


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    """The same members give the same bytes. Only JSON is packed, since the others are already."""
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, data in members:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED)
    return sink.getvalue()


class ProjectZip:
    def __init__(self, data: bytes) -> None:
        try:
            with unpacking():
                self._archive = zipfile.ZipFile(io.BytesIO(data))
        except InputError:
            raise InputError("This project is damaged, or was cut short: it is not a whole zip file.") from None
        limits.refuse_above(len(self._archive.infolist()), limits.ARCHIVE_MEMBERS, "files")
        limits.refuse_unpacked(sum(member.file_size for member in self._archive.infolist()))

    def __contains__(self, name: str) -> bool:
        return name in self._archive.NameToInfo

    def __getitem__(self, name: str) -> bytes:
        if name not in self:
            raise InputError(f"This project is damaged: it lacks {name}.")
        limits.refuse_beyond_memory(self._archive.getinfo(name).file_size)
        with unpacking():
            return self._archive.read(name)
