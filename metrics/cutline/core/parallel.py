"""Independent array work on several cores. NumPy releases the interpreter while it sorts."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

# Each worker holds its own temporary arrays, so more would cost memory for little gain.
_WORKERS = min(4, os.cpu_count() or 1)
_THREAD = threading.local()


def has_spare_core() -> bool:
    """False inside a `thread_map` that already keeps every core busy, where splitting work further only adds to it."""
    return getattr(_THREAD, "has_spare_core", _WORKERS > 1)


def thread_map[Item, Outcome](work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Maps `work` over `items` in a thread pool, and gives the results in order."""
    if len(items) < 2 or not has_spare_core():
        return [work(item) for item in items]

    def start() -> None:
        _THREAD.has_spare_core = len(items) < _WORKERS

    with ThreadPoolExecutor(_WORKERS, initializer=start) as pool:
        return list(pool.map(work, items))
