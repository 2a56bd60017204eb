"""Within one class: the groups, and pairs of groups, whose rate of mistakes differs from the rest beyond chance."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.analysis.pairwise import LEVEL
from cutline.analysis.slices import OTHERS, Slicing
from cutline.core.arrays import Array, ratio
from cutline.core.stats.design import Design
from cutline.core.stats.significance import fisher_p

FEWEST_CASES = 5
# A rate must differ by this factor to be worth a sentence, however certain the difference.
_NOTABLE = 1.25
# A likelihood ratio statistic under this can't pass the exact test, which is slow.
_PROMISING = 6.0
# Pairs are tried on a sample of the class, with each column's commonest groups.
_PAIRED_ROWS, _PAIRED_GROUPS, _PAIRED_COLUMNS = 20_000, 12, 50
# The mean of a chi-square with one degree of freedom, without its top tenth.
_TRIMMED_CHI_SQUARE = 0.623
# The strength of a pair of groups, or of a fitted cut, is multiplied by this, so that a simpler group wins a near tie.
_FITTED = 0.9
_MOST_TESTED, _MOST_FOUND = 1500, 30


@dataclass(frozen=True)
class Subgroup:
    """The rows with each of these codes in its slicing. `p_value` allows for all the groups that were tried."""

    parts: tuple[tuple[Slicing, int], ...]
    strength: float
    is_worse: bool
    p_value: float = 1.0

    def rows(self, among: Array | slice = slice(None)) -> Array:
        return np.asarray(np.logical_and.reduce([slicing.codes[among] == code for slicing, code in self.parts]))


def _g_statistics(cases: Array, mistakes: Array) -> tuple[Array, Array]:
    """Each group's likelihood ratio statistic against the rest (0 if the gap is slight), and whether it is worse."""
    from scipy.special import xlogy

    def fit(wrong: Array, size: Array) -> Array:
        wrong, rate = np.clip(wrong, 0, size), np.clip(np.nan_to_num(ratio(wrong, size)), 0, 1)
        return np.asarray(xlogy(wrong, rate) + xlogy(size - wrong, 1 - rate))

    total, wrong = cases.sum(axis=-1, keepdims=True), mistakes.sum(axis=-1, keepdims=True)
    inside, outside = ratio(mistakes, cases), ratio(wrong - mistakes, total - cases)
    statistic = 2 * (fit(mistakes, cases) + fit(wrong - mistakes, total - cases) - fit(wrong, total))
    return np.where(
        np.maximum(inside, outside) > _NOTABLE * np.minimum(inside, outside), statistic, 0
    ), inside > outside


class _Rows:
    """Some of a class's rows. Once a group has been found, its rows are no longer `unexplained`."""

    def __init__(self, index: Array, wrong: Array, design: Design) -> None:
        self.index, self.wrong, self.design, self.unexplained = index, wrong, design, np.ones(len(index), dtype=bool)
        self.tests = 0
        self._codes: dict[Slicing, Array] = {}

    def codes(self, slicing: Slicing) -> Array:
        if slicing not in self._codes:
            self._codes[slicing] = slicing.codes[self.index]
        return self._codes[slicing]

    def holds(self, group: Subgroup) -> Array:
        return np.asarray(np.logical_and.reduce([self.codes(slicing) == code for slicing, code in group.parts]))

    def tally(self, doubled: Array, size: int) -> tuple[Array, Array]:
        """Each group's cases, and its mistakes at their weighted rate.

        `doubled` is twice a row's code, plus 1 if the row is wrong.
        """
        design = self.design
        mass = np.bincount(doubled, design.weights, 2 * size).reshape(size, 2)
        counted = (
            mass if design.weights is design.counts else np.bincount(doubled, design.counts, 2 * size).reshape(size, 2)
        )
        return counted.sum(axis=1), counted.sum(axis=1) * np.nan_to_num(ratio(mass[:, 1], mass.sum(axis=1)))

    def strengths(self, cases: Array, mistakes: Array) -> tuple[Array, Array]:
        """Each group's G statistic, and whether it is worse than the rest.

        It adds the groups to `tests`, for the Bonferroni correction. One with too few cases gets 0, and is no test.
        """
        is_testable = np.minimum(cases, cases.sum(axis=-1, keepdims=True) - cases) >= FEWEST_CASES
        self.tests += int(is_testable.sum())
        strengths, is_worse = _g_statistics(cases, mistakes)
        return strengths * is_testable, is_worse

    def promising(self, doubled: Array, size: int) -> Iterator[tuple[int, float, bool]]:
        strengths, is_worse = self.strengths(*self.tally(doubled, size))
        for code in np.flatnonzero(strengths > _PROMISING):
            yield int(code), float(strengths[code]), bool(is_worse[code])

    def overdispersion(self, units: Slicing) -> float:
        """How much more the units differ than chance would have it, without the tenth that differ most."""
        cases, mistakes = self.tally(2 * self.codes(units) + self.wrong, len(units.names))
        rate = mistakes.sum() / cases.sum()
        usual = float(np.median(ratio(mistakes, cases)[cases > 0])) or rate
        terms = np.sort(ratio((mistakes - cases * usual) ** 2, cases * rate * (1 - rate))[cases >= FEWEST_CASES])
        kept = terms[: int(0.9 * len(terms))]
        return max(1.0, float(kept.mean()) / _TRIMMED_CHI_SQUARE) if len(kept) else 1.0

    def p_value(self, group: Subgroup, alpha: float, units: Slicing | None) -> float:
        """On the unexplained rows. A group that is one of the `units` must stand out among them."""
        unexplained = slice(None) if self.unexplained.all() else self.unexplained
        sides, wrong = self.holds(group)[unexplained], self.wrong[unexplained]
        design = self.design if isinstance(unexplained, slice) else self.design.take(self.unexplained)
        cells = np.bincount(2 * sides.view(np.int8) + wrong, design.weights, 4).reshape(2, 2)
        cases = cells.sum(axis=1) if design.weights is design.counts else np.bincount(sides, design.counts, 2)
        rates = ratio(cells[:, 1], cells.sum(axis=1))
        strengths, is_worse = _g_statistics(cases, cases * np.nan_to_num(rates))
        # The statistic bounds the exact test from below, to within this margin.
        if cases.min() < FEWEST_CASES or is_worse[1] != group.is_worse or strengths[1] < -np.log(alpha):
            return 1.0
        design = replace(design, groups=None) if units else design
        if (
            design.groups is not None
            and min(len(np.unique(design.groups[side])) for side in (sides, ~sides)) < FEWEST_CASES
        ):
            return 1.0
        sizes = design.sizes_within(wrong, sides.astype(np.intp), 2) / (self.overdispersion(units) if units else 1)
        return float(fisher_p(rates[1], sizes[1], rates[0], sizes[0]))


