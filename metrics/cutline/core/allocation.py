"""Sharing one budget among groups exactly: the multiple-choice knapsack problem."""

from collections.abc import Sequence

import numpy as np

from cutline.core.arrays import Array
from cutline.core.goals import ROUNDING

_CHUNK = 1_000_000


def _pareto_front(costs: Array, values: Array) -> Array:
    """The options that no other beats at the same cost or less, cheapest first."""
    order = np.lexsort((-values, costs))
    best = np.maximum.accumulate(values[order])
    with np.errstate(invalid="ignore"):
        return np.asarray(order[np.diff(best, prepend=-np.inf) > ROUNDING * np.abs(best)])


def allocate(costs: Sequence[Array], values: Sequence[Array], budget: float) -> list[int] | None:
    """One option of each group, for the most value within the budget and then the least cost. None if none fit.

    An option whose value is -inf is not allowed. A price on the budget gives a bound that rules out nearly all
    options, and dynamic programming settles the rest.
    """
    fronts = [_pareto_front(cost, value) for cost, value in zip(costs, values, strict=True)]
    groups = [(cost[kept], value[kept]) for cost, value, kept in zip(costs, values, fronts, strict=True)]
    is_whole = all((cost == cost.round()).all() for cost, _ in groups)
    budget = np.floor(budget * (1 + ROUNDING)) if is_whole else budget * (1 + ROUNDING)
    if sum(cost[0] for cost, _ in groups) > budget:
        return None
    if sum(cost[-1] for cost, _ in groups) <= budget:
        return [int(kept[-1]) for kept in fronts]
    price, picks = _lagrangian_relaxation(groups, budget)
    gains = [value - price * cost for cost, value in groups]
    bound = sum(gain.max() for gain in gains) + price * budget
    slack = bound - sum(value[pick] for (_, value), pick in zip(groups, picks, strict=True))
    margin = 1e-10 * sum(np.abs(value).max() for _, value in groups)
    if slack > margin:
        picks = _dynamic_program(groups, [gain.max() - gain for gain in gains], slack + margin, budget)
    return [int(kept[pick]) for kept, pick in zip(fronts, picks, strict=True)]


def _lagrangian_relaxation(groups: Sequence[tuple[Array, Array]], budget: float) -> tuple[float, list[int]]:
    """The lowest price at which each group's own best fits the budget, and those picks with the rest of it spent."""

    def picks_at(price: float) -> tuple[list[int], float]:
        picks = [int((value - price * cost).argmax()) for cost, value in groups]
        return picks, sum(cost[pick] for (cost, _), pick in zip(groups, picks, strict=True))

    low, high = 0.0, 2 * max((np.diff(value) / np.diff(cost)).max(initial=0) for cost, value in groups)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if picks_at(middle)[1] <= budget else (middle, high)
    (picks, spent), (eager, _) = picks_at(high), picks_at(low)
    # The groups that would take more at a slightly lower price make the best use of what is left.
    for index in sorted(range(len(groups)), key=lambda index: eager[index] == picks[index]):
        cost = groups[index][0]
        others = spent - cost[picks[index]]
        picks[index] = max(picks[index], int(cost.searchsorted(budget - others, side="right")) - 1)
        spent = others + cost[picks[index]]
    return high, picks


def _dynamic_program(
    groups: Sequence[tuple[Array, Array]], losses: Sequence[Array], slack: float, budget: float
) -> list[int]:
    """The exact best option of each group, among those whose summed `losses` against the bound stay within `slack`.

    Each state is a cost, a value and a loss, for the groups so far.
    """
    states, steps = np.zeros((3, 1)), []
    for (cost, value), loss in zip(groups, losses, strict=True):
        table, near = np.array([cost, value, loss]), np.flatnonzero(loss <= slack)
        earlier = options = np.array([], dtype=np.intp)
        for chunk in np.array_split(near, 1 + len(near) * states.shape[1] // _CHUNK):
            rows, columns = np.nonzero(
                (states[0, :, None] + cost[chunk] <= budget) & (states[2, :, None] + loss[chunk] <= slack)
            )
            earlier, options = np.append(earlier, rows), np.append(options, chunk[columns])
            kept = _pareto_front(*(states[:2, earlier] + table[:2, options]))
            earlier, options = earlier[kept], options[kept]
        states = states[:, earlier] + table[:, options]
        steps.append((earlier, options))
    state, picks = states.shape[1] - 1, []
    for earlier, options in reversed(steps):
        picks.append(int(options[state]))
        state = int(earlier[state])
    return picks[::-1]
