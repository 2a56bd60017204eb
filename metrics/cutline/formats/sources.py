"""Named bytes, and the files inside gzip and zip archives."""

import gzip
import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from cutline import limits
from cutline.data.table import Origin, base_name, stem
from cutline.errors import InputError, blaming

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_PICTURE_BYTES = 50 * 1024**2


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def from_path(cls, path: str | PathLike[str]) -> Source:
        with blaming(str(path)):
            try:
                limits.refuse_beyond_memory(Path(path).stat().st_size)
                return cls(str(path), Path(path).read_bytes())
            except OSError as error:
                raise InputError(f"It can't be opened: {(error.strerror or str(error)).lower()}.") from None

    def origin(self) -> Origin:
        return origin_of(self.name, [self])


def origin_of(name: str, sources: Sequence[Source]) -> Origin:
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.data)
    return Origin(base_name(name), sum(len(source.data) for source in sources), digest.hexdigest())


def is_npz(data: bytes) -> bool:
    """Whether it is a zip that starts with an array, and so one table and not a set of files."""
    return data.startswith(b"PK\x03\x04") and data[30 : 30 + int.from_bytes(data[26:28], "little")].endswith(b".npy")


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, OverflowError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"The archive is damaged or locked: {str(error)[:120]}") from None


class Pictures:
    """The images of a zip, found by file name with or without folder and suffix. Nothing outside it is opened."""

    def __init__(self, source: Source, members: list[zipfile.ZipInfo]) -> None:
        self.name, self.count, self.nbytes = source.name, len(members), len(source.data)
        self._source, self._archive, self._all = source, zipfile.ZipFile(io.BytesIO(source.data)), members
        self._members: dict[str, zipfile.ZipInfo | None] = {}
        for member in members:
            parts = PurePosixPath(member.filename).parts
            for key in {"/".join(parts[start:]) for start in range(len(parts))} | {stem(member.filename)}:
                # A name that two images share finds neither: the wrong picture is worse than none.
                self._members[key] = None if key in self._members else member

    def __reduce__(self) -> tuple[Any, ...]:
        return Pictures, (self._source, self._all)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        """Each image that can be shown, with its name."""
        shown = [member for member in self._all if member.file_size <= _PICTURE_BYTES]
        limits.refuse_unpacked(sum(member.file_size for member in shown))
        for member in shown:
            with unpacking():
                yield member.filename, self._archive.read(member)

    def _member(self, name: object) -> zipfile.ZipInfo | None:
        parts = str(name).strip().replace("\\", "/").split("/")
        return next(filter(None, (self._members.get("/".join(parts[start:])) for start in range(len(parts)))), None)

    def __contains__(self, name: object) -> bool:
        return self._member(name) is not None

    def get(self, name: object) -> bytes | None:
        member = self._member(name)
        if member is None or member.file_size > _PICTURE_BYTES:
            return None
        with unpacking():
            return self._archive.read(member)


def unpack(source: Source) -> tuple[list[Source], Pictures | None]:
    """The file itself, or the data files and the images in it if it is a gzip or a zip."""
    with blaming(source.name), unpacking():
        if source.data.startswith(b"\x1f\x8b"):
            return [_gunzipped(source)], None
        if not source.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return [source], None
        archive = zipfile.ZipFile(io.BytesIO(source.data))
        limits.refuse_above(len(archive.infolist()), limits.ARCHIVE_MEMBERS, "files")
        members = [member for member in archive.infolist() if not member.is_dir() and not _is_clutter(member.filename)]
        pictures = [member for member in members if member.filename.lower().endswith(PICTURE_SUFFIXES)]
        others = [member for member in members if not member.filename.lower().endswith(PICTURE_SUFFIXES)]
        limits.refuse_unpacked(sum(member.file_size for member in others))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()) or is_npz(source.data):
            return [source], None
        if not members:
            raise InputError("The archive is empty.")
        found = [Source(member.filename, archive.read(member)) for member in others]
        return found, Pictures(source, pictures) if pictures else None


def _is_clutter(name: str) -> bool:
    return name.startswith("__MACOSX/") or base_name(name).lower().startswith((".", "readme", "licen", "thumbs.db"))


def _gunzipped(source: Source) -> Source:
    with gzip.GzipFile(fileobj=io.BytesIO(source.data)) as stream:
        data = stream.read(min(16 * len(source.data), limits.UNPACKED_BYTES))
        if stream.read(1):
            # It packs unusually well, so measure it before keeping any more of it.
            del data
            limits.refuse_unpacked(stream.seek(limits.UNPACKED_BYTES + 1))
            stream.seek(0)
            data = stream.read()
    return Source(source.name, data)
