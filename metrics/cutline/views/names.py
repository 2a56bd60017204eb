"""Long names, cut down for tight spaces to the parts that tell them apart."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from os.path import commonprefix

_SHORT, _ROOM = 20, 32


def abbreviate(names: Sequence[str]) -> tuple[str, ...]:
    """Shortens long names. Names that differ are still different afterwards."""
    return _abbreviate(tuple(names))


@lru_cache(maxsize=64)
def _abbreviate(names: tuple[str, ...]) -> tuple[str, ...]:
    if max(map(len, names), default=0) <= _SHORT:
        return names
    # A number stays with the word before it, as in depth_6, and a very long word counts as several.
    split = [re.findall(r"[\W_]*[^\W_]{1,12}(?:[_=. -]\d{1,6}(?![^\W_])){0,3}|[\W_]{1,12}", name) for name in names]
    shared = set.intersection(*map(set, split)) if len(names) > 1 else set[str]()
    short = tuple(_cut_down(words, split, shared) for words in split)
    return short if len(set(short)) == len(set(names)) else names


def _cut_down(words: list[str], all_names: list[list[str]], shared: set[str]) -> str:
    """It keeps each word at which it parts from another name, and then as many of its own words as fit."""
    if len("".join(words)) <= _SHORT:
        return "".join(words)
    forks = (len(commonprefix([words, other])) for other in all_names if other != words)  # noqa: RUF071
    kept = {min(fork, len(words) - 1) for fork in forks}
    is_tight = len("".join(words)) > _ROOM or (shared and words[0] in shared)
    for index, word in enumerate(words):
        if not is_tight or (word not in shared and sum(len(words[at]) for at in {*kept, index}) <= _ROOM):
            kept.add(index)
    # A letter or two says little without the word before it.
    kept |= {min(kept) - 1} if kept and sum(len(words[at]) for at in kept) < 4 else set()
    runs = groupby(range(len(words)), kept.__contains__)
    return "".join("".join(words[at] for at in run).lstrip("_ -/,") if is_kept else "…" for is_kept, run in runs)
