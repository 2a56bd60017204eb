"""Cutline's own JSON documents: a frozen record, with the name and the version of its format."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from cutline import __version__, limits
from cutline.errors import InputError
from cutline.formats.delimited import as_utf8
from cutline.wording import quoted

_HEADER = ("format", "version", "made_with")


def document_kind(data: bytes) -> str | None:
    # Windows shells save text as UTF-16.
    head = data[:200_000].replace(b"\0", b"")
    found = re.match(rb"[^\w{]{0,20}\{", head) and re.search(rb'"format"\s*:\s*"cutline (\w+)"', head)
    return found[1].decode() if found else None


@dataclass(frozen=True)
class DocumentFormat[Record]:
    """A field at its default is left out, so a default is part of the format, and never changes."""

    kind: str
    version: int
    record: type[Record]
    most_bytes: int = 20_000_000

    def dumps(self, record: Record) -> bytes:
        header = dict(zip(_HEADER, (f"cutline {self.kind}", self.version, __version__), strict=True))
        text = json.dumps(header | _plain(record), indent=2, ensure_ascii=False, allow_nan=False)
        return f"{text}\n".encode(errors="replace")

    def loads(self, data: bytes) -> Record:
        import msgspec

        if document_kind(data) != self.kind:
            raise InputError(f"It is not a Cutline {self.kind}.")
        limits.refuse_above(len(data), self.most_bytes, "bytes")
        try:
            given = msgspec.json.decode(as_utf8(data), type=dict[str, Any])
            if (version := msgspec.convert(given.get("version"), int)) > self.version:
                raise InputError(
                    f"This {self.kind} is from a newer Cutline: its format is version {version}, and this release "
                    f"reads up to {self.version}. Upgrade Cutline to open it."
                )
            body = {key: value for key, value in given.items() if key not in _HEADER}
            # Not strict, because JSON can hold an infinite number only as text.
            record = msgspec.convert(body, self.record, strict=False)
        except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
            raise InputError(f"This {self.kind} is damaged: {str(error)[:300]}") from None
        if unknown := next(_unknown_keys(body, record), None):
            raise InputError(f"This {self.kind} has the key {quoted(unknown)}, which means nothing. Is it misspelt?")
        return record


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        held = {one.name: getattr(value, one.name) for one in fields(value) if getattr(value, one.name) != one.default}
        return _plain(held)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and (not math.isfinite(value) or (value.is_integer() and abs(value) < 2**53)):
        return int(value) if math.isfinite(value) else str(value)
    return value


def _unknown_keys(given: Any, record: Any) -> Iterator[str]:
    if isinstance(given, list):
        for item, part in zip(given, record, strict=False):
            yield from _unknown_keys(item, part)
    elif is_dataclass(record):
        known = {one.name for one in fields(record)}
        for key, item in given.items():
            yield from _unknown_keys(item, getattr(record, key)) if key in known else [key]
