"""The groups of rows where a model does clearly better or worse. No finding may point to a person."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cutline import wording
from cutline.analysis.slices import MOST_SLICES, slice_columns, slices_of
from cutline.core.arrays import Array, ratio
from cutline.core.stats.design import Design
from cutline.core.stats.significance import holm
from cutline.data.table import Column
from cutline.loading import names
from cutline.loading.profile import is_probability, is_two_valued
from cutline.tasks.binary import BinaryModel

# A rate over fewer cases, or fewer units, could tell of one person.
SMALLEST_FINDING = 20
_MOST_SEARCHED_COLUMNS = 200
_FALSE_DISCOVERY = 0.05
# A mistake rate must differ by this factor to be worth a sentence, however certain the difference.
_NOTABLE = 1.25
# An e-mail address, or a code with a run of digits that is no year.
_IDENTIFIER = re.compile(r"@|\d{5}|[^\W\d][-_ #]?(?!(19|20)\d\d\b)\d{3}")


@dataclass(frozen=True)
class Finding:
    sentence: str
    is_weakness: bool
    p_value: float


def why_no_findings(model: BinaryModel) -> str | None:
    if model.missed is not None:
        return "detections have no rows that describe the missed objects"
    return None if _searched(model) else "the data has no other columns to search, besides any that could name a person"


def _is_full_name(text: str) -> bool:
    """Such as "Ada King", "King, A." and "Dr de la Cruz"."""
    parts = re.findall(r"[^\W\d_]+", text)
    return 1 < len(parts) <= 5 and parts[0][0].isupper() and parts[-1][0].isupper() and not re.search(r"\d", text)


def _could_identify(column: Column) -> bool:
    if names.is_id(column.name) or names.is_personal(column.name):
        return True
    if column.is_number and len(set(column.sample)) > MOST_SLICES:
        return False
    if column.is_number:
        # A few long whole numbers are codes.
        return not column.is_fractional and column.range[0] >= 10_000 and len(column.classes) <= MOST_SLICES
    if column.sample_distinct > 2 * MOST_SLICES or len(column.keys[1]) > 2 * MOST_SLICES:
        return True
    values = column.keys[1].to_pylist()
    are_names = 2 * sum(map(_is_full_name, values)) >= len(values) and not names.says(column.name, names.NOT_PEOPLE)
    return are_names or any(map(_IDENTIFIER.search, values))


def _searched(model: BinaryModel) -> list[Column]:
    """Not what could name a person, and not what is only another spelling of a label or a prediction."""
    telling = names.OUTPUT | names.LOOSE_SCORE | names.LABEL
    return [
        column
        for column in slice_columns(model)
        if column not in (model.rows.id, model.rows.unit)
        and not (names.says(column.name, telling) and (is_probability(column) or is_two_valued(column)))
        and not _could_identify(column)
    ][:_MOST_SEARCHED_COLUMNS]


def findings(model: BinaryModel, threshold: float) -> list[Finding]:
    """Slices whose miss rate or false alarm rate differs from the rest, surest first.

    Each is Fisher's exact test on effective cases, and Holm's adjustment keeps the chance of any false one under 5%.
    """
    if why_no_findings(model):
        return []
    wrong, tests = model.flags(threshold) != model.labels, list[Finding]()
    classes = [
        (in_class, model.rows.design.take(in_class), wrong[in_class]) for in_class in (model.labels, ~model.labels)
    ]
    for column in _searched(model):
        codes, titles = slices_of(column)
        where = [f"Where {wording.quoted(column.name)} is {wording.quoted(title)}" for title in titles]
        for is_miss, (in_class, design, mistakes) in zip((True, False), classes, strict=True):
            tests += _tests(design, mistakes, model.rows.of(codes)[in_class], where, is_miss=is_miss)
    adjusted = holm(np.array([test.p_value for test in tests]))
    found = [replace(test, p_value=p) for test, p in zip(tests, adjusted, strict=True) if p < _FALSE_DISCOVERY]
    return sorted(found, key=lambda finding: finding.p_value)


def _people(design: Design, codes: Array, length: int) -> Array:
    """The units with each code, or else the cases, whatever they weigh."""
    if design.groups is None:
        return np.bincount(codes, design.counts, length)
    return np.bincount(np.unique(design.groups.astype(np.int64) * length + codes) % length, minlength=length)


def _tests(design: Design, wrong: Array, codes: Array, where: list[str], *, is_miss: bool) -> Iterator[Finding]:
    from scipy.stats import hypergeom

    length = len(where)
    cases, mistakes = np.bincount(codes, design.weights, length), np.bincount(codes, design.mass * wrong, length)
    inside, outside = ratio(mistakes, cases), ratio(mistakes.sum() - mistakes, cases.sum() - cases)
    people, sizes = _people(design, codes, length), design.sizes_within(wrong, codes, length)
    testable = np.minimum(people, people.sum() - people) >= SMALLEST_FINDING
    # Two slices are each other's rest, so only the weaker is named.
    testable &= inside >= outside if np.count_nonzero(cases) == 2 else True
    squares = np.nan_to_num(ratio(cases**2, sizes))
    for index in np.flatnonzero(testable):
        rates, p_value = (inside[index], outside[index]), 1.0
        is_weak = bool(rates[0] > rates[1])
        if max(rates) > _NOTABLE * min(rates):
            rest = (cases.sum() - cases[index]) ** 2 / (squares.sum() - squares[index])
            here, there = round(sizes[index]), round(rest)
            # Rounded towards each other, so that rounding makes no finding.
            sign = 1 if is_weak else -1
            seen, others = (
                sign * math.floor(sign * rates[0] * here + 1e-6),
                sign * math.ceil(sign * rates[1] * there - 1e-6),
            )
            draw = here + there, seen + others, here
            p_value = min(1.0, 2 * float(hypergeom.sf(seen - 1, *draw) if is_weak else hypergeom.cdf(seen, *draw)))
        yield Finding(_sentence(where[index], *rates, cases[index], is_miss=is_miss), is_weak, p_value)


def _sentence(where: str, inside: float, outside: float, cases: float, *, is_miss: bool) -> str:
    if is_miss:
        return (
            f"{where}, it catches {wording.percent(1 - inside)} of the {wording.plural(cases, 'real case')}, against "
            f"{wording.percent(1 - outside)} elsewhere."
        )
    return (
        f"{where}, it raises a false alarm on {wording.percent(inside)} of the cases that should pass, against "
        f"{wording.percent(outside)} elsewhere."
    )
