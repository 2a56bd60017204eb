"""Headers that name a class, such as "prob_cat", ".pred_cat" or "P(A+)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from cutline.data import cells
from cutline.data.table import Column
from cutline.loading import names

# What stands before and after the class in a set of headers.
Affixes = tuple[str, str]
_MOST_CUTS = 10


def splits(header: str) -> list[tuple[Affixes, str]]:
    """Every way to read a header as a class between affixes. It is cut between words, near either end."""
    pieces = re.finditer(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+|.", header)
    cuts = [*(piece.start() for piece in pieces), len(header)]
    return [
        ((header[:start], header[end:]), header[start:end])
        for start in cuts[:_MOST_CUTS]
        for end in cuts[-_MOST_CUTS:]
        if start < end and header[start] not in " _" and header[end - 1] not in " _"
    ]


def model_name(affixes: Affixes) -> str:
    return "".join(affixes).strip(" ._-()[]:=") or "model"


def _words_of(name: str) -> str:
    return " ".join(names.words(name)) if name[0].isalnum() and name[-1].isalnum() and not name.isdigit() else name


def class_columns(columns: Iterable[Column], classes: Mapping[str, str]) -> dict[Affixes, dict[str, Column]]:
    """The columns that are named after classes, by their affixes. `classes` maps each spelling to its class."""
    # R turns "a-b" into "a.b". That is allowed for only where it can't confuse two classes, as it would A+ and A-.
    loose = Counter(" ".join(names.words(name)) for name in classes)
    known = {key: classes[name] for name in classes if loose[key := " ".join(names.words(name))] == 1 and key}
    known = {key: name for key, name in known.items() if not key.replace(" ", "").isdigit()}
    known |= {spelling.casefold(): name for spelling, name in classes.items()} | dict(classes)
    groups: dict[Affixes, dict[str, Column]] = defaultdict(dict)
    for column in columns:
        for affixes, middle in splits(column.name):
            spellings = (
                middle,
                middle.casefold(),
                _words_of(middle),
                middle[-1].isdigit() and cells.class_name(middle),
            )
            if name := next((known[spelling] for spelling in spellings if spelling in known), None):
                groups[affixes].setdefault(name, column)
    return groups


def spellings_of(classes: list[str]) -> dict[str, str]:
    """Each class under its own name, and a yes-or-no pair also as "pos" and "neg"."""
    aliases: dict[str, str] = {}
    if positive := names.usual_positive(classes):
        aliases = dict.fromkeys(names.ANY_POSITIVE, positive) | {positive: positive}
        aliases |= {word: name for name in classes if name != positive for word in names.ANY_NEGATIVE}
    return aliases | {name: name for name in classes}
