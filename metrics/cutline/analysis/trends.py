"""A model over time: whether a goal's limits still hold, period by period."""

from dataclasses import dataclass

import numpy as np

from cutline import wording
from cutline.analysis.goal_sentences import figure_for, in_sentence, level_of
from cutline.analysis.groups import RATES, Groups
from cutline.analysis.pairwise import LEVEL
from cutline.analysis.slices import EMPTY
from cutline.core.arrays import Array, ratio
from cutline.core.goals import Goal, Limit
from cutline.core.metrics import PolicyCounts
from cutline.core.production import Production
from cutline.core.stats.significance import wilson

# The limits that are a share of some of the counts, and so have an exact test.
_SHARES_OF = RATES | {"specificity": "negatives", "npv": "passed", "accuracy": "total"}
_WITHIN_A_CLASS = ("recall", "specificity", "false_positive_rate")


@dataclass(frozen=True)
class Series:
    values: Array
    low: Array
    high: Array
    trials: Array


class Trend:
    """`groups` are periods. The share flagged and the volume count the rows that have no label yet.

    A rate over fewer cases than `fewest` is left out.
    """

    def __init__(self, groups: Groups, threshold: float, review_from: float | None = None, fewest: int = 0) -> None:
        self.threshold, self._fewest = float(groups.model.to_file_units(threshold)), fewest
        self.groups, self._dated = groups, np.array([name != EMPTY for name in groups.names])
        self.names = [name for name in groups.names if name != EMPTY]
        upper, lower = (
            groups.at(np.array([edge])) for edge in (threshold, threshold if review_from is None else review_from)
        )
        self._counts = PolicyCounts.of(upper, lower)
        self.volume, self._flags = (one[self._dated] for one in groups.workload(threshold))

    def series(self, key: str) -> Series:
        """A share that a limit can be set on, or "positive_share". Recall and NPV count the reviews."""
        counts = self._counts.kept if Limit(key, ">=", 0).is_of_passed else self._counts
        values = ratio(counts.positives, counts.total) if key == "positive_share" else getattr(counts, key)
        values, trials = (
            one[self._dated, 0] for one in (values, self.groups.trials(counts, _SHARES_OF.get(key, "total")))
        )
        if key == "flagged_share":
            labelled = counts.total[self._dated, 0]
            worth = float(np.nan_to_num(ratio(trials.sum(), labelled.sum()), nan=1))
            values, trials = ratio(self._flags, self.volume), trials + worth * (self.volume - labelled)
        values = np.where(trials < self._fewest, np.nan, values)
        return Series(values, *wilson(values * trials, trials), trials)

    def first_failure(self, limits: list[Limit]) -> str:
        """A sentence on the first period that fails a limit, by an exact binomial test with Bonferroni's correction."""
        from scipy.special import betainc

        failures = []
        for limit in limits:
            found, is_floor = self.series(limit.key), limit.relation == ">="
            bad, allowed = (1 - found.values, 1 - limit.level) if is_floor else (found.values, limit.level)
            misses = np.nan_to_num(bad * found.trials)
            p_values = np.where(misses > 0, betainc(np.maximum(misses, 1e-9), found.trials - misses + 1, allowed), 1)
            failed = np.flatnonzero((p_values * len(limits) * len(self.names) < LEVEL) & ~np.isnan(found.values))
            failures += [(int(failed[0]), limit, float(found.values[failed[0]]), len(failed))] if len(failed) else []
        if not failures:
            return f"In no {self.groups.slicing.period} does it fall short of the goal by more than chance."
        at, limit, value, times = min(failures, key=lambda failure: failure[0])
        later = (
            f" It failed in {wording.plural(times - 1, f'later {self.groups.slicing.period}')} too."
            if times > 1
            else ""
        )
        return (
            f"The limit on {in_sentence(limit.name)} first failed beyond chance in {self.names[at]}: "
            f"{figure_for(limit, value)}, against {level_of(limit)}.{later}"
        )


def limits_over_time(goal: Goal, production: Production, cases: float) -> list[Limit]:
    """The goal's limits that can be tested on one period's rows. A budget of flags becomes a share of `cases`."""
    found = []
    for limit in goal.limits_at_threshold:
        share = Limit("flagged_share", limit.relation, min(1, limit.level / (production.volume or cases)))
        found.append(share if limit.key == "flagged" else limit)
    return [one for one in found if one.key in (_WITHIN_A_CLASS if production.prevalence else _SHARES_OF)]
