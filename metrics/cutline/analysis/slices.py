"""Cutting a table's rows into groups: by value, by range or by period."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from cutline import limits, wording
from cutline.core.arrays import Array, evenly
from cutline.core.thresholds import shortest_between
from cutline.data import dates
from cutline.data.cells import natural_order
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel

MOST_SLICES = 50
BINS = 5
EMPTY, OTHERS = "(empty)", "(all others)"
_SAMPLED = 50_000
_FIFTHS = tuple(step / BINS for step in range(1, BINS))


def slice_columns(model: BinaryModel) -> list[Column]:
    """The columns that describe a row, as opposed to labelling, scoring or picturing it."""
    return [column for column in model.rows.table.columns if column.name not in model.rows.roles and column.is_plain]


def group_columns(model: BinaryModel) -> list[Column]:
    """Those that look like a few groups, judged by their first rows."""
    schema = model.rows.schema
    if schema is None or model.hard:
        return []
    columns = [one for one in slice_columns(model) if one.name not in (schema.split, schema.fold, schema.id)]
    return [
        one
        for one in columns
        if 1 < one.sample_distinct <= min(MOST_SLICES, len(one.sample) / 5)
        or (one.sample_distinct == 1 and len(one.classes) > 1)
    ]


@dataclass(frozen=True, eq=False)
class Slicing:
    """Each table row's group. `conditions` has, for each group, what `where` needs to pick its rows, if it can."""

    columns: tuple[str, ...]
    codes: Array
    names: list[str]
    conditions: list[tuple[str, ...] | None]
    period: dates.Period | None = None
    # Where the groups are in order: the value at which each after the first starts. The last group is the empty one.
    starts: Sequence[str] = ()

    def split(self, at: int) -> Slicing:
        """The groups before `starts[at]`, and those from there on."""
        start, [column] = self.starts[at], self.columns
        names = (
            [f"before {start}", f"{start} or later"] if self.period else [_bin_name("", start), _bin_name(start, "")]
        )
        lookup = np.array([*(np.arange(len(self.starts) + 1) > at), 2], dtype=np.int16)
        return Slicing(
            self.columns,
            lookup[self.codes],
            [*names, EMPTY],
            [(f"{column}=..{start}",), (f"{column}={start}..",), None],
        )


def _with_empty(
    column: Column, codes: Array, names: list[str], values: Sequence[str | None], period: dates.Period | None = None
) -> Slicing:
    """Code -1 becomes the last group."""
    conditions = [None if value is None else (f"{column.name}={value}",) for value in values]
    codes = np.where(codes < 0, np.int16(len(names)), codes.astype(np.int16))
    return Slicing(
        (column.name,), codes, [*names, EMPTY], [*conditions, None if period else (f"{column.name}=",)], period
    )


def by_value(column: Column, most: int) -> Slicing:
    """The `most` commonest values, and the others pooled."""
    codes, texts = column.keys
    sizes = np.bincount(codes + 1, minlength=len(texts) + 1)[1:] if len(texts) > most else np.zeros(len(texts))
    common = np.argsort(-sizes, kind="stable")[:most]
    titles = texts.take(common).to_pylist()
    order = sorted(range(len(common)), key=lambda index: natural_order(titles[index]))
    lookup = np.append(np.full(len(texts), len(common)), -1).astype(np.int16)
    lookup[common[order]] = np.arange(len(common))
    names = [titles[index] for index in order]
    return _with_empty(column, lookup[codes], [*names, OTHERS], [*names, None])


def _bin_name(low: str, high: str) -> str:
    return f"{low} to under {high}" if low and high else f"under {high}" if high else f"{low} or more"


def by_edges(column: Column, edges: Sequence[float]) -> Slicing:
    values, shown = column.numbers, ["", *map(wording.exact, edges), ""]
    codes = np.zeros(len(values), dtype=np.int8)
    for edge in edges:
        codes += (values >= edge).view(np.int8)
    codes[np.isnan(values)] = -1
    return _with_empty(
        column, codes, [_bin_name(*ends) for ends in pairwise(shown)], ["..".join(ends) for ends in pairwise(shown)]
    )