def _tails(rows: _Rows, slicing: Slicing) -> Iterator[Subgroup]:
    """Both sides of the cut that best parts an ordered slicing. Rows with no value are among the rest."""
    tallies = rows.tally(2 * rows.codes(slicing) + rows.wrong, len(slicing.names))
    below = [one[:-1].cumsum()[:-1] for one in tallies]
    cases, mistakes = (
        np.column_stack([low, one[:-1].sum() - low, np.full(len(low), one[-1])])
        for low, one in zip(below, tallies, strict=True)
    )
    strengths, is_worse = rows.strengths(cases, mistakes)
    if (strengths := strengths[:, :2]).max(initial=0) > _PROMISING:
        split = slicing.split(at := int(strengths.max(axis=1).argmax()))
        for side in (0, 1):
            yield Subgroup(((split, side),), _FITTED * float(strengths[at, side]), bool(is_worse[at, side]))


def _singles(rows: _Rows, slicings: Sequence[Slicing]) -> Iterator[Subgroup]:
    for slicing in slicings:
        if slicing.starts:
            yield from _tails(rows, slicing)
            continue
        for code, strength, is_worse in rows.promising(2 * rows.codes(slicing) + rows.wrong, len(slicing.names)):
            if slicing.names[code] != OTHERS:
                yield Subgroup(((slicing, code),), strength, is_worse)


def _pairs(rows: _Rows, slicings: Sequence[Slicing], scale: float) -> Iterator[Subgroup]:
    """`scale` puts a strength on the sample beside one on all the rows."""
    coarse, size = [], _PAIRED_GROUPS + 1
    for slicing in slicings[:_PAIRED_COLUMNS]:
        sizes = np.bincount(rows.codes(slicing), minlength=len(slicing.names))
        common = [
            int(code) for code in np.argsort(-sizes, kind="stable") if sizes[code] and slicing.names[code] != OTHERS
        ][:_PAIRED_GROUPS]
        lookup = np.full(len(sizes), _PAIRED_GROUPS, dtype=np.intp)
        lookup[common] = np.arange(len(common))
        codes = lookup[rows.codes(slicing)]
        coarse += [(slicing, common, 2 * size * codes, 2 * codes + rows.wrong)] if len(common) > 1 else []
    for (first, firsts, high, _), (second, seconds, _, low) in itertools.combinations(coarse, 2):
        for code, strength, is_worse in rows.promising(high + low, size**2):
            if _PAIRED_GROUPS not in (ranks := divmod(code, size)):
                yield Subgroup(
                    ((first, firsts[ranks[0]]), (second, seconds[ranks[1]])), _FITTED * strength * scale, is_worse
                )


def subgroups(
    in_class: Array, wrong: Array, design: Design, slicings: Sequence[Sequence[Slicing]], unit: str | None
) -> list[Subgroup]:
    """The groups whose rate of mistakes differs significantly from the rest of the class, strongest first.

    A group counts only if it still stands out without the rows of those before it.
    Single groups and pairs share the class's half of the 5% risk, by Bonferroni's rule.
    """
    every = _Rows(np.flatnonzero(in_class), wrong[in_class], design.take(in_class))
    sampled = in_class.copy()
    if len(every.index) > _PAIRED_ROWS:
        sampled[every.index] = np.random.default_rng(0).random(len(every.index)) < _PAIRED_ROWS / len(every.index)
    some = _Rows(np.flatnonzero(sampled), wrong[sampled], design.take(sampled))
    singles = list(_singles(every, [slicing for column in slicings for slicing in column]))
    pairs = list(_pairs(some, [column[0] for column in slicings], len(every.index) / max(1, len(some.index))))
    risk, found = LEVEL / 2 / (1 + bool(some.tests)), list[Subgroup]()

    def order(group: Subgroup) -> tuple[float, int, bool]:
        # Two groups are each other's rest, so the worse comes first.
        return -round(group.strength, 6), len(group.parts), not group.is_worse

    for group in sorted(
        [*sorted(singles, key=order)[:_MOST_TESTED], *sorted(pairs, key=order)[:_MOST_TESTED]], key=order
    ):
        rows = every if len(group.parts) == 1 else some
        units = next((slicing for slicing, _ in group.parts if slicing.columns == (unit,)), None)
        alpha = risk / rows.tests
        if group.strength > -np.log(alpha) and (p_value := rows.p_value(group, alpha, units)) < alpha:
            found.append(replace(group, p_value=p_value * LEVEL / alpha))
            for one in (every, some):
                one.unexplained &= ~one.holds(group)
            if len(found) == _MOST_FOUND:
                break
    return found
