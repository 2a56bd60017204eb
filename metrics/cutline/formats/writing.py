"""Writing a file so that a failure leaves an earlier one whole."""

import os
import secrets
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from cutline.errors import InputError


def refuse_overwriting(output: str | PathLike[str], inputs: Iterable[object]) -> None:
    target = Path(output)
    for path in inputs:
        if isinstance(path, str | PathLike) and target.exists() and Path(path).exists() and target.samefile(path):
            raise InputError("The output would overwrite an input. Give it another name.", file=str(output))


def save(output: str | PathLike[str], data: bytes) -> None:
    target = Path(output).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe must be written to, never replaced.
            target.write_bytes(data)
            return
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"It can't be written: {(error.strerror or str(error)).lower()}.", file=str(output)) from None
