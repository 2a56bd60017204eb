"""Pages run a few at a time. Many threads that share one interpreter all finish later than they would in turn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# While one run has the interpreter, another can be inside NumPy.
_TURNS = threading.Semaphore(2)
# A run that takes longer goes on without its turn, so that a large file holds nobody up.
_LONGEST_SECONDS = 0.3


@contextmanager
def turn() -> Iterator[None]:
    given_back = threading.Lock()

    def give_back() -> None:
        if given_back.acquire(blocking=False):
            _TURNS.release()

    timer = threading.Timer(_LONGEST_SECONDS, give_back)
    _TURNS.acquire()
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        give_back()
