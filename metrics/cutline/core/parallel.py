"""Independent array work on several cores. NumPy releases the interpreter while it sorts."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

# Each worker holds its own temporary arrays, so more would cost memory for little gain.
_WORKERS = min(4, os.cpu_count() or 1)


def thread_map[Item, Outcome](work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Maps `work` over `items` in a thread pool, and gives the results in order."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(_WORKERS) as pool:
        return list(pool.map(work, items))
