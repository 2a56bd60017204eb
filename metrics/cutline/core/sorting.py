"""Sorting and searching long arrays on two cores. Each gives exactly what NumPy's own function would."""

from itertools import pairwise

import numpy as np

from cutline.core.arrays import Array
from cutline.core.parallel import has_spare_core, thread_map

# Below this many values, a thread costs more than it saves.
_LONG = 600_000
# A stretch of rows whose indices fit in the processor's cache.
_CHUNK = 65_536


def compressed(values: Array, mask: Array) -> Array:
    """The same as `values[mask]`."""
    if len(values) < _LONG:
        return values.compress(mask)
    starts = range(0, len(values), _CHUNK)
    ends = np.cumsum([0, *(np.count_nonzero(mask[start : start + _CHUNK]) for start in starts)])
    result, jobs = np.empty(ends[-1], values.dtype), list(zip(starts, pairwise(ends), strict=True))

    def fill(half: list[tuple[int, tuple[int, int]]]) -> None:
        for start, (first, last) in half:
            rows = mask[start : start + _CHUNK].nonzero()[0]
            values[start : start + _CHUNK].take(rows, out=result[first:last], mode="clip")

    thread_map(fill, [jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]])
    return result


def sort(values: Array) -> None:
    """Sorts in place. A long array is partitioned at its median first, so the sorted halves need no merge."""
    if len(values) < _LONG or not has_spare_core():
        return values.sort()
    values.partition(middle := len(values) // 2)
    thread_map(np.ndarray.sort, [values[:middle], values[middle:]])


def search(ranked: Array, keys: Array) -> Array:
    """The same as `ranked.searchsorted(keys)`."""
    if len(keys) < _LONG // 4:
        return ranked.searchsorted(keys)
    return np.concatenate(thread_map(ranked.searchsorted, np.array_split(keys, 2)))


def rows_in_order(scores: Array, mask: Array, ranked: Array) -> Array:
    """The rows of `mask` by rising score, given those scores as `ranked`. Ties come in any order.

    Values sort several times faster than indices, so each row's number rides in the last bits of its score. The few
    rows that this puts out of place are then sorted again.
    """
    keys = compressed(scores, mask).astype(np.float64, copy=False).view(np.int64)
    low_bits = 2 ** len(mask).bit_length() - 1
    # As whole numbers, negative floats run backwards.
    np.bitwise_xor(keys, 2**63 - 1, out=keys, where=keys < 0)
    keys &= ~low_bits
    keys |= np.flatnonzero(mask)
    sort(keys)
    keys &= low_bits
    misplaced = np.flatnonzero(scores.take(keys) != ranked)
    keys[misplaced] = keys[misplaced][scores[keys[misplaced]].argsort()]
    return keys
