"""Runs a command, and prints its result or the reason why there is none."""

import json
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import cutline
from cutline.cli.arguments import build_parser, flag
from cutline.cli.processor import prefer_faster_sort
from cutline.cli.progress import progress
from cutline.errors import InputError
from cutline.wording import printable


def main(arguments: Sequence[str] | None = None) -> int:
    prefer_faster_sort()
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = build_parser()
    if not words or words[0] not in (*commands, "-h", "--help", "--version"):
        is_word = words and words[0].isalpha() and not Path(words[0]).exists()
        if is_word and (meant := get_close_matches(words[0], commands, 1)):
            parser.error(f"there is no command {words[0]}; did you mean {meant[0]}?")
        words.insert(0, "serve")
    options = vars(parser.parse_args(words))
    command, as_json, status = options.pop("command"), options.pop("json", False), 0
    try:
        if command == "serve":
            from cutline.cli.serve import serve

            return serve(**options)
        with progress():
            result = _summarize(options) if command == "summarize" else getattr(cutline, command)(**options)
        status = int(command == "check" and not result.passed)
        if hasattr(sys.stdout, "reconfigure"):
            # In exported code, a letter that was replaced would name another column.
            sys.stdout.reconfigure(errors="replace", encoding="utf-8" if command == "export" else None)
        if as_json:
            result_json = {"language": options["language"], "code": result} if command == "export" else result.to_dict()
        _write(json.dumps(result_json, allow_nan=False) if as_json else str(result))
    except InputError as error:
        print(f"cutline: {printable(error.message(error.option and flag(error.option)))}", file=sys.stderr)
        return 2
    except MemoryError:
        print("cutline: The data doesn't fit in memory. Reduce it with “cutline summarize” first.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _write(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would otherwise try again as it exits. A reader that has had enough is no fault.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"The output can't be written: {(error.strerror or str(error)).lower()}.") from None


def _summarize(options: dict[str, Any]) -> Any:
    """Writes the summary, and gives its figures with their bounds."""
    log = logging.getLogger(__name__)
    summary = cutline.summarize(**options, progress=lambda share: log.info("Counting: %.0f%%", 100 * share))
    result = cutline.evaluate(summary, on=summary.attrs["part"])
    notes = [*summary.attrs["notes"], *result.notes[1:]]
    return replace(result, notes=notes, sentences=[f"Wrote {len(summary):,} rows to {options['output']}."])
