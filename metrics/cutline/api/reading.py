"""From a public function's keywords to loaded predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

from cutline.data.files import File
from cutline.data.options import Options
from cutline.loading.inputs import load_or_ask, open_files
from cutline.loading.loader import Loaded

# A path, a folder, a glob, a data frame, a mapping of names to columns, or a list of them.
Data: TypeAlias = Any
Names: TypeAlias = str | Sequence[str] | None
Where: TypeAlias = Mapping[str, object] | Names
Path: TypeAlias = str | PathLike[str]


def files_from(given: Mapping[str, Any], *, digest: bool = False) -> list[File]:
    files = {name: given.get(name) for name in ("labels", "test", "truth", "sheet")}
    options = Options().updated({name: value for name, value in given.items() if name not in files})
    # With no truth to match them to, columns of corners are features like any others.
    options = replace(options, box=()) if files["truth"] is None else options
    return open_files(given["data"], options, digest=digest, **files)


def load_data(given: Mapping[str, Any], task: str | None = None, *, digest: bool = False) -> Loaded:
    return load_or_ask(files_from(given, digest=digest), task or (None if given.get("truth") is None else "detection"))


def as_class(value: object) -> str | None:
    return None if value is None else str(value)