def edges_of(column: Column, shares: Sequence[float] = _FIFTHS) -> tuple[list[float], list[float]]:
    """Round edges at these quantiles, and those among them that set apart a value which many rows share."""
    known = np.sort(evenly(column.numbers, _SAMPLED))
    known = known[np.isfinite(known)].astype(float)
    if not len(known):
        return [0.0], []
    values, sizes = np.unique(known, return_counts=True)
    at, apart, rest = int(sizes.argmax()), [], known
    if sizes[at] > len(known) / BINS and len(values) > 1:
        rest = known[known != values[at]]
        apart = [float(values[at])] * (at > 0)
        # The sample may have missed the values just above it.
        above = column.numbers[column.numbers > values[at]]
        apart += [shortest_between(float(values[at]), float(above.min()))] if len(above) else []
    quantiles = np.quantile(rest, shares, method="nearest")
    rounded = np.unique([float(f"{edge:.3g}") for edge in quantiles])
    return sorted({*apart, *(rounded if len(rounded) == len(set(quantiles)) else quantiles).tolist()}), apart


def by_period(table: Table, column: Column, period: dates.Period | None) -> Slicing:
    period = period or dates.usual_period(table.days(column))
    codes, names = dates.periods_of(table.days(column), period)
    limits.refuse_above(len(names), limits.PERIODS, f"{period}s in {wording.quoted(column.name)}")
    return _with_empty(column, codes, names, names, period)


def is_coded(column: Column, most: int) -> bool:
    """Whether its numbers are few enough to be names."""
    most = 2 * BINS if column.is_fractional else most
    return column.sample_distinct <= most and len(column.distinct_cells) <= most


def crossed(first: Slicing, second: Slicing) -> Slicing:
    """The pairs of groups that occur."""
    size = len(second.names)
    joint = first.codes.astype(np.int64) * size + second.codes
    present = np.flatnonzero(np.bincount(joint))
    limits.refuse_above(len(present), limits.PERIODS, f"groups in {wording.listing(first.columns + second.columns)}")
    pairs = [divmod(int(code), size) for code in present]
    conditions = [(first.conditions[one], second.conditions[other]) for one, other in pairs]
    return Slicing(
        first.columns + second.columns,
        present.searchsorted(joint).astype(np.int16),
        [f"{first.names[one]}, {second.names[other]}" for one, other in pairs],
        [one + other if one and other else None for one, other in conditions],
    )


def slicing_by(model: BinaryModel, by: Sequence[str], every: str | None = None, most: int = limits.GROUPS) -> Slicing:
    """Dates go by period, numbers in bins unless they are few, and all else by value, for the `most` commonest."""
    table = model.rows.table
    if model.missed is not None:
        raise InputError("Detections have no rows that describe the missed objects, and so no groups.")
    period = next((one for one in dates.PERIODS if one == every), None)
    if every is not None and period is None:
        raise InputError(f"{wording.quoted(every)} is not a period.", option="every", candidates=dates.PERIODS)
    columns = list(dict.fromkeys(table.column(name, "by") for name in by))
    if every and not any(column.is_date for column in columns):
        raise InputError(
            f"A period needs dates, such as 2026-03-01, and {wording.listing(by)} holds something else.",
            option="by",
            candidates=[one.name for one in table.columns if one.is_date],
        )

    def sliced(column: Column) -> Slicing:
        if not column.is_plain:
            raise InputError(f"{wording.quoted(column.name)} holds lists or images, and has no groups.", option="by")
        if column.is_date:
            return by_period(table, column, period)
        is_measure = column.is_number and not is_coded(column, MOST_SLICES)
        return by_edges(column, edges_of(column)[0]) if is_measure else by_value(column, most)

    return reduce(crossed, map(sliced, columns))
