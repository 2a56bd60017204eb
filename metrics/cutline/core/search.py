"""The exact search for a goal's best cut, or best two cuts. It is linear in the number of cuts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline.core.arrays import Array, Values
from cutline.core.formula import named_metric
from cutline.core.goals import ROUNDING, Goal, Limit
from cutline.core.guarantees import Guarantee
from cutline.core.metrics import METRICS, Counts, Metric


def best_of(merit: Array) -> Array:
    """The first best index along the last axis, which is the highest threshold among equals."""
    best = merit.max(axis=-1, keepdims=True)
    return np.asarray((merit >= best - ROUNDING * np.maximum(np.abs(best), ROUNDING)).argmax(axis=-1))


def allowed_by(limits: Iterable[Limit], counts: Counts) -> Array:
    allowed = np.ones(np.shape(counts.tp), dtype=bool)
    for limit in limits:
        allowed &= limit.allows(counts)
    return allowed


def _merit(metric: Metric, counts: Counts, allowed: Values) -> Array:
    values = metric.of(counts)
    return np.asarray(np.where(allowed & ~np.isnan(values), values if metric.higher_is_better else -values, -np.inf))


def _can_gain_from_false_alarms(metric: Metric) -> bool:
    # The first false alarm is what makes the positive likelihood ratio defined.
    return metric.is_formula or metric.key in ("mcc", "positive_likelihood_ratio")


def _as_given(counts: Counts) -> Counts:
    return counts


@dataclass(frozen=True)
class Search:
    """Finds the cuts that best meet a goal.

    Its methods take a sample's counts at falling thresholds, in one row or in a row for each resample. `project`
    gives those counts in the terms that the goal is stated in, such as production's class balance and volume.
    """

    goal: Goal
    project: Callable[[Counts], Counts] = _as_given
    guarantee: Guarantee | None = None

    @property
    def _limits(self) -> tuple[Limit, ...]:
        return self.guarantee.limits if self.guarantee else self.goal.limits_at_threshold

    @property
    def needs_every_cut(self) -> bool:
        """Unless false alarms can help, the best threshold is a real case's score, and only those are searched.

        With bands by costs they always can, since a row that is flagged leaves room to review another.
        """
        return bool(self.goal.costs and self.goal.review) or self._false_alarms_can_help

    @property
    def _false_alarms_can_help(self) -> bool:
        goal = self.goal
        return bool(
            # Cuts that each end in a catch would flatter the tests of precision.
            (self.guarantee and self.guarantee.walks)
            or (goal.costs and goal.costs.fp < goal.costs.tn + goal.review * goal.costs.review)
            or _can_gain_from_false_alarms(goal.objective)
            or any(
                _can_gain_from_false_alarms(limit.metric) or limit.metric.higher_is_better != (limit.relation == ">=")
                for limit in self._limits
            )
        )

    def _allowed(self, limits: Iterable[Limit], counts: Counts, expected: Counts) -> Array:
        allowed = allowed_by(limits, expected)
        return allowed & self.guarantee.precise_enough(counts) if self.guarantee else allowed

    def merit(self, counts: Counts) -> Array:
        """For a goal with one threshold: the objective, signed so that higher is better, and -inf past a limit."""
        expected = self.project(counts)
        allowed = self._allowed(self._limits, counts, expected)
        if self.guarantee and self.goal.has_only_recall_floors:
            # The guarantee is about the highest threshold with the recall, whatever its precision.
            return np.asarray(np.where(allowed, -expected.flagged, -np.inf))
        return _merit(self.goal.objective, expected, allowed)

    def best(self, counts: Counts) -> tuple[Array, Array, Array]:
        """The index of the threshold, that of the review band's lower edge, and whether the goal is met there."""
        if not self.goal.review:
            merit = self.merit(counts)
            return (best := best_of(merit)), best, np.isfinite(merit.max(axis=-1))
        rows = np.shape(counts.tp)[:-1]
        found = np.array([self._best_band(counts.pick(row)) for row in np.ndindex(rows)])
        upper, lower, is_met = found.T.reshape(3, *rows)
        return upper, lower, is_met.astype(bool)

    def _best_band(self, counts: Counts) -> tuple[int, int, bool]:
        goal, expected = self.goal, self.project(counts)
        cuts = self._band_candidates(expected)
        counts, expected = counts.pick(cuts), expected.pick(cuts)
        limits = [limit for limit in self._limits if limit != goal.budget_limit]
        can_flag = self._allowed([limit for limit in limits if not limit.is_of_passed], counts, expected)
        can_pass = allowed_by([limit for limit in limits if limit.is_of_passed], expected)
        ends = self._band_ends(expected)
        if goal.costs:
            lower = np.where(can_pass, -goal.costs.lower_part(expected), -np.inf)
            upper = np.where(can_flag, -goal.costs.upper_part(expected), -np.inf) + _window_max(lower, ends)
        else:
            upper = _merit(named_metric(goal.maximize or "recall"), expected, can_flag)
            is_floored = any(limit.is_of_passed for limit in limits)
            lower = np.where(can_pass, 0.0, -np.inf) if is_floored else _merit(METRICS["recall"], expected, can_pass)
        first = int(best_of(upper))
        last = first + int(best_of(lower[first : None if ends is None else ends[first]]))
        return cuts[first], cuts[last], bool(np.isfinite(upper[first] + lower[last]))

    def _band_candidates(self, expected: Counts) -> Array:
        """The cuts where an edge can be: at a catch, or as far above one as the budget of reviews reaches."""
        is_candidate = np.ones(np.shape(expected.tp), dtype=bool)
        if self.goal.costs and not self._false_alarms_can_help:
            tp = np.asarray(expected.tp)
            is_candidate[1:] = tp[1:] != tp[:-1]
            if budgeted := self._flagged_and_budget(expected):
                flagged, most = budgeted
                is_candidate[flagged.searchsorted(flagged[is_candidate] - most).clip(max=len(flagged) - 1)] = True
        return np.flatnonzero(is_candidate)

    def _band_ends(self, expected: Counts) -> Array | None:
        """For each cut, the first one below it that would send more cases to review than the budget allows."""
        if not (budgeted := self._flagged_and_budget(expected)):
            return None
        flagged, most = budgeted
        return np.asarray(flagged.searchsorted(flagged + most, side="right"))

    def _flagged_and_budget(self, expected: Counts) -> tuple[Array, float] | None:
        """The rising number of flags at each cut, and the most reviews as a number of cases."""
        if (budget := self.goal.budget) is None:
            return None
        most = budget * expected.pick(0).total if 0 < budget < 1 else budget
        return np.maximum.accumulate(np.asarray(expected.flagged, dtype=float)), float(most * (1 + ROUNDING))


def _window_max(values: Array, ends: Array | None) -> Array:
    """The greatest of `values[index : ends[index]]`, for every index."""
    if ends is None:
        return np.maximum.accumulate(values[::-1])[::-1]
    import pandas as pd

    bounds = np.arange(len(values), dtype=np.int64), ends.astype(np.int64)

    class Windows(pd.api.indexers.BaseIndexer):
        def get_window_bounds(
            self, num_values: int = 0, min_periods: Any = None, center: Any = None, closed: Any = None, step: Any = None
        ) -> tuple[Array, Array]:
            return bounds

    # pandas takes an infinite value for a missing one.
    return pd.Series(values).rolling(Windows(), min_periods=1).max().fillna(-np.inf).to_numpy()
