"""One line on a terminal that says what long work is doing. A pipe or a log gets nothing."""

import logging
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cutline.wording import printable, shortened

_PATIENCE, _TICK = 0.7, 0.2
_CLEAR = "\r\x1b[K"


class _Step(logging.Handler):
    """The library logs each step as it starts."""

    text = "Starting"

    def emit(self, record: logging.LogRecord) -> None:
        self.text = printable(record.getMessage())


@contextmanager
def progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    step, done, start, logger = _Step(), threading.Event(), time.monotonic(), logging.getLogger("cutline")

    def show() -> None:
        if done.wait(_PATIENCE):
            return
        while not done.is_set():
            room = max(12, shutil.get_terminal_size().columns // 2)
            print(
                f"{_CLEAR}{shortened(step.text, room)}… {time.monotonic() - start:.0f} s",
                end="",
                file=sys.stderr,
                flush=True,
            )
            done.wait(_TICK)
        print(_CLEAR, end="", file=sys.stderr, flush=True)

    logger.setLevel(logging.INFO)
    logger.addHandler(step)
    (shower := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        shower.join()
        logger.removeHandler(step)
