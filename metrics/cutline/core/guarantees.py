"""Floors that hold on new data. Each becomes a stricter limit for the sample, by an exact binomial test."""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cutline.core.arrays import Values, ratio
from cutline.core.goals import Goal, Limit
from cutline.core.metrics import Counts
from cutline.core.production import Production
from cutline.core.stats.design import EffectiveSize
from cutline.errors import InputError

_STEPS = 2**50
# The walk tests a cut each time the flags have grown by this factor.
_STRIDE = 1.01
# Each start is the later of a multiple of the fewest flags that can pass, and the flags that give this recall.
_STARTS = ((1.5, 0.0), (2.5, 0.15), (4.0, 0.4))


@dataclass(frozen=True)
class Guarantee:
    """What a sample must show: stricter `limits`, and for each floor on precision a walk of tests."""

    limits: tuple[Limit, ...]
    walks: tuple[PrecisionWalk, ...]
    production: Production

    def precise_enough(self, counts: Counts) -> Values:
        # The tests allow for sampling error themselves, so the counts are only rescaled to production.
        return np.logical_and.reduce([walk.allows(self.production.project(counts)) for walk in self.walks])


def guarantee_for(
    goal: Goal, production: Production, counts: Counts, size: EffectiveSize, candidates: int = 1
) -> Guarantee | None:
    """The risk is shared among the floors and the `candidates`, so all hold together for whichever is picked."""
    if goal.confidence is None:
        return None
    floors = sum(limit.is_guaranteed for limit in goal.limits)
    risk, cases = (1 - goal.confidence) / candidates / floors, size.of(counts)

    def stricter(limit: Limit) -> Limit:
        is_recall = limit.key == "recall"
        total, weight = (cases.positives, counts.positives) if is_recall else (cases.negatives, counts.negatives)
        if (share := min_passing_share(float(total), limit.level, risk)) is not None:
            return replace(limit, level=share)
        needed = math.ceil(math.log(risk) / math.log(limit.level) - 1e-9)
        kind = "real cases (positives)" if is_recall else "cases that should pass (negatives)"
        among = f", since it must cover {candidates:,} models or thresholds" if candidates > 1 else ""
        held = "There are" if math.isclose(total, weight) else "With their weights and units, the rows are worth"
        raise InputError(
            f"For that guarantee, at least {needed:,} {kind} are needed{among}. {held} {int(total + 1e-6):,}."
        )

    walked = [limit for limit in goal.limits if limit.is_guaranteed and limit.key == "precision"]
    return Guarantee(
        tuple(stricter(one) if one.is_guaranteed else one for one in goal.limits_at_threshold if one not in walked),
        tuple(PrecisionWalk(one.level, risk, (cases.positives, cases.negatives), size.drift) for one in walked),
        production,
    )


def min_passing_share(total: float, floor: float, risk: float) -> float | None:
    """The least share of `total` cases that a true rate of `floor` reaches with no more than this risk."""
    from scipy.special import betainc

    def passes(step: int) -> bool:
        hits = total * step / _STEPS
        return bool(hits > 0 and betainc(hits, total - hits + 1, floor) <= risk * (1 + 1e-12))

    return bisect(range(_STEPS + 1), False, key=passes) / _STEPS if passes(_STEPS) else None


@dataclass(frozen=True)
class PrecisionWalk:
    """Fixed-sequence testing of a floor on precision: from each start, it tests lower cuts until one fails.

    Tests in a fixed order spend the risk only once. A walk that reaches the next start hands its share of the risk on
    (Wiens' fallback procedure). `cases` are the effective positives and negatives, whatever the counts have been scaled
    to, and `drift` is that of `EffectiveSize`.
    """

    level: float
    risk: float
    cases: tuple[float, float]
    drift: float

    def allows(self, counts: Counts) -> Values:
        from scipy.special import betainc

        positives, negatives = self.cases
        shrink = np.nan_to_num(1 / (1 + self.drift / (ratio(1, positives) + ratio(1, negatives))), nan=1)
        per_positive, per_negative = (
            shrink * np.nan_to_num(ratio(cases, weight[..., :1]), nan=1)
            for cases, weight in ((positives, counts.positives), (negatives, counts.negatives))
        )
        hits, alarms = counts.tp * per_positive, counts.fp * per_negative
        flags, odds = hits + alarms, self.level / (1 - self.level) * per_positive / per_negative
        floor, risk = odds / (1 + odds), self.risk / len(_STARTS)
        rungs = np.floor(np.log(np.maximum(flags, 0.5)) / math.log(_STRIDE))
        tested = (np.diff(rungs, prepend=-np.inf) > 0) & (flags > 0)
        p_values = betainc(np.maximum(hits, 1e-9), alarms + 1, floor, out=np.ones(flags.shape), where=tested)
        fewest, all_caught = math.log(risk) / np.log(floor), shrink * positives / floor
        starts = [np.maximum(multiple * fewest, recall * all_caught) for multiple, recall in _STARTS]
        allowed, carried = np.zeros(flags.shape, dtype=bool), np.zeros(1)
        for start, end in pairwise([*starts, np.inf]):
            level, stretch = risk + carried, tested & (flags >= start) & (flags < end)
            failed = np.logical_or.accumulate(stretch & (p_values > level), axis=-1)
            allowed |= stretch & ~failed
            carried = np.where(failed[..., -1:], 0, level)
        return allowed
