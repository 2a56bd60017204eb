"""The stated limits on input."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError

GB = 1024**3
UNPACKED_BYTES = 2 * GB
ARCHIVE_MEMBERS = 200_000
COLUMNS = 20_000
MODELS = 200
CLASSES = 5_000
GROUPS = 1_000
PERIODS = 5_000
NESTING = 100
# Products of four sums of weights must stay finite.
WEIGHT = 1e30
OVERLAPS = 5_000_000
ROW_BYTES = GB // 4
SHEET_CELLS = 50_000_000
# The memory that reading and evaluating a file takes, for each byte of its unpacked contents.
WORKING_FACTOR = 4
READING_SECONDS = 600
# Further bounds on the free memory. A server adds the room under its cap.
ROOMS: list[Callable[[], float]] = []


def refuse_above(number: float, limit: int, what: str) -> None:
    if number > limit:
        raise InputError(f"It has {number:,.0f} {what}. The limit is {limit:,}.")


def refuse_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise InputError(
            f"It unpacks to more than the limit of {UNPACKED_BYTES / GB:g} GB. "
            "Unpack it first, or reduce it with “cutline summarize”."
        )


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    # A container's cap is not part of what the system reports.
    with suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(min([free, *(room() for room in ROOMS)]))


def fits(size: int) -> bool:
    """Whether there is the memory to work on so many bytes. Small work never asks the system."""
    return size * WORKING_FACTOR <= GB / 4 or size * WORKING_FACTOR <= free_memory()


def refuse_beyond_memory(size: int) -> None:
    if not fits(size):
        needed, free = size * WORKING_FACTOR, free_memory()
        raise InputError(
            f"Reading it needs about {needed / GB:,.1f} GB of memory, and {free / GB:,.1f} GB is free. "
            "Reduce it first with “cutline summarize FILE -o summary.csv”, and open the summary."
        )
