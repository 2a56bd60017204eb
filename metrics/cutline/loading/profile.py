"""What the rules know of a column beyond its type, and the draft of a Schema that they fill in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cutline.core.arrays import Array, evenly
from cutline.core.thresholds import spans_probabilities
from cutline.data.options import Options
from cutline.data.table import INDEX, Column, Table
from cutline.loading import names

_SAMPLE_ROWS = 500
_MOST_SPELLINGS = 12


@dataclass
class Draft:
    """The columns that have a role so far. `scored` is the table with the scores, if the labels' is another."""

    table: Table
    options: Options
    scored: Table
    roles: dict[str, list[Column]] = field(default_factory=dict)
    # The label's classes, without those that stand for no label.
    classes: list[str] = field(default_factory=list)
    is_multilabel: bool = False

    def column(self, role: str) -> Column | None:
        return next(iter(self.roles.get(role, ())), None)

    @property
    def free(self) -> list[Column]:
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in self.table.columns if column not in taken]

    def sizes(self, codes: Array, size: int) -> Array:
        """How many cases have each code. Code -1 is not counted."""
        count = self.column("count")
        return np.bincount(codes + 1, np.nan_to_num(count.numbers) if count else None, size + 1)[1:]


def sample_rows(rows: int) -> Array:
    return evenly(np.arange(min(rows, 1_000_000)), _SAMPLE_ROWS)


def is_probability(column: Column) -> bool:
    return column.is_fractional and spans_probabilities(*column.range)


def real_classes(column: Column) -> list[str]:
    """The classes of a column with few values, without marks for no label."""
    classes = column.classes if column.is_plain and column.sample_distinct <= _MOST_SPELLINGS else []
    marks = names.no_label_marks(classes)
    return [name for name in classes if name not in marks]


def main_classes(column: Column, sizes: Array | None = None) -> list[str]:
    """Without marks for no label, and without a few stray cells beside what is plainly a pair."""
    marks = names.no_label_marks(column.classes)
    classes = [name for name in column.classes if name not in marks]
    if not column.categories or not 2 < len(classes) <= _MOST_SPELLINGS:
        return classes
    sizes = np.bincount(column.categories.codes + 1)[1:] if sizes is None else sizes
    size = dict(zip(column.classes, sizes, strict=True))
    first, second, *strays = sorted(classes, key=lambda name: -size[name])
    pair = [name for name in classes if name in (first, second)]
    allowed = min((0.02 if names.usual_positive(pair) else 0.005) * sum(sizes), 0.1 * size[second])
    return pair if sum(size[name] for name in strays) <= max(1, allowed) < size[second] else classes


def is_two_valued(column: Column) -> bool:
    return bool(real_classes(column)) and len(main_classes(column)) == 2


def is_indicator(column: Column) -> bool:
    """Whether it holds only 0 and 1, true and false, or yes and no."""
    classes = {name.casefold() for name in real_classes(column)}
    return bool(classes) and classes <= {"0", "1", "true", "false", "yes", "no"}


def is_cut_of(flag: Column, score: Column) -> bool:
    """Whether the flag merely says which side of some threshold the score is on."""
    if not (score.is_number and len(flag) == len(score) and len(real_classes(flag)) == 2) or is_two_valued(score):
        return False
    rows = sample_rows(len(flag))
    first, second = (score.numbers[rows][flag.holds(name)[rows]] for name in real_classes(flag))
    ends = [(np.fmin.reduce(side, initial=np.inf), np.fmax.reduce(side, initial=-np.inf)) for side in (first, second)]
    return bool(ends[0][1] <= ends[1][0] or ends[1][1] <= ends[0][0])


def is_row_number(column: Column) -> bool:
    """Whether it runs 0, 1, 2 or 1, 2, 3, and so says nothing of which case a row is."""
    if not column.is_number or [str(cell) for cell in column.sample[:2]] not in (["0", "1"], ["1", "2"]):
        return False
    return bool((np.diff(column.numbers) == 1).all())


def is_named_id(column: Column) -> bool:
    return column.is_plain and names.is_id(column.name) and not column.is_fractional


def id_candidates(columns: Iterable[Column]) -> list[Column]:
    """Columns that could tell cases apart, likeliest first: by name, or as short texts that seldom repeat."""

    def could_be(column: Column) -> bool:
        if not column.is_plain or column.is_fractional or names.says(column.name, names.OUTPUT | names.OCCASION):
            return False
        if names.says_only(column.name, names.ENTITY):
            return column.sample_distinct > 1
        is_code = not column.is_number and all(isinstance(cell, str) and len(cell) < 200 for cell in column.sample)
        return is_code and column.sample_distinct > max(20, len(column.sample) / 10)

    found = [column for column in columns if is_named_id(column) or could_be(column)]
    return sorted(found, key=lambda one: (one.name == INDEX, not is_named_id(one), is_row_number(one), one.name))


def combined(codes: Sequence[Array]) -> tuple[Array, int]:
    """One code from 0 for each combination of these codes, and how many there are."""
    whole = codes[0] + 1
    for part in codes[1:]:
        whole = whole.astype(np.int64) * (int(part.max()) + 2) + part + 1
        whole = np.unique(whole, return_inverse=True)[1] if whole.max() > 4 * len(whole) else whole
    used = np.bincount(whole) > 0
    return (used.cumsum() - 1)[whole], int(used.sum())


def codes_of(columns: Iterable[Column]) -> list[Array]:
    return [column.keys[0] for column in columns]


def label_set_codes(columns: Iterable[Column]) -> Array:
    """One code a row for its values in the label's columns. Rows share a code where they have the same label."""
    return combined([one.categories.codes if one.categories else one.keys[0] for one in columns])[0]
