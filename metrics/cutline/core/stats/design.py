"""How much evidence rows hold. Counts add to it, weights don't, and the rows of one unit share theirs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from cutline.core.arrays import Array, Values, evenly, ratio
from cutline.core.metrics import Counts
from cutline.core.sweep import Sweep

Z_95 = NormalDist().inv_cdf(0.975)
# Units can be alike in the middle of a class or only in its tails, so each is looked at.
_QUANTILES = (0.05, 0.2, 0.5, 0.8, 0.95)
_MOST_BLOCKS = 1000
_FEWEST_BESIDE = 10


def critical_value(freedom: float) -> float:
    """The standard errors on each side of a 95% interval."""
    if math.isinf(freedom):
        return Z_95
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), 0.975))


@dataclass(frozen=True)
class EffectiveSize:
    """The independent cases that one unit of weight is worth, in each class.

    `drift` is the variance of the log of the class balance beyond what those cases explain, as where all the rows of
    a patient share a label. `freedom` is the degrees of freedom of a variance that is estimated from units.
    """

    per_positive: float = 1.0
    per_negative: float = 1.0
    drift: float = 0.0
    freedom: float = math.inf

    def of(self, counts: Counts) -> Counts:
        return Counts.scaled(counts, self.per_positive, self.per_negative)

    def trials(self, real: Values, other: Values) -> Values:
        """The independent cases behind a share that is taken over this much of each class."""
        size = np.nan_to_num(ratio((real + other) ** 2, real / self.per_positive + other / self.per_negative))
        return size / (1 + self.drift * size * np.nan_to_num(ratio(real * other, (real + other) ** 2)))

    def cases(self, sweep: Sweep) -> tuple[float, float]:
        """The effective positives and negatives."""
        return float(sweep.real_cases * self.per_positive), float(sweep.negatives.total * self.per_negative)


PLAIN = EffectiveSize()


@dataclass(frozen=True, eq=False)
class Design:
    """For each row: its weight times its count, its count alone, and its unit's number. None is 1, 1 and no units."""

    rows: int
    weights: Array | None = None
    counts: Array | None = None
    groups: Array | None = None

    @property
    def is_plain(self) -> bool:
        """Whether each unit of weight is one independent case."""
        return self.groups is None and self.weights is self.counts

    @property
    def mass(self) -> Array:
        return np.ones(self.rows) if self.weights is None else self.weights

    def take(self, mask: Array) -> Design:
        weights, groups = (None if values is None else values[mask] for values in (self.weights, self.groups))
        counts = weights if self.counts is self.weights else None if self.counts is None else self.counts[mask]
        return Design(int(np.count_nonzero(mask)), weights, counts, groups)

    def squares(self, values: Values = 1.0) -> Array:
        """Each row's part in the variance of the weighted sum of `values`, whose mean is 0."""
        weighted = self.mass * values
        if self.groups is not None:
            return np.asarray(weighted * np.bincount(self.groups, weighted)[self.groups])
        return np.asarray(weighted**2 if self.counts is None else weighted**2 / self.counts)

    def variance(self, values: Values) -> float:
        if self.weights is None and self.groups is None and np.ndim(values):
            return float(np.einsum("i,i", values, values, dtype=float)) if self.rows else math.nan
        return max(float(self.squares(values).sum()), 0.0) if self.rows else math.nan

    @property
    def kish_size(self) -> float:
        """The effective size if the rows of a unit are all alike."""
        return float(ratio(self.mass.sum() ** 2, self.variance(1.0)))

    def size(self, outcomes: Iterable[Array]) -> float:
        """The fewest independent cases whose mean is as steady as that of any of these outcomes."""
        mass, total = self.mass, float(self.mass.sum())
        if self.is_plain or not self.rows:
            return total
        measured = []
        for outcome in outcomes:
            centred = outcome - np.average(outcome, weights=mass)
            if outcome.min() < outcome.max():
                measured.append(float(ratio(total * (mass * centred**2).sum(), self.variance(centred))))
        units = self.kish_size
        # With no spread to measure, nothing shows that the rows of a unit differ.
        size = min(replace(self, groups=None).kish_size, *measured or [units])
        if self.groups is not None:
            # A few units give only a rough variance (Korn and Graubard, 1998).
            size = min(size, max(units, size * (Z_95 / critical_value(units - 1)) ** 2))
        return round(size, 6)

    def sizes_within(self, outcome: Array, codes: Array, length: int) -> Array:
        """The effective size of the rows with each code, where units are as alike in `outcome` as they are overall."""
        mass = np.bincount(codes, self.weights, length)
        if self.is_plain or not self.rows:
            return mass
        apart = replace(self, groups=None)
        squares = np.bincount(codes, apart.squares(), length)
        if self.groups is not None and self.kish_size < apart.kish_size:
            low, high = 1 / apart.kish_size, 1 / self.kish_size
            correlation = np.clip((1 / self.size([outcome]) - low) / (high - low), 0, 1)
            cells = np.unique(self.groups.astype(np.int64) * length + codes, return_inverse=True)[1]
            squares += correlation * (np.bincount(codes, replace(self, groups=cells).squares(), length) - squares)
        return np.asarray(np.nan_to_num(ratio(mass**2, squares)).round(6))

    def _tail_weight(self, in_class: Array, scores: Array) -> float:
        """What a case of this class would weigh among the lowest scores, going by the other class's weights.

        Where low scores were sampled thinly, the misses weigh most and may all be absent from the file.
        """

        def each(rows: Array) -> float:
            return float(self.mass[rows].sum() / (len(rows) if self.counts is None else self.counts[rows].sum()))

        own, other = (rows[scores[rows].argsort()] for rows in map(np.flatnonzero, (in_class, ~in_class)))
        upper = own[len(own) // 2 :]
        beside = max(_FEWEST_BESIDE, int(np.count_nonzero(scores[other] >= scores[upper[0]])))
        return each(upper) * each(other[: max(_FEWEST_BESIDE, len(other) // 5)]) / each(other[-beside:])

    def effective_size(self, labels: Array, scores: Array) -> EffectiveSize:
        if self.is_plain:
            return PLAIN
        sizes, totals, units = [], [], []
        for in_class, sign in ((labels, 1), (~labels, -1)):
            design, values = self.take(in_class), scores[in_class]
            cuts: Values = np.quantile(evenly(values, 100_000), _QUANTILES, method="nearest") if design.rows else []
            totals.append(float(design.mass.sum()))
            size = design.size(values >= cut for cut in cuts)
            if self.weights is not self.counts and 0 < design.rows < self.rows:
                size = min(size, round(totals[-1] / self._tail_weight(in_class, sign * scores), 6))
            sizes.append(size)
            units.append(design.kish_size if design.rows else math.inf)
        per_positive, per_negative = (size / total if total else 1.0 for size, total in zip(sizes, totals, strict=True))
        drift = 0.0
        if all(totals):
            drift = self.variance(np.where(labels, 1 / totals[0], -1 / totals[1])) - 1 / sizes[0] - 1 / sizes[1]
        freedom = math.inf if self.groups is None else min(units) - 1
        return EffectiveSize(per_positive, per_negative, max(0.0, round(drift, 9)), freedom)

    def blocks(self, order: Array | None = None) -> tuple[Array, int]:
        """Units, or else rows in this order, dealt at random into blocks that can be resampled in their place."""
        if self.groups is None:
            units = np.empty(self.rows, dtype=np.intp)
            units[slice(None) if order is None else order] = np.arange(self.rows)
        else:
            units = (np.bincount(self.groups) > 0).cumsum()[self.groups] - 1
        length = int(units.max()) + 1
        # Neighbours go to different blocks, which spreads a rare class thinly.
        rounds = np.tile(np.arange(_MOST_BLOCKS), (length // _MOST_BLOCKS + 1, 1))
        dealt = np.random.default_rng(0).permuted(rounds, axis=1).ravel() if length > _MOST_BLOCKS else rounds[0]
        return dealt[units], min(length, _MOST_BLOCKS)
