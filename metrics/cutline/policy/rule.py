"""Scores to decisions: one threshold or three bands, for all rows, for each group or for each label."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cutline.core.arrays import Array
from cutline.core.sweep import in_precision
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.wording import FLAG_RULES

# A decision's code is its index here. A row with no score has -1.
DECISIONS = ("pass", "review", "flag")
_BOOLEANS = {"true": ("true", "True", "TRUE", "1"), "false": ("false", "False", "FALSE", "0")}


@dataclass(frozen=True, kw_only=True)
class Cutoff:
    """In the scores' own units. Rows from `review_from` up to the threshold go to review."""

    threshold: float
    review_from: float | None = None

    @property
    def edges(self) -> list[tuple[str, float]]:
        """Each decision but "pass", with the score from which it is made. The first that a row reaches holds."""
        return [("flag", self.threshold), *([] if self.review_from is None else [("review", self.review_from)])]


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str


@dataclass(frozen=True, kw_only=True)
class LabelCutoff(Cutoff, _Named):
    pass


@dataclass(frozen=True, kw_only=True)
class GroupCutoff(Cutoff, _Named):
    """For the rows with these `values`. A group that `is_small` has the overall cutoff, and no limits of its own."""

    values: tuple[str, ...]
    is_small: bool = False


def as_float32(edge: float, sign: int) -> float | None:
    """The float32 that prints as `edge` but falls just short of it, or None if there is none.

    A float32 score of 0.7 is really 0.69999999, and must still reach a threshold of 0.7.
    """
    single = in_precision(edge, np.dtype(np.float32))[()]
    return float(single) if float(str(single)) == edge and sign * float(single) < sign * edge else None


def spellings_of(value: str) -> tuple[str, ...]:
    """A value as each engine may write it: 17 can come as 17.0, and true as 1."""
    whole = re.fullmatch(r"(-?\d+)(\.0)?", value)
    return (whole[1], f"{whole[1]}.0") if whole else _BOOLEANS.get(value.lower(), (value,))


@dataclass(frozen=True, kw_only=True)
class Rule:
    """`overall` is for every row that is in none of the `groups`. A rule for multilabel data has `labels` instead."""

    direction: Literal["higher", "lower"]
    overall: Cutoff | None = None
    by: tuple[str, ...] = ()
    groups: tuple[GroupCutoff, ...] = ()
    labels: tuple[LabelCutoff, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.overall) == bool(self.labels) or any(len(one.values) != len(self.by) for one in self.groups):
            raise InputError("A rule needs an overall threshold or one for each label, and each group its values.")
        named = [group.values for group in self.groups] + [(label.name,) for label in self.labels]
        if len(set(named)) < len(named):
            raise InputError("A rule can have only one threshold for each group or label.")
        for cutoff in self.cutoffs:
            if not self.sign * cutoff.edges[-1][1] <= self.sign * cutoff.threshold:
                raise InputError("A threshold must be a number, with its review band on the side that passes.")

    @property
    def sign(self) -> int:
        return -1 if self.direction == "lower" else 1

    @property
    def flag_rule(self) -> str:
        return FLAG_RULES[self.direction]

    @property
    def cutoffs(self) -> list[Cutoff]:
        return [*self.groups, *self.labels, *filter(None, [self.overall])]

    @property
    def has_bands(self) -> bool:
        return any(cutoff.review_from is not None for cutoff in self.cutoffs)

    def codes(self, scores: Array, cutoff: Cutoff) -> Array:
        scores = np.asarray(scores, dtype=np.float64)
        codes = np.where(np.isnan(scores), np.int8(-1), np.int8(0))
        for decision, edge in reversed(cutoff.edges):
            reached = scores >= edge if self.sign > 0 else scores <= edge
            codes[reached | (scores == (as_float32(edge, self.sign) or edge))] = DECISIONS.index(decision)
        return codes

    def spellings(self) -> list[list[tuple[str, ...]]]:
        """For each group and column: the spellings of its value that are no other group's own."""
        taken = [{group.values[index] for group in self.groups} for index in range(len(self.by))]

        def of(value: str, others: set[str]) -> tuple[str, ...]:
            return (value, *(spelling for spelling in spellings_of(value) if spelling not in others))

        return [list(map(of, group.values, taken, strict=True)) for group in self.groups]

    def group_codes(self, table: Table) -> Array:
        """Each row's index in `groups`, or -1."""
        if not self.by:
            return np.full(len(table), -1)
        codes, present = combinations(table, self.by)
        spellings = self.spellings()
        # Where two values could be spelt alike, the first group has that spelling, as it would in SQL.
        meant = [
            {text: spelt[index][0] for spelt in reversed(spellings) for text in spelt[index]}
            for index in range(len(self.by))
        ]
        known = {group.values: index for index, group in reversed(list(enumerate(self.groups)))}
        found = [
            known.get(tuple(one.get(text, "") for one, text in zip(meant, row, strict=True)), -1) for row in present
        ]
        return np.array([*found, -1])[codes]


def combinations(table: Table, columns: tuple[str, ...]) -> tuple[Array, list[tuple[str, ...]]]:
    """Each row's index among the combinations of values that occur, or -1 where a cell is empty, and those."""
    first, *others = (table.column(name) for name in columns)
    codes = first.keys[0]
    values: list[tuple[str, ...]] = [(text,) for text in first.keys[1].to_pylist()]
    for column in others:
        own, texts = column.keys[0], column.keys[1].to_pylist()
        is_filled = (codes >= 0) & (own >= 0)
        pairs, inverse = np.unique(codes[is_filled].astype(np.int64) * len(texts) + own[is_filled], return_inverse=True)
        codes = np.full(len(table), -1)
        codes[is_filled] = inverse
        values = [(*values[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs.tolist()]
    return codes, values
